"""Each InfiniBand subnet as its manager sees it: nodes with numbered ports, roots and partitions.

There is one node for each switch and each server link, and ports are numbered cage by cage: `IB1/3/2` is port 6. A real
Q3400 answers as four chips.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import field

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.intent.spec import TenantSpec
from fabricdesign.model import LEAF, SERVER, Design, Device, Fabric
from fabricdesign.records import dataclass

_MOST_PORTS = 254
"""A port number is one byte; 0 is the switch itself, and 255 is reserved."""
_ADAPTER_PORT = 1
_LONGEST_DESCRIPTION = 63
_DEFAULT_SUBNET_PREFIX = 0xFE80_0000_0000_0000

# Room in ibsim for managers and storage that a user adds to the topology.
_IBSIM_SPARE_NODES = 64
_IBSIM_SPARE_SWITCHES = 8
_IBSIM_SPARE_PORTS = 256
_UNICAST_LIDS = 0xC000


@dataclass(frozen=True, kw_only=True)
class SubnetNode:
    """A switch, or one adapter of a server."""

    id: str
    description: str
    ports: int
    peers: dict[int, tuple[str, int]] = field(default_factory=dict)
    """The id and port number at the other end of each link, by this node's port number."""


@dataclass(frozen=True, kw_only=True)
class PartitionMember:
    """A server, whose ports in the subnet belong to its tenant's partition."""

    server: str
    ports: int
    tenant: TenantSpec


@dataclass(frozen=True, kw_only=True)
class SubnetView:
    """All that the InfiniBand templates print of one subnet."""

    design: str
    number: int
    prefix: int
    engines: tuple[str, ...]
    """The routing engines, in the order in which the manager tries them."""
    switches: list[SubnetNode]
    adapters: list[SubnetNode]
    roots: frozenset[str]
    """The names of the top tier's switches."""
    members: list[PartitionMember]
    tenants: tuple[TenantSpec, ...]

    @property
    def can_be_numbered(self) -> bool:
        """Whether every switch has few enough ports for InfiniBand to number them."""
        return all(switch.ports <= _MOST_PORTS for switch in self.switches)

    @property
    def ibsim_limits(self) -> str:
        """The options that make room for this subnet in ibsim, whose defaults are too low for a large fabric."""
        nodes = [*self.switches, *self.adapters]
        most_nodes = len(nodes) + _IBSIM_SPARE_NODES
        most_switches = len(self.switches) + _IBSIM_SPARE_SWITCHES
        most_ports = sum(node.ports + 1 for node in nodes) + _IBSIM_SPARE_PORTS
        return f"-N {most_nodes} -S {most_switches} -P {most_ports} -L {_UNICAST_LIDS}"


def subnet_view(design: Design, plane: int, manager: str) -> SubnetView:
    """Describe one plane of the GPU fabric for a subnet manager, which is `nvidia` or `opensm`."""
    fabric = design.fabric
    switches, adapters = _switches_and_adapters(fabric, plane)
    tiers = fabric.tier[fabric.plane == plane]
    top_tier = tiers.max()
    roots = [switch.name for switch in fabric.switches if switch.plane == plane and switch.tier == top_tier]
    return SubnetView(
        design=design.name,
        number=plane + 1,
        # A server in several subnets tells them apart by prefix.
        prefix=_DEFAULT_SUBNET_PREFIX + plane,
        engines=_routing_engines(manager, switches=len(switches), leaves=int((tiers == LEAF).sum())),
        switches=switches,
        adapters=adapters,
        roots=frozenset(roots),
        members=_partition_members(design, plane),
        tenants=design.spec.tenants,
    )


def _routing_engines(manager: str, *, switches: int, leaves: int) -> tuple[str, ...]:
    if switches == 1:
        # ftree and updn both decline a lone switch, where there is only one route anyway.
        return ("minhop",)
    if manager == "nvidia":
        return ("ar_updn",)
    if leaves <= 1:
        # ftree needs two leaves.
        return ("updn",)
    # When ftree declines a damaged tree, OpenSM's own fallback is minhop, which can deadlock.
    return ("ftree", "updn")


def _partition_members(design: Design, plane: int) -> list[PartitionMember]:
    fabric = design.fabric
    spec = design.spec
    is_host_link = (fabric.link_tier == SERVER) & (fabric.plane[fabric.links.b] == plane)
    ports_by_server = Counter(fabric.links.a[is_host_link].tolist())
    members = []
    for index, ports in sorted(ports_by_server.items()):
        server = fabric.devices[index]
        tenant = spec.tenants[spec.tenant_by_server[server.position]]
        members.append(PartitionMember(server=server.name, ports=ports, tenant=tenant))
    return members


def _switches_and_adapters(fabric: Fabric, plane: int) -> tuple[list[SubnetNode], list[SubnetNode]]:
    """Make a node for each switch of a plane and for each of its server links, and connect them."""
    links = fabric.links
    rows = np.flatnonzero(fabric.plane[links.b] == plane)
    plane_links = np.column_stack([links.a, links.a_port, links.b, links.b_port])[rows].tolist()

    # The cage that is split furthest decides how many port numbers each cage of its switch takes.
    numbers_per_cage: dict[int, int] = defaultdict(lambda: 1)
    for a, a_port, b, b_port in plane_links:
        numbers_per_cage[a] = max(numbers_per_cage[a], fabric.ports[a_port].mode.ports)
        numbers_per_cage[b] = max(numbers_per_cage[b], fabric.ports[b_port].mode.ports)

    switches = {
        index: SubnetNode(id=device.name, description=device.name, ports=_cage_count(device) * numbers_per_cage[index])
        for index, device in enumerate(fabric.devices)
        if device.plane == plane
    }
    adapters: list[SubnetNode] = []
    for a, a_port, b, b_port in plane_links:
        if a in switches:
            lower = switches[a]
            lower_port = fabric.ports[a_port].infiniband_number(numbers_per_cage[a])
        else:
            lower = _adapter(f"{fabric.names[a]} {fabric.ports[a_port].name}", number=len(adapters) + 1)
            lower_port = _ADAPTER_PORT
            adapters.append(lower)
        upper = switches[b]
        upper_port = fabric.ports[b_port].infiniband_number(numbers_per_cage[b])
        lower.peers[lower_port] = (upper.id, upper_port)
        upper.peers[upper_port] = (lower.id, lower_port)
    return list(switches.values()), adapters


def _adapter(description: str, number: int) -> SubnetNode:
    if len(description) <= _LONGEST_DESCRIPTION:
        return SubnetNode(id=description, description=description, ports=1)
    # ibsim cuts ids short, which would make one node of a long-named server's adapters.
    return SubnetNode(id=f"adapter {number}", description=description[:_LONGEST_DESCRIPTION], ports=1)


def _cage_count(switch: Device) -> int:
    model = switch.model
    assert isinstance(model, Switch)
    if model.uplinks:
        return model.cages + model.uplinks.cages
    return model.cages
