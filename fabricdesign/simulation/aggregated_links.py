"""Packet spraying at its best: the links out of a leaf or a pod act as one, and so do those into it.

That is exact for an evenly striped fabric, and an upper bound for a damaged one.
"""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.routes import Routes
from fabricdesign.model import SERVER, SPINE, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.fair_rates import UNUSED

_WITHIN_POD_LINKS = 2


class AggregatedLinks:
    """Numbered as hops are: those going up, and then the same ones going down."""

    def __init__(self, routes: Routes) -> None:
        fabric, links = routes.fabric, routes.fabric.links
        self._pod = routes.devices + distinct_rows(fabric.plane, fabric.pod)[1]
        self._links = 2 * routes.devices
        self._each_way = self._links + len(links)
        up = np.select(
            [fabric.link_tier == SERVER, fabric.link_tier == SPINE],
            [self._links + np.arange(len(links)), self._pod[links.a]],
            links.a,
        )
        self.of_hop = np.concatenate([up, up + self._each_way])
        uplinks = np.bincount(links.a, minlength=routes.devices)[links.a]
        usable = np.where(fabric.link_tier == SERVER, 1, np.minimum(1, routes.max_paths[links.a] / uplinks))
        usable_gbps = routes.gbps * np.append(usable, np.ones(len(links)))
        self.gbps = np.bincount(self.of_hop, usable_gbps, 2 * self._each_way).astype(float)

    def between(self, source_leaf: Ints, last_leaf: Ints, distance: Ints) -> Ints:
        ways = [(source_leaf, 0), (self._pod[source_leaf], _WITHIN_POD_LINKS)]
        ways += [(self._pod[last_leaf] + self._each_way, _WITHIN_POD_LINKS), (last_leaf + self._each_way, 0)]
        return np.array([np.where(distance > beyond, pool, UNUSED) for pool, beyond in ways])
