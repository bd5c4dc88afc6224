"""Sets each two transports side by side: whether the models can tell them apart, and what that is worth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from fabricdesign.transports.result import Difference, Range, Timing, Transport, TransportResult


def differences(
    columns: Sequence[TransportResult], useful_gpu_hours: float, gpu_hour_price: float
) -> Iterator[Difference]:
    """Compare those that are fit to build. `useful_gpu_hours` are what the jobs spend in a month on steps they keep."""
    fit = [column for column in columns if column.passed and column.intact]
    for first, second in combinations(sorted(fit, key=_cost), 2):
        assert first.intact
        assert second.intact
        if _is_faster(second.intact, first.intact):
            yield _difference(second, first, useful_gpu_hours, gpu_hour_price)
        else:
            yield _difference(first, second, useful_gpu_hours, gpu_hour_price)


def _cost(column: TransportResult) -> float:
    assert column.hardware
    return column.hardware.cost


def _is_faster(timing: Timing, other: Timing) -> bool:
    return timing.plausible_step_s.high < other.plausible_step_s.low


def _difference(first: TransportResult, second: TransportResult, gpu_hours: float, gpu_hour_price: float) -> Difference:
    assert first.intact
    assert second.intact
    saved_hours = None
    value = None
    if _is_faster(first.intact, second.intact):
        fast_s = first.intact.step_s
        slow_s = second.intact.step_s
        saved_hours = Range(gpu_hours * (1 - fast_s.high / slow_s.low), gpu_hours * (1 - fast_s.low / slow_s.high))
        value = Range(saved_hours.low * gpu_hour_price, saved_hours.high * gpu_hour_price)
    tie_after_failure, faster_after_failure = _after_failure(first, second)
    return Difference(
        first=first.transport,
        second=second.transport,
        tie=saved_hours is None,
        tie_after_failure=tie_after_failure,
        faster_after_failure=faster_after_failure,
        extra_cost=_cost(first) - _cost(second),
        gpu_hours_per_month=saved_hours,
        value_per_month=value,
    )


def _after_failure(first: TransportResult, second: TransportResult) -> tuple[bool | None, Transport | None]:
    """Tell whether they then tie, and if not, which is faster."""
    first_timing = first.after_failure.timing if first.after_failure else None
    second_timing = second.after_failure.timing if second.after_failure else None
    if not first_timing or not second_timing:
        return None, None
    if _is_faster(first_timing, second_timing):
        return False, first.transport
    if _is_faster(second_timing, first_timing):
        return False, second.transport
    return True, None
