"""Takes each flow through the next-hop tables, a switch at a time."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.routes import NextHops, Routes
from fabricdesign.model import CORE, SERVER, SPINE, Fabric, Floats, Ints
from fabricdesign.model.columns import distinct_rows, ordinals, rows_by
from fabricdesign.simulation.fair_rates import UNUSED


def leaf_distance(routes: Routes, source_leaf: Ints, last_leaf: Ints) -> Ints:
    """In links; negative where there is no route, or where either leaf is -1."""
    distance, linked = np.full(len(source_leaf), -1), np.flatnonzero((source_leaf >= 0) & (last_leaf >= 0))
    for number, rows in enumerate(rows_by(routes.table_of[last_leaf[linked]], len(routes.twins))):
        if len(rows):
            distance[linked[rows]] = routes.distance(number)[source_leaf[linked[rows]]]
    return np.where((source_leaf == last_leaf) & (last_leaf >= 0), 0, distance)


def hop_weights(routes: Routes, table: NextHops) -> Floats:
    """For each of the table's hops, the paths onward from it: what cumulative link bandwidth tells a BGP speaker."""
    sender, receiver = routes.sender[table.hop], routes.receiver[table.hop]
    onward, near = np.zeros(routes.devices), np.flatnonzero(table.distance == 1)
    onward[near] = routes.parallel(near, np.full(len(near), table.leaves[0]))[1]
    for distance in range(2, int(table.distance.max()) + 1):
        rows = table.distance[sender] == distance
        onward += np.bincount(sender[rows], onward[receiver[rows]], routes.devices)
    return onward[receiver]


def _port_numbers(fabric: Fabric) -> Ints:
    """For each server link, its place in its island, counting a leaf's ports in a row as a fat-tree engine does."""
    number, rows = np.zeros(len(fabric.links), np.int64), np.flatnonzero(fabric.link_tier == SERVER)
    rows = rows[np.argsort(fabric.links.b[rows], kind="stable")]
    number[rows] = ordinals(fabric.plane[fabric.links.b[rows]])
    return number


class _ByDestination:
    """D-mod-k. A destination's number picks a leaf's uplink, and what is left of it a spine's. The way down mirrors
    the way up, so that in an even fabric each destination has one way down, whoever sends."""

    def __init__(self, routes: Routes, last_link: Ints) -> None:
        fabric, lower = routes.fabric, routes.fabric.links.a
        self._routes, self._number = routes, _port_numbers(fabric)[last_link]
        self._way_down = np.zeros((CORE + 1, len(last_link)), np.int64)
        order, self._place = np.argsort(lower, kind="stable"), np.zeros(len(lower), np.int64)
        below = np.where(fabric.link_tier == SPINE, fabric.pod[lower], lower)
        self._place[order] = ordinals(distinct_rows(fabric.links.b, below)[1][order])

    def draws(self, table: NextHops, flows: Ints, at: Ints) -> Ints:
        rises = table.distance[at] > 1
        rises[rises] = self._routes.rises(table.hop[table.start[at[rises]]])
        return np.where(rises, self._number[flows], self._way_down[self._routes.fabric.tier[at], flows])

    def took(self, table: NextHops, flows: Ints, hops: Ints) -> None:
        routes = self._routes
        flows, hops = flows[routes.rises(hops)], hops[routes.rises(hops)]
        number, parallel = self._number[flows], routes.parallel(routes.sender[hops], routes.receiver[hops])[1]
        self._number[flows] = number // table.count[routes.sender[hops]] * parallel + number % parallel
        self._way_down[routes.fabric.tier[routes.receiver[hops]], flows] = self._place[hops]


def forward(routes: Routes, first_link: Ints, last_link: Ints, mode: str, random: np.random.Generator) -> Ints:
    """The hops of flows that all have a route, a column for each."""
    links, steps = routes.fabric.links, [first_link]
    at, goal = links.b[first_link], links.b[last_link]
    fixed = _ByDestination(routes, last_link) if mode == "destination" else None
    while len(moving := np.flatnonzero(at != goal)):
        if mode == "flowlet":
            moving = random.permutation(moving)
            draws = _turns(routes.fabric, at[moving], goal[moving], random)
        else:
            draws = random.integers(2**30, size=len(moving))
        step = np.full(len(at), UNUSED)
        for number, rows in enumerate(rows_by(routes.table_of[goal[moving]], len(routes.twins))):
            if len(flows := moving[rows]):
                table = routes.table(number)
                own_draws = fixed.draws(table, flows, at[flows]) if fixed else draws[rows]
                step[flows] = _next_hops(routes, table, at[flows], goal[flows], own_draws, mode == "weighted")
                if fixed:
                    fixed.took(table, flows, step[flows])
        at[moving] = routes.receiver[step[moving]]
        steps.append(step)
    return np.array([*steps, last_link + len(links)])


def _turns(fabric: Fabric, at: Ints, goal: Ints, random: np.random.Generator) -> Ints:
    """Each switch deals out in turn the flows that go the same way, knowing nothing of the links beyond its own."""
    to_leaf = (fabric.tier[at] == SPINE) & (fabric.pod[at] == fabric.pod[goal])
    first, way = distinct_rows(at, np.select([to_leaf, fabric.tier[at] == CORE], [goal, fabric.pod[goal]], -1))
    return ordinals(way) + random.integers(2**30, size=len(first))[way]


def _next_hops(routes: Routes, table: NextHops, at: Ints, goal: Ints, draws: Ints, weighted: bool) -> Ints:
    hop, far = np.zeros(len(at), np.int64), table.distance[at] > 1
    start, count = table.start[at[far]], table.count[at[far]]
    if weighted:
        before = np.append(0, np.cumsum(hop_weights(routes, table)))
        point = before[start] + draws[far] % (before[start + count] - before[start])
        hop[far] = table.hop[np.searchsorted(before, point, side="right") - 1]
    else:
        hop[far] = table.hop[start + draws[far] % count]
    start, count = routes.parallel(at[~far], goal[~far])
    hop[~far] = routes.nth(start + draws[~far] % count)
    return hop
