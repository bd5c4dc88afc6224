"""The ways in which a span can be cabled, and what each would need bought.

Within one way the cages no longer depend on each other: each needs any module that reaches as far as its own links.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, Transceiver, fit
from fabricdesign.compiler.cabling.allowed_parts import Market, Need, sold_length_m
from fabricdesign.compiler.cabling.link_groups import LinkGroupEnd, Span
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import distinct_rows, greatest

IMPOSSIBLE = -1
_DIRECT, _SHUFFLE, _TRUNK = range(3)


class MediaRequirements:
    """Gives equal needs one number."""

    def __init__(self) -> None:
        self.numbers: dict[Need, int] = {}

    def number(self, need: Need) -> int:
        return self.numbers.setdefault(need, len(self.numbers)) if need else IMPOSSIBLE


@dataclass(frozen=True, eq=False)
class OptionItems:
    """The cables of a way, or its modules on one side."""

    of_link: Ints
    group: Ints
    need: Ints


@dataclass(frozen=True, eq=False)
class Way:
    medium: str
    """An assembly's kind, or a kind of fiber."""
    cables: OptionItems
    modules: tuple[OptionItems, ...] = ()
    """At the `a` end and the `b` end; none where the cable has its own plugs."""

    @property
    def items(self) -> tuple[OptionItems, ...]:
        return (self.cables, *self.modules)


def ways(span: Span, market: Market, needs: MediaRequirements) -> Iterator[Way]:
    for assembly in market.assemblies:
        for head, leg in ((span.b, span.a), (span.a, span.b)):
            if not fit.direct_attach_mismatch(assembly, head.mode, leg.mode, span.protocol):
                yield _assembly_way(span, market, assembly, head, leg, needs)
                break
    direct_cables = cache(partial(_direct_cables, span))
    for near, far in product(_alike(span, span.a, market), _alike(span, span.b, market)):
        if fit.pair_mismatch(near[0], far[0]):
            continue
        a, b = fit.LinkEnd(span.a.mode, near[0]), fit.LinkEnd(span.b.mode, far[0])
        cords = [cord for cord in market.cords if not fit.patch_cable_mismatch(cord, a, b)]
        direct: list[PatchCable | None] = [cord for cord in cords if not cord.shuffle and not cord.trunk]
        shuffles: list[PatchCable | None] = [cord for cord in cords if cord.shuffle]
        trunks: list[PatchCable | None] = [cord for cord in cords if cord.trunk and span.structured.any()]
        for choice in product(direct or [None], shuffles or [None], trunks or [None]) if cords else ():
            for modules in _reach_levels(market, cords[0], near, far):
                yield _optical_way(span, market, *modules, choice, needs, direct_cables)


def _alike(span: Span, side: LinkGroupEnd, market: Market) -> list[list[Transceiver]]:
    """The modules that suit this side, in sets that differ only in reach, power and price."""
    sets: dict[object, list[Transceiver]] = {}
    for module in market.modules(side.host, side.mode, span.protocol):
        sets.setdefault((module.family, module.connector, module.connector_gbps), []).append(module)
    return list(sets.values())


def _reach_levels(
    market: Market, cord: PatchCable, *sides: list[Transceiver]
) -> Iterator[tuple[list[Transceiver], list[Transceiver]]]:
    """A longer cord than needed must suit every module of its way. So where that may save a part number, there is
    also a way without the modules of the shortest reach, and so on."""
    reaches_m = sorted({fit.reach_m(module, cord) for modules in sides for module in modules})
    longest_m = sold_length_m(cord, np.array([market.longest_route_m]))[0]
    for least_m in reaches_m if market.policy.max_part_numbers else reaches_m[:1]:
        near, far = ([module for module in modules if fit.reach_m(module, cord) >= least_m] for modules in sides)
        if near and far:
            yield near, far
        if least_m >= longest_m:  # These modules already reach as far as any cord would be lengthened.
            return


def _cable_items(
    span: Span,
    market: Market,
    cable: Ints,
    parts: Sequence[Cable | None],
    part: Ints,
    length_m: Floats,
    modules: Sequence[Transceiver],
    needs: MediaRequirements,
) -> OptionItems:
    """`cable`, `part` and `length_m` have an entry for each link."""
    for pin, links in span.pins:
        # A pinned module rules out cables with their own plugs, and a pinned cable all others.
        if not modules or pin not in market.catalog.modules:
            is_pinned = np.array([bool(own and own.id == pin) for own in parts])[part]
            length_m = np.where(_everywhere(is_pinned | ~links, cable), length_m, np.inf)
    first_link, of_link = distinct_rows(cable)
    first, kind = distinct_rows(part[first_link], _ranks(length_m[first_link]))
    numbers, vendors = [], {span.a.vendor, span.b.vendor}
    for link in first_link[first]:
        own, own_m = parts[part[link]], float(length_m[link])
        reaches_m = [fit.reach_m(module, own) for module in modules] if isinstance(own, PatchCable) else []
        safe_m = min((reach_m for reach_m in reaches_m if reach_m >= own_m), default=np.inf)
        numbers.append(needs.number(market.cable_need(own, own_m, safe_m, vendors) if own and own_m < np.inf else ()))
    return OptionItems(of_link, span.group[first_link], np.array(numbers)[kind])


def _ranks(length_m: Floats) -> Ints:
    """Lengths are few, and come in runs."""
    return np.searchsorted(np.unique(length_m[np.append(True, length_m[1:] != length_m[:-1])]), length_m)


