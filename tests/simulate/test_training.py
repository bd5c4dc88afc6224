import json

import pytest
from support import design

from fabricdesign.intent.schema import Workload
from fabricdesign.output.json_text import json_data
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulate.training_text import training_rows
from fabricdesign.simulate.transformer import step_of
from fabricdesign.simulation import Scenario

JOB = {"parameters": "64B", "tokens_per_step": "1M", "gpu_tflops": 500, "layers": 80, "hidden_size": 8192}
GOODPUT_BYTES_PER_S = 392.15e9 / 8


def built(workload=None, **keys):
    return design(**{"gpus": 256, "routing": {"overlay": "none"}, "workload": JOB | (workload or {})} | keys)


def estimate(cluster, load_balancing="spray", **scenario):
    return training_estimate(cluster, Scenario(load_balancing=load_balancing, **scenario))


def data_of(cluster, load_balancing="spray", **scenario):
    return json.loads(json.dumps(json_data(estimate(cluster, load_balancing, **scenario)), allow_nan=False))


def exchanges(data):
    return {exchange["name"]: exchange for exchange in data["step"]["exchanges"]}


def test_gpt3_moves_what_hpn_published():
    ways = {"tensor_parallel": 8, "pipeline_parallel": 8, "data_parallel": 512}
    # HPN's pipeline figure is for one sequence of 2,048 tokens.
    step = step_of(Workload(parameters="175B", tokens_per_step=512 * 2048, gpu_tflops=150, **ways))
    assert (step.layers, step.hidden_size) == (96, pytest.approx(12_288, rel=0.01))
    assert (round(step.data_bytes / 1e9, 1), round(step.pipeline_bytes / 1e6)) == (5.5, 6)


def test_a_step_worked_by_hand():
    data = data_of(built())
    compute_s = 6 * 64e9 * 1e6 / 256 / 500e12
    tensor_s = 2 * 7 / 8 * 4 * 80 * (1e6 / 32) * 8192 * 2 / 450e9
    data_s = 2 * 31 / 32 * 16e9 / GOODPUT_BYTES_PER_S
    step_s = compute_s + tensor_s + data_s
    cost = data["cost"]
    assert data["step"]["time_s"] == pytest.approx(step_s, rel=1e-4)
    assert data["step"]["wait_share"] == pytest.approx(data_s / step_s, rel=1e-4)
    useful = 256 * 730 * 2 - cost["failures_per_month"]
    assert cost["waiting_per_month"] == pytest.approx(useful * data_s / step_s, rel=1e-4)


@pytest.mark.parametrize(("tensor", "name", "ranks"), [(1, "data", 256), (16, "tensor", 16)])
def test_a_group_that_spans_servers_uses_all_their_nics(tensor, name, ranks):
    exchange = exchanges(data_of(built({"tensor_parallel": tensor})))[name]
    sent = 2 * (ranks - 1) / ranks * exchange["size_bytes"]
    assert exchange["network_s"] == pytest.approx(sent / 8 / GOODPUT_BYTES_PER_S, rel=1e-4)


@pytest.mark.parametrize(("stages", "neighbors"), [(2, 1), (4, 2)])
def test_a_middle_stage_sends_both_ways(stages, neighbors):
    exchange = exchanges(data_of(built({"pipeline_parallel": stages})))["pipeline"]
    size = 1e6 / (32 / stages) * 8192 * 2 / 8
    assert exchange["time_s"] == pytest.approx(neighbors * size / GOODPUT_BYTES_PER_S, rel=1e-4)


def test_collisions_cost_time_and_queue_pairs_win_some_back():
    cluster = built(topology={"style": "tor"})
    few, many = (data_of(cluster, "ecmp", queue_pairs=count, scattered=True)["step"] for count in (1, 16))
    assert few["wait_share"] > many["wait_share"] > many["line_rate_wait_share"] > 0


def test_overlap_hides_no_more_than_the_compute_time():
    assert data_of(built({"overlap_percent": 100}))["step"]["wait_share"] == pytest.approx(0)
    step = data_of(built({"overlap_percent": 100, "gpu_tflops": 50_000}))["step"]
    assert step["time_s"] == pytest.approx(sum(exchange["time_s"] for exchange in step["exchanges"]))


@pytest.mark.parametrize("ways", [(8, 1, 1), (1, 1, 1), (2, 2, 2)])
def test_a_job_in_one_server_never_waits(ways):
    keys = dict(zip(("tensor_parallel", "pipeline_parallel", "data_parallel"), ways, strict=True))
    assert "0.0% of a step" in dict(training_rows(estimate(built(keys))))["Waiting"]


@pytest.mark.parametrize("keys", [{"topology": {"style": "rail-only"}}, {"transport": "infiniband", "routing": None}])
def test_groups_need_not_line_up_with_servers(keys):
    data = data_of(built({"tensor_parallel": 3, "pipeline_parallel": 5}, **keys), None)
    assert data["gpus"] == 255
    assert all(exchange["network_s"] >= exchange["line_rate_s"] * 0.999 > 0 for exchange in exchanges(data).values())


@pytest.mark.parametrize(("device", "said"), [("leaf001", "have no path"), ("server0002", "server0002 is cut off")])
def test_a_rank_with_no_path_gives_no_figure(device, said):
    training = estimate(built().without(devices=[device]))
    assert training.step is training.cost is training.reliability is None
    assert said in dict(training_rows(training))["Step"]


def test_a_failure_outside_the_job_does_not_stop_it():
    assert data_of(built({"data_parallel": 4}).without(devices=["server0032"]))["blocked"] is None


def test_only_our_price_is_converted_and_marked():
    prices = {"currency": "EUR", "per_usd": 0.9}
    ours, theirs = (estimate(built(keys, prices=prices)) for keys in ({}, {"gpu_hour_price": 3}))
    assert dict(training_rows(ours))["Lost"].endswith("1.8 EUR a GPU-hour (estimate)")
    assert dict(training_rows(theirs))["Lost"].endswith("3 EUR a GPU-hour")


def test_a_shape_that_contradicts_the_parameters_is_noted():
    assert any("experts" in note for note in data_of(built({"parameters": "671B"}))["notes"])


@pytest.mark.parametrize("stages", [1, 2])
def test_a_job_cannot_run_on_gpus_that_are_yet_to_come(stages):
    cluster = built({"pipeline_parallel": stages, "data_parallel": 32 // stages}, gpus=128, topology={"grow_to": 256})
    data = data_of(cluster)
    assert data["step"] is None
    assert f"128 are in service for it; set workload.data_parallel: {16 // stages}" in data["blocked"]


def test_by_default_a_job_fills_the_gpus_that_are_built():
    assert data_of(built({}, gpus=128, topology={"grow_to": 256}))["gpus"] == 128
