"""Decides which switches share a rack, within the limits of resilient placement. New racks have no place yet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import lru_cache
from itertools import groupby, repeat
from statistics import median
from typing import NamedTuple

from fabricdesign.compiler.floor.open_floor import Occupant, OpenFloor, OpenRack
from fabricdesign.compiler.floor.rack_fill import MOST_RACKS_APART, MOST_RACKS_UNDER_A_TOR
from fabricdesign.compiler.floor.rack_limits import DeviceStake
from fabricdesign.compiler.placement.seating import Seater
from fabricdesign.compiler.placement.switch_sets import SwitchSet
from fabricdesign.enums import NetworkName
from fabricdesign.model import LEAF, SERVER, SPINE
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div

_MOST_HOST_RACKS_BETWEEN = 64
"""Leaves share a new rack only if their hosts are this near in racking order. Other rows shift as bays are added."""


class PackingStyle(NamedTuple):
    """Two choices that the limits leave open, and that only prices can settle."""

    joins_servers: bool
    """Whether switches that serve only a few racks stand in them."""
    spines_join_leaves: bool
    """Whether every rack of leaves takes equally many spines, which brings links within reach of copper."""


@dataclass(eq=False, kw_only=True)
class Bay:
    """New network racks that stand side by side in one row."""

    racks: list[OpenRack]
    opened_for: SwitchSet
    served: list[OpenRack]
    """The racks of the hosts that its first switches serve."""
    takes_guests: bool = True
    """It is false where the bay must stay like those of the other rail groups."""


@dataclass(frozen=True)
class Packing:
    """A floor with all devices in racks, and its new network racks."""

    floor: OpenFloor
    bays: list[Bay] = field(default_factory=list)


def pack(seater: Seater, sets: Sequence[SwitchSet], occupants: Mapping[str, Occupant], style: PackingStyle) -> Packing:
    """Put these sets on the seater's floor: in racks that are there, where the limits allow, and else in new ones."""
    packer = _Packer(seater, occupants, style)
    for (_, tier), same_tier in groupby(sets, key=lambda each: (each.network, each.tier)):
        if tier == LEAF:
            packer.rack_leaves(list(same_tier))
        else:
            packer.rack_others(list(same_tier))
    seater.line_up([bay.racks for bay in packer.bays if not bay.takes_guests])
    return Packing(seater.floor, packer.bays)


def _in_parts(occupants: Sequence[Occupant], size: int) -> list[Sequence[Occupant]]:
    return [occupants[start : start + size] for start in range(0, len(occupants), size)]


def _part_sizes(count: int) -> list[int]:
    """List the sizes in which so many switches divide over 1, 2, 3 and more racks as evenly as they can."""
    return list(dict.fromkeys(ceil_div(count, racks) for racks in range(1, count + 1)))


