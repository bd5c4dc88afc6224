"""Groups the switches into planes and the planes into networks, and picks the GPU fabric."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import field
from functools import cached_property
from typing import NamedTuple

from fabricdesign.errors import InputError, suggest
from fabricdesign.existing.inference.graph import commonest, natural_order
from fabricdesign.existing.inference.name_hints import is_named_for_access
from fabricdesign.existing.inference.tiers import Tiers
from fabricdesign.model import LEAF
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.records import dataclass
from fabricdesign.units import counted, speed_text

_MAX_MANAGEMENT_GBPS = 10
_USUAL_RAIL_COUNTS = (1, 2, 4, 8, 16)
_RARE_PORT_RATIO = 4
"""A port's name is rare if the commonest one is over this many times as frequent."""
_MAX_NETWORKS_LISTED = 8


@dataclass(eq=False, kw_only=True)
class SwitchGroup:
    """Some switches with the links of their hosts: one plane or rail network, or all those of a network together."""

    switches: list[str] = field(default_factory=list)
    host_links: list[ObservedLink] = field(default_factory=list)
    """Each has the host as its end `a`."""
    managed_switches: int = 0
    """How many other switches' management ports are linked to it."""
    switch_links: int = 0
    """How many links join its switches."""
    top_tier: int = 0

    @property
    def hosts(self) -> Counter[str]:
        """How many links each host has."""
        return Counter(link.a.device for link in self.host_links)

    @property
    def gbps(self) -> int:
        """The usual speed of the hosts' links, or 0 where that is not known."""
        if not self.host_links:
            return 0
        return commonest(link.speed_gbps or 0 for link in self.host_links)

    @property
    def links_per_host(self) -> int:
        """The usual number. Each link has a vote, so that many hosts with one link don't outvote the servers."""
        if not self.host_links:
            return 0
        hosts = self.hosts
        return commonest(hosts[link.a.device] for link in self.host_links)

    @property
    def ports(self) -> set[str]:
        """The names of the hosts' ports, leaving out rare ones."""
        counts = Counter(link.a.port for link in self.host_links if link.a.port)
        highest = max(counts.values(), default=0)
        return {port for port, count in counts.items() if _RARE_PORT_RATIO * count >= highest}

    @property
    def port_family(self) -> str:
        """The first two letters of most of the hosts' port names, such as `en` or `ml`."""
        if not self.host_links:
            return ""
        return commonest(re.sub(r"[^a-z].*", "", link.a.port.lower())[:2] for link in self.host_links)

    @property
    def manages_switches(self) -> bool:
        """Whether several switches have their management ports on it. One alone may be a mistake."""
        return self.managed_switches > 1

    def absorb(self, other: SwitchGroup) -> None:
        self.switches += other.switches
        self.host_links += other.host_links
        self.managed_switches += other.managed_switches
        self.switch_links += other.switch_links
        self.top_tier = max(self.top_tier, other.top_tier)


@dataclass(frozen=True, eq=False)
class FoundNetwork:
    """One network in the cabling, such as the GPU fabric or the front end."""

    planes: tuple[SwitchGroup, ...]
    """Its planes or rail networks. The switches of each reach each other without passing a host."""

    @cached_property
    def whole(self) -> SwitchGroup:
        whole = SwitchGroup()
        for plane in self.planes:
            whole.absorb(plane)
        return whole

    @cached_property
    def name(self) -> str:
        """The name of its first switch, which `--network` takes."""
        return min(self.whole.switches, key=natural_order)

    @cached_property
    def label(self) -> str:
        """What the sources call it, if anything."""
        if not self.whole.host_links:
            return ""
        return commonest(link.network for link in self.whole.host_links)

    @cached_property
    def is_management(self) -> bool:
        """Whether it is a management network."""
        if self.whole.managed_switches and not self.whole.host_links:
            return True
        return self.whole.manages_switches or 0 < self.whole.gbps <= _MAX_MANAGEMENT_GBPS

    @cached_property
    def is_for_access(self) -> bool:
        """Whether all its switches are named as access switches, which hang below a fabric."""
        return all(map(is_named_for_access, self.whole.switches))


