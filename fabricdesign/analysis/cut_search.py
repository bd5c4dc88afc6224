"""Bounds the bisection of a plane that is no tree: one that is unevenly striped, damaged, or of several link speeds.

A cut has a major side, whose leaves hold at least half of the GPUs, and a minor side. It pays for the links between the
sides, and for the slowest server links of the major side until that has only its half.

Once each class of top switches has a side, what hangs below them is a knapsack. Trying every choice of sides is exact.
Where there are too many, the classes are dealt into blocks, and each block finds its own cheapest cut for each number
of GPUs. A real cut can't cost less than their sum, so that is a lower bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.knapsack import CutOptions, Knapsack, combined
from fabricdesign.analysis.switch_classes import ClassGraph
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import components, rows_by
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div

_MOST_WORK = 40_000_000
"""The budget for one plane, in entries of knapsack tables. It stands for a few tenths of a second."""
_WORK_OF_A_STEP = 5_000
"""Adding a subtree to a table takes about as long as filling so many entries, however small the table is."""
_MOST_TOP_CLASSES = 17
_MOST_SPINE_CLASSES = 6
"""So many of a pod's classes of spines are tried together, under each choice of the cores' sides."""
_MOST_CORE_BLOCKS = 16
_MOST_BLOCKS_FOLLOWED = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class LeafLoads:
    """What hangs off each of a plane's leaves that have a server link."""

    speeds_gbps: Ints
    """The different speeds of server links, in ascending order."""
    gpus_by_speed: Ints
    """This has a row for each leaf, and a column for each speed."""
    pod: Ints
    """Each leaf's pod, counted from 0."""
    endpoints: int
    """The plane's GPUs, including those that have no link."""

    @property
    def gpus(self) -> Ints:
        return np.asarray(self.gpus_by_speed.sum(axis=1))

    def excess_gbps(self, major_gpus: Ints) -> Floats:
        """Price the GPUs by which the major side exceeds its half, at each speed. The minor side must fit its half."""
        smaller_half = self.endpoints // 2
        excess_gpus = np.maximum(0, major_gpus - (self.endpoints - smaller_half))
        minor_side_fits = self.gpus.sum() - major_gpus <= smaller_half
        return np.where(minor_side_fits[:, None], np.outer(excess_gpus, self.speeds_gbps), np.inf)

    @property
    def discount_gbps(self) -> Floats:
        """For each leaf and each speed, by how much the leaf's slower links fall short of that speed together.

        The slowest n links of some leaves have at least n times any speed, less those leaves' discounts at it, and
        exactly that at the speed of the nth. So the greatest such figure is sound, and each is a sum over leaves.
        """
        shortfall_gbps = np.maximum(0, self.speeds_gbps[None, :] - self.speeds_gbps[:, None])
        return np.asarray(self.gpus_by_speed @ shortfall_gbps, float)


class SearchResult(NamedTuple):
    """A lower bound on every cut, and some cuts that may come near it."""

    lower_gbps: float
    major_leaves: list[Bools]
    """For each of those cuts, which leaves are on its major side."""


def search_cuts(loads: LeafLoads, graph: ClassGraph) -> SearchResult | None:
    """Bound the plane's bisection from below. The result is None where the plane is too irregular for the budget."""
    blocks = _affordable_blocks(loads, graph)
    if not blocks:
        return None
    cheapest = [block.cheapest_cuts() for block in blocks]
    total_gbps = np.sum([cuts.gbps for cuts in cheapest], axis=0)
    best = int(np.argmin(total_gbps))
    major_leaves: list[Bools] = []
    for block, cuts in zip(blocks[:_MOST_BLOCKS_FOLLOWED], cheapest, strict=False):
        major_leaves += block.major_leaves(cuts.major_tops[best], int(cuts.major_gpus[best]))
    return SearchResult(float(total_gbps[best]), major_leaves)


