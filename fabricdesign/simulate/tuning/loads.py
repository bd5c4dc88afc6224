"""The traffic on which settings are compared: little enough for some hundreds of runs."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Design, Ints
from fabricdesign.model.columns import ordinals, take
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import HOPS_PER_S
from fabricdesign.simulate.packets.bystanders import pair_classes, with_bystanders
from fabricdesign.simulate.packets.messages import USUAL_COLLECTIVE_BYTES, Messages, scenario_messages
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.text import call_text
from fabricdesign.simulate.packets.workload import WorkloadExperiment
from fabricdesign.simulation.delivery import FlowSimulator
from fabricdesign.simulation.experiment import Experiment
from fabricdesign.simulation.goodput import goodput
from fabricdesign.simulation.gpus import Gpus
from fabricdesign.simulation.scenario import Scenario
from fabricdesign.simulation.traffic import Pairs, joined
from fabricdesign.units import ceil_div, counted

USUAL_MESSAGE_BYTES = 8 * 2**20
"""As much as NCCL keeps in flight on a ring. It is above a collision's marks, and 16 of them fill a buffer."""
_PART_GPUS = 256
_MOST_COLLECTIVE_GPUS = {"all-reduce": 1024, "all-to-all": 128}
_LEAST_COLLECTIVE_BYTES = 8 * 2**20
_USUAL_HOPS = 100 * HOPS_PER_S
"""Two cores run about this many in a minute."""
_WORKLOAD_SHARE = 0.6
"""The rest is for the incast."""
_PART_STREAM = 3
_SUSTAINED_HOPS = 4.8e6
"""The work of one sustained incast, which comes to 20 ms on two tiers at 400G."""
_LEAST_SUSTAINED_MS = 10
_MOST_SUSTAINED_MS = 20
_KEPT_BYSTANDERS = 4
"""They are most of a sustained incast's work."""
_LEAST_SIZE_SHARE = 0.1
"""Messages that are cut to less say too little about the real ones."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Load:
    """One pattern of traffic, with the messages of each trial. Every setting gets the same."""

    name: str
    description: str
    experiment: Experiment
    messages: tuple[Messages, ...]
    duration_ns: float | None = None
    """For how long pairs send that have no end. Such a load has no completion time."""
    needed_packet_hops: int | None = None
    """Where messages were cut too short for a verdict, the work of a run that would do."""
    notes: tuple[str, ...] = ()

    def pair_classes(self, trial: int) -> Ints | None:
        """Tell an incast's pairs from its bystanders, in traffic that can have both."""
        if self.experiment.scenario.traffic not in ("incast", "matrix"):
            return None
        return pair_classes(self.experiment.simulator.gpus, self.messages[trial].pairs)

    @property
    def packet_hops(self) -> float:
        """An estimate for one run, with each pair that leaves its leaf going through the top tier."""
        messages = self.messages[0]
        simulator = self.experiment.simulator
        gpus = simulator.gpus
        source = messages.pairs.source
        if self.experiment.load_balancer.rail_local:
            source = gpus.on_rail(source, gpus.rail[messages.pairs.destination])
        leaf = gpus.leaf.max(axis=1)
        hops = np.where(leaf[source] == leaf[messages.pairs.destination], 2, 2 * int(simulator.fabric.tier.max()))
        size_bytes = messages.size_bytes
        if self.duration_ns:
            receiver = messages.pairs.destination
            size_bytes = self.duration_ns * gpus.line_gbps[receiver] / 8 / np.bincount(receiver)[receiver]
        packets = np.ceil(size_bytes / goodput(self.experiment.design.gpu_network).rdma_mtu)
        return float(packets @ hops)


def tuning_loads(
    design: Design, scenario: Scenario, options: PacketOptions, *, is_stated: bool, runs: int
) -> tuple[Load, ...]:
    """Make the traffic for so many runs.

    Unless it is stated, it is the intent's workload, or without one or for a stated size a permutation; then an incast.
    A sustained incast comes last, except after a matrix, which brings its own bystanders.
    """
    patterns = [scenario.traffic]
    if not is_stated:
        has_workload = design.intent.workload and not scenario.gpus and not options.size_bytes
        patterns = ["workload" if has_workload else "permutation", "incast"]
    for option, value in (("--exchange", options.exchange), ("--packet-hops", options.packet_hops)):
        if value and "workload" not in patterns:
            raise InputError.at((option,), f"has no effect on {patterns[0]} traffic", "leave it out")
    simulator = FlowSimulator.of(design)
    finite = replace(options, duration_ns=None)
    loads = [_load(design, replace(scenario, traffic=pattern), simulator, finite, runs) for pattern in patterns]
    if scenario.traffic != "matrix":
        experiment = Experiment(design, replace(scenario, traffic="incast"), simulator)
        loads.append(_sustained_incast(experiment, options))
    elif options.duration_ns:
        raise InputError.at(("--duration",), "has no effect on a matrix", "use --size")
    return tuple(loads)


