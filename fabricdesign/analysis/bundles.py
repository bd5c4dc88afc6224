"""The switch graph, with parallel links merged."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.model import Fabric, Ints
from fabricdesign.model.columns import Table, distinct_rows, totals


@dataclass(frozen=True, eq=False)
class Bundles(Table):
    """A row for each pair of neighbors, sorted by `lower`, then `upper`."""

    lower: Ints
    upper: Ints
    links: Ints
    gbps: Ints


def bundles(fabric: Fabric, lower_tier: int) -> Bundles:
    rows = fabric.link_tier == lower_tier
    lower, upper = fabric.links.a[rows], fabric.links.b[rows]
    first, pair = distinct_rows(lower, upper)
    count = np.bincount(pair, minlength=len(first))
    return Bundles(lower[first], upper[first], count, totals(pair, fabric.links.speed_gbps[rows], len(first)))
