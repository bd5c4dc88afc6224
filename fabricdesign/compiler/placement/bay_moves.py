"""Moves bays along the rows to where their links cost least, by min-cost flow.

The bays of one tier and width are assigned together, with all else held still. That step is optimal over the places
that it tries, but it does not see that host racks shift, so a move is kept only if the whole floor is cheaper for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.floor.open_floor import OpenFloor, OpenRack
from fabricdesign.compiler.placement.assignment import WORTH_MOVING, cheapest_assignment
from fabricdesign.compiler.placement.link_prices import LinkPrices
from fabricdesign.compiler.placement.packing import Bay
from fabricdesign.compiler.placement.rack_order import RackOrder
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.model import Floats, Floor, Ints
from fabricdesign.model.columns import distinct_rows, least_few, rows_by
from fabricdesign.model.floor import middle_height_m

_ROUNDS = 2
_LEAST_SAVING = 0.002
"""Bays stay amid what they serve unless moving them saves this share of the price of all links between racks."""
_NEAREST_PLACES = 24
"""A bay tries so many places near the middle of what it is cabled to."""

PricesByTier = list[dict[int, LinkPrices]]
"""For each network, the prices of the links above each tier."""


class _RackPairs(NamedTuple):
    """The links of one tier between each two racks. A pair has two rows, one from either side."""

    prices: LinkPrices
    near: Ints
    far: Ints
    near_height_m: Floats
    far_height_m: Floats
    links: Ints
    rows_by_near_rack: list[Ints]


class _BayLinks(NamedTuple):
    """The links from a bay to other racks."""

    by_tier: list[tuple[_RackPairs, Ints, Ints]]
    """Each tier's pairs, the rows of them that leave the bay, and which of its racks each is from."""
    far: Ints
    """The far rack of each of those rows, over all tiers."""
    links: Ints


