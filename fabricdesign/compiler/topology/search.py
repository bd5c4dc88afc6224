"""The one sizing rule: the smallest evenly striped fabric within the oversubscription ceiling.

The fewest tiers win. With three tiers, the fewest leaves win, and then the fewest pods. After that come the fewest
switches, the fullest leaves, the fewest links, the largest pods and the largest core groups.

The search lists every stripe, which is one way to spend a leaf's ports, and works out what each needs above it. A pod
block is the pods over one run of rail groups: a single pod, or with `rail_pods` one for each rail.

Evenly striped means that a leaf has equally many links to every spine of its pod, and a spine to every core of its
group. Each core group serves equally many spines of every pod. Rail groups and pods fill in order, and pods have
equally many spines. Only a cluster of one rail group puts 2, 4 or 8 rails on a leaf. A cage faces up or down, never
both.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from math import gcd
from typing import NamedTuple

from fabricdesign.intent import FabricSpec, TierSpec
from fabricdesign.model import Shape
from fabricdesign.units import ceil_div

_RAILS_THAT_MAY_SHARE_A_LEAF = (2, 4, 8)


class _Stripe(NamedTuple):
    """One way to spend a leaf's ports: equally many links to each of some spines, and the rest to servers."""

    leaves_per_rail_group: int
    spines: int
    links_per_spine: int
    most_servers: int
    links_to_a_spine: int
    """The links from all leaves of a rail group to one spine."""


