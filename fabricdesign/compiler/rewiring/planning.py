"""Chooses how full to make the leaves, and with that the plan for every plane."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

import numpy as np

from fabricdesign.compiler.rewiring.hardware import Faceplate
from fabricdesign.compiler.rewiring.layers import Demand
from fabricdesign.compiler.rewiring.planes import PlanePlan, PlanePlanner
from fabricdesign.compiler.rewiring.rail_groups import HostPlacer, RailGroup
from fabricdesign.compiler.rewiring.standing_network import StandingNetwork, StandingPlane
from fabricdesign.model import CORE, LEAF, SPINE
from fabricdesign.records import dataclass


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
        return max(int(np.count_nonzero(plane.counts)) for plane in self.planes)


def best_plan(placer: HostPlacer) -> Plan | None:
    """Find the plan of the fewest tiers, then switches, then moves; None if what stands can't be kept."""
    if single := _single_switch(placer):
        return single
    fills = _LeafFills(placer)
    plans = _two_tier_plans(placer.standing, fills) or _three_tier_plans(placer.standing, fills)
    if not plans:
        return None
    return _best_of(plans, moves_first=placer.standing.spec.fabric.grows)


def _two_tier_plans(standing: StandingNetwork, fills: _LeafFills) -> list[Plan]:
    """Plan for every fill of the leaves that could give the fewest switches. A spine has a port for each leaf."""
    most_leaves = _most_downlinks(standing, SPINE)
    plans = [plan for groups in fills.likely(most_leaves) if (plan := _plan(standing, groups, tiers=2))]
    fewest_spines = sum(max(plane.count(SPINE), standing.network.min_spines) for plane in standing.planes)
    for groups in fills.others(most_leaves):
        leaves = len(groups) * standing.leaves_per_rail_group * len(standing.planes)
        if plans and leaves + fewest_spines > min(plan.switches for plan in plans):
            break
        if plan := _plan(standing, groups, tiers=2):
            plans.append(plan)
    return plans


def _three_tier_plans(standing: StandingNetwork, fills: _LeafFills) -> list[Plan]:
    """Plan for the likely fills of the leaves, or else for the fullest that works. A core has a port for each pod."""
    most_leaves = _most_downlinks(standing, SPINE, below_cores=True) * _most_downlinks(standing, CORE)
    plans = [plan for groups in fills.likely(most_leaves) if (plan := _plan(standing, groups, tiers=3))]
    if plans:
        return plans
    others = (plan for groups in fills.others(most_leaves) if (plan := _plan(standing, groups, tiers=3)))
    return list(islice(others, 1))


def _most_downlinks(standing: StandingNetwork, tier: int, *, below_cores: bool = False) -> int:
    kinds = {plate.hardware for plane in standing.planes for plate in plane.faceplates[tier]}
    kinds.add(standing.kinds.of_tier(tier))
    return max(kind.most_downlinks if below_cores else kind.all_downlinks for kind in kinds)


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
        self._fullest_gbps = placer.fullest_leaf_gbps()
        place_gbps = math.gcd(*{batch.mode.gbps for batch in placer.batches}) * placer.standing.rails_per_leaf
        self._limits = range(self._fullest_gbps, 0, -place_gbps) if place_gbps else range(0)

    def likely(self, most_leaves: int) -> Iterator[list[RailGroup]]:
        """Fill leaves as full as they go; as full as the standing uplinks allow; and evenly, in as few leaves."""
        if self._has_few_enough(self._place(self._fullest_gbps), most_leaves):
            placed = (self._place(limit) for limit in self._likely_limits)
            yield from _distinct(groups for groups in placed if groups and self._has_few_enough(groups, most_leaves))

    def others(self, most_leaves: int) -> Iterator[list[RailGroup]]:
        """Fill leaves less and less, until that takes more leaves in a plane than can be joined."""
        if self._has_few_enough(self._place(self._fullest_gbps), most_leaves):
            placed = (self._place(limit) for limit in self._limits if limit not in self._likely_limits)
            possible = takewhile(lambda groups: self._has_few_enough(groups, most_leaves), placed)
            yield from _distinct(groups for groups in possible if groups)

    def _has_few_enough(self, groups: list[RailGroup] | None, most_leaves: int) -> bool:
        return groups is not None and len(groups) * self._placer.standing.leaves_per_rail_group <= most_leaves

    def _place(self, limit_gbps: int) -> list[RailGroup] | None:
        if limit_gbps not in self._placed:
            self._placed[limit_gbps] = self._placer.place(limit_gbps)
        return self._placed[limit_gbps]

    @cached_property
    def _likely_limits(self) -> list[int]:
        limits = [self._fullest_gbps, min(self._fullest_gbps, self._placer.carried_gbps())]
        if self._limits:
            fewest = len(self._place(self._fullest_gbps) or ())
            first_worse = bisect_left(self._limits, True, key=lambda limit: len(self._place(limit) or ()) != fewest)
            limits.append(self._limits[first_worse - 1])
        return limits


def _distinct(fills: Iterable[list[RailGroup]]) -> Iterator[list[RailGroup]]:
    """Leave out each fill that gives every rail group as many hosts as an earlier one."""
    seen = set()
    for groups in fills:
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
            room = int(hardware.most_uplinks[max(downlinks, plate.down.ports_in_used_cages)])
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
