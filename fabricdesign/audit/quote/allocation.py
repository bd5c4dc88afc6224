"""Allocates a quote's parts to a design's requirements: it meets as many as it can, with the fewest substitutes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.audit.quote.requirements import HostCage, LinkGroupKey, PartRequirement
from fabricdesign.audit.quote.result import QuoteItem
from fabricdesign.audit.quote.substitutes import SubstituteCheck

# What it costs to give a requirement something other than what was planned. Each cost outweighs those below it.
_OTHER_PART_COST = 10**6
_OTHER_LENGTH_COST = 10**4
_COST_PER_DECIMETER = 2
_OTHER_VENDOR_COST = 1


class QuotedStock(NamedTuple):
    """Quoted pieces that are interchangeable."""

    item: QuoteItem
    vendor: str
    """The vendor whose part number the quote gives, where that decides a plug's coding. Otherwise it is empty."""

    def doubtful_hosts(self, requirement: PartRequirement) -> list[str]:
        """Name the vendors of the requirement's devices that may refuse this stock's coding."""
        if not self.vendor:
            return []
        return sorted(requirement.host_vendors_other_than(self.vendor))


@dataclass
class QuoteAllocation:
    """Which quoted pieces go to which requirement."""

    requirements: Sequence[PartRequirement]
    given: Counter[tuple[QuotedStock, int]] = field(default_factory=Counter)
    """How many pieces of a stock go to the requirement with an index."""
    transceivers: dict[tuple[LinkGroupKey | None, HostCage], set[str]] = field(default_factory=lambda: defaultdict(set))
    """The transceivers that end up in each kind of cage of each link group."""

    def fitted_transceivers(self, requirement: PartRequirement, cage: HostCage) -> Collection[str]:
        """List the transceivers that end up in a kind of cage on the requirement's links."""
        allocated = self.transceivers.get((requirement.link_group, cage))
        if not allocated:
            return [cage.transceiver]
        return sorted(allocated)

    def unmet(self) -> list[tuple[PartRequirement, int]]:
        """List the requirements that are not fully met, each with how many pieces it lacks."""
        lacking = [requirement.count for requirement in self.requirements]
        for (_, index), count in self.given.items():
            lacking[index] -= count
        return [(requirement, count) for requirement, count in zip(self.requirements, lacking, strict=True) if count]

    @property
    def missing_pieces(self) -> int:
        return sum(count for _, count in self.unmet())


def allocate(
    requirements: Sequence[PartRequirement], stocks: Mapping[QuotedStock, int], check: SubstituteCheck
) -> QuoteAllocation:
    """Allocate the stocks to the design as planned, and then try other optics on one link group after another."""
    best = _allocate_as_stated(requirements, stocks, check)
    quoted_items = [stock.item for stock in stocks]
    optical_groups = dict.fromkeys(requirement.link_group for requirement in requirements if requirement.cage)
    for group in optical_groups:
        if not best.missing_pieces:
            break
        in_group = [requirement for requirement in requirements if requirement.link_group == group]
        elsewhere = [requirement for requirement in best.requirements if requirement.link_group != group]
        for changed in check.other_optics(in_group, quoted_items):
            trial = _allocate_as_stated([*elsewhere, *changed], stocks, check)
            if trial.missing_pieces < best.missing_pieces and _mostly_covers(trial, group):
                best = trial
    return best


def _mostly_covers(allocation: QuoteAllocation, group: LinkGroupKey | None) -> bool:
    """Tell whether half or more of each part of a link group is met. Else one wrong line would pass for a redesign."""
    needed: Counter[str] = Counter()
    for requirement in allocation.requirements:
        if requirement.link_group == group:
            needed[requirement.item.part] += requirement.count
    short: Counter[str] = Counter()
    for requirement, count in allocation.unmet():
        if requirement.link_group == group:
            short[requirement.item.part] += count
    return all(2 * short[part] <= count for part, count in needed.items())


def _allocate_as_stated(
    requirements: Sequence[PartRequirement], stocks: Mapping[QuotedStock, int], check: SubstituteCheck
) -> QuoteAllocation:
    """Allocate transceivers first, so that a longer cable is checked by the reach of those that it will really join."""
    allocation = QuoteAllocation(requirements)
    transceiver_indexes = [index for index, requirement in enumerate(requirements) if requirement.cage]
    other_indexes = [index for index, requirement in enumerate(requirements) if not requirement.cage]
    allocation.given.update(_cheapest_assignment(allocation, transceiver_indexes, stocks, check))

    # A cage gets the transceiver allocated to it, or else the planned one, which has yet to be bought.
    fitted = [(requirements[index], stock.item) for stock, index in allocation.given]
    fitted += [(requirement, requirement.item) for requirement, _ in allocation.unmet()]
    for requirement, item in fitted:
        if requirement.cage:
            allocation.transceivers[requirement.link_group, requirement.cage].add(item.part)

    allocation.given.update(_cheapest_assignment(allocation, other_indexes, stocks, check))
    return allocation


def _cheapest_assignment(
    allocation: QuoteAllocation, indexes: list[int], stocks: Mapping[QuotedStock, int], check: SubstituteCheck
) -> dict[tuple[QuotedStock, int], int]:
    """Assign stocks to the requirements with these indexes, as a maximum flow of least cost."""
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    flow = SimpleMinCostFlow()
    first_requirement_node = len(stocks)
    arcs = {}
    for stock_node, (stock, count) in enumerate(stocks.items()):
        flow.set_node_supply(stock_node, count)
        for index in indexes:
            requirement = allocation.requirements[index]
            # Transceivers were checked against the planned cables, so the planned item always serves.
            is_planned = stock.item == requirement.item
            if is_planned or not check.mismatch(stock.item, requirement, allocation.fitted_transceivers):
                arcs[stock, index] = flow.add_arc_with_capacity_and_unit_cost(
                    stock_node, first_requirement_node + index, count, _substitution_cost(stock, requirement)
                )
    if not arcs:
        return {}
    for index in indexes:
        flow.set_node_supply(first_requirement_node + index, -allocation.requirements[index].count)
    status = flow.solve_max_flow_with_min_cost()
    if status != flow.OPTIMAL:
        raise RuntimeError(f"min-cost flow ended {status}")
    return {pair: flow.flow(arc) for pair, arc in arcs.items() if flow.flow(arc)}


def _substitution_cost(stock: QuotedStock, requirement: PartRequirement) -> int:
    cost = 0
    if stock.item.part != requirement.item.part:
        cost += _OTHER_PART_COST
    difference_m = abs((stock.item.length_m or 0) - (requirement.item.length_m or 0))
    if decimeters := round(10 * difference_m):
        cost += _OTHER_LENGTH_COST + _COST_PER_DECIMETER * decimeters
    if stock.doubtful_hosts(requirement):
        cost += _OTHER_VENDOR_COST
    return cost
