"""Plans one plane above its leaves: the fewest tiers, then the fewest switches, then the fewest moves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fabricdesign.compiler.rewiring.cores import CorePlanner
from fabricdesign.compiler.rewiring.hardware import Faceplate
from fabricdesign.compiler.rewiring.layers import Block, Demand, Supply, layer_of, most_kept
from fabricdesign.compiler.rewiring.standing_network import StandingNetwork, StandingPlane, deal, padded
from fabricdesign.compiler.rewiring.striping import ceil_each, stripe
from fabricdesign.enums import Striping
from fabricdesign.model import CORE, LEAF, SPINE, Ints
from fabricdesign.model.columns import rows_by, totals
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanePlan:
    """One plane's switches, the standing ones first in each tier, and the counts of the links between them."""

    pod_of_leaf: Ints
    pod_of_spine: Ints
    cores: int = 0
    blocks: Sequence[Block] = ()
    moves: int = 0
    bound: int = 0

    @property
    def counts(self) -> tuple[int, int, int]:
        """The numbers of leaves, spines and cores."""
        return len(self.pod_of_leaf), len(self.pod_of_spine), self.cores

    @property
    def switches(self) -> int:
        return sum(self.counts)

    @property
    def splits_cages(self) -> bool:
        return any(block.splits_cages for block in self.blocks)


