"""What hangs off each network's leaves, in the order in which it fills them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from fabricdesign.catalog import PortMode, Server
from fabricdesign.catalog.port_names import management_port_name
from fabricdesign.intent import FabricSpec
from fabricdesign.model import SERVER, Device, Fabric, Floor, Port, Sizing


class Host(NamedTuple):
    device: Device
    ports: tuple[Port, ...]
    """By rail, then plane."""


def gpu_hosts(spec: FabricSpec) -> list[Host]:
    places = sorted(
        (*port, cage, slot) for cage, ports in enumerate(spec.host.cages, 1) for slot, port in enumerate(ports)
    )
    fields = {"rail": [place[0] for place in places], "plane": [place[1] + 1 for place in places]}
    names = spec.names["interface"].make(len(places), **fields)
    ports = tuple(
        Port(name, cage, slot, spec.host.mode) for name, (_, _, cage, slot) in zip(names, places, strict=True)
    )
    racks = [position // spec.servers_per_rack + 1 for position in range(spec.servers)]
    servers = enumerate(spec.names["server"].make(spec.servers, rack=racks))
    return [Host(Device(name, SERVER, spec.host.server, position), ports) for position, name in servers]


def _ports(names: Iterable[str], mode: PortMode) -> tuple[Port, ...]:
    return tuple(Port(name, *mode.place(ordinal), mode) for ordinal, name in enumerate(names))


def frontend_hosts(spec: FabricSpec, servers: Sequence[Device]) -> list[Host]:
    """Border routers and storage come first, so that more servers move none of them."""
    hosts = []
    for group in spec.other_hosts:
        ports = _ports(spec.names["interface"].make(group.links), spec.host.mode)
        names = enumerate(spec.names[group.role].make(group.count))
        hosts += [Host(Device(name, SERVER, group.model, i, kind=group.role), ports) for i, name in names]
    links = (spec.servers * spec.rails - sum(len(host.ports) for host in hosts)) // len(servers)
    ports = _ports(spec.names["interface"].make(links), spec.host.mode)
    return hosts + [Host(server, ports) for server in servers]


def management_ports(sizings: Sequence[Sizing]) -> int:
    """How many these networks have: one for each switch, and those of their hosts."""
    gpu, server = sizings[0].spec, sizings[0].spec.host.server
    count = gpu.servers * len(server.management_ports)
    count += gpu.servers // server.rack.servers * server.rack.management_ports if server.rack else 0
    for sizing in sizings:
        count += sum(sizing.totals()[tier] for tier in ("leaves", "spines", "cores"))
        count += sum(group.count * len(group.model.management_ports) for group in sizing.spec.other_hosts)
    return count


def _management_port_names(device: Device) -> tuple[str, ...]:
    model = device.model
    if not isinstance(model, Server):
        return (management_port_name(device.nos),)
    # A factory rack's switch trays and power shelves are listed under its first server.
    extra = model.rack.management_ports if model.rack and device.position % model.rack.servers == 0 else 0
    return (*model.management_ports, *(f"rack{number + 1}" for number in range(extra)))


def management_hosts(spec: FabricSpec, fabrics: Sequence[Fabric], floor: Floor) -> Iterator[Host]:
    """Rack by rack along the snake of the rows, since a copper run ends at 100 m."""

    def along_the_rows(device: Device) -> tuple[int, int, int]:
        rack = floor.rack_of(device.name)
        return rack.row, -rack.column if rack.row % 2 else rack.column, floor.places[device.name][1]

    ports = cache(lambda names: _ports(names, spec.host.mode))
    as_host: dict[str, Server] = {}
    for device in sorted({d.name: d for fabric in fabrics for d in fabric.devices}.values(), key=along_the_rows):
        names, model = _management_port_names(device), device.model
        if device.tier != SERVER:
            # Here a switch is just a box with a port, so that nothing counts or configures it twice.
            if model.id not in as_host:
                as_host[model.id] = spec.host.server.model_copy(update={"id": model.id, "rack_units": model.rack_units})
            device = replace(device, tier=SERVER, model=as_host[model.id], nos="", plane=-1, pod=-1, kind="switch")
        if names:
            yield Host(device, ports(names))
