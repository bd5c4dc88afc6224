from functools import cache

import numpy as np
import pytest
from support import design
from support.damage import rows_between
from support.fabrics import generic
from support.flows import generator

from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, experiment
from fabricdesign.simulation.traffic import rings

MODES = ("ecmp", "weighted", "flowlet", "spray", "destination")


def simulated(built, traffic="permutation", **options):
    return Experiment(built, Scenario(traffic=traffic, **options)).run()


@cache
def rails():
    return design(gpus=512, switch=generic(32))


def test_a_ring_keeps_to_its_rail_and_visits_each_server_once():
    gpus = FlowSimulator.of(rails()).gpus
    members = np.arange(512).reshape(-1, 8)[generator().permutation(64)].ravel()
    pairs = rings(gpus, members, np.zeros_like(members))
    following = dict(zip(pairs.source.tolist(), pairs.destination.tolist(), strict=True))
    assert following == dict(zip(members.tolist(), np.roll(members, -8).tolist(), strict=True))


def test_scattering_a_job_takes_its_rings_over_the_spines():
    packed = simulated(rails(), "all-reduce", gpus=128)
    scattered = simulated(rails(), "all-reduce", gpus=128, scattered=True)
    assert packed.slowest == 1 > scattered.slowest
    assert packed.collective.bus_gb_per_s > scattered.collective.bus_gb_per_s


def test_more_queue_pairs_deliver_more():
    means = [simulated(rails(), queue_pairs=count, trials=3).mean for count in (1, 4, 16, 64)]
    assert means == sorted(means)
    assert means[0] < 0.6 < 0.95 < means[-1] < 1


def test_an_incast_shares_the_receivers_link():
    result = simulated(rails(), "incast", senders=40)
    assert (result.pairs, result.gbps, result.hottest[0].destination) == (40, pytest.approx(400), "server0001:rail0")


def test_an_nvl72_rack_keeps_its_traffic_off_the_network():
    built = design(gpus=144, server="gb200-nvl72", transport="infiniband")
    assert simulated(built, "all-to-all").pairs == 144 * 72


def test_rail_local_forwarding_spares_the_spines():
    built = design(gpus=128, switch=generic(32), oversubscription="3:1")
    local = simulated(built, "all-to-all", load_balancing="spray")
    direct = simulated(built, "all-to-all", rail_local=False, load_balancing="spray")
    # All sixteen servers share each rail's leaf; without forwarding, seven pairs in eight need its uplinks.
    uplinks = len(rows_between(built, "leaf001", "spine"))
    assert (local.slowest, direct.slowest) == pytest.approx((1, uplinks / (16 * 7 / 8)))


def test_tenants_run_jobs_of_their_own():
    built = design(gpus=64, tenants=[{"name": "a", "servers": "1-3"}, {"name": "b"}])
    assert simulated(built, "all-to-all").pairs == 24 * 16 + 40 * 32


def test_infiniband_is_never_hashed():
    built = design(gpus=512, transport="infiniband")
    asked, fixed = (simulated(built, load_balancing=mode) for mode in ("ecmp", "destination"))
    assert (asked.load_balancer.mode, asked.mean) == ("destination", fixed.mean)
    assert simulated(built).mean == pytest.approx(1)
    plain = design(gpus=512, transport="infiniband", infiniband={"subnet_manager": "opensm"})
    assert simulated(plain).mean == fixed.mean < 0.8


def test_a_narrow_max_paths_leaves_uplinks_idle():
    built = design(gpus=512, switch=generic(32), routing={"max_paths": 4})
    assert all(simulated(built, load_balancing=mode, queue_pairs=16, trials=2).mean < 0.3 for mode in MODES)


@cache
def all_to_all_case(name):
    thin = {"gpus": 192, "switch": generic(16), "oversubscription": "3:1"}
    if name == "failed uplink":
        built = all_to_all_case("tor")
        return built.without(rows_between(built, "leaf001", "spine")[:1])
    if name == "dead leaf":
        return all_to_all_case("two planes").without(devices=["leaf001-p1"])
    if name == "dead server":
        return all_to_all_case("tor").without(devices=["server0002"])
    keys = {
        "three tiers": thin | {"switch": generic(8), "server": {"gpus": 2}},
        "tor": thin | {"topology": {"style": "tor"}, "oversubscription": "2:1"},
        "two planes": thin | {"link_speed": "800G", "topology": {"planes": 2}},
        "rail-only": thin | {"topology": {"style": "rail-only"}},
    }
    return design(**keys[name])


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "name", ["three tiers", "tor", "two planes", "rail-only", "failed uplink", "dead leaf", "dead server"]
)
def test_an_aggregated_all_to_all_agrees_with_a_listed_one(name, mode, monkeypatch):
    options = {"load_balancing": mode, "queue_pairs": 3}
    listed = simulated(all_to_all_case(name), "all-to-all", trials=1, **options)
    monkeypatch.setattr(experiment, "_MOST_LISTED_FLOWS", 0)
    counted = simulated(all_to_all_case(name), "all-to-all", trials=5, **options)
    assert (listed.aggregated, counted.aggregated) == (False, True)
    assert (counted.pairs, counted.flows, counted.stranded_pairs) == (listed.pairs, listed.flows, listed.stranded_pairs)
    assert (counted.mean, counted.median) == pytest.approx((listed.mean, listed.median), rel=0.1)
    if (name, mode) == ("failed uplink", "destination"):
        assert counted.slowest >= listed.slowest
    else:
        assert counted.slowest == pytest.approx(listed.slowest, rel=0.1)


@pytest.mark.parametrize("most_listed", [0, 10**6])
def test_pairs_within_a_leaf_do_not_hide_oversubscription_in_an_all_to_all(most_listed, monkeypatch):
    monkeypatch.setattr(experiment, "_MOST_LISTED_FLOWS", most_listed)
    built = design(gpus=96, oversubscription="3:1", switch=generic(32), topology={"style": "tor"})
    # A leaf's 24 GPUs share 8 uplinks, and 16 of each GPU's 88 peers are on its own leaf.
    assert simulated(built, "all-to-all", load_balancing="spray", trials=1).mean == pytest.approx(16 / 88 + 8 / 24)
