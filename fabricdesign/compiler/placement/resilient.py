"""The `resilient` placement: the cheapest layout that we find within the limits on what one rack may hold.

Hosts are racked first. Switches are then packed into racks in a few styles, each packing's new racks are moved along
the rows by min-cost flow, and the floor whose media cost least is kept.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fabricdesign.compiler.cabling.candidates import CandidateFinder, CostAndPower
from fabricdesign.compiler.floor.layout import empty_floor
from fabricdesign.compiler.floor.open_floor import Occupant, OpenFloor, OpenRack, occupants_of
from fabricdesign.compiler.floor.rack_fill import fill_host_racks
from fabricdesign.compiler.floor.rack_limits import RackLimits
from fabricdesign.compiler.halls import Halls
from fabricdesign.compiler.placement.assignment import WORTH_MOVING
from fabricdesign.compiler.placement.bay_moves import BayMover, PricesByTier
from fabricdesign.compiler.placement.bay_shifts import shift_bays
from fabricdesign.compiler.placement.border_routers import gather_border_routers
from fabricdesign.compiler.placement.link_prices import UNREACHABLE_CENTS, prices_by_link_tier
from fabricdesign.compiler.placement.packing import Packing, PackingStyle, pack
from fabricdesign.compiler.placement.rack_order import PlaceRacks, RackOrder
from fabricdesign.compiler.placement.rows import NewRows, row_length
from fabricdesign.compiler.placement.score import floor_score
from fabricdesign.compiler.placement.seating import Seater
from fabricdesign.compiler.placement.splitters import Splitter, find_splitters, parted, racks_of
from fabricdesign.compiler.placement.switch_sets import SwitchSet, switch_sets
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Design, Floor

if TYPE_CHECKING:
    from fabricdesign.compiler.floor.newcomers import FloorChange

_MOST_RACKS_IN_A_BLOCK = 12
"""Up to so many network racks in a hall are also tried as one block. In more, copper would reach few of the others."""
_MOST_RACKS_TO_AIM_AMONG = 256
"""Among more new racks than this, the bays of leaves are also threaded between their hosts."""


def lay_out_resiliently(
    spec: Spec, networks: Sequence[WiredNetwork], finder: CandidateFinder, baseline: Design | None
) -> Floor:
    """Rack these networks' devices and place the racks, around what stands and what is pinned."""
    limits = RackLimits(spec, {network.name: network.fabric for network in networks})
    rack_the_rest = partial(_rack_newcomers, networks, finder, limits)
    if baseline:
        from fabricdesign.compiler.floor.changes import from_baseline

        return from_baseline(spec, networks, baseline, rack_the_rest)
    floor = _lay_out_afresh(spec, networks, finder, limits)
    if any(exception.rack for exception in spec.devices.values()):
        from fabricdesign.compiler.floor.changes import with_pins

        return with_pins(spec, networks, floor, rack_the_rest)
    return floor


def _lay_out_afresh(spec: Spec, networks: Sequence[WiredNetwork], finder: CandidateFinder, limits: RackLimits) -> Floor:
    occupants = occupants_of(spec, [(network.sizing, network.fabric) for network in networks])
    floor = OpenFloor(spec, ())
    listed = spec.site.racks
    for index, load in enumerate(fill_host_racks(spec, networks, limits)):
        rack = floor.add_rack(load.unplaced_rack(listed[index].name if index < len(listed) else "", spec))
        for name, lowest_unit in load.lowest_unit_by_device.items():
            floor.put(occupants[name], rack, lowest_unit)
    NewRows(floor)(floor.racks[len(listed) :])
    search = _LayoutSearch(
        networks=networks,
        finder=finder,
        limits=limits,
        halls=Halls(spec, networks),
        occupants=occupants,
        geometry=empty_floor(spec, row_length(floor)),
        first_new_rack=len(listed),
        row_placer=NewRows,
        standing=set(),
    )
    best = search.best_floor(floor)
    _keep_room_for_panels(best, limits, standing=set())
    racks_per_row = row_length(best)
    best.racks.sort(key=lambda rack: (rack.rack.row, rack.rack.column))
    return best.finished(empty_floor(spec, racks_per_row))


