"""Tells a difference between two settings from the scatter among their trials."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, stdev

_STUDENTS_T = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78, 6: 2.57, 7: 2.45, 8: 2.36, 10: 2.26, 15: 2.14, 30: 2.05}
"""For at least so many trials, the standard errors that chance exceeds, either way, one time in 20."""


def is_lower(values: Sequence[float], others: Sequence[float], least_difference: float) -> bool:
    """Tell whether values are lower than others beyond chance, and by enough to matter. This is a paired t-test."""
    differences = [other - value for value, other in zip(values, others, strict=True)]
    errors = _STUDENTS_T[max(trials for trials in _STUDENTS_T if trials <= len(differences))]
    return fmean(differences) > max(least_difference, errors * stdev(differences) / math.sqrt(len(differences)))
