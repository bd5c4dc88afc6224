"""The ways in which a span can be cabled, and what each would need bought.

Within one way the cages no longer depend on each other: each needs any module that reaches as far as its own links.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from fabricdesign.cabling.spans import Side, Span
from fabricdesign.catalog import Assembly, Cable, Catalog, Cord, Module, fit
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import distinct_rows, greatest

IMPOSSIBLE = -1


class Offer(NamedTuple):
    part: str
    length_m: float
    cents: int
    deciwatts: int


Need = tuple[Offer, ...]
"""One thing to buy: any of these will do."""


class Needs:
    """Gives equal needs one number."""

    def __init__(self) -> None:
        self.numbers: dict[Need, int] = {}

    def number(self, need: Need) -> int:
        return self.numbers.setdefault(need, len(self.numbers)) if need else IMPOSSIBLE


@dataclass(frozen=True, eq=False)
class Items:
    """The cables of a way, or its modules on one side."""

    of_link: Ints
    group: Ints
    need: Ints


@dataclass(frozen=True, eq=False)
class Way:
    cables: Items
    modules: tuple[Items, ...] = ()
    """At the `a` end and the `b` end; none where the cable has its own plugs."""

    @property
    def items(self) -> tuple[Items, ...]:
        return (self.cables, *self.modules)


def sold_length_m(cable: Cable, route_m: Floats) -> Floats:
    """The shortest that can be ordered, or infinity. Made-to-order lengths go in steps of 5 m, and 10 m past 100."""
    stock_m = np.array([*sorted(cable.lengths_m), np.inf])[np.searchsorted(sorted(cable.lengths_m), route_m)]
    step_m = np.where(route_m <= 100, 5, 10)
    made_m = np.ceil(route_m / step_m) * step_m
    return np.where(np.isinf(stock_m) & (made_m <= (cable.made_to_m or 0)), made_m, stock_m)


def _allowed(assembly: Assembly, policy: Cabling) -> bool:
    if assembly.kind == "AOC":  # Multi-mode fiber inside.
        return not assembly.discontinued and policy.fiber != "single-mode"
    return not assembly.discontinued and (policy.copper or assembly.kind == "twisted pair")


def ways(span: Span, catalog: Catalog, policy: Cabling, needs: Needs) -> Iterator[Way]:
    for assembly in catalog.assemblies.values():
        if _allowed(assembly, policy):
            for head, leg in ((span.b, span.a), (span.a, span.b)):
                if not fit.assembly_fault(assembly, head.mode, leg.mode, span.protocol):
                    yield _assembly_way(span, assembly, head, leg, needs)
                    break
    for near, far in product(_alike(span, span.a, catalog), _alike(span, span.b, catalog)):
        if policy.fiber in ("any", near[0].fiber) and not fit.pair_fault(near[0], far[0]):
            a, b = fit.End(span.a.mode, near[0]), fit.End(span.b.mode, far[0])
            cords = [c for c in catalog.cords.values() if not c.discontinued and not fit.cord_fault(c, a, b)]
            direct: list[Cord | None] = [cord for cord in cords if not cord.shuffle]
            shuffles: list[Cord | None] = [cord for cord in cords if cord.shuffle]
            for cord, shuffle in product(direct or [None], shuffles or [None]) if cords else ():
                yield _optical_way(span, near, far, (cord, shuffle), needs)


def _alike(span: Span, side: Side, catalog: Catalog) -> list[list[Module]]:
    """The modules that suit this side, in sets that differ only in reach, power and price."""
    sets: dict[object, list[Module]] = {}
    for module in fit.modules_for(catalog, side.mode, span.protocol):
        sets.setdefault((module.family, module.connector, module.connector_gbps), []).append(module)
    return list(sets.values())


def _cable_need(cable: Cable | None, length_m: float) -> Need:
    if cable is None or np.isinf(length_m):
        return ()
    return (Offer(cable.id, length_m, round(100 * cable.price_at(length_m)), round(10 * cable.total_power_w)),)


def _cable_items(
    span: Span, cable: Ints, parts: tuple[Cable | None, ...], part: Ints, length_m: Floats, needs: Needs
) -> Items:
    """`cable`, `part` and `length_m` have an entry for each link."""
    first_link, of_link = distinct_rows(cable)
    first, kind = distinct_rows(part[first_link], length_m[first_link])
    numbers = [needs.number(_cable_need(parts[part[link]], float(length_m[link]))) for link in first_link[first]]
    return Items(of_link, span.group[first_link], np.array(numbers)[kind])


def _longest_m(span: Span, cable: Ints) -> Floats:
    """For each link, the longest route on its cable: all legs have one length."""
    return greatest(cable, span.route_m, int(cable.max()) + 1)[cable]


def _everywhere(holds: Bools, group: Ints) -> Bools:
    """For each link, whether it holds for all links of its group."""
    return np.bincount(group, ~holds)[group] == 0  # type: ignore[no-any-return]


def _all_share(value: Ints, group: Ints) -> Bools:
    return _everywhere(value == greatest(group, value, int(group.max()) + 1)[group], group)


def _assembly_way(span: Span, assembly: Assembly, head: Side, leg: Side, needs: Needs) -> Way:
    """A plug fills its cage, so one cable must carry the whole group."""
    fits = _all_share(head.cage, span.group)
    if assembly.legs == 1:
        fits &= _all_share(leg.cage, span.group) & _everywhere(head.slot == leg.slot, span.group)
    else:
        fits &= leg.side_by_side(span.group)[span.group] & (leg.mode.ports == 1)
    length_m = np.where(fits, sold_length_m(assembly, _longest_m(span, span.group)), np.inf)
    return Way(_cable_items(span, span.group, (assembly,), np.zeros_like(span.group), length_m, needs))


def _direct_cables(span: Span, a_sharing: int, b_sharing: int) -> tuple[Ints, Bools]:
    """For each link, the cord or splitter that would carry it, and whether such a cable can."""
    a_connector = distinct_rows(span.a.cage, span.a.slot // a_sharing)[1]
    b_connector = distinct_rows(span.b.cage, span.b.slot // b_sharing)[1]
    if a_sharing == b_sharing:
        same_lanes = span.a.slot % a_sharing == span.b.slot % b_sharing
        paired = _all_share(b_connector, a_connector) & _all_share(a_connector, b_connector) & same_lanes
        return a_connector, _everywhere(paired, a_connector)
    head, leg = (a_connector, span.b) if a_sharing > b_sharing else (b_connector, span.a)
    return head, leg.side_by_side(head)[head]


def _optical_way(
    span: Span, near: list[Module], far: list[Module], cords: tuple[Cord | None, Cord | None], needs: Needs
) -> Way:
    """Links take the first of `cords` where its shape and length allow, and otherwise the second, a shuffle."""
    sharing = fit.links_per_connector(near[0], span.a.mode), fit.links_per_connector(far[0], span.b.mode)
    cable, possible = _direct_cables(span, *sharing)
    direct_m, shuffle_m = (
        sold_length_m(cord, route_m) if cord else np.full(len(cable), np.inf)
        for cord, route_m in zip(cords, (_longest_m(span, cable), span.route_m), strict=True)
    )
    shuffled = ~possible | np.isinf(direct_m)
    length_m, part = np.where(shuffled, shuffle_m, direct_m), shuffled.astype(np.int64)
    cable = np.where(shuffled, len(cable) + np.arange(len(cable)), cable)

    def module_items(side: Side, modules: list[Module]) -> Items:
        cages = int(side.cage.max()) + 1
        reaches_m = (np.array([fit.reach_m(module, cord) if cord else 0 for cord in cords]) for module in modules)
        usable = [np.bincount(side.cage, length_m > reach_m[part], cages) == 0 for reach_m in reaches_m]
        offers = [Offer(m.id, 0.0, round(100 * m.price_usd), round(10 * m.power_w)) for m in modules]
        first, kind = distinct_rows(*usable)
        numbers = [needs.number(tuple(o for o, ok in zip(offers, usable, strict=True) if ok[cage])) for cage in first]
        return Items(side.cage, greatest(side.cage, span.group, cages), np.array(numbers)[kind])

    cables = _cable_items(span, cable, cords, part, length_m, needs)
    return Way(cables, (module_items(span.a, near), module_items(span.b, far)))
