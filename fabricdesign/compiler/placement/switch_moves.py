"""Moves switches to where their links cost least, since that decides what copper and multi-mode can reach.

Tier by tier, with the others held still, min-cost flow assigns switches to slots. Each step is optimal for its arc
prices; the whole is not, and those prices ignore that links share cages. So the result is kept only if the real
choice of media is better for it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import Market
from fabricdesign.compiler.cabling.link_groups import spans
from fabricdesign.compiler.cabling.options import all_options, unlimited_amounts
from fabricdesign.compiler.placement.link_prices import LinkPrices, link_prices
from fabricdesign.compiler.placement.nearest_slots import SlotFinder
from fabricdesign.compiler.placement.slots import Slot, Slots
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, SPINE, Fabric, Floats, Floor, Ints, Sizing
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.model.floor import middle_height_m

_ROUNDS = 4
_WORTH_MOVING = 0.01
"""A switch stays unless moving saves this share of its links' price: tidy racks are worth something too."""


def place_switches(spec: Spec, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]]) -> tuple[Floor, float]:
    """The better floor, and what it saves these networks in the objective's unit; 0 where no saving can be claimed."""
    market = Market.of(spec)
    unlimited = replace(market, policy=market.policy.model_copy(update={"max_part_numbers": None, "max_kw": None}))
    slots, places = Slots(spec, floor), dict(floor.places)
    movers = [_Mover(spec, unlimited, floor, *network) for network in networks]
    steps, idle = [(mover, tier) for mover in movers for tier in (LEAF, SPINE, CORE)], 0
    for mover, tier in steps * _ROUNDS:
        idle = 0 if mover.step(tier, slots, places) else idle + 1
        if idle == len(steps):
            break
    if places == floor.places:
        return floor, 0
    moved = replace(floor, racks=tuple(slots.racks), places=places)
    before, after = (_worth(market, own, networks) for own in (floor, moved))
    if after >= before:
        return floor, 0
    # The management network is not there yet, and will take its share of any limit.
    if before.stranded_groups or before.past_limits or (spec.management and market.limited):
        return moved, 0
    return moved, (before.objective - after.objective) / (10 if market.policy.objective == "power" else 100)


class _Worth(NamedTuple):
    """Less is better, field by field."""

    stranded_groups: int
    past_limits: bool
    objective: int
    other_amount: int


def _worth(market: Market, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]]) -> _Worth:
    options, objective = all_options(market, floor, networks), market.policy.objective
    stranded = sum(len(own.groups) for own in options.classes if not own.needs_by_way)
    if market.limited and not stranded:
        from fabricdesign.compiler.cabling.media_choice import choose

        # A move that brings copper within reach also brings a part number, which a limit may not have room for.
        with suppress(IntentError):
            solution = choose(options.classes, options.needs, market.policy)[0]
            amounts = solution.cents, solution.deciwatts
            return _Worth(0, False, *(amounts[::-1] if objective == "power" else amounts))
    return _Worth(stranded, market.limited, *unlimited_amounts(options.classes, options.needs, objective))


class _Side(NamedTuple):
    """A switch's neighbors below, or those above, and its links to each."""

    link_tier: int
    neighbors: Ints
    links: Ints


class _Twins(NamedTuple):
    members: list[int]
    sides: tuple[int, ...]


