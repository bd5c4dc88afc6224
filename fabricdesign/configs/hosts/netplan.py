"""Works out each host's addresses, routes and rules.

Every port has a table of its own, chosen by source address, so that RDMA and replies leave by the port that they are
bound to. Traffic that is bound to none takes the first port that is up and can reach its destination.

Netplan has no multipath routes, so traffic that is bound to no address takes one link at a time.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from fabricdesign.configs.hosts.ports import host_links
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Ints, Network
from fabricdesign.model.columns import ordinals
from fabricdesign.model.texts import address_texts, pick

_MAIN_TABLE = 254
_FIRST_PORT_TABLE = {NetworkName.GPU: 101, NetworkName.FRONTEND: 501}
_FIRST_PLANE_TABLE = 301
# Above the 100 of netplan's DHCP, so that a default route that the host already has still wins.
_FIRST_METRIC = 1001


class NetplanInterface(NamedTuple):
    """One port of a host. netplan.yaml.j2 unpacks the fields in this order."""

    name: str
    peer: str
    address: str
    gateway: str
    mtu: int
    destinations: tuple[str, ...]
    table: int
    """The routing table for traffic that is bound to this port's address."""
    unbound_table: int
    """The routing table for traffic that is bound to no port."""
    unbound_source: str
    metric: int
    """The rank of this port's routes in `unbound_table`, lowest first."""


class HostView(NamedTuple):
    """One host, with its ports in the GPU and front-end networks."""

    name: str
    loopback: str
    """The host's address in the front-end network, or empty if it has none."""
    interfaces: list[NetplanInterface]
    frontend_ports: tuple[str, ...] = ()
    """The names of its ports in the front-end network, which the boot waits for."""


class PlaneRoutes(NamedTuple):
    """The rules that send unbound traffic into the plane that holds its destination."""

    pool: str
    blocks: list[tuple[str, int]]
    """The block of each leaf's host links, with the table of the ports that reach it."""


def host_views(design: Design, only: Collection[str] | None = None) -> Iterator[HostView]:
    """Yield every host that has an Ethernet port in the GPU or front-end network, or `only` these."""
    networks = [
        network for network in design.networks.values() if network.routing and network.name in _FIRST_PORT_TABLE
    ]
    if not networks:
        return
    # There are two networks at most. The first is the large one, so its hosts are not all kept at once.
    in_second_network = {}
    if len(networks) > 1:
        in_second_network = {host.name: host for host in _hosts_in_network(design, networks[1], only)}
    for host in _hosts_in_network(design, networks[0], only):
        same_host = in_second_network.pop(host.name, None)
        if same_host:
            yield HostView(
                name=host.name,
                loopback=host.loopback or same_host.loopback,
                interfaces=host.interfaces + same_host.interfaces,
                frontend_ports=host.frontend_ports + same_host.frontend_ports,
            )
        else:
            yield host
    yield from in_second_network.values()


def plane_routes(design: Design) -> PlaneRoutes | None:
    """List which plane each leaf's hosts are in, if the GPU fabric is Ethernet and has several.

    Planes and rail networks share one pool, leaf by leaf, so no short list of prefixes tells them apart.
    """
    routing = design.gpu_network.routing
    if not routing or design.fabric.total_planes == 1:
        return None
    blocks = []
    for leaf in design.fabric.leaves:
        for block in routing.summaries[leaf.name]:
            blocks.append((block, _FIRST_PLANE_TABLE + leaf.plane))
    return PlaneRoutes(pool=str(design.spec.pools["host_links"]), blocks=blocks)


def _hosts_in_network(design: Design, network: Network, only: Collection[str] | None) -> Iterator[HostView]:
    """Yield each host with its ports in this network alone."""
    assert network.routing
    fabric = network.fabric
    rows = host_links(network, only)
    interfaces = _interfaces(design, network, rows)
    loopbacks = address_texts(network.routing.routers.loopback)
    port_counts = np.bincount(fabric.links.a[rows])
    for host in np.flatnonzero(port_counts).tolist():
        ports = list(islice(interfaces, port_counts[host]))
        frontend_ports = tuple(port.name for port in ports) if network.name == NetworkName.FRONTEND else ()
        yield HostView(fabric.names[host], loopbacks[host], ports, frontend_ports)


def _interfaces(design: Design, network: Network, rows: Ints) -> Iterator[NetplanInterface]:
    """Describe the host's end of each of these links, which come host by host."""
    assert network.routing
    fabric = network.fabric
    links = network.routing.links
    host = fabric.links.a[rows]
    leaf = fabric.links.b[rows]
    port_in_host = ordinals(host)
    ports_of_host = np.bincount(host)[host]
    loopback = network.routing.routers.loopback[host]
    has_loopback = loopback != 0

    # Hosts take turns in which front-end link they prefer, so that both leaves of a pair carry traffic.
    positions = np.array([device.position for device in fabric.devices])
    preferred_port = np.where(has_loopback, positions[host], 0)
    rank = (port_in_host - preferred_port) % ports_of_host

    unbound_table = np.full(len(rows), _MAIN_TABLE)
    if fabric.total_planes > 1:
        unbound_table = _FIRST_PLANE_TABLE + fabric.plane[leaf]

    port_names = np.array([port.name for port in fabric.ports], object)
    port_suffixes = ":" + port_names
    columns = {
        "name": port_names[fabric.links.a_port[rows]].tolist(),
        "peer": (pick(fabric.names, leaf) + port_suffixes[fabric.links.b_port[rows]]).tolist(),
        "address": address_texts(links.a_ip[rows]).tolist(),
        "gateway": address_texts(links.b_ip[rows]).tolist(),
        "mtu": links.a_mtu[rows].tolist(),
        "destinations": [_destinations(design, network)] * len(rows),
        "table": (_FIRST_PORT_TABLE[NetworkName(network.name)] + port_in_host).tolist(),
        "unbound_table": unbound_table.tolist(),
        "unbound_source": address_texts(np.where(has_loopback, loopback, links.a_ip[rows])).tolist(),
        "metric": (_FIRST_METRIC + rank).tolist(),
    }
    values = zip(*(columns[field] for field in NetplanInterface._fields), strict=True)
    # This is `NetplanInterface._make`, without a call into Python for each port.
    return map(tuple.__new__, repeat(NetplanInterface), values)


def _destinations(design: Design, network: Network) -> tuple[str, ...]:
    """List the prefixes that a host reaches through this network."""
    pools = design.spec.pools
    if network.name == NetworkName.FRONTEND:
        return str(pools["frontend.hosts"]), str(pools["frontend.host_links"]), "0.0.0.0/0"
    return (str(pools["host_links"]),)
