"""Lays out every device and link of a sized network.

Downlinks fill a switch from its first cage, and uplinks end at its last. Ports go in neighbor order with
parallel links side by side, so that a cage serves one neighbor where it can and few links share their optics.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fabricdesign.catalog import PortMode
from fabricdesign.catalog.port_names import switch_port_name
from fabricdesign.compiler.topology.hosts import Host, gpu_hosts
from fabricdesign.intent import TierSpec
from fabricdesign.model import CORE, LEAF, ROLES, SPINE, Device, Endpoints, Fabric, Ints, Links, Port, Sizing
from fabricdesign.units import ceil_div


def wire(sizing: Sizing, hosts: Sequence[Host] | None = None) -> Fabric:
    """`hosts` defaults to the GPU servers."""
    wiring = _Wiring(sizing, gpu_hosts(sizing.spec) if hosts is None else hosts)
    endpoints, host_links = wiring.host_links()
    blocks = [host_links, *wiring.switch_links()]
    a, a_port, b, b_port, speed_gbps = (np.concatenate(column) for column in zip(*blocks, strict=True))
    endpoint = np.full(len(a), -1)
    endpoint[: len(endpoints.server)] = np.arange(len(endpoints.server))
    links = Links(a, a_port, b, b_port, speed_gbps, endpoint)
    return Fabric(sizing.spec.protocol, tuple(wiring.devices()), tuple(wiring.ports), endpoints, links)


def switch_port(tier: TierSpec, mode: PortMode, ordinal: int) -> Port:
    cage, slot = mode.place(ordinal)
    return Port(switch_port_name(tier.nos, cage, slot, mode), cage, slot, mode)


def _grid(*sizes: int) -> list[Ints]:
    return list(np.indices(sizes).reshape(len(sizes), math.prod(sizes)))


class _Wiring:
    """A switch's position is its number in its island times the islands, plus its island."""

    def __init__(self, sizing: Sizing, hosts: Sequence[Host]) -> None:
        self.sizing, self.spec, self.shape, self.hosts = sizing, sizing.spec, sizing.shape, hosts
        self.counts = {LEAF: self.shape.leaves, SPINE: self.shape.spines, CORE: self.shape.cores}
        self.ports: list[Port] = []

    def index(self, tier: int, number: Ints, island: Ints) -> Ints:
        below = len(self.hosts) + self.spec.total_planes * sum(self.counts[lower] for lower in range(LEAF, tier))
        return below + number * self.spec.total_planes + island

    def leaf_pod(self, leaf: Ints) -> tuple[Ints, Ints]:
        """Its pod, and its place there."""
        shape = self.shape
        in_rail, rail_pod = np.divmod(leaf, shape.rail_pods)
        block, in_pod = np.divmod(in_rail, shape.leaves_per_pod)
        return block * shape.rail_pods + rail_pod, in_pod

    def devices(self) -> Iterator[Device]:
        spec, shape = self.spec, self.shape
        yield from (host.device for host in self.hosts)
        for (tier, count), hardware in zip(self.counts.items(), spec.tiers, strict=True):
            number, island = _grid(count, spec.total_planes)
            unit, in_unit = np.divmod(number, shape.leaves_per_rail_group)
            rail_network, plane = np.divmod(island, spec.planes)
            pod = self.leaf_pod(number)[0] if tier == LEAF else number // max(1, shape.spines_per_pod)
            rail = rail_network + in_unit * self.sizing.rails_per_leaf
            fields = {"plane": plane + 1, "pod": pod + 1, "unit": unit + 1, "rail": rail}
            names = spec.names[ROLES[tier]].make(
                len(number), **{key: values.tolist() for key, values in fields.items()}
            )
            for position, (name, own_island, own_pod) in enumerate(
                zip(names, island.tolist(), pod.tolist(), strict=True)
            ):
                yield Device(
                    name, tier, hardware.switch, position, hardware.nos, own_island, -1 if tier == CORE else own_pod
                )

    def switch_ports(self, tier: TierSpec, count: int, facing_up: bool) -> int:
        """Adds the ports, and returns the index of the first."""
        mode, first = tier.up if facing_up else tier.down, len(self.ports)
        groups = tier.switch.cages_for(mode) // mode.cages_taken
        skipped = (groups - ceil_div(count, mode.ports)) * mode.ports if facing_up else 0
        self.ports += (switch_port(tier, mode, skipped + number) for number in range(count))
        return first

    def host_ports(self) -> tuple[Ints, Ints]:
        """The device and port at the lower end of each host link."""
        first_port: dict[int, int] = {}
        for host in self.hosts:
            # Hosts of one kind share one tuple, and comparing its ports for each host would be slow.
            if first_port.setdefault(id(host.ports), len(self.ports)) == len(self.ports):
                self.ports += host.ports
        counts = np.array([len(host.ports) for host in self.hosts])
        device = np.repeat(np.arange(len(counts)), counts)
        offsets = np.array([first_port[id(host.ports)] for host in self.hosts]) - (np.cumsum(counts) - counts)
        return device, offsets[device] + np.arange(len(device))

    def host_links(self) -> tuple[Endpoints, tuple[Ints, ...]]:
        spec, shape, rails_per_leaf = self.spec, self.shape, self.sizing.rails_per_leaf
        # Rails that share a leaf arrive in the order of the server's cages, so that a cage can meet a cage.
        in_cage_order = [rail for cage in spec.host.cages for rail, plane in cage if plane == 0] or range(spec.rails)
        turn = np.zeros(spec.rails, np.int64)
        for rail in range(spec.rails):
            turn[rail] = [r for r in in_cage_order if r // rails_per_leaf == rail // rails_per_leaf].index(rail)
        device, port = self.host_ports()
        servers, rails, planes = _grid(spec.servers, spec.rails, spec.planes)
        unit, in_unit = np.divmod(servers, shape.servers_per_rail_group)
        rail_network, in_island = np.divmod(rails, spec.rails_per_plane)
        island = rail_network * spec.planes + planes
        leaf = self.index(LEAF, unit * shape.leaves_per_rail_group + in_island // rails_per_leaf, island)
        first = self.switch_ports(spec.leaf, shape.servers_per_rail_group * rails_per_leaf, facing_up=False)
        leaf_port = first + in_unit * rails_per_leaf + turn[rails]
        return Endpoints(device, rails, island), (
            device,
            port,
            leaf,
            leaf_port,
            np.full(len(device), spec.host.mode.gbps),
        )

    def switch_links(self) -> Iterator[tuple[Ints, ...]]:
        shape = self.shape
        if shape.spines:
            leaf, island, spine, parallel = _grid(
                shape.leaves, self.spec.total_planes, shape.spines_per_pod, shape.links_per_spine
            )
            pod, in_pod = self.leaf_pod(leaf)
            up, down = (neighbor * shape.links_per_spine + parallel for neighbor in (spine, in_pod))
            yield self.join(LEAF, island, leaf, up, pod * shape.spines_per_pod + spine, down)
        if shape.cores:
            spine, island, core, parallel = _grid(
                shape.spines, self.spec.total_planes, shape.cores_per_group, shape.links_per_core
            )
            per_group = shape.spines_per_pod // shape.core_groups
            pod, in_pod = np.divmod(spine, shape.spines_per_pod)
            group, in_group = np.divmod(in_pod, per_group)
            up, down = (neighbor * shape.links_per_core + parallel for neighbor in (core, pod * per_group + in_group))
            yield self.join(SPINE, island, spine, up, group * shape.cores_per_group + core, down)

    def join(self, tier: int, island: Ints, lower: Ints, up: Ints, upper: Ints, down: Ints) -> tuple[Ints, ...]:
        """Links from uplink number `up` of a switch of this tier to downlink number `down` of one above."""
        below, above = self.spec.tiers[tier - LEAF], self.spec.tiers[tier - LEAF + 1]
        return (
            self.index(tier, lower, island),
            self.switch_ports(below, int(up.max()) + 1, facing_up=True) + up,
            self.index(tier + 1, upper, island),
            self.switch_ports(above, int(down.max()) + 1, facing_up=False) + down,
            np.full(len(lower), below.up.gbps),
        )
