"""Finds the best media by trying every plug in every cage, checked link by link with the catalog's own rules.

It shares no code with the compiler's choice of media, so that the two can be compared.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import networkx as nx

from fabricdesign.catalog import fit

MEDIA_BY_REACH = ("DAC", "ACC", "AEC", "AOC", "multi-mode", "single-mode")
MADE_TO_ORDER_M = (*range(5, 100, 5), *range(100, 500, 10))


class CagePort(NamedTuple):
    """One end of a link."""

    cage: tuple
    """The device and its cage."""
    slot: int
    mode: object
    rack: object
    vendor: str


class RoutedLink(NamedTuple):
    """A link's two ends, and how far its cable must run."""

    ends: tuple
    route_m: float


class Basket(NamedTuple):
    """Some things to buy, as what they come to."""

    part_numbers: frozenset
    """This stays empty unless part numbers are limited."""
    cents: int
    deciwatts: int

    def plus(self, other):
        part_numbers = self.part_numbers | other.part_numbers
        return Basket(part_numbers, self.cents + other.cents, self.deciwatts + other.deciwatts)


EMPTY_BASKET = Basket(frozenset(), 0, 0)


class Exhaustive:
    """Keeps every basket that no other with the same part numbers beats in both price and power."""

    def __init__(self, design, floor=None, **limits):
        self.design = design
        self.catalog = design.spec.catalog
        self.protocol = design.fabric.protocol
        self.floor = floor or design.floor
        self.policy = design.intent.cabling.model_copy(update=limits)
        self._transceivers = cache(lambda mode: self._allowed(fit.transceivers_for(self.catalog, mode, self.protocol)))
        cage_sets = _sets_sharing(self._links(), lambda end: end.cage)
        self._baskets_by_cage_set = [self._baskets_by_medium(links) for links in cage_sets]

    def best(self, rule=None):
        """Give the best dollars and watts within the limits, or None. A `rule` is `greedy` or `single_mode`."""
        choices = [_baskets_under_rule(by_medium, rule) for by_medium in self._baskets_by_cage_set]
        totals = [(basket.cents / 100, basket.deciwatts / 10) for basket in self._one_from_each(choices)]
        if self.policy.max_kw:
            totals = [(usd, power_w) for usd, power_w in totals if power_w <= self.policy.max_kw * 1000 + 1e-6]
        if self.policy.objective == "power":
            return min(totals, key=lambda total: total[::-1], default=None)
        return min(totals, default=None)

    def _links(self):
        fabric = self.design.fabric
        links = fabric.links
        nic = self.design.gpu_network.sizing.spec.host.nic

        def link_end(device, port_index):
            port = fabric.ports[port_index]
            host = fabric.devices[device].model if fabric.tier[device] else nic
            rack = self.floor.rack_of(fabric.names[device])
            return CagePort(cage=(device, port.cage), slot=port.slot, mode=port.mode, rack=rack, vendor=host.vendor)

        ends = zip(map(link_end, links.a, links.a_port), map(link_end, links.b, links.b_port), strict=True)
        return list(map(RoutedLink, ends, self.floor.routes_m(fabric)))

    def _allowed(self, parts):
        return [part for part in parts if not self.policy.allowed_parts or part.id in self.policy.allowed_parts]

    def _baskets_by_medium(self, links):
        """List the baskets for one cage set under each medium that works, from the shortest reach up."""
        found = {medium: [] for medium in MEDIA_BY_REACH}
        for medium, baskets in (*self._direct_attach_baskets(links), *self._optical_baskets(links)):
            if baskets:
                found[medium] += baskets
        return {medium: _unbeaten(baskets) for medium, baskets in found.items() if baskets}

    def _one_from_each(self, choices):
        """Add up one basket from each choice in every way that keeps to the limit on part numbers."""
        most_part_numbers = self.policy.max_part_numbers or 0
        totals = [EMPTY_BASKET]
        for baskets in choices:
            sums = (total.plus(basket) for total in totals for basket in baskets)
            totals = _unbeaten(total for total in sums if len(total.part_numbers) <= most_part_numbers)
        return totals

    def _basket(self, part_number, usd, power_w):
        part_numbers = frozenset([part_number] if self.policy.max_part_numbers else [])
        return Basket(part_numbers, round(100 * usd), round(10 * power_w))

    def _lengths_worth_trying_m(self, cable, route_m):
        longest_stock_m = max(cable.lengths_m, default=0)
        made_m = [length_m for length_m in MADE_TO_ORDER_M if length_m > longest_stock_m]
        lengths_m = [length_m for length_m in (*cable.lengths_m, *made_m) if length_m >= route_m]
        if not self.policy.max_part_numbers:
            return lengths_m[:1]
        # The first length that covers the design's longest route serves every link.
        longest_route_m = self.floor.routes_m(self.design.fabric).max()
        return lengths_m[: 1 + sum(length_m < longest_route_m for length_m in lengths_m)]

    def _cable_baskets(self, cable, a, b, links):
        """Make a basket of this cable in each length that will carry these links between ends `a` and `b`."""
        if fit.link_mismatch(a, b, cable, self.protocol):
            return []
        coded_for = None if a.transceiver else frozenset(end.vendor for end in links[0].ends)
        return [
            self._basket((cable.id, length_m, coded_for), cable.price_at(length_m), cable.total_power_w)
            for length_m in self._lengths_worth_trying_m(cable, max(link.route_m for link in links))
            if not fit.length_mismatch(a, b, cable, length_m)
        ]

    def _direct_attach_baskets(self, links):
        a, b = (fit.LinkEnd(end.mode, None) for end in links[0].ends)
        for cable in self._allowed(self.catalog.assemblies.values()):
            allowed = self.policy.fiber != "single-mode" if cable.kind == "AOC" else self.policy.copper
            if allowed and _one_cable_carries(links, cable.legs, plug=lambda end: end.cage, lane=lambda end: end.slot):
                yield cable.kind, self._cable_baskets(cable, a, b, links)

    def _optical_baskets(self, links):
        """Try every way to fill the cages with transceivers of one family."""
        end_by_cage = {end.cage: end for link in links for end in link.ends}
        families = {part.family for part in self.catalog.modules.values() if self.policy.fiber in ("any", part.fiber)}
        for family in families:
            options_by_cage = [
                [part for part in self._transceivers(end.mode) if part.family == family] for end in end_by_cage.values()
            ]
            for picks in product(*options_by_cage):
                transceiver_by_cage = dict(zip(end_by_cage, picks, strict=True))
                choices = [
                    [self._basket((part.id, end_by_cage[cage].vendor), part.price_usd, part.power_w)]
                    for cage, part in transceiver_by_cage.items()
                ]
                choices += self._patch_cable_choices(links, transceiver_by_cage)
                yield picks[0].fiber, self._one_from_each(choices)

    def _patch_cable_choices(self, links, transceiver_by_cage):
        """Give, for each set of links that share optical connectors, the baskets of patch cables that would do."""

        def links_per_connector(end):
            return fit.links_per_connector(transceiver_by_cage[end.cage], end.mode)

        def connector(end):
            return end.cage, end.slot // links_per_connector(end)

        def lane(end):
            return end.slot % links_per_connector(end)

        def baskets(patch_cable, link, carried):
            a, b = (fit.LinkEnd(end.mode, transceiver_by_cage[end.cage]) for end in link.ends)
            return self._cable_baskets(patch_cable, a, b, carried)

        for sharing in _sets_sharing(links, connector):
            options = []
            for patch_cable in self._allowed(self.catalog.cords.values()):
                if patch_cable.trunk:
                    continue
                if patch_cable.shuffle:
                    options += self._one_from_each(baskets(patch_cable, link, [link]) for link in sharing)
                elif _one_cable_carries(sharing, patch_cable.legs, plug=connector, lane=lane):
                    # The one cable must suit the transceivers of every link on it.
                    options += set.intersection(*(set(baskets(patch_cable, link, sharing)) for link in sharing))
            yield options


