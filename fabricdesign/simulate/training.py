"""How long a training job's GPUs wait on the network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Design, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulate.reliability import Reliability, reliability
from fabricdesign.simulate.transformer import Step, step_of
from fabricdesign.simulation import traffic
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.goodput import bus_factor, goodput
from fabricdesign.simulation.gpus import NO_LINK, Gpus, jobs
from fabricdesign.simulation.scenario import FLOWS_IN_ALL_TRIALS, MOST_FLOWS, MOST_TRIALS, Scenario, load_balancer

_LEAST_TRIALS = 3


@dataclass(frozen=True)
class Exchange:
    """One kind of parallelism's communication in a step."""

    name: str
    size_bytes: float
    network_s: float
    line_rate_s: float
    """The same, were the GPUs' own links the only limit."""
    scale_up_s: float

    @property
    def time_s(self) -> float:
        return max(self.network_s, self.scale_up_s)


@dataclass(frozen=True)
class Pace:
    """Means over the trials."""

    trials: int
    exchanges: tuple[Exchange, ...]
    step_s: float
    wait_share: float
    """The part of a step that an infinitely fast network would save."""
    wait_share_range: tuple[float, float]
    line_rate_wait_share: float


@dataclass(frozen=True)
class Training:
    step: Step
    load_balancer: LoadBalancer
    scattered: bool
    notes: tuple[str, ...]
    blocked: str | None = None
    """Why the job can't run. It then has no pace and no reliability."""
    pace: Pace | None = None
    reliability: Reliability | None = None


@dataclass(frozen=True)
class _Demand:
    name: str
    size_bytes: float
    pairs: traffic.Pairs
    """Those on the network."""
    pair_bytes: float
    scale_up_bytes: float


class _NoPathError(Exception):
    pass


def training_estimate(design: Design, scenario: Scenario, simulator: FlowSimulator | None = None) -> Training:
    """The workload sets the traffic and the job's size; the scenario sets steering, placement and trials."""
    if not (workload := design.intent.workload):
        raise InputError.at(("workload",), "is missing", "add it, with parameters, tokens_per_step and gpu_tflops")
    simulator, step = simulator or FlowSimulator.of(design), step_of(workload)
    steered, notes = load_balancer(design, replace(scenario, traffic="all-reduce"))
    training, job = (
        Training(step, steered, scenario.scattered, tuple(notes)),
        _placed(simulator.gpus, step, scenario, 0),
    )
    if len(job) < step.gpus:
        return replace(training, blocked=_too_few(step, len(job)))
    try:
        trials = list(_trials(design, scenario, simulator, training))
    except _NoPathError as error:
        return replace(training, blocked=str(error))
    pace = _pace(trials, step.compute_s, workload.overlap_percent / 100)
    return replace(
        training, pace=pace, reliability=reliability(workload, design.fabric, simulator.gpus, job, pace.step_s)
    )


def _too_few(step: Step, built: int) -> str:
    """With `grow_to`, a workload may count on GPUs that are yet to come."""
    copies = built // (step.tensor * step.pipeline)
    fix = f"set workload.data_parallel: {copies}, or " * (copies > 0) + "raise gpus"
    return f"it takes {step.gpus:,} GPUs, and {built:,} are built for it so far; {fix}"


def _placed(gpus: Gpus, step: Step, scenario: Scenario, trial: int) -> Ints:
    random = np.random.default_rng([scenario.seed, trial, 0])
    return max(jobs(gpus, None, scenario.scattered, random), key=len)[: step.gpus]


