"""The worst halving of a tree of root, pods and leaves: an exact knapsack.

Give every switch a side and pay for the uplinks that this cuts. Then pay one server link for each GPU by which a side
exceeds its half. The state is the number of GPUs under leaves that stand opposite their root.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fabricdesign.model import Floats, Ints


@dataclass(frozen=True)
class Pod:
    leaves: tuple[tuple[int, int], ...]
    """Each one's GPUs and uplink Gb/s."""
    uplink_gbps: int


class _Knapsack:
    """Takes one option of each part: for each total of GPUs, the least total cost."""

    def __init__(self, parts: Sequence[tuple[Ints, Floats]]) -> None:
        self.parts = parts
        steps = [int(np.gcd.reduce(gpus)) for gpus, _ in parts]
        # Coarse parts first, so that the table stays short for as long as it can.
        self.order = sorted(range(len(parts)), key=lambda index: -steps[index])
        self.tables: list[tuple[int, Floats]] = [(0, np.zeros(1))]
        for index in self.order:
            old_step, old = self.tables[-1]
            step = math.gcd(old_step, steps[index])
            spread = max(1, old_step // max(1, step))
            width, shifts = (len(old) - 1) * spread + 1, parts[index][0] // max(1, step)
            table = np.full(width + int(shifts.max()), np.inf)
            for shift, cost in zip(shifts.tolist(), parts[index][1].tolist(), strict=True):
                window = table[shift : shift + width : spread]
                np.minimum(window, old + cost, out=window)
            self.tables.append((step, table))

    def options(self) -> tuple[Ints, Floats]:
        step, table = self.tables[-1]
        finite = np.flatnonzero(np.isfinite(table))
        return finite * step, table[finite]

    def picks(self, total: int) -> list[int]:
        """The GPUs that each part gives to the cheapest way of reaching this total."""
        picked = [0] * len(self.parts)
        for index, (step, table) in zip(reversed(self.order), reversed(self.tables[:-1]), strict=True):
            gpus, costs = self.parts[index]
            place, remainder = np.divmod(total - gpus, max(1, step))
            valid = np.flatnonzero((remainder == 0) & (place >= 0) & (place < len(table)))
            picked[index] = int(gpus[valid[np.argmin(table[place[valid]] + costs[valid])]])
            total -= picked[index]
        return picked


class _PodCuts:
    """A pod's spines stand with the root, or pay the pod's uplink to stand opposite."""

    def __init__(self, pod: Pod) -> None:
        self.knapsack = _Knapsack([(np.array([0, gpus]), np.array([0.0, gbps])) for gpus, gbps in pod.leaves])
        self.gpus = sum(gpus for gpus, _ in pod.leaves)
        opposite, costs = self.knapsack.options()
        self.with_root, self.against_root = np.full((2, self.gpus + 1), np.inf)
        self.with_root[opposite], self.against_root[self.gpus - opposite] = costs, costs + pod.uplink_gbps

    def options(self) -> tuple[Ints, Floats]:
        costs = np.minimum(self.with_root, self.against_root)
        finite = np.flatnonzero(np.isfinite(costs))
        return finite, costs[finite]

    def opposite_leaves(self, gpus: int) -> list[bool]:
        if self.with_root[gpus] <= self.against_root[gpus]:
            return [picked > 0 for picked in self.knapsack.picks(gpus)]
        return [picked == 0 for picked in self.knapsack.picks(self.gpus - gpus)]


def worst_bisection(pods: Sequence[Pod], gpus: int, host_gbps: int) -> tuple[int, list[bool]]:
    """The least cut, and for each leaf in order whether it stands with the smaller half.

    Every leaf must have a GPU. `gpus` also counts those with no link, which go on either side free.
    """
    cuts = list(map(cache(_PodCuts), pods))
    knapsack = _Knapsack([pod.options() for pod in cuts])
    opposite, costs = knapsack.options()
    linked, small = sum(pod.gpus for pod in cuts), gpus // 2
    # In the first row the leaves opposite the root stand with the smaller half; in the second, the others do.
    with_small = np.array([opposite, linked - opposite])
    excess = np.maximum(0, with_small - small) + np.maximum(0, linked - with_small - (gpus - small))
    total = costs + host_gbps * excess
    row, column = np.unravel_index(np.argmin(total), total.shape)
    picks = knapsack.picks(int(opposite[column]))
    opposite_leaves = cache(_PodCuts.opposite_leaves)
    sides = [side != bool(row) for pod, pick in zip(cuts, picks, strict=True) for side in opposite_leaves(pod, pick)]
    return int(total[row, column]), sides
