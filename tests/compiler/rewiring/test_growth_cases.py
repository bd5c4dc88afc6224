"""Changes whose answers can be argued by hand."""

from collections import Counter, defaultdict
from functools import cache

import pytest
from support.fabrics import generic
from support.rewired import DEMO, changed, check_change, fresh, link_counts

import fabricdesign
from fabricdesign import analysis
from fabricdesign.compiler.networks import wire_data_networks
from fabricdesign.compiler.rewiring import rewire
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.compiler.topology.hosts import gpu_hosts
from fabricdesign.intent import load_spec
from fabricdesign.model import LEAF, SERVER

UNEVEN = {"topology": {"striping": "uneven"}}
SMALL = DEMO | {"gpus": 64, "switch": generic(16)}


@cache
def demo():
    """Give 16 leaves, each with 8 links to each of 8 full spines."""
    return fresh(DEMO)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "spines", "moves"),
    [
        # A leaf's 64 uplinks divide evenly among 16 spines next, so half of each leaf's move.
        ({"gpus": 2048}, 16, 512),
        ({"gpus": 1280}, 16, 512),
        # Each of 8 new leaves has 16 cages of uplinks: two for each new spine, and 12 for standing ones.
        ({"gpus": 1280} | UNEVEN, 10, 192),
        # Each of 8 new leaves takes one cage of each of the two shared spines.
        ({"gpus": 1032} | UNEVEN, 9, 32),
    ],
)
def test_the_demo_grows_in_whole_cages(keys, spines, moves):
    fabric, proof = changed(demo(), DEMO | keys)
    assert (len(fabric.spines), proof.moved_links, proof.bound) == (spines, moves, moves)
    links = fabric.links
    rows = fabric.link_tier == LEAF
    columns = (links.a, fabric.port_cage[links.a_port], links.b, fabric.port_cage[links.b_port])
    assert set(Counter(zip(*(column[rows] for column in columns), strict=True)).values()) == {2}
    # A moved cable keeps its leaf end.
    leaf_ends = {(link.a_device, link.a_port) for link in fabric.iter_links()}
    assert all((link.a_device, link.a_port) in leaf_ends for link in demo().iter_links())


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "gpus", "moves"),
    [
        ({"gpus": 1024, "transport": "infiniband"}, 2048, 512),
        ({"gpus": 512, "link_speed": "800G", "topology": {"planes": 2}}, 1024, 512),
        ({"gpus": 1024, "topology": {"style": "tor"}}, 2048, 512),
        (SMALL | {"gpus": 256, "topology": {"style": "rail-only"}}, 512, 128),
        # One half-full switch becomes the first leaf.
        ({"gpus": 64}, 512, 0),
        # Full spines give half of their ports to the cores.
        (SMALL | {"gpus": 128}, 256, 64),
        # Full cores give half of their ports to the new pods.
        (SMALL | {"gpus": 256}, 512, 128),
        (SMALL | {"gpus": 256, "server": {"gpus": 2}, "topology": {"rail_pods": True}}, 512, 128),
    ],
)
def test_a_doubled_fabric_is_as_good_as_a_fresh_one(keys, gpus, moves):
    full = DEMO | keys | {"gpus": gpus}
    fabric, proof = changed(fresh(DEMO | keys), full)
    assert (proof.moved_links, proof.status) == (moves, "optimal")
    assert Counter(fabric.tier.tolist()) == Counter(fresh(full).tier.tolist())
    bounds = analysis.bisection(fabric)
    assert bounds.lower_gbps == bounds.upper_gbps == analysis.bisection(fresh(full)).lower_gbps


def test_a_damaged_fabric_with_the_same_hosts_is_left_as_it_is():
    spec = load_spec(DEMO)
    damaged = demo().without(links=[2000])
    fabric, proof = rewire(spec, spec.fabric, damaged, gpu_hosts(spec.fabric))
    assert fabric is damaged
    assert proof.moved_links == 0


