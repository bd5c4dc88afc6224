"""The bill of materials, and the one place where its totals are worked out."""

from __future__ import annotations

from collections.abc import Callable

from fabricdesign.enums import BomNetwork, PriceBasis, SideNetwork
from fabricdesign.records import dataclass

LINE_KINDS = ("switch", "manager", "module", "cable", "trunk", "panel", "accessory", "power-cord", "license", "support")
"""The kinds of line, in the order in which parts are listed."""


@dataclass(frozen=True, kw_only=True)
class BomLine:
    """One part, in one length, for one network."""

    network: BomNetwork
    kind: str
    """One of `LINE_KINDS`."""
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
    """It is 0 where `price_basis` is `unpriced` or `included`."""
    unit_power_w: float
    note: str = ""
    coded_for: str = ""
    """The vendors whose hosts a plug must be coded for."""
    price_basis: PriceBasis = PriceBasis.ESTIMATE
    included_price: float = 0
    """What the choice of media counted for one piece of an `included` line."""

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

    def of_network(self, network: BomNetwork) -> Bom:
        return self.where(lambda line: line.network == network)

    @property
    def networks(self) -> list[BomNetwork]:
        return list(dict.fromkeys(line.network for line in self))

    @property
    def unpriced(self) -> Bom:
        """The lines that are to be ordered, but are in no total."""
        return self.where(lambda line: line.price_basis == PriceBasis.UNPRICED)

    @property
    def listed(self) -> Bom:
        """The lines whose price is the user's."""
        return self.where(lambda line: line.price_basis == PriceBasis.PRICE_LIST)

    @property
    def media(self) -> Bom:
        """The lines that the choice of media is about: the transceivers and cables of links, with their accessories."""
        lines = self.of_kind("module", "cable", "accessory")
        return lines.where(lambda line: line.network != SideNetwork.FABRIC_MANAGER)

    @property
    def media_cost(self) -> float:
        """What the media cost as the choice counts them, which is by the position in a trunk or panel."""
        return sum(line.quantity * (line.unit_price + line.included_price) for line in self.media)

    @property
    def estimated(self) -> Bom:
        """The lines whose price is our estimate."""
        return self.where(lambda line: line.price_basis == PriceBasis.ESTIMATE)

    @property
    def price_basis(self) -> PriceBasis:
        """Where the prices of the lines that have one come from."""
        if not self.listed:
            return PriceBasis.ESTIMATE
        if self.estimated:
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
