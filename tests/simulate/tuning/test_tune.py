"""`tune` on designs, from the command line."""

import json

import numpy as np
import pytest
import yaml
from support import design, intent_file, run

from fabricdesign.checks.configs import unsupported_feature
from fabricdesign.checks.context import RuleContext
from fabricdesign.checks.lossless import ecn_before_pfc, ecn_thresholds
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.tuning import runs
from fabricdesign.simulate.tuning.command import tune
from fabricdesign.simulate.tuning.loads import tuning_loads
from fabricdesign.simulate.tuning.options import TuneOptions
from fabricdesign.simulation import Scenario

SMALL = {"gpus": 12, "server": {"gpus": 1}, "topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4}}
ECN_RULES = (ecn_thresholds, ecn_before_pfc, unsupported_feature)
QUICK = ("--trials", 2, "--nic-model", "nvidia", "--queue-pairs", 1, "--duration", "50us")


def tuned(folder, *arguments, **keys):
    result = run("tune", intent_file(folder, **SMALL | keys), *arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def merged(keys, lines):
    pasted = yaml.safe_load("\n".join(lines))
    return keys | {section: keys.get(section, {}) | values for section, values in pasted.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"switch": "sn5600", "nos": "cumulus"},
        {"switch": "7060x6-64pe", "nos": "sonic"},
        {"switch": "7060x6-64pe", "lossless": {"ecn": {"max": "3MB"}}},
        {"switch": "qfx5240-64od"},
        {"switch": {"leaf": "sn5600", "spine": "qfx5240-64od"}},
        {"lossless": {"congestion_control": "none"}, "topology": {"servers_per_leaf": 4, "uplink_speed": "800G"}},
    ],
    ids=["cumulus", "sonic", "eos-stated", "junos", "sonic-under-junos", "pfc-alone-two-speeds"],
)
def test_pasted_lines_give_the_design_that_was_simulated(tmp_path, keys):
    options = TuneOptions(queue_pairs=(4,), nic_models=("nvidia",))
    intent = intent_file(tmp_path, **SMALL | keys)
    result = tune(intent, Scenario(trials=2), options, PacketOptions(size_bytes=16384, duration_ns=20_000))
    assert len(result.settings) >= 5
    assert sum(row.is_present for row in result.settings) == 1
    for row, setting in zip(result.settings, result.tried, strict=True):
        pasted = design(**merged(SMALL | keys, row.intent_lines))
        context = RuleContext(pasted, pasted.gpu_network)
        findings = [finding for rule in ECN_RULES for finding in rule.findings(context)]
        assert [finding for finding in findings if finding.severity != "note"] == []
        assert not any("has no effect" in notice.message for notice in pasted.spec.notices)
        assert pasted.intent.routing.queue_pairs == row.queue_pairs

        plan = result.bench.plan(setting, result.bench.loads[0], 0)
        assert (plan.nics.model is not None) == pasted.intent.lossless.marks_ecn == (row.ecn != "none")
        links = plan.cut.setup.links
        for link in np.flatnonzero(links.sender >= 0):
            policy = pasted.gpu_network.lossless.policies[pasted.fabric.names[plan.cut.device[links.sender[link]]]]
            (marking,) = (marking for marking in policy.markings if marking.gbps == links.gbps[link])
            assert links.ecn_min_bytes[link] == marking.min_bytes
            assert links.ecn_max_bytes[link] == marking.max_bytes
            assert links.ecn_probability[link] == marking.probability_percent / 100


@pytest.mark.parametrize(("name", "keys"), [("spectrum", {}), ("arista", {"switch": "7060x6-64pe"})])
def test_a_platforms_thresholds_are_those_of_its_designs_and_run_once(tmp_path, name, keys):
    result = tuned(tmp_path, "--ecn", name, "--size", "16KiB", *QUICK, **keys)
    assert [(row["ecn"], row["queue_pairs"]) for row in result["settings"]] == [(name, 1), (name, 4)]


@pytest.mark.slow
def test_a_row_is_what_simulate_gives_for_its_intent(tmp_path):
    traffic = ("--traffic", "permutation", "--size", "2MiB", "--seed", 3, "--trials", 2)
    settings = ("--ecn", "100KB:300KB:50", "--queue-pairs", 2, "--nic-model", "paper,hpcc400")
    result = tuned(tmp_path, *traffic, *settings, "--duration", "50us")
    row = result["settings"][0]
    assert (row["ecn"], row["queue_pairs"]) == ("yours", 2)
    intent = intent_file(tmp_path, **merged(SMALL, row["intent_lines"]))
    for outcome in row["outcomes"]:
        options = ("--packets", "--nic-model", outcome["nic_model"], "--format", "json")
        trials = json.loads(run("simulate", intent, *traffic, *options).stdout)["packets"]["trials"]
        assert all(trial["marked_packets"] for trial in outcome["trials"])
        assert [trial["completion_us"] for trial in outcome["trials"]] == [
            [trial["completion"]["last_us"]] for trial in trials
        ]


@pytest.mark.slow
def test_a_seed_repeats_on_any_number_of_cores(tmp_path, monkeypatch):
    def on_cores(cores, seed):
        monkeypatch.setattr(runs, "usable_cores", lambda: cores)
        return tuned(tmp_path, "--ecn", "none", "--size", "1MiB", "--seed", seed, *QUICK)["settings"]

    assert on_cores(1, seed=0) == on_cores(5, seed=0) != on_cores(1, seed=1)


