"""Bisection bandwidth: the smallest one-way max-flow between two halves of the GPUs, over all ways to halve them.

Merging each pod's spines, and all cores, gives a tree whose worst bisection can be found exactly. One max-flow between
those two halves in the real fabric is the upper bound. For the lower bound, the fabric is padded with imaginary links
until it is evenly striped. An evenly striped fabric carries whatever its tree does, and taking the padding out again
loses no more than the padding's capacity.

Those bounds meet where a fabric is evenly striped and its server links are of one speed. Elsewhere, `cut_search` and
`even_subfabric` narrow them.

A max-flow is what the links allow. Where some spines reach only some leaves, it may use paths that turn down and up
again, which routing won't install.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fabricdesign.analysis.parallel_links import ParallelLinks, parallel_links
from fabricdesign.analysis.tree_bisection import TreePod, worst_bisection
from fabricdesign.model import LEAF, SERVER, SPINE, Bools, Fabric, Ints, take
from fabricdesign.model.columns import components, distinct_indexes, distinct_rows, greatest, marked, rows_by, totals
from fabricdesign.records import dataclass

if TYPE_CHECKING:
    from fabricdesign.analysis.even_subfabric import EvenUplinks

_MOST_IMPROVEMENTS = 4
_ROUNDING_ERROR = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class Bisection:
    """Two bounds on the bisection bandwidth. Each plane is bisected by itself, and the results are summed."""

    lower_gbps: int
    """Every way to halve the GPUs is proven to get at least this."""
    upper_gbps: int
    """The worst way that was found gets this."""
    first_half: Bools
    """For each of the fabric's endpoints, its side in the worst way that was found."""
    cut: Ints
    """The rows of the links in the minimum cut between those halves. Their speeds add up to `upper_gbps`."""
    searched: bool = False
    """Whether the tree's bounds did not meet, so that other cuts were searched."""

    @property
    def exact(self) -> bool:
        return self.lower_gbps == self.upper_gbps


@lru_cache(maxsize=2)
def bisection(fabric: Fabric) -> Bisection:
    """Bound the fabric's bisection bandwidth from below and from above."""
    planes = []
    searched = False
    for plane in _planes(fabric):
        bounds = plane.tree_bounds()
        if not bounds.exact:
            bounds = plane.narrowed(bounds)
            searched = True
        planes.append(bounds)
    return _summed(fabric, planes, searched)


class BisectionBounds(NamedTuple):
    lower_gbps: int
    upper_gbps: int


def quick_bisection(fabric: Fabric, intact: Bisection | None = None) -> BisectionBounds:
    """Bound the bisection by the tree alone, for one of many failures, and try the worst halves of `intact` too."""
    planes = [plane.quick_bounds(intact) for plane in _planes(fabric)]
    return BisectionBounds(sum(plane.lower_gbps for plane in planes), sum(plane.upper_gbps for plane in planes))


def _planes(fabric: Fabric) -> list[_Plane]:
    endpoints_by_plane = rows_by(fabric.endpoints.plane, fabric.total_planes)
    return [_Plane(fabric, number, endpoints) for number, endpoints in enumerate(endpoints_by_plane)]


def _summed(fabric: Fabric, planes: list[_PlaneBounds], searched: bool) -> Bisection:
    first_half = np.zeros(len(fabric.endpoints.plane), bool)
    for plane in planes:
        first_half[plane.cut.smaller_half] = True
    return Bisection(
        lower_gbps=sum(plane.lower_gbps for plane in planes),
        upper_gbps=sum(plane.cut.gbps for plane in planes),
        first_half=first_half,
        cut=np.sort(np.concatenate([plane.cut.rows for plane in planes])),
        searched=searched,
    )


class _TreeCut(NamedTuple):
    """The worst bisection of a plane's tree."""

    gbps: int
    with_smaller_half: Bools
    """For each device, whether it is a leaf on the side of the smaller half."""