class NetworkChoice(NamedTuple):
    """The network that is taken for the GPU fabric."""

    network: FoundNetwork
    reason: str


def find_networks(
    tiers: Tiers,
    host_links: Iterable[ObservedLink],
    switch_links: Iterable[ObservedLink],
    managing_switches: Iterable[str],
) -> list[FoundNetwork]:
    """Group all switches into networks. `managing_switches` has the far end of each switch's management link."""
    planes = _rejoin_cut_off_leaves(_planes(tiers, host_links, switch_links, managing_switches))
    groups: list[list[SwitchGroup]] = []
    for plane in planes:
        for group in groups:
            if _are_parallel(group[0], plane):
                group.append(plane)
                break
        else:
            groups.append([plane])
    return [FoundNetwork(tuple(family)) for group in groups for family in _split_by_port_family(group)]


def _planes(
    tiers: Tiers,
    host_links: Iterable[ObservedLink],
    switch_links: Iterable[ObservedLink],
    managing_switches: Iterable[str],
) -> list[SwitchGroup]:
    """Make a group of each connected component, in the order of their first switches' names."""
    planes: defaultdict[int, SwitchGroup] = defaultdict(SwitchGroup)
    for switch in sorted(tiers.component, key=natural_order):
        planes[tiers.component[switch]].absorb(SwitchGroup(switches=[switch], top_tier=tiers.tier[switch]))
    for link in host_links:
        planes[tiers.component[link.b.device]].host_links.append(link)
    for link in switch_links:
        planes[tiers.component[link.a.device]].switch_links += 1
    for switch in managing_switches:
        planes[tiers.component[switch]].managed_switches += 1
    return list(planes.values())


def _rejoin_cut_off_leaves(planes: Sequence[SwitchGroup]) -> list[SwitchGroup]:
    """Put each leaf that has lost all its uplinks back into its plane. Other lone leaves go last."""
    lone_leaves = [plane for plane in planes if plane.top_tier == LEAF]
    with_spines = [plane for plane in planes if plane.top_tier > LEAF]
    kept = [plane for plane in planes if plane.top_tier != LEAF]
    for leaf in lone_leaves:
        if plane := _plane_of_cut_off_leaf(leaf, with_spines):
            plane.absorb(leaf)
        else:
            kept.append(leaf)
    return kept


def _plane_of_cut_off_leaf(leaf: SwitchGroup, planes: Sequence[SwitchGroup]) -> SwitchGroup | None:
    """Find the first plane of a leaf's speed whose hosts use the same ports, or else one that lacks just that leaf."""
    ports = leaf.ports
    gbps = leaf.gbps
    is_managing = bool(leaf.managed_switches)
    alike = [plane for plane in planes if plane.gbps == gbps and bool(plane.managed_switches) == is_managing]
    for plane in alike:
        if ports and ports <= plane.ports:
            return plane
    return next((plane for plane in alike if _is_missing_rail(leaf, plane)), None)


def _is_missing_rail(leaf: SwitchGroup, plane: SwitchGroup) -> bool:
    """Tell whether a leaf is the only one of its rail, such as the eighth of a fabric that has seven without it."""
    rails = plane.links_per_host
    if rails in _USUAL_RAIL_COUNTS or rails + leaf.links_per_host not in _USUAL_RAIL_COUNTS:
        return False
    return leaf.port_family == plane.port_family and leaf.hosts.keys() <= plane.hosts.keys()


def _are_parallel(one: SwitchGroup, other: SwitchGroup) -> bool:
    """Tell whether two groups are planes or rails of one network: of one shape and speed, and with the same hosts."""
    hosts = one.hosts.keys()
    other_hosts = other.hosts.keys()
    return (
        2 * len(hosts & other_hosts) >= max(len(hosts), len(other_hosts), 1)
        and one.gbps == other.gbps
        and one.manages_switches == other.manages_switches
        and _within_a_third(one.links_per_host, other.links_per_host)
        and _within_a_third(len(one.switches), len(other.switches))
    )


