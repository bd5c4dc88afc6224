"""Uneven striping: the counts against the ports, and the wiring against what the docs promise."""

import itertools
import math
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from fabricdesign import analysis
from fabricdesign.compiler import size_networks
from fabricdesign.compiler.topology import explain, manager_ports, size, wire
from fabricdesign.compiler.topology.counted_sizing import counted_sizing
from fabricdesign.compiler.topology.striping_trade import large_striping_trade
from fabricdesign.enums import Striping
from fabricdesign.errors import IntentError
from fabricdesign.intent import load_spec
from fabricdesign.model import CORE, LEAF, SPINE


def sized(striping=Striping.UNEVEN, **intent):
    spec = load_spec({"oversubscription": "1:1", "link_speed": "400G", **intent})
    return size(replace(spec.fabric, striping=striping), spec.catalog)


def generic(ports, speed="400G"):
    return {"ports": ports, "speed": speed}


def link_matrix(fabric, tier, plane=0):
    """Count the links between a tier's switches and the next tier's."""
    counts = np.zeros((len(fabric.devices), len(fabric.devices)), int)
    np.add.at(counts, (fabric.links.a, fabric.links.b), 1)
    in_plane = fabric.plane == plane
    return counts[in_plane & (fabric.tier == tier)][:, in_plane & (fabric.tier == tier + 1)]


def random_intents(count):
    draw = random.Random(15)
    for _ in range(count):
        switch = draw.choice([generic(16), generic(24), generic(32), generic(18, "800G"), generic(16, "800G")])
        topology = {"style": draw.choice(["rail-optimized", "tor", "rail-only"]), "min_spines": draw.choice([1, 2, 2])}
        if topology["style"] == "rail-optimized" and draw.random() < 0.3:
            topology["rail_pods"] = True
        yield {
            "gpus": 8 * draw.randint(5, 120),
            "switch": switch,
            "oversubscription": draw.choice(["1:1", "1:1", "2:1", "3:1"]),
            "topology": topology,
        }


@pytest.fixture(scope="module")
def uneven_fabrics():
    sizings = [sized(**intent) for intent in random_intents(150)]
    fabrics = [(sizing, wire(sizing)) for sizing in sizings if sizing.uneven]
    assert {sizing.shape.tiers for sizing, _ in fabrics} == {2, 3}
    assert any(sizing.shape.rail_pods > 1 for sizing, _ in fabrics)
    return fabrics


def test_5040_dual_plane_gpus_take_80_spines_in_whole_cages():
    intent = {"gpus": 5040, "link_speed": "800G", "switch": "sn5600", "topology": {"planes": 2}}
    even = sized(Striping.EVEN, **intent)
    uneven = sized(**intent)
    assert even.switches_by_tier == (160, 126, 0)
    assert uneven.switches_by_tier == (160, 80, 0)
    counts = link_matrix(wire(uneven), LEAF)
    assert set(counts.ravel()) == {0, 2}
    assert np.ptp(counts.sum(axis=0)) <= 2
    trade = large_striping_trade(even)
    assert trade == large_striping_trade(uneven)
    assert trade.saved_switches == 46
    assert "75%" in trade.gives_up[0]
    assert min(np.minimum(a, b).sum() for a, b in itertools.combinations(counts[:72], 2)) >= 0.75 * 64


