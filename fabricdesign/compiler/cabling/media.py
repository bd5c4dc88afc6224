"""Runs the media choice over all networks at once, and hands its counts back to single links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, fit
from fabricdesign.compiler.cabling.allowed_parts import Market, Need, Offer
from fabricdesign.compiler.cabling.media_options import OptionItems
from fabricdesign.compiler.cabling.options import SpanOptions, all_options
from fabricdesign.compiler.cabling.refusal import idle_pins, nothing_fits
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import Bools, Cables, Fabric, Floor, Ints, MediaChoice, Sizing
from fabricdesign.model.columns import distinct_rows


def choose_media(
    spec: Spec, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]]
) -> tuple[list[Cables], MediaChoice]:
    from fabricdesign.compiler.cabling.media_choice import choose

    options = all_options(Market.of(spec), floor, networks)
    if problems := [*idle_pins(spec, networks), *nothing_fits(spec, floor, networks, options)]:
        raise IntentError(*problems)
    solution, choice = choose(options.classes, options.needs, spec.intent.cabling)
    stock, decisions = _Stock(options.market, options.needs, solution.bought), iter(solution.groups_by_way)
    cables = [
        _cables(fabric, own, decisions, stock) for (_, fabric), own in zip(networks, options.by_network, strict=True)
    ]
    return cables, choice


class _Stock:
    """What the solver bought, handed out in order."""

    def __init__(self, market: Market, needs: list[Need], bought: list[list[int]]) -> None:
        # The market's cords have the site's own panel loss.
        parts = {**market.catalog.assemblies, **market.catalog.cords, **{cord.id: cord for cord in market.cords}}
        self.cable_parts: tuple[Cable, ...] = tuple(parts.values())
        self.modules = tuple(market.catalog.modules.values())
        index = {part.id: i for parts in (self.cable_parts, self.modules) for i, part in enumerate(parts)}
        offers: list[Offer] = [offer for need in needs for offer in need]
        self.part = np.array([index[offer.part] for offer in offers])
        self.length_m = np.array([offer.length_m for offer in offers])
        self.units = np.repeat(np.arange(len(offers)), [count for counts in bought for count in counts])
        self.next_unit = np.cumsum([0, *map(sum, bought)])

    def hand_out(self, items: OptionItems, groups: Bools) -> Ints:
        """An offer for each item of these groups, by link."""
        offer, active = np.zeros(len(items.need), np.int64), groups[items.group]
        for need in np.unique(items.need[active]):
            takers = np.flatnonzero(active & (items.need == need))
            offer[takers] = self.units[self.next_unit[need] : self.next_unit[need] + len(takers)]
            self.next_unit[need] += len(takers)
        return offer[items.of_link]


def _cables(fabric: Fabric, options: list[SpanOptions], decisions: Iterator[dict[int, int]], stock: _Stock) -> Cables:
    cable, offer, a_transceiver, b_transceiver = np.full((4, len(fabric.links)), -1)
    route_m = np.zeros(len(fabric.links))
    for option in options:
        span, way_of_group = option.span, np.zeros(option.span.groups, np.int64)
        route_m[span.rows] = span.route_m
        for group_class in option.classes:
            counts = next(decisions)
            way_of_group[group_class.groups] = np.repeat(list(counts), list(counts.values()))
        for number in np.unique(way_of_group):
            way, groups = option.ways[number], way_of_group == number
            links = groups[span.group]
            cable[span.rows[links]] = cable.max() + 1 + way.cables.of_link[links]
            offer[span.rows[links]] = stock.hand_out(way.cables, groups)[links]
            for column, items in zip((a_transceiver, b_transceiver), way.modules, strict=False):
                column[span.rows[links]] = stock.part[stock.hand_out(items, groups)[links]]
    part = stock.part[offer]
    fec = _fec(fabric, stock, part, np.concatenate([a_transceiver, b_transceiver]))
    return Cables(
        stock.cable_parts, stock.modules, cable, part, route_m, stock.length_m[offer], a_transceiver, b_transceiver, fec
    )


def _fec(fabric: Fabric, stock: _Stock, part: Ints, module: Ints) -> NDArray[np.object_]:
    part = np.tile(part, 2)
    first, kind = distinct_rows(fabric.port_mode[fabric.end_port], module, part)
    names = []
    for end in first:
        own = fit.LinkEnd(
            fabric.ports[fabric.end_port[end]].mode, stock.modules[module[end]] if module[end] >= 0 else None
        )
        names.append(fit.fec(own, stock.cable_parts[part[end]], fabric.protocol))
    return np.array(names, object)[kind].reshape(2, -1).T
