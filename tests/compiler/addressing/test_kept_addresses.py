"""Addresses, AS numbers and tenants of a design that is changed from a baseline, or whose switches differ."""

import re
from collections import defaultdict
from dataclasses import replace
from ipaddress import ip_address, ip_network
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from support import BASE, design
from support.fabrics import generic
from support.whole_design import check_nothing_is_used_twice

from fabricdesign import IntentError
from fabricdesign.compiler.addressing import plan_routing
from fabricdesign.compiler.addressing.free_addresses import UNASSIGNED, free_slots
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import load_spec

SMALL = {"gpus": 64, "switch": generic(16)}
SLOWER_SERVERS = {"server": {"gpus": 8}, "gpus": 256, "link_speed": "100G"}
ONE_GPU = {"server": {"gpus": 1}, "switch": generic(8)}


def changed(baseline, **keys):
    return compile_spec(load_spec(BASE | keys), baseline)


def link_ips(network):
    ips = zip(network.routing.links.a_ip.tolist(), network.routing.links.b_ip.tolist(), strict=True)
    return dict(zip(network.fabric.iter_links(), ips, strict=True))


def routers(network):
    table = network.routing.routers
    return dict(zip(network.fabric.names, zip(table.asn.tolist(), table.loopback.tolist(), strict=True), strict=True))


def check_plan(built):
    """Assert that nothing is used twice, that hosts lie in their leaf's summaries, and that ASNs follow RFC 7938."""
    check_nothing_is_used_twice(built)
    blocks = []
    for network in built.networks.values():
        summaries = {leaf: list(map(ip_network, each)) for leaf, each in network.routing.summaries.items()}
        blocks += [block for each in summaries.values() for block in each]
        for link, ips in link_ips(network).items():
            if link.b_device in summaries:
                assert all(any(ip_address(ip) in block for block in summaries[link.b_device]) for ip in ips), link
        groups_by_asn = defaultdict(set)
        for switch in network.fabric.switches:
            group = switch.name if switch.role == "leaf" else (switch.role, switch.pod)
            groups_by_asn[routers(network)[switch.name][0]].add(group)
        groups = [group for each in groups_by_asn.values() for group in each]
        assert len(groups) == len(set(groups)) == len(groups_by_asn)
    blocks.sort()
    assert not any(a.overlaps(b) for a, b in pairwise(blocks))


def check_kept(before, after):
    check_plan(after)
    for name, old in before.networks.items():
        new = after.networks[name]
        now = routers(new)
        assert all(now.get(device, numbers) == numbers for device, numbers in routers(old).items())
        for leaf, summaries in old.routing.summaries.items():
            assert set(summaries) <= set(new.routing.summaries.get(leaf, summaries))
        old_ips = link_ips(old)
        link_by_ip = {ips[0]: link for link, ips in old_ips.items()}
        for link, ips in link_ips(new).items():
            assert old_ips.get(link, ips) == ips
            if earlier := link_by_ip.get(ips[0]):
                assert earlier.a_device == link.a_device
                assert earlier.a_port == link.a_port or (earlier.b_device, earlier.b_port) == (
                    link.b_device,
                    link.b_port,
                )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        (SMALL | {"frontend": True, "management": True}, [64, 64, 128]),
        (ONE_GPU, [4, 16, 32, 64]),
    ],
    ids=["all-networks", "one-to-three-tiers"],
)
def test_growing_renumbers_nothing(keys, sizes):
    before = design(**keys | {"gpus": sizes[0]})
    for gpus in sizes[1:]:
        after = changed(before, **keys | {"gpus": gpus})
        check_kept(before, after)
        before = after


@pytest.mark.slow
def test_what_was_built_for_growth_gets_the_usual_addresses_at_full_size():
    keys = ONE_GPU | {"frontend": True, "management": True}
    part = design(**keys, gpus=10, topology={"grow_to": 100})
    full = design(**keys, gpus=100, topology={"grow_to": 100})
    for name, network in full.networks.items():
        routing = plan_routing(full.spec, WiredNetwork(network.sizing, network.fabric), part.networks[name])
        planned = replace(network, routing=routing)
        assert (link_ips(planned), routers(planned)) == (link_ips(network), routers(network))
        assert (routing.summaries, routing.tenants) == (network.routing.summaries, network.routing.tenants)


def edited(built, **columns):
    routing = built.gpu_network.routing
    network = replace(built.gpu_network, routing=replace(routing, links=replace(routing.links, **columns)))
    return replace(built, networks={**built.networks, network.name: network})


def test_edits_and_duplicates_are_read_back_exactly():
    built = design(**SMALL)
    a_ip = built.gpu_network.routing.links.a_ip.copy()
    a_ip[0] = a_ip[1]
    a_ip[-1] = int(ip_address("192.0.2.1"))
    a_mtu = np.full(len(a_ip), 4200)
    stored = edited(built, a_ip=a_ip, a_mtu=a_mtu).gpu_network
    links = plan_routing(built.spec, WiredNetwork(stored.sizing, stored.fabric), stored).links
    assert (links.a_ip.tolist(), links.a_mtu.tolist()) == (a_ip.tolist(), a_mtu.tolist())


