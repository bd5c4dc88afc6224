"""The sizing rule under `topology.striping: uneven`: as few switches as the ports need.

Leaves, rail groups and pods are those of an even fabric in which a leaf has one link to each spine. Each pod then keeps
only the spines that its uplinks fill, and the plane only the cores that its spines' uplinks fill.

There are no core groups: each pod's uplinks go round all cores. Any two leaves of a pod share at least `min_spines`
spines, and any two of different pods a core. A part-filled rail group has the uplinks that its ratio asks for, or more
where it needs them to share those spines. If they don't reach every spine, its leaves all take the same ones.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.compiler.topology.search import ShapeSearch
from fabricdesign.compiler.topology.uneven_layers import LayerDemand, smallest_layer
from fabricdesign.intent import TierSpec
from fabricdesign.model import Shape, Sizing
from fabricdesign.model.rail_groups import servers_by_rail_group
from fabricdesign.model.sizing import CountedSize, PortsUsed
from fabricdesign.model.uneven_shape import UnevenLayer, UnevenPods, UnevenShape
from fabricdesign.units import ceil_div


def best_uneven(search: ShapeSearch, even: Shape | None) -> Sizing | None:
    """Find the uneven fabric with the fewest switches, or None unless it has fewer than the even one.

    Of equals it takes the one with the fullest leaves, and then that with the fewest uplinks.
    """
    best = None
    to_beat = even.switches if even else math.inf
    most_tiers = even.tiers if even else 3
    for tiers in range(2, most_tiers + 1):
        for outline in sorted(search.single_link_shapes(search.spec.servers, tiers), key=_fullest_first):
            plane = _UnevenPlane(search, outline, tiers)
            if plane.fewest_conceivable_switches() >= to_beat:
                continue
            # Larger steps come first, and so win where they cost no switch.
            for uneven in plane.shapes():
                if uneven.switches < to_beat:
                    best = plane.sizing(uneven)
                    to_beat = uneven.switches
        if best:
            break
    return best


def _fullest_first(outline: Shape) -> tuple[float, int]:
    return -outline.servers_per_rail_group / outline.leaves_per_rail_group, outline.leaf_uplinks


def _step_sizes(lower: TierSpec, upper: TierSpec) -> list[int]:
    """List the numbers of links that divide the cages at both ends, largest first."""
    cage = math.gcd(lower.up.ports, upper.down.ports)
    return [size for size in range(cage, 0, -1) if cage % size == 0]


class _UnevenPlane:
    """The uneven fabrics that have the leaves and pods of one outline."""

    def __init__(self, search: ShapeSearch, outline: Shape, tiers: int) -> None:
        self.search = search
        self.spec = search.spec
        self.outline = outline
        self.has_cores = tiers == 3
        self.spine_downlinks = search.most_spine_downlinks if self.has_cores else search.spine_ports
        self.rails_per_leaf = self.spec.rails_per_plane // outline.leaves_per_rail_group
        self.last_leaf_uplinks = self._uplinks_of_last_rail_group()

    def _uplinks_of_last_rail_group(self) -> int:
        """Count the uplinks that the ratio asks of a leaf in the last rail group, unless the intent fixes them."""
        outline = self.outline
        leaf = self.spec.leaf
        servers = servers_by_rail_group(self.spec, outline.servers_per_rail_group)[-1]
        if servers == outline.servers_per_rail_group or self.spec.layout.uplinks_per_leaf:
            return outline.leaf_uplinks
        by_ratio = math.ceil(servers * self.rails_per_leaf * leaf.down.gbps / (leaf.ratio * leaf.up.gbps))
        return max(by_ratio, self.spec.min_spines)

    def fewest_conceivable_switches(self) -> int:
        """Bound the switches from below by counting ports."""
        outline = self.outline
        uplinks_per_rail = (outline.rail_groups - 1) * outline.leaf_uplinks + self.last_leaf_uplinks
        uplinks = uplinks_per_rail * outline.leaves_per_rail_group
        switches = outline.leaves + ceil_div(uplinks, self.spine_downlinks)
        if self.has_cores:
            spine = self.spec.spine
            switches += math.ceil(uplinks * spine.down.gbps / (spine.ratio * spine.up.gbps * self.search.core_ports))
        return switches

    def shapes(self) -> Iterator[UnevenShape]:
        """List the smallest fabric for each size of step, largest steps first."""
        stated_uplinks = self.spec.layout.uplinks_per_leaf
        for links_per_step in _step_sizes(self.spec.leaf, self.spec.spine):
            if stated_uplinks and stated_uplinks % links_per_step:
                continue
            pods = self._pods_with_stated_spines(links_per_step)
            if pods and self.has_cores:
                yield from self._with_cores(pods)
            elif pods:
                yield UnevenShape(pods=pods)

    def _pods_with_stated_spines(self, links_per_step: int) -> tuple[UnevenPods, ...]:
        """Give each pod the spines that it needs, or else an equal share of those that the intent states."""
        stated = self.spec.layout.spines
        pods = self._pods(links_per_step, spines_per_pod=None)
        if not stated or UnevenShape(pods=pods).spines == stated:
            return pods
        if stated % self.outline.pods:
            return ()
        return self._pods(links_per_step, stated // self.outline.pods)

    def _pods(self, links_per_step: int, spines_per_pod: int | None) -> tuple[UnevenPods, ...]:
        """Size the full pods and the last ones. The result is empty if either can't be built."""
        outline = self.outline
        full_blocks = outline.pods // outline.rail_pods - 1
        rail_groups_in_last = outline.rail_groups - full_blocks * outline.rail_groups_per_pod
        demands = []
        if full_blocks:
            full = self._pod_demand(outline.rail_groups_per_pod, outline.leaf_uplinks)
            demands.append((full_blocks * outline.rail_pods, full))
        demands.append((outline.rail_pods, self._pod_demand(rail_groups_in_last, self.last_leaf_uplinks)))
        pods = []
        for count, demand in demands:
            layer = smallest_layer(replace(demand, stated_switches=spines_per_pod), links_per_step)
            if not layer or layer.most_links > self.search.spine_paths:
                return ()
            pods.append(UnevenPods(count=count, layer=layer, spine_uplinks=(0,) * layer.upper_switches))
        return tuple(pods)

    def _pod_demand(self, rail_groups: int, last_leaf_uplinks: int) -> LayerDemand:
        outline = self.outline
        leaves_per_rail_group = outline.leaves_per_rail_group // outline.rail_pods
        uplinks = outline.leaf_uplinks if rail_groups > 1 else last_leaf_uplinks
        short_leaves = leaves_per_rail_group if last_leaf_uplinks < uplinks else 0
        # A path between pods needs a core that both leaves reach. Full leaves reach all of their pod's cores, and full
        # pods reach all cores. Only with rail pods are there short leaves in two pods.
        return LayerDemand(
            full_members=rail_groups * leaves_per_rail_group - short_leaves,
            uplinks=uplinks,
            short_members=short_leaves,
            short_uplinks=last_leaf_uplinks,
            upper_ports=self.spine_downlinks,
            shared_switches=self.spec.min_spines,
            switch_step=self.spec.layout.spine_step,
            full_reach_all=self.has_cores,
            short_reach_all=outline.rail_pods > 1,
        )

    def _with_cores(self, pods: tuple[UnevenPods, ...]) -> Iterator[UnevenShape]:
        for links_per_step in _step_sizes(self.spec.spine, self.spec.core):
            linked = tuple(self._with_spine_uplinks(alike, links_per_step) for alike in pods)
            demand = LayerDemand(
                full_members=linked[0].count,
                uplinks=sum(linked[0].spine_uplinks),
                short_members=sum(alike.count for alike in linked[1:]),
                short_uplinks=sum(linked[-1].spine_uplinks),
                upper_ports=self.search.core_ports,
                shared_switches=self.spec.min_spines,
                stated_switches=self.spec.layout.cores,
                full_reach_all=True,
            )
            core_layer = smallest_layer(demand, links_per_step)
            if core_layer and core_layer.most_links <= self.search.core_paths:
                yield UnevenShape(pods=linked, core_layer=core_layer)

    def _with_spine_uplinks(self, pods: UnevenPods, links_per_step: int) -> UnevenPods:
        """Give each spine the uplinks that its own downlinks ask for, in whole steps."""
        fewest = (self.search.fewest_spine_uplinks(downlinks) for downlinks in pods.layer.downlinks)
        return replace(pods, spine_uplinks=tuple(ceil_div(count, links_per_step) * links_per_step for count in fewest))

    def sizing(self, uneven: UnevenShape) -> Sizing:
        """Total the counts over all planes, and describe the fullest parts as a shape."""
        spec = self.spec
        planes = spec.total_planes
        first_layer = uneven.pods[0].layer
        shape = replace(self.outline, spines_per_pod=first_layer.upper_switches, links_per_spine=first_layer.most_links)
        spine_ports = (
            PortsUsed(downlinks, uplinks)
            for pods in uneven.pods
            for downlinks, uplinks in zip(pods.layer.downlinks, pods.spine_uplinks, strict=True)
        )
        fullest_leaf = PortsUsed(shape.servers_per_rail_group * self.rails_per_leaf, max(uneven.leaves_by_uplinks()))
        ports_used = [fullest_leaf, max(spine_ports)]
        if uneven.core_layer:
            links_per_core = _most_links_to_a_core(uneven.core_layer, ports_used[1].uplinks)
            shape = replace(shape, core_groups=1, cores_per_group=uneven.cores, links_per_core=links_per_core)
            ports_used.append(PortsUsed(max(uneven.core_layer.downlinks), 0))
        host_links = spec.servers * spec.rails * spec.planes
        counted = CountedSize(
            switches_by_tier=(planes * uneven.leaves, planes * uneven.spines, planes * uneven.cores),
            downlinks_by_tier=(host_links, planes * uneven.leaf_spine_links, planes * uneven.spine_core_links),
            ports_used=tuple(ports_used),
            pods=shape.pods,
        )
        return Sizing(spec, shape, counted=counted, uneven=uneven)


def _most_links_to_a_core(core_layer: UnevenLayer, spine_uplinks: int) -> int:
    return ceil_div(spine_uplinks // core_layer.links_per_step, core_layer.upper_switches) * core_layer.links_per_step
