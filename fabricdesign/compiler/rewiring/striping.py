"""Decides how many links join each two switches of a pod, or of a core group, so that the fewest are unplugged.

Each switch keeps within its ratio, and a cage faces up or down, never both. Under even striping a leaf has equally many
links to every spine of its pod, and pods have equally many spines. Under uneven striping, a leaf's share is the uplinks
that it needs, divided by the spines of its pod:

1. Its links to each spine end between their present number and the share, rounded either way.
2. A leaf that gains uplinks, as a new one does, has at least the share rounded down to each spine.
3. Every leaf links to the first `min_spines` spines of its pod, so any two leaves have that many in common.

Rules 1 and 2 hold for spines and cores too, both for each spine and for each pod as a whole. Where the standing links
fill whole cages, links are counted in cages, unless that would take another switch.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.enums import Striping
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import ordinals, ranges
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """Some lower switches and the upper ones that they share. Matrices have a row for each lower switch."""

    standing: Ints
    """How many links join each two switches today."""
    needed: Ints
    """The uplinks that each lower switch needs for its ratio."""
    most: Ints
    """The uplinks that each lower switch has ports for, unusable ones included."""
    unusable_uplinks: Ints
    ports: Ints
    """The downlinks that each upper switch has ports for, unusable ones included."""
    unusable_ports: Ints
    pod: Ints
    """Spines of one pod have the same number here, from 0. Each leaf has a number of its own."""
    shared_uppers: int
    """Under uneven striping, the lower switches of `reaches_shared` all link to this many of the first upper ones."""
    reaches_shared: Bools
    cage_ports: int
    """How many parallel links fill whole cages at both ends."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Stripe:
    """The links of a layer, as counts."""

    links: Ints
    splits_cages: bool
    """Whether links that stand in whole cages had to be moved one by one."""


def stripe(layer: Layer, striping: Striping) -> Stripe | None:
    """Find the link counts that keep the most standing links, in whole cages if that can be done; None if none fit."""
    if (layer.needed > layer.most).any() or layer.needed.sum() > layer.ports.sum():
        return None
    stands = bool(layer.standing.any())
    stands_in_cages = stands and layer.cage_ports > 1 and not (layer.standing % layer.cage_ports).any()
    solve = _even_links if striping == Striping.EVEN else _uneven_links
    if stands_in_cages:
        cages = solve(_in_cages(layer))
        if cages is not None:
            return Stripe(links=cages * layer.cage_ports, splits_cages=False)
    links = solve(layer)
    if links is None:
        return None
    return Stripe(links=links, splits_cages=stands_in_cages)


