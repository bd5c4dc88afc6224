"""The figures by which a design is compared with a pinned one."""

from __future__ import annotations

from fabricdesign.intent.default_switches import protocol_title
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.html.first_page import first_page
from fabricdesign.report.html.headline import Tile, headline_tiles
from fabricdesign.report.phases import present_phase
from fabricdesign.report.result import finding_counts_text
from fabricdesign.report.throughput import load_balancing_text
from fabricdesign.units import speed_text
from fabricdesign.units.totals import unpriced_text


@dataclass(frozen=True, kw_only=True)
class ComparedFigure:
    """A figure in the report's own words, and as a number from which to work out a change."""

    label: str
    text: str
    note: str = ""
    """What one must know to compare it fairly."""
    amount: float | None = None
    measure: str = ""
    """What the amount counts. Two amounts can be compared only if this is the same."""
    is_share: bool = False
    """Whether the amount is shown as a percentage, so that its change is given in points."""


def design_caption(result: DesignReviewResult) -> str:
    """Tell a design from its neighbors in one line."""
    fabric = result.overview.design.spec.fabric
    tiers = result.overview.size.switches
    ratios = " and ".join(f"{tier.oversubscription:g}:1" for tier in tiers if tier.uplinks)
    switches = " and ".join(dict.fromkeys(tier.model for tier in tiers))
    network = f"{speed_text(fabric.host.mode.gbps * fabric.planes)} {protocol_title(fabric.protocol)}"
    caption = ", ".join(part for part in (network, ratios, fabric.style, switches) if part)
    if result.failed:
        caption += f"; with {', '.join(result.failed.parts)} failed"
    return caption


def compared_figures(result: DesignReviewResult) -> list[ComparedFigure]:
    details = result.details
    gpus, switches, bisection, throughput = headline_tiles(result)
    cost, power, _, _ = first_page(result).tiles
    counts = result.overview.size.counts
    has_other_networks = bool(result.overview.networks)
    of_gpu_fabric = "GPU fabric" if has_other_networks else ""
    of_all_networks = "all networks" if has_other_networks else ""

    bisection_gbps = result.bisection.bounds.lower
    if details.credit_limit:
        bisection_gbps = details.credit_limit.bisection_upper_gbps
    bisection_note = bisection.tag or ("" if result.bisection.exact else "at least")
    delivered = result.delivered
    servers_affected = max((failure.servers_affected for failure in result.failures), default=0)
    failure_note = "servers; GPU fabric" if has_other_networks else "servers"
    # What is traded against what comes first, since a narrow window cuts the table off.
    return [
        ComparedFigure(label="Verdict", text=result.verdict.upper(), note=finding_counts_text(result.review)),
        _figure("GPUs", gpus, result.overview.design.gpus),
        _cost_figure(result, cost, of_all_networks),
        _figure("Bisection", bisection, bisection_gbps, bisection_note),
        ComparedFigure(
            label="Throughput",
            text=throughput.value,
            note=f"{throughput.tag}; {load_balancing_text(delivered)}" if delivered else "",
            amount=delivered.efficiency.mean if delivered else None,
            is_share=True,
        ),
        _figure("Network power", power, details.power.network_kw, of_all_networks),
        _figure("Switches", switches, sum(counts.switches_by_tier), of_gpu_fabric),
        ComparedFigure(label="Racks", text=f"{details.floor.racks:,}", amount=details.floor.racks),
        ComparedFigure(label="Worst failure", text=f"{servers_affected:,}", note=failure_note, amount=servers_affected),
    ]


def _cost_figure(result: DesignReviewResult, tile: Tile, scope: str) -> ComparedFigure:
    """With a baseline or later phases the cost is not that of the whole network, as the tile's label then says."""
    label = "Network cost"
    totals = result.details.totals
    notes = [tile.label.lower() if tile.label != label else scope, "with spares"]
    if totals.unpriced_lines:
        notes.append(unpriced_text(totals.unpriced_lines))
    return ComparedFigure(
        label=label,
        text=_tile_text(tile),
        note="; ".join(note for note in notes if note),
        amount=present_phase(result.details.phases).cost_with_spares,
        measure=f"{tile.label} in {totals.currency}",
    )


def _figure(label: str, tile: Tile, amount: float, note: str = "") -> ComparedFigure:
    return ComparedFigure(label=label, text=_tile_text(tile), note=note, amount=amount)


def _tile_text(tile: Tile) -> str:
    text = f"{tile.value} {tile.unit}".strip()
    return f"about {text}" if tile.is_rounded else text
