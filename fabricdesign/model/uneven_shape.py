"""The counts of an unevenly striped plane, from which its wiring follows."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div


@dataclass(frozen=True, kw_only=True)
class UnevenLayer:
    """The links between a pod's leaves and its spines, or between a plane's pods and its cores.

    The lower side has full members and then short ones: the leaves of a part-filled rail group, or the last pods.
    """

    full_members: int
    uplinks: int
    """Each full member has this many uplinks."""
    short_members: int
    short_uplinks: int
    links_per_step: int
    """Links go to an upper switch in multiples of this: a whole cage where that can be."""
    downlinks: tuple[int, ...]
    """Each upper switch has this many links from all members together."""
    short_downlinks: tuple[int, ...]
    """So many of those come from the short members."""

    @property
    def upper_switches(self) -> int:
        return len(self.downlinks)

    @property
    def fewest_links(self) -> int:
        """The fewest links from a full member to one upper switch."""
        return self.uplinks // self.links_per_step // self.upper_switches * self.links_per_step

    @property
    def most_links(self) -> int:
        """The most links from a full member to one upper switch."""
        return ceil_div(self.uplinks // self.links_per_step, self.upper_switches) * self.links_per_step

    @property
    def matched_share(self) -> Fraction:
        """The share of a full member's uplinks that any other full member is sure to match, switch by switch."""
        matched = self.fewest_links * self.upper_switches
        surplus = self.uplinks - matched
        overlap = max(0, 2 * surplus - self.upper_switches * self.links_per_step)
        return Fraction(matched + overlap, self.uplinks)


@dataclass(frozen=True, kw_only=True)
class UnevenPods:
    """Consecutive pods that are wired alike."""

    count: int
    layer: UnevenLayer
    spine_uplinks: tuple[int, ...]
    """Each of a pod's spines has this many uplinks, which is 0 in two tiers."""


@dataclass(frozen=True, kw_only=True)
class UnevenShape:
    """One plane's pods, the full ones first, and the layer that joins them if there are cores."""

    pods: tuple[UnevenPods, ...]
    core_layer: UnevenLayer | None = None

    @property
    def leaves(self) -> int:
        return self.leaves_by_uplinks().total()

    @property
    def spines(self) -> int:
        return sum(pods.count * pods.layer.upper_switches for pods in self.pods)

    @property
    def cores(self) -> int:
        return self.core_layer.upper_switches if self.core_layer else 0

    @property
    def switches(self) -> int:
        return self.leaves + self.spines + self.cores

    @property
    def leaf_spine_links(self) -> int:
        return sum(pods.count * sum(pods.layer.downlinks) for pods in self.pods)

    @property
    def spine_core_links(self) -> int:
        return sum(self.core_layer.downlinks) if self.core_layer else 0

    @property
    def last_leaf_uplinks(self) -> int:
        """The uplinks of each leaf of the last rail group."""
        layer = self.pods[-1].layer
        return layer.short_uplinks if layer.short_members else layer.uplinks

    def leaves_by_uplinks(self) -> Counter[int]:
        """Count the leaves that have each number of uplinks."""
        leaves: Counter[int] = Counter()
        for pods in self.pods:
            leaves[pods.layer.uplinks] += pods.count * pods.layer.full_members
            leaves[pods.layer.short_uplinks] += pods.count * pods.layer.short_members
        return +leaves

    def spines_by_uplinks(self) -> Counter[int]:
        """Count the spines that have each number of uplinks."""
        spines: Counter[int] = Counter()
        for pods in self.pods:
            for uplinks in pods.spine_uplinks:
                spines[uplinks] += pods.count
        return spines
