"""Finds the worst bisection of a tree of root, pods and leaves, exactly, as a knapsack problem.

Give every switch a side and pay for the uplinks that this cuts. Then pay one server link for each GPU by which a side
exceeds its half. The knapsack's state is the number of GPUs under leaves that stand opposite the root.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.knapsack import CutOptions, Knapsack


class TreePod(NamedTuple):
    """A pod, with its spines merged into one node and all their uplinks into one link to the root."""

    leaf_gpus: tuple[int, ...]
    leaf_uplink_gbps: tuple[int, ...]
    """For each leaf, the capacity of all its uplinks together."""
    uplink_gbps: int


class _PodCuts:
    """The cheapest cuts of one pod. Its spines stand with the root, or pay the pod's uplink to stand opposite."""

    def __init__(self, pod: TreePod) -> None:
        # A leaf stands with its spines for free, or pays its uplink to stand opposite them.
        # Of equally large leaves, those with the thinnest uplinks go first, so they make one subtree.
        self._leaves_by_gpus: dict[int, list[int]] = {}
        for leaf in sorted(range(len(pod.leaf_gpus)), key=pod.leaf_uplink_gbps.__getitem__):
            self._leaves_by_gpus.setdefault(pod.leaf_gpus[leaf], []).append(leaf)
        subtrees = []
        for gpus, leaves in self._leaves_by_gpus.items():
            cut_gbps = np.cumsum([0.0, *(pod.leaf_uplink_gbps[leaf] for leaf in leaves)])
            subtrees.append(CutOptions(gpus * np.arange(len(cut_gbps)), cut_gbps))
        self.knapsack = Knapsack(subtrees)
        self.leaf_count = len(pod.leaf_gpus)
        self.gpus = sum(pod.leaf_gpus)
        opposite_spines = self.knapsack.options()
        # Both arrays are indexed by the number of GPUs that stand opposite the root.
        self.spines_with_root_gbps = np.full(self.gpus + 1, np.inf)
        self.spines_with_root_gbps[opposite_spines.gpus] = opposite_spines.cut_gbps
        self.spines_opposite_gbps = np.full(self.gpus + 1, np.inf)
        self.spines_opposite_gbps[self.gpus - opposite_spines.gpus] = opposite_spines.cut_gbps + pod.uplink_gbps

    def options(self) -> CutOptions:
        cut_gbps = np.minimum(self.spines_with_root_gbps, self.spines_opposite_gbps)
        reachable = np.flatnonzero(np.isfinite(cut_gbps))
        return CutOptions(reachable, cut_gbps[reachable])

    def leaves_opposite_root(self, gpus: int) -> list[bool]:
        """Tell for each leaf whether it stands opposite the root in the cheapest cut that puts so many GPUs there."""
        spines_are_opposite = bool(self.spines_with_root_gbps[gpus] > self.spines_opposite_gbps[gpus])
        picks = self.knapsack.picks(self.gpus - gpus if spines_are_opposite else gpus)
        is_opposite = [spines_are_opposite] * self.leaf_count
        for (leaf_gpus, leaves), picked_gpus in zip(self._leaves_by_gpus.items(), picks, strict=True):
            for leaf in leaves[: picked_gpus // leaf_gpus]:
                is_opposite[leaf] = not spines_are_opposite
        return is_opposite


@lru_cache(maxsize=16)
def _pod_cuts(pod: TreePod) -> _PodCuts:
    """Solve a pod. A failure leaves most pods as they were, and padding restores the others."""
    return _PodCuts(pod)


def worst_bisection(pods: Sequence[TreePod], gpus: int, server_link_gbps: int) -> tuple[int, list[bool]]:
    """Return the minimum cut in Gb/s, and for each leaf in order whether it stands with the smaller half.

    Every leaf must have a GPU. `gpus` also counts those with no link, which go on either side for free.
    """
    # Most pods are alike, so each distinct one is solved once.
    solve_pod = cache(_pod_cuts)
    leaves_opposite_root = cache(_PodCuts.leaves_opposite_root)

    pod_cuts = [solve_pod(pod) for pod in pods]
    knapsack = Knapsack([pod.options() for pod in pod_cuts])
    opposite = knapsack.options()
    linked_gpus = sum(pod.gpus for pod in pod_cuts)
    smaller_half = gpus // 2
    larger_half = gpus - smaller_half

    # In the first row the root stands with the larger half; in the second, with the smaller.
    on_smaller_side = np.array([opposite.gpus, linked_gpus - opposite.gpus])
    on_larger_side = linked_gpus - on_smaller_side
    excess_gpus = np.maximum(0, on_smaller_side - smaller_half) + np.maximum(0, on_larger_side - larger_half)
    cut_gbps = opposite.cut_gbps + server_link_gbps * excess_gpus
    row, option = np.unravel_index(np.argmin(cut_gbps), cut_gbps.shape)

    root_with_smaller_half = bool(row)
    with_smaller_half = []
    for pod, picked_gpus in zip(pod_cuts, knapsack.picks(int(opposite.gpus[option])), strict=True):
        for is_opposite in leaves_opposite_root(pod, picked_gpus):
            with_smaller_half.append(is_opposite != root_with_smaller_half)
    return int(cut_gbps[row, option]), with_smaller_half
