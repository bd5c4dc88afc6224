"""One transport's design: its review, its hardware, and its workload before and after a failure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np

from fabricdesign.analysis import with_failures
from fabricdesign.checks import review
from fabricdesign.errors import InputError
from fabricdesign.model import LEAF, SPINE, Design, Fabric, Floats, Severity
from fabricdesign.report.result import verdict_text
from fabricdesign.simulate.training_jobs import JobBlockedError, TrainingJobs
from fabricdesign.simulation.scenario import Scenario
from fabricdesign.transports.packet_runs import CallRun, call_runs, run_count
from fabricdesign.transports.result import AfterFailure, Hardware, Timing, Transport, TransportResult
from fabricdesign.transports.timing import FlowTrials

MORE_QUEUE_PAIRS = 16
_WEIGHT_OF_HARD_RUN = 4
"""Congestion takes longer to play out, and a third tier may join all rails into one part."""


class WorkloadRun:
    """The workload on a design: in the flow model at once, and then as packets on other threads."""

    def __init__(self, design: Design, scenario: Scenario) -> None:
        self.jobs = TrainingJobs.of(design, scenario)
        self.blocked: str | None = None
        self.trials: FlowTrials | None = None
        self.runs: list[Future[CallRun]] = []
        try:
            self.trials = FlowTrials.of(self.jobs)
        except JobBlockedError as error:
            self.blocked = str(error)

    def timing(self, exchange: str | None) -> Timing | None:
        """Wait for the packets."""
        return self.trials.timing(exchange, [run.result() for run in self.runs]) if self.trials else None


def start_packets(pool: Executor, states: Sequence[WorkloadRun], exchange: str, all_million_hops: int) -> None:
    """Share out the packet-hops, and start the runs."""
    weights = {}
    for state in states:
        if state.trials and state.trials.on_network(exchange):
            design = state.jobs.design
            needs_more = state.trials.is_congested(exchange) or design.fabric.tier.max() > SPINE
            weights[state] = _WEIGHT_OF_HARD_RUN if needs_more else 1
    all_weight = sum(weight * run_count(state.jobs.design) for state, weight in weights.items())
    for state, weight in weights.items():
        million_hops = max(1, round(all_million_hops * weight / all_weight))
        state.runs = [pool.submit(run) for run in call_runs(state.jobs, exchange, million_hops)]


def failed_design(design: Design, transport: Transport, fail: Sequence[str]) -> Design | None:
    """Take out the parts that the user names, or else the first spine. Give None where there is none."""
    if not fail:
        spines = np.flatnonzero(design.fabric.tier == SPINE)
        return with_failures(design, [design.fabric.names[spines[0]]]) if len(spines) else None
    try:
        return with_failures(design, fail)
    except InputError as error:
        problems = (replace(problem, message=f"in {transport}, {problem.message}") for problem in error.problems)
        raise InputError(*problems) from None


def reviewed_column(column: TransportResult, jobs: TrainingJobs) -> TransportResult:
    """Fill in the review and the hardware."""
    reviewed = review(jobs.design)
    serious = (finding for finding in reviewed.findings if finding.severity is not Severity.NOTE and not finding.waiver)
    return replace(
        column,
        passed=reviewed.passed,
        verdict=verdict_text(reviewed),
        findings=tuple(dict.fromkeys(finding.rule for finding in serious)),
        hardware=_hardware(jobs),
    )


def with_what_ifs(column: TransportResult, intact: WorkloadRun) -> TransportResult:
    """Fill in the flow model's steps with the remedies that need no other hardware."""
    if not intact.trials:
        return column
    jobs = intact.jobs
    if column.transport is Transport.HASHED and jobs.load_balancer.queue_pairs < MORE_QUEUE_PAIRS:
        step_s = _step_s(jobs, replace(jobs.scenario, queue_pairs=MORE_QUEUE_PAIRS))
        column = replace(column, more_queue_pairs_step_s=step_s)
    if jobs.scattered:
        column = replace(column, packed_step_s=_step_s(jobs, replace(jobs.scenario, scattered=False)))
    return column


def _step_s(jobs: TrainingJobs, scenario: Scenario) -> float | None:
    """Give None where that makes too many flows to simulate, or the jobs can't run."""
    try:
        return FlowTrials.of(TrainingJobs.of(jobs.design, scenario, jobs.simulator)).mean_step_s()
    except (InputError, JobBlockedError):
        return None


def spine_share(intact: WorkloadRun, exchange: str | None) -> float | None:
    """Give the share of an exchange's bytes on the network that leave their leaf."""
    if not intact.trials or not intact.trials.on_network(exchange):
        return None
    jobs = intact.jobs
    traffic = next(traffic for traffic in jobs.traffic(0) if traffic.name == exchange)
    if not len(traffic.pairs):
        return None
    routed = jobs.simulator.routed(traffic.pairs, jobs.load_balancer.rail_local)
    return float(np.average(routed.distance > 0, weights=traffic.call_bytes[routed.pair]))


def _hardware(jobs: TrainingJobs) -> Hardware:
    design = jobs.design
    switches = design.fabric.switches
    return Hardware(
        switches=dict(Counter(switch.model.id for switch in switches)),
        systems=tuple(dict.fromkeys(switch.nos for switch in switches)),
        tiers=int(design.fabric.tier.max()),
        planes=design.spec.fabric.planes,
        nic=design.spec.fabric.host.nic.id,
        load_balancing=jobs.load_balancer.mode.value,
        queue_pairs=jobs.load_balancer.queue_pairs,
        cost=round(design.bom.cost, 2),
        estimated_prices=bool(design.bom.estimated),
        unpriced_lines=len(design.bom.unpriced),
        power_w=round(design.bom.power_w, 1),
    )


def after_failure(intact: Design, damaged: WorkloadRun, exchange: str | None) -> AfterFailure:
    design = damaged.jobs.design
    assert design.failed
    before_gbps = _uplink_gbps(intact.fabric)
    lost_gbps = before_gbps - _uplink_gbps(design.fabric)
    return AfterFailure(
        parts=design.failed.parts,
        uplink_share=float(lost_gbps.sum() / max(1, before_gbps.sum())),
        worst_leaf_share=float((lost_gbps / np.maximum(1, before_gbps)).max()),
        blocked=damaged.blocked,
        timing=damaged.timing(exchange),
    )


def _uplink_gbps(fabric: Fabric) -> Floats:
    """Give each device's capacity toward the spines, which only leaves have."""
    is_uplink = fabric.link_tier == LEAF
    return np.bincount(fabric.links.a, fabric.links.speed_gbps * is_uplink, len(fabric.devices)).astype(float)
