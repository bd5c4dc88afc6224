"""A training estimate as JSON data, and in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from fabricdesign.intent.schema import Workload
from fabricdesign.model import Design
from fabricdesign.report.costs import amount_text
from fabricdesign.report.data import Data
from fabricdesign.simulate.reliability import HOURS_A_MONTH
from fabricdesign.simulate.transformer import shape_parameters
from fabricdesign.units import counted, large_count_text

if TYPE_CHECKING:
    from fabricdesign.simulate.training import Training

_USD_PER_GPU_HOUR = 2.0


def training_data(training: Training, design: Design) -> Data:
    """A job that can't run has `blocked`, and None in place of each group of figures."""
    workload, step, pace, failures = design.intent.workload, training.step, training.pace, training.reliability
    assert workload
    data: Data = {
        "parameters": workload.parameters,
        "tokens_per_step": workload.tokens_per_step,
        "gpus": step.gpus,
        "parallelism": {"tensor": step.tensor, "pipeline": step.pipeline, "data": step.data},
        "layers": step.layers,
        "hidden_size": step.hidden_size,
        "load_balancing": training.load_balancer.mode,
        "queue_pairs": training.load_balancer.queue_pairs,
        "scattered": training.scattered,
        "blocked": training.blocked,
        "notes": [*training.notes, *_notes(training, design, workload)],
        **dict.fromkeys(("step", "reliability", "cost")),
        "assumptions": [],
    }
    if not (pace and failures):
        return data
    prices, stated = design.spec.prices, workload.gpu_hour_price
    price = _USD_PER_GPU_HOUR * (prices.per_usd or 1) if stated is None else stated
    monthly = price * step.gpus * HOURS_A_MONTH
    return data | {
        "step": {
            "trials": pace.trials,
            "time_s": pace.step_s,
            "compute_s": step.compute_s,
            "overlap_percent": workload.overlap_percent,
            "exchanges": [asdict(own) | {"time_s": own.time_s} for own in pace.exchanges],
            "tflops_per_gpu": workload.gpu_tflops * step.compute_s / pace.step_s,
            "wait_share": pace.wait_share,
            "wait_share_range": list(pace.wait_share_range),
            "line_rate_wait_share": pace.line_rate_wait_share,
        },
        "reliability": {
            "causes": [
                asdict(own)
                | {"interruptions_per_month": own.interruptions_per_month, "survived_per_month": own.survived_per_month}
                for own in failures.causes
            ],
            "interruptions_per_month": failures.interruptions_per_month,
            "mtbf_s": failures.mtbf_s,
            "checkpoint_s": workload.checkpoint_s,
            "restart_s": workload.restart_s,
            "checkpoint_interval_s": failures.interval_s,
            "useful_share": failures.useful_share,
        },
        "cost": {
            "currency": prices.currency,
            "gpu_hour_price": price,
            "gpu_hour_price_estimated": stated is None,
            "gpus_per_month": round(monthly, 2),
            # Waiting in steps that are later lost counts once, under failures.
            "waiting_per_month": round(monthly * failures.useful_share * pace.wait_share, 2),
            "failures_per_month": round(monthly * (1 - failures.useful_share), 2),
        },
        "assumptions": list(_assumptions(training, design, workload)),
    }


def _notes(training: Training, design: Design, workload: Workload) -> Iterator[str]:
    step, prices, server = training.step, design.spec.prices, design.spec.fabric.host.server
    implied = shape_parameters(step.layers, step.hidden_size)
    if not 0.5 < implied / workload.parameters < 2:
        yield f"a dense model of this shape has about {large_count_text(implied)} parameters; experts are not modeled"
    if not server.scale_up_gbps:
        yield f"{server.id} has no scale_up_gbps, so traffic inside it is taken to need no time"
    if workload.gpu_hour_price is None and prices.currency != "USD" and not prices.per_usd:
        yield f"the GPU-hour estimate is in US dollars, counted as 1 {prices.currency} each: set prices.per_usd"


