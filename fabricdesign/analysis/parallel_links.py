"""The switch graph, with parallel links merged."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fabricdesign.model import Fabric, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, totals


@dataclass(frozen=True, eq=False)
class ParallelLinks(ColumnTable):
    """A row for each pair of neighbors, sorted by `lower`, then `upper`."""

    lower: Ints
    upper: Ints
    links: Ints
    gbps: Ints


@lru_cache(maxsize=4)
def bundles(fabric: Fabric, lower_tier: int) -> ParallelLinks:
    rows = fabric.link_tier == lower_tier
    lower, upper = fabric.links.a[rows], fabric.links.b[rows]
    first, pair = distinct_rows(lower, upper)
    count = np.bincount(pair, minlength=len(first))
    return ParallelLinks(lower[first], upper[first], count, totals(pair, fabric.links.speed_gbps[rows], len(first)))


def twins(leaves: Ints, uplinks: ParallelLinks, mark: Ints | None = None) -> list[list[int]]:
    """Sets of leaves with the same links to the same spines, and the same mark. Swapping two changes nothing."""
    starts, ends = np.searchsorted(uplinks.lower, leaves), np.searchsorted(uplinks.lower, leaves, side="right")
    rows = np.column_stack([uplinks.upper, uplinks.links, uplinks.gbps])
    kinds: dict[tuple[bytes, int], list[int]] = {}
    for leaf, start, end in zip(leaves.tolist(), starts, ends, strict=True):
        kinds.setdefault((rows[start:end].tobytes(), 0 if mark is None else int(mark[leaf])), []).append(leaf)
    return list(kinds.values())
