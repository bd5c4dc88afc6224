"""Chooses how full to make the leaves, and with that the plan for every plane."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.compiler.rewiring.hardware import Faceplate
from fabricdesign.compiler.rewiring.layers import Demand
from fabricdesign.compiler.rewiring.planes import PlanePlan, PlanePlanner
from fabricdesign.compiler.rewiring.rail_groups import HostPlacer, RailGroup
from fabricdesign.compiler.rewiring.standing_network import StandingNetwork, StandingPlane
from fabricdesign.model import LEAF, SPINE


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """A changed network in counts: where the new hosts go, which switches there are, and how many links join them."""

    rail_groups: Sequence[RailGroup]
    planes: Sequence[PlanePlan]
    bound: int

    @property
    def switches(self) -> int:
        return sum(plane.switches for plane in self.planes)

    @property
    def moves(self) -> int:
        return sum(plane.moves for plane in self.planes)

    @property
    def tiers(self) -> int:
        return max(np.count_nonzero(plane.counts) for plane in self.planes)


def best_plan(placer: HostPlacer) -> Plan | None:
    """Find the plan of the fewest tiers, then switches, then moves; None if what stands can't be kept."""
    if single := _single_switch(placer):
        return single
    fills = _LeafFills(placer)
    for tiers in (2, 3):
        plans = [plan for groups in fills.likely() if (plan := _plan(placer.standing, groups, tiers))]
        if plans:
            return _best_of(plans, moves_first=placer.standing.spec.fabric.grows)
        for groups in fills.others():
            if plan := _plan(placer.standing, groups, tiers):
                return plan
    return None


def _best_of(plans: Sequence[Plan], *, moves_first: bool) -> Plan:
    """Choose a plan. `grow_to` promises that nothing moves, so there the moves count before the switches."""
    if moves_first:
        best = min(plans, key=lambda plan: (plan.moves, plan.switches))
    else:
        best = min(plans, key=lambda plan: (plan.switches, plan.moves))
    return replace(best, bound=min(plan.bound for plan in plans if plan.switches == best.switches))


def _single_switch(placer: HostPlacer) -> Plan | None:
    """Stay with one switch in each plane, if that is what stands and it has room."""
    standing = placer.standing
    network = standing.network
    layout = network.layout
    is_one_switch = all(plane.count(LEAF) == 1 and not plane.count(SPINE) for plane in standing.planes)
    states_more = layout.spines or layout.cores or layout.uplinks_per_leaf or layout.leaves not in (None, 1)
    if not is_one_switch or network.needs_spines or states_more or layout.tiers not in (None, 1):
        return None
    groups = placer.place(None)
    if not groups or len(groups) > 1:
        return None
    if not _has_manager_ports(standing, groups, uplinks=[0]):
        return None
    plane = PlanePlan(pod_of_leaf=np.zeros(1, np.int64), pod_of_spine=np.zeros(0, np.int64))
    return Plan(rail_groups=groups, planes=[plane] * len(standing.planes), bound=0)


class _LeafFills:
    """The ways to place the new hosts: one for each limit on a leaf's downlink capacity."""

    def __init__(self, placer: HostPlacer) -> None:
        self._placer = placer
        self._placed: dict[int, list[RailGroup] | None] = {}
        fullest_gbps = placer.fullest_leaf_gbps()
        place_gbps = math.gcd(*{batch.mode.gbps for batch in placer.batches}) * placer.standing.rails_per_leaf
        self._limits = list(range(fullest_gbps, 0, -place_gbps)) if place_gbps else []
        self._likely_limits = [fullest_gbps, min(fullest_gbps, placer.carried_gbps())]
        if self._limits and self._place(fullest_gbps):
            self._likely_limits.append(self._lowest_limit_with_fewest_leaves())

    def likely(self) -> Iterator[list[RailGroup]]:
        """Fill leaves as full as they go; as full as the standing uplinks allow; and evenly, in as few leaves."""
        return self._distinct(self._likely_limits)

    def others(self) -> Iterator[list[RailGroup]]:
        """Fill leaves less and less."""
        return self._distinct([limit for limit in self._limits if limit not in self._likely_limits])

    def _place(self, limit_gbps: int) -> list[RailGroup] | None:
        if limit_gbps not in self._placed:
            self._placed[limit_gbps] = self._placer.place(limit_gbps)
        return self._placed[limit_gbps]

    def _lowest_limit_with_fewest_leaves(self) -> int:
        fewest = len(self._place(self._limits[0]) or ())
        first_worse = bisect_left(self._limits, True, key=lambda limit: len(self._place(limit) or ()) != fewest)
        return self._limits[first_worse - 1]

    def _distinct(self, limits: Sequence[int]) -> Iterator[list[RailGroup]]:
        seen = set()
        for limit in limits:
            groups = self._place(limit)
            if groups:
                counts = tuple(group.new_places for group in groups)
                if counts not in seen:
                    seen.add(counts)
                    yield groups


