"""Fits the management switches into a finished floor: each in the nearest rack with room."""

from __future__ import annotations

import numpy as np

from fabricdesign.errors import IntentError
from fabricdesign.floor.layout import NETWORK_RACK_WIDTH_M, ROW_PITCH_M, new_rack_name, standing_rack
from fabricdesign.floor.load import Load, empty_load, loaded_power_w, pins, put_pinned
from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, SERVER, Fabric, Floats, Floor, Sizing
from fabricdesign.model.columns import rows_by

_COPPER_REACH_M = 100  # 1000BASE-T.
_FARTHEST_M = 40
"""From the middle of its hosts; beyond this a switch gets a new rack, to stay within copper's reach."""


def add_switches(spec: Spec, floor: Floor, sizing: Sizing, fabric: Fabric) -> Floor:
    loads = [Load(rack.power_kw, rack.spare_units, rack.spare_w) for rack in floor.racks]
    spots = [(rack.name, rack.row, rack.column, rack.x_m) for rack in floor.racks]
    where = np.array([(rack.x_m, rack.y_m) for rack in floor.racks])
    places, pinned, named = dict(floor.places), pins(spec), {rack.name: i for i, rack in enumerate(floor.racks)}
    loaded_w = [loaded_power_w(spec, sizing.spec, tier) for tier in sizing.spec.tiers]
    downlinks = zip(fabric.devices, rows_by(fabric.links.b, len(fabric.devices)), strict=True)
    switches = [(device, rows) for device, rows in downlinks if device.tier != SERVER]
    # Pinned ones first, or another could take the room that was kept for them.
    for device, rows in sorted(switches, key=lambda switch: switch[0].name.lower() not in pinned):
        power_w = loaded_w[device.tier - LEAF]
        if (pin := pinned.get(device.name.lower())) is not None:
            index = named[spec.site.racks[pin].name]
            put_pinned(spec, pin, loads[index], device, power_w)
        else:
            served = where[[places[fabric.names[lower]][0] for lower in fabric.links.a[rows]]]
            middle = (served.min(axis=0) + served.max(axis=0)) / 2
            distance_m = np.round(np.abs(where - middle).sum(axis=1), 3)
            near = (int(i) for i in np.argsort(distance_m, kind="stable") if distance_m[i] <= _FARTHEST_M)
            index = next((i for i in near if loads[i].fits(device.model.rack_units, power_w)), len(loads))
            if index == len(loads):
                loads.append(empty_load(spec, None, device, power_w))
                spots.append(_new_spot(spec, spots, middle))
                where = np.vstack([where, (spots[-1][3], spots[-1][1] * ROW_PITCH_M)])
            loads[index].hang(device, power_w, 0)
        places[device.name] = index, loads[index].lowest_units[device.name]
    racks = tuple(standing_rack(spec, *spot, load) for spot, load in zip(spots, loads, strict=True))
    floor = Floor(racks, places, floor.racks_per_row)
    _check_pinned_reach(spec, floor, fabric)
    return floor


def _check_pinned_reach(spec: Spec, floor: Floor, fabric: Fabric) -> None:
    pinned, route_m = pins(spec), floor.routes_m(fabric)
    for row in np.flatnonzero((fabric.link_tier == SERVER) & (route_m > _COPPER_REACH_M)).tolist():
        link = fabric.link(row)
        if (pin := pinned.get(link.b_device.lower())) is not None:
            raise IntentError.at(
                ("site", "racks", pin, "devices"),
                f"{link.b_device} would be {route_m[row]:g} m from {link.a_device}; copper reaches {_COPPER_REACH_M} m",
                f"pin it nearer to rack {floor.rack_of(link.a_device).name}, or leave it out",
            )


def _new_spot(spec: Spec, spots: list[tuple[str, int, int, float]], middle: Floats) -> tuple[str, int, int, float]:
    """At the end of the nearest row that may grow, or in a new row."""
    ends = {row: (column, x_m) for _, row, column, x_m in sorted(spots, key=lambda spot: spot[2])}
    ends[max(ends) + 1] = -1, -NETWORK_RACK_WIDTH_M / 2
    # What stands beside the listed racks is not known, so their rows never grow.
    first_row, longest = max((rack.row or 1 for rack in spec.site.racks), default=0), spec.site.racks_per_row or np.inf
    open_rows = (row for row, (column, _) in ends.items() if row >= first_row and column + 1 < longest)
    row = min(open_rows, key=lambda row: (abs(row * ROW_PITCH_M - middle[1]), row))
    column, x_m = ends[row]
    return new_rack_name(spec, row, column + 1), row, column + 1, x_m + NETWORK_RACK_WIDTH_M
