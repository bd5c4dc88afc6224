"""Gives each switch a tier and a pod, and finds the links that break the pattern."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fabricdesign.existing.inference.graph import Neighbors, commonest, parts
from fabricdesign.model import CORE, LEAF, SPINE

Pair = tuple[str, str]
_STRAY_SHARE = 4


@dataclass(frozen=True)
class Tiers:
    tier: Mapping[str, int]
    """Links from the nearest host, so it may exceed CORE; 0 for a switch with no way to one."""
    pod: Mapping[str, int]
    part: Mapping[str, int]
    """Switches that are joined, other than by a host or a stray link."""
    strays: frozenset[Pair]
    """Lower switch first."""


def find_tiers(neighbors: Neighbors, host_links: Counter[str]) -> Tiers:
    """`neighbors` has every switch, and only switches."""
    tier = _distances(neighbors, _leaves(neighbors, host_links))
    # One cable from a leaf does not make a core a spine.
    for switch in [switch for switch in neighbors if tier[switch] == SPINE and _among_spines(switch, neighbors, tier)]:
        tier[switch] = CORE
    strays = _strays(_pairs(neighbors, tier, LEAF))
    pod = parts(neighbors, (pair for pair in _pairs(neighbors, tier, LEAF) if pair not in strays))
    for switch in _empty_leaves(neighbors, tier, pod):
        tier[switch], pod[switch] = LEAF, next(pod[far] for far in neighbors[switch] if tier[far] == SPINE)
    strays |= _strays(_pairs(neighbors, tier, SPINE))
    every = [(a, b) for a, own in neighbors.items() for b in own if tier[a] <= tier[b]]
    regular = [(a, b) for a, b in every if tier[b] == tier[a] + 1 and (a, b) not in strays]
    # A link that fits no tier joins only what would otherwise stand alone, such as a pair of leaves with no spine.
    held = {switch for pair in regular for switch in pair}
    loose = [(a, b) for a, b in every if a not in held or b not in held]
    return Tiers(tier, pod, parts(neighbors, regular + loose), frozenset(strays))


def _leaves(neighbors: Neighbors, host_links: Counter[str]) -> list[str]:
    """Switches with hosts, but for a spine with a few, such as a fabric manager."""
    share = {switch: host_links[switch] / max(1, host_links[switch] + own.total()) for switch, own in neighbors.items()}

    def above_leaves(switch: str) -> bool:
        below = sum(share[far] > 2 * share[switch] for far in neighbors[switch])
        return below >= 2 and 3 * below >= len(neighbors[switch])

    return [switch for switch in neighbors if host_links[switch] and not above_leaves(switch)]


def _distances(neighbors: Neighbors, leaves: Iterable[str]) -> dict[str, int]:
    tier, front, reach = dict.fromkeys(neighbors, 0), set(leaves), LEAF
    while front:
        tier.update(dict.fromkeys(front, reach))
        front, reach = {far for switch in front for far in neighbors[switch] if not tier[far]}, reach + 1
    return tier


def _among_spines(switch: str, neighbors: Neighbors, tier: Mapping[str, int]) -> bool:
    links = Counter(tier[far] for far in neighbors[switch].elements())
    return links[SPINE] > 2 * links[LEAF] and sum(tier[far] == SPINE for far in neighbors[switch]) > 1


def _pairs(neighbors: Neighbors, tier: Mapping[str, int], lower: int) -> list[Pair]:
    return [(a, b) for a, own in neighbors.items() if tier[a] == lower for b in own if tier[b] == lower + 1]


def _strays(pairs: list[Pair]) -> set[Pair]:
    """Within a pod, each link closes many loops of four switches. A link into another pod or plane closes few."""
    by_part: defaultdict[int, list[Pair]] = defaultdict(list)
    part = parts((), pairs)
    for pair in pairs:
        by_part[part[pair[0]]].append(pair)
    strays = set()
    for own in by_part.values():
        lower, upper = (np.unique(names, return_inverse=True)[1] for names in zip(*own, strict=True))
        linked = np.zeros((lower.max() + 1, upper.max() + 1), np.float32)
        linked[lower, upper] = 1
        loops = linked * (linked @ (linked.T @ linked) - linked.sum(axis=0) - linked.sum(axis=1)[:, None] + 1)
        usual = np.minimum(loops.max(axis=1)[lower], loops.max(axis=0)[upper])
        strays |= {own[row] for row in np.flatnonzero(_STRAY_SHARE * loops[lower, upper] < usual)}
    return strays


def _empty_leaves(neighbors: Neighbors, tier: Mapping[str, int], pod: Mapping[str, int]) -> list[str]:
    """A leaf with no hosts is as far from them as a core, but joins no two pods, and is cabled as other leaves are."""
    spines: defaultdict[int, list[str]] = defaultdict(list)
    for switch in neighbors:
        if tier[switch] == SPINE:
            spines[pod[switch]].append(switch)

    def candidates() -> Iterator[tuple[str, list[str], bool]]:
        for switch in (switch for switch in neighbors if tier[switch] == CORE):
            below = [far for far in neighbors[switch] if tier[far] == SPINE]
            if len({pod[far] for far in below}) == 1:
                usual = commonest(n for far, n in neighbors[below[0]].items() if tier[far] == LEAF)
                own_pod, own = spines[pod[below[0]]], commonest(neighbors[switch][far] for far in below)
                yield switch, own_pod, 2 * len(below) > len(own_pod) and own == usual

    found = list(candidates())
    twins = {switch for switch, _, twin in found if twin}

    def has_cores(own_pod: list[str]) -> bool:
        above = [{far for far in neighbors[spine] if tier[far] == CORE} - twins for spine in own_pod]
        return 2 * sum(map(bool, above)) > len(own_pod) and len(set().union(*above)) > 1

    return [switch for switch, own_pod, twin in found if twin or not has_cores(own_pod)]
