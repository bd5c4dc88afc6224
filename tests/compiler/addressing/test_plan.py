import ipaddress
import re
from collections import defaultdict
from dataclasses import replace
from ipaddress import ip_address, ip_network
from itertools import pairwise
from random import Random

import pytest
from netaddr import IPNetwork
from support import BASE
from support.fabrics import generic, small_intent

from fabricdesign import IntentError
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.addressing import plan_routing, pool_problems
from fabricdesign.compiler.addressing.addresses import covering_prefixes
from fabricdesign.compiler.topology import WiredNetwork, wire
from fabricdesign.intent import load_spec

THREE_TIERS = {"gpus": 1000, "server": {"gpus": 4}, "switch": generic(16)}
SHAPES = [
    {"gpus": 64},
    {"gpus": 1024},
    {"gpus": 512, "link_speed": "800G"},
    {"gpus": 512, "link_speed": "100G", "switch": "sn5600", "topology": {"uplink_speed": "400G"}},
    {"gpus": 256, "switch": generic(12), "topology": {"style": "rail-only"}},
    THREE_TIERS,
]


def planned(**keys):
    spec = load_spec(BASE | keys)
    sizing = size_gpu_fabric(spec)
    fabric = wire(sizing)
    return spec, fabric, plan_routing(spec, WiredNetwork(sizing, fabric))


def check_addresses(spec, fabric, routing):
    pools = {name: ip_network(str(pool)) for name, pool in spec.pools.items()}
    found = []
    for switch in fabric.switches:
        found.append(ip_address(int(routing.routers.loopback[fabric.index(switch.name)])))
        assert pools["loopbacks"][0] < found[-1] < pools["loopbacks"][-1]
    summaries = {leaf: [ip_network(block) for block in blocks] for leaf, blocks in routing.summaries.items()}
    for link, a, b in zip(fabric.iter_links(), routing.links.a_ip.tolist(), routing.links.b_ip.tolist(), strict=True):
        assert a // 2 == b // 2
        found += [ip_address(a), ip_address(b)]
        to_server = link.a_device.startswith("server")
        assert found[-1] in pools["host_links" if to_server else "fabric_links"]
        assert not to_server or any(found[-1] in block for block in summaries[link.b_device])
    assert len(set(found)) == len(found)
    blocks = sorted(block for prefixes in summaries.values() for block in prefixes)
    assert not any(a.overlaps(b) for a, b in pairwise(blocks))


@pytest.mark.sweep
@pytest.mark.parametrize("keys", SHAPES)
def test_a_small_pool_is_told_the_least_size_that_works(keys):
    starts = {"loopbacks": "10.0.0.0", "fabric_links": "10.64.0.0", "host_links": "10.128.0.0"}
    for small in ({name: f"{start}/31" for name, start in starts.items()}, {"prefix": "10.0.0.0/28"}):
        with pytest.raises(IntentError) as raised:
            planned(**keys, addressing=small)
        lengths = {problem.key[1]: int(re.search(r"use a /(\d+)", problem.fix)[1]) for problem in raised.value.problems}
        fixed = small | {name: f"{starts.get(name, '10.0.0.0')}/{length}" for name, length in lengths.items()}
        check_addresses(*planned(**keys, addressing=fixed))
        for name, length in lengths.items():
            with pytest.raises(IntentError):
                planned(**keys, addressing=fixed | {name: fixed[name].replace(f"/{length}", f"/{length + 1}")})


@pytest.mark.parametrize("speed", ["100G", "200G", "400G", "800G"])
def test_96_gpus_fit_a_slash_20(speed):
    spec, fabric, routing = planned(gpus=96, link_speed=speed, addressing={"prefix": "10.20.0.0/20"})
    check_addresses(spec, fabric, routing)
    assert all(ip_network(str(pool)).subnet_of(ip_network("10.20.0.0/20")) for pool in spec.pools.values())


@pytest.mark.parametrize("keys", SHAPES)
def test_as_numbers_follow_rfc_7938(keys):
    _, fabric, routing = planned(**keys)
    holders = defaultdict(set)
    numbers = defaultdict(set)
    for switch in fabric.switches:
        holder = {"leaf": switch.name, "spine": switch.pod, "core": "cores"}[switch.role]
        asn = int(routing.routers.asn[fabric.index(switch.name)])
        holders[asn].add(holder)
        numbers[holder].add(asn)
    assert all(len(one) == 1 for one in (*holders.values(), *numbers.values()))
    assert numbers[0 if fabric.spines else fabric.leaves[0].name] == {4_200_000_000} == {min(holders)}


@pytest.mark.parametrize(
    ("keys", "start", "message"),
    [
        ({}, 65530, "65535 is reserved"),
        ({}, 23450, "23456 is reserved"),
        ({}, 4_294_967_290, "they end at 4294967294"),
    ],
)
def test_as_numbers_stay_in_their_range(keys, start, message):
    with pytest.raises(IntentError, match=message):
        planned(**keys, routing={"asn_start": start})


@pytest.mark.slow
def test_a_link_that_stays_keeps_its_addresses():
    random = Random(5)
    compared = 0
    for _ in range(60):
        intent = small_intent(random, 100, range(6, 12))
        try:
            plans = [planned(**intent | {"gpus": intent["gpus"] + more}) for more in (0, random.randint(4, 60))]
        except IntentError:
            continue
        before, after = (
            dict(zip(f.iter_links(), zip(r.links.a_ip, r.links.b_ip, strict=True), strict=True))
            | {s.name: r.routers.loopback[f.index(s.name)] for s in f.switches}
            | {(s.name, bool(f.spines)): r.routers.asn[f.index(s.name)] for s in f.leaves}
            for _, f, r in plans
        )
        assert all(before[key] == after[key] for key in before.keys() & after.keys())
        compared += len(before.keys() & after.keys())
    assert compared > 1000


def test_tenants_get_their_servers_and_explicit_route_targets():
    tenants = [{"name": "a-very-long-name", "servers": "1-2, 7"}, {"name": "rest", "vni": 70000}]
    _, _, routing = planned(gpus=64, tenants=tenants)
    assert routing.routers.tenant.tolist() == [0, 0, 1, 1, 1, 1, 0, 1, -1]
    assert [(t.vrf, t.route_target) for t in routing.tenants] == [
        ("Vrf10001", "65000:10001"),
        ("Vrf_rest", "65000:70000"),
    ]


def test_a_default_pool_that_is_too_small_is_not_blamed_on_a_prefix():
    spec = load_spec(BASE)
    sizing = size_gpu_fabric(spec)
    spec = replace(spec, pools={**spec.pools, "host_links": IPNetwork("10.128.0.0/24")})
    (problem,) = pool_problems(spec, [WiredNetwork(sizing, wire(sizing))])
    # 16 leaves keep a /31 for each of 128 ports.
    assert (problem.key, problem.fix) == (("addressing", "host_links"), "use a /20 or a shorter prefix")


@pytest.mark.parametrize("addresses", [1, 2, 96, 128])
@pytest.mark.parametrize("offset", [0, 64, 128, 255])
def test_covering_prefixes_agree_with_the_standard_library(offset, addresses):
    first = ipaddress.ip_address("10.4.0.0") + offset
    expected = ipaddress.summarize_address_range(first, first + addresses - 1)
    assert covering_prefixes(int(first), addresses) == tuple(map(str, expected))
