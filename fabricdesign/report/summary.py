"""A review's headline figures in words, for the terminal and the HTML report alike."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from fabricdesign.catalog import Assembly, Cord
from fabricdesign.model import Design, Severity, Sizing
from fabricdesign.report.data import Data
from fabricdesign.units import counted, speed_text

if TYPE_CHECKING:
    from fabricdesign.checks import Review


def verdict(review: Review) -> str:
    counts = Counter(finding.severity for finding in review.findings)
    found = ", ".join(counted(counts[severity], severity) for severity in Severity if counts[severity])
    return f"{'FAIL' if review.errors else 'PASS'}: {found or 'no findings'}"


def cluster_text(sizing: Sizing) -> str:
    spec, totals = sizing.spec, sizing.totals()
    planes = f" in {spec.planes} planes" if spec.planes > 1 else ""
    return (
        f"{totals['gpus']:,} GPUs in {totals['servers']:,} x {spec.host.server.id}, "
        f"{speed_text(spec.host.mode.gbps * spec.planes)} each{planes}, {spec.style}"
    )


def switches_text(sizing: Sizing) -> str:
    totals, layers = sizing.totals(), []
    for tier, (role, plural) in zip(
        sizing.spec.tiers, (("leaf", "leaves"), ("spine", "spines"), ("core", "cores")), strict=True
    ):
        if totals[plural]:
            layers.append((counted(totals[plural], role, plural), f"{tier.switch.id}, {tier.nos}"))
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
            counts[f"{part.kind}s"] += line.quantity
        elif line.kind == "module":
            counts["modules"] += line.quantity
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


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
    return [
        ("Cluster", cluster_text(sizing)),
        ("Switches", switches_text(sizing)),
        ("Links", links_text(sizing)),
        *([("Ratio", ", ".join(ratios))] if ratios else []),
        ("Bisection", bounds + (f"; the worst halving cuts {cut} links" if cut else "")),
        (
            "ECMP",
            f"{spread} paths between leaves, at most {paths['most_hops']} hops, {paths['max_paths']} wide"
            if ratios
            else "none: one switch joins the GPUs, in 2 hops",
        ),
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
