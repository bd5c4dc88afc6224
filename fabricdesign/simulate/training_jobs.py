"""Places a workload's jobs on a design, and gives their traffic to whichever model is to time it.

Where jobs are scattered, ranks follow the random order of the scale-up domains. A scheduler that sorts a job's servers
does better.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.intent.experts import Experts
from fabricdesign.intent.schema import Workload
from fabricdesign.intent.workload import assign_tenants, job_degrees, most_copies
from fabricdesign.model import Design, Floats, Ints
from fabricdesign.records import dataclass
from fabricdesign.simulate.expert_traffic import Forwarding
from fabricdesign.simulate.training_traffic import ALL_TO_ALLS, EXCHANGES, Demand, PlacedJob
from fabricdesign.simulate.transformer import TrainingStep, step_of
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.gpus import NO_LINK, jobs
from fabricdesign.simulation.scenario import Scenario, load_balancer
from fabricdesign.simulation.traffic import Pairs, joined
from fabricdesign.units import ceil_div

# A trial draws from separate random streams, so that none changes another.
_PLACEMENT_STREAM = 0
PATHS_STREAM = 1
_HOT_EXPERT_STREAM = 2


class JobBlockedError(Exception):
    """A job can't run on this fabric. The text says why."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ExchangeTraffic:
    """One kind of exchange, for all jobs together. The arrays have an entry for each pair."""

    name: str
    """One of `EXCHANGES`."""
    pairs: Pairs
    """The GPUs whose NICs send and receive, after any rail-local hand-over. Empty if scale-up links carry it all."""
    job: Ints
    """The pair's job, as an index of `TrainingJobs.steps`."""
    call_bytes: Floats
    """The pair's payload in one collective call."""
    demands: Mapping[int, Demand]
    """For each job that has this exchange, its `calls` in a step and its time on scale-up links."""


