"""Estimates the rate that InfiniBand's flow control allows on a long link.

A sender stops once it has used its credits, and they come back only after the cable's round trip. A link therefore
carries at most one credit window in that time.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.analysis.bisection import Bisection, bisection
from fabricdesign.model import SERVER, Fabric, Floats, Ints, Network
from fabricdesign.model.media import CABLE_NS_PER_M
from fabricdesign.records import dataclass

STANDARD_CREDIT_BYTES = 2048 * 64
"""A virtual lane grants at most 2,048 credits of 64 bytes. This holds where the catalog has no figure."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CreditLimit:
    """The links that are too long to run at line rate, and what is left of the fabric's bisection."""

    rows: Ints
    """Their rows in the fabric's links."""
    slowest_row: int
    """The one that loses the largest share of its speed."""
    slowest_gbps: int
    credit_bytes: int
    """The credit window of that link."""
    full_rate_m: int
    """Up to this length, each of these links would run at line rate."""
    fabric: Fabric
    """The fabric, with each link at the rate that it keeps up."""
    bisection: Bisection


def credit_window_bytes(network: Network) -> Floats:
    """Give each link the smaller credit window of its ends. An adapter is taken to match its switch."""
    fabric = network.fabric
    stated_bytes = fabric.model_amounts("credit_bytes")
    device_bytes = np.where(stated_bytes > 0, stated_bytes, STANDARD_CREDIT_BYTES)
    device_bytes[fabric.tier == SERVER] = np.inf
    return np.minimum(device_bytes[fabric.links.a], device_bytes[fabric.links.b])


def sustained_gbps(network: Network) -> Ints:
    """Give the rate that each link can keep up: its speed, or on InfiniBand what its credits allow if that is less."""
    speed_gbps = network.fabric.links.speed_gbps
    if network.fabric.protocol != "infiniband":
        return speed_gbps
    round_trip_ns = 2 * CABLE_NS_PER_M * network.cables.length_m
    allowed_gbps = np.maximum(1, 8 * credit_window_bytes(network) // round_trip_ns)
    return np.minimum(speed_gbps, allowed_gbps).astype(np.int64)


def credit_limit(network: Network) -> CreditLimit | None:
    """Find the links that credits hold below line rate, or return None if there are none."""
    fabric = network.fabric
    speed_gbps = fabric.links.speed_gbps
    gbps = sustained_gbps(network)
    rows = np.flatnonzero(gbps < speed_gbps)
    if not len(rows):
        return None
    window_bits = 8 * credit_window_bytes(network)
    slowest_row = int(np.argmin(gbps / speed_gbps))
    full_rate_m = window_bits[rows] / speed_gbps[rows] / (2 * CABLE_NS_PER_M)
    slowed = replace(fabric, links=replace(fabric.links, speed_gbps=gbps))
    return CreditLimit(
        rows=rows,
        slowest_row=slowest_row,
        slowest_gbps=int(gbps[slowest_row]),
        credit_bytes=int(window_bits[slowest_row]) // 8,
        full_rate_m=int(full_rate_m.min()),
        fabric=slowed,
        bisection=bisection(slowed),
    )
