"""One network as devices and links. Analysis reads this, and never the intent's formulas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from fabricdesign.catalog import PortMode, Server, Switch
from fabricdesign.catalog.parts import Protocol
from fabricdesign.errors import InputError
from fabricdesign.model.columns import Bools, ColumnTable, Floats, Ints, distinct_rows, take

if TYPE_CHECKING:
    import networkx as nx

SERVER, LEAF, SPINE, CORE = range(4)
ROLES = ("server", "leaf", "spine", "core")


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    tier: int
    model: Server | Switch
    position: int
    """Its number within its tier, from 0, with planes interleaved. Addresses and ASNs follow from it."""
    nos: str = ""
    plane: int = -1
    """Its plane, or its rail's network in a rail-only fabric; -1 for a server, which joins them all."""
    pod: int = -1
    """Within its island; -1 for servers and cores."""
    kind: str = ""
    """For a host that is no GPU server: `storage`, `border`, or in the management network a `switch`."""

    @property
    def role(self) -> str:
        return self.kind or ROLES[self.tier]

    def faceplate_number(self, cage: int) -> int:
        return cage - 1 + (self.model.first_cage if isinstance(self.model, Switch) else 1)


@dataclass(frozen=True, slots=True)
class Port:
    """A place on a faceplate. Devices of one kind share these."""

    name: str
    cage: int
    """From 1, whatever the faceplate says."""
    slot: int
    """Within the cage, from 0."""
    mode: PortMode


@dataclass(frozen=True, eq=False)
class Endpoints(ColumnTable):
    """A row for each GPU in each plane, whether or not its link is there."""

    server: Ints
    rail: Ints
    plane: Ints


@dataclass(frozen=True, eq=False)
class Links(ColumnTable):
    """`a` is the lower tier. Devices and ports are indexes into the fabric's."""

    a: Ints
    a_port: Ints
    b: Ints
    b_port: Ints
    speed_gbps: Ints
    endpoint: Ints
    """-1 between switches."""

    def __len__(self) -> int:
        return len(self.a)


@dataclass(frozen=True, slots=True)
class Link:
    a_device: str
    a_port: str
    b_device: str
    b_port: str
    speed_gbps: int

    def __str__(self) -> str:
        return f"{self.a_device}:{self.a_port} to {self.b_device}:{self.b_port}"


