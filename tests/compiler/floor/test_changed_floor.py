"""The floor of a design that is changed from a baseline, and pins with and without one."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from support import BASE, design
from support.fabrics import generic
from support.whole_design import all_devices, check_racks

from fabricdesign import IntentError
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.intent import load_spec

SMALL = {"gpus": 64, "switch": generic(16), "site": {"rack_kw": 25, "racks_per_row": 4}}
NVL72 = {"gpus": 144, "link_speed": "800G", "transport": "infiniband", "server": "gb300-nvl72"}
LISTED = [{"name": "A1", "devices": ["leaf001"]}, {"name": "A2", "free_units": "11-40", "free_kw": 14}, {"name": "A3"}]


@cache
def small():
    return design(**SMALL)


def changed(baseline, **keys):
    return compile_spec(load_spec(BASE | keys), baseline)


def places(built):
    return {name: (built.floor.racks[rack].name, unit) for name, (rack, unit) in built.floor.places.items()}


def moved(before, after):
    now = places(after)
    return {name for name, place in places(before).items() if now.get(name, place) != place}


def check_floor(built, keys):
    """Assert that the racks keep their limits, and that no two of them share floor space."""
    check_racks(built, keys.get("site", {}))
    half_width_m = {rack.name: 0.4 if rack.kind == "network" else 0.3 for rack in built.floor.racks}
    for a, b in combinations(built.floor.racks, 2):
        if a.row == b.row:
            assert (a.y_m, a.hall) == (b.y_m, b.hall)
            assert abs(a.x_m - b.x_m) > half_width_m[a.name] + half_width_m[b.name] - 0.02, (a, b)
            assert (a.x_m < b.x_m) == (a.column < b.column)
        else:
            assert (b.y_m - a.y_m) / (b.row - a.row) > 2.69
    assert min(rack.x_m - half_width_m[rack.name] for rack in built.floor.racks) > -0.02


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "gpus"),
    [
        (SMALL, 128),
        (SMALL | {"management": True, "frontend": {"storage": {"nodes": 2}}}, 104),
        (SMALL | {"site": {"rack_kw": 25, "racks_per_row": 4, "halls": 2}}, 128),
        (SMALL | {"site": {"rack_kw": 25, "racks": LISTED}}, 128),
        (NVL72 | {"gpus": 216, "management": True}, 288),
    ],
    ids=["plain", "all-networks", "halls", "listed", "rack-scale"],
)
def test_growing_moves_no_device_and_no_rack(keys, gpus):
    before = design(**keys)
    same = changed(before, **keys)
    assert (same.floor.racks, same.floor.places) == (before.floor.racks, before.floor.places)
    after = changed(before, **keys | {"gpus": gpus})
    assert moved(before, after) == set()
    assert set(before.floor.racks) < set(after.floor.racks)
    assert after.floor.places.keys() == all_devices(after).keys()
    check_floor(after, keys)


def test_a_new_server_takes_the_place_of_a_retired_one():
    retired = {"server0003": {"retired": True}}
    after = changed(small(), **SMALL | {"gpus": 72, "devices": retired})
    assert places(after)["server0009"] == places(small())["server0003"]


@pytest.mark.parametrize(("keys", "server"), [(SMALL, "server0003"), (NVL72, "server0001"), (NVL72, "server0018")])
def test_a_retired_server_leaves_a_gap_and_can_return_to_it(keys, server):
    whole = design(**keys)
    without = design(**keys, devices={server: {"retired": True}})
    assert server not in without.floor.places
    assert not any(name.startswith("server") for name in moved(whole, without))
    assert places(changed(without, **keys))[server][1] == places(whole)[server][1]


def test_free_room_is_counted_from_the_devices_of_an_edited_rack():
    keys = {"gpus": 16, "site": {"rack_kw": 45}}
    before = design(**keys)
    rack, _ = before.floor.places["server0001"]
    edited = {**before.floor.places, "server0001": (rack, 5), "server0002": (rack, 21), "leaf001": (rack, 47)}
    before = replace(before, floor=replace(before.floor, places=edited))
    after = changed(before, **keys | {"gpus": 32})
    assert [places(after)[name][1] for name in ("server0003", "server0004")] == [13, 29]


def test_new_rail_groups_go_in_a_new_hall():
    after = changed(small(), **SMALL | {"gpus": 128, "site": SMALL["site"] | {"halls": 2}})
    assert {after.floor.rack_of(server.name).hall for server in after.fabric.servers[8:]} == {1}
    assert moved(small(), after) == set()
    check_floor(after, SMALL)


@pytest.mark.parametrize(("figures", "moves"), [({"power_w": 1000}, False), ({"rack_units": 47}, True)])
def test_a_switch_of_another_model_stays_if_it_fits(figures, moves):
    keys = {"gpus": 256, "switch": "sn5600", "catalog": {"switches": [{"id": "sn5610"} | figures]}}
    before = design(**keys)
    after = changed(before, **keys, devices={"spine001": {"switch": "sn5610"}})
    assert moved(before, after) == ({"spine001"} if moves else set())
    check_floor(after, keys)


def test_each_server_model_fills_racks_by_its_own_size():
    keys = {"gpus": 64, "site": {"rack_kw": 45}}
    built = design(**keys, server_groups=[{"server": "dgx-b200", "gpus": 24}, {"server": "dgx-h100", "gpus": 40}])
    racks = [built.floor.rack_of(server.name).name for server in built.fabric.servers]
    # Three of 14.3 kW fit 45 kW, and four of 10.2 kW.
    assert [racks.count(rack) for rack in dict.fromkeys(racks)] == [3, 4, 1]
    check_floor(built, keys)


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("name", ["leaf002", "oob-leaf001"])
def test_a_pinned_switch_takes_its_unit(name, has_baseline):
    keys = {"gpus": 256, "management": True}
    before = design(**keys)
    pin = {name: {"rack": "r01-02", "rack_unit": 40}}
    after = changed(before if has_baseline else None, **keys, devices=pin)
    assert places(after)[name] == ("R01-02", 40)
    assert not has_baseline or moved(before, after) == {name}
    check_floor(after, keys)


def test_without_a_baseline_what_is_in_the_way_goes_elsewhere():
    rack, unit = places(small())["server0001"]
    built = design(**SMALL, devices={"spine001": {"rack": rack, "rack_unit": unit}})
    assert places(built)["spine001"] == (rack, unit)
    check_floor(built, SMALL)


def test_two_standing_servers_swap_places():
    first, last = places(small())["server0001"], places(small())["server0008"]
    pins = {
        "server0001": {"rack": last[0], "rack_unit": last[1]},
        "server0008": {"rack": first[0], "rack_unit": first[1]},
    }
    after = changed(small(), **SMALL, devices=pins)
    assert moved(small(), after) == set(pins)
    assert places(after)["server0001"] == last


def test_a_pin_may_name_a_rack_that_the_change_adds():
    keys = SMALL | {"gpus": 128}
    rack, unit = places(changed(small(), **keys))["server0016"]
    after = changed(small(), **keys, devices={"server0009": {"rack": rack, "rack_unit": unit}})
    assert places(after)["server0009"] == (rack, unit)
    assert moved(small(), after) == set()
    check_floor(after, keys)


def test_a_pinned_tray_takes_its_system_along():
    before = design(**NVL72)
    rack, _ = places(before)["server0019"]
    after = design(**NVL72, devices={"server0002": {"rack": rack}})
    assert {places(after)[f"server{number:04}"][0] for number in range(1, 19)} == {rack}
    check_floor(after, NVL72)
    with pytest.raises(IntentError, match="needs a whole rack"):
        changed(before, **NVL72, devices={"server0002": {"rack": rack}})


@pytest.mark.parametrize(
    ("pins", "key", "message"),
    [
        ({"leaf002": {"rack": "R09-09"}}, "rack", "no rack named R09-09"),
        ({"server0008": {"rack": "R01-01", "rack_unit": 44}}, "rack_unit", "U44-51 of R01-01, where only U1-48"),
        ({"leaf002": {"rack": "R01-01", "rack_unit": 49}}, "rack_unit", "U49 of R01-01, where only U1-48"),
        ({"leaf002": {"rack": "R01-01", "rack_unit": 2}}, "rack_unit", "server0001 stands at U1-8"),
        (
            {"leaf001": {"rack": "R01-01", "rack_unit": 40}, "leaf002": {"rack": "R01-01", "rack_unit": 40}},
            "rack_unit",
            "leaf001 is pinned at U40",
        ),
        ({"server0008": {"rack": "R01-01", "rack_unit": 30}}, "rack", "needs 8U and up to 10.2 kW"),
    ],
)
def test_a_bad_pin_is_refused_with_a_place_that_works(pins, key, message):
    name = list(pins)[-1]
    with pytest.raises(IntentError, match=message) as raised:
        changed(small(), **SMALL, devices=pins)
    (problem,) = raised.value.problems
    assert problem.key == ("devices", name, key)
    if name == "server0008":  # Only the rack that it leaves has room for it.
        assert "list another rack under site.racks" in problem.fix
        site = {"racks": [{"name": "N1", "row": 2, "devices": [name]}]}
        assert changed(small(), **SMALL | {"site": SMALL.get("site", {}) | site}).floor.rack_of(name).name == "N1"
        return
    rack, unit = re.search(r"rack: (\S+), rack_unit: (\d+)", problem.fix).groups()
    assert rack != small().floor.rack_of(name).name
    fixed = changed(small(), **SMALL, devices=pins | {name: {"rack": rack, "rack_unit": int(unit)}})
    check_floor(fixed, SMALL)
