"""VRFs, prefixes and IP addresses."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import IPv4Interface
from typing import NamedTuple

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, Node
from fabricdesign.exports.files import ExportItems
from fabricdesign.exports.netbox.batches import batches, row_batches
from fabricdesign.model import Bools, Ints, Network, ip_text
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.link_table import A_END, B_END, LinkTable
from fabricdesign.model.texts import LinePiece
from fabricdesign.records import dataclass

_HOST_LOOPBACK = "lo"
_POINT_TO_POINT_LENGTH = 31
_GLOBAL_TABLE = ""
"""An address with no VRF is in NetBox's global table."""
_FLAGS = ("is_primary", "is_oob")
_FLAGS_BY_FILE = {
    "14-ip-addresses": (),
    "15-ip-addresses": ("is_primary",),
    "16-ip-addresses": ("is_oob",),
    "17-ip-addresses": _FLAGS,
}


@dataclass(frozen=True, kw_only=True)
class VirtualInterface:
    """A loopback, or the interface on which a management leaf is its hosts' gateway."""

    node: Node
    name: str
    address: str
    """The address with its prefix length."""
    vrf: str
    is_loopback: bool


class _NetboxVrf(NamedTuple):
    """A row of the VRFs' file. The fields are its columns."""

    name: str
    tenant: str
    description: str


class _NetboxPrefix(NamedTuple):
    """A row of the prefixes' file. The fields are its columns."""

    prefix: str
    status: str
    mark_utilized: str
    description: str


class _NetboxAddress(NamedTuple):
    """An address that has a role or a flag. The fields are its columns."""

    address: str
    status: str
    vrf: str
    device: str
    interface: str
    role: str
    is_primary: bool
    is_oob: bool


def address_files(cluster: Cluster) -> ExportItems:
    """Write files 11 to 17. The many link addresses have a file apart from the few that need more columns."""
    yield from row_batches("11-vrfs", ",".join(_NetboxVrf._fields), _vrfs(cluster))
    yield from row_batches("12-prefixes", ",".join(_NetboxPrefix._fields), _prefixes(cluster))
    yield from batches("13-ip-addresses", "address,status,vrf,device,interface", *_point_to_point_addresses(cluster))
    other_addresses = [*_management_addresses(cluster), *_virtual_addresses(cluster)]
    yield from _files_by_flags(other_addresses)


def _files_by_flags(addresses: list[_NetboxAddress]) -> ExportItems:
    """Write a file for each combination of flags, with columns for the true ones alone.

    In NetBox 4.4.10, for one, a false or empty flag clears the address that another row gave the same device.
    """
    columns = [name for name in _NetboxAddress._fields if name not in _FLAGS]
    for name, flags in _FLAGS_BY_FILE.items():
        rows = [
            (*address[: len(columns)], *["true"] * len(flags))
            for address in addresses
            if flags == tuple(flag for flag in _FLAGS if getattr(address, flag))
        ]
        yield from row_batches(name, ",".join([*columns, *flags]), rows)


def virtual_interfaces(cluster: Cluster) -> Iterator[VirtualInterface]:
    """Yield all loopbacks and then all gateway interfaces, under the names that they have in the configs."""
    host_vrf = _GLOBAL_TABLE
    if frontend := cluster.design.networks.get(NetworkName.FRONTEND):
        host_vrf = _vrf_names(cluster, frontend)[0]
    for node in cluster.nodes:
        if not node.loopback:
            continue
        if node.is_switch:
            name = node.nos.loopback_interface
            vrf = _GLOBAL_TABLE
        else:
            name = _HOST_LOOPBACK
            vrf = host_vrf
        yield VirtualInterface(node=node, name=name, address=f"{node.loopback}/32", vrf=vrf, is_loopback=True)
    for leaf, gateway in _gateway_by_leaf(cluster.links).items():
        node = cluster.nodes[leaf]
        name = node.nos.gateway_interface
        yield VirtualInterface(node=node, name=name, address=str(gateway), vrf=_GLOBAL_TABLE, is_loopback=False)


def _is_in_shared_subnet(links: LinkTable) -> Bools:
    """Mark the links whose hosts share a subnet, as those of a management leaf do."""
    return links.prefix_length < _POINT_TO_POINT_LENGTH


def _gateway_by_leaf(links: LinkTable) -> dict[int, IPv4Interface]:
    """Find each management leaf's address among its hosts, by the leaf's index into the cluster's nodes."""
    rows = _is_in_shared_subnet(links) & (links.ip[:, B_END] > 0)
    leaves = links.device[rows, B_END].tolist()
    addresses = zip(links.ip[rows, B_END].tolist(), links.prefix_length[rows].tolist(), strict=True)
    address_by_leaf = dict(zip(leaves, addresses, strict=True))
    return {leaf: IPv4Interface(address) for leaf, address in address_by_leaf.items()}


