"""How long a training step takes, and how much of it the GPUs wait on the network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.intent.schema import Workload
from fabricdesign.model import Design, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulate.training_result import Exchange, StepTime
from fabricdesign.simulate.transformer import TrainingStep
from fabricdesign.simulation import traffic
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.goodput import bus_factor, goodput
from fabricdesign.simulation.gpus import NO_LINK, jobs
from fabricdesign.simulation.scenario import FLOWS_IN_ALL_TRIALS, MOST_FLOWS, MOST_TRIALS, Scenario

_LEAST_TRIALS = 3
_GIGABITS_PER_BYTE = 8e-9
# A trial draws its placement and its paths from separate random streams, so that neither changes the other.
_PLACEMENT_STREAM = 0
_PATHS_STREAM = 1


class JobBlockedError(Exception):
    """The job can't run on this fabric. The text says why."""


@dataclass(frozen=True, kw_only=True)
class _Demand:
    """What one kind of parallelism must move in a step."""

    name: str
    size_bytes: float
    network_pairs: traffic.Pairs
    bytes_per_pair: float
    scale_up_bytes: float


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    """A workload's step on a design, with ranks that count through tensor first, then pipeline, then data."""

    design: Design
    scenario: Scenario
    simulator: FlowSimulator
    load_balancer: LoadBalancer
    step: TrainingStep

    def placement(self, trial: int) -> Ints:
        """Give the GPU of each rank, in the largest tenant."""
        random = np.random.default_rng([self.scenario.seed, trial, _PLACEMENT_STREAM])
        largest_tenant = max(jobs(self.simulator.gpus, None, self.scenario.scattered, random), key=len)
        if len(largest_tenant) < self.step.gpus:
            raise JobBlockedError(_too_few_gpus_text(self.step, len(largest_tenant)))
        return largest_tenant[: self.step.gpus]

    def step_time(self, workload: Workload) -> StepTime:
        """Simulate the step's communication in several trials. Raises `JobBlockedError` if it can't finish."""
        trials = [self._run_trial(trial) for trial in range(self._trial_count())]
        return _summarize(trials, self.step.compute_s, workload)

    def _trial_count(self) -> int:
        pairs = sum(len(demand.network_pairs) for demand in self._demands(self.placement(0)))
        flows = pairs * self.simulator.gpus.planes * self.load_balancer.flows_per_plane
        if flows > MOST_FLOWS:
            message = f"the workload makes {flows:,} flows, and the most is {MOST_FLOWS:,}"
            raise InputError.at(("--queue-pairs",), message, "use fewer")
        return self.scenario.trials or int(np.clip(FLOWS_IN_ALL_TRIALS // max(1, flows), _LEAST_TRIALS, MOST_TRIALS))

    def _run_trial(self, trial: int) -> list[Exchange]:
        placement = self.placement(trial)
        self._refuse_cut_off_servers(placement)
        random = np.random.default_rng([self.scenario.seed, trial, _PATHS_STREAM])
        scale_up_gbps = float(self.simulator.gpus.scale_up_gbps[placement].min())
        return [self._exchange(demand, scale_up_gbps, random) for demand in self._demands(placement)]

    def _refuse_cut_off_servers(self, placement: Ints) -> None:
        gpus = self.simulator.gpus
        linked_servers = gpus.server[(gpus.link != NO_LINK).any(axis=1)]
        cut_off = np.setdiff1d(gpus.server[placement], linked_servers)
        if not len(cut_off):
            return
        reason = f"{self.design.fabric.names[cut_off[0]]} is cut off"
        if len(cut_off) > 1:
            reason += f", like {len(cut_off) - 1:,} more of its servers"
        raise JobBlockedError(reason)

    def _demands(self, placement: Ints) -> Iterator[_Demand]:
        step = self.step
        rank = np.arange(len(placement))
        if step.tensor > 1:
            yield self._all_reduce("tensor", step.tensor_bytes, placement, rank // step.tensor)
        if step.pipeline > 1:
            yield self._between_stages(placement)
        if step.data > 1:
            yield self._all_reduce("data", step.data_bytes, placement, rank % (step.tensor * step.pipeline))

    def _all_reduce(self, name: str, size_bytes: float, placement: Ints, group_by_rank: Ints) -> _Demand:
        gpus = self.simulator.gpus
        ranks_in_group = int((group_by_rank == 0).sum())
        sent_bytes = size_bytes * bus_factor("all-reduce", ranks_in_group)
        # A group runs a ring for each GPU that it has in a scale-up domain. Its rings share its data, and the group
        # with the fewest sets the pace.
        rings = np.bincount(distinct_rows(group_by_rank, gpus.domain[placement])[1])
        return _Demand(
            name=name,
            size_bytes=size_bytes,
            network_pairs=traffic.rings(gpus, placement, group_by_rank).on_network(gpus),
            bytes_per_pair=sent_bytes / int(rings.min()),
            scale_up_bytes=sent_bytes if rings.max() > 1 else 0,
        )

    def _between_stages(self, placement: Ints) -> _Demand:
        gpus = self.simulator.gpus
        step = self.step
        stages = placement.reshape(step.data, step.pipeline, step.tensor)
        earlier = stages[:, :-1].ravel()
        later = stages[:, 1:].ravel()
        # In a full pipeline, activations go forward while gradients come back.
        pairs = traffic.Pairs(np.append(earlier, later), np.append(later, earlier))
        senders_within_domain = pairs.source[gpus.domain[pairs.source] == gpus.domain[pairs.destination]]
        most_neighbors_in_domain = int(np.bincount(senders_within_domain).max(initial=0))
        return _Demand(
            name="pipeline",
            size_bytes=step.pipeline_bytes,
            network_pairs=pairs.on_network(gpus),
            bytes_per_pair=step.pipeline_bytes,
            scale_up_bytes=step.pipeline_bytes * most_neighbors_in_domain,
        )

    def _exchange(self, demand: _Demand, scale_up_gbps: float, random: np.random.Generator) -> Exchange:
        """Time one demand, at the pace of its slowest pair."""
        scale_up_s = demand.scale_up_bytes * _GIGABITS_PER_BYTE / scale_up_gbps
        network_s = line_rate_s = 0.0
        if len(demand.network_pairs):
            trial = self.simulator.deliver(demand.network_pairs, self.load_balancer, random)
            if trial.stranded_pairs:
                pairs = f"{trial.stranded_pairs:,} of its {trial.pairs:,} {demand.name}-parallel pairs"
                raise JobBlockedError(f"{pairs} have no path")
            wire_gigabits = demand.bytes_per_pair * _GIGABITS_PER_BYTE / goodput(self.design.gpu_network).configured
            network_s = wire_gigabits / trial.slowest_pair_gbps
            line_rate_s = wire_gigabits / float(self.simulator.ideal_gbps(demand.network_pairs).min())
        return Exchange(
            name=demand.name,
            size_bytes=demand.size_bytes,
            network_s=network_s,
            line_rate_s=line_rate_s,
            scale_up_s=scale_up_s,
            time_s=max(network_s, scale_up_s),
        )


def _too_few_gpus_text(step: TrainingStep, built_gpus: int) -> str:
    """Explain that the workload counts on GPUs that are retired, or that `grow_to` has yet to bring."""
    copies = built_gpus // (step.tensor * step.pipeline)
    fix = f"set workload.data_parallel: {copies}, or raise gpus" if copies else "raise gpus"
    return f"it takes {step.gpus:,} GPUs, and {built_gpus:,} are in service for it; {fix}"


def _mean_exchange(trials: tuple[Exchange, ...]) -> Exchange:
    times_s = [(exchange.network_s, exchange.line_rate_s, exchange.scale_up_s) for exchange in trials]
    network_s, line_rate_s, scale_up_s = np.mean(times_s, axis=0).tolist()
    return Exchange(
        name=trials[0].name,
        size_bytes=trials[0].size_bytes,
        network_s=network_s,
        line_rate_s=line_rate_s,
        scale_up_s=scale_up_s,
        time_s=max(network_s, scale_up_s),
    )


def _summarize(trials: list[list[Exchange]], compute_s: float, workload: Workload) -> StepTime:
    def step_s(exchange_times_s: Iterable[float]) -> float:
        communication_s = sum(exchange_times_s)
        hidden_s = min(workload.overlap_percent / 100 * communication_s, compute_s)
        return compute_s + communication_s - hidden_s

    # Each trial's step: as simulated, with every flow at line rate, and with an infinitely fast network.
    simulated_s = np.array([step_s(exchange.time_s for exchange in trial) for trial in trials])
    at_line_rate_s = np.array(
        [step_s(max(exchange.line_rate_s, exchange.scale_up_s) for exchange in trial) for trial in trials]
    )
    without_network_s = np.array([step_s(exchange.scale_up_s for exchange in trial) for trial in trials])
    wait_shares = 1 - without_network_s / simulated_s
    time_s = float(simulated_s.mean())
    return StepTime(
        trials=len(trials),
        time_s=time_s,
        compute_s=compute_s,
        overlap_percent=workload.overlap_percent,
        exchanges=tuple(_mean_exchange(of_one_kind) for of_one_kind in zip(*trials, strict=True)),
        tflops_per_gpu=workload.gpu_tflops * compute_s / time_s,
        wait_share=float(1 - without_network_s.mean() / time_s),
        wait_share_range=(float(wait_shares.min()), float(wait_shares.max())),
        line_rate_wait_share=float(1 - without_network_s.mean() / at_line_rate_s.mean()),
    )
