"""Gives each rack a place. Servers snake along the rows, and a network rack stands amid what it serves."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fabricdesign.floor.racking import Load, fill_racks
from fabricdesign.intent import Spec
from fabricdesign.model import Fabric, Floor, Ints, Rack, Sizing

SERVER_RACK_WIDTH_M, NETWORK_RACK_WIDTH_M = 0.6, 0.8
ROW_PITCH_M = 2.7
"""A rack 1.2 m deep and an aisle of 1.5 m."""
_SHORTEST_DEFAULT_ROW = 16


def lay_out(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> Floor:
    server_racks, network_racks = fill_racks(spec, networks)
    loads = server_racks + network_racks
    square_row = math.ceil(math.sqrt(len(loads) * ROW_PITCH_M / SERVER_RACK_WIDTH_M))
    per_row = spec.site.racks_per_row or max(_SHORTEST_DEFAULT_ROW, square_row)
    row, step = np.divmod(np.arange(len(loads)), per_row)
    column = np.where(row % 2, per_row - 1 - step, step)
    cells = _cells(len(server_racks), network_racks, column * SERVER_RACK_WIDTH_M, row * ROW_PITCH_M)

    width_m = np.full((int(row[-1]) + 1, per_row), SERVER_RACK_WIDTH_M)
    width_m[row[cells[len(server_racks) :]], column[cells[len(server_racks) :]]] = NETWORK_RACK_WIDTH_M
    x_m = np.cumsum(width_m, axis=1) - width_m / 2
    racks: list[Rack] = []
    places: dict[str, tuple[int, int]] = {}
    for r, c, index in sorted(zip(row[cells].tolist(), column[cells].tolist(), range(len(loads)), strict=True)):
        places |= {name: (len(racks), unit) for name, unit in loads[index].lowest_units.items()}
        place = round(float(x_m[r, c]), 2), round(r * ROW_PITCH_M, 2)
        racks.append(Rack(f"R{r + 1:02d}-{c + 1:02d}", r, c, *place, spec.site.rack_units, spec.site.rack_kw))
    return Floor(tuple(racks), places, per_row)


def _cells(server_racks: int, network_racks: list[Load], x_m: np.ndarray, y_m: np.ndarray) -> Ints:
    """Each rack's place along the snake: server racks first, then network racks."""
    count = len(x_m)
    servers = np.arange(server_racks) * count // server_racks
    # Network racks push server racks along, so aim once more from where those end up.
    for _ in range(2):
        free, taken = np.ones(count, bool), []
        for load in network_racks:
            served = servers[load.serves[0] : load.serves[1] + 1]
            middle_x_m, middle_y_m = ((axis[served].min() + axis[served].max()) / 2 for axis in (x_m, y_m))
            distance_m = np.round(np.abs(x_m - middle_x_m) + np.abs(y_m - middle_y_m), 3)
            taken.append(int(np.argmin(np.where(free, distance_m, np.inf))))
            free[taken[-1]] = False
        servers = np.flatnonzero(free)
    return np.concatenate([servers, np.array(taken, np.int64)])
