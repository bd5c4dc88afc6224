"""Runs a scenario's trials and sums them up."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.credits import sustained_gbps
from fabricdesign.analysis.parallel_links import is_evenly_striped
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import Design, Ints
from fabricdesign.model.columns import least_few
from fabricdesign.records import dataclass
from fabricdesign.simulation import traffic
from fabricdesign.simulation.all_to_all import AllToAll
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer, Trial
from fabricdesign.simulation.goodput import Collective, Goodput, bus_factor, goodput
from fabricdesign.simulation.gpus import jobs
from fabricdesign.simulation.incast_hosts import IncastHosts
from fabricdesign.simulation.scenario import FLOWS_IN_ALL_TRIALS, MOST_FLOWS, MOST_TRIALS, Scenario, load_balancer

_MOST_LISTED_FLOWS = 300_000
"""An all-to-all with more flows than this is aggregated."""
_HOPS_PER_FLOW_OF_WORK = 8
"""An aggregated trial takes about as long for so many hops as a listed one does for a flow."""
_HOT_LINKS = 5
_GBITS_PER_BYTE = 8e-9

# Traffic and hashing draw from separate random streams, so that a change to one leaves the other as it was.
_TRAFFIC_STREAM = 0
HASHING_STREAM = 1


@dataclass(frozen=True, kw_only=True)
class HotLink:
    """One of the most heavily loaded links, in one direction."""

    source: str
    """The port that sends, as `device:port`."""
    destination: str
    """The port that receives, as `device:port`."""
    flows: int
    """How many flows take the link."""
    offered: float
    """What those flows would send on a perfect network, over the link's capacity."""


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """The result of an experiment. Rates are means over the trials; counts and hottest links are the first trial's."""

    scenario: Scenario
    load_balancer: LoadBalancer
    notes: tuple[str, ...]
    jobs: int
    gpus: int
    aggregated: bool
    """Whether the flows were too many to list, and were counted by leaf."""
    trials: int
    pairs: int
    flows: int
    stranded_pairs: int
    gbps: float
    mean: float
    mean_range: tuple[float, float]
    """The lowest and the highest `mean` of a trial."""
    median: float
    slowest: float
    hottest: tuple[HotLink, ...]
    goodput: Goodput
    collective: Collective | None
    """The largest job's collective, at the pace of the slowest pair in any job. It is None where it can't finish."""


class _Rates(NamedTuple):
    """What is kept of a trial, whose arrays are too large to keep."""

    gbps: float
    mean: float
    median: float
    slowest: float
    slowest_pair_gbps: float

    @classmethod
    def of(cls, trial: Trial) -> _Rates:
        return cls(
            gbps=trial.gbps,
            mean=trial.mean,
            median=trial.median,
            slowest=trial.slowest,
            slowest_pair_gbps=trial.slowest_pair_gbps,
        )


