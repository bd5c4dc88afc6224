"""Says in words why each count of a sizing is what it is, and how full its switches are."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.compiler.topology.manager_ports import best_sizing
from fabricdesign.compiler.topology.search import ShapeSearch
from fabricdesign.compiler.topology.sizing import gpus_per_server, without_constraints
from fabricdesign.intent.steering import Margins, Steering
from fabricdesign.model import LEAF, ROLES, Sizing
from fabricdesign.model.rail_groups import servers_by_rail_group
from fabricdesign.model.sizing import HardwareCounts, TierUse
from fabricdesign.model.uneven_shape import UnevenLayer, UnevenShape
from fabricdesign.units import ceil_div, counted, ratio_text, speed_text

_TIERS_TEXT = {1: "one switch", 2: "two tiers", 3: "three tiers"}


class Explanation(NamedTuple):
    """Why a network has the switches that it has, and how far it could grow."""

    reasons: dict[str, str]
    """A few sentences for each of `tiers`, `leaves`, `spines` and `cores` that the network has."""
    tiers: tuple[TierUse, ...]
    max_gpus: int | None
    """The most GPUs that these switches serve without a further tier; None where no formula gave the fabric."""


def explain(built: Sizing, steering: Steering | None = None) -> Explanation:
    """Explain a sizing. With `grow_to`, the reasons are those of the full size, and the port use is today's."""
    if built.counted and built.counted.hardware:
        return _explain_counted(built, built.counted.hardware)
    sizing = built.full or built
    spec = sizing.spec
    search = ShapeSearch(spec)
    most_gpus_by_tiers = {tiers: search.most_servers(tiers) * gpus_per_server(spec) for tiers in _TIERS_TEXT}
    max_gpus = max(gpus for tiers, gpus in most_gpus_by_tiers.items() if tiers <= sizing.shape.tiers)
    reasons = {"tiers": _why_tiers(sizing, most_gpus_by_tiers, max_gpus)}
    if spec.manager_ports and not spec.leaf.switch.manager_port:
        reasons["tiers"] += " The fabric manager's ports come out of that."
    reasons["tiers"] += _ecmp_limits_text(sizing)
    in_each_plane = _in_each_plane(sizing)
    reasons["leaves"] = in_each_plane + _why_leaves(sizing)
    if sizing.uneven:
        reasons["spines"] = in_each_plane + _why_uneven_spines(sizing.uneven, search)
        if core_layer := sizing.uneven.core_layer:
            reasons["cores"] = in_each_plane + _why_uneven_cores(core_layer, search.core_ports)
    elif sizing.shape.cores:
        reasons["spines"] = in_each_plane + _why_spines_in_pods(sizing)
        reasons["cores"] = in_each_plane + _why_cores(sizing, search.core_ports)
    elif sizing.shape.spines:
        reasons["spines"] = in_each_plane + _why_spines(sizing, search.spine_ports)
    if steering:
        for key, limits in _steered_limits(steering.margins).items():
            if limits and key in reasons:
                reasons[key] += f" requirements.min_after_failure asks for {' and '.join(limits)}."
    if built.full:
        totals = sizing.totals()
        reasons = {key: f"{totals[key]:,} at {totals['gpus']:,} GPUs. {reason}" for key, reason in reasons.items()}
    tiers = tuple(_tier_use(built, level) for level in range(built.shape.tiers))
    return Explanation(reasons=reasons, tiers=tiers, max_gpus=max_gpus)


def _ecmp_limits_text(sizing: Sizing) -> str:
    """Name the ECMP limits, where the sizing rule would take other switches without them."""
    spec = sizing.spec
    limits = []
    for tier in spec.tiers[: sizing.shape.tiers]:
        limit = spec.ecmp_limit(tier)
        if limit and limit.paths < tier.ports(tier.up):
            limits.append(f"{limit.set_by} allows {limit.paths}-way ECMP")
    if not limits or spec.is_leaf_pair:
        return ""
    unlimited = best_sizing(replace(spec, obeys_ecmp_limits=False))
    if not unlimited or unlimited.switches_text() == sizing.switches_text():
        return ""
    return f" {' and '.join(dict.fromkeys(limits))}; otherwise there would be {unlimited.switches_text()}."


