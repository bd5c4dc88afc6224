"""Counting and grouping, in an order that the order of the rows can't change."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from fabricdesign.model.discovered import ObservedLink

T = TypeVar("T", int, str)
Neighbors = Mapping[str, Counter[str]]
"""For each device, its links to each other one."""


@lru_cache(maxsize=2**16)
def natural(name: str) -> tuple[tuple[str, ...], str]:
    """Sorts port 2 before port 10."""
    return tuple(part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())), name


def commonest(values: Iterable[T]) -> T:
    """The greatest, in a tie: links go missing more often than they appear."""
    return max((count, value) for value, count in Counter(values).items())[1]


def neighbors_of(links: Iterable[ObservedLink]) -> defaultdict[str, Counter[str]]:
    neighbors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for link in links:
        neighbors[link.a.device][link.b.device] += 1
        neighbors[link.b.device][link.a.device] += 1
    return neighbors


def parts(devices: Iterable[str], pairs: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Numbers the connected parts, by their first names."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(sorted(devices, key=natural))
    graph.add_edges_from(pairs)
    return {device: number for number, part in enumerate(nx.connected_components(graph)) for device in part}
