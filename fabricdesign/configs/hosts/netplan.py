"""Each host's addresses, routes and rules.

Every port has a table of its own, chosen by source address, so that RDMA and replies leave by the port that they are
bound to. Traffic that is bound to none takes the first port that is up and can reach its destination.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fabricdesign.configs.hosts.ports import host_links
from fabricdesign.configs.texts import address_texts
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Network
from fabricdesign.model.columns import ordinals
from fabricdesign.model.texts import pick

_MAIN_TABLE = 254
_FIRST_TABLE = {"gpu": 101, "frontend": 501}
_FIRST_ISLAND_TABLE = 301
# Above the 100 of netplan's DHCP, so that a default route that the host already has still wins.
_FIRST_METRIC = 1001


class NetplanInterface(NamedTuple):
    name: str
    peer: str
    address: str
    gateway: str
    mtu: int
    destinations: tuple[str, ...]
    table: int
    unbound_table: int
    unbound_source: str
    metric: int


class HostView(NamedTuple):
    name: str
    own_address: str
    """In the front-end network, or empty."""
    interfaces: list[NetplanInterface]


class IslandsView(NamedTuple):
    pool: str
    blocks: list[tuple[str, int]]
    """Each leaf's host links, with the table of the ports that reach them."""


def _destinations(design: Design, network: Network) -> tuple[str, ...]:
    pools = design.spec.pools
    if network.name == NetworkName.FRONTEND:
        return str(pools["frontend.hosts"]), str(pools["frontend.host_links"]), "0.0.0.0/0"
    return (str(pools["host_links"]),)


def _network_views(design: Design, network: Network, only: Collection[str] | None) -> Iterator[HostView]:
    """Each host, with its ports in this network alone."""
    assert network.routing
    fabric, links, rows = network.fabric, network.routing.links, host_links(network.fabric, only)
    host, leaf = fabric.links.a[rows], fabric.links.b[rows]
    loopbacks, counts, number = network.routing.routers.loopback, np.bincount(host), ordinals(host)
    own, has_own, address = address_texts(loopbacks), loopbacks[host] != 0, address_texts(links.a_ip[rows])
    # Hosts take turns in which front-end link they prefer, so that both leaves of a pair carry traffic.
    turn = np.where(has_own, np.array([device.position for device in fabric.devices])[host], 0)
    unbound_table = (
        _FIRST_ISLAND_TABLE + fabric.plane[leaf] if fabric.total_planes > 1 else np.full(len(rows), _MAIN_TABLE)
    )
    ports = np.array([port.name for port in fabric.ports], object)
    columns = {
        "name": ports[fabric.links.a_port[rows]].tolist(),
        "peer": (pick(fabric.names, leaf) + (":" + ports)[fabric.links.b_port[rows]]).tolist(),
        "address": address.tolist(),
        "gateway": address_texts(links.b_ip[rows]).tolist(),
        "mtu": links.a_mtu[rows].tolist(),
        "destinations": [_destinations(design, network)] * len(rows),
        "table": (_FIRST_TABLE[network.name] + number).tolist(),
        "unbound_table": unbound_table.tolist(),
        "unbound_source": np.where(has_own, own[host], address).tolist(),
        "metric": (_FIRST_METRIC + (number - turn) % counts[host]).tolist(),
    }
    interfaces = map(NetplanInterface._make, zip(*(columns[field] for field in NetplanInterface._fields), strict=True))
    for index in np.flatnonzero(counts).tolist():
        yield HostView(fabric.names[index], own[index], list(islice(interfaces, counts[index])))


def host_views(design: Design, only: Collection[str] | None = None) -> Iterator[HostView]:
    networks = [n for n in design.networks.values() if n.routing and n.name in _FIRST_TABLE]
    if not networks:
        return
    # There are two at most. The first is the large one, so its hosts are not all kept at once.
    first, *rest = (_network_views(design, network, only) for network in networks)
    others = {host.name: host for host in chain(*rest)}
    for host in first:
        if other := others.pop(host.name, None):
            yield HostView(host.name, max(host.own_address, other.own_address), host.interfaces + other.interfaces)
        else:
            yield host
    yield from others.values()


def islands_view(design: Design) -> IslandsView | None:
    """Planes and separate rails share one pool, leaf by leaf, so no short list of prefixes tells them apart."""
    fabric, routing = design.fabric, design.gpu_network.routing
    if not routing or fabric.total_planes == 1:
        return None
    return IslandsView(
        str(design.spec.pools["host_links"]),
        [(block, _FIRST_ISLAND_TABLE + leaf.plane) for leaf in fabric.leaves for block in routing.summaries[leaf.name]],
    )
