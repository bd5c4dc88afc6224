"""The training estimate: a job's step time, interruptions and cost, with the assumptions that they rest on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.analysis.hardware import server_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.intent.schema import Workload
from fabricdesign.model import Design
from fabricdesign.prices.prices import Prices
from fabricdesign.simulate.expert_traffic import Forwarding
from fabricdesign.simulate.reliability import HOURS_A_MONTH, reliability
from fabricdesign.simulate.step_time import step_times
from fabricdesign.simulate.training_jobs import JobBlockedError, TrainingJobs
from fabricdesign.simulate.training_result import JobResult, Parallelism, StepTime, TrainingCost, TrainingResult
from fabricdesign.simulate.transformer import ExpertStep, TrainingStep, dense_parameters
from fabricdesign.simulation.delivery import FlowSimulator
from fabricdesign.simulation.scenario import Scenario, load_balancer
from fabricdesign.units import counted, large_count_text

_USD_PER_GPU_HOUR = 2.0
_FORWARDING_TEXT = {
    Forwarding.PER_NODE: "one copy to each node along its own rail, as DeepEP does",
    Forwarding.PER_GPU: "one copy straight to each GPU",
    Forwarding.PER_EXPERT_ON_RAIL: "one copy for each expert, by the NIC on that expert's rail, as NCCL's PXN does",
    Forwarding.PER_EXPERT: "one copy straight to each expert",
}


def training_estimate(design: Design, scenario: Scenario, simulator: FlowSimulator | None = None) -> TrainingResult:
    """Estimate the intent's workload. The scenario sets only its load balancing, placement and trials."""
    jobs = TrainingJobs.of(design, scenario, simulator)
    workload = jobs.workload
    step = jobs.steps[0]
    balancer, balancing_notes = load_balancer(design, replace(scenario, traffic="all-reduce"))
    without_figures = TrainingResult(
        parameters=workload.parameters,
        tokens_per_step=workload.tokens_per_step,
        gpus=step.gpus,
        parallelism=_parallelism(step),
        layers=step.layers,
        hidden_size=step.hidden_size,
        load_balancing=LoadBalancing(balancer.mode),
        queue_pairs=balancer.queue_pairs,
        scattered=jobs.scattered,
        jobs=workload.jobs,
        active_parameters=step.expert.experts.active_parameters if step.expert else None,
        notes=(*balancing_notes, *training_notes(jobs)),
    )
    try:
        step_time, *other_times = step_times(jobs)
    except JobBlockedError as error:
        return replace(without_figures, blocked=str(error))
    interruptions = reliability(workload, design.fabric, jobs.simulator.gpus, jobs.placements(0)[0], step_time.time_s)
    return replace(
        without_figures,
        step=step_time,
        other_jobs=tuple(_other_jobs(jobs, other_times)),
        reliability=interruptions,
        cost=_cost(workload, design.spec.prices, step.gpus, step_time.wait_share, interruptions.useful_share),
        assumptions=tuple(_assumptions(jobs, workload)),
    )


def _parallelism(step: TrainingStep) -> Parallelism:
    expert = step.expert.experts.parallel if step.expert else 1
    return Parallelism(tensor=step.tensor, pipeline=step.pipeline, data=step.data, expert=expert)


def _other_jobs(jobs: TrainingJobs, times: list[StepTime]) -> Iterator[JobResult]:
    for job, like_jobs, time in zip(jobs.workload.other_jobs, jobs.like_jobs[1:], times, strict=True):
        step = jobs.steps[like_jobs[0]]
        yield JobResult(
            jobs=job.jobs, parameters=job.parameters, gpus=step.gpus, parallelism=_parallelism(step), step=time
        )


def gpu_hour_price(workload: Workload, prices: Prices) -> float:
    """Give the workload's price of a GPU-hour, or else our estimate."""
    if workload.gpu_hour_price is None:
        return _USD_PER_GPU_HOUR * (prices.per_usd or 1)
    return workload.gpu_hour_price


def _cost(workload: Workload, prices: Prices, gpus: int, wait_share: float, useful_share: float) -> TrainingCost:
    price = gpu_hour_price(workload, prices)
    per_month = price * gpus * HOURS_A_MONTH
    return TrainingCost(
        currency=prices.currency,
        gpu_hour_price=price,
        gpu_hour_price_estimated=workload.gpu_hour_price is None,
        gpus_per_month=round(per_month, 2),
        # Waiting in steps that are later lost counts once, under failures.
        waiting_per_month=round(per_month * useful_share * wait_share, 2),
        failures_per_month=round(per_month * (1 - useful_share), 2),
    )


def training_notes(jobs: TrainingJobs) -> Iterator[str]:
    """Yield where the estimate departs from the workload, for any of its jobs."""
    design = jobs.design
    workload = jobs.workload
    prices = design.spec.prices
    servers = server_models(design.fabric.servers)
    job_notes: list[str] = []
    for job, like_jobs in zip((workload, *workload.other_jobs), jobs.like_jobs, strict=True):
        job_notes += _job_notes(design, job.parameters, jobs.steps[like_jobs[0]])
    yield from dict.fromkeys(job_notes)
    if workload.other_jobs:
        yield "unlike jobs meet only in the same kind of traffic here; one's all-to-all could also slow another's rings"
    for server in servers:
        if not server.scale_up_gbps:
            yield f"{server.id} has no scale_up_gbps, so traffic inside it is taken to need no time"
    if len(servers) > 1:
        yield "the servers differ, and a job goes at the pace of its slowest: give that one's workload.gpu_tflops"
    if workload.gpu_hour_price is None and prices.currency != "USD" and not prices.per_usd:
        yield f"the GPU-hour estimate is in US dollars, counted as 1 {prices.currency} each: set prices.per_usd"


