from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from support import BASE, design
from support.fabrics import generic
from support.whole_design import check_management_links, check_racks

from fabricdesign import IntentError
from fabricdesign.compiler.floor import lay_out
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import load_spec

SMALL_UNITS = {"server": {"gpus": 2}, "switch": generic(8)}


def crossing(built, network="gpu"):
    fabric = built.networks[network].fabric
    hall = np.array([built.floor.rack_of(name).hall for name in fabric.names])
    return hall[fabric.links.a] != hall[fabric.links.b]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "tier"),
    [
        # Leaves would save a little beside the spines, in the other hall.
        ({"site": {"halls": 2}}, 1),
        ({"gpus": 1536, "site": {"halls": 3, "hall_distance_m": 30, "racks_per_row": 4}}, 1),
        ({"gpus": 64, **SMALL_UNITS, "site": {"halls": 2}}, 2),
        ({"gpus": 64, **SMALL_UNITS, "site": {"halls": 8, "hall_distance_m": 5}}, 1),
    ],
)
def test_only_links_above_a_whole_pod_or_unit_cross(keys, tier):
    built = design(**keys)
    assert built.fabric.link_tier[crossing(built)].min() == tier
    assert {rack.hall for rack in built.floor.racks} == set(range(keys["site"]["halls"]))


def test_a_factory_rack_is_never_parted():
    # A rail group has five racks.
    built = design(gpus=576, server="gb300-nvl72", link_speed="800G", switch=generic(128, "800G"), site={"halls": 2})
    racks = defaultdict(set)
    for tray in built.fabric.servers:
        racks[tray.position // 18].add(built.floor.rack_of(tray.name))
    assert [[rack.hall for rack in held] for held in racks.values()] == [[0]] * 5 + [[1]] * 3


def test_the_distance_lengthens_only_links_that_cross():
    built = design(gpus=64, **SMALL_UNITS, site={"halls": 2})
    networks = [WiredNetwork(built.gpu_network.sizing, built.fabric)]
    near, far = (
        lay_out(
            load_spec(
                BASE | SMALL_UNITS | {"gpus": 64, "site": {"halls": 2, "slack_percent": 0, "hall_distance_m": m}}
            ),
            networks,
        )
        for m in (0, 300)
    )
    crosses = crossing(replace(built, floor=far))
    assert 0 < crosses.sum() < len(crosses)
    assert far.routes_m(built.fabric) - near.routes_m(built.fabric) == pytest.approx(300 * crosses)


def test_management_switches_stand_in_the_halls_too():
    site = {"halls": 2, "hall_distance_m": 30}
    built = design(management=True, site=site)
    check_racks(built, site)
    check_management_links(built)
    assert {built.floor.rack_of(leaf.name).hall for leaf in built.networks["management"].fabric.leaves} == {0, 1}
    assert built.networks["management"].cables.route_m[crossing(built, "management")].min() > 30


def test_growth_fills_the_first_hall_first_and_moves_nothing():
    def grown(gpus):
        return design(gpus=gpus, **SMALL_UNITS, topology={"grow_to": 64}, site={"halls": 2})

    half = grown(32)
    full = grown(64)
    assert {half.floor.rack_of(server.name).hall for server in half.fabric.servers} == {0}
    assert all(half.floor.rack_of(name) == full.floor.rack_of(name) for name in half.fabric.names)


def test_more_halls_than_racks_are_refused():
    with pytest.raises(IntentError, match=r"site\.halls: the servers fill only 2 racks"):
        design(gpus=64, site={"halls": 3})


def test_a_management_switch_takes_a_distant_rack_before_a_new_one_further_off():
    # The middle of its hosts lies between the halls, over 40 m from any rack, and every row is full.
    built = design(version=1, gpus=128, management=True, site={"halls": 2, "hall_distance_m": 82, "racks_per_row": 1})
    (leaf,) = built.networks["management"].fabric.leaves
    rack = built.floor.rack_of(leaf.name)
    assert any(built.floor.rack_of(name) == rack for name in built.fabric.names)
