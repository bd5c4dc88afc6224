"""Goes from a discovered topology to a fabric, with an account of every link that the fabric does not hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import field, replace

from fabricdesign.catalog.parts import Protocol
from fabricdesign.errors import InputError
from fabricdesign.existing.inference.fabric import assemble_fabric, with_leaves_as_endpoints
from fabricdesign.existing.inference.graph import (
    Neighbors,
    connected_components,
    link_order,
    natural_order,
    neighbors_of,
)
from fabricdesign.existing.inference.hostless import incidental_hosts
from fabricdesign.existing.inference.name_hints import is_named_for_management, role_in_name
from fabricdesign.existing.inference.nameless import NamelessDevices, join_nameless, with_too_few_links
from fabricdesign.existing.inference.networks import FoundNetwork, choose_network, find_networks
from fabricdesign.existing.inference.placement import place_switches
from fabricdesign.existing.inference.rails import NO_RAILS, Rails, find_rails
from fabricdesign.existing.inference.roles import find_hosts, management_ports
from fabricdesign.existing.inference.servers import NO_SERVERS, Servers, find_servers
from fabricdesign.existing.inference.stated import NOTHING_STATED, StatedFacts
from fabricdesign.existing.inference.tiers import Tiers
from fabricdesign.importers import is_management_port
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, Fabric
from fabricdesign.model.discovered import UNIDENTIFIED, DiscoveredTopology, Interface, ObservedLink
from fabricdesign.records import dataclass

BEYOND_THE_CORES = "leads to a fourth tier, or to a pod with no hosts"
TO_ANOTHER_NETWORK = "joins this network to another"


@dataclass(frozen=True)
class LeftOutLink:
    """A link that has no place among servers, leaves, spines and cores."""

    link: ObservedLink
    why: str
    """What the link does, as in `joins two leaves`."""
    stray: bool = False
    """Whether it is surely a mistake, and not just a design that three tiers can't describe."""


@dataclass(frozen=True, eq=False, kw_only=True)
class InferredFabric:
    """A GPU fabric that was worked out from its cabling, and what else the cabling holds."""

    topology: DiscoveredTopology
    networks: tuple[FoundNetwork, ...]
    chosen: FoundNetwork
    """The network that is taken for the GPU fabric."""
    why: str
    """The reason for choosing that network."""
    fabric: Fabric
    """Where no server is visible, it has one endpoint on each leaf, which stands for that leaf's hosts."""
    has_speeds: bool
    """Whether every link of the fabric has a speed. If not, its capacities are numbers of links."""
    servers: Servers
    rails: Rails
    uplinks: tuple[ObservedLink, ...]
    """The fabric's links between switches, each with the lower one as its end `a`, or the first of a leaf pair."""
    other_hosts: tuple[ObservedLink, ...]
    """The links of the fabric's hosts that are no GPU servers."""
    left_out_links: tuple[LeftOutLink, ...]
    unidentified_links: tuple[ObservedLink, ...]
    """The links to switches that send neither a name nor a chassis ID, which the figures leave out."""
    outside: frozenset[str]
    """The routers and the like that are linked to the fabric, and are found to be no part of it."""
    is_requested: bool
    """Whether the user chose the network."""
    guessed_hosts: frozenset[str]
    """The fabric's hosts that only their number of links tells from switches."""
    guessed_leaves: frozenset[str]
    """The fabric's leaves that have no hosts, and that neither a role nor a name marks as leaves."""

    nameless: NamelessDevices
    loose_links: tuple[ObservedLink, ...]
    """The links of nameless hosts that fit no server. Each may be any server's, and the figures leave it out."""
    incidental_hosts: frozenset[str]
    """The hosts that are too few to be the cluster, where no other is visible."""
    are_hosts_stated: bool
    """Whether the user has named the GPU servers with `--hosts`."""
    stated_roles: Mapping[str, str]
    idle_host_ports: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each leaf whose config sets up ports for hosts, those on which the cabling shows no neighbor."""

    @property
    def nameless_devices(self) -> list[str]:
        """The hosts and switches of the fabric that go by a chassis ID or a port, on all their links or on some."""
        if not self.topology.sent_names:
            return self._adapters_as_servers
        devices = {*self.servers.slots, *(switch.name for switch in self.fabric.switches)}
        devices &= {*self.topology.sent_names, *self.nameless.joined.values()}
        return sorted(devices.union(link.a.device for link in self.loose_links), key=natural_order)

    @property
    def _adapters_as_servers(self) -> list[str]:
        """The InfiniBand adapters that go by their GUIDs and count as a server each, though several may be one's."""
        if self.topology.protocol != "infiniband":
            return []
        return sorted(self.servers.slots.keys() & self.topology.unnamed)

    @property
    def servers_are_estimated(self) -> bool:
        """Whether the number of servers rests on a guess about which nameless NICs belong together."""
        slots = self.servers.slots
        may_be_nics = len(self.rails.rail) == 1 and slots.keys() & self.topology.sent_names.keys()
        return bool(
            self.loose_links or may_be_nics or self._adapters_as_servers or slots.keys() & self.nameless.estimated
        )

    @property
    def switches_are_estimated(self) -> bool:
        """Whether the number of switches rests on a guess about which nameless neighbors are one switch."""
        return any(switch.name in self.nameless.estimated for switch in self.fabric.switches)

    @property
    def collected(self) -> frozenset[str]:
        """The devices whose links are all known. A link to an unidentified switch may be any that seems to lack."""
        return self.topology.collected - {link.a.device for link in self.unidentified_links}

    @property
    def has_servers(self) -> bool:
        return bool(self.servers.slots)

    @property
    def links(self) -> list[ObservedLink]:
        """The links that the fabric holds, with the servers' first."""
        return _fabric_links(self.servers, self.uplinks)


