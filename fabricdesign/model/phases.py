"""What a cluster's bill of materials comes to at each size that it goes through."""

from __future__ import annotations

from enum import StrEnum

from fabricdesign.enums import BomNetwork
from fabricdesign.records import dataclass


class PhaseStatus(StrEnum):
    """When a phase's parts are bought."""

    STANDING = "standing"
    """They are the baseline's, and this design keeps them."""
    NOW = "now"
    """They are to be bought for this design."""
    LATER = "later"
    """They are bought on the way to `grow_to`."""


@dataclass(frozen=True, kw_only=True)
class BillTotals:
    """The totals of one network's parts."""

    cost: float
    spares_cost: float
    estimated_parts: int
    """How many parts, spares included, have an estimated price."""
    listed_parts: int
    """How many have a price from the user's list."""


@dataclass(frozen=True, kw_only=True)
class PhaseBill:
    """The whole cluster at the end of one phase, with all that earlier phases brought."""

    status: PhaseStatus
    gpus: int
    racks: int
    network_w: float
    it_w: float
    """What all racks draw, servers included."""
    networks: dict[BomNetwork, BillTotals]
