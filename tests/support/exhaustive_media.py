"""The best media by trying every plug in every cage, judged link by link with the catalog's own rules."""

from functools import cache, reduce
from itertools import product
from typing import NamedTuple

import networkx as nx

from fabricdesign.catalog import fit


class Tip(NamedTuple):
    """One end of a link."""

    cage: tuple
    slot: int
    mode: object
    rack: object
    vendor: str


class Run(NamedTuple):
    tips: tuple
    route_m: float


def _joined(runs, key):
    """The sets of runs whose ends share a key."""
    graph = nx.Graph([tuple(map(key, run.tips)) for run in runs])
    return [[run for run in runs if key(run.tips[0]) in part] for part in nx.connected_components(graph)]


def _adjacent(tips):
    columns = [tip.rack.column for tip in tips]
    return len({tip.rack.row for tip in tips}) == 1 and max(columns) - min(columns) <= 1


def _one_cable_carries(runs, legs, plug, lane):
    """One plug at each end with the lanes in order; or a head, and legs that end close together."""
    sides = list(zip(*(run.tips for run in runs), strict=True))
    single = [len(set(map(plug, side))) == 1 for side in sides]
    if legs == 1:
        return all(single) and all(lane(run.tips[0]) == lane(run.tips[1]) for run in runs)
    return any(single[head] and _adjacent(sides[1 - head]) for head in (0, 1))


class Basket(NamedTuple):
    parts: frozenset
    """Part numbers, where they are limited."""
    cents: int
    deciwatts: int


NOTHING = Basket(frozenset(), 0, 0)
BY_REACH = ("DAC", "ACC", "AEC", "AOC", "multi-mode", "single-mode")


