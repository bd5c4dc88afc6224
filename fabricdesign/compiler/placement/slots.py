"""Places where a switch could stand. Min-cost flow counts equal slots, so space and power become slots first."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.floor.rack_fill import CABLE_MANAGER_UNITS
from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, Floats, Floor, Ints, Rack

_NEAREST_SLOTS = 48
"""For each class of switches, this many slots are tried beyond twice their number."""


class RackSlot(NamedTuple):
    """Space and power for one switch in one rack."""

    rack: int
    lowest_unit: int
    units: int
    power_w: float


class FreeSlots:
    """Tracks the free room of a floor while switches move: each rack's spare stretch, and the slots that they left."""

    def __init__(self, spec: Spec, floor: Floor) -> None:
        self.racks = list(floor.racks)
        self._spec = spec
        self._vacated: list[RackSlot] = []
        self._spare_slots_cache: list[dict[tuple[int, float], list[RackSlot]]] = [{} for _ in self.racks]
        """Each rack's spare slots by their units and watts, kept until the rack changes."""
        placed = {name.lower() for name in floor.places}
        # Pinned devices that have no place yet are management switches.
        self._pinned_management_switches = {
            rack.name: sum(name.lower() not in placed for name in rack.devices) for rack in spec.site.racks
        }

    def for_switch(self, tier: int, units: int, power_w: float) -> list[RackSlot]:
        """List the free slots in which a switch of this tier, height and power may stand."""
        rack_kinds = {"network", "existing"}
        if tier == LEAF and self._spec.intent.site.leaves_with_servers:
            rack_kinds.add("server")
        slots = [
            slot
            for slot in self._vacated
            if slot.units >= units and slot.power_w >= power_w and self.racks[slot.rack].kind in rack_kinds
        ]
        for index, rack in enumerate(self.racks):
            if rack.kind in rack_kinds:
                slots += self._spare_slots(index, units, power_w)
        return slots

    def exchange(self, left: Collection[RackSlot], taken: Collection[RackSlot]) -> None:
        """Record that switches left some slots and took others. A slot in both just passed to another switch."""
        newly_taken = set(taken) - set(left)
        from_spare_room = newly_taken - set(self._vacated)
        self._vacated = [slot for slot in self._vacated if slot not in newly_taken]
        occupied = set(taken)
        self._vacated += [slot for slot in left if slot not in occupied]
        for index, units, power_w in sorted({(slot.rack, slot.units, slot.power_w) for slot in from_spare_room}):
            self._shrink_spare_room(index, units, power_w, from_spare_room)

    def _shrink_spare_room(self, index: int, units: int, power_w: float, taken: set[RackSlot]) -> None:
        """Cut a rack's spare room back past the last taken slot. It is one stretch, so skipped slots leave it too."""
        rack = self.racks[index]
        spare_slots = self._spare_slots(index, units, power_w)
        count = 1 + max(position for position, slot in enumerate(spare_slots) if slot in taken)
        self._vacated += [slot for slot in spare_slots[:count] if slot not in taken]
        used_units = count * _pitch_units(rack, units)
        fills_from_top = rack.kind == "network"
        spare_units = rack.spare_units[:-used_units] if fills_from_top else rack.spare_units[used_units:]
        self.racks[index] = replace(rack, spare_units=spare_units, spare_w=rack.spare_w - count * power_w)
        self._spare_slots_cache[index].clear()

    def _spare_slots(self, index: int, units: int, power_w: float) -> list[RackSlot]:
        cache = self._spare_slots_cache[index]
        if (units, power_w) not in cache:
            cache[units, power_w] = list(self._cut_spare_room(index, units, power_w))
        return cache[units, power_w]

    def _cut_spare_room(self, index: int, units: int, power_w: float) -> Iterator[RackSlot]:
        """Cut a rack's spare room into slots: from the top of a network rack, and from the bottom of any other.

        Room stays free for one management switch, or for as many as are pinned there.
        """
        rack = self.racks[index]
        management_switches = max(1, self._pinned_management_switches.get(rack.name, 0))
        management_units, management_w = self._spec.management_room
        pitch_units = _pitch_units(rack, units)
        count_by_space = (len(rack.spare_units) - management_switches * management_units) // pitch_units
        count_by_power = int((rack.spare_w - management_switches * management_w) // power_w)
        for number in range(min(count_by_space, count_by_power)):
            if rack.kind == "network":
                lowest_unit = rack.spare_units[-number * pitch_units - units]
            else:
                lowest_unit = rack.spare_units[number * pitch_units]
            yield RackSlot(index, lowest_unit, units, power_w)


def _pitch_units(rack: Rack, switch_units: int) -> int:
    """Count the units from one switch to the next in this rack."""
    if rack.kind == "network":
        return switch_units + CABLE_MANAGER_UNITS
    return switch_units


class SlotFinder:
    """Finds the slots near a point. Many switches look around the same point, so each search is made only once."""

    def __init__(self, slot_xy_m: Floats, slot_hall: Ints) -> None:
        self._x_m, self._y_m = slot_xy_m.T.copy()
        self._hall = slot_hall
        self._slots_by_halls: dict[range, tuple[Ints, Floats, Floats]] = {}
        self._nearest_by_search: dict[tuple[tuple[float, float], range, int], Ints] = {}

    def nearest(self, point_m: tuple[float, float], halls: range, switches: int) -> Ints:
        """List, in no order, the slots in these halls that are worth trying for this many switches near a point."""
        search = (point_m, halls, switches)
        if search not in self._nearest_by_search:
            slots, x_m, y_m = self._slots_in(halls)
            distance_cm = np.round(100 * (np.abs(x_m - point_m[0]) + np.abs(y_m - point_m[1]))).astype(np.int64)
            wanted = min(len(slots), _NEAREST_SLOTS + 2 * switches)
            # Ties go by index, so that every machine tries the same slots.
            order = np.argpartition(distance_cm * len(slots) + np.arange(len(slots)), wanted - 1)
            self._nearest_by_search[search] = slots[order[:wanted]]
        return self._nearest_by_search[search]

    def _slots_in(self, halls: range) -> tuple[Ints, Floats, Floats]:
        """Give the slots in these halls, with their x and y."""
        if halls not in self._slots_by_halls:
            slots = np.flatnonzero((halls.start <= self._hall) & (self._hall < halls.stop))
            self._slots_by_halls[halls] = (slots, self._x_m[slots], self._y_m[slots])
        return self._slots_by_halls[halls]
