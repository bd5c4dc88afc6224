"""Finds the slots that are worth trying for a switch."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import Floats, Ints

_NEAREST_SLOTS = 48
"""Tried for each set of like switches, beyond twice their number."""


class SlotFinder:
    """Many switches look for slots around one point, so each search is made once."""

    def __init__(self, where_m: Floats, rack: Ints, hall: Ints) -> None:
        self.x_m, self.y_m = where_m[rack].T.copy()
        self.hall = hall
        self._within: dict[tuple[int, int], tuple[Ints, Floats, Floats]] = {}
        self._nearest: dict[tuple[object, ...], Ints] = {}

    def nearest(self, middle_m: tuple[float, float], halls: tuple[int, int], switches: int) -> Ints:
        if halls not in self._within:
            slots = np.flatnonzero((halls[0] <= self.hall) & (self.hall <= halls[1]))
            self._within[halls] = slots, self.x_m[slots], self.y_m[slots]
        if (key := (middle_m, halls, switches)) not in self._nearest:
            slots, x_m, y_m = self._within[halls]
            distance_cm = np.round(100 * (np.abs(x_m - middle_m[0]) + np.abs(y_m - middle_m[1]))).astype(np.int64)
            wanted = min(len(slots), _NEAREST_SLOTS + 2 * switches)
            # Ties go by index, so that every machine tries the same slots.
            order = np.argpartition(distance_cm * len(slots) + np.arange(len(slots)), wanted - 1)
            self._nearest[key] = slots[order[:wanted]]
        return self._nearest[key]
