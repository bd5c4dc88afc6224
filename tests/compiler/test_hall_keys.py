"""The keys that say what stands in which hall, with the cases that can be worked out by hand."""

from collections import Counter

import pytest
from support import BASE, design
from support.fabrics import generic
from support.hall_intents import built_tables

from fabricdesign import IntentError, load, review
from fabricdesign.compiler import size_networks
from fabricdesign.intent import load_spec

SMALL = {"gpus": 48, "server": {"gpus": 2}, "switch": generic(16)}
EVERYTHING = {"frontend": {"storage": {"nodes": 2}, "border": {"routers": 2}}, "management": True}
NVL72 = {"gpus": 288, "link_speed": "800G", "server": "gb300-nvl72"}


def halls(built, devices):
    return [built.floor.rack_of(device.name).hall + 1 for device in devices]


def servers_on_leaves(built):
    fabric = built.fabric
    return [int((fabric.links.b == fabric.index(leaf.name)).sum()) for leaf in fabric.leaves]


def hall_findings(built):
    return [finding for finding in review(built).findings if finding.rule == "leaf-across-halls"]


def test_each_hall_ends_in_a_part_filled_rail_group():
    built = design(
        switch=generic(64), topology={"servers_per_leaf": 32}, site={"halls": 2, "servers_per_hall": [40, 88]}
    )
    assert servers_on_leaves(built)[::8] == [32, 8, 32, 32, 24]
    assert halls(built, built.fabric.leaves)[::8] == [1, 1, 2, 2, 2]


def test_a_phase_that_returns_to_a_hall_fills_its_last_rail_group():
    phases = [{"gpus": 20, "hall": 2}, {"gpus": 32, "hall": 1}, {"gpus": 48, "hall": 2}]
    built = design(**SMALL, topology={"servers_per_leaf": 8}, site={"halls": 2, "phases": phases})
    assert servers_on_leaves(built)[::2] == [8, 8, 6, 2]
    assert halls(built, built.fabric.leaves)[::2] == [2, 2, 1, 2]
    assert set(halls(built, built.fabric.spines)) == {2}


def test_stated_leaves_share_each_halls_servers():
    built = design(**SMALL, topology={"leaves": 8}, site={"halls": 2, "servers_per_hall": [7, 17]})
    assert servers_on_leaves(built)[::2] == [7, 7, 7, 3]


def test_what_fits_one_switch_gets_leaves_in_each_hall():
    built = design(gpus=64, site={"halls": 2, "hall_distance_m": 120})
    assert halls(built, built.fabric.leaves) == [1, 2]
    assert review(built, strict=True).passed


@pytest.mark.parametrize("placement", ["resilient", "cheapest"])
def test_spines_are_split_evenly_and_a_pods_spines_stay_with_it(placement):
    site = {"halls": 2, "spine_halls": [1, 2], "placement": placement}
    built = design(**SMALL | {"gpus": 64}, site=site)
    assert Counter(halls(built, built.fabric.spines)) == {1: 2, 2: 2}
    built = design(**SMALL | {"gpus": 64, "switch": generic(8)}, site=site)
    assert halls(built, built.fabric.spines) == [1] * 8 + [2] * 8
    assert Counter(halls(built, built.fabric.cores)) == {1: 4, 2: 4}


@pytest.mark.slow
def test_placement_changes_no_link_of_the_data_networks():
    resilient, cheapest = (
        design(**SMALL, **EVERYTHING, site={"halls": 2, "servers_per_hall": [5, 19], "placement": placement})
        for placement in ("resilient", "cheapest")
    )
    for name in ("gpu", "frontend"):
        assert [*resilient.networks[name].fabric.iter_links()] == [*cheapest.networks[name].fabric.iter_links()]


@pytest.mark.slow
def test_servers_of_two_speeds_keep_to_their_halls(tmp_path):
    groups = [{"server": "dgx-h100", "gpus": 96}, {"server": {"gpus": 8}, "gpus": 64, "link_speed": "200G"}]
    site = {"halls": 2, "servers_per_hall": [5, 15]}
    tables = built_tables(tmp_path, "mixed", BASE | {"gpus": 160, "server_groups": groups, "site": site})
    tables.check_halls_hold()
    assert tables.halls_of("server") == [1] * 5 + [2] * 15


