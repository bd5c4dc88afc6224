"""Round scales, and the frame of a chart, in the units of its SVG `viewBox`."""

from __future__ import annotations

import math
from typing import NamedTuple

from fabricdesign.records import dataclass

_LEFT = 52
_RIGHT = 16
_TOP = 24
_BOTTOM = 36
_DECIMAL_UNITS = ((1e9, "GB"), (1e6, "MB"), (1e3, "KB"))


class Tick(NamedTuple):
    value: float
    label: str


@dataclass(frozen=True, kw_only=True)
class Axis:
    """A scale from its first tick to its last."""

    title: str
    ticks: tuple[Tick, ...]
    is_logarithmic: bool = False

    def share(self, value: float) -> float:
        """Place a value between 0 and 1. One that is off the scale lies at its end."""
        least = self.ticks[0].value
        most = self.ticks[-1].value
        value = min(most, max(least, value))
        if self.is_logarithmic:
            return math.log(value / least) / math.log(most / least)
        return (value - least) / (most - least)


def linear_axis(title: str, most: float, *, least: float = 0, steps: int = 5, unit: float = 1) -> Axis:
    """Cover the values with about so many round steps. The labels count in `unit`s, which the title must name."""
    rough_step = ((most - least) or unit) / unit / steps
    power = 10 ** math.floor(math.log10(rough_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough_step)
    first = math.floor(least / unit / step)
    # A last interval that ends a hair after a round time is not worth another step.
    last = max(first + 1, math.ceil(most / unit / step - 0.01))
    decimals = max(0, -math.floor(math.log10(step)))
    ticks = tuple(Tick(number * step * unit, f"{number * step:,.{decimals}f}") for number in range(first, last + 1))
    return Axis(title=title, ticks=ticks)


def time_axis(title: str, most_us: float, *, least_us: float = 0, steps: int = 5) -> Axis:
    """Make an axis for microseconds, which is labeled in milliseconds where they are many."""
    if most_us < 2000:
        return linear_axis(f"{title}, us", most_us, least=least_us, steps=steps)
    return linear_axis(f"{title}, ms", most_us, least=least_us, steps=steps, unit=1000)


def bytes_axis(title: str, least_bytes: float, most_bytes: float) -> Axis:
    """Make a logarithmic axis, on which a threshold shows beside a queue that is hundreds of times as deep."""
    first = max(3, math.floor(math.log10(least_bytes)))
    last = max(first + 1, math.ceil(math.log10(most_bytes)))
    ticks = []
    for exponent in range(first, last + 1):
        size_bytes, name = next(unit for unit in _DECIMAL_UNITS if unit[0] <= 10**exponent)
        ticks.append(Tick(10**exponent, f"{10**exponent / size_bytes:,.0f} {name}"))
    return Axis(title=title, ticks=tuple(ticks), is_logarithmic=True)


@dataclass(frozen=True, kw_only=True)
class Frame:
    """Two axes, with margins for their labels and titles."""

    width: int
    height: int
    x_axis: Axis
    y_axis: Axis
    inset: int = 0
    """The scale starts so far right of the vertical axis, to keep points off it."""
    left: int = _LEFT
    top: int = _TOP

    @property
    def right(self) -> int:
        return self.width - _RIGHT

    @property
    def bottom(self) -> int:
        return self.height - _BOTTOM

    def x(self, value: float) -> float:
        start = self.left + self.inset
        return round(start + self.x_axis.share(value) * (self.right - start), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - self.y_axis.share(value) * (self.bottom - self.top), 1)
