"""Finds the best slots for the switches of one tier, by min-cost flow, while all other devices stay where they are.

Switches with the same neighbors are interchangeable, so the flow sees one equivalence class of them, with a count.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.floor.device_needs import device_power_w
from fabricdesign.compiler.placement.assignment import WORTH_MOVING, cheapest_assignment
from fabricdesign.compiler.placement.link_prices import prices_by_link_tier
from fabricdesign.compiler.placement.slots import FreeSlots, RackSlot, SlotFinder
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Fabric, Floats, Floor, Ints
from fabricdesign.model.columns import distinct_rows, distinct_values, median, rows_by
from fabricdesign.model.floor import middle_height_m


class SwitchMove(NamedTuple):
    """One switch's move from the slot where it stands to another."""

    switch: str
    origin: RackSlot
    target: RackSlot


class _NeighborSet(NamedTuple):
    """All the devices below a switch, or all those above it, with the number of links to each."""

    link_tier: int
    devices: Ints
    link_counts: Ints


class _SwitchClass(NamedTuple):
    """Switches of one tier that have the same links to the same neighbors."""

    switches: list[int]
    neighbor_sets: tuple[int, ...]
    """The neighbors below, and any above, as indexes into the tier's `neighbor_sets`."""
    home_slots: range
    """The slots where these switches stand now, which come first among a tier's candidate slots."""


class MovableTier(NamedTuple):
    """The movable switches of one tier, height and power, in classes, and the distinct sets of their neighbors."""

    tier: int
    units: int
    power_w: float
    classes: list[_SwitchClass]
    neighbor_sets: list[_NeighborSet]


class _RackPlaces(NamedTuple):
    """The rack and the lowest unit of each of some devices or slots."""

    rack: Ints
    lowest_unit: Ints


class _Arcs(NamedTuple):
    """The slots that each class of switches may take, with an entry for every such pair, class by class."""

    switch_class: Ints
    slot: Ints


