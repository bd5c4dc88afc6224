"""Picks out the GPU servers, and gives each of their links a slot: the same one for the same NIC of every server."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fabricdesign.existing.inference.graph import commonest, link_order
from fabricdesign.existing.inference.name_hints import is_named_unlike_a_gpu_server
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.records import dataclass

Slots = list[ObservedLink | None]
"""A server's link in each slot, or None where it lacks that link."""
_PortNames = tuple[str, ...]
"""A server's port names in order. It is empty if some port has no name, or the name of another."""
_LinksByHost = Mapping[str, list[ObservedLink]]


@dataclass(frozen=True, kw_only=True)
class Servers:
    """The hosts on a network's leaves, sorted into GPU servers and others."""

    slots: Mapping[str, Slots]
    """The links of each GPU server, each with the server as its end `a`."""
    port_names: tuple[str, ...]
    """The name of the port in each slot, as most servers have it. It is empty where ports have no names."""
    surplus: tuple[ObservedLink, ...]
    """GPU servers' links beyond the number that they usually have."""
    other_host_links: tuple[ObservedLink, ...]
    """The links of the hosts that are no GPU servers."""


NO_SERVERS = Servers(slots={}, port_names=(), surplus=(), other_host_links=())


class _ServerGroup(NamedTuple):
    """Servers that name their ports alike, or one server whose names fit no others', with no port names."""

    port_names: _PortNames
    servers: list[str]


def find_servers(host_links: Sequence[ObservedLink], plane_of: Mapping[str, int]) -> Servers:
    """Sort the hosts' links into slots. Each link has its host as end `a`, and `plane_of` has each leaf's plane."""
    links_by_host: defaultdict[str, list[ObservedLink]] = defaultdict(list)
    for link in sorted(host_links, key=link_order):
        links_by_host[link.a.device].append(link)
    # Each link has a vote, so that many hosts with one link don't outvote the servers.
    slot_count = commonest(len(links_by_host[link.a.device]) for link in host_links)
    servers = _gpu_servers(links_by_host, slot_count)

    slots: dict[str, Slots] = {server: [None] * slot_count for server in servers}
    port_names = [""] * slot_count
    surplus = []
    assigner = _SlotAssigner(plane_of, slot_count)
    for group in _server_groups(servers, links_by_host, slot_count):
        links = [link for server in group.servers for link in links_by_host[server]]
        if group.port_names:
            links_by_port = [[link for link in links if link.a.port == port] for port in group.port_names]
            surplus += [link for link in links if link.a.port not in group.port_names]
        else:
            links_by_port = [[link] for link in links]
        for port_links, slot in zip(links_by_port, assigner.assign(links_by_port), strict=True):
            if slot is None:
                surplus += port_links
                continue
            if not port_names[slot]:
                port_names[slot] = port_links[0].a.port
            for link in port_links:
                slots[link.a.device][slot] = link

    other_host_links = tuple(link for host, links in links_by_host.items() if host not in slots for link in links)
    return Servers(slots=slots, port_names=tuple(port_names), surplus=tuple(surplus), other_host_links=other_host_links)


def _gpu_servers(links_by_host: _LinksByHost, usual_links: int) -> list[str]:
    """List the hosts that are cabled like a typical GPU server, allowing for some missing links."""
    complete = [links for links in links_by_host.values() if len(links) == usual_links]
    usual_leaves = commonest(_leaf_count(links) for links in complete)
    typical = [links for links in complete if _leaf_count(links) == usual_leaves]
    usual_port_and_leaf = {(link.a.port, link.b.device) for links in typical for link in links if link.a.port}
    usual_ports = {port for port, _ in usual_port_and_leaf}

    def is_server(links: list[ObservedLink]) -> bool:
        # A quarter of the links is enough if each is just where a server's goes.
        if 4 * len(links) >= usual_links and all((link.a.port, link.b.device) in usual_port_and_leaf for link in links):
            return True
        # Otherwise it takes over half, on the usual ports or on about as many leaves as usual.
        if 2 * len(links) <= usual_links:
            return False
        is_spread_alike = usual_leaves / 2 < _leaf_count(links) <= 2 * usual_leaves
        return is_spread_alike or all(link.a.port in usual_ports for link in links)

    # By its links alone, a login node may be a GPU server that has lost some.
    others = {host for host in links_by_host if is_named_unlike_a_gpu_server(host)}
    if any(links[0].a.device in others for links in complete):
        others = set()
    return [host for host, links in links_by_host.items() if host not in others and is_server(links)]


