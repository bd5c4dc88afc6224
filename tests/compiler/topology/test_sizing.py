from fractions import Fraction
from random import Random

import pytest
from support import data_cases
from support.fabrics import generic, sized, small_intent
from support.fixed_shapes import fixed_intent, total_planes
from support.naive_sizing import NOTHING_FIXED, FixedCounts, NaiveShape, NaiveSizing, NaiveSwitch

from fabricdesign import IntentError


@pytest.mark.parametrize("row", data_cases("published/sizing.yaml"))
def test_published_fabric(row):
    totals = sized(**row["intent"]).totals()
    totals["switches"] = totals["leaves"] + totals["spines"] + totals["cores"]
    totals["inter_switch_links"] = totals["leaf_spine_links"] + totals["spine_core_links"]
    # Each of these sources lists all its tiers, so one that it does not name must not be built.
    published = {"cores": 0} | row["published"]
    assert {key: totals[key] for key in published} == published


def by_brute_force(intent, fixed=NOTHING_FIXED):
    topology = intent["topology"]
    switches = intent["switch"]
    rails = intent["server"]["gpus"]
    cage_gbps = int(switches["leaf"]["speed"].removesuffix("G"))
    uplink_gbps = int(topology["uplink_speed"].removesuffix("G"))
    host_links_per_cage = cage_gbps // 400
    uplinks_per_cage = cage_gbps // uplink_gbps
    leaf_ratio, spine_ratio = (Fraction(ratio.replace(":", "/")) for ratio in intent["oversubscription"].values())
    return NaiveSizing(
        servers=intent["gpus"] // rails,
        rails=1 if topology["style"] == "rail-only" else rails,
        leaf=NaiveSwitch(switches["leaf"]["ports"], host_links_per_cage, uplinks_per_cage),
        spine=NaiveSwitch(switches["spine"]["ports"], uplinks_per_cage, uplinks_per_cage),
        core=NaiveSwitch(switches["core"]["ports"], uplinks_per_cage, uplinks_per_cage),
        top_of_rack=topology["style"] == "tor",
        leaf_downlinks_per_uplink=leaf_ratio * uplink_gbps / 400,
        spine_ratio=spine_ratio,
        stated_min_spines=topology.get("min_spines"),
        fixed=fixed,
    ).best()


def by_search(intent):
    try:
        sizing = sized(**intent)
    except IntentError:
        return None
    shape = sizing.shape
    return NaiveShape(
        tiers=shape.tiers,
        leaves=shape.leaves,
        pods=shape.pods,
        switches=shape.switches,
        leaf_downlinks=sizing.ports_used()[0].downlinks,
        links=shape.links,
        rail_groups_per_pod=shape.rail_groups_per_pod,
        cores_per_group=shape.cores_per_group,
    )


@pytest.mark.slow
def test_the_search_equals_brute_force(cases=400):
    random = Random(1)
    tiers = set()
    for _ in range(cases):
        intent = small_intent(random, random.choice([20, 60, 140]), range(3, 11))
        expected = by_brute_force(intent)
        assert by_search(intent) == expected, intent
        tiers.add(expected.tiers if expected else None)
    assert tiers == {None, 1, 2, 3}


def fixed_by(intent):
    topology = intent["topology"]
    planes = total_planes(intent)
    return FixedCounts(
        tiers=topology.get("tiers"),
        servers_per_leaf=topology.get("servers_per_leaf") or 2 * topology.get("racks_per_leaf", 0),
        uplinks_per_leaf=topology.get("uplinks_per_leaf"),
        spine_multiple=topology.get("spine_multiple"),
        pod_servers=topology.get("pod_gpus", 0) // intent["server"]["gpus"],
        rail_pods="rail_pods" in topology,
        **{key: topology[key] // planes for key in ("leaves", "spines", "cores") if key in topology},
    )


@pytest.mark.slow
def test_the_search_equals_brute_force_where_the_shape_is_fixed(cases=600):
    random = Random(4)
    met = set()
    for _ in range(cases):
        intent = fixed_intent(random)
        expected = by_brute_force(intent, fixed_by(intent))
        assert by_search(intent) == expected, intent
        if expected:
            met |= {(key, expected.tiers) for key in intent["topology"]}
    either = ("tiers", "servers_per_leaf", "racks_per_leaf", "uplinks_per_leaf", "pod_gpus", "leaves", "spines")
    either += ("spine_multiple",)
    assert met >= {("rail_pods", 3), ("cores", 3), *((key, tiers) for key in either for tiers in (2, 3))}


@pytest.mark.parametrize("racks", [1, 2, 3, 7, 9, 20])
@pytest.mark.parametrize("ports", [40, 76])
def test_the_search_equals_brute_force_on_whole_racks(racks, ports):
    switch = NaiveSwitch(ports, 1, 1)
    whole_racks = FixedCounts(rack_servers=18)
    expected = NaiveSizing(servers=18 * racks, rails=4, leaf=switch, spine=switch, core=switch, fixed=whole_racks)
    assert by_search({"server": "gb200-nvl72", "switch": generic(ports), "gpus": 72 * racks}) == expected.best()


def test_fixing_the_cores_leaves_no_pod_with_one_spine():
    shape = sized(gpus=16, server={"gpus": 1}, switch=generic(16), topology={"cores": 2, "pod_gpus": 8}).shape
    assert (shape.pods, shape.spines_per_pod, shape.cores) == (2, 2, 2)