def _rack_newcomers(
    networks: Sequence[WiredNetwork], finder: CandidateFinder, limits: RackLimits, change: FloorChange
) -> None:
    """Rack the data networks' devices that have no place on a floor that is being changed."""
    from fabricdesign.compiler.floor.free_positions import FreePositions
    from fabricdesign.compiler.floor.newcomers import rack_new_hosts

    floor = change.floor
    racks_before = [rack.rack for rack in floor.racks]

    def place_in_free_positions(racks: Sequence[OpenRack]) -> None:
        positions = FreePositions(floor.spec, racks_before, change.geometry.racks_per_row)
        for rack in racks:
            rack.rack = positions.place(rack.rack)

    rack_new_hosts(change, limits)
    place_in_free_positions(sorted(floor.racks[len(racks_before) :], key=lambda rack: rack.rack.hall))
    search = _LayoutSearch(
        networks=networks,
        finder=finder,
        limits=limits,
        halls=change.halls,
        occupants=change.occupants,
        geometry=change.geometry,
        first_new_rack=len(racks_before),
        row_placer=lambda _: place_in_free_positions,
        standing=change.standing,
    )
    best = search.best_floor(floor)
    _keep_room_for_panels(best, limits, change.standing)
    floor.racks = best.racks
    floor.rack_by_device = best.rack_by_device


def _keep_room_for_panels(floor: OpenFloor, limits: RackLimits, standing: Set[str]) -> None:
    """Mark the units that new patch panels will need, so that no management switch takes them."""
    for rack in floor.racks:
        if not rack.tray:
            rack.units_for_new_panels = limits.panel_units(rack.contents.keys() - standing)


