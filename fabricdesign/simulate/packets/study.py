"""Runs a scenario's traffic as packets: its trials, and the runs that show what bystanders lose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from fabricdesign.model import Ints
from fabricdesign.simulate.packets.budget import RunLength, run_length
from fabricdesign.simulate.packets.bystanders import bystander_losses, pair_classes, with_bystanders
from fabricdesign.simulate.packets.messages import Messages, scenario_messages
from fabricdesign.simulate.packets.notes import packet_notes, untested_headroom_notes, workload_notes
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.result import Bystanders, PacketResult
from fabricdesign.simulate.packets.summary import packet_result, trial_figures
from fabricdesign.simulate.packets.trial import PacketPlan, PacketTrial
from fabricdesign.simulate.packets.workload import WorkloadExperiment
from fabricdesign.simulation.experiment import HASHING_STREAM, Experiment
from fabricdesign.simulation.scenario import load_balancer

_BYSTANDER_STREAM = 2
_BAR_WIDTH = 10
_BYSTANDER_RUNS = {"incast": 2, "matrix": 1}


def progress_bar(announce: Callable[[str], None], label: str) -> Callable[[float], None]:
    """Make a function that announces the share that is done, in steps few enough for a log."""

    def show(share: float) -> None:
        filled = int(share * _BAR_WIDTH)
        announce(f"{label} [{'#' * filled:{_BAR_WIDTH}}] {filled / _BAR_WIDTH:.0%}")

    return show


class PacketStudy:
    """A scenario as packets. A trial has the same pairs as the flow model's trial of that number."""

    def __init__(
        self, experiment: Experiment, options: PacketOptions, announce: Callable[[str], None] = lambda step: None
    ) -> None:
        self._experiment = experiment
        self._options = options
        self._announce = announce
        self._workload = experiment.workload if isinstance(experiment, WorkloadExperiment) else None

    def plan(self, trial: int) -> PacketPlan:
        """Place and route one trial's traffic."""
        if self._workload:
            return self._plan(self._workload.call(trial).messages, trial)
        return self._plan(scenario_messages(self._experiment, self._options, trial), trial)

    def run(self) -> PacketResult:
        """Run the scenario's trials, or one."""
        scenario = self._experiment.scenario
        trials = scenario.trials or 1
        plan = self.plan(0)
        length = run_length(plan.cut.setup, self._options, trials + _BYSTANDER_RUNS.get(scenario.traffic, 0))
        # Whether and when a collective's receivers are overloaded does not show in its pairs.
        pair_class = self._classes(plan) if scenario.traffic in _BYSTANDER_RUNS else None
        self._announce("loading the simulator, which is compiled once")
        first = plan.run(length, self.seed(0), progress_bar(self._announce, "packets"), pair_class)
        later = []
        for trial in range(1, trials):
            bar = progress_bar(self._announce, f"trial {trial + 1} of {trials}")
            later.append(trial_figures(self.plan(trial).run(length, self.seed(trial), bar)))
        beside = self._run_with_bystanders(first) if scenario.traffic == "incast" else None
        bystanders = () if pair_class is None else self._bystanders(beside or first)
        result = packet_result(first, tuple(later), bystanders, (*self._balancing_notes(), *packet_notes(first)))
        if not result.has_drops and (headroom_notes := tuple(untested_headroom_notes(self._experiment.design))):
            result = replace(result, untested_headroom=True, notes=(*headroom_notes, *result.notes))
        if not self._workload:
            return replace(result, bystander_trial=beside if bystanders else None)
        call = self._workload.call(0)
        notes = (*workload_notes(call.extent, first), *result.notes)
        times = call.times(first, call.flow_model_ns(plan))
        return replace(result, workload=call.extent, call_times=times, notes=notes)

    def _balancing_notes(self) -> list[str]:
        return load_balancer(self._experiment.design, self._experiment.scenario)[1]

    def _plan(self, messages: Messages, trial: int) -> PacketPlan:
        experiment = self._experiment
        hashing = experiment.random(trial, HASHING_STREAM)
        return PacketPlan.of(
            experiment.design, experiment.simulator, messages, experiment.load_balancer, self._options, hashing
        )

    def seed(self, trial: int) -> int:
        """Give the seed of one trial's marks and adaptive choices."""
        return int(self._experiment.random(trial, HASHING_STREAM).integers(2**63))

    def _classes(self, plan: PacketPlan) -> Ints:
        return pair_classes(plan.simulator.gpus, plan.messages.pairs)

    def _run_with_bystanders(self, trial: PacketTrial) -> PacketTrial:
        """Add bystanders to an incast, in a run of their own. A matrix brings its own."""
        experiment = self._experiment
        random = experiment.random(0, _BYSTANDER_STREAM)
        job = max(experiment.jobs, key=len)
        plan = self._plan(with_bystanders(experiment.simulator.gpus, job, trial.plan.messages, random), 0)
        length = RunLength(duration_ns=trial.run.duration_ns, interval_ns=float(trial.run.timeline.end_ns[0]))
        return plan.run(length, self.seed(0), progress_bar(self._announce, "with bystanders"), self._classes(plan))

    def _bystanders(self, trial: PacketTrial) -> tuple[Bystanders, ...]:
        bar = progress_bar(self._announce, "bystanders alone")
        return bystander_losses(trial, self._classes(trial.plan), self.seed(0), bar)