def _baskets_under_rule(baskets_by_medium, rule):
    media = {"greedy": list(baskets_by_medium)[:1], "single_mode": ["single-mode"], None: baskets_by_medium}[rule]
    return [basket for medium in media for basket in baskets_by_medium.get(medium, ())]


def _sets_sharing(links, key):
    """Split links into the sets that are joined, directly or not, by ends with an equal key."""
    graph = nx.Graph([tuple(map(key, link.ends)) for link in links])
    return [[link for link in links if key(link.ends[0]) in keys] for keys in nx.connected_components(graph)]


def _in_adjacent_racks(ends):
    columns = [end.rack.column for end in ends]
    return len({end.rack.row for end in ends}) == 1 and max(columns) - min(columns) <= 1


def _one_cable_carries(links, legs, plug, lane):
    """Tell whether there is one plug at each end with the lanes in order, or a head and legs that end close by."""
    a_ends, b_ends = zip(*(link.ends for link in links), strict=True)
    one_a_plug = len(set(map(plug, a_ends))) == 1
    one_b_plug = len(set(map(plug, b_ends))) == 1
    if legs == 1:
        return one_a_plug and one_b_plug and all(lane(a) == lane(b) for a, b in zip(a_ends, b_ends, strict=True))
    return (one_a_plug and _in_adjacent_racks(b_ends)) or (one_b_plug and _in_adjacent_racks(a_ends))


def _unbeaten(baskets):
    """Drop each basket for which another with the same part numbers costs no more and draws no more."""
    least_deciwatts = {}
    kept = []
    for basket in sorted(set(baskets), key=lambda basket: (basket.cents, basket.deciwatts)):
        if basket.deciwatts < least_deciwatts.get(basket.part_numbers, float("inf")):
            least_deciwatts[basket.part_numbers] = basket.deciwatts
            kept.append(basket)
    return kept
