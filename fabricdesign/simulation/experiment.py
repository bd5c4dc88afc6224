"""Runs a scenario's trials and sums them up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Design, Floats, Ints
from fabricdesign.simulation import traffic
from fabricdesign.simulation.all_to_all import AllToAll
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer, Trial
from fabricdesign.simulation.goodput import Collective, Goodput, bus_factor, goodput
from fabricdesign.simulation.gpus import jobs
from fabricdesign.simulation.matrix import read_matrix
from fabricdesign.simulation.scenario import FLOWS_IN_ALL_TRIALS, MOST_FLOWS, MOST_TRIALS, Scenario, load_balancer

_MOST_LISTED_FLOWS = 300_000
_HOT_LINKS = 5


@dataclass(frozen=True)
class HotLink:
    source: str
    destination: str
    flows: int
    offered: float


@dataclass(frozen=True)
class Simulation:
    """Figures are means over the trials; the counts and the hottest links are the first trial's."""

    scenario: Scenario
    load_balancer: LoadBalancer
    notes: tuple[str, ...]
    jobs: int
    gpus: int
    aggregated: bool
    trials: int
    pairs: int
    flows: int
    stranded_pairs: int
    gbps: float
    mean: float
    mean_range: tuple[float, float]
    median: float
    slowest: float
    hottest: tuple[HotLink, ...]
    goodput: Goodput
    collective: Collective | None
    """The largest job's, at the pace of the slowest pair in any job. None where it can't finish."""


