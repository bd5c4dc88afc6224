"""Works out step time and tail from the flow model's trials, with calls as slow as the packets found them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from fabricdesign.model import Floats
from fabricdesign.records import dataclass
from fabricdesign.simulate.step_time import trial_count, trial_exchanges
from fabricdesign.simulate.training_jobs import TrainingJobs
from fabricdesign.simulate.training_result import Exchange
from fabricdesign.simulate.training_traffic import ALL_TO_ALLS
from fabricdesign.simulate.transformer import TrainingStep
from fabricdesign.transports.packet_runs import CallRun
from fabricdesign.transports.result import PacketCheck, Range, StepBounds, Timing
from fabricdesign.transports.scaling import Slowdown

NETWORK_TIME_ERROR = 0.03
"""Either way. The simulator's rates are within 0.06 of its references', so closer times than that rank nothing."""
_CONGESTED_OVER_LINE_RATE = 1.05


@dataclass(frozen=True)
class FlowTrials:
    """The flow model's times for all jobs."""

    jobs: TrainingJobs
    samples: list[tuple[TrainingStep, list[Exchange]]]
    """One job and its exchanges in one trial, trial by trial."""

    @classmethod
    def of(cls, jobs: TrainingJobs) -> FlowTrials:
        """Run the trials of `simulate`. Raises `JobBlockedError` if a job can't finish."""
        trials = [trial_exchanges(jobs, trial) for trial in range(trial_count(jobs))]
        return cls(jobs, [sample for trial in trials for sample in zip(jobs.steps, trial, strict=True)])

    def on_network(self, *names: str | None) -> list[Exchange]:
        """List every sample's exchanges of these kinds that cross the network."""
        return [each for _, sample in self.samples for each in sample if each.name in names and each.network_s]

    def is_congested(self, exchange: str | None) -> bool:
        """Tell whether links between switches, and not the NICs, set the pace of an exchange."""
        return any(each.network_s > _CONGESTED_OVER_LINE_RATE * each.line_rate_s for each in self.on_network(exchange))

    def mean_step_s(self) -> float:
        """Give the mean step in the flow model alone."""
        return self._mean_s(self._by_kind(self._steps_s((), None))).low

    def timing(self, exchange: str | None, runs: Sequence[CallRun]) -> Timing:
        """Apply each run to its exchange. Dispatch and combine have the same pairs, so either stands for both."""
        names = ALL_TO_ALLS if exchange in ALL_TO_ALLS else (exchange,)
        slowdowns: list[Slowdown | None] = [run.slowdown for run in runs] or [None]
        steps_s = [self._steps_s(names, slowdown) for slowdown in slowdowns]
        means_s = [self._mean_s(self._by_kind(of_run)) for of_run in steps_s]
        bounds = [self._bounds(names, slowdown) for slowdown in slowdowns]
        controls = [_control_name(run, self.jobs.design.fabric.protocol) for run in runs] or ["the flow model"]

        calls = self.on_network(exchange)
        worst_call_s = None
        if runs:
            flow_model_s = max(each.network_s / each.calls for each in calls)
            worst_call_s = Range.around(run.slowdown.call_s(flow_model_s) for run in runs)
        return Timing(
            step_s=Range.around(means_s),
            plausible_step_s=Range.around(map(self._plausible_s, bounds)),
            flow_model_step_s=self.mean_step_s(),
            flow_model_job_steps_s=tuple(self._by_kind(self._steps_s((), None)).mean(axis=(0, 2)).tolist()),
            worst_step_s=Range.around(Range(*of_run.max(axis=(0, 1)).tolist()) for of_run in steps_s),
            worst_call_s=worst_call_s,
            line_rate_call_s=max((each.line_rate_s / each.calls for each in calls), default=None),
            trials=len(steps_s[0]),
            checked_share=self._network_share(names) if runs else 0,
            packets=tuple(map(_check, runs, means_s)),
            bounds=dict(zip(controls, bounds, strict=True)),
        )

    def _network_share(self, names: Sequence[str | None]) -> float:
        """Give the share of these exchanges in the GPU-hours that all jobs spend on the network."""
        named_gpus = 0.0
        all_gpus = 0.0
        for step, sample in self.samples:
            gpus_per_s = step.gpus / step.time_s(sum(each.time_s for each in sample))
            named_gpus += gpus_per_s * sum(each.network_s for each in sample if each.name in names)
            all_gpus += gpus_per_s * sum(each.network_s for each in sample)
        return named_gpus / all_gpus

    def _bounds(self, names: Sequence[str | None], slowdown: Slowdown | None) -> StepBounds:
        return StepBounds(
            shortest_s=self._by_kind(self._steps_s(names, slowdown, 1 - NETWORK_TIME_ERROR)),
            longest_s=self._by_kind(self._steps_s(names, slowdown, 1 + NETWORK_TIME_ERROR)),
        )

    def _plausible_s(self, bounds: StepBounds) -> Range:
        return Range(float(self._over_kinds(bounds.shortest_s).min()), float(self._over_kinds(bounds.longest_s).max()))

    def _by_kind(self, steps_s: Floats) -> Floats:
        """Take the mean of like jobs in each trial."""
        return np.stack([steps_s[:, like_jobs].mean(axis=1) for like_jobs in self.jobs.like_jobs], axis=1)

    def _over_kinds(self, steps_s: Floats) -> Floats:
        """Take the geometric mean, in which a job counts by its GPUs and not by how long its step is."""
        gpus = [len(like_jobs) * self.jobs.steps[like_jobs[0]].gpus for like_jobs in self.jobs.like_jobs]
        return np.asarray(np.exp(np.average(np.log(steps_s), axis=-2, weights=gpus)))

    def _mean_s(self, steps_s: Floats) -> Range:
        return Range(*self._over_kinds(steps_s.mean(axis=0)).tolist())

    def _steps_s(self, names: Sequence[str | None], slowdown: Slowdown | None, factor: float = 1) -> Floats:
        """Give the steps by trial, job, and low or high end, with all time on the network multiplied by a factor."""
        steps_s = []
        for step, sample in self.samples:
            communication_s = np.zeros(2)
            for each in sample:
                network_s = np.full(2, each.network_s)
                if slowdown and each.name in names and each.network_s:
                    network_s = each.calls * np.array(astuple(slowdown.call_s(each.network_s / each.calls)))
                communication_s += np.maximum(factor * network_s, each.scale_up_s)
            steps_s.append([step.time_s(time_s) for time_s in communication_s])
        return np.array(steps_s).reshape(-1, len(self.jobs.steps), 2)


def _control_name(run: CallRun, protocol: str) -> str:
    return run.nic_model or ("credits" if protocol == "infiniband" else "PFC alone")


def _check(run: CallRun, step_s: Range) -> PacketCheck:
    return PacketCheck(
        nic_model=run.nic_model,
        ran=run.extent,
        options=run.options,
        last_us=run.last_ns / 1000,
        packets_us=run.slowdown.packets_s * 1e6,
        flow_model_us=run.slowdown.flow_model_s * 1e6,
        round_trip_us=run.slowdown.round_trip_s * 1e6,
        crosses_spines=run.crosses_spines,
        pauses=run.pauses,
        drops=run.drops,
        unfinished_pairs=run.unfinished_pairs,
        step_s=step_s,
    )
