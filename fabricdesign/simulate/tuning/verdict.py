"""Names the rows that are worth taking: a winner, a trade, or one that gives up nothing."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from fabricdesign.simulate.tuning.comparison import ABOUT_EQUAL, LEAST_PAUSE_US, agreed_rows, costs
from fabricdesign.simulate.tuning.result import Preference, TunedSetting, Verdict

_PAUSED_ALIKE = 0.1
_LEAST_TRADE_GAIN = 0.01
"""A trade must save this share of the time of the row that costs nothing."""


def verdict(settings: Sequence[TunedSetting], preferences: Sequence[Preference]) -> Verdict:
    """Judge the rows against the present one, which need not be beaten in time if it can't be offered."""
    present = next(setting for setting in settings if setting.is_present)
    offered = [setting for setting in settings if not setting.objection and not setting.is_present]
    costless = [setting for setting in offered if not costs(setting, present)]
    faster_rows = agreed_rows([preference.faster_than_present for preference in preferences])
    faster = [setting for setting in offered if present.objection or setting.row in faster_rows]

    winner = _preferred([setting for setting in faster if setting in costless], present)
    gaining = [
        setting for setting in offered if setting in faster or _gains_and_never_loses(setting, present, preferences)
    ]
    harmless = None if winner else _preferred([setting for setting in gaining if setting in costless], present)
    trade = _preferred([setting for setting in gaining if setting not in costless], present)
    if trade and (free := winner or harmless) and (1 + _LEAST_TRADE_GAIN) * _mean_us(trade) > _mean_us(free):
        trade = None
    return Verdict(winner=_row(winner), trade=_row(trade), harmless=_row(harmless))


def _row(setting: TunedSetting | None) -> int | None:
    return setting.row if setting else None


def _gains_and_never_loses(setting: TunedSetting, present: TunedSetting, preferences: Sequence[Preference]) -> bool:
    if any(setting.row in preference.slower_than_present for preference in preferences):
        return False
    for outcome, before in zip(setting.outcomes, present.outcomes, strict=True):
        if (outcome.completion_us or 0) > (1 + ABOUT_EQUAL) * (before.completion_us or 0):
            return False
    return any(setting.row in preference.faster_than_present for preference in preferences)


def _preferred(settings: Sequence[TunedSetting], present: TunedSetting) -> TunedSetting | None:
    """Of the rows that are about the fastest, keep about the least paused, and take the one that changes least."""
    if not settings:
        return None
    longest_us = (1 + ABOUT_EQUAL) * min(map(_mean_us, settings))
    fast = [setting for setting in settings if _mean_us(setting) <= longest_us]
    most_paused_us = (1 + _PAUSED_ALIKE) * min(map(_paused_us, fast))
    calm = [setting for setting in fast if _paused_us(setting) <= max(most_paused_us, LEAST_PAUSE_US)]

    def change(setting: TunedSetting) -> tuple[int, bool, float, float]:
        added_queue_pairs = max(0, setting.queue_pairs - present.queue_pairs)
        return added_queue_pairs, setting.markings != present.markings, _paused_us(setting), _mean_us(setting)

    return min(calm, key=change)


def _mean_us(setting: TunedSetting) -> float:
    return fmean(outcome.completion_us or 0 for outcome in setting.outcomes)


def _paused_us(setting: TunedSetting) -> float:
    return fmean(outcome.paused_us for outcome in setting.outcomes)
