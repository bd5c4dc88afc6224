"""What parts cost: the user's own prices where there are any, and otherwise our estimates."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fabricdesign.catalog.parts import Cable, Priced
from fabricdesign.enums import PriceBasis

MAX_PRICE = 10_000_000_000
Item = tuple[str, float | None]
"""An id, and for a cable its length."""


@dataclass(frozen=True)
class Prices:
    currency: str = "USD"
    per_usd: float | None = None
    """Turns our estimates into the currency. Without it they count at par."""
    listed: Mapping[Item, float] = field(default_factory=dict)

    def of(self, part: Priced, length_m: float | None = None) -> float:
        if (price := self.listed.get((part.id, length_m))) is not None:
            return price
        estimate = part.price_at(length_m) if isinstance(part, Cable) and length_m else part.price_usd
        return round(estimate * (self.per_usd or 1), 2)

    def basis(self, part: Priced, length_m: float | None = None) -> PriceBasis:
        return PriceBasis.PRICE_LIST if (part.id, length_m) in self.listed else PriceBasis.ESTIMATE
