"""Failing a hall, or the links between two, against a recount from the names of the racks."""

import re
from functools import cache

import pytest
from support import design, intent_file, run
from support.fabrics import generic

from fabricdesign.analysis import with_failures
from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.analysis.named_failures import fabric_with_failures
from fabricdesign.errors import InputError

CLUSTER = {"gpus": 256, "switch": generic(32), "management": True, "frontend": {"storage": {"nodes": 2}}}
INTENTS = {
    "spines in one": CLUSTER | {"site": {"halls": 2}},
    "split spines": CLUSTER | {"site": {"halls": 2, "spine_halls": [1, 2]}},
    "three halls": CLUSTER | {"gpus": 384, "site": {"halls": 3}},
    "one empty": CLUSTER | {"gpus": 128, "topology": {"grow_to": 256}, "site": {"halls": 2}},
    "one hall": {"gpus": 64},
    "rack H2": {"gpus": 256, "site": {"halls": 2, "racks": [{"name": "H2", "hall": 1}]}},
}


@cache
def built(name):
    return design(**INTENTS[name])


def links_of(cluster):
    return {link for network in cluster.networks.values() for link in network.fabric.iter_links()}


def halls_of(cluster, link):
    return {cluster.floor.rack_of(device).name[:2] for device in (link.a_device, link.b_device)}


@pytest.mark.parametrize("name", ["split spines", "three halls"])
@pytest.mark.parametrize("typed", ["hall:2", "H2", "h2", "Hall 2", "hall:H2"])
def test_a_hall_takes_down_all_that_stands_in_it(name, typed):
    cluster = built(name)
    left = with_failures(cluster, [typed])
    assert links_of(left) == {link for link in links_of(cluster) if "H2" not in halls_of(cluster, link)}
    in_hall = {device for device in cluster.floor.places if cluster.floor.rack_of(device).name.startswith("H2-")}
    assert left.down_devices == in_hall
    assert left.failed.servers_affected == sum(device.startswith("server") for device in in_hall) == 16


@pytest.mark.parametrize("name", ["split spines", "three halls"])
@pytest.mark.parametrize("typed", ["hall:1:2", "hall:2:hall:1", "H1:H2"])
def test_two_halls_lose_the_links_between_them_and_no_device(name, typed):
    cluster = built(name)
    left = with_failures(cluster, [typed])
    lost = links_of(cluster) - links_of(left)
    assert lost == {link for link in links_of(cluster) if halls_of(cluster, link) == {"H1", "H2"}}
    assert 0 < len(lost) == left.failed.links + left.failed.other_links
    assert not left.down_devices


def test_split_spines_keep_the_other_hall_connected():
    assert gpus_cut_off(with_failures(built("split spines"), ["hall:1"]).fabric) == 128
    # With no spine, the largest part is one leaf, with one rail of 16 servers.
    assert gpus_cut_off(with_failures(built("spines in one"), ["hall:1"]).fabric) == 256 - 16


def test_a_rack_keeps_its_name_though_it_is_that_of_a_hall():
    cluster = built("rack H2")
    for typed, hall in ("H2", 0), ("hall:2", 1):
        down = with_failures(cluster, [typed]).down_devices
        assert {cluster.floor.rack_of(device).hall for device in down} == {hall}


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("one hall", "hall:1", "only one hall"),
        ("one hall", "H2", "only one hall"),
        ("one empty", "hall:2", "hall 2 has no racks yet"),
        ("one empty", "H1:H2", "hall 2 has no racks yet"),
        ("three halls", "hall:4", "no hall 4; the design has 3"),
        ("three halls", "hall:0", "no hall 0"),
        ("three halls", "hall:east", "named by its number"),
        ("three halls", "hall:1:2:3", "named by its number"),
        ("three halls", "hall:2:2", "names hall 2 twice"),
        ("three halls", "hall:2:3", "no link joins halls 2 and 3"),
        ("three halls", "rack:H2", "no such rack"),
        ("three halls", "2", "no such part"),
    ],
)
def test_a_hall_that_cannot_fail_is_refused(name, typed, message):
    with pytest.raises(InputError, match=message):
        with_failures(built(name), [typed])


@pytest.mark.parametrize("typed", ["hall:2", "H2"])
def test_a_discovered_fabric_has_no_halls(typed):
    with pytest.raises(InputError, match="halls are not known"):
        fabric_with_failures(built("split spines").fabric, [typed])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "typed", "servers"),
    [("split spines", "H1", 16), ("split spines", "H1:H2", 0), ("one empty", "H1", 16)],
)
def test_the_commands_take_halls(tmp_path, name, typed, servers):
    intent = intent_file(tmp_path, **INTENTS[name])
    for command in (["review"], ["simulate", "--trials", "1"]):
        words = " ".join(run(*command, intent, "--fail", typed).stdout.split())
        assert re.search(rf"{typed}: {servers} servers affected, \d+ links down; 128 GPUs cut off", words)
