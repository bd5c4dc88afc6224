from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from random import Random

import networkx as nx
import numpy as np
import pytest
from support import EFFORT
from support.fabrics import damaged, generic, miscabled, sized, small_fabric

from fabricdesign.analysis import bisection, cut_search
from fabricdesign.analysis.bisection import quick_bisection
from fabricdesign.compiler.topology import wire
from fabricdesign.model import Endpoints, Links


def brute_force_bisection_gbps(fabric, plane):
    """Try every bisection against every cut: by max-flow min-cut, the least of these is the least max-flow."""
    links = fabric.links
    switches = np.flatnonzero(fabric.plane == plane)
    sides = np.zeros((2 ** len(switches), len(fabric.devices)), bool)
    sides[:, switches] = np.arange(len(sides))[:, None] >> np.arange(len(switches)) & 1
    rows = np.isin(links.a, switches)
    cut_gbps = (sides[:, links.a[rows]] != sides[:, links.b[rows]]) @ links.speed_gbps[rows]
    gpus = np.flatnonzero(fabric.endpoints.plane == plane).tolist()
    link_of = {gpu: (leaf, gbps) for gpu, leaf, gbps in zip(links.endpoint, links.b, links.speed_gbps, strict=True)}
    # GPUs of one leaf and speed are alike, so a bisection is how many of each kind are in the first half.
    held = Counter(link_of.get(gpu, (0, 0)) for gpu in gpus)
    bisections = np.array([h for h in product(*(range(n + 1) for n in held.values())) if sum(h) == len(gpus) // 2])
    host_gbps = np.zeros((len(bisections), len(sides)), np.int64)
    for given, ((leaf, gbps), count) in zip(bisections.T[:, :, None], held.items(), strict=True):
        host_gbps += gbps * np.where(sides[:, leaf], count - given, given)
    return int((host_gbps + cut_gbps).min())


@cache
def any_fabric():
    return wire(sized(gpus=256))


def fabric_of(server_gbps, leaf_spine_links, spine_core_links=()):
    """Make a plane from the speeds of each leaf's server links, and tables of how many 400G links join two switches."""
    template = any_fabric()
    tables = [np.array(table) for table in (leaf_spine_links, spine_core_links) if len(table)]
    gpus = sum(map(len, server_gbps))
    counts = [gpus, len(server_gbps), *(table.shape[1] for table in tables)]
    first = np.cumsum([0, *counts])
    devices = [
        replace(template.leaves[0], name=f"{tier}-{number}", tier=tier, position=number, plane=0 if tier else -1)
        for tier, count in enumerate(counts)
        for number in range(count)
    ]
    ports = [(gpus + leaf, gbps) for leaf, speeds in enumerate(server_gbps) for gbps in speeds]
    rows = [(gpu, leaf, gbps, gpu) for gpu, (leaf, gbps) in enumerate(ports)]
    for tier, table in enumerate(tables, 1):
        for (lower, upper), count in np.ndenumerate(table):
            rows += [(first[tier] + lower, first[tier + 1] + upper, 400, -1)] * count
    a, b, gbps, endpoint = np.array(rows).T
    links = Links(a=a, a_port=0 * a, b=b, b_port=0 * a, speed_gbps=gbps, endpoint=endpoint)
    endpoints = Endpoints(np.arange(gpus), np.zeros(gpus, int), np.zeros(gpus, int))
    return replace(template, devices=tuple(devices), endpoints=endpoints, links=links)


def irregular_fabric(random, tiers, speeds):
    """Draw a few leaves of any fill and speed, with 0 to 3 links between any two switches of a pod."""
    leaves = random.integers(2, 6)
    spines = random.integers(2, 5)
    server_gbps = []
    for _ in range(leaves):
        kinds = random.choice(speeds, 2 if random.random() < 0.2 else 1)
        server_gbps.append(random.choice(kinds, random.integers(1, 5)))
    uplinks = random.choice([0, 1, 1, 2, 3], (leaves, spines))
    if tiers == 2:
        return fabric_of(server_gbps, uplinks)
    same_pod = random.integers(2, size=leaves)[:, None] == np.arange(spines) % 2
    return fabric_of(server_gbps, uplinks * same_pod, random.choice([0, 1, 1, 2], (spines, random.integers(1, 4))))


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


@pytest.mark.sweep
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
            quick = quick_bisection(fabric)
            assert quick.lower_gbps <= truth <= quick.upper_gbps
            check_minimum_cut(fabric, result)


@pytest.mark.slow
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


@pytest.mark.sweep
@pytest.mark.parametrize("tiers", [2, 3])
@pytest.mark.parametrize("speeds", [[400], [200, 400, 800]])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_irregular_fabrics_against_brute_force(tiers, speeds, in_blocks, monkeypatch, fabrics=20 * EFFORT):
    if in_blocks:
        monkeypatch.setattr(cut_search, "_MOST_TOP_CLASSES", 2)
        monkeypatch.setattr(cut_search, "_MOST_SPINE_CLASSES", 1)
    random = np.random.default_rng(tiers)
    exact = 0
    for number in range(fabrics):
        fabric = irregular_fabric(random, tiers, speeds)
        if number % 5 == 0:
            fabric = fabric.without([0])
        result = bisection(fabric)
        truth = brute_force_bisection_gbps(fabric, 0)
        assert result.lower_gbps <= truth <= result.upper_gbps
        quick = quick_bisection(fabric)
        assert quick.lower_gbps <= truth <= quick.upper_gbps
        check_minimum_cut(fabric, result)
        exact += result.exact
    assert in_blocks or exact >= 0.85 * fabrics


@pytest.mark.parametrize(
    ("slow_leaves", "uplink_share", "gbps"),
    [
        (2, 1, 16 * 400 + 16 * 800),  # The slower half is the 16 slow GPUs and 16 fast ones.
        (6, 1, 32 * 400),
        (2, 0.5, 2 * 4 * 400 + 2 * 8 * 400),  # At 2:1, the uplinks of the two slow leaves and two fast ones.
    ],
)
def test_leaves_of_two_speeds(slow_leaves, uplink_share, gbps):
    speeds = [400] * slow_leaves + [800] * (8 - slow_leaves)
    uplinks = [[int(uplink_share * speed / 200)] * 4 for speed in speeds]
    result = bisection(fabric_of([[speed] * 8 for speed in speeds], uplinks))
    assert (result.lower_gbps, result.upper_gbps) == (gbps, gbps)


def rotated(leaves, uplinks, spines):
    """Deal each leaf's uplinks to the spines in turn, going on where the leaf before it stopped."""
    spine = np.arange(leaves * uplinks).reshape(leaves, uplinks) % spines
    return np.array([np.bincount(row, minlength=spines) for row in spine])


def test_one_or_two_links_to_each_of_40_spines():
    result = bisection(fabric_of([[400] * 64] * 78 + [[400] * 48], rotated(79, 64, 40)))
    assert result.exact
    assert 0.84 < result.lower_gbps / (2520 * 400) < 0.86


def test_many_classes_of_spines_leave_a_small_gap():
    result = bisection(fabric_of([[400] * 64] * 75, rotated(75, 64, 39)))
    assert result.lower_gbps >= 0.97 * result.upper_gbps


def test_a_fabric_that_is_half_recabled_and_partly_drained():
    # Of 16 old spines, 4 are drained, 6 have two links to each old leaf, and 6 have one to each leaf, like 6 new ones.
    # With the old leaves as one half, only the 12 spines that reach both carry anything.
    uplinks = [[0] * 4 + [2] * 6 + [1] * 12] * 32 + [[0] * 10 + [1] * 12] * 32
    result = bisection(fabric_of([[400] * 32] * 64, uplinks))
    assert (result.lower_gbps, result.upper_gbps) == (12 * 32 * 400, 12 * 32 * 400)


def test_eight_nearly_empty_leaves_on_a_spine_that_reaches_few():
    uplinks = np.zeros((24, 9), int)
    uplinks[:16, :8] = 4
    for spine in range(8):
        uplinks[spine, [spine, 8]] = 2
        uplinks[16 + spine, spine] = 2
    result = bisection(fabric_of([[400] * 32] * 16 + [[400]] * 8, uplinks))
    assert result.exact
    assert result.lower_gbps > 0.9 * 260 * 400


@pytest.mark.parametrize("tiers", [2, 3])
def test_the_even_subfabric_alone_against_brute_force(tiers, monkeypatch, fabrics=30 * EFFORT):
    monkeypatch.setattr(cut_search, "_MOST_WORK", 0)
    random = np.random.default_rng(tiers)
    raised = 0
    for _ in range(fabrics):
        uplinks = random.choice([0, 1, 1, 2, 2, 3], (4, 4))
        core_links = ()
        if tiers == 3:
            uplinks *= np.kron(np.eye(2, dtype=int), np.ones((2, 2), int))
            core_links = random.choice([0, 1, 2], (4, 3))
        fabric = fabric_of([[400] * random.integers(2, 6) for _ in range(4)], uplinks, core_links)
        lower_gbps = bisection(fabric).lower_gbps
        assert lower_gbps <= brute_force_bisection_gbps(fabric, 0)
        raised += lower_gbps > quick_bisection(fabric).lower_gbps
    assert raised