def _within_a_third(a: int, b: int) -> bool:
    return 3 * min(a, b) >= 2 * max(a, b)


def _split_by_port_family(planes: list[SwitchGroup]) -> list[list[SwitchGroup]]:
    """Set apart, by its hosts' port names, a front end that has just the shape of one rail."""
    families: defaultdict[str, list[SwitchGroup]] = defaultdict(list)
    for plane in planes:
        families[plane.port_family].append(plane)
    if len(families) == len(planes):  # Where no two are alike, the names say nothing.
        return [planes]
    return list(families.values())


def choose_network(networks: Sequence[FoundNetwork], requested: str | None) -> NetworkChoice:
    """Pick the GPU fabric: the one that the user asks for, or else the largest that is not for management."""
    if requested is not None:
        return NetworkChoice(_network_named(networks, requested), "--network names it")
    with_hosts = [network for network in networks if network.whole.host_links]
    if all(network.is_management for network in with_hosts):
        hostless = [network for network in networks if network.whole.switch_links and not network.whole.host_links]
        if hostless:
            largest = max(
                hostless, key=lambda one: (not one.is_management, not one.is_for_access, one.whole.switch_links)
            )
            # A virtual fabric's links are as slow as a management network's.
            rivals = [network for network in with_hosts if not network.whole.manages_switches]
            is_largest = all(network.whole.switch_links < largest.whole.switch_links for network in rivals)
            if not with_hosts or (is_largest and not largest.is_management):
                reason = "it has the most links between switches"
                if not largest.is_for_access and any(network.is_for_access for network in hostless):
                    reason += ", access switches aside"
                return NetworkChoice(largest, reason)
    if not with_hosts:
        message = "no host is linked to a switch, and no switch to another, so there is no fabric to review"
        raise InputError.at(("--cables",), message, "add the other links, or say what each device is with --role")
    if len(with_hosts) == 1:
        return NetworkChoice(with_hosts[0], "it is the only network with hosts")
    candidates = [network for network in with_hosts if not network.is_management] or with_hosts
    if len(candidates) == 1:
        return NetworkChoice(candidates[0], "the others with hosts are for management")
    return _largest_network(candidates)


def _largest_network(networks: Sequence[FoundNetwork]) -> NetworkChoice:
    """Pick the network with the most capacity to hosts or, where a speed is not known, the most links to them."""
    has_speeds = all(network.whole.gbps for network in networks)

    def size(network: FoundNetwork) -> int:
        links = len(network.whole.host_links)
        return links * network.whole.gbps if has_speeds else links

    def size_text(network: FoundNetwork) -> str:
        links = counted(len(network.whole.host_links), "link")
        return f"{links} of {speed_text(network.whole.gbps)}" if has_speeds else links

    ranked = sorted(
        networks, key=lambda network: (-size(network), -network.whole.links_per_host, natural_order(network.name))
    )
    first, second, *_ = ranked
    verb = "ties for" if size(first) == size(second) else "has"
    measure = "capacity" if has_speeds else "links"
    reason = f"it {verb} the most {measure} to hosts: {size_text(first)}, against {size_text(second)}"
    return NetworkChoice(first, reason)


def _network_named(networks: Sequence[FoundNetwork], requested: str) -> FoundNetwork:
    """Find a network by any of its switches, or else by what the sources call it."""
    wanted = requested.lower()
    matches = [network for network in networks if wanted in map(str.lower, network.whole.switches)]
    if not matches:
        matches = [network for network in networks if network.label and network.label.lower() == wanted]
    if len(matches) != 1:
        message = f"'{requested}' names {'several networks' if matches else 'no switch or network'}"
        names = [network.name for network in matches or networks]
        fix = suggest(requested, names, f"name a switch: {', '.join(names[:_MAX_NETWORKS_LISTED])}")
        raise InputError.at(("--network",), message, fix)
    (network,) = matches
    if not network.whole.host_links and not network.whole.switch_links:
        raise InputError.at(
            ("--network",), f"the network of {requested} has no hosts and no uplinks", "name a switch of another"
        )
    return network