@dataclass
class _LinksByKind:
    """All links of a topology, sorted by what they join."""

    to_hosts: list[ObservedLink] = field(default_factory=list)
    """Each has the host as its end `a`."""
    between_switches: list[ObservedLink] = field(default_factory=list)
    managing_switches: list[str] = field(default_factory=list)
    """For each link from a switch's management port, the switch at its far end."""
    unidentified: list[ObservedLink] = field(default_factory=list)
    """Each has as its end `b` a switch that sends neither a name nor a chassis ID."""
    left_out: list[LeftOutLink] = field(default_factory=list)


def infer(
    topology: DiscoveredTopology,
    network: str | None = None,
    host_patterns: Sequence[str] = (),
    stated: StatedFacts = NOTHING_STATED,
) -> InferredFabric:
    """Work out the GPU fabric, or else the network that has the switch or label `network`."""
    stated_roles = stated.roles_of(
        topology.collected.union(end.device for link in topology.links for end in (link.a, link.b))
    )
    outside = {device for device, role in stated_roles.items() if role == "outside"}
    topology = replace(topology, links=tuple(_without_second_neighbors(topology)))
    found = find_hosts(topology, host_patterns, stated_roles)
    links = _sort_links(_avoiding(outside, topology.links), found.hosts)
    nameless = join_nameless(topology, links.to_hosts, [_reversed(link) for link in links.unidentified])
    if nameless.joined:
        topology = replace(topology, links=tuple(map(nameless.renamed, topology.links)))
        links = _sort_links(_avoiding(outside, topology.links), found.hosts, nameless.estimated)
    _set_apart_management(links)
    incidental: set[str] = set()
    # A subnet manager sees every adapter that is up.
    if not host_patterns and topology.protocol != "infiniband":
        incidental = incidental_hosts(links.to_hosts, links.between_switches, {**topology.roles, **stated_roles})
        incidental -= stated_roles.keys()
    set_aside = [link for link in links.to_hosts if link.a.device in incidental or link.a.device in found.unwanted]
    links.to_hosts = _avoiding(incidental | found.unwanted, links.to_hosts)

    # To a management network, the switches that it manages are hosts.
    host_link_counts = Counter(link.b.device for link in links.to_hosts) + Counter(links.managing_switches)
    placement = place_switches(links.between_switches, host_link_counts, topology.roles, stated_roles)
    tiers = placement.tiers
    all_neighbors = neighbors_of(topology.links) if placement.outside or outside else {}
    links.between_switches = _avoiding(placement.outside, links.between_switches)
    links.to_hosts = _avoiding(placement.outside, links.to_hosts)
    links.managing_switches = [switch for switch in links.managing_switches if switch not in placement.outside]
    networks = find_networks(tiers, links.to_hosts, links.between_switches, links.managing_switches)
    chosen, reason = choose_network(networks, network)
    plane_of = {switch: number for number, plane in enumerate(chosen.planes) for switch in plane.switches}

    uplinks, irregular = _find_uplinks(links.between_switches, tiers, plane_of)
    left_out = links.left_out + irregular
    uplinks = [stated.with_speed(link, tiers.tier[link.a.device]) for link in uplinks]
    host_links = [stated.with_speed(link, SERVER) for link in chosen.whole.host_links]
    on_leaves = [link for link in host_links if tiers.tier[link.b.device] == LEAF]
    above_leaves = [link for link in host_links if tiers.tier[link.b.device] != LEAF]

    access_switches = _access_switches(neighbors_of(links.between_switches), tiers, uplinks)
    # Where all hosts are on such switches, those are the leaves after all.
    if on_real_leaves := [link for link in on_leaves if link.b.device not in access_switches]:
        on_access = [link for link in on_leaves if link.b.device in access_switches]
        left_out += [LeftOutLink(link, "ends on a switch that hangs below the leaves") for link in on_access]
        on_leaves = on_real_leaves
        plane_of = {switch: plane for switch, plane in plane_of.items() if switch not in access_switches}

    border_leaves = {leaf for device in placement.outside | outside for leaf in all_neighbors[device]}
    on_borders = _on_border_leaves(on_leaves, border_leaves)
    if on_borders:
        on_leaves = [link for link in on_leaves if link not in on_borders]
    loose_hosts = with_too_few_links(on_leaves, topology.sent_names) if topology.sent_names else set()
    loose_links = [link for link in on_leaves if link.a.device in loose_hosts]
    on_leaves = [link for link in on_leaves if link.a.device not in loose_hosts]
    servers = find_servers(on_leaves, plane_of) if on_leaves else NO_SERVERS
    other_host_links = [*servers.other_host_links, *sorted(on_borders, key=link_order)]
    other_host_links += [link for link in set_aside if link.b.device in plane_of]
    for link in above_leaves:
        if link.a.device in servers.slots:
            left_out.append(LeftOutLink(link, "joins a GPU server to a switch above the leaves", stray=True))
        else:
            other_host_links.append(link)
    left_out += [LeftOutLink(link, "is one more than the other GPU servers have") for link in servers.surplus]

    has_speeds = all(link.speed_gbps for link in _fabric_links(servers, uplinks))
    protocol: Protocol = "infiniband" if topology.protocol == "infiniband" else "ethernet"
    if servers.slots:
        rails = find_rails(servers, plane_of)
        fabric = assemble_fabric(
            protocol=protocol,
            servers=servers,
            rails=rails,
            tiers=tiers,
            plane_of=plane_of,
            uplinks=uplinks,
            has_speeds=has_speeds,
        )
    elif any(tiers.tier[switch] == LEAF for switch in plane_of):
        rails = NO_RAILS
        has_speeds = has_speeds and bool(uplinks)
        fabric = with_leaves_as_endpoints(
            protocol=protocol, tiers=tiers, plane_of=plane_of, uplinks=uplinks, has_speeds=has_speeds
        )
    else:
        message = f"the network of {chosen.name} has no host on a leaf, and no leaf"
        raise InputError.at(("--role",), message, "name the leaves, as in --role 'tor*=leaf'")
    return InferredFabric(
        topology=topology,
        networks=tuple(networks),
        chosen=chosen,
        why=reason,
        fabric=fabric,
        has_speeds=has_speeds,
        servers=servers,
        rails=rails,
        uplinks=tuple(uplinks),
        other_hosts=tuple(other_host_links),
        left_out_links=tuple(left_out),
        unidentified_links=tuple(link for link in links.unidentified if link.a.device in plane_of),
        outside=frozenset(device for device in placement.outside if plane_of.keys() & all_neighbors[device]),
        guessed_leaves=frozenset(placement.guessed_leaves & plane_of.keys()),
        guessed_hosts=found.guessed.intersection(chosen.whole.hosts).difference(nameless.joined, loose_hosts),
        nameless=nameless,
        loose_links=tuple(loose_links),
        incidental_hosts=frozenset(link.a.device for link in other_host_links if link.a.device in incidental),
        are_hosts_stated=bool(host_patterns),
        stated_roles=stated_roles,
        is_requested=network is not None,
    )


