"""VRFs, prefixes and IP addresses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, Node, Output
from fabricdesign.exports.netbox.batches import batches, row_batches
from fabricdesign.model import Ints, Network, ip_text
from fabricdesign.model.texts import Texts, cells, pick

_LOOPBACKS = {
    "sonic": "Loopback0",
    "broadcom-sonic": "Loopback0",
    "eos": "Loopback0",
    "junos": "lo0",
    "nxos": "loopback0",
}
_GATEWAYS = {"sonic": "Vlan100", "eos": "Vlan10", "junos": "irb.10", "cumulus": "vlan10", "frr": "br0"}
"""As in the configs."""
_HEADER = "address,status,vrf,device,interface"


class VirtualAddress(NamedTuple):
    node: Node
    interface: str
    address: str
    vrf: str
    is_loopback: bool


def _shared_subnets(cluster: Cluster) -> dict[int, tuple[int, int]]:
    """Each management leaf's address among its hosts, and the prefix length."""
    wires = cluster.wires
    rows = (wires.ip[:, 1] > 0) & (wires.prefix_length < 31)
    addresses = zip(wires.ip[rows, 1].tolist(), wires.prefix_length[rows].tolist(), strict=True)
    return dict(zip(wires.node[rows, 1].tolist(), addresses, strict=True))


def _vrf_names(cluster: Cluster, network: Network) -> list[str]:
    """NetBox finds a VRF by its name, which a tenant called `frontend` shares with the front end."""
    names = [tenant.vrf for tenant in network.routing.tenants] if network.routing else []
    taken = [] if network.name == NetworkName.GPU else _vrf_names(cluster, cluster.design.gpu_network)
    return [f"{name} ({network.name} network)" if name in taken else name for name in names]


def virtual_addresses(cluster: Cluster) -> Iterator[VirtualAddress]:
    frontend = cluster.design.networks.get(NetworkName.FRONTEND)
    host_vrf = _vrf_names(cluster, frontend)[0] if frontend else ""
    for node in cluster.nodes:
        if node.loopback:
            interface, vrf = _LOOPBACKS.get(node.device.nos, "lo"), "" if node.is_switch else host_vrf
            yield VirtualAddress(node, interface, f"{node.loopback}/32", vrf, True)
    for index, (ip, length) in _shared_subnets(cluster).items():
        node = cluster.nodes[index]
        yield VirtualAddress(node, _GATEWAYS.get(node.device.nos, "gateway"), f"{ip_text(ip)}/{length}", "", False)


def _vrfs(cluster: Cluster) -> Iterator[tuple[str, str, str]]:
    named = {node.tenant for node in cluster.nodes}
    for network in cluster.networks:
        for tenant, name in zip(
            network.routing.tenants if network.routing else (), _vrf_names(cluster, network), strict=True
        ):
            owner = tenant.name if network.name == NetworkName.GPU and tenant.name in named else ""
            yield name, owner, f"VNI {tenant.vni} with route target {tenant.route_target}"


def _prefixes(cluster: Cluster) -> Iterator[tuple[str, str, str, str]]:
    """A leaf's block spans VRFs, which only a container in the global table does. Unused addresses belong to ports."""
    found = {str(pool): ("container", "true", name) for name, pool in cluster.design.spec.pools.items()}
    for network in cluster.networks:
        for leaf, blocks in network.routing.summaries.items() if network.routing else ():
            found |= {block: ("container", "true", f"Hosts of {leaf}") for block in blocks if block not in found}
    for index, (ip, length) in _shared_subnets(cluster).items():
        subnet = f"{ip_text(ip >> 32 - length << 32 - length)}/{length}"
        found[subnet] = ("active", "false", f"Hosts of {cluster.nodes[index].name}")
    return ((prefix, *rest) for prefix, rest in found.items())


def _link_vrfs(cluster: Cluster) -> tuple[list[str], Ints]:
    """Their names, and each link's. The first is the global table."""
    names, columns = [""], []
    for network in cluster.networks:
        lower, routing = network.fabric.links.a, network.routing
        tenant = routing.routers.tenant[lower] if routing else np.full(len(lower), -1)
        columns.append(np.where(tenant < 0, 0, tenant + len(names)))
        names += _vrf_names(cluster, network)
    return names, np.concatenate(columns)


def _link_addresses(cluster: Cluster, link: Ints, side: Ints) -> Texts:
    ip, (vrfs, vrf) = cluster.wires.ip[link, side], _link_vrfs(cluster)
    blocks, block = np.unique(ip >> 8, return_inverse=True)
    return cells(
        pick([ip_text(first << 8)[:-1] for first in blocks.tolist()], block),
        pick([str(last) for last in range(256)], ip & 255),
        pick([f"/{length},reserved," for length in range(33)], cluster.wires.prefix_length[link]),
        pick([f"{name}," for name in vrfs], vrf[link]),
        *(cluster.end_names[link, side], ",", cluster.end_ports[link, side], "\n"),
    )


def address_files(cluster: Cluster) -> Output:
    yield from row_batches("11-vrfs", "name,tenant,description", _vrfs(cluster))
    yield from row_batches("12-prefixes", "prefix,status,mark_utilized,description", _prefixes(cluster))
    wires, nodes = cluster.wires, cluster.nodes
    shared = wires.prefix_length < 31
    link, side = np.nonzero((wires.ip > 0) & ~shared[:, None])
    yield from batches("13-ip-addresses", _HEADER, _link_addresses(cluster, link, side))

    # The few addresses that need more columns.
    rows = []
    for row in np.flatnonzero(shared & (wires.ip[:, 0] > 0)).tolist():
        node, ip = nodes[wires.node[row, 0]], ip_text(int(wires.ip[row, 0]))
        address, port = f"{ip}/{wires.prefix_length[row]}", cluster.end_ports[row, 0]
        rows.append((address, "", node.name, port, "", ip == node.login, ip == node.management))
    for own in virtual_addresses(cluster):
        role, is_login = "loopback" * own.is_loopback, own.address == f"{own.node.login}/32"
        rows.append((own.address, own.vrf, own.node.name, own.interface, role, is_login, False))
    flagged = (
        (address, "reserved", *place, str(primary).lower(), str(oob).lower()) for address, *place, primary, oob in rows
    )
    yield from row_batches("14-ip-addresses", f"{_HEADER},role,is_primary,is_oob", flagged)