class ShapeSearch:
    """The fabrics that one plane's switches can form, for any number of servers."""

    def __init__(self, spec: FabricSpec) -> None:
        self.spec = spec
        self.layout = spec.layout
        self.core_ports = spec.core.ports(spec.core.down)
        self.leaf_paths = _most_paths(spec, spec.leaf)
        self.spine_paths = _most_paths(spec, spec.spine)
        self.core_paths = _most_paths(spec, spec.core)
        self._rails_per_plane = spec.rails_per_plane
        self._halls = len(spec.servers_by_hall(spec.servers))
        self._servers_by_hall = cache(spec.servers_by_hall)
        self._spine_downlinks_by_uplinks = _downlinks_by_uplinks(spec.spine)[: self.spine_paths + 1]
        self.most_spine_downlinks = max(self._spine_downlinks_by_uplinks)
        self.spine_ports = spec.spine.ports(spec.spine.down)
        if self.layout.spines_keep_uplinks:
            self.spine_ports = self.most_spine_downlinks
        self._pods_per_block = spec.rails if self.layout.rail_pods else 1
        self._rail_groups = cache(self._count_rail_groups)
        self._spine_uplink_range = cache(self._find_spine_uplink_range)

    @cached_property
    def stripes(self) -> tuple[_Stripe, ...]:
        """Every way to stripe a leaf that leaves room for a server."""
        downlinks_by_uplinks = _downlinks_by_uplinks(self.spec.leaf, self.layout.spare_downlinks)[: self.leaf_paths + 1]
        spine_counts = self._spine_counts(len(downlinks_by_uplinks) - 1)
        stripes: tuple[_Stripe, ...] = ()
        for rails_per_leaf in self._rails_per_leaf_options():
            servers_by_uplinks = tuple(
                self._servers_on_leaf(downlinks, rails_per_leaf)
                if self.layout.uplinks_per_leaf in (None, uplinks)
                else 0
                for uplinks, downlinks in enumerate(downlinks_by_uplinks)
            )
            leaves_per_rail_group = self.spec.rails_per_plane // rails_per_leaf
            stripes += _stripes(leaves_per_rail_group, servers_by_uplinks, spine_counts, self.spine_paths)
        return stripes

    def best(self, servers: int) -> Shape | None:
        """Find the shape that the sizing rule prefers for this many servers, or None if there is none."""
        if servers <= self.most_servers(1) and self.layout.leaves in (None, 1):
            return Shape(servers_per_rail_group=servers, leaves_per_rail_group=1, rail_groups=1, rail_groups_per_pod=1)
        shapes: list[Shape] = []
        if self._allows_tiers(2) and servers <= (self.layout.pod_servers or servers):
            shapes = list(self._two_tier_shapes(servers))
        if not shapes and self._allows_tiers(3):
            shapes = self._three_tier_shapes(servers)
        return min(shapes, key=_preference, default=None)

    def most_servers(self, tiers: int) -> int:
        """Count the servers that a fabric of exactly this many tiers can hold, with any number of switches."""
        if not self._allows_tiers(tiers):
            return 0
        if tiers == 3:
            most_blocks = self.core_ports // self._pods_per_block
            pod_sizes = (
                stripe.most_servers * self._rail_groups_per_pod(stripe, self.most_spine_downlinks)
                for stripe in self._pod_stripes
            )
            return most_blocks * max(pod_sizes, default=0)
        if tiers == 2:
            most = self._most_servers_in_two_tiers
        else:
            downlinks = self.spec.leaf.ports(self.spec.leaf.down) - self.layout.spare_downlinks
            most = self._servers_on_leaf(downlinks, self.spec.rails_per_plane)
        # Without cores, the whole fabric is one pod.
        return min(most, self.layout.pod_servers or most)

    def single_link_shapes(self, servers: int, tiers: int) -> Iterator[Shape]:
        """List the leaves and largest pods that these servers can have if a leaf has one link to each spine.

        The shapes have no cores, and ignore a stated number of spines: uneven striping settles both.
        """
        if not self._allows_tiers(tiers) or servers > self.most_servers(tiers):
            return
        stripes = self._pod_stripes if tiers == 3 else self.stripes
        single_links = [stripe for stripe in stripes if stripe.links_per_spine == 1]
        for stripe, rail_groups in self._with_rail_group_counts(single_links, servers):
            if tiers == 3:
                largest_pod = self._rail_groups_per_pod(stripe, self.most_spine_downlinks)
                most_rail_groups = largest_pod * (self.core_ports // self._pods_per_block)
            else:
                largest_pod = self._rail_groups_in_two_tiers(stripe)
                most_rail_groups = largest_pod
            if rail_groups <= most_rail_groups:
                yield Shape(
                    servers_per_rail_group=self._fullest_rail_group(stripe, servers),
                    leaves_per_rail_group=stripe.leaves_per_rail_group,
                    rail_groups=rail_groups,
                    rail_groups_per_pod=min(rail_groups, largest_pod),
                    spines_per_pod=stripe.spines,
                    links_per_spine=1,
                    rail_pods=self._pods_per_block,
                )

    def fewest_spine_uplinks(self, downlinks: int) -> int:
        """Count the uplinks that the ratio asks of a spine with this many downlinks."""
        return self._spine_uplink_range(downlinks)[0]

    @cached_property
    def _most_servers_in_two_tiers(self) -> int:
        # Most stripes have more links to a spine than it has ports.
        fitting = (stripe for stripe in self.stripes if stripe.links_to_a_spine <= self.spine_ports)
        return max((stripe.most_servers * self._rail_groups_in_two_tiers(stripe) for stripe in fitting), default=0)

    def _allows_tiers(self, tiers: int) -> bool:
        return tiers >= self._fewest_tiers() and self.layout.tiers in (None, tiers)

    def _fewest_tiers(self) -> int:
        """Count the tiers that the intent's keys call for, however few servers there are."""
        layout = self.layout
        if layout.cores or layout.rail_pods:
            return 3
        rails_can_meet_on_a_leaf = layout.shares_leaves or self.spec.style == "tor" or self.spec.rails_per_plane == 1
        if self.spec.needs_spines or layout.spines or layout.uplinks_per_leaf or not rails_can_meet_on_a_leaf:
            return 2
        return 2 if self._halls > 1 else 1

    def _spine_counts(self, most: int) -> range:
        """List the numbers of spines that a pod may have."""
        step = self.layout.spine_step
        return range(step * ceil_div(self.spec.min_spines, step), most + 1, step)

    def _rails_per_leaf_options(self) -> list[int]:
        rails = self.spec.rails_per_plane
        if self.spec.style == "tor":
            return [rails]
        if not self.layout.shares_leaves:
            return [1]
        return [1, *(count for count in _RAILS_THAT_MAY_SHARE_A_LEAF if rails % count == 0)]

    def _servers_on_leaf(self, downlinks: int, rails_per_leaf: int) -> int:
        """Count the servers that a leaf takes on these downlinks; 0 if the intent fixes more than fit."""
        fitting = min(downlinks, self.layout.most_leaf_downlinks or downlinks) // rails_per_leaf
        fixed = self.layout.servers_per_leaf
        if not fixed:
            return fitting - fitting % self.layout.server_step
        return fixed if fixed <= fitting else 0

    def _allows_many_rail_groups(self, stripe: _Stripe) -> bool:
        """Apply the rule that rails share a leaf only where a hall has one rail group, or at the top of a rack."""
        return stripe.leaves_per_rail_group == self._rails_per_plane or self.spec.style == "tor"

    def _with_rail_group_counts(self, stripes: Iterable[_Stripe], servers: int) -> Iterator[tuple[_Stripe, int]]:
        """Pair each stripe with the number of rail groups that it needs. Fixed leaves share the servers evenly."""
        fixed_leaves = self.layout.leaves
        step = self.layout.server_step
        for stripe in stripes:
            if fixed_leaves and not self.layout.servers_per_leaf:
                even_share = step * ceil_div(servers * stripe.leaves_per_rail_group, fixed_leaves * step)
                # Each hall ends in a part-filled rail group, which may leave the others more than an even share.
                most_groups = fixed_leaves // stripe.leaves_per_rail_group
                shares = range(even_share, stripe.most_servers, step)
                enough = (share for share in shares if self._rail_groups(servers, share) <= most_groups)
                stripe = stripe._replace(most_servers=next(enough, stripe.most_servers))
            rail_groups = self._rail_groups(servers, stripe.most_servers)
            if fixed_leaves in (None, rail_groups * stripe.leaves_per_rail_group):
                yield stripe, rail_groups

    def _count_rail_groups(self, servers: int, servers_per_rail_group: int) -> int:
        return sum(ceil_div(in_hall, servers_per_rail_group) for in_hall in self._servers_by_hall(servers))

    def _fullest_rail_group(self, stripe: _Stripe, servers: int) -> int:
        return min(max(self._servers_by_hall(servers)), stripe.most_servers)

    def _rail_groups_in_two_tiers(self, stripe: _Stripe) -> int:
        """Count the rail groups that a spine can join when all its ports face down."""
        rail_groups = self.spine_ports // stripe.links_to_a_spine
        if self._allows_many_rail_groups(stripe):
            return rail_groups
        return min(rail_groups, self._halls)

    def _two_tier_shapes(self, servers: int) -> Iterator[Shape]:
        ports = self.spine_ports
        large_enough = [
            stripe for stripe in self.stripes if ports // stripe.links_to_a_spine * stripe.most_servers >= servers
        ]
        for stripe, rail_groups in self._with_rail_group_counts(large_enough, servers):
            if rail_groups <= self._rail_groups_in_two_tiers(stripe) and self.layout.spines in (None, stripe.spines):
                yield Shape(
                    servers_per_rail_group=self._fullest_rail_group(stripe, servers),
                    leaves_per_rail_group=stripe.leaves_per_rail_group,
                    rail_groups=rail_groups,
                    rail_groups_per_pod=rail_groups,
                    spines_per_pod=stripe.spines,
                    links_per_spine=stripe.links_per_spine,
                )

    def _three_tier_shapes(self, servers: int) -> list[Shape]:
        """List the three-tier shapes with the fewest leaves and then the fewest pods, since no other can win."""
        stripes_by_rail_groups: dict[int, list[_Stripe]] = {}
        for stripe, rail_groups in self._with_rail_group_counts(self._pod_stripes, servers):
            stripes_by_rail_groups.setdefault(rail_groups, []).append(stripe)
        for rail_groups, stripes in sorted(stripes_by_rail_groups.items()):
            if shapes := self._shapes_with_fewest_pods(stripes, servers, rail_groups):
                return shapes
        return []

    def _shapes_with_fewest_pods(self, stripes: list[_Stripe], servers: int, rail_groups: int) -> list[Shape]:
        stripes_by_blocks: dict[int, list[_Stripe]] = {}
        for stripe in stripes:
            for blocks in self._block_counts(stripe, rail_groups):
                stripes_by_blocks.setdefault(blocks, []).append(stripe)
        for blocks in sorted(stripes_by_blocks):
            shapes: list[Shape] = []
            for stripe in stripes_by_blocks[blocks]:
                shapes += self._shapes_with_cores(stripe, servers, rail_groups, blocks)
            if shapes:
                return shapes
        return []

    @cached_property
    def _pod_stripes(self) -> Sequence[_Stripe]:
        """The stripes for three tiers. A pod of a stated size is whole rail groups, so leaves may be less than full."""
        pod_servers = self.layout.pod_servers
        if not pod_servers or self.layout.servers_per_leaf:
            return self.stripes
        step = self.layout.server_step
        dividing_sizes = [size for size in range(step, pod_servers + 1, step) if pod_servers % size == 0]
        stripes = []
        for stripe in self.stripes:
            if fitting := bisect_right(dividing_sizes, stripe.most_servers):
                stripes.append(stripe._replace(most_servers=dividing_sizes[fitting - 1]))
        return stripes

    def _spine_ports_per_rail_group(self, stripe: _Stripe) -> int:
        return stripe.links_to_a_spine // self._pods_per_block

    def _rail_groups_per_pod(self, stripe: _Stripe, spine_downlinks: int) -> int:
        """Count the rail groups of a pod whose spines have this many downlinks; 0 if a stated pod does not fit."""
        if not self._allows_many_rail_groups(stripe):
            return 0
        most = spine_downlinks // self._spine_ports_per_rail_group(stripe)
        if not self.layout.pod_servers:
            return most
        stated, servers_left_over = divmod(self.layout.pod_servers, stripe.most_servers)
        if servers_left_over or stated > most:
            return 0
        return stated

    def _fewest_rail_groups_per_pod(self, stripe: _Stripe, rail_groups: int, blocks: int) -> int:
        if self.layout.pod_servers:
            return self.layout.pod_servers // stripe.most_servers
        return ceil_div(rail_groups, blocks)

    def _block_counts(self, stripe: _Stripe, rail_groups: int) -> Iterator[int]:
        """List the numbers of pod blocks worth trying: the fewest, unless fixed spines or cores may call for more."""
        layout = self.layout
        largest_pod = self._rail_groups_per_pod(stripe, self.most_spine_downlinks)
        if not largest_pod:
            return
        spines_per_block = self._pods_per_block * stripe.spines
        most_core_groups = self._core_group_counts(stripe)[-1]
        fewest = ceil_div(rail_groups, largest_pod)
        most = min(rail_groups, self.core_ports * most_core_groups // spines_per_block)
        if layout.spines:
            stated_blocks = layout.spines // spines_per_block
            fewest = max(fewest, stated_blocks)
            most = min(most, stated_blocks)
        elif not layout.cores:
            most = min(most, fewest)
        for blocks in range(fewest, most + 1):
            if layout.spines not in (None, blocks * spines_per_block):
                continue
            # Pods fill in order, and with some counts the last would stay empty.
            blocks_in_use = ceil_div(rail_groups, self._fewest_rail_groups_per_pod(stripe, rail_groups, blocks))
            if blocks_in_use == blocks:
                yield blocks

    def _core_group_counts(self, stripe: _Stripe) -> tuple[int, ...]:
        """List the numbers of core groups that divide both a pod's spines and the stated cores, smallest first."""
        return _divisors(gcd(stripe.spines, self.layout.cores or 0))

    def _find_spine_uplink_range(self, downlinks: int) -> tuple[int, int]:
        """Find the fewest and the most uplinks with which a spine can have this many downlinks."""
        usable = [uplinks for uplinks, most in enumerate(self._spine_downlinks_by_uplinks) if most >= downlinks]
        return usable[0], usable[-1]

    def _core_layers(self, stripe: _Stripe, rail_groups: int, blocks: int) -> Iterator[tuple[int, int, int]]:
        """List the core layers that can join these pods, as groups, cores in a group, and links to each core."""
        smallest_pod = self._fewest_rail_groups_per_pod(stripe, rail_groups, blocks)
        fewest_uplinks, most_uplinks = self._spine_uplink_range(smallest_pod * self._spine_ports_per_rail_group(stripe))
        spines = blocks * self._pods_per_block * stripe.spines
        for groups in self._core_group_counts(stripe):
            # The groups divide the stated cores, so this is 0 only where none are stated.
            stated_per_group = (self.layout.cores or 0) // groups
            most_links_by_core_ports = self.core_ports // (spines // groups)
            most_links_by_spine_ports = most_uplinks // (stated_per_group or 1)
            # A core's route into a pod takes all its links to that pod's spines.
            most_links_by_ecmp = self.core_paths // (stripe.spines // groups)
            for links in range(1, min(most_links_by_core_ports, most_links_by_spine_ports, most_links_by_ecmp) + 1):
                fewest_per_group = max(ceil_div(fewest_uplinks, links), ceil_div(self.spec.min_spines, groups))
                cores_per_group = stated_per_group or fewest_per_group
                if fewest_per_group <= cores_per_group <= most_uplinks // links:
                    yield groups, cores_per_group, links

    def _shapes_with_cores(self, stripe: _Stripe, servers: int, rail_groups: int, blocks: int) -> Iterator[Shape]:
        """Make a shape of each core layer, with the largest pods that its uplinks carry."""
        largest_pod = rail_groups
        if blocks > 1:
            # The last pod must keep a rail group.
            largest_pod = (rail_groups - 1) // (blocks - 1)
        for core_groups, cores_per_group, links_per_core in self._core_layers(stripe, rail_groups, blocks):
            spine_downlinks = self._spine_downlinks_by_uplinks[cores_per_group * links_per_core]
            yield Shape(
                servers_per_rail_group=self._fullest_rail_group(stripe, servers),
                leaves_per_rail_group=stripe.leaves_per_rail_group,
                rail_groups=rail_groups,
                rail_groups_per_pod=min(self._rail_groups_per_pod(stripe, spine_downlinks), largest_pod),
                spines_per_pod=stripe.spines,
                links_per_spine=stripe.links_per_spine,
                core_groups=core_groups,
                cores_per_group=cores_per_group,
                links_per_core=links_per_core,
                rail_pods=self._pods_per_block,
            )


@lru_cache(maxsize=64)
def _stripes(
    leaves_per_rail_group: int, servers_by_uplinks: tuple[int, ...], spine_counts: range, most_links_per_spine: int
) -> tuple[_Stripe, ...]:
    """List the stripes of a leaf that has room for so many servers beside each number of uplinks, from 0."""
    most_uplinks = len(servers_by_uplinks) - 1
    return tuple(
        _Stripe(leaves_per_rail_group, spines, links_per_spine, servers, leaves_per_rail_group * links_per_spine)
        for spines in spine_counts
        for links_per_spine in range(1, min(most_uplinks // spines, most_links_per_spine) + 1)
        if (servers := servers_by_uplinks[spines * links_per_spine])
    )


def _preference(shape: Shape) -> tuple[float, ...]:
    """Rank a shape among those of equally many tiers, in the order of the sizing rule. Lower is better."""
    leaf_fullness = shape.servers_per_rail_group / shape.leaves_per_rail_group
    return shape.switches, -leaf_fullness, shape.links, -shape.rail_groups_per_pod, -shape.cores_per_group, shape.spines


def _most_paths(spec: FabricSpec, tier: TierSpec) -> int:
    """Count the next hops that one route of a switch may have: its ECMP limit, or else all its ports."""
    if limit := spec.ecmp_limit(tier):
        return limit.paths
    return max(tier.ports(tier.down), tier.ports(tier.up))


def _downlinks_by_uplinks(tier: TierSpec, spare_downlinks: int = 0) -> list[int]:
    """Count, for each number of uplinks from 0, the most downlinks that a switch's ports and the ratio allow."""
    downlinks, per_uplinks = (tier.ratio * tier.up.gbps / tier.down.gbps).as_integer_ratio()
    table = []
    for uplinks in range(tier.ports(tier.up) + 1):
        by_ports = tier.free_downlinks(uplinks) - spare_downlinks
        by_ratio = uplinks * downlinks // per_uplinks
        table.append(max(0, min(by_ports, by_ratio)))
    return table


@lru_cache(maxsize=4096)
def _divisors(number: int) -> tuple[int, ...]:
    return tuple(count for count in range(1, number + 1) if number % count == 0)
