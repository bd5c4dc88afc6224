"""Sorts, counts and groups devices, with results that the order of the input's rows can't change."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from fabricdesign.model.discovered import ObservedLink

T = TypeVar("T", int, str)
Neighbors = Mapping[str, Counter[str]]
"""For each device, how many links it has to each other one."""
NameOrder = tuple[tuple[str, ...], str]
_PADDED_DIGITS = 20


@lru_cache(maxsize=2**16)
def natural_order(name: str) -> NameOrder:
    """Return a sort key that puts port 2 before port 10."""
    pieces = re.split(r"(\d+)", name.lower())
    padded = tuple(piece.zfill(_PADDED_DIGITS) if piece.isdigit() else piece for piece in pieces)
    return padded, name


def link_order(link: ObservedLink) -> tuple[NameOrder, ...]:
    """Return a sort key that orders links by the names at end `a`, and then by those at end `b`."""
    return (
        natural_order(link.a.device),
        natural_order(link.a.port),
        natural_order(link.b.device),
        natural_order(link.b.port),
    )


def commonest(values: Iterable[T]) -> T:
    """Return the most frequent value. The greatest wins a tie, since links go missing more often than they appear."""
    _, value = max((count, value) for value, count in Counter(values).items())
    return value


def neighbors_of(links: Iterable[ObservedLink]) -> defaultdict[str, Counter[str]]:
    neighbors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for link in links:
        neighbors[link.a.device][link.b.device] += 1
        neighbors[link.b.device][link.a.device] += 1
    return neighbors


def connected_components(devices: Iterable[str], pairs: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Give each device the number of its connected component. Those of `devices` are numbered by their first names."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(sorted(devices, key=natural_order))
    graph.add_edges_from(pairs)
    return {device: number for number, members in enumerate(nx.connected_components(graph)) for device in members}