def _demands(gpus: Gpus, job: Ints, step: Step) -> Iterator[_Demand]:
    """Ranks count through tensor first, then pipeline, then data."""
    rank = np.arange(len(job))
    if step.tensor > 1:
        yield _all_reduce("tensor", step.tensor_bytes, gpus, job, rank // step.tensor)
    if step.pipeline > 1:
        stages = job.reshape(step.data, step.pipeline, step.tensor)
        early, late = stages[:, :-1].ravel(), stages[:, 1:].ravel()
        # In a full pipeline, activations go forward while gradients come back.
        pairs = traffic.Pairs(np.append(early, late), np.append(late, early))
        inside = pairs.source[gpus.domain[pairs.source] == gpus.domain[pairs.destination]]
        size = step.pipeline_bytes
        yield _Demand("pipeline", size, pairs.on_network(gpus), size, size * int(np.bincount(inside).max(initial=0)))
    if step.data > 1:
        yield _all_reduce("data", step.data_bytes, gpus, job, rank % (step.tensor * step.pipeline))


def _all_reduce(name: str, size_bytes: float, gpus: Gpus, job: Ints, group: Ints) -> _Demand:
    ranks = int((group == 0).sum())
    sent_bytes = size_bytes * bus_factor("all-reduce", ranks)
    shares = np.bincount(distinct_rows(group, gpus.domain[job])[1])
    pairs = traffic.rings(gpus, job, group).on_network(gpus)
    # A group's rings share its data, and the group with the fewest rings sets the pace.
    return _Demand(name, size_bytes, pairs, sent_bytes / int(shares.min()), sent_bytes * bool(shares.max() > 1))


def _trials(
    design: Design, scenario: Scenario, simulator: FlowSimulator, training: Training
) -> Iterator[list[Exchange]]:
    gpus, step, steered = simulator.gpus, training.step, training.load_balancer
    pairs = sum(len(demand.pairs) for demand in _demands(gpus, _placed(gpus, step, scenario, 0), step))
    if (flows := pairs * gpus.planes * steered.flows_per_plane) > MOST_FLOWS:
        message = f"the workload makes {flows:,} flows, and the most is {MOST_FLOWS:,}"
        raise InputError.at(("--queue-pairs",), message, "use fewer")
    count = scenario.trials or int(np.clip(FLOWS_IN_ALL_TRIALS // max(1, flows), _LEAST_TRIALS, MOST_TRIALS))
    linked = gpus.server[(gpus.link != NO_LINK).any(axis=1)]
    for trial in range(count):
        job, random = _placed(gpus, step, scenario, trial), np.random.default_rng([scenario.seed, trial, 1])
        if len(lost := np.setdiff1d(gpus.server[job], linked)):
            others = f", like {len(lost) - 1:,} more of its servers" * (len(lost) > 1)
            raise _NoPathError(f"{design.fabric.names[lost[0]]} is cut off{others}")
        yield [_exchange(design, simulator, demand, steered, random) for demand in _demands(gpus, job, step)]


def _exchange(
    design: Design, simulator: FlowSimulator, demand: _Demand, steered: LoadBalancer, random: np.random.Generator
) -> Exchange:
    scale_up_s = demand.scale_up_bytes * 8e-9 / (design.spec.fabric.host.server.scale_up_gbps or np.inf)
    if not len(demand.pairs):
        return Exchange(demand.name, demand.size_bytes, 0, 0, scale_up_s)
    trial = simulator.deliver(demand.pairs, steered, random)
    if trial.stranded_pairs:
        raise _NoPathError(f"{trial.stranded_pairs:,} of its {trial.pairs:,} {demand.name}-parallel pairs have no path")
    wire_gbits = demand.pair_bytes * 8e-9 / goodput(design.gpu_network).configured
    line_rate_s = wire_gbits / float(simulator.ideal_gbps(demand.pairs).min())
    return Exchange(demand.name, demand.size_bytes, wire_gbits / trial.slowest_pair_gbps, line_rate_s, scale_up_s)


def _pace(trials: list[list[Exchange]], compute_s: float, overlap: float) -> Pace:
    def step_s(times_s: Iterable[float]) -> float:
        total_s = sum(times_s)
        return compute_s + total_s - min(overlap * total_s, compute_s)

    actual = np.array([step_s(own.time_s for own in trial) for trial in trials])
    at_line_rate = np.array([step_s(max(own.line_rate_s, own.scale_up_s) for own in trial) for trial in trials])
    unhindered = np.array([step_s(own.scale_up_s for own in trial) for trial in trials])
    shares, exchanges = 1 - unhindered / actual, []
    for kind in zip(*trials, strict=True):
        means_s = np.mean([(own.network_s, own.line_rate_s, own.scale_up_s) for own in kind], axis=0).tolist()
        exchanges.append(Exchange(kind[0].name, kind[0].size_bytes, *means_s))
    return Pace(
        len(trials),
        tuple(exchanges),
        float(actual.mean()),
        float(1 - unhindered.mean() / actual.mean()),
        (float(shares.min()), float(shares.max())),
        float(1 - unhindered.mean() / at_line_rate.mean()),
    )
