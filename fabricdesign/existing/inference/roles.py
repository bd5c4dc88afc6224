"""Tells hosts from switches, and a switch's management port from its others."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from statistics import median_high

from fabricdesign.errors import InputError
from fabricdesign.existing.inference.graph import Neighbors, commonest, natural, neighbors_of
from fabricdesign.importers import is_management_port
from fabricdesign.model.discovered import DiscoveredTopology, Interface, ObservedLink

_SWITCH_PORT = re.compile(
    r"swp\d|sw\d+p\d|ethernet ?\d|et\d|etp\d|(et|xe|ge)-\d|(?!mlx|hca)[a-z-]* ?\d+/\d", re.IGNORECASE
)
_SWITCH_NAME = re.compile(r"leaf|spine|switch|(?<![a-z])(core|tor|sw)(?![a-z])", re.IGNORECASE)
_MANAGEMENT_SLOWER = 25
"""A switch's management port runs at 1G or 10G, far below its others."""


def find_hosts(survey: DiscoveredTopology, patterns: Sequence[str] = ()) -> frozenset[str]:
    neighbors = neighbors_of(survey.links)
    if patterns:
        return _matching(list(neighbors), patterns)
    hosts = {device for device in neighbors if survey.roles.get(device) == "host"}
    switches = {device for device in neighbors if survey.roles.get(device) == "switch"}
    switches |= _with_switch_ports(survey.links, neighbors) - hosts
    links = {device: own.total() for device, own in neighbors.items()}
    undecided = sorted(neighbors.keys() - hosts - switches, key=lambda device: (links[device], natural(device)))
    usual = median_high(links.values()) if links else 0
    for device in undecided:
        own, around = links[device], median_high(links[far] for far in neighbors[device].elements())
        only_switches = switches.issuperset(neighbors[device])
        # A back-to-back cable does not make a server a switch.
        to_hosts = [far for far in neighbors[device] if far in hosts]
        serves_hosts = any(links[far] < own for far in to_hosts) or 2 * len(to_hosts) > len(neighbors[device])
        small = 2 * own <= around or (own <= usual and (own < around or only_switches))
        like_a_host = small or (only_switches and not _SWITCH_NAME.search(device) and not hosts)
        if like_a_host and not (serves_hosts and own > 1):
            hosts.add(device)
        elif only_switches and hosts:
            # In a small cluster, a server has more links than its leaves, or than most switches.
            host_links = commonest(links[host] for host in hosts)
            if own == host_links or around < own <= 2 * host_links:
                hosts.add(device)
    if not hosts:
        return frozenset()
    # By its links alone, a small spine is just like a host.
    host_links = commonest(links[host] for host in hosts)
    odd = (host for host in hosts.intersection(undecided) if links[host] != host_links)
    return frozenset(hosts - {host for host in odd if _SWITCH_NAME.search(host)})


def _matching(devices: list[str], patterns: Sequence[str]) -> frozenset[str]:
    hosts: set[str] = set()
    for pattern in patterns:
        if not (own := [device for device in devices if fnmatchcase(device.lower(), pattern.lower())]):
            fix = "give a pattern such as 'node*', in quotes"
            raise InputError.at(("--hosts",), f"no device matches '{pattern}'", fix)
        hosts.update(own)
    return frozenset(hosts)


def _with_switch_ports(links: Sequence[ObservedLink], neighbors: Neighbors) -> set[str]:
    """Devices that number their ports as a network OS does. Where hosts do so too, that says nothing."""
    counts = Counter(end.device for link in links for end in (link.a, link.b) if _SWITCH_PORT.match(end.port))
    found = {device for device, count in counts.items() if 2 * count >= neighbors[device].total()}
    if len(found) < len(neighbors):
        return found
    outermost = {device for device, own in neighbors.items() if all(own.total() < neighbors[n].total() for n in own)}
    return set() if 3 * len(outermost) > 2 * len(neighbors) else found


def management_ends(links: Sequence[ObservedLink], hosts: frozenset[str]) -> set[Interface]:
    """The ports by which switches hang off a management network, as hosts do. Those join no networks."""
    speeds: defaultdict[str, list[int]] = defaultdict(list)
    named = Counter[str]()
    for link in links:
        for end in (link.a, link.b):
            speeds[end.device] += [link.speed_gbps] if link.speed_gbps else []
            named[end.device] += end.port.lower().startswith("eth") and end.port[3:].isdigit()
    slowest = {device: sorted(own)[:2] for device, own in speeds.items()}

    def manages(end: Interface, gbps: int | None) -> bool:
        if is_management_port(end.port) and named[end.device] < 2:
            return True
        return bool(gbps and end.port and _MANAGEMENT_SLOWER * gbps <= slowest[end.device][-1])

    between = (link for link in links if link.a.device not in hosts and link.b.device not in hosts)
    return {end for link in between for end in (link.a, link.b) if manages(end, link.speed_gbps)}