def best_response(loads: LeafLoads, graph: ClassGraph, major_spines: Bools) -> list[Bools]:
    """Choose the leaves' sides that cost the least while these classes of spines stay on the major side."""
    block = _SpineBlock(loads, graph.leaf_spine_gbps, share=1)
    cuts = block.cheapest_cuts(major_spines[None, :])
    return block.major_leaves(major_spines, int(cuts.major_gpus[np.argmin(cuts.gbps)]))


def _all_sides(classes: int) -> Bools:
    """List every way to put some of so many classes on the major side, a row for each."""
    return np.asarray(np.arange(2**classes)[:, None] >> np.arange(classes) & 1, bool)


def _dealt(gbps: Floats, count: int) -> list[Ints]:
    """Deal the columns of a table of capacities into hands, each of which is like the whole in small.

    Such blocks choose much the same cut, so their sum is near a real one. The columns are dealt in turn, each followed
    by the one that is most like it.
    """
    columns = gbps.shape[1]
    if count == 1:
        return [np.arange(columns)]
    # Whole numbers keep the last bits of a sum from breaking ties differently on another machine.
    overlap = np.round(gbps).T @ np.round(gbps)
    distance = np.add.outer(overlap.diagonal(), overlap.diagonal()) - 2 * overlap
    order = [0]
    for _ in range(columns - 1):
        distance[:, order[-1]] = np.inf
        order.append(int(np.argmin(distance[order[-1]])))
    return [np.array(order[first::count]) for first in range(count)]


class _CheapestCuts(NamedTuple):
    """A block's cheapest cut for each number of GPUs that the major side can have."""

    major_gpus: Ints
    gbps: Floats
    major_tops: Bools


class _SpineBlock:
    """Some leaves, their links to some classes of spines, and a share of the price of their server links."""

    def __init__(self, loads: LeafLoads, leaf_spine_gbps: Floats, share: float, leaves: Ints | None = None) -> None:
        rows = slice(None) if leaves is None else leaves
        self.loads = loads
        self.share = share
        self.top_classes = leaf_spine_gbps.shape[1]
        self.leaf_spine_gbps = leaf_spine_gbps[rows]
        self.leaf_gpus = loads.gpus[rows]
        self.discount_gbps = share * loads.discount_gbps[rows]

    def subtrees(self, major_tops: Bools) -> list[CutOptions]:
        """Price both sides of each leaf, for each choice of the top switches' sides and each speed."""
        to_major_gbps = self.leaf_spine_gbps @ major_tops.T
        to_minor_gbps = self.leaf_spine_gbps.sum(axis=1, keepdims=True) - to_major_gbps
        cut_gbps = np.empty((len(self.leaf_gpus), 2, len(major_tops), len(self.loads.speeds_gbps)))
        cut_gbps[:, 0] = to_major_gbps[:, :, None]
        cut_gbps[:, 1] = to_minor_gbps[:, :, None] - self.discount_gbps[:, None, :]
        return [CutOptions(np.array([0, gpus]), gbps) for gpus, gbps in zip(self.leaf_gpus, cut_gbps, strict=True)]

    def cheapest_cuts(self, major_tops: Bools | None = None) -> _CheapestCuts:
        if major_tops is None:
            major_tops = _all_sides(self.top_classes)
        return _cheapest_cuts(self.loads, self.subtrees(major_tops), major_tops, self.share)

    def major_leaves(self, major_tops: Bools, major_gpus: int) -> list[Bools]:
        """Find the leaves of the cheapest cut with so many GPUs on its major side, as priced at each speed."""
        return [np.array(picks) > 0 for picks in _picks(self.subtrees(major_tops[None, :]), major_gpus)]


