"""The table of transports: its designs, its figures beside the commands that it names, and its ties."""

import importlib.util
import json
import shlex

import numpy as np
import pytest
from support import intent_file, run
from support.output_schemas import schema_errors

from fabricdesign.explore.space import DesignSpace
from fabricdesign.transports.differences import compare
from fabricdesign.transports.result import Range, StepBounds, Transport
from fabricdesign.transports.scaling import Slowdown
from fabricdesign.transports.variants import build_variant, intent_changes

MOE = {
    "parameters": "30B",
    "tokens_per_step": "1M",
    "gpu_tflops": 495,
    "hidden_size": 2048,
    "expert_parallel": 32,
    "micro_batch_tokens": 1024,
    "jobs": 2,
    "placement": "scattered",
}
SMALL = {"gpus": 256, "server": "hgx-8gpu-hopper-generic", "topology": {"style": "tor"}, "workload": MOE}
DENSE = {"parameters": "1B", "tokens_per_step": "1M", "gpu_tflops": 495}


def as_json(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def by_transport(result):
    return {column["transport"]: column for column in result["transports"]}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transports")
    return as_json("transports", intent_file(folder, **SMALL), "--packet-hops", "20", "-o", folder / "variants")


@pytest.mark.parametrize("transport", [Transport.INFINIBAND, Transport.HASHED])
def test_the_commands_repeat_a_columns_figures(compared, transport):
    column = by_transport(compared)[transport]
    assert run("review", column["file"]).stdout.splitlines()[0].endswith(column["verdict"])
    fail = ("--fail", *column["after_failure"]["parts"])
    timing = column["after_failure"]["timing"]
    step_s = as_json("simulate", column["file"], *fail)["training"]["step"]["time_s"]
    assert timing["flow_model_step_s"] == pytest.approx(step_s)
    for check in timing["packets"][-1:]:
        packets = as_json("simulate", column["file"], *fail, *shlex.split(check["options"]))["packets"]
        assert packets["completion"]["last_us"] == pytest.approx(check["last_us"])
        assert packets["call_times"] == pytest.approx({key: check[key] for key in packets["call_times"]})
        assert packets["nic_model"] == check["nic_model"]


def test_the_json_fits_its_schema(compared):
    assert schema_errors("transports", compared) == []


def test_collisions_tell_hashing_apart_and_headers_do_not_tell_the_others(compared):
    differences = {frozenset((each["first"], each["second"])): each for each in compared["differences"]}
    assert differences[frozenset(("infiniband", "sprayed-roce"))]["intact"]["outcome"] == "tie"
    assert differences[frozenset(("infiniband", "sprayed-roce"))]["gpu_hours_per_month"] is None
    spraying = differences[frozenset(("hashed-roce", "sprayed-roce"))]
    assert (spraying["first"], spraying["intact"]["outcome"], spraying["extra_cost"]) == ("sprayed-roce", "faster", 0)

    columns = by_transport(compared)
    fast_s = columns["sprayed-roce"]["intact"]["plausible_step_s"]["low"]
    slow_s = columns["hashed-roce"]["intact"]["plausible_step_s"]["high"]
    saved = 1 - fast_s / slow_s
    # Stops and checkpoints take a few percent of a month.
    assert 0.95 < spraying["gpu_hours_per_month"]["high"] / (256 * 730 * saved) < 1
    assert spraying["value_per_month"]["low"] == pytest.approx(2 * spraying["gpu_hours_per_month"]["low"])


@pytest.mark.slow
def test_the_commands_repeat_the_steps_with_more_queue_pairs_and_packed(compared):
    hashed = by_transport(compared)["hashed-roce"]
    for key, options in (
        ("more_queue_pairs_step_s", ("--queue-pairs", "16")),
        ("packed_step_s", ("--placement", "packed")),
    ):
        assert hashed[key] == pytest.approx(as_json("simulate", hashed["file"], *options)["training"]["step"]["time_s"])
        assert hashed[key] < hashed["intact"]["flow_model_step_s"]


@pytest.mark.slow
def test_unlike_jobs_are_all_judged_whichever_is_typed_first(tmp_path):
    large = MOE | {"jobs": 1, "data_parallel": 224}
    small = DENSE | {"tensor_parallel": 1, "data_parallel": 32, "overlap_percent": 0.8}
    del large["placement"]
    steps_s = []
    for first, other in ((large, small), (small, large)):
        workload = first | {"placement": "scattered", "other_jobs": [other]}
        result = as_json("transports", intent_file(tmp_path, **SMALL | {"workload": workload}), "--packet-hops", "5")
        assert [job["gpus"] for job in result["jobs"]] == [first["data_parallel"], other["data_parallel"]]
        assert "overlap_percent: 0.8 means 0.8%; for 80%, write 80" in result["workload_notes"]
        winners = {each["second"]: each["intact"]["outcome"] for each in result["differences"]}
        assert winners["hashed-roce"] == "faster"
        timing = by_transport(result)["sprayed-roce"]["intact"]
        first_s, other_s = timing["flow_model_job_steps_s"]
        share = first["data_parallel"] / 256
        assert timing["flow_model_step_s"] == pytest.approx(first_s**share * other_s ** (1 - share), rel=1e-3)
        steps_s.append(timing["flow_model_step_s"])
    assert steps_s[0] == pytest.approx(steps_s[1], rel=0.02)


@pytest.mark.slow
def test_a_win_that_comes_from_the_shape_is_qualified(tmp_path):
    # A rail of 64 NICs fits in one Ethernet leaf, and needs two of InfiniBand.
    keys = {"gpus": 512, "oversubscription": "3:1", "workload": MOE | {"overlap_percent": 0.5}}
    text = " ".join(run("transports", intent_file(tmp_path, **keys), "--packet-hops", "5").stdout.split())
    assert "Shape helps Hashed RoCE here: 0% of its" in text
    assert "of the gap with packed placement" in text
    assert "Note: overlap_percent: 0.5 means 0.5%" in text


@pytest.mark.slow
def test_another_nic_is_explained(tmp_path):
    keys = {"gpus": 32, "server": "mi300x-8gpu-generic", "nic": "pollara-400", "workload": DENSE}
    notes = as_json("transports", intent_file(tmp_path, **keys), "--packet-hops", "1")["workload_notes"]
    assert any("since pollara-400 is not known to take RoCE packets out of order" in note for note in notes)


def bounds(**ends_s):
    """Make one trial of one kind of job for each model, with an error of 1%."""
    steps_s = {model: np.array([[np.broadcast_to(ends, 2)]], dtype=float) for model, ends in ends_s.items()}
    return {model: StepBounds(shortest_s=0.99 * each, longest_s=1.01 * each) for model, each in steps_s.items()}


@pytest.mark.parametrize(
    ("first", "second", "same_nics", "outcome", "by_model"),
    [
        ({"a": 9, "b": 13}, {"a": 12, "b": 16}, True, "faster", {"a": "faster", "b": "faster"}),
        ({"a": 9, "b": 13}, {"a": 12, "b": 16}, False, "unclear", {"a": "faster", "b": "faster"}),
        ({"a": 9, "b": 13}, {"a": 9, "b": 13}, True, "tie", {"a": "tie", "b": "tie"}),
        ({"a": 18.7, "b": 24.9}, {"credits": 18.8}, True, "unclear", {"a": "tie", "b": "slower"}),
        ({"credits": 10}, {"a": (10, 14)}, True, "unclear", {"a": "unclear"}),
    ],
)
def test_designs_are_compared_within_each_nic_model(first, second, same_nics, outcome, by_model):
    comparison = compare(bounds(**first), bounds(**second), np.ones(1), same_nics=same_nics)
    assert (comparison.outcome, comparison.by_nic_model) == (outcome, by_model)


def test_a_design_that_no_model_finds_slower_is_told_from_one_that_some_do():
    steady = bounds(credits=10)
    unsteady = bounds(a=(10, 14), b=10)
    assert compare(steady, unsteady, np.ones(1), same_nics=True).never_slower
    assert not compare(unsteady, steady, np.ones(1), same_nics=True).never_slower


def test_a_spine_takes_a_share_of_the_uplinks_that_follows_the_radix(compared):
    # 256 uplinks need four spines of 64 ports, or two of 128.
    shares = [column["after_failure"]["uplink_share"] for column in compared["transports"]]
    assert shares == [0.25, 0.5, 0.5]


@pytest.mark.slow
def test_a_failure_that_stops_the_jobs_is_said_and_a_dense_workload_runs(tmp_path):
    path = intent_file(tmp_path, gpus=32, workload=DENSE)
    result = run("transports", path, "--packet-hops", "1", "--fail", "leaf001")
    assert result.exit_code == 0, result.output
    assert result.stdout.count("can't run the jobs after the failure") == 3
    # On one switch no flows collide.
    assert "FASTER" not in result.stdout
    assert "No pair that ran as packets leaves its leaf" in result.stdout


def variant(folder, transport, /, **keys):
    space = DesignSpace.of(intent_file(folder, **{"gpus": 64, "server": "hgx-8gpu-hopper-generic"} | keys))
    built = build_variant(space, transport)
    return built if isinstance(built, str) else (built.design, *intent_changes(space.normalized, built.variant.intent))


def test_spraying_keeps_the_switch_where_another_os_will_do(tmp_path):
    design, lines, removed = variant(tmp_path, Transport.SPRAYED, switch="sn5600", nos="sonic")
    assert {(switch.model.id, switch.nos) for switch in design.fabric.switches} == {("sn5600", "cumulus")}
    assert (lines, removed) == (("routing: {load_balancing: spray}",), ("nos",))


def test_an_infiniband_intent_gets_ethernet_switches(tmp_path):
    keys = {"transport": "infiniband", "switch": "qm9700", "infiniband": {"subnet_manager": "opensm"}}
    design, lines, removed = variant(tmp_path, Transport.HASHED, **keys)
    assert design.fabric.protocol == "ethernet"
    assert (lines, set(removed)) == (("transport: roce",), {"switch", "infiniband.subnet_manager"})
    assert variant(tmp_path, Transport.INFINIBAND, **keys)[1:] == ((), ())


def test_two_planes_of_ethernet_become_one_of_infiniband(tmp_path):
    keys = {"server": "hgx-b300-liquid-generic", "link_speed": "800G", "topology": {"planes": 2}}
    assert variant(tmp_path, Transport.INFINIBAND, **keys)[0].spec.fabric.planes == 1
    assert variant(tmp_path, Transport.SPRAYED, **keys)[0].spec.fabric.planes == 2


def test_a_nic_that_is_not_known_to_reorder_is_not_sprayed_onto(tmp_path):
    reason = variant(tmp_path, Transport.SPRAYED, server={"gpus": 8})
    assert "is not known to take packets out of order" in reason


def slowdown(**changes):
    return Slowdown(**{"packets_s": 3e-3, "flow_model_s": 1e-3, "round_trip_s": 0, "size_share": 0.1} | changes)


def test_dcqcns_start_is_not_carried_into_a_long_call_as_its_steady_rate():
    call_s = slowdown(has_dcqcn=True).call_s(1)
    assert (call_s.low, call_s.high) == pytest.approx((1.002, 1.02))


def test_a_slowdown_without_dcqcn_lasts_and_a_round_trip_does_not():
    assert slowdown(has_dcqcn=False).call_s(1) == Range(3, 3)
    call_s = slowdown(has_dcqcn=False, round_trip_s=2e-3).call_s(1)
    assert (call_s.low, call_s.high) == pytest.approx((1.002, 1.002))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "arguments", "message"),
    [
        ({"gpus": 32}, (), "workload: {parameters: 70B"),
        ({"gpus": 32, "workload": DENSE}, ("--fail", "spine999"), "in infiniband"),
        ({"gpus": 32, "workload": DENSE}, ("--exchange", "combine"), "sends no combine traffic"),
        ({"gpus": 32, "workload": DENSE}, ("-o", "."), "name a new folder"),
    ],
)
def test_bad_input_is_refused(tmp_path, keys, arguments, message):
    result = run("transports", intent_file(tmp_path, **keys), *arguments)
    assert result.exit_code == 2
    assert message in result.output


def test_without_numba_it_says_what_to_install(tmp_path, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "numba" else find_spec(name))
    result = run("transports", intent_file(tmp_path, **SMALL))
    assert result.exit_code == 2
    assert "fabricdesign[packets]" in result.output


@pytest.mark.slow
def test_waiting_names_the_scale_up_time_that_it_leaves_out(tmp_path):
    path = intent_file(tmp_path, gpus=64, workload=MOE)
    step = as_json("simulate", path)["training"]["step"]
    on_network_s = sum(exchange["network_s"] for exchange in step["exchanges"])
    left_out_s = on_network_s - step["wait_share"] * step["time_s"]
    assert f"leaves out {left_out_s:.3g} s that scale-up links" in " ".join(run("simulate", path).stdout.split())