class Experiment:
    """A scenario on a design. The same seed places the same traffic, whatever has failed and however it is balanced.

    An incast avoids GPUs that are cut off, so experiments that are to be compared must share their `incast_hosts`.
    """

    def __init__(
        self,
        design: Design,
        scenario: Scenario,
        simulator: FlowSimulator | None = None,
        incast_hosts: IncastHosts | None = None,
    ) -> None:
        self.design = design
        self.scenario = scenario
        self.simulator = simulator or FlowSimulator.of(design)
        if incast_hosts is None and scenario.traffic == "incast":
            incast_hosts = IncastHosts.of(design, design)
        self.incast_hosts = incast_hosts
        self.load_balancer, self.notes = load_balancer(design, scenario)
        self.jobs = self._place_jobs(self.random(0, _TRAFFIC_STREAM))
        all_pairs = sum(len(job) ** 2 for job in self.jobs)
        all_flows = all_pairs * self.simulator.gpus.planes * self.load_balancer.queue_pairs
        self.aggregated = scenario.traffic == "all-to-all" and all_flows > _MOST_LISTED_FLOWS
        self._is_credit_limited = (sustained_gbps(design.gpu_network) < design.fabric.links.speed_gbps).any()
        self.notes += self._notes_on_upper_bounds()
        if self._is_credit_limited:
            self.notes.append("long links run at the rate that their credits allow, which is an estimate")
        if self.aggregated and np.ptp(self.simulator.gpus.line_gbps):
            self.notes.append("in an aggregated all-to-all, every pair's ideal is the pace of its job's slowest NIC")

    def _notes_on_upper_bounds(self) -> list[str]:
        mode = self.load_balancer.mode
        if mode == LoadBalancing.SPRAY:
            figures = "the figures for spraying"
        elif not self.aggregated:
            return []
        elif mode == LoadBalancing.DESTINATION:
            figures = "all three figures of an aggregated all-to-all"
        else:
            figures = "the mean and median of an aggregated all-to-all"
        if self.design.failed:
            return [f"after a failure, {figures} are upper bounds"]
        if self._is_credit_limited:
            return [f"over links that credits slow, {figures} are upper bounds"]
        if not is_evenly_striped(self.simulator.fabric):
            return [f"on an unevenly striped fabric, {figures} are upper bounds"]
        return []

    @cached_property
    def uses_network(self) -> bool:
        """Whether some job spans more than one scale-up domain."""
        return any(np.ptp(self.simulator.gpus.domain[job]) for job in self.jobs)

    def run(self, flows_in_all_trials: int = FLOWS_IN_ALL_TRIALS) -> Simulation:
        """Run the scenario's number of trials, or else as many as fit the budget of flows."""
        trials = self.trials()
        first = next(trials)
        trial_count = self.scenario.trials or self._affordable_trials(first, flows_in_all_trials)
        rates = [_Rates.of(first), *map(_Rates.of, itertools.islice(trials, trial_count - 1))]
        average = _Rates(*np.array(rates).mean(axis=0).tolist())
        means = [float(trial.mean) for trial in rates]

        payload = goodput(self.design.gpu_network)
        collective = None
        if all(trial.slowest_pair_gbps for trial in rates):
            collective = self._collective(average.slowest_pair_gbps * payload.configured)
        return Simulation(
            scenario=self.scenario,
            load_balancer=self.load_balancer,
            notes=tuple(self.notes),
            jobs=len(self.jobs),
            gpus=sum(map(len, self.jobs)),
            aggregated=self.aggregated,
            trials=trial_count,
            pairs=first.pairs,
            flows=first.flows,
            stranded_pairs=first.stranded_pairs,
            gbps=average.gbps,
            mean=average.mean,
            mean_range=(min(means), max(means)),
            median=average.median,
            slowest=average.slowest,
            hottest=self._hottest_links(first),
            goodput=payload,
            collective=collective,
        )

    def trials(self) -> Iterator[Trial]:
        """Yield trials without end."""
        self.refuse_if_off_network()
        if self.aggregated:
            yield from self._aggregated_trials()
        else:
            yield from self._listed_trials()

    def refuse_if_off_network(self) -> None:
        """Refuse a scenario that has nothing to simulate."""
        if not self.uses_network:
            key = ("--gpus",) if self.scenario.gpus else ()
            message = "each job fits one scale-up domain, so nothing crosses the network"
            raise InputError.at(key, message, "simulate more GPUs")

    def even_slowest(self, mode: LoadBalancing) -> float:
        """Return the slowest flow's efficiency in this mode, were there countless flows. Stranded pairs don't count."""
        balancer = replace(self.load_balancer, mode=mode)
        if self.aggregated:
            offered = AllToAll(self.simulator, self.jobs, balancer).even_offered()
        else:
            offered = self.simulator.even_offered(self.pairs(0), balancer)
        return 1 / max(1, float(offered.max(initial=0)))

    def _affordable_trials(self, first: Trial, flows_in_all_trials: int) -> int:
        work = first.flows
        if self.aggregated:
            work = len(self.simulator.routes.gbps) // _HOPS_PER_FLOW_OF_WORK
        return int(np.clip(flows_in_all_trials // max(1, work), 1, MOST_TRIALS))

    def _aggregated_trials(self) -> Iterator[Trial]:
        all_to_all = None
        for number in itertools.count():
            # Packed jobs lie in the same place in every trial.
            if all_to_all is None or self.scenario.scattered:
                placed_jobs = self._place_jobs(self.random(number, _TRAFFIC_STREAM))
                all_to_all = AllToAll(self.simulator, placed_jobs, self.load_balancer)
            yield all_to_all.trial(self.random(number, HASHING_STREAM))

    def _listed_trials(self) -> Iterator[Trial]:
        for number in itertools.count():
            pairs = self.pairs(number)
            flows = len(pairs) * self.simulator.gpus.planes * self.load_balancer.flows_per_plane
            if flows > MOST_FLOWS:
                message = f"that makes {flows:,} flows, and the most is {MOST_FLOWS:,}"
                raise InputError.at(("--queue-pairs",), message, "use fewer, or a smaller job with --gpus")
            yield self.simulator.deliver(pairs, self.load_balancer, self.random(number, HASHING_STREAM))

    def random(self, trial_number: int, stream: int) -> np.random.Generator:
        """Start one of a trial's random streams."""
        return np.random.default_rng([self.scenario.seed, trial_number, stream])

    def _place_jobs(self, random: np.random.Generator) -> list[Ints]:
        return jobs(self.simulator.gpus, self.scenario.gpus, bool(self.scenario.scattered), random)

    @cached_property
    def _matrix_pairs(self) -> traffic.Pairs:
        from fabricdesign.simulation.matrix import read_matrix  # The readers of tables are slow to load.

        assert self.scenario.matrix
        return read_matrix(self.scenario.matrix, self.simulator.fabric, self.simulator.gpus)

    def pairs(self, trial_number: int) -> traffic.Pairs:
        """List the GPU pairs that send over the network in one trial."""
        if self.scenario.matrix:
            return self._matrix_pairs
        random = self.random(trial_number, _TRAFFIC_STREAM)
        pairs_by_job = [self._job_pairs(job, random) for job in self._place_jobs(random)]
        pairs = traffic.joined(pairs_by_job).on_network(self.simulator.gpus)
        if self.scenario.traffic != "all-to-all":
            return pairs
        # Every pair has the same amount to send. Unbounded, those within a leaf would fill what the others can't use.
        return replace(pairs, wanted_gbps=self.simulator.ideal_gbps(pairs))

    def _job_pairs(self, job: Ints, random: np.random.Generator) -> traffic.Pairs:
        gpus = self.simulator.gpus
        match self.scenario.traffic:
            case "permutation":
                return traffic.permutation(job, random)
            case "all-reduce":
                return traffic.rings(gpus, job, group=np.zeros_like(job))
            case "all-to-all":
                return traffic.all_to_all(job)
            case "incast":
                senders = self.scenario.senders or self.design.intent.lossless.incast
                hosts = self.incast_hosts
                assert hosts
                receiver = hosts.receiver(job)
                can_send = hosts.can_send(receiver, self.load_balancer.rail_local)
                return traffic.incast(hosts.gpus, job, receiver, can_send, senders, random)
        raise ValueError(f"there is no traffic pattern named {self.scenario.traffic}")

    def _hottest_links(self, trial: Trial) -> tuple[HotLink, ...]:
        fabric = self.simulator.fabric
        # Rounding keeps the last bits of a sum from breaking ties differently on another machine.
        hops = least_few(-trial.offered.round(9), _HOT_LINKS)
        return tuple(
            HotLink(
                source=fabric.end_name(hop),
                destination=fabric.end_name(hop - len(fabric.links)),
                flows=round(trial.hop_flows[hop]),
                offered=float(trial.offered[hop]),
            )
            for hop in hops[trial.offered[hops] > 0].tolist()
        )

    def _collective(self, pair_gbps: float) -> Collective | None:
        """Time the largest job's collective by bandwidth alone, as for a large message.

        It takes the network's time, or that of the scale-up links if that is longer.
        """
        pattern = self.scenario.traffic
        rails = self.simulator.fabric.rails
        job = max(self.jobs, key=len)
        ranks = len(job)
        ranks_in_domain = np.unique(self.simulator.gpus.domain[job], return_counts=True)[1]
        size_gbits = self.scenario.size_bytes * _GBITS_PER_BYTE
        if pattern == "all-reduce":
            bus_gbits = size_gbits * bus_factor(pattern, ranks)
            rings = ranks_in_domain.min()
            network_s = bus_gbits / rings / pair_gbps
            scale_up_gbits = bus_gbits if ranks_in_domain.max() > 1 else 0
        elif pattern == "all-to-all":
            pair_gbits = size_gbits / ranks
            network_s = pair_gbits / pair_gbps
            scale_up_pairs = ranks_in_domain.max() - 1
            if self.load_balancer.rail_local:
                # Data for a GPU on another rail first crosses the server to that rail's NIC.
                scale_up_pairs = scale_up_pairs + (ranks - ranks_in_domain.min()) * (rails - 1) / rails
            scale_up_gbits = pair_gbits * scale_up_pairs
        else:
            return None
        scale_up_s = scale_up_gbits / self.simulator.gpus.scale_up_gbps[job].min()
        return Collective(pattern, ranks, self.scenario.size_bytes, time_s=float(max(network_s, scale_up_s)))
