"""One plane as a small graph, in which the spines and cores that no cut can tell apart are merged."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.parallel_links import ParallelLinks
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassGraph:
    """The capacities between a plane's leaves, its equivalence classes of spines, and those of its cores.

    The switches of a class have the same capacity to each leaf, and to each other class. A flow can then spread evenly
    over them, so merging them changes no max-flow.
    """

    leaf_spine_gbps: Floats
    """This has a row for each leaf, and a column for each class of spines."""
    spine_core_gbps: Floats
    """This has a row for each class of spines, and a column for each class of cores."""
    spines: Ints
    """The spines that have a link to one of the leaves, in ascending order."""
    spine_class: Ints
    """The class of each of those spines."""


def class_graph(leaves: Ints, uplinks: ParallelLinks, core_links: ParallelLinks) -> ClassGraph:
    """Merge the switches above these leaves, by color refinement in which each leaf has a color to itself."""
    spines = np.unique(uplinks.upper[np.isin(uplinks.lower, leaves)])
    cores = np.unique(core_links.upper[np.isin(core_links.lower, spines)])
    leaf_spine_gbps = _capacities(uplinks, leaves, spines)
    spine_core_gbps = _capacities(core_links, spines, cores)

    spine_class = _equal_rows(leaf_spine_gbps.T)
    while True:
        core_class = _equal_rows(_merged_rows(spine_core_gbps, spine_class).T)
        to_core_classes = _merged_rows(spine_core_gbps.T, core_class).T
        refined = distinct_rows(spine_class, _equal_rows(to_core_classes))[1]
        if refined.max(initial=0) == spine_class.max(initial=0):
            break
        spine_class = refined
    return ClassGraph(
        leaf_spine_gbps=_merged_rows(leaf_spine_gbps.T, spine_class).T,
        spine_core_gbps=_merged_rows(to_core_classes, spine_class),
        spines=spines,
        spine_class=spine_class,
    )


def _capacities(pairs: ParallelLinks, lower: Ints, upper: Ints) -> Floats:
    gbps = np.zeros((len(lower), len(upper)))
    rows = np.isin(pairs.lower, lower)
    gbps[np.searchsorted(lower, pairs.lower[rows]), np.searchsorted(upper, pairs.upper[rows])] = pairs.gbps[rows]
    return gbps


def _equal_rows(matrix: Floats) -> Ints:
    """Give equal rows the same number, counting from 0 in the order in which they first appear."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in matrix], np.int64)


def _merged_rows(matrix: Floats, row_class: Ints) -> Floats:
    merged = np.zeros((int(row_class.max(initial=-1)) + 1, matrix.shape[1]))
    for row, number in zip(matrix, row_class.tolist(), strict=True):
        merged[number] += row
    return merged