def _steered_limits(margins: Margins) -> dict[str, list[str]]:
    """Word the margins, under the counts that they bear on."""
    limits: dict[str, list[str]] = {"leaves": [], "spines": []}
    if margins.most_leaf_downlinks:
        limits["leaves"].append(f"at most {counted(margins.most_leaf_downlinks, 'server link')} on a leaf")
    if margins.min_spines:
        limits["spines"].append(f"at least {counted(margins.min_spines, 'spine')}")
    for key, ratio in (("leaves", margins.leaf_ratio), ("spines", margins.spine_ratio)):
        if ratio:
            down_gbps, up_gbps = ratio
            limits[key].append(f"at most {down_gbps / up_gbps:.3g}:1")
    return limits


def _explain_counted(sizing: Sizing, hardware: HardwareCounts) -> Explanation:
    """Describe a fabric that was stored, grown, mixed or repaired by what its links show, and by nothing else."""
    reasons = {"tiers": "The counts are those of the devices and links, and follow from no sizing formula."}
    for name, tier, links in zip(("leaves", "spines", "cores"), hardware.tiers, sizing.downlinks_by_tier, strict=False):
        text = f"They have {counted(links, 'downlink')}. The fullest has {tier.downlinks} down"
        if tier.oversubscription is not None:
            text += f" and {tier.uplinks} up, {tier.oversubscription:.3g}:1"
        reasons[name] = f"{text}."
    return Explanation(reasons=reasons, tiers=hardware.tiers, max_gpus=None)


