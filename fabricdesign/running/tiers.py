"""Works out each switch's tier from its links and from what its config says of hosts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from fabricdesign.model import CORE, LEAF, SPINE
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.network import RunningLink, RunningNetwork, SwitchPort

_LEAF_NAME = re.compile(r"(?i)leaf|(?<![a-z])(?:tor|lf)(?![a-z])")
_UPPER_NAME = re.compile(r"(?i)spine|core|super")


class _Evidence(NamedTuple):
    """What marks switches as leaves, the surest first."""

    stated: Mapping[str, int]
    sure: Set[str]
    """Those with cabled hosts, or that end tunnels."""
    with_host_ports: Set[str]
    named_as_leaves: Set[str]


def fabric_links(links: Sequence[RunningLink]) -> list[RunningLink]:
    """Keep the links of the leaves and spines themselves.

    That leaves out an MLAG pair's peer link, a link to a router in a tenant's VRF, and in a routed network the bridged
    links, which lead to switches below the leaves. In a bridged network, only names tell which those are.
    """
    tenant_ports = cache(_tenant_ports)
    routed = []
    bridged = []
    for link in links:
        a, b, _ = link
        if a.switch.mlag and _joins_an_mlag_pair(link):
            continue
        if not tenant_ports(a.switch).isdisjoint((a.port.name, a.port.parent)):
            continue
        if not tenant_ports(b.switch).isdisjoint((b.port.name, b.port.parent)):
            continue
        if _is_bridged(a) and _is_bridged(b):
            bridged.append(link)
        else:
            routed.append(link)
    if not bridged:
        return routed
    on_routed_links = {end.switch.name for link in routed for end in (link.a, link.b)}
    left_out = on_routed_links | _below_the_leaves(bridged)
    return routed + [link for link in bridged if left_out.isdisjoint((link.a.switch.name, link.b.switch.name))]


def _below_the_leaves(bridged: Sequence[RunningLink]) -> set[str]:
    """Name the switches that reach the spines only through one leaf, or one MLAG pair of leaves."""
    neighbors: dict[RunningSwitch, set[RunningSwitch]] = defaultdict(set)
    for a, b, _ in bridged:
        neighbors[a.switch].add(b.switch)
        neighbors[b.switch].add(a.switch)
    uppers = {switch for switch in neighbors if _UPPER_NAME.search(switch.name) and not is_named_as_leaf(switch.name)}
    leaves = {switch for upper in uppers for switch in neighbors[upper] if is_named_as_leaf(switch.name)}
    return {
        switch.name
        for switch, others in neighbors.items()
        if switch not in uppers
        and others <= leaves
        and len({leaf.mlag.value if leaf.mlag else leaf.name for leaf in others}) == 1
    }


def _tenant_ports(switch: RunningSwitch) -> set[str]:
    in_vrfs = [port for port in switch.ports.values() if port.vrf] if switch.routing.vtep_source else []
    return {name for port in in_vrfs for name in (port.name, port.parent) if name}


def _joins_an_mlag_pair(link: RunningLink) -> bool:
    a_domain = link.a.switch.mlag
    b_domain = link.b.switch.mlag
    return a_domain is not None and b_domain is not None and a_domain.value == b_domain.value


def _is_bridged(end: SwitchPort) -> bool:
    lag = end.switch.ports.get(end.port.parent)
    return lag.is_bridged if lag else end.port.is_bridged


def find_tiers(
    switches: Mapping[str, RunningSwitch],
    links: Sequence[RunningLink],
    host_ports: Set[tuple[str, str]],
    stated: Mapping[str, int],
) -> tuple[dict[str, int], set[str]]:
    """Count each switch's links from the nearest leaf, and name the switches whose tiers are in doubt.

    A stated tier holds. Switches that no evidence places are left out.
    """
    neighbors: dict[str, set[str]] = defaultdict(set)
    linked_ports: set[tuple[str, str]] = set()
    for a, b, _ in fabric_links(links):
        neighbors[a.switch.name].add(b.switch.name)
        neighbors[b.switch.name].add(a.switch.name)
    for a, b, _ in links:
        for switch, port in (a, b):
            linked_ports.add((switch.name, port.name))
            if port.parent:
                linked_ports.add((switch.name, port.parent))

    with_hosts = {name for name, _ in host_ports}
    with_tunnels = {name for name, switch in switches.items() if switch.routing.vtep_source}
    with_host_ports = {name for name, switch in switches.items() if _has_host_ports(switch, linked_ports)}
    named_as_leaves = {name for name in switches if is_named_as_leaf(name)}
    # A spine may have a port to a firewall or a collector.
    with_host_ports -= {
        name
        for name in with_host_ports - named_as_leaves
        if _UPPER_NAME.search(name) and not named_as_leaves.isdisjoint(neighbors.get(name, ()))
    }
    evidence = _Evidence(stated, with_hosts | with_tunnels, with_host_ports, named_as_leaves)

    tiers: dict[str, int] = {}
    doubtful: set[str] = set()
    reached: set[str] = set()
    for first in list(neighbors):
        if first not in reached:
            members = set(_distances([first], neighbors))
            reached |= members
            found, is_doubtful = _place(members, neighbors, evidence)
            tiers |= found
            if is_doubtful:
                doubtful |= members - stated.keys()
    return tiers, doubtful


def _place(members: Set[str], neighbors: Mapping[str, Set[str]], evidence: _Evidence) -> tuple[dict[str, int], bool]:
    """Give the tiers of one network's switches, and whether they are in doubt."""
    stated = {name: tier for name, tier in evidence.stated.items() if name in members}
    leaves = _first_leaves(members, neighbors, evidence)
    distances = _distances(leaves, neighbors)
    # Often only some leaves show their hosts. The others lie an even number of links from those.
    level = {name for name, distance in distances.items() if distance and distance % 2 == 0} - stated.keys()
    leaves |= level & evidence.named_as_leaves
    # A switch with the same neighbors as a leaf is a leaf, or else the core of a single pod.
    uplinks = {frozenset(neighbors[name]) for name in leaves}
    twins = {name for name in level - leaves if frozenset(neighbors[name]) in uplinks and not _UPPER_NAME.search(name)}
    leaves |= twins
    if not level.isdisjoint(leaves):
        distances = _distances(leaves, neighbors)
    tiers = {name: LEAF + distance for name, distance in distances.items() if LEAF + distance <= CORE} | stated
    is_vouched_for = any(name in stated or name in evidence.sure or name in evidence.named_as_leaves for name in leaves)
    has_few_leaves = 2 * len(leaves) < len(members)
    return tiers, bool(twins) or len(tiers) < len(members) or (has_few_leaves and not is_vouched_for)


