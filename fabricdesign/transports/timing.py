"""Works out step time and tail from the flow model's trials, with calls as slow as the packets found them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from fabricdesign.model import Floats
from fabricdesign.simulate.step_time import trial_count, trial_exchanges
from fabricdesign.simulate.training_jobs import TrainingJobs
from fabricdesign.simulate.training_result import Exchange
from fabricdesign.simulate.training_traffic import ALL_TO_ALLS
from fabricdesign.transports.packet_runs import CallRun
from fabricdesign.transports.result import PacketCheck, Range, Timing
from fabricdesign.transports.scaling import Slowdown

NETWORK_TIME_ERROR = 0.03
"""Either way. The simulator's rates are within 0.06 of its references', so closer times than that rank nothing."""
_CONGESTED_OVER_LINE_RATE = 1.05


@dataclass(frozen=True)
class FlowTrials:
    """The flow model's times for the workload's own jobs."""

    jobs: TrainingJobs
    samples: list[list[Exchange]]
    """The exchanges of one job in one trial, trial by trial."""

    @classmethod
    def of(cls, jobs: TrainingJobs) -> FlowTrials:
        """Run the trials of `simulate`. Raises `JobBlockedError` if a job can't finish."""
        trials = [trial_exchanges(jobs, trial) for trial in range(trial_count(jobs))]
        return cls(jobs, [trial[job] for trial in trials for job in jobs.like_jobs[0]])

    def on_network(self, *names: str | None) -> list[Exchange]:
        """List every sample's exchanges of these kinds that cross the network."""
        return [each for sample in self.samples for each in sample if each.name in names and each.network_s]

    def is_congested(self, exchange: str | None) -> bool:
        """Tell whether links between switches, and not the NICs, set the pace of an exchange."""
        return any(each.network_s > _CONGESTED_OVER_LINE_RATE * each.line_rate_s for each in self.on_network(exchange))

    def timing(self, exchange: str | None, runs: Sequence[CallRun]) -> Timing:
        """Apply each run to its exchange. Dispatch and combine have the same pairs, so either stands for both."""
        names = ALL_TO_ALLS if exchange in ALL_TO_ALLS else (exchange,)
        slowdowns: list[Slowdown | None] = [run.slowdown for run in runs] or [None]
        steps_s = np.array([self._steps_s(names, slowdown) for slowdown in slowdowns])
        shortest_s = np.array([self._steps_s(names, slowdown, 1 - NETWORK_TIME_ERROR) for slowdown in slowdowns])
        longest_s = np.array([self._steps_s(names, slowdown, 1 + NETWORK_TIME_ERROR) for slowdown in slowdowns])
        means_s = [Range(*of_run.mean(axis=(0, 1)).tolist()) for of_run in steps_s]

        calls = self.on_network(exchange)
        worst_call_s = None
        if runs:
            flow_model_s = max(each.network_s / each.calls for each in calls)
            worst_call_s = Range.around(run.slowdown.call_s(flow_model_s) for run in runs)
        network_s = sum(each.network_s for sample in self.samples for each in sample)
        return Timing(
            step_s=Range.around(means_s),
            plausible_step_s=Range(float(shortest_s.mean(axis=2).min()), float(longest_s.mean(axis=2).max())),
            flow_model_step_s=float(self._steps_s(names, None).mean()),
            worst_step_s=Range.around(Range(*of_run.max(axis=(0, 1)).tolist()) for of_run in steps_s),
            worst_call_s=worst_call_s,
            line_rate_call_s=max((each.line_rate_s / each.calls for each in calls), default=None),
            trials=steps_s.shape[1],
            checked_share=sum(each.network_s for each in self.on_network(*names)) / network_s if runs else 0,
            packets=tuple(map(_check, runs, means_s)),
        )

    def _steps_s(self, names: Sequence[str | None], slowdown: Slowdown | None, factor: float = 1) -> Floats:
        """Give the steps by trial, job, and low or high end, with all time on the network multiplied by a factor."""
        steps_s = []
        for sample in self.samples:
            communication_s = np.zeros(2)
            for each in sample:
                network_s = np.full(2, each.network_s)
                if slowdown and each.name in names and each.network_s:
                    network_s = each.calls * np.array(astuple(slowdown.call_s(each.network_s / each.calls)))
                communication_s += np.maximum(factor * network_s, each.scale_up_s)
            steps_s.append([self.jobs.steps[0].time_s(time_s) for time_s in communication_s])
        return np.array(steps_s).reshape(-1, len(self.jobs.like_jobs[0]), 2)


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
