"""Finds the signs that the cabling shows only a part of a fabric: servers that send no LLDP, and switches cut off."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fabricdesign.existing.inference.gaps import ServerGap
from fabricdesign.existing.inference.graph import natural_order
from fabricdesign.existing.inference.inferred import InferredFabric
from fabricdesign.existing.inference.name_hints import is_named_for_management, is_named_for_the_border, switch_series
from fabricdesign.importers import is_management_port, port_key
from fabricdesign.model import LEAF
from fabricdesign.units import counted

_SHOW_THE_SERVERS = "run lldpd on every server, or add a list of their cables"


class UnseenServers(NamedTuple):
    """Some leaves that seem to have more servers than the cabling shows."""

    leaves: list[str]
    sign: str
    fix: str


def unseen_servers(inferred: InferredFabric, gaps: Sequence[ServerGap]) -> Iterator[UnseenServers]:
    """Go by a leaf's config where it has ports for hosts, and otherwise by its uplinks and the other leaves."""
    # A subnet manager sees every adapter that is up.
    if not inferred.has_servers or inferred.topology.protocol == "infiniband":
        return
    leaves = [leaf.name for leaf in inferred.fabric.leaves if leaf.name in inferred.topology.collected]
    known_gaps = Counter(gap.leaf for gap in gaps)
    idle = inferred.idle_host_ports
    if with_idle_ports := [leaf for leaf in leaves if len(idle.get(leaf, ())) > known_gaps[leaf]]:
        ports = counted(sum(len(idle[leaf]) for leaf in with_idle_ports), "port")
        first = with_idle_ports[0]
        sign = f"no neighbor is seen on {ports} that their configs set up for hosts, such as {first}:{idle[first][0]}"
        yield UnseenServers(with_idle_ports, sign, f"{_SHOW_THE_SERVERS}; shut the ports that are spare")

    leaves = [leaf for leaf in leaves if leaf not in idle and not is_named_for_the_border(leaf)]
    uplinks = Counter(link.a.device for link in inferred.uplinks)
    host_links = Counter(link.b.device for link in (*inferred.links, *inferred.other_hosts, *inferred.loose_links))
    if empty := [leaf for leaf in leaves if uplinks[leaf] and not host_links[leaf] and not known_gaps[leaf]]:
        fix = f"{_SHOW_THE_SERVERS}; leave out spare and border leaves with --role NAME=outside"
        yield UnseenServers(empty, "they have uplinks but show no host", fix)

    if not inferred.topology.heard or inferred.are_hosts_stated:
        return
    doubted = _half_empty_leaves(inferred, known_gaps) | _leaves_with_skipped_ports(inferred, known_gaps)
    if sparse := [leaf for leaf in leaves if leaf in doubted]:
        sign = "their hosts fill at most half of what their uplinks carry, or skip ports that other leaves use"
        yield UnseenServers(sparse, sign, f"{_SHOW_THE_SERVERS}; if there are no more, name them with --hosts")


def _half_empty_leaves(inferred: InferredFabric, known_gaps: Counter[str]) -> set[str]:
    fabric = inferred.fabric
    other_links = Counter(link.b.device for link in (*inferred.other_hosts, *inferred.loose_links))
    half_empty = set()
    for leaf in fabric.leaves:
        index = fabric.index(leaf.name)
        down_gbps = fabric.links.speed_gbps[(fabric.links.b == index) & ~fabric.is_peer_link]
        up_gbps = fabric.links.speed_gbps[(fabric.links.a == index) & ~fabric.is_peer_link]
        links = len(down_gbps) + other_links[leaf.name] + known_gaps[leaf.name]
        if len(down_gbps) and 2 * links * down_gbps.max() <= up_gbps.sum():
            half_empty.add(leaf.name)
    return half_empty


def _leaves_with_skipped_ports(inferred: InferredFabric, known_gaps: Counter[str]) -> set[str]:
    """Find the leaves that use some of another leaf's server ports, and leave out one before their last."""
    server_ports: defaultdict[str, set[str]] = defaultdict(set)
    for slots in inferred.servers.slots.values():
        for link in filter(None, slots):
            server_ports[link.b.device].add(port_key(link.b.port))
    in_use = {(end.device, port_key(end.port)) for link in inferred.topology.links for end in (link.a, link.b)}
    fullest = max(server_ports.values(), key=len)
    skipping = set()
    for leaf, ports in server_ports.items():
        if ports < fullest:
            last = max(map(natural_order, ports))
            skipped = sum((leaf, port) not in in_use and natural_order(port) < last for port in fullest)
            if skipped > known_gaps[leaf]:
                skipping.add(leaf)
    return skipping


def cut_off_switches(inferred: InferredFabric) -> list[str]:
    """List the switches that may have lost all their links to the fabric, and show no hosts that would place them."""
    topology = inferred.topology
    series = {switch_series(switch.name) for switch in inferred.fabric.switches} - {""}
    ends = [end for link in topology.links for end in (link.a, link.b)]
    unlinked = topology.collected.union(end.device for end in ends)
    unlinked -= {end.device for end in ends if not is_management_port(end.port)}
    unlinked -= {name for network in inferred.networks for name in network.whole.switches}
    unlinked -= inferred.servers.slots.keys()
    cut_off = {
        device
        for device in unlinked
        if switch_series(device) in series
        or (device in topology.collected and topology.roles.get(device, "host") not in ("host", "outside"))
    }
    # Two leaves may have kept the link between them.
    for network in inferred.networks:
        whole = network.whole
        if network is not inferred.chosen and not whole.host_links and whole.switch_links and whole.top_tier <= LEAF:
            cut_off.update(switch for switch in whole.switches if switch_series(switch) in series)
    cut_off -= {device for device, role in inferred.stated_roles.items() if role in ("outside", "host")}
    return sorted((switch for switch in cut_off if not is_named_for_management(switch)), key=natural_order)
