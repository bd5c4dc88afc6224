"""Moves switches to where their links cost least, since that decides what copper and multi-mode can reach.

Tier by tier, with the others held still, min-cost flow assigns switches to slots. Each step is optimal for its arc
prices; the whole is not, and those prices ignore that links share cages. So the result is kept only if the real
choice of media is better for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.cabling.link_prices import LinkPrices, link_prices
from fabricdesign.cabling.market import Market
from fabricdesign.cabling.options import all_options, unlimited_amounts
from fabricdesign.cabling.slots import Slot, Slots
from fabricdesign.cabling.spans import spans
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, SPINE, Fabric, Floor, Ints, Sizing
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.model.floor import middle_height_m

_ROUNDS = 4
_NEAREST_SLOTS = 48
"""Tried for each set of like switches, beyond twice their number."""
_WORTH_MOVING = 0.01
"""A switch stays unless moving saves this share of its links' price: tidy racks are worth something too."""


def place_switches(spec: Spec, floor: Floor, networks: Sequence[tuple[Sizing, Fabric]]) -> tuple[Floor, float]:
    """The better floor, and what it saves these networks in the objective's unit; 0 where no saving can be claimed."""
    market = Market.of(spec)
    unlimited = replace(market, policy=market.policy.model_copy(update={"max_part_numbers": None, "max_kw": None}))
    slots, places = Slots(spec, floor), dict(floor.places)
    movers = [_Mover(spec, unlimited, floor, *network) for network in networks]
    for _ in range(_ROUNDS):
        if not sum(mover.step(tier, slots, places) for mover in movers for tier in (LEAF, SPINE, CORE)):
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
        from fabricdesign.cabling.choosing import choose  # CP-SAT takes half a second to import.

        # A move that brings copper within reach also brings a part number, which a limit may not have room for.
        with suppress(IntentError):
            solution = choose(options.classes, options.needs, market.policy)[0]
            amounts = solution.cents, solution.deciwatts
            return _Worth(0, False, *(amounts[::-1] if objective == "power" else amounts))
    return _Worth(stranded, market.limited, *unlimited_amounts(options.classes, options.needs, objective))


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

    def _twins(self, tier: int) -> list[tuple[list[int], Ints, Ints]]:
        """Unpinned switches with the same neighbors; those neighbors; and the links to each."""
        fabric, pinned = self.fabric, {name.lower() for rack in self.spec.site.racks for name in rack.devices}
        ends = fabric.tier[fabric.end_device] == tier
        own, far = fabric.end_device[ends], np.roll(fabric.end_device, len(fabric.links))[ends]
        first, pair = distinct_rows(own, far)
        neighbor, links = far[first], np.bincount(pair, minlength=len(first))
        twins: dict[bytes, tuple[list[int], Ints, Ints]] = {}
        switches, switch = np.unique(own[first], return_inverse=True)
        for index, rows in zip(switches.tolist(), rows_by(switch, len(switches)), strict=True):
            if fabric.names[index].lower() not in pinned:
                key = neighbor[rows].tobytes() + links[rows].tobytes()
                twins.setdefault(key, ([], neighbor[rows], links[rows]))[0].append(index)
        return list(twins.values())

    def step(self, tier: int, slots: Slots, places: dict[str, tuple[int, int]]) -> int:
        """Returns how many switches moved."""
        if not (twins := self.twins[tier]):
            return 0
        names, hardware = self.fabric.names, self.sizing.spec.tiers[tier - LEAF]
        size = hardware.switch.rack_units, self.spec.loaded_power_w(self.sizing.spec, hardware)
        switches = [index for members, _, _ in twins for index in members]
        candidates = [Slot(*places[names[index]], *size) for index in switches] + slots.free(tier, *size)
        assigned = self._assign(tier, candidates, np.array([places[name] for name in names]))
        left, taken, start = [], [], 0
        for (members, _, _), chosen in zip(twins, assigned, strict=True):
            homes = range(start, start + len(members))
            for home, slot in zip(sorted(set(homes) - chosen), sorted(chosen - set(homes)), strict=True):
                places[names[switches[home]]] = candidates[slot][:2]
                left.append(candidates[home])
                taken.append(candidates[slot])
            start += len(members)
        slots.exchange([slot for slot in left if slot not in set(taken)], set(taken) - set(left))
        return len(left)

    def _assign(self, tier: int, candidates: list[Slot], placed: Ints) -> list[set[int]]:
        """The slots of each set of twins. The first candidates are where the switches stand now, in their order."""
        from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

        twins, count = self.twins[tier], len(candidates)
        rack, unit = np.array([slot[:2] for slot in candidates]).T
        height_m = middle_height_m(unit, self.units[twins[0][0][0]])
        placed_rack, placed_m = placed[:, 0], middle_height_m(placed[:, 1], self.units)
        arcs, start, slot_hall = [], 0, self.hall[rack]
        for number, (members, neighbors, links) in enumerate(twins):
            homes, start = np.arange(start, start + len(members)), start + len(members)
            below = self.fabric.tier[neighbors] < tier
            # Near its neighbors below, or near those above, is where a switch can gain.
            middles = [
                np.median(self.where[placed_rack[neighbors[side]]], axis=0) for side in (below, ~below) if side.any()
            ]
            # Whatever it saves on a few uplinks, a switch stays in the hall of the unit or pod that it serves.
            halls = self.hall[np.append(placed_rack[neighbors[below]], rack[homes])]
            within = np.flatnonzero((halls.min() <= slot_hall) & (slot_hall <= halls.max()))
            nearest = (within[self._nearest(rack[within], middle, 2 * len(members))] for middle in middles)
            tried = np.unique(np.concatenate([homes, *nearest]))
            route_m = self.floor.route_m(
                rack[tried, None], height_m[tried, None], placed_rack[neighbors], placed_m[neighbors]
            )
            structured = self.zone[rack[tried, None]] != self.zone[placed_rack[neighbors]]
            price = np.zeros(len(tried), np.int64)
            for link_tier, side in ((tier - 1, below), (tier, ~below)):
                if side.any():
                    price += self.prices[link_tier].at(route_m[:, side], structured[:, side]) @ links[side]
            price = np.where(np.isin(tried, homes), price - (price * _WORTH_MOVING).astype(np.int64), price)
            arcs.append(np.array([np.full(len(tried), count + number), tried, price]))
        tails, heads, prices = np.concatenate(arcs, axis=1)
        flow, sink = SimpleMinCostFlow(), count + len(twins)
        ones = np.ones(len(tails) + count, np.int64)
        flow.add_arcs_with_capacity_and_unit_cost(
            np.append(tails, range(count)), np.append(heads, [sink] * count), ones, np.append(prices, [0] * count)
        )
        supplies = [len(members) for members, _, _ in twins]
        flow.set_nodes_supplies(np.arange(count, sink + 1), np.array([*supplies, -sum(supplies)]))
        if (status := flow.solve()) != flow.OPTIMAL:
            raise RuntimeError(f"min-cost flow ended {status}")
        used = flow.flows(np.arange(len(tails))) > 0
        return [set(heads[used][rows].tolist()) for rows in rows_by(tails[used] - count, len(twins))]

    def _nearest(self, rack: Ints, middle: np.ndarray, extra: int) -> Ints:
        distance_cm = np.round(100 * np.abs(self.where - middle).sum(axis=1)).astype(np.int64)[rack]
        wanted = min(len(rack), _NEAREST_SLOTS + extra)
        # Ties go by index, so that every machine tries the same slots.
        return np.argpartition(distance_cm * len(rack) + np.arange(len(rack)), wanted - 1)[:wanted]
