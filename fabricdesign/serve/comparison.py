"""The figures by which a design is compared with a pinned one."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.html.first_page import first_page
from fabricdesign.report.html.headline import Tile, headline_tiles
from fabricdesign.report.phases import present_phase
from fabricdesign.report.result import verdict_text


@dataclass(frozen=True, kw_only=True)
class ComparedFigure:
    """A figure in the report's own words, and as a number from which to work out a change."""

    label: str
    text: str
    amount: float | None = None
    measure: str = ""
    """What the amount counts. Two amounts can be compared only if this is the same."""


def compared_figures(result: DesignReviewResult) -> list[ComparedFigure]:
    details = result.details
    gpus, switches, bisection, throughput = headline_tiles(result)
    cost, power, _, worst_failure = first_page(result).tiles
    counts = result.overview.size.counts
    links = counts.host_links + counts.leaf_spine_links + counts.spine_core_links
    bisection_gbps = result.bisection.bounds.lower
    if details.credit_limit:
        bisection_gbps = details.credit_limit.bisection_upper_gbps
    servers_affected = max((failure.servers_affected for failure in result.failures), default=None)
    return [
        ComparedFigure(label="Verdict", text=verdict_text(result.review)),
        _figure("GPUs", gpus, result.overview.design.gpus),
        _figure("Switches", switches, sum(counts.switches_by_tier)),
        ComparedFigure(label="Links", text=f"{links:,}", amount=links),
        ComparedFigure(label="Racks", text=f"{details.floor.racks:,}", amount=details.floor.racks),
        _figure("Bisection", bisection, bisection_gbps),
        _figure("Throughput", throughput, result.delivered.efficiency.mean if result.delivered else None),
        _figure("Worst failure", worst_failure, servers_affected),
        _figure("Network cost", cost, present_phase(details.phases).cost_with_spares, details.totals.currency),
        _figure("Network power", power, details.power.network_kw),
    ]


def _figure(label: str, tile: Tile, amount: float | None, currency: str = "") -> ComparedFigure:
    words = ["about" if tile.is_rounded else "", tile.value, tile.unit]
    if tile.label != label:  # With a baseline or later phases, the cost is not that of the whole network.
        words.append(f"({tile.label.lower()})")
    elif tile.tag and not tile.is_rounded:
        words.append(f"({tile.tag})")
    text = " ".join(word for word in words if word)
    return ComparedFigure(label=label, text=text, amount=amount, measure=f"{tile.label} {currency}")
