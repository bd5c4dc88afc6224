"""Gives each rack a place. Host racks snake along the rows, and a network rack stands amid what it serves."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.compiler.floor.hall_rows import HallRows
from fabricdesign.compiler.floor.rack_fill import FilledRacks, fill_racks
from fabricdesign.compiler.floor.rack_load import RackLoad, existing_rack_load
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import ExistingRack, Site
from fabricdesign.model import Design, Floats, Floor, Ints, Rack
from fabricdesign.model.floor import RACK_UNIT_M

SHORTEST_DEFAULT_ROW = 16
_TRAY_ABOVE_RACK_M = 0.4
_AIMING_ROUNDS = 2
"""Network racks push host racks along, so they are aimed a second time from where those end up."""


@dataclass(frozen=True, order=True, kw_only=True)
class RackPosition:
    """Where a rack stands. Rows count from 0 through all halls, and positions sort by row and then column."""

    row: int
    column: int
    hall: int
    x_m: float
    name: str

    def y_m(self, site: Site) -> float:
        return self.row * site.row_pitch_m + self.hall * site.hall_distance_m


def lay_out(spec: Spec, networks: Sequence[WiredNetwork], baseline: Design | None = None) -> Floor:
    """Rack these networks' devices and place the racks, around what stands and what is pinned."""
    if baseline:
        from fabricdesign.compiler.floor.changes import from_baseline

        return from_baseline(spec, networks, baseline)
    floor = _lay_out_afresh(spec, networks)
    if any(exception.rack for exception in spec.devices.values()):
        from fabricdesign.compiler.floor.changes import with_pins

        return with_pins(spec, networks, floor)
    return floor


def _lay_out_afresh(spec: Spec, networks: Sequence[WiredNetwork]) -> Floor:
    """Lay out an empty floor. In each hall, new racks start in the row behind the existing ones."""
    site = spec.intent.site
    filled = fill_racks(spec, networks)
    racks_per_row = _racks_per_row(spec, filled)
    loads: list[tuple[RackPosition, RackLoad]] = []
    for hall in range(site.halls):
        first_row = max((position.row + 1 for position, _ in loads), default=0)
        for rack, load in zip(spec.site.racks, filled.host_racks, strict=False):
            if load.hall == hall:
                loads.append((_existing_position(spec, rack, first_row + (rack.row or 1) - 1), load))
        loads += _lay_out_hall(spec, filled, hall, first_row + listed_rows(spec, hall), racks_per_row)
    loads.sort(key=lambda position_and_load: position_and_load[0])
    places = {}
    for index, (_, load) in enumerate(loads):
        for name, lowest_unit in load.lowest_unit_by_device.items():
            places[name] = (index, lowest_unit)
    racks = tuple(finished_rack(spec, position, load) for position, load in loads)
    return replace(empty_floor(spec, racks_per_row), racks=racks, places=places)


def empty_floor(spec: Spec, racks_per_row: int) -> Floor:
    """Make a floor with the intent's trays and slack, and no racks."""
    site = spec.intent.site
    tray_height_m = site.tray_height_m
    if tray_height_m is None:
        tray_height_m = site.rack_units * RACK_UNIT_M + _TRAY_ABOVE_RACK_M
    return Floor(
        racks=(),
        places={},
        racks_per_row=racks_per_row,
        tray_height_m=tray_height_m,
        least_slack_m=site.slack_m,
        slack_share=site.slack_percent / 100,
    )


def new_rack_name(spec: Spec, hall: int, row_in_hall: int, column: int) -> str:
    """Name a new rack for its place, as in `R01-05`, `H2-R01-05`, or beside existing racks `new-R02-05`."""
    name = f"R{row_in_hall + 1:02d}-{column + 1:02d}"
    if spec.intent.site.halls > 1:
        name = f"H{hall + 1}-{name}"
    if spec.site.racks:
        name = f"new-{name}"
    # A rack that an earlier design added may since have been listed under the name that we gave it.
    while spec.site.racks and any(rack.name.lower() == name.lower() for rack in spec.site.racks):
        name = f"new-{name}"
    return name


def finished_rack(spec: Spec, position: RackPosition, load: RackLoad) -> Rack:
    """Make the model's `Rack` from a place and what was put there."""
    return Rack(
        name=position.name,
        row=position.row,
        column=position.column,
        x_m=round(position.x_m, 2),
        y_m=round(position.y_m(spec.intent.site), 2),
        units=load.units or spec.site.rack_units,
        power_kw=load.limit_kw,
        spare_units=load.free_units,
        spare_w=load.free_w,
        kind=load.kind,
        hall=position.hall,
    )


