"""The switch graph with parallel links merged, and the leaves that it can't tell apart."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from fabricdesign.model import LEAF, SERVER, SPINE, Fabric, Ints
from fabricdesign.model.columns import ColumnTable, components, distinct_indexes, distinct_rows, greatest, totals
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class ParallelLinks(ColumnTable):
    """A table with a row for each pair of neighboring switches, sorted by `lower` and then by `upper`."""

    lower: Ints
    upper: Ints
    links: Ints
    """The number of links between the two switches."""
    gbps: Ints
    """The capacity of those links together."""


@lru_cache(maxsize=4)
def parallel_links(fabric: Fabric, lower_tier: int) -> ParallelLinks:
    """Merge the links between one tier and the next that join the same two switches."""
    in_tier = fabric.link_tier == lower_tier
    lower = fabric.links.a[in_tier]
    upper = fabric.links.b[in_tier]
    first, pair = distinct_rows(lower, upper)
    return ParallelLinks(
        lower=lower[first],
        upper=upper[first],
        links=np.bincount(pair, minlength=len(first)),
        gbps=totals(pair, fabric.links.speed_gbps[in_tier], len(first)),
    )


def is_evenly_striped(fabric: Fabric) -> bool:
    """Tell whether each leaf has equal capacity to all spines of its pod, and each spine to all cores of its group."""
    device_count = len(fabric.devices)
    for tier in (LEAF, SPINE):
        pairs = parallel_links(fabric, tier)
        if not len(pairs.lower):
            continue
        group = components(pairs.lower, pairs.upper)
        switches_above = np.bincount(group[distinct_rows(pairs.upper)[0]])[group]
        even_gbps = switches_above * greatest(pairs.lower, pairs.gbps, device_count)[pairs.lower]
        if (totals(pairs.lower, pairs.gbps, device_count)[pairs.lower] < even_gbps).any():
            return False
    return True


def leaves_with_servers(fabric: Fabric) -> Ints:
    """List the leaves that have at least one server link, in ascending order."""
    return distinct_indexes(fabric.links.b[fabric.link_tier == SERVER])


def equivalent_leaves(leaves: Ints, uplinks: ParallelLinks, label: Ints | None = None) -> list[list[int]]:
    """Sort leaves into equivalence classes, whose members have the same links to the same spines.

    Swapping two members changes nothing, so one can stand for its class. `label` has an entry for each device, and
    keeps leaves with different entries apart.
    """
    starts = np.searchsorted(uplinks.lower, leaves)
    ends = np.searchsorted(uplinks.lower, leaves, side="right")
    uplink_rows = np.column_stack([uplinks.upper, uplinks.links, uplinks.gbps])
    classes: dict[tuple[bytes, int], list[int]] = {}
    for leaf, start, end in zip(leaves.tolist(), starts.tolist(), ends.tolist(), strict=True):
        leaf_label = 0 if label is None else int(label[leaf])
        signature = (uplink_rows[start:end].tobytes(), leaf_label)
        classes.setdefault(signature, []).append(leaf)
    return list(classes.values())
