"""The next-hop tables, and what is read from them."""

from itertools import pairwise, permutations
from random import Random

import networkx as nx
import numpy as np
import pytest
from support import EFFORT, design
from support.fabrics import damaged, generic, small_fabric
from support.flows import planned_asns
from support.listed_paths import Enumeration

from fabricdesign.analysis import Routes, deadlock_cycle, route_scale
from fabricdesign.model import SERVER


def worn(seed):
    random = Random(seed)
    fabric = small_fabric(random, 24, range(4, 8), tiers=2 + seed % 2)
    uplinks = np.flatnonzero(fabric.link_tier != SERVER).tolist()
    return damaged(fabric.without(random.sample(uplinks, len(uplinks) // 3)), random)


def leaves_of(routes):
    return np.concatenate([[], *routes.leaf_classes]).astype(int).tolist()


def listed_paths(routes, first, last):
    """List the tables' paths as switches, with one entry for each choice of parallel links."""
    table = routes.table(routes.class_of[last])

    def onward(switch):
        if table.distance[switch] == 1:
            return [(switch, last)] * int(routes.parallel_hops(np.array([switch]), np.array([last])).width[0])
        hops = table.hop[table.start[switch] :][: table.count[switch]]
        return [(switch, *rest) for hop in hops for rest in onward(int(routes.receiver[hop]))]

    return onward(first)


@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_with_planned_asns_the_tables_hold_the_up_down_paths_and_no_cycle(seed):
    fabric = worn(seed)
    routes = Routes(fabric, planned_asns(fabric))
    up_down = Enumeration(fabric)
    for first, last in list(permutations(leaves_of(routes), 2))[::3]:
        assert len(listed_paths(routes, first, last)) == len(up_down.paths(first, last))
    assert deadlock_cycle(routes) == deadlock_cycle(Routes(fabric)) == ()


@pytest.mark.slow
def test_with_an_asn_each_the_paths_are_networkxs_shortest_and_a_cycle_is_found_where_they_have_one():
    outcomes = set()
    for seed in range(40):
        fabric = worn(seed)
        routes = Routes(fabric, np.arange(len(fabric.devices)) + 1)
        waits = nx.DiGraph()
        graph = nx.Graph(fabric.to_networkx().subgraph(switch.name for switch in fabric.switches))
        for first, last in permutations(leaves_of(routes), 2):
            ends = fabric.names[first], fabric.names[last]
            expected = set(map(tuple, nx.all_shortest_paths(graph, *ends))) if nx.has_path(graph, *ends) else set()
            assert {tuple(fabric.names[at] for at in path) for path in listed_paths(routes, first, last)} == expected
            waits.add_edges_from(edge for path in expected for edge in pairwise(pairwise(path)))
        cycle = deadlock_cycle(routes)
        assert bool(cycle) != nx.is_directed_acyclic_graph(waits)
        assert all(waits.has_edge(*edge) for edge in pairwise(pairwise(cycle * 2)))
        tiers = ([fabric.tier[fabric.index(name)] for name in (*into, out[1])] for into, out in waits.edges)
        outcomes.add((any(before > at < after for before, at, after in tiers), bool(cycle)))
    assert outcomes == {(False, False), (True, False), (True, True)}


@pytest.mark.parametrize(
    ("overlay", "leaf", "spine"),
    [
        # Own links, 12 loopbacks, and a summary for each of 8 leaves wherever it is installed.
        ("none", (16 + 12 + 8, 5, 8, 0), (16 + 12 + 8, 8, 16, 0)),
        ("evpn", (16 + 12 + 8, 5, 8, 7), (16 + 12, 8, 16, 0)),
    ],
)
def test_route_scale_by_hand(overlay, leaf, spine):
    # Eight leaves with two links to each of four spines: a group for each neighbor, and a leaf's for all its uplinks.
    network = design(gpus=64, server={"gpus": 1}, switch=generic(16), routing={"overlay": overlay}).gpu_network
    scale = route_scale(network, Routes.of(network))
    for name, expected in (("leaf003", leaf), ("spine002", spine)):
        assert tuple(column[network.fabric.index(name)] for column in vars(scale).values()) == expected
