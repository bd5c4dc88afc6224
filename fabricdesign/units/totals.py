"""Writes totals of money and power for people to read, with no more figures than an estimate deserves.

JSON, CSV and the workbook keep exact values, and don't come here.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

_FIGURES = 3
_MOST_FIGURES = 15
_FEWEST_STEPS_IN_A_PART = 10


def rounded_estimate(value: float, *, beside: float = 0, figures: int = _FIGURES) -> float:
    """Round an estimate to three significant figures.

    One that will be added to the larger figure `beside` it ends at the same digit as that, but keeps two figures.
    """
    if not value:
        return 0
    exponent = _last_exponent(value, figures)
    if beside and _last_exponent(beside, figures) > exponent:
        exponent += 1
    return round(value, -exponent)


def rounded_apart_from(value: float, limit: float) -> float:
    """Round an estimate to as many figures as it takes to stay on its own side of a limit."""
    for figures in range(_FIGURES, _MOST_FIGURES):
        shown = rounded_estimate(value, figures=figures)
        if (shown > limit) == (value > limit):
            return shown
    return value


def rounded_parts(parts: Sequence[float], shown_total: float, *, estimated: bool = True) -> list[float]:
    """Round the parts of a total so that they add up to it as it is shown. Exact parts become whole numbers.

    Estimates end at the same digit as the total, or at the next one where a part would be left with a single figure.
    """
    exact_total = sum(parts)
    if not exact_total or not shown_total:
        return [0] * len(parts)
    exponent = 0
    if estimated:
        exponent = _last_exponent(shown_total, _FIGURES)
        if any(0 < part < _FEWEST_STEPS_IN_A_PART * 10.0**exponent for part in parts):
            exponent -= 1
        # The total may itself be a part of another, with a figure more.
        while round(shown_total, -exponent) != shown_total:
            exponent -= 1
    step = 10.0**exponent
    total_steps = round(shown_total / step)
    quotas = [part * total_steps / exact_total for part in parts]
    steps = [math.floor(quota) for quota in quotas]
    largest_remainder_first = sorted(range(len(parts)), key=lambda index: steps[index] - quotas[index])
    for index in largest_remainder_first[: total_steps - sum(steps)]:
        steps[index] += 1
    return [round(count * step, -exponent) for count in steps]


def _last_exponent(value: float, figures: int) -> int:
    """Give the power of ten of a value's last significant figure."""
    return math.floor(math.log10(abs(value))) - figures + 1


def shown_amount(amount: float, *, estimated: bool, beside: float = 0) -> float:
    """Give an amount of money as it is shown: in whole units, and rounded further if it rests on estimates."""
    if estimated:
        amount = rounded_estimate(amount, beside=beside)
    return round(amount)


def shown_with_spares(cost: float, spares_cost: float, *, estimated: bool) -> float:
    """Add up a cost and its spares as a reader would, from the two amounts that are shown."""
    return shown_amount(cost, estimated=estimated) + shown_amount(spares_cost, estimated=estimated, beside=cost)


def amount_text(amount: float, currency: str) -> str:
    """Write an amount as it is, in whole units of its currency: `$1,250` or `1,250 EUR`."""
    if currency == "USD":
        return f"-${-amount:,.0f}" if amount < 0 else f"${amount:,.0f}"
    return f"{amount:,.0f} {currency}"


def total_text(amount: float, currency: str, *, estimated: bool) -> str:
    """Write a total of money: `$3,417,250`, or `about $3,420,000` where it rests on estimates."""
    text = amount_text(shown_amount(amount, estimated=estimated), currency)
    return f"about {text}" if estimated else text


def number_text(value: float) -> str:
    """Write a number that is already rounded, with no exponent and no trailing zeros."""
    return f"{value:,.6f}".rstrip("0").rstrip(".")


def kw_text(kw: float) -> str:
    """Write a total of power, which is always an estimate, like `61.2 kW` or `1,370 kW`."""
    return f"{number_text(rounded_estimate(kw))} kW"


def unpriced_text(lines: int) -> str:
    """Count the lines that a total leaves out for want of a price."""
    return "1 unpriced line" if lines == 1 else f"{lines:,} unpriced lines"
