"""A design's figures as labeled lines of text, for the terminal, Markdown and the HTML page alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.analysis.parallel_links import is_evenly_striped
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import SERVER, Growth, Network
from fabricdesign.model.columns import distinct_values
from fabricdesign.report.bisection import bisection_text
from fabricdesign.report.cabling import choice_text, media_text, savings_text
from fabricdesign.report.change import change_rows
from fabricdesign.report.design_result import (
    DesignDetails,
    DesignReviewResult,
    FabricManagerPort,
    HandoffResult,
    NetworkInventory,
)
from fabricdesign.report.failures import failed_text, worst_cut_off_text, worst_failure_text
from fabricdesign.report.latency import latency_text
from fabricdesign.report.phases import phase_rows
from fabricdesign.report.placement import placement_text
from fabricdesign.report.power import energy_text, power_text
from fabricdesign.report.result import FigureRow, path_count_text
from fabricdesign.report.size import OTHER_NETWORK_LABELS, SWITCH_ROLES, devices_text, size_rows
from fabricdesign.report.switch_resources import incast_text, lossless_text, tables_text
from fabricdesign.report.throughput import load_balancing_text, permutation_text
from fabricdesign.report.totals import CostTotals, cost_text
from fabricdesign.units import counted, speed_text

_HOST_ROLES = ("server", "storage", "border", "switch")
_MOST_MANAGER_PORTS_NAMED = 4
_LOAD_BALANCING_SUFFIXES = {
    LoadBalancing.ECMP: "",
    LoadBalancing.WEIGHTED: ", weighted",
    LoadBalancing.FLOWLET: ", steered by flowlet",
    LoadBalancing.SPRAY: ", sprayed by packet",
}
_ROUTING_BY_SUBNET_MANAGER = {"nvidia": "routed adaptively", "opensm": "routed by destination"}


def design_figures(result: DesignReviewResult, brief: bool = False) -> list[FigureRow]:
    """List the figures. The `brief` list is for one screen: it sums up the failures and leaves out table sizes."""
    details = result.details
    rows = [*_topology_rows(result), *_traffic_rows(result)]
    if brief:
        rows.extend(_failure_rows(result))
    elif details.route_scale:
        rows.append(("Tables", tables_text(details.route_scale, details.deadlock_cycle)))
    if details.lossless:
        rows.append(("Lossless", lossless_text(details.lossless)))
        rows.append(("Incast", incast_text(details.lossless)))
    rows.extend(_optional_feature_rows(result))
    rows.append(("Floor", _floor_text(details)))
    rows.append(("Placement", placement_text(details.placement, details.totals)))
    rows.append(("Media", media_text(result.overview.design)))
    rows.extend(_spending_rows(result, brief))
    return rows


def _failure_rows(result: DesignReviewResult) -> Iterator[FigureRow]:
    text = worst_failure_text(result.failures, result.bisection.bounds.upper)
    if result.details.credit_limit:
        text += "; with every link at line rate"
    yield "Failure", text
    cut_off = worst_cut_off_text(result.details.network_failures)
    if cut_off and not result.failed:
        yield "Cut off", cut_off


def _topology_rows(result: DesignReviewResult) -> Iterator[FigureRow]:
    size = result.overview.size
    if result.failed:
        yield "Failed", failed_text(result.failed, gpus_cut_off(result.overview.design.fabric))
    yield from size_rows(size)
    if result.overview.change:
        yield from change_rows(result.overview.change, result.overview.design.gpus)
    ratios = [f"{tier.oversubscription:g}:1 at the {tier.role}" for tier in size.switches if tier.uplinks]
    if ratios:
        yield "Oversubscription", ", ".join(ratios)
    if limit := result.details.credit_limit:
        yield "Bisection", f"at line rate, {bisection_text(result.bisection)}"
        rates = f"hold {counted(limit.links, 'long link')} to as little as {speed_text(limit.slowest_gbps)}"
        yield "Credits", f"{rates}, and bisection to {limit.bisection_upper_gbps:,} Gb/s; an estimate"
    else:
        yield "Bisection", bisection_text(result.bisection)
    yield _paths_row(result)


def _paths_row(result: DesignReviewResult) -> FigureRow:
    paths = result.paths
    ecmp = paths.ecmp
    if ecmp and ecmp.max_paths and ecmp.load_balancing:
        routing = f"{ecmp.max_paths}-way ECMP{_LOAD_BALANCING_SUFFIXES[ecmp.load_balancing]}"
    else:
        routing = _ROUTING_BY_SUBNET_MANAGER[result.overview.design.intent.infiniband.subnet_manager]

    if not _has_paths_between_leaves(result):
        return "Paths", f"none: one switch joins the GPUs{_scope_of_one_leaf(result)}, in 2 hops"
    return "Paths", f"{path_count_text(paths)} between leaves, at most {paths.most_hops} hops, {routing}"


def _has_paths_between_leaves(result: DesignReviewResult) -> bool:
    fabric = result.overview.design.fabric
    return len(fabric.leaves) > len({leaf.plane for leaf in fabric.leaves})


def _scope_of_one_leaf(result: DesignReviewResult) -> str:
    design = result.overview.design
    if len(design.fabric.leaves) == 1:
        return ""
    return " of each rail" if design.spec.fabric.style == "rail-only" else " in each plane"


def throughput_is_upper_bound(result: DesignReviewResult) -> bool:
    """Tell whether the throughput is that of spraying over uneven stripes, which the simulation takes to be even."""
    if not result.delivered or result.delivered.load_balancing != LoadBalancing.SPRAY:
        return False
    return not is_evenly_striped(result.overview.design.fabric)


def _traffic_rows(result: DesignReviewResult) -> Iterator[FigureRow]:
    if result.delivered:
        text = permutation_text(result.delivered)
        if _has_paths_between_leaves(result):
            text += f": {load_balancing_text(result.delivered)}"
        fabric = result.overview.design.spec.fabric
        if fabric.style == "rail-only" and fabric.rails > 1:
            text += "; GPUs of a server share a NIC when they send to one rail"
        if throughput_is_upper_bound(result):
            text += "; an upper bound, as the striping is uneven"
        if result.details.credit_limit:
            text += "; at the rates that credits allow"
        yield "Throughput", text
    if result.latency:
        yield "Latency", f"at most {latency_text(result.latency)}"


def _optional_feature_rows(result: DesignReviewResult) -> Iterator[FigureRow]:
    """Describe the fabric manager's ports, the other networks and growth, where the design has them."""
    overview = result.overview
    if overview.manager_ports:
        yield "Manager", _manager_ports_text(overview.manager_ports)
    for name, inventory in overview.networks.items():
        yield OTHER_NETWORK_LABELS[name], _other_network_text(overview.design.networks[name], inventory)
    if overview.handoffs:
        yield "Hand-off", "; ".join(map(_handoff_text, overview.handoffs))
    if overview.growth:
        yield "Growth", _growth_text(overview.growth, result.details.totals)


