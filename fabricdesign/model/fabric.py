"""One network as devices and links. Analysis reads this, and never the intent's formulas."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from fabricdesign.catalog import Nic, PortMode, Server, Switch
from fabricdesign.catalog.parts import Protocol
from fabricdesign.errors import InputError
from fabricdesign.model.columns import Bools, ColumnTable, Floats, Ints, distinct_rows, distinct_values, take
from fabricdesign.records import dataclass

if TYPE_CHECKING:
    import networkx as nx

SERVER, LEAF, SPINE, CORE = range(4)
ROLES = ("server", "leaf", "spine", "core")


@dataclass(frozen=True, slots=True)
class Device:
    """A host or a switch, with its place in one network."""

    name: str
    tier: int
    model: Server | Switch
    position: int
    """Its number within its tier, from 0, with planes interleaved. Addresses and ASNs follow from it."""
    nos: str = ""
    plane: int = -1
    """Its plane, or its rail's network in a rail-only fabric; -1 for a server, which joins them all."""
    pod: int = -1
    """Its pod within its plane; -1 for servers and cores."""
    kind: str = ""
    """What a host is if it is no GPU server: `storage`, `border`, or in the management network a `switch`."""
    nic: Nic | None = None
    """A host's NIC in this network. It is None for a switch, and in a discovered fabric."""

    @property
    def role(self) -> str:
        return self.kind or ROLES[self.tier]

    def faceplate_number(self, cage: int) -> int:
        """Give the number that is printed beside a cage. Some vendors count from 0."""
        if isinstance(self.model, Switch):
            return self.model.faceplate_number(cage)
        return cage


@dataclass(frozen=True, slots=True)
class Port:
    """A place on a faceplate. Devices of one kind share these."""

    name: str
    cage: int
    """The cage, counted from 1 whatever the faceplate says."""
    slot: int
    """The port's place within a cage that is broken out, from 0."""
    mode: PortMode

    def infiniband_number(self, numbers_per_cage: int) -> int:
        """Number a switch port as InfiniBand does, from 1.

        Once one cage is split further, every cage takes as many numbers, and a wider port has the first of its own.
        """
        first_of_cage = (self.cage - 1) * numbers_per_cage + 1
        return first_of_cage + self.slot * numbers_per_cage // self.mode.ports


@dataclass(frozen=True, eq=False)
class Endpoints(ColumnTable):
    """A row for each GPU in each plane, whether or not its link is there."""

    server: Ints
    rail: Ints
    plane: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Links(ColumnTable):
    """A row for each link, whose `a` end is in the lower tier. Devices and ports are indexes into the fabric's."""

    a: Ints
    a_port: Ints
    b: Ints
    b_port: Ints
    speed_gbps: Ints
    endpoint: Ints
    """The row of `Endpoints` that a server link serves; -1 between switches."""

    def __len__(self) -> int:
        return len(self.a)


@dataclass(frozen=True, slots=True)
class Link:
    """One link, by the names of its ends."""

    a_device: str
    a_port: str
    b_device: str
    b_port: str
    speed_gbps: int

    def __str__(self) -> str:
        return f"{self.a_device}:{self.a_port} to {self.b_device}:{self.b_port}"


@dataclass(frozen=True, eq=False, kw_only=True)
class CagesInUse(ColumnTable):
    """The cages that have a link, numbered by device and then along its faceplate."""

    first_end: Ints
    """One link end of each cage."""
    of_end: Ints
    """The cage of each link end."""


