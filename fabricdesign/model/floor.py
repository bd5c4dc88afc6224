"""Where everything stands, and how far a cable must run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fabricdesign.model.columns import Bools, Floats, Ints
from fabricdesign.model.fabric import Fabric

RACK_UNIT_M = 0.04445
END_ALLOWANCE_M = 0.4
"""From a port to the side of its rack."""


def middle_height_m(lowest_unit: Ints, units: Ints | int) -> Floats:
    return RACK_UNIT_M * (lowest_unit - 1 + units / 2)


@dataclass(frozen=True, slots=True)
class Rack:
    name: str
    row: int
    column: int
    x_m: float
    y_m: float
    units: int
    power_kw: float
    """Its limit."""
    spare_units: range = range(0)
    spare_w: float = 0
    """With the hungriest module in every cage."""
    kind: str = "server"
    """`server`, `network`, `factory` (it comes filled) or `existing`."""
    hall: int = 0


@dataclass(frozen=True, eq=False)
class Floor:
    racks: tuple[Rack, ...]
    places: Mapping[str, tuple[int, int]]
    """Each device's rack, as an index, and its lowest rack unit, from 1."""
    racks_per_row: int
    tray_height_m: float
    least_slack_m: float
    slack_share: float
    """Slack is for runs that leave their rack."""

    @cached_property
    def _where_m(self) -> Floats:
        return np.array([(rack.x_m, rack.y_m) for rack in self.racks]).T

    def rack_of(self, device: str) -> Rack:
        return self.racks[self.places[device][0]]

    def only(self, devices: Collection[str]) -> Floor:
        """Just these devices, and the racks that hold one."""
        places = {name: place for name, place in self.places.items() if name in devices}
        index = {old: new for new, old in enumerate(sorted({rack for rack, _ in places.values()}))}
        racks = tuple(self.racks[old] for old in index)
        return replace(self, racks=racks, places={name: (index[rack], unit) for name, (rack, unit) in places.items()})

    def rack_indexes(self, fabric: Fabric) -> Ints:
        return np.array([self.places[name][0] for name in fabric.names], np.int64)

    def zones(self, place: str) -> Ints:
        """For each rack, a number that differs between `racks`, or between `rows`. For any other word, none does."""
        if place == "rows":
            return np.array([rack.row for rack in self.racks])
        return np.arange(len(self.racks)) * (place == "racks")

    def leaves_its(self, place: str, fabric: Fabric) -> Bools:
        """For each link, whether it runs between two of those zones."""
        where = self.zones(place)[self.rack_indexes(fabric)]
        return where[fabric.links.a] != where[fabric.links.b]  # type: ignore[no-any-return]

    def routes_m(self, fabric: Fabric) -> Floats:
        rack, unit, units = np.array([(*self.places[d.name], d.model.rack_units) for d in fabric.devices]).T
        height_m, a, b = middle_height_m(unit, units), fabric.links.a, fabric.links.b
        return self.route_m(rack[a], height_m[a], rack[b], height_m[b])

    def route_m(self, a_rack: Ints, a_height_m: Floats, b_rack: Ints, b_height_m: Floats) -> Floats:
        """To the tray, along it at right angles, and back; or straight, within one rack."""
        x_m, y_m = self._where_m
        rises_m = np.abs(self.tray_height_m - a_height_m) + np.abs(self.tray_height_m - b_height_m)
        run_m = rises_m + np.abs(x_m[a_rack] - x_m[b_rack]) + np.abs(y_m[a_rack] - y_m[b_rack])
        between_m = run_m + np.maximum(self.least_slack_m, self.slack_share * run_m)
        route_m = np.where(a_rack == b_rack, np.abs(a_height_m - b_height_m), between_m) + 2 * END_ALLOWANCE_M
        # Up to the next 10 cm; rounding first keeps float noise from adding a step.
        return np.ceil(np.round(route_m * 10, 6)) / 10
