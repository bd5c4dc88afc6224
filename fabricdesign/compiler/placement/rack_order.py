"""The order of new racks along their rows. Host racks keep their own order, and fill the places that bays leave."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import median_low

import numpy as np

from fabricdesign.compiler.floor.open_floor import OpenRack
from fabricdesign.compiler.floor.rack_limits import RackLimits
from fabricdesign.compiler.placement.packing import Bay, Packing, middle_m
from fabricdesign.compiler.placement.switch_sets import SwitchSet
from fabricdesign.model import LEAF, Bools, Floats, Ints
from fabricdesign.model.columns import totals

PlaceRacks = Callable[[Sequence[OpenRack]], None]
"""Gives new racks their rows, columns and names. They come hall by hall, in the order in which places are filled."""
_AIMING_ROUNDS = 2
"""Network racks push host racks along, so they are aimed a second time from where those end up."""


class RackOrder:
    """Numbers the places of a packing's new racks as steps, and puts each bay on the steps that it is given."""

    def __init__(self, packing: Packing, host_racks: Sequence[OpenRack], place: PlaceRacks, limits: RackLimits) -> None:
        self.bays = packing.bays
        self._place = place
        self._grows = limits.spec.fabric.grows
        self._host_racks = sorted(host_racks, key=lambda rack: rack.rack.hall)
        racks = [*host_racks, *(rack for bay in self.bays for rack in bay.racks)]
        self._turn = _order_of_building(host_racks, self.bays, limits)
        self.racks = sorted(racks, key=lambda rack: rack.rack.hall)
        """The rack on each step."""
        self.hall: Ints = np.array([rack.rack.hall for rack in self.racks], np.int64)
        self._turn_by_step = np.array([self._turn[rack] for rack in self.racks])
        place(self.racks)
        self.row: Ints = np.array([rack.rack.row for rack in self.racks], np.int64)
        self.column: Ints = np.array([rack.rack.column for rack in self.racks], np.int64)

    @property
    def xy_m(self) -> Floats:
        return np.array([(rack.rack.x_m, rack.rack.y_m) for rack in self.racks])

    def steps(self) -> dict[Bay, Ints]:
        """Give the steps of each bay's racks, from left to right."""
        step_by_rack = {rack: step for step, rack in enumerate(self.racks)}
        return {bay: np.array([step_by_rack[rack] for rack in bay.racks]) for bay in self.bays}

    def runs(self, free: Bools, width: int) -> Ints:
        """List every run of so many free steps that lie side by side in a row, each from left to right."""
        runs = np.arange(len(free) - width + 1)[:, None] + np.arange(width)
        is_in_line = (np.ptp(self.row[runs], axis=1) == 0) & (np.ptp(self.column[runs], axis=1) == width - 1)
        runs = runs[is_in_line & free[runs].all(axis=1)]
        return np.take_along_axis(runs, np.argsort(self.column[runs], axis=1), axis=1)

    def landing(self, bay: Bay, steps: Ints) -> Ints:
        """Give the steps where a bay's racks would end up if it took these. With growth, it only chooses a row."""
        if not self._grows:
            return steps
        is_built_earlier = self._turn_by_step < self._turn[bay.racks[0]]
        rows = self.row[steps]
        first_step = np.searchsorted(self.row, rows)
        racks_before = totals(self.row, is_built_earlier, int(self.row.max()) + 1)[rows]
        last_step = np.searchsorted(self.row, rows, side="right") - 1
        return np.asarray(np.minimum(first_step + racks_before + np.arange(len(bay.racks)), last_step))

    def as_built(self, line: Ints) -> Ints:
        """Give the order that racks end up in if they are lined up so. Each is known by the step that it has now."""
        if not self._grows:
            return line
        return line[np.lexsort((self._turn_by_step[line], self.row))]

    def aim(self, *, together: bool) -> None:
        """Put each bay amid the hosts that it serves, or all of a hall's bays together in its middle."""
        bays = sorted(self.bays, key=lambda bay: -len(bay.racks))
        # With growth a bay only chooses its row, so what belongs together should choose the same one.
        weights = np.array([0.01 if self._grows else 1, 1])
        for _ in range(_AIMING_ROUNDS):
            self.move(self._nearest_steps(bays, weights, together=together))

    def _nearest_steps(self, bays: list[Bay], weights: Floats, *, together: bool) -> dict[Bay, Ints]:
        """Let each bay in turn take the free run of steps that is nearest to its target."""
        xy_m = self.xy_m
        free = np.ones(len(self.racks), bool)
        steps = {}
        for (hall, width), alike in groupby(bays, key=lambda bay: (bay.opened_for.hall, len(bay.racks))):
            in_hall = self.hall == hall
            hall_middle_m = (xy_m[in_hall].min(axis=0) + xy_m[in_hall].max(axis=0)) / 2
            runs = self.runs(free & in_hall, width)
            run_middle_m = xy_m[runs].mean(axis=1)
            steps_of_runs = np.ascontiguousarray(runs.T)
            for served, same_target in groupby(alike, key=lambda bay: bay.served):
                target_m = hall_middle_m if together else _amid_m(served)
                distance_m = np.round(np.abs(run_middle_m - target_m) @ weights, 3)
                for bay in same_target:
                    free_runs = np.flatnonzero(free.take(steps_of_runs).all(axis=0))
                    if len(free_runs):
                        steps[bay] = runs[free_runs[np.argmin(distance_m[free_runs])]]
                    else:
                        # The rows are too short or too full, so the bay goes round a corner.
                        steps[bay] = np.flatnonzero(free & in_hall)[:width]
                    free[steps[bay]] = False
        return steps

    def thread_leaves(self) -> None:
        """Put each bay of leaves after the middle one of its host racks, on the steps that the other bays leave.

        On a large floor, aiming misses: the bays push the host racks along by whole rows.
        """
        steps = self.steps()
        number = {rack: index for index, rack in enumerate(self._host_racks)}
        middles = {
            bay: median_low(number[rack] for rack in bay.served)
            for bay in self.bays
            if bay.opened_for.tier == LEAF and all(rack in number for rack in bay.served)
        }
        waiting = deque(sorted(middles, key=middles.__getitem__))
        free = np.ones(len(self.racks), bool)
        for bay in steps.keys() - middles.keys():
            free[steps[bay]] = False
        hosts_passed = 0
        for step in range(len(self.racks)):
            if not waiting or not free[step]:
                continue
            run = np.arange(step, min(step + len(waiting[0].racks), len(free)))
            is_in_line = len(run) == len(waiting[0].racks) and free[run].all() and np.ptp(self.row[run]) == 0
            if is_in_line and hosts_passed >= middles[waiting[0]] and self.hall[step] == waiting[0].opened_for.hall:
                steps[waiting.popleft()] = run
                free[run] = False
            else:
                hosts_passed += 1
        if not waiting:
            self.move(steps)

    def move(self, steps: dict[Bay, Ints]) -> None:
        """Put the bays on these steps."""
        rack_by_step: dict[int, OpenRack] = {}
        for series in self._series():
            taken = np.concatenate([steps[bay] for bay in series])
            in_reading_order = taken[np.lexsort((self.column[taken], self.row[taken]))].tolist()
            rack_by_step.update(zip(in_reading_order, (rack for bay in series for rack in bay.racks), strict=True))
        host_racks = iter(self._host_racks)
        self.racks = [rack_by_step.get(step) or next(host_racks) for step in range(len(self.racks))]
        if self._grows:
            # Each row then fills from its start, and no smaller build has a hole in it.
            in_rows = sorted(zip(self.row.tolist(), self.racks, strict=True), key=lambda at: (at[0], self._turn[at[1]]))
            self.racks = [rack for _, rack in in_rows]
            self._turn_by_step = np.array([self._turn[rack] for rack in self.racks])
        self._place(self.racks)

    def _series(self) -> list[list[Bay]]:
        """Group the bays whose racks are to be numbered in order: a rail group's, and those of one set of spines."""
        by_set: dict[SwitchSet | Bay, list[Bay]] = {}
        for bay in self.bays:
            by_set.setdefault(bay if bay.opened_for.tier == LEAF else bay.opened_for, []).append(bay)
        return list(by_set.values())


def _amid_m(racks: Sequence[OpenRack]) -> Floats:
    """Give the x and y of the middle of these racks, in one of their rows."""
    return np.array([middle_m(racks)[0], median_low([rack.rack.y_m for rack in racks])])


def _order_of_building(host_racks: Sequence[OpenRack], bays: Sequence[Bay], limits: RackLimits) -> dict[OpenRack, int]:
    """Number the racks by the first server that needs them. Among equals, the highest tier comes first."""
    keys = {rack: (limits.first_server(rack.contents), 0) for rack in host_racks}
    for bay in bays:
        first_server = min(limits.first_server(rack.contents) for rack in bay.racks)
        keys.update(dict.fromkeys(bay.racks, (first_server, -bay.opened_for.tier)))
    return {rack: turn for turn, rack in enumerate(sorted(keys, key=keys.__getitem__))}