class SwitchMover:
    """Proposes moves for the switches of one network."""

    def __init__(
        self, spec: Spec, finder: CandidateFinder, floor: Floor, network: WiredNetwork, fixed: Collection[str]
    ) -> None:
        """Prepare to move all switches but those whose names, in lower case, are in `fixed`."""
        fabric = network.fabric
        self._floor = floor
        self._network = network
        self._keeps_halls = spec.halls_hold
        self._rack_xy_m = np.array([(rack.x_m, rack.y_m) for rack in floor.racks])
        self._rack_hall = np.array([rack.hall for rack in floor.racks])
        self._rack_zone = floor.zones(finder.allowed.policy.structured)
        self._device_units = np.array([device.model.rack_units for device in fabric.devices])
        is_movable = (fabric.tier != SERVER) & np.array([name.lower() not in fixed for name in fabric.names])
        self._prices_by_link_tier = prices_by_link_tier(finder, floor, network, is_movable)
        power_w = device_power_w(spec, network.sizing, fabric)
        switches_by_kind: dict[tuple[int, int, float, int], set[int]] = {}
        for switch in np.flatnonzero(is_movable).tolist():
            device = fabric.devices[switch]
            # Switches that must keep to different halls are not interchangeable.
            hall = floor.rack_of(device.name).hall if self._keeps_halls else 0
            kind = (device.tier, device.model.rack_units, power_w[switch], hall)
            switches_by_kind.setdefault(kind, set()).add(switch)
        self.tiers = [_movable_tier(fabric, *kind[:3], switches) for kind, switches in switches_by_kind.items()]

    def best_moves(
        self, movable: MovableTier, places: Mapping[str, tuple[int, int]], free_slots: FreeSlots
    ) -> list[SwitchMove]:
        """List the moves that make a tier's links cheapest, given where all devices stand and which slots are free."""
        classes = movable.classes
        if not classes:
            return []
        names = self._network.fabric.names
        switch_names = [names[switch] for switch_class in classes for switch in switch_class.switches]
        slots = [RackSlot(*places[name], movable.units, movable.power_w) for name in switch_names]
        slots += free_slots.for_switch(movable.tier, movable.units, movable.power_w)

        slot_places = _rack_places(map(attrgetter("rack", "lowest_unit"), slots))
        device_places = _rack_places(map(places.__getitem__, names))
        arcs = self._arcs_worth_trying(movable, slot_places, device_places)
        arc_cents = self._arc_prices(movable, arcs, slot_places, device_places)
        class_sizes = [len(switch_class.switches) for switch_class in classes]
        chosen_slots = cheapest_assignment(class_sizes, len(slots), arcs.switch_class, arcs.slot, arc_cents)

        moves = []
        for switch_class, chosen in zip(classes, chosen_slots, strict=True):
            # A switch whose slot the class keeps stays there, and the others pair off with the new slots in order.
            homes = set(switch_class.home_slots)
            for home, target in zip(sorted(homes - chosen), sorted(chosen - homes), strict=True):
                moves.append(SwitchMove(switch_names[home], slots[home], slots[target]))
        return moves

    def _arcs_worth_trying(self, movable: MovableTier, slots: _RackPlaces, devices: _RackPlaces) -> _Arcs:
        """Offer each class the slots where it stands, and those nearest to its neighbors below and above."""
        finder = SlotFinder(self._rack_xy_m[slots.rack], self._rack_hall[slots.rack])
        middles_m = [tuple(median(self._rack_xy_m[devices.rack[each.devices]])) for each in movable.neighbor_sets]
        slots_by_class = []
        for switch_class in movable.classes:
            homes = np.arange(switch_class.home_slots.start, switch_class.home_slots.stop)
            # Whatever it saves on a few uplinks, a switch stays in the hall of the rail group or pod that it serves.
            racks = [slots.rack[homes]]
            for number in switch_class.neighbor_sets:
                neighbors = movable.neighbor_sets[number]
                if neighbors.link_tier < movable.tier:
                    racks.append(devices.rack[neighbors.devices])
            hall = self._rack_hall[np.concatenate(racks)]
            if self._keeps_halls:
                hall = self._rack_hall[racks[0]]
            halls = range(int(hall.min()), int(hall.max()) + 1)
            nearest = [finder.nearest(middles_m[number], halls, len(homes)) for number in switch_class.neighbor_sets]
            slots_by_class.append(distinct_values(np.concatenate([homes, *nearest])))
        arc_counts = [len(class_slots) for class_slots in slots_by_class]
        return _Arcs(np.repeat(np.arange(len(arc_counts)), arc_counts), np.concatenate(slots_by_class))

    def _arc_prices(self, movable: MovableTier, arcs: _Arcs, slots: _RackPlaces, devices: _RackPlaces) -> Ints:
        """Price all links of one switch of each arc's class, if it stood in the arc's slot."""
        arcs_by_neighbor_set: list[list[Ints]] = [[] for _ in movable.neighbor_sets]
        arcs_by_class = rows_by(arcs.switch_class, len(movable.classes))
        for switch_class, class_arcs in zip(movable.classes, arcs_by_class, strict=True):
            for number in switch_class.neighbor_sets:
                arcs_by_neighbor_set[number].append(class_arcs)
        slot_height_m = middle_height_m(slots.lowest_unit, movable.units)
        cents = np.zeros(len(arcs.slot), np.int64)
        # A pod's spines share their neighbors below, and a core group's those above, so a set is priced once per slot.
        for neighbors, arc_lists in zip(movable.neighbor_sets, arcs_by_neighbor_set, strict=True):
            set_arcs = np.concatenate(arc_lists)
            slot_of_arc = arcs.slot[set_arcs]
            distinct_slots = distinct_values(slot_of_arc)
            by_slot = self._link_prices(neighbors, slots.rack[distinct_slots], slot_height_m[distinct_slots], devices)
            cents[set_arcs] += by_slot[distinct_slots.searchsorted(slot_of_arc)]
        home_start = np.array([switch_class.home_slots.start for switch_class in movable.classes])
        home_stop = np.array([switch_class.home_slots.stop for switch_class in movable.classes])
        stays_home = (home_start[arcs.switch_class] <= arcs.slot) & (arcs.slot < home_stop[arcs.switch_class])
        cents[stays_home] -= (cents[stays_home] * WORTH_MOVING).astype(np.int64)
        return cents

    def _link_prices(self, neighbors: _NeighborSet, rack: Ints, height_m: Floats, devices: _RackPlaces) -> Ints:
        """Total the links to these neighbors from each of some slots, given as their racks and heights."""
        neighbor_rack = devices.rack[neighbors.devices]
        neighbor_height_m = middle_height_m(
            devices.lowest_unit[neighbors.devices], self._device_units[neighbors.devices]
        )
        # These two have a row for each slot and a column for each neighbor.
        route_m = self._floor.route_m(rack[:, None], height_m[:, None], neighbor_rack, neighbor_height_m)
        structured = self._rack_zone[rack, None] != self._rack_zone[neighbor_rack]
        return self._prices_by_link_tier[neighbors.link_tier].at(route_m, structured) @ neighbors.link_counts


