"""Searches for a PFC deadlock, which needs a cycle of links that each wait for buffer room in the next.

The turns are taken from the next-hop tables. Where no switch sends up what came down to it, tiers rise and then fall
along every chain of waiting, and so none can close. Otherwise the whole dependency graph is built and searched.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.analysis.routes import NextHops, Routes
from fabricdesign.model import Ints


def deadlock_cycle(routes: Routes) -> tuple[str, ...]:
    """Name the switches around one cycle. An empty result proves there is none. Parallel links count as one buffer."""
    if not any(_has_valley(routes, table) for table in routes):
        return ()
    edges = [edges for table in routes for edges in _dependencies(routes, table)]
    tail, head = np.concatenate(edges, axis=1)
    links = [node for node in find_cycle(tail, head) if node >= 0]
    return tuple(routes.fabric.names[link // routes.device_count] for link in links)


def _has_valley(routes: Routes, table: NextHops) -> bool:
    """Tell whether some switch receives this table's traffic from above and sends it up again."""
    rises = routes.rises(table.hop)
    sends_up = np.zeros(routes.device_count, bool)
    sends_up[routes.sender[table.hop[rises]]] = True
    receives_from_above = routes.receiver[table.hop[~rises]]
    return bool(sends_up[receives_from_above].any())


def _hops_in_use(routes: Routes, table: NextHops) -> Ints:
    """List the table's hops that traffic from some leaf with servers takes."""
    sender = routes.sender[table.hop]
    receiver = routes.receiver[table.hop]
    reached = routes.class_of >= 0
    for distance in range(int(table.distance.max()), 1, -1):
        taken = reached[sender] & (table.distance[sender] == distance)
        reached[receiver[taken]] = True
    return table.hop[reached[sender]]


def _dependencies(routes: Routes, table: NextHops) -> Iterator[Ints]:
    """Yield the edges that one table adds to the dependency graph, as arrays with a row of tails and a row of heads.

    A link's node is the number of its pair of switches. Joining every link into a switch to every link out of it would
    take too many edges, so each destination has a negative node at each switch, which they all pass through.
    """

    def turn_node(destination: int, switch: Ints) -> Ints:
        return -1 - (destination * routes.device_count + switch)

    links = np.unique(routes.pair_number(routes.sender, routes.receiver)[_hops_in_use(routes, table)])
    sender, receiver = np.divmod(links, routes.device_count)
    reaches_last_spine = table.distance[receiver] == 1

    # Up to the last spine, the leaves of a class share their routes, so the first stands for all.
    first_leaf = int(table.destinations[0])
    yield np.array([turn_node(first_leaf, sender), links])
    yield np.array([links[~reaches_last_spine], turn_node(first_leaf, receiver[~reaches_last_spine])])
    for leaf in table.destinations.tolist():
        # A leaf sends nothing to itself; counting that would make a U-turn of every uplink.
        arriving = reaches_last_spine & (sender != leaf)
        spines = np.unique(receiver[arriving])
        yield np.array([links[arriving], turn_node(leaf, receiver[arriving])])
        yield np.array([turn_node(leaf, spines), routes.pair_number(spines, leaf)])


def find_cycle(tail: Ints, head: Ints) -> list[int]:
    """List the nodes of one cycle in the directed graph with these edges, or nothing if it has no cycle."""
    nodes, renumbered = np.unique([tail, head], return_inverse=True)
    tail, head = renumbered.reshape(2, -1)
    # Nodes that lead nowhere are on no cycle. Once all such are peeled off, any walk must come round.
    while True:
        leads_on = np.bincount(tail, minlength=len(nodes))[head] > 0
        if leads_on.all():
            break
        tail = tail[leads_on]
        head = head[leads_on]
    if not len(tail):
        return []

    import networkx as nx

    first_edge = np.unique(tail, return_index=True)[1]
    walk = nx.DiGraph(zip(tail[first_edge].tolist(), head[first_edge].tolist(), strict=True))
    return [int(nodes[edge[0]]) for edge in nx.find_cycle(walk)]
