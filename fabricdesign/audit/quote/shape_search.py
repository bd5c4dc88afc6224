"""Searches for changes to an intent that give the switches of a quote. Each is really sized, and none is built here."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations, product

from fabricdesign.audit.quote.changed_intent import ChangedIntent, Changes, SizedIntent
from fabricdesign.audit.quote.differences import SPARE_SWITCHES
from fabricdesign.audit.quote.requirements import ItemIndex
from fabricdesign.audit.quote.result import QuoteLine
from fabricdesign.catalog import DirectAttachCable, Part, Switch, Transceiver
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.units import ratio_text

_MOST_SIZINGS = 400
"""A count bounds the search, since a clock would give other answers on other machines."""
_MOST_GPUS = 2**18
_MOST_SWITCHES = 2**15
_MOST_MODELS = 3
_MOST_GPU_COUNTS = 3
_MOST_LEAF_COUNTS = 12
_PLUGS_PER_LINK = 2
_SPARE_PLUGS = 0.06
_USUAL_RATIOS = ("1:1", "2:1", "3:1", "4:1", "1.5:1", "7:1")
_LAYOUTS: tuple[Changes, ...] = (
    {"topology.planes": "1"},
    {"topology.planes": "2"},
    {"topology.planes": "4"},
    {"topology.style": "rail-optimized"},
    {"topology.style": "tor"},
    {"topology.style": "rail-only"},
    {"topology.striping": "uneven"},
)


@dataclass(frozen=True, kw_only=True)
class QuotedShape:
    """What a quote tells of the fabric that it is for."""

    switches: Counter[str]
    """The switches to be installed, by model."""
    switch_quantities: tuple[int, ...]
    """The quantity of each line of switches. Leaves and spines often have a line each."""
    plug_gbps: int
    """The capacity of all its transceivers and cable plugs together, which tells how many links it is for."""
    plugs_per_link: Mapping[NetworkName, float]
    """How much plug capacity each planned network buys for a Gb/s of links, since not every plug is filled."""

    @classmethod
    def of(cls, lines: Sequence[QuoteLine], design: Design, planned: SizedIntent) -> QuotedShape:
        items = ItemIndex(design.spec.catalog)
        switches: Counter[str] = Counter()
        quantities = []
        quoted_gbps = 0
        for line in lines:
            if not line.part or not line.quantity:
                continue
            part = items.part(line.part)
            quoted_gbps += line.quantity * _plug_gbps(part)
            if isinstance(part, Switch):
                switches[part.id] += line.quantity
                quantities.append(line.quantity)
        plugs_per_link = {}
        for name, sizing in planned.sizings.items():
            bought_gbps = sum(row.quantity * _plug_gbps(items.part(row.part)) for row in design.bom.of_network(name))
            plugs_per_link[name] = bought_gbps / max(1, sum(planned.tier_gbps(sizing)))
        return cls(
            switches=switches, switch_quantities=tuple(quantities), plug_gbps=quoted_gbps, plugs_per_link=plugs_per_link
        )

    def scale(self, sized: SizedIntent) -> float:
        """Estimate how many times these networks the quote is for, by its plugs or else by its switches."""
        needed_gbps = self.needed_plug_gbps(sized)
        if self.plug_gbps and needed_gbps:
            return self.plug_gbps / needed_gbps
        return self.switches.total() / sized.switches.total()

    def needed_plug_gbps(self, sized: SizedIntent) -> float:
        sizings = sized.sizings.items()
        return sum(
            self.plugs_per_link.get(name, _PLUGS_PER_LINK) * sum(sized.tier_gbps(each)) for name, each in sizings
        )

    def has_switches_of(self, sized: SizedIntent) -> bool:
        """Tell whether the quote has exactly these switches, but for a spare or two."""
        needed = sized.switches
        if needed.keys() != self.switches.keys():
            return False
        return all(0 <= self.switches[model] - count <= _spare_switches(count) for model, count in needed.items())

    def plug_error(self, sized: SizedIntent) -> float:
        """Give the share by which the quote's plugs miss these links. Spares are no error."""
        excess = self.scale(sized) - 1
        return round(max(0, -excess, excess - _SPARE_PLUGS), 2)