def _sort_links(links: Sequence[ObservedLink], hosts: frozenset[str], joined: Collection[str] = ()) -> _LinksByKind:
    management = management_ports(links, hosts)
    by_kind = _LinksByKind()
    for link in links:
        if _is_between_managed_ends(link, hosts, management):
            continue
        if link.b.device in hosts or link.b in management:
            link = _reversed(link)
        if link.a.device == link.b.device:
            by_kind.left_out.append(LeftOutLink(link, "joins a device to itself", stray=True))
        elif link.b.device in hosts:
            by_kind.left_out.append(LeftOutLink(link, "joins two hosts"))
        elif link.a.device in hosts:
            by_kind.to_hosts.append(link)
        elif link.a in management:
            by_kind.managing_switches.append(link.b.device)
        elif link.b.device.startswith(UNIDENTIFIED) and link.b.device not in joined:
            by_kind.unidentified.append(link)
        else:
            by_kind.between_switches.append(link)
    return by_kind


def _is_between_managed_ends(link: ObservedLink, hosts: frozenset[str], management: set[Interface]) -> bool:
    """Tell whether a switch's management port hears a host or another such port, as it does on a shared segment."""
    if link.a not in management and link.b not in management:
        return False
    return all(end.device in hosts or (end in management and is_management_port(end.port)) for end in (link.a, link.b))