def _job_notes(design: Design, parameters: int, step: TrainingStep) -> Iterator[str]:
    implied = dense_parameters(step.layers, step.hidden_size)
    if not step.expert and not 0.5 < implied / parameters < 2:
        size = large_count_text(implied)
        yield f"a dense model of this shape has about {size} parameters; for experts, set workload.expert_parallel"
    if step.expert:
        group_gpus = step.expert.experts.parallel
        domain_gpus = design.spec.fabric.host.server.scale_up_gpus
        if max(group_gpus, domain_gpus) % min(group_gpus, domain_gpus) and step.gpus > domain_gpus:
            yield (
                f"expert groups of {group_gpus} don't line up with scale-up domains of {domain_gpus}, and no GPU is "
                "left idle to align them: a group's smallest part of a domain sets its pace"
            )
    overlap = step.overlap_percent
    if 0 < overlap <= 1:
        yield f"overlap_percent: {overlap:g} means {overlap:g}%; for {overlap:.0%}, write {100 * overlap:g}"


def overlap_text(jobs: TrainingJobs) -> str:
    """Say how much of the jobs' communication hides behind compute."""
    percents = sorted({step.overlap_percent for step in jobs.steps})
    if percents == [0]:
        return "No communication runs while the GPUs compute."
    shares = " or ".join(f"{percent:g}%" for percent in percents)
    return f"Up to {shares} of communication runs while the GPUs compute."


def _assumptions(jobs: TrainingJobs, workload: Workload) -> Iterator[str]:
    step = jobs.steps[0]
    unstated = [key for key in ("layers", "hidden_size") if getattr(workload, key) is None]
    estimated = f" ({' and '.join(unstated)} estimated)" if unstated else ""
    model = "a mixture-of-experts transformer" if step.expert else "a dense transformer"
    yield f"The model is {model} of {step.layers} layers and hidden size {step.hidden_size:,}{estimated}."
    if step.expert:
        yield from _expert_assumptions(jobs, step.expert)
    parameter = "active parameter" if step.expert else "parameter"
    yield f"A step takes 6 FLOPs for each {parameter} and token, at {workload.gpu_tflops:g} TFLOPs a GPU."
    yield "The pipeline bubble, recomputation, stragglers and latency are left out, and GPU memory is not checked."
    yield f"Gradients take {counted(workload.gradient_bytes, 'byte')} and are reduced once a step; activations take 2."
    order = "tensor, expert, pipeline, then data" if step.expert else "tensor, pipeline, then data"
    placed = "on scale-up domains picked at random" if jobs.scattered else "in server order"
    if len(jobs.steps) == 1:
        yield f"Ranks count through {order}, {placed}, and no other job uses the network."
    else:
        yield f"Ranks count through {order}, {placed}, and each job has servers of its own in one tenant."
        yield "All jobs send the same kind of traffic at the same time; like jobs that drift apart would meet less."
    if step.expert:
        yield "The kinds of traffic take turns, each at the pace of the job's slowest pair; all-reduces are rings."
    else:
        yield "The three kinds of traffic take turns, each at the pace of its slowest pair; all-reduces are rings."
    yield overlap_text(jobs)
    yield f"Parts fail independently, at constant rates ({_failure_rate_sources(workload)}); link flaps are left out."
    yield "A failure stops the job only if it takes a server or a GPU's last path: routing repairs the rest in time."
    if jobs.design.spec.fabric.planes > 1:
        yield "The NICs move traffic to another plane without a restart; if not, server links and leaves stop the job."
    yield (
        f"A checkpoint stops training for {workload.checkpoint_s:g} s, "
        f"and a restart for {workload.restart_s:g} s with a spare at hand."
    )
    yield f"A month is {HOURS_A_MONTH} hours, and waiting is priced over its useful part."


def _expert_assumptions(jobs: TrainingJobs, step: ExpertStep) -> Iterator[str]:
    experts = step.experts
    limit = f", on at most {counted(experts.nodes_per_token, 'node')}" if experts.nodes_per_token else ""
    estimated = "" if jobs.workload.active_parameters else " (estimated)"
    yield (
        f"In {counted(step.layers, 'layer')} a token visits {experts.per_token} of {experts.count:,} experts{limit}; "
        f"it uses {large_count_text(experts.active_parameters)} parameters{estimated}."
    )
    if experts.skew > 1:
        yield f"One expert of each group gets {experts.skew:g} times the mean load, which slows only traffic."
    else:
        yield "All experts get the same load."
    yield (
        f"A GPU dispatches {step.tokens_per_call:,.0f} tokens at a time, at {counted(experts.dispatch_bytes, 'byte')} "
        f"a value, and sends {_FORWARDING_TEXT[jobs.forwarding(experts)]}."
    )


def _failure_rate_sources(workload: Workload) -> str:
    server = "yours" if workload.server_mtbf_hours else "Meta's RSC-1"
    link = "yours" if workload.link_mtbf_hours else "Alibaba's HPN"
    switch = "yours" if workload.switch_mtbf_hours else "Alibaba's HPN"
    return f"server {server}, link {link}, switch {switch}"