def _vrf_names(cluster: Cluster, network: Network) -> list[str]:
    """Name the VRF of each of a network's tenants.

    NetBox finds a VRF by its name, which a GPU tenant called `frontend` would otherwise share with the front end.
    """
    if not network.routing:
        return []
    names = [tenant.vrf for tenant in network.routing.tenants]
    if network.name == NetworkName.GPU:
        return names
    taken = _vrf_names(cluster, cluster.design.gpu_network)
    return [f"{name} ({network.name} network)" if name in taken else name for name in names]


def _vrfs(cluster: Cluster) -> Iterator[_NetboxVrf]:
    exported_tenants = {node.tenant for node in cluster.nodes}
    for network in cluster.networks:
        if not network.routing:
            continue
        for tenant, name in zip(network.routing.tenants, _vrf_names(cluster, network), strict=True):
            is_exported = network.name == NetworkName.GPU and tenant.name in exported_tenants
            yield _NetboxVrf(
                name=name,
                tenant=tenant.name if is_exported else "",
                description=f"VNI {tenant.vni} with route target {tenant.route_target}",
            )


def _prefixes(cluster: Cluster) -> list[_NetboxPrefix]:
    """List the address pools, each leaf's blocks of host links, and the management subnets."""
    prefixes = {str(pool): _container(str(pool), name) for name, pool in cluster.design.spec.pools.items()}
    for network in cluster.networks:
        if not network.routing:
            continue
        for leaf_name, blocks in network.routing.summaries.items():
            for block in blocks:
                prefixes.setdefault(block, _container(block, f"Hosts of {leaf_name}"))
    for leaf, gateway in _gateway_by_leaf(cluster.links).items():
        subnet = str(gateway.network)
        description = f"Hosts of {cluster.nodes[leaf].name}"
        prefixes[subnet] = _NetboxPrefix(prefix=subnet, status="active", mark_utilized="false", description=description)
    return list(prefixes.values())


def _container(prefix: str, description: str) -> _NetboxPrefix:
    """Make a container, the only prefix that can span VRFs. It counts as full: its unused addresses belong to ports."""
    return _NetboxPrefix(prefix=prefix, status="container", mark_utilized="true", description=description)


def _link_vrfs(cluster: Cluster) -> tuple[list[str], Ints]:
    """List the names of all VRFs, and each link's index into them. A link is in the VRF of its host's tenant."""
    names = [_GLOBAL_TABLE]
    vrfs_by_network = []
    for network in cluster.networks:
        lower_ends = network.fabric.links.a
        if network.routing:
            tenant = network.routing.routers.tenant[lower_ends]
            vrfs_by_network.append(np.where(tenant < 0, 0, len(names) + tenant))
        else:
            vrfs_by_network.append(np.zeros_like(lower_ends))
        names += _vrf_names(cluster, network)
    return names, np.concatenate(vrfs_by_network)


def _point_to_point_addresses(cluster: Cluster) -> tuple[LinePiece, ...]:
    """Write the pieces of a line for each numbered end of a point-to-point link."""
    links = cluster.links
    link, end = np.nonzero((links.ip > 0) & ~_is_in_shared_subnet(links)[:, None])
    ip = links.ip[link, end]
    vrf_names, vrf_of_link = _link_vrfs(cluster)
    # Formatting each address is slow, so each /24 is formatted once, and the last octet comes from a list.
    samples, block_of_address = distinct_rows(ip >> 8)
    first_octets = [ip_text(block << 8).removesuffix("0") for block in (ip[samples] >> 8).tolist()]
    return (
        CodedTexts.picked(first_octets, block_of_address),
        CodedTexts.picked([str(octet) for octet in range(256)], ip & 255),
        CodedTexts.picked([f"/{length},reserved," for length in range(33)], links.prefix_length[link]),
        CodedTexts.picked([f"{name}," for name in vrf_names], vrf_of_link[link]),
        links.device_name[link, end],
        ",",
        links.port_name[link, end],
        "\n",
    )


def _management_addresses(cluster: Cluster) -> Iterator[_NetboxAddress]:
    """Yield the address of each host port in the management network."""
    links = cluster.links
    for link in np.flatnonzero(_is_in_shared_subnet(links) & (links.ip[:, A_END] > 0)).tolist():
        node = cluster.nodes[links.device[link, A_END]]
        address = ip_text(int(links.ip[link, A_END]))
        yield _NetboxAddress(
            address=f"{address}/{links.prefix_length[link]}",
            status="reserved",
            vrf=_GLOBAL_TABLE,
            device=node.name,
            interface=links.port_name[link, A_END],
            role="",
            is_primary=address == node.login_address,
            is_oob=address == node.management_address,
        )


def _virtual_addresses(cluster: Cluster) -> Iterator[_NetboxAddress]:
    for interface in virtual_interfaces(cluster):
        yield _NetboxAddress(
            address=interface.address,
            status="reserved",
            vrf=interface.vrf,
            device=interface.node.name,
            interface=interface.name,
            role="loopback" if interface.is_loopback else "",
            is_primary=interface.address == f"{interface.node.login_address}/32",
            is_oob=False,
        )