class PlanePlanner:
    """Plans the spines and cores of one plane, for leaves that need so many uplinks."""

    def __init__(self, standing: StandingNetwork, plane: StandingPlane, demand: Demand, places: Sequence[int]) -> None:
        """`places` counts the servers of each rail group."""
        self._network = standing.network
        self._layout = standing.network.layout
        self._plane = plane
        self._demand = demand
        self._places = places
        self._leaves_per_group = standing.leaves_per_rail_group
        self._rail_pods = standing.leaves_per_rail_group if self._layout.rail_pods else 1
        self._new_spine = Faceplate.empty(standing.kinds.of_tier(SPINE))
        self._new_core = standing.kinds.of_tier(CORE)
        self._is_even = standing.network.striping == Striping.EVEN
        self._standing_links = int(plane.links[LEAF].sum())
        self._blocks: dict[tuple[bytes, bytes, bool], Block | None] = {}

    def two_tiers(self) -> PlanePlan | None:
        """Put all leaves under the fewest spines that will do."""
        layout = self._layout
        plane = self._plane
        needs_cores = plane.count(CORE) or plane.pods[LEAF].any() or layout.cores or layout.rail_pods
        if needs_cores or layout.tiers not in (None, 2) or sum(self._places) > (layout.pod_servers or math.inf):
            return None
        leaves = np.arange(len(self._demand.needed))
        spine_ports = max(plate.hardware.all_downlinks for plate in (*plane.faceplates[SPINE], self._new_spine))
        fewest = max(plane.count(SPINE), ceil_div(int(self._demand.needed.sum()), spine_ports))
        for spines in self._spine_counts(fewest, pods=1, step=1):
            if block := self._stripe_pod(leaves, np.arange(spines), is_top_tier=True):
                moves = self._standing_links - block.kept
                pods = np.zeros(spines, np.int64)
                return PlanePlan(
                    pod_of_leaf=np.zeros_like(leaves), pod_of_spine=pods, blocks=[block], moves=moves, bound=moves
                )
        return None

    def three_tiers(self) -> PlanePlan | None:
        """Try each size of pod, from the largest. A standing pod that is larger gives up its last rail groups."""
        if self._layout.tiers not in (None, 3):
            return None
        total_uplinks = int(self._demand.needed.sum())
        fewest_cores = ceil_div(int(total_uplinks / self._network.spine.ratio), self._most_core_ports())
        fewest_other_switches = len(self._demand.needed) + max(fewest_cores, self._plane.count(CORE))
        best: PlanePlan | None = None
        for pod_of_leaf in self._pod_layouts():
            for spines_by_pod in self._spine_layouts(pod_of_leaf):
                if best and fewest_other_switches + sum(spines_by_pod) > best.switches:
                    break
                best = _better(best, self._with_cores(pod_of_leaf, spines_by_pod))
        return best

    def _most_core_ports(self) -> int:
        return max([self._new_core.all_downlinks, *(p.hardware.all_downlinks for p in self._plane.faceplates[CORE])])

    def _spine_counts(self, at_least: int, *, pods: int, step: int) -> range:
        """List the numbers of spines that a pod may have, in multiples of `step` and of the intent's."""
        step = math.lcm(step, self._layout.spine_step)
        fewest = ceil_div(max(at_least, self._network.min_spines), step) * step
        if stated := self._layout.spines:
            count = stated // pods
            is_possible = count * pods == stated and count >= fewest and count % step == 0
            return range(count, count + 1) if is_possible else range(0)
        return range(fewest, max(fewest, int(self._demand.most.max())) + 1, step)

    def _pod_layouts(self) -> Iterator[Ints]:
        """List ways to put the leaves in pods. Rail groups stay where they are if they can, and fill pods in order."""
        groups = len(self._places)
        first_leaves = self._plane.pods[LEAF][:: self._leaves_per_group]
        homes = padded(first_leaves // self._rail_pods, groups)
        seen = set()
        for size in self._pod_sizes():
            blocks = max(ceil_div(groups, size), max(homes) + 1)
            if blocks * self._rail_pods > self._most_core_ports():
                return
            block_of_group = deal(homes, bins=blocks, size=size)
            if block_of_group.tobytes() not in seen:
                seen.add(block_of_group.tobytes())
                rail_pod = np.arange(groups * self._leaves_per_group) % self._rail_pods
                yield np.repeat(block_of_group, self._leaves_per_group) * self._rail_pods + rail_pod

    def _pod_sizes(self) -> range:
        """List how many rail groups a pod may hold, from the most: a spine has a port for each leaf of its pod."""
        if self._layout.pod_servers:
            stated = self._layout.pod_servers // max(1, *self._places)
            return range(stated, stated + 1) if stated else range(0)
        most = self._most_spine_downlinks() * self._rail_pods // self._leaves_per_group
        return range(min(len(self._places), most), 0, -1)

    def _most_spine_downlinks(self) -> int:
        return max(1, *(plate.hardware.most_downlinks for plate in (*self._plane.faceplates[SPINE], self._new_spine)))

    def _spine_layouts(self, pod_of_leaf: Ints) -> Iterator[list[int]]:
        """List the numbers of spines in each pod that are worth trying, from the fewest."""
        pods = int(pod_of_leaf.max()) + 1
        standing = np.bincount(self._plane.pods[SPINE], minlength=pods)
        step = self._plane.core_groups
        by_ports = ceil_each(totals(pod_of_leaf, self._demand.needed, pods), self._most_spine_downlinks())
        at_least = np.maximum(standing, by_ports)
        if self._is_even or self._layout.spines:
            for count in self._spine_counts(int(at_least.max()), pods=pods, step=step):
                yield [count] * pods
            return
        fewest = []
        for pod, leaves in enumerate(rows_by(pod_of_leaf, pods)):
            counts = self._spine_counts(int(at_least[pod]), pods=pods, step=step)
            fitting = (n for n in counts if self._stripe_pod(leaves, self._spines_of(pod, n), is_top_tier=False))
            fewest.append(next(fitting, 0))
        if all(fewest):
            yield fewest

    def _spines_of(self, pod: int, count: int) -> Ints:
        """List a pod's standing spines, and number its new ones as if no other pod had any."""
        standing = np.flatnonzero(self._plane.pods[SPINE] == pod)
        return np.concatenate([standing, self._plane.count(SPINE) + np.arange(count - len(standing))])

    def _spine_plates(self, spines: Ints) -> list[Faceplate]:
        standing = self._plane.faceplates[SPINE]
        return [standing[spine] if spine < len(standing) else self._new_spine for spine in spines.tolist()]

    def _stripe_pod(self, leaves: Ints, spines: Ints, *, is_top_tier: bool) -> Block | None:
        key = (leaves.tobytes(), spines.tobytes(), is_top_tier)
        if key not in self._blocks:
            self._blocks[key] = self._solve_pod(leaves, spines, is_top_tier)
        return self._blocks[key]

    def _solve_pod(self, leaves: Ints, spines: Ints, is_top_tier: bool) -> Block | None:
        standing = self._plane.links_between(LEAF, leaves, spines)
        layer = layer_of(
            self._demand,
            leaves,
            Supply.of(self._spine_plates(spines), is_top_tier=is_top_tier),
            standing=standing,
            pod=np.arange(len(leaves)),
            shared=self._network.min_spines,
            reaches_shared=np.ones(len(leaves), bool),
        )
        striped = stripe(layer, self._network.striping)
        if striped is None:
            return None
        kept = int(np.minimum(standing, striped.links).sum())
        return Block(
            tier=LEAF, lowers=leaves, uppers=spines, links=striped.links, kept=kept, splits_cages=striped.splits_cages
        )

    def _with_cores(self, pod_of_leaf: Ints, spines_by_pod: list[int]) -> PlanePlan | None:
        """Stripe every pod, and then put cores above the spines."""
        plane = self._plane
        pod_of_spine = plane.pods[SPINE].tolist()
        blocks = []
        for pod, leaves in enumerate(rows_by(pod_of_leaf, len(spines_by_pod))):
            block = self._stripe_pod(leaves, self._spines_of(pod, spines_by_pod[pod]), is_top_tier=False)
            if block is None:
                return None
            is_new = block.uppers >= plane.count(SPINE)
            new_in_earlier_pods = len(pod_of_spine) - plane.count(SPINE)
            blocks.append(replace(block, uppers=np.where(is_new, block.uppers + new_in_earlier_pods, block.uppers)))
            pod_of_spine += [pod] * int(is_new.sum())
        demand = self._spine_demand(blocks, len(pod_of_spine))
        cores = CorePlanner(self._network, plane, self._new_core, demand, np.array(pod_of_spine)).best()
        if cores is None:
            return None
        moves = self._standing_links - sum(block.kept for block in blocks)
        bound = moves
        if (pod_of_leaf[: plane.count(LEAF)] != plane.pods[LEAF]).any():
            bound = self._standing_links - self._most_kept_by_any_pods(blocks)
        return PlanePlan(
            pod_of_leaf=pod_of_leaf,
            pod_of_spine=np.array(pod_of_spine),
            cores=cores.cores,
            blocks=[*blocks, *cores.blocks],
            moves=moves + cores.moves,
            bound=bound + cores.bound,
        )

    def _spine_demand(self, blocks: Sequence[Block], spines: int) -> Demand:
        downlinks = np.zeros(spines, np.int64)
        for block in blocks:
            downlinks[block.uppers] = block.links.sum(axis=0)
        plates = self._spine_plates(np.arange(spines))
        loads = list(zip(plates, downlinks.tolist(), strict=True))
        return Demand(
            needed=np.array([plate.hardware.needed_uplinks[count] for plate, count in loads]),
            most=np.array([plate.hardware.most_uplinks[count] for plate, count in loads]),
            unusable=np.array([plate.unusable_ports(plate.up) for plate in plates]),
            cage_ports=math.lcm(*{plate.hardware.tier.up.ports for plate in plates}),
        )

    def _most_kept_by_any_pods(self, blocks: Sequence[Block]) -> int:
        """Bound the leaf-spine links that stay, whichever leaves go to which pods of at most this size."""
        standing = self._plane.links[LEAF][:-1, :-1]
        most_parallel = None
        if self._is_even:
            most_parallel = self._demand.most[: len(standing)] // len(blocks[0].uppers)
        return most_kept(standing, max(len(block.lowers) for block in blocks), most_parallel)


def _better(best: PlanePlan | None, plan: PlanePlan | None) -> PlanePlan | None:
    """Choose between two plans. Where they have as many switches, only the lower of their bounds holds."""
    if best is None or plan is None:
        return best or plan
    better = min(best, plan, key=lambda plan: (plan.switches, plan.moves, plan.splits_cages))
    if best.switches == plan.switches:
        return replace(better, bound=min(best.bound, plan.bound))
    return better
