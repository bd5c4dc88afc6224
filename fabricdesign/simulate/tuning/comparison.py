"""Finds what each NIC model prefers, and what a row gives up."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from fabricdesign.simulate.packets.text import size_text, time_text
from fabricdesign.simulate.tuning.outcomes import total_us
from fabricdesign.simulate.tuning.result import ModelOutcome, Preference, TrialOutcome, TunedSetting
from fabricdesign.simulate.tuning.scatter import is_lower, is_within

_LEAST_CHANGE = 0.01
"""Figures that differ by a smaller share are ties, however steady they are."""
ABOUT_EQUAL = 0.03
"""Times within this share are not worth more pauses or more queue pairs."""
LEAST_PAUSE_US = 100
_LEAST_PAUSE_CHANGE = 0.05
_LEAST_BYSTANDER_LOSS = 0.02
_UNPROVEN_FACTOR = 4
"""A mean loss of so many times the least counts even within the scatter, or else fewer trials would hide it."""


class _Rise(NamedTuple):
    """A figure's mean for two settings, under one NIC model."""

    chosen: float
    present: float
    nic_model: str

    def text(self, figure_text: Callable[[float], str]) -> str:
        return f"{figure_text(self.chosen)} instead of {figure_text(self.present)}, under {self.nic_model}"


def preferences(settings: Sequence[TunedSetting]) -> tuple[Preference, ...]:
    """Rank the settings that are offered, under each NIC model by itself."""
    offered = [setting for setting in settings if not setting.objection]
    present = next(setting for setting in settings if setting.is_present)
    if not offered:
        return ()
    return tuple(
        _preference({setting.row: setting.outcomes[model] for setting in offered}, outcome)
        for model, outcome in enumerate(present.outcomes)
    )


def _preference(outcomes: dict[int, ModelOutcome], present: ModelOutcome) -> Preference:
    fastest = min(outcomes, key=lambda row: (outcomes[row].completion_us, outcomes[row] is not present))
    unbeaten = [
        row for row, outcome in outcomes.items() if not any(_is_faster(other, outcome) for other in outcomes.values())
    ]
    best_us = [total_us(trial) for trial in outcomes[fastest].trials]
    about_equal = [
        row
        for row, outcome in outcomes.items()
        if is_within(best_us, [total_us(trial) for trial in outcome.trials], ABOUT_EQUAL * fmean(best_us))
    ]
    return Preference(
        nic_model=present.nic_model,
        fastest=fastest,
        unbeaten=tuple(unbeaten),
        about_equal=tuple(row for row in about_equal if row != fastest),
        undecided=tuple(row for row in unbeaten if row not in about_equal),
        faster_than_present=tuple(row for row, outcome in outcomes.items() if _is_faster(outcome, present)),
        slower_than_present=tuple(row for row, outcome in outcomes.items() if _is_faster(present, outcome)),
    )


def _is_faster(outcome: ModelOutcome, other: ModelOutcome) -> bool:
    if outcome.completion_us is None:
        return False
    if other.completion_us is None:
        return True
    times_us = [total_us(trial) for trial in outcome.trials]
    # A long incast that takes the same time under both must not hide a gain in a short pattern.
    patterns = range(len(other.trials[0].completion_us))
    shortest_us = min(fmean(_pattern_us(number, trial) for trial in other.trials) for number in patterns)
    return is_lower(times_us, [total_us(trial) for trial in other.trials], _LEAST_CHANGE * shortest_us)


def agreed_rows(rows_by_model: Sequence[Sequence[int]]) -> list[int]:
    """List the rows that every model names."""
    return sorted(set.intersection(*map(set, rows_by_model))) if rows_by_model else []


def costs(setting: TunedSetting, present: TunedSetting) -> list[str]:
    """Say what a setting costs bystanders and in pauses beyond the scatter, each under its worst NIC model."""
    bystanders = []
    pauses = []
    for outcome, before in zip(setting.outcomes, present.outcomes, strict=True):
        if rise := _clear_rise(outcome, before, _bystander_loss, _LEAST_BYSTANDER_LOSS):
            bystanders.append(rise)
        least_us = max(LEAST_PAUSE_US, _LEAST_PAUSE_CHANGE * before.paused_us)
        if rise := _clear_rise(outcome, before, lambda trial: trial.paused_us, least_us):
            pauses.append(rise)
    texts = []
    if loss := _largest(bystanders):
        texts.append(_bystander_text(loss))
    if loss := _largest(pauses):
        texts.append(_pause_text(loss))
    return texts


def _clear_rise(
    outcome: ModelOutcome, before: ModelOutcome, figure: Callable[[TrialOutcome], float], least: float
) -> _Rise | None:
    values = list(map(figure, outcome.trials))
    present_values = list(map(figure, before.trials))
    rise = _Rise(fmean(values), fmean(present_values), outcome.nic_model)
    if is_lower(present_values, values, least) or rise.chosen - rise.present > _UNPROVEN_FACTOR * least:
        return rise
    return None


def _largest(rises: Sequence[_Rise]) -> _Rise | None:
    return max(rises, key=lambda rise: rise.chosen - rise.present, default=None)


def _bystander_loss(trial: TrialOutcome) -> float:
    return -(trial.bystander_share or 0)


def _bystander_text(loss: _Rise) -> str:
    return f"bystanders get {loss.text(lambda share: f'{-share:.0%}')}"


def _pause_text(loss: _Rise) -> str:
    return f"a port is paused for {loss.text(time_text)}"


def trades(setting: TunedSetting, present: TunedSetting, patterns: Sequence[str]) -> Iterator[str]:
    """Say where a setting is worse than the present one, each time under the NIC model that makes it worst.

    The means decide, not the scatter: a loss is told even if it may be chance.
    """
    for number, pattern in enumerate(patterns):
        if loss := _worst_rise(setting, present, partial(_pattern_us, number)):
            yield f"the {pattern} takes {loss.text(time_text)}"
    if loss := _worst_rise(setting, present, lambda trial: trial.paused_us):
        yield _pause_text(loss)
    if loss := _worst_rise(setting, present, lambda trial: trial.pauses_reach_nics):
        yield f"the share of trials in which pauses reach the NICs is {loss.text('{:.0%}'.format)}"
    if loss := _worst_rise(setting, present, _bystander_loss):
        yield _bystander_text(loss)
    if loss := _worst_rise(setting, present, lambda trial: trial.peak_queue_bytes):
        yield f"the longest queue of a trial averages {loss.text(size_text)}"


def _pattern_us(number: int, trial: TrialOutcome) -> float:
    return trial.completion_us[number] or math.inf


def _worst_rise(setting: TunedSetting, present: TunedSetting, figure: Callable[[TrialOutcome], float]) -> _Rise | None:
    rises = [
        _Rise(fmean(map(figure, outcome.trials)), fmean(map(figure, before.trials)), outcome.nic_model)
        for outcome, before in zip(setting.outcomes, present.outcomes, strict=True)
    ]
    notable = [rise for rise in rises if rise.chosen - rise.present > _LEAST_CHANGE * abs(rise.present)]
    return _largest(notable)