def _handoff_text(handoff: HandoffResult) -> str:
    far_end = f"your AS {handoff.far_asn}" if handoff.far_asn else "the provisioning server"
    return f"{handoff.device}:{handoff.port} ({speed_text(handoff.speed_gbps)}) to {far_end} at {handoff.far_address}"


def _manager_ports_text(ports: Sequence[FabricManagerPort]) -> str:
    names = [f"{port.device}:{port.port}" for port in ports[:_MOST_MANAGER_PORTS_NAMED]]
    if len(ports) > len(names):
        names.append("...")
    return f"{counted(len(ports), 'port')} kept for it: {', '.join(names)}"


def _other_network_text(network: Network, inventory: NetworkInventory) -> str:
    fabric = network.fabric
    counts = inventory.devices
    switches = []
    for role in SWITCH_ROLES:
        if role in counts:
            of_role = [switch for switch in fabric.switches if switch.role == role]
            models = dict.fromkeys(f"{switch.model.id}, {switch.nos}" for switch in of_role)
            switches.append(f"{devices_text(counts[role], role)} ({'; '.join(models)})")
    if peer_links := int(fabric.is_peer_link.sum()):
        switches[-1] += f" joined by {counted(peer_links, 'peer link')}"
    hosts = [devices_text(counts[role], role) for role in _HOST_ROLES if role in counts]
    speeds_gbps = distinct_values(fabric.links.speed_gbps[fabric.link_tier == SERVER]).tolist()
    return f"{' + '.join(switches)}; {'/'.join(map(speed_text, speeds_gbps))} to {', '.join(hosts)}"


def _growth_text(growth: Growth, totals: CostTotals) -> str:
    switches = counted(growth.early_switches, "switch", "switches")
    links = counted(growth.early_links, "link")
    cost = totals.about(growth.early_cost)
    return f"laid out for {growth.gpus:,} GPUs; bought early: {switches}, {links}, {cost}"


def _floor_text(details: DesignDetails) -> str:
    floor = details.floor
    racks = f"{counted(floor.racks, 'rack')} in {counted(floor.rows, 'row')}"
    if floor.halls > 1:
        racks += f" of {floor.halls} halls"
    highest_kw = max(details.power.rack_kw.values())
    return f"{racks}, at up to {highest_kw:.1f} kW; longest route {details.cabling.longest_route_m:g} m"


def _spending_rows(result: DesignReviewResult, brief: bool) -> Iterator[FigureRow]:
    """Say what the design costs to buy and to run."""
    details = result.details
    full_size = result.overview.size.sizing.full
    full_size_gpus = full_size.totals()["gpus"] if full_size else None
    yield "Optics", choice_text(details.cabling, details.totals, full_size_gpus)
    savings = savings_text(details.cabling, details.totals, full_size_gpus, brief=brief)
    if savings:
        yield "Saving", savings
    cost = cost_text(details.totals)
    if result.overview.change:
        cost += "; for the whole network, with what stands"
    yield "Cost", cost
    yield from phase_rows(details.phases, details.totals.currency)
    if not brief:
        yield "Not included", "; ".join(exclusion.text for exclusion in details.not_included)
    yield "Power", power_text(details.power)
    yield "Energy", energy_text(details.power, details.totals)


def assumed_by_section(result: DesignReviewResult) -> dict[str, str]:
    """List the assumed values in one line for each top-level key of the intent, as in `{"site": "pue 1.3"}`."""
    assumed = result.assumed or {}
    entries_by_section: dict[str, list[str]] = defaultdict(list)
    for key, value in assumed.items():
        section, _, key_in_section = key.partition(".")
        text = f"{key_in_section} {_assumed_value_text(value)}".strip()
        if reason := (result.assumed_because or {}).get(key):
            text += f" ({reason})"
        entries_by_section[section].append(text)
    return {section: ", ".join(entries) for section, entries in entries_by_section.items()}


def _assumed_value_text(value: object) -> str:
    """Write a value as it would be typed in YAML."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).replace("'", "")
