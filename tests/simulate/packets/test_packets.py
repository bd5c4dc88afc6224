"""`simulate --packets` on designs, from the command line."""

import importlib.util
import json
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, design, intent_file, run
from support.packet_reference import reference

from fabricdesign.analysis import with_failures
from fabricdesign.simulate.packets.budget import RunLength
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.study import PacketStudy
from fabricdesign.simulation import Experiment, Scenario

SMALL = {"gpus": 64, "switch": {"ports": 16, "speed": "400G"}, "topology": {"style": "tor"}}
THREE_TIERS = SMALL | {"switch": {"ports": 8, "speed": "400G"}, "server": {"gpus": 4}}
INCAST = ("--traffic", "incast", "--duration", "3ms")


def packets(folder, *arguments, **keys):
    result = run("simulate", intent_file(folder, **{"gpus": 256} | keys), "--packets", *arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["packets"]


def ns3(name):
    return next(case["result"] for case in reference()["ns3"]["cases"] if case["id"] == name)


def trial(built, scenario, duration_ns=200e3, **options):
    plan = PacketStudy(Experiment(built, scenario), PacketOptions(**options)).plan(0)
    return plan.run(RunLength(duration_ns=duration_ns, interval_ns=duration_ns / 2), seed=0)


def test_the_default_incast_is_that_of_ns3_on_paths_of_our_own(tmp_path):
    ours = packets(tmp_path, *INCAST, "--window", "none")
    theirs = ns3("incast16x4-nvidia-spectrum")
    assert ours["first_burst_bytes"] == pytest.approx(theirs["peak_queue_first_300us_bytes"], rel=0.1)
    assert ours["peak_queue_bytes"] == pytest.approx(theirs["peak_queue_bytes"], rel=0.1)
    # The pause comes with a rate increase, and those are 300 us apart.
    assert ours["first_pause_us"] == pytest.approx(theirs["first_pause_us"], abs=300)
    assert ours["drops"] == 0
    assert ours["nic_model"] == "nvidia"
    assert {tier["sender"] for tier in ours["pauses"]} == {"server", "leaf", "spine"}
    assert ours["bystanders"][0]["share"] < 0.5


@pytest.mark.parametrize(
    ("arguments", "keys"), [(("--nic-model", "none"), {}), ((), {"lossless": {"congestion_control": "none"}})]
)
def test_pfc_alone_pauses_when_ns3_does(tmp_path, arguments, keys):
    ours = packets(tmp_path, *INCAST, *arguments, **keys)
    assert ours["first_pause_us"] == pytest.approx(ns3("incast16x4-none-spectrum")["first_pause_us"], rel=0.03)
    assert (ours["nic_model"], ours["marked_packets"]) == (None, 0)


@pytest.mark.parametrize(
    ("arguments", "keys"), [(("--window", "256KiB"), {}), ((), {"lossless": {"window": "256KiB"}})]
)
def test_a_window_keeps_an_incast_from_pausing_and_spares_the_bystanders(tmp_path, arguments, keys):
    ours = packets(tmp_path, *INCAST, *arguments, **keys)
    assert ours["first_pause_us"] is None
    assert ours["peak_queue_bytes"] <= 64 * 64 * ours["ran"]["packet_bytes"]
    assert ours["bystanders"][-1]["share"] > 0.9


def test_a_matrix_brings_its_own_bystanders_and_rates(tmp_path):
    rows = [f"{source},0,400" for source in range(8, 24)] + ["30,50,400", "40,60,100"]
    (tmp_path / "m.csv").write_text("\n".join(["source,destination,gbps", *rows]))
    ours = packets(tmp_path, "--traffic", tmp_path / "m.csv", "--duration", "1ms", "--nic-model", "none", **SMALL)
    (bystanders,) = ours["bystanders"]
    assert bystanders["pairs"] == 2
    assert bystanders["alone_gbps"] == pytest.approx(250, rel=0.01)
    assert sum(pair["gbps"] for pair in ours["pairs"] if pair["destination"] == 0) == pytest.approx(400, rel=0.02)


@pytest.mark.slow
def test_dcqcn_takes_three_times_as_long_as_pfc_alone_for_8_mib(tmp_path):
    ours = packets(tmp_path, "--size", "8MiB", "--trials", "3", **SMALL)
    last_us = np.median([each["completion"]["last_us"] for each in ours["trials"]])
    assert last_us == pytest.approx(ns3("msg8MiB-g64-q4-nvidia-spectrum")["last_completion_us"], rel=0.1)
    alone = packets(tmp_path, "--size", "8MiB", "--nic-model", "none", **SMALL)["completion"]
    assert alone["ideal_us"] < alone["median_us"] < alone["last_us"] < last_us / 2


@pytest.mark.sweep
@pytest.mark.parametrize("traffic", ["all-reduce", "all-to-all"])
def test_a_sprayed_collective_takes_the_flow_models_time(tmp_path, traffic):
    path = intent_file(tmp_path, **SMALL)
    arguments = ("--traffic", traffic, "--size", "64MiB", "--load-balancing", "spray", "--format", "json")
    result = json.loads(run("simulate", path, *arguments, "--packets", "--reorder", "--nic-model", "none").stdout)
    assert result["packets"]["completion"]["last_us"] == pytest.approx(result["collective"]["time_s"] * 1e6, rel=0.1)
    assert result["packets"]["window_bytes"]


@pytest.mark.sweep
@pytest.mark.parametrize("mode", ["ecmp", "weighted", "flowlet", "spray", "destination"])
@pytest.mark.parametrize("fail", [(), ("spine001", "core002")])
def test_every_mode_delivers_every_message_over_three_tiers(mode, fail):
    built = with_failures(design(**THREE_TIERS), fail)
    ran = trial(built, Scenario(load_balancing=mode), 50e6, size_bytes=400_000, reorders=True)
    assert np.isfinite(ran.completion_ns).all()
    # What enters a switch leaves it, so no packet took a link of another switch.
    links = ran.run.setup.links
    entered = np.bincount(links.receiver + 1, ran.run.links.packets)
    assert entered.tolist() == np.bincount(links.sender + 1, ran.run.links.packets).tolist()
    assert ran.run.packet_hops == ran.run.flows.packets @ ran.run.setup.flows.hops


def test_spraying_onto_nics_that_go_back_collapses():
    scenario = Scenario(load_balancing="spray", queue_pairs=1)
    assert trial(design(**SMALL), scenario, nic_model="none", reorders=True).gbps.mean() > 360
    assert trial(design(**SMALL), scenario, nic_model="none", reorders=False).gbps.mean() < 40


@pytest.mark.slow
def test_infiniband_stalls_for_credits_and_never_pauses_or_drops(tmp_path):
    ours = packets(tmp_path, *INCAST, transport="infiniband")
    assert (ours["flow_control"], ours["first_pause_us"], ours["drops"]) == ("credits", None, 0)
    assert ours["pauses"]
    assert ours["delivered"]["second_half"] == pytest.approx(1, abs=0.01)


@pytest.mark.sweep
@pytest.mark.parametrize("keys", [{"nos": "eos"}, {"nos": "junos"}, {"link_speed": "800G"}, {"link_speed": "100G"}])
def test_the_planned_headroom_drops_nothing(keys):
    ran = trial(design(gpus=256, **keys), Scenario(traffic="incast", senders=64), 1e6, nic_model="none")
    assert ran.run.first_pause_ns
    assert ran.run.links.drops.sum() == 0


def test_only_the_switches_in_reach_run(tmp_path):
    ours = packets(tmp_path, *INCAST, "--senders", "2", "--queue-pairs", "1", gpus=1024)
    assert ours["ran"]["switches"] <= 5 < ours["ran"]["all_switches"]


def test_pairs_without_a_path_do_not_finish(tmp_path):
    ours = packets(tmp_path, "--size", "1MiB", "--fail", "leaf001", **SMALL)["completion"]
    assert ours["unfinished_pairs"]
    assert ours["last_us"] is None
    assert ours["median_us"]


@pytest.mark.slow
def test_a_seed_prints_the_same_again(tmp_path):
    path = intent_file(tmp_path, **SMALL)
    first, again, other = (run("simulate", path, "--packets", "--size", "1MiB", "--seed", seed) for seed in (3, 3, 4))
    assert first.stdout == again.stdout
    assert first.stdout.splitlines()[1:] != other.stdout.splitlines()[1:]
    assert "Completion  last" in first.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--packets", "--duration", "10s"), "minutes; the limit is 5 minutes"),
        (("--packets", "--size", "1000GB"), "use a smaller --size"),
        (("--packets", "--duration", "10"), "--duration: '10' is not a time"),
        (("--packets", "--duration", "0ms"), "use 20us to 10s"),
        (("--packets", "--window", "lots"), "--window"),
        (("--packets", "--nic-model", "nvida"), "nvidia"),
        (("--packets", "--fail-random", "2"), "--fail"),
        (("--packets", "--gpus", "8"), "nothing crosses the network"),
        (("--window", "1MiB"), "add --packets"),
        (("--duration", "1ms"), "add --packets"),
    ],
)
def test_what_cannot_run_is_refused_with_its_fix(tmp_path, arguments, words):
    result = run("simulate", intent_file(tmp_path, **SMALL), *arguments)
    assert result.exit_code == 2
    assert words in result.stderr


def test_without_numba_it_says_what_to_install(tmp_path, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "numba" else find_spec(name))
    result = run("simulate", intent_file(tmp_path), "--packets")
    assert result.exit_code == 2
    assert "pip install 'fabricdesign[packets]'" in result.stderr


@pytest.mark.slow
def test_the_review_and_the_flow_model_need_no_numba(tmp_path):
    path = str(intent_file(tmp_path, gpus=256))
    script = (
        "import sys; sys.modules['numba'] = None\n"
        "from typer.testing import CliRunner\n"
        "from fabricdesign.cli import app\n"
        f"print([CliRunner().invoke(app, [name, {path!r}]).exit_code for name in ('review', 'simulate')])"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True).stdout == "[0, 0]\n"