def ceil_each(counts: Ints, divisor: int) -> Ints:
    """Divide each count, and round up."""
    return -(-counts // divisor)


def _in_cages(layer: Layer) -> Layer:
    """Give the same layer, counted in cages."""
    ports = layer.cage_ports
    return replace(
        layer,
        standing=layer.standing // ports,
        needed=ceil_each(layer.needed, ports),
        most=layer.most // ports,
        unusable_uplinks=ceil_each(layer.unusable_uplinks, ports),
        ports=layer.ports // ports,
        unusable_ports=ceil_each(layer.unusable_ports, ports),
        cage_ports=1,
    )


def _even_links(layer: Layer) -> Ints | None:
    """Give each lower switch equally many links to every upper one.

    Each gets what it needs, and then the ports that are left go where they keep the most standing links. Every step
    takes one port of every upper switch and keeps no more than the step before it, so this is optimal.
    """
    uppers = len(layer.ports)
    parallel = ceil_each(layer.needed, uppers)
    most_parallel = layer.most // uppers
    spare_ports = int(layer.ports.min() - parallel.sum())
    if spare_ports < 0 or (parallel > most_parallel).any():
        return None
    steps = np.maximum(0, np.minimum(most_parallel, layer.standing.max(axis=1)) - parallel)
    lower_of_step = np.repeat(np.arange(len(parallel)), steps)
    links_after_step = ranges(parallel + 1, steps)
    kept_by_step = (layer.standing[lower_of_step] >= links_after_step[:, None]).sum(axis=1)
    best_steps = np.lexsort((links_after_step, -kept_by_step))[:spare_ports]
    parallel = parallel + np.bincount(lower_of_step[best_steps], minlength=len(parallel))
    return np.repeat(parallel[:, None], uppers, axis=1)


def _uneven_links(layer: Layer) -> Ints | None:
    """Keep every count between where it stands and its even share, and among such counts unplug the fewest links."""
    shared = min(layer.shared_uppers, len(layer.ports))
    if (layer.most[layer.reaches_shared] < shared).any():
        return None
    needed = np.minimum(layer.needed, layer.most - layer.unusable_uplinks)
    needed = np.maximum(needed, np.where(layer.reaches_shared, shared, 1))
    fewest, most = _count_limits(layer.standing, needed)
    fewest[layer.reaches_shared, :shared] = np.maximum(1, fewest[layer.reaches_shared, :shared])
    forced = fewest.sum(axis=0)
    if (forced > layer.ports).any() or (fewest.sum(axis=1) > layer.most).any():
        return None
    # A link that the rule forces onto an unusable port is lost, as in an even fabric, and the review reports that.
    ports = np.maximum(layer.ports - layer.unusable_ports, forced)
    return _cheapest_counts(replace(layer, needed=needed, ports=ports), fewest, most)


def _count_limits(standing: Ints, needed: Ints) -> tuple[Ints, Ints]:
    """Give the fewest and the most links for each pair. A row that gains uplinks gets at least its share of each."""
    uppers = standing.shape[1]
    share_rounded_down = (needed // uppers)[:, None]
    share_rounded_up = ceil_each(needed, uppers)[:, None]
    gains = (needed > standing.sum(axis=1))[:, None]
    fewest = np.where(gains, share_rounded_down, np.minimum(standing, share_rounded_down))
    return fewest, np.maximum(standing, share_rounded_up)


def _sum_by_pod(pod: Ints, values: Ints) -> Ints:
    sums = np.zeros((int(pod.max()) + 1, *values.shape[1:]), np.int64)
    np.add.at(sums, pod, values)
    return sums


def _cheapest_counts(layer: Layer, fewest: Ints, most: Ints) -> Ints | None:
    """Solve a min-cost flow in which links flow from lower switches, through their pod's share, to upper switches.

    The nth link of a pair costs n, which evens the counts out. A standing link earns more than all of that together.
    """
    lowers, uppers = layer.standing.shape
    pod_fewest, pod_most = _count_limits(_sum_by_pod(layer.pod, layer.standing), _sum_by_pod(layer.pod, layer.needed))
    pod_most = np.maximum(pod_most, _sum_by_pod(layer.pod, fewest))

    # The nodes are the lower switches, the upper ones, each pod's share of each upper one, and a root.
    lower_nodes = np.arange(lowers)
    upper_nodes = lowers + np.arange(uppers)
    share_nodes = lowers + uppers + np.arange(pod_most.size).reshape(pod_most.shape)
    root = lowers + uppers + pod_most.size
    pair_tail = np.repeat(lower_nodes, uppers)
    pair_head = share_nodes[layer.pod].ravel()

    # A pair has an arc for each link that it may have beyond its fewest.
    pair_of_arc = np.repeat(np.arange(most.size), (most - fewest).ravel())
    nth_link = fewest.ravel()[pair_of_arc] + ordinals(pair_of_arc) + 1
    stands = nth_link <= layer.standing.ravel()[pair_of_arc]
    reward = int(most.max()) * (root + 1)

    flow = _Circulation(root + 1)
    flow.add_arcs(pair_tail[pair_of_arc], pair_head[pair_of_arc], 0, 1, cost=nth_link - reward * stands)
    flow.add_arcs(pair_tail, pair_head, fewest.ravel(), fewest.ravel())
    flow.add_arcs(root, lower_nodes, layer.needed, np.maximum(layer.needed, layer.most))
    flow.add_arcs(share_nodes.ravel(), np.tile(upper_nodes, len(pod_most)), pod_fewest.ravel(), pod_most.ravel())
    flow.add_arcs(upper_nodes, root, 0, layer.ports)
    flows = flow.solve(first_arcs=len(pair_of_arc))
    if flows is None:
        return None
    return fewest + np.bincount(pair_of_arc[flows > 0], minlength=most.size).reshape(most.shape)


class _Circulation:
    """A min-cost flow with no source or sink, whose arcs have a least flow as well as a most."""

    def __init__(self, nodes: int) -> None:
        from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

        self._flow = SimpleMinCostFlow()
        self._supplies = np.zeros(nodes, np.int64)

    def add_arcs(
        self, tail: Ints | int, head: Ints | int, least: Ints | int, most: Ints | int, cost: Ints | int = 0
    ) -> None:
        """Add arcs. The least flow is sent at once, so the solver sees only the rest."""
        tail, head, least, most, cost = np.broadcast_arrays(tail, head, least, most, cost)
        np.subtract.at(self._supplies, tail, least)
        np.add.at(self._supplies, head, least)
        self._flow.add_arcs_with_capacity_and_unit_cost(tail, head, most - least, cost)

    def solve(self, first_arcs: int) -> Ints | None:
        """Give the flow beyond the least on each of the first arcs, or None if there is no such circulation."""
        self._flow.set_nodes_supplies(np.arange(len(self._supplies)), self._supplies)
        status = self._flow.solve()
        if status == self._flow.INFEASIBLE:
            return None
        if status != self._flow.OPTIMAL:
            raise RuntimeError(f"min-cost flow ended {status}")
        return np.asarray(self._flow.flows(np.arange(first_arcs)), np.int64)