class _MinimumCut(NamedTuple):
    """The links that limit the flow between two halves of the real fabric."""

    gbps: int
    rows: Ints
    smaller_half: Ints
    """The endpoints that send."""
    on_source_side: Bools
    """For each device, whether the cut leaves it with them."""


class _PlaneBounds(NamedTuple):
    """What is proven for every bisection of one plane, and the worst one that was found."""

    lower_gbps: int
    cut: _MinimumCut

    @property
    def exact(self) -> bool:
        return self.lower_gbps == self.cut.gbps

    def with_cut(self, cut: _MinimumCut) -> _PlaneBounds:
        """Keep the smaller of the two cuts."""
        return self._replace(cut=cut) if cut.gbps < self.cut.gbps else self


class _PaddedTree(NamedTuple):
    """The tree of a plane that was padded until it is evenly striped."""

    leaf_uplink_gbps: Ints
    pod_uplink_gbps: Ints
    padding_gbps: int


class _Plane:
    """One plane of a fabric. Its arrays have an entry for each device; a pod goes by the index of one of its spines."""

    def __init__(self, fabric: Fabric, number: int, endpoints: Ints) -> None:
        self.fabric = fabric
        self.number = number
        self.endpoints = endpoints
        self.device_count = len(fabric.devices)
        server_rows = np.flatnonzero(fabric.link_tier == SERVER)
        self.server_rows = server_rows[fabric.endpoints.plane[fabric.links.endpoint[server_rows]] == number]
        self.uplinks = _with_peer_as_spine(fabric, self._links_above(LEAF))
        self.core_links = self._links_above(SPINE)
        self.attached_gpus = np.bincount(fabric.links.b[self.server_rows], minlength=self.device_count)
        self.pod = self._pods()
        # The tree counts all server links as the slowest, which keeps its lower bound sound.
        self.server_link_gbps = 0
        if len(self.server_rows):
            self.server_link_gbps = int(fabric.links.speed_gbps[self.server_rows].min())

    def _links_above(self, tier: int) -> ParallelLinks:
        pairs = parallel_links(self.fabric, tier)
        if self.fabric.total_planes == 1:
            return pairs
        return take(pairs, self.fabric.plane[pairs.upper] == self.number)

    def _pods(self) -> Ints:
        """Find each switch's pod: a connected component of the leaf-spine links, or itself if it has no such link."""
        pod = np.arange(self.device_count)
        if len(self.uplinks.lower):
            component = components(self.uplinks.lower, self.uplinks.upper)
            last_spine = greatest(component, self.uplinks.upper, len(component))[component]
            pod[self.uplinks.lower] = last_spine
            pod[self.uplinks.upper] = last_spine
        return pod

    def tree_bounds(self) -> _PlaneBounds:
        tree_cut = self.worst_tree_cut()
        cut = self.minimum_cut(self.smaller_half(tree_cut.with_smaller_half))
        return _PlaneBounds(self.lower_bound_gbps(tree_cut), cut)

    def quick_bounds(self, intact: Bisection | None) -> BisectionBounds:
        tree_cut = self.worst_tree_cut()
        lower_gbps = self.lower_bound_gbps(tree_cut)
        # No flow is larger than a real cut, and none is below the bound, so none need be worked out.
        if lower_gbps == tree_cut.gbps and self._tree_cuts_are_real():
            return BisectionBounds(lower_gbps, lower_gbps)
        halves = [self.smaller_half(tree_cut.with_smaller_half)]
        if intact and intact.searched:
            halves.append(self.endpoints[intact.first_half[self.endpoints]])
        return BisectionBounds(lower_gbps, min(self.minimum_cut(half).gbps for half in halves))

    def _tree_cuts_are_real(self) -> bool:
        """Tell whether the tree has each link at its own speed, and each switch in one place."""
        has_one_speed = (self.fabric.links.speed_gbps[self.server_rows] == self.server_link_gbps).all()
        return bool(has_one_speed and (self.fabric.tier[self.uplinks.upper] == SPINE).all())

    def narrowed(self, bounds: _PlaneBounds) -> _PlaneBounds:
        """Raise the lower bound by a search over classes of switches, and try the cuts that it comes upon."""
        from fabricdesign.analysis.cut_search import LeafLoads, best_response, search_cuts
        from fabricdesign.analysis.even_subfabric import even_uplinks
        from fabricdesign.analysis.switch_classes import class_graph

        links = self.fabric.links
        leaves, leaf_of_link = np.unique(links.b[self.server_rows], return_inverse=True)
        speeds_gbps, speed_of_link = np.unique(links.speed_gbps[self.server_rows], return_inverse=True)
        gpus_by_speed = np.zeros((len(leaves), len(speeds_gbps)), np.int64)
        np.add.at(gpus_by_speed, (leaf_of_link, speed_of_link), 1)
        pod = distinct_rows(self.pod[leaves])[1]
        loads = LeafLoads(speeds_gbps=speeds_gbps, gpus_by_speed=gpus_by_speed, pod=pod, endpoints=len(self.endpoints))
        graph = class_graph(leaves, self.uplinks, self.core_links)
        found = search_cuts(loads, graph)
        proven_gbps = found.lower_gbps if found else 0
        if proven_gbps < bounds.cut.gbps:
            proven_gbps = max(proven_gbps, self._even_subfabric_gbps(leaves, even_uplinks(graph, pod)))

        # Every cut is a sum of links' speeds, so the bound rounds up to a multiple of what they have in common.
        unit_gbps = int(np.gcd.reduce(np.unique(links.speed_gbps)))
        lower_gbps = math.ceil(proven_gbps / unit_gbps - _ROUNDING_ERROR) * unit_gbps
        bounds = bounds._replace(lower_gbps=max(bounds.lower_gbps, lower_gbps))
        for major_leaves in found.major_leaves if found else ():
            cut = self._cut_around(leaves[~major_leaves])
            bounds = bounds.with_cut(cut)
            # The spines and the leaves take turns to choose their sides, for as long as the cut shrinks.
            for _ in range(_MOST_IMPROVEMENTS):
                if bounds.exact:
                    return bounds
                major_spines = np.zeros(graph.leaf_spine_gbps.shape[1], bool)
                major_spines[graph.spine_class] = ~cut.on_source_side[graph.spines]
                responses = [self._cut_around(leaves[~major]) for major in best_response(loads, graph, major_spines)]
                response = min(responses, key=lambda response: response.gbps)
                if response.gbps >= cut.gbps:
                    break
                cut = response
                bounds = bounds.with_cut(cut)
        return bounds

    def _even_subfabric_gbps(self, leaves: Ints, uplinks: EvenUplinks) -> int:
        leaf_uplink_gbps = np.zeros(self.device_count, np.int64)
        leaf_uplink_gbps[leaves] = uplinks.leaf_gbps
        pod_uplink_gbps = np.zeros(self.device_count, np.int64)
        pod_uplink_gbps[self.pod[leaves]] = uplinks.pod_gbps
        return self._solve_tree(leaf_uplink_gbps, pod_uplink_gbps).gbps

    def _cut_around(self, leaves: Ints) -> _MinimumCut:
        """Find the minimum cut of the bisection whose smaller half has the GPUs of these leaves."""
        return self.minimum_cut(self.smaller_half(marked(leaves, self.device_count)))

    def worst_tree_cut(self) -> _TreeCut:
        """Find the worst bisection of the tree that has this plane's real capacities."""
        leaf_uplink_gbps = totals(self.uplinks.lower, self.uplinks.gbps, self.device_count)
        pod_uplink_gbps = totals(self.pod[self.core_links.lower], self.core_links.gbps, self.device_count)
        return self._solve_tree(leaf_uplink_gbps, pod_uplink_gbps)

    def _solve_tree(self, leaf_uplink_gbps: Ints, pod_uplink_gbps: Ints) -> _TreeCut:
        leaves = np.flatnonzero(self.attached_gpus)
        first, pod_number = distinct_rows(self.pod[leaves])
        pods = []
        leaves_in_order: list[int] = []
        for rows in rows_by(pod_number, len(first)):
            members = leaves[rows]
            pod = TreePod(
                leaf_gpus=tuple(self.attached_gpus[members].tolist()),
                leaf_uplink_gbps=tuple(leaf_uplink_gbps[members].tolist()),
                uplink_gbps=int(pod_uplink_gbps[self.pod[members[0]]]),
            )
            pods.append(pod)
            leaves_in_order += members.tolist()
        gbps, sides = worst_bisection(pods, len(self.endpoints), self.server_link_gbps)
        with_smaller_half = np.zeros(self.device_count, bool)
        with_smaller_half[leaves_in_order] = sides
        return _TreeCut(gbps, with_smaller_half)

    def smaller_half(self, is_cut_leaf: Bools) -> Ints:
        """Pick half of the endpoints: those under the marked leaves, then those with no link, then the slowest."""
        links = self.fabric.links
        gbps = links.speed_gbps[self.server_rows]
        priority = np.zeros(len(self.fabric.endpoints.plane), np.int64)
        # Where the marked leaves hold more than half, it is their slowest that are left to the other side.
        priority[links.endpoint[self.server_rows]] = np.where(is_cut_leaf[links.b[self.server_rows]], -gbps, gbps)
        order = np.argsort(priority[self.endpoints], kind="stable")
        return self.endpoints[order[: len(self.endpoints) // 2]]

    def lower_bound_gbps(self, tree_cut: _TreeCut) -> int:
        """Work out what every bisection of this plane is sure to get."""
        padded = self._padded(self.uplinks, self.core_links)
        if not padded.padding_gbps:
            return tree_cut.gbps
        # One miscabled link makes one pair stand out; ignoring the surplus is cheaper than padding all others to it.
        clipped = self._padded(_clipped_to_median(self.uplinks), _clipped_to_median(self.core_links))
        trees = [padded] if _is_same_tree(padded, clipped) else [padded, clipped]
        return max(0, *map(self._without_padding_gbps, trees))

    def _without_padding_gbps(self, tree: _PaddedTree) -> int:
        return self._solve_tree(tree.leaf_uplink_gbps, tree.pod_uplink_gbps).gbps - tree.padding_gbps

    def _padded(self, uplinks: ParallelLinks, core_links: ParallelLinks) -> _PaddedTree:
        """Add imaginary links until each leaf has equal capacity to its pod's spines, and each pod to the cores."""
        count = self.device_count
        pod = self.pod
        spines_in_pod = np.bincount(pod[distinct_indexes(uplinks.upper)], minlength=count)
        leaf_uplink_gbps = spines_in_pod[pod] * greatest(uplinks.lower, uplinks.gbps, count)

        # A spine with no leaf carries nothing on an up-down path.
        core_links = take(core_links, spines_in_pod[pod[core_links.lower]] > 0)
        first, pod_core_pair = distinct_rows(pod[core_links.lower], core_links.upper)
        pod_to_core_gbps = totals(pod_core_pair, core_links.gbps, len(first))
        most_to_one_core_gbps = greatest(pod[core_links.lower[first]], pod_to_core_gbps, count)
        most_from_one_spine_gbps = greatest(pod, totals(core_links.lower, core_links.gbps, count), count)
        live_cores = len(distinct_indexes(core_links.upper))
        pod_uplink_gbps = np.maximum(spines_in_pod * most_from_one_spine_gbps, live_cores * most_to_one_core_gbps)

        padded_gbps = leaf_uplink_gbps.sum() + pod_uplink_gbps.sum()
        real_gbps = uplinks.gbps.sum() + core_links.gbps.sum()
        return _PaddedTree(leaf_uplink_gbps, pod_uplink_gbps, int(padded_gbps - real_gbps))

    def minimum_cut(self, smaller_half: Ints) -> _MinimumCut:
        """Find the links that limit the flow from these endpoints to the plane's others."""
        fabric = self.fabric
        links = fabric.links
        sends = marked(smaller_half, len(fabric.endpoints.plane))[links.endpoint[self.server_rows]]
        gbps, on_source_side = self._max_flow(sends)
        switch_rows = np.flatnonzero((fabric.link_tier != SERVER) & (fabric.plane[links.b] == self.number))
        cut_server_rows = self.server_rows[sends != on_source_side[links.b[self.server_rows]]]
        cut_switch_rows = switch_rows[on_source_side[links.a[switch_rows]] != on_source_side[links.b[switch_rows]]]
        rows = np.concatenate([cut_server_rows, cut_switch_rows])
        return _MinimumCut(gbps=gbps, rows=rows, smaller_half=smaller_half, on_source_side=on_source_side)

    def _max_flow(self, sends: Bools) -> tuple[int, Bools]:
        """Return the max-flow from the server links that send to the others, and each device's side of the cut."""
        from ortools.graph.python.max_flow import SimpleMaxFlow

        source = self.device_count
        sink = source + 1
        leaf = self.fabric.links.b[self.server_rows]
        link_gbps = self.fabric.links.speed_gbps[self.server_rows]
        leaves = distinct_indexes(leaf)
        sent_gbps = totals(leaf[sends], link_gbps[sends], self.device_count)[leaves]
        received_gbps = totals(leaf[~sends], link_gbps[~sends], self.device_count)[leaves]

        flow = SimpleMaxFlow()

        def add_arcs(tails: Ints, heads: Ints, gbps: Ints) -> None:
            flow.add_arcs_with_capacity(tails.astype(np.int32), heads.astype(np.int32), gbps)

        flow.add_arc_with_capacity(source, sink, 0)  # Both nodes must exist, even where no GPU has a link.
        add_arcs(np.full(len(leaves), source), leaves, sent_gbps)
        add_arcs(leaves, np.full(len(leaves), sink), received_gbps)
        for pairs in (self.uplinks, self.core_links):
            add_arcs(pairs.lower, pairs.upper, pairs.gbps)
            add_arcs(pairs.upper, pairs.lower, pairs.gbps)
        status = flow.solve(source, sink)
        if status != flow.OPTIMAL:
            raise RuntimeError(f"max-flow ended {status}")
        on_source_side = np.zeros(sink + 1, bool)
        on_source_side[flow.get_source_side_min_cut()] = True
        return int(flow.optimal_flow()), on_source_side


def _with_peer_as_spine(fabric: Fabric, uplinks: ParallelLinks) -> ParallelLinks:
    """Let the second leaf of a pair without spines stand in for one, with the peer links' capacity to itself too."""
    if len(uplinks.upper) != 1 or fabric.tier[uplinks.upper[0]] != LEAF:
        return uplinks
    return replace(take(uplinks, np.array([0, 0])), lower=np.concatenate([uplinks.lower, uplinks.upper]))


def _is_same_tree(one: _PaddedTree, other: _PaddedTree) -> bool:
    return (
        one.padding_gbps == other.padding_gbps
        and np.array_equal(one.leaf_uplink_gbps, other.leaf_uplink_gbps)
        and np.array_equal(one.pod_uplink_gbps, other.pod_uplink_gbps)
    )


def _clipped_to_median(pairs: ParallelLinks) -> ParallelLinks:
    if not len(pairs.gbps):
        return pairs
    median_gbps = np.sort(pairs.gbps)[len(pairs.gbps) // 2]
    return replace(pairs, gbps=np.minimum(pairs.gbps, median_gbps))
