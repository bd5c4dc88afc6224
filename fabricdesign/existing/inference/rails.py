"""Reads the rails, the planes and the style of a fabric from where each slot of its servers is cabled."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from fabricdesign.existing.inference.graph import commonest, connected_components
from fabricdesign.existing.inference.servers import Servers, Slots
from fabricdesign.records import dataclass

LeafPattern = tuple[str, ...]
"""A server's leaf in each slot, with an empty name where it has no link."""
_MAX_GPUS_PER_SERVER = 8
# The ports of one NIC differ only in their last part, as do `rail0p1` and `rail0p2`.
_NIC_AND_PORT = re.compile(r"(?P<nic>.*\d.*?)(?:p|port|plane)\d+", re.IGNORECASE)
_RARE_PATTERN_RATIO = 3
"""A pattern is taken for a miscabled form of one that is at least this many times as common."""


@dataclass(frozen=True, kw_only=True)
class Rails:
    """What each slot of a GPU server is for. Each tuple has an entry for each slot."""

    rail: tuple[int, ...]
    plane: tuple[int, ...]
    """The plane or rail network that the slot is cabled to."""
    group: tuple[int, ...]
    """It is equal for slots that share their leaves."""
    planes: int
    """How many links each GPU has."""
    style: str
    """`rail-optimized`, `rail-only`, `tor`, `unaligned` where ports follow no pattern, or `unknown` with no servers."""
    intended_leaves: Mapping[str, LeafPattern]
    """The leaves that each server should be on, which are those of the servers that are cabled most like it."""


NO_RAILS = Rails(rail=(), plane=(), group=(), planes=1, style="unknown", intended_leaves={})


def find_rails(servers: Servers, plane_of: Mapping[str, int]) -> Rails:
    """Work out each slot's rail and plane. `plane_of` has the plane or rail network of each leaf."""
    pattern_of = {server: _leaf_pattern(slots) for server, slots in servers.slots.items()}
    patterns = Counter(pattern_of.values())
    slot_count = len(servers.port_names)
    plane_of_slot = [_usual_plane(slot, pattern_of.values(), plane_of) for slot in range(slot_count)]
    rail, planes = _number_rails(plane_of_slot, servers.port_names)

    group = _slots_sharing_leaves(patterns, slot_count)
    if _is_aligned(patterns, group):
        style = _style(plane_of_slot, group, planes)
        intended = _intended_patterns(patterns)
        intended_leaves = {server: intended[pattern] for server, pattern in pattern_of.items()}
    else:
        style = "unaligned"
        group = plane_of_slot
        intended_leaves = pattern_of
    return Rails(
        rail=tuple(rail),
        plane=tuple(plane_of_slot),
        group=tuple(group),
        planes=planes,
        style=style,
        intended_leaves=intended_leaves,
    )


def _leaf_pattern(slots: Slots) -> LeafPattern:
    return tuple(link.b.device if link else "" for link in slots)


def _usual_plane(slot: int, patterns: Collection[LeafPattern], plane_of: Mapping[str, int]) -> int:
    planes = [plane_of[pattern[slot]] for pattern in patterns if pattern[slot]]
    return commonest(planes) if planes else 0


def _number_rails(plane_of_slot: Sequence[int], port_names: Sequence[str]) -> tuple[list[int], int]:
    """Return each slot's rail, and the number of planes."""
    slots = range(len(plane_of_slot))
    slots_in_plane = Counter(plane_of_slot)
    if len(slots_in_plane) == len(slots):
        planes = _planes_by_port_names(port_names)
    elif len(set(slots_in_plane.values())) == 1:
        # Each plane has equally many slots, and its first is rail 0, its second rail 1, and so on.
        rail = [plane_of_slot[:slot].count(plane_of_slot[slot]) for slot in slots]
        return rail, len(slots_in_plane)
    else:
        planes = 1
    return [slot // planes for slot in slots], planes


def _planes_by_port_names(ports: Sequence[str]) -> int:
    """Count the planes of a fabric with a network for each slot, where only names tell 8 rails from 4 in 2 planes."""
    ports_of_nic: Counter[str | int] = Counter()
    for slot, port in enumerate(ports):
        match = _NIC_AND_PORT.fullmatch(port)
        ports_of_nic[match["nic"] if match else slot] += 1
    ports_per_nic = set(ports_of_nic.values())
    if len(ports_per_nic) == 1 and len(ports_of_nic) < len(ports):
        return ports_per_nic.pop()
    if len(ports) % _MAX_GPUS_PER_SERVER == 0:
        return len(ports) // _MAX_GPUS_PER_SERVER
    return 1


def _style(plane_of_slot: Sequence[int], group: Sequence[int], planes: int) -> str:
    if len(set(plane_of_slot)) > planes:
        return "rail-only"
    has_one_leaf_per_plane = len(set(group)) == planes
    has_several_rails = planes < len(plane_of_slot)
    if has_one_leaf_per_plane and has_several_rails:
        return "tor"
    return "rail-optimized"


def _slots_sharing_leaves(patterns: Counter[LeafPattern], slot_count: int) -> list[int]:
    """Number the groups of slots that most servers have on one leaf, and return each slot's group."""
    pairs = [(str(a), str(b)) for a, b in combinations(range(slot_count), 2) if _mostly_share_a_leaf(a, b, patterns)]
    slot_names = [str(slot) for slot in range(slot_count)]
    group = connected_components(slot_names, pairs)
    return [group[name] for name in slot_names]


def _mostly_share_a_leaf(slot: int, other_slot: int, patterns: Counter[LeafPattern]) -> bool:
    together = 0
    apart = 0
    for pattern, servers in patterns.items():
        if not pattern[slot] or not pattern[other_slot]:
            continue
        if pattern[slot] == pattern[other_slot]:
            together += servers
        else:
            apart += servers
    return together > apart


def _is_aligned(patterns: Counter[LeafPattern], group_of_slot: Sequence[int]) -> bool:
    """Tell whether two thirds of the links are on a leaf that mostly serves their rail."""
    groups_on_leaf: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for pattern, servers in patterns.items():
        for leaf, group in zip(pattern, group_of_slot, strict=True):
            if leaf:
                groups_on_leaf[leaf][group] += servers
    aligned_links = sum(max(links.values()) for links in groups_on_leaf.values())
    all_links = sum(links.total() for links in groups_on_leaf.values())
    return 3 * aligned_links >= 2 * all_links


def _intended_patterns(patterns: Counter[LeafPattern]) -> dict[LeafPattern, LeafPattern]:
    """Map each pattern to the one that was probably meant: itself, or a commoner or more complete one like it."""
    accepted_with_link: defaultdict[tuple[int, str], list[LeafPattern]] = defaultdict(list)
    intended = {}
    for pattern in sorted(patterns, key=lambda pattern: (-patterns[pattern], pattern.count(""), pattern)):
        links = [(slot, leaf) for slot, leaf in enumerate(pattern) if leaf]
        links_in_common = Counter(accepted for link in links for accepted in accepted_with_link[link])
        for accepted, common in links_in_common.most_common():
            only_lacks_links = common == len(links)
            # Two groups of servers may share leaves by design, so only a rare pattern gives in to a common one.
            is_miscabled = 2 * common >= len(links) and patterns[accepted] >= _RARE_PATTERN_RATIO * patterns[pattern]
            if only_lacks_links or is_miscabled:
                intended[pattern] = accepted
                break
        else:
            intended[pattern] = pattern
            for link in links:
                accepted_with_link[link].append(pattern)
    return intended