def _load(design: Design, scenario: Scenario, simulator: FlowSimulator, options: PacketOptions, runs: int) -> Load:
    if scenario.traffic == "workload":
        options = replace(options, packet_hops=options.packet_hops or round(_WORKLOAD_SHARE * _USUAL_HOPS / runs))
        return _workload(WorkloadExperiment(design, scenario, options, simulator))
    if scenario.traffic in _MOST_COLLECTIVE_GPUS:
        return _collective(design, scenario, simulator, options, runs)
    make = {"permutation": _permutation, "incast": _incast, "matrix": _matrix}[scenario.traffic]
    options = replace(options, size_bytes=options.size_bytes or USUAL_MESSAGE_BYTES)
    return make(Experiment(design, scenario, simulator), options)


def _workload(experiment: WorkloadExperiment) -> Load:
    calls = [experiment.workload.call(trial) for trial in range(experiment.scenario.trials or 1)]
    extent = calls[0].extent
    notes = []
    if extent.size_share < 1:
        notes.append(
            "the workload's messages were shortened, so they queue less than real ones, and their time counts for "
            "less; confirm a choice with --traffic workload, fewer settings and more --packet-hops"
        )
    load = Load(
        name="workload",
        description=call_text(extent),
        experiment=experiment,
        messages=tuple(call.messages for call in calls),
        notes=tuple(notes),
    )
    if extent.size_share >= _LEAST_SIZE_SHARE:
        return load
    # Twice the least, as messages are rounded to whole packets.
    return replace(load, needed_packet_hops=math.ceil(load.packet_hops * 2 * _LEAST_SIZE_SHARE / extent.size_share))


def _size_text(size_bytes: int | None) -> str:
    assert size_bytes
    return f"{size_bytes:,} bytes" if size_bytes % 2**20 else f"{size_bytes // 2**20:,} MiB"


def _trial_messages(experiment: Experiment, options: PacketOptions) -> tuple[Messages, ...]:
    messages = tuple(scenario_messages(experiment, options, trial) for trial in range(experiment.scenario.trials or 1))
    if not all(len(trial.pairs) for trial in messages):
        raise InputError.at(("--traffic",), "has no pair that crosses the network", "name GPUs of different servers")
    return messages


def _matrix(experiment: Experiment, options: PacketOptions) -> Load:
    messages = _trial_messages(experiment, options)
    description = f"your {counted(len(messages[0].pairs), 'pair')}, each with {_size_text(options.size_bytes)}"
    note = "pauses and bystanders are those of your matrix; a short one understates what an incast costs, see --size"
    return Load(name="matrix", description=description, experiment=experiment, messages=messages, notes=(note,))


def _permutation(experiment: Experiment, options: PacketOptions) -> Load:
    """Take the whole job, or if it is large and the user did not size it, the GPUs of a few leaves."""
    gpus = experiment.simulator.gpus
    size = _size_text(options.size_bytes)
    all_gpus = np.concatenate(experiment.jobs)
    part = all_gpus
    if not experiment.scenario.gpus:
        part = _gpus_of_some_leaves(gpus, all_gpus, experiment.load_balancer.rail_local)
    if len(part) == len(all_gpus):
        description = f"{len(part):,} GPUs each send {size} to another"
        messages = _trial_messages(experiment, options)
        return Load(name="permutation", description=description, experiment=experiment, messages=messages)

    experiment.refuse_if_off_network()
    trials = []
    for trial in range(experiment.scenario.trials or 1):
        random = experiment.random(trial, _PART_STREAM)
        tenants = [part[gpus.tenant[part] == tenant] for tenant in np.unique(gpus.tenant[part])]
        pairs = joined([_cycle_across_leaves(gpus, members, random) for members in tenants]).on_network(gpus)
        if not len(pairs):
            raise InputError.at((), "the GPUs of a few leaves don't use the network", "size the job with --gpus")
        trials.append(Messages(pairs=pairs, size_bytes=np.full(len(pairs), float(options.size_bytes or 0))))
    leaves = len(np.unique(gpus.leaf.max(axis=1)[part]))
    description = f"the {len(part):,} GPUs of {leaves} leaves, of {len(all_gpus):,} in all, each send {size} to another"
    notes = []
    if experiment.simulator.fabric.tier.max() > 2:
        notes.append(f"the permutation loads its leaves fully, but not the core; --gpus {len(all_gpus)} runs it all")
    return Load(
        name="permutation", description=description, experiment=experiment, messages=tuple(trials), notes=tuple(notes)
    )


def _gpus_of_some_leaves(gpus: Gpus, members: Ints, rail_local: bool) -> Ints:
    """Take whole leaves, whose uplinks are then as busy as in the whole fabric.

    They lie far apart. They are of one rail if it has enough, or if traffic would otherwise move to other leaves.
    """
    leaf = gpus.leaf.max(axis=1)[members]
    leaves, sizes = np.unique(leaf[leaf >= 0], return_counts=True)
    wanted = max(2, ceil_div(_PART_GPUS, int(sizes.max(initial=1))))
    if wanted >= len(leaves):
        return members
    of_first_rail = np.unique(leaf[(gpus.rail[members] == 0) & (leaf >= 0)])
    if len(of_first_rail) >= (2 if rail_local else wanted):
        leaves = of_first_rail
        wanted = min(wanted, len(leaves))
    return members[np.isin(leaf, leaves[np.linspace(0, len(leaves), wanted, endpoint=False).astype(int)])]


