"""What may be bought under the intent's policy, and at what price."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, Catalog, DirectAttachCable, PatchCable, PortMode, Transceiver, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.compiler.cabling.part_numbers import cable_ordering, plug_ordering
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Floats
from fabricdesign.prices.prices import Prices

PartNumber = tuple[str, float, tuple[str, str]]


class Offer(NamedTuple):
    part: str
    length_m: float
    cents: int
    deciwatts: int
    ordered_as: tuple[str, str]
    """One part coded for two makers' hosts is two part numbers."""
    stocked: bool = True
    """False for optics that are part of their switch."""

    @property
    def part_number(self) -> PartNumber:
        return self.part, self.length_m, self.ordered_as


Need = tuple[Offer, ...]
"""One thing to buy: any of these will do."""


def sold_length_m(cable: Cable, route_m: Floats) -> Floats:
    """The shortest that can be ordered, or infinity. Made-to-order lengths go in steps of 5 m, and 10 m past 100."""
    stock_m = np.array([*sorted(cable.lengths_m), np.inf])[np.searchsorted(sorted(cable.lengths_m), route_m)]
    step_m = np.where(route_m <= 100, 5, 10)
    made_m = np.ceil(route_m / step_m) * step_m
    return np.where(np.isinf(stock_m) & (made_m <= (cable.made_to_m or 0)), made_m, stock_m)


@dataclass(frozen=True)
class Market:
    catalog: Catalog
    policy: Cabling
    prices: Prices
    longest_route_m: float = 0
    """No made-to-order cable need be longer than this takes."""

    @classmethod
    def of(cls, spec: Spec) -> Market:
        return cls(spec.catalog, spec.intent.cabling, spec.prices)

    @property
    def limited(self) -> bool:
        return self.policy.max_part_numbers is not None or self.policy.max_kw is not None

    def _allows(self, part: Transceiver | Cable) -> bool:
        if isinstance(part, Transceiver) and part.built_in:
            return True
        allowed = self.policy.allowed_parts
        on_sale = isinstance(part, Transceiver) or not part.discontinued
        return on_sale and part.id not in self.policy.excluded_parts and (not allowed or part.id in allowed)

    @cached_property
    def assemblies(self) -> list[DirectAttachCable]:
        # An active optical cable is multi-mode fiber inside, and a management port has nothing but twisted pair.
        kinds = {"AOC": self.policy.fiber != "single-mode", "twisted pair": True}
        return [
            a for a in self.catalog.assemblies.values() if self._allows(a) and kinds.get(a.kind, self.policy.copper)
        ]

    @cached_property
    def cords(self) -> list[PatchCable]:
        loss = {} if self.policy.panel_loss_db is None else {"connection_db": self.policy.panel_loss_db}
        usable = (c for c in self.catalog.cords.values() if self._allows(c) and self.policy.fiber in ("any", c.fiber))
        return [cord.model_copy(update=loss) for cord in usable]

    def modules(self, host: str, mode: PortMode, protocol: Protocol) -> list[Transceiver]:
        fitting = fit.transceivers_for(self.catalog, mode, protocol, linear=host in self.policy.linear_optics)
        return [module for module in fitting if self._allows(module) and self.policy.fiber in ("any", module.fiber)]

    def module_offer(self, module: Transceiver, host_vendor: str) -> Offer:
        cents, ordered_as = (
            round(100 * self.prices.of(module)),
            plug_ordering(module, module.part_number, {host_vendor}),
        )
        return Offer(module.id, 0.0, cents, round(10 * module.power_w), ordered_as, not module.built_in)

    def _cable_offer(self, cable: Cable, length_m: float, host_vendors: set[str]) -> Offer:
        extras = sum(count * self.prices.of(self.catalog.accessories[id_]) for id_, count in cable.accessories.items())
        cents, deciwatts = round(100 * (self.prices.of(cable, length_m) + extras)), round(10 * cable.total_power_w)
        return Offer(cable.id, length_m, cents, deciwatts, cable_ordering(cable, length_m, host_vendors))

    def cable_need(self, cable: Cable, length_m: float, reach_m: float, host_vendors: set[str]) -> Need:
        """This length, or a longer one within reach: that may save a part number, or be listed cheaper."""
        shortest, fewer_parts = (
            self._cable_offer(cable, length_m, host_vendors),
            self.policy.max_part_numbers is not None,
        )
        if not fewer_parts and not self.prices.listed:
            return (shortest,)
        made_m = sold_length_m(cable, np.arange(5.0, self.longest_route_m + 10, 5)).tolist()
        lengths_m = sorted({m for m in (*cable.lengths_m, *made_m) if length_m < m <= reach_m and m < np.inf})
        longer = (self._cable_offer(cable, m, host_vendors) for m in lengths_m)
        return (shortest, *(offer for offer in longer if fewer_parts or offer.cents < shortest.cents))
