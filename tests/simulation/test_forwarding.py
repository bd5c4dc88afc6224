from collections import Counter
from random import Random

import numpy as np
import pytest
from support import EFFORT
from support.fabrics import damaged, generic, sized, small_fabric
from support.flows import generator, simulator_for

from fabricdesign.analysis import paths_between
from fabricdesign.compiler.topology import wire
from fabricdesign.enums import LoadBalancing
from fabricdesign.simulation.delivery import LoadBalancer
from fabricdesign.simulation.fair_rates import UNUSED
from fabricdesign.simulation.forwarding import forward, leaf_distance
from fabricdesign.simulation.traffic import Pairs, all_to_all, permutation

ROUTED_MODES = (LoadBalancing.ECMP, LoadBalancing.WEIGHTED, LoadBalancing.FLOWLET, LoadBalancing.DESTINATION)


def worn(seed):
    random = Random(seed)
    return simulator_for(damaged(small_fabric(random, 32, range(4, 9), tiers=2 + seed % 2), random))


def one_gpu_servers(gpus, ports, **keys):
    return wire(sized(gpus=gpus, server={"gpus": 1}, switch=generic(ports), **keys))


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(3 * EFFORT + 1))
def test_flows_take_only_the_paths_that_the_paths_command_finds(seed):
    simulator = worn(seed)
    source, destination = generator(seed).choice(len(simulator.gpus), (2, 60))
    distance = leaf_distance(simulator.routes, simulator.gpus.leaf[source, 0], simulator.gpus.leaf[destination, 0])
    for first, last, links in zip(source, destination, distance, strict=True):
        if first == last or min(simulator.gpus.leaf[[first, last], 0]) < 0:
            continue
        found = paths_between(simulator.fabric, str(first), str(last)).planes
        found = [paths for paths in found if paths.plane == simulator.fabric.plane[simulator.gpus.leaf[first, 0]]]
        if links < 0:
            assert not found
            continue
        assert [paths.hops - 2 for paths in found] == [links]
        for mode in ROUTED_MODES:
            hops = forward(
                simulator.routes, *simulator.gpus.link[np.array([[first] * 5, [last] * 5]), 0], mode, generator()
            )
            assert UNUSED not in hops
            assert (simulator.routes.receiver[hops[:-1]] == simulator.routes.sender[hops[1:]]).all()
            assert all(set(step) <= set(allowed) for step, allowed in zip(hops, found[0].steps, strict=True))


def test_weighted_ecmp_makes_every_path_equally_likely():
    fabric = one_gpu_servers(16, 8)
    simulator = simulator_for(fabric.without([np.flatnonzero(fabric.links.a == fabric.index("leaf002"))[0]]))
    ends = simulator.gpus.link[[[0] * 30_000, [7] * 30_000], 0]
    taken = Counter(map(tuple, forward(simulator.routes, *ends, LoadBalancing.WEIGHTED, generator()).T))
    assert len(taken) == paths_between(simulator.fabric, "0", "7").count == 6
    assert list(taken.values()) == pytest.approx([5000] * 6, rel=0.05)


@pytest.mark.sweep
@pytest.mark.parametrize(("gpus", "ports"), [(32, 8), (16, 8), (128, 8), (64, 8)])
def test_routing_by_destination_carries_any_shift_without_a_collision(gpus, ports):
    simulator = simulator_for(one_gpu_servers(gpus, ports))
    ranks = np.arange(gpus)
    for shift in range(1, gpus):
        pairs = Pairs(ranks, np.roll(ranks, shift))
        assert simulator.deliver(pairs, LoadBalancer(LoadBalancing.DESTINATION, 1), generator()).slowest == 1


def test_flowlets_even_out_the_way_up_but_only_spraying_the_way_down():
    simulator = simulator_for(one_gpu_servers(512, 32))
    pairs = permutation(np.arange(512), generator())
    links = len(simulator.fabric.links)
    hashed, flowlets, sprayed = (
        simulator.deliver(pairs, LoadBalancer(mode, 1), generator())
        for mode in (LoadBalancing.ECMP, LoadBalancing.FLOWLET, LoadBalancing.SPRAY)
    )
    assert flowlets.offered[:links].max() == 1 < flowlets.offered[links:].max()
    assert hashed.mean < flowlets.mean < sprayed.mean == pytest.approx(1)


@pytest.mark.sweep
@pytest.mark.parametrize("mode", [LoadBalancing.ECMP, LoadBalancing.WEIGHTED])
@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_the_fluid_load_is_what_many_hashed_flows_approach(seed, mode):
    simulator = worn(seed)
    pairs = all_to_all(np.arange(len(simulator.gpus))).on_network(simulator.gpus)
    load_balancer = LoadBalancer(mode, 100_000 // len(pairs), rail_local=True)
    sampled = simulator.deliver(pairs, load_balancer, generator()).offered
    fluid = simulator.even_offered(pairs, load_balancer)
    assert sampled == pytest.approx(fluid, rel=0.15, abs=0.05)
