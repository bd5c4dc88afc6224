"""What each switch must hold in its tables."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.routes import Routes
from fabricdesign.model import SERVER, Ints, Network, RoutingPlan
from fabricdesign.model.columns import ColumnTable, distinct_rows, totals


@dataclass(frozen=True, eq=False)
class Scale(ColumnTable):
    """A row for each device. The fields are named as the catalog's `table_limits`."""

    routes: Ints
    """IPv4 prefixes, at most: every loopback of its plane, its own links, and the host summaries that it sees."""
    next_hop_groups: Ints
    """Different sets of two or more next hops, toward leaves and toward its neighbors."""
    bgp_peers: Ints
    vteps: Ints
    """Other leaves with which it shares a tenant."""


def route_scale(network: Network, routes: Routes) -> Scale:
    fabric, routing, count = network.fabric, network.routing, routes.devices
    assert routing
    sender, receiver, is_switch = routes.sender, routes.receiver, fabric.tier != SERVER
    between = is_switch[sender] & is_switch[receiver]
    sessions = between | np.array([device.kind == "border" for device in fabric.devices])[receiver]
    neighbors = np.unique(routes.pair(sender[between], receiver[between])) // count
    peers = np.bincount(sender[sessions], minlength=count)
    peers += np.bincount(neighbors, minlength=count) * routing.loopback_overlay
    numbered = np.concatenate([routing.links.a_ip, routing.links.b_ip]) > 0
    connected = np.bincount(sender[numbered], minlength=count)
    loopbacks = np.bincount(fabric.plane[is_switch], minlength=fabric.total_planes)[fabric.plane]
    host_routes, vteps = _host_routes(network, routing)
    columns = connected + loopbacks + host_routes, _groups(routes, np.flatnonzero(between)), peers, vteps
    return Scale(*(column * is_switch for column in columns))


def _host_routes(network: Network, routing: RoutingPlan) -> tuple[Ints, Ints]:
    """For each switch, the prefixes of hosts that it learns, and from how many other VTEPs."""
    fabric, count = network.fabric, len(network.fabric.devices)
    host, leaf = (end[fabric.link_tier == SERVER] for end in (fabric.links.a, fabric.links.b))
    summaries = np.array([len(routing.summaries.get(name, ())) for name in fabric.names])
    if not routing.tenants:
        in_island = totals(fabric.plane[summaries > 0], summaries[summaries > 0], fabric.total_planes)
        return in_island[fabric.plane], np.zeros(count, np.int64)
    # Each leaf announces its summaries in every VRF that it has; a dual-homed host adds its own address.
    vrf = distinct_rows(fabric.plane[leaf], routing.routers.tenant[host])[1]
    members = distinct_rows(vrf, leaf)[0]
    addressed = distinct_rows(vrf, host)[0]
    vrfs = int(vrf.max(initial=0)) + 1
    prefixes = totals(vrf[members], summaries[leaf[members]], vrfs)
    prefixes += totals(vrf[addressed], routing.routers.loopback[host[addressed]] > 0, vrfs)
    leaves, column = np.unique(leaf[members], return_inverse=True)
    has = np.zeros((len(leaves), vrfs), np.float32)
    has[column, vrf[members]] = 1
    kinds, kind, sizes = np.unique(has, axis=0, return_inverse=True, return_counts=True)
    vteps = np.zeros(count, np.int64)
    vteps[leaves] = ((kinds @ kinds.T > 0) @ sizes)[kind.ravel()] - 1
    return totals(leaf[members], prefixes[vrf[members]], count), vteps


def _groups(routes: Routes, hops: Ints) -> Ints:
    """A set of hops is known by the sum of a random 40-bit number for each."""
    mark = np.random.default_rng(0).integers(2**40, size=len(routes.sender))
    first, pair = distinct_rows(routes.sender[hops], routes.receiver[hops])
    several = np.bincount(pair, minlength=len(first)) > 1
    owners, sums = [routes.sender[hops[first]][several]], [totals(pair, mark[hops], len(first))[several]]
    for table in routes:
        owners.append(np.flatnonzero(table.count > 1))
        sums.append(totals(routes.sender[table.hop], mark[table.hop], routes.devices)[owners[-1]])
    owner = np.concatenate(owners)
    return np.bincount(owner[distinct_rows(owner, np.concatenate(sums))[0]], minlength=routes.devices)