def _plan(standing: StandingNetwork, groups: Sequence[RailGroup], tiers: int) -> Plan | None:
    """Plan every plane above these rail groups. Planes that are alike are solved once."""
    layout = standing.network.layout
    places = [group.standing_places + group.new_places for group in groups]
    if layout.leaves not in (None, len(groups) * standing.leaves_per_rail_group):
        return None
    if max(places) > (layout.servers_per_leaf or math.inf):
        return None
    plan_by_signature: dict[tuple[object, ...], PlanePlan | None] = {}
    planes = []
    for plane in standing.planes:
        demand = _leaf_demand(standing, plane, groups)
        if (demand.needed > demand.most).any():
            return None
        signature = (*plane.signature(), demand.needed.tobytes(), demand.most.tobytes())
        if signature not in plan_by_signature:
            planner = PlanePlanner(standing, plane, demand, places)
            plan_by_signature[signature] = planner.two_tiers() if tiers == 2 else planner.three_tiers()
        plan = plan_by_signature[signature]
        if plan is None or not _has_manager_ports(standing, groups, _leaf_uplinks(plan)):
            return None
        planes.append(plan)
    return Plan(rail_groups=groups, planes=planes, bound=sum(plane.bound for plane in planes))


def _leaf_demand(standing: StandingNetwork, plane: StandingPlane, groups: Sequence[RailGroup]) -> Demand:
    """Work out the uplinks that each leaf of a plane needs, and those that it has ports for."""
    stated = standing.network.layout.uplinks_per_leaf
    needed = []
    most = []
    unusable = []
    cage_ports = set()
    for number, group in enumerate(groups):
        new_links = group.new_places * standing.rails_per_leaf
        first = number * standing.leaves_per_rail_group
        plates = plane.faceplates[LEAF][first : first + standing.leaves_per_rail_group]
        for plate in plates or [Faceplate.empty(group.hardware)] * standing.leaves_per_rail_group:
            hardware = plate.hardware
            downlinks = plate.down.taken + new_links
            needed.append(max(int(hardware.needed_uplinks[downlinks]), stated or 0))
            room = int(hardware.most_uplinks[max(downlinks, plate.down.ports_in_own_cages)])
            most.append(min(room, stated or room))
            unusable.append(plate.unusable_ports(plate.up))
            cage_ports.add(hardware.tier.up.ports)
    return Demand(
        needed=np.array(needed), most=np.array(most), unusable=np.array(unusable), cage_ports=math.lcm(*cage_ports)
    )


def _leaf_uplinks(plan: PlanePlan) -> list[int]:
    uplinks = np.zeros(len(plan.pod_of_leaf), np.int64)
    for block in plan.blocks:
        if block.tier == LEAF:
            uplinks[block.lowers] = block.links.sum(axis=1)
    return [int(count) for count in uplinks]


def _has_manager_ports(standing: StandingNetwork, groups: Sequence[RailGroup], uplinks: Sequence[int]) -> bool:
    """Tell whether a plane keeps as many leaf ports free as the intent states for InfiniBand's fabric manager."""
    wanted = standing.network.manager_ports
    if not wanted:
        return True
    free = 0
    for leaf, count in enumerate(uplinks):
        group = groups[leaf // standing.leaves_per_rail_group]
        tier = group.hardware.tier
        free += tier.free_downlinks(count) - (group.standing_places + group.new_places) * standing.rails_per_leaf
        if tier.switch.manager_port:
            free += 1
    return free >= wanted
