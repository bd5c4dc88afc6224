import numpy as np
import pytest
from support import design

from fabricdesign.simulate.reliability import daly_interval_s, reliability, useful_share
from fabricdesign.simulation import FlowSimulator

JOB = {"parameters": "7B", "tokens_per_step": "4M", "gpu_tflops": 500}


def estimate(built, size=None, step_s=1):
    gpus = FlowSimulator.of(built).gpus
    return reliability(built.intent.workload, built.fabric, gpus, np.arange(size or len(gpus)), step_s)


def parts(built, size=None):
    return {cause.name: (cause.parts, cause.critical_parts) for cause in estimate(built, size).causes}


@pytest.mark.parametrize("checkpoint_s", [1, 60, 600, 3000])
def test_the_interval_is_the_numerical_optimum(checkpoint_s):
    best = max(useful_share(interval, checkpoint_s, 600, 6000) for interval in np.geomspace(10, 20_000, 4000))
    assert useful_share(daly_interval_s(checkpoint_s, 6000), checkpoint_s, 600, 6000) == pytest.approx(best, rel=1e-4)


@pytest.mark.parametrize(("interval_s", "checkpoint_s", "restart_s"), [(800, 60, 600), (2000, 900, 3000)])
def test_useful_time_matches_a_monte_carlo_run(interval_s, checkpoint_s, restart_s):
    # Between two failures the job restarts, and keeps only the intervals whose checkpoints it finishes.
    lives_s = np.random.default_rng(0).exponential(6000, 400_000)
    kept_s = np.maximum(0, lives_s - restart_s) // (interval_s + checkpoint_s) * interval_s
    expected = kept_s.sum() / lives_s.sum()
    assert useful_share(interval_s, checkpoint_s, restart_s, 6000) == pytest.approx(expected, rel=0.01)


def test_a_hopeless_job_has_no_useful_time():
    assert useful_share(daly_interval_s(86_400, 1), 86_400, 86_400, 1) == 0


def test_default_rates_are_the_published_ones():
    rates = {cause.name: cause.interruptions_per_month for cause in estimate(design(gpus=256, workload=JOB)).causes}
    assert rates["servers"] == pytest.approx(32 * 6.5e-3 * 365 / 12)
    assert rates["server_links"] == pytest.approx(256 * 0.057 / 100)
    assert rates["uplinks"] == rates["spines_and_cores"] == 0


def test_a_small_job_counts_only_its_own_parts():
    built = design(gpus=256, workload=JOB | {"server_mtbf_hours": 1000})
    assert parts(built, 16)["server_links"] == (16, 16)
    assert estimate(built, 8).mtbf_s == pytest.approx(3.6e6)
    assert estimate(built, 8, step_s=1e6).checkpoint_interval_s == 1e6


def test_a_second_plane_rides_out_a_failure_until_one_is_down():
    built = design(gpus=256, link_speed="800G", workload=JOB)
    assert parts(built)["server_links"] == (512, 0)
    damaged = parts(built.without([int(FlowSimulator.of(built).gpus.link[0, 0])]))
    assert (damaged["server_links"], damaged["leaves"][1]) == ((511, 1), 1)


def test_the_last_spine_and_the_last_uplink_are_critical():
    built = design(gpus=256, workload=JOB)
    fabric = built.fabric
    damaged = built.without(devices=[spine.name for spine in fabric.spines[1:]])
    assert parts(damaged)["spines_and_cores"] == (1, 1)
    uplinks = np.flatnonzero(fabric.links.a == fabric.index(fabric.leaves[0].name))
    assert parts(built.without(uplinks[1:].tolist()))["uplinks"] == (256 - len(uplinks) + 1, 1)


def test_the_last_core_is_critical_only_to_a_job_in_two_pods():
    built = design(gpus=256, switch={"ports": 16, "speed": "400G"}, workload=JOB)
    damaged = built.without(devices=[core.name for core in built.fabric.cores[1:]])
    assert [parts(damaged, size)["spines_and_cores"][1] for size in (64, 256)] == [0, 1]
