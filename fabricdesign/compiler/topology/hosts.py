"""Lists the hosts of each network, in the order in which they fill its leaves.

A server's DPU ports in the management network are those of its catalog entry, whatever `frontend.nic` is. A storage
node has one BMC.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.catalog import PortMode, Server
from fabricdesign.intent import FabricSpec
from fabricdesign.intent.spec import HostSpec
from fabricdesign.model import SERVER, Device, Fabric, Floor, Port, Sizing
from fabricdesign.nos import switch_nos


class Host(NamedTuple):
    """A device that hangs off the leaves, with its ports in one network."""

    device: Device
    ports: tuple[Port, ...]
    """They are ordered by rail, then plane. Hosts of one kind share one tuple."""
    hall: int | None = None
    """The hall whose leaves must serve it, from 0; None where any leaf may."""


class _NicPort(NamedTuple):
    """Which rail and plane a server's port serves, and where it is."""

    rail: int
    plane: int
    cage: int
    slot: int


def gpu_hosts(spec: FabricSpec) -> list[Host]:
    """Name the GPU servers, and give each its ports in the GPU fabric."""
    hosts = []
    kind = spec.host_at(0)
    ports = _gpu_server_ports(spec, kind)
    for position, name in enumerate(spec.server_names()):
        if spec.host_at(position) is not kind:
            kind = spec.host_at(position)
            ports = _gpu_server_ports(spec, kind)
        hosts.append(Host(Device(name=name, tier=SERVER, model=kind.server, position=position, nic=kind.nic), ports))
    return hosts


def _gpu_server_ports(spec: FabricSpec, host: HostSpec) -> tuple[Port, ...]:
    nic_ports = []
    for cage, rails_and_planes in enumerate(host.cages, 1):
        for slot, (rail, plane) in enumerate(rails_and_planes):
            nic_ports.append(_NicPort(rail, plane, cage, slot))
    nic_ports.sort()
    names = spec.names["interface"].make(
        len(nic_ports), rail=[port.rail for port in nic_ports], plane=[port.plane + 1 for port in nic_ports]
    )
    return tuple(Port(name, port.cage, port.slot, host.mode) for name, port in zip(names, nic_ports, strict=True))


def _consecutive_ports(names: Iterable[str], mode: PortMode) -> tuple[Port, ...]:
    """Make a port of each name, filling cages from the first."""
    return tuple(Port(name, *mode.place(ordinal), mode) for ordinal, name in enumerate(names))


def frontend_hosts(spec: FabricSpec, servers: Sequence[Device]) -> list[Host]:
    """List border routers and storage, and then the GPU servers, so that adding servers moves no other host."""
    hosts = []
    for group in spec.other_hosts:
        # A border router is the user's, so we don't know its ports' vendor.
        nic = None if group.role == "border" else spec.host.nic
        ports = _consecutive_ports(spec.names["interface"].make(group.links), spec.host.mode)
        for position, name in enumerate(spec.names[group.role].make(group.count)):
            device = Device(name=name, tier=SERVER, model=group.model, position=position, kind=group.role, nic=nic)
            hosts.append(Host(device, ports))
    server_links = spec.servers * spec.rails - sum(len(host.ports) for host in hosts)
    port_names = spec.names["interface"].make(server_links // len(servers))
    ports_by_mode: dict[PortMode, tuple[Port, ...]] = {}
    for server in servers:
        kind = spec.host_at(server.position)
        if kind.mode not in ports_by_mode:
            ports_by_mode[kind.mode] = _consecutive_ports(port_names, kind.mode)
        hosts.append(Host(replace(server, nic=kind.nic), ports_by_mode[kind.mode]))
    return hosts


def count_management_ports(sizings: Sequence[Sizing]) -> int:
    """Count the management ports of these networks' switches and hosts. The GPU fabric must come first."""
    gpu = sizings[0].spec
    server = gpu.host.server
    count = gpu.servers * len(server.management_ports)
    if server.rack:
        count += gpu.servers // server.rack.servers * server.rack.management_ports
    for sizing in sizings:
        count += sum(sizing.switches_by_tier)
        count += sum(group.count * len(group.model.management_ports) for group in sizing.spec.other_hosts)
    return count


def management_hosts(spec: FabricSpec, fabrics: Sequence[Fabric], floor: Floor) -> list[Host]:
    """List every device that has a management port. They go rack by rack, since a copper run ends at 100 m."""
    devices = {device.name: device for fabric in fabrics for device in fabric.devices}
    ports_by_names: dict[tuple[str, ...], tuple[Port, ...]] = {}
    host_models: dict[str, Server] = {}
    hosts = []
    for device in sorted(devices.values(), key=lambda device: _place_along_the_rows(floor, device)):
        port_names = _management_port_names(device)
        if not port_names:
            continue
        if port_names not in ports_by_names:
            ports_by_names[port_names] = _consecutive_ports(port_names, spec.host.mode)
        if device.tier != SERVER:
            # Here a switch is just a box with a port, so that nothing counts or configures it twice.
            model = device.model
            if model.id not in host_models:
                like_the_switch = {"id": model.id, "rack_units": model.rack_units}
                host_models[model.id] = spec.host.server.model_copy(update=like_the_switch)
            device = replace(device, tier=SERVER, model=host_models[model.id], nos="", plane=-1, pod=-1, kind="switch")
        hosts.append(Host(replace(device, nic=spec.host.nic), ports_by_names[port_names]))
    return hosts


def _place_along_the_rows(floor: Floor, device: Device) -> tuple[int, int, int]:
    """Order devices up one row and back down the next, and from the bottom of each rack."""
    rack = floor.rack_of(device.name)
    _, lowest_unit = floor.places[device.name]
    along_row = -rack.column if rack.row % 2 else rack.column
    return rack.row, along_row, lowest_unit


def _management_port_names(device: Device) -> tuple[str, ...]:
    model = device.model
    if not isinstance(model, Server):
        return (switch_nos(model, device.nos).management_port,)
    if model.rack and device.position % model.rack.servers == 0:
        # A factory rack's switch trays and power shelves are listed under its first server.
        rack_ports = (f"rack{number + 1}" for number in range(model.rack.management_ports))
        return (*model.management_ports, *rack_ports)
    return tuple(model.management_ports)
