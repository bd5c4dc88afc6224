"""Designs the same cluster under the `site.placement` that was not chosen, to compare the two or to advise it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.compiler.growth import cut_to
from fabricdesign.compiler.stages import compile_parts, compile_spec
from fabricdesign.compiler.steering import steered
from fabricdesign.enums import Placement
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import Design


class PlacementTotals(NamedTuple):
    """The figures by which the two placements are compared."""

    cost: float
    racks: int

    @classmethod
    def of(cls, design: Design) -> PlacementTotals:
        return cls(cost=design.bom.cost, racks=len(design.floor.racks))


def under_other_placement(spec: Spec) -> PlacementTotals | None:
    """Give the totals that the other placement has, or None if pins to racks or limits on media don't suit it."""
    try:
        design = compile_parts(_with_other_placement(spec))
    except IntentError:
        return None
    if spec.servers < spec.fabric.servers:
        design = cut_to(design, spec.servers)
    return PlacementTotals.of(design)


OtherPlacement = Callable[[Spec], PlacementTotals | None]
"""Gives what `under_other_placement` does, but may have it ready."""


@contextmanager
def advising_cheapest(spec: Spec, baseline: Design | None) -> Iterator[None]:
    """Add `cheapest` to the fixes of a floor or of media that are refused, if the intent can be built with it."""
    try:
        yield
    except IntentError as error:
        may_be_for_reach = all(problem.key[:1] in (("site",), ("cabling",)) for problem in error.problems)
        if spec.placement == Placement.CHEAPEST or not may_be_for_reach:
            raise
        try:
            compile_spec(steered(_with_other_placement(spec), baseline), baseline)
        except IntentError:
            raise error from None
        advice = "or set site.placement: cheapest, which gives up the limits on what one rack holds"
        raise IntentError(*(replace(problem, fix=f"{problem.fix}; {advice}") for problem in error.problems)) from None


def _with_other_placement(spec: Spec) -> Spec:
    other = Placement.CHEAPEST if spec.placement == Placement.RESILIENT else Placement.RESILIENT
    site = spec.intent.site.model_copy(update={"placement": other})
    return replace(spec, intent=spec.intent.model_copy(update={"site": site}))