@dataclass(frozen=True, kw_only=True)
class TrainingJobs:
    """The jobs of a design's workload, under one scenario."""

    design: Design
    workload: Workload
    scenario: Scenario
    simulator: FlowSimulator
    load_balancer: LoadBalancer
    steps: tuple[TrainingStep, ...]
    """One for each running job."""
    like_jobs: tuple[range, ...]
    """The indexes of the workload's own jobs, and then of those of each entry in its `other_jobs`."""

    @classmethod
    def of(cls, design: Design, scenario: Scenario, simulator: FlowSimulator | None = None) -> TrainingJobs:
        """Take the jobs from the intent. The scenario sets only load balancing, placement, trials and seed."""
        workload = design.intent.workload
        if not workload:
            raise InputError.at(("workload",), "is missing", "add it, with parameters, tokens_per_step and gpu_tflops")
        steps: list[TrainingStep] = []
        like_jobs = []
        for job in (workload, *workload.other_jobs):
            tensor = job_degrees(job, design.spec.fabric.host.server.gpus).tensor
            like_jobs.append(range(len(steps), len(steps) + job.jobs))
            steps += [step_of(job.model_copy(update={"tensor_parallel": tensor}))] * job.jobs
        return cls(
            design=design,
            workload=workload,
            scenario=scenario,
            simulator=simulator or FlowSimulator.of(design),
            load_balancer=load_balancer(design, replace(scenario, traffic="all-reduce"))[0],
            steps=tuple(steps),
            like_jobs=tuple(like_jobs),
        )

    @property
    def scattered(self) -> bool:
        if self.scenario.scattered is None:
            return self.workload.placement == "scattered"
        return self.scenario.scattered

    def forwarding(self, experts: Experts) -> Forwarding:
        """Settle how tokens reach their experts. DeepEP keeps to its rail on any fabric, unless told not to."""
        if experts.token_copies == "per-node":
            return Forwarding.PER_GPU if self.scenario.rail_local is False else Forwarding.PER_NODE
        all_to_all = load_balancer(self.design, replace(self.scenario, traffic="all-to-all"))[0]
        return Forwarding.PER_EXPERT_ON_RAIL if all_to_all.rail_local else Forwarding.PER_EXPERT

    def placements(self, trial: int) -> list[Ints]:
        """Give the GPU of each rank of each job. A job takes whole servers, all in one tenant."""
        server_gpus = self.design.spec.fabric.host.server.gpus
        random = np.random.default_rng([self.scenario.seed, trial, _PLACEMENT_STREAM])
        free_gpus = jobs(self.simulator.gpus, None, self.scattered, random)
        tenant_servers = [len(gpus) // server_gpus for gpus in free_gpus]
        job_servers = [ceil_div(step.gpus, server_gpus) for step in self.steps]
        tenants = assign_tenants(job_servers, tenant_servers)
        if tenants is None:
            raise JobBlockedError(self._too_few_gpus_text(tenant_servers))
        placements = []
        for step, servers, tenant in zip(self.steps, job_servers, tenants, strict=True):
            placements.append(free_gpus[tenant][: step.gpus])
            free_gpus[tenant] = free_gpus[tenant][servers * server_gpus :]
        return placements

    def traffic(self, trial: int) -> list[ExchangeTraffic]:
        """Give each kind of exchange in a trial. Raises `JobBlockedError` if a job lacks servers."""
        placements = self.placements(trial)
        self._refuse_cut_off_servers(np.concatenate(placements))
        random = np.random.default_rng([self.scenario.seed, trial, _HOT_EXPERT_STREAM])
        demands_by_name: dict[str, dict[int, Demand]] = {name: {} for name in EXCHANGES}
        for job, (step, placement) in enumerate(zip(self.steps, placements, strict=True)):
            placed = PlacedJob(self.simulator.gpus, step, placement)
            demands = list(placed.dense_demands())
            if step.expert:
                demands += placed.expert_demands(step.expert, self.forwarding(step.expert.experts), random)
            for demand in demands:
                demands_by_name[demand.name][job] = demand
        return [self._together(name, demands) for name, demands in demands_by_name.items() if demands]

    def step_s(self, job: int, traffic: Sequence[ExchangeTraffic], call_s: Mapping[str, float]) -> float:
        """Give a job's step time from how long one call of each exchange takes on the network, by name.

        `call_s` must have every exchange in which the job has pairs.
        """
        communication_s = 0.0
        for exchange in traffic:
            if demand := exchange.demands.get(job):
                network_s = demand.calls * call_s[exchange.name] if len(demand.network_pairs) else 0.0
                communication_s += max(network_s, demand.scale_up_s)
        return self.steps[job].time_s(communication_s)

    def refuse_stranded_pairs(self, traffic: ExchangeTraffic) -> None:
        """Raise `JobBlockedError` if a pair of this exchange has no path."""
        routed = self.simulator.routed(traffic.pairs, self.load_balancer.rail_local)
        stranded = int((np.bincount(routed.pair, minlength=len(traffic.pairs)) == 0).sum())
        if stranded:
            whose = "its" if len(self.steps) == 1 else "the jobs'"
            kind = "expert" if traffic.name in ALL_TO_ALLS else traffic.name
            raise JobBlockedError(f"{stranded:,} of {whose} {len(traffic.pairs):,} {kind}-parallel pairs have no path")

    def _together(self, name: str, demands: dict[int, Demand]) -> ExchangeTraffic:
        gpus = self.simulator.gpus
        pairs = joined([demand.network_pairs for demand in demands.values()])
        if self.load_balancer.rail_local:
            pairs = Pairs(gpus.on_rail(pairs.source, gpus.rail[pairs.destination]), pairs.destination)
        return ExchangeTraffic(
            name=name,
            pairs=pairs,
            job=np.repeat(list(demands), [len(demand.network_pairs) for demand in demands.values()]),
            call_bytes=np.concatenate([demand.pair_bytes / demand.calls for demand in demands.values()]),
            demands=demands,
        )

    def _refuse_cut_off_servers(self, placement: Ints) -> None:
        gpus = self.simulator.gpus
        linked_servers = gpus.server[(gpus.link != NO_LINK).any(axis=1)]
        cut_off = np.setdiff1d(gpus.server[placement], linked_servers)
        if not len(cut_off):
            return
        reason = f"{self.design.fabric.names[cut_off[0]]} is cut off"
        if len(cut_off) > 1:
            whose = "its" if len(self.steps) == 1 else "the jobs'"
            reason += f", like {len(cut_off) - 1:,} more of {whose} servers"
        raise JobBlockedError(reason)

    def _too_few_gpus_text(self, tenant_servers: list[int]) -> str:
        """Explain that the workload counts on GPUs that are retired, or that `grow_to` has yet to bring."""
        server_gpus = self.design.spec.fabric.host.server.gpus
        copies = most_copies(self.workload, tenant_servers, server_gpus)
        fix = f"set workload.data_parallel: {copies}, or raise gpus" if copies else "raise gpus"
        needed_gpus = sum(step.gpus for step in self.steps)
        if len(self.steps) > 1:
            built_gpus = sum(tenant_servers) * server_gpus
            return f"the jobs take {needed_gpus:,} GPUs, and don't fit the {built_gpus:,} in service; {fix}"
        return f"it takes {needed_gpus:,} GPUs, and {max(tenant_servers) * server_gpus:,} are in service for it; {fix}"