def _plug_gbps(part: Part) -> int:
    if isinstance(part, Transceiver):
        return part.plug.lanes * part.plug.lane_gbps
    if isinstance(part, DirectAttachCable):
        return part.head.lanes * part.head.lane_gbps + part.legs * part.leg.lanes * part.leg.lane_gbps
    return 0


def _spare_switches(count: int) -> int:
    return math.ceil(SPARE_SWITCHES * count)


class ShapeSearch:
    """Tries other switch models, networks, GPU counts, ratios, planes and counts of leaves and spines."""

    def __init__(self, intent: ChangedIntent, planned: SizedIntent, quoted: QuotedShape) -> None:
        self._intent = intent
        self._planned = planned
        self._quoted = quoted

    def matches(self) -> Iterator[SizedIntent]:
        """Yield the intents that have the quote's switches, each with as few changes as will do.

        A single change that also explains its plugs comes at once, which spares most quotes the rest of the search.
        """
        if self._quoted.switches.total() > _MOST_SWITCHES:
            return
        seen = set()
        doubtful = []
        for sized in self._trials():
            if self._quoted.has_switches_of(sized) and sized.outline not in seen:
                seen.add(sized.outline)
                simplest = self._intent.simplest(sized)
                if len(simplest.changes) <= 1 and self._quoted.plug_gbps and not self._quoted.plug_error(sized):
                    yield simplest
                else:
                    doubtful.append(simplest)
            if self._intent.sizings_done >= _MOST_SIZINGS:
                break
        yield from sorted(doubtful, key=self._unlikeliness)

    def _unlikeliness(self, sized: SizedIntent) -> tuple[float, ...]:
        spare_switches = self._quoted.switches.total() - sized.switches.total()
        return self._quoted.plug_error(sized), len(sized.changes), spare_switches

    def rewirings(self) -> Iterator[SizedIntent]:
        """Yield the other ways to cable the planned switches and plugs, such as in more planes."""
        for layout in _LAYOUTS:
            sized = self._intent.sized(layout)
            if sized and sized.outline != self._planned.outline and sized.switches == self._planned.switches:
                yield self._intent.simplest(sized)

    def _trials(self) -> Iterator[SizedIntent]:
        """Size the candidates, the simpler changes first."""
        starts = list(self._sized(self._hardware_changes()))
        for start in starts:
            yield start
            yield from self._with_other_gpus(start)
        ratios = [{"oversubscription": ratio} for ratio in _USUAL_RATIOS]
        layouts = [{**start.changes, **layout} for layout, start in product((*ratios, *_LAYOUTS), starts)]
        yield from self._sized(layouts)
        for start in starts:
            for with_ratio in (start, *self._with_quoted_ratio(start)):
                yield with_ratio
                yield from self._with_other_counts(with_ratio)
        for with_layout in self._sized(layouts):
            yield from self._with_other_gpus(with_layout)
        for start in starts:
            for with_gpus in self._with_other_gpus(start):
                yield from self._with_other_counts(with_gpus)

    def _sized(self, candidates: Iterable[Changes]) -> Iterator[SizedIntent]:
        return filter(None, map(self._intent.sized, candidates))

    def _hardware_changes(self) -> Iterator[Changes]:
        """List the ways in which the quote's switch models could be spread over tiers and networks."""
        planned = self._planned.switches
        quoted = [model for model, _ in self._quoted.switches.most_common(_MOST_MODELS)]
        unplanned = [model for model in quoted if model not in planned]
        if self._planned.spec.fabric.leaf.switch.id in self._quoted.switches:
            yield {}
            yield from self._network_changes(unplanned)
        if not unplanned:
            return
        for model in unplanned:
            yield {**self._transport_of(model), "switch": model}
        for leaf, spine in permutations(quoted, 2):
            if leaf in unplanned or spine in unplanned:
                yield {**self._transport_of(leaf), "switch": f"{{leaf: {leaf}, spine: {spine}}}"}

    def _network_changes(self, unplanned: Sequence[str]) -> Iterator[Changes]:
        if self._intent.gpu_fabric_only:
            return
        others = (NetworkName.FRONTEND, NetworkName.MANAGEMENT)
        toggles = {str(name): "false" if name in self._planned.sizings else "true" for name in others}
        if not self._quoted.has_switches_of(self._planned):
            yield from ({name: value} for name, value in toggles.items())
            yield toggles
        for name, model in product(others, unplanned):
            if name in self._planned.sizings:
                yield {f"{name}.switch": model}

    def _transport_of(self, model: str) -> Mapping[str, str]:
        spec = self._planned.spec
        switch = spec.catalog.switches.get(model)
        if not switch or switch.protocol == spec.fabric.protocol:
            return {}
        return {"transport": "infiniband" if switch.protocol == "infiniband" else "roce"}

    def _with_other_gpus(self, start: SizedIntent) -> Iterator[SizedIntent]:
        """Scale the GPUs by the quote's plugs, or else its switches. A third tier is not to scale, so scale twice."""
        tried = {start.spec.gpus}
        for _ in range(2):
            tiers = start.gpu_sizing.shape.tiers
            for gpus in self._gpu_counts(start):
                if gpus in tried:
                    continue
                tried.add(gpus)
                if sized := self._intent.sized({**start.changes, "gpus": str(gpus)}):
                    start = sized
                    yield sized
            if start.gpu_sizing.shape.tiers == tiers:
                return

    def _gpu_counts(self, start: SizedIntent) -> list[int]:
        """List the GPU counts that the quote may be for, given that it may hold spares. Round ones come first."""
        scale = self._quoted.scale(start)
        server = start.spec.fabric.host.server
        step = server.gpus * (server.rack.servers if server.rack else 1)
        if scale * start.spec.gpus > _MOST_GPUS:
            return []
        steps = scale * start.spec.gpus / step
        nearest = max(1, round(steps))
        fewest = max(1, math.floor(steps / (1 + _SPARE_PLUGS)))
        roundest = sorted(range(fewest, nearest + 1), key=lambda count: (-(count & -count), -count))
        counts = dict.fromkeys([*roundest[: _MOST_GPU_COUNTS - 1], nearest])
        return [count * step for count in counts]

    def _with_quoted_ratio(self, start: SizedIntent) -> Iterator[SizedIntent]:
        """Try the oversubscription that the quote's plugs leave, once every server is connected."""
        host_gbps, *uplink_gbps = start.tier_gbps(start.gpu_sizing)
        plugs_per_link = self._quoted.plugs_per_link[NetworkName.GPU]
        if not (any(uplink_gbps) and plugs_per_link and self._quoted.plug_error(start)):
            return
        for spares in (0, _SPARE_PLUGS / 2):
            excess_gbps = self._quoted.plug_gbps / (1 + spares) - self._quoted.needed_plug_gbps(start)
            left_gbps = sum(uplink_gbps) + excess_gbps / plugs_per_link
            if left_gbps <= 0:
                continue
            ratio = Fraction(host_gbps * sum(map(bool, uplink_gbps)) / left_gbps).limit_denominator(8)
            if ratio and (sized := self._intent.sized({**start.changes, "oversubscription": ratio_text(ratio)})):
                yield sized

    def _with_other_counts(self, start: SizedIntent) -> Iterator[SizedIntent]:
        """Split the quote's switches into leaves and spines in other ways than the sizing rule does."""
        if start.switches.keys() != self._quoted.switches.keys():
            return
        leaves, spines, _ = start.gpu_sizing.switches_by_tier
        quoted = self._quoted.switches.total() - start.switches.total() + leaves + spines
        step = start.gpu_sizing.shape.leaves_per_rail_group * start.gpu_sizing.spec.total_planes
        whole_rail_groups = range(step * math.ceil(quoted / 2 / step), quoted, step)
        nearest_first = sorted(whole_rail_groups, key=lambda count: abs(count - 2 * quoted / 3))
        on_lines = [count for count in self._quoted.switch_quantities if quoted / 2 <= count < quoted]
        leaf_counts = list(dict.fromkeys([*on_lines, leaves, quoted - spines, *nearest_first]))[:_MOST_LEAF_COUNTS]
        for count, spares in product(leaf_counts, (0, _spare_switches(quoted))):
            if 0 < count < quoted - spares:
                counts = {"topology.leaves": str(count), "topology.spines": str(quoted - spares - count)}
                if sized := self._intent.sized({**start.changes, **counts}):
                    yield sized