def _without_second_neighbors(topology: DiscoveredTopology) -> list[ObservedLink]:
    """Drop each nameless neighbor from a port that has another, since a NIC may run an LLDP agent of its own."""
    unnamed = topology.unnamed
    if not unnamed:
        return list(topology.links)
    links = []
    taken: set[Interface] = set()
    for link in sorted(topology.links, key=lambda link: link.a.device in unnamed or link.b.device in unnamed):
        if link.b.device in unnamed and link.a.port and link.a in taken:
            continue
        taken.update((link.a, link.b))
        links.append(link)
    return links


def _avoiding(devices: Collection[str], links: Iterable[ObservedLink]) -> list[ObservedLink]:
    return [link for link in links if link.a.device not in devices and link.b.device not in devices]


def _set_apart_management(links: _LinksByKind) -> None:
    """Cut the uplinks of management switches that go into a fabric with hosts, so that they are a network apart."""
    named = {end.device for link in links.between_switches for end in (link.a, link.b)}
    named = {switch for switch in named if is_named_for_management(switch)}
    if not named:
        return
    others = _avoiding(named, links.between_switches)
    with_hosts = {link.b.device for link in links.to_hosts} - named
    component = connected_components(with_hosts, [(link.a.device, link.b.device) for link in others])
    components_with_hosts = {component[switch] for switch in with_hosts}
    kept = []
    for link in links.between_switches:
        near, far = (link.a, link.b) if link.a.device in named else (link.b, link.a)
        if near.device in named and component.get(far.device) in components_with_hosts:
            links.managing_switches.append(near.device)
        else:
            kept.append(link)
    links.between_switches = kept