@pytest.mark.slow
def test_a_new_link_avoids_an_address_that_an_edit_took():
    built = design(**SMALL)
    usual = changed(built, **SMALL | {"gpus": 128}).gpu_network.routing.links
    links = built.gpu_network.routing.links
    a_ip = np.append(links.a_ip[:-1], usual.a_ip[usual.a_ip < int(ip_address("10.128.0.0"))].max())
    before = edited(built, a_ip=a_ip, b_ip=np.append(links.b_ip[:-1], a_ip[-1] - 1))
    check_kept(before, changed(before, **SMALL | {"gpus": 128}))


def test_the_addresses_of_a_retired_server_wait_for_the_next_change():
    keys = ONE_GPU | {"frontend": True, "management": True}
    before = design(**keys, gpus=16)
    check_kept(before, changed(before, **keys, gpus=17, devices={"server0002": {"retired": True}}))


def test_a_server_keeps_its_address_when_its_link_leaves_a_dead_port():
    before = design(gpus=64)
    link = before.fabric.link(0)
    after = changed(before, gpus=64, devices={link.b_device: {"unusable_ports": [link.b_port]}})
    check_kept(before, after)
    assert link not in link_ips(after.gpu_network)
    assert set(link_ips(after.gpu_network).values()) == set(link_ips(before.gpu_network).values())


@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 64, "switch": "sn4700", "devices": {"leaf001": {"switch": "sn5600"}}},
        {"gpus": 512, "server_groups": [{"server": "dgx-h100", "gpus": 256}, SLOWER_SERVERS]},
    ],
)
def test_switches_that_differ_get_blocks_that_do_not_collide(keys):
    check_plan(design(**keys))


def test_a_tenant_keeps_its_numbers_wherever_it_is_listed():
    red, blue, green = ({"name": name, "servers": number} for number, name in enumerate(["red", "blue", "green"], 1))
    before = design(**SMALL, tenants=[red, blue])
    after = changed(before, **SMALL, tenants=[green, blue])
    numbers = {tenant.name: (tenant.vni, tenant.vlan) for tenant in after.gpu_network.routing.tenants}
    assert numbers == {"blue": (10002, 3002), "unassigned": (10003, 3003), "green": (10004, 3004)}
    with pytest.raises(IntentError, match="10002 is the VNI of blue"):
        changed(before, **SMALL, tenants=[green | {"vni": 10002}, blue])


@pytest.mark.slow
@pytest.mark.parametrize(
    "addressing",
    [
        {"host_links": "172.16.1.0/24"},
        {"fabric_links": "172.16.1.0/24"},
        {"loopbacks": "172.16.0.32/27"},
        {"prefix": "172.16.4.0/22"},
    ],
)
def test_a_full_pool_is_refused_with_a_prefix_that_contains_it_and_works(addressing):
    ((name, pool),) = addressing.items()
    before = design(**SMALL, addressing=addressing)
    with pytest.raises(IntentError, match="has no room") as raised:
        changed(before, **SMALL | {"gpus": 256}, addressing=addressing)
    (problem,) = raised.value.problems
    assert problem.key == ("addressing", name)
    wider = re.match(r"use (\S+),", problem.fix)[1]
    assert ip_network(pool).subnet_of(ip_network(wider))
    check_kept(before, changed(before, **SMALL | {"gpus": 256}, addressing={name: wider}))


@pytest.mark.parametrize(
    ("section", "name", "value"),
    [
        ("addressing", "loopbacks", "172.16.0.0/16"),
        ("addressing", "prefix", "172.16.0.0/16"),
        ("routing", "asn_start", 65000),
    ],
)
def test_a_key_that_would_renumber_what_stands_is_refused(section, name, value):
    with pytest.raises(IntentError, match="baseline") as raised:
        changed(design(**SMALL), **SMALL, **{section: {name: value}})
    assert [problem.key for problem in raised.value.problems] == [(section, name)]


def test_a_lone_switch_with_another_os_lowers_the_mtu_of_its_own_links():
    built = design(gpus=256, devices={"spine001": {"switch": "7060x6-64pe", "nos": "eos"}})
    routing = built.gpu_network.routing
    assert routing.loopback_overlay
    for link, a_mtu, b_mtu in zip(built.fabric.iter_links(), routing.links.a_mtu, routing.links.b_mtu, strict=True):
        if link.a_device.startswith("leaf"):
            assert a_mtu == b_mtu == (9214 if link.b_device == "spine001" else 9216)


def test_adding_an_overlay_makes_room_for_vxlan_on_links_that_stand():
    before = design(**SMALL, routing={"mtu": 9000, "overlay": "none"})
    after = changed(before, **SMALL, routing={"mtu": 9000, "overlay": "evpn"})
    assert set(after.gpu_network.routing.links.a_mtu.tolist()) == {8950, 9000}


@pytest.mark.parametrize("seed", range(30))
def test_slots_are_given_out_once_and_run_out_only_when_none_is_left(seed):
    random = Random(seed)
    slots = random.randint(1, 12)
    taken = set(random.sample(range(slots), random.randint(0, slots)))
    wanted = random.choices(range(slots + 3), k=random.randint(1, 8))
    given = free_slots(np.array(wanted), np.array(sorted(taken), np.int64), slots).tolist()
    served = [slot for slot in given if slot != UNASSIGNED]
    free = set(range(slots)) - taken
    assert set(served) <= free
    assert len(served) == len(set(served)) == min(len(wanted), len(free))
    assert all(given[wanted.index(slot)] == slot for slot in free & set(wanted))