def _assumptions(training: Training, design: Design, workload: Workload) -> Iterator[str]:
    step = training.step
    guessed = [key for key in ("layers", "hidden_size") if getattr(workload, key) is None]
    estimated = f" ({' and '.join(guessed)} estimated)" if guessed else ""
    yield f"The model is a dense transformer of {step.layers} layers, {step.hidden_size:,} wide{estimated}."
    yield f"A step takes 6 FLOPs for each parameter and token, at {workload.gpu_tflops:g} TFLOPs a GPU."
    yield "The pipeline bubble, recomputation, stragglers and latency are left out, and GPU memory is not checked."
    yield f"Gradients take {counted(workload.gradient_bytes, 'byte')} and are reduced once a step; activations take 2."
    placed = "on scale-up domains picked at random" if training.scattered else "in server order"
    yield f"Ranks count through tensor, pipeline, then data, {placed}, and no other job uses the network."
    yield "The three kinds of traffic take turns, each at the pace of its slowest pair; all-reduces are rings."
    yield f"Up to {workload.overlap_percent:g}% of communication runs while the GPUs compute."
    rates = {"server": "Meta's RSC-1", "link": "Alibaba's HPN", "switch": "Alibaba's HPN"}
    sources = (f"{part} {'yours' if getattr(workload, f'{part}_mtbf_hours') else own}" for part, own in rates.items())
    yield f"Parts fail independently, at constant rates ({', '.join(sources)}); link flaps are left out."
    yield "A failure stops the job only if it takes a server or a GPU's last path: routing mends the rest in time."
    if design.spec.fabric.planes > 1:
        yield "The NICs move traffic to another plane without a restart; if not, server links and leaves stop the job."
    yield (
        f"A checkpoint stops training for {workload.checkpoint_s:g} s, "
        f"and a restart for {workload.restart_s:g} s with a spare at hand."
    )
    yield f"A month is {HOURS_A_MONTH} hours, and waiting is priced over its useful part."


def _duration(seconds: float) -> str:
    units = ((172_800, 86_400, "days"), (7200, 3600, "h"), (120, 60, "min"), (0.1, 1, "s"), (0, 0.001, "ms"))
    size, name = next((size, name) for least, size, name in units if seconds >= least)
    return f"{_rounded(seconds / size)} {name}"


def _rounded(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def _rate(per_month: float) -> str:
    return f"{per_month:,.0f}" if per_month >= 10 else _rounded(per_month, 2)


def _exchange_text(exchange: Data) -> str:
    size = exchange["size_bytes"]
    amount = f"{_rounded(size / 1e9)} GB" if size >= 1e9 else f"{_rounded(size / 1e6)} MB"
    what = "to each neighboring stage" if exchange["name"] == "pipeline" else "all-reduced"
    if exchange["network_s"] > exchange["scale_up_s"]:
        where = f"on the network ({_duration(exchange['line_rate_s'])} at line rate)"
    else:
        where = "on scale-up links"
    return f"{amount} a GPU {what}, in {_duration(exchange['time_s'])} {where}"


def training_rows(data: Data) -> list[tuple[str, str]]:
    ways = " x ".join(f"{name} {count:,}" for name, count in data["parallelism"].items())
    job = (
        f"{large_count_text(data['parameters'])} parameters, {large_count_text(data['tokens_per_step'])} tokens "
        f"a step, on {counted(data['gpus'], 'GPU')}: {ways}"
    )
    rows = [("Step", f"the job can't run: {data['blocked']}")] if data["blocked"] else _figure_rows(data)
    return [("Training", job), *rows, *(("Note", note) for note in data["notes"])]


def _figure_rows(data: Data) -> list[tuple[str, str]]:
    step, failures, cost = data["step"], data["reliability"], data["cost"]

    def amount(key: str) -> str:
        return amount_text(float(f"{cost[key]:.3g}"), cost["currency"])

    causes = ", ".join(
        f"{own['name'].replace('_', ' ')} {_rate(own['interruptions_per_month'])}"
        for own in failures["causes"]
        if own["critical_parts"]
    )
    survived = sum(own["survived_per_month"] for own in failures["causes"])
    price = f"{cost['gpu_hour_price']:g} {cost['currency']} a GPU-hour"
    return [
        (
            "Step",
            f"about {_duration(step['time_s'])}, {_duration(step['compute_s'])} of it computing: "
            f"{step['tflops_per_gpu']:,.0f} TFLOPs a GPU, with no pipeline bubble (estimate)",
        ),
        *((own["name"].capitalize(), _exchange_text(own)) for own in step["exchanges"]),
        (
            "Waiting",
            f"{step['wait_share']:.1%} of a step on the network, with {step['overlap_percent']:g}% overlap; "
            f"{step['line_rate_wait_share']:.1%} at line rate (estimates)",
        ),
        (
            "Stops",
            f"about {_rate(failures['interruptions_per_month'])} a month ({causes})"
            + f"; {_rate(survived)} more failures are routed around" * (survived > 0)
            + " (estimates)",
        ),
        (
            "Useful",
            f"{failures['useful_share']:.1%} of the time, with a checkpoint every "
            f"{_duration(failures['checkpoint_interval_s'])} (estimate)",
        ),
        (
            "Lost",
            f"about {amount('waiting_per_month')} a month to waiting and {amount('failures_per_month')} to stops and "
            f"checkpoints, of {amount('gpus_per_month')} at {price}{' (estimate)' * cost['gpu_hour_price_estimated']}",
        ),
    ]
