"""Finds the leaves of a network in which no host is visible, as when servers send no LLDP."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.existing.inference.graph import Neighbors, connected_components, natural_order, neighbors_of
from fabricdesign.existing.inference.name_hints import is_named_unlike_a_gpu_server, role_in_name
from fabricdesign.model.discovered import ObservedLink

_PortNumbers = tuple[int, ...]
_PAIR = 2
_FEW_HOSTS_RATIO = 4
"""A switch has few hosts if it has at least this many times as many links to switches."""
_FEW_UNLIKELY_HOSTS_RATIO = 2
"""The same, where the name or role of the host or of the switch speaks against a GPU server."""


class HostlessLeaves(NamedTuple):
    """The leaves of all networks that have no hosts."""

    leaves: set[str]
    guessed: set[str]
    """Those that only the shape of the cabling suggests. Upside down, a Clos network is a Clos network too."""


def find_hostless_leaves(
    links: Sequence[ObservedLink], neighbors: Neighbors, known_leaves: Collection[str], roles: Mapping[str, str]
) -> HostlessLeaves:
    """Find leaves for each set of joined switches that has none: by their roles, or else names, or else shape."""
    pairs = [(switch, neighbor) for switch in neighbors for neighbor in neighbors[switch]]
    members: defaultdict[int, list[str]] = defaultdict(list)
    for switch, component in connected_components(neighbors, pairs).items():
        members[component].append(switch)

    first_port: dict[str, _PortNumbers] = {}
    found = HostlessLeaves(set(), set())
    for switches in members.values():
        if any(switch in known_leaves for switch in switches):
            continue
        switches.sort(key=natural_order)
        leaves = _leaves_by_role(switches, neighbors, roles)
        if not leaves:
            leaves = _leaves_by_role(switches, neighbors, {switch: role_in_name(switch) for switch in switches})
        if not leaves and len(switches) == _PAIR:
            leaves = switches
            if len({re.sub(r"\d+|[ab]$", "", switch) for switch in switches}) > 1:
                found.guessed.update(leaves)
        if not leaves:
            first_port = first_port or _first_ports(links)
            leaves = _leaves_by_shape(switches, neighbors, first_port)
            found.guessed.update(leaves)
        found.leaves.update(leaves)
    return found


def incidental_hosts(
    host_links: Sequence[ObservedLink], switch_links: Sequence[ObservedLink], roles: Mapping[str, str]
) -> set[str]:
    """Find the few hosts, such as a file server, that are all that is visible of a network whose servers are not."""
    neighbors = neighbors_of(switch_links)
    link_count = Counter(link.b.device for link in host_links)
    load: Counter[str] = Counter()
    for link in host_links:
        switch = link.b.device
        is_above_leaves = not {roles.get(switch), role_in_name(switch)}.isdisjoint(("spine", "core"))
        is_unlikely = is_above_leaves or is_named_unlike_a_gpu_server(link.a.device)
        load[switch] += _FEW_UNLIKELY_HOSTS_RATIO if is_unlikely else _FEW_HOSTS_RATIO
    busy = {switch for switch in load if load[switch] > neighbors[switch].total()}
    if len(busy) == len(link_count):
        return set()
    component = connected_components(link_count, [(link.a.device, link.b.device) for link in switch_links])
    served = {component[switch] for switch in busy}
    on_served = {link.a.device for link in host_links if component[link.b.device] in served}
    links_by_component: defaultdict[int, list[ObservedLink]] = defaultdict(list)
    for link in host_links:
        if component[link.b.device] not in served:
            links_by_component[component[link.b.device]].append(link)

    all_leaves = find_hostless_leaves(switch_links, neighbors, busy, roles).leaves
    incidental = set()
    for number, links in links_by_component.items():
        hosts = {link.a.device for link in links}
        leaves = {leaf for leaf in all_leaves if component[leaf] == number}
        are_on_few_leaves = 2 * len(leaves & link_count.keys()) <= len(leaves)
        if are_on_few_leaves or (len(hosts) <= _PAIR and all(map(is_named_unlike_a_gpu_server, hosts))):
            incidental |= hosts
    return incidental - on_served


def _leaves_by_role(switches: Sequence[str], neighbors: Neighbors, roles: Mapping[str, str]) -> list[str]:
    """List the switches that are called leaves, or else those below the ones that are called spines."""
    spines = {switch for switch in switches if roles.get(switch) == "spine"}
    below_spines = [switch for switch in switches if switch not in spines and not spines.isdisjoint(neighbors[switch])]
    if leaves := [switch for switch in below_spines or switches if roles.get(switch) == "leaf"]:
        return leaves
    return _without_cores([switch for switch in below_spines if roles.get(switch) != "core"], neighbors)


def _leaves_by_shape(
    switches: Sequence[str], neighbors: Neighbors, first_port: Mapping[str, _PortNumbers]
) -> list[str]:
    """Take for leaves the side that keeps its first ports free for servers, or else the side with more switches."""
    larger, smaller = sorted(_two_sides(switches, neighbors), key=len, reverse=True)
    if smaller and min(first_port[switch] for switch in smaller) > max(first_port[switch] for switch in larger):
        return _without_cores(smaller, neighbors)
    return _without_cores(larger, neighbors)


def _first_ports(links: Iterable[ObservedLink]) -> dict[str, _PortNumbers]:
    """Find the numbers in the name of each switch's lowest port that has a link."""
    first_port: dict[str, _PortNumbers] = {}
    for link in links:
        for device, port in (link.a, link.b):
            numbers = tuple(int(digits) for digits in re.findall(r"\d{1,9}", port))
            first_port[device] = min(numbers, first_port.get(device, numbers))
    return first_port


def _two_sides(switches: Sequence[str], neighbors: Neighbors) -> tuple[list[str], list[str]]:
    """Split joined switches so that links run between the sides: spines on one, leaves and cores on the other."""
    side = {switches[0]: 0}
    queue = [switches[0]]
    for switch in queue:
        for neighbor in sorted(neighbors[switch].keys() - side.keys(), key=natural_order):
            side[neighbor] = side[switch] if _are_peers(switch, neighbor, neighbors) else 1 - side[switch]
            queue.append(neighbor)
    return [switch for switch in switches if not side[switch]], [switch for switch in switches if side[switch]]


def _are_peers(one: str, other: str, neighbors: Neighbors) -> bool:
    """Tell whether two linked switches share most of their other neighbors, as an MLAG pair does."""
    shared = neighbors[one].keys() & neighbors[other].keys()
    either = (neighbors[one].keys() | neighbors[other].keys()) - {one, other}
    return 2 * len(shared) > len(either)


def _without_cores(switches: Sequence[str], neighbors: Neighbors) -> list[str]:
    """Form pods from the switches of the commonest shape first. One that then joins several pods is a core."""
    shape = {switch: (neighbors[switch].total(), len(neighbors[switch])) for switch in switches}
    frequency = Counter(shape.values())
    pod_of_spine: dict[str, str] = {}
    leaves = []
    for switch in sorted(switches, key=lambda switch: (-frequency[shape[switch]], shape[switch])):
        spines = [neighbor for neighbor in neighbors[switch] if neighbor not in shape]
        pods = Counter(pod_of_spine[spine] for spine in spines if spine in pod_of_spine)
        if len(pods) > 1 and 2 * max(pods.values()) <= pods.total():
            continue
        pod = max(pods, key=pods.__getitem__, default=switch)
        for spine in spines:
            pod_of_spine.setdefault(spine, pod)
        leaves.append(switch)
    return leaves
