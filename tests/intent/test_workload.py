"""The training job is read as people type it, and must fit the cluster."""

import pytest
from support import BASE

from fabricdesign.errors import IntentError
from fabricdesign.intent import load_spec

JOB = {"parameters": "70B", "tokens_per_step": "4M", "gpu_tflops": 500}


def spec(tenants=(), **keys):
    return load_spec(BASE | {"tenants": list(tenants), "workload": JOB | keys})


@pytest.mark.parametrize(
    "typed", ["405B", "405 b", "405 billion", "405bn", "0.405T", "4.05e11", 4.05e11, "405,000,000,000"]
)
def test_counts_as_people_type_them(typed):
    assert spec(parameters=typed).intent.workload.parameters == 405 * 10**9


@pytest.mark.parametrize(
    ("keys", "key", "said"),
    [
        ({"parameters": 405}, "parameters", "B a billion"),
        ({"parameters": "405GB"}, "parameters", "not a count"),
        ({"parameters": "-7B"}, "parameters", "not understood"),
        ({"parameters": "1,500B"}, "parameters", "write 1.5000B or 1500B"),
        ({"parameters": "1,5B"}, "parameters", "write 1.5B"),
        ({"gpu_tflops": None}, "gpu_tflops", "is missing"),
        ({"restart_s": "10 min"}, "restart_s", "is not in s"),
        ({"data_parallel": 129}, "data_parallel", "takes 1,032 GPUs, and the cluster has 1,024"),
        ({"pipeline_parallel": 200}, "pipeline_parallel", "use 128 or fewer"),
        ({"tensor_parallel": 2048}, "tensor_parallel", "use 1024 or fewer"),
        ({"pipeline_parallel": 16, "layers": 12}, "pipeline_parallel", "can't share 12 layers"),
        ({"tensor_parallel": 1, "tokens_per_step": 1000}, "tokens_per_step", "1,024 copies"),
        ({"micro_batch_tokens": "1M"}, "micro_batch_tokens", "use 31250 or fewer"),
        ({"experts": 64}, "experts", "add expert_parallel"),
        ({"expert_parallel": 1, "expert_skew": 2}, "expert_skew", "add experts"),
        ({"expert_parallel": 64, "experts": 96}, "experts", "use a multiple of 64"),
        ({"expert_parallel": 8, "experts": 8, "experts_per_token": 8}, "experts_per_token", "use 7 or fewer"),
        ({"expert_parallel": 64, "expert_skew": 33}, "expert_skew", "use 32 or less"),
        ({"expert_parallel": 64, "active_parameters": "2B"}, "active_parameters", "use at least 2.19B"),
        ({"expert_parallel": 64, "active_parameters": "80B"}, "active_parameters", "less than 70B"),
        (
            {"expert_parallel": 64, "experts": 64, "experts_per_token": 9, "nodes_per_token": 1},
            "nodes_per_token",
            "2 or",
        ),
        ({"expert_parallel": 64, "expert_layers": 58}, "expert_layers", "add layers"),
        ({"expert_parallel": 64, "expert_layers": 58, "layers": 40}, "expert_layers", "use 40 or fewer"),
        ({"expert_parallel": 64, "data_parallel": 100}, "data_parallel", "use a multiple of 64"),
        ({"expert_parallel": 48, "data_parallel": 1056}, "data_parallel", "use 1008 or fewer"),
        ({"expert_parallel": 128, "pipeline_parallel": 16}, "expert_parallel", "at least 2,048 GPUs"),
        ({"jobs": 4, "data_parallel": 33}, "data_parallel", "use 32 or fewer"),
        ({"jobs": 129}, "jobs", "129 jobs take 129 servers, and the cluster has 128"),
        ({"other_jobs": [JOB | {"data_parallel": 128}]}, "other_jobs", "2 jobs take 129 servers"),
    ],
)
def test_errors_have_a_key_and_a_fix(keys, key, said):
    with pytest.raises(IntentError) as raised:
        spec(**keys)
    (problem,) = raised.value.problems
    assert problem.key == ("workload", key)
    assert said in str(problem)


@pytest.mark.parametrize(("keys", "key"), [({}, "data_parallel"), ({"data_parallel": 2, "experts": 8}, "experts")])
def test_an_error_in_another_job_names_that_job(keys, key):
    with pytest.raises(IntentError) as raised:
        spec(other_jobs=[JOB | keys])
    assert [problem.key for problem in raised.value.problems] == [("workload", "other_jobs", 0, key)]


def test_copies_fill_the_largest_tenant():
    workload = spec([{"name": "a", "servers": "1-27"}, {"name": "b"}], pipeline_parallel=4).intent.workload
    assert (workload.tensor_parallel, workload.data_parallel) == (8, 101 // 4)


def test_the_resolved_intent_loads_back_the_same():
    first = spec(link_mtbf_hours="1.2M", gpu_hour_price=2.15, overlap_percent="80%")
    assert load_spec(first.intent.as_data()).intent == first.intent


def test_only_a_workload_adds_assumptions():
    plain = load_spec(BASE).assumed
    assumed = spec(tensor_parallel=4).assumed
    assert not any(key.startswith("workload") for key in plain)
    assert assumed["workload.data_parallel"] == 256
    assert "workload.tensor_parallel" not in assumed