def _numbered(values: Iterable[Hashable]) -> Ints:
    """Number values in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fabric:
    """The devices and links of one network. The cached arrays hold the devices' and ports' fields as columns."""

    protocol: Protocol
    devices: tuple[Device, ...]
    ports: tuple[Port, ...]
    endpoints: Endpoints
    links: Links
    gpus_per_nic: int = 1
    """How many GPUs share each endpoint."""

    @cached_property
    def names(self) -> list[str]:
        return [device.name for device in self.devices]

    @cached_property
    def tier(self) -> Ints:
        return np.array([device.tier for device in self.devices], np.int64)

    @cached_property
    def is_gpu_server(self) -> Bools:
        """This marks the GPU servers. A network's other hosts are storage nodes, routers or managed switches."""
        return np.array([device.role == "server" for device in self.devices], bool)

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
        """A number for each device, which is equal for devices of one model and OS."""
        return _numbered((device.model.id, device.nos) for device in self.devices)

    def model_amounts(self, field: str) -> Floats:
        """Look up a figure of each device's model, such as `power_w`. It is 0 where the model has none."""
        sample_devices, model_by_device = distinct_rows(self.model_number)
        amounts = [getattr(self.devices[index].model, field, None) or 0 for index in sample_devices]
        return np.array(amounts, float)[model_by_device]

    @cached_property
    def port_cage(self) -> Ints:
        return np.array([port.cage for port in self.ports], np.int64)

    @cached_property
    def port_slot(self) -> Ints:
        return np.array([port.slot for port in self.ports], np.int64)

    @cached_property
    def port_mode(self) -> Ints:
        """A number for each port, which is equal for ports in the same mode."""
        return _numbered(port.mode for port in self.ports)

    @cached_property
    def link_tier(self) -> Ints:
        """The tier of each link's lower end."""
        return self.tier[self.links.a]

    @cached_property
    def is_peer_link(self) -> Bools:
        """Whether each link joins the two leaves of a front end without spines. Its `a` end is on the first."""
        joins_leaves: Bools = (self.link_tier == LEAF) & (self.tier[self.links.b] == LEAF)
        return joins_leaves

    def end_name(self, end: int) -> str:
        """Name a link's end as `device:port`."""
        return f"{self.names[self.end_device[end]]}:{self.ports[self.end_port[end]].name}"

    @cached_property
    def end_device(self) -> Ints:
        """The device at each link end. Link ends are numbered through every link's `a`, then every link's `b`."""
        return np.concatenate([self.links.a, self.links.b])

    @cached_property
    def end_port(self) -> Ints:
        """The port at each link end."""
        return np.concatenate([self.links.a_port, self.links.b_port])

    @cached_property
    def cages(self) -> CagesInUse:
        first_end, cage_of_end = distinct_rows(self.end_device, self.port_cage[self.end_port])
        return CagesInUse(first_end=first_end, of_end=cage_of_end)

    def port_modes_of(self, devices: Bools) -> set[PortMode]:
        """Collect the modes of the ports that these devices have in use."""
        is_used = np.zeros(len(self.ports), bool)
        is_used[self.end_port[devices[self.end_device]]] = True
        return {port.mode for port in compress(self.ports, is_used.tolist())}

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        return {name.lower(): index for index, name in enumerate(self.names)}

    @cached_property
    def gpu_servers(self) -> Ints:
        return distinct_values(self.endpoints.server)

    @cached_property
    def rails(self) -> int:
        return int(self.endpoints.rail.max()) + 1

    @property
    def total_planes(self) -> int:
        """The number of planes, where each rail's network of a rail-only fabric counts as one."""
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
        return name.lower() in self._index_by_name

    def faceplate_numbers(self, device: Ints, cage: Ints) -> Ints:
        """Give the numbers that these cages of these devices have on their faceplates."""
        offsets = np.array([each.faceplate_number(1) - 1 for each in self.devices], np.int64)
        numbers: Ints = cage + offsets[device]
        for index, each in enumerate(self.devices):
            if isinstance(each.model, Switch) and each.model.line_cards:
                ends = np.flatnonzero(device == index)
                numbers[ends] = [each.faceplate_number(number) for number in cage[ends].tolist()]
        return numbers

    def index(self, name: str) -> int:
        """Find a device by its name, in any case."""
        if name not in self:
            raise InputError.at((), f"there is no device named '{name}'", f"use one of {self._names_by_role_text()}")
        return self._index_by_name[name.lower()]

    def _names_by_role_text(self) -> str:
        name_ranges = []
        for role in ROLES:
            names = [device.name for device in self.devices if device.role == role]
            if len(names) > 1:
                name_ranges.append(f"{names[0]} to {names[-1]}")
            elif names:
                name_ranges.append(names[0])
        return ", ".join(name_ranges)

    def link(self, row: int) -> Link:
        links = self.links
        return Link(
            a_device=self.names[links.a[row]],
            a_port=self.ports[links.a_port[row]].name,
            b_device=self.names[links.b[row]],
            b_port=self.ports[links.b_port[row]].name,
            speed_gbps=int(links.speed_gbps[row]),
        )

    def iter_links(self) -> Iterator[Link]:
        return map(self.link, range(len(self.links)))

    def in_faceplate_order(self, ends: Ints) -> Ints:
        """Sort these link ends by device, then by cage, then by slot."""
        place_by_port = distinct_rows(self.port_cage, self.port_slot)[1]
        order = self.end_device[ends] * len(self.ports) + place_by_port[self.end_port[ends]]
        return ends[np.argsort(order, kind="stable")]

    def links_kept(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Bools:
        """Mark the links that are left when these links and devices fail."""
        failed = [self.index(name) for name in devices]
        kept = ~np.isin(self.links.a, failed) & ~np.isin(self.links.b, failed)
        rows = list(links)
        if rows and not 0 <= min(rows) <= max(rows) < len(kept):
            raise IndexError(f"links are numbered from 0 to {len(kept) - 1}")
        kept[rows] = False
        return kept

    def cabled_among(self, ports: Sequence[tuple[str, Port]]) -> list[tuple[str, Port]]:
        """Keep those of these ports, each with its device's name, that have a link here under the same name."""
        if not ports:
            return []
        ends = zip(self.end_device.tolist(), self.end_port.tolist(), strict=True)
        cabled = {(self.names[device], self.ports[port].name) for device, port in ends}
        return [(device, port) for device, port in ports if (device, port.name) in cabled]

    def without(self, links: Iterable[int] = (), devices: Iterable[str] = ()) -> Fabric:
        """Fail these links and devices. A device stays, with no links, so that GPUs and planes count as before."""
        return replace(self, links=take(self.links, self.links_kept(links, devices)))

    def only(self, devices: Bools) -> Fabric:
        """Cut the fabric down to the marked devices and their links, as if the rest had never been planned."""
        new_device_index = np.cumsum(devices) - 1
        kept_endpoints = devices[self.endpoints.server]
        new_endpoint_index = np.cumsum(kept_endpoints) - 1
        endpoints = take(self.endpoints, kept_endpoints)
        links = take(self.links, devices[self.links.a] & devices[self.links.b])
        return replace(
            self,
            devices=tuple(compress(self.devices, devices)),
            endpoints=replace(endpoints, server=new_device_index[endpoints.server]),
            links=replace(
                links,
                a=new_device_index[links.a],
                b=new_device_index[links.b],
                endpoint=np.where(links.endpoint >= 0, new_endpoint_index[links.endpoint], -1),
            ),
        )

    def to_networkx(self) -> nx.MultiGraph[str]:
        """Copy the fabric to a graph. Nodes have `role` and `model`; edges `speed_gbps`, and `ports` by device."""
        import networkx as nx

        graph: nx.MultiGraph[str] = nx.MultiGraph()
        graph.add_nodes_from((device.name, {"role": device.role, "model": device.model.id}) for device in self.devices)
        for link in self.iter_links():
            ports = {link.a_device: link.a_port, link.b_device: link.b_port}
            graph.add_edge(link.a_device, link.b_device, speed_gbps=link.speed_gbps, ports=ports)
        return graph
