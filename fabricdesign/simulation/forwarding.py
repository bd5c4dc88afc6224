"""Takes traffic through the next-hop tables a switch at a time, either flow by flow or as a fluid."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.routes import NO_ROUTE, NextHops, Routes
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import CORE, SERVER, SPINE, Fabric, Floats, Ints
from fabricdesign.model.columns import distinct_rows, ordinals, rows_by
from fabricdesign.simulation.fair_rates import UNUSED

_HASH_RANGE = 2**30


def leaf_distance(routes: Routes, source_leaf: Ints, last_leaf: Ints) -> Ints:
    """Count the links between pairs of leaves. The result is `NO_ROUTE` where there is none, or either leaf is -1."""
    distance = np.full(len(source_leaf), NO_ROUTE)
    linked = np.flatnonzero((source_leaf >= 0) & (last_leaf >= 0))
    for leaf_class, rows in enumerate(rows_by(routes.class_of[last_leaf[linked]], len(routes.leaf_classes))):
        if len(rows):
            pairs = linked[rows]
            distance[pairs] = routes.distance(leaf_class)[source_leaf[pairs]]
    same_leaf = (source_leaf == last_leaf) & (last_leaf >= 0)
    return np.where(same_leaf, 0, distance)


def hop_weights(routes: Routes, table: NextHops) -> Floats:
    """Count the paths onward from each of the table's hops, which is what cumulative link bandwidth tells BGP."""
    return routes.paths_onward(table)[routes.receiver[table.hop]].astype(float)


def forward(
    routes: Routes, first_link: Ints, last_link: Ints, mode: LoadBalancing, random: np.random.Generator
) -> Ints:
    """Route flows between these server links, and return their hops, with a column for each flow.

    Every flow must have a route. At each switch a flow has a selector, a number that picks among the next hops as a
    hash does; the modes differ in where that number comes from.
    """
    links = routes.fabric.links
    switch = links.b[first_link]
    last_leaf = links.b[last_link]
    by_destination = None
    if mode == LoadBalancing.DESTINATION:
        by_destination = _DestinationRouting(routes, last_link)

    steps = [first_link]
    while len(moving := np.flatnonzero(switch != last_leaf)):
        if mode == LoadBalancing.FLOWLET:
            moving = random.permutation(moving)
            selectors = _round_robin(routes.fabric, switch[moving], last_leaf[moving], random)
        else:
            selectors = random.integers(_HASH_RANGE, size=len(moving))
        step = np.full(len(switch), UNUSED)
        for leaf_class, rows in enumerate(rows_by(routes.class_of[last_leaf[moving]], len(routes.leaf_classes))):
            if not len(rows):
                continue
            flows = moving[rows]
            table = routes.table(leaf_class)
            if by_destination:
                step[flows] = by_destination.next_hops(table, flows, switch[flows], last_leaf[flows])
            else:
                weighted = mode == LoadBalancing.WEIGHTED
                step[flows] = _select_hops(routes, table, switch[flows], last_leaf[flows], selectors[rows], weighted)
        switch[moving] = routes.receiver[step[moving]]
        steps.append(step)
    return np.array([*steps, last_link + len(links)])


def _select_hops(
    routes: Routes, table: NextHops, switch: Ints, last_leaf: Ints, selectors: Ints, weighted: bool
) -> Ints:
    """Pick each flow's next hop at its switch, by its selector."""
    hop = np.zeros(len(switch), np.int64)
    is_far = table.distance[switch] > 1
    in_table = np.flatnonzero(is_far)
    start = table.start[switch[in_table]]
    count = table.count[switch[in_table]]
    if weighted:
        # Each hop owns a stretch of a line, as long as its weight. The selector is a point in its switch's stretches.
        weight_before = np.append(0, np.cumsum(hop_weights(routes, table)))
        switch_weight = weight_before[start + count] - weight_before[start]
        point = weight_before[start] + selectors[in_table] % switch_weight
        hop[in_table] = table.hop[np.searchsorted(weight_before, point, side="right") - 1]
    else:
        hop[in_table] = table.hop[start + selectors[in_table] % count]

    at_last_spine = np.flatnonzero(~is_far)
    parallel = routes.parallel_hops(switch[at_last_spine], last_leaf[at_last_spine])
    hop[at_last_spine] = routes.hop_at[parallel.start + selectors[at_last_spine] % parallel.width]
    return hop


def _round_robin(fabric: Fabric, switch: Ints, last_leaf: Ints, random: np.random.Generator) -> Ints:
    """Make selectors by which each switch deals out the flows of an ECMP group in turn, blind to the links beyond."""
    down_to_leaf = (fabric.tier[switch] == SPINE) & (fabric.pod[switch] == fabric.pod[last_leaf])
    down_to_pod = fabric.tier[switch] == CORE
    # All flows going up share a switch's one group of uplinks.
    direction = np.where(down_to_leaf, last_leaf, np.where(down_to_pod, fabric.pod[last_leaf], -1))
    first, ecmp_group = distinct_rows(switch, direction)
    group_offset = random.integers(_HASH_RANGE, size=len(first))
    return ordinals(ecmp_group) + group_offset[ecmp_group]


