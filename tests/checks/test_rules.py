"""Each cause of each rule fires on a design that is damaged in that way."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from netaddr import IPAddress
from support import design
from support.damage import changed, rows_between, with_cells, with_model, with_place, with_policy, with_upper_port

import fabricdesign
from fabricdesign.catalog.parts import TableLimits
from fabricdesign.checks import RULES
from fabricdesign.checks.rule import RuleContext
from fabricdesign.errors import Problem
from fabricdesign.model import Marking
from fabricdesign.model.change import StoredBundle
from fabricdesign.model.columns import take

ALL = slice(None)
SMALL_SWITCH = {"server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}
CAUSES = []


@cache
def two_tier():
    """Four SN5600 leaves, each with 32 links to each of two spines. Links 0-255 are the servers'."""
    return design(gpus=256, cabling={"copper": False})


@cache
def three_tier():
    """Four pods of four leaves and four spines, under eight cores."""
    return design(gpus=64, **SMALL_SWITCH)


def uplink():
    return rows_between(two_tier(), "leaf001", "spine001")[0]


def index(*names):
    return [two_tier().fabric.index(name) for name in names]


def part(table, name):
    return [part.id for part in getattr(two_tier().gpu_network.cables, table)].index(name)


def fires(rule, severity, text, build):
    """Add a case in which `build` makes a design that gives one finding, whose `subject: message` matches `text`."""
    CAUSES.append(pytest.param(rule, severity, text, build, id=f"{rule}-{len(CAUSES)}"))


def cut(built, lower, upper, count=None):
    return built.without(rows_between(built, lower, upper)[:count])


def cell(path, row, value):
    return with_cells(two_tier(), path, row, value)


def marking(min_bytes, max_bytes):
    return {"markings": (Marking(gbps=400, min_bytes=min_bytes, max_bytes=max_bytes, probability_percent=100),)}


def policy(**fields):
    return with_policy(two_tier(), "leaf002", **fields)


def xdr_with_a_pinned_prototype():
    cabling = {"pins": [{"part": "osfp-800g-dr4-rhs-gen2"}]}
    return design(gpus=72, link_speed="800G", transport="infiniband", server="gb300-nvl72", cabling=cabling)


def with_switch(**fields):
    return {"catalog": {"switches": [{"id": "sn5600", **fields}]}}


fires("airflow", "error", "sn5600: is known only as c2p", lambda: design(gpus=8, site={"airflow": "p2c"}))
fires("airflow", "note", "sn4700: sold with either airflow", lambda: design(gpus=8, switch="sn4700"))
fires(
    "airflow",
    "warning",
    "sn5600: the catalog does not give its airflow",
    lambda: design(gpus=8, site={"airflow": "p2c"}, **with_switch(part_number="ACME-1")),
)
fires(
    "airflow",
    "warning",
    "sn5600: not sold as c2p",
    lambda: design(gpus=8, frontend={"switch": "sn5610"}, **with_switch(order=[{"number": "A", "airflow": "p2c"}])),
)
fires("part-status", "warning", "sn5600: is end of life", lambda: design(gpus=8, **with_switch(status="end-of-life")))
fires("part-status", "warning", ".*gen2: is a prototype", xdr_with_a_pinned_prototype)
fires("optics-documented", "warning", ".* for cx9-c9180, and sits in cx8-c8180", xdr_with_a_pinned_prototype)
fires(
    "oversubscription",
    "error",
    "leaf001: leaf001 has 25,600G down and 25,200G up, past the leaf ceiling of 1:1",
    lambda: two_tier().without([uplink()]),
)
fires(
    "oversubscription",
    "error",
    "spine001: spine001 has 1,600G down and 1,200G up, past the spine ceiling",
    lambda: cut(three_tier(), "spine001", "core", 1),
)
fires(
    "bisection",
    "error",
    "fabric: one bisection gets 25,600 Gb/s over 64 links, short of the 51,200 Gb/s",
    lambda: two_tier().without(devices=["spine002"]),
)
fires("reachability", "error", "server0001: 8 GPU ports with no link", lambda: cut(two_tier(), "server0001", ""))
fires("reachability", "error", "leaf001 and leaf.*for 3 pairs", lambda: cut(two_tier(), "leaf001", "spine"))
fires(
    "reachability",
    "error",
    "leaf001 and leaf002: no path up and then down, for 1 pair",
    # The graph still joins the two, but only down and up again through a third leaf.
    lambda: cut(cut(two_tier(), "leaf001", "spine001"), "leaf002", "spine002"),
)
fires(
    "route-scale",
    "error",
    "leaf001, leaf002 and 4 more: needs up to 128 BGP peers; sn5600 holds 63",
    lambda: with_model(two_tier(), table_limits=TableLimits(bgp_peers=63, routes=1000)),
)


