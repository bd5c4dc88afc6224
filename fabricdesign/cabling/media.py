"""Runs the media choice over all networks at once, and hands its counts back to single links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fabricdesign.cabling.classes import GroupClass, classify
from fabricdesign.cabling.refusal import nothing_fits
from fabricdesign.cabling.spans import Span, spans
from fabricdesign.cabling.ways import Items, Need, Needs, Offer, Way, ways
from fabricdesign.catalog import Cable, Catalog
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import Bools, Cables, Fabric, Floats, Floor, Ints, MediaChoice


@dataclass(frozen=True, eq=False)
class _Options:
    span: Span
    ways: list[Way]
    classes: list[GroupClass]


def choose_media(spec: Spec, floor: Floor, fabrics: Sequence[Fabric]) -> tuple[list[Cables], MediaChoice]:
    from fabricdesign.cabling.solver import solve  # Half a second to import.

    needs, routes_m = Needs(), [floor.routes_m(fabric) for fabric in fabrics]
    options = [list(_options(spec, f, floor, route_m, needs)) for f, route_m in zip(fabrics, routes_m, strict=True)]
    classes = [group_class for network in options for option in network for group_class in option.classes]
    solution = solve(classes, list(needs.numbers), spec.intent.cabling.objective)
    stock, decisions = _Stock(spec.catalog, list(needs.numbers), solution.bought), iter(solution.groups_by_way)
    return [_cables(*network, decisions, stock) for network in zip(options, routes_m, strict=True)], solution.choice


def _options(spec: Spec, fabric: Fabric, floor: Floor, route_m: Floats, needs: Needs) -> Iterator[_Options]:
    problems = []
    for span in spans(fabric, floor, route_m):
        span_ways = list(ways(span, spec.catalog, spec.intent.cabling, needs))
        classes = classify(span, span_ways)
        if stranded := [group_class.groups for group_class in classes if not group_class.needs_by_way]:
            problems.append(nothing_fits(spec, fabric, span, np.concatenate(stranded)))
        yield _Options(span, span_ways, classes)
    if problems:
        raise IntentError(*problems)


class _Stock:
    """What the solver bought, handed out in order."""

    def __init__(self, catalog: Catalog, needs: list[Need], bought: list[list[int]]) -> None:
        self.cable_parts: tuple[Cable, ...] = (*catalog.assemblies.values(), *catalog.cords.values())
        self.modules = tuple(catalog.modules.values())
        index = {part.id: i for parts in (self.cable_parts, self.modules) for i, part in enumerate(parts)}
        offers: list[Offer] = [offer for need in needs for offer in need]
        self.part = np.array([index[offer.part] for offer in offers])
        self.length_m = np.array([offer.length_m for offer in offers])
        self.units = np.repeat(np.arange(len(offers)), [count for counts in bought for count in counts])
        self.next_unit = np.cumsum([0, *map(sum, bought)])

    def hand_out(self, items: Items, groups: Bools) -> Ints:
        """An offer for each item of these groups, by link."""
        offer, active = np.zeros(len(items.need), np.int64), groups[items.group]
        for need in np.unique(items.need[active]):
            takers = np.flatnonzero(active & (items.need == need))
            offer[takers] = self.units[self.next_unit[need] : self.next_unit[need] + len(takers)]
            self.next_unit[need] += len(takers)
        return offer[items.of_link]


def _cables(options: list[_Options], route_m: Floats, decisions: Iterator[dict[int, int]], stock: _Stock) -> Cables:
    cable, offer, a_module, b_module = np.full((4, len(route_m)), -1)
    for option in options:
        span, way_of_group = option.span, np.zeros(option.span.groups, np.int64)
        for group_class in option.classes:
            counts = next(decisions)
            way_of_group[group_class.groups] = np.repeat(list(counts), list(counts.values()))
        for number in np.unique(way_of_group):
            way, groups = option.ways[number], way_of_group == number
            links = groups[span.group]
            cable[span.rows[links]] = cable.max() + 1 + way.cables.of_link[links]
            offer[span.rows[links]] = stock.hand_out(way.cables, groups)[links]
            for column, items in zip((a_module, b_module), way.modules, strict=False):
                column[span.rows[links]] = stock.part[stock.hand_out(items, groups)[links]]
    return Cables(
        stock.cable_parts, stock.modules, cable, stock.part[offer], route_m, stock.length_m[offer], a_module, b_module
    )
