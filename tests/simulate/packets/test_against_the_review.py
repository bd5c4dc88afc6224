"""The packets and the review speak of the same buffers, and the output says what a run did not show."""

import json

import pytest
from support import design, intent_file, run

from fabricdesign.analysis import with_failures
from fabricdesign.analysis.buffers import buffers
from fabricdesign.simulation import Experiment, Scenario
from fabricdesign.simulation.incast_hosts import IncastHosts

EOS = {"switch": "7060x6-64pe", "nos": "eos"}
JUNOS = {"switch": "qfx5240-64od", "nos": "junos"}
SMALL = {"gpus": 64, "switch": {"ports": 16, "speed": "400G"}, "topology": {"style": "tor"}}
INCAST = ("--packets", "--traffic", "incast", "--duration", "1ms")
PFC_ALONE = {"congestion_control": "none"}


def halls(distance_m):
    return {"gpus": 256, "site": {"halls": 2, "hall_distance_m": distance_m}}


def output(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def words(result):
    return " ".join(result.stdout.split())


def test_eos_reserves_the_same_whatever_its_cables():
    near = buffers(design(gpus=256, **EOS).gpu_network)
    far = buffers(design(**halls(700), **EOS).gpu_network)
    assert far.longest_m.max() > 700 > near.longest_m.max()
    assert far.pool_bytes.tolist() == near.pool_bytes.tolist()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "pauses"),
    [
        (halls(700) | EOS | {"lossless": PFC_ALONE | {"window": "512KiB"}}, False),
        (halls(700) | EOS | {"lossless": PFC_ALONE}, True),
        # Only the far hall's leaves have a pool of less than these windows.
        (halls(500) | {"lossless": PFC_ALONE | {"window": "640KiB"}}, True),
    ],
)
def test_the_incast_is_that_of_the_review(tmp_path, keys, pauses):
    path = intent_file(tmp_path, **keys)
    leaf = output("review", path)["lossless"][0]
    packets = output("simulate", path, *INCAST)["packets"]
    assert packets["queues"][0]["port"].startswith(leaf["switch"])
    assert (leaf["pauses"] == "yes") == (packets["first_pause_us"] is not None) == pauses
    assert packets["peak_queue_bytes"] == pytest.approx(leaf["incast_bytes"], rel=0.2)


@pytest.mark.slow
def test_a_run_without_drops_does_not_clear_the_headroom_and_one_with_drops_fails(tmp_path):
    path = intent_file(tmp_path, **halls(1500), **JUNOS)
    mild = run("simulate", path, *INCAST, "--senders", "2")
    assert mild.exit_code == 0
    assert "Drops none; the review finds too little headroom, which this traffic did NOT test" in words(mild)
    assert "headroom partition is 39.6 MB" in words(mild)
    harsh = run("simulate", path, *INCAST, "--senders", "200", "--nic-model", "none")
    assert harsh.exit_code == 1
    assert "NOT lossless" in words(harsh)
    assert "the run ended before the senders had noticed" in words(harsh)
    assert "did not test" not in words(harsh)


@pytest.mark.parametrize("rail_local", [False, True])
def test_an_incast_avoids_the_gpus_that_are_cut_off_and_keeps_the_others(rail_local):
    intact = design(gpus=256)
    scenario = Scenario(traffic="incast", rail_local=rail_local)
    before = Experiment(intact, scenario)
    pairs = before.pairs(0)
    gpus = before.simulator.gpus

    def after_failure_at(gpu):
        damaged = intact.without([int(gpus.link[gpu, 0])])
        experiment = Experiment(damaged, scenario, incast_hosts=IncastHosts.of(intact, damaged))
        assert experiment.run().stranded_pairs == 0
        return experiment.pairs(0)

    assert after_failure_at(pairs.destination[0]).destination[0] != pairs.destination[0]
    sending_nic = gpus.on_rail(pairs.source, gpus.rail[pairs.destination]) if rail_local else pairs.source
    kept = pairs.source[sending_nic != sending_nic[0]]
    assert after_failure_at(sending_nic[0]).source[: len(kept)].tolist() == kept.tolist()
    damaged = with_failures(intact, ["spine001"])
    same = Experiment(damaged, scenario, incast_hosts=IncastHosts.of(intact, damaged)).pairs(0)
    assert (same.source.tolist(), same.destination.tolist()) == (pairs.source.tolist(), pairs.destination.tolist())


@pytest.mark.slow
def test_packets_run_without_the_receivers_leaf_and_name_what_is_cut_off(tmp_path):
    path = intent_file(tmp_path, **SMALL)
    leaf = output("simulate", path, *INCAST)["packets"]["queues"][0]["port"].split(":")[0]
    assert output("simulate", path, *INCAST, "--fail", leaf)["stranded_pairs"] == 0
    (tmp_path / "m.csv").write_text("source,destination,gbps\n20,0,400\n")
    refused = run("simulate", path, "--packets", "--traffic", tmp_path / "m.csv", "--fail", "leaf001")
    assert "GPU 0 in server0001 is cut off from GPU 20 in server0003" in refused.stderr


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("arguments", "keys", "source"),
    [
        ((), {}, "no limit on bytes in flight (the default, as in perftest)"),
        (
            ("--traffic", "all-reduce"),
            {},
            "2,097,152 bytes in flight for a queue pair (the default: NCCL's",
        ),
        (("--traffic", "all-to-all"), {}, "524,288 bytes in flight for a queue pair (the default: NCCL's estimated 2"),
        ((), {"lossless": {"window": "1MiB"}}, "(lossless.window)"),
        (("--window", "none"), {"lossless": {"window": "1MiB"}}, "(--window)"),
    ],
)
def test_the_output_says_where_the_window_came_from(tmp_path, arguments, keys, source):
    path = intent_file(tmp_path, **SMALL, **keys)
    assert source in words(run("simulate", path, "--packets", "--duration", "20us", *arguments))


@pytest.mark.slow
def test_acknowledgments_that_bunch_up_do_not_beat_the_line_rate(tmp_path):
    path = intent_file(tmp_path, **halls(700), **EOS)
    for seed in range(3):
        delivered = output("simulate", path, *INCAST, "--nic-model", "none", "--seed", seed)["packets"]["delivered"]
        assert 0.98 < delivered["second_half"] <= 1


@pytest.mark.slow
def test_edited_configs_of_a_bundle_are_named(tmp_path):
    bundle = tmp_path / "bundle"
    assert run("build", intent_file(tmp_path, gpus=16), "-o", bundle).exit_code == 0
    assert "--configs" not in run("review", bundle).stdout
    config = min((bundle / "configs" / "leaf001").iterdir())
    config.write_text(config.read_text() + "\n")
    for arguments in (("review",), ("simulate",), ("simulate", "--packets", "--duration", "20us")):
        text = words(run(*arguments, bundle))
        assert f"configs/leaf001/{config.name}: edited since the build" in text
        assert "--configs" in text