class Experiment:
    """A scenario on a design. The same seed places the same traffic, whatever has failed and however it is steered."""

    def __init__(self, design: Design, scenario: Scenario, simulator: FlowSimulator | None = None) -> None:
        self.design, self.scenario, self.simulator = design, scenario, simulator or FlowSimulator.of(design)
        self.load_balancer, self.notes = load_balancer(design, scenario)
        self.jobs = self._jobs(self._random(0, 0))
        flows = sum(len(job) ** 2 for job in self.jobs) * self.simulator.gpus.planes * self.load_balancer.queue_pairs
        self.aggregated = scenario.traffic == "all-to-all" and flows > _MOST_LISTED_FLOWS
        if design.failed and self.load_balancer.mode == "spray":
            self.notes.append("after a failure, the figures for spraying are upper bounds")
        elif design.failed and self.aggregated:
            figures = "all three figures" if self.load_balancer.mode == "destination" else "the mean and median"
            self.notes.append(f"after a failure, {figures} of an aggregated all-to-all are upper bounds")

    @cached_property
    def uses_network(self) -> bool:
        return any(np.ptp(self.simulator.gpus.domain[job]) for job in self.jobs)

    @cached_property
    def _matrix(self) -> traffic.Pairs:
        assert self.scenario.matrix
        return read_matrix(self.scenario.matrix, self.simulator.fabric, self.simulator.gpus)

    def _random(self, trial: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.scenario.seed, trial, stream])

    def _jobs(self, random: np.random.Generator) -> list[Ints]:
        return jobs(self.simulator.gpus, self.scenario.gpus, self.scenario.scattered, random)

    def _pairs(self, trial: int) -> traffic.Pairs:
        random, gpus, scenario = self._random(trial, 0), self.simulator.gpus, self.scenario
        if scenario.matrix:
            return self._matrix
        senders = scenario.senders or self.design.intent.lossless.incast
        pattern: dict[str, Callable[[Ints], traffic.Pairs]] = {
            "permutation": lambda job: traffic.permutation(job, random),
            "all-reduce": lambda job: traffic.rings(gpus, job, 0 * job),
            "all-to-all": traffic.all_to_all,
            "incast": lambda job: traffic.incast(gpus, job, senders, random),
        }
        pairs = traffic.joined(map(pattern[scenario.traffic], self._jobs(random))).on_network(gpus)
        if scenario.traffic != "all-to-all":
            return pairs
        # Every pair has the same amount to send. Unbounded, those within a leaf would fill what the others can't use.
        return replace(pairs, wanted_gbps=self.simulator.ideal_gbps(pairs))

    def trials(self) -> Iterator[Trial]:
        """Without end."""
        if not self.uses_network:
            message = "each job fits one scale-up domain, so nothing crosses the network"
            raise InputError.at(("--gpus",) if self.scenario.gpus else (), message, "simulate more GPUs")
        counted = None
        for trial in range(2**31):
            if self.aggregated:
                if counted is None or self.scenario.scattered:
                    counted = AllToAll(self.simulator, self._jobs(self._random(trial, 0)), self.load_balancer)
                yield counted.trial(self._random(trial, 1))
                continue
            pairs = self._pairs(trial)
            if (flows := len(pairs) * self.simulator.gpus.planes * self.load_balancer.flows_per_plane) > MOST_FLOWS:
                message = f"that makes {flows:,} flows, and the most is {MOST_FLOWS:,}"
                raise InputError.at(("--queue-pairs",), message, "use fewer, or a smaller job with --gpus")
            yield self.simulator.deliver(pairs, self.load_balancer, self._random(trial, 1))

    def even_slowest(self, mode: str) -> float:
        """The slowest flow's efficiency, were there countless flows. Pairs with no path are left out."""
        own = replace(self.load_balancer, mode=mode)
        if self.aggregated:
            offered = AllToAll(self.simulator, self.jobs, own).even_offered()
        else:
            offered = self.simulator.even_offered(self._pairs(0), own)
        return 1 / max(1, float(offered.max(initial=0)))

    def run(self, flows_in_all_trials: int = FLOWS_IN_ALL_TRIALS) -> Simulation:
        trials = self.trials()
        first = next(trials)
        work = len(self.simulator.routes.gbps) // 8 if self.aggregated else first.flows
        count = self.scenario.trials or int(np.clip(flows_in_all_trials // max(1, work), 1, MOST_TRIALS))
        figures: Floats = np.array(
            [
                (own.gbps, own.mean, own.median, own.slowest, own.slowest_pair_gbps)
                for own in chain([first], islice(trials, count - 1))
            ]
        )
        gbps, mean, median, slowest, pair_gbps = figures.mean(axis=0).tolist()
        payload = goodput(self.design.gpu_network)
        return Simulation(
            self.scenario,
            self.load_balancer,
            tuple(self.notes),
            len(self.jobs),
            sum(map(len, self.jobs)),
            self.aggregated,
            count,
            first.pairs,
            first.flows,
            first.stranded_pairs,
            gbps,
            mean,
            (float(figures[:, 1].min()), float(figures[:, 1].max())),
            median,
            slowest,
            self._hottest(first),
            payload,
            self._collective(pair_gbps * payload.configured) if figures[:, -1].all() else None,
        )

    def _hottest(self, trial: Trial) -> tuple[HotLink, ...]:
        routes, fabric = self.simulator.routes, self.simulator.fabric
        hops = np.argsort(-trial.offered.round(9), kind="stable")[:_HOT_LINKS]

        def port(end: int) -> str:
            return f"{fabric.names[routes.sender[end]]}:{fabric.ports[fabric.end_port[end]].name}"

        return tuple(
            HotLink(port(hop), port(hop - len(fabric.links)), round(trial.hop_flows[hop]), float(trial.offered[hop]))
            for hop in hops[trial.offered[hops] > 0].tolist()
        )

    def _collective(self, pair_gbps: float) -> Collective | None:
        """Bandwidth alone, as for a large message: the network's time, or the scale-up links' if that is longer."""
        name, size_bytes, job = self.scenario.traffic, self.scenario.size_bytes, max(self.jobs, key=len)
        shares = np.unique(self.simulator.gpus.domain[job], return_counts=True)[1]
        bus_gbits = size_bytes * 8e-9 * bus_factor(name, len(job))
        if name == "all-reduce":
            time_s, inside_gbits = bus_gbits / shares.min() / pair_gbps, bus_gbits * (shares.max() > 1)
        elif name == "all-to-all":
            pair_gbits, rails = size_bytes * 8e-9 / len(job), self.design.spec.fabric.rails
            forwarded = (len(job) - shares.min()) * (rails - 1) / rails * self.load_balancer.rail_local
            time_s, inside_gbits = pair_gbits / pair_gbps, pair_gbits * (shares.max() - 1 + forwarded)
        else:
            return None
        scale_up_gbps = self.design.spec.fabric.host.server.scale_up_gbps or np.inf
        return Collective(name, len(job), size_bytes, float(max(time_s, inside_gbits / scale_up_gbps)))
