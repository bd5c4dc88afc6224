from fractions import Fraction
from random import Random

import pytest
from support import reference_cases
from support.fabrics import sized, small_intent
from support.naive_sizing import Box, naive_size

from fabricdesign import IntentError


@pytest.mark.parametrize("row", reference_cases("published/sizing.yaml"))
def test_published_fabric(row):
    totals = sized(**row["intent"]).totals()
    totals["switches"] = totals["leaves"] + totals["spines"] + totals["cores"]
    totals["inter_switch_links"] = totals["leaf_spine_links"] + totals["spine_core_links"]
    assert {key: totals[key] for key in row["published"]} == row["published"]


def by_brute_force(intent):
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
    )


def by_search(intent):
    try:
        sizing = sized(**intent)
    except IntentError:
        return None
    s = sizing.shape
    switches, downlinks = s.leaves + s.spines + s.cores, sizing.ports_used()[0][0]
    return s.tiers, s.leaves, s.pods, switches, downlinks, s.links, s.units_per_pod, s.cores_per_group


def test_the_search_equals_brute_force(cases=400):
    random, tiers = Random(1), set()
    for _ in range(cases):
        intent = small_intent(random, random.choice([20, 60, 140]), range(3, 11))
        expected = by_brute_force(intent)
        assert by_search(intent) == expected, intent
        tiers.add(expected and expected[0])
    assert tiers == {None, 1, 2, 3}
