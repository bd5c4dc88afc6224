"""The best media by trying every plug in every cage, judged link by link with the catalog's own rules."""

from functools import cache
from itertools import product
from math import ceil
from typing import NamedTuple

import networkx as nx

from fabricdesign.catalog import fit


class Tip(NamedTuple):
    """One end of a link."""

    cage: tuple
    slot: int
    mode: object
    rack: object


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


class Exhaustive:
    def __init__(self, design):
        self.design, self.catalog, self.protocol = design, design.spec.catalog, design.fabric.protocol
        self.fiber, self.by_power = design.intent.cabling.fiber, design.intent.cabling.objective == "power"
        self.modules = cache(lambda mode: fit.modules_for(self.catalog, mode, self.protocol))

    def best(self):
        """Dollars and watts."""
        fabric, floor, links = self.design.fabric, self.design.floor, self.design.fabric.links

        def tip(device, port):
            port = fabric.ports[port]
            return Tip((device, port.cage), port.slot, port.mode, floor.rack_of(fabric.names[device]))

        ends = zip(map(tip, links.a, links.a_port), map(tip, links.b, links.b_port), strict=True)
        runs = list(map(Run, ends, floor.routes_m(fabric)))
        return _total(self._least([*self._assemblies(g), *self._optics(g)]) for g in _joined(runs, lambda t: t.cage))

    def _least(self, options):
        return min(filter(None, options), key=lambda o: (round(o[1], 3), o[0]) if self.by_power else o, default=None)

    def _buy(self, cable, a, b, runs):
        if fit.link_fault(a, b, cable, self.protocol):
            return None
        route_m = max(run.route_m for run in runs)
        step_m = 5 if route_m <= 100 else 10
        length_m = min((m for m in cable.lengths_m if m >= route_m), default=ceil(route_m / step_m) * step_m)
        return None if fit.length_fault(a, b, cable, length_m) else (cable.price_at(length_m), cable.total_power_w)

    def _assemblies(self, runs):
        for cable in self.catalog.assemblies.values():
            allowed = cable.kind != "AOC" or self.fiber != "single-mode"
            if allowed and _one_cable_carries(runs, cable.legs, lambda tip: tip.cage, lambda tip: tip.slot):
                yield self._buy(cable, *(fit.End(tip.mode, None) for tip in runs[0].tips), runs)

    def _optics(self, runs):
        modes = {tip.cage: tip.mode for run in runs for tip in run.tips}
        for family in {m.family for m in self.catalog.modules.values() if self.fiber in ("any", m.fiber)}:
            for picks in product(*([m for m in self.modules(mode) if m.family == family] for mode in modes.values())):
                cords = self._cords(runs, dict(zip(modes, picks, strict=True)))
                yield _total([*cords, *((module.price_usd, module.power_w) for module in picks)])

    def _cords(self, runs, module):
        def place(tip):
            return divmod(tip.slot, fit.links_per_connector(module[tip.cage], tip.mode))

        def connector(tip):
            return tip.cage, place(tip)[0]

        def buy(cord, run, carried):
            return self._buy(cord, *(fit.End(tip.mode, module[tip.cage]) for tip in run.tips), carried)

        for shared in _joined(runs, connector):
            options = []
            for cord in self.catalog.cords.values():
                if cord.trunk:
                    continue
                if cord.shuffle:
                    options.append(_total(buy(cord, run, [run]) for run in shared))
                elif _one_cable_carries(shared, cord.legs, connector, lambda tip: place(tip)[1]):
                    verdicts = [buy(cord, run, shared) for run in shared]
                    options.append(verdicts[0] if all(verdicts) else None)
            yield self._least(options)


def _total(amounts):
    amounts = list(amounts)
    return tuple(map(sum, zip(*amounts, strict=True))) if all(amounts) else None
