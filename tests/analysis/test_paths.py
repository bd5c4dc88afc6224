import json
from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pytest
from support import EFFORT, design, intent_file, run
from support.fabrics import damaged, generic, miscabled, sized, small_fabric
from support.flows import planned_asns
from support.listed_paths import Enumeration, PathVector

import fabricdesign
from fabricdesign.analysis import next_hop_widths, path_counts, paths_between
from fabricdesign.compiler.topology import wire
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER
from fabricdesign.model.routing import Routers


def fabrics(seed):
    """Return one fabric healthy, damaged, badly damaged, also miscabled, and badly damaged on InfiniBand."""
    random = Random(seed)
    healthy = small_fabric(random, 24, range(4, 7), tiers=2 + (seed % 3 > 0))
    worn = damaged(damaged(damaged(healthy, random), random), random) if len(healthy.links) > 40 else healthy
    crossed = miscabled(miscabled(miscabled(worn, random), random), random)
    return healthy, damaged(healthy, random), worn, crossed, replace(worn, protocol="infiniband")


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_paths_between_switches_equal_enumeration(seed):
    healthy, dented, worn, crossed, infiniband = fabrics(seed)
    for fabric in (healthy, dented, worn, infiniband):
        assert_paths_between_switches(fabric, Enumeration(fabric), Random(seed))
    # A leaf that is cabled into two pods joins them, so BGP also takes paths that go down and up again.
    assert_paths_between_switches(crossed, PathVector(crossed, planned_asns(crossed)), Random(seed))


def assert_paths_between_switches(fabric, listed, random, routers=None):
    switches = np.flatnonzero(fabric.tier != SERVER).tolist()
    for _ in range(40):
        first, last = random.sample(switches, 2)
        expected = listed.paths(first, last)
        result = paths_between(fabric, fabric.names[first], fabric.names[last], routers)
        assert result.count == len(expected)
        for plane in result.planes:
            assert plane.hops == len(expected[0])
            assert {hop.row: hop.paths for hop in plane.next_hops} == Counter(path[0] for path in expected)
            rows_by_step = [set(rows) for rows in zip(*expected, strict=True)]
            assert [set(step % len(fabric.links)) for step in plane.steps] == rows_by_step


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_paths_and_their_counts_keep_to_each_switchs_max_paths(seed):
    random = Random(seed)
    for fabric in fabrics(seed)[:3]:
        max_paths = np.array([random.randint(1, 3) for _ in fabric.devices])
        unused = np.zeros(len(fabric.devices), int)
        routers = Routers(loopback=unused, asn=planned_asns(fabric), max_paths=max_paths, tenant=unused)
        listed = PathVector(fabric, routers.asn, max_paths)
        assert_paths_between_switches(fabric, listed, random, routers)

        leaves = set(fabric.links.b[fabric.link_tier == SERVER].tolist())
        counts = [len(listed.paths(a, b)) for a, b in permutations(leaves, 2) if fabric.plane[a] == fabric.plane[b]]
        result = path_counts(fabric, routers)
        assert (result.least, result.most) == (min(counts, default=1), max(counts, default=1))
        assert 2 * result.unreachable_pairs == counts.count(0)


def test_the_paths_command_shows_only_the_installed_next_hops(tmp_path):
    intent = intent_file(tmp_path, routing={"max_paths": 8})
    result = json.loads(run("paths", intent, "leaf001", "leaf002", "--format", "json").stdout)
    # A leaf uses 8 of its 64 uplinks, and a spine all its 8 links down.
    assert [hop["paths"] for hop in result["next_hops"]] == [8] * 8
    assert result["paths"] == 64


def test_the_review_counts_only_the_installed_paths():
    review = fabricdesign.review(design(gpus=256, routing={"max_paths": 4}))
    # Each leaf has 32 links to each of two spines, so no single failure leaves a switch fewer than 4 next hops.
    assert (review.paths.least, review.paths.most) == (4 * 4, 4 * 4)
    assert {failure.paths for failure in review.failures if failure.category != "rack"} == {4 * 4}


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


def test_the_counts_do_not_depend_on_how_pods_are_numbered():
    fabric = wire(sized(gpus=512, switch={"ports": 16, "speed": "400G"}))
    assert fabric.pod.max() > 1
    from_minus_one = tuple(replace(device, pod=max(-1, device.pod - 1)) for device in fabric.devices)
    assert path_counts(replace(fabric, devices=from_minus_one)) == path_counts(fabric)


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