def with_valleys():
    """Each of four leaves keeps two of its pod's spines, in a ring, and every switch has an ASN of its own."""
    built = design(gpus=16, server={"gpus": 1}, switch={"ports": 8, "speed": "400G"}, topology={"min_spines": 4})
    for leaf, spine in [(leaf, (leaf + step) % 4) for leaf in range(4) for step in (2, 3)]:
        built = cut(built, f"leaf00{leaf + 1}", f"spine00{spine + 1}")
    return changed(built, "routing.routers.asn", lambda asn: 64512 + np.arange(len(asn)))


fires("pfc-deadlock", "error", r".*: their buffers wait on each other: (\w+) > .* > \1$", with_valleys)


def requiring(**keys):
    return lambda: design(gpus=256, requirements=keys)


fires("required-bisection", "error", "fabric: bisection is 51,200 Gb/s, and 51,300", requiring(min_bisection="51.3T"))
fires(
    "required-after-failure",
    "error",
    r"\w+001: after the worst failure of a \w+, bisection is 25,600 Gb/s, and 26,112",
    lambda: design(gpus=256, version=1, requirements={"min_after_failure": "51%", "failures": "link, switch"}),
)
fires(
    "steered-design",
    "note",
    r"fabric: .* 8 leaves \+ 3 spines in place of 4 leaves \+ 2 spines; .* that adds about \$",
    requiring(min_after_failure="75%", failures="switch"),
)
fires("budget", "error", "network: costs .* USD with spares, and the budget is 100,000", requiring(budget="100K"))
fires("budget", "note", "network: .* rests on estimated prices", requiring(budget="9M"))
fires("required-power", "error", "network: draws .* kW, and 5.0 kW is allowed", requiring(max_power_kw=5))
fires("required-latency", "error", "fabric: latency is up to 5.* and 5.6 us is allowed", requiring(max_latency_us=5.6))
fires("required-hops", "error", "fabric: paths have up to 4 hops", requiring(max_hops=3))
fires(
    "stale-waiver",
    "warning",
    "mtu: is waived, but finds nothing",
    lambda: design(gpus=16, waivers=[{"rule": "mtu", "reason": "old"}]),
)
fires("single-switch", "warning", "leaf001: a single leaf carries", lambda: design(gpus=16))
fires("single-switch", "warning", "spine001: a single spine", lambda: two_tier().without(devices=["spine002"]))
fires(
    "single-switch",
    "warning",
    "core001: a single core carries all traffic between pods",
    lambda: three_tier().without(devices=[core.name for core in three_tier().fabric.cores[1:]]),
)

fires(
    "even-striping",
    "error",
    "leaf001: leaf001 has from 12,400G to 12,800G to each spine",
    lambda: two_tier().without([uplink()]),
)
fires("even-striping", "error", "leaf001: .* from 0G to 12,800G", lambda: cut(two_tier(), "leaf001", "spine002"))
fires("even-striping", "error", "spine001: .* to each core", lambda: cut(three_tier(), "spine001", "core", 1))
fires(
    "rail-alignment",
    "error",
    r"server0001:rail0 to leaf004:\w+: lands on a leaf of another rail",
    lambda: cell("fabric.links.b", 0, index("leaf004")[0]),
)


def planes_swapped():
    built = design(gpus=64, link_speed="800G", server="dgx-b300")
    first, second = (built.fabric.index(leaf.name) for leaf in built.fabric.leaves)
    return changed(built, "fabric.links.b", lambda leaf: first + second - leaf)