@dataclass(kw_only=True)
class _LayoutSearch:
    """Tries the ways to add the switches and border routers to a floor that has its other hosts."""

    networks: Sequence[WiredNetwork]
    finder: CandidateFinder
    limits: RackLimits
    halls: Halls
    occupants: Mapping[str, Occupant]
    geometry: Floor
    first_new_rack: int
    """The floor's racks from this index on may still move along the rows."""
    row_placer: Callable[[OpenFloor], PlaceRacks]
    standing: Set[str]
    _prices: PricesByTier | None = None
    _splitters: list[Splitter] | None = None

    def best_floor(self, hosts: OpenFloor) -> OpenFloor:
        unplaced = self.occupants.keys() - hosts.rack_by_device.keys()
        sets = switch_sets(self.networks, unplaced, self.limits, self.halls)
        floors = list(self._floors(hosts, sets))
        if len(floors) == 1:
            return floors[0]

        def rank(floor: OpenFloor) -> tuple[int, bool, bool, CostAndPower, int]:
            uncabled, breaks_limits, total = floor_score(self.finder, floor.finished(self.geometry), self.networks)
            needs_a_shuffle = bool(parted(floor, self._new_splitters(floor)))
            return uncabled, breaks_limits, needs_a_shuffle, total, len(floor.racks)

        return min(floors, key=rank)

    def _floors(self, hosts: OpenFloor, sets: Sequence[SwitchSet]) -> Iterator[OpenFloor]:
        """List the layouts that are worth pricing."""
        spec = hosts.spec
        may_join_servers = spec.intent.site.leaves_with_servers
        plain = self._pack(hosts, sets, PackingStyle(joins_servers=may_join_servers, spines_join_leaves=False))
        if spec.site.racks and len(hosts.racks) == self.first_new_rack:
            yield self._with_routers_gathered(self._within_listed_racks(hosts, sets, plain), sets)
            return
        packings = [plain]
        is_small = _is_small(plain)
        if is_small:
            styles = [PackingStyle(joins_servers=False, spines_join_leaves=False)]
            # With growth, a later rail group's racks would have to be built early for the sake of their spines.
            if not spec.fabric.grows:
                styles.append(PackingStyle(joins_servers=False, spines_join_leaves=True))
            packings += [self._pack(hosts, sets, style) for style in styles]
        distinct = {_contents(packing): packing for packing in reversed(packings)}
        for packing in reversed(distinct.values()):
            self._arrange(packing, sets, len(hosts.racks), also_together=is_small and _is_small(packing))
            yield self._with_routers_gathered(packing, sets)

    def _within_listed_racks(self, hosts: OpenFloor, sets: Sequence[SwitchSet], plain: Packing) -> Packing:
        """Where the listed racks hold all hosts, add no rack for the sake of a limit: the review will warn instead."""
        if plain.bays and all(rack.rack.kind == "existing" for rack in hosts.racks if not rack.tray):
            from fabricdesign.compiler.placement.listed_racks import fit_into_listed_racks  # It loads CP-SAT.

            seater = Seater(hosts.copy(), self.limits, self.standing)
            if fit_into_listed_racks(seater, sets, self.occupants):
                return Packing(seater.floor)
        self._arrange(plain, sets, len(hosts.racks), also_together=False)
        return plain

    def _pack(self, hosts: OpenFloor, sets: Sequence[SwitchSet], style: PackingStyle) -> Packing:
        return pack(Seater(hosts.copy(), self.limits, self.standing), sets, self.occupants, style)

    def _arrange(self, packing: Packing, sets: Sequence[SwitchSet], host_racks: int, *, also_together: bool) -> None:
        """Give a packing's new racks their places: the better of what comes from each start."""
        floor = packing.floor
        if not packing.bays:
            return
        order = RackOrder(packing, floor.racks[self.first_new_rack : host_racks], self.row_placer(floor), self.limits)
        order.aim(together=False)
        allowed = self.finder.allowed.without_limits()
        mover = BayMover(floor, self.geometry, self.networks, self._link_prices(floor), allowed)
        if len(order.racks) > _MOST_RACKS_TO_AIM_AMONG and not floor.spec.fabric.grows:
            _keep_if_within(order, mover, order.thread_leaves, extra_cents=0)
        cents = mover.improve(order)
        if also_together:
            steps = order.steps()
            order.aim(together=True)
            if mover.improve(order) >= cents * (1 - WORTH_MOVING):
                order.move(steps)
        routers = _border_routers(sets)
        legs = {racks_of(floor, each): None for each in self._new_splitters(floor) if routers.isdisjoint(each)}
        # No order helps a splitter that has legs in three racks.
        if all(len(racks) <= 2 for racks in legs):
            movable = set(order.racks)
            pairs = [(racks[0], racks[-1]) for racks in legs if not movable.isdisjoint(racks)]
            # A shuffle is better than a link out of reach.
            _keep_if_within(order, mover, partial(shift_bays, order, pairs), extra_cents=UNREACHABLE_CENTS // 2)

    def _with_routers_gathered(self, packing: Packing, sets: Sequence[SwitchSet]) -> OpenFloor:
        floor = packing.floor
        if names := _border_routers(sets):
            routers = [occupant for name, occupant in self.occupants.items() if name in names]
            alike = {rack for bay in packing.bays if not bay.takes_guests for rack in bay.racks}
            racks = [rack for rack in floor.racks if rack not in alike]
            gather_border_routers(Seater(floor, self.limits, self.standing), routers, self._new_splitters(floor), racks)
        return floor

    def _new_splitters(self, floor: OpenFloor) -> list[Splitter]:
        if self._splitters is None:
            splitters = find_splitters(self.finder, floor.unfinished(self.geometry), self.networks)
            self._splitters = [splitter for splitter in splitters if not self.standing >= set(splitter)]
        return self._splitters

    def _link_prices(self, floor: OpenFloor) -> PricesByTier:
        if self._prices is None:
            unfinished = floor.unfinished(self.geometry)
            self._prices = []
            for network in self.networks:
                is_new = np.array([name not in self.standing for name in network.fabric.names])
                self._prices.append(prices_by_link_tier(self.finder, unfinished, network, is_new))
        return self._prices


def _keep_if_within(order: RackOrder, mover: BayMover, change: Callable[[], None], *, extra_cents: int) -> None:
    """Change the order, and change it back if that adds more than so much to the price of the links."""
    steps = order.steps()
    cents = mover.total_cents()
    change()
    if mover.total_cents() > cents + extra_cents:
        order.move(steps)


def _border_routers(sets: Sequence[SwitchSet]) -> set[str]:
    return {name for each in sets if each.tier == SERVER for name in each.names}


def _is_small(packing: Packing) -> bool:
    halls = [rack.rack.hall for bay in packing.bays for rack in bay.racks]
    return max(Counter(halls).values(), default=0) <= _MOST_RACKS_IN_A_BLOCK


def _contents(packing: Packing) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(rack.contents) for rack in packing.floor.racks)