@pytest.mark.sweep
@pytest.mark.parametrize("ports", [16, 32, 64])
def test_two_tiers_take_no_more_spines_than_one_uplink_for_each_gpu_fills(ports):
    for servers in range(ports // 2 + 1, ports * ports // 16 + 1, max(1, ports // 20)):
        sizing = sized(gpus=8 * servers, switch=generic(ports), topology={"min_spines": 1})
        leaves = 8 * math.ceil(servers / (ports // 2))
        assert sizing.switches_by_tier == (leaves, math.ceil(8 * servers / ports), 0)


def test_three_tiers_take_no_more_switches_than_the_ports_need():
    for servers in range(65, 400, 7):
        sizing = sized(gpus=8 * servers, switch=generic(32), topology={"min_spines": 1})
        leaves = 8 * math.ceil(servers / 16)
        assert sizing.switches_by_tier == (leaves, math.ceil(8 * servers / 16), math.ceil(8 * servers / 32))


@pytest.mark.slow
def test_where_nothing_is_saved_the_fabric_is_the_even_one():
    for intent in random_intents(60):
        even = sized(Striping.EVEN, **intent)
        uneven = sized(**intent)
        if uneven.uneven:
            assert sum(uneven.switches_by_tier) < sum(even.switches_by_tier)
            if sum(uneven.switches_by_tier) <= 0.95 * sum(even.switches_by_tier):
                assert large_striping_trade(even)
        else:
            assert uneven.shape == even.shape
            assert not uneven.counted


@pytest.mark.slow
def test_the_sizing_has_the_counts_of_the_wired_fabric(uneven_fabrics):
    for sizing, fabric in uneven_fabrics:
        recounted = counted_sizing(sizing.spec, fabric)
        assert sizing.totals() == recounted.totals()
        assert sizing.pods == recounted.pods
        for planned, found in zip(explain(sizing).tiers, explain(recounted).tiers, strict=True):
            assert planned.free_ports_total == found.free_ports_total
            assert planned.downlinks + planned.uplinks == found.downlinks + found.uplinks


@pytest.mark.slow
def test_ports_exist_once_and_ratios_hold(uneven_fabrics):
    for sizing, fabric in uneven_fabrics:
        links = fabric.links
        places = list(
            zip(fabric.end_device, fabric.port_cage[fabric.end_port], fabric.port_slot[fabric.end_port], strict=True)
        )
        assert len(set(places)) == len(places)
        assert fabric.port_cage[fabric.end_port].max() <= max(8, sizing.spec.leaf.switch.cages)
        cages_up = set(zip(links.a, fabric.port_cage[links.a_port], strict=True))
        assert cages_up.isdisjoint(zip(links.b, fabric.port_cage[links.b_port], strict=True))
        down = np.bincount(links.b, links.speed_gbps, len(fabric.devices))
        up = np.bincount(links.a, links.speed_gbps, len(fabric.devices))
        for tier, hardware in zip(range(LEAF, fabric.tier.max()), sizing.spec.tiers, strict=False):
            assert (down <= float(hardware.ratio) * up)[fabric.tier == tier].all()


def test_counts_differ_by_one_step_and_all_leaves_reach_each_other(uneven_fabrics):
    for sizing, fabric in uneven_fabrics:
        counts = link_matrix(fabric, LEAF)
        leaf_pod = fabric.pod[(fabric.tier == LEAF) & (fabric.plane == 0)]
        spine_pod = fabric.pod[(fabric.tier == SPINE) & (fabric.plane == 0)]
        for pod in range(sizing.pods):
            in_pod = counts[leaf_pod == pod][:, spine_pod == pod]
            assert in_pod.sum() == counts[leaf_pod == pod].sum()
            assert np.ptp(in_pod, axis=1).max() <= sizing.spec.leaf.up.ports
            reached = (in_pod > 0).astype(int)
            assert (reached @ reached.T).min() >= sizing.spec.min_spines
        if (fabric.tier == CORE).any():
            to_cores = link_matrix(fabric, SPINE)
            assert np.ptp(to_cores, axis=1).max() <= sizing.spec.spine.up.ports
            paths_to_cores = counts @ to_cores
            assert (paths_to_cores @ paths_to_cores.T)[leaf_pod[:, None] != leaf_pod].all()


@pytest.mark.parametrize("servers, ports", [(11, 6), (13, 8), (17, 8), (21, 8), (19, 6)])
def test_the_bisection_bounds_hold_the_brute_force_figure(servers, ports):
    sizing = sized(gpus=servers, server={"gpus": 1}, switch=generic(ports), topology={"min_spines": 1})
    fabric = wire(sizing)
    graph = nx.DiGraph()
    for lower, upper in zip(fabric.links.a.tolist(), fabric.links.b.tolist(), strict=True):
        if fabric.tier[lower] >= LEAF:
            capacity = graph.get_edge_data(lower, upper, {"capacity": 0})["capacity"] + 400
            graph.add_edges_from([(lower, upper), (upper, lower)], capacity=capacity)
    leaves, gpus = np.unique(fabric.links.b[fabric.link_tier < LEAF], return_counts=True)
    worst = math.inf
    # GPUs of one leaf are alike, so a halving is a number of senders for each leaf. Max-flow is concave in those, so
    # the worst has at most one leaf that both sends and receives.
    for senders in itertools.product(*(range(count + 1) for count in gpus)):
        if sum(senders) != servers // 2 or sum(0 < sent < count for sent, count in zip(senders, gpus, strict=True)) > 1:
            continue
        for leaf, count, sent in zip(leaves.tolist(), gpus.tolist(), senders, strict=True):
            graph.add_edge("source", leaf, capacity=400 * sent)
            graph.add_edge(leaf, "sink", capacity=400 * (count - sent))
        worst = min(worst, nx.maximum_flow_value(graph, "source", "sink"))
    bounds = analysis.bisection(fabric)
    assert bounds.lower_gbps <= worst <= bounds.upper_gbps


def test_a_stated_number_of_spines_that_even_striping_refuses_is_built():
    intent = {"gpus": 760, "switch": generic(64), "topology": {"leaves": 24, "spines": 12}}
    with pytest.raises(IntentError) as refusal:
        sized(Striping.EVEN, **intent)
    assert "topology.striping: uneven" in refusal.value.problems[0].fix
    assert sized(**intent).switches_by_tier == (24, 12, 0)


@pytest.mark.parametrize("section", ["topology", "frontend"])
def test_grow_to_is_refused_by_name(section):
    intent = {"gpus": 512, "oversubscription": "1:1", "link_speed": "400G", "topology": {"grow_to": 1280}}
    intent.setdefault(section, {})["striping"] = "uneven"
    with pytest.raises(IntentError) as refusal:
        size_networks(load_spec(intent))
    assert refusal.value.problems[0].key == (section, "striping")


def test_manager_ports_are_free_in_the_links():
    sizing = sized(gpus=760, transport="infiniband", infiniband={"manager_ports": 4})
    fabric = wire(sizing)
    used = {
        (fabric.names[device], fabric.ports[port].name)
        for device, port in zip(fabric.end_device, fabric.end_port, strict=True)
    }
    chosen = {(leaf, port.name) for leaf, port in manager_ports(sizing, fabric)}
    assert sizing.uneven
    assert len(chosen) == 4
    assert used.isdisjoint(chosen)
    spare = list(manager_ports(replace(sizing, spec=replace(sizing.spec, manager_ports=8)), fabric))[4:]
    assert list(manager_ports(sizing, fabric, standing=spare)) == spare
    first_choice = min(chosen)
    avoiding = manager_ports(sizing, fabric, lambda leaf, port: (leaf.name, port.name) == first_choice)
    assert first_choice not in {(leaf, port.name) for leaf, port in avoiding}
