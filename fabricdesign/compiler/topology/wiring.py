"""Lays out every device and link of a sized network.

Downlinks fill a switch from its first cage, and uplinks end at its last. Ports go in neighbor order with
parallel links side by side, so that a cage serves one neighbor where it can and few links share their optics.

Devices are listed as hosts, leaves, spines and cores. Within a tier the planes are interleaved: a switch's position is
its number within its plane times the count of planes, plus its plane. A rail network counts as a plane here.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fabricdesign.catalog import PortMode
from fabricdesign.compiler.topology.hosts import Host, gpu_hosts
from fabricdesign.enums import NetworkName
from fabricdesign.intent import TierSpec
from fabricdesign.intent.spec import HostSpec
from fabricdesign.model import CORE, LEAF, ROLES, SPINE, Device, Endpoints, Fabric, Ints, Links, Port, Shape, Sizing
from fabricdesign.model.change import MoveProof
from fabricdesign.model.columns import ranges
from fabricdesign.model.rail_groups import rail_group_places
from fabricdesign.nos import switch_nos
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div

if TYPE_CHECKING:
    from fabricdesign.compiler.topology.uneven_wiring import PlaneLinks

_NO_POD = -1
_NO_ENDPOINT = -1


@dataclass(frozen=True, eq=False)
class WiredNetwork:
    """A network whose devices and links are known, but not yet its addresses or cables. Later stages take this."""

    sizing: Sizing
    fabric: Fabric
    proof: MoveProof | None = None
    """What was proven of its moves, where it was changed from a baseline."""

    @property
    def name(self) -> NetworkName:
        return self.sizing.spec.network


def wire(sizing: Sizing, hosts: Sequence[Host] | None = None) -> Fabric:
    """Make the devices and links of a sized network. Its hosts are the GPU servers, unless others are given."""
    if hosts is None:
        hosts = gpu_hosts(sizing.spec)
    wiring = _Wiring(sizing, hosts)
    endpoints, host_links = wiring.host_links()
    layers = [host_links]
    if sizing.uneven:
        layers += wiring.uneven_links()
    elif sizing.shape.peer_links:
        layers.append(wiring.peer_links())
    elif sizing.shape.spines:
        layers.append(wiring.leaf_spine_links())
        if sizing.shape.cores:
            layers.append(wiring.spine_core_links())
    devices = [host.device for host in hosts]
    for tier in (LEAF, SPINE, CORE):
        devices += _switches(sizing, tier)
    return Fabric(
        protocol=sizing.spec.protocol,
        devices=tuple(devices),
        ports=tuple(wiring.ports),
        endpoints=endpoints,
        links=_concatenated(layers),
        gpus_per_nic=sizing.spec.gpus_per_nic,
    )


def switch_port(tier: TierSpec, mode: PortMode, ordinal: int) -> Port:
    """Make a switch's port in this mode, counting from 0 along the faceplate."""
    cage, slot = mode.place(ordinal)
    name = switch_nos(tier.switch, tier.nos).port_name(cage, slot, mode)
    return Port(name, cage, slot, mode)


