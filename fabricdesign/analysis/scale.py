"""Counts what each switch must hold in its tables: routes, next-hop groups, BGP peers and remote VTEPs."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.routes import Routes
from fabricdesign.model import SERVER, Fabric, Ints, Network, RoutingPlan
from fabricdesign.model.columns import ColumnTable, distinct_rows, totals
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class Scale(ColumnTable):
    """A table with a row for each device, whose columns are named as the catalog's `table_limits`."""

    routes: Ints
    """The most IPv4 prefixes: every loopback of its plane, its links, and the host summaries that it learns."""
    next_hop_groups: Ints
    """The different sets of two or more next hops, toward leaves and toward its neighbors."""
    bgp_peers: Ints
    vteps: Ints
    """The other leaves with which it shares a tenant."""


def route_scale(network: Network, routes: Routes) -> Scale:
    """Count the table entries of each switch of a routed network. A server's row is all zeros."""
    fabric = network.fabric
    routing = network.routing
    assert routing
    is_switch = fabric.tier != SERVER
    switch_hops = np.flatnonzero(is_switch[routes.sender] & is_switch[routes.receiver])

    has_address = np.concatenate([routing.links.a_ip, routing.links.b_ip]) > 0
    connected_routes = np.bincount(routes.sender[has_address], minlength=routes.device_count)
    loopback_routes = np.bincount(fabric.plane[is_switch], minlength=fabric.total_planes)[fabric.plane]
    summaries = np.array([len(routing.summaries.get(name, ())) for name in fabric.names])
    if routing.tenants:
        host_routes, vteps = _overlay_host_routes_and_vteps(fabric, routing, summaries)
    else:
        host_routes = _underlay_host_routes(fabric, summaries)
        vteps = np.zeros(routes.device_count, np.int64)
    return Scale(
        routes=np.where(is_switch, connected_routes + loopback_routes + host_routes, 0),
        next_hop_groups=np.where(is_switch, _next_hop_groups(routes, switch_hops), 0),
        bgp_peers=np.where(is_switch, _bgp_peers(routes, routing, switch_hops), 0),
        vteps=np.where(is_switch, vteps, 0),
    )


def _bgp_peers(routes: Routes, routing: RoutingPlan, switch_hops: Ints) -> Ints:
    """Count a session for each link to a switch or border router, and any EVPN session with each neighbor."""
    has_session = np.array([device.kind == "border" for device in routes.fabric.devices])[routes.receiver]
    has_session[switch_hops] = True
    peers = np.bincount(routes.sender[has_session], minlength=routes.device_count)
    if routing.loopback_overlay:
        sender = routes.sender[switch_hops]
        first_hops = distinct_rows(sender, routes.receiver[switch_hops])[0]
        peers += np.bincount(sender[first_hops], minlength=routes.device_count)
    return peers


def _underlay_host_routes(fabric: Fabric, summaries: Ints) -> Ints:
    """Count each switch's host prefixes where there is no overlay, and it learns every summary of its plane."""
    announces = summaries > 0
    summaries_in_plane = totals(fabric.plane[announces], summaries[announces], fabric.total_planes)
    return summaries_in_plane[fabric.plane]


def _overlay_host_routes_and_vteps(fabric: Fabric, routing: RoutingPlan, summaries: Ints) -> tuple[Ints, Ints]:
    """Count each leaf's host prefixes in all its VRFs, and the other VTEPs from which it learns them."""
    device_count = len(fabric.devices)
    is_server_link = fabric.link_tier == SERVER
    host = fabric.links.a[is_server_link]
    leaf = fabric.links.b[is_server_link]
    vrf = distinct_rows(fabric.plane[leaf], routing.routers.tenant[host])[1]
    vrf_count = int(vrf.max(initial=0)) + 1
    # These are one server link for each leaf in each VRF, and one for each host in each VRF.
    leaf_rows = distinct_rows(vrf, leaf)[0]
    host_rows = distinct_rows(vrf, host)[0]

    # Each leaf announces its summaries in every VRF that it has; a dual-homed host adds its loopback.
    prefixes_in_vrf = totals(vrf[leaf_rows], summaries[leaf[leaf_rows]], vrf_count)
    prefixes_in_vrf += totals(vrf[host_rows], routing.routers.loopback[host[host_rows]] > 0, vrf_count)
    host_routes = totals(leaf[leaf_rows], prefixes_in_vrf[vrf[leaf_rows]], device_count)

    # Leaves with the same set of VRFs have the same VTEPs, so only the distinct sets are compared.
    leaves, leaf_number = np.unique(leaf[leaf_rows], return_inverse=True)
    has_vrf = np.zeros((len(leaves), vrf_count), np.float32)
    has_vrf[leaf_number, vrf[leaf_rows]] = 1
    vrf_sets, set_of_leaf, leaves_with_set = np.unique(has_vrf, axis=0, return_inverse=True, return_counts=True)
    sets_overlap = vrf_sets @ vrf_sets.T > 0
    vteps = np.zeros(device_count, np.int64)
    vteps[leaves] = (sets_overlap @ leaves_with_set)[set_of_leaf.ravel()] - 1
    return host_routes, vteps


def _next_hop_groups(routes: Routes, switch_hops: Ints) -> Ints:
    """Count each switch's different ECMP groups. A group is known by the sum of a random 40-bit number for each hop."""
    hop_hash = np.random.default_rng(0).integers(2**40, size=len(routes.sender))

    # Parallel links to a neighbor make a group, for the route to its loopback.
    first, neighbor_pair = distinct_rows(routes.sender[switch_hops], routes.receiver[switch_hops])
    is_group = np.bincount(neighbor_pair, minlength=len(first)) > 1
    switches = [routes.sender[switch_hops[first]][is_group]]
    group_hashes = [totals(neighbor_pair, hop_hash[switch_hops], len(first))[is_group]]

    for table in routes:
        with_group = np.flatnonzero(table.count > 1)
        switches.append(with_group)
        group_hashes.append(totals(routes.sender[table.hop], hop_hash[table.hop], routes.device_count)[with_group])

    switch = np.concatenate(switches)
    distinct_groups = distinct_rows(switch, np.concatenate(group_hashes))[0]
    return np.bincount(switch[distinct_groups], minlength=routes.device_count)
