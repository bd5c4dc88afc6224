"""Writes the figures and ranges of a comparison."""

from __future__ import annotations

import math
from collections.abc import Callable

from fabricdesign.transports.result import Range


def figure_text(value: float) -> str:
    """Write a number with three significant figures, and no exponent."""
    decimals = max(0, 2 - math.floor(math.log10(value))) if value else 0
    return f"{value:,.{decimals}f}"


def range_text(values: Range, write: Callable[[float], str] = figure_text) -> str:
    return " to ".join(dict.fromkeys((write(values.low), write(values.high))))
