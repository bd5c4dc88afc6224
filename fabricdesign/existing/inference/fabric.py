"""Builds the `Fabric` that analysis reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from fabricdesign.catalog import PortMode, Server, Switch
from fabricdesign.catalog.parts import Cage, Protocol
from fabricdesign.existing.inference.graph import natural
from fabricdesign.existing.inference.rails import Rails
from fabricdesign.existing.inference.servers import Servers
from fabricdesign.existing.inference.tiers import Tiers
from fabricdesign.model import CORE, SERVER, Device, Endpoints, Fabric, Links, Port
from fabricdesign.model.discovered import ObservedLink

# Cabling names no hardware. These have no figures at all, so that nothing can report one by mistake.
_SERVER = Server.model_construct(id="unknown-server")
_SWITCH = Switch.model_construct(id="unknown-switch")
_MODE = PortMode(cast(Cage, None), 1, 0)


def assemble(
    protocol: Protocol,
    servers: Servers,
    rails: Rails,
    tiers: Tiers,
    island_of: Mapping[str, int],
    uplinks: Sequence[ObservedLink],
) -> tuple[Fabric, bool]:
    """And whether every link has a speed. If not, each counts as 1, so that capacities are numbers of links."""
    numbers = {own: number for number, own in enumerate(dict.fromkeys([*rails.island, *island_of.values()]))}
    devices = [Device(name, SERVER, _SERVER, position) for position, name in enumerate(servers.slots)]
    pods: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for tier in range(SERVER + 1, CORE + 1):
        for position, name in enumerate(sorted((s for s in island_of if tiers.tier[s] == tier), key=natural)):
            island = numbers[island_of[name]]
            pod = -1 if tier == CORE else pods[island].setdefault(tiers.pod[name], len(pods[island]))
            devices.append(Device(name, tier, _SWITCH, position, "", island, pod))
    index, count = {device.name: number for number, device in enumerate(devices)}, len(servers.slots)
    endpoints = Endpoints(
        np.repeat(np.arange(count), len(rails.rail)),
        np.tile(rails.rail, count),
        np.tile([numbers[island] for island in rails.island], count),
    )
    slots = (link for own in servers.slots.values() for link in own)
    rows = [(link, endpoint) for endpoint, link in enumerate(slots) if link]
    rows += [(link, -1) for link in sorted(uplinks, key=lambda own: tuple(map(natural, (*own.a, *own.b))))]
    has_speeds, ports = all(link.speed_gbps for link, _ in rows), dict[str, int]()
    columns = [
        (
            index[link.a.device],
            ports.setdefault(link.a.port, len(ports)),
            index[link.b.device],
            ports.setdefault(link.b.port, len(ports)),
            link.speed_gbps if has_speeds else 1,
            endpoint,
        )
        for link, endpoint in rows
    ]
    faceplate = tuple(Port(name, number + 1, 0, _MODE) for name, number in ports.items())
    links = Links(*np.array(columns, np.int64).T.copy())
    return Fabric(protocol, tuple(devices), faceplate, endpoints, links), has_speeds
