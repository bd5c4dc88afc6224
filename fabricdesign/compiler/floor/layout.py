"""Gives each rack a place. Servers snake along the rows, and a network rack stands amid what it serves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.floor.rack_fill import fill_racks
from fabricdesign.compiler.floor.rack_load import Load
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Site
from fabricdesign.model import Fabric, Floor, Ints, Rack, Sizing
from fabricdesign.model.floor import RACK_UNIT_M

_SHORTEST_DEFAULT_ROW = 16
_TRAY_ABOVE_RACK_M = 0.4


class RackPosition(NamedTuple):
    """Rows are counted through all halls."""

    row: int
    column: int
    hall: int
    x_m: float
    name: str

    def y_m(self, site: Site) -> float:
        return self.row * site.row_pitch_m + self.hall * site.hall_distance_m


def lay_out(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> Floor:
    """Existing racks stay where they are, and new ones start a row behind them."""
    site, (host_racks, network_racks) = spec.intent.site, fill_racks(spec, networks)
    standing = []
    for rack, load in zip(spec.site.racks, host_racks, strict=False):
        row, column = (rack.row or 1) - 1, (rack.position or 1) - 1
        standing.append((RackPosition(row, column, 0, (column + 0.5) * site.rack_width_m, rack.name), load))
    in_a_hall = (len(host_racks) + len(network_racks) - len(standing)) / site.halls
    square_row = math.ceil(math.sqrt(in_a_hall * site.row_pitch_m / site.rack_width_m))
    per_row = site.racks_per_row or max(_SHORTEST_DEFAULT_ROW, square_row)
    for hall in range(site.halls):
        own = [i for i, load in enumerate(host_racks) if load.hall == hall and i >= len(spec.site.racks)]
        loads = [host_racks[i] for i in own], [load for load in network_racks if load.hall == hall]
        served = [np.clip(np.searchsorted(own, load.serves), 0, max(0, len(own) - 1)).tolist() for load in loads[1]]
        first_row = max((spot.row + 1 for spot, _ in standing), default=0)
        standing += zip(_hall_spots(spec, hall, first_row, per_row, len(own), served), chain(*loads), strict=True)
    racks: list[Rack] = []
    places: dict[str, tuple[int, int]] = {}
    for spot, load in sorted(standing, key=lambda pair: pair[0]):
        places |= {name: (len(racks), unit) for name, unit in load.lowest_units.items()}
        racks.append(standing_rack(spec, spot, load))
    tray_m = site.rack_units * RACK_UNIT_M + _TRAY_ABOVE_RACK_M if site.tray_height_m is None else site.tray_height_m
    return Floor(tuple(racks), places, per_row, tray_m, site.slack_m, site.slack_percent / 100)


def _hall_spots(
    spec: Spec, hall: int, first_row: int, per_row: int, hosts: int, served: list[list[int]]
) -> Iterator[RackPosition]:
    """For its host racks, then its network racks."""
    site, count = spec.intent.site, hosts + len(served)
    row, step = np.divmod(np.arange(count), per_row)
    column = np.where(row % 2, per_row - 1 - step, step)
    cells = _cells(hosts, served, column * site.rack_width_m, row * site.row_pitch_m)
    width_m = np.full((count // per_row + 1, per_row), site.rack_width_m)
    width_m[row[cells[hosts:]], column[cells[hosts:]]] = site.network_rack_width_m
    x_m = np.cumsum(width_m, axis=1) - width_m / 2
    for r, c in zip(row[cells].tolist(), column[cells].tolist(), strict=True):
        yield RackPosition(
            first_row + r, c, hall, float(x_m[r, c]), new_rack_name(spec, hall, r + first_row * (not hall), c)
        )


def new_rack_name(spec: Spec, hall: int, row_in_hall: int, column: int) -> str:
    place = f"H{hall + 1}-" * (spec.intent.site.halls > 1) + f"R{row_in_hall + 1:02d}-{column + 1:02d}"
    name = "new-" * bool(spec.site.racks) + place
    # A rack that an earlier design added may since have been listed under the name that we gave it.
    while any(rack.name.lower() == name.lower() for rack in spec.site.racks):
        name = f"new-{name}"
    return name


def standing_rack(spec: Spec, spot: RackPosition, load: Load) -> Rack:
    place = spot.row, spot.column, round(spot.x_m, 2), round(spot.y_m(spec.intent.site), 2)
    return Rack(
        spot.name, *place, spec.site.rack_units, load.limit_kw, load.free_units, load.free_w, load.kind, spot.hall
    )


def _cells(server_racks: int, served_racks: list[list[int]], x_m: np.ndarray, y_m: np.ndarray) -> Ints:
    """Each rack's place along the snake: server racks first, then network racks."""
    count = len(x_m)
    if not server_racks:
        return np.arange(count)
    servers = np.arange(server_racks) * count // server_racks
    # Network racks push server racks along, so aim once more from where those end up.
    for _ in range(2):
        free, taken = np.ones(count, bool), []
        for first, last in served_racks:
            served = servers[first : last + 1]
            middle_x_m, middle_y_m = ((axis[served].min() + axis[served].max()) / 2 for axis in (x_m, y_m))
            distance_m = np.round(np.abs(x_m - middle_x_m) + np.abs(y_m - middle_y_m), 3)
            taken.append(int(np.argmin(np.where(free, distance_m, np.inf))))
            free[taken[-1]] = False
        servers = np.flatnonzero(free)
    return np.concatenate([servers, np.array(taken, np.int64)])
