"""Finds the links that a fabric's own pattern calls for, and that are not there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fabricdesign.existing.inference.graph import commonest, connected_components, natural_order
from fabricdesign.existing.inference.inferred import InferredFabric
from fabricdesign.model import LEAF, SPINE
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.records import dataclass

_UplinkCounts = Mapping[str, Counter[str]]
"""For each leaf of a pod, or each spine of a core group, its number of links to each switch above it."""


@dataclass(frozen=True, kw_only=True)
class UplinkGap:
    """A switch with fewer links to one above it than is usual, or with more."""

    lower: str
    upper: str
    """It is empty where only the total of the lower switch's uplinks can be compared."""
    found: int
    usual: int
    sure: bool
    """Whether the difference is real, because a source lists all the links of either end."""


@dataclass(frozen=True, kw_only=True)
class ServerGap:
    """A link that a GPU server lacks."""

    server: str
    slot: int
    leaf: str
    """The leaf on which the servers beside it have that link. It is empty if they lack it too."""
    sure: bool
    """Whether the link is really absent, because a source lists all the links of either end."""


def uplink_gaps(inferred: InferredFabric) -> list[UplinkGap]:
    """Compare each leaf's and spine's uplinks with those of its peers, in the order of their tiers and names."""
    if inferred.fabric.is_peer_link.any():
        return []
    tier = {switch.name: switch.tier for switch in inferred.fabric.switches}
    downlinks = Counter(link.b.device for link in inferred.links)
    if inferred.has_servers:
        downlinks.update(link.b.device for link in inferred.other_hosts)
    gaps: list[UplinkGap] = []
    for lower_tier in (LEAF, SPINE):
        uplinks = [link for link in inferred.uplinks if tier[link.a.device] == lower_tier]
        for peers in _peer_groups(uplinks):
            gaps += _gaps_among_peers(peers, downlinks, inferred.collected)
        gaps += _switches_without_uplinks(inferred, lower_tier, Counter(link.a.device for link in uplinks))
    return sorted(gaps, key=lambda gap: (tier[gap.lower], natural_order(gap.lower), natural_order(gap.upper)))


def _peer_groups(uplinks: Sequence[ObservedLink]) -> list[_UplinkCounts]:
    """Split the uplinks of one tier by pod or core group."""
    pair_links = Counter((link.a.device, link.b.device) for link in uplinks)
    component = connected_components((), pair_links)
    groups: defaultdict[int, dict[str, Counter[str]]] = defaultdict(dict)
    for (lower, upper), count in pair_links.items():
        groups[component[lower]].setdefault(lower, Counter())[upper] = count
    return list(groups.values())


def _gaps_among_peers(peers: _UplinkCounts, downlinks: Counter[str], collected: frozenset[str]) -> Iterator[UplinkGap]:
    uppers = {upper for links_to in peers.values() for upper in links_to}
    usual_per_upper = commonest(count for links_to in peers.values() for count in links_to.values())
    usual_total = commonest(links_to.total() for links_to in peers.values())
    is_uneven_by_design = _is_uneven_by_design(peers, usual_total, len(uppers))
    most_downlinks = max(downlinks[lower] for lower in peers)

    for lower, links_to in peers.items():
        total = links_to.total()
        is_evenly_striped = len(links_to) == len(uppers) and len(set(links_to.values())) == 1
        # A switch with fewer hosts may have fewer uplinks, in proportion.
        has_enough_for_its_load = total * most_downlinks >= usual_total * downlinks[lower]
        if is_evenly_striped and has_enough_for_its_load:
            continue
        if is_uneven_by_design:
            if total < usual_total:
                sure = lower in collected or uppers <= collected
                yield UplinkGap(lower=lower, upper="", found=total, usual=usual_total, sure=sure)
            continue
        for upper in uppers:
            found = links_to[upper]
            if found != usual_per_upper:
                sure = found > usual_per_upper or lower in collected or upper in collected
                yield UplinkGap(lower=lower, upper=upper, found=found, usual=usual_per_upper, sure=sure)


def _is_uneven_by_design(peers: _UplinkCounts, usual_total: int, upper_count: int) -> bool:
    """Tell whether the uplinks don't divide evenly among the switches above, and most peers have them all anyway."""
    if usual_total % upper_count == 0:
        return False
    complete = sum(links_to.total() == usual_total and len(links_to) == upper_count for links_to in peers.values())
    return 2 * complete > len(peers)


def _switches_without_uplinks(inferred: InferredFabric, tier: int, uplink_counts: Counter[str]) -> Iterator[UplinkGap]:
    """Find the switches of a tier that have no uplink at all, though others in their plane have."""
    switches = inferred.fabric.switches
    collected = inferred.collected
    for switch in switches:
        if switch.tier != tier or switch.name in uplink_counts:
            continue
        in_plane = [other for other in switches if other.plane == switch.plane]
        peer_counts = [uplink_counts[peer.name] for peer in in_plane if peer.name in uplink_counts]
        if not peer_counts:
            continue
        uppers = {other.name for other in in_plane if other.tier == tier + 1}
        sure = switch.name in collected or uppers <= collected
        yield UplinkGap(lower=switch.name, upper="", found=0, usual=commonest(peer_counts), sure=sure)


def server_gaps(inferred: InferredFabric) -> list[ServerGap]:
    """List the empty slots of all GPU servers."""
    collected = inferred.collected
    has_every_switch = all(switch.name in collected for switch in inferred.fabric.switches)
    gaps = []
    for server, links in inferred.servers.slots.items():
        for slot, link in enumerate(links):
            if link is None:
                leaf = inferred.rails.intended_leaves[server][slot]
                sure = server in collected or leaf in collected or has_every_switch
                gaps.append(ServerGap(server=server, slot=slot, leaf=leaf, sure=sure))
    return gaps
