"""Tells hosts from switches, and a switch's management port from its others."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import median_high
from typing import NamedTuple

from fabricdesign.existing.inference.graph import Neighbors, commonest, natural_order, neighbors_of
from fabricdesign.existing.inference.name_hints import has_a_host_word, role_in_name
from fabricdesign.existing.inference.stated import matching_devices
from fabricdesign.importers import is_management_port, is_nic_port, is_switch_port
from fabricdesign.model.discovered import UNIDENTIFIED, DiscoveredTopology, Interface, ObservedLink

# Where every device has a switch's port names, these are still never a server's.
_ONLY_A_SWITCH_PORT = re.compile(r"swp\d|etp\d|(et|xe|ge)-\d|ethernet ?\d+/\d", re.IGNORECASE)
_ONLY_A_HOST_NAME = re.compile(r"server|host|srv|node|[dh]gx", re.IGNORECASE)
_MANAGEMENT_SLOWER_BY = 25
"""A switch's management port runs at 1G or 10G, and so at least this many times slower than its others."""


class FoundHosts(NamedTuple):
    """The devices that are taken for hosts."""

    hosts: frozenset[str]
    guessed: frozenset[str] = frozenset()
    """Those that only their number of links, or a name that a switch may have too, tells from switches."""
    unwanted: frozenset[str] = frozenset()
    """Those that `--hosts` does not name, and that are no switches either."""


def find_hosts(topology: DiscoveredTopology, patterns: Sequence[str], stated: Mapping[str, str]) -> FoundHosts:
    """Find the hosts: by what the user states, then by the files' roles, port names, device names and link counts."""
    neighbors = neighbors_of(topology.links)
    if not patterns:
        return _hosts_by_evidence(topology, neighbors, stated)
    matching = [device for pattern in patterns for device in matching_devices(neighbors, pattern, "--hosts")]
    wanted = frozenset(device for device in (*matching, *stated) if stated.get(device, "host") == "host")
    their_switches = {switch for host in wanted for switch in neighbors[host]} - wanted
    known = dict.fromkeys(their_switches, "switch") | dict.fromkeys(wanted, "host") | dict(stated)
    found = _hosts_by_evidence(topology, neighbors, known)
    unwanted = found.hosts - found.guessed - wanted
    return FoundHosts(wanted | unwanted, unwanted=unwanted)


def _hosts_by_evidence(topology: DiscoveredTopology, neighbors: Neighbors, stated: Mapping[str, str]) -> FoundHosts:
    if not neighbors:
        return FoundHosts(frozenset())
    ports: defaultdict[str, list[str]] = defaultdict(list)
    for link in topology.links:
        ports[link.a.device].append(link.a.port)
        ports[link.b.device].append(link.b.port)

    roles = {**topology.roles, **stated}
    hosts = {device for device in neighbors if roles.get(device) == "host"}
    switches = {device for device in neighbors if device in roles} - hosts
    switches |= _devices_with_switch_ports(ports, neighbors) - hosts
    # Junos sends a number for its port, and a neighbor with no identity shows only one link, whatever it is.
    switches |= {
        device for device in neighbors if device.startswith(UNIDENTIFIED) and ports[device][0].isdecimal()
    } - hosts
    switches |= _management_switches(topology.links, switches, ports) - hosts

    undecided = neighbors.keys() - hosts - switches
    # Ports tell a host only where they are named unlike those of the switches that it is linked to.
    told_by_ports = {
        device
        for device in undecided
        if not switches.isdisjoint(neighbors[device]) and _mostly(_is_named_unlike_a_switch_port, ports[device])
    }
    told_by_ports |= {device for device in undecided if _mostly(is_nic_port, ports[device])}
    hosts |= {
        device
        for device in told_by_ports
        if _mostly(is_nic_port, ports[device]) and switches.issuperset(neighbors[device])
    }
    named = {device: role for device in undecided - told_by_ports if (role := role_in_name(device))}
    with_host_names = {device for device, role in named.items() if role == "host"}
    seeming_hosts = hosts | with_host_names
    named = {device: role for device, role in named.items() if not _belies_name(device, neighbors, seeming_hosts)}
    with_host_names &= named.keys()
    hosts |= with_host_names
    switches |= named.keys() - hosts

    found = _HostFinder(neighbors, hosts, switches).decide_the_rest()
    guessed = found - hosts - told_by_ports
    spines = _spines_among(guessed, found, neighbors)
    guessed |= {host for host in with_host_names if _may_be_a_leaf(host, neighbors, found)}
    guessed |= {host for host in found - roles.keys() if _mostly(_ONLY_A_SWITCH_PORT.match, ports[host])}
    return FoundHosts(found - spines, guessed - spines)