def test_an_incast_under_pfc_alone_takes_its_wire_time_and_pauses_the_nics(tmp_path):
    options = ("--traffic", "incast", "--senders", 4, "--size", "32MiB", "--ecn", "none", "--trials", 2)
    result = tuned(tmp_path, *options, "--queue-pairs", 4, lossless={"congestion_control": "none"})
    (row,) = result["settings"]
    trial = row["outcomes"][0]["trials"][0]
    # 4 x 8,192 packets of 4,228 bytes, into one port of 50 bytes a nanosecond.
    assert trial["completion_us"] == [pytest.approx(4 * 8192 * 4228 / 50 / 1000, rel=0.01)]
    assert trial["paused_us"] > 0
    assert 0 < trial["bystander_share"] < 1
    assert result["winner"] is None


def test_a_part_of_a_large_fabric_fills_its_leaves_uplinks():
    permutation, *_ = tuning_loads(design(gpus=1024), Scenario(trials=2), PacketOptions(), is_stated=False, runs=1)
    leaf = permutation.experiment.simulator.gpus.leaf[:, 0]
    pairs = permutation.messages[0].pairs
    # A leaf has 64 GPUs, and in the whole fabric 15 of 16 pairs leave theirs.
    assert np.unique(leaf[pairs.source], return_counts=True)[1].tolist() == [64] * 4
    assert sorted(pairs.source) == sorted(pairs.destination)
    assert np.mean(leaf[pairs.source] != leaf[pairs.destination]) == pytest.approx(15 / 16, abs=0.04)


def test_the_usual_traffic_is_the_workload_where_there_is_one(tmp_path):
    workload = {"parameters": "7B", "tensor_parallel": 1, "tokens_per_step": "4M", "gpu_tflops": 500}
    options = ("--ecn", "none", "--senders", 2, "--packet-hops", 1, "--trials", 2, "--queue-pairs", 4)
    result = tuned(tmp_path, *options, workload=workload, lossless={"congestion_control": "none"})
    assert [traffic["name"] for traffic in result["traffic"]] == ["workload", "incast", "sustained incast"]
    assert any("shortened" in note for note in result["notes"])
    assert (result["winner"], result["trade"], result["harmless"], result["choice"]) == (None,) * 4
    # Twelve GPUs reduce gigabytes, of which a million packet-hops carry under a tenth.
    assert result["needed_packet_hops"] > 2e6


def test_pauses_and_bystanders_come_from_a_sustained_incast_however_short_the_messages(tmp_path):
    keys = {"gpus": 48, "lossless": {"congestion_control": "none"}}
    options = ("--size", "16KiB", "--ecn", "none", "--trials", 2, "--queue-pairs", 4)
    result = tuned(tmp_path, *options, **keys)
    (outcome, *_) = result["settings"][0]["outcomes"]
    duration_us = result["traffic"][-1]["duration_us"]
    assert duration_us == 20_000
    # Without congestion control, a sender is held to its share of the receiver's port by pauses alone.
    assert outcome["paused_us"] > 0.7 * duration_us
    assert outcome["bystander_share"] < 0.6
    assert outcome["completion_us"] < 100


def test_a_row_that_the_review_objects_to_is_shown_but_not_offered(tmp_path):
    options = ("--ecn", "1KB:2KB", "--size", "16KiB", *QUICK)
    row = tuned(tmp_path, *options)["settings"][0]
    assert row["objection"].startswith("ecn-thresholds")
    assert row["intent_lines"] == []
    picked = run("tune", tmp_path / "intent.yaml", *options, "--pick", 1)
    assert picked.exit_code == 2
    assert "row 1 is not offered" in picked.stderr


def test_rows_that_drop_are_not_offered(tmp_path):
    # EOS keeps the headroom for 100 m, whatever the cable.
    far_apart = {"halls": 2, "hall_distance_m": 1700}
    options = ("--traffic", "incast", "--size", "16MiB", "--ecn", "none", "--trials", 2, "--queue-pairs", 4)
    keys = {"switch": "7060x6-64pe", "site": far_apart, "lossless": {"congestion_control": "none"}}
    result = tuned(tmp_path, *options, **keys, gpus=24)
    (row,) = result["settings"]
    assert any(trial["drops"] for trial in row["outcomes"][0]["trials"])
    assert (row["objection"], row["intent_lines"], result["choice"]) == ("it drops packets", [], None)


def test_pairs_that_a_failure_strands_are_left_out_and_told(tmp_path):
    options = ("--traffic", "permutation", "--size", "16KiB", "--ecn", "none", *QUICK)
    result = tuned(tmp_path, *options, "--fail", "leaf003")
    assert all(row["objection"] is None for row in result["settings"])
    assert any("with no path" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("arguments", "keys", "words"),
    [
        ((), {"transport": "infiniband"}, "InfiniBand has credits"),
        (("--size", "32GiB"), {}, "an estimated"),
        (("--ecn", "2MB:1MB"), {}, "is not below max"),
        (("--ecn", "1us:1MB"), {}, "both as times"),
        (("--ecn", "1MB:2MB:0"), {}, "--ecn"),
        (("--ecn", ":"), {}, "--ecn"),
        (("--ecn", "depp"), {}, "deep"),
        (("--queue-pairs", "4,200"), {}, "use 1 to 128"),
        (("--nic-model", "none"), {}, "use --ecn none"),
        (("--pick", 99), {}, "there is no row 99"),
        (("--exchange", "data"), {}, "has no effect on permutation"),
        (("--load-balancing", "spray", "--no-reorder"), {}, "go back N"),
    ],
)
def test_refusals(tmp_path, arguments, keys, words):
    result = run("tune", intent_file(tmp_path, **SMALL | keys), *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