def _leaf_count(links: Sequence[ObservedLink]) -> int:
    return len({link.b.device for link in links})


def _server_groups(servers: Sequence[str], links_by_host: _LinksByHost, slot_count: int) -> list[_ServerGroup]:
    """Group the servers by their port names. The largest group comes first, and so sets the order of the slots."""
    names_of = {server: _port_names(links_by_host[server]) for server in servers}
    complete = Counter(names for names in names_of.values() if len(names) == slot_count)
    by_frequency = [names for names, _ in complete.most_common()]
    shared = [names for names in by_frequency if complete[names] > 1] or by_frequency[:1]

    groups: dict[_PortNames | str, _ServerGroup] = {}
    for server, names in names_of.items():
        if names not in complete:
            names = _names_that_fit(names, shared)
        groups.setdefault(names or server, _ServerGroup(names, [])).servers.append(server)

    def largest_and_most_complete_first(group: _ServerGroup) -> tuple[int, int]:
        links = len(links_by_host[group.servers[0]])
        return -len(group.servers), abs(links - slot_count)

    return sorted(groups.values(), key=largest_and_most_complete_first)


def _port_names(links: Sequence[ObservedLink]) -> _PortNames:
    ports = tuple(link.a.port for link in links)
    if all(ports) and len(set(ports)) == len(ports):
        return ports
    return ()


def _names_that_fit(names: _PortNames, candidates: Sequence[_PortNames]) -> _PortNames:
    """Find the first full list of port names from which a server's differ only by missing or by surplus ports."""
    if not names:
        return ()
    for candidate in candidates:
        if set(names) <= set(candidate) or set(names) >= set(candidate):
            return candidate
    return ()


class _SlotMatch(NamedTuple):
    """How well a port fits a slot. The best match sorts first."""

    minus_shared_leaves: int
    """Minus how often the port's links are on a leaf that has a link of that slot."""
    is_in_other_plane: bool
    port: int
    slot: int


class _SlotAssigner:
    """Remembers which slots each leaf and plane serves, to match up servers that name their ports differently."""

    def __init__(self, plane_of: Mapping[str, int], slot_count: int) -> None:
        self._plane_of = plane_of
        self._slot_count = slot_count
        self._slots_on_leaf: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._slots_in_plane: defaultdict[int, Counter[int]] = defaultdict(Counter)

    def assign(self, links_by_port: Sequence[list[ObservedLink]]) -> list[int | None]:
        """Give each port of a group of servers a slot, while any is left. They go in order if nothing else decides."""
        matches = [match for port, links in enumerate(links_by_port) for match in self._matches(port, links)]
        slot_of_port: list[int | None] = [None] * len(links_by_port)
        for match in sorted(matches):
            if slot_of_port[match.port] is None and match.slot not in slot_of_port:
                slot_of_port[match.port] = match.slot
                self._remember(links_by_port[match.port], match.slot)
        return slot_of_port

    def _matches(self, port: int, links: Sequence[ObservedLink]) -> list[_SlotMatch]:
        links_on_leaf = Counter(link.b.device for link in links)
        slots_in_plane = self._slots_in_plane[commonest(self._plane_of[link.b.device] for link in links)]
        highest_in_plane = max(slots_in_plane.values(), default=0)
        matches = []
        for slot in range(self._slot_count):
            shared_leaves = sum(count * self._slots_on_leaf[leaf][slot] for leaf, count in links_on_leaf.items())
            is_in_other_plane = 2 * slots_in_plane[slot] < highest_in_plane
            matches.append(_SlotMatch(-shared_leaves, is_in_other_plane, port, slot))
        return matches

    def _remember(self, links: Sequence[ObservedLink], slot: int) -> None:
        for link in links:
            leaf = link.b.device
            self._slots_on_leaf[leaf][slot] += 1
            self._slots_in_plane[self._plane_of[leaf]][slot] += 1