def existing_racks(spec: Spec, standing: Sequence[Rack]) -> Iterator[Rack]:
    """List the racks of `site.racks`, with nothing in them, in the rows of a floor on which these racks stand."""
    rows = HallRows(spec, standing)
    for rack in spec.site.racks:
        load = existing_rack_load(spec, rack)
        index = (rack.row or 1) - 1
        if not spec.halls_hold:
            yield finished_rack(spec, _existing_position(spec, rack, index), load)
            continue
        row = rows.row(load.hall, index)
        yield replace(finished_rack(spec, _existing_position(spec, rack, row.number), load), y_m=round(row.y_m, 2))


def listed_rows(spec: Spec, hall: int) -> int:
    """Count the rows of a hall up to the last that has one of `site.racks`."""
    return max((rack.row or 1 for rack in spec.site.racks if rack.hall == hall + 1), default=0)


def _existing_position(spec: Spec, rack: ExistingRack, row: int) -> RackPosition:
    column = (rack.position or 1) - 1
    x_m = (column + 0.5) * spec.intent.site.rack_width_m
    return RackPosition(row=row, column=column, hall=(rack.hall or 1) - 1, x_m=x_m, name=rack.name)


def _racks_per_row(spec: Spec, filled: FilledRacks) -> int:
    """Give the stated row length, or else the one that makes each hall about square."""
    site = spec.intent.site
    if site.racks_per_row:
        return site.racks_per_row
    new_racks = len(filled.host_racks) + len(filled.network_racks) - len(spec.site.racks)
    square_row = math.ceil(math.sqrt(new_racks / site.halls * site.row_pitch_m / site.rack_width_m))
    return max(SHORTEST_DEFAULT_ROW, square_row)


def _lay_out_hall(
    spec: Spec, filled: FilledRacks, hall: int, first_row: int, racks_per_row: int
) -> list[tuple[RackPosition, RackLoad]]:
    """Place the new racks of one hall along a snake, which runs up one row and back down the next."""
    site = spec.intent.site
    new_indexes = range(len(spec.site.racks), len(filled.host_racks))
    host_indexes = [index for index in new_indexes if filled.host_racks[index].hall == hall]
    network_racks = [load for load in filled.network_racks if load.hall == hall]
    loads = [filled.host_racks[index] for index in host_indexes] + network_racks

    # The row and column of each step along the snake, and then of each rack.
    step_row, step_in_row = np.divmod(np.arange(len(loads)), racks_per_row)
    step_column = np.where(step_row % 2, racks_per_row - 1 - step_in_row, step_in_row)
    served = [_served_in_hall(load, host_indexes) for load in network_racks]
    step = _steps_along_snake(len(host_indexes), served, step_column * site.rack_width_m, step_row * site.row_pitch_m)
    rows = step_row[step]
    columns = step_column[step]

    # Network racks have a width of their own, which moves every later rack in their row.
    width_m = np.full((len(loads) // racks_per_row + 1, racks_per_row), site.rack_width_m)
    width_m[rows[len(host_indexes) :], columns[len(host_indexes) :]] = site.network_rack_width_m
    center_m = np.cumsum(width_m, axis=1) - width_m / 2

    first_named_row = listed_rows(spec, hall)
    placed = []
    for row, column, load in zip(rows.tolist(), columns.tolist(), loads, strict=True):
        name = new_rack_name(spec, hall, first_named_row + row, column)
        x_m = float(center_m[row, column])
        placed.append((RackPosition(row=first_row + row, column=column, hall=hall, x_m=x_m, name=name), load))
    return placed


def _served_in_hall(network_rack: RackLoad, host_indexes: list[int]) -> slice:
    """Find which of a hall's host racks a network rack serves, or are nearest to those that it serves."""
    served = (network_rack.first_served_rack, network_rack.last_served_rack)
    last_index = max(0, len(host_indexes) - 1)
    first, last = (min(bisect_left(host_indexes, rack), last_index) for rack in served)
    return slice(first, last + 1)


def _steps_along_snake(host_racks: int, served: list[slice], x_m: Floats, y_m: Floats) -> Ints:
    """Give each host rack, and then each network rack, its step along a snake whose steps lie at `x_m` and `y_m`.

    Each network rack takes the free step nearest to the middle of the host racks that it serves. The host racks fill
    the steps that are left, in order.
    """
    steps = len(x_m)
    if not host_racks:
        return np.arange(steps)
    host_steps = np.arange(host_racks) * steps // host_racks
    for _ in range(_AIMING_ROUNDS):
        free = np.ones(steps, bool)
        network_steps = []
        for served_racks in served:
            served_steps = host_steps[served_racks]
            middle_x_m = (x_m[served_steps].min() + x_m[served_steps].max()) / 2
            middle_y_m = (y_m[served_steps].min() + y_m[served_steps].max()) / 2
            distance_m = np.round(np.abs(x_m - middle_x_m) + np.abs(y_m - middle_y_m), 3)
            nearest = int(np.argmin(np.where(free, distance_m, np.inf)))
            network_steps.append(nearest)
            free[nearest] = False
        host_steps = np.flatnonzero(free)
    return np.concatenate([host_steps, np.array(network_steps, np.int64)])
