"""Which placement a design has, and what resilience costs."""

from __future__ import annotations

from fabricdesign.compiler.other_placement import OtherPlacement, PlacementTotals
from fabricdesign.enums import Placement
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.report.totals import CostTotals
from fabricdesign.units import counted


@dataclass(frozen=True, kw_only=True)
class PlacementResult:
    """What decided where switches stand, and how the two placements differ."""

    chosen: Placement
    """`resilient` or `cheapest`."""
    resilient_extra_cost: float | None
    """What today's bill of materials costs more under `resilient` than under `cheapest`, without spares. It is
    negative where it costs less, and null for a bundle, with a baseline or `min_after_failure`, or where the other
    can't be built."""
    resilient_extra_racks: int | None
    """How many more racks it takes, in the same terms. Racks are not priced."""

    @classmethod
    def of(cls, design: Design, other_placement: OtherPlacement) -> PlacementResult:
        chosen = design.spec.placement
        # What stands can't be placed again, and a design that `min_after_failure` steers would get other switches too.
        has_choice = not (design.stored or design.change or design.spec.steering)
        other = other_placement(design.spec) if has_choice else None
        if other is None:
            return cls(chosen=chosen, resilient_extra_cost=None, resilient_extra_racks=None)
        totals = PlacementTotals.of(design)
        resilient, cheapest = (totals, other) if chosen == Placement.RESILIENT else (other, totals)
        return cls(
            chosen=chosen,
            resilient_extra_cost=round(resilient.cost - cheapest.cost, 2),
            resilient_extra_racks=resilient.racks - cheapest.racks,
        )


def placement_text(placement: PlacementResult, totals: CostTotals) -> str:
    """Name the placement, and say what the other would change."""
    extra_cost = placement.resilient_extra_cost
    extra_racks = placement.resilient_extra_racks
    if extra_cost is None or extra_racks is None:
        return placement.chosen
    cheapest_costs_more = extra_cost < 0
    other = Placement.RESILIENT
    if placement.chosen == Placement.RESILIENT:
        other = Placement.CHEAPEST
        extra_cost = -extra_cost
        extra_racks = -extra_racks
    text = f"{placement.chosen}; {other} would cost "
    if extra_cost:
        text += f"{totals.about(abs(extra_cost))} {'more' if extra_cost > 0 else 'less'}"
    else:
        text += "the same"
    if extra_racks:
        text += f", with {counted(abs(extra_racks), 'rack')} {'more' if extra_racks > 0 else 'fewer'}"
    if cheapest_costs_more:
        text += " (both are searches, so neither is proven best)"
    return text
