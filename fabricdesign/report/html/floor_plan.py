"""The floor from above, with every rack named. Sizes without a unit are in the drawing's own.

Racks are never drawn too small for their names. A hall that is then wider or taller than a page is cut into *sheets*.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from fabricdesign.compiler.floor.hall_rows import HallRows
from fabricdesign.model import Design, Rack
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import HEAT, PAGE_WIDTH, Paint, Swatch
from fabricdesign.report.html.rack_contents import (
    EQUIPMENT,
    NETWORK_RACK_PAINTS,
    Equipment,
    RackContents,
    contents_by_rack,
)
from fabricdesign.units import counted
from fabricdesign.units.totals import kw_text

_LEFT_MARGIN = 48
_TOP_MARGIN = 2
_AISLE = 10
_MOST_SHEET_HEIGHT = 600
_MOST_WIDTH_PER_M = 125
_LEAST_RACK_WIDTH = 14
_RULERS_ACROSS_A_SHEET = 8
_CHARACTER_WIDTH = 6.2
_LINE_HEIGHT = 13
_TEXT_PADDING = 4
_LONGEST_NAME = 24
_MOST_LINES_OF_WORDS = 2
_WIDTH_FOR_TWO_UPRIGHT_LINES = 30
_WIDTH_FOR_WHOLE_KW = 21
_WIDTH_FOR_KW_WITH_UNIT = 54


class RackLine(NamedTuple):
    """A level line of text in a rack, with its baseline from the top of the row."""

    y: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RackCell:
    """One rack's rectangle."""

    x: float
    width: float
    paint: Paint
    full_name: str
    name: str
    code: str
    """What it holds, where that follows an upright name."""
    upright_lines: list[str]
    """What it holds, where that has room beside an upright name."""
    lines: list[RackLine]
    """What it holds and draws, as far as there is room."""
    title: str
    contents: RackContents
    has_switches_beside_hosts: bool
    is_existing: bool
    over_limit: bool

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 1)

    def upright_x(self, line: int) -> float:
        """Place an upright line of text, counting from the name's, so that all of them are centered in the rack."""
        return round(self.middle + (line - len(self.upright_lines) / 2) * _LINE_HEIGHT, 1)


@dataclass(frozen=True, kw_only=True)
class FloorRow:
    y: int
    label: str
    cells: list[RackCell]

    @cached_property
    def paint(self) -> Paint:
        """The paint of most of its racks, which they inherit so that a large floor takes fewer bytes."""
        return Counter(cell.paint for cell in self.cells).most_common(1)[0][0]


@dataclass(frozen=True, kw_only=True)
class FloorSheet:
    """A part of a hall that fits a page."""

    height: int
    rows: list[FloorRow]
    caption: str
    """Which stretch of the rows it shows, where they are cut."""


@dataclass(frozen=True, kw_only=True)
class HallPlan:
    heading: str
    """It is empty where the site has one hall."""
    sheets: list[FloorSheet]


@dataclass(frozen=True, kw_only=True)
class RackCellStyle:
    """How large racks are drawn, and how much text there is room for in them."""

    depth: int
    upright_names: bool
    """Whether names run from bottom to top, because the racks are too narrow for them."""
    code_follows_name: bool
    """Whether they are also too narrow for a second upright line."""
    name_y: int
    """A level name's baseline, or where an upright one starts."""
    show_kw: bool
    show_kw_unit: bool


@dataclass(frozen=True, kw_only=True)
class FloorPlan:
    """What the section on the floor shows."""

    style: RackCellStyle
    halls: list[HallPlan]
    ruler_width: float
    ruler_label: str
    legend: list[Swatch]
    codes: list[str]
    """What each letter that is drawn stands for."""
    has_planes: bool
    has_switches_beside_hosts: bool
    has_existing_racks: bool
    has_room_to_grow: bool
    racks_over_limit: int
    summary: str


def floor_plan(design: Design, rack_kw: Mapping[str, float]) -> FloorPlan:
    """Draw the halls one under the other, with rows to scale along their length."""
    racks = sorted(design.floor.racks, key=lambda rack: (rack.hall, rack.y_m, rack.row, rack.x_m))
    painter = _RackPainter(design, rack_kw)
    hall_rows = HallRows(design.spec, racks)
    hall_count = max(design.intent.site.halls, racks[-1].hall + 1)
    halls = []
    for hall in range(hall_count):
        in_hall = [rack for rack in racks if rack.hall == hall]
        heading = _hall_heading(design, hall, in_hall, rack_kw) if hall_count > 1 else ""
        halls.append(HallPlan(heading=heading, sheets=list(_sheets(in_hall, painter, hall_rows))))

    cells = [cell for hall in halls for sheet in hall.sheets for row in sheet.rows for cell in row.cells]
    ruler_m = _round_step(painter.sheet_length_m / _RULERS_ACROSS_A_SHEET)
    rows = counted(len({rack.row for rack in racks}), "row")
    return FloorPlan(
        style=painter.style,
        halls=halls,
        ruler_width=round(ruler_m * painter.width_per_m, 1),
        ruler_label=f"{ruler_m:g} m",
        legend=painter.legend(),
        codes=painter.codes(cells),
        has_planes=design.spec.fabric.planes > 1,
        has_switches_beside_hosts=any(cell.has_switches_beside_hosts for cell in cells),
        has_existing_racks=any(cell.is_existing for cell in cells),
        has_room_to_grow=design.spec.servers < design.spec.fabric.servers,
        racks_over_limit=sum(cell.over_limit for cell in cells),
        summary=f"{counted(len(racks), 'rack')} in {rows}, at up to {max(rack_kw.values()):.1f} kW",
    )


