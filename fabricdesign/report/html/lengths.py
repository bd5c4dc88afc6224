"""How many links run how far, on which medium."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable
from fabricdesign.model import Design, Floats
from fabricdesign.report.html.palette import CYAN, GREEN, INDIGO, OLIVE, ROSE, SAND, WINE

_WIDTH, _HEIGHT, _BASE = 1120, 170, 190
_LIMITS_M = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000)
_MEDIA = {
    "DAC": ("Passive copper (DAC)", WINE),
    "ACC": ("Active copper (ACC)", ROSE),
    "AEC": ("Retimed copper (AEC)", OLIVE),
    "AOC": ("Active optical (AOC)", GREEN),
    "multi-mode": ("Multi-mode fiber", CYAN),
    "single-mode": ("Single-mode fiber", SAND),
    "twisted pair": ("Twisted pair", INDIGO),
}


@dataclass(frozen=True)
class Segment:
    y: float
    height: float
    fill: str
    title: str


@dataclass(frozen=True)
class Bar:
    x: float
    top: float
    label: str
    links: int
    segments: list[Segment]


@dataclass(frozen=True)
class Medium:
    label: str
    fill: str
    links: int
    routes: str
    median_route: str
    ordered: str


@dataclass(frozen=True)
class Lengths:
    bar_width: float
    bars: list[Bar]
    media: list[Medium]


def _medium(part: Cable) -> int:
    assert isinstance(part, DirectAttachCable | PatchCable)
    return list(_MEDIA).index(part.fiber if isinstance(part, PatchCable) else part.kind)


def _span_text(values_m: Floats) -> str:
    return f"{values_m.min():g} to " * bool(np.ptp(values_m)) + f"{values_m.max():g} m"


def lengths(design: Design) -> Lengths:
    cables = [network.cables for network in design.networks.values()]
    medium = np.concatenate([np.array(list(map(_medium, own.cable_parts)), int)[own.part] for own in cables])
    route_m, length_m = (np.concatenate([getattr(own, name) for own in cables]) for name in ("route_m", "length_m"))
    if not len(medium):
        return Lengths(0, [], [])
    band = np.searchsorted(_LIMITS_M, route_m)
    counts = np.bincount(band * len(_MEDIA) + medium, minlength=(band.max() + 1) * len(_MEDIA)).reshape(-1, len(_MEDIA))
    bands, scale = range(band.min(), band.max() + 1), _HEIGHT / int(counts.sum(axis=1).max())
    pitch, bars = _WIDTH / len(bands), []
    for place, at in enumerate(bands):
        label = f"{(0, *_LIMITS_M)[at]}\N{EN DASH}{_LIMITS_M[at]} m" if at < len(_LIMITS_M) else f"> {_LIMITS_M[-1]} m"
        y, segments = float(_BASE), []
        for (name, paint), count in zip(_MEDIA.values(), counts[at].tolist(), strict=True):
            if count:
                y -= (height := max(1, count * scale))
                segments.append(Segment(round(y, 1), round(height, 1), paint.fill, f"{name}: {count:,}"))
        bars.append(Bar(round((place + 0.5) * pitch, 1), round(y), label, int(counts[at].sum()), segments))
    media = [
        Medium(
            label,
            paint.fill,
            int(rows.sum()),
            _span_text(route_m[rows]),
            f"{np.median(route_m[rows]):.1f} m",
            _span_text(length_m[rows]),
        )
        for number, (label, paint) in enumerate(_MEDIA.values())
        if (rows := medium == number).any()
    ]
    return Lengths(2 * round(min(90, pitch * 0.7) / 2), bars, media)
