"""One call of a workload's exchange as packets, with all jobs together, cut down to what can be afforded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Design, Ints
from fabricdesign.model.columns import take
from fabricdesign.model.congestion import DEEPEP_PEER_TOKENS, NCCL_PEER_BYTES, NCCL_RING_BYTES
from fabricdesign.records import dataclass
from fabricdesign.simulate.exchange_time import network_times_s
from fabricdesign.simulate.packets.messages import Messages
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.parts import Parts, independent_parts
from fabricdesign.simulate.packets.result import CallTimes, WorkloadExtent
from fabricdesign.simulate.packets.trial import PacketPlan, PacketTrial
from fabricdesign.simulate.step_time import trial_exchanges
from fabricdesign.simulate.training_jobs import ExchangeTraffic, JobBlockedError, TrainingJobs
from fabricdesign.simulate.training_result import Exchange
from fabricdesign.simulate.training_traffic import ALL_TO_ALLS, GIGABITS_PER_BYTE
from fabricdesign.simulate.transformer import TrainingStep
from fabricdesign.simulation.delivery import Flows, FlowSimulator
from fabricdesign.simulation.experiment import Experiment
from fabricdesign.simulation.fair_rates import UNUSED
from fabricdesign.simulation.goodput import goodput
from fabricdesign.simulation.packets.setup import NO_LINK
from fabricdesign.simulation.scenario import Scenario
from fabricdesign.simulation.traffic import Pairs

USUAL_PACKET_HOPS = 250_000_000
_LEAST_SAMPLE_PAIRS = 256
"""Small parts are added until there are so many pairs, even at the cost of shorter messages, so that some collide."""


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkloadCall:
    """The pairs of one call that are to be run."""

    messages: Messages
    job: Ints
    """The job of each pair."""
    job_gpus: tuple[int, ...]
    """The size of each job."""
    extent: WorkloadExtent

    def flow_model_ns(self, plan: PacketPlan) -> dict[int, float]:
        """Time each job's messages in the flow model, on the paths that a plan of this call has given them."""
        setup = plan.cut.setup
        if setup.adaptive:
            flows = plan.simulator.flows(self.messages.pairs, plan.balancer, np.random.default_rng(0))
        else:
            gbps = plan.simulator.routes.gbps[plan.cut.hop].astype(float)
            paths = np.where(setup.flows.path == NO_LINK, UNUSED, setup.flows.path).T
            flows = Flows(gbps, np.arange(len(gbps)), paths, plan.cut.pair)
        gigabits = self.messages.size_bytes * GIGABITS_PER_BYTE * setup.packet_bytes / setup.payload_bytes
        times_s = network_times_s(self.extent.exchange, flows, gigabits, self.job)
        return {job: time_s * 1e9 for job, time_s in times_s.items()}

    def times(self, trial: PacketTrial, flow_model_ns: Mapping[int, float]) -> CallTimes:
        """Set a run of this call beside the flow model's times for it."""
        completion_ns = np.minimum(trial.completion_ns, trial.run.duration_ns)
        packets_ns = [completion_ns[self.job == job].max() for job in flow_model_ns]
        gpus = [self.job_gpus[job] for job in flow_model_ns]
        return CallTimes(
            packets_us=float(np.average(packets_ns, weights=gpus)) / 1000,
            flow_model_us=float(np.average(list(flow_model_ns.values()), weights=gpus)) / 1000,
            round_trip_us=float(trial.plan.cut.setup.round_trip_ns.max()) / 1000,
        )


def main_exchange(jobs: Iterable[tuple[TrainingStep, Sequence[Exchange]]]) -> str | None:
    """Name the exchange in which these jobs spend most GPU-hours on the network, if any uses it."""
    busy_gpus: dict[str, float] = {}
    for step, exchanges in jobs:
        step_s = step.time_s(sum(exchange.time_s for exchange in exchanges))
        for exchange in exchanges:
            if exchange.network_s:
                busy_gpus[exchange.name] = busy_gpus.get(exchange.name, 0) + step.gpus * exchange.network_s / step_s
    return max(busy_gpus, key=busy_gpus.__getitem__, default=None)