class _Packer:
    def __init__(self, seater: Seater, occupants: Mapping[str, Occupant], style: PackingStyle) -> None:
        self.seater = seater
        self.floor = seater.floor
        self.occupants = occupants
        self.style = style
        self.bays: list[Bay] = []
        self.listed = [rack for rack in self.floor.racks if rack.rack.kind == "existing"]
        self.open_racks = [rack for rack in self.floor.racks if rack.rack.kind == "network"]
        """The network racks that any switch may join."""
        self._number = {rack: number for number, rack in enumerate(self.floor.racks)}
        self._middle_served: dict[OpenRack, float] = {}
        """For each new rack, the middle of the host racks that it was opened for, in racking order."""
        self._known_host_racks: dict[SwitchSet, list[OpenRack]] = {}
        """Of the sets whose hosts are all in racks. A large set opens hundreds of bays, and asks for each."""
        self._middle_of = lru_cache(maxsize=1)(self._find_middle)

    def rack_leaves(self, sets: list[SwitchSet]) -> None:
        """Rack one network's leaves, so that alike rail groups are racked alike."""
        if self.style.joins_servers:
            sets = self._put_with_their_servers(sets)
        sets = [each for each in sets if not self._put_side_by_side_in_listed_racks(each)]
        groups = [each for each in sets if each.is_rail_group]
        has_one_group = len({each.hosts[0] for each in groups}) == 1 and not self.seater.has_standing_switches
        size_by_count: dict[int, int] = {}
        for group in groups:
            count = len(group.names)
            size_by_count[count] = min(size_by_count.get(count, count), self._most_in_a_new_rack(group))
        for each in sets:
            if each.is_rail_group:
                parts = _in_parts(self._occupants_of(each), size_by_count[len(each.names)])
                self._open_bays(each, parts, takes_guests=has_one_group)
            else:
                self._put_near_hosts(each, self._occupants_of(each))

    def rack_others(self, sets: list[SwitchSet]) -> None:
        """Rack one network's spines, its cores or its border routers."""
        shared = 0
        if self.style.spines_join_leaves and sets[0].tier == SPINE:
            shared = min(self._spines_for_each_leaf_rack(each) for each in sets)
        for each in sets:
            left = self._occupants_of(each)
            for rack in self._new_racks_of_leaves(each) if shared else ():
                self.seater.seat(rack, left[:shared])
                left = left[shared:]
            self._put_near_hosts(each, left)

    def _occupants_of(self, switches: SwitchSet) -> list[Occupant]:
        return [self.occupants[name] for name in switches.names]

    def _host_racks(self, switches: SwitchSet) -> list[OpenRack]:
        """List the racks of the set's hosts in its own hall, or failing that, all racks there."""
        if switches in self._known_host_racks:
            return self._known_host_racks[switches]
        racked = self.floor.rack_by_device
        racks = dict.fromkeys(map(racked.get, switches.hosts))
        in_hall = [rack for rack in racks if rack and rack.rack.hall == switches.hall]
        if in_hall and None not in racks:
            self._known_host_racks[switches] = in_hall
        return in_hall or [rack for rack in self.floor.racks if rack.rack.hall == switches.hall] or self.floor.racks

    def _put_with_their_servers(self, sets: list[SwitchSet]) -> list[SwitchSet]:
        """Put each set that serves only a few racks in one of them, if every set like it fits too. Return the rest."""
        by_kind: dict[tuple[int, int], list[SwitchSet]] = {}
        for each in sets:
            by_kind.setdefault((self.seater.limits.stake(each.names[0]).plane, len(each.names)), []).append(each)
        left = []
        for alike in by_kind.values():
            seated: list[Occupant] = []
            for each in alike:
                occupants = self._occupants_of(each)
                racks = _nearest_first(self._few_host_racks(each), self._host_racks(each))
                rack = next((rack for rack in racks if self.seater.admits(rack, occupants)), None)
                if rack is None:
                    self.seater.unseat(seated)
                    left += alike
                    break
                self.seater.seat(rack, occupants)
                seated += occupants
        return [each for each in sets if each in left]

    def _few_host_racks(self, switches: SwitchSet) -> list[OpenRack]:
        racks = self._host_racks(switches)
        return racks if len(racks) <= MOST_RACKS_UNDER_A_TOR else []

    def _put_side_by_side_in_listed_racks(self, group: SwitchSet) -> bool:
        """Put a rail group in the fewest listed racks that stand side by side, as near to its servers as can be."""
        if not group.is_rail_group or not self.listed:
            return False
        by_place = {(rack.rack.row, rack.rack.column): rack for rack in self.listed if rack.rack.hall == group.hall}
        x_m, y_m = middle_m(self._host_racks(group))
        for size in _part_sizes(len(group.names)):
            parts = _in_parts(self._occupants_of(group), size)
            runs = list(_runs(by_place, len(parts)))
            for run in sorted(runs, key=lambda run: sum(rack.distance_m(x_m, y_m) for rack in run)):
                if all(self.seater.admits(rack, part) for rack, part in zip(run, parts, strict=True)):
                    for rack, part in zip(run, parts, strict=True):
                        self.seater.seat(rack, part)
                    return True
        return False

    def _most_in_a_new_rack(self, switches: SwitchSet, occupants: Sequence[Occupant] = ()) -> int:
        """Find how many of these switches go in each of the fewest new racks. One goes in whatever the limits say."""
        occupants = occupants or self._occupants_of(switches)
        empty = self.seater.empty_rack(occupants[0], switches.hall)
        sizes = _part_sizes(len(occupants))
        if switches.tier > LEAF and len(occupants) > 2 * MOST_RACKS_UNDER_A_TOR - 2:
            # Pairs stay in one rack, since a breakout cable may serve both.
            sizes = [size + size % 2 for size in sizes]
        for size in sizes:
            if all(self.seater.admits(empty, part) for part in _in_parts(occupants, size)):
                return size
        return 1

    def _new_racks_of_leaves(self, spines: SwitchSet) -> list[OpenRack]:
        racks = dict.fromkeys(self.floor.rack_by_device[leaf] for leaf in spines.leaves)
        return [rack for rack in racks if self.seater.is_new(rack) and rack.rack.hall == spines.hall]

    def _spines_for_each_leaf_rack(self, spines: SwitchSet) -> int:
        racks = self._new_racks_of_leaves(spines)
        occupants = self._occupants_of(spines)
        for count in range(len(occupants) // len(racks) if racks else 0, 0, -1):
            if all(
                self.seater.admits(rack, part) for rack, part in zip(racks, _in_parts(occupants, count), strict=False)
            ):
                return count
        return 0

    def _put_near_hosts(self, switches: SwitchSet, occupants: Sequence[Occupant]) -> None:
        """Fill the nearest racks that may take these devices, and open new ones for the rest."""
        left = list(occupants)
        for rack in self._racks_to_join(switches) if left else ():
            # Where pods take turns, one switch that a rack turns away says nothing about the next pod's.
            turned_away: list[Occupant] = []
            refused: list[tuple[int, float, DeviceStake]] = []
            has_room = self.seater.has_room(rack, left[:1])
            while left and has_room:
                occupant = left.pop(0)
                needs = (occupant.units, occupant.power_w, self.seater.limits.stake(occupant.name))
                if needs in refused:
                    turned_away.append(occupant)
                    continue
                if self.seater.admits(rack, [occupant]):
                    self.seater.seat(rack, [occupant])
                else:
                    turned_away.append(occupant)
                    refused.append(needs)
                has_room = self.seater.has_room(rack, left[:1])
            left = turned_away + left
            if not left:
                return
        if left:
            for part in _in_parts(left, self._most_in_a_new_rack(switches, left)):
                self._open_bays(switches, [part], takes_guests=True)

    def _racks_to_join(self, switches: SwitchSet) -> list[OpenRack]:
        """List the racks that are there, or opened already, in which a set's devices may stand, the best first."""
        host_racks = self._host_racks(switches)
        x_m, y_m = middle_m(host_racks)
        farthest_m = MOST_RACKS_APART * self.floor.spec.intent.site.rack_width_m
        # The GPU fabric's spines fill racks of their own, or else join their leaves by a pattern.
        keeps_to_itself = switches.network == NetworkName.GPU and switches.tier > LEAF
        middle = self._middle_number(host_racks)
        racks = list(self.listed)
        for rack in self.open_racks:
            is_new = self.seater.is_new(rack)
            stays_near = abs(self._middle_served.get(rack, middle) - middle) <= _MOST_HOST_RACKS_BETWEEN
            is_near = switches.tier != LEAF or (stays_near and rack.distance_m(x_m, y_m) <= farthest_m)
            if is_near and not (is_new and keeps_to_itself):
                racks.append(rack)
        if self.style.joins_servers and switches.tier != LEAF:
            racks += self._few_host_racks(switches)
        racks = _nearest_first(racks, host_racks)
        is_frontend_leaf = switches.tier == LEAF and switches.network == NetworkName.FRONTEND
        if is_frontend_leaf and self.floor.spec.intent.site.leaves_with_servers:
            # No other leaf of the front end may join it, so a new rack would hold this one alone.
            of_servers = [rack for rack in host_racks if rack.rack.kind == "server"]
            # With growth, the first racks are those that are built with the leaf.
            racks += of_servers if self.floor.spec.fabric.grows else self._central_first(of_servers, host_racks)
        if switches.tier == SERVER:
            # A border router is a mere hand-off: it goes with one of its leaves, and is no reason for a rack.
            of_leaves = [self.floor.rack_by_device[leaf] for leaf in switches.leaves]
            racks = [rack for rack in of_leaves if rack in racks] + racks
            racks += _nearest_first([rack for rack in self.floor.racks if rack.rack.kind == "server"], host_racks)
        return [rack for rack in dict.fromkeys(racks) if rack.rack.hall == switches.hall]

    def _central_first(self, racks: Sequence[OpenRack], host_racks: Sequence[OpenRack]) -> list[OpenRack]:
        """Put the nearest racks first, but those far along the snake last: they are near only until the rows shift."""
        middle = self._middle_number(host_racks)
        nearest = _nearest_first(racks, host_racks)
        return sorted(nearest, key=lambda rack: abs(self._number[rack] - middle) > 2 * MOST_RACKS_APART)

    def _middle_number(self, host_racks: Sequence[OpenRack]) -> float:
        return median(map(self._number.get, host_racks, repeat(len(self._number))))

    def _find_middle(self, host_racks: tuple[OpenRack, ...]) -> tuple[float, float, float]:
        """Give the x and y of the middle of these racks, and its number in racking order."""
        return *middle_m(host_racks), self._middle_number(host_racks)

    def _open_bays(self, switches: SwitchSet, parts: Sequence[Sequence[Occupant]], *, takes_guests: bool) -> None:
        """Open a rack for each part. They are one bay, unless no row is long enough."""
        served = self._host_racks(switches)
        x_m, y_m, middle_number = self._middle_of(tuple(served))
        racks = []
        for part in parts:
            racks.append(self.seater.open_rack(part[0], switches.hall, x_m, y_m))
            self.seater.seat(racks[-1], part)
        self._middle_served |= dict.fromkeys(racks, middle_number)
        if takes_guests:
            self.open_racks += racks
        width = self.floor.spec.intent.site.racks_per_row or len(racks)
        for start in range(0, len(racks), width):
            bay = Bay(racks=racks[start : start + width], opened_for=switches, served=served, takes_guests=takes_guests)
            self.bays.append(bay)


def _runs(by_place: Mapping[tuple[int, int], OpenRack], length: int) -> Iterator[list[OpenRack]]:
    """List every run of so many racks that stand side by side."""
    for row, column in by_place:
        places = [(row, column + step) for step in range(length)]
        if all(place in by_place for place in places):
            yield [by_place[place] for place in places]


def _nearest_first(racks: Sequence[OpenRack], served: Sequence[OpenRack]) -> list[OpenRack]:
    x_m, y_m = middle_m(served)
    return sorted(racks, key=lambda rack: rack.distance_m(x_m, y_m))


def middle_m(racks: Sequence[OpenRack]) -> tuple[float, float]:
    x_m = [rack.rack.x_m for rack in racks]
    y_m = [rack.rack.y_m for rack in racks]
    return (min(x_m) + max(x_m)) / 2, (min(y_m) + max(y_m)) / 2
