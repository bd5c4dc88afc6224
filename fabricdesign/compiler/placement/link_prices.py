"""Estimates what one link of a group costs at each length, supposing that the links in its cages are as long."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.cabling.candidates import CandidateFinder, best_option_total, link_group_candidates
from fabricdesign.compiler.cabling.link_groups import LinkGroup, LinkGroupEnd, PinnedPart
from fabricdesign.compiler.cabling.media_options import RequirementNumbers
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.model import Bools, Floats, Floor, Ints, take
from fabricdesign.model.columns import distinct_values
from fabricdesign.records import dataclass

_CENTS_PER_DECIWATT = 10_000
"""Where power is the objective, this makes it outweigh any price."""
UNREACHABLE_CENTS = 10**9
"""The price of a link that nothing reaches, unless ten times the highest real price is more in this currency."""
_LONGEST_PRICED_M = 2000
_NO_MEDIA = -1
_ROUTE_ALLOWANCE_M = 20
"""No route should be longer than twice the floor's length and width, and this much for rises and slack."""


@dataclass(frozen=True, eq=False)
class LinkPrices:
    """A table of one link's price in cents by the length of its route."""

    lengths_m: Floats
    cents: Ints
    """It has a column for routes up to each length, and a last one for longer routes. Its first row is for direct
    links, and with structured cabling there is a second for links through panels."""

    def at(self, route_m: Floats, structured: Bools) -> Ints:
        """Price links with these routes. Routes are whole decimeters, so a table of those saves a search for each."""
        route_dm = np.rint(10 * route_m).astype(np.intp)
        columns = 1 << int(route_dm.max()).bit_length()
        if len(self.cents) > 1:
            route_dm += structured * columns
        return np.asarray(_cents_by_decimeter(self, columns).take(route_dm))


@lru_cache(maxsize=32)
def _cents_by_decimeter(prices: LinkPrices, columns: int) -> Ints:
    table_m = np.arange(columns) / 10
    # A cent a meter on top pulls a switch toward the next cheaper length.
    return np.ascontiguousarray(prices.cents[:, np.searchsorted(prices.lengths_m, table_m)] + table_m.astype(np.int64))


def prices_by_link_tier(
    finder: CandidateFinder, floor: Floor, network: WiredNetwork, is_movable: Bools
) -> dict[int, LinkPrices]:
    """Price each tier of links. Where a tier's links differ, all are priced like the kind of which most can move."""
    fabric = network.fabric
    rack_xy_m = np.array([(rack.x_m, rack.y_m) for rack in floor.racks])
    longest_route_m = 2 * np.ptp(rack_xy_m, axis=0).sum() + _ROUTE_ALLOWANCE_M
    moves_along = is_movable[fabric.links.a] | is_movable[fabric.links.b]
    groups = sorted(finder.link_groups(network, floor), key=lambda group: moves_along[group.rows].sum())
    group_by_link_tier = {int(fabric.link_tier[group.rows[0]]): group for group in groups}
    allowed = finder.allowed.without_limits()
    return {link_tier: link_prices(group, allowed, longest_route_m) for link_tier, group in group_by_link_tier.items()}


def link_prices(group: LinkGroup, allowed: AllowedParts, longest_m: float) -> LinkPrices:
    """Price a group's links by finding the best media for its largest cage set at every length that is sold."""
    lengths_m = _lengths_to_price_m(allowed, longest_m)
    typical_links = np.flatnonzero(group.cage_set == np.argmax(np.bincount(group.cage_set)))
    direct = _copy_for_each_length(group, typical_links, lengths_m)
    samples = [direct]
    if allowed.policy.structured != "none":
        samples.append(replace(direct, structured=np.ones_like(direct.structured)))
    cents = np.array([_cage_set_prices(sample, allowed) // len(typical_links) for sample in samples])
    unreachable_cents = max(UNREACHABLE_CENTS, 10 * cents.max())
    return LinkPrices(lengths_m, np.where(cents < 0, unreachable_cents, cents))


def _lengths_to_price_m(allowed: AllowedParts, longest_m: float) -> Floats:
    """List every stock length, and the made-to-order steps up to the longest route that there may be."""
    cables = (*allowed.direct_attach_cables, *allowed.patch_cables)
    stock_m = [length_m for cable in cables for length_m in cable.lengths_m]
    made_to_order_m = [*range(5, 100, 5), *range(100, min(_LONGEST_PRICED_M, int(longest_m)) + 10, 10)]
    return distinct_values(np.array([*stock_m, *made_to_order_m]))


def _copy_for_each_length(group: LinkGroup, links: Ints, lengths_m: Floats) -> LinkGroup:
    """Make an imaginary link group that has, for each length, one cage set like that of these links."""
    copy = np.repeat(np.arange(len(lengths_m)), len(links))
    original = np.tile(links, len(lengths_m))

    def copied_end(end: LinkGroupEnd) -> LinkGroupEnd:
        # Each copy has cages of its own, and all of them stand in one rack.
        _, cage_in_copy = np.unique(end.cage[original], return_inverse=True)
        cage = copy * (cage_in_copy.max() + 1) + cage_in_copy
        one_rack = np.zeros_like(copy)
        return replace(take(end, original), cage=cage, rack_row=one_rack, rack_column=one_rack)

    return LinkGroup(
        protocol=group.protocol,
        rows=original,
        a=copied_end(group.a),
        b=copied_end(group.b),
        route_m=lengths_m[copy],
        cage_set=copy,
        structured=np.zeros(len(copy), bool),
        # A pin holds for the copies if it holds for most of the group's links.
        pins=tuple(PinnedPart(pin.part, np.full(len(copy), pin.links.mean() > 0.5)) for pin in group.pins),
    )


def _cage_set_prices(sample: LinkGroup, allowed: AllowedParts) -> Ints:
    """Price each cage set, and one more that stands for longer routes. A negative price means that no media fit."""
    objective = allowed.policy.objective
    numbers = RequirementNumbers()
    classes = link_group_candidates(sample, allowed, numbers).classes
    requirements = numbers.in_order()
    cents = np.full(sample.cage_set_count + 1, _NO_MEDIA)
    for cage_set_class in classes:
        if not cage_set_class.can_be_cabled:
            continue
        best = best_option_total(cage_set_class, requirements, objective)
        if objective == "power":
            cents[cage_set_class.cage_sets] = best.objective * _CENTS_PER_DECIWATT + best.tie_break
        else:
            cents[cage_set_class.cage_sets] = best.objective
    return cents