class _PodBlock:
    """One pod's part of a block of cores. Where its spines are of many classes, it is in turn dealt into blocks."""

    def __init__(
        self, loads: LeafLoads, leaves: Ints, leaf_spine_gbps: Floats, spine_core_gbps: Floats, share: float
    ) -> None:
        self.leaves = leaves
        spines = np.flatnonzero(leaf_spine_gbps[leaves].any(axis=0))
        count = max(1, ceil_div(len(spines), _MOST_SPINE_CLASSES))
        hands = [spines[hand] for hand in _dealt(leaf_spine_gbps[np.ix_(leaves, spines)], count)]
        self.blocks = [_SpineBlock(loads, leaf_spine_gbps[:, hand], share / len(hands), leaves) for hand in hands]
        self.spine_core_gbps = [spine_core_gbps[hand] for hand in hands]
        self.below = [combined(block.subtrees(_all_sides(block.top_classes))) for block in self.blocks]

    def _above_gbps(self, hand: int, major_cores: Bools) -> Floats:
        """Price the links to the cores, with a row for each choice of the spines' sides and a column for the cores'."""
        gbps = self.spine_core_gbps[hand]
        major_spines = _all_sides(len(gbps))
        return np.asarray(major_spines @ gbps @ ~major_cores.T + ~major_spines @ gbps @ major_cores.T, float)

    def options(self, major_cores: Bools) -> CutOptions:
        gpus = self.below[0].gpus
        total_gbps = np.zeros((len(gpus), len(major_cores), self.below[0].cut_gbps.shape[-1]))
        for hand, below in enumerate(self.below):
            least_gbps = np.full(total_gbps.shape, np.inf)
            for choice, above_gbps in enumerate(self._above_gbps(hand, major_cores)):
                np.minimum(least_gbps, below.cut_gbps[:, choice, None, :] + above_gbps[:, None], out=least_gbps)
            total_gbps += least_gbps
        return CutOptions(gpus, total_gbps)

    def major_leaves(self, major_cores: Bools, major_gpus: int, speed: int) -> Bools:
        block = self.blocks[0]
        below = self.below[0]
        below_gbps = below.cut_gbps[np.searchsorted(below.gpus, major_gpus), :, speed]
        choice = np.argmin(below_gbps + self._above_gbps(0, major_cores[None, :])[:, 0])
        return block.major_leaves(_all_sides(block.top_classes)[choice], major_gpus)[speed]


class _CoreBlock:
    """Some classes of cores, with the share of each spine's downlinks that its uplinks to them stand for."""

    def __init__(self, loads: LeafLoads, graph: ClassGraph, cores: Ints) -> None:
        self.loads = loads
        self.top_classes = len(cores)
        spine_core_gbps = graph.spine_core_gbps[:, cores]
        self.share = float(spine_core_gbps.sum() / graph.spine_core_gbps.sum())
        uplink_gbps = graph.spine_core_gbps.sum(axis=1)
        spine_share = np.where(uplink_gbps > 0, spine_core_gbps.sum(axis=1) / np.maximum(1, uplink_gbps), self.share)
        leaf_spine_gbps = graph.leaf_spine_gbps * spine_share
        self.pods = [
            _PodBlock(loads, leaves, leaf_spine_gbps, spine_core_gbps, self.share)
            for leaves in rows_by(loads.pod, int(loads.pod.max()) + 1)
        ]

    def cheapest_cuts(self) -> _CheapestCuts:
        major_tops = _all_sides(self.top_classes)
        return _cheapest_cuts(self.loads, [pod.options(major_tops) for pod in self.pods], major_tops, self.share)

    def major_leaves(self, major_tops: Bools, major_gpus: int) -> list[Bools]:
        """Find the leaves of the cheapest cut with so many GPUs on its major side, as priced at each speed."""
        cuts = []
        for speed, picks in enumerate(_picks([pod.options(major_tops[None, :]) for pod in self.pods], major_gpus)):
            is_major = np.zeros(len(self.loads.pod), bool)
            for pod, gpus in zip(self.pods, picks, strict=True):
                is_major[pod.leaves] = pod.major_leaves(major_tops, gpus, speed)
            cuts.append(is_major)
        return cuts


def _cheapest_cuts(loads: LeafLoads, subtrees: list[CutOptions], major_tops: Bools, share: float) -> _CheapestCuts:
    options = combined(subtrees)
    gbps = (options.cut_gbps + share * loads.excess_gbps(options.gpus)[:, None, :]).max(axis=2)
    return _CheapestCuts(major_gpus=options.gpus, gbps=gbps.min(axis=1), major_tops=major_tops[gbps.argmin(axis=1)])


