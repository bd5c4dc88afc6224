"""From a survey to a fabric, with an account of every link that the fabric does not hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fabricdesign.existing.inference.fabric import assemble
from fabricdesign.existing.inference.graph import Neighbors, neighbors_of
from fabricdesign.existing.inference.networks import FoundNetwork, choose, find_networks
from fabricdesign.existing.inference.rails import Rails, find_rails
from fabricdesign.existing.inference.roles import find_hosts, management_ends
from fabricdesign.existing.inference.servers import Servers, find_servers
from fabricdesign.existing.inference.tiers import Tiers, find_tiers
from fabricdesign.model import CORE, LEAF, ROLES, Fabric
from fabricdesign.model.discovered import DiscoveredTopology, ObservedLink


@dataclass(frozen=True)
class LeftOutLink:
    link: ObservedLink
    why: str
    """What it does, as in `joins two leaves`."""
    stray: bool = False
    """Whether it is surely a mistake, and not just a design that three tiers can't describe."""


@dataclass(frozen=True, eq=False)
class Inferred:
    survey: DiscoveredTopology
    networks: tuple[FoundNetwork, ...]
    chosen: FoundNetwork
    why: str
    fabric: Fabric
    has_speeds: bool
    servers: Servers
    rails: Rails
    uplinks: tuple[ObservedLink, ...]
    """The fabric's links between switches, lower end first."""
    other_hosts: tuple[ObservedLink, ...]
    """The links of its hosts that are no GPU servers."""
    misfits: tuple[LeftOutLink, ...]

    @property
    def links(self) -> list[ObservedLink]:
        return [link for own in self.servers.slots.values() for link in own if link] + list(self.uplinks)


def infer(survey: DiscoveredTopology, network: str | None = None, host_patterns: Sequence[str] = ()) -> Inferred:
    """`network` is any switch of the one to review."""
    hosts = find_hosts(survey, host_patterns)
    management = management_ends(survey.links, hosts)
    host_links, between, managed, misfits = [], [], [], []
    for link in survey.links:
        link = _turned(link) if link.b.device in hosts or link.b in management else link
        if link.a.device == link.b.device:
            misfits.append(LeftOutLink(link, "joins a device to itself", stray=True))
        elif link.b.device in hosts:
            misfits.append(LeftOutLink(link, "joins two hosts"))
        elif link.a.device in hosts:
            host_links.append(link)
        elif link.a in management:
            managed.append(link.b.device)
        else:
            between.append(link)
    linked, served = neighbors_of(between), Counter([*(link.b.device for link in host_links), *managed])
    tiers = find_tiers({switch: linked[switch] for switch in sorted({*linked, *served})}, served)
    networks = find_networks(tiers, host_links, managed)
    chosen, why = choose(networks, network)
    island_of = {switch: number for number, island in enumerate(chosen.islands) for switch in island.switches}

    uplinks = []
    for link in (own for own in between if own.a.device in island_of or own.b.device in island_of):
        link = _turned(link) if tiers.tier[link.a.device] > tiers.tier[link.b.device] else link
        if misfit := _misfit(link, tiers, island_of):
            misfits.append(misfit)
        else:
            uplinks.append(link)
    on_leaves = [link for link in chosen.whole.host_links if tiers.tier[link.b.device] == LEAF]
    below = _below_leaves(linked, tiers, uplinks)
    if any(link.b.device not in below for link in on_leaves):
        why_not = "ends on a switch that hangs below the leaves"
        misfits += [LeftOutLink(link, why_not) for link in on_leaves if link.b.device in below]
        on_leaves = [link for link in on_leaves if link.b.device not in below]
        island_of = {switch: number for switch, number in island_of.items() if switch not in below}
    servers = find_servers(on_leaves, island_of)
    other_hosts = [link for links in servers.others.values() for link in links]
    for link in (own for own in chosen.whole.host_links if tiers.tier[own.b.device] != LEAF):
        if link.a.device in servers.slots:
            misfits.append(LeftOutLink(link, "joins a GPU server to a switch above the leaves", stray=True))
        else:
            other_hosts.append(link)
    misfits += [LeftOutLink(link, "is one more than the other GPU servers have") for link in servers.surplus]
    rails = find_rails(servers, island_of)
    infiniband = survey.protocol == "infiniband"
    fabric, has_speeds = assemble("infiniband" if infiniband else "ethernet", servers, rails, tiers, island_of, uplinks)
    return Inferred(
        survey,
        tuple(networks),
        chosen,
        why,
        fabric,
        has_speeds,
        servers,
        rails,
        tuple(uplinks),
        tuple(other_hosts),
        tuple(misfits),
    )


def _below_leaves(linked: Neighbors, tiers: Tiers, uplinks: Sequence[ObservedLink]) -> set[str]:
    """Access switches: they have hosts, and go up to several leaves instead of to spines."""
    leaves = {link.a.device for link in uplinks if tiers.tier[link.a.device] == LEAF}
    rest = (switch for switch, tier in tiers.tier.items() if tier == LEAF and switch not in leaves)
    return {switch for switch in rest if len(linked[switch]) > 1 and leaves.issuperset(linked[switch])}


def _turned(link: ObservedLink) -> ObservedLink:
    return replace(link, a=link.b, b=link.a)


def _misfit(link: ObservedLink, tiers: Tiers, island_of: dict[str, int]) -> LeftOutLink | None:
    a, b = link.a.device, link.b.device
    lower, upper = tiers.tier[a], tiers.tier[b]
    if a not in island_of or b not in island_of:
        return LeftOutLink(link, "joins this network to another", stray=(a, b) in tiers.strays)
    if island_of[a] != island_of[b]:
        return LeftOutLink(link, "joins two planes or rail networks", stray=True)
    if upper > CORE:
        return LeftOutLink(link, "leads to a fourth tier, or to a pod with no hosts")
    if lower == upper:
        return LeftOutLink(link, f"joins two {'leaves' if lower == LEAF else ROLES[lower] + 's'}")
    if upper > lower + 1:
        return LeftOutLink(link, "joins a leaf to a core", stray=True)
    if (a, b) in tiers.strays:
        return LeftOutLink(
            link, f"leads to a {ROLES[upper]} of another {'pod' if lower == LEAF else 'group'}", stray=True
        )
    return None