class _Mover:
    """One network."""

    def __init__(self, spec: Spec, market: Market, floor: Floor, sizing: Sizing, fabric: Fabric) -> None:
        self.spec, self.floor, self.sizing, self.fabric = spec, floor, sizing, fabric
        self.where = np.array([(rack.x_m, rack.y_m) for rack in floor.racks])
        self.hall = np.array([rack.hall for rack in floor.racks])
        self.zone = floor.zones(market.policy.structured)
        longest_m = 2 * np.ptp(self.where, axis=0).sum() + 20
        self.prices: dict[int, LinkPrices] = {
            int(fabric.link_tier[span.rows[0]]): link_prices(span, market, longest_m)
            for span in spans(sizing, fabric, floor, market.policy)
        }
        self.units = np.array([device.model.rack_units for device in fabric.devices])
        self.twins = {tier: self._twins(tier) for tier in (LEAF, SPINE, CORE)}

    def _twins(self, tier: int) -> tuple[list[_Twins], list[_Side]]:
        """Unpinned switches with the same neighbors, and the sides that they have among them."""
        fabric, pinned = self.fabric, {name.lower() for rack in self.spec.site.racks for name in rack.devices}
        ends = fabric.tier[fabric.end_device] == tier
        own, far = fabric.end_device[ends], np.roll(fabric.end_device, len(fabric.links))[ends]
        first, pair = distinct_rows(own, far)
        neighbor, links = far[first], np.bincount(pair, minlength=len(first))
        twins: dict[tuple[int, ...], list[int]] = {}
        sides: dict[bytes, tuple[int, _Side]] = {}
        switches, switch = np.unique(own[first], return_inverse=True)
        for index, rows in zip(switches.tolist(), rows_by(switch, len(switches)), strict=True):
            if fabric.names[index].lower() not in pinned:
                below, numbers = fabric.tier[neighbor[rows]] < tier, []
                for link_tier, own_rows in ((tier - 1, rows[below]), (tier, rows[~below])):
                    if len(own_rows):
                        side = _Side(link_tier, neighbor[own_rows], links[own_rows])
                        key = side.neighbors.tobytes() + side.links.tobytes()
                        numbers.append(sides.setdefault(key, (len(sides), side))[0])
                twins.setdefault(tuple(numbers), []).append(index)
        return [_Twins(members, numbers) for numbers, members in twins.items()], [side for _, side in sides.values()]

    def step(self, tier: int, slots: Slots, places: dict[str, tuple[int, int]]) -> int:
        """Returns how many switches moved."""
        if not (twins := self.twins[tier][0]):
            return 0
        names, hardware = self.fabric.names, self.sizing.spec.tiers[tier - LEAF]
        size = hardware.switch.rack_units, self.spec.loaded_power_w(self.sizing.spec, hardware)
        switches = [index for members, _ in twins for index in members]
        candidates = [Slot(*places[names[index]], *size) for index in switches] + slots.free(tier, *size)
        assigned = self._assign(
            tier, candidates, np.fromiter(chain.from_iterable(map(places.__getitem__, names)), np.int64).reshape(-1, 2)
        )
        left, taken, start = [], [], 0
        for (members, _), chosen in zip(twins, assigned, strict=True):
            homes = range(start, start + len(members))
            for home, slot in zip(sorted(set(homes) - chosen), sorted(chosen - set(homes)), strict=True):
                places[names[switches[home]]] = candidates[slot][:2]
                left.append(candidates[home])
                taken.append(candidates[slot])
            start += len(members)
        filled = set(taken)
        slots.exchange([slot for slot in left if slot not in filled], filled - set(left))
        return len(left)

    def _assign(self, tier: int, candidates: list[Slot], placed: Ints) -> list[set[int]]:
        """The slots of each set of twins. The first candidates are where the switches stand now, in their order."""
        from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

        (twins, sides), count = self.twins[tier], len(candidates)
        rack, unit = np.array([slot[:2] for slot in candidates]).T
        supplies = [len(members) for members, _ in twins]
        owner = np.repeat(np.arange(len(twins)), supplies)
        tried = list(self._tried(tier, rack, placed[:, 0]))
        arcs_of = np.split(np.arange(sum(map(len, tried))), np.cumsum([len(slots) for slots in tried])[:-1])
        tails, heads = np.repeat(np.arange(len(twins)), [len(slots) for slots in tried]), np.concatenate(tried)
        arcs_by_side: list[list[Ints]] = [[] for _ in sides]
        for (_, own_sides), arcs in zip(twins, arcs_of, strict=True):
            for side in own_sides:
                arcs_by_side[side].append(arcs)
        height_m = middle_height_m(unit, self.units[twins[0].members[0]])
        prices = np.zeros(len(heads), np.int64)
        # A pod's spines share the side below, and a group's the one above, so each side is priced once for a slot.
        for own_side, arcs in zip(sides, map(np.concatenate, arcs_by_side), strict=True):
            slots, slot = np.unique(heads[arcs], return_inverse=True)
            prices[arcs] += self._prices(own_side, rack[slots], height_m[slots], placed)[slot]
        at_home = np.append(owner, np.full(count - len(owner), -1))[heads] == tails
        prices[at_home] -= (prices[at_home] * _WORTH_MOVING).astype(np.int64)
        tails += count
        flow, sink = SimpleMinCostFlow(), count + len(twins)
        ones = np.ones(len(tails) + count, np.int64)
        flow.add_arcs_with_capacity_and_unit_cost(
            np.append(tails, np.arange(count)), np.append(heads, np.full(count, sink)), ones, np.pad(prices, (0, count))
        )
        flow.set_nodes_supplies(np.arange(count, sink + 1), np.array([*supplies, -sum(supplies)]))
        if (status := flow.solve()) != flow.OPTIMAL:
            raise RuntimeError(f"min-cost flow ended {status}")
        used = flow.flows(np.arange(len(tails))) > 0
        return [set(heads[used][rows].tolist()) for rows in rows_by(tails[used] - count, len(twins))]

    def _tried(self, tier: int, rack: Ints, placed_rack: Ints) -> Iterator[Ints]:
        """For each set of twins: where they stand, and slots near their neighbors below or above."""
        (twins, sides), finder, start = self.twins[tier], SlotFinder(self.where, rack, self.hall[rack]), 0
        middles_m = [_median(self.where[placed_rack[side.neighbors]]) for side in sides]
        for members, own_sides in twins:
            homes, start = np.arange(start, start + len(members)), start + len(members)
            # Whatever it saves on a few uplinks, a switch stays in the hall of the unit or pod that it serves.
            below = [placed_rack[sides[side].neighbors] for side in own_sides if sides[side].link_tier < tier]
            halls = self.hall[np.concatenate([rack[homes], *below])]
            within = int(halls.min()), int(halls.max())
            nearest = (finder.nearest(middles_m[side], within, len(members)) for side in own_sides)
            slots = np.sort(np.concatenate([homes, *nearest]))
            yield slots[np.append(True, slots[1:] != slots[:-1])]

    def _prices(self, side: _Side, rack: Ints, height_m: Floats, placed: Ints) -> Ints:
        """Of that side's links, from each of these slots."""
        far_rack, far_unit = placed[side.neighbors].T
        far_m = middle_height_m(far_unit, self.units[side.neighbors])
        route_m = self.floor.route_m(rack[:, None], height_m[:, None], far_rack, far_m)
        return self.prices[side.link_tier].at(route_m, self.zone[rack, None] != self.zone[far_rack]) @ side.links


def _median(points_m: Floats) -> tuple[float, float]:
    """`np.median` takes ten times as long on so few."""
    ordered = np.sort(points_m, axis=0)
    x_m, y_m = (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    return x_m, y_m
