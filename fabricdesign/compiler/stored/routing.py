"""Reads a network's addresses, AS numbers and MTUs. The rest of its routing plan follows from the intent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from netaddr import IPNetwork

from fabricdesign.compiler.addressing import plan_routing
from fabricdesign.compiler.addressing.addresses import host_summaries
from fabricdesign.compiler.stored.facts import NetworkFacts
from fabricdesign.compiler.stored.network_tables import ENDS, NetworkTables
from fabricdesign.compiler.stored.table import (
    StoredTable,
    parse_optional_number,
    parse_whole_number,
    refuse,
)
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Bools, Cables, Fabric, Network, RoutingPlan
from fabricdesign.model.routing import LinkAddresses, Routers

_POINT_TO_POINT_PREFIX_LENGTH = 31


def read_routing(
    spec: Spec,
    wired: WiredNetwork,
    cables: Cables,
    *,
    tables: NetworkTables,
    device_rows: Sequence[int],
    facts: NetworkFacts | None,
) -> RoutingPlan:
    """Make the routing plan of an Ethernet network, with every number as its tables have it."""
    fabric = wired.fabric
    devices = tables.devices.reordered(device_rows)
    asn = devices.numbers("asn", parse_optional_number)
    loopback = devices.addresses("loopback")[0]
    is_switch = fabric.tier != SERVER
    refuse(_blamed(devices, "asn", is_switch & (asn == 0), "is empty", "give every switch its AS number"))
    refuse(_blamed(devices, "loopback", is_switch & (loopback == 0), "is empty", "give every switch its loopback"))
    links = _link_addresses(wired, tables.links)

    # Format 1 stores no summaries, and was always numbered by position.
    summaries = facts["summaries"] if facts else host_summaries(spec, wired)
    zeros = np.zeros_like(asn)
    as_stored = RoutingPlan(
        routers=Routers(loopback=loopback, asn=asn, max_paths=zeros, tenant=zeros),
        links=links,
        tenants=facts["tenants"] if facts else (),
        summaries=summaries,
        load_balancing=wired.sizing.spec.load_balancing,
        loopback_overlay=False,
    )
    standing = Network(sizing=wired.sizing, fabric=fabric, cables=cables, routing=as_stored, lossless=None)
    plan = plan_routing(spec, wired, standing)
    routers = replace(plan.routers, loopback=loopback, asn=asn)
    # The stored summaries keep their order, and a leaf that was added by hand gets one from the plan.
    added = {leaf: prefixes for leaf, prefixes in plan.summaries.items() if leaf not in summaries}
    plan = replace(plan, links=links, routers=routers, summaries=summaries | added)
    if tables.links.is_edited:
        refuse(_unannounced_hosts(fabric, plan, tables.links))
    if not facts:
        return plan

    max_paths = routers.max_paths.copy()
    for index, name in enumerate(fabric.names):
        if is_switch[index] and name in facts["switches"]:
            max_paths[index] = facts["switches"][name]["max_paths"]
    return replace(plan, routers=replace(routers, max_paths=max_paths), loopback_overlay=facts["loopback_overlay"])


def _unannounced_hosts(fabric: Fabric, plan: RoutingPlan, table: StoredTable) -> Iterator[Problem]:
    """Report each host address outside the summaries of its leaf, since no other switch would have a route to it."""
    blocks_by_leaf = {leaf: [IPNetwork(prefix) for prefix in prefixes] for leaf, prefixes in plan.summaries.items()}
    for row in np.flatnonzero(fabric.link_tier == SERVER).tolist():
        leaf = fabric.names[fabric.links.b[row]]
        address = int(plan.links.a_ip[row])
        if not any(block.first <= address <= block.last for block in blocks_by_leaf[leaf]):
            message = f"{table['a_ip'][row]} is outside what {leaf} announces, so no other leaf could reach it"
            yield table.problem(row, "a_ip", message, f"number both ends from {' or '.join(plan.summaries[leaf])}")


def _link_addresses(wired: WiredNetwork, table: StoredTable) -> LinkAddresses:
    is_unnumbered = (wired.fabric.link_tier != SERVER) & wired.sizing.spec.unnumbered
    addresses = []
    prefix_lengths = []
    for heading in (f"{end}_ip" for end in ENDS):
        address, prefix_length = table.addresses(heading)
        lacks_address = ~is_unnumbered & ((address == 0) | (prefix_length == 0))
        fix = "write it like 10.0.0.1/31"
        refuse(_blamed(table, heading, lacks_address, "needs an address with its prefix length", fix))
        message = "is not empty, and the intent has unnumbered links"
        refuse(_blamed(table, heading, is_unnumbered & (address != 0), message, "leave it empty"))
        addresses.append(address)
        prefix_lengths.append(np.where(is_unnumbered, _POINT_TO_POINT_PREFIX_LENGTH, prefix_length))
    a_length, b_length = prefix_lengths
    refuse(_blamed(table, "b_ip", a_length != b_length, "has another prefix length than a_ip", "make the two equal"))
    mtu = table.numbers("mtu", parse_whole_number)
    return LinkAddresses(a_ip=addresses[0], b_ip=addresses[1], a_mtu=mtu, b_mtu=mtu, prefix_length=a_length)


def _blamed(table: StoredTable, heading: str, rows: Bools, message: str, fix: str) -> Iterator[Problem]:
    return (table.problem(row, heading, message, fix) for row in np.flatnonzero(rows).tolist())
