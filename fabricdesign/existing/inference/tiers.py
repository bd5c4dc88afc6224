"""Gives each switch a tier and a pod, and finds the links that break the pattern."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fabricdesign.existing.inference.graph import Neighbors, commonest, connected_components
from fabricdesign.model import CORE, LEAF, SPINE
from fabricdesign.records import dataclass

SwitchPair = tuple[str, str]
"""Two switches that are linked, with the lower one first."""
_NO_TIER = 0
_STRAY_LOOP_RATIO = 4
"""A link is a stray if the links beside it close over this many times as many loops."""


@dataclass(frozen=True, kw_only=True)
class Tiers:
    """Where each switch stands in its network."""

    tier: Mapping[str, int]
    """One more than the links to the nearest leaf, so it may exceed `CORE`. It is 0 where no path leads to one."""
    pod: Mapping[str, int]
    component: Mapping[str, int]
    """It is equal for switches that are joined, other than through a host or by a stray link."""
    strays: frozenset[SwitchPair]
    """The pairs of switches whose links lead into another pod, core group or plane."""


def find_tiers(neighbors: Neighbors, leaves: Iterable[str], stated: Mapping[str, int]) -> Tiers:
    """Place each switch. `neighbors` has every switch and only switches, and `stated` the tiers that the user gives."""
    tier = _tiers_by_distance(neighbors, leaves)
    miscabled_cores = [switch for switch in neighbors if _is_core_with_leaf_link(switch, neighbors, tier)]
    tier.update(dict.fromkeys(miscabled_cores, CORE))

    leaf_uplinks = _uplink_pairs(neighbors, tier, LEAF)
    strays = _stray_pairs(leaf_uplinks)
    pod = connected_components(neighbors, [pair for pair in leaf_uplinks if pair not in strays])
    for leaf in _leaves_without_hosts(neighbors, tier, pod):
        first_spine = _neighbors_in_tier(leaf, SPINE, neighbors, tier)[0]
        pod[leaf] = pod[first_spine]
        tier[leaf] = LEAF
    tier.update(stated)
    strays |= _stray_pairs(_uplink_pairs(neighbors, tier, SPINE))
    return Tiers(tier=tier, pod=pod, component=_components(neighbors, tier, strays), strays=frozenset(strays))


def leaves_with_hosts(neighbors: Neighbors, host_links: Counter[str]) -> list[str]:
    """List the switches with hosts, except any spine that has a few, such as a fabric manager."""
    host_share = {
        switch: host_links[switch] / max(1, host_links[switch] + links.total()) for switch, links in neighbors.items()
    }

    def is_above_leaves(switch: str) -> bool:
        """Tell whether a third of its neighbors, and at least two, give hosts over twice its share of links."""
        leaves_below = sum(host_share[neighbor] > 2 * host_share[switch] for neighbor in neighbors[switch])
        return leaves_below >= 2 and 3 * leaves_below >= len(neighbors[switch])

    return [switch for switch in neighbors if host_links[switch] and not is_above_leaves(switch)]


def _tiers_by_distance(neighbors: Neighbors, leaves: Iterable[str]) -> dict[str, int]:
    """Search breadth first from the leaves, one tier at a time."""
    tier = dict.fromkeys(neighbors, _NO_TIER)
    layer = set(leaves)
    layer_tier = LEAF
    while layer:
        tier.update(dict.fromkeys(layer, layer_tier))
        layer = {neighbor for switch in layer for neighbor in neighbors[switch] if tier[neighbor] == _NO_TIER}
        layer_tier += 1
    return tier


def _neighbors_in_tier(switch: str, wanted_tier: int, neighbors: Neighbors, tier: Mapping[str, int]) -> list[str]:
    return [neighbor for neighbor in neighbors[switch] if tier[neighbor] == wanted_tier]


def _is_core_with_leaf_link(switch: str, neighbors: Neighbors, tier: Mapping[str, int]) -> bool:
    """Tell whether a seeming spine is mostly linked to spines. One cable from a leaf does not make a core a spine."""
    if tier[switch] != SPINE:
        return False
    links_to_tier = Counter(tier[neighbor] for neighbor in neighbors[switch].elements())
    spines = _neighbors_in_tier(switch, SPINE, neighbors, tier)
    return len(spines) > 1 and links_to_tier[SPINE] > 2 * links_to_tier[LEAF]


def _uplink_pairs(neighbors: Neighbors, tier: Mapping[str, int], lower_tier: int) -> list[SwitchPair]:
    pairs = []
    for lower in neighbors:
        if tier[lower] == lower_tier:
            pairs += [(lower, upper) for upper in _neighbors_in_tier(lower, lower_tier + 1, neighbors, tier)]
    return pairs


def _stray_pairs(pairs: Sequence[SwitchPair]) -> set[SwitchPair]:
    """Find, among the uplinks of one tier, those that lead into another pod or plane."""
    component = connected_components((), pairs)
    by_component: defaultdict[int, list[SwitchPair]] = defaultdict(list)
    for lower, upper in pairs:
        by_component[component[lower]].append((lower, upper))
    return {pair for connected in by_component.values() for pair in _pairs_in_few_loops(connected)}


def _pairs_in_few_loops(pairs: Sequence[SwitchPair]) -> list[SwitchPair]:
    """Find the links that close few loops of four switches. Within a pod, each link closes many."""
    lower = np.unique([name for name, _ in pairs], return_inverse=True)[1]
    upper = np.unique([name for _, name in pairs], return_inverse=True)[1]
    # The matrix has a row for each lower switch and a column for each upper one.
    linked = np.zeros((lower.max() + 1, upper.max() + 1), np.float32)
    linked[lower, upper] = 1
    # A loop through a link is a walk up, down and up again between its ends that does not use the link itself.
    walks = linked @ (linked.T @ linked)
    walks_over_the_link = linked.sum(axis=0) + linked.sum(axis=1)[:, None] - 1
    loops = linked * (walks - walks_over_the_link)
    # Each link is compared with the best link of each of its two switches, whichever of them is lower.
    usual_loops = np.minimum(loops.max(axis=1)[lower], loops.max(axis=0)[upper])
    is_stray = _STRAY_LOOP_RATIO * loops[lower, upper] < usual_loops
    return [pairs[row] for row in np.flatnonzero(is_stray).tolist()]


def _leaves_without_hosts(neighbors: Neighbors, tier: Mapping[str, int], pod: Mapping[str, int]) -> list[str]:
    """Find the leaves that seem to be cores because they have no hosts, and so are three links from the nearest.

    Such a leaf joins no two pods. It is cabled as the pod's other leaves are, or else the pod has no real cores.
    """
    spines_of_pod: defaultdict[int, list[str]] = defaultdict(list)
    for switch in neighbors:
        if tier[switch] == SPINE:
            spines_of_pod[pod[switch]].append(switch)

    pod_spines: dict[str, list[str]] = {}  # For each seeming core that is linked to only one pod, that pod's spines.
    for switch in neighbors:
        if tier[switch] == CORE:
            pods = {pod[spine] for spine in _neighbors_in_tier(switch, SPINE, neighbors, tier)}
            if len(pods) == 1:
                pod_spines[switch] = spines_of_pod[pods.pop()]

    like_leaves = {
        switch for switch, spines in pod_spines.items() if _is_cabled_like_a_leaf(switch, len(spines), neighbors, tier)
    }
    return [
        switch
        for switch, spines in pod_spines.items()
        if switch in like_leaves or not _has_cores(spines, like_leaves, neighbors, tier)
    ]


def _is_cabled_like_a_leaf(switch: str, spines_in_pod: int, neighbors: Neighbors, tier: Mapping[str, int]) -> bool:
    """Tell whether a switch reaches most spines of its pod, with as many links to each as the leaves have."""
    spines = _neighbors_in_tier(switch, SPINE, neighbors, tier)
    first_spine = spines[0]
    leaves = _neighbors_in_tier(first_spine, LEAF, neighbors, tier)
    links_per_leaf = commonest(neighbors[first_spine][leaf] for leaf in leaves)
    links_per_spine = commonest(neighbors[switch][spine] for spine in spines)
    return 2 * len(spines) > spines_in_pod and links_per_spine == links_per_leaf


def _has_cores(spines: Sequence[str], not_cores: set[str], neighbors: Neighbors, tier: Mapping[str, int]) -> bool:
    """Tell whether most of a pod's spines lead up to cores, of which there are at least two."""
    cores: set[str] = set()
    spines_with_cores = 0
    for spine in spines:
        if above := set(_neighbors_in_tier(spine, CORE, neighbors, tier)) - not_cores:
            cores |= above
            spines_with_cores += 1
    return 2 * spines_with_cores > len(spines) and len(cores) > 1


def _components(neighbors: Neighbors, tier: Mapping[str, int], strays: set[SwitchPair]) -> dict[str, int]:
    """Number the sets of switches that regular uplinks join."""
    pairs = [(lower, upper) for lower in neighbors for upper in neighbors[lower] if tier[lower] <= tier[upper]]
    regular = [(a, b) for a, b in pairs if tier[b] == tier[a] + 1 and (a, b) not in strays]
    # A link that fits no tier joins only what would otherwise stand alone, such as a pair of leaves with no spine.
    joined = {switch for pair in regular for switch in pair}
    last_resort = [(a, b) for a, b in pairs if a not in joined or b not in joined]
    return connected_components(neighbors, regular + last_resort)