def _longest_m(span: Span, cable: Ints) -> Floats:
    """For each link, the longest route on its cable: all legs have one length."""
    return greatest(cable, span.route_m, int(cable.max()) + 1)[cable]


def _everywhere(holds: Bools, group: Ints) -> Bools:
    """For each link, whether it holds for all links of its group."""
    return holds.copy() if holds.all() else np.bincount(group, ~holds)[group] == 0


def _all_share(value: Ints, group: Ints) -> Bools:
    return _everywhere(value == greatest(group, value, int(group.max()) + 1)[group], group)


def _assembly_way(
    span: Span,
    market: Market,
    assembly: DirectAttachCable,
    head: LinkGroupEnd,
    leg: LinkGroupEnd,
    needs: MediaRequirements,
) -> Way:
    """A plug fills its cage, so one cable must carry the whole group."""
    fits = _all_share(head.cage, span.group)
    if assembly.legs == 1:
        fits &= _all_share(leg.cage, span.group) & _everywhere(head.slot == leg.slot, span.group)
    else:
        fits &= leg.side_by_side(span.group)[span.group] & (leg.mode.ports == 1)
    if assembly.kind != "twisted pair":  # Nothing with its own plugs passes through a fiber panel.
        fits &= _everywhere(~span.structured, span.group)
    length_m = np.where(fits, sold_length_m(assembly, _longest_m(span, span.group)), np.inf)
    return Way(
        assembly.kind,
        _cable_items(span, market, span.group, (assembly,), np.zeros_like(span.group), length_m, (), needs),
    )


def _direct_cables(span: Span, a_sharing: int, b_sharing: int) -> tuple[Ints, Bools, Floats]:
    """For each link, the cord or splitter that would carry it, whether such a cable can, and its longest route."""
    a_connector = distinct_rows(span.a.cage, span.a.slot // a_sharing)[1]
    b_connector = distinct_rows(span.b.cage, span.b.slot // b_sharing)[1]
    if a_sharing == b_sharing:
        same_lanes = span.a.slot % a_sharing == span.b.slot % b_sharing
        paired = _all_share(b_connector, a_connector) & _all_share(a_connector, b_connector) & same_lanes
        return a_connector, _everywhere(paired, a_connector), _longest_m(span, a_connector)
    head, leg = (a_connector, span.b) if a_sharing > b_sharing else (b_connector, span.a)
    return head, leg.side_by_side(head)[head], _longest_m(span, head)


def _optical_way(
    span: Span,
    market: Market,
    near: list[Transceiver],
    far: list[Transceiver],
    cords: tuple[PatchCable | None, ...],
    needs: MediaRequirements,
    direct_cables: Callable[[int, int], tuple[Ints, Bools, Floats]],
) -> Way:
    """`cords` are a direct one, a shuffle and a trunk. A link takes the trunk if it is to be structured, or else the
    direct one; where neither's shape and length allow, the shuffle."""
    sharing = fit.links_per_connector(near[0], span.a.mode), fit.links_per_connector(far[0], span.b.mode)
    cable, possible, longest_m = direct_cables(*sharing)
    lengths_m = np.array(
        [
            sold_length_m(cord, route_m) if cord else np.full(len(cable), np.inf)
            for cord, route_m in zip(cords, (longest_m, span.route_m, longest_m), strict=True)
        ]
    )
    # A splitter has no trunk form, so a structured link that needs one goes through a shuffle panel.
    part, link = np.where(_everywhere(~span.structured, cable), _DIRECT, _TRUNK), np.arange(len(cable))
    shuffled = ~possible | np.isinf(lengths_m[part, link])
    for pin, links in span.pins:
        if (shuffle := cords[_SHUFFLE]) and shuffle.id == pin:
            shuffled |= ~_everywhere(~links, cable)
    part, cable = np.where(shuffled, _SHUFFLE, part), np.where(shuffled, len(cable) + link, cable)
    length_m = lengths_m[part, link]

    def module_items(side: LinkGroupEnd, modules: list[Transceiver]) -> OptionItems:
        cages = int(side.cage.max()) + 1
        usable = []
        for module in modules:
            unfit = length_m > np.array([fit.reach_m(module, cord) if cord else 0 for cord in cords])[part]
            for links in _pinned_otherwise(span, market, side, module):
                unfit |= links
            usable.append(np.bincount(side.cage, unfit, cages) == 0)
        offers = [market.module_offer(module, side.vendor) for module in modules]
        first, kind = distinct_rows(*usable)
        numbers = [needs.number(tuple(o for o, ok in zip(offers, usable, strict=True) if ok[cage])) for cage in first]
        return OptionItems(side.cage, greatest(side.cage, span.group, cages), np.array(numbers)[kind])

    cables = _cable_items(span, market, cable, cords, part, length_m, near + far, needs)
    return Way(near[0].fiber, cables, (module_items(span.a, near), module_items(span.b, far)))


def _pinned_otherwise(span: Span, market: Market, side: LinkGroupEnd, module: Transceiver) -> Iterator[Bools]:
    """Links that may not have this module on this side. A pinned module that fits neither side rules out all."""
    for pin, links in span.pins:
        if (pinned := market.catalog.modules.get(pin)) and pinned.id != module.id:
            fitting = [own for own in (span.a, span.b) if not fit.transceiver_mismatch(pinned, own.mode, span.protocol)]
            if side in fitting or not fitting:
                yield links
