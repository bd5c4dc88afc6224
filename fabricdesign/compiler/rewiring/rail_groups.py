"""Finds each new host a rail group: a standing one with free places first, and then a new one.

A place is one port on the leaf of every rail and plane. A GPU server takes one, and a front-end host one for each pair
of links. In the management network a rail group is one leaf, and a place one port.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import field, replace
from itertools import groupby

import numpy as np

from fabricdesign.catalog import PortMode, Server
from fabricdesign.compiler.rewiring.hardware import Faceplate, Hardware
from fabricdesign.compiler.rewiring.standing_network import StandingNetwork
from fabricdesign.compiler.topology.hosts import Host
from fabricdesign.model import LEAF, SERVER, Floor, Rack
from fabricdesign.records import dataclass

COPPER_REACH_M = 100
"""A twisted-pair run may be this long (IEEE 802.3)."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Places that must be in one rail group: a host's, or those of a rack-scale system's servers."""

    places: tuple[tuple[int, int], ...]
    """Each is a host's index in the list of hosts, and the number of the place among that host's."""
    mode: PortMode
    beside: int | None = None
    """The rail group that has the rest of its rack."""
    rack: Rack | None = None
    """Where its host stands, in a network whose links have a short reach."""
    hall: int | None = None
    """The hall whose rail groups it must join; None where any will do."""


@dataclass(kw_only=True)
class RailGroup:
    """The leaves that serve the same hosts, in all planes."""

    hardware: Hardware
    """That of its first leaf. All its leaves have downlinks of this speed."""
    standing_places: int = 0
    room: int
    """How many more places it can give."""
    rack: Rack | None = None
    hall: int | None = None
    new_places: int = 0
    batches: list[Batch] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        if self.hall is None:
            self.hall = batch.hall
        self.new_places += len(batch.places)
        self.room -= len(batch.places)


