"""Shares links among flows so that their rates are exactly max-min fair."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import Floats, Ints

UNUSED = -1
"""This pads a path that is shorter than the longest."""
_TIE = 1 + 1e-12
"""Fair shares within this ratio count as equal."""


def fair_rates(capacity: Floats, paths: Ints, copies: Floats | None = None) -> Floats:
    """Return each flow's max-min fair rate over links of these capacities.

    `paths` has a column for each flow: the links that it takes, at least one, padded with `UNUSED`. `copies` makes a
    column stand for that whole number of flows.

    Each round fills every link whose fair share is the smallest on all of its flows' paths. Filling only the one
    tightest link would take a round for each distinct rate.
    """
    link_count = len(capacity)
    # Both arrays end with an entry for `UNUSED`, which indexes it.
    capacity_left = np.append(np.asarray(capacity, float), np.inf)
    flows_on_link = np.append(loads(paths, copies, link_count), 0)
    rates = np.zeros(paths.shape[1])
    waiting = np.arange(paths.shape[1])
    while len(waiting):
        link_share = np.full(link_count + 1, np.inf)
        np.divide(capacity_left, flows_on_link, out=link_share, where=flows_on_link > 0)
        shares_on_path = link_share.take(paths)
        flow_share = shares_on_path.min(axis=0)

        # A link is a bottleneck unless one of its flows is held lower elsewhere.
        is_bottleneck = np.ones(link_count + 1, bool)
        is_bottleneck[paths[shares_on_path > flow_share * _TIE]] = False
        settled = is_bottleneck.take(paths).any(axis=0)
        rates[waiting[settled]] = flow_share[settled]

        settled_paths = paths.compress(settled, axis=1)
        settled_load = flow_share[settled]
        settled_copies = None
        if copies is not None:
            settled_copies = copies[waiting[settled]]
            settled_load = settled_load * settled_copies
        capacity_left[:-1] -= loads(settled_paths, settled_load, link_count)
        capacity_left = np.maximum(0, capacity_left)
        flows_on_link[:-1] -= loads(settled_paths, settled_copies, link_count)
        paths = paths.compress(~settled, axis=1)
        waiting = waiting[~settled]
    return rates


def loads(paths: Ints, amounts: Floats | None, link_count: int) -> Floats:
    """Sum the amount of each flow onto the links that it takes. Without amounts, count the flows."""
    weights = None if amounts is None else np.tile(amounts, len(paths))
    # Adding 1 moves `UNUSED` to bin 0, which is dropped.
    return np.bincount(paths.ravel() + 1, weights, link_count + 1)[1:].astype(float)
