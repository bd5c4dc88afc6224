from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from random import Random

import networkx as nx
import numpy as np
import pytest
from support import EFFORT
from support.fabrics import damaged, generic, miscabled, sized, small_fabric

from fabricdesign.analysis import next_hop_widths, path_counts, paths_between
from fabricdesign.compiler.topology import wire
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER


class Enumeration:
    """Lists paths one by one, as the rows of their links."""

    def __init__(self, fabric):
        self.fabric = fabric
        self.upward = nx.MultiDiGraph()
        self.upward.add_nodes_from(range(len(fabric.devices)))
        for row in np.flatnonzero(fabric.link_tier != SERVER).tolist():
            self.upward.add_edge(int(fabric.links.a[row]), int(fabric.links.b[row]), row)
        self.climbs = {
            switch: [
                (top, path)
                for top in nx.descendants(self.upward, switch)
                for path in nx.all_simple_edge_paths(self.upward, switch, top)
            ]
            + [(switch, [])]
            for switch in np.flatnonzero(fabric.tier != SERVER).tolist()
        }

    def paths(self, first, last):
        found = []
        for top, up in self.climbs[first]:
            for down in (path for other, path in self.climbs[last] if other == top):
                route = [*(edge[0] for edge in up), top, *(edge[0] for edge in reversed(down))]
                pods = [self.fabric.pod[switch] for switch in route if self.fabric.devices[switch].role == "spine"]
                # BGP drops a route that holds its own AS number, and a pod's spines share one.
                if self.fabric.protocol != "ethernet" or len(set(pods)) == len(pods):
                    found.append([edge[2] for edge in (*up, *reversed(down))])
        return [path for path in found if len(path) == min(map(len, found))]


def fabrics(seed):
    """Return one fabric healthy, damaged, badly damaged, also miscabled, and badly damaged on InfiniBand."""
    random = Random(seed)
    healthy = small_fabric(random, 24, range(4, 7), tiers=2 + (seed % 3 > 0))
    worn = damaged(damaged(damaged(healthy, random), random), random) if len(healthy.links) > 40 else healthy
    crossed = miscabled(miscabled(miscabled(worn, random), random), random)
    return healthy, damaged(healthy, random), worn, crossed, replace(worn, protocol="infiniband")


@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_paths_between_switches_equal_enumeration(seed):
    for fabric in fabrics(seed):
        listed = Enumeration(fabric)
        random = Random(seed)
        for _ in range(40):
            first, last = random.sample(list(listed.climbs), 2)
            expected = listed.paths(first, last)
            result = paths_between(fabric, fabric.names[first], fabric.names[last])
            assert result.count == len(expected)
            for plane in result.planes:
                assert plane.hops == len(expected[0])
                assert {hop.row: hop.paths for hop in plane.next_hops} == Counter(path[0] for path in expected)


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_no_route_to_a_leaf_is_wider_than_its_switch_expects(seed):
    for fabric in fabrics(seed)[:3]:
        listed = Enumeration(fabric)
        widths = next_hop_widths(fabric)
        for switch, leaf in product(listed.climbs, fabric.leaves):
            assert len({path[0] for path in listed.paths(switch, fabric.index(leaf.name)) if path}) <= widths[switch]


@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_counts_over_all_leaves_equal_enumeration(seed):
    for fabric in fabrics(seed):
        listed = Enumeration(fabric)
        leaves = sorted(set(fabric.links.b[fabric.link_tier == SERVER].tolist()))
        pairs = [(a, b) for a, b in combinations(leaves, 2) if fabric.plane[a] == fabric.plane[b]]
        found = [listed.paths(a, b) for a, b in pairs]
        counts = [len(paths) for paths in found]
        result = path_counts(fabric)
        assert (result.least, result.most) == (min(counts, default=1), max(counts, default=1))
        assert result.most_hops == 2 + max((len(paths[0]) for paths in found if paths), default=0)
        assert result.unreachable_pairs == counts.count(0)
        cut_off = {fabric.names[leaf] for pair, paths in zip(pairs, found, strict=True) if not paths for leaf in pair}
        assert set(result.unreachable_leaves) == cut_off
        if 0 in counts:
            assert listed.paths(*map(fabric.index, result.unreachable_example)) == []


def test_a_leaf_cabled_into_another_pod_is_judged_by_the_spines_on_its_paths():
    fabric = wire(sized(gpus=16, server={"gpus": 1}, switch=generic(4)))
    rows = {(link.a_device, link.b_device): row for row, link in enumerate(fabric.iter_links())}
    upper = fabric.links.b.copy()
    upper[rows["leaf001", "spine001"]] = fabric.index("spine003")
    fabric = replace(fabric, links=replace(fabric.links, b=upper)).without([rows["leaf001", "spine002"]])
    # Its one uplink now leads to the second pod, and from there over either of two cores to its old neighbor.
    assert paths_between(fabric, "leaf001", "leaf002").count == 2
    assert path_counts(fabric).unreachable_pairs == 0


def test_only_infiniband_leaves_a_pod_and_comes_back():
    fabric = wire(sized(gpus=16, server={"gpus": 1}, switch=generic(4), oversubscription="1:1"))
    # Each of two leaves keeps a different spine, and one core is moved to join those spines.
    rows = {(link.a_device, link.b_device): row for row, link in enumerate(fabric.iter_links())}
    upper = fabric.links.b.copy()
    upper[rows["spine002", "core003"]] = fabric.index("core001")
    fabric = replace(fabric, links=replace(fabric.links, b=upper))
    fabric = fabric.without([rows["leaf001", "spine002"], rows["leaf002", "spine001"]])
    assert paths_between(fabric, "leaf001", "leaf002").count == 0
    (plane,) = paths_between(replace(fabric, protocol="infiniband"), "leaf001", "leaf002").planes
    assert plane.example == ("leaf001", "spine001", "core001", "spine002", "leaf002")


@pytest.mark.parametrize(
    ("keys", "source", "destination", "count", "hops"),
    [
        ({}, "server0001:0", "server0002:0", 1, [2]),
        # 8 links to each of 8 spines, and 8 down from each.
        ({}, "0", "1023", 8 * 8 * 8, [4]),
        ({"link_speed": "800G"}, "gpu0", "server0128/7", 2 * 512, [4, 4]),
        ({"topology": {"style": "rail-only"}}, "server0001:0", "server0002:1", 0, []),
        ({"gpus": 128, "server": {"gpus": 1}, "switch": generic(8)}, "0", "127", 16, [6]),
    ],
)
def test_paths_between_gpus(keys, source, destination, count, hops):
    paths = paths_between(wire(sized(**keys)), source, destination)
    assert (paths.count, [plane.hops for plane in paths.planes]) == (count, hops)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("64", "there is no GPU 64"),
        ("server0001:8", "names no GPU"),
        ("leaf001:2", "is a switch"),
        ("spine001", "no device named"),
        ("server0001", "both ends"),
    ],
)
def test_a_bad_place_is_refused(place, message):
    with pytest.raises(InputError, match=message):
        paths_between(wire(sized(gpus=64)), "0", place)