def _movable_tier(fabric: Fabric, tier: int, units: int, power_w: float, movable: Collection[int]) -> MovableTier:
    """Sort these switches of a tier into classes by their neighbors."""
    neighbor_sets: list[_NeighborSet] = []
    number_by_contents: dict[bytes, int] = {}
    switches_by_numbers: dict[tuple[int, ...], list[int]] = {}
    for switch, switch_neighbor_sets in _neighbor_sets_by_switch(fabric, tier):
        if switch not in movable:
            continue
        numbers = []
        for neighbors in switch_neighbor_sets:
            contents = neighbors.devices.tobytes() + neighbors.link_counts.tobytes()
            if contents not in number_by_contents:
                number_by_contents[contents] = len(neighbor_sets)
                neighbor_sets.append(neighbors)
            numbers.append(number_by_contents[contents])
        switches_by_numbers.setdefault(tuple(numbers), []).append(switch)
    classes = []
    first_home = 0
    for set_numbers, switches in switches_by_numbers.items():
        classes.append(_SwitchClass(switches, set_numbers, home_slots=range(first_home, first_home + len(switches))))
        first_home += len(switches)
    return MovableTier(tier=tier, units=units, power_w=power_w, classes=classes, neighbor_sets=neighbor_sets)


def _neighbor_sets_by_switch(fabric: Fabric, tier: int) -> Iterator[tuple[int, list[_NeighborSet]]]:
    """Give each switch of a tier with its neighbors below, and with those above if it has any."""
    # The device at each link end in this tier, and the one at the other end of that link.
    in_tier = fabric.tier[fabric.end_device] == tier
    near_device = fabric.end_device[in_tier]
    far_device = np.roll(fabric.end_device, len(fabric.links))[in_tier]
    # Parallel links become one pair of devices, with a count.
    examples, pair_of_end = distinct_rows(near_device, far_device)
    neighbor = far_device[examples]
    link_counts = np.bincount(pair_of_end, minlength=len(examples))
    switches, switch_of_pair = np.unique(near_device[examples], return_inverse=True)
    for switch, pairs in zip(switches.tolist(), rows_by(switch_of_pair, len(switches)), strict=True):
        is_below = fabric.tier[neighbor[pairs]] < tier
        neighbor_sets = []
        for link_tier, side_pairs in ((tier - 1, pairs[is_below]), (tier, pairs[~is_below])):
            if len(side_pairs):
                neighbor_sets.append(_NeighborSet(link_tier, neighbor[side_pairs], link_counts[side_pairs]))
        yield switch, neighbor_sets


def _rack_places(places: Iterable[tuple[int, int]]) -> _RackPlaces:
    rack, lowest_unit = np.fromiter(chain.from_iterable(places), np.int64).reshape(-1, 2).T
    return _RackPlaces(rack, lowest_unit)
