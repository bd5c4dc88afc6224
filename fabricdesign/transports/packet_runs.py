"""Runs one call of a workload as packets under each NIC model, within a fixed count of packet-hops."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fabricdesign.catalog.nic_models import NicModel, compared_nic_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import run_length
from fabricdesign.simulate.packets.options import PFC_ALONE, PacketOptions, nic_behavior
from fabricdesign.simulate.packets.result import WorkloadExtent
from fabricdesign.simulate.packets.study import PacketStudy
from fabricdesign.simulate.packets.summary import trial_figures
from fabricdesign.simulate.packets.trial import PacketPlan
from fabricdesign.simulate.packets.workload import WorkloadCall, WorkloadExperiment
from fabricdesign.simulate.training_jobs import TrainingJobs
from fabricdesign.transports.scaling import Slowdown

_HOPS_WITHIN_LEAF = 2
_COARSER_INTERVALS = 10
"""Nothing reads the timeline, and threads take turns at the end of each interval."""


@dataclass(frozen=True, kw_only=True)
class CallRun:
    """What is kept of a run."""

    nic_model: str | None
    extent: WorkloadExtent
    options: str
    slowdown: Slowdown
    last_ns: float
    crosses_spines: bool
    pauses: bool
    drops: int
    unfinished_pairs: int


def run_count(design: Design) -> int:
    """Count the runs of one call: one for each compared model of DCQCN, and one without it."""
    stated = nic_behavior(design, PacketOptions(), LoadBalancing.ECMP, math.inf).model
    return 1 + len(compared_nic_models(stated)) if stated else 1


def call_runs(jobs: TrainingJobs, exchange: str, million_hops: int) -> list[Callable[[], CallRun]]:
    """Prepare the runs, each of so many packet-hops, which any thread may then make."""
    options = PacketOptions(exchange=exchange, packet_hops=million_hops * 10**6)
    typed = f"--packets --traffic workload --exchange {exchange} --packet-hops {million_hops}"
    scenario = jobs.scenario
    if jobs.design.fabric.protocol == "infiniband" and jobs.load_balancer.mode == LoadBalancing.SPRAY:
        # With no paths or rates of their own, more queue pairs would only slow the simulator.
        scenario = replace(scenario, queue_pairs=1)
        typed += " --queue-pairs 1"
    experiment = WorkloadExperiment(jobs.design, scenario, options, jobs.simulator)
    study = PacketStudy(experiment, options)
    plan = study.plan(0)
    call = experiment.workload.call(0)
    flow_model_ns = call.flow_model_ns(plan)
    run = partial(_run, call, flow_model_ns, options, study.seed(0))

    stated = plan.nics.model
    if stated is None:
        return [partial(run, plan, typed)]
    runs: list[Callable[[], CallRun]] = [partial(run, plan, typed)]
    for model in (*compared_nic_models(stated)[1:], None):
        runs.append(partial(run, _under(plan, model), f"{typed} --nic-model {model.id if model else PFC_ALONE}"))
    return runs


def _under(plan: PacketPlan, model: NicModel | None) -> PacketPlan:
    cut = replace(plan.cut, setup=replace(plan.cut.setup, nic_model=model))
    return replace(plan, nics=replace(plan.nics, model=model), cut=cut)


def _run(
    call: WorkloadCall, flow_model_ns: dict[int, float], options: PacketOptions, seed: int, plan: PacketPlan, typed: str
) -> CallRun:
    length = run_length(plan.cut.setup, options)
    trial = plan.run(replace(length, interval_ns=length.interval_ns * _COARSER_INTERVALS), seed)
    completion_ns = np.minimum(trial.completion_ns, trial.run.duration_ns)
    times = call.times(trial, flow_model_ns)
    model = plan.nics.model
    return CallRun(
        nic_model=model.id if model else None,
        extent=call.extent,
        options=typed,
        slowdown=Slowdown(
            packets_s=times.packets_us / 1e6,
            flow_model_s=times.flow_model_us / 1e6,
            round_trip_s=times.round_trip_us / 1e6,
            size_share=call.extent.size_share,
            has_dcqcn=model is not None,
        ),
        last_ns=float(completion_ns.max()),
        crosses_spines=bool(plan.cut.setup.flows.hops.max() > _HOPS_WITHIN_LEAF),
        pauses=trial_figures(trial).first_pause_us is not None,
        drops=int(trial.run.links.drops.sum()),
        unfinished_pairs=int(np.isinf(trial.completion_ns).sum()),
    )
