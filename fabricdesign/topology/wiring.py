"""Lays out every device and link of a sized network.

Downlinks fill a switch from its first cage, and uplinks end at its last. Ports go in neighbor order with
parallel links side by side, so that a cage serves one neighbor where it can and few links share their optics.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog.port_names import switch_port_name
from fabricdesign.intent import TierSpec
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Device, Endpoints, Fabric, Ints, Links, Port, Sizing
from fabricdesign.units import ceil_div


def wire(sizing: Sizing) -> Fabric:
    wiring = _Wiring(sizing)
    endpoints, host_links = wiring.host_links()
    blocks = [host_links, *wiring.switch_links()]
    a, a_port, b, b_port, speed_gbps = (np.concatenate(column) for column in zip(*blocks, strict=True))
    endpoint = np.full(len(a), -1)
    endpoint[: len(endpoints.server)] = np.arange(len(endpoints.server))
    links = Links(a, a_port, b, b_port, speed_gbps, endpoint)
    return Fabric(sizing.spec.protocol, tuple(wiring.devices()), tuple(wiring.ports), endpoints, links)


def _grid(*sizes: int) -> list[Ints]:
    return list(np.indices(sizes).reshape(len(sizes), -1))


class _Wiring:
    """A switch's position is its number in its island times the islands, plus its island."""

    def __init__(self, sizing: Sizing) -> None:
        self.sizing, self.spec, self.shape = sizing, sizing.spec, sizing.shape
        self.counts = {LEAF: self.shape.leaves, SPINE: self.shape.spines, CORE: self.shape.cores}
        self.ports: list[Port] = []

    def index(self, tier: int, number: Ints, island: Ints) -> Ints:
        below = self.spec.servers + self.spec.islands * sum(self.counts[lower] for lower in range(LEAF, tier))
        return below + number * self.spec.islands + island

    def devices(self) -> Iterator[Device]:
        spec, per_pod = self.spec, {LEAF: self.shape.leaves_per_pod, SPINE: self.shape.spines_per_pod}
        for position in range(spec.servers):
            yield Device(f"server{position + 1:04d}", SERVER, spec.host.server, position)
        for (tier, count), hardware in zip(self.counts.items(), spec.tiers, strict=True):
            for position in range(count * spec.islands):
                in_plane, plane = divmod(position, spec.planes)
                number, island = divmod(position, spec.islands)
                name = f"{ROLES[tier]}{in_plane + 1:03d}" + (f"-p{plane + 1}" if spec.planes > 1 else "")
                pod = number // per_pod[tier] if tier in per_pod else -1
                yield Device(name, tier, hardware.switch, position, hardware.nos, island, pod)

    def switch_ports(self, tier: TierSpec, count: int, facing_up: bool) -> int:
        """Adds the ports, and returns the index of the first."""
        mode, first = tier.up if facing_up else tier.down, len(self.ports)
        groups = tier.switch.cages // mode.cages_taken
        first_group = groups - ceil_div(count, mode.ports) if facing_up else 0
        for number in range(count):
            group, slot = divmod(number, mode.ports)
            cage = (first_group + group) * mode.cages_taken + 1
            self.ports.append(Port(switch_port_name(tier.nos, cage, slot, mode), cage, slot, mode))
        return first

    def host_links(self) -> tuple[Endpoints, tuple[Ints, ...]]:
        spec, shape, rails_per_leaf = self.spec, self.shape, self.sizing.rails_per_leaf
        places = [
            (*port, cage, slot) for cage, ports in enumerate(spec.host.cages, 1) for slot, port in enumerate(ports)
        ]
        # Rails that share a leaf arrive in the order of the server's cages, so that a cage can meet a cage.
        in_cage_order = [rail for rail, plane, _, _ in places if plane == 0]
        turn = np.zeros(spec.rails, np.int64)
        for rail in range(spec.rails):
            turn[rail] = [r for r in in_cage_order if r // rails_per_leaf == rail // rails_per_leaf].index(rail)
        first_port = len(self.ports)
        for rail, plane, cage, slot in sorted(places):
            name = f"rail{rail}" + (f"p{plane + 1}" if spec.planes > 1 else "")
            self.ports.append(Port(name, cage, slot, spec.host.mode))

        servers, rails, planes = _grid(spec.servers, spec.rails, spec.planes)
        unit, in_unit = np.divmod(servers, shape.servers_per_unit)
        rail_network, in_island = np.divmod(rails, spec.rails_per_island)
        island = rail_network * spec.planes + planes
        leaf = self.index(LEAF, unit * shape.leaves_per_unit + in_island // rails_per_leaf, island)
        leaf_port = self.switch_ports(spec.leaf, shape.servers_per_unit * rails_per_leaf, facing_up=False)
        links = (
            servers,
            first_port + rails * spec.planes + planes,
            leaf,
            leaf_port + in_unit * rails_per_leaf + turn[rails],
            np.full(len(servers), spec.host.mode.gbps),
        )
        return Endpoints(servers, rails, island), links

    def switch_links(self) -> Iterator[tuple[Ints, ...]]:
        shape = self.shape
        if shape.spines:
            leaf, island, spine, parallel = _grid(
                shape.leaves, self.spec.islands, shape.spines_per_pod, shape.links_per_spine
            )
            pod, in_pod = np.divmod(leaf, shape.leaves_per_pod)
            up, down = (neighbor * shape.links_per_spine + parallel for neighbor in (spine, in_pod))
            yield self.join(LEAF, island, leaf, up, pod * shape.spines_per_pod + spine, down)
        if shape.cores:
            spine, island, core, parallel = _grid(
                shape.spines, self.spec.islands, shape.cores_per_group, shape.links_per_core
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
