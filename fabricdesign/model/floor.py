"""Where everything stands, and how far a cable must run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fabricdesign.model.columns import Floats, Ints
from fabricdesign.model.fabric import Fabric

RACK_UNIT_M = 0.04445
TRAY_ABOVE_RACK_M = 0.4
END_ALLOWANCE_M = 0.4
"""From a port to the side of its rack."""
SLACK_SHARE, LEAST_SLACK_M = 0.05, 1.0
"""On runs that leave their rack."""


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


@dataclass(frozen=True, eq=False)
class Floor:
    racks: tuple[Rack, ...]
    places: Mapping[str, tuple[int, int]]
    """Each device's rack, as an index, and its lowest rack unit, from 1."""
    racks_per_row: int

    @cached_property
    def _geometry(self) -> Floats:
        return np.array([(rack.x_m, rack.y_m, rack.units * RACK_UNIT_M + TRAY_ABOVE_RACK_M) for rack in self.racks]).T

    def rack_of(self, device: str) -> Rack:
        return self.racks[self.places[device][0]]

    def only(self, devices: Collection[str]) -> Floor:
        """Just these devices, and the racks that hold one."""
        places = {name: place for name, place in self.places.items() if name in devices}
        index = {old: new for new, old in enumerate(sorted({rack for rack, _ in places.values()}))}
        racks = tuple(self.racks[old] for old in index)
        return Floor(racks, {name: (index[rack], unit) for name, (rack, unit) in places.items()}, self.racks_per_row)

    def rack_indexes(self, fabric: Fabric) -> Ints:
        return np.array([self.places[name][0] for name in fabric.names], np.int64)

    def routes_m(self, fabric: Fabric) -> Floats:
        """Each link's run: up to the tray, along it at right angles, and down; or straight, within one rack."""
        rack = self.rack_indexes(fabric)
        height_m = RACK_UNIT_M * np.array([self.places[d.name][1] - 1 + d.model.rack_units / 2 for d in fabric.devices])
        x_m, y_m, tray_m = self._geometry[:, rack]
        a, b = fabric.links.a, fabric.links.b
        rises_m = tray_m[a] - height_m[a] + tray_m[b] - height_m[b]
        run_m = rises_m + np.abs(x_m[a] - x_m[b]) + np.abs(y_m[a] - y_m[b])
        between_m = run_m + np.maximum(LEAST_SLACK_M, SLACK_SHARE * run_m)
        route_m = np.where(rack[a] == rack[b], np.abs(height_m[a] - height_m[b]), between_m) + 2 * END_ALLOWANCE_M
        # Up to the next 10 cm; rounding first keeps float noise from adding a step.
        return np.ceil(np.round(route_m * 10, 6)) / 10  # type: ignore[no-any-return]
