"""The floor from above, with each rack shaded by its power. Sizes without a unit are in the drawing's own."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from fabricdesign.model import Design, Rack
from fabricdesign.report.html.palette import HEAT, PAGE_WIDTH, Paint, Swatch
from fabricdesign.units import counted

_LEFT_MARGIN = 56
_MOST_WIDTH_PER_M = 125
_HALL_HEADING_HEIGHT = 26
_HALL_HEADING_BASELINE = 16
_ROW_LABEL_DROP = 4
"""How far below the middle of a row its label's baseline lies."""
_RULER_HEIGHT = 16
_RULERS_ACROSS_THE_FLOOR = 8
_NAME_CHARACTER_WIDTH = 6
_NAME_PADDING = 5
_WIDTH_FOR_WHOLE_KW = 21
_WIDTH_FOR_KW_WITH_UNIT = 58


class FloorLabel(NamedTuple):
    """A hall's heading or a row's name, at the left edge."""

    y: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RackCell:
    """One rack's rectangle."""

    x: float
    y: int
    width: float
    paint: Paint
    name: str
    kw: str
    title: str
    holds_switches: bool
    over_limit: bool


@dataclass(frozen=True, kw_only=True)
class RackCellStyle:
    """How large racks are drawn, and how much text there is room for in them."""

    depth: int
    aisle: int
    show_names: bool
    show_kw: bool
    show_kw_unit: bool


@dataclass(frozen=True, kw_only=True)
class FloorPlan:
    """What the section on the floor shows."""

    height: int
    style: RackCellStyle
    cells: list[RackCell]
    rows: list[FloorLabel]
    halls: list[FloorLabel]
    ruler_width: float
    ruler_label: str
    legend: list[Swatch]
    racks_over_limit: int
    summary: str


