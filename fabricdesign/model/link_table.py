"""The links of all a design's networks as one table, which is how exports, `diff` and `audit` see a cluster."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from fabricdesign.model.columns import Bools, ColumnTable, Ints
from fabricdesign.model.design import Design, Network
from fabricdesign.model.fabric import Device, Port
from fabricdesign.model.routing import LinkAddresses
from fabricdesign.model.texts import Texts, numerals, pick
from fabricdesign.records import dataclass

A_END = 0
"""The column of a link's end on the lower tier."""
B_END = 1
"""The column of a link's end on the upper tier."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkTable(ColumnTable):
    """A row for each link, network by network, in each network's own order.

    What belongs to a link's end has two columns, `A_END` and `B_END`.
    """

    networks: tuple[Network, ...]
    devices: tuple[Device, ...]
    """Every device once, as the first network that has it describes it. The GPU fabric's come first, in its order."""
    device_networks: tuple[Network, ...]
    """The first network that has each device. For a switch, that is the network in which it forwards."""
    ports: tuple[Port, ...]
    """The ports of all networks, one network's after another's."""

    network: Ints
    """Each link's index into `networks`."""
    network_row: Ints
    """Each link's row in its own network's tables."""
    speed_gbps: Ints
    prefix_length: Ints
    """The length of each link's IP prefix, or 0 on InfiniBand."""

    device: Ints
    """Each end's index into `devices`."""
    port: Ints
    """Each end's index into `ports`."""
    ip: Ints
    """Each end's IPv4 address, or 0 where it has none."""
    mtu: Ints
    """Each end's MTU in bytes, or 0 on InfiniBand."""

    def __len__(self) -> int:
        return len(self.network)

    @cached_property
    def network_name(self) -> Texts:
        """The name of each link's network."""
        return pick([network.name for network in self.networks], self.network)

    @cached_property
    def is_ethernet(self) -> Bools:
        """Whether each link is in an Ethernet network."""
        return np.array([network.fabric.protocol == "ethernet" for network in self.networks])[self.network]

    @cached_property
    def label(self) -> Texts:
        """The label on each link's cable."""
        return np.concatenate([network.cable_labels() for network in self.networks])

    @cached_property
    def device_name(self) -> Texts:
        """The name of each end's device."""
        return pick([device.name for device in self.devices], self.device)

    @cached_property
    def port_name(self) -> Texts:
        """The name of each end's port."""
        return pick([port.name for port in self.ports], self.port)

    @cached_property
    def panel_place(self) -> Texts:
        """Each end's patch panel and port, as in `R01-03 U48 R01-03-panel01 port 7`, or else an empty text."""
        places = []
        for network in self.networks:
            cables = network.cables
            texts = np.full(2 * len(cables.cable), "", object)
            ends = cables.end_panel_port > 0
            port = cables.end_panel_port[ends]
            last_port = port + np.tile(cables.cords(), 2)[ends] - 1
            ports = np.where(last_port > port, " ports " + numerals(port) + "-", " port ") + numerals(last_port)
            texts[ends] = pick([panel.place for panel in cables.panels], cables.end_panel[ends]) + ports
            places.append(texts.reshape(2, -1).T)
        return np.concatenate(places)

    @cached_property
    def cage(self) -> Ints:
        """Each end's cage, counted from 1 whatever the faceplate says."""
        return np.array([port.cage for port in self.ports], np.int64)[self.port]

    @cached_property
    def faceplate_number(self) -> Ints:
        """Each end's cage, as its device's faceplate numbers it."""
        # Each network has its own say: a switch is a host in the management network, and counts from 1 there.
        numbers = []
        for network in self.networks:
            fabric = network.fabric
            by_end = fabric.faceplate_numbers(fabric.end_device, fabric.port_cage[fabric.end_port])
            numbers.append(both_ends(*np.split(by_end, 2)))
        return np.concatenate(numbers)


def link_table(design: Design) -> LinkTable:
    """Join the links of all the design's networks."""
    networks = tuple(design.networks.values())
    device_index: dict[str, int] = {}
    devices: list[Device] = []
    device_networks: list[Network] = []
    ports: list[Port] = []
    end_devices = []
    end_ports = []
    for network in networks:
        fabric = network.fabric
        for device in fabric.devices:
            if device.name not in device_index:
                device_index[device.name] = len(devices)
                devices.append(device)
                device_networks.append(network)
        index_in_table = np.array([device_index[name] for name in fabric.names], np.int64)
        end_devices.append(index_in_table[both_ends(fabric.links.a, fabric.links.b)])
        end_ports.append(len(ports) + both_ends(fabric.links.a_port, fabric.links.b_port))
        ports += fabric.ports

    link_counts = [len(network.fabric.links) for network in networks]
    addresses = [_link_addresses(network) for network in networks]
    return LinkTable(
        networks=networks,
        devices=tuple(devices),
        device_networks=tuple(device_networks),
        ports=tuple(ports),
        network=np.repeat(np.arange(len(networks)), link_counts),
        network_row=np.concatenate([np.arange(count) for count in link_counts]),
        speed_gbps=np.concatenate([network.fabric.links.speed_gbps for network in networks]),
        prefix_length=np.concatenate([links.prefix_length for links in addresses]),
        device=np.concatenate(end_devices),
        port=np.concatenate(end_ports),
        ip=np.concatenate([both_ends(links.a_ip, links.b_ip) for links in addresses]),
        mtu=np.concatenate([both_ends(links.a_mtu, links.b_mtu) for links in addresses]),
    )


def both_ends(a_end: Ints, b_end: Ints) -> Ints:
    """Set two columns of a network side by side, as a `LinkTable` holds what belongs to a link's ends."""
    return np.stack([a_end, b_end], axis=1)


def _link_addresses(network: Network) -> LinkAddresses:
    """Return the network's link addresses, or zeros where it has no IP routing."""
    if network.routing:
        return network.routing.links
    zeros = np.zeros(len(network.fabric.links), np.int64)
    return LinkAddresses(a_ip=zeros, b_ip=zeros, a_mtu=zeros, b_mtu=zeros, prefix_length=zeros)
