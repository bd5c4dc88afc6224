"""What `size` says is checked against the wired fabric, and against sizing one server more."""

import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from support.fabrics import generic, sized, small_sizing

from fabricdesign import IntentError
from fabricdesign.catalog import builtin_catalog
from fabricdesign.compiler.topology import explain, size, wire


@pytest.fixture(scope="module")
def sizings():
    random = Random(3)
    return [small_sizing(random, random.choice([16, 120]), range(3, 11)) for _ in range(120)]


def tiers_for(spec, gpus):
    try:
        return size(replace(spec, servers=gpus // spec.rails), builtin_catalog()).shape.tiers
    except IntentError:
        return None


def numbers(pattern, text):
    return [int(number.replace(",", "")) for number in re.search(pattern.replace("#", r"([\d,]+)"), text).groups()]


@pytest.mark.slow
def test_max_gpus_is_the_last_size_before_another_tier(sizings):
    for sizing in sizings:
        spec = sizing.spec
        tiers = sizing.shape.tiers
        explanation = explain(sizing)
        assert tiers_for(spec, explanation.max_gpus) == tiers
        beyond = tiers_for(spec, explanation.max_gpus + spec.rails)
        assert beyond is None or beyond > tiers
        assert ("more need another tier" in explanation.reasons["tiers"]) == (beyond == tiers + 1)
        assert ("more need larger switches" in explanation.reasons["tiers"]) == (beyond is None)


def test_the_sentences_describe_the_wired_fabric(sizings):
    for sizing in sizings:
        fabric = wire(sizing)
        explanation = explain(sizing)
        reasons = explanation.reasons
        links = list(fabric.iter_links())
        down = Counter(link.b_device for link in links)
        up = Counter(link.a_device for link in links)
        pairs = Counter((link.a_device, link.b_device) for link in links)
        for use in explanation.tiers:
            names = [switch.name for switch in fabric.switches if switch.role == use.role]
            assert (use.downlinks, use.uplinks) == (max(down[n] for n in names), max(up[n] for n in names))
            cages = fabric.port_cage[fabric.end_port[fabric.end_device == fabric.index(names[0])]]
            assert use.free_cages == fabric.devices[fabric.index(names[0])].model.cages - len(set(cages))
        if fabric.spines:
            leaf = fabric.leaves[0].name
            stripes = [count for (lower, _), count in pairs.items() if lower == leaf]
            assert numbers(r"has # x \w+ down and # x", reasons["leaves"]) == [down[leaf], up[leaf]]
            assert numbers("has # links? to each of # spine", reasons["spines"]) == [stripes[0], len(stripes)]
        if fabric.cores:
            spine = fabric.spines[0].name
            assert numbers("has # ports? down and # up", reasons["spines"]) == [down[spine], up[spine]]
            uplinks, groups, cores = numbers("# spine uplinks go to # groups? of # core", reasons["cores"])
            assert uplinks * fabric.total_planes == sum(down[core.name] for core in fabric.cores)
            assert groups * cores * fabric.total_planes == len(fabric.cores)


def test_striping_is_named_where_it_adds_spines():
    reasons = explain(sized(gpus=760, switch=generic(64))).reasons
    assert "768 uplinks need 12 spines of 64 ports, but equally many links to every spine need 16" in reasons["spines"]
    assert reasons["leaves"].startswith(
        "3 rail groups of 8 leaves (one leaf per rail), each for 32 servers; the last has 31."
    )
    assert reasons["tiers"] == (
        "One switch would hold at most 64 GPUs. Two tiers hold up to 2,048 GPUs; more need another tier."
    )


@pytest.mark.parametrize(("gpus", "reason"), [(64, "topology.min_spines asks"), (1024, "One switch would hold")])
def test_min_spines_is_blamed_only_where_one_switch_would_do(gpus, reason):
    assert explain(sized(gpus=gpus, topology={"min_spines": 2})).reasons["tiers"].startswith(reason)


def test_no_third_tier_is_promised_where_a_unit_fills_the_spines():
    reason = explain(sized(gpus=16, switch=generic(8))).reasons["tiers"]
    assert reason.endswith("Two tiers hold up to 32 GPUs; more need larger switches or more oversubscription.")