fires("rail-alignment", "error", "server0001:.* and 127 more links: lands on", planes_swapped)
fires(
    "port-unique",
    "error",
    "leaf001:.* and 1 more link: shares a port",
    lambda: cell("fabric.links.b_port", uplink(), two_tier().fabric.links.b_port[uplink() + 1]),
)
for place in ({"cage": 65}, {"cage": 0}, {"slot": 2}):
    fires(
        "port-exists",
        "error",
        r"leaf001:\w+ to spine001:\w+: uses a port that its switch does not have",
        lambda place=place: with_upper_port(two_tier(), uplink(), **place),
    )


def with_mode(**fields):
    mode = two_tier().fabric.ports[two_tier().fabric.links.b_port[uplink()]].mode
    return with_upper_port(two_tier(), uplink(), mode=replace(mode, **fields))


fires("port-exists", "error", ".*: uses a port that its switch does not have", lambda: with_mode(ports=1))
fires("port-exists", "error", "spine001: a cage runs in two modes", lambda: with_mode(ports=4, gbps=200))
fires(
    "port-exists",
    "error",
    "spine001: 8x100G on cage 1 disables cage 2",
    # The cage's other link is gone, so the cage itself has one mode.
    lambda: with_mode(ports=8, gbps=100, cages_taken=2).without([uplink() + 1]),
)
fires("port-exists", "error", ".* 4 more: more than the 127 ports", lambda: with_model(two_tier(), max_ports=127))
fires("port-exists", "error", "server0001:.*: is counted at a speed", lambda: cell("fabric.links.speed_gbps", 0, 800))


def routing():
    return two_tier().gpu_network.routing


fires(
    "address-unique",
    "error",
    "leaf001, leaf002: 1 address used twice, such as 10.0.0.1",
    lambda: cell("routing.routers.loopback", index("leaf002"), routing().routers.loopback[index("leaf001")]),
)
fires(
    "address-unique",
    "error",
    "server0001, spine001: 1 address used twice",
    lambda: cell("routing.routers.loopback", index("spine001"), routing().links.a_ip[0]),
)
fires("address-unique", "error", "server0001:.*different subnets", lambda: cell("routing.links.a_ip", 0, 1 << 24))
fires(
    "asn-plan",
    "error",
    "leaf001, leaf002: share ASN 4200000999",
    lambda: cell("routing.routers.asn", index("leaf001", "leaf002"), 4_200_000_999),
)
fires(
    "asn-plan",
    "error",
    "leaf001, spine001, spine002: share ASN 4200000000",
    lambda: cell("routing.routers.asn", index("leaf001"), 4_200_000_000),
)
fires(
    "asn-plan",
    "error",
    "spine001, spine002: are one layer with several ASNs",
    lambda: cell("routing.routers.asn", index("spine002"), 4_200_000_999),
)
fires("asn-plan", "warning", "leaf001: ASN 64511 is not", lambda: cell("routing.routers.asn", index("leaf001"), 64511))
fires(
    "ecmp-width",
    "error",
    "leaf001: max_paths is 63, but a route has up to 64 next hops",
    lambda: cell("routing.routers.max_paths", index("leaf001"), 63),
)
fires(
    "ecmp-width",
    "error",
    "spine001: max_paths is 31, but a route has up to 32 next hops",
    lambda: cell("routing.routers.max_paths", index("spine001"), 31),
)
fires("ecmp-limit", "error", ".*needs 64-way ECMP; sn5600 allows 63", lambda: with_model(two_tier(), max_ecmp=63))
fires(
    "ecmp-limit",
    "error",
    "leaf001: needs 257-way ECMP; sonic allows 256",
    lambda: cell("routing.routers.max_paths", index("leaf001"), 257),
)
fires(
    "ecmp-limit",
    "warning",
    ".*needs 128-way ECMP, and the limit of sn5600 is not known",
    lambda: design(gpus=512, link_speed="200G", server={"gpus": 8}, switch="sn5600"),
)
fires("mtu", "error", "leaf001:.*is 9100 at one end and 9216", lambda: cell("routing.links.a_mtu", uplink(), 9100))
fires(
    "mtu",
    "error",
    "leaf001:.*MTU 9049 leaves no room for VXLAN around a server's 9000",
    lambda: with_cells(cell("routing.links.a_mtu", uplink(), 9049), "routing.links.b_mtu", uplink(), 9049),
)
fires("mtu", "warning", "servers: their MTU is 1450", lambda: design(gpus=256, routing={"mtu": 1500}))

