"""The bill of materials, and the one place where its totals are worked out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from fabricdesign.enums import NetworkName, PriceBasis


@dataclass(frozen=True, kw_only=True)
class BomLine:
    """One part, in one length, for one network."""

    network: NetworkName
    kind: str
    """`switch`, `module`, `cable` or `accessory`."""
    part: str
    """The part's id in the catalog."""
    length_m: float | None
    description: str
    part_number: str
    """The vendor's ordering number; empty where the line is a specification to be quoted."""
    quantity: int
    """How many are installed, spares apart."""
    spares: int
    unit_price: float
    unit_power_w: float
    note: str = ""
    coded_for: str = ""
    """The vendors whose hosts a plug must be coded for, where no part number says so."""
    price_basis: PriceBasis = PriceBasis.ESTIMATE

    @property
    def cost(self) -> float:
        """What the installed parts cost, spares apart."""
        return self.quantity * self.unit_price

    @property
    def spares_cost(self) -> float:
        return self.spares * self.unit_price

    @property
    def power_w(self) -> float:
        return self.quantity * self.unit_power_w


class Bom(tuple[BomLine, ...]):
    """The lines of a bill of materials. Any selection of them is a `Bom` again, with totals of its own."""

    __slots__ = ()

    def where(self, wanted: Callable[[BomLine], bool]) -> Bom:
        return Bom(line for line in self if wanted(line))

    def of_kind(self, *kinds: str) -> Bom:
        return self.where(lambda line: line.kind in kinds)

    def of_network(self, network: NetworkName) -> Bom:
        return self.where(lambda line: line.network == network)

    @property
    def estimated(self) -> Bom:
        """The lines whose price is our estimate."""
        return self.where(lambda line: line.price_basis == PriceBasis.ESTIMATE)

    @property
    def price_basis(self) -> PriceBasis:
        estimated = self.estimated
        if len(estimated) == len(self):
            return PriceBasis.ESTIMATE
        if estimated:
            return PriceBasis.MIXED
        return PriceBasis.PRICE_LIST

    @property
    def quantity(self) -> int:
        """How many parts are installed, spares apart."""
        return sum(line.quantity for line in self)

    @property
    def cost(self) -> float:
        """What the installed parts cost, spares apart."""
        return sum(line.cost for line in self)

    @property
    def spares_cost(self) -> float:
        return sum(line.spares_cost for line in self)

    @property
    def power_w(self) -> float:
        return sum(line.power_w for line in self)