def _picks(subtrees: list[CutOptions], major_gpus: int) -> Iterator[list[int]]:
    """Yield, for each speed, the GPUs that each subtree puts on the major side under one choice of the tops' sides."""
    for speed in range(subtrees[0].cut_gbps.shape[-1]):
        one_case = [CutOptions(options.gpus, options.cut_gbps[:, 0, speed]) for options in subtrees]
        yield Knapsack(one_case).picks(major_gpus)


def _affordable_blocks(loads: LeafLoads, graph: ClassGraph) -> list[_SpineBlock | _CoreBlock]:
    """Deal the top tier's classes into as few blocks as the budget allows, or into none if it allows no number."""
    spines, cores = graph.spine_core_gbps.shape
    if cores:
        for count in range(ceil_div(cores, _MOST_TOP_CLASSES), cores + 1):
            if count * len(loads.pod) * _WORK_OF_A_STEP > _MOST_WORK or count > _MOST_CORE_BLOCKS:
                break
            hands = _dealt_cores(graph, count)
            if _work_of_core_blocks(loads, graph, hands) <= _MOST_WORK:
                return [_CoreBlock(loads, graph, hand) for hand in hands]
        return []

    entries = _table_entries(loads.gpus) * len(loads.speeds_gbps)
    for count in range(max(1, ceil_div(spines, _MOST_TOP_CLASSES)), max(1, spines) + 1):
        if count * (entries * 2 ** ceil_div(spines, count) + len(loads.pod) * _WORK_OF_A_STEP) <= _MOST_WORK:
            hands = _dealt(graph.leaf_spine_gbps, count)
            return [_SpineBlock(loads, graph.leaf_spine_gbps[:, hand], 1 / count) for hand in hands]
    return []


def _dealt_cores(graph: ClassGraph, count: int) -> list[Ints]:
    """Deal the classes of cores into hands. Where there are several core groups, each stays together if it can."""
    spine, core = np.nonzero(graph.spine_core_gbps)
    group = np.zeros(graph.spine_core_gbps.shape[1], np.int64)
    group[core] = components(spine, core)
    if group.any():
        return np.array_split(np.argsort(group, kind="stable"), count)
    return _dealt(graph.spine_core_gbps, count)


def _table_entries(leaf_gpus: Ints) -> int:
    """Count the entries of all the tables of a knapsack over these leaves."""
    gpus = np.sort(leaf_gpus)[::-1]
    return int((np.cumsum(gpus) // np.gcd.accumulate(gpus) + 1).sum())


def _work_of_core_blocks(loads: LeafLoads, graph: ClassGraph, hands: list[Ints]) -> int:
    """Estimate the entries that these blocks would fill, taking each to be as large as the first."""
    has_no_uplink = ~graph.spine_core_gbps.any(axis=1)
    in_block = graph.spine_core_gbps[:, hands[0]].any(axis=1) | has_no_uplink
    leaf_gpus = loads.gpus
    step = int(np.gcd.reduce(leaf_gpus))
    speeds = len(loads.speeds_gbps)
    core_choices = 2 ** len(hands[0])
    work = 0
    for leaves in rows_by(loads.pod, int(loads.pod.max()) + 1):
        spines = int((graph.leaf_spine_gbps[leaves].any(axis=0) & in_block).sum())
        spine_blocks = max(1, ceil_div(spines, _MOST_SPINE_CLASSES))
        spine_choices = spine_blocks * 2 ** ceil_div(spines, spine_blocks)
        leaves_of_each_size = np.unique(leaf_gpus[leaves], return_counts=True)[1]
        options = int(min(np.prod(leaves_of_each_size + 1.0), leaf_gpus[leaves].sum() // step + 1))
        work += (spine_blocks * len(leaves) + spine_choices + options) * _WORK_OF_A_STEP
        work += speeds * spine_choices * (_table_entries(leaf_gpus[leaves]) + options * core_choices)
        work += speeds * core_choices * options * (int(leaf_gpus.sum()) // step) // 2
    return len(hands) * work
