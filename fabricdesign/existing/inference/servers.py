"""Picks out the GPU servers, and gives each of their links a slot: the same one for the same NIC of every server."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from fabricdesign.existing.inference.graph import commonest, natural
from fabricdesign.model.discovered import ObservedLink

Slots = list[ObservedLink | None]
_Scheme = tuple[str, ...]
"""A server's port names, in order."""


@dataclass(frozen=True)
class Servers:
    slots: Mapping[str, Slots]
    port_names: _Scheme
    """By slot, as most servers have them; empty where ports have no names."""
    surplus: tuple[ObservedLink, ...]
    """Links past the number that servers usually have."""
    others: Mapping[str, Sequence[ObservedLink]]
    """Hosts that are no GPU servers."""


def find_servers(host_links: Sequence[ObservedLink], island: Mapping[str, int]) -> Servers:
    by_host: defaultdict[str, list[ObservedLink]] = defaultdict(list)
    for link in sorted(host_links, key=lambda own: tuple(map(natural, (*own.a, *own.b)))):
        by_host[link.a.device].append(link)
    usual = commonest(len(by_host[link.a.device]) for link in host_links)
    servers = _gpu_servers(by_host, usual)
    whole = Counter(s for host in servers if len(s := _scheme(by_host[host])) == usual)
    common = [scheme for scheme, _ in whole.most_common()]
    shared = [scheme for scheme in common if whole[scheme] > 1] or common[:1]
    groups: defaultdict[_Scheme | str, list[str]] = defaultdict(list)
    for host in servers:
        own = _scheme(by_host[host])
        kin = (scheme for scheme in shared if own and (set(own) <= set(scheme) or set(own) >= set(scheme)))
        groups[own if own in whole else next(kin, host)].append(host)

    slots: dict[str, Slots] = {host: [None] * usual for host in servers}
    votes, surplus, port_names = _Votes(island, usual), [], [""] * usual
    order = sorted(groups.items(), key=lambda item: (-len(item[1]), abs(len(by_host[item[1][0]]) - usual)))
    for scheme, hosts in order:
        links = list(chain.from_iterable(by_host[host] for host in hosts))
        if isinstance(scheme, str):
            ports = [[link] for link in links]
        else:
            ports = [[link for link in links if link.a.port == port] for port in scheme]
            surplus += [link for link in links if link.a.port not in scheme]
        for own_links, slot in zip(ports, votes.assign(ports), strict=True):
            if slot is None:
                surplus += own_links
                continue
            port_names[slot] = port_names[slot] or own_links[0].a.port
            for link in own_links:
                slots[link.a.device][slot] = link
    others = {host: links for host, links in by_host.items() if host not in slots}
    return Servers(slots, tuple(port_names), tuple(surplus), others)


def _scheme(links: Sequence[ObservedLink]) -> _Scheme:
    ports = tuple(link.a.port for link in links)
    return ports if all(ports) and len(set(ports)) == len(ports) else ()


def _gpu_servers(by_host: Mapping[str, list[ObservedLink]], usual: int) -> list[str]:
    """Hosts with most of the usual links, spread as usual; or with few, if those are just where a server's go."""
    whole = [links for links in by_host.values() if len(links) == usual]
    spread = commonest(len({link.b.device for link in links}) for links in whole)
    typical = [links for links in whole if len({link.b.device for link in links}) == spread]
    places = {(link.a.port, link.b.device) for links in typical for link in links if link.a.port}
    ports = {port for port, _ in places}

    def is_server(links: list[ObservedLink]) -> bool:
        if all((link.a.port, link.b.device) in places for link in links) and 4 * len(links) >= usual:
            return True
        leaves = len({link.b.device for link in links})
        spread_alike = spread < 2 * leaves <= 4 * spread or all(link.a.port in ports for link in links)
        return 2 * len(links) > usual and spread_alike

    return [host for host, links in by_host.items() if is_server(links)]


class _Votes:
    """Which slots each leaf and island serves. Servers that name their ports otherwise are matched up by this."""

    def __init__(self, island: Mapping[str, int], slots: int) -> None:
        self._island, self._slots = island, slots
        self._by_leaf: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._by_island: defaultdict[int, Counter[int]] = defaultdict(Counter)

    def assign(self, ports: list[list[ObservedLink]]) -> list[int | None]:
        """A slot for each port, given its links on all the servers; in order, where nothing else decides."""
        offers = []
        for port, links in enumerate(ports):
            leaves = Counter(link.b.device for link in links)
            island = self._by_island[commonest(self._island[link.b.device] for link in links)]
            for slot in range(self._slots):
                on_leaves = sum(count * self._by_leaf[leaf][slot] for leaf, count in leaves.items())
                offers.append((-on_leaves, 2 * island[slot] < max(island.values(), default=0), port, slot))
        chosen: list[int | None] = [None] * len(ports)
        for _, _, port, slot in sorted(offers):
            if chosen[port] is None and slot not in chosen:
                chosen[port] = slot
                for link in ports[port]:
                    self._by_leaf[link.b.device][slot] += 1
                    self._by_island[self._island[link.b.device]][slot] += 1
        return chosen
