"""The floor from above, with each rack shaded by its power."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import groupby

from fabricdesign.model import Design, Rack
from fabricdesign.report.data import Data
from fabricdesign.report.html.palette import HEAT, Paint, Swatch
from fabricdesign.units import counted

_WIDTH, _GUTTER = 1120, 56
_MOST_PIXELS_PER_M = 125
_HALL_HEADING = 26


@dataclass(frozen=True, slots=True)
class RackCell:
    x: float
    y: int
    width: float
    paint: Paint
    name: str
    kw: str
    title: str
    switches: bool
    over_limit: bool


@dataclass(frozen=True)
class FloorPlan:
    height: int
    depth: int
    """Of a cell."""
    show_names: bool
    show_kw: bool
    cells: list[RackCell]
    rows: list[tuple[int, str]]
    halls: list[tuple[int, str]]
    ruler: tuple[float, str]
    legend: list[Swatch]
    over_limit: int
    text: str


def floor_plan(design: Design, data: Data) -> FloorPlan:
    site, rack_kw = design.intent.site, data["power"]["rack_kw"]
    racks = sorted(design.floor.racks, key=lambda rack: (rack.hall, rack.row, rack.x_m))

    def width_m(rack: Rack) -> float:
        return site.network_rack_width_m if rack.kind == "network" else site.rack_width_m

    length_m = max(rack.x_m + width_m(rack) / 2 for rack in racks)
    scale = min(_MOST_PIXELS_PER_M, (_WIDTH - _GUTTER) / length_m)
    narrowest = scale * min(map(width_m, racks))
    show_names = narrowest >= 6 * max(len(rack.name) for rack in racks) + 5
    show_kw = narrowest >= 21
    depth, aisle = (52, 16) if show_names else (30, 10) if show_kw else (max(10, round(narrowest * 1.2)), 4)
    step_kw = _round_step(max(rack_kw.values()) / len(HEAT))
    with_switches = {design.floor.rack_of(d.name).name for n in design.networks.values() for d in n.fabric.switches}
    cells: list[RackCell] = []
    rows, halls, y, last_y_m = [], [], 0, None
    for hall, in_hall in groupby(racks, lambda rack: rack.hall):
        own = list(in_hall)
        if data["floor"]["halls"] > 1:
            away = "" if last_y_m is None else f"; {own[0].y_m - last_y_m:.4g} m from the row above"
            load = f"{counted(len(own), 'rack')}, {sum(rack_kw[rack.name] for rack in own):,.0f} kW"
            halls.append((y + 16, f"Hall {hall + 1}: {load}{away}"))
            y, last_y_m = y + _HALL_HEADING, own[-1].y_m
        for row, in_row in groupby(own, lambda rack: rack.row):
            rows.append((y + depth // 2 + 4, f"row {row + 1}"))
            for rack in in_row:
                kw, width = rack_kw[rack.name], width_m(rack) * scale
                cell = RackCell(
                    round(_GUTTER + rack.x_m * scale - width / 2, 1),
                    y,
                    round(width - min(2, width / 8), 1),
                    HEAT[min(len(HEAT) - 1, max(0, math.ceil(kw / step_kw) - 1))],
                    rack.name,
                    f"{kw:.1f} kW" if narrowest >= 58 else f"{kw:.0f}",
                    f"{rack.name}: {kw:.1f} of {rack.power_kw:g} kW",
                    rack.name in with_switches,
                    kw > rack.power_kw,
                )
                cells.append(cell)
            y += depth + aisle
    ruler_m = _round_step(length_m / 8)
    return FloorPlan(
        y + 16,
        depth,
        show_names,
        show_kw,
        cells,
        rows,
        halls,
        (round(ruler_m * scale, 1), f"{ruler_m:g} m"),
        [Swatch(f"{at * step_kw:g} to {(at + 1) * step_kw:g} kW", paint.fill) for at, paint in enumerate(HEAT)],
        sum(cell.over_limit for cell in cells),
        f"{counted(len(racks), 'rack')} in {counted(len(rows), 'row')}, at up to {max(rack_kw.values()):.1f} kW",
    )


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(max(least, 0.1)))
    return next(step * decade for step in (1, 2, 3, 4, 5, 10) if step * decade >= least)