class _DestinationRouting:
    """D-mod-k, the static routing of an InfiniBand fat tree.

    A destination's number picks a leaf's uplink, and what is left of the number picks a spine's. The way down mirrors
    the way up, so that in an evenly striped fabric each destination has one way down, whoever sends.
    """

    def __init__(self, routes: Routes, last_link: Ints) -> None:
        fabric = routes.fabric
        lower = fabric.links.a
        self._routes = routes
        self._upward_selector = _destination_numbers(fabric)[last_link]
        # This has a row for each tier and a column for each flow.
        self._downward_selector = np.zeros((CORE + 1, len(last_link)), np.int64)

        # Number each link among those from its upper switch down to the same leaf or pod.
        leaf_or_pod = np.where(fabric.link_tier == SPINE, fabric.pod[lower], lower)
        ecmp_group = distinct_rows(fabric.links.b, leaf_or_pod)[1]
        order = np.argsort(lower, kind="stable")
        self._downlink_number = np.zeros(len(lower), np.int64)
        self._downlink_number[order] = ordinals(ecmp_group[order])

    def next_hops(self, table: NextHops, flows: Ints, switch: Ints, last_leaf: Ints) -> Ints:
        """Pick the next hop of each of these flows, and remember it for the flow's later steps."""
        routes = self._routes
        in_table = table.distance[switch] > 1
        rises = np.zeros(len(flows), bool)
        rises[in_table] = routes.rises(table.hop[table.start[switch[in_table]]])
        downward_selector = self._downward_selector[routes.fabric.tier[switch], flows]
        selectors = np.where(rises, self._upward_selector[flows], downward_selector)
        hops = _select_hops(routes, table, switch, last_leaf, selectors, weighted=False)
        went_up = routes.rises(hops)
        self._remember_uplinks(table, flows[went_up], hops[went_up])
        return hops

    def _remember_uplinks(self, table: NextHops, flows: Ints, hops: Ints) -> None:
        routes = self._routes
        sender = routes.sender[hops]
        receiver = routes.receiver[hops]
        # Only the choice of neighbor is used up: destinations that took parallel links to it must still differ there.
        selector = self._upward_selector[flows]
        parallel = routes.parallel_hops(sender, receiver).width
        self._upward_selector[flows] = selector // table.count[sender] * parallel + selector % parallel
        self._downward_selector[routes.fabric.tier[receiver], flows] = self._downlink_number[hops]


def _destination_numbers(fabric: Fabric) -> Ints:
    """Number the server links of each plane, counting a leaf's ports in a row as a fat-tree routing engine does."""
    rows = np.flatnonzero(fabric.link_tier == SERVER)
    rows = rows[np.argsort(fabric.links.b[rows], kind="stable")]
    number = np.zeros(len(fabric.links), np.int64)
    number[rows] = ordinals(fabric.plane[fabric.links.b[rows]])
    return number


class LeafDemand(NamedTuple):
    """The traffic toward one equivalence class of leaves. Both arrays have an entry for each device."""

    sent: Floats
    """What each leaf sends to other leaves that are of the class."""
    received: Floats
    """What each leaf of the class receives from other leaves."""


def fluid_loads(routes: Routes, demand_toward: Callable[[int], LeafDemand], weighted: bool) -> Floats:
    """Return the load on each hop between switches, with so many flows that each switch splits them exactly.

    The leaves of a class are taken to get their traffic over the same mix of spines.
    """
    load = np.zeros(len(routes.sender))
    for leaf_class in range(len(routes.leaf_classes)):
        demand = demand_toward(leaf_class)
        if not demand.received.any():
            continue
        table = routes.table(leaf_class)
        sender = routes.sender[table.hop]
        receiver = routes.receiver[table.hop]
        weight = hop_weights(routes, table) if weighted else np.ones(len(sender))
        share = weight / np.bincount(sender, weight)[sender]

        # Starting with the farthest, each switch passes on what it holds.
        held = demand.sent
        for distance in range(int(table.distance.max()), 1, -1):
            rows = table.distance[sender] == distance
            carried = held[sender[rows]] * share[rows]
            load[table.hop[rows]] += carried
            held = held + np.bincount(receiver[rows], carried, routes.device_count)

        last_hops = routes.last_hops(table)
        spine = routes.sender[last_hops]
        leaf = routes.receiver[last_hops]
        spine_to_leaf = held[spine] * demand.received[leaf] / demand.received.sum()
        load[last_hops] += spine_to_leaf / routes.parallel_hops(spine, leaf).width
    return load
