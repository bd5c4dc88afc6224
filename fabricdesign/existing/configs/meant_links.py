"""Finds the links that break a fabric's pattern, and that the configs show to be meant."""

from __future__ import annotations

from collections import Counter, defaultdict

from fabricdesign.existing.configs.sessions import bgp_sessions
from fabricdesign.existing.configs.shut_links import shut_ports
from fabricdesign.model import LEAF, SPINE, Link
from fabricdesign.model.discovered import Interface
from fabricdesign.running.links import PortFinder
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, SwitchPort
from fabricdesign.running.subnets import covers


def is_addressed_at_both_ends(ports: PortFinder, link: Link) -> bool:
    """Tell whether a link's ends are in one subnet, as those of a cable in the wrong port are not."""
    a = ports.find(Interface(link.a_device, link.a_port))
    b = ports.find(Interface(link.b_device, link.b_port))
    if a is None or b is None:
        return False
    return any(covers(near.value, far.value) for near in _addresses(a) for far in _addresses(b))


def _addresses(end: SwitchPort) -> list[Value[str]]:
    """List the addresses of a port or its LAG, and of their subinterfaces."""
    name = end.port.parent or end.port.name
    ports = [port for port in end.switch.ports.values() if name in (port.name, port.parent)]
    return [address for port in ports for address in port.addresses]


def leaves_sharing_uplinks(network: RunningNetwork) -> set[str]:
    """Name the leaves of the MLAG pairs that divide the spines between them, and reach the rest by their peer link."""
    domains: dict[str, list[RunningSwitch]] = defaultdict(list)
    for name, switch in network.switches.items():
        if switch.mlag and network.tiers.get(name) == LEAF:
            domains[switch.mlag.value].append(switch)
    sharing = set()
    for members in domains.values():
        names = {leaf.name for leaf in members}
        for leaf in members:
            for peer in names.intersection(network.neighbors[leaf.name]):
                if _divide_the_spines(network, leaf, network.switches[peer]):
                    sharing.add(leaf.name)
    return sharing


def _links_to_tier(network: RunningNetwork, name: str, tier: int) -> Counter[str]:
    return Counter(
        {other: count for other, count in network.neighbors[name].items() if network.tiers.get(other) == tier}
    )


def _divide_the_spines(network: RunningNetwork, leaf: RunningSwitch, peer: RunningSwitch) -> bool:
    uplinks = _links_to_tier(network, leaf.name, SPINE)
    peer_uplinks = _links_to_tier(network, peer.name, SPINE)
    both = uplinks + peer_uplinks
    if len(set(both.values())) != 1 or not 2 * len(uplinks) == 2 * len(peer_uplinks) == len(both):
        return False
    pod_leaves = {other for spine in both for other in _links_to_tier(network, spine, LEAF)}
    if any(not _links_to_tier(network, other, SPINE).keys() <= both.keys() for other in pod_leaves):
        return False
    return _has_every_configured_uplink(network, leaf) and _has_every_configured_uplink(network, peer)


def _has_every_configured_uplink(network: RunningNetwork, leaf: RunningSwitch) -> bool:
    """Tell whether all ports of a leaf's links, of their LAGs and of its underlay sessions are linked and in use."""
    linked = [port for port in leaf.ports.values() if network.far_end(leaf, port.name)]
    lags = {port.parent for port in linked if port.parent}
    members = [port for port in leaf.ports.values() if port.parent in lags and port.kind == "physical"]
    sessions = bgp_sessions(network).by_switch[leaf.name]
    peering = [one.port for one in sessions if one.port and one.port.kind == "physical" and one.vrf == DEFAULT_VRF]
    shut = shut_ports(network)
    for port in (*linked, *members, *peering):
        far = network.far_end(leaf, port.name)
        if far is None or (leaf.name, port.name) in shut or (far.switch.name, far.port.name) in shut:
            return False
    return True