class WorkloadTraffic:
    """An exchange of the intent's workload: that which the options name, or else the longest on the network."""

    def __init__(self, jobs: TrainingJobs, options: PacketOptions) -> None:
        self.jobs = jobs
        self._packet_hops = options.packet_hops or USUAL_PACKET_HOPS
        try:
            on_network = [traffic.name for traffic in jobs.traffic(0) if len(traffic.pairs)]
            if not on_network:
                message = "keeps all its traffic within scale-up domains, so nothing crosses the network"
                raise InputError.at(("workload",), message, "give it more GPUs")
            self.exchange = (
                options.exchange
                or main_exchange(zip(jobs.steps, trial_exchanges(jobs, 0), strict=True))
                or on_network[0]
            )
            if self.exchange not in on_network:
                message = f"the workload sends no {self.exchange} traffic over the network"
                raise InputError.at(("--exchange",), message, f"use {' or '.join(on_network)}")
            jobs.refuse_stranded_pairs(self._traffic(0))
        except JobBlockedError as error:
            raise InputError.at((), f"the workload can't run: {error}", "") from None

    def pairs(self, trial: int) -> Pairs:
        """List all the pairs of the exchange."""
        return self._traffic(trial).pairs

    def call(self, trial: int) -> WorkloadCall:
        """Take as many independent parts as the packet-hops allow, or else the busiest, with shorter messages."""
        jobs = self.jobs
        traffic = self._traffic(trial)
        payload_bytes = goodput(jobs.design.gpu_network).rdma_mtu
        parts = independent_parts(jobs.simulator, traffic.pairs, traffic.call_bytes, jobs.load_balancer.rail_local)
        chosen = _chosen_parts(parts, self._packet_hops * payload_bytes)
        kept = np.isin(parts.of_pair, chosen)

        call_bytes = traffic.call_bytes[kept]
        size_share = min(1, self._packet_hops * payload_bytes / float(parts.byte_hops[chosen].sum()))
        size_bytes = call_bytes * size_share
        if size_share < 1:
            # In whole packets for each queue pair, or else the padding of the last would count as a slowdown.
            grain_bytes = payload_bytes * jobs.load_balancer.queue_pairs * jobs.simulator.gpus.planes
            size_bytes = np.minimum(call_bytes, np.maximum(1, np.round(size_bytes / grain_bytes)) * grain_bytes)
        pairs = take(traffic.pairs, kept)
        software, window_bytes = self._software(traffic)
        return WorkloadCall(
            messages=Messages(pairs=pairs, size_bytes=size_bytes, pair_window_bytes=window_bytes),
            job=traffic.job[kept],
            job_gpus=tuple(step.gpus for step in jobs.steps),
            extent=WorkloadExtent(
                exchange=self.exchange,
                software=software,
                parts=len(chosen),
                all_parts=len(parts),
                pairs=len(pairs),
                all_pairs=len(traffic.pairs),
                gpus=len(np.union1d(pairs.source, pairs.destination)),
                rails=tuple(np.unique(jobs.simulator.gpus.rail[np.append(pairs.source, pairs.destination)]).tolist()),
                call_bytes=math.ceil(call_bytes.max()),
                size_share=float(size_bytes.sum() / call_bytes.sum()),
            ),
        )

    def _traffic(self, trial: int) -> ExchangeTraffic:
        return next(traffic for traffic in self.jobs.traffic(trial) if traffic.name == self.exchange)

    def _software(self, traffic: ExchangeTraffic) -> tuple[str, float]:
        """Name the library of the job that sends most, and give what it keeps in flight for a pair."""
        expert = self.jobs.steps[int(np.bincount(traffic.job, traffic.call_bytes).argmax())].expert
        if traffic.name in ALL_TO_ALLS and expert and expert.experts.token_copies == "per-node":
            token_bytes = expert.dispatch_token_bytes if traffic.name == "dispatch" else expert.combine_token_bytes
            return "DeepEP", DEEPEP_PEER_TOKENS * token_bytes
        return "NCCL", NCCL_PEER_BYTES if traffic.name in (*ALL_TO_ALLS, "pipeline") else NCCL_RING_BYTES


class WorkloadExperiment(Experiment):
    """An experiment whose traffic is an exchange of the intent's workload, placed as the workload says."""

    def __init__(
        self, design: Design, scenario: Scenario, options: PacketOptions, simulator: FlowSimulator | None = None
    ) -> None:
        jobs = TrainingJobs.of(design, scenario, simulator)
        self.workload = WorkloadTraffic(jobs, options)
        super().__init__(design, replace(scenario, traffic="workload", scattered=jobs.scattered), jobs.simulator)
        self.jobs = jobs.placements(0)

    def pairs(self, trial_number: int) -> Pairs:
        return self.workload.pairs(trial_number)


def _chosen_parts(parts: Parts, most_byte_hops: float) -> Ints:
    """Choose parts: the busiest first, then those with the longest paths."""
    pairs = np.bincount(parts.of_pair)
    busiest = (parts.busiest_ns / parts.busiest_ns.max()).round(6)
    order = np.lexsort((-(parts.byte_hops / pairs).round(), -busiest))
    affordable = int((np.cumsum(parts.byte_hops[order]) <= most_byte_hops).sum())
    needed = int(np.searchsorted(np.cumsum(pairs[order]), _LEAST_SAMPLE_PAIRS)) + 1
    return order[: max(affordable, needed)]
