"""Devices and ports are named from patterns and lists."""

import json

import pytest
from support import design, intent_file, run, table
from support.fabrics import generic, sized

from fabricdesign import IntentError
from fabricdesign.compiler.topology import wire
from fabricdesign.errors import key_text

SMALL = {"gpus": 24, "server": {"gpus": 2}, "switch": generic(12), "site": {"servers_per_rack": 4}}


def names(role, source, **keys):
    fabric = wire(sized(**SMALL | keys, naming={role: source}))
    if role == "interface":
        return [link.a_port for link in fabric.iter_links() if link.a_device == "server0001"]
    return [device.name for device in fabric.devices if device.role == role]


@pytest.mark.parametrize(
    ("role", "source", "first"),
    [
        ("server", "r{rack:02}n{n}", "r01n1 r01n2 r01n3 r01n4 r02n1"),
        ("server", "gpu[8-19]", "gpu8 gpu9 gpu10"),
        ("server", "gpu[008-009, 20-29]-a", "gpu008-a gpu009-a gpu20-a"),
        ("server", "r[1-6]n[1-2]", "r1n1 r1n2 r2n1"),
        ("server", ["zeta", "Alpha", "gpu[1-99]"], "zeta Alpha gpu1"),
        ("server", "zeta, b[1,3]; c\nd[1-9]\n", "zeta b1 b3 c d1"),
        ("leaf", "su{unit}-rail{rail}", "su1-rail0 su1-rail1 su2-rail0 su2-rail1"),
        ("leaf", "rail{rail}-{n}", "rail0-1 rail1-1 rail0-2 rail1-2"),
        ("spine", "s{n:02d}", "s01 s02"),
        ("interface", ["ens2", "ens1"], "ens2 ens1"),
        ("interface", "ib{rail}", "ib0 ib1"),
    ],
)
def test_patterns_lists_and_ranges(role, source, first):
    assert names(role, source)[: len(first.split())] == first.split()


def test_planes_and_pods_count_from_one():
    keys = {"link_speed": "800G", "topology": {"planes": 2, "pod_gpus": 12}}
    assert names("spine", "p{pod}{plane}-{n}", **keys) == [f"p{pod}{p}-{n}" for pod in "12" for n in "12" for p in "12"]
    assert names("interface", "e{rail}p{plane}", **keys) == ["e0p1", "e0p2", "e1p1", "e1p2"]


@pytest.mark.parametrize(
    ("naming", "key", "said"),
    [
        ({"server": "gpu[1-11]"}, "server", "lists 11 names, but 12 are needed"),
        ({"server": "gpu[1-12], GPU3"}, "server", "GPU3 is listed twice"),
        ({"server": "gpu[12-1]"}, "server", "not a rising range"),
        ({"server": "gpu{pod}"}, "server", "use {n}, {rack}"),
        ({"server": "gpu {n}"}, "server", "can't be used"),
        ({"server": {"n": None}}, "server", "quotes"),
        ({"leaf": "rail{rail}"}, "leaf", "gives the name rail0 twice"),
        ({"leaf": "sw{n}", "spine": "SW{n}"}, "spine", "is also the name of a leaf"),
        ({"server": "leaf{n:03}"}, "leaf", "is also the name of a server"),
        ({"interface": "a-very-long-name{n}"}, "interface", "longer than 15"),
    ],
)
def test_bad_and_clashing_names_are_refused(naming, key, said):
    with pytest.raises(IntentError) as raised:
        design(**SMALL, naming=naming)
    assert [(key_text(p.key), said in str(p)) for p in raised.value.problems] == [(f"naming.{key}", True)]


def test_the_rack_in_a_name_is_the_rack_on_the_floor():
    built = design(gpus=216, server="gb200-nvl72", naming={"server": "nvl{rack}-{n}"})
    pairs = {(server.name[:4], built.floor.rack_of(server.name).name) for server in built.fabric.servers}
    assert len(pairs) == len(dict(pairs)) == len({rack for _, rack in pairs}) == 3


@pytest.mark.parametrize("keys", [{"naming": {"server": "r{rack}n{n}"}}, {"topology": {"racks_per_leaf": 1}}])
def test_unequal_racks_cannot_be_counted_off(keys):
    with pytest.raises(IntentError, match=rf"^{next(iter(keys))}\.\w+: .*equally many servers in every rack"):
        sized(**SMALL | keys | {"site": {"racks": [{"name": "A1", "free_kw": 3}]}})


@pytest.mark.slow
def test_tables_keep_the_natural_order(tmp_path):
    assert (
        run("build", intent_file(tmp_path, **SMALL, naming={"server": "gpu{n}"}), "-o", tmp_path / "b").exit_code == 0
    )
    for file, column in (("devices.csv", "name"), ("links.csv", "a_device"), ("cables.csv", "a_device")):
        listed = dict.fromkeys(row[column] for row in table(tmp_path / "b" / file))
        assert list(listed)[:12] == [f"gpu{n}" for n in range(1, 13)]


@pytest.mark.parametrize(
    ("places", "ends", "hops"),
    [
        (("gpu1", "GPU12:1"), ("gpu1:gpu0", "gpu12:gpu1"), 4),
        (("gpu2:1", "1"), ("gpu2:gpu1", "gpu1:gpu1"), 2),
        (("su1.r0", "SU2.R1"), ("su1.r0", "su2.r1"), 2),
    ],
)
def test_paths_takes_the_user_s_names(tmp_path, places, ends, hops):
    intent = intent_file(tmp_path, **SMALL, naming={"server": "gpu{n}", "leaf": "su{unit}.r{rail}"})
    found = json.loads(run("paths", intent, *places, "--format", "json").stdout)
    assert (found["source"], found["destination"], found["hops"]) == (*ends, hops)