fires(
    "optics-fit",
    "error",
    ".* and 511 more links: osfp-800g-2vr4-rhs is flat-top, and a cage for finned",
    lambda: cell("cables.b_transceiver", ALL, part("transceivers", "osfp-800g-2vr4-rhs")),
)
fires(
    "optics-fit",
    "error",
    ".*osfp-800g-2dr4-500m-ihs .* does not link|.*does not link to osfp-800g-2dr4-500m-ihs",
    lambda: cell("cables.b_transceiver", [uplink(), uplink() + 1], part("transceivers", "osfp-800g-2dr4-500m-ihs")),
)
fires(
    "optics-fit",
    "error",
    ".*mpo12-sm is single-mode fiber",
    lambda: cell("cables.part", uplink(), part("cable_parts", "mpo12-sm")),
)
fires("optics-fit", "error", ".*needs a transceiver at each end", lambda: cell("cables.a_transceiver", 0, -1))
fires("optics-fit", "error", ".*one end runs at 400G and the other at 200G", lambda: with_mode(ports=4, gbps=200))
fires(
    "optics-fit",
    "error",
    "leaf001:.* and 1 more link: its cage would hold two different plugs",
    lambda: cell("cables.b_transceiver", uplink(), part("transceivers", "osfp-800g-2dr4-500m-ihs")),
)
fires(
    "breakout",
    "error",
    ".*one plug at each end, but its links join 2 and 2",
    lambda: cell("cables.cable", 1, two_tier().gpu_network.cables.cable[0]),
)
fires("cable-reach", "error", "server0001:.*: 3 m of cable on a route of", lambda: cell("cables.length_m", 0, 3))
fires(
    "cable-reach",
    "error",
    "server0001:rail0 .* and 2 more links: 300 m is past the 50 m that osfp-800g-2vr4-rhs reaches",
    lambda: cell("cables.length_m", [0, 1, 2], [300, 200, 100]),
)
fires(
    "cable-reach",
    "error",
    ".* and 1 more link: mpo12-mm is not sold in 33 m",
    lambda: cell("cables.length_m", [0, 1], [33, 34]),
)
fires(
    "cable-reach",
    "error",
    ".* and 511 more links: mpo12-mm is discontinued",
    lambda: changed(
        two_tier(),
        "cables.cable_parts",
        lambda parts: tuple(p.model_copy(update={"discontinued": True}) for p in parts),
    ),
)
fires(
    "fiber-shuffle",
    "warning",
    ".* and 511 more links: needs a made-to-order",
    lambda: cell("cables.part", ALL, part("cable_parts", "shuffle-mm")),
)


def with_rack_kw(power_kw):
    floor = two_tier().floor
    return replace(
        two_tier(), floor=replace(floor, racks=(replace(floor.racks[0], power_kw=power_kw), *floor.racks[1:]))
    )


fires("rack-capacity", "error", "R01-01: R01-01 draws 40.8 kW of 40", lambda: with_rack_kw(40))
for unit in (8, 42):
    fires(
        "rack-capacity",
        "error",
        "server0002: overlaps another device or the end of its rack",
        lambda unit=unit: with_place(two_tier(), "server0002", 0, unit),
    )
fires(
    "leaf-across-halls",
    "warning",
    "leaf001: leaf001 stands in hall . and serves server000. in hall .",
    lambda: design(
        version=1, gpus=64, topology={"min_spines": 2, "style": "tor"}, site={"halls": 2, "hall_distance_m": 5}
    ),
)
fires("rack-capacity", "error", "server0001: overlaps", lambda: with_place(two_tier(), "server0001", 0, 0))