def _switches(sizing: Sizing, tier: int) -> Iterator[Device]:
    """Name the switches of one tier, in order of position."""
    spec = sizing.spec
    shape = sizing.shape
    hardware = spec.tiers[tier - LEAF]
    number, plane = _all_combinations(sizing.switches_by_tier[tier - LEAF] // spec.total_planes, spec.total_planes)
    if tier == LEAF:
        pod, _ = _pod_of_leaf(shape, number)
    elif tier == SPINE and sizing.uneven:
        from fabricdesign.compiler.topology.uneven_wiring import pod_of_each_spine

        pod = pod_of_each_spine(sizing.uneven)[number]
    else:
        pod = number // max(1, shape.spines_per_pod)
    rail_group, leaf_in_rail_group = np.divmod(number, shape.leaves_per_rail_group)
    rail_network, stated_plane = np.divmod(plane, spec.planes)
    names = spec.names[ROLES[tier]].make(
        len(number),
        plane=(stated_plane + 1).tolist(),
        pod=(pod + 1).tolist(),
        unit=(rail_group + 1).tolist(),
        rail=(rail_network + leaf_in_rail_group * sizing.rails_per_leaf).tolist(),
    )
    planes = plane.tolist()
    pods = [_NO_POD] * len(number) if tier == CORE else pod.tolist()
    for position, name in enumerate(names):
        yield Device(
            name=name,
            tier=tier,
            model=hardware.switch,
            position=position,
            nos=hardware.nos,
            plane=planes[position],
            pod=pods[position],
        )


def _pod_of_leaf(shape: Shape, leaf: Ints) -> tuple[Ints, Ints]:
    """Give each leaf's pod and its place in that pod, from its number within its plane."""
    leaf_in_rail, rail_pod = np.divmod(leaf, shape.rail_pods)
    pod_block, leaf_in_pod = np.divmod(leaf_in_rail, shape.leaves_per_pod)
    return pod_block * shape.rail_pods + rail_pod, leaf_in_pod


def _all_combinations(*counts: int) -> list[Ints]:
    """Give a column for each count, holding what nested loops over their ranges would run through."""
    return list(np.indices(counts).reshape(len(counts), math.prod(counts)))


def _turn_among_equals(switch: Ints, neighbor: Ints) -> Ints:
    """Number the links of each switch from 0, in the order of their neighbors."""
    order = np.lexsort((neighbor, switch))
    turn = np.zeros(len(switch), np.int64)
    turn[order] = np.arange(len(switch)) - np.searchsorted(switch[order], switch[order])
    return turn


def _concatenated(layers: Sequence[Links]) -> Links:
    return Links(
        a=np.concatenate([layer.a for layer in layers]),
        a_port=np.concatenate([layer.a_port for layer in layers]),
        b=np.concatenate([layer.b for layer in layers]),
        b_port=np.concatenate([layer.b_port for layer in layers]),
        speed_gbps=np.concatenate([layer.speed_gbps for layer in layers]),
        endpoint=np.concatenate([layer.endpoint for layer in layers]),
    )


class _Wiring:
    """Makes a network's links layer by layer, and collects the table of ports that they point into."""

    def __init__(self, sizing: Sizing, hosts: Sequence[Host]) -> None:
        self.sizing = sizing
        self.spec = sizing.spec
        self.shape = sizing.shape
        self.hosts = hosts
        self.ports: list[Port] = []

    def host_links(self) -> tuple[Endpoints, Links]:
        """Link every host port to the leaf of its rail and plane, in the rail group that its server falls in."""
        spec = self.spec
        shape = self.shape
        rails_per_leaf = self.sizing.rails_per_leaf
        host, host_port = self._add_host_ports()
        server, rail, stated_plane = _all_combinations(spec.servers, spec.rails, spec.planes)
        places = rail_group_places(spec, shape.servers_per_rail_group)
        rail_group = places.rail_group[server]
        server_in_rail_group = places.place[server]
        rail_network, rail_in_plane = np.divmod(rail, spec.rails_per_plane)
        plane = rail_network * spec.planes + stated_plane
        leaf = rail_group * shape.leaves_per_rail_group + rail_in_plane // rails_per_leaf
        downlink = server_in_rail_group * rails_per_leaf + self._turns_on_leaf(server, rail)
        first_downlink = self._add_downlinks(spec.leaf, shape.servers_per_rail_group * rails_per_leaf)
        links = Links(
            a=host,
            a_port=host_port,
            b=self._device_index(LEAF, leaf, plane),
            b_port=first_downlink + downlink,
            speed_gbps=np.full(len(host), spec.host.mode.gbps),
            endpoint=np.arange(len(host)),
        )
        return Endpoints(server=host, rail=rail, plane=plane), links

    def leaf_spine_links(self) -> Links:
        """Link every leaf to every spine of its pod."""
        shape = self.shape
        leaf, plane, spine_in_pod, parallel = _all_combinations(
            shape.leaves, self.spec.total_planes, shape.spines_per_pod, shape.links_per_spine
        )
        pod, leaf_in_pod = _pod_of_leaf(shape, leaf)
        return self._switch_links(
            LEAF,
            plane=plane,
            lower=leaf,
            uplink=spine_in_pod * shape.links_per_spine + parallel,
            upper=pod * shape.spines_per_pod + spine_in_pod,
            downlink=leaf_in_pod * shape.links_per_spine + parallel,
        )

    def peer_links(self) -> Links:
        """Link the two leaves of a front end without spines, like port to like port."""
        count = self.shape.peer_links
        port = self._add_uplinks(self.spec.leaf, count) + np.arange(count)
        first_leaf = np.full(count, len(self.hosts))
        return Links(
            a=first_leaf,
            a_port=port,
            b=first_leaf + 1,
            b_port=port,
            speed_gbps=np.full(count, self.spec.leaf.up.gbps),
            endpoint=np.full(count, _NO_ENDPOINT),
        )

    def spine_core_links(self) -> Links:
        """Link every spine to every core of its group. A group serves equally many spines of each pod."""
        shape = self.shape
        spine, plane, core_in_group, parallel = _all_combinations(
            shape.spines, self.spec.total_planes, shape.cores_per_group, shape.links_per_core
        )
        spines_per_group = shape.spines_per_pod // shape.core_groups
        pod, spine_in_pod = np.divmod(spine, shape.spines_per_pod)
        core_group, spine_in_group = np.divmod(spine_in_pod, spines_per_group)
        spine_on_core = pod * spines_per_group + spine_in_group
        return self._switch_links(
            SPINE,
            plane=plane,
            lower=spine,
            uplink=core_in_group * shape.links_per_core + parallel,
            upper=core_group * shape.cores_per_group + core_in_group,
            downlink=spine_on_core * shape.links_per_core + parallel,
        )

    def uneven_links(self) -> list[Links]:
        """Link leaves to spines, and spines to any cores, by the counts of an uneven sizing."""
        from fabricdesign.compiler.topology import uneven_wiring

        uneven = self.sizing.uneven
        assert uneven
        pod_of_leaf, _ = _pod_of_leaf(self.shape, np.arange(self.shape.leaves))
        layers = [self._in_every_plane(LEAF, uneven_wiring.leaf_spine_links(uneven, self.shape, pod_of_leaf))]
        if uneven.core_layer:
            layers.append(self._in_every_plane(SPINE, uneven_wiring.spine_core_links(uneven)))
        return layers

    def _in_every_plane(self, tier: int, links: PlaneLinks) -> Links:
        """Give one plane's links their ports, and repeat them in all planes."""
        ports_in_cage = self.spec.tiers[tier - LEAF].up.ports
        uplink_cages = -(-np.bincount(links.lower) // ports_in_cage)
        # A switch with fewer uplinks starts them later, so that they too end at its last cage.
        first_uplink = (uplink_cages.max() - uplink_cages) * ports_in_cage
        uplink = first_uplink[links.lower] + _turn_among_equals(links.lower, links.upper)
        downlink = _turn_among_equals(links.upper, links.lower)
        row, plane = _all_combinations(len(uplink), self.spec.total_planes)
        order = np.lexsort((uplink[row], plane, links.lower[row]))
        row = row[order]
        return self._switch_links(
            tier,
            plane=plane[order],
            lower=links.lower[row],
            uplink=uplink[row],
            upper=links.upper[row],
            downlink=downlink[row],
        )

    def _switch_links(self, tier: int, *, plane: Ints, lower: Ints, uplink: Ints, upper: Ints, downlink: Ints) -> Links:
        """Link each uplink of a `lower` switch of this tier to a downlink of an `upper` one in the tier above."""
        lower_tier = self.spec.tiers[tier - LEAF]
        upper_tier = self.spec.tiers[tier - LEAF + 1]
        first_uplink = self._add_uplinks(lower_tier, int(uplink.max()) + 1)
        first_downlink = self._add_downlinks(upper_tier, int(downlink.max()) + 1)
        return Links(
            a=self._device_index(tier, lower, plane),
            a_port=first_uplink + uplink,
            b=self._device_index(tier + 1, upper, plane),
            b_port=first_downlink + downlink,
            speed_gbps=np.full(len(lower), lower_tier.up.gbps),
            endpoint=np.full(len(lower), _NO_ENDPOINT),
        )

    def _device_index(self, tier: int, number: Ints, plane: Ints) -> Ints:
        """Find switches in the fabric's device list, from their numbers within their planes."""
        devices_below = len(self.hosts) + sum(self.sizing.switches_by_tier[: tier - LEAF])
        return devices_below + number * self.spec.total_planes + plane

    def _turns_on_leaf(self, server: Ints, rail: Ints) -> Ints:
        """Give each host link its turn among those of its server that share a leaf. Models differ in their order."""
        turn = self._rail_order_on_leaf(self.spec.host)[rail]
        first_server = 0
        for group in self.spec.server_groups:
            from_here_on = server >= first_server
            turn[from_here_on] = self._rail_order_on_leaf(group.host)[rail[from_here_on]]
            first_server += group.servers
        return turn

    def _rail_order_on_leaf(self, host: HostSpec) -> Ints:
        """Give each rail its turn among those that share its leaf.

        They arrive in the order of the server's cages, so that a cage can meet a cage.
        """
        spec = self.spec
        rails_per_leaf = self.sizing.rails_per_leaf
        in_cage_order = [rail for cage in host.cages for rail, plane in cage if plane == 0] or range(spec.rails)
        turn = np.zeros(spec.rails, np.int64)
        for rail in range(spec.rails):
            on_same_leaf = [other for other in in_cage_order if other // rails_per_leaf == rail // rails_per_leaf]
            turn[rail] = on_same_leaf.index(rail)
        return turn

    def _add_host_ports(self) -> tuple[Ints, Ints]:
        """Add the hosts' ports to the table, and return the device and port at the lower end of each host link."""
        # Hosts of one kind share one tuple of ports, and comparing its contents for each host would be slow.
        first_port_by_tuple: dict[int, int] = {}
        for host in self.hosts:
            if id(host.ports) not in first_port_by_tuple:
                first_port_by_tuple[id(host.ports)] = len(self.ports)
                self.ports += host.ports
        link_counts = np.array([len(host.ports) for host in self.hosts])
        first_port = np.array([first_port_by_tuple[id(host.ports)] for host in self.hosts])
        return np.repeat(np.arange(len(self.hosts)), link_counts), ranges(first_port, link_counts)

    def _add_downlinks(self, tier: TierSpec, count: int) -> int:
        """Add a switch's first ports to the table, and return the index of the first."""
        first = len(self.ports)
        self.ports += (switch_port(tier, tier.down, ordinal) for ordinal in range(count))
        return first

    def _add_uplinks(self, tier: TierSpec, count: int) -> int:
        """Add the ports of a switch's last cages to the table, and return the index of the first."""
        mode = tier.up
        usable_cages = tier.switch.cages_for(mode) // mode.cages_taken
        first_ordinal = (usable_cages - ceil_div(count, mode.ports)) * mode.ports
        first = len(self.ports)
        self.ports += (switch_port(tier, mode, first_ordinal + number) for number in range(count))
        return first
