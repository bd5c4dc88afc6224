import json
from random import Random

import pytest
from support import design, intent_file, run
from support.fabrics import generic

from fabricdesign.analysis import with_failures
from fabricdesign.errors import InputError

# Eight leaves, with two links to each of four spines.
PAIRED = {"gpus": 64, "server": {"gpus": 1}, "switch": generic(16)}


def answer(command, intent, *options):
    return json.loads(run(command, intent, *options, "--format", "json").stdout)


def first_uplink(built):
    return next(f"{link.a_device}:{link.a_port}" for link in built.fabric.iter_links() if link.a_device == "leaf001")


@pytest.mark.slow
def test_ecmp_loses_half_when_one_of_two_parallel_links_fails_and_weights_fix_it(tmp_path):
    intent = intent_file(tmp_path, **PAIRED)
    link = first_uplink(design(**PAIRED))
    (tmp_path / "m.csv").write_text("source,destination\n" + "".join(f"{8 + n},{n}\n" for n in range(8)))
    options = "--traffic", tmp_path / "m.csv", "--fail", link, "--queue-pairs", 1024
    plain = answer("simulate", intent, *options)
    # A quarter of 8 links' worth comes down that spine's one link; with weights, 8 links' worth comes down 7.
    expected = {"intact": 1, "ecmp": 1 / 2, "weighted": 7 / 8, "capacity": 7 / 8}
    assert plain["damage"]["slowest_without_collisions"] == pytest.approx(expected)
    weighted = answer("simulate", intent, *options, "--load-balancing", "weighted")
    assert (plain["efficiency"]["slowest"], weighted["efficiency"]["slowest"]) == pytest.approx((1 / 2, 7 / 8), rel=0.1)
    assert "50.0% under ECMP and 87.5% under weighted ECMP" in run("simulate", intent, *options).stdout


def test_a_job_with_a_stranded_pair_has_no_bus_bandwidth(tmp_path):
    result = answer("simulate", intent_file(tmp_path, **PAIRED), "--traffic", "all-reduce", "--fail", "leaf002")
    assert (result["stranded_pairs"], result["damage"]["gpus_cut_off"], result["collective"]) == (9, 8, None)
    assert result["efficiency"]["slowest"] == 0


def test_paths_and_review_take_failures(tmp_path):
    intent = intent_file(tmp_path, **PAIRED)
    assert answer("paths", intent, "leaf001", "leaf002", "--fail", "spine001,spine002")["paths"] == 8
    review = answer("review", intent, "--fail", "spine001")
    assert (review["verdict"], review["bisection"]["upper_gbps"]) == ("fail", 32 * 300)
    assert review["failed"] == {
        "servers_affected_in_any_network": 0,
        "parts": ["spine001"],
        "links": 16,
        "servers_affected": 0,
        "other_links": 0,
        "cut_off": [],
    }


@pytest.mark.slow
def test_random_failures_are_seeded_and_give_percentiles(tmp_path):
    intent = intent_file(tmp_path, **PAIRED)
    options = ("--fail-random", "2:switches", "--draws", 40)
    first, again, other = (answer("simulate", intent, *options, "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other
    drawn = first["random_failures"]
    assert drawn["mean"]["50"] > drawn["mean"]["99"]
    assert drawn["gpus_cut_off"]["99"] == 16


@pytest.mark.parametrize(
    ("part", "links"),
    [
        ("spine001", 128),
        ("SERVER0001", 8),
        ("leaf001:Ethernet256", 1),
        ("link:leaf001:ethernet256", 1),
        ("leaf001:cage33", 2),
        ("module:leaf001:Ethernet260", 2),
        ("leaf001:spine001", 32),
        ("server0001-rail0", 1),
    ],
)
def test_a_part_takes_its_links_down(part, links):
    assert with_failures(design(gpus=256, cabling={"copper": False}), [part]).failed.links == links


def test_a_rack_takes_down_all_that_stands_in_it():
    built = design(gpus=256)
    rack = built.floor.rack_of("server0001").name
    inside = {name for name in built.fabric.names if built.floor.rack_of(name).name == rack}
    left = [link for link in built.fabric.iter_links() if not {link.a_device, link.b_device} & inside]
    assert list(with_failures(built, [rack]).fabric.iter_links()) == left


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("spine9", "did you mean spine00"),
        ("leaf001:33", "could be a port or a cage"),
        ("leaf001:cage99", "no link in cage 99"),
        ("leaf001:leaf002", "has no link to leaf002"),
        ("link:leaf001", "names a device, not a link"),
        ("", "there is no such part"),
    ],
)
def test_an_unknown_part_is_refused(part, message):
    with pytest.raises(InputError, match=message):
        with_failures(design(gpus=256), [part])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--traffic allgather", "or name a file"),
        ("--load-balancing hash", "use one of: ecmp"),
        ("--gpus 72", "the cluster has 64 GPUs"),
        ("--gpus 12", "not whole servers of 8"),
        ("--gpus 8", "nothing crosses the network"),
        ("--senders 4", "has no effect on permutation"),
        ("--draws 4", "add --fail-random"),
        ("--fail-random 2:fans", "no kind of part"),
        ("--fail-random 999", "has 64 links"),
        ("--traffic ring --size 8Gb", "not a size in bytes"),
    ],
)
def test_a_bad_option_exits_2(tmp_path, options, message):
    result = run("simulate", intent_file(tmp_path, gpus=64), *options.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_amount_of_damage_is_a_bug(tmp_path, seed):
    random = Random(seed)
    keys = {"gpus": 20, "server": {"gpus": 2}, "switch": generic(6)}
    keys |= [{}, {"transport": "infiniband"}, {"topology": {"planes": 2}, "link_speed": "800G"}][seed % 3]
    intent = intent_file(tmp_path, **keys)
    switches = [switch.name for switch in design(**keys).fabric.switches]
    for failed in (random.sample(switches, 3), [name for name in switches if "leaf" not in name], switches):
        traffic = random.choice(["permutation", "all-reduce", "all-to-all", "incast"])
        mode = random.choice(["ecmp", "weighted", "flowlet", "spray", "destination"])
        for command in (["review"], ["paths", 0, 19], ["simulate", "--traffic", traffic, "--load-balancing", mode]):
            result = run(command[0], intent, *command[1:], "--fail", ",".join(failed))
            assert result.exit_code == (command == ["review"]), result.stderr


def test_a_workload_adds_training_and_a_failure_can_stop_it(tmp_path):
    intent = intent_file(tmp_path, **PAIRED, workload={"parameters": "7B", "tokens_per_step": "1M", "gpu_tflops": 400})
    assert answer("simulate", intent)["training"]["blocked"] is None
    assert "the job can't run" in run("simulate", intent, "--fail", "leaf001").stdout
