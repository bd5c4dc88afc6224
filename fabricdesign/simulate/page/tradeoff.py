"""Draws completion time against pauses: a chart for each NIC model, with a point for each setting."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import CYAN, GREEN, OLIVE, PAGE_WIDTH, ROSE, SAND, SLATE, TEAL, WINE, Swatch
from fabricdesign.simulate.page.axes import Frame, time_axis
from fabricdesign.simulate.tuning.result import TunedSetting, TuneResult
from fabricdesign.simulate.tuning.wording import thresholds_text

_PAINTS = (CYAN, GREEN, SAND, ROSE, WINE, TEAL, OLIVE)
_HEIGHT = 270
_LEAST_RADIUS = 3
_MOST_RADIUS = 7
_LABEL_RADIUS = 6.5
_RING_GAP = 3.5
_MARGIN = 0.04
"""The scales reach this share beyond the points, so that none lies on the frame's far edges."""


@dataclass(frozen=True, kw_only=True)
class Point:
    row: int
    x: float
    y: float
    radius: float
    color: str
    is_offered: bool
    ring: str
    """`present`, `chosen`, or empty."""
    label_at: tuple[float, float] | None = None
    """Where its row's number stands, if there is room."""

    @property
    def outer_radius(self) -> float:
        return self.radius + _RING_GAP if self.ring else self.radius


@dataclass(frozen=True, kw_only=True)
class TradeoffChart:
    nic_model: str
    frame: Frame
    points: tuple[Point, ...]


@dataclass(frozen=True, kw_only=True)
class Tradeoff:
    """The charts, and what their colors and sizes mean."""

    charts: tuple[TradeoffChart, ...]
    swatches: tuple[Swatch, ...]
    radius_by_queue_pairs: dict[int, float]


def tradeoff(result: TuneResult) -> Tradeoff:
    """Draw all the models on the same scales. A setting whose messages did not finish has no point."""
    marking = dict.fromkeys(thresholds_text(setting) for setting in result.settings if setting.markings)
    colors = {text: paint.fill for text, paint in zip(marking, cycle(_PAINTS))}
    colors |= {thresholds_text(setting): SLATE.fill for setting in result.settings if not setting.markings}
    counts = sorted({setting.queue_pairs for setting in result.settings})
    step = (_MOST_RADIUS - _LEAST_RADIUS) / max(1, len(counts) - 1)
    radii = {count: round(_LEAST_RADIUS + number * step, 1) for number, count in enumerate(counts)}
    frame = _frame(result.settings)
    charts = []
    for model, nic_model in enumerate(result.nic_models):
        points = [
            Point(
                row=setting.row,
                x=frame.x(setting.outcomes[model].paused_us),
                y=frame.y(completion_us),
                radius=radii[setting.queue_pairs],
                color=colors[thresholds_text(setting)],
                is_offered=not setting.objection,
                ring=_ring(result, setting),
            )
            for setting in result.settings
            if (completion_us := setting.outcomes[model].completion_us) is not None
        ]
        charts.append(TradeoffChart(nic_model=nic_model, frame=frame, points=_labeled(points, frame)))
    swatches = tuple(Swatch(text, color) for text, color in colors.items())
    return Tradeoff(charts=tuple(charts), swatches=swatches, radius_by_queue_pairs=radii)


def _frame(settings: Sequence[TunedSetting]) -> Frame:
    outcomes = [outcome for setting in settings for outcome in setting.outcomes]
    times_us = [outcome.completion_us for outcome in outcomes if outcome.completion_us] or [1]
    most_paused_us = max(10, *(outcome.paused_us for outcome in outcomes))
    return Frame(
        width=PAGE_WIDTH // 2,
        height=_HEIGHT,
        inset=2 * _MOST_RADIUS,
        x_axis=time_axis("Time for which the most paused port is paused", most_paused_us * (1 + _MARGIN), steps=8),
        y_axis=time_axis(
            "Completion time", max(times_us) * (1 + _MARGIN), least_us=min(times_us) * (1 - _MARGIN), steps=10
        ),
    )


def _ring(result: TuneResult, setting: TunedSetting) -> str:
    if setting.is_present:
        return "present"
    return "chosen" if result.choice and result.choice.row == setting.row else ""


def _labeled(points: Sequence[Point], frame: Frame) -> tuple[Point, ...]:
    """Number the rows for which there is room. Ringed points choose first."""
    labels: list[tuple[float, float]] = []
    labeled = []
    for point in sorted(points, key=lambda point: not point.ring):
        place = _label_place(point, [other for other in points if other is not point], labels, frame)
        if place:
            labels.append(place)
        labeled.append(replace(point, label_at=place))
    # Small points are drawn after large ones, and ringed ones last, so that they are not hidden.
    return tuple(sorted(labeled, key=lambda point: (bool(point.ring), -point.radius)))


def _label_place(
    point: Point, others: Sequence[Point], labels: Sequence[tuple[float, float]], frame: Frame
) -> tuple[float, float] | None:
    """Find a place beside a point that covers no label, and is clearly nearer to it than to any other."""
    reach = point.outer_radius + _LABEL_RADIUS + 1
    for right, down in ((1, 0), (0, -1), (-1, 0), (0, 1)):
        place = (round(point.x + right * reach, 1), round(point.y + down * reach, 1))
        clearance = _LABEL_RADIUS if point.ring else _LABEL_RADIUS + _RING_GAP
        if (
            frame.left + _LABEL_RADIUS < place[0] < frame.width - _LABEL_RADIUS
            and place[1] < frame.bottom - _LABEL_RADIUS
            and all(math.dist(place, label) > 2 * _LABEL_RADIUS for label in labels)
            and all(math.dist(place, (other.x, other.y)) > other.outer_radius + clearance for other in others)
        ):
            return place
    return None
