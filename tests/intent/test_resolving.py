"""An intent resolves to hardware, racks, address pools and tenants."""

from fractions import Fraction
from ipaddress import ip_network
from itertools import combinations

import pytest
from support import BASE

from fabricdesign.intent import load_spec


def spec(**keys):
    return load_spec(BASE | keys)


def pools(**addressing):
    return {name: ip_network(str(pool)) for name, pool in spec(addressing=addressing).pools.items()}


@pytest.mark.parametrize(
    ("keys", "server", "nic", "planes", "link_gbps"),
    [
        ({}, "dgx-h100", "cx7-dgx", 1, 400),
        ({"link_speed": "800G"}, "dgx-b300", "cx8-c8180", 2, 400),
        ({"server": "NVIDIA DGX H200"}, "dgx-h200", "cx7-dgx", 1, 400),
        ({"server": "mi300x-8gpu-generic"}, "mi300x-8gpu-generic", "thor2-p1400gd", 1, 400),
        ({"nic": "thor2-p2200g"}, "mi300x-8gpu-generic", "thor2-p2200g", 1, 400),
        ({"nic": "pollara-400", "topology": {"planes": 4}}, "mi300x-8gpu-generic", "pollara-400", 4, 100),
        ({"server": {"gpus": 4}, "topology": {"planes": 2}}, "generic-4gpu", "generic-2x200g-nic", 2, 200),
    ],
)
def test_server_nic_and_planes(keys, server, nic, planes, link_gbps):
    fabric = spec(**keys).fabric
    assert (fabric.host.server.id, fabric.host.nic.id) == (server, nic)
    assert (fabric.planes, fabric.host.mode.gbps, fabric.leaf.up.gbps) == (planes, link_gbps, link_gbps)


@pytest.mark.parametrize(
    ("keys", "switches", "nos"),
    [
        ({}, ["sn5600"] * 3, "sonic"),
        ({"nos": "junos"}, ["qfx5240-64od"] * 3, "junos"),
        ({"switch": {"spine": "sn5400"}}, ["sn5600", "sn5400", "sn5400"], "sonic"),
        ({"switch": {"ports": 32, "speed": "800G"}}, ["generic-32x800g"] * 3, "frr"),
    ],
)
def test_switches_and_their_os(keys, switches, nos):
    assert [(tier.switch.id, tier.nos) for tier in spec(**keys).fabric.tiers] == [(id_, nos) for id_ in switches]


def test_a_single_ratio_bounds_only_the_leaves():
    assert [tier.ratio for tier in spec(oversubscription="3:2").fabric.tiers] == [Fraction(3, 2), 1, 1]
    assert [tier.ratio for tier in spec(oversubscription={"spine": "7:1"}).fabric.tiers] == [1, 7, 1]


def test_rounding_and_generic_parts_get_notices():
    assert spec().notices == ()
    rounded = spec(gpus=1001, server={"gpus": 8})
    assert rounded.gpus == 1008
    assert [notice.key for notice in rounded.notices] == [("gpus",), ("server",)]


def test_what_was_assumed_is_what_was_not_stated():
    assumed = spec(oversubscription={"leaf": 2}, switch={"spine": "sn5400"}, routing={"mtu": 9000}).assumed
    expected = {"server": "dgx-h100", "switch.leaf": "sn5600", "oversubscription.spine": "1:1"}
    assert expected.items() <= assumed.items()
    assert assumed.keys().isdisjoint({"gpus", "oversubscription.leaf", "switch.spine", "routing.mtu"})


@pytest.mark.parametrize(
    ("site", "cooling", "servers"),  # A DGX H100 takes 10.2 kW and 8U.
    [
        ({}, "air", 4),
        ({"rack_kw": 40.8}, "air", 4),
        ({"rack_kw": 40.7}, "air", 3),
        ({"rack_kw": 55}, "rear-door", 5),
        ({"rack_kw": 55, "cooling": "air"}, "air", 4),
        ({"rack_kw": 140}, "liquid", 6),
    ],
)
def test_racks_hold_what_power_cooling_and_height_allow(site, cooling, servers):
    resolved = spec(site=site).site
    assert (resolved.cooling, resolved.servers_per_rack) == (cooling, servers)


def test_default_pools():
    assert list(map(str, pools().values())) == ["10.0.0.0/14", "10.64.0.0/10", "10.128.0.0/9"]


@pytest.mark.parametrize(
    "stated",
    [
        {"loopbacks": "10.64.0.0/24"},
        {"fabric_links": "10.0.0.0/8"},
        {"host_links": "10.0.0.0/12", "loopbacks": "10.100.0.0/16"},
        {"prefix": "10.20.0.0/20"},
        {"prefix": "10.20.0.0/20", "loopbacks": "10.20.0.0/24"},
    ],
)
def test_default_pools_give_way_to_stated_ones(stated):
    chosen = pools(**stated)
    assert not any(a.overlaps(b) for a, b in combinations(chosen.values(), 2))
    for name, pool in chosen.items():
        assert str(pool) == stated.get(name, str(pool))
        assert pool.subnet_of(ip_network(stated["prefix"])) if "prefix" in stated else not pool.is_global


@pytest.mark.parametrize(
    ("tenants", "expected"),
    [
        ([], [("gpu", 10001, ((1, 128),))]),
        (
            [{"name": "a"}, {"name": "b", "servers": "9-16, 128", "vni": 10001}],
            [("a", 10002, ((1, 8), (17, 127))), ("b", 10001, ((9, 16), (128, 128)))],
        ),
        ([{"name": "a", "servers": "1-100"}], [("a", 10001, ((1, 100),)), ("unassigned", 10002, ((101, 128),))]),
    ],
)
def test_every_server_has_one_tenant_and_every_tenant_its_own_vni(tenants, expected):
    assert [(tenant.name, tenant.vni, tenant.servers) for tenant in spec(tenants=tenants).tenants] == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"nos": {"spine": "cumulus"}}, ["sn5600 sonic", "sn5600 cumulus", "sn5600 cumulus"]),
        ({"nos": {"leaf": "cumulus"}}, ["sn5600 cumulus", "sn5600 sonic", "sn5600 sonic"]),
        ({"nos": {"leaf": "eos", "core": "junos"}}, ["7060x6-64pe eos", "7060x6-64pe eos", "qfx5240-64od junos"]),
    ],
)
def test_each_tier_has_its_own_os_and_a_switch_that_runs_it(keys, expected):
    resolved = spec(**keys)
    for tiers in (resolved.fabric.tiers, load_spec(resolved.intent.as_data()).fabric.tiers):
        assert [f"{tier.switch.id} {tier.nos}" for tier in tiers] == expected


def test_cores_keep_an_os_that_an_intent_cannot_name_when_the_resolved_intent_is_loaded():
    spec = load_spec(
        BASE | {"switch": {"leaf": "7060x6-64pe", "spine": {"ports": 64, "speed": "400G"}, "core": "ds5000"}}
    )
    assert spec.fabric.core.nos == load_spec(spec.intent.as_data()).fabric.core.nos == "broadcom-sonic"
