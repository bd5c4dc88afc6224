"""The one sizing rule: the smallest evenly striped fabric within the oversubscription ceiling.

Fewest tiers first. With three: fewest leaves, then fewest pods. Then fewest switches, fullest leaves,
fewest links, largest pods and largest core groups.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from fabricdesign.intent import FabricSpec, TierSpec
from fabricdesign.model import Shape
from fabricdesign.units import ceil_div


def free_downlinks(tier: TierSpec, uplinks: int) -> int:
    """Ports left to face down. A cage faces up or down, never both."""
    up_cages = ceil_div(uplinks, tier.up.ports)
    return tier.ports(tier.down, up_cages * tier.up.cages_taken, up_cages * tier.up.ports)


def _downlink_table(tier: TierSpec) -> list[int]:
    """For each number of uplinks, the most downlinks that ports and ratio allow."""
    down_per_up = tier.ratio * tier.up.gbps / tier.down.gbps
    return [min(free_downlinks(tier, up), int(up * down_per_up)) for up in range(tier.ports(tier.up) + 1)]


@dataclass(frozen=True, slots=True)
class _Stripe:
    """One way to spend a leaf's ports."""

    leaves_per_unit: int
    spines: int
    links_per_spine: int
    most_servers: int

    @property
    def spine_ports_per_unit(self) -> int:
        return self.leaves_per_unit * self.links_per_spine


class Search:
    """The fabrics that one island's switches can form, for any number of servers."""

    def __init__(self, spec: FabricSpec) -> None:
        self.spec = spec
        self.spine_ports = spec.spine.ports(spec.spine.down)
        self.core_ports = spec.core.ports(spec.core.down)
        self.spine_downlinks = _downlink_table(spec.spine)
        self.stripes = list(self._stripes())
        self.uplinks_for = cache(self._uplinks_for)

    def _stripes(self) -> Iterator[_Stripe]:
        rails, downlinks = self.spec.rails_per_island, _downlink_table(self.spec.leaf)
        shares = [rails] if self.spec.style == "tor" else [share for share in (1, 2, 4, 8) if rails % share == 0]
        for rails_per_leaf in shares:
            for spines in range(self.spec.min_spines, len(downlinks)):
                for links in range(1, (len(downlinks) - 1) // spines + 1):
                    if servers := downlinks[spines * links] // rails_per_leaf:
                        yield _Stripe(rails // rails_per_leaf, spines, links, servers)

    def _repeats(self, stripe: _Stripe) -> bool:
        """Rails share a leaf only in a cluster of one unit."""
        return self.spec.style == "tor" or stripe.leaves_per_unit == self.spec.rails_per_island

    def _units_in_two_tiers(self, stripe: _Stripe) -> int:
        units = self.spine_ports // stripe.spine_ports_per_unit
        return units if self._repeats(stripe) else min(units, 1)

    def _units_per_pod(self, stripe: _Stripe, spine_downlinks: int) -> int:
        return spine_downlinks // stripe.spine_ports_per_unit if self._repeats(stripe) else 0

    def _uplinks_for(self, spine_downlinks: int) -> list[int]:
        return [up for up, down in enumerate(self.spine_downlinks) if down >= spine_downlinks]

    def most_servers(self, tiers: int) -> int:
        """In a fabric of exactly that many tiers."""
        if tiers == 1:
            leaf = self.spec.leaf
            return 0 if self.spec.needs_spines else leaf.ports(leaf.down) // self.spec.rails_per_island
        if tiers == 2:
            return max((s.most_servers * self._units_in_two_tiers(s) for s in self.stripes), default=0)
        widest = max(self.spine_downlinks)
        return self.core_ports * max((s.most_servers * self._units_per_pod(s, widest) for s in self.stripes), default=0)

    def best(self, servers: int) -> Shape | None:
        if servers <= self.most_servers(1):
            return Shape(servers, 1, 1, 1)
        shapes = list(self._two_tier_shapes(servers)) or list(self._three_tier_shapes(servers))
        return min(shapes, key=_preference, default=None)

    def _two_tier_shapes(self, servers: int) -> Iterator[Shape]:
        for stripe in self.stripes:
            units = ceil_div(servers, stripe.most_servers)
            if units <= self._units_in_two_tiers(stripe):
                per_unit = min(servers, stripe.most_servers)
                yield Shape(per_unit, stripe.leaves_per_unit, units, units, stripe.spines, stripe.links_per_spine)

    def _three_tier_shapes(self, servers: int) -> Iterator[Shape]:
        """Only those with the fewest leaves and pods, since nothing else can win."""
        widest = max(self.spine_downlinks)
        options: dict[tuple[int, int], list[_Stripe]] = {}
        for stripe in self.stripes:
            units, per_pod = ceil_div(servers, stripe.most_servers), self._units_per_pod(stripe, widest)
            if per_pod and (pods := ceil_div(units, per_pod)) <= self.core_ports:
                options.setdefault((units, pods), []).append(stripe)
        if options:
            units, pods = min(options)
            for stripe in options[units, pods]:
                yield from self._core_layers(stripe, units, pods)

    def _core_layers(self, stripe: _Stripe, units: int, pods: int) -> Iterator[Shape]:
        usable = self.uplinks_for(ceil_div(units, pods) * stripe.spine_ports_per_unit)
        for groups in (count for count in range(1, stripe.spines + 1) if stripe.spines % count == 0):
            for links in range(1, self.core_ports // (pods * stripe.spines // groups) + 1):
                cores = max(ceil_div(usable[0], links), ceil_div(self.spec.min_spines, groups))
                if cores * links <= usable[-1]:
                    # The largest pods that these uplinks carry, so long as the last pod keeps a unit.
                    per_pod = self._units_per_pod(stripe, self.spine_downlinks[cores * links])
                    per_pod = min(per_pod, (units - 1) // (pods - 1))
                    lower = stripe.most_servers, stripe.leaves_per_unit, units, per_pod
                    yield Shape(*lower, stripe.spines, stripe.links_per_spine, groups, cores, links)


def _preference(shape: Shape) -> tuple[float, ...]:
    switches = shape.leaves + shape.spines + shape.cores
    fullness = shape.servers_per_unit / shape.leaves_per_unit
    return switches, -fullness, shape.links, -shape.units_per_pod, -shape.cores_per_group, shape.spines