def _sheets(racks: Sequence[Rack], painter: _RackPainter, hall_rows: HallRows) -> Iterator[FloorSheet]:
    """Cut a hall's rows into stretches as wide as the page, and each stretch into as many rows as fit its height."""
    racks_by_stretch: dict[int, list[Rack]] = defaultdict(list)
    for rack in racks:
        racks_by_stretch[painter.stretch_of(rack)].append(rack)
    pitch = painter.style.depth + _AISLE
    rows_per_sheet = _MOST_SHEET_HEIGHT // pitch

    for stretch, in_stretch in sorted(racks_by_stretch.items()):
        caption = ""
        if painter.stretches > 1:
            start_m = stretch * painter.sheet_length_m
            caption = f"From {start_m:.0f} to {start_m + painter.sheet_length_m:.0f} m along the rows"
        rows = [list(in_row) for _, in_row in groupby(in_stretch, key=lambda rack: rack.row)]
        for first in range(0, len(rows), rows_per_sheet):
            drawn = [
                FloorRow(
                    y=_TOP_MARGIN + place * pitch,
                    label=f"row {hall_rows.index_of(row[0]) + 1}",
                    cells=[*map(painter.cell, row)],
                )
                for place, row in enumerate(rows[first : first + rows_per_sheet])
            ]
            yield FloorSheet(height=len(drawn) * pitch, rows=drawn, caption=caption)


