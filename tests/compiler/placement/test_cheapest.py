from dataclasses import replace

import pytest
import support
from support import BASE
from support.exhaustive_media import Exhaustive
from support.fabrics import generic
from support.whole_design import check_management_links, check_racks

from fabricdesign.compiler import placement, stages
from fabricdesign.compiler.floor import lay_out
from fabricdesign.compiler.placement import SwitchPlacement
from fabricdesign.compiler.placement.slots import FreeSlots
from fabricdesign.compiler.topology import WiredNetwork, wire
from fabricdesign.intent import load_spec
from fabricdesign.model import SPINE

QSFP_DD = {"server": {"gpus": 1}, "nic": "thor2-p1400gd", "switch": "sn4700"}


def design(**keys):
    return support.design(**keys | {"site": keys.get("site", {}) | {"placement": "cheapest"}})


@pytest.fixture
def unplaced(monkeypatch):
    def build(**keys):
        with monkeypatch.context() as patch:
            patch.setattr(placement, "place_switches", lambda spec, floor, *_: SwitchPlacement(floor))
            return design(**keys)

    return build


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"gpus": 512, "frontend": True, "site": {"rack_kw": 25}},
        {"gpus": 64, "server": {"gpus": 2}, "switch": generic(8)},
        {"gpus": 512, "cabling": {"objective": "power"}},
        {"gpus": 512, "cabling": {"max_part_numbers": 3}},
        {"gpus": 512, "cabling": {"max_part_numbers": 4}},
    ],
    ids=str,
)
def test_the_saving_is_what_the_order_really_falls_by(keys, unplaced):
    placed = design(**keys)
    before = unplaced(**keys).media
    saved = before.power_w - placed.media.power_w if before.objective == "power" else before.cost - placed.media.cost
    assert placed.media.savings["placement"] == pytest.approx(saved)
    assert saved >= 0 if "max_part_numbers" in keys.get("cabling", ()) else saved > 0
    check_racks(placed, keys.get("site", {}))


def test_leaves_stay_out_of_server_racks_if_told():
    def shared(**site):
        built = design(gpus=24, **QSFP_DD, site={"servers_per_rack": 4} | site)
        return {built.floor.rack_of(leaf.name).kind for leaf in built.fabric.leaves} - {"network"}

    assert (shared(), shared(leaves_with_servers=False)) == ({"server"}, set())


def test_a_factory_rack_takes_only_management_switches():
    built = design(gpus=288, server="gb200-nvl72", management=True)
    check_racks(built, {})
    check_management_links(built)
    factory = {built.floor.rack_of(tray.name) for tray in built.fabric.servers}
    assert not factory & {built.floor.rack_of(switch.name) for switch in built.fabric.switches}


def test_pins_hold_and_pinned_management_switches_keep_their_room(unplaced):
    racks = [
        {"name": "A1", "free_units": 7, "devices": ["spine001", "oob-leaf001", "oob-leaf002", "oob-spine001"]},
        {"name": "A2", "free_units": 2, "position": 30, "devices": ["leaf001"]},
    ]
    built = design(gpus=512, management=True, site={"racks": racks})
    assert all(built.floor.rack_of(name).name == rack["name"] for rack in racks for name in rack["devices"])
    assert built.floor.places != unplaced(gpus=512, management=True, site={"racks": racks}).floor.places
    check_racks(built, {"racks": racks})


@pytest.mark.slow
def test_one_leaf_takes_the_best_of_all_free_places(unplaced):
    keys = {"gpus": 15, **QSFP_DD, "site": {"servers_per_rack": 3, "rack_units": 6}}
    before = unplaced(**keys)
    costs = []
    floor = before.floor
    for index, rack in enumerate(floor.racks):
        for unit in rack.spare_units:
            moved = replace(floor, places={**floor.places, "leaf001": (index, unit)})
            costs.append(Exhaustive(before, moved).best()[0])
    assert design(**keys).media.cost == min(costs) < before.media.cost


@pytest.mark.parametrize(("pinned", "units"), [(1, [3, 5]), (3, [3]), (4, [])])
def test_no_slot_is_offered_in_the_room_of_pinned_management_switches(pinned, units):
    # The leaf takes two of seven units, and each management switch one.
    rack = {"name": "A1", "free_units": 7, "devices": ["leaf001", *(f"oob-leaf00{n + 1}" for n in range(pinned))]}
    spec = load_spec(BASE | {"gpus": 8, "management": True, "site": {"racks": [rack]}})
    sizing = stages.size_gpu_fabric(spec)
    slots = FreeSlots(spec, lay_out(spec, [WiredNetwork(sizing, wire(sizing))]))
    assert [slot.lowest_unit for slot in slots.for_switch(SPINE, 2, 2000) if slot.rack == 0] == units