class Exhaustive:
    """Keeps every basket that no other with the same part numbers beats in both price and power."""

    def __init__(self, design, floor=None, **limits):
        self.design, self.catalog, self.protocol = design, design.spec.catalog, design.fabric.protocol
        self.floor, self.policy = floor or design.floor, design.intent.cabling.model_copy(update=limits)
        self.modules = cache(lambda mode: self._allowed(fit.transceivers_for(self.catalog, mode, self.protocol)))
        self.groups = [self._by_medium(runs) for runs in _joined(self._runs(), lambda tip: tip.cage)]

    def best(self, rule=None):
        """Dollars and watts, or None. A `rule` is `greedy` or `single_mode`."""
        chosen = []
        for by_medium in self.groups:
            media = {"greedy": list(by_medium)[:1], "single_mode": ["single-mode"], None: by_medium}[rule]
            chosen.append([basket for medium in media for basket in by_medium.get(medium, ())])
        cap_w = self.policy.max_kw and self.policy.max_kw * 1000
        amounts = [(b.cents / 100, b.deciwatts / 10) for b in self._together(chosen)]
        amounts = [own for own in amounts if not cap_w or own[1] <= cap_w + 1e-6]
        return min(amounts, key=lambda own: own[::-1] if self.policy.objective == "power" else own, default=None)

    def _runs(self):
        fabric, links = self.design.fabric, self.design.fabric.links

        def tip(device, port):
            port = fabric.ports[port]
            host = fabric.devices[device].model if fabric.tier[device] else self.design.gpu_network.sizing.spec.host.nic
            return Tip((device, port.cage), port.slot, port.mode, self.floor.rack_of(fabric.names[device]), host.vendor)

        ends = zip(map(tip, links.a, links.a_port), map(tip, links.b, links.b_port), strict=True)
        return list(map(Run, ends, self.floor.routes_m(fabric)))

    def _allowed(self, parts):
        return [part for part in parts if part.id in (self.policy.allowed_parts or [part.id])]

    def _by_medium(self, runs):
        found = {medium: [] for medium in BY_REACH}
        for medium, baskets in (*self._assemblies(runs), *self._optics(runs)):
            if baskets:
                found[medium] += baskets
        return {medium: _unbeaten(baskets) for medium, baskets in found.items() if baskets}

    def _together(self, choices):
        """One basket from each choice, within the limit on part numbers."""

        def add(these, those):
            sums = (
                Basket(a.parts | b.parts, a.cents + b.cents, a.deciwatts + b.deciwatts) for a in these for b in those
            )
            return _unbeaten(own for own in sums if len(own.parts) <= (self.policy.max_part_numbers or 0))

        return reduce(add, choices, [NOTHING])

    def _basket(self, part_number, usd, power_w):
        parts = frozenset([part_number] if self.policy.max_part_numbers else [])
        return Basket(parts, round(100 * usd), round(10 * power_w))

    def _buy(self, cable, a, b, runs):
        """In every length that will do. One length past the design's longest route serves every link."""
        if fit.link_mismatch(a, b, cable, self.protocol):
            return []
        route_m = max(run.route_m for run in runs)
        made_m = [m for m in (*range(5, 100, 5), *range(100, 500, 10)) if m > max(cable.lengths_m, default=0)]
        lengths_m = [m for m in (*cable.lengths_m, *made_m) if m >= route_m]
        if not self.policy.max_part_numbers:
            lengths_m = lengths_m[:1]
        else:
            longest_m = self.floor.routes_m(self.design.fabric).max()
            lengths_m = lengths_m[: 1 + sum(m < longest_m for m in lengths_m)]
        coded_for = None if a.module else frozenset(tip.vendor for tip in runs[0].tips)
        return [
            self._basket((cable.id, m, coded_for), cable.price_at(m), cable.total_power_w)
            for m in lengths_m
            if not fit.length_mismatch(a, b, cable, m)
        ]

    def _assemblies(self, runs):
        for cable in self._allowed(self.catalog.assemblies.values()):
            allowed = self.policy.fiber != "single-mode" if cable.kind == "AOC" else self.policy.copper
            if allowed and _one_cable_carries(runs, cable.legs, lambda tip: tip.cage, lambda tip: tip.slot):
                yield cable.kind, self._buy(cable, *(fit.LinkEnd(tip.mode, None) for tip in runs[0].tips), runs)

    def _optics(self, runs):
        modes = {tip.cage: tip.mode for run in runs for tip in run.tips}
        vendors = {tip.cage: tip.vendor for run in runs for tip in run.tips}
        for family in {m.family for m in self.catalog.modules.values() if self.policy.fiber in ("any", m.fiber)}:
            for picks in product(*([m for m in self.modules(mode) if m.family == family] for mode in modes.values())):
                cords = self._cords(runs, dict(zip(modes, picks, strict=True)))
                coded = zip(picks, vendors.values(), strict=True)
                modules = ([self._basket((m.id, vendor), m.price_usd, m.power_w)] for m, vendor in coded)
                yield picks[0].fiber, self._together([*modules, *cords])

    def _cords(self, runs, module):
        def place(tip):
            return divmod(tip.slot, fit.links_per_connector(module[tip.cage], tip.mode))

        def connector(tip):
            return tip.cage, place(tip)[0]

        def buy(cord, run, carried):
            return self._buy(cord, *(fit.LinkEnd(tip.mode, module[tip.cage]) for tip in run.tips), carried)

        for shared in _joined(runs, connector):
            options = []
            for cord in self._allowed(self.catalog.cords.values()):
                if cord.trunk:
                    continue
                if cord.shuffle:
                    options += self._together(buy(cord, run, [run]) for run in shared)
                elif _one_cable_carries(shared, cord.legs, connector, lambda tip: place(tip)[1]):
                    options += set.intersection(*(set(buy(cord, run, shared)) for run in shared))
            yield options


def _unbeaten(baskets):
    least_deciwatts, kept = {}, []
    for basket in sorted(set(baskets), key=lambda own: own[1:]):
        if basket.deciwatts < least_deciwatts.get(basket.parts, float("inf")):
            least_deciwatts[basket.parts] = basket.deciwatts
            kept.append(basket)
    return kept