for message, fields in (
    ("the DSCP map has 0 entries", {"class_by_dscp": ()}),
    ("RoCE's DSCP 26 is not mapped to the lossless priority 3", {"class_by_dscp": (0,) * 64}),
    ("CNPs .* have no strict queue", {"strict_classes": (7,)}),
    ("class 0 has traffic but no scheduler", {"weights": ((3, 90),)}),
    ("queue shares add up to 101%", {"weights": ((0, 11), (3, 90))}),
    ("the ECN minimum is not below", marking(1_500_000, 1_500_000)),
    ("the PFC watchdog polls more slowly", {"watchdog_poll_ms": 401}),
):
    fires("lossless-consistency", "error", f"leaf002: {message}", lambda fields=fields: policy(**fields))
for message, fields in (
    ("RoCE's DSCP is 26 at one end and 24", {"dscp": 24}),
    ("the PFC priority is 3 at one end and 4", {"priority": 4}),
    ("the DSCP of CNPs is 48 at one end and 56", {"cnp_dscp": 56}),
):
    fires("lossless-consistency", "error", f".* and 127 more links: {message}", lambda fields=fields: policy(**fields))
fires(
    "lossless-consistency",
    "error",
    "leaf001, leaf002: the ECN minimum is not below",
    lambda: with_policy(policy(**marking(2, 1)), "leaf001", **marking(3, 1)),
)

FAR_HALLS = {"gpus": 1024, "site": {"halls": 2, "hall_distance_m": 1500}}
fires(
    "buffer-headroom",
    "error",
    r".*: cables of up to 1\d{3} m need \d{3}\.\d MB of headroom in a buffer of 158.2 MB, which leaves 0.0 MB .* drops",
    lambda: design(**FAR_HALLS),
)
fires(
    "buffer-headroom",
    "warning",
    ".* estimated .* risks drops",
    lambda: design(**FAR_HALLS, switch="7060x6-64pe", nos="sonic"),
)
fires(
    "buffer-headroom",
    "warning",
    "leaf001: eos configs set no headroom, .*: one of 490 m needs an estimated 1,200,000 bytes",
    lambda: with_cells(
        with_cells(design(gpus=16, switch="7060x6-64pe"), "cables.length_m", 0, 490),
        "lossless.headroom.xoff_bytes",
        0,
        1_200_000,
    ),
)
fires(
    "buffer-headroom",
    "warning",
    # 16 ports of 2.5 MB are a quarter of the buffer: it has room for them, but its partition has not.
    r"leaf001: .* an estimated 40.0 MB .* partition is 39.\d MB, 24% of the buffer",
    lambda: with_cells(design(gpus=16, switch="qfx5240-64od"), "lossless.headroom.xoff_bytes", ALL, 2_500_000),
)
fires(
    "buffer-headroom",
    "error",
    # There and back, 1,000 m hold 500 KB at 400G: more than 100 m need even for the smallest packets.
    "leaf001: eos configs set no headroom, .* it drops lossless packets",
    lambda: with_cells(design(gpus=16, switch="7060x6-64pe"), "cables.length_m", 0, 1000),
)
fires(
    "buffer-headroom",
    "error",
    # 16 cables of 5 km hold 40 MB, whatever the chip.
    r"leaf001: .* partition is 39.\d MB, 24% of the buffer, so it drops lossless packets",
    lambda: with_cells(
        with_cells(design(gpus=16, switch="qfx5240-64od"), "cables.length_m", ALL, 5000),
        "lossless.headroom.xoff_bytes",
        ALL,
        10_000_000,
    ),
)
fires(
    "ecn-before-pfc",
    "error",
    # Of 158.2 MB, headroom takes 32 and the ports 7.5; half of the rest is lossless, and n ports fill n/(n+1) of that.
    r"leaf002: PFC pauses at 57.\d MB of queue, before the ECN maximum of 59.0 MB",
    lambda: with_cells(policy(**marking(1, 59_000_000)), "lossless.headroom.size_bytes", ALL, 250_000),
)
fires(
    "ecn-before-pfc",
    "warning",
    "leaf001: PFC pauses at an estimated",
    lambda: with_policy(design(gpus=16, switch="7060x6-64pe"), "leaf001", **marking(1, 165_000_000)),
)
fires(
    "ecn-before-pfc",
    "note",
    ".*: with 200 senders .* PFC pauses .* before ECN has slowed them",
    lambda: design(gpus=256, lossless={"incast": 200}),
)
fires("buffer-data", "note", "leaf001: the buffer size", lambda: with_model(design(gpus=16), buffer_bytes=None))
fires(
    "buffer-data",
    "note",
    "leaf001: ECN is set in whole percent",
    lambda: design(gpus=16, switch="qfx5240-64od", lossless={"ecn": {"min": "150KB", "max": "1500KB"}}),
)

