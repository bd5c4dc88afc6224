"""Finds the key of `site`, and its value, that brings links that are too long within reach."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from fabricdesign.intent.schema import Site
from fabricdesign.model import Fabric, Floor, Ints

_LOWEST_TRAY_M = 3
_HALL_MARGIN = 0.1
"""With another distance between halls, switches settle in slightly other places."""


def shorter_routes(site: Site, floor: Floor, fabric: Fabric, rows: Ints, reach_m: float) -> list[str]:
    """Values are tried on this floor. A new arrangement of the racks can only be suggested."""

    def with_hall_distance(distance_m: int) -> Floor:
        nearer_m = site.hall_distance_m - distance_m * (1 + _HALL_MARGIN)
        return replace(floor, racks=tuple(replace(rack, y_m=rack.y_m - rack.hall * nearer_m) for rack in floor.racks))

    def largest(least: int, now: float, changed: Callable[[int], Floor]) -> int | None:
        values = range(least, math.ceil(now))
        fitting = bisect_left(values, True, key=lambda value: changed(value).routes_m(fabric)[rows].max() > reach_m)
        return values[fitting - 1] if fitting else None

    trials: dict[str, tuple[int, float, Callable[[int], Floor]]] = {
        "hall_distance_m": (0, site.hall_distance_m, with_hall_distance),
        "slack_m": (1, site.slack_m, lambda value: replace(floor, least_slack_m=value)),
        "slack_percent": (5, site.slack_percent, lambda value: replace(floor, slack_share=value / 100)),
        "tray_height_m": (_LOWEST_TRAY_M, floor.tray_height_m, lambda value: replace(floor, tray_height_m=value)),
    }
    fixes = [f"set site.{key}: {value}" for key, trial in trials.items() if (value := largest(*trial)) is not None]
    keys = "site.racks_per_row or site.rack_kw" if site.halls == 1 else "site.halls, site.racks_per_row or site.rack_kw"
    excess_m = floor.routes_m(fabric)[rows].max() - reach_m
    return fixes or [f"shorten those routes by {excess_m:.1f} m, through {keys}"]