class _RackPainter:
    """Chooses one scale and one set of shades for the whole floor, and draws racks with them."""

    def __init__(self, design: Design, rack_kw: Mapping[str, float]) -> None:
        racks = design.floor.racks
        self._site = design.intent.site
        self._rack_kw = rack_kw
        self._contents = contents_by_rack(design)
        self._kw_per_shade = _round_step(max(rack_kw.values()) / len(HEAT))

        widths_m = [self._width_m(rack) for rack in racks]
        self._start_m = min(0, *(rack.x_m - width_m / 2 for rack, width_m in zip(racks, widths_m, strict=True)))
        floor_length_m = max(rack.x_m + width_m / 2 for rack, width_m in zip(racks, widths_m, strict=True))
        floor_length_m -= self._start_m
        room = PAGE_WIDTH - _LEFT_MARGIN
        longest_sheet_m = room * min(widths_m) / _LEAST_RACK_WIDTH
        self.stretches = 1
        overhang_m = 0.0
        if floor_length_m > longest_sheet_m:
            # A rack goes on the sheet where it starts, and may end beyond it.
            overhang_m = max(widths_m)
            self.stretches = math.ceil(floor_length_m / (longest_sheet_m - overhang_m))
        self.sheet_length_m = floor_length_m / self.stretches
        self.width_per_m = min(_MOST_WIDTH_PER_M, room / (self.sheet_length_m + overhang_m))
        self.style = _cell_style(self.width_per_m * min(widths_m), self._contents)

    def stretch_of(self, rack: Rack) -> int:
        return int(self._left_edge_m(rack) // self.sheet_length_m)

    def cell(self, rack: Rack) -> RackCell:
        kw = self._rack_kw[rack.name]
        contents = self._contents[rack.name]
        kind = contents.network_rack_kind
        pitch = self._width_m(rack) * self.width_per_m
        width = pitch - min(2, pitch / 12)
        title = f"{rack.name}: {kw:.1f} of {rack.power_kw:g} kW"
        if contents.equipment:
            title += f"; {', '.join(contents.words)}"
        return RackCell(
            x=round(_LEFT_MARGIN + self._left_edge_m(rack) % self.sheet_length_m * self.width_per_m, 1),
            width=round(width, 1),
            paint=NETWORK_RACK_PAINTS[kind] if kind else self._shade(kw),
            full_name=rack.name,
            name=_shortened(rack.name),
            code=contents.code if self.style.code_follows_name else "",
            upright_lines=self._upright_lines(contents, width),
            lines=list(self._lines(contents, kw, width)),
            title=title,
            contents=contents,
            has_switches_beside_hosts=kind is None and contents.has_switches,
            is_existing=rack.kind == "existing",
            over_limit=kw > rack.power_kw,
        )

    def legend(self) -> list[Swatch]:
        step_kw = self._kw_per_shade
        shades = [
            Swatch(f"{shade * step_kw:g} to {(shade + 1) * step_kw:g} kW", paint.fill)
            for shade, paint in enumerate(HEAT)
        ]
        kinds = {contents.network_rack_kind for contents in self._contents.values()}
        return [*shades, *(Swatch(kind, paint.fill) for kind, paint in NETWORK_RACK_PAINTS.items() if kind in kinds)]

    def codes(self, cells: Sequence[RackCell]) -> list[str]:
        """Explain the letters, with which any of these racks is labeled."""
        coded: set[Equipment] = set()
        for cell in cells:
            if cell.code or cell.contents.code in (*cell.upright_lines, *(line.text for line in cell.lines)):
                coded.update(cell.contents.equipment)
        return [f"{each.code}: {each.description}" for each in EQUIPMENT if each in coded]

    def _upright_lines(self, contents: RackContents, width: float) -> list[str]:
        style = self.style
        if not style.upright_names or style.code_follows_name or not contents.equipment:
            return []
        words = contents.words
        fits_across = (len(words) + 1) * _LINE_HEIGHT <= width
        if fits_across and max(map(_text_width, words)) <= style.name_y:
            return words
        return [contents.code]

    def _lines(self, contents: RackContents, kw: float, width: float) -> Iterator[RackLine]:
        style = self.style
        if not style.upright_names:
            texts = contents.words if _words_fit(contents, width) else [contents.code]
            for line, text in enumerate(texts, start=1):
                yield RackLine(style.name_y + line * _LINE_HEIGHT, text)
        if style.show_kw:
            yield RackLine(style.depth - _TEXT_PADDING - 1, f"{kw:.1f} kW" if style.show_kw_unit else f"{kw:.0f}")

    def _shade(self, kw: float) -> Paint:
        """Pick the shade whose range of power, upper end included, holds this load."""
        shade = math.ceil(kw / self._kw_per_shade) - 1
        return HEAT[min(len(HEAT) - 1, max(0, shade))]

    def _left_edge_m(self, rack: Rack) -> float:
        return max(0, rack.x_m - self._width_m(rack) / 2 - self._start_m)

    def _width_m(self, rack: Rack) -> float:
        if rack.kind == "network":
            return self._site.network_rack_width_m
        return self._site.rack_width_m


def _text_width(text: str) -> float:
    return _CHARACTER_WIDTH * len(text) + _TEXT_PADDING


def _words_fit(contents: RackContents, width: float) -> bool:
    words = contents.words
    return len(words) <= _MOST_LINES_OF_WORDS and all(_text_width(text) <= width for text in words)


def _shortened(name: str) -> str:
    """Cut a long name in the middle, since racks tend to differ at its end. The tooltip has it whole."""
    if len(name) <= _LONGEST_NAME:
        return name
    head = _LONGEST_NAME // 3
    return f"{name[:head]}…{name[head + 1 - _LONGEST_NAME :]}"


def _cell_style(narrowest: float, contents_by_name: Mapping[str, RackContents]) -> RackCellStyle:
    """Write names level if the narrowest rack has room for them, and make cells just deep enough for their text."""
    labels = [(_shortened(name), contents.code) for name, contents in contents_by_name.items()]
    upright_names = max(_text_width(text) for label in labels for text in label) > narrowest
    show_kw = narrowest >= _WIDTH_FOR_WHOLE_KW
    kw_height = _LINE_HEIGHT if show_kw else 0
    code_follows_name = upright_names and narrowest < _WIDTH_FOR_TWO_UPRIGHT_LINES
    if upright_names:
        longest = max(_text_width(text) for label in labels for text in label)
        if code_follows_name:
            longest = max(_text_width(f"{name} {code}") for name, code in labels)
        name_y = math.ceil(longest) + _TEXT_PADDING
        depth = name_y + _TEXT_PADDING + kw_height
    else:
        name_y = _LINE_HEIGHT + _TEXT_PADDING
        depth = name_y + _MOST_LINES_OF_WORDS * _LINE_HEIGHT + kw_height + _TEXT_PADDING + 1
    return RackCellStyle(
        depth=depth,
        upright_names=upright_names,
        code_follows_name=code_follows_name,
        name_y=name_y,
        show_kw=show_kw,
        show_kw_unit=narrowest >= _WIDTH_FOR_KW_WITH_UNIT,
    )


def _hall_heading(design: Design, hall: int, racks: Sequence[Rack], rack_kw: Mapping[str, float]) -> str:
    """Give a hall's load, and its distance from the hall before, since that is not drawn to scale."""
    name = f"Hall {hall + 1}"
    if hall:
        name += f", {design.intent.site.hall_distance_m:g} m from hall {hall}"
    if not racks:
        return f"{name}: no racks yet"
    return f"{name}: {counted(len(racks), 'rack')}, about {kw_text(sum(rack_kw[rack.name] for rack in racks))}"


def _round_step(least: float) -> float:
    """Round up to a figure that suits a legend or a ruler: 1, 2, 3, 4 or 5 times a power of ten."""
    power_of_ten = 10.0 ** math.floor(math.log10(max(least, 0.1)))
    steps = [factor * power_of_ten for factor in (1, 2, 3, 4, 5, 10)]
    return next(step for step in steps if step >= least)