def _belies_name(device: str, neighbors: Neighbors, hosts: set[str]) -> bool:
    """Tell whether a `gpu-01` serves smaller hosts, or a `sw-gpu01` hangs off much larger devices as a host does."""
    links = neighbors[device].total()
    role = role_in_name(device)
    if role == "host":
        return sum(other in hosts and neighbors[other].total() < links for other in neighbors[device]) > 1
    if role == "switch" and has_a_host_word(device):
        return all(2 * links <= neighbors[other].total() for other in neighbors[device])
    return False


def _may_be_a_leaf(host: str, neighbors: Neighbors, hosts: frozenset[str]) -> bool:
    """Tell whether a host by name may be a leaf: its neighbors may all be spines, or some may be its servers."""
    if _is_surely_named_as_a_host(host, neighbors):
        return False
    if all(hosts.issuperset(neighbors[other]) for other in neighbors[host]):
        return True
    return any(2 * neighbors[other].total() <= neighbors[host].total() for other in neighbors[host])


def _is_surely_named_as_a_host(device: str, neighbors: Neighbors) -> bool:
    """Tell whether a host's name can be trusted. `gpu-01` may be the GPU network's switch, unless it is on a leaf."""
    if role_in_name(device) != "host":
        return False
    return bool(_ONLY_A_HOST_NAME.search(device)) or any(role_in_name(other) == "leaf" for other in neighbors[device])


def _mostly(is_of_kind: Callable[[str], object], ports: Sequence[str]) -> bool:
    return 2 * sum(map(bool, map(is_of_kind, ports))) >= len(ports)


def _is_named_unlike_a_switch_port(port: str) -> bool:
    return port[:1].isalpha() and not is_switch_port(port)


def _devices_with_switch_ports(ports: Mapping[str, Sequence[str]], neighbors: Neighbors) -> set[str]:
    """Find the devices that name at least half of their ports as a switch OS does."""
    devices = {device for device in neighbors if _mostly(is_switch_port, ports[device])}
    if len(devices) < len(neighbors):
        return devices
    # All devices do. If over two thirds hang off larger ones, those may be hosts, and the names say little.
    at_the_edge = sum(_is_smaller_than_its_neighbors(device, neighbors) for device in neighbors)
    if 3 * at_the_edge <= 2 * len(neighbors) and not any(role_in_name(device) == "host" for device in devices):
        return devices
    return {
        device
        for device in devices
        if _mostly(_ONLY_A_SWITCH_PORT.match, ports[device]) and not _is_surely_named_as_a_host(device, neighbors)
    }


def _management_switches(
    links: Sequence[ObservedLink], switches: set[str], ports: Mapping[str, Sequence[str]]
) -> set[str]:
    """Find the devices that are linked to a switch's management port."""
    for_management = set(filter(is_management_port, set().union(*ports.values())))
    if not for_management:
        return set()
    return {
        far.device
        for link in links
        for near, far in ((link.a, link.b), (link.b, link.a))
        if near.device in switches and near.port in for_management and _has_no_eth1(ports[near.device])
    }


def _has_no_eth1(ports: Sequence[str]) -> bool:
    """Tell whether a device's `eth0`, if it has one, is more than the first of its ports."""
    return not any(re.fullmatch(r"eth[1-9]\d*", port) for port in ports)


def _spines_among(guessed: frozenset[str], hosts: frozenset[str], neighbors: Neighbors) -> set[str]:
    """Find the spines of a small fabric, which hang off the leaves as its servers do, but are fewer and larger."""
    if not guessed:
        return set()
    usual_links = commonest(neighbors[host].total() for host in hosts)
    leaves = {leaf for host in hosts if neighbors[host].total() == usual_links for leaf in neighbors[host]}
    without_uplinks = {leaf for leaf in leaves if hosts.issuperset(neighbors[leaf])}
    return {
        device
        for device in guessed
        if neighbors[device].total() > usual_links
        and len(neighbors[device]) > 1
        and without_uplinks.issuperset(neighbors[device])
        and 2 * len(neighbors[device]) > len(without_uplinks)
    }


def _is_smaller_than_its_neighbors(device: str, neighbors: Neighbors) -> bool:
    links = neighbors[device].total()
    return all(links < neighbors[neighbor].total() for neighbor in neighbors[device])


def _has_a_switch_name(device: str) -> bool:
    return role_in_name(device) not in ("", "host")


