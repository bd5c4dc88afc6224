"""Runs every setting on the same messages and seeds, under each NIC model, on all cores."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np

from fabricdesign.analysis import with_failures
from fabricdesign.catalog.nic_models import NicModel
from fabricdesign.model import Design, Ints
from fabricdesign.processes import usable_cores
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import RunLength, ideal_completion_ns
from fabricdesign.simulate.packets.bystanders import INCAST
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.trial import PacketPlan, PacketTrial
from fabricdesign.simulate.tuning.loads import Load
from fabricdesign.simulate.tuning.settings import Setting
from fabricdesign.simulation.experiment import HASHING_STREAM
from fabricdesign.simulation.packets.setup import NIC

_INTERVALS_FOR_BYSTANDERS = 25
_LONGEST_OVER_IDEAL = 20
_SLOWEST_RECOVERY_NS = 100e6
"""A flow that DCQCN has cut to its least rate may be silent for tens of milliseconds."""
_MOST_THREADS = 8
"""More would only wait for each other, as the work between the kernel's calls takes turns."""


@dataclass(frozen=True, kw_only=True)
class RunFigures:
    """What is kept of one run."""

    completion_us: float | None
    """This is infinite where the run ended first, and None for pairs that send without end."""
    paused_us: float
    """For how long the port was paused that was so longest."""
    pauses_reach_nics: bool
    bystander_share: float | None
    peak_queue_bytes: int
    drops: int
    marks: int


SettingRuns = list[list[list[RunFigures]]]
"""One setting's runs, by NIC model, trial and load."""


class Bench:
    """The traffic, NIC models and failures on which settings are run."""

    def __init__(
        self, loads: Sequence[Load], models: Sequence[NicModel], options: PacketOptions, fail: Sequence[str]
    ) -> None:
        self.loads = loads
        self.models = models
        self.trials = len(loads[0].messages)
        self._options = options
        self._fail = fail
        self._failed_designs: dict[Setting, Design] = {}
        # The routes work out their tables as they are asked for them.
        self._planning = threading.Lock()

    def run_all(self, settings: Sequence[Setting], on_progress: Callable[[float], None]) -> list[SettingRuns]:
        """Run each setting. A run depends on its seed alone, so the number of cores changes nothing."""
        tasks = list(product(range(len(settings)), range(self.trials), self.loads))
        runs: list[SettingRuns] = [[[[] for _ in range(self.trials)] for _ in self.models] for _ in settings]
        pool = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
        try:
            futures = [pool.submit(self._figures_by_model, settings[row], load, trial) for row, trial, load in tasks]
            for done, ((row, trial, _), future) in enumerate(zip(tasks, futures, strict=True), 1):
                for model, figures in enumerate(future.result()):
                    runs[row][model][trial].append(figures)
                on_progress(done / len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
        return runs

    def plan(self, setting: Setting, load: Load, trial: int) -> PacketPlan:
        """Route a trial's messages, with the hashes that `simulate --packets` gives that trial."""
        experiment = load.experiment
        balancer = replace(experiment.load_balancer, queue_pairs=setting.queue_pairs)
        hashing = experiment.random(trial, HASHING_STREAM)
        with self._planning:
            if setting not in self._failed_designs:
                self._failed_designs[setting] = with_failures(setting.design, self._fail)
            design = self._failed_designs[setting]
            return PacketPlan.of(design, experiment.simulator, load.messages[trial], balancer, self._options, hashing)

    def run(self, plan: PacketPlan, load: Load, trial: int, model: NicModel, intervals: int) -> PacketTrial:
        """Run a plan to its end, with so many intervals in its duration or its messages' ideal time."""
        if plan.nics.model:
            cut = replace(plan.cut, setup=replace(plan.cut.setup, nic_model=model))
            plan = replace(plan, nics=replace(plan.nics, model=model), cut=cut)
        if load.duration_ns:
            length = RunLength(duration_ns=load.duration_ns, interval_ns=load.duration_ns / intervals)
        else:
            ideal_ns = ideal_completion_ns(plan.cut.setup)
            longest_ns = _LONGEST_OVER_IDEAL * ideal_ns + _SLOWEST_RECOVERY_NS
            length = RunLength(duration_ns=longest_ns, interval_ns=ideal_ns / intervals)
        seed = int(load.experiment.random(trial, HASHING_STREAM).integers(2**63))
        return plan.run(length, seed, pair_class=load.pair_classes(trial))

    def _figures_by_model(self, setting: Setting, load: Load, trial: int) -> list[RunFigures]:
        plan = self.plan(setting, load, trial)
        # Threads take turns at the end of each interval, and only a matrix's bystanders are read from the timeline.
        intervals = _INTERVALS_FOR_BYSTANDERS if load.name == "matrix" else 1
        if not setting.marks_ecn:
            return [_figures(self.run(plan, load, trial, self.models[0], intervals), load, trial)] * len(self.models)
        return [_figures(self.run(plan, load, trial, model, intervals), load, trial) for model in self.models]


def _completion_us(run: PacketTrial) -> float:
    """Find when the last pair finished. One that a failure left with no path is not waited for."""
    return float(run.completion_ns[np.unique(run.plan.cut.pair)].max(initial=0)) / 1000


def _figures(run: PacketTrial, load: Load, trial: int) -> RunFigures:
    links = run.run.links
    pair_class = load.pair_classes(trial)
    return RunFigures(
        completion_us=None if load.duration_ns else _completion_us(run),
        paused_us=float(links.paused_ns.max() / 1000),
        pauses_reach_nics=bool(links.paused_ns[run.run.setup.links.sender == NIC].any()),
        bystander_share=None if pair_class is None else _bystander_share(run, pair_class),
        peak_queue_bytes=int(links.peak_queue_bytes.max()),
        drops=int(links.drops.sum()),
        marks=int(links.marks.sum()),
    )


def _bystander_share(run: PacketTrial, pair_class: Ints) -> float | None:
    """Set what bystanders delivered while the incast lasted against what a perfect network would have let them."""
    pairs = np.unique(run.plan.cut.pair)
    incast = pairs[pair_class[pairs] == INCAST]
    bystanders = pairs[pair_class[pairs] != INCAST]
    if not len(incast) or not len(bystanders):
        return None
    timeline = run.run.timeline
    setup = run.run.setup
    end_ns = min(run.run.duration_ns, run.completion_ns[incast].max())
    delivered_bytes = np.delete(timeline.delivered_bytes, INCAST, axis=1).sum(axis=1).cumsum()
    wire_bytes = np.interp(end_ns, timeline.end_ns, delivered_bytes) * setup.packet_bytes / setup.payload_bytes
    ideal_bits = run.ideal_gbps[bystanders] @ np.minimum(run.completion_ns[bystanders], end_ns)
    return float(8 * wire_bytes / ideal_bits)
