"""Sorts the devices that are to be placed into sets that are racked together, such as the leaves of a rail group."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence

import numpy as np

from fabricdesign.compiler.floor.rack_limits import RackLimits
from fabricdesign.compiler.halls import Halls
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints
from fabricdesign.model.columns import distinct_rows, distinct_values, least, ordinals, rows_by
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class SwitchSet:
    """Devices of one network, tier, plane and hall that serve the same hosts. A border router is a set too."""

    network: NetworkName
    tier: int
    hall: int
    names: list[str]
    """They are in the order in which they fill racks, which for leaves is that of their rails."""
    hosts: list[str]
    """The hosts that they serve. For a border router, those of its leaves."""
    leaves: list[str]
    """The leaves of those hosts that lie below the set, or are the set."""

    @property
    def is_rail_group(self) -> bool:
        return self.tier == LEAF and len(self.names) > 1


def switch_sets(
    networks: Sequence[WiredNetwork], unplaced: Collection[str], limits: RackLimits, halls: Halls
) -> list[SwitchSet]:
    """List the sets of these devices in the order in which they are racked: network by network, from the leaves up."""
    sets: list[SwitchSet] = []
    for network in networks:
        fabric = network.fabric
        is_unplaced = np.array([name in unplaced for name in fabric.names])
        finder = _SetFinder(network, limits, halls)
        for tier in (LEAF, SPINE, CORE):
            sets += finder.sets_of_tier(np.flatnonzero(is_unplaced & (fabric.tier == tier)), tier)
        sets += finder.border_routers(np.flatnonzero(is_unplaced & (fabric.tier == SERVER)))
    return sets


class _SetFinder:
    """Follows one network's links down from its switches."""

    def __init__(self, network: WiredNetwork, limits: RackLimits, halls: Halls) -> None:
        self._network = network.name
        self._fabric = fabric = network.fabric
        self._limits = limits
        self._halls = halls
        climbs = fabric.tier[fabric.links.b] > fabric.link_tier
        self._lower_end = fabric.links.a[climbs]
        self._downlinks = rows_by(fabric.links.b[climbs], len(fabric.devices))

    def sets_of_tier(self, switches: Ints, tier: int) -> Iterator[SwitchSet]:
        fabric = self._fabric
        members: dict[Hashable, list[int]] = {}
        for switch in self._in_racking_order(switches, tier):
            stake = self._limits.stake(fabric.names[switch])
            serves: Hashable = stake.first_server
            if tier == LEAF:
                # The leaves of a front-end pair have the same servers too, but must stand apart.
                serves = stake.servers if self._network == NetworkName.GPU and stake.servers else switch
            hall = self._halls.of_switch(fabric.devices[switch])
            members.setdefault((stake.plane, hall, serves), []).append(switch)
        for devices in sorted(members.values(), key=min):
            leaves = np.array(devices)
            for _ in range(tier - LEAF):
                leaves = self._below(leaves)
            hall = self._halls.of_switch(fabric.devices[devices[0]])
            yield self._set_of(devices, tier, hall, leaves)

    def border_routers(self, routers: Ints) -> Iterator[SwitchSet]:
        fabric = self._fabric
        for router in routers.tolist():
            leaves = np.unique(fabric.links.b[fabric.links.a == router])
            yield self._set_of([router], SERVER, self._halls.of_host(fabric.devices[router]), leaves)

    def _set_of(self, devices: list[int], tier: int, hall: int, leaves: Ints) -> SwitchSet:
        names = self._fabric.names
        return SwitchSet(
            network=self._network,
            tier=tier,
            hall=hall,
            names=[names[device] for device in devices],
            hosts=[names[host] for host in self._below(leaves).tolist()],
            leaves=[names[leaf] for leaf in leaves.tolist()],
        )

    def _below(self, switches: Ints) -> Ints:
        rows = [self._downlinks[switch] for switch in switches.tolist()]
        return distinct_values(self._lower_end[np.concatenate([*rows, np.zeros(0, np.int64)])])

    def _in_racking_order(self, switches: Ints, tier: int) -> list[int]:
        """Order leaves by rail. Pods or rails with the same servers take turns, so that no rack gets all of one."""
        fabric = self._fabric
        if not len(switches):
            return []
        if tier == LEAF:
            turn = _first_rails(fabric)[switches]
        else:
            # Two switches may share a cage below, and then its cable's legs must end close together.
            turn = ordinals(distinct_rows(fabric.plane[switches], fabric.pod[switches])[1]) // 2
        return list(switches[np.argsort(turn, kind="stable")].tolist())


def _first_rails(fabric: Fabric) -> Ints:
    rows = fabric.link_tier == SERVER
    return least(fabric.links.b[rows], fabric.endpoints.rail[fabric.links.endpoint[rows]], len(fabric.devices))
