"""Where everything stands, and how far a cable must run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from fabricdesign.model.columns import Bools, Floats, Ints
from fabricdesign.model.fabric import Fabric
from fabricdesign.records import dataclass

RACK_UNIT_M = 0.04445
END_ALLOWANCE_M = 0.4
"""The cable that it takes to get from a port to the side of its rack."""


def middle_height_m(lowest_unit: Ints, units: Ints | int) -> Floats:
    """Give the height of a device's middle above the bottom of its rack."""
    return RACK_UNIT_M * (lowest_unit - 1 + units / 2)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rack:
    """A rack with its place on the floor and its limits."""

    name: str
    row: int
    column: int
    x_m: float
    y_m: float
    units: int
    power_kw: float
    """The most that it may draw."""
    spare_units: range = field(default=range(0), compare=False)
    """The longest stretch of free units. Like `spare_w`, it is kept only while devices are racked, and not stored."""
    spare_w: float = field(default=0, compare=False)
    """The power that is left, with the highest-power transceiver in every cage."""
    kind: str = "server"
    """`server`, `network`, `factory` (it comes filled) or `existing`."""
    hall: int = 0

    def moved(self, name: str, row: int, column: int, x_m: float, y_m: float) -> Rack:
        """Give the rack another place. Placement moves thousands at each step, and `replace` takes twice as long."""
        return Rack(
            name=name,
            row=row,
            column=column,
            x_m=x_m,
            y_m=y_m,
            units=self.units,
            power_kw=self.power_kw,
            spare_units=self.spare_units,
            spare_w=self.spare_w,
            kind=self.kind,
            hall=self.hall,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Floor:
    """The racks, the place of every device, and what decides the length of a route."""

    racks: tuple[Rack, ...]
    places: Mapping[str, tuple[int, int]]
    """Each device's rack, as an index, and its lowest rack unit, from 1."""
    racks_per_row: int
    tray_height_m: float
    least_slack_m: float
    slack_share: float
    """A run that leaves its rack gets this share of its length as slack, and at least `least_slack_m`."""

    @cached_property
    def _rack_positions_m(self) -> Floats:
        return np.array([[rack.x_m for rack in self.racks], [rack.y_m for rack in self.racks]])

    def rack_of(self, device: str) -> Rack:
        return self.racks[self.places[device][0]]

    def only(self, devices: Collection[str], other_racks: Collection[str] = ()) -> Floor:
        """Cut the floor down to these devices, the racks that hold one, and these other racks."""
        places = {name: place for name, place in self.places.items() if name in devices}
        named_racks = {index for index, rack in enumerate(self.racks) if rack.name in other_racks}
        kept_racks = sorted({rack for rack, _ in places.values()} | named_racks)
        new_index = {old_index: index for index, old_index in enumerate(kept_racks)}
        return replace(
            self,
            racks=tuple(self.racks[index] for index in kept_racks),
            places={name: (new_index[rack], rack_unit) for name, (rack, rack_unit) in places.items()},
        )

    def rack_indexes(self, fabric: Fabric) -> Ints:
        """Give the rack of each of the fabric's devices."""
        return np.array([self.places[name][0] for name in fabric.names], np.int64)

    def lowest_units(self, fabric: Fabric) -> Ints:
        """Give the lowest rack unit of each of the fabric's devices."""
        return np.array([self.places[name][1] for name in fabric.names], np.int64)

    def zones(self, place: str) -> Ints:
        """Give each rack the number of its zone. Zones are `racks`, `rows` or `halls`; any other word has one."""
        if place == "racks":
            return np.arange(len(self.racks))
        if place == "rows":
            return np.array([rack.row for rack in self.racks])
        if place == "halls":
            return np.array([rack.hall for rack in self.racks])
        return np.zeros(len(self.racks), np.int64)

    def leaves_its(self, place: str, fabric: Fabric) -> Bools:
        """Mark the links that run between two `racks`, `rows` or `halls`."""
        zone_by_rack = self.zones(place)
        if not zone_by_rack.any():
            return np.zeros(len(fabric.links), bool)
        zone_by_device = zone_by_rack[self.rack_indexes(fabric)]
        crosses: Bools = zone_by_device[fabric.links.a] != zone_by_device[fabric.links.b]
        return crosses

    def routes_m(self, fabric: Fabric) -> Floats:
        """Measure the route of each of the fabric's links."""
        rack = self.rack_indexes(fabric)
        units = np.array([device.model.rack_units for device in fabric.devices])
        height_m = middle_height_m(self.lowest_units(fabric), units)
        links = fabric.links
        return self.route_m(rack[links.a], height_m[links.a], rack[links.b], height_m[links.b])

    def route_m(self, a_rack: Ints, a_height_m: Floats, b_rack: Ints, b_height_m: Floats) -> Floats:
        """Measure routes: up to the tray, along it at right angles and down again; or straight, within one rack."""
        x_m, y_m = self._rack_positions_m
        distance_m = np.abs(x_m[a_rack] - x_m[b_rack]) + np.abs(y_m[a_rack] - y_m[b_rack])
        run_m = self._run_with_slack_m(distance_m, a_height_m, b_height_m)
        in_one_rack = a_rack == b_rack
        if in_one_rack.any():
            run_m = np.where(in_one_rack, np.abs(a_height_m - b_height_m), run_m)
        return _whole_route_m(run_m)

    def route_between_racks_m(self, distance_m: Floats, a_height_m: Floats, b_height_m: Floats) -> Floats:
        """Measure routes between racks that are so far apart along the trays."""
        return _whole_route_m(self._run_with_slack_m(distance_m, a_height_m, b_height_m))

    def _run_with_slack_m(self, distance_m: Floats, a_height_m: Floats, b_height_m: Floats) -> Floats:
        run_m = np.abs(self.tray_height_m - a_height_m) + np.abs(self.tray_height_m - b_height_m) + distance_m
        return np.asarray(run_m + np.maximum(self.least_slack_m, self.slack_share * run_m))


def _whole_route_m(run_m: Floats) -> Floats:
    """Add the ends, and round up to the next 10 cm. Rounding off first keeps float noise from adding a step."""
    return np.ceil(np.round((run_m + 2 * END_ALLOWANCE_M) * 10, 6)) / 10
