"""Figures that were published, or worked out apart from this code."""

import json

import numpy as np
import pytest
from support import design, intent_file, run
from support.fabrics import generic
from support.flows import generator, simulator_for

from fabricdesign.analysis.latency import path_latencies
from fabricdesign.analysis.paths import paths_between
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import LEAF, SERVER, SPINE, Device, Endpoints, Fabric, Links
from fabricdesign.simulation import Experiment, Scenario
from fabricdesign.simulation.delivery import LoadBalancer
from fabricdesign.simulation.goodput import Collective, goodput
from fabricdesign.simulation.traffic import Pairs


def two_leaves(servers_per_leaf, spines):
    """Give two leaves one link to each spine, so that a flow's way down is as crowded as its way up.

    The speeds make the fabric exactly non-blocking.
    """
    servers = 2 * servers_per_leaf
    first_leaf = servers
    first_spine = first_leaf + 2
    rows = [(server, first_leaf + server // servers_per_leaf, spines, server) for server in range(servers)]
    for leaf in range(2):
        rows += [(first_leaf + leaf, first_spine + spine, servers_per_leaf, -1) for spine in range(spines)]
    lower, upper, gbps, endpoint = np.array(rows).T
    tiers = [SERVER] * servers + [LEAF] * 2 + [SPINE] * spines
    devices = [Device(name=str(n), tier=tier, model=None, position=n, plane=0) for n, tier in enumerate(tiers)]
    return Fabric(
        protocol="ethernet",
        devices=tuple(devices),
        ports=(),
        endpoints=Endpoints(server=np.arange(servers), rail=np.zeros(servers, int), plane=np.zeros(servers, int)),
        links=Links(a=lower, a_port=lower, b=upper, b_port=upper, speed_gbps=gbps, endpoint=endpoint),
    )


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("flows", "links", "busiest", "slowest", "aggregate"),
    [
        (1000, 16, 1.229, 0.816, 0.951),
        (16, 16, 3.079, 0.344, 0.643),
        (32, 32, 3.528, 0.296, 0.638),
        (64, 64, 3.958, 0.262, 0.635),
        (128, 32, 2.162, 0.471, 0.808),
        (512, 32, 1.551, 0.649, 0.902),
        (1024, 32, 1.383, 0.726, 0.931),
    ],
)
def test_balls_in_bins(flows, links, busiest, slowest, aggregate):
    simulator = simulator_for(two_leaves(servers_per_leaf=flows, spines=links))
    random = generator()
    pairs = Pairs(np.arange(flows), np.arange(flows) + flows)
    trials = [
        simulator.deliver(pairs, LoadBalancer(LoadBalancing.ECMP, 1), random)
        for _ in range(1200 if flows < 100 else 300)
    ]
    found = np.mean([(trial.offered.max(), trial.slowest, trial.mean) for trial in trials], axis=0)
    assert found == pytest.approx([busiest, slowest, aggregate], rel=0.02)


def test_a_hashed_permutation_gets_half_of_full_bisection(tmp_path):
    intent = intent_file(tmp_path, gpus=2048, server={"gpus": 1}, switch=generic(64))
    options = "--traffic permutation --queue-pairs 1 --load-balancing ecmp --format json"
    result = json.loads(run("simulate", intent, *options.split()).stdout)
    assert result["trials"] == 20
    assert 0.507 <= result["efficiency"]["mean"] <= 0.517
    assert result["efficiency"]["median"] == pytest.approx(0.5, abs=0.01)
    assert 1 / 9 <= result["efficiency"]["slowest"] <= 1 / 5


@pytest.mark.parametrize(("mtu", "gbps"), [(9000, 392.15), (4000, 384.60), (1500, 370.34)])
def test_roce_goodput(mtu, gbps):
    payload = goodput(design(gpus=256, routing={"mtu": mtu, "overlay": "none"}).gpu_network)
    assert round(400 * payload.plain, 2) == round(400 * payload.configured, 2) == gbps


def test_vxlan_costs_50_bytes_a_packet():
    assert goodput(design(gpus=256).gpu_network).configured == 4096 / (4096 + 82 + 50)


@pytest.mark.parametrize(
    ("ranks", "time_us", "algbw", "busbw"),
    [(16, 45_110, 190.42, 357.04), (16, 84_948.7, 101.12, 189.60), (72, 20_299, 423.16, 834.57)],
)
def test_nccl_tests_rows(ranks, time_us, algbw, busbw):
    run = Collective("all-reduce", ranks, 8 * 2**30, time_us / 1e6)
    assert (run.algorithm_gb_per_s, run.bus_gb_per_s) == pytest.approx((algbw, busbw), rel=5e-5)


def test_a_clean_all_reduce_moves_every_nics_goodput():
    built = design(gpus=256, routing={"overlay": "none"})
    assert Experiment(built, Scenario(traffic="all-reduce")).run().collective.bus_gb_per_s == pytest.approx(
        8 * 49.02, rel=1e-4
    )


@pytest.mark.parametrize(("transport", "same_leaf_us", "across_us"), [("roce", 3.6, 5.6), ("infiniband", 2.8, 3.7)])
def test_latency_is_deepseeks_plus_our_cables(transport, same_leaf_us, across_us):
    built = design(gpus=256, transport=transport)
    for destination, published_us in (("8", same_leaf_us), ("255", across_us)):
        (paths,) = paths_between(built.fabric, "0", destination).planes
        quickest, _ = path_latencies(built.gpu_network, paths)
        assert quickest.total_ns - quickest.cables_ns == pytest.approx(1000 * published_us)
