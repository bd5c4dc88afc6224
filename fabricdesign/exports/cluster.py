"""All networks as one set of devices and links, which is how other tools see a cluster."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.locality import Level, levels
from fabricdesign.model import SERVER, Bools, Design, Device, Ints, Network, Rack, ip_text
from fabricdesign.model.columns import ColumnTable
from fabricdesign.model.texts import Texts, pick


class ExportFile(NamedTuple):
    path: str
    text: str


class Refusal(NamedTuple):
    name: str
    reason: str


Output = Iterator[ExportFile | Refusal]


@dataclass(slots=True)
class Node:
    device: Device
    network: Network
    """The first that has it: a switch's own."""
    rack: Rack
    unit: int
    tenant: str = ""
    """A GPU server's, where the intent names tenants."""
    asn: int = 0
    loopback: str = ""
    """Also a front-end host's own address."""
    management: str = ""
    """The address of a switch's management port, or of a server's BMC."""

    @property
    def name(self) -> str:
        return self.device.name

    @property
    def is_switch(self) -> bool:
        return self.device.tier != SERVER

    @property
    def role(self) -> str:
        return f"{self.network.name}-{self.device.role}" if self.is_switch else self.device.role

    @property
    def login(self) -> str:
        """Where its OS answers, if the design says. A BMC is another computer."""
        if self.is_switch and self.network.name != NetworkName.MANAGEMENT:
            return self.management
        return self.loopback


@dataclass(frozen=True, eq=False)
class Wires(ColumnTable):
    """A row for each link, network by network."""

    network: Ints
    prefix_length: Ints
    node: Ints
    """This and the rest have two columns: the lower tier's end, and the other."""
    port: Ints
    """Into the cluster's `port_names`."""
    ip: Ints
    mtu: Ints


@dataclass(frozen=True, eq=False)
class Cluster:
    design: Design
    nodes: list[Node]
    port_names: list[str]
    wires: Wires

    @property
    def networks(self) -> list[Network]:
        return list(self.design.networks.values())

    @cached_property
    def end_names(self) -> Texts:
        return pick([node.name for node in self.nodes], self.wires.node)

    @cached_property
    def end_ports(self) -> Texts:
        return pick(self.port_names, self.wires.port)

    @cached_property
    def ethernet(self) -> Bools:
        """For each link."""
        return np.array([network.fabric.protocol == "ethernet" for network in self.networks])[self.wires.network]

    @cached_property
    def servers(self) -> list[Node]:
        """Those with GPUs, in the order of `levels`."""
        return [self.nodes[index] for index in self.design.fabric.gpu_servers.tolist()]

    @cached_property
    def levels(self) -> list[Level]:
        return levels(self.design.fabric)

    @cached_property
    def scale_up_racks(self) -> dict[str, list[int]]:
        """Each rack that is one scale-up domain, with its indexes into `servers`."""
        racks: dict[str, list[int]] = {}
        for index, node in enumerate(self.servers if self.design.spec.fabric.host.server.rack else ()):
            racks.setdefault(node.rack.name, []).append(index)
        return racks

    def infiniband_refusals(self, reason: str) -> Iterator[Refusal]:
        """Every InfiniBand link ends on one of these switches."""
        for node in self.nodes:
            if node.is_switch and node.network.fabric.protocol == "infiniband":
                yield Refusal(node.name, f"its InfiniBand links are left out: {reason}")


def _nodes(design: Design) -> dict[str, Node]:
    floor, spec = design.floor, design.spec
    nodes: dict[str, Node] = {}
    for network in design.networks.values():
        fabric, routing = network.fabric, network.routing
        for device in fabric.devices:
            if device.name not in nodes:
                rack, unit = floor.places[device.name]
                nodes[device.name] = node = Node(device, network, floor.racks[rack], unit)
                if device.role == "server" and design.intent.tenants:
                    node.tenant = spec.tenants[spec.tenant_by_server[device.position]].name
        if not routing:
            continue
        for index in np.flatnonzero(routing.routers.loopback).tolist():
            node = nodes[fabric.names[index]]
            node.asn, node.loopback = int(routing.routers.asn[index]), ip_text(int(routing.routers.loopback[index]))
        if network.name == NetworkName.MANAGEMENT:
            # A host's first port is its BMC.
            rows = np.flatnonzero(fabric.link_tier == SERVER)
            rows = rows[np.argsort(-fabric.port_cage[fabric.links.a_port[rows]], kind="stable")]
            for host, ip in zip(fabric.links.a[rows].tolist(), routing.links.a_ip[rows].tolist(), strict=True):
                nodes[fabric.names[host]].management = ip_text(ip)
    return nodes


def _wires(number: int, network: Network, nodes: dict[str, int], ports: dict[str, int]) -> tuple[Ints, ...]:
    fabric, count = network.fabric, len(network.fabric.links)
    node = np.array([nodes[name] for name in fabric.names])[fabric.end_device]
    port = np.array([ports.setdefault(port.name, len(ports)) for port in fabric.ports])[fabric.end_port]
    ip, mtu, length = np.zeros(2 * count, np.int64), np.zeros(2 * count, np.int64), np.zeros(count, np.int64)
    if network.routing:
        links = network.routing.links
        ip, mtu = np.concatenate([links.a_ip, links.b_ip]), np.concatenate([links.a_mtu, links.b_mtu])
        length = links.prefix_length
    return np.full(count, number), length, *(end.reshape(2, -1).T for end in (node, port, ip, mtu))


def whole_cluster(design: Design) -> Cluster:
    nodes, networks = _nodes(design), list(design.networks.values())
    numbers = {name: number for number, name in enumerate(nodes)}
    ports: dict[str, int] = {}
    each = [_wires(number, network, numbers, ports) for number, network in enumerate(networks)]
    wires = Wires(*map(np.concatenate, zip(*each, strict=True)))
    return Cluster(design, list(nodes.values()), list(ports), wires)
