"""Reads rails, planes and the style of a fabric from where each slot of its servers is cabled."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from fabricdesign.existing.inference.graph import commonest, parts
from fabricdesign.existing.inference.servers import Servers

Leaves = tuple[str, ...]
"""A server's leaf in each slot; empty where it has no link."""
_MOST_GPUS = 8
_PLANE_SUFFIX = re.compile(r"(.*\d.*?)(?:p|port|plane)\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Rails:
    """Each tuple has an entry for each slot."""

    rail: tuple[int, ...]
    island: tuple[int, ...]
    group: tuple[int, ...]
    """Equal for slots that share their leaves."""
    planes: int
    style: str
    """`rail-optimized`, `rail-only`, `tor`, or `unaligned` where ports follow no pattern."""
    homes: Mapping[str, Leaves]
    """For each server, the leaves of the servers that are cabled most like it."""


def find_rails(servers: Servers, island_of: Mapping[str, int]) -> Rails:
    leaves = {host: tuple(link.b.device if link else "" for link in own) for host, own in servers.slots.items()}
    slots, ways = range(len(servers.port_names)), Counter(leaves.values())
    island = [commonest([island_of[own[slot]] for own in leaves.values() if own[slot]] or [0]) for slot in slots]
    sizes = Counter(island)
    if len(set(sizes.values())) == 1 and len(sizes) < len(slots):
        rail, planes = [island[:slot].count(island[slot]) for slot in slots], len(sizes)
    else:
        planes = _planes_by_name(servers.port_names) if len(sizes) == len(slots) else 1
        rail = [slot // planes for slot in slots]
    group = _sharing_leaves(ways, len(slots))
    style = (
        "rail-only" if len(sizes) > planes else "tor" if len(set(group)) == planes < len(slots) else "rail-optimized"
    )
    if not _aligned(ways, group):
        group, style = island, "unaligned"
    homes = _homes(ways) if style != "unaligned" else {own: own for own in ways}
    return Rails(tuple(rail), tuple(island), tuple(group), planes, style, {h: homes[own] for h, own in leaves.items()})


def _planes_by_name(ports: Sequence[str]) -> int:
    """With a network for each link, only names tell 8 rails from 4 in 2 planes."""
    nics = Counter(match[1] if (match := _PLANE_SUFFIX.fullmatch(port)) else slot for slot, port in enumerate(ports))
    if len(counts := set(nics.values())) == 1 and len(nics) < len(ports):
        return counts.pop()
    return len(ports) // _MOST_GPUS if len(ports) % _MOST_GPUS == 0 else 1


def _sharing_leaves(ways: Counter[Leaves], slots: int) -> list[int]:
    def mostly_together(a: int, b: int) -> bool:
        return sum(count if own[a] == own[b] else -count for own, count in ways.items() if own[a] and own[b]) > 0

    pairs = ((str(a), str(b)) for a, b in combinations(range(slots), 2) if mostly_together(a, b))
    part = parts(map(str, range(slots)), pairs)
    return [part[str(slot)] for slot in range(slots)]


def _aligned(ways: Counter[Leaves], group: Sequence[int]) -> bool:
    """Whether two thirds of the links are on a leaf that mostly serves their rail."""
    by_leaf: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for own, count in ways.items():
        for leaf, number in zip(own, group, strict=True):
            by_leaf[leaf][number] += count * bool(leaf)
    return 3 * sum(max(own.values()) for own in by_leaf.values()) >= 2 * sum(own.total() for own in by_leaf.values())


def _homes(ways: Counter[Leaves]) -> dict[Leaves, Leaves]:
    using: defaultdict[tuple[int, str], list[Leaves]] = defaultdict(list)
    homes = {}
    for own in sorted(ways, key=lambda own: (-ways[own], own.count(""), own)):
        places = [(slot, leaf) for slot, leaf in enumerate(own) if leaf]
        agreeing = Counter(other for place in places for other in using[place])
        # Two groups of servers may share leaves by design, so only a rare way gives in to a common one.
        kin = (
            other
            for other, count in agreeing.most_common()
            if count == len(places) or (2 * count >= len(places) and ways[other] >= 3 * ways[own])
        )
        homes[own] = next(kin, own)
        if homes[own] == own:
            for place in places:
                using[place].append(own)
    return homes