fires("configs", "warning", "leaf001: no configs: nxos", lambda: design(gpus=16, switch="n9364e-sg2-o"))
fires("configs", "note", ".*: frr configs hold no breakout", three_tier)
for text, keys in (
    (
        "adaptive routing by packet spraying is not supported on sonic",
        {"nos": "sonic", "routing": {"load_balancing": "adaptive"}},
    ),
    ("adaptive routing by flowlet is not supported on frr", {"nos": "frr", "routing": {"load_balancing": "flowlet"}}),
    (
        "adaptive routing by packet spraying is not supported on sn4700",
        {"switch": "sn4700", "nos": "cumulus", "routing": {"load_balancing": "spray"}},
    ),
    (
        "weighted ECMP is not supported across junos and sonic",
        {"nos": {"spine": "junos"}, "topology": {"min_spines": 2}, "routing": {"load_balancing": "weighted"}},
    ),
):
    fires("unsupported-feature", "error", f"leaf001.*: {text}", lambda keys=keys: design(gpus=16, **keys))
for rule, severity, nic in (
    ("host-qos", "warning", {"driver": "ice"}),
    ("spray-reordering", "error", {"reorders": False}),
):
    keys = {"catalog": {"nics": [{"id": "cx7-dgx", **nic}]}, "routing": {"load_balancing": "spray"}}
    fires(rule, severity, "cx7-dgx", lambda keys=keys: design(gpus=256, **keys))
fires("nic-mode", "note", "bf4-b4240-dpu", lambda: design(gpus=16, frontend={"nic": "bf4-b4240-dpu"}))
fires("rail-only-jobs", "note", "the 8 rails", lambda: design(gpus=16, topology={"style": "rail-only"}))
ONE_PORT = "oob-leaf001:Ethernet48"
fires("switch-login", "note", ".*nobody could log in", lambda: design(gpus=16, switch="7060x6-64pe"))
fires("site-settings", "note", ".*no site.ntp", lambda: design(gpus=16, transport="infiniband", site={"ntp": "ntp1"}))
fires("switch-management", "note", ".*only their consoles", lambda: design(gpus=384, management=True))
fires("site-servers", "warning", ".*no name server", lambda: design(gpus=16, site={"syslog": "logs.example.com"}))
fires("handoff", "warning", ".*only way in", lambda: design(gpus=384, management={"handoff": {"ports": ONE_PORT}}))
fires("dhcp", "warning", ".*no DHCP for 3 ports", lambda: design(gpus=16, management={"nos": "frr"}))
fires(
    "own-templates",
    "note",
    "frr/tenants.j2: replaced",
    lambda: design(gpus=16, configs={"templates": {"frr/tenants.j2": ""}}),
)
fires(
    "assumption",
    "note",
    "routing.mtu: 9216 is lowered to 9202, the largest IP packet that junos",
    lambda: design(gpus=16, nos={"leaf": "eos", "spine": "junos"}, routing={"mtu": 9216}),
)
fires(
    "tenant-coverage",
    "warning",
    "servers 3-4: are in no tenant",
    lambda: design(gpus=32, tenants=[{"name": "red", "servers": "1-2"}]),
)
fires("fabric-manager", "warning", "fabric: every leaf port", lambda: design(gpus=256, transport="infiniband"))
fires(
    "subnet-size",
    "error",
    "leaf001: .*up to 254",
    lambda: design(gpus=256, transport="infiniband", switch={"ports": 256, "speed": "400G"}),
)
fires(
    "rack-resilience",
    "warning",
    ".*takes a link from 128 of 128 servers; the limit is 64",
    lambda: design(site={"placement": "cheapest"}),
)
fires("new-racks", "warning", "new-R02-01: the listed", lambda: design(gpus=64, site={"racks": [{"name": "A1"}]}))
fires(
    "prices",
    "warning",
    ".* parts with no price of yours",
    lambda: design(gpus=16, prices={"listed": [{"part": "sn5600", "price": 50_000}]}),
)
fires("mixed-vendors", "note", "vendor: .*Arista's.*sn5600", lambda: design(gpus=16, nos="eos", frontend=True))
fires("mixed-systems", "note", "nos: .*cumulus.*sonic", lambda: design(gpus=16, nos="cumulus", frontend=True))
fires("assumption", "note", "gpus: .*16", lambda: design(gpus=15))
fires("assumption", "note", "switch: .*generic", three_tier)


