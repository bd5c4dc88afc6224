"""Counts the equal-cost paths between all pairs of leaves.

Leaves with identical uplinks form an equivalence class, and one stands for all. With A the links from each class to
each spine, and C the paths from it to each core, two leaves have A·Aᵀ paths if that is positive, and otherwise C·Cᵀ.
Where `max_paths` keeps a switch from installing all its next hops, the paths are counted in its tables instead.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.parallel_links import equivalent_leaves, leaves_with_servers, parallel_links
from fabricdesign.analysis.routes import Routes
from fabricdesign.model import LEAF, SERVER, SPINE, Fabric, Floats, Ints, take
from fabricdesign.model.columns import distinct_indexes, distinct_rows, distinct_values, greatest, marked, rows_by
from fabricdesign.model.routing import Routers

_HOPS_OVER_LEAF = 2
_HOPS_OVER_PEER_LINK = 3
_HOPS_OVER_SPINE = 4
_HOPS_OVER_CORE = 6


class PathCounts(NamedTuple):
    """The paths between two leaves of one plane that both have servers. A fabric with no such pair has one path."""

    least: int
    most: int
    most_hops: int
    """The links on the longest path from GPU to GPU."""
    unreachable_pairs: int
    unreachable_example: tuple[str, str] | None
    unreachable_leaves: tuple[str, ...]
    """Every leaf that is in an unreachable pair."""


class _ClassPaths(NamedTuple):
    """Matrices with a row and a column for each equivalence class of leaves."""

    paths: Floats
    hops: Ints


def path_counts(fabric: Fabric, routers: Routers | None = None) -> PathCounts:
    """Find the fewest and the most paths between two leaves, and the pairs of leaves that have none.

    With `routers`, only the paths that fit each switch's `max_paths` count.
    """
    uplinks = parallel_links(fabric, LEAF)
    leaves = leaves_with_servers(fabric)
    extremes: list[int] = []
    most_hops = _HOPS_OVER_LEAF
    unreachable_pairs = 0
    unreachable_example = None
    unreachable_leaves: list[int] = []
    for in_plane in rows_by(fabric.plane[leaves], fabric.total_planes):
        classes = equivalent_leaves(leaves[in_plane], uplinks)
        leaf_pairs = _leaf_pairs(classes)
        has_pairs = leaf_pairs > 0
        if not has_pairs.any():
            continue
        paths, hops = _paths_between_classes(fabric, np.array([members[0] for members in classes]))
        extremes += [int(paths[has_pairs].min()), int(paths[has_pairs].max())]
        most_hops = max(most_hops, int(hops[has_pairs].max()))
        unreachable = has_pairs & (paths == 0)
        unreachable_pairs += int(leaf_pairs[unreachable].sum())
        for leaf_class in np.flatnonzero(unreachable.any(axis=0) | unreachable.any(axis=1)):
            unreachable_leaves += classes[leaf_class]
        if unreachable_example is None and unreachable.any():
            one, other = np.argwhere(unreachable)[0]
            unreachable_example = (fabric.names[classes[one][0]], fabric.names[classes[other][-1]])
    # A limit on ECMP takes paths away, but never the last one, and makes none longer.
    if routers and limits_ecmp(fabric, routers):
        extremes = _installed_extremes(Routes.with_routers(fabric, routers))
    return PathCounts(
        least=min(extremes, default=1),
        most=max(extremes, default=1),
        most_hops=most_hops,
        unreachable_pairs=unreachable_pairs,
        unreachable_example=unreachable_example,
        unreachable_leaves=tuple(fabric.names[leaf] for leaf in sorted(unreachable_leaves)),
    )


def limits_ecmp(fabric: Fabric, routers: Routers) -> bool:
    """Tell whether some switch may have more next hops for a route than its `max_paths`."""
    return bool((next_hop_widths(fabric) > routers.max_paths).any())


def _installed_extremes(routes: Routes) -> list[int]:
    """List, for each class of leaves, the fewest and the most installed paths to it from another leaf of its plane."""
    plane = routes.fabric.plane
    leaves = leaves_with_servers(routes.fabric)
    extremes = []
    for table in routes:
        destination = table.destinations[0]
        sources = leaves[plane[leaves] == plane[destination]]
        # That leaf sends to any others of its class in its plane, and its `max_paths` may differ from theirs.
        if np.count_nonzero(plane[table.destinations] == plane[destination]) == 1:
            sources = sources[sources != destination]
        if len(sources):
            paths = routes.paths_onward(table)[sources]
            extremes += [int(paths.min()), int(paths.max())]
    return extremes


def _leaf_pairs(classes: list[list[int]]) -> Ints:
    """Count the unordered pairs of leaves between each two classes, and within each class, as a triangular matrix."""
    sizes = np.array([len(members) for members in classes], np.int64)
    number = np.arange(len(classes))
    pairs = sizes[:, None] * sizes * (number[:, None] < number)
    pairs[number, number] = sizes * (sizes - 1) // 2
    return np.asarray(pairs)


def _paths_between_classes(fabric: Fabric, leaves: Ints) -> _ClassPaths:
    """Count the shortest up-down paths between each pair of these leaves, which are given in ascending order."""
    if peer_links := int(fabric.is_peer_link.sum()):
        shape = (len(leaves), len(leaves))
        return _ClassPaths(paths=np.full(shape, float(peer_links)), hops=np.full(shape, _HOPS_OVER_PEER_LINK))
    uplinks = parallel_links(fabric, LEAF)
    rows = marked(leaves, len(fabric.devices))[uplinks.lower]
    spines = distinct_indexes(uplinks.upper[rows])
    spine_number = np.searchsorted(spines, uplinks.upper[rows])
    leaf_to_spine = np.zeros((len(leaves), len(spines)))
    leaf_to_spine[np.searchsorted(leaves, uplinks.lower[rows]), spine_number] = uplinks.links[rows]

    over_spines = leaf_to_spine @ leaf_to_spine.T
    over_cores = _paths_over_cores(fabric, spines, leaf_to_spine)
    return _ClassPaths(
        paths=np.where(over_spines > 0, over_spines, over_cores),
        hops=np.where(over_spines > 0, _HOPS_OVER_SPINE, np.where(over_cores > 0, _HOPS_OVER_CORE, _HOPS_OVER_LEAF)),
    )


def _paths_over_cores(fabric: Fabric, spines: Ints, leaf_to_spine: Floats) -> Floats:
    """Count the paths through a core between each pair of leaves, given their links to each of these spines."""
    core_links = parallel_links(fabric, SPINE)
    leaf_count = len(leaf_to_spine)
    if not len(core_links.lower):
        return np.zeros((leaf_count, leaf_count))
    core_links = take(core_links, marked(spines, len(fabric.devices))[core_links.lower])
    cores = distinct_indexes(core_links.upper)
    pod_of_link = fabric.pod[core_links.lower]
    column_by_core = np.zeros(len(fabric.devices), np.int64)
    column_by_core[cores] = np.arange(len(cores))
    leaf_to_core = np.zeros((leaf_count, len(cores)))
    refused = np.zeros((leaf_count, leaf_count))
    # This goes pod by pod, since the whole spine-to-core matrix is too large to hold, and nearly empty.
    pods = distinct_values(fabric.pod[spines])
    for pod, pod_rows in zip(pods, rows_by(pods.searchsorted(pod_of_link), len(pods)), strict=True):
        in_pod = fabric.pod[spines] == pod
        pod_spines = spines[in_pod]
        pod_leaves = np.flatnonzero(leaf_to_spine[:, in_pod].any(axis=1))
        pod_links = take(core_links, pod_rows)
        spine_to_core = np.zeros((len(pod_spines), len(cores)))
        spine_number = np.searchsorted(pod_spines, pod_links.lower)
        spine_to_core[spine_number, column_by_core[pod_links.upper]] = pod_links.links
        through_pod = leaf_to_spine[np.ix_(pod_leaves, in_pod)] @ spine_to_core
        leaf_to_core[pod_leaves] += through_pod
        if fabric.protocol == "ethernet":  # BGP takes no path that leaves a pod and comes back.
            refused[np.ix_(pod_leaves, pod_leaves)] += through_pod @ through_pod.T
    return leaf_to_core @ leaf_to_core.T - refused


def next_hop_widths(fabric: Fabric) -> Ints:
    """Return the widest ECMP that each switch may need: all its uplinks, or all its links to one leaf or one pod."""
    device_count = len(fabric.devices)
    between_switches = fabric.link_tier != SERVER
    lower = fabric.links.a[between_switches]
    upper = fabric.links.b[between_switches]
    upward_width = np.bincount(lower, minlength=device_count)

    # A spine's routes each lead down to one leaf, and a core's into one pod.
    leaf_or_pod = np.where(fabric.tier[lower] == LEAF, lower, fabric.pod[lower])
    first, ecmp_group = distinct_rows(upper, leaf_or_pod)
    downward_width = greatest(upper[first], np.bincount(ecmp_group, minlength=len(first)), device_count)
    return np.asarray(np.maximum(upward_width, downward_width))
