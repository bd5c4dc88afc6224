"""A review's headline figures in words, for the terminal and the HTML report alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fabricdesign.catalog import Assembly, Cord
from fabricdesign.model import Design, Severity, Sizing
from fabricdesign.report.data import Data
from fabricdesign.units import counted, speed_text

if TYPE_CHECKING:
    from fabricdesign.checks import Review

_PLURALS = {"leaf": "leaves", "spine": "spines", "core": "cores"}
_HOSTS = {
    "server": ("server",),
    "storage": ("storage node",),
    "border": ("border router",),
    "switch": ("switch", "switches"),
}
_NETWORK_LABELS = {"frontend": "Front end", "management": "Management"}
_INFINIBAND_ROUTING = {"nvidia": "routed adaptively", "opensm": "routed by destination"}


def verdict(review: Review) -> str:
    counts = Counter(finding.severity for finding in review.findings)
    found = ", ".join(counted(counts[severity], severity) for severity in Severity if counts[severity])
    return f"{'FAIL' if review.errors else 'PASS'}: {found or 'no findings'}"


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
    for tier, (role, plural) in zip(sizing.spec.tiers, _PLURALS.items(), strict=True):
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
        if isinstance(part, Cord):
            counts[f"{part.fiber} cables"] += line.quantity * part.cords
        elif isinstance(part, Assembly):
            counts["RJ45 cables" if part.kind == "twisted pair" else f"{part.kind}s"] += line.quantity
        elif line.kind == "module":
            counts["modules"] += line.quantity
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


def other_sizes(sizing: Sizing, size: Data) -> Iterator[tuple[str, str]]:
    for name, totals in size["networks"].items():
        layers = (counted(totals[plural], role, plural) for role, plural in _PLURALS.items() if totals[plural])
        when = " at full size" * bool(sizing.full)
        yield _NETWORK_LABELS[name], f"{' + '.join(layers)} for {totals['host_links']:,} host links{when}"


def _extras(design: Design, data: Data) -> Iterator[tuple[str, str]]:
    """Rows that only some designs have."""
    if ports := [f"{port['device']}:{port['port']}" for port in data["manager_ports"]]:
        yield "Manager", f"{counted(len(ports), 'port')} kept free: {', '.join(ports[:4])}{', ...' * (len(ports) > 4)}"
    for name, network in data["networks"].items():
        spec, devices = design.networks[name].sizing.spec, network["devices"]
        tiers = zip(_PLURALS.items(), spec.tiers, strict=True)
        layers = (
            f"{counted(devices[role], role, plural)} ({tier.switch.id})"
            for (role, plural), tier in tiers
            if role in devices
        )
        hosts = (counted(devices[role], *words) for role, words in _HOSTS.items() if role in devices)
        yield _NETWORK_LABELS[name], f"{' + '.join(layers)}; {speed_text(spec.host.mode.gbps)} to {', '.join(hosts)}"
    if growth := design.growth:
        early = f"{counted(growth.early_switches, 'switch', 'switches')}, {counted(growth.early_links, 'link')}"
        yield "Growth", f"laid out for {growth.gpus:,} GPUs; bought early: {early}, about ${growth.early_cost_usd:,.0f}"


def figures(review: Review, data: Data) -> list[tuple[str, str]]:
    design, sizing, paths = review.design, review.design.gpu_network.sizing, data["paths"]
    bisection, cabling, totals = data["bisection"], data["cabling"], data["totals"]
    bounds = f"{bisection['upper_gbps']:,} Gb/s" + (
        ", exact" if bisection["exact"] else f" at most, {bisection['lower_gbps']:,} at least"
    )
    cut = " and ".join(f"{count:,} {kind.replace('_', '-')}" for kind, count in bisection["cut_links"].items())
    spread = f"{paths['least']:,}" + (f" to {paths['most']:,}" if paths["most"] > paths["least"] else "")
    ratios = [
        f"{tier['oversubscription']:g}:1 at the {tier['role']}" for tier in data["size"]["switches"] if tier["uplinks"]
    ]
    proof = "proven optimal" if cabling["status"] == "optimal" else f"no choice is below ${cabling['bound']:,.0f}"
    proof += f" for {sizing.full.totals()['gpus']:,} GPUs" if sizing.full else ""
    balancing = (
        f"{paths['max_paths']} wide"
        if paths["max_paths"]
        else _INFINIBAND_ROUTING[design.intent.infiniband.subnet_manager]
    )
    return [
        ("Cluster", cluster_text(sizing)),
        ("Switches", switches_text(sizing)),
        ("Links", links_text(sizing)),
        *([("Ratio", ", ".join(ratios))] if ratios else []),
        ("Bisection", bounds + (f"; the worst halving cuts {cut} links" if cut else "")),
        (
            "ECMP" if paths["max_paths"] else "Paths",
            f"{spread} paths between leaves, at most {paths['most_hops']} hops, {balancing}"
            if ratios
            else "none: one switch joins the GPUs, in 2 hops",
        ),
        *_extras(design, data),
        (
            "Floor",
            f"{counted(data['floor']['racks'], 'rack')} in {counted(data['floor']['rows'], 'row')}; "
            f"longest route {cabling['longest_route_m']:g} m",
        ),
        ("Media", f"{_media_text(design)}; least {cabling['objective']}, {proof}"),
        (
            "Cost",
            f"${totals['cost']:,.0f} (${cabling['cost']:,.0f} of it media) "
            f"plus ${totals['spares_cost']:,.0f} of spares, at estimated prices",
        ),
        ("Power", f"{totals['power_w'] / 1000:,.1f} kW for switches and media"),
    ]


def assumed_text(assumed: Data) -> dict[str, str]:
    """One entry for each top-level key."""
    sections: dict[str, list[str]] = {}
    for key, value in assumed.items():
        section, _, inner = key.partition(".")
        text = f"{value:g}" if isinstance(value, float) else str(value).replace("'", "")
        sections.setdefault(section, []).append(f"{inner} {text}".strip())
    return {section: ", ".join(values) for section, values in sections.items()}