def _switches_by_uplinks(sizing: Sizing, level: int) -> Counter[int]:
    """Count the switches of one tier in one plane that have each number of uplinks."""
    if sizing.uneven and level == 0:
        return sizing.uneven.leaves_by_uplinks()
    if sizing.uneven and level == 1:
        return sizing.uneven.spines_by_uplinks()
    return Counter({sizing.ports_used()[level].uplinks: sizing.switches_by_tier[level] // sizing.spec.total_planes})


def _tier_use(sizing: Sizing, level: int) -> TierUse:
    """Count the used and free ports of one tier, where level 0 is the leaves."""
    tier = sizing.spec.tiers[level]
    downlinks, uplinks = sizing.ports_used()[level]
    down_cages = ceil_div(downlinks, tier.down.ports) * tier.down.cages_taken
    up_cages = ceil_div(uplinks, tier.up.ports) * tier.up.cages_taken
    oversubscription = None
    if uplinks:
        oversubscription = round(downlinks * tier.down.gbps / (uplinks * tier.up.gbps), 3)
    downlink_ports = sizing.spec.total_planes * sum(
        switches * tier.free_downlinks(count) for count, switches in _switches_by_uplinks(sizing, level).items()
    )
    return TierUse(
        role=ROLES[LEAF + level],
        model=tier.switch.id,
        downlinks=downlinks,
        uplinks=uplinks,
        oversubscription=oversubscription,
        free_cages=tier.switch.all_cages - down_cages - up_cages,
        free_ports_total=downlink_ports - sizing.downlinks_by_tier[level],
    )


def _in_each_plane(sizing: Sizing) -> str:
    """Give the words that open a reason whose counts are those of one plane among several."""
    spec = sizing.spec
    if spec.total_planes == 1:
        return ""
    planes = "rail networks" if spec.style == "rail-only" else "planes"
    return f"In each of {spec.total_planes} {planes}: "


def _why_tiers(sizing: Sizing, most_gpus_by_tiers: dict[int, int], max_gpus: int) -> str:
    tiers = sizing.shape.tiers
    hold = "holds" if tiers == 1 else "hold"
    if keys := _keys_that_fix_the_shape(sizing):
        layout = sizing.spec.layout
        subject = _TIERS_TEXT[tiers].capitalize()
        if layout.leaves or layout.spines or layout.cores:
            subject = f"With other counts, {_TIERS_TEXT[tiers]}"
        return (
            f"The intent fixes {', '.join(keys)}{_otherwise(sizing)}. "
            f"{subject} of this kind {hold} up to {most_gpus_by_tiers[tiers]:,} GPUs."
        )
    return (
        f"{_why_not_fewer_tiers(sizing, most_gpus_by_tiers)}{_TIERS_TEXT[tiers].capitalize()} {hold} "
        f"up to {max_gpus:,} GPUs; more need {_what_more_gpus_need(tiers, most_gpus_by_tiers, max_gpus)}."
    )


def _keys_that_fix_the_shape(sizing: Sizing) -> list[str]:
    spec = sizing.spec
    keys = list(spec.layout.keys.values())
    if spec.manager_ports and best_sizing(spec) != sizing:
        keys.append("infiniband.manager_ports")
    return keys


def _otherwise(sizing: Sizing) -> str:
    """Say which switches the sizing rule would take if the intent fixed nothing, where those differ."""
    if sizing.spec.layout.spines_keep_uplinks:
        return ", so each rail is a separate network"
    free_spec = without_constraints(sizing.spec, sizing.spec.layout.keys)
    free_sizing = best_sizing(free_spec)
    if not free_sizing:
        return ""
    switches = free_sizing.switches_text()
    if switches == sizing.switches_text():
        return ""
    return f"; otherwise there would be {switches}"


def _why_not_fewer_tiers(sizing: Sizing, most_gpus_by_tiers: dict[int, int]) -> str:
    spec = sizing.spec
    tiers = sizing.shape.tiers
    if tiers == 1:
        return ""
    if len(spec.servers_by_hall(spec.servers)) > 1:
        if tiers == 3:
            return f"Two tiers would hold at most {most_gpus_by_tiers[2]:,} GPUs, in halls of whole rail groups. "
        return "Each hall has leaves of its own. "
    one_switch_gpus = ShapeSearch(replace(spec, needs_spines=False)).most_servers(1) * gpus_per_server(spec)
    reason = ""
    if spec.servers * gpus_per_server(spec) <= one_switch_gpus:
        reason = "topology.min_spines asks for spines. "
    if tiers == 3:
        return f"{reason}Two tiers would hold at most {most_gpus_by_tiers[2]:,} GPUs. "
    return reason or f"One switch would hold at most {one_switch_gpus:,} GPUs. "


def _what_more_gpus_need(tiers: int, most_gpus_by_tiers: dict[int, int], max_gpus: int) -> str:
    # Where a rail group takes all of a spine's ports, or the cores are small, a further tier holds no more.
    if max(most_gpus_by_tiers.values()) <= max_gpus:
        return "larger switches or more oversubscription"
    if most_gpus_by_tiers[tiers + 1] > max_gpus:
        return "another tier"
    return "three tiers"


def _why_leaves(sizing: Sizing) -> str:
    leaf = sizing.spec.leaf
    downlinks, uplinks = sizing.ports_used()[0]
    down_speed = speed_text(leaf.down.gbps)
    if sizing.shape.tiers == 1:
        return f"{downlinks} server links fit the {leaf.ports(leaf.down)} x {down_speed} of one switch."
    ratio = downlinks * leaf.down.gbps / (uplinks * leaf.up.gbps)
    return (
        f"{_rail_groups_text(sizing)}. "
        f"A leaf has {downlinks} x {down_speed} down and {uplinks} x {speed_text(leaf.up.gbps)} up, "
        f"{ratio:.3g}:1 against a ceiling of {ratio_text(leaf.ceiling)}."
    )


def _rail_groups_text(sizing: Sizing) -> str:
    """Say how the leaves are grouped, and how many servers each group serves."""
    shape = sizing.shape
    if shape.leaves_per_rail_group == 1:
        text = counted(shape.leaves, "leaf", "leaves")
    else:
        rails = "one leaf per rail" if sizing.rails_per_leaf == 1 else f"{sizing.rails_per_leaf} rails to a leaf"
        text = f"{counted(shape.rail_groups, 'rail group')} of {shape.leaves_per_rail_group} leaves ({rails})"
    text += f", each for {counted(shape.servers_per_rail_group, 'server')}"
    servers_per_rack = sizing.spec.layout.server_step
    if servers_per_rack > 1:
        text += f" ({counted(shape.servers_per_rail_group // servers_per_rack, 'whole rack')})"
    *earlier, servers_in_last = servers_by_rail_group(sizing.spec, shape.servers_per_rail_group)
    if part_filled := [str(servers) for servers in earlier if servers < shape.servers_per_rail_group]:
        text += f"; none serves two halls, which leaves part-filled ones of {', '.join(part_filled)}"
    if servers_in_last < shape.servers_per_rail_group:
        text += f"; the last has {servers_in_last}"
        if sizing.uneven and sizing.uneven.last_leaf_uplinks < sizing.ports_used()[0].uplinks:
            text += f", with {counted(sizing.uneven.last_leaf_uplinks, 'uplink')} on each leaf"
    return text


def _stripe_text(sizing: Sizing) -> str:
    shape = sizing.shape
    return f"A leaf has {counted(shape.links_per_spine, 'link')} to each of {counted(shape.spines_per_pod, 'spine')}"


def _why_spines(sizing: Sizing, spine_ports: int) -> str:
    """Explain the spines of a two-tier fabric, and why there may be more than its uplinks alone need."""
    shape = sizing.shape
    uplinks = shape.leaves * shape.leaf_uplinks
    spines_by_ports = ceil_div(uplinks, spine_ports)
    text = f"{uplinks:,} uplinks need {counted(spines_by_ports, 'spine')} of {spine_ports} ports"
    if sizing.spec.layout.spines_keep_uplinks:
        text += " beside those kept free for cores"
    if spines_by_ports < shape.spines:
        if sizing.spec.layout.spines:
            cause = "the intent asks for"
        elif shape.spines == sizing.spec.min_spines:
            cause = "the minimum is"
        elif sizing.spec.layout.spine_step > 1:
            cause = f"equally many links to every spine, in multiples of {sizing.spec.layout.spine_step} spines, need"
        else:
            cause = "equally many links to every spine need"
        text += f", but {cause} {shape.spines}"
    return f"{text}. {_stripe_text(sizing)}."


def _why_spines_in_pods(sizing: Sizing) -> str:
    shape = sizing.shape
    downlinks, uplinks = sizing.ports_used()[1]
    pods = f"{counted(shape.pods, 'pod')} of up to {shape.leaves_per_pod} leaves"
    if shape.rail_pods > 1:
        pods += ", each of one rail"
    return (
        f"{pods}. {_stripe_text(sizing)} in its pod, "
        f"and a spine has {counted(downlinks, 'port')} down and {uplinks} up, "
        f"within {ratio_text(sizing.spec.spine.ceiling)}."
    )


def _why_uneven_spines(uneven: UnevenShape, search: ShapeSearch) -> str:
    if not uneven.core_layer:
        layer = uneven.pods[0].layer
        return (
            f"{_uneven_ports_text(layer, 'spine', search.spine_ports)}. A full leaf has {_links_text(layer)} to each."
        )
    sentences = []
    for pods in uneven.pods:
        layer = pods.layer
        leaves = counted(layer.full_members + layer.short_members, "leaf", "leaves")
        sentences.append(
            f"{counted(pods.count, 'pod')} of {leaves} and {counted(layer.upper_switches, 'spine')}, "
            f"with {_links_text(layer)} from its fullest leaf to each."
        )
    ratio = ratio_text(search.spec.spine.ratio)
    return f"{' '.join(sentences)} A spine takes up to {search.most_spine_downlinks} downlinks within {ratio}."


def _why_uneven_cores(layer: UnevenLayer, core_ports: int) -> str:
    return f"{_uneven_ports_text(layer, 'core', core_ports)}. A full pod has {_links_text(layer)} to each."


def _uneven_ports_text(layer: UnevenLayer, role: str, ports: int) -> str:
    uplinks = sum(layer.downlinks)
    by_ports = ceil_div(uplinks, ports)
    text = f"{uplinks:,} uplinks need {counted(by_ports, role)} of {ports} ports"
    if by_ports < layer.upper_switches:
        text += f", and are spread over {layer.upper_switches}"
    return text


def _links_text(layer: UnevenLayer) -> str:
    if layer.fewest_links == layer.most_links:
        return counted(layer.most_links, "link")
    return f"{layer.fewest_links} or {counted(layer.most_links, 'link')}"


def _why_cores(sizing: Sizing, core_ports: int) -> str:
    shape = sizing.shape
    return (
        f"{shape.spines * shape.spine_uplinks:,} spine uplinks go to "
        f"{counted(shape.core_groups, 'group')} of {counted(shape.cores_per_group, 'core')} with {core_ports} ports. "
        f"A group serves {counted(shape.spines_per_pod // shape.core_groups, 'spine')} of every pod, and a spine has "
        f"{counted(shape.links_per_core, 'link')} to each core of its group."
    )
