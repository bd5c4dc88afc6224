"""Fits the management switches into a finished floor: each in the nearest rack with room."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.compiler.floor.layout import RackPosition, new_rack_name, standing_rack
from fabricdesign.compiler.floor.rack_load import Load, empty_load, pins, put_pinned
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, SERVER, Fabric, Floats, Floor, Sizing
from fabricdesign.model.columns import rows_by

_COPPER_REACH_M = 100  # 1000BASE-T.
_FARTHEST_M = 40
"""From the middle of its hosts; beyond this a switch gets a new rack, to stay within copper's reach."""


def add_switches(spec: Spec, floor: Floor, sizing: Sizing, fabric: Fabric) -> Floor:
    loads = [Load(rack.power_kw, rack.spare_units, rack.spare_w, rack.kind) for rack in floor.racks]
    spots = [RackPosition(rack.row, rack.column, rack.hall, rack.x_m, rack.name) for rack in floor.racks]
    where = np.array([(rack.x_m, rack.y_m) for rack in floor.racks])
    places, pinned, named = dict(floor.places), pins(spec), {rack.name: i for i, rack in enumerate(floor.racks)}
    loaded_w = [spec.loaded_power_w(sizing.spec, tier) for tier in sizing.spec.tiers]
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
            nearest = map(int, np.argsort(distance_m, kind="stable"))
            index = next((i for i in nearest if loads[i].fits(device.model.rack_units, power_w)), len(loads))
            if (away_m := distance_m[index] if index < len(loads) else np.inf) > _FARTHEST_M:
                spot = _new_spot(spec, spots, middle)
                # Where the rows are full, a new rack may be further still.
                if np.abs((new := (spot.x_m, spot.y_m(spec.intent.site))) - middle).sum() < away_m:
                    index, spots, where = len(loads), [*spots, spot], np.vstack([where, new])
                    loads.append(replace(empty_load(spec, None, device, power_w), kind="network"))
            loads[index].hang(device, power_w, 0)
        places[device.name] = index, loads[index].lowest_units[device.name]
    racks = tuple(standing_rack(spec, spot, load) for spot, load in zip(spots, loads, strict=True))
    floor = replace(floor, racks=racks, places=places)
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


def _new_spot(spec: Spec, spots: list[RackPosition], middle: Floats) -> RackPosition:
    """At the end of the nearest row that may grow, or in a new row."""
    site, last = spec.intent.site, max(spots)
    ends = {spot.row: spot for spot in sorted(spots)}
    ends[last.row + 1] = RackPosition(last.row + 1, -1, last.hall, -site.network_rack_width_m / 2, "")
    # What stands beside the listed racks is not known, so their rows never grow.
    first_row, longest = max((rack.row or 1 for rack in spec.site.racks), default=0), site.racks_per_row or np.inf
    open_ends = (end for end in ends.values() if end.row >= first_row and end.column + 1 < longest)
    end = min(open_ends, key=lambda end: (abs(end.y_m(site) - middle[1]), end.row))
    row_in_hall = end.row - min(spot.row for spot in spots if spot.hall == end.hall) * bool(end.hall)
    name = new_rack_name(spec, end.hall, row_in_hall, end.column + 1)
    return RackPosition(end.row, end.column + 1, end.hall, end.x_m + site.network_rack_width_m, name)
