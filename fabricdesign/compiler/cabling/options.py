"""Every way to cable every group of links on a given floor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fabricdesign.compiler.cabling.allowed_parts import Market, Need
from fabricdesign.compiler.cabling.classes import GroupClass, classify
from fabricdesign.compiler.cabling.link_groups import Span, spans
from fabricdesign.compiler.cabling.media_options import MediaRequirements, Way, ways
from fabricdesign.model import Fabric, Floor, Sizing

Amounts = tuple[int, int]
"""What the objective counts, then the other: cents and deciwatts, or the reverse."""


@dataclass(frozen=True, eq=False)
class SpanOptions:
    span: Span
    ways: list[Way]
    classes: list[GroupClass]


@dataclass(frozen=True, eq=False)
class Options:
    market: Market
    by_network: list[list[SpanOptions]]
    needs: list[Need]

    @property
    def classes(self) -> list[GroupClass]:
        return [group_class for network in self.by_network for option in network for group_class in option.classes]


def span_options(span: Span, market: Market, needs: MediaRequirements) -> SpanOptions:
    found = list(ways(span, market, needs))
    return SpanOptions(span, found, classify(span, found))


def all_options(market: Market, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]]) -> Options:
    all_spans = [list(spans(sizing, fabric, floor, market.policy)) for sizing, fabric in networks]
    market = replace(market, longest_route_m=max(float(span.route_m.max()) for own in all_spans for span in own))
    needs = MediaRequirements()
    by_network = [[span_options(span, market, needs) for span in own] for own in all_spans]
    return Options(market, by_network, list(needs.numbers))


def way_amounts(wanted: Counter[int], needs: Sequence[Need], objective: str) -> Amounts:
    """For one group, if each need takes its best offer: which it may, so long as no limit joins the groups."""
    first = second = 0
    for number, count in wanted.items():
        best = min((o.deciwatts, o.cents) if objective == "power" else (o.cents, o.deciwatts) for o in needs[number])
        first, second = first + count * best[0], second + count * best[1]
    return first, second


def unlimited_amounts(classes: Sequence[GroupClass], needs: Sequence[Need], objective: str) -> Amounts:
    """The optimum without limits, over the classes that can be cabled."""
    first = second = 0
    for own in classes:
        best = min((way_amounts(wanted, needs, objective) for wanted in own.needs_by_way.values()), default=(0, 0))
        first, second = first + len(own.groups) * best[0], second + len(own.groups) * best[1]
    return first, second
