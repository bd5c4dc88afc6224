from collections import Counter
from itertools import product
from random import Random

import networkx as nx
import numpy as np
import pytest
from support import EFFORT
from support.fabrics import damaged, generic, miscabled, sized, small_fabric

from fabricdesign.analysis import bisection
from fabricdesign.compiler.topology import wire


def brute_force_bisection_gbps(fabric, plane):
    """Try every bisection against every cut: by max-flow min-cut, the least of these is the least max-flow."""
    links = fabric.links
    switches = np.flatnonzero(fabric.plane == plane)
    sides = np.zeros((2 ** len(switches), len(fabric.devices)), bool)
    sides[:, switches] = np.arange(len(sides))[:, None] >> np.arange(len(switches)) & 1
    rows = np.isin(links.a, switches)
    cut_gbps = (sides[:, links.a[rows]] != sides[:, links.b[rows]]) @ links.speed_gbps[rows]
    gpus = np.flatnonzero(fabric.endpoints.plane == plane).tolist()
    leaf_of = dict(zip(links.endpoint.tolist(), links.b.tolist(), strict=True))
    # GPUs on one leaf are alike, so a bisection is how many each leaf gives to the first half.
    held = Counter(leaf_of.get(gpu) for gpu in gpus)
    bisections = np.array([h for h in product(*(range(n + 1) for n in held.values())) if sum(h) == len(gpus) // 2])
    host_links = np.zeros((len(bisections), len(sides)), np.int64)
    for given, (leaf, count) in zip(bisections.T[:, :, None], held.items(), strict=True):
        if leaf is not None:
            host_links += np.where(sides[:, leaf], count - given, given)
    return int((400 * host_links + cut_gbps).min())


def tiny_fabric(random, tiers):
    while True:
        fabric = small_fabric(random, 14, range(3, 7), tiers)
        if len(fabric.switches) <= 13 * fabric.total_planes:
            return fabric


def check_minimum_cut(fabric, result):
    links = fabric.links
    assert links.speed_gbps[result.cut].sum() == result.upper_gbps
    graph = nx.Graph()
    graph.add_nodes_from(("gpu", gpu) for gpu in range(len(result.first_half)))
    for row in set(range(len(links))) - set(result.cut.tolist()):
        graph.add_edge(("gpu", links.endpoint[row]) if links.endpoint[row] >= 0 else links.a[row], links.b[row])
    for part in nx.connected_components(graph):
        assert len({result.first_half[node[1]] for node in part if isinstance(node, tuple)}) <= 1
    for plane in range(fabric.total_planes):
        halves = result.first_half[fabric.endpoints.plane == plane]
        assert halves.sum() == len(halves) // 2


@pytest.mark.parametrize("tiers", [1, 2, 3])
def test_the_bounds_enclose_brute_force(tiers, fabrics=4 * EFFORT):
    random = Random(tiers)
    for _ in range(fabrics):
        healthy = tiny_fabric(random, tiers)
        faulty = [damaged(healthy, random) for _ in range(3)]
        for fabric in (healthy, *faulty, miscabled(healthy, random), damaged(miscabled(healthy, random), random)):
            result = bisection(fabric)
            truth = sum(brute_force_bisection_gbps(fabric, plane) for plane in range(fabric.total_planes))
            assert 0 <= result.lower_gbps <= truth <= result.upper_gbps
            assert result.exact or fabric is not healthy
            check_minimum_cut(fabric, result)


def test_the_bounds_meet_on_healthy_fabrics(fabrics=60):
    random = Random(4)
    for _ in range(fabrics):
        fabric = small_fabric(random, 300, range(5, 17))
        result = bisection(fabric)
        assert result.lower_gbps == result.upper_gbps > 0
        check_minimum_cut(fabric, result)


@pytest.mark.parametrize(
    ("keys", "gbps"),
    [
        ({}, 512 * 400),
        ({"link_speed": "800G"}, 512 * 800),
        ({"topology": {"style": "rail-only"}}, 8 * 64 * 400),
        # 16 leaves of 48 down and 16 up: half of them send over their uplinks.
        ({"gpus": 768, "oversubscription": "3:1", "switch": generic(64)}, 8 * 16 * 400),
    ],
)
def test_worked_examples(keys, gbps):
    result = bisection(wire(sized(**keys)))
    assert (result.lower_gbps, result.upper_gbps) == (gbps, gbps)


def test_a_partitioned_fabric_scores_nothing():
    fabric = wire(sized(gpus=256))
    assert bisection(fabric.without(devices=[spine.name for spine in fabric.spines])).upper_gbps == 0
    assert bisection(fabric.without(links=range(len(fabric.links)))).upper_gbps == 0
