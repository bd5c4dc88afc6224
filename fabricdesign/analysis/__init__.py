"""Works out paths, bisection bandwidth and the effect of failures.

The analysis reads a fabric's links and never the intent's formulas, so a damaged or discovered fabric goes through the
same code as a planned one.
"""

from fabricdesign.analysis.bisection import Bisection, bisection
from fabricdesign.analysis.buffers import Buffers, buffers
from fabricdesign.analysis.deadlock import deadlock_cycle
from fabricdesign.analysis.named_failures import with_failures
from fabricdesign.analysis.path_counts import PathCounts, next_hop_widths, path_counts
from fabricdesign.analysis.paths import Paths, paths_between
from fabricdesign.analysis.routes import Routes
from fabricdesign.analysis.scale import Scale, route_scale
from fabricdesign.analysis.worst_failures import WorstFailure, worst_failures

__all__ = [
    "Bisection",
    "Buffers",
    "PathCounts",
    "Paths",
    "Routes",
    "Scale",
    "WorstFailure",
    "bisection",
    "buffers",
    "deadlock_cycle",
    "next_hop_widths",
    "path_counts",
    "paths_between",
    "route_scale",
    "with_failures",
    "worst_failures",
]