def _cycle_across_leaves(gpus: Gpus, members: Ints, random: np.random.Generator) -> Pairs:
    """Visit the leaves in turn, in a new order each round, so that few pairs stay on one, as in a large fabric."""
    members = random.permutation(members)
    visit = ordinals(gpus.leaf.max(axis=1)[members])
    order = members[np.lexsort((random.random(len(members)), visit))]
    return Pairs(order, np.roll(order, -1))


def _incast(experiment: Experiment, options: PacketOptions) -> Load:
    messages = _trial_messages(experiment, options)
    senders = int(np.bincount(messages[0].pairs.destination).max())
    description = f"{counted(senders, 'GPU')} each send {_size_text(options.size_bytes)} to one"
    if len(experiment.jobs) > 1:
        description += " in each tenant"
    return Load(name="incast", description=description, experiment=experiment, messages=messages)


def _sustained_incast(experiment: Experiment, options: PacketOptions) -> Load:
    """Keep up the largest incast beside bystanders. A short one ends before its pauses have spread."""
    gpus = experiment.simulator.gpus
    incasts = _trial_messages(experiment, replace(options, size_bytes=None))
    trials = []
    for trial, incast in enumerate(incasts):
        receiver = np.bincount(incast.pairs.destination).argmax()
        job = np.concatenate(experiment.jobs)
        job = job[gpus.tenant[job] == gpus.tenant[receiver]]
        alone = _kept_pairs(incast, np.flatnonzero(incast.pairs.destination == receiver))
        messages = with_bystanders(gpus, job, alone, experiment.random(trial, _PART_STREAM))
        senders = len(alone.pairs)
        added = np.arange(senders, len(messages.pairs))
        bystanders = added[:: max(1, ceil_div(len(added), _KEPT_BYSTANDERS))]
        trials.append(_kept_pairs(messages, np.append(np.arange(senders), bystanders)))
    load = Load(name="sustained incast", description="", experiment=experiment, messages=tuple(trials))
    affordable_ms = round(_SUSTAINED_HOPS / replace(load, duration_ns=1e6).packet_hops)
    duration_ns = options.duration_ns or 1e6 * min(_MOST_SUSTAINED_MS, max(_LEAST_SUSTAINED_MS, affordable_ms))
    description = f"{counted(senders, 'GPU')} send to one for {duration_ns / 1e6:g} ms"
    notes = []
    if len(bystanders):
        description += f", beside {counted(len(bystanders), 'pair')} of bystanders"
    else:
        notes.append("the incast leaves no GPUs to be bystanders; use fewer --senders to see what it costs others")
    if duration_ns < _LEAST_SUSTAINED_MS * 1e6:
        notes.append(f"an incast of under {_LEAST_SUSTAINED_MS} ms understates pauses, and what bystanders lose")
    return replace(load, description=description, duration_ns=duration_ns, notes=tuple(notes))


def _kept_pairs(messages: Messages, kept: Ints) -> Messages:
    return replace(messages, pairs=take(messages.pairs, kept), size_bytes=messages.size_bytes[kept])


def _collective(
    design: Design, scenario: Scenario, simulator: FlowSimulator, options: PacketOptions, runs: int
) -> Load:
    """Shrink the job and then the size, of those that the user left open, until the runs fit the usual wait."""
    experiment = Experiment(design, scenario, simulator)
    all_gpus = sum(map(len, experiment.jobs))
    notes = []
    if not scenario.gpus and all_gpus > _MOST_COLLECTIVE_GPUS[scenario.traffic]:
        gpus = simulator.gpus
        domain_gpus = int(np.bincount(gpus.domain).max())
        job_gpus = max(2, _MOST_COLLECTIVE_GPUS[scenario.traffic] // domain_gpus) * domain_gpus
        job_gpus = min(job_gpus, max(map(len, experiment.jobs)))
        experiment = Experiment(design, replace(scenario, gpus=job_gpus), simulator)
        notes.append(f"the job has {job_gpus:,} of {all_gpus:,} GPUs, and a larger one collides more; see --gpus")
    size_bytes = options.size_bytes or USUAL_COLLECTIVE_BYTES
    while True:
        load = Load(
            name=scenario.traffic,
            description=f"{_size_text(size_bytes)} over {sum(map(len, experiment.jobs)):,} GPUs",
            experiment=experiment,
            messages=_trial_messages(experiment, replace(options, size_bytes=size_bytes)),
            notes=tuple(notes),
        )
        if options.size_bytes or size_bytes <= _LEAST_COLLECTIVE_BYTES or runs * load.packet_hops <= _USUAL_HOPS:
            return load
        size_bytes //= 2