class _HostFinder:
    """Tells by their numbers of links which of the devices with no known role are hosts."""

    def __init__(self, neighbors: Neighbors, hosts: set[str], switches: set[str]) -> None:
        self._neighbors = neighbors
        self._hosts = set(hosts)
        self._switches = switches
        self._link_count = {device: links.total() for device, links in neighbors.items()}
        self._median_link_count = median_high(self._link_count.values())

    def decide_the_rest(self) -> frozenset[str]:
        """Decide the smallest devices first, since the hosts among them are the measure for the others."""
        undecided = self._neighbors.keys() - self._hosts - self._switches
        for device in sorted(undecided, key=lambda device: (self._link_count[device], natural_order(device))):
            if self._looks_like_a_host(device) or self._is_cabled_like_other_hosts(device):
                self._hosts.add(device)
        if not self._hosts:
            return frozenset()
        # By its links alone, a small spine is just like a host.
        usual_links = self._usual_host_links()
        unusual = [host for host in self._hosts & undecided if self._link_count[host] != usual_links]
        return frozenset(self._hosts - {host for host in unusual if _has_a_switch_name(host)})

    def _looks_like_a_host(self, device: str) -> bool:
        links = self._link_count[device]
        if links > 1 and self._serves_hosts(device):
            return False
        neighbor_links = self._median_neighbor_links(device)
        is_only_on_switches = self._is_only_on_switches(device)
        if 2 * links <= neighbor_links:
            return True
        if links <= self._median_link_count and (links < neighbor_links or is_only_on_switches):
            return True
        # Most fabrics show some hosts, and none has been found so far.
        return not self._hosts and is_only_on_switches and not _has_a_switch_name(device)

    def _is_cabled_like_other_hosts(self, device: str) -> bool:
        """Recognize a server in a small cluster, where it has more links than its leaves or than most switches."""
        if not self._hosts or not self._is_only_on_switches(device):
            return False
        links = self._link_count[device]
        usual_links = self._usual_host_links()
        return links == usual_links or self._median_neighbor_links(device) < links <= 2 * usual_links

    def _serves_hosts(self, device: str) -> bool:
        """Tell whether it leads to a smaller host, or mostly to hosts. A back-to-back cable makes no switch."""
        attached_hosts = [neighbor for neighbor in self._neighbors[device] if neighbor in self._hosts]
        if any(self._link_count[host] < self._link_count[device] for host in attached_hosts):
            return True
        return 2 * len(attached_hosts) > len(self._neighbors[device])

    def _is_only_on_switches(self, device: str) -> bool:
        return self._switches.issuperset(self._neighbors[device])

    def _median_neighbor_links(self, device: str) -> int:
        return median_high(self._link_count[neighbor] for neighbor in self._neighbors[device].elements())

    def _usual_host_links(self) -> int:
        return commonest(self._link_count[host] for host in self._hosts)


def management_ports(links: Sequence[ObservedLink], hosts: frozenset[str]) -> set[Interface]:
    """Find the ports by which switches hang off a management network, as hosts do. Their links join no networks."""
    speeds_gbps: defaultdict[str, list[int]] = defaultdict(list)
    eth_ports: defaultdict[str, set[str]] = defaultdict(set)
    for link in links:
        for end in (link.a, link.b):
            if link.speed_gbps:
                speeds_gbps[end.device].append(link.speed_gbps)
            if end.port.lower().startswith("eth") and end.port[3:].isdigit():
                eth_ports[end.device].add(end.port)
    # A switch's slowest link may be its management link, so the next slowest is the one to compare with.
    data_gbps = {device: max(sorted(speeds)[:2]) for device, speeds in speeds_gbps.items()}

    def is_for_management(end: Interface, speed_gbps: int | None) -> bool:
        # On a device with eth1 too, eth0 is only the first of its ports.
        if is_management_port(end.port) and len(eth_ports[end.device]) < 2:
            return True
        if not speed_gbps or not end.port:
            return False
        return _MANAGEMENT_SLOWER_BY * speed_gbps <= data_gbps[end.device]

    switch_links = [link for link in links if link.a.device not in hosts and link.b.device not in hosts]
    ports = {end for link in switch_links for end in (link.a, link.b) if is_for_management(end, link.speed_gbps)}
    # Towards a host only the name tells, since a slow link there may be a fault.
    host_links = [link for link in links if (link.a.device in hosts) != (link.b.device in hosts)]
    switch_ends = [link.b if link.a.device in hosts else link.a for link in host_links]
    return ports | {end for end in switch_ends if is_for_management(end, None)}
