"""Draws queue depth, rates and pauses over time, on scales that a set of runs share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fabricdesign.model import Floats, Ints
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.bystanders import INCAST
from fabricdesign.simulate.packets.trial import PacketTrial
from fabricdesign.simulate.page.axes import Axis, Frame, bytes_axis, linear_axis, time_axis

_USUAL_FLOOR_BYTES = 10_000
_WIDTH_OF_A_TIME_STEP = 56
_MOST_TIME_STEPS = 12
_BYSTANDERS_RATE = "Bystanders' rate"
_OVERHANG = 1.002
_LEAST_PORTS = 4
"""The axis for paused ports reaches this far, so that its steps are whole ports."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DrawnRun:
    """A run, with the color of its lines."""

    trial: PacketTrial
    color: str
    pair_class: Ints | None
    """The classes that it was run with, which tell an incast from its bystanders."""

    @property
    def end_us(self) -> Floats:
        return self.trial.run.timeline.end_ns / 1000

    def rates(self) -> dict[str, _Rate]:
        """Give the rate of all pairs together, or of the incast and of its bystanders."""
        run = self.trial.run
        wire_bits = run.timeline.delivered_bytes * 8 * run.setup.packet_bytes / run.setup.payload_bytes
        gbps = wire_bits / np.diff(run.timeline.end_ns, prepend=0)[:, np.newaxis]
        ideal_gbps = self.trial.ideal_gbps
        if self.pair_class is None or len(np.unique(self.pair_class == INCAST)) < 2:
            return {"Delivered": _Rate(gbps.sum(axis=1), float(ideal_gbps.sum()))}
        is_incast = self.pair_class == INCAST
        return {
            "Incast's rate": _Rate(gbps[:, INCAST], float(ideal_gbps[is_incast].sum())),
            _BYSTANDERS_RATE: _Rate(gbps.sum(axis=1) - gbps[:, INCAST], float(ideal_gbps[~is_incast].sum())),
        }

    def thresholds_bytes(self) -> tuple[float, float] | None:
        """Give the ECN thresholds of the port with the longest queue, or None where it does not mark."""
        run = self.trial.run
        links = run.setup.links
        marks = np.isfinite(links.ecn_min_bytes)
        if not run.setup.nic_model or not marks.any():
            return None
        link = int(np.where(marks, run.links.peak_queue_bytes, -1).argmax())
        return float(links.ecn_min_bytes[link]), float(links.ecn_max_bytes[link])

    def first_pause_bytes(self) -> float | None:
        """Give the longest queue of the interval in which PFC first fired, or None where it did not."""
        run = self.trial.run
        if run.first_pause_ns is None or run.setup.links.credit_bytes.any():
            return None
        interval = np.searchsorted(run.timeline.end_ns[:-1], run.first_pause_ns)
        return float(run.timeline.peak_queue_bytes[interval])


class _Rate(NamedTuple):
    gbps: Floats
    ideal_gbps: float


class Curve(NamedTuple):
    points: str
    color: str


class Band(NamedTuple):
    """The depths between two ECN thresholds."""

    top: float
    height: float
    color: str


class Level(NamedTuple):
    """The depth at which PFC first fired."""

    y: float
    color: str


@dataclass(frozen=True, kw_only=True)
class TimeChart:
    """One figure over time, with a curve for each run."""

    frame: Frame
    curves: tuple[Curve, ...]
    bands: tuple[Band, ...] = ()
    pause_levels: tuple[Level, ...] = ()
    ideal_y: float | None = None
    remark: str = ""
    """It stands in a chart that would look empty."""