def address(text):
    return cell("routing.links.a_ip", 0, int(IPAddress(text)))


fires("address-range", "error", "server0001: 127.0.0.9 is in the loopback", lambda: address("127.0.0.9"))
fires("address-range", "error", "server0001: .* link-local", lambda: address("169.254.1.1"))
fires("address-range", "error", "server0001: .* multicast", lambda: address("239.1.1.1"))
fires("address-range", "error", "server0001: .* reserved", lambda: address("250.1.1.1"))
fires("address-range", "warning", "server0001: 8.8.8.9 is public", lambda: address("8.8.8.9"))
fires(
    "asn-plan", "error", "leaf001: ASN 23456 is reserved", lambda: cell("routing.routers.asn", index("leaf001"), 23456)
)
fires("asn-plan", "warning", ".* kept for documentation", lambda: design(gpus=16, routing={"asn_start": 64_500}))
fires(
    "pool-room",
    "note",
    "addressing.host_links: 10.9.0.0/24 is all given out",
    lambda: design(gpus=16, addressing={"host_links": "10.9.0.0/24"}),
)
fires(
    "asn-overlap",
    "warning",
    "spine001 and fe-spine001: both have ASN 4200000000",
    lambda: design(gpus=256, frontend={"asn_start": 4_200_000_000}),
)
fires("vni-overlap", "warning", "tenant gpu: has VNI 10001", lambda: design(gpus=16, frontend={"vni": 10_001}))
fires("cooling", "error", ".*sn5600 needs liquid", lambda: replace(liquid_switches(), spec=spec_with_air()))
fires("cooling", "warning", ".*sn5600 needs liquid cooling; the intent states none", lambda: liquid_switches())
fires("dc-busbar", "warning", "leaf001: sn5600d runs only on DC", lambda: design(gpus=16, switch="sn5600d"))
fires(
    "idle-twin",
    "note",
    "leaf001: each q3200-ra is bought whole",
    lambda: design(gpus=16, link_speed="800G", transport="infiniband", switch="q3200-ra"),
)
fires(
    "idle-twin",
    "warning",
    ".*6 boxes where 3 would do",
    lambda: design(gpus=64, link_speed="800G", transport="infiniband", switch="q3200-ra"),
)
fires("frontend-spines", "note", "frontend.spines: .* less", lambda: design(gpus=16, frontend=True))
fires("site-figures", "warning", "site.pue: 1 leaves nothing", lambda: design(gpus=16, site={"pue": 1}))
fires("ecn-thresholds", "error", "leaf002: .* below one RoCE packet", lambda: policy(**marking(1000, 4000)))
fires(
    "credit-reach",
    "warning",
    ".*over 2,000 m, 128 KiB of credits carry an estimated 52G of 400G",
    lambda: with_cells(design(gpus=16, transport="infiniband"), "cables.length_m", 0, 2000),
)
fires("thin-uplinks", "warning", "leaf001.* at 15:1", lambda: design(oversubscription="15:1"))
fires("hash-collisions", "warning", "fabric: flows collide", lambda: design(routing={"queue_pairs": 1}))
fires(
    "scale-up-domain",
    "warning",
    "R01-01: tenants a and b share",
    lambda: design(gpus=72, server="gb200-nvl72", tenants=[{"name": "a", "servers": "1-9"}, {"name": "b"}]),
)
fires("idle-hardware", "warning", "core001.*: no path crosses", lambda: design(gpus=256, topology={"tiers": 3}))
fires("single-border", "warning", "border1: is the only", lambda: design(gpus=16, frontend={"border": {"routers": 1}}))
fires("storage-bandwidth", "warning", "storage001: .* 480 Gb/s", lambda: design(frontend={"storage": {"nodes": 1}}))
fires("near-miss", "note", "site.rack_kw: 4 x dgx-h100 miss", lambda: design(gpus=256, site={"rack_kw": 40}))


