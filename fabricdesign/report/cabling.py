"""The choice of transceivers and cables, and how good it is proven to be, as a result and in words."""

from __future__ import annotations

from collections import Counter
from enum import Enum, auto
from typing import Annotated

from fabricdesign.catalog import DirectAttachCable, PatchCable
from fabricdesign.model import Design
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.totals import CostTotals
from fabricdesign.units import counted
from fabricdesign.units.totals import kw_text


class MediaOrigin(Enum):
    """Where the choice of transceivers and cables comes from, which decides what its bound proves."""

    SOLVED = auto()
    AROUND_BASELINE = auto()
    STORED = auto()
    EDITED = auto()

    @classmethod
    def of(cls, design: Design) -> MediaOrigin:
        if design.change:
            return cls.AROUND_BASELINE
        if not design.stored:
            return cls.SOLVED
        return cls.STORED if design.media.bound else cls.EDITED


_ALL_CHOICES = (
    "transceivers and cables from the catalog, for these ports, switch places and prices, within the intent's limits"
)
_SCOPE_OF_THE_BOUND = {
    MediaOrigin.SOLVED: _ALL_CHOICES,
    MediaOrigin.AROUND_BASELINE: f"{_ALL_CHOICES}, where each link that stays keeps its own",
    MediaOrigin.STORED: f"{_ALL_CHOICES}, as they were when the bundle was built",
    MediaOrigin.EDITED: "nothing: the media are as the bundle's tables list them, and were not solved again",
}
_SAVING_LABELS = {
    "greedy": "against a greedy choice",
    "single_mode": "against all single-mode",
    "placement": "by moving switches",
}


@dataclass(frozen=True, kw_only=True)
class CablingResult:
    """What the solver found and proved in choosing transceivers and cables."""

    status: str
    """`optimal` where the choice meets its bound, and otherwise `feasible`."""
    cost: float
    """What the chosen transceivers and cables cost."""
    bound: float
    """The cost below which there is proven to be no choice."""
    objective: str
    """What was minimized: `cost` or `power`."""
    power_w: float
    """What the chosen transceivers and cables draw."""
    power_bound_w: float | None
    """The power below which there is proven to be no choice, where power is the objective."""
    gap: float
    """The share of the objective that is not proven to be necessary."""
    covers: str
    """Which choices the bound holds for."""
    savings: dict[str, float | None]
    """What was saved against `greedy` and `single_mode` choices and by `placement`, in the objective's unit."""
    part_numbers: int
    """How many different transceivers and cables must be stocked."""
    longest_route_m: float
    """The longest cable route in any network."""
    origin: Annotated[MediaOrigin, Json.HIDDEN]

    @classmethod
    def of(cls, design: Design) -> CablingResult:
        media = design.media
        origin = MediaOrigin.of(design)
        media_lines = design.bom.media.of_kind("module", "cable")
        part_numbers = {(line.part, line.length_m, line.part_number, line.note) for line in media_lines}
        longest_routes_m = [float(network.cables.route_m.max(initial=0)) for network in design.networks.values()]
        return cls(
            status=media.status,
            cost=media.cost,
            bound=media.bound,
            objective=media.objective,
            power_w=media.power_w,
            power_bound_w=media.bound_w,
            gap=round(media.gap, 6),
            covers=_SCOPE_OF_THE_BOUND[origin],
            savings=dict(media.savings),
            part_numbers=len(part_numbers),
            longest_route_m=max(longest_routes_m),
            origin=origin,
        )

    @property
    def minimizes_power(self) -> bool:
        return self.objective == "power"


def media_text(design: Design) -> str:
    """Count the transceivers, and the cables of each medium."""
    catalog = design.spec.catalog
    counts: Counter[str] = Counter()
    for line in design.bom.media:
        cable = catalog.cords.get(line.part) or catalog.assemblies.get(line.part)
        if isinstance(cable, PatchCable):
            counts[f"{cable.fiber} cables"] += line.quantity * cable.cords
        elif isinstance(cable, DirectAttachCable):
            label = "RJ45 cables" if cable.kind == "twisted pair" else f"{cable.kind}s"
            counts[label] += line.quantity
        elif line.kind == "module":
            counts["transceivers"] += line.quantity
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


def choice_text(cabling: CablingResult, totals: CostTotals, full_size_gpus: int | None) -> str:
    """Say what the choice costs or draws, and how near to optimal it is. With `grow_to` it is made at full size."""
    if cabling.minimizes_power:
        assert cabling.power_bound_w is not None
        found = cabling.power_w
        bound = cabling.power_bound_w
    else:
        found = cabling.cost
        bound = cabling.bound

    if found == bound:
        proof = "proven optimal"
    else:
        proof = f"within {cabling.gap:.2%} of its bound"
        # Rounded, the bound would often read the same as the choice.
        if not _is_estimate(cabling, totals):
            proof += f", {totals.money(bound)},"

    amount = objective_text(found, cabling, totals)
    text = f"{amount} in {counted(cabling.part_numbers, 'part number')}"
    if cabling.origin in (MediaOrigin.STORED, MediaOrigin.EDITED):
        return f"{text}, as the bundle lists them"
    if cabling.origin == MediaOrigin.AROUND_BASELINE:
        text += f", {proof} given what stands, which it includes"
    else:
        text += f", {proof} for this floor plan"
    if full_size_gpus:
        text += f" at {full_size_gpus:,} GPUs"
    return text


def savings_text(cabling: CablingResult, totals: CostTotals, full_size_gpus: int | None, *, brief: bool) -> str:
    """Say what the choice saves against simpler ones, or nothing where there is no comparison.

    The `brief` text leaves out the greedy choice, which speaks of the solver alone, and whatever saves nothing.
    """
    if cabling.origin != MediaOrigin.SOLVED:
        return ""
    savings = []
    for comparison, label in _SAVING_LABELS.items():
        saving = cabling.savings.get(comparison)
        # A comparison that came out even is worth showing; switches that did not move are not.
        if saving is None or (comparison == "placement" and not saving):
            continue
        if brief and (comparison == "greedy" or not saving):
            continue
        savings.append(f"{objective_text(saving, cabling, totals)} {label}")
    if not savings:
        return ""

    text = ", ".join(savings)
    if full_size_gpus:
        text += " at full size"
    return text


def objective_text(amount: float, cabling: CablingResult, totals: CostTotals) -> str:
    """Write an amount of whatever was minimized, which is watts or money."""
    text = kw_text(amount / 1000) if cabling.minimizes_power else totals.money(amount)
    if amount and _is_estimate(cabling, totals):
        return f"about {text}"
    return text


def _is_estimate(cabling: CablingResult, totals: CostTotals) -> bool:
    return cabling.minimizes_power or totals.has_estimates
