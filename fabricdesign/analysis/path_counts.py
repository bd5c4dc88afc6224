"""Path counts over all pairs of leaves.

Leaves with identical links are twins, and one stands for all. With A the links from each kind of leaf to each spine,
and C the paths from it to each core, two leaves have A·Aᵀ paths if that is positive, and otherwise C·Cᵀ.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.parallel_links import ParallelLinks, bundles, twins
from fabricdesign.model import LEAF, SERVER, SPINE, Fabric, Floats, Ints, take
from fabricdesign.model.columns import distinct_rows, greatest, rows_by, totals


@dataclass(frozen=True)
class PathCounts:
    """Between two leaves of one island that both have servers. A fabric with no such pair has one path."""

    least: int
    most: int
    most_hops: int
    """Links from GPU to GPU."""
    unreachable_pairs: int
    unreachable_example: tuple[str, str] | None


def path_counts(fabric: Fabric) -> PathCounts:
    uplinks, core_links = bundles(fabric, LEAF), bundles(fabric, SPINE)
    leaves = np.unique(fabric.links.b[fabric.link_tier == SERVER])
    counts: list[int] = []
    most_hops, unreachable, example = 2, 0, None
    for rows in rows_by(fabric.plane[leaves], fabric.total_planes):
        kinds = twins(leaves[rows], uplinks)
        if not kinds:
            continue
        near, far = _pair_counts(fabric, np.array([members[0] for members in kinds]), uplinks, core_links)
        paths, sizes = np.where(near > 0, near, far), np.array([len(members) for members in kinds])
        pairs = np.triu(np.outer(sizes, sizes), 1) + np.diag(sizes * (sizes - 1) // 2)
        if pairs.any():
            counts += [int(paths[pairs > 0].min()), int(paths[pairs > 0].max())]
            most_hops = max(most_hops, int(np.select([near > 0, far > 0], [4, 6], 2)[pairs > 0].max()))
        unreachable += int(pairs[paths == 0].sum())
        for i, j in np.argwhere((pairs > 0) & (paths == 0))[: example is None]:
            example = fabric.names[kinds[i][0]], fabric.names[kinds[j][-1]]
    return PathCounts(min(counts, default=1), max(counts, default=1), most_hops, unreachable, example)


def _pair_counts(
    fabric: Fabric, leaves: Ints, uplinks: ParallelLinks, core_links: ParallelLinks
) -> tuple[Floats, Floats]:
    """Paths over a spine, and over a core, for each pair of these leaves (given in ascending order)."""
    rows = np.isin(uplinks.lower, leaves)
    spines, column = np.unique(uplinks.upper[rows], return_inverse=True)
    to_spine = np.zeros((len(leaves), len(spines)))
    to_spine[np.searchsorted(leaves, uplinks.lower[rows]), column] = uplinks.links[rows]
    cores = np.unique(core_links.upper[np.isin(core_links.lower, spines)])
    to_core, returning = np.zeros((len(leaves), len(cores))), np.zeros((len(leaves), len(leaves)))
    # Pod by pod, since the whole spine-to-core matrix is too large to hold, and nearly empty.
    for pod in np.unique(fabric.pod[spines]):
        own = fabric.pod[spines] == pod
        below = np.flatnonzero(to_spine[:, own].any(axis=1))
        above = take(core_links, np.isin(core_links.lower, spines[own]))
        spine_to_core = np.zeros((own.sum(), len(cores)))
        spine_to_core[np.searchsorted(spines[own], above.lower), np.searchsorted(cores, above.upper)] = above.links
        through_pod = to_spine[np.ix_(below, own)] @ spine_to_core
        to_core[below] += through_pod
        if fabric.protocol == "ethernet":  # BGP takes no path that leaves a pod and comes back.
            returning[np.ix_(below, below)] += through_pod @ through_pod.T
    return to_spine @ to_spine.T, to_core @ to_core.T - returning


def next_hop_widths(fabric: Fabric) -> Ints:
    """For each switch, the most links over which it may have to spread one route: all its uplinks, its links to
    one leaf, or a core's links into one pod."""
    links, count = fabric.links, len(fabric.devices)
    between = fabric.link_tier != SERVER
    lower, upper = links.a[between], links.b[between]
    first, toward = distinct_rows(upper, np.where(fabric.tier[lower] == LEAF, lower, fabric.pod[lower]))
    down = greatest(upper[first], np.bincount(toward, minlength=len(first)), count)
    return np.maximum(totals(lower, np.ones(len(lower)), count), down)  # type: ignore[no-any-return]
