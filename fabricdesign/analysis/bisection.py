"""Bisection bandwidth: the smallest one-way max-flow between two halves of the GPUs, over all ways to halve them.

Merging each pod's spines, and all cores, gives a tree whose worst halving can be found exactly. One max-flow on that
halving is the upper bound. For the lower bound, the fabric is padded with imaginary links until it is even; an even
fabric carries whatever its tree does, and taking the padding out again loses no more than its capacity.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.analysis.parallel_links import ParallelLinks, bundles
from fabricdesign.analysis.tree_bisection import Pod, worst_bisection
from fabricdesign.model import LEAF, SERVER, SPINE, Bools, Fabric, Ints, take
from fabricdesign.model.columns import components, distinct_rows, greatest, rows_by, totals


@dataclass(frozen=True, eq=False)
class Bisection:
    """Islands are halved separately, and summed."""

    lower_gbps: int
    upper_gbps: int
    first_half: Bools
    """The witness: for each of the fabric's endpoints, its side."""
    cut: Ints
    """Rows of links that part the two halves. Their speeds add up to `upper_gbps`."""

    @property
    def exact(self) -> bool:
        return self.lower_gbps == self.upper_gbps


def bisection(fabric: Fabric) -> Bisection:
    links, uplinks, core_links = fabric.links, bundles(fabric, LEAF), bundles(fabric, SPINE)
    first_half = np.zeros(len(fabric.endpoints.plane), bool)
    lower_gbps, upper_gbps, cut = 0, 0, []
    for island, endpoints in enumerate(rows_by(fabric.endpoints.plane, fabric.total_planes)):
        host_rows = np.flatnonzero((fabric.link_tier == SERVER) & np.isin(links.endpoint, endpoints))
        tree = _Tree(
            fabric,
            host_rows,
            len(endpoints),
            *(take(b, fabric.plane[b.upper] == island) for b in (uplinks, core_links)),
        )
        tree_gbps, with_small_half = tree.worst_bisection()
        # The smaller half is its own leaves' GPUs first, then those with no link, then the other leaves'.
        rank = np.ones(len(first_half), np.int64)
        rank[links.endpoint[host_rows]] = np.where(with_small_half[links.b[host_rows]], 0, 2)
        first_half[endpoints[np.argsort(rank[endpoints], kind="stable")[: len(endpoints) // 2]]] = True
        flow_gbps, source_side = _max_flow(fabric, tree, first_half[links.endpoint[host_rows]])
        lower_gbps, upper_gbps = lower_gbps + tree.lower_bound(tree_gbps), upper_gbps + flow_gbps
        switch_rows = np.flatnonzero((fabric.link_tier != SERVER) & (fabric.plane[links.b] == island))
        cut.append(host_rows[first_half[links.endpoint[host_rows]] != source_side[links.b[host_rows]]])
        cut.append(switch_rows[source_side[links.a[switch_rows]] != source_side[links.b[switch_rows]]])
    return Bisection(lower_gbps, upper_gbps, first_half, np.sort(np.concatenate(cut)))


class _Tree:
    """One island. Arrays have an entry for each device, or each pod."""

    def __init__(
        self, fabric: Fabric, host_rows: Ints, gpus: int, uplinks: ParallelLinks, core_links: ParallelLinks
    ) -> None:
        self.host_rows, self.gpus, self.uplinks, self.core_links = host_rows, gpus, uplinks, core_links
        self.devices = len(fabric.devices)
        self.attached = np.bincount(fabric.links.b[host_rows], minlength=self.devices)
        # Where server links differ in speed, counting all as the slowest keeps the lower bound sound.
        self.host_gbps = int(fabric.links.speed_gbps[host_rows].min()) if len(host_rows) else 0
        # Pods are the connected parts of the leaf-spine links; a switch with none is a pod of its own.
        self.pod = np.arange(self.devices)
        if len(uplinks.lower):
            part = components(uplinks.lower, uplinks.upper)
            self.pod[uplinks.lower] = self.pod[uplinks.upper] = greatest(part, uplinks.upper, len(part))[part]

    def _solve(self, leaf_gbps: Ints, pod_gbps: Ints) -> tuple[int, Bools]:
        leaves = np.flatnonzero(self.attached)
        first, kind = distinct_rows(self.pod[leaves])
        members = [leaves[rows] for rows in rows_by(kind, len(first))]
        pods = [
            Pod(
                tuple(zip(self.attached[own].tolist(), leaf_gbps[own].tolist(), strict=True)),
                int(pod_gbps[self.pod[own[0]]]),
            )
            for own in members
        ]
        gbps, sides = worst_bisection(pods, self.gpus, self.host_gbps)
        with_small_half = np.zeros(self.devices, bool)
        with_small_half[np.concatenate([leaves[:0], *members])] = sides
        return gbps, with_small_half

    def worst_bisection(self) -> tuple[int, Bools]:
        leaf_gbps = totals(self.uplinks.lower, self.uplinks.gbps, self.devices)
        return self._solve(leaf_gbps, totals(self.pod[self.core_links.lower], self.core_links.gbps, self.devices))

    def lower_bound(self, tree_gbps: int) -> int:
        leaf_gbps, pod_gbps, padding_gbps = self._padded(self.uplinks, self.core_links)
        if not padding_gbps:
            return tree_gbps
        # One miscabled link makes one pair stand out; ignoring the surplus is cheaper than padding all others to it.
        clipped = self._padded(_clipped(self.uplinks), _clipped(self.core_links))
        return max(
            0, *(self._solve(*tree)[0] - padding for *tree, padding in ((leaf_gbps, pod_gbps, padding_gbps), clipped))
        )

    def _padded(self, uplinks: ParallelLinks, core_links: ParallelLinks) -> tuple[Ints, Ints, int]:
        """The uplink of each leaf and each pod in the even fabric, and the capacity added to get there."""
        count, pod = self.devices, self.pod
        spines = np.bincount(pod[np.unique(uplinks.upper)], minlength=count)
        leaf_gbps = spines[pod] * greatest(uplinks.lower, uplinks.gbps, count)
        # A spine with no leaf carries nothing on an up-down path.
        core_links = take(core_links, spines[pod[core_links.lower]] > 0)
        first, pair = distinct_rows(pod[core_links.lower], core_links.upper)
        to_one_core = greatest(pod[core_links.lower[first]], totals(pair, core_links.gbps, len(first)), count)
        from_one_spine = greatest(pod, totals(core_links.lower, core_links.gbps, count), count)
        pod_gbps = np.maximum(spines * from_one_spine, len(np.unique(core_links.upper)) * to_one_core)
        return leaf_gbps, pod_gbps, int(leaf_gbps.sum() - uplinks.gbps.sum() + pod_gbps.sum() - core_links.gbps.sum())


def _clipped(pairs: ParallelLinks) -> ParallelLinks:
    if not len(pairs.gbps):
        return pairs
    return replace(pairs, gbps=np.minimum(pairs.gbps, np.sort(pairs.gbps)[len(pairs.gbps) // 2]))


def _max_flow(fabric: Fabric, tree: _Tree, sends: Bools) -> tuple[int, Bools]:
    """From the GPUs whose link `sends` to the others; and which devices lie on the senders' side of the least cut."""
    from ortools.graph.python.max_flow import SimpleMaxFlow

    source, sink, flow = tree.devices, tree.devices + 1, SimpleMaxFlow()
    leaf, gbps = fabric.links.b[tree.host_rows], fabric.links.speed_gbps[tree.host_rows]
    leaves = np.unique(leaf)
    sent, received = (totals(leaf[rows], gbps[rows], tree.devices)[leaves] for rows in (sends, ~sends))
    arcs = [(np.full(len(leaves), source), leaves, sent), (leaves, np.full(len(leaves), sink), received)]
    for pairs in (tree.uplinks, tree.core_links):
        arcs += [(pairs.lower, pairs.upper, pairs.gbps), (pairs.upper, pairs.lower, pairs.gbps)]
    flow.add_arc_with_capacity(source, sink, 0)  # Both must exist, even where no GPU has a link.
    tails, heads, capacities = (np.concatenate(column) for column in zip(*arcs, strict=True))
    flow.add_arcs_with_capacity(tails.astype(np.int32), heads.astype(np.int32), capacities)
    if (status := flow.solve(source, sink)) != flow.OPTIMAL:
        raise RuntimeError(f"max-flow ended {status}")
    source_side = np.zeros(sink + 1, bool)
    source_side[flow.get_source_side_min_cut()] = True
    return int(flow.optimal_flow()), source_side