class BayMover:
    """Improves the order of one packing's racks."""

    def __init__(
        self,
        floor: OpenFloor,
        geometry: Floor,
        networks: Sequence[WiredNetwork],
        prices: PricesByTier,
        allowed: AllowedParts,
    ) -> None:
        self._floor = floor
        self._geometry = geometry
        self._structured = allowed.policy.structured
        self._index = {rack: index for index, rack in enumerate(floor.racks)}
        self._links_by_bay: dict[Bay, _BayLinks] = {}
        self._pairs = [
            self._rack_pairs(network, link_tier, tier_prices)
            for network, prices_by_tier in zip(networks, prices, strict=True)
            for link_tier, tier_prices in prices_by_tier.items()
        ]

    def improve(self, order: RackOrder) -> int:
        """Move each tier's bays in turn, until a round saves nothing. Return the price of the links between racks."""

        def kind(bay: Bay) -> tuple[int, int]:
            return bay.opened_for.tier, len(bay.racks)

        classes = [list(bays) for _, bays in groupby(sorted(order.bays, key=kind), key=kind)]
        best_cents = self.total_cents()
        racks_at_last_try: dict[int, list[OpenRack]] = {}
        for _ in range(_ROUNDS):
            cents_before = best_cents
            for number, bays in enumerate(classes):
                # The same order would give the same moves, which were not worth keeping.
                if racks_at_last_try.get(number) == order.racks:
                    continue
                racks_at_last_try[number] = list(order.racks)
                steps = order.steps()
                moved = self._cheapest_steps(order, bays, steps)
                if all(np.array_equal(moved[bay], steps[bay]) for bay in bays):
                    continue
                order.move(steps | moved)
                cents = self.total_cents()
                if cents < best_cents * (1 - _LEAST_SAVING):
                    best_cents = cents
                else:
                    order.move(steps)
            if best_cents == cents_before:
                break
        return best_cents

    def _rack_pairs(self, network: WiredNetwork, link_tier: int, prices: LinkPrices) -> _RackPairs:
        fabric = network.fabric
        racks = [self._floor.rack_by_device[name] for name in fabric.names]
        units = [rack.contents[name].units for rack, name in zip(racks, fabric.names, strict=True)]
        rack = np.array([self._index[each] for each in racks])
        height_m = middle_height_m(np.array([each.start for each in units]), np.array([len(each) for each in units]))
        rows = (fabric.link_tier == link_tier) & (rack[fabric.links.a] != rack[fabric.links.b])
        near = np.concatenate([fabric.links.a[rows], fabric.links.b[rows]])
        far = np.concatenate([fabric.links.b[rows], fabric.links.a[rows]])
        examples, pair = distinct_rows(rack[near], rack[far])
        links = np.bincount(pair, minlength=len(examples))
        return _RackPairs(
            prices=prices,
            near=rack[near[examples]],
            far=rack[far[examples]],
            near_height_m=np.bincount(pair, height_m[near], len(examples)) / links,
            far_height_m=np.bincount(pair, height_m[far], len(examples)) / links,
            links=links,
            rows_by_near_rack=rows_by(rack[near[examples]], len(self._floor.racks)),
        )

    def _places(self) -> tuple[Floats, Ints]:
        """Give the x and y of every rack on the floor, and its row."""
        racks = [rack.rack for rack in self._floor.racks]
        return np.array([(rack.x_m, rack.y_m) for rack in racks]), np.array([rack.row for rack in racks])

    def total_cents(self) -> int:
        """Price the links between racks, as the racks stand now."""
        xy_m, row = self._places()
        total = 0
        for pairs in self._pairs:
            rows = np.flatnonzero(pairs.near < pairs.far)
            if len(rows):
                near = pairs.near[rows]
                total += int(self._cents(pairs, rows, xy_m.take(near, axis=0), row[near], xy_m, row))
        return total

    def _cents(self, pairs: _RackPairs, rows: Ints, near_xy_m: Floats, near_row: Ints, xy_m: Floats, row: Ints) -> Ints:
        """Total the links of these rows, with their near ends at these places. A leading axis lists alternatives."""
        far = pairs.far[rows]
        # A rack that stands on a place now would have moved over by one.
        apart_m = np.abs(near_xy_m - xy_m.take(far, axis=0))
        distance_m = np.maximum(apart_m[..., 0] + apart_m[..., 1], self._floor.spec.intent.site.rack_width_m)
        route_m = self._geometry.route_between_racks_m(distance_m, pairs.near_height_m[rows], pairs.far_height_m[rows])
        structured = np.full(route_m.shape, self._structured == "racks")
        if self._structured == "rows":
            structured = near_row != row[far]
        return np.asarray(pairs.prices.at(route_m, structured) @ pairs.links[rows])

    def _cheapest_steps(self, order: RackOrder, bays: list[Bay], steps: dict[Bay, Ints]) -> dict[Bay, Ints]:
        """Share out among these bays their own places, and places that host racks have now."""
        places = np.concatenate([[steps[bay] for bay in bays], _host_places(order, steps, len(bays[0].racks))])
        step_xy_m = order.xy_m
        place_xy_m = step_xy_m[places].mean(axis=1)
        xy_m, row = self._places()
        place_x_m, place_y_m = np.ascontiguousarray(place_xy_m.T)
        place_hall = order.hall[places[:, 0]]
        tried_by_bay = []
        cents_by_bay = []
        for home, bay in enumerate(bays):
            links, far, weights = self._links_that_leave(bay)
            x_m, y_m = (xy_m[far] * weights[:, None]).sum(axis=0) / weights.sum()
            distance_cm = np.rint(100 * (np.abs(place_x_m - x_m) + np.abs(place_y_m - y_m)))
            in_hall = np.flatnonzero(place_hall == bay.opened_for.hall)
            nearest = in_hall[least_few(distance_cm[in_hall], _NEAREST_PLACES)]
            tried = np.array(sorted({home, *nearest.tolist()}))
            cents = np.zeros(len(tried), np.int64)
            landing = order.landing(bay, places[tried])
            for pairs, rows, rack_in_bay in links:
                near = landing[:, rack_in_bay]
                cents += self._cents(pairs, rows, step_xy_m.take(near, axis=0), order.row[near], xy_m, row)
            cents[tried == home] -= (cents[tried == home] * WORTH_MOVING).astype(np.int64)
            tried_by_bay.append(tried)
            cents_by_bay.append(cents)
        chooser = np.repeat(np.arange(len(bays)), [len(tried) for tried in tried_by_bay])
        chosen = cheapest_assignment(
            [1] * len(bays), len(places), chooser, np.concatenate(tried_by_bay), np.concatenate(cents_by_bay)
        )
        return {bay: places[place] for bay, (place,) in zip(bays, chosen, strict=True)}

    def _links_that_leave(self, bay: Bay) -> _BayLinks:
        if bay not in self._links_by_bay:
            self._links_by_bay[bay] = self._find_links_that_leave(bay)
        return self._links_by_bay[bay]

    def _find_links_that_leave(self, bay: Bay) -> _BayLinks:
        racks = np.array([self._index[rack] for rack in bay.racks])
        links = []
        for pairs in self._pairs:
            rows = np.concatenate([pairs.rows_by_near_rack[rack] for rack in racks])
            rows = rows[(pairs.far[rows, None] != racks).all(axis=1)]
            if len(rows):
                links.append((pairs, rows, np.argmax(pairs.near[rows, None] == racks, axis=1)))
        far = np.concatenate([pairs.far[rows] for pairs, rows, _ in links] or [np.zeros(1, np.int64)])
        weights = np.concatenate([pairs.links[rows] for pairs, rows, _ in links] or [np.ones(1, np.int64)])
        return _BayLinks(links, far, weights)


def _host_places(order: RackOrder, steps: dict[Bay, Ints], width: int) -> Ints:
    """Cut the steps that host racks have into places of this width, which do not overlap."""
    free = np.ones(len(order.racks), bool)
    free[np.concatenate(list(steps.values()))] = False
    places = []
    next_step = 0
    for run in order.runs(free, width).tolist():
        if min(run) >= next_step:
            places.append(run)
            next_step = max(run) + 1
    return np.array(places, np.int64).reshape(-1, width)
