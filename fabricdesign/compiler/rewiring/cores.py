"""Plans the core layer of one plane: the fewest cores, in groups that each serve equally many spines of a pod."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fabricdesign.compiler.rewiring.hardware import Faceplate, Hardware
from fabricdesign.compiler.rewiring.layers import Block, Demand, Supply, layer_of, most_kept
from fabricdesign.compiler.rewiring.standing_network import NOWHERE, StandingPlane, deal, padded
from fabricdesign.compiler.rewiring.striping import ceil_each, stripe
from fabricdesign.enums import Striping
from fabricdesign.intent import FabricSpec
from fabricdesign.model import CORE, SPINE, Ints
from fabricdesign.model.columns import ordinals, rows_by, totals
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div


@dataclass(frozen=True, eq=False, kw_only=True)
class CorePlan:
    """A plane's cores, and their links."""

    cores: int
    blocks: list[Block]
    moves: int
    bound: int


class CorePlanner:
    """Plans the cores above these spines. A standing core group may gain cores, or be split into equal parts."""

    def __init__(
        self, network: FabricSpec, plane: StandingPlane, new_core: Hardware, demand: Demand, pod_of_spine: Ints
    ) -> None:
        self._network = network
        self._plane = plane
        self._new_core = Faceplate.empty(new_core)
        self._demand = demand
        self._pod = pod_of_spine
        self._spines_by_pod = rows_by(pod_of_spine, int(pod_of_spine.max()) + 1)
        self._core_ports = max(plate.hardware.all_downlinks for plate in (*plane.faceplates[CORE], self._new_core))
        self._is_even = network.striping == Striping.EVEN

    def best(self) -> CorePlan | None:
        """Find the plan with the fewest cores and then the fewest moves, or None if there is none."""
        best = None
        for cores, group_of_spine in sorted(self._candidates(), key=lambda candidate: candidate[0]):
            if best and (cores > best.cores or not best.moves):
                break
            plan = self._plan(cores, group_of_spine)
            if plan and best:
                better = min(best, plan, key=lambda plan: plan.moves)
                best = replace(better, bound=min(best.bound, plan.bound))
            else:
                best = best or plan
        return best

    def _candidates(self) -> Iterator[tuple[int, Ints]]:
        """List each number of cores whose ports could do, with each spine's group."""
        divides_every_pod = math.gcd(*map(len, self._spines_by_pod))
        standing_groups = self._plane.core_groups
        group_counts = list(range(standing_groups, divides_every_pod + 1, standing_groups))
        if not self._is_even:
            # In smaller groups each spine reaches more of its group's cores.
            group_counts.reverse()
        for groups in group_counts:
            if divides_every_pod % groups == 0:
                group_of_spine = self._group_spines(groups)
                for cores_per_group in self._group_sizes(groups, group_of_spine):
                    yield groups * cores_per_group, group_of_spine

    def _group_spines(self, groups: int) -> Ints:
        homes = np.array(padded(self._plane.core_group_of_spine, len(self._pod)))
        parts = groups // self._plane.core_groups
        group_of_spine = np.full(len(homes), NOWHERE)
        for spines in self._spines_by_pod:
            size = len(spines) // groups
            group_of_spine[spines] = deal(homes[spines].tolist(), bins=groups, size=size, bins_per_home=parts)
        return group_of_spine

    def _group_sizes(self, groups: int, group_of_spine: Ints) -> Iterator[int]:
        demand = self._demand
        network = self._network
        most_uplinks = int(demand.most.min())
        busiest_group = int(totals(group_of_spine, demand.needed, groups).max())
        fewest_cores = max(self._plane.count(CORE), network.min_spines)
        fewest = max(ceil_div(fewest_cores, groups), ceil_div(busiest_group, self._core_ports))
        if network.layout.cores:
            sizes = [network.layout.cores // groups] if network.layout.cores % groups == 0 else []
        else:
            sizes = list(range(fewest, (most_uplinks if self._is_even else fewest + most_uplinks) + 1))
        for size in sizes:
            if size >= fewest and (not self._is_even or self._could_be_even(groups, group_of_spine, size)):
                yield size

    def _could_be_even(self, groups: int, group_of_spine: Ints, cores_per_group: int) -> bool:
        parallel = ceil_each(self._demand.needed, cores_per_group)
        fits_spines = (parallel * cores_per_group <= self._demand.most).all()
        return bool(fits_spines and totals(group_of_spine, parallel, groups).max() <= self._core_ports)

    def _plan(self, cores: int, group_of_spine: Ints) -> CorePlan | None:
        plane = self._plane
        groups = int(group_of_spine.max()) + 1
        homes = padded(plane.core_group_of_core, cores)
        group_of_core = deal(homes, bins=groups, size=cores // groups, bins_per_home=groups // plane.core_groups)
        plates = plane.faceplates[CORE] + [self._new_core] * (cores - plane.count(CORE))
        # Every leaf links to the first spines of its pod, so all pods meet if those spines share cores.
        is_shared_spine = ordinals(self._pod) < self._network.min_spines
        blocks = []
        for spines, uppers in zip(rows_by(group_of_spine, groups), rows_by(group_of_core, groups), strict=True):
            standing = plane.links_between(SPINE, spines, uppers)
            layer = layer_of(
                self._demand,
                spines,
                Supply.of([plates[core] for core in uppers], is_top_tier=True),
                standing=standing,
                pod=self._pod[spines],
                shared=self._network.min_spines,
                reaches_shared=is_shared_spine[spines],
            )
            striped = stripe(layer, self._network.striping)
            if striped is None:
                return None
            kept = int(np.minimum(standing, striped.links).sum())
            blocks.append(
                Block(
                    tier=SPINE,
                    lowers=spines,
                    uppers=uppers,
                    links=striped.links,
                    kept=kept,
                    splits_cages=striped.splits_cages,
                )
            )
        standing_links = int(plane.links[SPINE].sum())
        moves = standing_links - sum(block.kept for block in blocks)
        bound = moves
        if sum(plane.links_between(SPINE, block.lowers, block.uppers).sum() for block in blocks) < standing_links:
            bound = standing_links - self._most_kept_by_any_grouping(groups, cores // groups)
        return CorePlan(cores=cores, blocks=blocks, moves=moves, bound=bound)

    def _most_kept_by_any_grouping(self, groups: int, cores_per_group: int) -> int:
        cores = np.arange(self._plane.count(CORE))
        kept = 0
        for spines in self._spines_by_pod:
            most_parallel = self._demand.most[spines] // cores_per_group if self._is_even else None
            kept += most_kept(self._plane.links_between(SPINE, spines, cores), len(spines) // groups, most_parallel)
        return kept