def floor_plan(design: Design, rack_kw: Mapping[str, float]) -> FloorPlan:
    """Draw the halls one under the other, with rows to scale along their length."""
    racks = sorted(design.floor.racks, key=lambda rack: (rack.hall, rack.row, rack.x_m))
    painter = _RackPainter(design, rack_kw)
    style = painter.style
    halls = [list(in_hall) for _, in_hall in groupby(racks, key=lambda rack: rack.hall)]

    cells: list[RackCell] = []
    row_labels = []
    hall_labels = []
    y = 0
    rack_above = None
    for hall in halls:
        if len(halls) > 1:
            hall_labels.append(FloorLabel(y + _HALL_HEADING_BASELINE, _hall_heading(hall, rack_above, rack_kw)))
            y += _HALL_HEADING_HEIGHT
            rack_above = hall[-1]
        for row, in_row in groupby(hall, key=lambda rack: rack.row):
            row_labels.append(FloorLabel(y + style.depth // 2 + _ROW_LABEL_DROP, f"row {row + 1}"))
            cells.extend(painter.cell(rack, y) for rack in in_row)
            y += style.depth + style.aisle

    ruler_m = _round_step(painter.floor_length_m / _RULERS_ACROSS_THE_FLOOR)
    highest_kw = max(rack_kw.values())
    return FloorPlan(
        height=y + _RULER_HEIGHT,
        style=style,
        cells=cells,
        rows=row_labels,
        halls=hall_labels,
        ruler_width=round(ruler_m * painter.width_per_m, 1),
        ruler_label=f"{ruler_m:g} m",
        legend=painter.legend(),
        racks_over_limit=sum(cell.over_limit for cell in cells),
        summary=f"{counted(len(racks), 'rack')} in {counted(len(row_labels), 'row')}, at up to {highest_kw:.1f} kW",
    )


class _RackPainter:
    """Chooses one scale and one set of shades for the whole floor, and draws racks with them."""

    def __init__(self, design: Design, rack_kw: Mapping[str, float]) -> None:
        racks = design.floor.racks
        self._site = design.intent.site
        self._rack_kw = rack_kw
        self._kw_per_shade = _round_step(max(rack_kw.values()) / len(HEAT))
        self._racks_with_switches = {
            design.floor.rack_of(switch.name).name
            for network in design.networks.values()
            for switch in network.fabric.switches
        }
        self.floor_length_m = max(rack.x_m + self._width_m(rack) / 2 for rack in racks)
        self.width_per_m = min(_MOST_WIDTH_PER_M, (PAGE_WIDTH - _LEFT_MARGIN) / self.floor_length_m)
        narrowest = self.width_per_m * min(self._width_m(rack) for rack in racks)
        self.style = _cell_style(narrowest, longest_name=max(len(rack.name) for rack in racks))

    def cell(self, rack: Rack, y: int) -> RackCell:
        kw = self._rack_kw[rack.name]
        width = self._width_m(rack) * self.width_per_m
        gap_to_next = min(2, width / 8)
        return RackCell(
            x=round(_LEFT_MARGIN + rack.x_m * self.width_per_m - width / 2, 1),
            y=y,
            width=round(width - gap_to_next, 1),
            paint=self._shade(kw),
            name=rack.name,
            kw=f"{kw:.1f} kW" if self.style.show_kw_unit else f"{kw:.0f}",
            title=f"{rack.name}: {kw:.1f} of {rack.power_kw:g} kW",
            holds_switches=rack.name in self._racks_with_switches,
            over_limit=kw > rack.power_kw,
        )

    def legend(self) -> list[Swatch]:
        step_kw = self._kw_per_shade
        return [
            Swatch(f"{shade * step_kw:g} to {(shade + 1) * step_kw:g} kW", paint.fill)
            for shade, paint in enumerate(HEAT)
        ]

    def _shade(self, kw: float) -> Paint:
        """Pick the shade whose range of power, upper end included, holds this load."""
        shade = math.ceil(kw / self._kw_per_shade) - 1
        return HEAT[min(len(HEAT) - 1, max(0, shade))]

    def _width_m(self, rack: Rack) -> float:
        if rack.kind == "network":
            return self._site.network_rack_width_m
        return self._site.rack_width_m


def _cell_style(narrowest: float, longest_name: int) -> RackCellStyle:
    """Show as much text as the narrowest rack has room for, and make cells just deep enough for it."""
    show_names = narrowest >= _NAME_CHARACTER_WIDTH * longest_name + _NAME_PADDING
    show_kw = narrowest >= _WIDTH_FOR_WHOLE_KW
    if show_names:
        depth = 52
        aisle = 16
    elif show_kw:
        depth = 30
        aisle = 10
    else:
        depth = max(10, round(narrowest * 1.2))
        aisle = 4
    return RackCellStyle(
        depth=depth,
        aisle=aisle,
        show_names=show_names,
        show_kw=show_kw,
        show_kw_unit=narrowest >= _WIDTH_FOR_KW_WITH_UNIT,
    )


def _hall_heading(racks: Sequence[Rack], rack_above: Rack | None, rack_kw: Mapping[str, float]) -> str:
    """Give a hall's load, and its distance from the hall before, since that is not drawn to scale."""
    first = racks[0]
    hall_kw = sum(rack_kw[rack.name] for rack in racks)
    heading = f"Hall {first.hall + 1}: {counted(len(racks), 'rack')}, {hall_kw:,.0f} kW"
    if rack_above is not None:
        heading += f"; {first.y_m - rack_above.y_m:.4g} m from the row above"
    return heading


def _round_step(least: float) -> float:
    """Round up to a figure that suits a legend or a ruler: 1, 2, 3, 4 or 5 times a power of ten."""
    power_of_ten = 10.0 ** math.floor(math.log10(max(least, 0.1)))
    steps = [factor * power_of_ten for factor in (1, 2, 3, 4, 5, 10)]
    return next(step for step in steps if step >= least)
