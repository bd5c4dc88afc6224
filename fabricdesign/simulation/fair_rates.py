"""Shares links among flows so that their rates are exactly max-min fair."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    # From here on links count from 1, and link 0, which never limits a flow, stands for `UNUSED`.
    paths = paths - UNUSED
    capacity_left = np.concatenate([[np.inf], capacity], dtype=float)
    link_count = len(capacity_left)
    flows_on_link = _sums_by_link(paths, copies, link_count)
    if copies is None and flows_on_link[1:].max(initial=0) == 1:
        return np.asarray(capacity_left.take(paths).min(axis=0))  # No link is shared.
    rates = np.zeros(paths.shape[1])
    waiting = np.arange(paths.shape[1])
    while len(waiting):
        # A link with no flows limits none. Where it has no capacity either, `fmin` makes infinity of 0 / 0.
        with np.errstate(divide="ignore", invalid="ignore"):
            link_share = np.fmin(capacity_left / flows_on_link, np.inf)
        shares_on_path = link_share.take(paths)
        flow_share = shares_on_path.min(axis=0)
        # Flows that do not settle in this round get a new rate in a later one.
        rates[waiting] = flow_share

        # A link is a bottleneck unless one of its flows is held lower elsewhere. Multiplying is quicker than selecting.
        is_bottleneck = np.ones(link_count, bool)
        is_bottleneck[(paths * (shares_on_path > flow_share * _TIE)).ravel()] = False
        is_settled = is_bottleneck.take(paths).any(axis=0)
        unsettled = np.flatnonzero(~is_settled)
        if not len(unsettled):
            break

        settled = np.flatnonzero(is_settled)
        settled_paths = paths.take(settled, axis=1)
        settled_load = flow_share[settled]
        settled_copies = None
        if copies is not None:
            settled_copies = copies[waiting[settled]]
            settled_load = settled_load * settled_copies
        capacity_left = np.maximum(0, capacity_left - _sums_by_link(settled_paths, settled_load, link_count))
        flows_on_link -= _sums_by_link(settled_paths, settled_copies, link_count)
        paths = paths.take(unsettled, axis=1)
        waiting = waiting[unsettled]
    return rates


def loads(paths: Ints, amounts: Floats | None, link_count: int) -> Floats:
    """Sum the amount of each flow onto the links that it takes. Without amounts, count the flows."""
    # This moves `UNUSED` to bin 0, which is dropped.
    return _sums_by_link(paths - UNUSED, amounts, link_count + 1)[1:].astype(float)


def _sums_by_link(paths: Ints, amounts: Floats | None, link_count: int) -> NDArray[Any]:
    weights = None if amounts is None else np.concatenate([amounts] * len(paths))
    return np.bincount(paths.ravel(), weights, link_count)
