"""What may be bought under the intent's cabling policy, and at what price.

The solver counts in whole numbers, so prices here are in cents and power is in deciwatts.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, Catalog, DirectAttachCable, PatchCable, PortMode, Transceiver, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.enums import Placement
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Floats
from fabricdesign.model.ordering.part_numbers import plug_coding
from fabricdesign.prices.prices import Prices
from fabricdesign.records import dataclass

CENTS = 100
"""How many cents make one of the currency's units."""
DECIWATTS = 10
"""How many deciwatts make one watt."""
_SHORT_STEP_M = 5
_LONG_STEP_M = 10
_LONGEST_IN_SHORT_STEPS_M = 100

ModePairs = tuple[tuple[PortMode, PortMode], ...]
"""The modes of the lower and the upper cage of some links."""
PartNumber = tuple[str, float, str]
"""What `max_part_numbers` counts: a part's id, its length, and the vendors that it is coded for."""


class Sku(NamedTuple):
    """One thing that can be ordered: a transceiver, or a cable in one length."""

    part: str
    length_m: float
    cents: int
    deciwatts: int
    coded_for: str
    """One part coded for two vendors' hosts is two part numbers."""
    stocked: bool = True
    """This is false for optics that are built into their switch."""
    owned: bool = False
    """Whether this stands for a piece that the baseline has, which costs nothing but is there only so many times."""

    @property
    def part_number(self) -> PartNumber:
        return self.part, self.length_m, self.coded_for

    def from_stock(self) -> Sku:
        """Give the SKU of such a piece that is owned already."""
        return self._replace(cents=0, owned=True)


MediaRequirement = tuple[Sku, ...]
"""One thing to buy, given as the SKUs of which any one will do. It is empty where nothing will."""


@dataclass(frozen=True, kw_only=True)
class OwnedMedia:
    """How many pieces of each SKU the baseline has. The SKUs have their prices as if they were bought."""

    settled: Mapping[Sku, int] = field(default_factory=dict)
    """These are on links that are not chosen for again."""
    stock: Mapping[Sku, int] = field(default_factory=dict)
    """These are all the others, which the choice may use."""

    @property
    def settled_cents(self) -> int:
        return sum(count * sku.cents for sku, count in self.settled.items())

    @property
    def settled_deciwatts(self) -> int:
        return sum(count * sku.deciwatts for sku, count in self.settled.items())

    @property
    def settled_part_numbers(self) -> list[PartNumber]:
        return [sku.part_number for sku in self.settled if sku.stocked]


def has_limits(policy: Cabling) -> bool:
    """Tell whether a limit on part numbers or power ties the choices for all links together."""
    return policy.max_part_numbers is not None or policy.max_kw is not None


def objective_scale(policy: Cabling) -> int:
    """Give the number by which the solver's objective is divided to get watts or money."""
    return DECIWATTS if policy.objective == "power" else CENTS


def sold_length_m(cable: Cable, route_m: Floats) -> Floats:
    """Give, for each route, the shortest length of this cable that covers it, or infinity if none can be ordered.

    Past the longest stock length, a cable that is made to order comes in steps of 5 m, and of 10 m past 100 m.
    """
    stock_lengths_m = sorted(cable.lengths_m)
    stock_m = np.array([*stock_lengths_m, np.inf])[np.searchsorted(stock_lengths_m, route_m)]
    if not cable.made_to_m or route_m.max(initial=0) <= max(stock_lengths_m, default=0):
        return stock_m
    step_m = np.where(route_m <= _LONGEST_IN_SHORT_STEPS_M, _SHORT_STEP_M, _LONG_STEP_M)
    made_m = np.ceil(route_m / step_m) * step_m
    return np.where(np.isinf(stock_m) & (made_m <= cable.made_to_m), made_m, stock_m)


def _too_new(spec: Spec) -> frozenset[str]:
    cables = (*spec.catalog.assemblies.values(), *spec.catalog.cords.values())
    newer = frozenset(cable.id for cable in cables if cable.since_version > spec.intent.version)
    return newer - {pin.part for pin in spec.intent.cabling.pins}


