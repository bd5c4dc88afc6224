"""Gives each part's price: the user's where there is one, and otherwise our estimate."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property

from fabricdesign.catalog.parts import Accessory, Cable, PatchPanel, Priced, Trunk
from fabricdesign.enums import PriceBasis
from fabricdesign.records import dataclass

MAX_PRICE = 10_000_000_000
PricedItem = tuple[str, float | None]
"""What has a price: a part's id, and for a cable its length in meters."""


@dataclass(frozen=True)
class Prices:
    """The prices of one design, all in one currency."""

    currency: str = "USD"
    per_usd: float | None = None
    """The rate that turns our estimates into the currency. Without it they count at par."""
    listed: Mapping[PricedItem, float] = field(default_factory=dict)
    """The user's prices."""

    def of(self, part: Priced, length_m: float | None = None) -> float:
        """Give the price of one piece."""
        listed_price = self._listed_price(part, length_m)
        if listed_price is not None:
            return listed_price
        if isinstance(part, Cable) and length_m:
            return self._cable_estimate(part, length_m)
        return round(part.price_usd * (self.per_usd or 1), 2)

    def basis(self, part: Priced, length_m: float | None = None) -> PriceBasis:
        """Say whether a part's price is the user's or our estimate, or whether it has none."""
        if self._listed_price(part, length_m) is not None:
            return PriceBasis.PRICE_LIST
        if isinstance(part, Accessory) and not part.has_estimate:
            return PriceBasis.UNPRICED
        return PriceBasis.ESTIMATE

    def _cable_estimate(self, cable: Cable, length_m: float) -> float:
        """Estimate a length that is not listed. It costs at least any shorter listed length, plus the extra meters.

        Otherwise the design would buy too long a cable, at a price that nobody offered.
        """
        rate = self.per_usd or 1
        estimate = cable.price_at(length_m) * rate
        for listed_m in self._listed_lengths_m:
            if listed_m < length_m and (price := self._listed_price(cable, listed_m)) is not None:
                estimate = max(estimate, price + cable.price_usd_per_m * rate * (length_m - listed_m))
        return round(estimate, 2)

    @cached_property
    def _listed_lengths_m(self) -> frozenset[float]:
        return frozenset(length_m for _, length_m in self.listed if length_m)

    def _listed_price(self, part: Priced, length_m: float | None) -> float | None:
        """Give the user's price. A trunk or panel that has none of its own costs what its positions or adapters do."""
        if (part.id, length_m) in self.listed:
            return self.listed[part.id, length_m]
        if isinstance(part, Trunk) and (part.position, length_m) in self.listed:
            return round(part.positions * self.listed[part.position, length_m], 2)
        if isinstance(part, PatchPanel) and (part.adapter, None) in self.listed:
            return round(part.ports * self.listed[part.adapter, None], 2)
        return None
