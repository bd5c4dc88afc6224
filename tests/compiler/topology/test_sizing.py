from fractions import Fraction
from random import Random

import pytest
from support import data_cases
from support.fabrics import generic, sized, small_intent
from support.fixed_shapes import fixed_intent, islands
from support.naive_sizing import FREE, Box, Fixed, naive_size

from fabricdesign import IntentError


@pytest.mark.parametrize("row", data_cases("published/sizing.yaml"))
def test_published_fabric(row):
    totals = sized(**row["intent"]).totals()
    totals["switches"] = totals["leaves"] + totals["spines"] + totals["cores"]
    totals["inter_switch_links"] = totals["leaf_spine_links"] + totals["spine_core_links"]
    assert {key: totals[key] for key in row["published"]} == row["published"]


def by_brute_force(intent, fixed=FREE):
    topology, switches, rails = intent["topology"], intent["switch"], intent["server"]["gpus"]
    cage_gbps, up_gbps = int(switches["leaf"]["speed"][:-1]), int(topology["uplink_speed"][:-1])
    down, up = cage_gbps // 400, cage_gbps // up_gbps
    boxes = [Box(switch["ports"], down if tier == "leaf" else up, up) for tier, switch in switches.items()]
    leaf_ratio, spine_ratio = (Fraction(ratio.replace(":", "/")) for ratio in intent["oversubscription"].values())
    return naive_size(
        intent["gpus"] // rails,
        1 if topology["style"] == "rail-only" else rails,
        topology["style"] == "tor",
        boxes,
        leaf_ratio * up_gbps / 400,
        spine_ratio,
        topology.get("min_spines"),
        fixed,
    )


def by_search(intent):
    try:
        sizing = sized(**intent)
    except IntentError:
        return None
    s = sizing.shape
    switches, downlinks = s.leaves + s.spines + s.cores, sizing.ports_used()[0][0]
    return s.tiers, s.leaves, s.pods, switches, downlinks, s.links, s.rail_groups_per_pod, s.cores_per_group


def test_the_search_equals_brute_force(cases=400):
    random, tiers = Random(1), set()
    for _ in range(cases):
        intent = small_intent(random, random.choice([20, 60, 140]), range(3, 11))
        expected = by_brute_force(intent)
        assert by_search(intent) == expected, intent
        tiers.add(expected and expected[0])
    assert tiers == {None, 1, 2, 3}


def fixed_by(intent):
    topology, count = intent["topology"], islands(intent)
    return Fixed(
        tiers=topology.get("tiers"),
        servers_per_leaf=topology.get("servers_per_leaf") or 2 * topology.get("racks_per_leaf", 0),
        uplinks_per_leaf=topology.get("uplinks_per_leaf"),
        pod_servers=topology.get("pod_gpus", 0) // intent["server"]["gpus"],
        rail_pods="rail_pods" in topology,
        **{key: topology[key] // count for key in ("leaves", "spines", "cores") if key in topology},
    )


def test_the_search_equals_brute_force_where_the_shape_is_fixed(cases=600):
    random, met = Random(4), set()
    for _ in range(cases):
        intent = fixed_intent(random)
        expected = by_brute_force(intent, fixed_by(intent))
        assert by_search(intent) == expected, intent
        met |= {(key, expected[0]) for key in intent["topology"]} if expected else set()
    either = ("tiers", "servers_per_leaf", "racks_per_leaf", "uplinks_per_leaf", "pod_gpus", "leaves", "spines")
    assert met >= {("rail_pods", 3), ("cores", 3), *((key, tiers) for key in either for tiers in (2, 3))}


@pytest.mark.parametrize("racks", [1, 2, 3, 7, 9, 20])
@pytest.mark.parametrize("ports", [40, 76])
def test_the_search_equals_brute_force_on_whole_racks(racks, ports):
    boxes, keys = [Box(ports, 1, 1)] * 3, {"server": "gb200-nvl72", "switch": generic(ports), "gpus": 72 * racks}
    assert by_search(keys) == naive_size(18 * racks, 4, False, boxes, 1, 1, None, Fixed(rack_servers=18))


def test_fixing_the_cores_leaves_no_pod_with_one_spine():
    shape = sized(gpus=16, server={"gpus": 1}, switch=generic(16), topology={"cores": 2, "pod_gpus": 8}).shape
    assert (shape.pods, shape.spines_per_pod, shape.cores) == (2, 2, 2)
