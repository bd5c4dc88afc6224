"""Changes to a built fabric, as a user makes them: by `build`, from one bundle to the next."""

import json
import shutil

import pytest
from support import ROOT, run
from support.changes import build, check_what_stands_stays, moved_links
from tools import check_bundle

OTHER_NETWORKS = {"frontend": {"storage": {"nodes": 2}}, "management": True}
SMALL_SWITCH = {"ports": 16, "speed": "400G"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build(tmp_path_factory.mktemp("demo") / "demo")


def check_sound(built):
    assert built.rules("error") == set()
    assert check_bundle.main([str(built.folder)]) == 0


@pytest.mark.slow
def test_with_nothing_changed_the_tables_are_the_same(tmp_path):
    old = build(tmp_path / "old", gpus=256, **OTHER_NETWORKS)
    assert build(tmp_path / "new", old, gpus=256).tables() == old.tables()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "least", "most"),
    [
        # Each of the 16 spines must end up with a sixteenth of every leaf's uplinks, so half of the 1,024 move.
        ({"gpus": 2048}, 512, 512),
        ({"gpus": 1280}, 0, 512),
        ({"gpus": 1032, "topology": {"striping": "uneven"}}, 0, 32),
    ],
)
def test_the_demo_grows_with_few_moves(demo, tmp_path, keys, least, most):
    grown = build(tmp_path / "grown", demo, **keys)
    assert least <= len(moved_links(demo, grown)) <= most
    assert grown.result["size"]["gpus"] == keys["gpus"]
    check_what_stands_stays(demo, grown)
    check_sound(grown)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "gpus", "more_gpus"),
    [
        ({"transport": "infiniband"}, 512, 1024),
        ({"link_speed": "800G"}, 256, 768),
        ({"switch": SMALL_SWITCH}, 256, 384),
        ({"switch": SMALL_SWITCH}, 128, 256),
        ({"switch": "sn4700"} | OTHER_NETWORKS, 128, 512),
        ({}, 64, 256),
    ],
    ids=["infiniband", "two planes", "another pod", "two tiers to three", "all networks", "one switch to two tiers"],
)
def test_other_kinds_of_fabric_grow_too(tmp_path, keys, gpus, more_gpus):
    old = build(tmp_path / "old", gpus=gpus, **keys)
    required = {"link_speed": keys.get("link_speed", "400G")}
    grown = build(tmp_path / "grown", old, gpus=more_gpus, **required)
    check_what_stands_stays(old, grown)
    check_sound(grown)
    afresh = build(tmp_path / "afresh", gpus=more_gpus, **keys)
    assert grown.result["bisection"]["lower_gbps"] == afresh.result["bisection"]["lower_gbps"]


@pytest.mark.slow
def test_a_bundle_can_be_built_into_its_own_baseline(tmp_path):
    old = build(tmp_path / "old", gpus=256)
    beside = build(tmp_path / "beside", old, gpus=512)
    assert build(old.folder, old, gpus=512).tables() == beside.tables()
    assert build(old.folder, old, gpus=512).tables() == beside.tables()


@pytest.mark.slow
def test_the_new_bundle_needs_nothing_of_its_baseline(tmp_path):
    old = build(tmp_path / "old", gpus=256)
    grown = build(tmp_path / "grown", old, gpus=384)
    shutil.rmtree(old.folder)
    review = json.loads(run("review", grown.folder, "--format", "json").stdout)
    assert (review["bisection"], review["totals"]) == (grown.result["bisection"], grown.result["totals"])


def test_the_example_grows_the_demo(demo, tmp_path):
    shutil.copytree(demo.folder, tmp_path / "build/demo")
    shutil.copytree(ROOT / "designs/growth", tmp_path / "designs/growth")
    result = run("review", tmp_path / "designs/growth/h100-2048.yaml", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["size"]["gpus"]) == (0, 2048)
