"""Sets each two transports side by side: whether the models can tell them apart, and what that is worth."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from fabricdesign.model import Bools, Floats
from fabricdesign.transports.result import Comparison, Difference, Outcome, Range, StepBounds, TransportResult
from fabricdesign.transports.timing import NETWORK_TIME_ERROR

BoundsByModel = dict[str, StepBounds]


def differences(columns: Sequence[TransportResult], gpu_hours: Floats, gpu_hour_price: float) -> Iterator[Difference]:
    """Compare those that are fit to build. `gpu_hours` are what each kind of job spends a month on steps it keeps."""
    fit = [column for column in columns if column.passed and column.intact]
    for cheaper, dearer in combinations(sorted(fit, key=_cost), 2):
        difference = _difference(cheaper, dearer, gpu_hours, gpu_hour_price)
        if difference.intact.outcome is Outcome.SLOWER:
            difference = _difference(dearer, cheaper, gpu_hours, gpu_hour_price)
        yield difference


def compare(first: BoundsByModel, second: BoundsByModel, gpu_hours: Floats, *, same_nics: bool) -> Comparison:
    """Judge the first design against the second under each NIC model."""
    by_model = {model: _outcome(*pair, gpu_hours) for model, pair in _under_one_model(first, second).items()}
    pairs = _possible_pairs(first, second, same_nics)
    return Comparison(
        outcome=_agreed(_outcome(*pair, gpu_hours) for pair in pairs),
        by_nic_model=by_model,
        never_slower=not any(_wins(other, one, gpu_hours).diagonal().any() for one, other in pairs),
    )


def _cost(column: TransportResult) -> float:
    assert column.hardware
    return column.hardware.cost


def _under_one_model(first: BoundsByModel, second: BoundsByModel) -> dict[str, tuple[StepBounds, StepBounds]]:
    """Pair the runs of each model. A design with one run, such as InfiniBand, meets all of the other's."""
    if len(first) == 1:
        (only,) = first.values()
        return {model: (only, bounds) for model, bounds in second.items()}
    if len(second) == 1:
        (only,) = second.values()
        return {model: (bounds, only) for model, bounds in first.items()}
    return {model: (bounds, second[model]) for model, bounds in first.items() if model in second}


def _possible_pairs(
    first: BoundsByModel, second: BoundsByModel, same_nics: bool
) -> list[tuple[StepBounds, StepBounds]]:
    """Whichever model is right for a NIC is so in both designs. Two NICs may each follow another."""
    if same_nics:
        return list(_under_one_model(first, second).values())
    return list(product(first.values(), second.values()))


def _agreed(outcomes: Iterable[Outcome]) -> Outcome:
    distinct = set(outcomes)
    return distinct.pop() if len(distinct) == 1 else Outcome.UNCLEAR


def _saved_hours(steps_s: Floats, other_steps_s: Floats, gpu_hours: Floats) -> Floats:
    """Give the hours that these steps save, by the trial of each design and then the end of each range."""
    ratio = np.einsum("akx,bky,k->abxy", steps_s, 1 / other_steps_s, gpu_hours)
    return np.asarray(gpu_hours.sum() - ratio)


def _wins(first: StepBounds, second: StepBounds, gpu_hours: Floats) -> Bools:
    """Tell whether the first saves hours throughout the trials and the error, by the end of each range."""
    # With no time on the network the steps are equal, and rounding must not rank them.
    least_hours = 1e-9 * gpu_hours.sum()
    return np.asarray((_saved_hours(first.longest_s, second.shortest_s, gpu_hours) > least_hours).all(axis=(0, 1)))


def _outcome(first: StepBounds, second: StepBounds, gpu_hours: Floats) -> Outcome:
    first_wins = _wins(first, second, gpu_hours)
    second_wins = _wins(second, first, gpu_hours)
    if first_wins.all():
        return Outcome.FASTER
    if second_wins.all():
        return Outcome.SLOWER
    # A win at only one end of the scaling is no tie: a longer run could confirm it.
    return Outcome.UNCLEAR if (first_wins | second_wins).diagonal().any() else Outcome.TIE


def _saving(first: StepBounds, second: StepBounds, gpu_hours: Floats) -> Range:
    least = _saved_hours(first.longest_s, second.shortest_s, gpu_hours).min()
    most = _saved_hours(first.shortest_s, second.longest_s, gpu_hours).max()
    return Range(float(least), float(most))


def _difference(
    first: TransportResult, second: TransportResult, gpu_hours: Floats, gpu_hour_price: float
) -> Difference:
    assert first.intact
    assert second.intact
    assert first.hardware
    assert second.hardware
    same_nics = first.hardware.nic == second.hardware.nic
    intact = compare(first.intact.bounds, second.intact.bounds, gpu_hours, same_nics=same_nics)
    saved_hours = None
    value = None
    if intact.outcome is Outcome.FASTER:
        pairs = _possible_pairs(first.intact.bounds, second.intact.bounds, same_nics)
        saved_hours = Range.around(_saving(*pair, gpu_hours) for pair in pairs)
        value = Range(saved_hours.low * gpu_hour_price, saved_hours.high * gpu_hour_price)

    after_failure = None
    first_damaged = first.after_failure.timing if first.after_failure else None
    second_damaged = second.after_failure.timing if second.after_failure else None
    if first_damaged and second_damaged:
        after_failure = compare(first_damaged.bounds, second_damaged.bounds, gpu_hours, same_nics=same_nics)

    first_s = first.intact.flow_model_step_s
    second_s = second.intact.flow_model_step_s
    return Difference(
        first=first.transport,
        second=second.transport,
        intact=intact,
        after_failure=after_failure,
        extra_cost=_cost(first) - _cost(second),
        gpu_hours_per_month=saved_hours,
        value_per_month=value,
        closed_by_queue_pairs=_closed_share(first_s, second_s, first_s, second.more_queue_pairs_step_s),
        closed_by_packing=_closed_share(first_s, second_s, first.packed_step_s, second.packed_step_s),
    )


def _closed_share(fast_s: float, slow_s: float, new_fast_s: float | None, new_slow_s: float | None) -> float | None:
    """Give the share of the gap between two steps that a change closes."""
    if new_fast_s is None or new_slow_s is None or slow_s < fast_s * (1 + NETWORK_TIME_ERROR):
        return None
    return float(np.clip(1 - (new_slow_s - new_fast_s) / (slow_s - fast_s), 0, 1))
