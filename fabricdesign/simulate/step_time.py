"""How long a training step takes, and how much of it the GPUs wait on the network."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Floats
from fabricdesign.simulate.exchange_time import time_exchange
from fabricdesign.simulate.training_jobs import PATHS_STREAM, TrainingJobs
from fabricdesign.simulate.training_result import Exchange, StepTime
from fabricdesign.simulate.transformer import TrainingStep
from fabricdesign.simulation.scenario import FLOWS_IN_ALL_TRIALS, MOST_FLOWS, MOST_TRIALS

_LEAST_TRIALS = 3


def step_times(jobs: TrainingJobs) -> list[StepTime]:
    """Simulate several trials, and sum up each set of like jobs. Raises `JobBlockedError` if a job can't finish."""
    trials = [trial_exchanges(jobs, trial) for trial in range(trial_count(jobs))]
    times = []
    for stated, like_jobs in zip((jobs.workload, *jobs.workload.other_jobs), jobs.like_jobs, strict=True):
        samples = [trial[job] for trial in trials for job in like_jobs]
        times.append(_summarize(samples, len(trials), jobs.steps[like_jobs[0]], stated.gpu_tflops))
    return times


def trial_exchanges(jobs: TrainingJobs, trial: int) -> list[list[Exchange]]:
    """Time the exchanges of each job in one trial of the flow model."""
    random = np.random.default_rng([jobs.scenario.seed, trial, PATHS_STREAM])
    exchanges: list[list[Exchange]] = [[] for _ in jobs.steps]
    for traffic in jobs.traffic(trial):
        for job, exchange in time_exchange(jobs, traffic, random).items():
            exchanges[job].append(exchange)
    return exchanges


def trial_count(jobs: TrainingJobs) -> int:
    """Give the scenario's number of trials, or as many as can be afforded."""
    pairs = sum(len(traffic.pairs) for traffic in jobs.traffic(0))
    flows = pairs * jobs.simulator.gpus.planes * jobs.load_balancer.flows_per_plane
    if flows > MOST_FLOWS:
        message = f"the workload makes {flows:,} flows, and the most is {MOST_FLOWS:,}"
        raise InputError.at(("--queue-pairs",), message, "use fewer")
    return jobs.scenario.trials or int(np.clip(FLOWS_IN_ALL_TRIALS // max(1, flows), _LEAST_TRIALS, MOST_TRIALS))


def _mean_exchange(samples: tuple[Exchange, ...]) -> Exchange:
    times_s = [(each.network_s, each.line_rate_s, each.scale_up_s, each.alone_network_s) for each in samples]
    network_s, line_rate_s, scale_up_s, alone_network_s = np.mean(times_s, axis=0).tolist()
    return replace(
        samples[0],
        network_s=network_s,
        line_rate_s=line_rate_s,
        scale_up_s=scale_up_s,
        time_s=max(network_s, scale_up_s),
        alone_network_s=alone_network_s,
    )


def _summarize(samples: list[list[Exchange]], trials: int, step: TrainingStep, gpu_tflops: float) -> StepTime:
    """Sum up like jobs. A sample is one job's exchanges in one trial."""

    def steps_s(network_s: Callable[[Exchange], float]) -> Floats:
        communication_s = [sum(max(network_s(each), each.scale_up_s) for each in sample) for sample in samples]
        return np.array([step.time_s(time_s) for time_s in communication_s])

    simulated_s = steps_s(lambda exchange: exchange.network_s)
    at_line_rate_s = steps_s(lambda exchange: exchange.line_rate_s)
    without_network_s = steps_s(lambda exchange: 0.0)
    wait_shares = 1 - without_network_s / simulated_s
    time_s = float(simulated_s.mean())
    return StepTime(
        trials=trials,
        time_s=time_s,
        median_s=float(np.median(simulated_s)),
        worst_s=float(simulated_s.max()),
        alone_s=float(steps_s(lambda exchange: exchange.alone_network_s).mean()),
        compute_s=step.compute_s,
        overlap_percent=step.overlap_percent,
        exchanges=tuple(_mean_exchange(of_one_kind) for of_one_kind in zip(*samples, strict=True)),
        tflops_per_gpu=gpu_tflops * step.compute_s / time_s,
        wait_share=float(1 - without_network_s.mean() / time_s),
        wait_share_range=(float(wait_shares.min()), float(wait_shares.max())),
        line_rate_wait_share=float(1 - without_network_s.mean() / at_line_rate_s.mean()),
    )
