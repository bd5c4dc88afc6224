"""Sums up a setting's runs as a row of the table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean

from fabricdesign.simulate.tuning.result import ModelOutcome, TrialOutcome, TunedSetting
from fabricdesign.simulate.tuning.runs import RunFigures, SettingRuns
from fabricdesign.simulate.tuning.settings import Setting


def tuned_setting(row: int, setting: Setting, nic_models: Sequence[str], runs: SettingRuns) -> TunedSetting:
    """Describe a setting, and say why if it can't be offered."""
    outcomes = tuple(
        model_outcome(nic_model, [_trial_outcome(trial) for trial in trials])
        for nic_model, trials in zip(nic_models, runs, strict=True)
    )
    objection = _objection(setting, outcomes)
    return TunedSetting(
        row=row,
        ecn=setting.name,
        markings=setting.markings,
        queue_pairs=setting.queue_pairs,
        is_present=setting.is_present,
        objection=objection,
        intent_lines=() if objection else setting.intent_lines,
        outcomes=outcomes,
    )


def total_us(trial: TrialOutcome) -> float:
    """Add up the patterns' times. This is infinite where one did not finish."""
    return sum(math.inf if time_us is None else time_us for time_us in trial.completion_us)


def model_outcome(nic_model: str, trials: Sequence[TrialOutcome]) -> ModelOutcome:
    """Average the trials."""
    shares = [trial.bystander_share for trial in trials if trial.bystander_share is not None]
    return ModelOutcome(
        nic_model=nic_model,
        completion_us=_if_finite(fmean(map(total_us, trials))),
        paused_us=fmean(trial.paused_us for trial in trials),
        bystander_share=fmean(shares) if shares else None,
        trials=tuple(trials),
    )


def _if_finite(time_us: float) -> float | None:
    return time_us if math.isfinite(time_us) else None


def _trial_outcome(runs: Sequence[RunFigures]) -> TrialOutcome:
    return TrialOutcome(
        completion_us=tuple(_if_finite(run.completion_us) for run in runs if run.completion_us is not None),
        paused_us=sum(run.paused_us for run in runs),
        pauses_reach_nics=any(run.pauses_reach_nics for run in runs),
        bystander_share=next((run.bystander_share for run in runs if run.bystander_share is not None), None),
        peak_queue_bytes=max(run.peak_queue_bytes for run in runs),
        drops=sum(run.drops for run in runs),
        marked_packets=sum(run.marks for run in runs),
    )


def _objection(setting: Setting, outcomes: Sequence[ModelOutcome]) -> str | None:
    if any(trial.drops for outcome in outcomes for trial in outcome.trials):
        return "it drops packets"
    if setting.findings:
        return f"{setting.findings[0].rule}: {setting.findings[0].message}"
    if unfinished := [outcome.nic_model for outcome in outcomes if outcome.completion_us is None]:
        return f"its messages did not finish under {', '.join(unfinished)}"
    return None
