"""Several jobs on one fabric: where they are placed, and what they take from each other."""

import json

import numpy as np
import pytest
from support import design, intent_file, run

from fabricdesign.analysis import with_failures
from fabricdesign.simulate.step_time import trial_exchanges
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulate.training_jobs import TrainingJobs
from fabricdesign.simulate.training_text import training_rows
from fabricdesign.simulation import Scenario

DENSE = {"parameters": "64B", "tokens_per_step": "1M", "gpu_tflops": 500}
EXPERTS = DENSE | {"expert_parallel": 16}
# Four servers to a leaf, whose uplinks carry what one server sends.
THIN = {"gpus": 128, "topology": {"style": "tor", "racks_per_leaf": 1}, "site": {"servers_per_rack": 4}}
THIN |= {"oversubscription": "4:1"}


def test_jobs_keep_to_their_own_servers_and_to_one_tenant():
    tenants = [{"name": "a", "servers": "1-6"}, {"name": "b"}]
    workload = DENSE | {"jobs": 3, "tensor_parallel": 3, "placement": "scattered"}
    jobs = TrainingJobs.of(design(gpus=128, tenants=tenants, workload=workload), Scenario())
    gpus = jobs.simulator.gpus
    placements = jobs.placements(0)
    # Tenants of 6 and 10 servers hold three jobs of 5.
    assert [len(placement) for placement in placements] == [39] * 3
    assert len(set(gpus.server[np.concatenate(placements)])) == 15
    assert all(len(set(gpus.tenant[placement])) == 1 for placement in placements)


def test_packed_jobs_on_leaves_of_their_own_do_not_meet():
    step = training_estimate(design(**THIN, workload=EXPERTS | {"jobs": 2}), Scenario(trials=2)).step
    assert step.time_s == pytest.approx(step.alone_s)


@pytest.mark.parametrize("mode", ["ecmp", "flowlet", "spray"])
def test_scattered_jobs_slow_each_other(mode):
    cluster = design(**THIN, workload=EXPERTS | {"jobs": 4, "placement": "scattered"})
    step = training_estimate(cluster, Scenario(load_balancing=mode, trials=3)).step
    assert step.worst_s >= step.median_s > step.alone_s


def test_sprayed_jobs_wait_for_their_fullest_leaf():
    cluster = design(**THIN, workload=EXPERTS | {"jobs": 8, "placement": "scattered"})
    jobs = TrainingJobs.of(cluster, Scenario(load_balancing="spray"))
    leaf = jobs.simulator.gpus.leaf[:, 0]
    # A job is two servers. If they are on different leaves, each sends at line rate through uplinks fit for one.
    leaves_of_job = [set(leaf[placement]) for placement in jobs.placements(0)]
    crossing = [leaves for leaves in leaves_of_job if len(leaves) > 1]
    assert len(crossing) > 4
    for leaves, exchanges in zip(leaves_of_job, trial_exchanges(jobs, 0), strict=True):
        senders = max(sum(each in other for other in crossing) for each in leaves) if len(leaves) > 1 else 1
        for exchange in exchanges:
            assert exchange.network_s == pytest.approx(senders * exchange.line_rate_s)
            assert exchange.alone_network_s == pytest.approx(exchange.line_rate_s)


def test_a_step_follows_from_the_time_of_each_call():
    cluster = design(**THIN, workload=EXPERTS | {"pipeline_parallel": 2, "overlap_percent": 30})
    jobs = TrainingJobs.of(cluster, Scenario(trials=1))
    call_s = {exchange.name: exchange.network_s / exchange.calls for exchange in trial_exchanges(jobs, 0)[0]}
    assert jobs.step_s(0, jobs.traffic(0), call_s) == pytest.approx(
        training_estimate(cluster, jobs.scenario).step.time_s
    )


def test_unlike_jobs_each_have_their_own_step():
    workload = EXPERTS | {"other_jobs": [DENSE | {"data_parallel": 3, "jobs": 2}]}
    training = training_estimate(design(**THIN, workload=workload), Scenario(trials=1))
    (other,) = training.other_jobs
    assert (training.gpus, other.gpus) == (128 - 2 * 24, 24)
    assert other.step.compute_s == pytest.approx(6 * 64e9 * 1e6 / 24 / 500e12)
    assert [exchange.name for exchange in other.step.exchanges] == ["tensor", "data"]
    assert "2 jobs of 64B parameters on 24 GPUs" in dict(training_rows(training))["Beside"]


def test_a_server_lost_to_any_job_gives_no_figure():
    cluster = with_failures(design(**THIN, workload=EXPERTS | {"jobs": 2}), ["server0016"])
    assert training_estimate(cluster, Scenario()).blocked == "server0016 is cut off"


@pytest.mark.parametrize(("options", "scattered"), [((), True), (("--placement", "packed"), False)])
def test_the_option_overrides_the_intents_placement(tmp_path, options, scattered):
    file = intent_file(tmp_path, gpus=64, workload=EXPERTS | {"jobs": 2, "placement": "scattered"})
    result = run("simulate", file, "--trials", "1", "--format", "json", *options)
    assert json.loads(result.stdout)["training"]["scattered"] is scattered
