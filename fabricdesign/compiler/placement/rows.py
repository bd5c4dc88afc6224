"""Lines new racks up in rows on a floor where nothing stands yet. Every row starts at its first position."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache, partial

from fabricdesign.compiler.floor.layout import SHORTEST_DEFAULT_ROW, listed_rows, new_rack_name
from fabricdesign.compiler.floor.open_floor import OpenFloor, OpenRack
from fabricdesign.units import ceil_div


def row_length(floor: OpenFloor) -> int:
    """Give the stated row length, or else one that fills every row of the largest hall and keeps it about square."""
    spec = floor.spec
    site = spec.intent.site
    if site.racks_per_row:
        return site.racks_per_row
    racks = max(Counter(rack.rack.hall for rack in floor.racks[len(spec.site.racks) :]).values(), default=0)
    square_row = max(SHORTEST_DEFAULT_ROW, math.sqrt(racks * site.row_pitch_m / site.rack_width_m))
    rows = round(racks / square_row)
    if rows <= 1:
        return max(SHORTEST_DEFAULT_ROW, racks)
    return ceil_div(racks, rows)


@lru_cache(maxsize=4096, typed=True)
def _to_centimeters(length_m: float) -> float:
    """Round a length in meters. That is slow, and every row has much the same lengths."""
    return round(length_m, 2)


class NewRows:
    """Places the racks of a floor whose first racks are those of `site.racks`. New rows start behind those."""

    def __init__(self, floor: OpenFloor) -> None:
        self._spec = floor.spec
        self._listed = list(zip(floor.spec.site.racks, floor.racks, strict=False))
        self._racks_per_row = row_length(floor)
        self._site = floor.spec.intent.site
        self._name = cache(partial(new_rack_name, floor.spec))

    def __call__(self, racks: Sequence[OpenRack]) -> None:
        """Place these racks along a snake, which runs up one row and back down the next.

        With `grow_to` every row runs the same way, so that each smaller build's rows start at their first position.
        """
        spec = self._spec
        first_row = 0
        for hall in range(spec.intent.site.halls):
            for listing, rack in self._listed:
                if rack.rack.hall == hall:
                    column = (listing.position or 1) - 1
                    x_m = (column + 0.5) * spec.intent.site.rack_width_m
                    self._put(rack, rack.rack.name, first_row + (listing.row or 1) - 1, column, x_m)
            in_hall = [rack for rack in racks if rack.rack.hall == hall]
            rows_before = listed_rows(spec, hall)
            rows = ceil_div(len(in_hall), self._racks_per_row)
            for number in range(rows):
                row = in_hall[number * self._racks_per_row : (number + 1) * self._racks_per_row]
                if number % 2 and not spec.fabric.grows:
                    row.reverse()
                self._line_up(row, first_row, rows_before + number)
            first_row += rows_before + rows

    def _line_up(self, row: Sequence[OpenRack], first_row: int, row_in_hall: int) -> None:
        site = self._site
        left_m = 0.0
        for column, rack in enumerate(row):
            width_m = site.network_rack_width_m if rack.rack.kind == "network" else site.rack_width_m
            name = self._name(rack.rack.hall, row_in_hall, column)
            self._put(rack, name, first_row + row_in_hall, column, left_m + width_m / 2)
            left_m += width_m

    def _put(self, rack: OpenRack, name: str, row: int, column: int, x_m: float) -> None:
        old = rack.rack
        x_m = _to_centimeters(x_m)
        y_m = _to_centimeters(row * self._site.row_pitch_m + old.hall * self._site.hall_distance_m)
        # Moving a few bays leaves most racks where they are, and copying one is slow.
        if (old.name, old.row, old.column, old.x_m, old.y_m) != (name, row, column, x_m, y_m):
            rack.rack = old.moved(name, row, column, x_m, y_m)
