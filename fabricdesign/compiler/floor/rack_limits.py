"""What one rack may hold under resilient placement, beyond what its space and power allow."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.compiler.floor.panel_room import PanelRoom
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Device, Fabric, Floats, Ints
from fabricdesign.model.columns import distinct_rows, distinct_values, least, rows_by, totals
from fabricdesign.units import ceil_div

CLUSTER_SHARE = 1 / 8
"""A rack's loss may touch this share of the servers, if that is more than one leaf has."""
NO_PLANE = -1
_FEWEST_STORAGE_NODES_TO_SPLIT = 4


class Quota(NamedTuple):
    """A set of devices, of which one rack may hold only so many."""

    devices: Hashable
    """It names the set."""
    most: int


@dataclass(kw_only=True, slots=True)
class DeviceStake:
    """What a device adds to the cables of its rack, and to what the loss of that rack takes."""

    cables: int = 0
    """The most cables that end on it. Links that share a cable make it fewer."""
    panel_ports: int = 0
    """The most ports of patch panels that those take."""
    servers: frozenset[int] = frozenset()
    """The positions of the GPU servers that lose a link with it."""
    leaf_of: NetworkName | None = None
    plane: int = NO_PLANE
    quotas: tuple[Quota, ...] = ()
    loss_gbps: float = 0
    """An estimate of the GPU fabric's bisection that goes with it."""
    first_server: int = 0
    """It is built with the GPU server that has this position."""


class Excess(NamedTuple):
    """By how much a rack's contents pass each limit. It is 0 where they keep to it."""

    servers: int
    planes: int
    over_quotas: int
    cables: int
    loss_gbps: float


class RackLimits:
    """Judges which devices may share a rack. The GPU fabric must be among the fabrics."""

    def __init__(self, spec: Spec, fabrics: dict[NetworkName, Fabric]) -> None:
        self.spec = spec
        self._panel_room = PanelRoom(spec)
        self.stakes: dict[str, DeviceStake] = {}
        self.most_servers: dict[NetworkName, int] = {}
        """How many servers may lose a link of each network with one rack."""
        # Every smaller build is part of the full one, and an eighth of the full cluster may be all of the first.
        cluster_share = 0 if spec.fabric.grows else int(len(fabrics[NetworkName.GPU].gpu_servers) * CLUSTER_SHARE)
        for network, fabric in sorted(fabrics.items(), key=lambda item: item[0] == NetworkName.MANAGEMENT):
            self._add_devices(network, fabric)
            self._add_quotas(network, fabric)
            largest_leaf = max(len(self.stakes[leaf.name].servers) for leaf in fabric.leaves)
            self.most_servers[network] = max(largest_leaf, cluster_share)

    def stake(self, device: str) -> DeviceStake:
        """Look a device up. One that has no links, such as a management switch that is only pinned, has no stake."""
        return self.stakes.get(device) or DeviceStake()

    def admits(self, present: Collection[str], added: Collection[str]) -> bool:
        """Tell whether a rack may take more devices. It may, as far as they add to no excess that it has."""
        after = self.excess([*present, *added])
        if not any(after):
            return True
        return all(now <= before for now, before in zip(after, self.excess(present), strict=True))

    def admits_host(self, present: Collection[str], host: Device, free_units: int) -> bool:
        """Tell whether a rack may take one more host and its patch panels. A count that the intent relies on wins."""
        intent = self.spec.intent
        comes_filled = isinstance(host.model, Server) and host.model.rack
        count_is_fixed = (
            intent.site.servers_per_rack or intent.topology.racks_per_leaf or "{rack" in str(intent.naming.server)
        )
        if not present or comes_filled or (count_is_fixed and not host.kind):
            return True
        has_room_for_panels = free_units - host.model.rack_units >= self.panel_units([*present, host.name])
        return has_room_for_panels and self.admits(present, [host.name])

    def excess(self, devices: Collection[str]) -> Excess:
        stakes = [self.stakes[name] for name in devices if name in self.stakes]
        planes = {stake.plane for stake in stakes} - {NO_PLANE}
        quotas = [quota for stake in stakes for quota in stake.quotas]
        cables = sum(stake.cables for stake in stakes)
        most_loss_gbps = self.spec.site.rack_loss_gbps
        if most_loss_gbps is None:
            most_loss_gbps = math.inf
        return Excess(
            servers=self._servers_too_many(stakes),
            planes=max(0, len(planes) - 1),
            over_quotas=sum(max(0, quotas.count(quota) - quota.most) for quota in set(quotas)),
            cables=max(0, cables - self.spec.intent.site.cables_per_rack),
            loss_gbps=max(0, sum(stake.loss_gbps for stake in stakes) - most_loss_gbps),
        )

    def panel_units(self, devices: Collection[str]) -> int:
        """Count the units to keep free for the patch panels of these devices."""
        return self._panel_room.units(sum(self.stakes[name].panel_ports for name in devices if name in self.stakes))

    def first_server(self, devices: Collection[str]) -> int:
        """Give the position of the server with which a rack of these devices is first needed."""
        return min((self.stake(name).first_server for name in devices), default=self.spec.fabric.servers)

    def _servers_too_many(self, stakes: Sequence[DeviceStake]) -> int:
        """Count the touched servers over the limit of each network, or over the widest limit for all together."""
        if sum(len(stake.servers) for stake in stakes) <= min(self.most_servers.values()):
            return 0
        networks = {NetworkName.GPU, *(stake.leaf_of for stake in stakes if stake.leaf_of)}
        too_many = 0
        touched_in_any: set[int] = set()
        for network in networks:
            touched = set().union(*(stake.servers for stake in stakes if stake.leaf_of in (None, network)))
            too_many = max(too_many, len(touched) - self.most_servers[network])
            touched_in_any |= touched
        return max(too_many, len(touched_in_any) - max(self.most_servers[network] for network in networks))

    def _add_devices(self, network: NetworkName, fabric: Fabric) -> None:
        count = len(fabric.devices)
        link_ends = np.bincount(fabric.end_device, minlength=count).tolist()
        panel_ports = self._panel_ports(network, fabric).tolist()
        servers = _servers_of_each_leaf(fabric)
        first_server = self._first_servers(fabric).tolist()
        loss_gbps = _loss_gbps(fabric).tolist()
        for index, device in enumerate(fabric.devices):
            if network == NetworkName.MANAGEMENT and device.tier == SERVER:
                continue
            stake = self.stakes.get(device.name)
            if stake is None:
                stake = self.stakes[device.name] = DeviceStake(first_server=first_server[index])
                if self.spec.management and network != NetworkName.MANAGEMENT:
                    stake.cables = len(device.model.management_ports) if isinstance(device.model, Server) else 1
            stake.cables += link_ends[index]
            stake.panel_ports += panel_ports[index]
            if device.role == "server":
                stake.servers = frozenset([device.position])
            elif device.tier == LEAF:
                stake.servers = servers.get(index, frozenset())
                stake.leaf_of = network
            if network == NetworkName.GPU:
                stake.loss_gbps = loss_gbps[index]
                if device.tier != SERVER:
                    # The networks of a rail-only fabric are one plane here: a server needs all of them.
                    stake.plane = device.plane % self.spec.fabric.planes

    def _panel_ports(self, network: NetworkName, fabric: Fabric) -> Ints:
        speeds_gbps, speed = np.unique(fabric.links.speed_gbps, return_inverse=True)
        ports = np.array([self._panel_room.ports(gbps) for gbps in speeds_gbps.tolist()], np.int64)[speed]
        if network == NetworkName.MANAGEMENT:
            ports[fabric.link_tier == SERVER] = 0  # These are twisted pair.
        return totals(fabric.end_device, np.tile(ports, 2), len(fabric.devices))

    def _first_servers(self, fabric: Fabric) -> Ints:
        """Find with which server each device is built. Storage comes first, and cores come with the second pod."""
        count = len(fabric.devices)
        first = np.zeros(count, np.int64)
        for index, host in enumerate(fabric.devices):
            if host.role == "server":
                first[index] = host.position
            elif host.name in self.stakes:
                first[index] = self.stakes[host.name].first_server
        for tier in range(SERVER, CORE):
            rows = (fabric.link_tier == tier) & (fabric.tier[fabric.links.b] > tier)
            upper = fabric.links.b[rows]
            first[upper] = least(upper, first[fabric.links.a[rows]], count)[upper]
        pods_start = distinct_values(first[fabric.tier == SPINE])
        if len(pods_start) > 1 and not self.spec.fabric.layout.tiers:
            first[fabric.tier == CORE] = pods_start[1]
        return first

    def _add_quotas(self, network: NetworkName, fabric: Fabric) -> None:
        for number, (devices, most) in enumerate(_limited_sets(network, fabric)):
            quota = Quota((network, number), most)
            for device in devices:
                self.stakes[fabric.names[device]].quotas += (quota,)


