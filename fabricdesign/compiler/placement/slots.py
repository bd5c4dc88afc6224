"""Places where a switch could stand. Min-cost flow counts equal slots, so space and power become slots first."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, Floor


class Slot(NamedTuple):
    rack: int
    unit: int
    units: int
    power_w: float


class Slots:
    def __init__(self, spec: Spec, floor: Floor) -> None:
        self.spec, self.floor, self.racks = spec, floor, list(floor.racks)
        self.vacated: list[Slot] = []
        self._listed: list[dict[tuple[int, float], list[Slot]]] = [{} for _ in self.racks]
        """Each rack's spare slots, by their size, until it changes."""
        # Pinned devices that have no place yet are management switches.
        placed = {name.lower() for name in floor.places}
        self.awaited = {rack.name: sum(name.lower() not in placed for name in rack.devices) for rack in spec.site.racks}

    def _spare(self, index: int, units: int, power_w: float) -> Iterator[Slot]:
        """From the top of a network rack, with a unit between switches for their cables; elsewhere from the bottom."""
        rack, (each_units, each_w) = self.racks[index], self.spec.management_room
        awaited = max(1, self.awaited.get(rack.name, 0))
        kept_units, kept_w = awaited * each_units, awaited * each_w
        pitch = units + (rack.kind == "network")
        count = min((len(rack.spare_units) - kept_units) // pitch, int((rack.spare_w - kept_w) // power_w))
        for step in range(0, count * pitch, pitch):
            yield Slot(index, rack.spare_units[-step - units if rack.kind == "network" else step], units, power_w)

    def free(self, tier: int, units: int, power_w: float) -> list[Slot]:
        with_servers = tier == LEAF and self.spec.intent.site.leaves_with_servers
        kinds = {"network", "existing", *["server"] * with_servers}
        usable = [index for index, rack in enumerate(self.racks) if rack.kind in kinds]
        vacated = [
            s for s in self.vacated if s.units >= units and s.power_w >= power_w and self.racks[s.rack].kind in kinds
        ]
        for index in usable:
            if (units, power_w) not in self._listed[index]:
                self._listed[index][units, power_w] = list(self._spare(index, units, power_w))
        return vacated + [slot for index in usable for slot in self._listed[index][units, power_w]]

    def exchange(self, left: Collection[Slot], taken: Collection[Slot]) -> None:
        fresh = set(taken) - set(self.vacated)
        self.vacated = [slot for slot in self.vacated if slot not in taken] + list(left)
        for index, units, power_w in sorted({(slot.rack, slot.units, slot.power_w) for slot in fresh}):
            spare, rack = list(self._spare(index, units, power_w)), self.racks[index]
            # A rack's spare room is one stretch, so slots that were passed over leave it too.
            count = 1 + max(position for position, slot in enumerate(spare) if slot in fresh)
            self.vacated += [slot for slot in spare[:count] if slot not in fresh]
            rest = (
                rack.spare_units[: -count * (units + 1)]
                if rack.kind == "network"
                else rack.spare_units[count * units :]
            )
            self._listed[index].clear()
            self.racks[index] = replace(rack, spare_units=rest, spare_w=rack.spare_w - count * power_w)
