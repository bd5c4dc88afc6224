"""A stacked bar chart of how many links run how far on which medium, and a table of the media."""

from __future__ import annotations

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable
from fabricdesign.model import Cables, Design, Floats, Ints
from fabricdesign.model.columns import median
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import CYAN, GREEN, INDIGO, OLIVE, PAGE_WIDTH, ROSE, SAND, WINE, Swatch

_TALLEST_BAR = 170
_BASELINE_Y = 190
_WIDEST_BAR = 90
_BAR_SHARE_OF_PITCH = 0.7
_BAND_LIMITS_M = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000)
"""The upper end of each band of lengths. One more band holds whatever is longer."""
_MEDIA = {
    "DAC": Swatch("Passive copper (DAC)", WINE.fill),
    "ACC": Swatch("Active copper (ACC)", ROSE.fill),
    "AEC": Swatch("Retimed copper (AEC)", OLIVE.fill),
    "AOC": Swatch("Active optical (AOC)", GREEN.fill),
    "multi-mode": Swatch("Multi-mode fiber", CYAN.fill),
    "single-mode": Swatch("Single-mode fiber", SAND.fill),
    "twisted pair": Swatch("Twisted pair", INDIGO.fill),
}


@dataclass(frozen=True, kw_only=True)
class BarSegment:
    """The part of a bar that stands for one medium."""

    y: float
    height: float
    fill: str
    title: str


@dataclass(frozen=True, kw_only=True)
class LengthBar:
    """The links whose routes fall in one band of lengths."""

    x: float
    top: float
    label: str
    links: int
    segments: list[BarSegment]


@dataclass(frozen=True, kw_only=True)
class MediumRow:
    """A row of the table under the chart."""

    label: str
    fill: str
    links: int
    routes: str
    median_route: str
    ordered_lengths: str


@dataclass(frozen=True, kw_only=True)
class LengthChart:
    """What the section on link lengths shows."""

    bar_width: float
    bars: list[LengthBar]
    media: list[MediumRow]


def length_chart(design: Design) -> LengthChart:
    """Chart the links of all networks by the length of their routes."""
    cables_by_network = [network.cables for network in design.networks.values()]
    medium = np.concatenate([_medium_of_each_link(cables) for cables in cables_by_network])
    route_m = np.concatenate([cables.route_m for cables in cables_by_network])
    length_m = np.concatenate([cables.length_m for cables in cables_by_network])
    if not len(medium):
        return LengthChart(bar_width=0, bars=[], media=[])

    # Count the links in a table with a row for each band and a column for each medium.
    band_of_link = np.searchsorted(_BAND_LIMITS_M, route_m)
    cell_count = (band_of_link.max() + 1) * len(_MEDIA)
    counts = np.bincount(band_of_link * len(_MEDIA) + medium, minlength=cell_count).reshape(-1, len(_MEDIA))

    bands = range(band_of_link.min(), band_of_link.max() + 1)
    pitch = PAGE_WIDTH / len(bands)
    height_per_link = _TALLEST_BAR / int(counts.sum(axis=1).max())
    bars = [
        _bar(band, counts[band].tolist(), middle_x=(place + 0.5) * pitch, height_per_link=height_per_link)
        for place, band in enumerate(bands)
    ]
    # An even width puts both edges of a bar on whole units from its middle.
    bar_width = 2 * round(min(_WIDEST_BAR, pitch * _BAR_SHARE_OF_PITCH) / 2)
    return LengthChart(bar_width=bar_width, bars=bars, media=_medium_rows(medium, route_m, length_m))


def _medium_of_each_link(cables: Cables) -> Ints:
    """Give each link the place of its medium in `_MEDIA`."""
    medium_of_part = np.array([list(_MEDIA).index(medium_name(part)) for part in cables.cable_parts], np.int64)
    return medium_of_part[cables.part]


def medium_name(part: Cable) -> str:
    if isinstance(part, PatchCable):
        return part.fiber
    assert isinstance(part, DirectAttachCable)
    return part.kind


def _bar(band: int, links_by_medium: list[int], *, middle_x: float, height_per_link: float) -> LengthBar:
    """Stack a band's media upward from the baseline. Even a single link gets a segment that can be seen."""
    y = float(_BASELINE_Y)
    segments = []
    for swatch, links in zip(_MEDIA.values(), links_by_medium, strict=True):
        if not links:
            continue
        height = max(1, links * height_per_link)
        y -= height
        title = f"{swatch.label}: {links:,}"
        segments.append(BarSegment(y=round(y, 1), height=round(height, 1), fill=swatch.fill, title=title))
    return LengthBar(
        x=round(middle_x, 1), top=round(y), label=_band_label(band), links=sum(links_by_medium), segments=segments
    )


def _band_label(band: int) -> str:
    if band == len(_BAND_LIMITS_M):
        return f"> {_BAND_LIMITS_M[-1]} m"
    start_m = _BAND_LIMITS_M[band - 1] if band else 0
    return f"{start_m}\N{EN DASH}{_BAND_LIMITS_M[band]} m"


def _medium_rows(medium: Ints, route_m: Floats, length_m: Floats) -> list[MediumRow]:
    rows = []
    for number, swatch in enumerate(_MEDIA.values()):
        on_medium = medium == number
        if on_medium.any():
            rows.append(
                MediumRow(
                    label=swatch.label,
                    fill=swatch.fill,
                    links=int(on_medium.sum()),
                    routes=_range_text(route_m[on_medium]),
                    median_route=f"{median(route_m[on_medium]):.1f} m",
                    ordered_lengths=_range_text(length_m[on_medium]),
                )
            )
    return rows


def _range_text(lengths_m: Floats) -> str:
    shortest_m = lengths_m.min()
    longest_m = lengths_m.max()
    if shortest_m == longest_m:
        return f"{longest_m:g} m"
    return f"{shortest_m:g} to {longest_m:g} m"