def _servers_of_each_leaf(fabric: Fabric) -> dict[int, frozenset[int]]:
    is_gpu_server = np.array([device.role == "server" for device in fabric.devices])
    rows = is_gpu_server[fabric.links.a]
    positions = fabric.position[fabric.links.a[rows]]
    by_leaf = rows_by(fabric.links.b[rows], len(fabric.devices))
    return {leaf: frozenset(positions[by_leaf[leaf]].tolist()) for leaf in np.flatnonzero(fabric.tier == LEAF).tolist()}


def _loss_gbps(fabric: Fabric) -> Floats:
    """Estimate each device's share of the bisection: its host links, or half of what it joins from below."""
    count = len(fabric.devices)
    links = fabric.links
    down_gbps = np.bincount(links.b, links.speed_gbps, count)
    up_gbps = np.bincount(links.a, links.speed_gbps, count)
    return np.select([fabric.tier == SERVER, fabric.tier == LEAF], [up_gbps, down_gbps], down_gbps / 2)


def _limited_sets(network: NetworkName, fabric: Fabric) -> Iterator[tuple[Sequence[int], int]]:
    """List the sets of devices that back each other up, each with the most of them that one rack may hold."""
    plane_only = np.zeros_like(fabric.pod)
    for tier, part_of_plane in ((SPINE, plane_only), (SPINE, fabric.pod), (CORE, plane_only)):
        switches = np.flatnonzero(fabric.tier == tier)
        if len(switches):
            examples, group = distinct_rows(fabric.plane[switches], part_of_plane[switches])
            for rows in rows_by(group, len(examples)):
                yield switches[rows].tolist(), ceil_div(len(rows), 2)
    if network != NetworkName.FRONTEND:
        return
    yield [index for index, device in enumerate(fabric.devices) if device.role == "border"], 1
    storage = [index for index, device in enumerate(fabric.devices) if device.role == "storage"]
    if len(storage) >= _FEWEST_STORAGE_NODES_TO_SPLIT:
        yield storage, ceil_div(len(storage), 2)
    leaves_by_host: dict[int, set[int]] = {}
    rows = fabric.link_tier == SERVER
    for host, leaf in zip(fabric.links.a[rows].tolist(), fabric.links.b[rows].tolist(), strict=True):
        leaves_by_host.setdefault(host, set()).add(leaf)
    for leaves in sorted({tuple(sorted(leaves)) for leaves in leaves_by_host.values()}):
        yield leaves, 1
