"""A design as other tools see it: one list of nodes and one table of links, over all networks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from fabricdesign.catalog import Server, Switch
from fabricdesign.catalog.parts.servers import FactoryRack
from fabricdesign.enums import NetworkName
from fabricdesign.exports.files import Refusal
from fabricdesign.exports.locality import ServerGroups, server_groups_by_tier
from fabricdesign.model import SERVER, Design, Device, Fabric, Network, Rack, RoutingPlan, ip_text
from fabricdesign.model.link_table import LinkTable, link_table
from fabricdesign.nos import NosFacts, switch_nos
from fabricdesign.records import dataclass


@dataclass(slots=True, kw_only=True)
class Node:
    """A device, with what all networks together say of it."""

    device: Device
    network: Network
    """The first network that has the device. For a switch, that is the network in which it forwards."""
    rack: Rack
    rack_unit: int
    tenant: str = ""
    """The tenant of a GPU server, where the intent names tenants."""
    asn: int = 0
    loopback: str = ""
    """A switch's loopback address, or a front-end host's own address."""
    management_address: str = ""
    """The address of a switch's management port, or of a server's BMC."""

    @property
    def name(self) -> str:
        return self.device.name

    @property
    def is_switch(self) -> bool:
        return self.device.tier != SERVER

    @property
    def nos(self) -> NosFacts:
        """The facts about a switch's OS. A host has none."""
        assert isinstance(self.device.model, Switch)
        return switch_nos(self.device.model, self.device.nos)

    @property
    def factory_rack(self) -> FactoryRack | None:
        """The rack-scale system of which a server is one tray, if it is one."""
        model = self.device.model
        return model.rack if isinstance(model, Server) else None

    @property
    def is_managed_out_of_band(self) -> bool:
        """Whether this is a switch that is reached by its management port. Management switches are reached in band."""
        return self.is_switch and self.network.name != NetworkName.MANAGEMENT

    @property
    def role(self) -> str:
        """The device's role, which for a switch starts with its network, as in `frontend-leaf`."""
        if self.is_switch:
            return f"{self.network.name}-{self.device.role}"
        return self.device.role

    @property
    def login_address(self) -> str:
        """The address at which the device's OS answers, if the design has one. A BMC is another computer."""
        if self.is_managed_out_of_band:
            return self.management_address
        return self.loopback


@dataclass(frozen=True, eq=False, kw_only=True)
class Cluster:
    """What every export reads."""

    design: Design
    nodes: list[Node]
    """A node for each of `links.devices`, in the same order."""
    links: LinkTable

    @property
    def networks(self) -> tuple[Network, ...]:
        return self.links.networks

    @cached_property
    def servers(self) -> list[Node]:
        """The GPU servers, in the order in which `server_groups` numbers them."""
        return [self.nodes[index] for index in self.design.fabric.gpu_servers.tolist()]

    @cached_property
    def server_groups(self) -> list[ServerGroups]:
        """How each tier groups the GPU servers, from the leaves up."""
        return server_groups_by_tier(self.design.fabric)

    @cached_property
    def scale_up_racks(self) -> dict[str, list[int]]:
        """The racks that are one scale-up domain each, by name, with their indexes into `servers`."""
        racks: dict[str, list[int]] = {}
        for index, node in enumerate(self.servers):
            if node.factory_rack:
                racks.setdefault(node.rack.name, []).append(index)
        return racks

    def infiniband_refusals(self, reason: str) -> Iterator[Refusal]:
        """Refuse all InfiniBand links, by naming the switches on which they end."""
        for node in self.nodes:
            if node.is_switch and node.network.fabric.protocol == "infiniband":
                yield Refusal(node.name, f"its InfiniBand links are left out: {reason}")


def whole_cluster(design: Design) -> Cluster:
    """Gather the devices, addresses and links of all the design's networks."""
    links = link_table(design)
    nodes = {
        device.name: _unaddressed_node(design, device, network)
        for device, network in zip(links.devices, links.device_networks, strict=True)
    }
    for network in links.networks:
        if not network.routing:
            continue
        _add_loopbacks(nodes, network.fabric, network.routing)
        if network.name == NetworkName.MANAGEMENT:
            _add_management_addresses(nodes, network.fabric, network.routing)
    return Cluster(design=design, nodes=list(nodes.values()), links=links)


def _unaddressed_node(design: Design, device: Device, network: Network) -> Node:
    rack_index, rack_unit = design.floor.places[device.name]
    tenant = ""
    if device.role == "server" and design.intent.tenants:
        tenant = design.spec.tenants[design.spec.tenant_by_server[device.position]].name
    return Node(device=device, network=network, rack=design.floor.racks[rack_index], rack_unit=rack_unit, tenant=tenant)


def _add_loopbacks(nodes: Mapping[str, Node], fabric: Fabric, routing: RoutingPlan) -> None:
    routers = routing.routers
    for index in np.flatnonzero(routers.loopback).tolist():
        node = nodes[fabric.names[index]]
        node.asn = int(routers.asn[index])
        node.loopback = ip_text(int(routers.loopback[index]))


def _add_management_addresses(nodes: Mapping[str, Node], fabric: Fabric, routing: RoutingPlan) -> None:
    """Give each host of the management network the address of its first port, which on a server is the BMC."""
    host_links = np.flatnonzero(fabric.link_tier == SERVER)
    # The links go from the last cage to the first, so that the first cage's address is the one that stays.
    cages = fabric.port_cage[fabric.links.a_port[host_links]]
    host_links = host_links[np.argsort(-cages, kind="stable")]
    hosts = fabric.links.a[host_links].tolist()
    addresses = routing.links.a_ip[host_links].tolist()
    for host, address in zip(hosts, addresses, strict=True):
        nodes[fabric.names[host]].management_address = ip_text(address)
