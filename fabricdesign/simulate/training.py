"""The training estimate: a job's step time, interruptions and cost, with the assumptions that they rest on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.analysis.hardware import server_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.intent.schema import Workload
from fabricdesign.model import Design
from fabricdesign.prices.prices import Prices
from fabricdesign.simulate.reliability import HOURS_A_MONTH, reliability
from fabricdesign.simulate.step_time import JobBlockedError, TrainingJob
from fabricdesign.simulate.training_result import Parallelism, TrainingCost, TrainingResult
from fabricdesign.simulate.transformer import TrainingStep, dense_parameters, step_of
from fabricdesign.simulation.delivery import FlowSimulator
from fabricdesign.simulation.scenario import Scenario, load_balancer
from fabricdesign.units import counted, large_count_text

_USD_PER_GPU_HOUR = 2.0


def training_estimate(design: Design, scenario: Scenario, simulator: FlowSimulator | None = None) -> TrainingResult:
    """Estimate the intent's workload. The scenario sets only its load balancing, placement and trials."""
    workload = design.intent.workload
    if not workload:
        raise InputError.at(("workload",), "is missing", "add it, with parameters, tokens_per_step and gpu_tflops")
    simulator = simulator or FlowSimulator.of(design)
    step = step_of(workload)
    balancer, balancing_notes = load_balancer(design, replace(scenario, traffic="all-reduce"))
    without_figures = TrainingResult(
        parameters=workload.parameters,
        tokens_per_step=workload.tokens_per_step,
        gpus=step.gpus,
        parallelism=Parallelism(tensor=step.tensor, pipeline=step.pipeline, data=step.data),
        layers=step.layers,
        hidden_size=step.hidden_size,
        load_balancing=LoadBalancing(balancer.mode),
        queue_pairs=balancer.queue_pairs,
        scattered=scenario.scattered,
        notes=(*balancing_notes, *_notes(design, workload, step)),
    )
    job = TrainingJob(design=design, scenario=scenario, simulator=simulator, load_balancer=balancer, step=step)
    try:
        step_time = job.step_time(workload)
    except JobBlockedError as error:
        return replace(without_figures, blocked=str(error))
    interruptions = reliability(workload, design.fabric, simulator.gpus, job.placement(0), step_time.time_s)
    return replace(
        without_figures,
        step=step_time,
        reliability=interruptions,
        cost=_cost(workload, design.spec.prices, step.gpus, step_time.wait_share, interruptions.useful_share),
        assumptions=tuple(_assumptions(job, workload)),
    )


def _cost(workload: Workload, prices: Prices, gpus: int, wait_share: float, useful_share: float) -> TrainingCost:
    gpu_hour_price = workload.gpu_hour_price
    if gpu_hour_price is None:
        gpu_hour_price = _USD_PER_GPU_HOUR * (prices.per_usd or 1)
    per_month = gpu_hour_price * gpus * HOURS_A_MONTH
    return TrainingCost(
        currency=prices.currency,
        gpu_hour_price=gpu_hour_price,
        gpu_hour_price_estimated=workload.gpu_hour_price is None,
        gpus_per_month=round(per_month, 2),
        # Waiting in steps that are later lost counts once, under failures.
        waiting_per_month=round(per_month * useful_share * wait_share, 2),
        failures_per_month=round(per_month * (1 - useful_share), 2),
    )


def _notes(design: Design, workload: Workload, step: TrainingStep) -> Iterator[str]:
    prices = design.spec.prices
    servers = server_models(design.fabric.servers)
    implied = dense_parameters(step.layers, step.hidden_size)
    if not 0.5 < implied / workload.parameters < 2:
        yield f"a dense model of this shape has about {large_count_text(implied)} parameters; experts are not modeled"
    for server in servers:
        if not server.scale_up_gbps:
            yield f"{server.id} has no scale_up_gbps, so traffic inside it is taken to need no time"
    if len(servers) > 1:
        yield "the servers differ, and a job goes at the pace of its slowest: give that one's workload.gpu_tflops"
    if workload.gpu_hour_price is None and prices.currency != "USD" and not prices.per_usd:
        yield f"the GPU-hour estimate is in US dollars, counted as 1 {prices.currency} each: set prices.per_usd"


def _assumptions(job: TrainingJob, workload: Workload) -> Iterator[str]:
    unstated = [key for key in ("layers", "hidden_size") if getattr(workload, key) is None]
    estimated = f" ({' and '.join(unstated)} estimated)" if unstated else ""
    shape = f"{job.step.layers} layers and hidden size {job.step.hidden_size:,}"
    yield f"The model is a dense transformer of {shape}{estimated}."
    yield f"A step takes 6 FLOPs for each parameter and token, at {workload.gpu_tflops:g} TFLOPs a GPU."
    yield "The pipeline bubble, recomputation, stragglers and latency are left out, and GPU memory is not checked."
    yield f"Gradients take {counted(workload.gradient_bytes, 'byte')} and are reduced once a step; activations take 2."
    placed = "on scale-up domains picked at random" if job.scenario.scattered else "in server order"
    yield f"Ranks count through tensor, pipeline, then data, {placed}, and no other job uses the network."
    yield "The three kinds of traffic take turns, each at the pace of its slowest pair; all-reduces are rings."
    yield f"Up to {workload.overlap_percent:g}% of communication runs while the GPUs compute."
    yield f"Parts fail independently, at constant rates ({_failure_rate_sources(workload)}); link flaps are left out."
    yield "A failure stops the job only if it takes a server or a GPU's last path: routing repairs the rest in time."
    if job.design.spec.fabric.planes > 1:
        yield "The NICs move traffic to another plane without a restart; if not, server links and leaves stop the job."
    yield (
        f"A checkpoint stops training for {workload.checkpoint_s:g} s, "
        f"and a restart for {workload.restart_s:g} s with a spare at hand."
    )
    yield f"A month is {HOURS_A_MONTH} hours, and waiting is priced over its useful part."


def _failure_rate_sources(workload: Workload) -> str:
    server = "yours" if workload.server_mtbf_hours else "Meta's RSC-1"
    link = "yours" if workload.link_mtbf_hours else "Alibaba's HPN"
    switch = "yours" if workload.switch_mtbf_hours else "Alibaba's HPN"
    return f"server {server}, link {link}, switch {switch}"