@dataclass(frozen=True, eq=False)
class Fabric:
    protocol: Protocol
    devices: tuple[Device, ...]
    ports: tuple[Port, ...]
    endpoints: Endpoints
    links: Links

    @cached_property
    def names(self) -> list[str]:
        return [device.name for device in self.devices]

    @cached_property
    def tier(self) -> Ints:
        return np.array([device.tier for device in self.devices], np.int64)

    @cached_property
    def position(self) -> Ints:
        return np.array([device.position for device in self.devices], np.int64)

    @cached_property
    def plane(self) -> Ints:
        return np.array([device.plane for device in self.devices], np.int64)

    @cached_property
    def pod(self) -> Ints:
        return np.array([device.pod for device in self.devices], np.int64)

    @cached_property
    def model_number(self) -> Ints:
        """Equal numbers for devices of one model and OS."""
        numbers: dict[tuple[str, str], int] = {}
        return np.array([numbers.setdefault((d.model.id, d.nos), len(numbers)) for d in self.devices], np.int64)

    def model_amounts(self, field: str) -> Floats:
        """For each device, that field of its model; 0 where it has none."""
        first, kind = distinct_rows(self.model_number)
        return np.array([getattr(self.devices[index].model, field, None) or 0 for index in first], float)[kind]

    @cached_property
    def port_cage(self) -> Ints:
        return np.array([port.cage for port in self.ports], np.int64)

    @cached_property
    def port_slot(self) -> Ints:
        return np.array([port.slot for port in self.ports], np.int64)

    @cached_property
    def port_mode(self) -> Ints:
        """Equal numbers for equal modes."""
        numbers: dict[PortMode, int] = {}
        return np.array([numbers.setdefault(port.mode, len(numbers)) for port in self.ports], np.int64)

    @cached_property
    def link_tier(self) -> Ints:
        """The tier of each link's lower end."""
        return self.tier[self.links.a]

    @cached_property
    def end_device(self) -> Ints:
        """Link ends: every link's `a`, then every link's `b`."""
        return np.concatenate([self.links.a, self.links.b])

    @cached_property
    def end_port(self) -> Ints:
        return np.concatenate([self.links.a_port, self.links.b_port])

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name.lower(): index for index, name in enumerate(self.names)}

    @cached_property
    def gpu_servers(self) -> Ints:
        return np.unique(self.endpoints.server)

    @cached_property
    def rails(self) -> int:
        return int(self.endpoints.rail.max()) + 1

    @property
    def total_planes(self) -> int:
        return int(self.endpoints.plane.max()) + 1

    @property
    def servers(self) -> list[Device]:
        return [device for device in self.devices if device.tier == SERVER]

    @property
    def switches(self) -> list[Device]:
        return [device for device in self.devices if device.tier != SERVER]

    @property
    def leaves(self) -> list[Device]:
        return [device for device in self.devices if device.tier == LEAF]

    @property
    def spines(self) -> list[Device]:
        return [device for device in self.devices if device.tier == SPINE]

    @property
    def cores(self) -> list[Device]:
        return [device for device in self.devices if device.tier == CORE]

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._index

    def index(self, name: str) -> int:
        if name.lower() not in self._index:
            spans = (tier for role in ROLES if (tier := [d.name for d in self.devices if d.role == role]))
            known = ", ".join(names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}" for names in spans)
            raise InputError.at((), f"there is no device named '{name}'", f"use one of {known}")
        return self._index[name.lower()]

    def link(self, row: int) -> Link:
        links = self.links
        a_port, b_port = self.ports[links.a_port[row]], self.ports[links.b_port[row]]
        return Link(
            self.names[links.a[row]], a_port.name, self.names[links.b[row]], b_port.name, int(links.speed_gbps[row])
        )

    def iter_links(self) -> Iterator[Link]:
        return map(self.link, range(len(self.links)))

    def links_kept(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Bools:
        """The rows that are left when these rows and devices fail."""
        failed = [self.index(name) for name in devices]
        kept = ~np.isin(self.links.a, failed) & ~np.isin(self.links.b, failed)
        rows = list(links)
        if rows and not 0 <= min(rows) <= max(rows) < len(kept):
            raise IndexError(f"links are numbered from 0 to {len(kept) - 1}")
        kept[rows] = False
        return kept

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Fabric:
        """A failed device stays, with no links, so that GPUs and islands still count as they did."""
        return replace(self, links=take(self.links, self.links_kept(links, devices)))

    def only(self, devices: Bools) -> Fabric:
        """Just these devices and the links between them, as if the rest had never been planned."""
        index, endpoints = np.cumsum(devices) - 1, devices[self.endpoints.server]
        links = take(self.links, devices[self.links.a] & devices[self.links.b])
        endpoint = np.where(links.endpoint >= 0, np.cumsum(endpoints)[links.endpoint] - 1, -1)
        return replace(
            self,
            devices=tuple(compress(self.devices, devices)),
            endpoints=take(replace(self.endpoints, server=index[self.endpoints.server]), endpoints),
            links=replace(links, a=index[links.a], b=index[links.b], endpoint=endpoint),
        )

    def to_networkx(self) -> nx.MultiGraph[str]:
        """Nodes have `role` and `model`; edges have `speed_gbps`, and `ports` by device name."""
        import networkx as nx

        graph: nx.MultiGraph[str] = nx.MultiGraph()
        graph.add_nodes_from((device.name, {"role": device.role, "model": device.model.id}) for device in self.devices)
        for link in self.iter_links():
            ports = {link.a_device: link.a_port, link.b_device: link.b_port}
            graph.add_edge(link.a_device, link.b_device, speed_gbps=link.speed_gbps, ports=ports)
        return graph