class HostPlacer:
    """Places the new hosts of one network, with leaves that are filled to any limit."""

    def __init__(
        self, standing: StandingNetwork, hosts: Sequence[Host], floor: Floor | None, standing_floor: Floor | None
    ) -> None:
        self.standing = standing
        self._network = standing.network
        self._floor = floor
        self._standing_floor = standing_floor
        self._leaves = [standing.leaves_of(group) for group in range(standing.rail_groups)]
        self._free_ports = {leaf: self._count_free_ports(leaf) for leaves in self._leaves for leaf in leaves}
        self.batches = list(self._batches(hosts))

    def fullest_leaf_gbps(self) -> int:
        """Find the most downlink capacity that any leaf has ports for, beside its uplinks."""
        kinds = {self.standing.faceplates[leaf].hardware for leaf in self._free_ports}
        kinds |= {self.standing.kinds.of_new_leaf(batch.mode) for batch in self.batches}
        return max(hardware.most_downlinks * hardware.tier.down.gbps for hardware in kinds)

    def carried_gbps(self) -> int:
        """Find the most downlink capacity that a standing leaf's uplinks carry within the ratio."""
        plates = [self.standing.faceplates[leaf] for leaf in self._free_ports]
        uplink_gbps = max((plate.up.taken * plate.hardware.tier.up.gbps for plate in plates), default=0)
        return int(uplink_gbps * self._network.leaf.ratio)

    def place(self, leaf_gbps: int | None) -> list[RailGroup] | None:
        """Place every batch, filling no leaf past this capacity; None if some batch fits no leaf.

        Without a limit the leaves get no uplinks, as in a fabric of one switch.
        """
        groups = [self._standing_group(leaves, leaf_gbps) for leaves in self._leaves]
        with_room = [group for group in groups if group.room > 0]
        for batch in self.batches:
            group = self._group_for(batch, groups, with_room)
            if group is None:
                hardware = self.standing.kinds.of_new_leaf(batch.mode)
                group = RailGroup(hardware=hardware, room=self._most_places(hardware, leaf_gbps), rack=batch.rack)
                if group.room < len(batch.places):
                    return None
                groups.append(group)
                with_room.append(group)
            group.add(batch)
            if not group.room:
                with_room = [other for other in with_room if other is not group]
        return groups

    def _group_for(self, batch: Batch, groups: list[RailGroup], with_room: list[RailGroup]) -> RailGroup | None:
        if batch.beside is not None and _fits(batch, groups[batch.beside]):
            return groups[batch.beside]
        fitting = (group for group in with_room if _fits(batch, group))
        if batch.rack is None:
            return next(fitting, None)
        nearest = min(fitting, key=lambda group: self._run_m(batch, group), default=None)
        if nearest and self._run_m(batch, nearest) <= COPPER_REACH_M:
            return nearest
        return None

    def _run_m(self, batch: Batch, group: RailGroup) -> float:
        """Measure the longest that a run between a host's rack and a leaf's can be: from the floor to the floor."""
        floor = self._floor
        if not (floor and batch.rack and group.rack):
            return 0
        run_m = abs(batch.rack.x_m - group.rack.x_m) + abs(batch.rack.y_m - group.rack.y_m) + 2 * floor.tray_height_m
        return run_m + max(floor.least_slack_m, floor.slack_share * run_m) + 1

    def _count_free_ports(self, leaf: int) -> int:
        plate = self.standing.faceplates[leaf]
        return plate.free_ports(plate.down)

    def _standing_group(self, leaves: list[int], leaf_gbps: int | None) -> RailGroup:
        rails = self.standing.rails_per_leaf
        plates = [self.standing.faceplates[leaf] for leaf in leaves]
        places = max(plate.down.taken for plate in plates) // rails
        room = min(self._free_ports[leaf] for leaf in leaves) // rails
        for plate in plates:
            room = min(room, self._most_places(plate.hardware, leaf_gbps, plate) - places)
        group = RailGroup(hardware=plates[0].hardware, standing_places=places, room=max(0, room))
        if self._standing_floor:
            racks = [self._standing_floor.rack_of(self.standing.fabric.names[leaf]) for leaf in leaves]
            group.rack = racks[0]
            group.hall = racks[0].hall
            if self.standing.spec.halls_hold and any(rack.hall != group.hall for rack in racks):
                group.room = 0  # Wherever a new host stood, one of these leaves would be in another hall.
        return group

    def _most_places(self, hardware: Hardware, leaf_gbps: int | None, plate: Faceplate | None = None) -> int:
        """Count the places that a leaf may have in all."""
        layout = self._network.layout
        tier = hardware.tier
        downlinks = hardware.all_downlinks
        if leaf_gbps is not None:
            downlinks = hardware.most_downlinks
            if layout.uplinks_per_leaf:
                carried = int(layout.uplinks_per_leaf * tier.ratio * tier.up.gbps / tier.down.gbps)
                downlinks = min(carried, tier.free_downlinks(layout.uplinks_per_leaf))
            if plate:
                downlinks -= plate.unusable_ports(plate.down)
            downlinks = min(downlinks, leaf_gbps // tier.down.gbps)
        downlinks = min(downlinks, layout.most_leaf_downlinks or downlinks)
        places = min(downlinks // self.standing.rails_per_leaf, layout.servers_per_leaf or downlinks)
        if layout.pod_servers and places > 0:
            # A pod of a stated size is whole rail groups.
            return max(count for count in range(1, places + 1) if layout.pod_servers % count == 0)
        return places

    def _batches(self, hosts: Sequence[Host]) -> Iterator[Batch]:
        network = self._network
        fabric = self.standing.fabric
        ports_per_place = network.rails * network.planes
        group_by_host = self._group_by_standing_host()
        for _, together in groupby(enumerate(hosts), key=lambda item: self._rack_scale_system(item[1])):
            members = list(together)
            new = [(index, host) for index, host in members if host.device.name not in fabric]
            if not new:
                continue
            homes = (group_by_host.get(host.device.name) for _, host in members)
            places = tuple((index, n) for index, host in new for n in range(len(host.ports) // ports_per_place))
            first_host = new[0][1]
            batch = Batch(
                places=places,
                mode=first_host.ports[0].mode,
                beside=next((home for home in homes if home is not None), None),
                hall=first_host.hall,
            )
            if not self._floor:
                yield batch
                continue
            rack = self._floor.rack_of(first_host.device.name)
            for place in places:
                yield replace(batch, places=(place,), rack=rack)

    def _rack_scale_system(self, host: Host) -> Hashable:
        """Give a value that is equal for hosts that must share their leaves."""
        network = self._network
        model = host.device.model
        keeps_racks_whole = network.host.cages and not network.layout.servers_per_leaf
        if not (keeps_racks_whole and isinstance(model, Server) and model.rack):
            return host.device.name
        position = host.device.position
        first_of_group = 0
        for group in network.server_groups:
            if position >= first_of_group + group.servers:
                first_of_group += group.servers
            else:
                break
        return first_of_group, (position - first_of_group) // model.rack.servers

    def _group_by_standing_host(self) -> dict[str, int]:
        fabric = self.standing.fabric
        group_by_leaf = {leaf: group for group, leaves in enumerate(self._leaves) for leaf in leaves}
        rows = np.flatnonzero((fabric.link_tier == SERVER) & (fabric.tier[fabric.links.b] == LEAF))
        ends = zip(fabric.links.a[rows].tolist(), fabric.links.b[rows].tolist(), strict=True)
        return {fabric.names[host]: group_by_leaf[leaf] for host, leaf in ends if leaf in group_by_leaf}


def _fits(batch: Batch, group: RailGroup) -> bool:
    if batch.hall is not None and group.hall not in (None, batch.hall):
        return False
    return group.room >= len(batch.places) and group.hardware.tier.down.gbps == batch.mode.gbps
