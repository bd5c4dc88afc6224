"""Hands out a quote's parts to a design's needs: as many as can be met, with as few stand-ins as can be."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.audit.quote.requirements import Item, Need, Socket
from fabricdesign.audit.quote.substitutes import Judge

# Ranks of preference; within one, the least excess length wins.
_OTHER_MAKER, _OTHER_LENGTH, _OTHER_PART = 1, 10**4, 10**6


class Stock(NamedTuple):
    item: Item
    maker: str
    """Whose number the quote gives, where that decides a plug's coding."""


@dataclass
class Allotment:
    needs: Sequence[Need]
    given: Counter[tuple[Stock, int]] = field(default_factory=Counter)
    """By stock, and the need's index."""
    modules: dict[tuple[object, Socket], set[str]] = field(default_factory=lambda: defaultdict(set))

    def placed(self, need: Need, socket: Socket) -> Collection[str]:
        return sorted(self.modules.get((need.span, socket)) or (socket.module,))

    def unmet(self) -> list[tuple[Need, int]]:
        left = [need.count for need in self.needs]
        for (_, index), count in self.given.items():
            left[index] -= count
        return [(need, count) for need, count in zip(self.needs, left, strict=True) if count]


def is_other_maker(stock: Stock, need: Need) -> bool:
    return bool(stock.maker) and bool(need.makers - {stock.maker, ""})


def _cost(stock: Stock, need: Need) -> int:
    excess = round(10 * abs((stock.item.length_m or 0) - (need.item.length_m or 0)))
    rank = _OTHER_PART * (stock.item.part != need.item.part) + _OTHER_LENGTH * bool(excess)
    return rank + 2 * excess + _OTHER_MAKER * is_other_maker(stock, need)


def _hand_out(result: Allotment, stocks: Mapping[Stock, int], indexes: list[int], judge: Judge) -> None:
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    flow, arcs = SimpleMinCostFlow(), {}
    for node, (stock, count) in enumerate(stocks.items()):
        flow.set_node_supply(node, count)
        for index in indexes:
            need = result.needs[index]
            # Modules were judged by the planned cords, so those always serve.
            if stock.item == need.item or not judge.fault(stock.item, need, result.placed):
                cost = _cost(stock, need)
                arcs[stock, index] = flow.add_arc_with_capacity_and_unit_cost(node, len(stocks) + index, count, cost)
    for index in indexes:
        flow.set_node_supply(len(stocks) + index, -result.needs[index].count)
    if arcs and (status := flow.solve_max_flow_with_min_cost()) != flow.OPTIMAL:
        raise RuntimeError(f"min-cost flow ended {status}")
    result.given.update({key: count for key, arc in arcs.items() if (count := flow.flow(arc))})


def _allot(needs: Sequence[Need], stocks: Mapping[Stock, int], judge: Judge) -> Allotment:
    """Modules go first, so that a longer cord is judged by the reach of those that it will really join."""
    result = Allotment(needs)
    _hand_out(result, stocks, [index for index, need in enumerate(needs) if need.socket], judge)
    taken = [(needs[index], stock.item) for stock, index in result.given]
    for need, item in [*taken, *((need, need.item) for need, _ in result.unmet())]:
        if need.socket:
            result.modules[need.span, need.socket].add(item.part)
    _hand_out(result, stocks, [index for index, need in enumerate(needs) if not need.socket], judge)
    return result


def allot(needs: Sequence[Need], stocks: Mapping[Stock, int], judge: Judge) -> Allotment:
    def lacking(allotment: Allotment) -> int:
        return sum(count for _, count in allotment.unmet())

    def has_whole(allotment: Allotment, span: object) -> bool:
        """Other optics must be there for most of every end and cord, or one wrong line would pass for a redesign."""
        short, total = Counter[str](), Counter[str]()
        for need in allotment.needs:
            total[need.item.part] += need.count * (need.span == span)
        for need, count in allotment.unmet():
            short[need.item.part] += count * (need.span == span)
        return all(2 * short[part] <= count for part, count in total.items())

    best = _allot(needs, stocks, judge)
    for span in dict.fromkeys(need.span for need in needs if need.socket):
        if not lacking(best):
            break
        others = [need for need in best.needs if need.span != span]
        for changed in judge.other_optics([need for need in needs if need.span == span], [own.item for own in stocks]):
            trial = _allot([*others, *changed], stocks, judge)
            if lacking(trial) < lacking(best) and has_whole(trial, span):
                best = trial
    return best
