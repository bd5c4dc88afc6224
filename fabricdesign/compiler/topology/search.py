"""The one sizing rule: the smallest evenly striped fabric within the oversubscription ceiling.

Fewest tiers first. With three: fewest leaves, then fewest pods. Then fewest switches, fullest leaves,
fewest links, largest pods and largest core groups.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from math import gcd

from fabricdesign.intent import FabricSpec, TierSpec
from fabricdesign.model import Shape
from fabricdesign.units import ceil_div


@lru_cache(maxsize=4096)
def _divisors(number: int) -> tuple[int, ...]:
    return tuple(count for count in range(1, number + 1) if number % count == 0)


def _downlink_table(tier: TierSpec, spare: int = 0) -> list[int]:
    """For each number of uplinks, the most downlinks that ports and ratio allow."""
    down_per_up = tier.ratio * tier.up.gbps / tier.down.gbps
    return [
        max(0, min(tier.free_downlinks(up) - spare, int(up * down_per_up))) for up in range(tier.ports(tier.up) + 1)
    ]


@dataclass(frozen=True, slots=True)
class _Stripe:
    """One way to spend a leaf's ports."""

    leaves_per_rail_group: int
    spines: int
    links_per_spine: int
    most_servers: int


class Search:
    """The fabrics that one island's switches can form, for any number of servers."""

    def __init__(self, spec: FabricSpec) -> None:
        self.spec, self.layout = spec, spec.layout
        self.spine_ports = spec.spine.ports(spec.spine.down)
        self.core_ports = spec.core.ports(spec.core.down)
        self.spine_downlinks = _downlink_table(spec.spine)
        self.widest_spine = max(self.spine_downlinks)
        self.rail_pods = spec.rails if self.layout.rail_pods else 1
        self.stripes = list(self._stripes())
        self.uplinks_for = cache(self._uplinks_for)

    def _servers_on(self, downlinks: int, rails_per_leaf: int) -> int:
        servers, fixed = downlinks // rails_per_leaf, self.layout.servers_per_leaf
        return (fixed if fixed <= servers else 0) if fixed else servers - servers % self.layout.server_step

    def _stripes(self) -> Iterator[_Stripe]:
        rails, downlinks = self.spec.rails_per_plane, _downlink_table(self.spec.leaf, self.layout.spare_downlinks)
        shares = [share for share in (1, 2, 4, 8) if rails % share == 0 and (share == 1 or self.layout.shares_leaves)]
        for rails_per_leaf in [rails] if self.spec.style == "tor" else shares:
            servers_with = [self._servers_on(down, rails_per_leaf) for down in downlinks]
            for spines in range(self.spec.min_spines, len(downlinks)):
                for links in range(1, (len(downlinks) - 1) // spines + 1):
                    servers = servers_with[spines * links]
                    if servers and self.layout.uplinks_per_leaf in (None, spines * links):
                        yield _Stripe(rails // rails_per_leaf, spines, links, servers)

    def _repeats(self, stripe: _Stripe) -> bool:
        """Rails share a leaf only in a cluster of one unit."""
        return self.spec.style == "tor" or stripe.leaves_per_rail_group == self.spec.rails_per_plane

    def _spine_ports_per_unit(self, stripe: _Stripe) -> int:
        return stripe.leaves_per_rail_group * stripe.links_per_spine // self.rail_pods

    def _units_in_two_tiers(self, stripe: _Stripe) -> int:
        units = self.spine_ports // (stripe.leaves_per_rail_group * stripe.links_per_spine)
        return units if self._repeats(stripe) else min(units, 1)

    def _units_per_pod(self, stripe: _Stripe, spine_downlinks: int) -> int:
        most = spine_downlinks // self._spine_ports_per_unit(stripe) if self._repeats(stripe) else 0
        if not self.layout.pod_servers:
            return most
        units, rest = divmod(self.layout.pod_servers, stripe.most_servers)
        return 0 if rest or units > most else units

    def _uplinks_for(self, spine_downlinks: int) -> tuple[int, int]:
        """The fewest and the most."""
        usable = [up for up, down in enumerate(self.spine_downlinks) if down >= spine_downlinks]
        return usable[0], usable[-1]

    @cached_property
    def _pod_stripes(self) -> list[_Stripe]:
        """A pod of a stated size must be whole units, which may leave leaves less than full."""
        if not (pod := self.layout.pod_servers) or self.layout.servers_per_leaf:
            return self.stripes
        sizes = [size for size in range(0, pod + 1, self.layout.server_step) if not size or pod % size == 0]
        stripes = (replace(s, most_servers=sizes[bisect_right(sizes, s.most_servers) - 1]) for s in self.stripes)
        return [stripe for stripe in stripes if stripe.most_servers]

    def _allows(self, tiers: int) -> bool:
        layout, spec = self.layout, self.spec
        rails_meet = layout.shares_leaves or spec.style == "tor" or spec.rails_per_plane == 1
        needs_spines = spec.needs_spines or layout.spines or layout.uplinks_per_leaf or not rails_meet
        least = 3 if layout.cores or layout.rail_pods else 2 if needs_spines else 1
        return tiers >= least and layout.tiers in (None, tiers)

    def most_servers(self, tiers: int) -> int:
        """In a fabric of exactly that many tiers, with any number of switches."""
        leaf, layout = self.spec.leaf, self.layout
        if not self._allows(tiers):
            return 0
        if tiers == 3:
            pods = (s.most_servers * self._units_per_pod(s, self.widest_spine) for s in self._pod_stripes)
            return self.core_ports // self.rail_pods * max(pods, default=0)
        if tiers == 2:
            most = max((s.most_servers * self._units_in_two_tiers(s) for s in self.stripes), default=0)
        else:
            most = self._servers_on(leaf.ports(leaf.down) - layout.spare_downlinks, self.spec.rails_per_plane)
        return min(most, layout.pod_servers or most)

    def best(self, servers: int) -> Shape | None:
        if servers <= self.most_servers(1) and self.layout.leaves in (None, 1):
            return Shape(servers, 1, 1, 1)
        shapes = list(self._two_tier_shapes(servers)) if servers <= self.most_servers(2) else []
        if not shapes and self._allows(3):
            shapes = self._three_tier_shapes(servers)
        return min(shapes, key=_preference, default=None)

    def _fitted(self, stripes: list[_Stripe], servers: int) -> Iterator[tuple[_Stripe, int]]:
        """Each with the units that it needs. A fixed number of leaves share the servers evenly."""
        leaves, step = self.layout.leaves, self.layout.server_step
        for stripe in stripes:
            if leaves and not self.layout.servers_per_leaf:
                share = step * ceil_div(servers * stripe.leaves_per_rail_group, leaves * step)
                stripe = replace(stripe, most_servers=min(share, stripe.most_servers))
            units = ceil_div(servers, stripe.most_servers)
            if leaves in (None, units * stripe.leaves_per_rail_group):
                yield stripe, units

    def _two_tier_shapes(self, servers: int) -> Iterator[Shape]:
        for stripe, units in self._fitted(self.stripes, servers):
            if units <= self._units_in_two_tiers(stripe) and self.layout.spines in (None, stripe.spines):
                per_unit = min(servers, stripe.most_servers)
                yield Shape(per_unit, stripe.leaves_per_rail_group, units, units, stripe.spines, stripe.links_per_spine)

    def _three_tier_shapes(self, servers: int) -> list[Shape]:
        """Only those with the fewest leaves and pods, since nothing else can win. A block is the pods over one run
        of units: one pod, or one for each rail."""
        by_units: dict[int, list[_Stripe]] = {}
        for stripe, units in self._fitted(self._pod_stripes, servers):
            by_units.setdefault(units, []).append(stripe)
        for units in sorted(by_units):
            by_blocks: dict[int, list[_Stripe]] = {}
            for stripe in by_units[units]:
                if per_pod := self._units_per_pod(stripe, self.widest_spine):
                    for blocks in self._block_counts(stripe, units, ceil_div(units, per_pod)):
                        by_blocks.setdefault(blocks, []).append(stripe)
            for blocks, stripes in sorted(by_blocks.items()):
                if shapes := [shape for own in stripes for shape in self._core_layers(own, servers, units, blocks)]:
                    return shapes
        return []

    def _group_counts(self, stripe: _Stripe) -> tuple[int, ...]:
        """Core groups share out both the spines of a pod and the cores."""
        return _divisors(gcd(stripe.spines, self.layout.cores or 0))

    def _block_counts(self, stripe: _Stripe, units: int, fewest: int) -> Iterator[int]:
        """The fewest, unless a fixed number of spines or cores may call for more and smaller pods."""
        layout, spines_per_block = self.layout, self.rail_pods * stripe.spines
        most = min(units, self.core_ports * self._group_counts(stripe)[-1] // spines_per_block)
        if layout.spines:
            fewest, most = max(fewest, layout.spines // spines_per_block), min(most, layout.spines // spines_per_block)
        for blocks in range(fewest, (most if layout.spines or layout.cores else min(most, fewest)) + 1):
            has_the_spines = self.layout.spines in (None, blocks * self.rail_pods * stripe.spines)
            if has_the_spines and ceil_div(units, self._least_per_pod(stripe, units, blocks)) == blocks:
                yield blocks

    def _least_per_pod(self, stripe: _Stripe, units: int, blocks: int) -> int:
        return self.layout.pod_servers // stripe.most_servers if self.layout.pod_servers else ceil_div(units, blocks)

    def _core_layers(self, stripe: _Stripe, servers: int, units: int, blocks: int) -> Iterator[Shape]:
        usable = self.uplinks_for(self._least_per_pod(stripe, units, blocks) * self._spine_ports_per_unit(stripe))
        for groups in self._group_counts(stripe):
            most_links = self.core_ports // (blocks * self.rail_pods * stripe.spines // groups)
            for links in range(1, min(most_links, usable[-1] // ((self.layout.cores or groups) // groups)) + 1):
                least = max(ceil_div(usable[0], links), ceil_div(self.spec.min_spines, groups))
                cores, rest = divmod(self.layout.cores, groups) if self.layout.cores else (least, 0)
                if not rest and least <= cores <= usable[-1] // links:
                    # The largest pods that these uplinks carry, so long as the last pod keeps a unit.
                    per_pod = self._units_per_pod(stripe, self.spine_downlinks[cores * links])
                    per_pod = min(per_pod, (units - 1) // (blocks - 1) if blocks > 1 else units)
                    lower = min(servers, stripe.most_servers), stripe.leaves_per_rail_group, units, per_pod
                    yield Shape(*lower, stripe.spines, stripe.links_per_spine, groups, cores, links, self.rail_pods)


def _preference(shape: Shape) -> tuple[float, ...]:
    switches = shape.leaves + shape.spines + shape.cores
    fullness = shape.servers_per_rail_group / shape.leaves_per_rail_group
    return switches, -fullness, shape.links, -shape.rail_groups_per_pod, -shape.cores_per_group, shape.spines