def _can_order(cable: Cable, sku: Sku) -> bool:
    return sku.length_m <= (cable.made_to_m or 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class AllowedParts:
    """The catalog's transceivers and cables, narrowed by the cabling policy and priced."""

    catalog: Catalog
    policy: Cabling
    prices: Prices
    longest_route_m: float = 0
    """The design's longest route, past which no longer made-to-order cable is worth listing."""
    owned: OwnedMedia = field(default_factory=OwnedMedia)
    halls_hold: bool = False
    """Whether uplinks between halls must be fiber."""
    dacs_per_rack: int | None = None
    """The most DACs and ACCs that may end in one rack, or None where the placement minds only cost."""
    too_new: frozenset[str] = frozenset()
    """The cables that are newer than the intent's version, and that it does not name."""
    # Every floor that is tried asks the same questions. A copy with other fields starts with no answers.
    _transceivers: dict[Hashable, list[Transceiver]] = field(default_factory=dict, init=False)
    _direct_attach_cables: dict[Hashable, list[DirectAttachCable]] = field(default_factory=dict, init=False)
    _patch_cables: dict[Hashable, list[PatchCable]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, spec: Spec) -> AllowedParts:
        dacs_per_rack = spec.intent.site.dacs_per_rack if spec.placement == Placement.RESILIENT else None
        return cls(
            catalog=spec.catalog,
            policy=spec.intent.cabling,
            prices=spec.prices,
            halls_hold=spec.halls_hold,
            dacs_per_rack=dacs_per_rack,
            too_new=_too_new(spec),
        )

    def with_policy(self, **changes: object) -> AllowedParts:
        """Return the parts that would be allowed with these keys of the policy changed."""
        return replace(self, policy=self.policy.model_copy(update=changes))

    def without_limits(self) -> AllowedParts:
        """Return the parts that would be allowed with no limit on part numbers or power."""
        return self.with_policy(max_part_numbers=None, max_kw=None) if has_limits(self.policy) else self

    @cached_property
    def may_lengthen(self) -> bool:
        """Whether a longer cable than needed may be bought. Only in a price list can it be the cheaper one."""
        return self.policy.max_part_numbers is not None or bool(self.prices.listed)

    @cached_property
    def direct_attach_cables(self) -> list[DirectAttachCable]:
        """The allowed cables that have their own plugs: DACs, AOCs, their active kin, and twisted pair."""
        cables = self.catalog.assemblies.values()
        return [cable for cable in cables if self._allows_part(cable) and self._allows_kind(cable)]

    @cached_property
    def patch_cables(self) -> list[PatchCable]:
        """The allowed patch cables, with the site's own panel loss where the intent states one."""
        cables = [
            cable
            for cable in self.catalog.cords.values()
            if self._allows_part(cable) and self.allows_fiber(cable.fiber)
        ]
        if self.policy.panel_loss_db is None:
            return cables
        return [cable.model_copy(update={"connection_db": self.policy.panel_loss_db}) for cable in cables]

    def transceivers(self, host_model: str, mode: PortMode, protocol: Protocol, nic: str = "") -> list[Transceiver]:
        """List the allowed transceivers that fit a cage of this model in this mode, some perhaps only by a pin."""
        key = (host_model, mode, protocol, nic)
        if key not in self._transceivers:
            self._transceivers[key] = self._find_transceivers(*key)
        return self._transceivers[key]

    def direct_attach_cables_for(self, mode_pairs: ModePairs, protocol: Protocol) -> list[DirectAttachCable]:
        """List the allowed DACs and AOCs that join one of these pairs of cages, either way round."""
        key = (mode_pairs, protocol)
        if key not in self._direct_attach_cables:
            both_ways = [*mode_pairs, *((b, a) for a, b in mode_pairs if a != b)]
            self._direct_attach_cables[key] = [
                cable
                for cable in self.direct_attach_cables
                if any(not fit.direct_attach_mismatch(cable, head, leg, protocol) for head, leg in both_ways)
            ]
        return self._direct_attach_cables[key]

    def patch_cables_for(self, mode_pairs: ModePairs, a: Transceiver, b: Transceiver) -> list[PatchCable]:
        """List the allowed patch cables that suit these two transceivers in one of these pairs of cages."""
        key = (mode_pairs, *((part.fiber, part.connector, part.connector_gbps) for part in (a, b)))
        if key not in self._patch_cables:
            ends = [(fit.LinkEnd(a_mode, a), fit.LinkEnd(b_mode, b)) for a_mode, b_mode in mode_pairs]
            self._patch_cables[key] = [
                cable for cable in self.patch_cables if any(not fit.patch_cable_mismatch(cable, *pair) for pair in ends)
            ]
        return self._patch_cables[key]

    def _find_transceivers(self, host_model: str, mode: PortMode, protocol: Protocol, nic: str) -> list[Transceiver]:
        fitting = fit.transceivers_for(self.catalog, mode, protocol, linear=host_model in self.policy.linear_optics)
        # To name hosts that take nothing but prototypes at their lanes' rate is to ask for one.
        released_lanes_gbps = {part.optical_lane_gbps for part in fitting if part.status != "prototype"}

        def is_wanted(part: Transceiver) -> bool:
            if nic in part.documented_nics or part.optical_lane_gbps not in released_lanes_gbps:
                return True
            return not self._is_unasked_prototype(part)

        return [
            part for part in fitting if is_wanted(part) and self._allows_part(part) and self.allows_fiber(part.fiber)
        ]

    def preferred(self, transceivers: Sequence[Transceiver], nic: str) -> list[Transceiver]:
        """Narrow a cage's allowed transceivers to those that it may get without a pin. A switch has no `nic`."""
        if made_for_it := [part for part in transceivers if nic in part.documented_nics]:
            return made_for_it
        named = self.policy.allowed_parts
        released = [part for part in transceivers if part.status != "prototype" or part.id in named]
        candidates = released or list(transceivers)
        documented = [part for part in candidates if not part.documented_nics]
        return documented or candidates

    def _is_unasked_prototype(self, part: Transceiver | Cable) -> bool:
        if part.status != "prototype":
            return False
        return part.id not in (*self.policy.allowed_parts, *(pin.part for pin in self.policy.pins))

    def transceiver_sku(self, transceiver: Transceiver, host_vendor: str) -> Sku:
        return Sku(
            part=transceiver.id,
            length_m=0.0,
            cents=round(CENTS * self.prices.of(transceiver)),
            deciwatts=round(DECIWATTS * transceiver.power_w),
            coded_for=plug_coding(transceiver, {host_vendor}),
            stocked=not transceiver.built_in,
        )

    def transceiver_requirement(self, transceivers: Sequence[Transceiver], host_vendor: str) -> MediaRequirement:
        """List these transceivers for one vendor's cage: those that are in stock, and then all of them to buy."""
        skus = [self.transceiver_sku(transceiver, host_vendor) for transceiver in transceivers]
        return (*(sku.from_stock() for sku in skus if sku in self.owned.stock), *skus)

    def cable_requirement(
        self, cable: Cable, length_m: float, reach_m: float, host_vendors: set[str]
    ) -> MediaRequirement:
        """List the cables of this part and coding in stock that are long enough and within reach, then those to buy."""
        in_stock = [
            sku.from_stock()
            for sku in self.owned.stock
            if sku.part == cable.id
            and length_m <= sku.length_m <= reach_m
            and sku == self.cable_sku(cable, sku.length_m, host_vendors)
        ]
        return (*sorted(in_stock), *self._cables_to_buy(cable, length_m, reach_m, host_vendors))

    def _cables_to_buy(self, cable: Cable, length_m: float, reach_m: float, host_vendors: set[str]) -> MediaRequirement:
        """List this length of a cable, and each longer one within reach that may save a part number or costs less."""
        shortest = self.cable_sku(cable, length_m, host_vendors)
        if not self.may_lengthen:
            return (shortest,)
        limits_part_numbers = self.policy.max_part_numbers is not None
        skus = [shortest]
        for longer_m in self._orderable_lengths_m(cable):
            if length_m < longer_m <= reach_m:
                sku = self.cable_sku(cable, longer_m, host_vendors)
                if limits_part_numbers or sku.cents < shortest.cents:
                    skus.append(sku)
        return tuple(skus)

    def _orderable_lengths_m(self, cable: Cable) -> list[float]:
        """List a cable's stock lengths, and those that can be made to order up to the longest route."""
        routes_m = np.arange(_SHORT_STEP_M, self.longest_route_m + _LONG_STEP_M, _SHORT_STEP_M, dtype=float)
        lengths_m = {*cable.lengths_m, *sold_length_m(cable, routes_m).tolist()}
        lengths_m |= {sku.length_m for sku in self.owned.settled if sku.part == cable.id and _can_order(cable, sku)}
        return sorted(lengths_m - {np.inf})

    def cable_sku(self, cable: Cable, length_m: float, host_vendors: set[str]) -> Sku:
        accessories_price = sum(
            count * self.prices.of(self.catalog.accessories[part]) for part, count in cable.accessories.items()
        )
        return Sku(
            part=cable.id,
            length_m=length_m,
            cents=round(CENTS * (self.prices.of(cable, length_m) + accessories_price)),
            deciwatts=round(DECIWATTS * cable.total_power_w),
            coded_for=plug_coding(cable, host_vendors),
        )

    def _allows_part(self, part: Transceiver | Cable) -> bool:
        """Apply the policy's two lists. Built-in optics are always allowed, and discontinued cables never."""
        if isinstance(part, Transceiver):
            if part.built_in:
                return True
        elif part.discontinued or self._is_unasked_prototype(part):
            return False
        if part.id in self.policy.excluded_parts:
            return False
        if self.policy.allowed_parts:
            return part.id in self.policy.allowed_parts
        return part.id not in self.too_new

    def allows_fiber(self, fiber: str) -> bool:
        return self.policy.fiber in ("any", fiber)

    def _allows_kind(self, cable: DirectAttachCable) -> bool:
        if cable.kind == "twisted pair":
            # A management port takes nothing else.
            return True
        if cable.kind == "AOC":
            # An active optical cable is multi-mode fiber inside.
            return self.allows_fiber("multi-mode")
        return self.policy.copper
