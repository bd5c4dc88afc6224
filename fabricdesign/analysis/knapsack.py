"""The knapsack behind both bounds on bisection: the cheapest cut that puts each number of GPUs on one side."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fabricdesign.model import Floats, Ints


class CutOptions(NamedTuple):
    """The numbers of GPUs that a subtree can put on the far side of a cut, and the least that each number costs."""

    gpus: Ints
    cut_gbps: Floats
    """The first axis is that of `gpus`. Any further axes hold cases that are solved side by side."""


class _CostTable(NamedTuple):
    """The least cost of 0, `step`, 2 * `step`, ... GPUs, which is infinite where that total can't be reached."""

    step: int
    cut_gbps: Floats

    def with_subtree(self, options: CutOptions, options_step: int) -> _CostTable:
        """Extend the table by a subtree whose numbers of GPUs are all multiples of `options_step`."""
        step = math.gcd(self.step, options_step)
        # The old entries lie `stride` apart in the new, finer table. Each option shifts them all and adds its cost.
        stride = max(1, self.step // max(1, step))
        width = (len(self.cut_gbps) - 1) * stride + 1
        shifts = options.gpus // max(1, step)
        cut_gbps = np.full((width + int(shifts.max()), *options.cut_gbps.shape[1:]), np.inf)
        # Either loop pairs every entry with every option, so the shorter is taken.
        if len(self.cut_gbps) < len(shifts) and len(set(shifts.tolist())) == len(shifts):
            for entry, entry_gbps in enumerate(self.cut_gbps):
                targets = entry * stride + shifts
                cut_gbps[targets] = np.minimum(cut_gbps[targets], entry_gbps + options.cut_gbps)
        else:
            for shift, option_gbps in zip(shifts.tolist(), options.cut_gbps, strict=True):
                window = cut_gbps[shift : shift + width : stride]
                np.minimum(window, self.cut_gbps + option_gbps, out=window)
        return _CostTable(step, cut_gbps)

    def options(self) -> CutOptions:
        first_case = self.cut_gbps.reshape(len(self.cut_gbps), -1)[:, 0]
        reachable = np.flatnonzero(np.isfinite(first_case))
        return CutOptions(reachable * self.step, self.cut_gbps[reachable])


def _coarsest_first(subtrees: Sequence[CutOptions]) -> Iterator[tuple[int, int]]:
    """Yield each subtree's index and step, in the order that keeps the table short for as long as it can."""
    steps = [int(np.gcd.reduce(options.gpus)) for options in subtrees]
    yield from sorted(enumerate(steps), key=lambda index_and_step: -index_and_step[1])


def combined(subtrees: Sequence[CutOptions]) -> CutOptions:
    """Take one option of each subtree, and find the least total cost for each total of GPUs, in every case."""
    table = _CostTable(0, np.zeros((1, *subtrees[0].cut_gbps.shape[1:])))
    for index, step in _coarsest_first(subtrees):
        table = table.with_subtree(subtrees[index], step)
    return table.options()


class Knapsack:
    """Combines subtrees of a single case, and keeps every table so that it can tell which options it took."""

    def __init__(self, subtrees: Sequence[CutOptions]) -> None:
        self.subtrees = subtrees
        self.order = []
        self.tables = [_CostTable(0, np.zeros(1))]
        for index, step in _coarsest_first(subtrees):
            self.order.append(index)
            self.tables.append(self.tables[-1].with_subtree(subtrees[index], step))

    def options(self) -> CutOptions:
        return self.tables[-1].options()

    def picks(self, total_gpus: int) -> list[int]:
        """Backtrack to the GPUs that each subtree gives in the cheapest way to reach this total."""
        picked = [0] * len(self.subtrees)
        for index, table_before in zip(reversed(self.order), reversed(self.tables[:-1]), strict=True):
            options = self.subtrees[index]
            # For each option, find the entry that the earlier subtrees would have to reach.
            entry, remainder = np.divmod(total_gpus - options.gpus, max(1, table_before.step))
            possible = np.flatnonzero((remainder == 0) & (entry >= 0) & (entry < len(table_before.cut_gbps)))
            cut_gbps = table_before.cut_gbps[entry[possible]] + options.cut_gbps[possible]
            picked[index] = int(options.gpus[possible[np.argmin(cut_gbps)]])
            total_gpus -= picked[index]
        return picked