def _first_leaves(members: Set[str], neighbors: Mapping[str, Set[str]], evidence: _Evidence) -> set[str]:
    """Take a network's stated leaves, and those of the surest kind of evidence that it has."""
    unstated = {name for name in members if name not in evidence.stated}
    below_spines = {other for name in members if evidence.stated.get(name) == SPINE for other in neighbors[name]}
    # Evidence that fits every switch of a network tells none of them apart.
    with_host_ports = frozenset[str]() if members <= evidence.with_host_ports else evidence.with_host_ports
    leaves = {name for name in members if evidence.stated.get(name) == LEAF}
    for found in (evidence.sure, with_host_ports, evidence.named_as_leaves):
        if not unstated.isdisjoint(found):
            return leaves | (unstated & found)
    return leaves or {name for name in unstated & below_spines if not _UPPER_NAME.search(name)}


def _has_host_ports(switch: RunningSwitch, linked_ports: Set[tuple[str, str]]) -> bool:
    """Tell whether a switch has a port in use that leads to no known switch, and over which no BGP session runs."""
    peer_ports: set[str] = set()
    peer_addresses: set[str] = set()
    for router in switch.routing.bgp.values():
        peer_ports.update(neighbor.port for neighbor in router.neighbors)
        peer_addresses.update(neighbor.address for neighbor in router.neighbors)
    for port in switch.ports.values():
        if port.kind not in ("physical", "lag") or (switch.name, port.name) in linked_ports or port.name in peer_ports:
            continue
        if port.enabled and not port.enabled.value:
            continue
        if port.access_vlan or (port.is_bridged and port.description):
            return True
        if any(peer_addresses.isdisjoint(nearby_addresses(address.value)) for address in port.addresses):
            return True
    return False


def nearby_addresses(address: str) -> list[str]:
    """List the two IPv4 addresses beside one, of which a point-to-point link's far end has one."""
    first_octets, _, last_octet = address.partition("/")[0].rpartition(".")
    if not first_octets:
        return []
    return [f"{first_octets}.{int(last_octet) + step}" for step in (-1, 1)]


def _distances(leaves: Iterable[str], neighbors: Mapping[str, Set[str]]) -> dict[str, int]:
    distances = dict.fromkeys(sorted(leaves), 0)
    queue = list(distances)
    for name in queue:
        for neighbor in sorted(neighbors.get(name, ())):
            if neighbor not in distances:
                distances[neighbor] = distances[name] + 1
                queue.append(neighbor)
    return distances


def is_named_as_leaf(name: str) -> bool:
    """Tell whether a switch's name calls it a leaf."""
    return _LEAF_NAME.search(name) is not None


def border_routers(network: RunningNetwork) -> set[str]:
    """Name the routers that only look like spines: each hangs off a few of the leaves of a real spine."""
    spines = {name: network.neighbors[name].keys() for name, tier in network.tiers.items() if tier == SPINE}
    most = max(map(len, spines.values()), default=0)
    return {
        name
        for name, neighbors in spines.items()
        if 2 * len(neighbors) <= most
        and any(2 * len(neighbors) <= len(more) and neighbors <= more for more in spines.values())
    }