def liquid_switches():
    return with_model(two_tier(), cooling="liquid")


def spec_with_air():
    return replace(two_tier().spec, assumed={})


def read_from_an_edited_bundle():
    edit = Problem((), "was edited since it was built", "build again", "hall-a/cables.csv")
    return replace(two_tier(), stored=StoredBundle(folder=Path("hall-a"), format_version=2, edits=(edit,)))


fires("edited-bundle", "note", "cables.csv: was edited", read_from_an_edited_bundle)

STRUCTURED = {"gpus": 64, "cabling": {"structured": "racks"}}


def with_a_server_far_from_its_panel():
    built = design(**STRUCTURED, site={"leaves_with_servers": False})
    return with_place(built, "server0001", built.floor.places["server0008"][0], 35)


fires("cable-room", "warning", r"R0.* cables end in", lambda: design(version=1))
fires("cable-room", "warning", r"R0.*: \d+ DACs end in .* planning figure is 128", lambda: design(version=1))
fires("panel-room", "warning", "R01-.*no rack units", lambda: design(**STRUCTURED, version=1, site={"rack_units": 32}))
fires("panel-room", "note", "R01-01: .*overhead", lambda: design(**STRUCTURED, server="gb200-nvl72"))
fires("panel-reach", "warning", "server0001.*patch cable has 3 m", with_a_server_far_from_its_panel)
fires("tray-units", "note", "R01-01: .*U11-18 and U28-37", lambda: design(gpus=72, server="gb200-nvl72", version=1))


@pytest.mark.parametrize(("rule", "severity", "text", "build"), CAUSES)
def test_a_cause_gives_one_finding(rule, severity, text, build):
    findings = [finding for finding in fabricdesign.review(build()).findings if finding.rule == rule]
    matching = [finding for finding in findings if re.match(text, f"{finding.subject}: {finding.message}")]
    assert [finding.severity for finding in matching] == [severity], findings
    assert matching[0].fix
    assert_subject_names_only_what_the_finding_refers_to(matching[0])


def assert_subject_names_only_what_the_finding_refers_to(finding):
    referred_to = {*finding.devices, *(name for link in finding.links for name in (link.a_device, link.b_device))}
    assert set(re.findall(r"(?:oob-)?(?:server|leaf|spine|core)\d+(?:-p\d+)?", finding.subject)) <= referred_to
    if more := re.search(r" and (\d+) more links?$", finding.subject):
        assert len(finding.links) == 1 + int(more[1])
    elif more := re.search(r"^(?:leaf|spine|core|server).* and (\d+) more$", finding.subject):
        assert len(finding.devices) == 2 + int(more[1])


def test_a_bisection_that_is_only_unproven_is_a_warning():
    context = RuleContext(two_tier(), two_tier().gpu_network)
    context.bisection = replace(context.bisection, lower_gbps=51_199)
    (finding,) = RULES["bisection"].findings(context)
    assert finding.severity == "warning"
    assert finding.message.startswith("only 51,199 Gb/s is proven, short of the 51,200 Gb/s")


@pytest.mark.parametrize(
    ("lids", "findings"), [(49_151, []), (49_152, ["one subnet needs 49,152 LIDs; there are 49,151"])]
)
def test_a_subnet_holds_49151_ports_and_switches(lids, findings):
    # One NIC many times over, since a design of that size is slow to cable.
    built = design(gpus=16, transport="infiniband")
    endpoints = take(built.fabric.endpoints, np.zeros(lids - len(built.fabric.switches), int))
    network = replace(built.gpu_network, fabric=replace(built.fabric, endpoints=endpoints))
    assert [finding.message for finding in RULES["subnet-size"].findings(RuleContext(built, network))] == findings


def test_every_rule_is_made_to_fire_at_its_own_severity():
    assert {(name, rule.severity) for name, rule in RULES.items()} <= {cause.values[:2] for cause in CAUSES}
