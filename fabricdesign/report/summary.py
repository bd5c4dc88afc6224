"""A review's headline figures in words, for the terminal and the HTML report alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fabricdesign.catalog import DirectAttachCable, PatchCable
from fabricdesign.model import Design, Severity, Sizing
from fabricdesign.report.costs import money, spending_rows
from fabricdesign.report.data import Data
from fabricdesign.units import counted, speed_text

if TYPE_CHECKING:
    from fabricdesign.checks import Review
    from fabricdesign.checks.design_review import Outcome

TIER_PLURALS = {"leaf": "leaves", "spine": "spines", "core": "cores"}
_HOSTS = {
    "server": ("server",),
    "storage": ("storage node",),
    "border": ("border router",),
    "switch": ("switch", "switches"),
}
_NETWORK_LABELS = {"frontend": "Front end", "management": "Management"}
_BALANCING = {"ecmp": "", "weighted": ", weighted", "flowlet": ", steered by flowlet", "spray": ", sprayed by packet"}
_STEERING = {
    "ecmp": "hashed ECMP",
    "weighted": "weighted ECMP",
    "flowlet": "adaptive by flowlet",
    "spray": "adaptive by packet",
    "destination": "by destination",
}
_ONE_FLOW = ("spray", "destination")
FAILURE_HEADER = ("Worst failure", "Such as", "GPUs cut off", "Bisection left", "Paths left")
_INFINIBAND_ROUTING = {"nvidia": "routed adaptively", "opensm": "routed by destination"}


def verdict(review: Outcome) -> str:
    counts = Counter(finding.label for finding in review.findings)
    found = [counted(counts[severity], severity) for severity in Severity if counts[severity]]
    found += [f"{counts['waived']} waived"] * bool(counts["waived"])
    strictly = ", under --strict" * (not review.passed and not review.errors)
    return f"{'PASS' if review.passed else 'FAIL'}: {', '.join(found) or 'no findings'}{strictly}"


def cluster_text(sizing: Sizing) -> str:
    spec, totals = sizing.spec, sizing.totals()
    per_rack = spec.host.server.rack.servers if spec.host.server.rack else 1
    racks = f" ({spec.servers:,} trays)" if per_rack > 1 else ""
    planes = f" in {spec.planes} planes" if spec.planes > 1 else ""
    return (
        f"{totals['gpus']:,} GPUs in {spec.servers // per_rack:,} x {spec.host.server.id}{racks}, "
        f"{speed_text(spec.host.mode.gbps * spec.planes)} each{planes}, {spec.style}"
        f"{' InfiniBand' * (spec.protocol == 'infiniband')}"
    )


def switches_text(sizing: Sizing) -> str:
    totals, layers = sizing.totals(), []
    for tier, (role, plural) in zip(sizing.spec.tiers, TIER_PLURALS.items(), strict=True):
        if totals[plural]:
            layers.append(
                (
                    counted(totals[plural], role, plural),
                    tier.switch.id + f", {tier.nos}" * (sizing.spec.protocol == "ethernet"),
                )
            )
    if len({hardware for _, hardware in layers}) == 1:
        return f"{' + '.join(count for count, _ in layers)} ({layers[0][1]})"
    return " + ".join(f"{count} ({hardware})" for count, hardware in layers)


def links_text(sizing: Sizing) -> str:
    totals, spec = sizing.totals(), sizing.spec
    kinds = ("host_links", "to servers"), ("leaf_spine_links", "leaf-spine"), ("spine_core_links", "spine-core")
    pairs = zip(kinds, spec.tiers, strict=True)
    return ", ".join(
        f"{totals[key]:,} x {speed_text(tier.down.gbps)} {label}" for (key, label), tier in pairs if totals[key]
    )


def _media_text(design: Design) -> str:
    counts: Counter[str] = Counter()
    catalog = design.spec.catalog
    for line in design.bom:
        part = catalog.cords.get(line.part) or catalog.assemblies.get(line.part)
        if isinstance(part, PatchCable):
            counts[f"{part.fiber} cables"] += line.quantity * part.cords
        elif isinstance(part, DirectAttachCable):
            counts["RJ45 cables" if part.kind == "twisted pair" else f"{part.kind}s"] += line.quantity
        elif line.kind == "module":
            counts["modules"] += line.quantity
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


def other_sizes(sizing: Sizing, size: Data) -> Iterator[tuple[str, str]]:
    for name, totals in size["networks"].items():
        layers = (counted(totals[plural], role, plural) for role, plural in TIER_PLURALS.items() if totals[plural])
        when = " at full size" * bool(sizing.full)
        yield _NETWORK_LABELS[name], f"{' + '.join(layers)} for {totals['host_links']:,} host links{when}"


def _extras(design: Design, data: Data) -> Iterator[tuple[str, str]]:
    """Rows that only some designs have."""
    if ports := [f"{port['device']}:{port['port']}" for port in data["manager_ports"]]:
        named = ", ".join(ports[:4]) + ", ..." * (len(ports) > 4)
        yield "Manager", f"{counted(len(ports), 'port')} kept free, with no cables in the BOM: {named}"
    for name, network in data["networks"].items():
        spec, devices = design.networks[name].sizing.spec, network["devices"]
        tiers = zip(TIER_PLURALS.items(), spec.tiers, strict=True)
        layers = (
            f"{counted(devices[role], role, plural)} ({tier.switch.id})"
            for (role, plural), tier in tiers
            if role in devices
        )
        hosts = (counted(devices[role], *words) for role, words in _HOSTS.items() if role in devices)
        yield _NETWORK_LABELS[name], f"{' + '.join(layers)}; {speed_text(spec.host.mode.gbps)} to {', '.join(hosts)}"
    if growth := design.growth:
        early = f"{counted(growth.early_switches, 'switch', 'switches')}, {counted(growth.early_links, 'link')}"
        yield (
            "Growth",
            f"laid out for {growth.gpus:,} GPUs; bought early: {early}, about {money(growth.early_cost, data)}",
        )


def failed_text(data: Data) -> str:
    return f"{', '.join(data['failed']['parts'])}: {counted(data['failed']['links'], 'link')} down"


def load_balancing_text(delivery: Data) -> str:
    mode = delivery["load_balancing"]
    return _STEERING[mode] + f", {counted(delivery['queue_pairs'], 'queue pair')}" * (mode not in _ONE_FLOW)


def efficiency_text(efficiency: Data) -> str:
    return "{mean:.1%} of ideal; median flow {median:.1%}, slowest {slowest:.1%}".format_map(efficiency)


def latency_text(latency: Data) -> str:
    parts = {"NICs": "hosts_ns", "switches": "switches_ns", "FEC": "fec_ns", "cable": "cables_ns"}
    shares = ", ".join(f"{label} {latency[key] / 1000:.2f}" for label, key in parts.items() if latency[key])
    return f"{latency['total_ns'] / 1000:.2f} us one way ({shares}; an estimate)"


def failure_rows(data: Data) -> Iterator[list[str]]:
    """Under `FAILURE_HEADER`."""
    for failure in data["failures"]:
        lower, upper = failure["bisection_lower_gbps"], failure["bisection_upper_gbps"]
        left = f"{lower:,} to " * (lower < upper) + f"{upper:,} Gb/s"
        yield [failure["kind"], failure["example"], f"{failure['gpus_cut_off']:,}", left, f"{failure['paths']:,}"]


def worst_failure_text(data: Data) -> str:
    """That of a switch, and of a rack. The share is the proven one."""
    texts: list[str] = []
    for label, kinds in (("switch", TIER_PLURALS), ("rack", ("rack",))):
        if own := [failure for failure in data["failures"] if failure["kind"] in kinds]:
            lower, upper = (min(failure[f"bisection_{end}_gbps"] for failure in own) for end in ("lower", "upper"))
            share = f"{1000 * lower // max(1, data['bisection']['upper_gbps']) / 10:g}%" + " or more" * (lower < upper)
            cut_off = counted(max(failure["gpus_cut_off"] for failure in own), "GPU")
            texts.append(f"a {label} cuts off {cut_off} and leaves {share}{' of bisection' * (not texts)}")
    return "at worst, " + "; ".join(texts) if texts else "nothing is left to fail"


def _traffic_rows(data: Data) -> Iterator[tuple[str, str]]:
    if delivered := data["delivered"]:
        shares = "{mean:.0%} of line rate, slowest flow {slowest:.0%}".format_map(delivered["efficiency"])
        yield "Delivered", f"{shares}, in a simulated permutation: {load_balancing_text(delivered)}"
    yield "Latency", f"at most {latency_text(data['latency'])}"
    if tiers := data["route_scale"]:
        routes, groups, peers = (max(tier[key] for tier in tiers) for key in ("routes", "next_hop_groups", "bgp_peers"))
        held = f"{counted(routes, 'route')}, {counted(groups, 'next-hop group')} and {counted(peers, 'BGP peer')}"
        yield "Tables", f"up to {held} a switch" + "; no PFC deadlock cycle" * (not data["deadlock_cycle"])


def figures(review: Review, data: Data) -> list[tuple[str, str]]:
    design, sizing, paths = review.design, review.design.gpu_network.sizing, data["paths"]
    bisection = data["bisection"]
    bounds = f"{bisection['upper_gbps']:,} Gb/s" + (
        ", exact" if bisection["exact"] else f" at most, {bisection['lower_gbps']:,} at least"
    )
    cut = " and ".join(f"{count:,} {kind.replace('_', '-')}" for kind, count in bisection["cut_links"].items())
    spread = f"{paths['least']:,}" + (f" to {paths['most']:,}" if paths["most"] > paths["least"] else "")
    ratios = [
        f"{tier['oversubscription']:g}:1 at the {tier['role']}" for tier in data["size"]["switches"] if tier["uplinks"]
    ]
    balancing = (
        f"{paths['max_paths']} wide{_BALANCING[paths['load_balancing']]}"
        if paths["max_paths"]
        else _INFINIBAND_ROUTING[design.intent.infiniband.subnet_manager]
    )
    return [
        *([("Failed", failed_text(data))] if data["failed"] else []),
        ("Cluster", cluster_text(sizing)),
        ("Switches", switches_text(sizing)),
        ("Links", links_text(sizing)),
        *([("Ratio", ", ".join(ratios))] if ratios else []),
        ("Bisection", bounds + (f"; the worst halving cuts {cut} links" if cut else "")),
        (
            "ECMP" if paths["max_paths"] else "Paths",
            f"{spread} path{'s' * (spread != '1')} between leaves, at most {paths['most_hops']} hops, {balancing}"
            if ratios
            else "none: one switch joins the GPUs, in 2 hops",
        ),
        *_traffic_rows(data),
        *_lossless_rows(data),
        *_extras(design, data),
        ("Floor", _floor_text(data)),
        ("Media", _media_text(design)),
        *spending_rows(design, data),
    ]


def brief_figures(review: Review, data: Data) -> list[tuple[str, str]]:
    """For one screen: a line in place of the table of failures."""
    rows = [row for row in figures(review, data) if row[0] != "Tables"]
    place = [label for label, _ in rows].index("Latency") + 1
    return [*rows[:place], ("Failure", worst_failure_text(data)), *rows[place:]]


def _lossless_rows(data: Data) -> Iterator[tuple[str, str]]:
    if tier := max(data["lossless"], key=lambda tier: tier["headroom_bytes"] / tier["buffer_bytes"], default=None):
        ecn = tier["ecn"][0]
        levels = (
            "{}-{}% of a queue".format(*ecn["fill_percent"])
            if ecn["fill_percent"]
            else f"{ecn['min_bytes'] / 1000:,.0f}-{ecn['max_bytes'] / 1000:,.0f} KB"
        )
        headroom, buffer, peak, pause = (
            f"{tier[f'{size}_bytes'] / 1e6:,.0f}" for size in ("headroom", "buffer", "incast", "pause")
        )
        yield (
            "Lossless",
            f"headroom {headroom} of {buffer} MB{' (estimate)' * (tier['basis'] == 'estimate')}; ECN at {levels}; "
            f"{tier['senders']}:1 incast queues about {peak} MB, PFC at {pause}",
        )


def _floor_text(data: Data) -> str:
    floor, rack_kw = data["floor"], data["power"]["rack_kw"].values()
    halls = f" of {floor['halls']} halls" * (floor["halls"] > 1)
    return (
        f"{counted(floor['racks'], 'rack')} in {counted(floor['rows'], 'row')}{halls}, at up to {max(rack_kw):.1f} kW; "
        f"longest route {data['cabling']['longest_route_m']:g} m"
    )


def assumed_text(assumed: Data) -> dict[str, str]:
    """One entry for each top-level key."""
    sections: dict[str, list[str]] = {}
    for key, value in assumed.items():
        section, _, inner = key.partition(".")
        text = f"{value:g}" if isinstance(value, float) else str(value).replace("'", "")
        text = text.lower() if isinstance(value, bool) else text
        sections.setdefault(section, []).append(f"{inner} {text}".strip())
    return {section: ", ".join(values) for section, values in sections.items()}
