"""A training estimate in words."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.simulate.training_result import (
    Exchange,
    JobResult,
    Parallelism,
    Reliability,
    StepTime,
    TrainingCost,
    TrainingResult,
)
from fabricdesign.units import counted, large_count_text
from fabricdesign.units.totals import amount_text, rounded_estimate

_MINUTE_S = 60
_HOUR_S = 3600
_DAY_S = 86_400
_SHARE_WORTH_NAMING = 0.001
_HOW_SENT = {
    "pipeline": "to each neighboring stage",
    "dispatch": "to other nodes' experts",
    "combine": "back from them",
    "expert-data": "all-reduced among an expert's copies",
}


def training_rows(training: TrainingResult) -> Iterator[tuple[str, str]]:
    """Give the label and text of each row."""
    yield "Training", _job_text(training)
    if training.step and training.reliability and training.cost:
        yield from _step_rows(training.step)
        if training.jobs > 1 or training.other_jobs:
            yield "Sharing", _sharing_text(training.step, training.scattered)
        for other in training.other_jobs:
            yield "Beside", _other_job_text(other)
        yield from _reliability_rows(training.reliability)
        yield "Lost", _cost_text(training.cost)
    else:
        yield "Step", f"the job can't run: {training.blocked}"
    for note in training.notes:
        yield "Note", note


def _job_text(training: TrainingResult) -> str:
    size = f"{large_count_text(training.parameters)} parameters"
    if training.active_parameters:
        size += f" ({large_count_text(training.active_parameters)} active)"
    if training.jobs > 1:
        size = f"each of {training.jobs} jobs has {size}"
    tokens = f"{large_count_text(training.tokens_per_step)} tokens a step"
    return f"{size}, {tokens}, on {counted(training.gpus, 'GPU')}: {_parallelism_text(training.parallelism)}"


def _parallelism_text(split: Parallelism) -> str:
    text = f"tensor {split.tensor:,} x pipeline {split.pipeline:,} x data {split.data:,}"
    if split.expert > 1:
        text += f", with experts over {split.expert:,}"
    return text


def _sharing_text(step: StepTime, scattered: bool) -> str:
    slowdown = step.time_s / step.alone_s - 1
    alone = f"alone a step takes {_duration_text(step.alone_s)}"
    placed = "scattered" if scattered else "packed"
    return f"{alone}; the other jobs, {placed} and in phase with it, add {max(0, slowdown):.1%} (estimate)"


def _other_job_text(other: JobResult) -> str:
    jobs = f"{counted(other.jobs, 'job')} of {large_count_text(other.parameters)} parameters"
    times = f"{_duration_text(other.step.time_s)} a step, or {_duration_text(other.step.alone_s)} alone"
    return f"{jobs} on {counted(other.gpus, 'GPU')} ({_parallelism_text(other.parallelism)}): {times}"


def _step_rows(step: StepTime) -> Iterator[tuple[str, str]]:
    time = f"about {_duration_text(step.time_s)}, {_duration_text(step.compute_s)} of it computing"
    yield "Step", f"{time}: {step.tflops_per_gpu:,.0f} TFLOPs a GPU, with no pipeline bubble (estimate)"
    median = _duration_text(step.median_s)
    worst = _duration_text(step.worst_s)
    if median != worst:
        yield "Spread", f"median {median} and worst {worst}, in {counted(step.trials, 'trial')}"
    for exchange in step.exchanges:
        yield exchange.name.capitalize(), _exchange_text(exchange)
    waiting = f"{step.wait_share:.1%} of a step on the network, with {step.overlap_percent:g}% overlap"
    waiting += f"; {step.line_rate_wait_share:.1%} at line rate (estimates)"
    meanwhile_s = sum(min(exchange.network_s, exchange.scale_up_s) for exchange in step.exchanges)
    if meanwhile_s > _SHARE_WORTH_NAMING * step.time_s:
        waiting += f"; this leaves out {_duration_text(meanwhile_s)} that scale-up links need meanwhile"
    yield "Waiting", waiting


def _exchange_text(exchange: Exchange) -> str:
    if exchange.size_bytes >= 1e9:
        amount = f"{_rounded_text(exchange.size_bytes / 1e9)} GB"
    else:
        amount = f"{_rounded_text(exchange.size_bytes / 1e6)} MB"
    how = _HOW_SENT.get(exchange.name, "all-reduced")
    if exchange.network_s > exchange.scale_up_s:
        where = f"on the network ({_duration_text(exchange.line_rate_s)} at line rate)"
    else:
        where = "on scale-up links"
    calls = f" in {_rounded_text(exchange.calls, figures=4)} calls" if exchange.calls > 1 else ""
    return f"{amount} a GPU {how}{calls}, in {_duration_text(exchange.time_s)} {where}"


def _reliability_rows(reliability: Reliability) -> Iterator[tuple[str, str]]:
    causes = ", ".join(
        f"{cause.name.replace('_', ' ')} {_rate_text(cause.interruptions_per_month)}"
        for cause in reliability.causes
        if cause.critical_parts
    )
    stops = f"about {_rate_text(reliability.interruptions_per_month)} a month ({causes})"
    survived_per_month = sum(cause.survived_per_month for cause in reliability.causes)
    if survived_per_month > 0:
        stops += f"; {_rate_text(survived_per_month)} more failures are routed around"
    yield "Stops", f"{stops} (estimates)"
    interval = _duration_text(reliability.checkpoint_interval_s)
    yield "Useful", f"{reliability.useful_share:.1%} of the time, with a checkpoint every {interval} (estimate)"


def _cost_text(cost: TrainingCost) -> str:
    def about(amount: float) -> str:
        return amount_text(rounded_estimate(amount), cost.currency)

    price = f"{cost.gpu_hour_price:g} {cost.currency} a GPU-hour"
    if cost.gpu_hour_price_estimated:
        price += " (estimate)"
    return (
        f"about {about(cost.waiting_per_month)} a month to waiting and {about(cost.failures_per_month)} to stops and "
        f"checkpoints, of {about(cost.gpus_per_month)} at {price}"
    )


def _duration_text(seconds: float) -> str:
    if seconds >= 2 * _DAY_S:
        return f"{_rounded_text(seconds / _DAY_S)} days"
    if seconds >= 2 * _HOUR_S:
        return f"{_rounded_text(seconds / _HOUR_S)} h"
    if seconds >= 2 * _MINUTE_S:
        return f"{_rounded_text(seconds / _MINUTE_S)} min"
    if seconds >= 0.1:
        return f"{_rounded_text(seconds)} s"
    return f"{_rounded_text(seconds * 1000)} ms"


def _rate_text(per_month: float) -> str:
    return f"{per_month:,.0f}" if per_month >= 10 else _rounded_text(per_month, figures=2)


def _rounded_text(value: float, figures: int = 3) -> str:
    """Write a number to so many significant figures, with thousands separators and no exponent."""
    rounded = float(f"{value:.{figures}g}")
    return f"{rounded:,.10g}"