def _on_border_leaves(host_links: Sequence[ObservedLink], with_routers: set[str]) -> set[ObservedLink]:
    """Find the links of the few hosts on border leaves, such as bastions, whose ports are named like no server's."""
    borders = with_routers | {link.b.device for link in host_links if role_in_name(link.b.device) == "border"}
    server_ports = {link.a.port for link in host_links if link.b.device not in borders}
    on_borders = [link for link in host_links if link.b.device in borders]
    servers = {link.a.device for link in host_links if link.b.device not in borders or link.a.port in server_ports}
    others = {link for link in on_borders if link.a.device not in servers}
    return others if 2 * len(others) < len(host_links) else set()


def _find_uplinks(
    switch_links: Iterable[ObservedLink], tiers: Tiers, plane_of: Mapping[str, int]
) -> tuple[list[ObservedLink], list[LeftOutLink]]:
    """Split the links that touch the chosen network into regular uplinks and the rest, with lower ends first.

    Two leaves with no spine carry their traffic on the links between them, so those count as uplinks.
    """
    uplinks = []
    left_out = []
    is_leaf_pair = [tiers.tier[switch] for switch in plane_of] == [LEAF, LEAF] and len(set(plane_of.values())) == 1
    for link in switch_links:
        if link.a.device not in plane_of and link.b.device not in plane_of:
            continue
        if tiers.tier[link.a.device] > tiers.tier[link.b.device]:
            link = _reversed(link)
        if is_leaf_pair and link.a.device in plane_of and link.b.device in plane_of:
            is_forward = natural_order(link.a.device) < natural_order(link.b.device)
            uplinks.append(link if is_forward else _reversed(link))
        elif irregular := _irregularity(link, tiers, plane_of):
            left_out.append(irregular)
        else:
            uplinks.append(link)
    return uplinks, left_out


def _irregularity(link: ObservedLink, tiers: Tiers, plane_of: Mapping[str, int]) -> LeftOutLink | None:
    """Say why a link between switches is no regular uplink, or return None if it is one."""
    lower = link.a.device
    upper = link.b.device
    lower_tier = tiers.tier[lower]
    upper_tier = tiers.tier[upper]
    is_stray = (lower, upper) in tiers.strays
    if lower not in plane_of or upper not in plane_of:
        return LeftOutLink(link, TO_ANOTHER_NETWORK, stray=is_stray)
    if plane_of[lower] != plane_of[upper]:
        return LeftOutLink(link, "joins two planes or rail networks", stray=True)
    if upper_tier > CORE:
        return LeftOutLink(link, BEYOND_THE_CORES)
    if lower_tier == upper_tier:
        switches = "leaves" if lower_tier == LEAF else f"{ROLES[lower_tier]}s"
        return LeftOutLink(link, f"joins two {switches}")
    if upper_tier > lower_tier + 1:
        return LeftOutLink(link, "joins a leaf to a core", stray=True)
    if is_stray:
        domain = "pod" if lower_tier == LEAF else "group"
        return LeftOutLink(link, f"leads to a {ROLES[upper_tier]} of another {domain}", stray=True)
    return None


def _access_switches(switch_neighbors: Neighbors, tiers: Tiers, uplinks: Sequence[ObservedLink]) -> set[str]:
    """Find the switches that have hosts, but go up to several leaves instead of to spines."""
    real_leaves = {link.a.device for link in uplinks if tiers.tier[link.a.device] == LEAF}
    access = set()
    for switch, neighbors in switch_neighbors.items():
        has_hosts_but_no_uplinks = tiers.tier[switch] == LEAF and switch not in real_leaves
        if has_hosts_but_no_uplinks and len(neighbors) > 1 and real_leaves.issuperset(neighbors):
            access.add(switch)
    return access


def _fabric_links(servers: Servers, uplinks: Sequence[ObservedLink]) -> list[ObservedLink]:
    server_links = [link for slots in servers.slots.values() for link in slots if link]
    return [*server_links, *uplinks]


def _reversed(link: ObservedLink) -> ObservedLink:
    return replace(link, a=link.b, b=link.a)