def test_a_new_server_takes_the_place_of_a_retired_one():
    fabric, proof = changed(demo(), DEMO | {"gpus": 1032}, without=["server0007"])
    assert (len(fabric.switches), proof.moved_links) == (24, 0)
    assert link_counts(fabric, SERVER)["server0129"] == link_counts(demo(), SERVER)["server0007"]


def test_the_servers_of_a_rack_scale_system_share_their_leaves():
    intent = DEMO | {"server": "gb300-nvl72", "link_speed": "800G"}
    fabric, _ = changed(fresh(intent | {"gpus": 144}), intent | {"gpus": 504})
    leaves_by_rack = defaultdict(set)
    leaves = link_counts(fabric, SERVER)
    for server in fabric.servers:
        leaves_by_rack[server.position // 18].add(frozenset(leaves[server.name]))
    assert [len(of_rack) for of_rack in leaves_by_rack.values()] == [1] * 7


def test_new_links_avoid_unusable_ports():
    dead = ["Ethernet128", "Ethernet256"]
    intent = DEMO | {"gpus": 520, "devices": {"leaf001": {"unusable_ports": dead}}}
    standing = fresh(intent)
    fabric, _ = changed(standing, intent | {"gpus": 768})
    ends = [end for link in fabric.iter_links() for end in ((link.a_device, link.a_port), (link.b_device, link.b_port))]
    assert not [port for device, port in ends if device == "leaf001" and port in dead]


@pytest.mark.parametrize("first_gpus", [128, 256])
def test_servers_of_two_speeds_get_leaves_of_their_own(first_gpus):
    groups = [{"server": {"gpus": 8}, "gpus": first_gpus, "link_speed": "200G"}, {"server": {"gpus": 8}, "gpus": 384}]
    intent = DEMO | {"gpus": first_gpus + 384, "server_groups": groups}
    fabric = fresh(intent)
    check_change(load_spec(intent).fabric, fabric, fabric, changed(fabric, intent)[1])
    assert set(fabric.links.speed_gbps[fabric.link_tier == SERVER]) == {200, 400}


def _rewired(before, after):
    baseline = fabricdesign.load(before)
    spec = load_spec(before | after)
    networks = wire_data_networks(spec, {}, baseline)
    for network in networks:
        check_change(network.sizing.spec, baseline.networks[network.name].fabric, network.fabric, network.proof)
    return baseline, networks[0]


def test_a_tighter_ratio_adds_uplinks():
    baseline, network = _rewired(DEMO | {"gpus": 256, "oversubscription": "2:1"}, {"oversubscription": "1:1"})
    assert len(network.fabric.links) - len(baseline.fabric.links) == 128
    assert network.proof.moved_links == 0


@pytest.mark.slow
def test_a_baseline_with_room_to_grow_moves_nothing():
    _, network = _rewired(SMALL | {"frontend": True, "topology": {"grow_to": 512}}, {"gpus": 512})
    assert network.proof.moved_links == 0


def test_the_fabric_manager_keeps_its_stated_ports():
    before = DEMO | {"gpus": 248, "transport": "infiniband", "infiniband": {"manager_ports": 4}}
    baseline, network = _rewired(before, {"gpus": 512})
    used = {(link.b_device, link.b_port) for link in network.fabric.iter_links()}
    reserved = {(leaf, port.name) for leaf, port in baseline.networks["gpu"].manager_ports}
    assert len(reserved) == 4
    assert used.isdisjoint(reserved)


@pytest.mark.slow
def test_the_front_end_and_management_grow_too():
    before = DEMO | {"gpus": 256, "frontend": {"storage": {"nodes": 3, "links": 4}}, "management": True}
    baseline = fabricdesign.load(before)
    design = compile_spec(load_spec(before | {"gpus": 1024}), baseline)
    for name, network in design.networks.items():
        proof = design.change.networks[name].proof
        check_change(network.sizing.spec, baseline.networks[name].fabric, network.fabric, proof)
    management = design.networks["management"].fabric
    assert design.floor.routes_m(management)[management.link_tier == SERVER].max() <= 100
