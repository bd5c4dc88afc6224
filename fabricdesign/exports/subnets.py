"""Each InfiniBand subnet as its manager sees it: nodes with numbered ports, roots and partitions."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.intent.spec import TenantSpec
from fabricdesign.model import LEAF, SERVER, Design, Device, Fabric, Port

_MOST_PORTS = 254
"""A port number is one byte; 0 is the switch itself, and 255 is reserved."""
_LONGEST_DESCRIPTION = 63
_DEFAULT_PREFIX = 0xFE80_0000_0000_0000


@dataclass(frozen=True)
class SubnetNode:
    id: str
    description: str
    ports: int
    peers: dict[int, tuple[str, int]] = field(default_factory=dict)
    """By port number: the id and port number at the other end."""


@dataclass(frozen=True)
class Member:
    server: str
    ports: int
    tenant: TenantSpec


@dataclass(frozen=True)
class SubnetView:
    design: str
    number: int
    prefix: int
    engines: tuple[str, ...]
    """In the order in which the manager tries them."""
    switches: list[SubnetNode]
    adapters: list[SubnetNode]
    roots: frozenset[str]
    members: list[Member]
    tenants: tuple[TenantSpec, ...]

    @property
    def can_be_numbered(self) -> bool:
        return all(switch.ports <= _MOST_PORTS for switch in self.switches)

    @property
    def ibsim_limits(self) -> str:
        """Its defaults are too low for a large fabric. The margin leaves room for managers and storage."""
        nodes = [*self.switches, *self.adapters]
        ports = sum(node.ports + 1 for node in nodes)
        return f"-N {len(nodes) + 64} -S {len(self.switches) + 8} -P {ports + 256} -L 49152"


def _engines(manager: str, switches: int, leaves: int) -> tuple[str, ...]:
    if switches == 1:
        return ("minhop",)  # ftree and updn both decline a lone switch, where there is only one route anyway.
    if manager == "nvidia":
        return ("ar_updn",)
    # ftree needs two leaves. When it declines a damaged tree, OpenSM's own fallback is minhop, which can deadlock.
    return ("ftree", "updn") if leaves > 1 else ("updn",)


def port_number(port: Port, per_cage: int) -> int:
    """Once one cage is split further, every cage takes as many numbers, and a wider port has the first of its own."""
    return (port.cage - 1) * per_cage + port.slot * per_cage // port.mode.ports + 1


def _cages(device: Device) -> int:
    model = device.model
    assert isinstance(model, Switch)
    return model.cages + (model.uplinks.cages if model.uplinks else 0)


def _nodes(fabric: Fabric, island: int) -> tuple[list[SubnetNode], list[SubnetNode]]:
    """Switches, and an adapter for each server link."""
    links = fabric.links
    rows = np.flatnonzero(fabric.plane[links.b] == island)
    ends = list(zip(*(column[rows].tolist() for column in (links.a, links.a_port, links.b, links.b_port)), strict=True))
    per_cage: dict[int, int] = defaultdict(lambda: 1)
    for a, a_port, b, b_port in ends:
        for device, port in ((a, a_port), (b, b_port)):
            per_cage[device] = max(per_cage[device], fabric.ports[port].mode.ports)
    switches = {
        index: SubnetNode(device.name, device.name, _cages(device) * per_cage[index])
        for index, device in enumerate(fabric.devices)
        if device.plane == island
    }
    adapters: list[SubnetNode] = []
    for a, a_port, b, b_port in ends:
        if a in switches:
            lower, lower_port = switches[a], port_number(fabric.ports[a_port], per_cage[a])
        else:
            label = f"{fabric.names[a]} {fabric.ports[a_port].name}"
            # ibsim cuts ids short, which would make one node of a long-named server's adapters.
            unique = label if len(label) <= _LONGEST_DESCRIPTION else f"adapter {len(adapters) + 1}"
            lower, lower_port = SubnetNode(unique, label[:_LONGEST_DESCRIPTION], 1), 1
            adapters.append(lower)
        upper, upper_port = switches[b], port_number(fabric.ports[b_port], per_cage[b])
        lower.peers[lower_port], upper.peers[upper_port] = (upper.id, upper_port), (lower.id, lower_port)
    return list(switches.values()), adapters


def subnet_view(design: Design, island: int, manager: str) -> SubnetView:
    fabric, spec = design.fabric, design.spec
    tenants = [spec.tenants[index] for index in spec.tenant_by_server]
    switches, adapters = _nodes(fabric, island)
    tiers = fabric.tier[fabric.plane == island]
    top, leaves = tiers.max(), int((tiers == LEAF).sum())
    attached = fabric.links.a[(fabric.link_tier == SERVER) & (fabric.plane[fabric.links.b] == island)]
    return SubnetView(
        design=design.name,
        number=island + 1,
        # A server in several subnets tells them apart by prefix.
        prefix=_DEFAULT_PREFIX + island,
        engines=_engines(manager, len(switches), leaves),
        switches=switches,
        adapters=adapters,
        roots=frozenset(d.name for d in fabric.switches if d.plane == island and d.tier == top),
        members=[
            Member(fabric.names[server], ports, tenants[fabric.devices[server].position])
            for server, ports in sorted(Counter(attached.tolist()).items())
        ],
        tenants=spec.tenants,
    )
