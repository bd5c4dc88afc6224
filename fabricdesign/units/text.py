"""Writes counts, speeds, ratios and sizes as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from fabricdesign.units.parsers import MAX_DECIMALS, SCALE_LETTERS


def large_count_text(count: int) -> str:
    """Write a count in four figures and a letter, like `405B`."""
    for letter, scale in SCALE_LETTERS.items():
        if count >= scale:
            return f"{count / scale:.4g}{letter}"
    return f"{count:.4g}"


def speed_text(gbps: int) -> str:
    if gbps >= 1000:
        return f"{gbps / 1000:g}T"
    return f"{gbps}G"


def ratio_text(ratio: Fraction) -> str:
    """Write a ratio so that `parse_ratio` reads it back to the same value."""
    decimal = Decimal(ratio.numerator) / Decimal(ratio.denominator)
    if ratio < 1:
        return f"{decimal:f}"[: len("0.") + MAX_DECIMALS]
    is_exact_in_decimals = 10**MAX_DECIMALS % ratio.denominator == 0
    if is_exact_in_decimals:
        return f"{decimal:f}:1"
    return f"{ratio.numerator}:{ratio.denominator}"


def bytes_text(size: int) -> str:
    if size % 1000:
        return f"{size}B"
    return f"{size // 1000}KB"


def ranges_text(ranges: Iterable[tuple[int, int]]) -> str:
    """Write inclusive ranges like `1-64, 97`."""
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)


def counted(count: int, singular: str, plural: str = "") -> str:
    """Write a count with its noun, like `1 leaf` or `1,024 GPUs`. The plural adds an s unless it is given."""
    if count == 1:
        return f"{count:,} {singular}"
    return f"{count:,} {plural or singular + 's'}"


def some(names: Sequence[object], most: int) -> str:
    """List the first names and count the rest, like `a, b and 3 more`."""
    shown = ", ".join(map(str, names[:most]))
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
