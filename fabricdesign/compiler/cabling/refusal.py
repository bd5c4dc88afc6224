"""Says which links nothing fits, and the smallest change that would work. Each value named here was tried."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import Market
from fabricdesign.compiler.cabling.classes import workable
from fabricdesign.compiler.cabling.link_groups import Span, pinned_links
from fabricdesign.compiler.cabling.media_options import MediaRequirements, ways
from fabricdesign.compiler.cabling.options import Options
from fabricdesign.compiler.cabling.shorter_routes import shorter_routes
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Fabric, Floor, Ints, Sizing
from fabricdesign.units import counted, speed_text

_LONGEST_REACH_M = 2000
# From the least to the most drastic.
_RELAXATIONS = {
    "pins": "change or remove cabling.pins",
    "excluded_parts": "take {parts} out of cabling.excluded_parts",
    "allowed_parts": "add {parts} to cabling.allowed_parts",
    "copper": "set cabling.copper: true",
    "fiber": "set cabling.fiber: any",
    "panel_loss_db": "use low-loss panels, and leave out cabling.panel_loss_db",
    "structured": "leave out cabling.structured",
}


def idle_pins(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> Iterator[Problem]:
    for index, pin in enumerate(spec.intent.cabling.pins):
        key, fabric = ("cabling", "pins", index), next((f for s, f in networks if s.spec.network == pin.network), None)
        if unknown := [name for name in pin.devices if fabric and name not in fabric]:
            yield Problem(
                (*key, "devices"), f"the {pin.network} network has no {unknown[0]}", "use the names of devices.csv"
            )
        elif not fabric or not pinned_links(pin, pin.network, fabric).any():
            yield Problem(key, "matches no link of this design", "correct it, or remove it")


@dataclass(frozen=True)
class _Stranded:
    span: Span
    groups: Ints
    market: Market

    def relaxed(self, keys: Sequence[str]) -> _Stranded:
        span, policy = self.span, self.market.policy.model_copy(update={key: getattr(Cabling(), key) for key in keys})
        span = replace(
            span, pins=() if "pins" in keys else span.pins, structured=span.structured & ("structured" not in keys)
        )
        return _Stranded(span, self.groups, replace(self.market, policy=policy))

    def fits(self, longest_m: float = np.inf) -> bool:
        span, works = (
            replace(self.span, route_m=np.minimum(self.span.route_m, longest_m)),
            np.zeros(self.span.groups, bool),
        )
        for way in ways(span, self.market, MediaRequirements()):
            works |= workable(span, way)
        return bool(works[self.groups].all())

    def reach_m(self) -> int:
        """The longest route that would do."""
        fits, too_long = 0, min(_LONGEST_REACH_M + 1, int(self.span.route_m.max()) + 1)
        while too_long - fits > 1:
            middle = (fits + too_long) // 2
            fits, too_long = (middle, too_long) if self.fits(middle) else (fits, middle)
        return fits

    def least_relaxation(self, stated: Sequence[str]) -> tuple[str, ...]:
        sets = (keys for count in range(1, len(stated) + 1) for keys in combinations(stated, count))
        return next((keys for keys in sets if self.relaxed(keys).fits()), ())

    def advice(self, keys: Sequence[str]) -> str:
        parts = self.missing_parts(keys) if {"allowed_parts", "excluded_parts"} & set(keys) else ""
        return ", and ".join(_RELAXATIONS[key].format(parts=parts) for key in keys)

    def hosts_to_qualify(self) -> list[str]:
        """Switches in which a pinned linear module would do, if it were allowed there."""
        catalog, policy, span = self.market.catalog, self.market.policy, self.span
        if not any(part in catalog.modules and catalog.modules[part].linear for part, _ in span.pins):
            return []
        hosts = sorted(({span.a.host, span.b.host} & set(catalog.switches)) - set(policy.linear_optics))
        policy = policy.model_copy(update={"linear_optics": (*policy.linear_optics, *hosts)})
        return hosts if replace(self, market=replace(self.market, policy=policy)).fits() else []

    def missing_parts(self, keys: Sequence[str]) -> str:
        """Parts that the lists shut out, and that are enough: those of some way for each group, less any not needed."""
        policy, free, needs = self.market.policy, self.relaxed(keys), MediaRequirements()
        left, used = np.isin(np.arange(self.span.groups), self.groups), set[int]()

        def shut_out(numbers: set[int]) -> set[str]:
            bought = (need for need, number in needs.numbers.items() if number in numbers and need[0].stocked)
            offered = [{offer.part for offer in need} for need in bought]
            allowed = (set(policy.allowed_parts) or set().union(*offered)) - set(policy.excluded_parts)
            return {min(parts) for parts in offered if not parts & allowed}

        found = [(way, workable(free.span, way)) for way in ways(free.span, free.market, needs)]
        while left.any():
            options = [
                ({n for items in way.items for n in items.need[(works & left)[items.group]].tolist()}, works & left)
                for way, works in found
                if (works & left).any()
            ]
            numbers, covered = min(options, key=lambda option: (-option[1].sum(), len(shut_out(option[0]))))
            used, left = used | numbers, left & ~covered
        return " and ".join(sorted(shut_out(used)))


def nothing_fits(
    spec: Spec, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]], options: Options
) -> Iterator[Problem]:
    for (sizing, fabric), own in zip(networks, options.by_network, strict=True):
        for option in own:
            if groups := [group_class.groups for group_class in option.classes if not group_class.needs_by_way]:
                yield _problem(
                    spec, floor, sizing, fabric, _Stranded(option.span, np.concatenate(groups), options.market)
                )


def _problem(spec: Spec, floor: Floor, sizing: Sizing, fabric: Fabric, stranded: _Stranded) -> Problem:
    span, policy = stranded.span, spec.intent.cabling
    affected = np.flatnonzero(np.isin(span.group, stranded.groups))
    longest = affected[np.argmax(span.route_m[affected])]
    link, longest_m, reach_m = fabric.link(int(span.rows[longest])), span.route_m[longest], stranded.reach_m()
    links = f"{counted(len(affected), 'link')}, such as {link} ({longest_m:g} m)"
    if hosts := stranded.hosts_to_qualify():
        message = f"the pinned optics are linear, and not all hosts are qualified for them on {links}"
        fix = f"add {' and '.join(hosts)} to cabling.linear_optics once the maker has qualified it, or change the pin"
        return Problem(("cabling", "pins"), message, fix)
    stated = [key for key in _RELAXATIONS if getattr(policy, key) != getattr(Cabling(), key)]
    if keys := stranded.least_relaxation(stated):
        media = (
            f"{policy.fiber}{' or copper' * policy.copper} media"
            if keys == ("fiber",)
            else f"media allowed by {' and '.join(keys)}"
        )
        limit = f"; they reach {reach_m} m here" if reach_m else ""
        return Problem(("cabling", keys[0]), f"no {media} fit {links}{limit}", stranded.advice(keys))
    # Length may be one of two obstacles.
    if reach_m := reach_m or stranded.relaxed(stated).reach_m():
        shortened = replace(stranded, span=replace(span, route_m=np.minimum(span.route_m, reach_m)))
        also = "" if shortened.fits() else f", and {shortened.advice(shortened.least_relaxation(stated))}"
        fix = "; or ".join(
            own + also for own in shorter_routes(spec.intent.site, floor, fabric, span.rows[affected], reach_m)
        )
        message = f"no media reach far enough for {links}; the longest that fit these ports reach {reach_m} m"
        return Problem(("site",), message, fix)
    a, b = (
        f"{s.host} ({s.mode.cage.shell} as {s.mode}, lanes up to {s.mode.cage.lane_gbps}G)" for s in (span.a, span.b)
    )
    return Problem(
        sizing.spec.key("switch"),
        f"no media in the catalog join {a} to {b}: {links}",
        f"choose parts that both run {speed_text(span.a.mode.gbps)} over the same lanes and kind of optics",
    )