def time_charts(columns: Sequence[Sequence[DrawnRun]], width: int, height: int) -> list[list[TimeChart]]:
    """Draw each column's runs over each other. All columns must have the same traffic, and get the same scales."""
    runs = [run for column in columns for run in column]
    steps = min(_MOST_TIME_STEPS, width // _WIDTH_OF_A_TIME_STEP)
    x_axis = time_axis("Time", max(run.end_us[-1] for run in runs), steps=steps)

    def frame(y_axis: Axis) -> Frame:
        return Frame(width=width, height=height, x_axis=x_axis, y_axis=y_axis)

    queue_frame = frame(_queue_axis(runs))
    rate_frames = {name: frame(_rate_axis(name, runs)) for name in runs[0].rates()}
    pause_frame = frame(_pause_axis(runs))
    return [
        [
            _queue_chart(queue_frame, column),
            *(_rate_chart(rate_frame, name, column) for name, rate_frame in rate_frames.items()),
            _pause_chart(pause_frame, column),
        ]
        for column in columns
    ]


def bystander_chart(run: DrawnRun, x_axis: Axis, width: int, height: int) -> TimeChart:
    """Draw only the bystanders' rate, of a run that has some."""
    frame = Frame(width=width, height=height, x_axis=x_axis, y_axis=_rate_axis(_BYSTANDERS_RATE, [run]))
    return _rate_chart(frame, _BYSTANDERS_RATE, [run])


def _queue_axis(runs: Sequence[DrawnRun]) -> Axis:
    thresholds = [size_bytes for run in runs for size_bytes in run.thresholds_bytes() or ()]
    peaks = [float(run.trial.run.timeline.peak_queue_bytes.max()) for run in runs]
    depths = [_USUAL_FLOOR_BYTES, *thresholds]
    return bytes_axis("Longest queue (log scale)", min(depths), max(depths + peaks))


def _rate_axis(name: str, runs: Sequence[DrawnRun]) -> Axis:
    rates = [run.rates()[name] for run in runs]
    most_gbps = max(max(rate.ideal_gbps, float(rate.gbps.max())) for rate in rates)
    if most_gbps < 2000:
        return linear_axis(f"{name}, Gb/s", most_gbps)
    return linear_axis(f"{name}, Tb/s", most_gbps, unit=1000)


def _pause_axis(runs: Sequence[DrawnRun]) -> Axis:
    has_credits = runs[0].trial.run.setup.links.credit_bytes.any()
    most_ports = max(float(run.trial.run.timeline.paused_links.max()) for run in runs)
    return linear_axis("Ports out of credits" if has_credits else "Paused ports", max(_LEAST_PORTS, most_ports))


def _curve(frame: Frame, run: DrawnRun, values: Floats | Ints) -> Curve:
    """Draw each interval's value at its middle, and carry the first and last to the run's ends."""
    middle_us = run.end_us - np.diff(run.end_us, prepend=0) / 2
    times_us = [0, *middle_us.tolist(), run.end_us[-1]]
    heights = np.pad(values, 1, mode="edge").tolist()
    points = (
        f"{frame.x(time_us):g},{frame.y(value):g}"
        for time_us, value in zip(times_us, heights, strict=True)
        if time_us <= frame.x_axis.ticks[-1].value * _OVERHANG
    )
    return Curve(" ".join(points), run.color)


def _queue_chart(frame: Frame, runs: Sequence[DrawnRun]) -> TimeChart:
    bands = []
    for run in runs:
        if thresholds := run.thresholds_bytes():
            bottom, top = map(frame.y, thresholds)
            bands.append(Band(top, round(bottom - top, 1), run.color))
    curves = tuple(_curve(frame, run, run.trial.run.timeline.peak_queue_bytes) for run in runs)
    levels = tuple(Level(frame.y(depth), run.color) for run in runs if (depth := run.first_pause_bytes()))
    return TimeChart(frame=frame, curves=curves, bands=tuple(bands), pause_levels=levels)


def _rate_chart(frame: Frame, name: str, runs: Sequence[DrawnRun]) -> TimeChart:
    curves = tuple(_curve(frame, run, run.rates()[name].gbps) for run in runs)
    return TimeChart(frame=frame, curves=curves, ideal_y=frame.y(runs[0].rates()[name].ideal_gbps))


def _pause_chart(frame: Frame, runs: Sequence[DrawnRun]) -> TimeChart:
    curves = tuple(_curve(frame, run, run.trial.run.timeline.paused_links) for run in runs)
    is_paused = any(run.trial.run.timeline.paused_links.any() for run in runs)
    return TimeChart(frame=frame, curves=curves, remark="" if is_paused else "None")