@pytest.mark.slow
def test_a_change_adds_a_row_to_the_first_hall_and_keeps_to_each_halls_room(tmp_path):
    site = {"halls": 2, "hall_distance_m": 0, "racks_per_row": 3, "servers_per_rack": 3}
    before = built_tables(tmp_path, "before", BASE | SMALL | {"management": True, "site": site})
    change = BASE | {"gpus": 80, "baseline": "before", "site": {"servers_per_hall": [28, 12]}}
    after = built_tables(tmp_path, "after", change)
    after.check_halls_hold()
    before.check_is_part_of(after, may_move_uplinks=True)
    assert Counter(after.halls_of("server")) == {1: 28, 2: 12}
    racks = load(tmp_path / "after").floor.racks
    assert max(rack.y_m for rack in racks if rack.hall == 0) < min(rack.y_m for rack in racks if rack.hall == 1)


def test_listed_racks_count_their_rows_within_their_hall():
    racks = [{"name": "A1"}, {"name": "B1", "hall": 2}, {"name": "B2", "row": 2}]
    built = design(**SMALL, site={"halls": 2, "servers_per_rack": 3, "racks": racks})
    in_second = {rack.name: rack.row for rack in built.floor.racks if rack.hall == 1}
    first_row = in_second["B1"]
    assert first_row == 1 + max(rack.row for rack in built.floor.racks if rack.hall == 0)
    assert (in_second["B2"], in_second["new-H2-R03-01"]) == (first_row + 1, first_row + 2)


@pytest.mark.slow
def test_version_1_keeps_its_leaves_and_is_warned():
    keys = {"gpus": 512, "frontend": True, "site": {"halls": 2, "hall_distance_m": 10}}
    old = design(version=1, **keys)
    assert len(old.networks["frontend"].fabric.leaves) == 2
    assert "set version: 2" in hall_findings(old)[-1].fix
    assert len(size_networks(load_spec(BASE | keys))["frontend"].spec.hall_runs) == 2
    assert hall_findings(design(**keys)) == []


def test_a_server_pinned_into_another_hall_is_warned():
    racks = [{"name": "B1", "hall": 2, "devices": ["server0001"]}]
    (finding,) = hall_findings(design(**SMALL, site={"halls": 2, "hall_distance_m": 5, "racks": racks}))
    assert "stands in hall 1 and serves server0001 in hall 2" in finding.message


@pytest.mark.parametrize(
    ("keys", "site", "error"),
    [
        ({}, {"servers_per_hall": [40, 88], "halls": 1}, r"lists 2 halls.*\n.*set site.halls: 2"),
        ({}, {"servers_per_hall": 60}, r"room for 120 servers.*\n.*8 more"),
        ({}, {"spine_halls": [1, 3]}, r"site.spine_halls: names hall 3"),
        ({"frontend": {"border": {"hall": 3}}}, {}, r"frontend.border.hall: names hall 3"),
        ({}, {"phases": [{"gpus": 512, "hall": 1}, {"gpus": 1024}]}, r"names no hall"),
        ({}, {"phases": [{"gpus": 1024}, {"gpus": 1024}]}, r"not what the phase adds"),
        ({}, {"phases": [{"gpus": 512}]}, r"short of 1,024"),
        ({}, {"phases": [{"gpus": 1024}, {"gpus": 2048}]}, r"set topology.grow_to: 2048"),
        ({}, {"phases": [{"gpus": 1024, "hall": 2}], "servers_per_hall": 64}, r"site.phases puts 128 there"),
        (NVL72, {"servers_per_hall": [20, 60]}, r"within one gb300-nvl72\n.*2 servers fewer"),
        ({"naming": {"server": "r{rack}-{n}"}}, {"servers_per_hall": [41, 87]}, r"counts racks of 4"),
        ({"version": 1}, {"spine_halls": 2}, r"under version: 1\n.*set version: 2"),
    ],
)
def test_contradictions_are_refused(keys, site, error):
    with pytest.raises(IntentError, match=error):
        load_spec(BASE | keys | {"site": {"halls": 2} | site})
