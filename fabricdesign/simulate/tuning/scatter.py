"""Tells a difference between two settings from the scatter among their trials."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, stdev

_STUDENTS_T = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78, 6: 2.57, 7: 2.45, 8: 2.36, 10: 2.26, 15: 2.14, 30: 2.05}
"""For at least so many trials, the standard errors that chance exceeds, either way, one time in 20."""


def is_lower(values: Sequence[float], others: Sequence[float], least_difference: float) -> bool:
    """Tell whether values are lower than others beyond chance, and by enough to matter. This is a paired t-test."""
    mean, margin = _difference(values, others)
    return mean > max(least_difference, margin)


def is_within(values: Sequence[float], others: Sequence[float], most_difference: float) -> bool:
    """Tell whether the trials rule out a larger difference. Finding no difference in a wide scatter does not."""
    mean, margin = _difference(values, others)
    return abs(mean) + margin <= most_difference


def _difference(values: Sequence[float], others: Sequence[float]) -> tuple[float, float]:
    """Give how much higher the others are on average, and how far off chance may have put that."""
    differences = [other - value for value, other in zip(values, others, strict=True)]
    errors = _STUDENTS_T[max(trials for trials in _STUDENTS_T if trials <= len(differences))]
    return fmean(differences), errors * stdev(differences) / math.sqrt(len(differences))
