"""Finds what each NIC model prefers, whether they agree, and what a choice gives up."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from fabricdesign.simulate.packets.text import size_text, time_text
from fabricdesign.simulate.tuning.outcomes import total_us
from fabricdesign.simulate.tuning.result import ModelOutcome, Preference, TrialOutcome, TunedSetting
from fabricdesign.simulate.tuning.scatter import is_lower

_LEAST_CHANGE = 0.01
"""Figures that differ by a smaller share are ties, however steady they are."""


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
    return Preference(
        nic_model=present.nic_model,
        fastest=min(outcomes, key=lambda row: (outcomes[row].completion_us, outcomes[row] is not present)),
        unbeaten=tuple(
            row
            for row, outcome in outcomes.items()
            if not any(_is_faster(other, outcome) for other in outcomes.values())
        ),
        faster_than_present=tuple(row for row, outcome in outcomes.items() if _is_faster(outcome, present)),
        slower_than_present=tuple(row for row, outcome in outcomes.items() if _is_faster(present, outcome)),
    )


def _is_beaten(outcome: ModelOutcome, others: Iterable[ModelOutcome]) -> bool:
    return any(_is_faster(other, outcome) for other in others)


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


def winning_rows(settings: Sequence[TunedSetting], verdicts: Sequence[Preference]) -> list[int]:
    """List the rows that every model finds unbeaten and faster than the present one, with the least paused first.

    A present setting that can't be offered need not be beaten.
    """
    rows_by_model = [verdict.unbeaten for verdict in verdicts]
    if not any(setting.is_present and setting.objection for setting in settings):
        rows_by_model += [verdict.faster_than_present for verdict in verdicts]

    def pauses_then_time(row: int) -> tuple[float, float]:
        outcomes = settings[row - 1].outcomes
        paused_us = fmean(outcome.paused_us for outcome in outcomes)
        return paused_us, fmean(outcome.completion_us or 0 for outcome in outcomes)

    return sorted(agreed_rows(rows_by_model), key=pauses_then_time)


def trades(setting: TunedSetting, present: TunedSetting, patterns: Sequence[str]) -> Iterator[str]:
    """Say where a setting is worse than the present one, each time under the NIC model that makes it worst.

    The means decide, not the scatter: a loss is told even if it may be chance.
    """
    for number, pattern in enumerate(patterns):
        if loss := _worst_rise(setting, present, partial(_pattern_us, number)):
            yield f"the {pattern} takes {loss.text(time_text)}"
    if loss := _worst_rise(setting, present, lambda trial: trial.paused_us):
        yield f"a port is paused for {loss.text(time_text)}"
    if loss := _worst_rise(setting, present, lambda trial: trial.pauses_reach_nics):
        yield f"the share of trials in which pauses reach the NICs is {loss.text('{:.0%}'.format)}"
    if loss := _worst_rise(setting, present, lambda trial: -(trial.bystander_share or 0)):
        yield f"bystanders get {loss.text(lambda share: f'{-share:.0%}')}"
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
    return max(notable, key=lambda rise: rise.chosen - rise.present, default=None)
