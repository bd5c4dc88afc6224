"""The table of transports: its designs, its figures beside the commands that it names, and its ties."""

import importlib.util
import json
import shlex

import pytest
from support import intent_file, run

from fabricdesign.explore.space import DesignSpace
from fabricdesign.transports.result import Range, Transport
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
        assert packets["nic_model"] == check["nic_model"]


def test_collisions_tell_hashing_apart_and_headers_do_not_tell_the_others(compared):
    differences = {frozenset((each["first"], each["second"])): each for each in compared["differences"]}
    assert differences[frozenset(("infiniband", "sprayed-roce"))]["tie"]
    assert differences[frozenset(("infiniband", "sprayed-roce"))]["gpu_hours_per_month"] is None
    spraying = differences[frozenset(("hashed-roce", "sprayed-roce"))]
    assert (spraying["first"], spraying["tie"], spraying["extra_cost"]) == ("sprayed-roce", False, 0)

    columns = by_transport(compared)
    saved = 1 - columns["sprayed-roce"]["intact"]["step_s"]["high"] / columns["hashed-roce"]["intact"]["step_s"]["low"]
    # Stops and checkpoints take a few percent of a month.
    assert 0.95 < spraying["gpu_hours_per_month"]["low"] / (256 * 730 * saved) < 1
    assert spraying["value_per_month"]["low"] == pytest.approx(2 * spraying["gpu_hours_per_month"]["low"])


def test_a_spine_takes_a_share_of_the_uplinks_that_follows_the_radix(compared):
    # 256 uplinks need four spines of 64 ports, or two of 128.
    shares = [column["after_failure"]["uplink_share"] for column in compared["transports"]]
    assert shares == [0.25, 0.5, 0.5]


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
