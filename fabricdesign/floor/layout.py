"""Gives each rack a place. Servers snake along the rows, and a network rack stands amid what it serves."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fabricdesign.floor.load import Load
from fabricdesign.floor.racking import fill_racks
from fabricdesign.intent import Spec
from fabricdesign.model import Fabric, Floor, Ints, Rack, Sizing

SERVER_RACK_WIDTH_M, NETWORK_RACK_WIDTH_M = 0.6, 0.8
ROW_PITCH_M = 2.7
"""A rack 1.2 m deep and an aisle of 1.5 m."""
_SHORTEST_DEFAULT_ROW = 16


def lay_out(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> Floor:
    """Existing racks stay where they are, and new ones start a row behind them."""
    host_racks, network_racks = fill_racks(spec, networks)
    existing = [(rack.name, (rack.row or 1) - 1, (rack.position or 1) - 1) for rack in spec.site.racks]
    spots = [(name, row, column, (column + 0.5) * SERVER_RACK_WIDTH_M) for name, row, column in existing]
    first_row = max((row + 1 for _, row, _ in existing), default=0)
    new_hosts, count = len(host_racks) - len(existing), len(host_racks) + len(network_racks) - len(existing)
    square_row = math.ceil(math.sqrt(count * ROW_PITCH_M / SERVER_RACK_WIDTH_M))
    per_row = spec.site.racks_per_row or max(_SHORTEST_DEFAULT_ROW, square_row)
    row, step = np.divmod(np.arange(count), per_row)
    column = np.where(row % 2, per_row - 1 - step, step)
    served = [[max(0, rack - len(existing)) for rack in load.serves] for load in network_racks]
    cells = _cells(new_hosts, served, column * SERVER_RACK_WIDTH_M, row * ROW_PITCH_M)

    width_m = np.full((count // per_row + 1, per_row), SERVER_RACK_WIDTH_M)
    width_m[row[cells[new_hosts:]], column[cells[new_hosts:]]] = NETWORK_RACK_WIDTH_M
    x_m = np.cumsum(width_m, axis=1) - width_m / 2
    for r, c in zip(row[cells].tolist(), column[cells].tolist(), strict=True):
        spots.append((new_rack_name(spec, first_row + r, c), first_row + r, c, float(x_m[r, c])))
    racks: list[Rack] = []
    places: dict[str, tuple[int, int]] = {}
    for spot, load in sorted(zip(spots, host_racks + network_racks, strict=True), key=lambda pair: pair[0][1:]):
        places |= {name: (len(racks), unit) for name, unit in load.lowest_units.items()}
        racks.append(standing_rack(spec, *spot, load))
    return Floor(tuple(racks), places, per_row)


def new_rack_name(spec: Spec, row: int, column: int) -> str:
    name = f"{'new-' * bool(spec.site.racks)}R{row + 1:02d}-{column + 1:02d}"
    # A rack that an earlier design added may since have been listed under the name that we gave it.
    while any(rack.name.lower() == name.lower() for rack in spec.site.racks):
        name = f"new-{name}"
    return name


def standing_rack(spec: Spec, name: str, row: int, column: int, x_m: float, load: Load) -> Rack:
    place = round(x_m, 2), round(row * ROW_PITCH_M, 2)
    return Rack(name, row, column, *place, spec.site.rack_units, load.limit_kw, load.free_units, load.free_w)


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
