"""Rules on what BGP leaves out on one link or one leaf, and covers on the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from ipaddress import ip_interface
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.addresses import address_faults
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.existing.configs.switch_faults import SwitchFault, fabrics_of, merged
from fabricdesign.model import LEAF, Severity
from fabricdesign.running.model.changes import AddNeighbor, AnnounceNetwork
from fabricdesign.running.model.routing import BgpRouter
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place
from fabricdesign.running.network import RunningNetwork, SwitchPort, is_drained, is_shut
from fabricdesign.running.subnets import covers, host_of
from fabricdesign.units import counted


@config_rule("link-without-bgp", Severity.WARNING)
def link_without_bgp(context: ConfigContext) -> Iterator[Violation]:
    """A routed link between switches has no BGP session.

    A routed link between two switches has no BGP session at either end, while most links between those tiers have one,
    so it carries nothing. A link that an IGP or a static route may use is not judged.
    """
    network = context.network
    fabrics = fabrics_of(network)
    on_ports = {(one.switch, one.port.name): one for one in bgp_sessions(network) if one.port}
    served: dict[Hashable, list[Session]] = defaultdict(list)
    bare: dict[Hashable, dict[tuple[str, str], tuple[SwitchPort, SwitchPort]]] = defaultdict(dict)
    for link in network.links:
        is_a_above = network.tiers.get(link.a.switch.name, 0) > network.tiers.get(link.b.switch.name, 0)
        near = _routed_end(link.b if is_a_above else link.a)
        far = _routed_end(link.a if is_a_above else link.b)
        tiers = (network.tiers.get(near.switch.name), network.tiers.get(far.switch.name))
        pool = (fabrics[near.switch.name], tiers, bool(near.port.addresses))
        if session := on_ports.get((near.switch, near.port.name)) or on_ports.get((far.switch, far.port.name)):
            served[pool].append(session)
        elif _needs_session(near) and _needs_session(far) and bool(near.port.addresses) == bool(far.port.addresses):
            bare[pool][near.switch.name, near.port.name] = (near, far)
    misaddressed = {fault.switch.name for fault in address_faults(network)} if bare else set()
    yield from merged(
        _bare_link(near, far, served[pool])
        for pool, links in bare.items()
        if len(served[pool]) >= len(links)
        for near, far in links.values()
        if misaddressed.isdisjoint((near.switch.name, far.switch.name))
    )


def _routed_end(end: SwitchPort) -> SwitchPort:
    """Give the LAG in place of its member."""
    lag = end.switch.ports.get(end.port.parent) if end.port.kind == "physical" else None
    return SwitchPort(end.switch, lag) if lag else end


def _relies_on_bgp(switch: RunningSwitch) -> bool:
    return switch.is_whole and not switch.routing.runs_igp and not is_drained(switch)


def _needs_session(end: SwitchPort) -> bool:
    switch, port = end
    if port.is_bridged or is_shut(port) or port.vrf not in switch.routing.bgp or not _relies_on_bgp(switch):
        return False
    if any("neighbor" in line.keywords for line in switch.unread):
        return False
    if any(other.kind == "subinterface" and other.parent == port.name for other in switch.ports.values()):
        return False
    hops = [route.next_hop for route in switch.routing.static_routes]
    return port.name not in hops and not any(covers(own.value, hop) for own in port.addresses for hop in hops)


def _bare_link(near: SwitchPort, far: SwitchPort, others: Sequence[Session]) -> SwitchFault:
    like = next((one for one in others if one.switch is near.switch and one.vrf == near.port.vrf), None)
    example = like or others[0]
    message = f"has no BGP session at either end of its link to {far} at {far.port.place}, unlike "
    message += f"{counted(len(others), 'other link')}; {example.switch.name} has one at {example.neighbor.place}"
    fix = f"add a neighbor here and on {far.switch.name}, or shut the link"
    changes = []
    asn = far.switch.routing.bgp[far.port.vrf].asn
    if like and asn and len(far.port.addresses) <= 1:
        address = host_of(far.port.addresses[0].value) if far.port.addresses else ""
        port = "" if address else near.port.name
        changes.append(AddNeighbor(vrf=like.vrf, address=address, port=port, remote_as=asn.value, like=like.neighbor))
        fix += f"; the lines are for {near.switch.name}"
    cause = near.switch.name
    return SwitchFault(near.switch, near.port.place, cause, message, fix, Severity.WARNING, near.port.name, (*changes,))


class _Leaf(NamedTuple):
    """A leaf's BGP in one VRF, with its addresses toward hosts there."""

    switch: RunningSwitch
    vrf: str
    router: BgpRouter
    addresses: Sequence[str]


@config_rule("hosts-not-announced", Severity.WARNING)
def hosts_not_announced(context: ConfigContext) -> Iterator[Violation]:
    """A leaf announces none of its hosts' subnets.

    A leaf announces none of its hosts' subnets in a VRF, by `network`, an aggregate, redistribution or an export
    policy, while most leaves of its fabric announce theirs. Route maps and prefix lists are not evaluated.
    """
    network = context.network
    fabrics = fabrics_of(network)
    announcing: dict[Hashable, list[tuple[_Leaf, Place]]] = defaultdict(list)
    silent: dict[Hashable, list[_Leaf]] = defaultdict(list)
    for leaf in _leaves(network):
        pool = (fabrics[leaf.switch.name], leaf.vrf)
        if place := _announcement(leaf):
            announcing[pool].append((leaf, place))
        elif leaf.router.redistributes_connected and not _may_be_reached(network, leaf):
            silent[pool].append(leaf)
    faults = []
    for key, leaves in silent.items():
        if len(announcing[key]) < len(leaves):
            continue
        peer, place = announcing[key][0]
        for leaf in leaves:
            message = f"announces none of its hosts' subnets, such as {ip_interface(leaf.addresses[0]).network}, "
            message += (
                f"unlike {counted(len(announcing[key]), 'peer')}; {peer.switch.name} announces its own at {place}"
            )
            fix = f"announce them, as {peer.switch.name} does"
            subnets = dict.fromkeys(str(ip_interface(address).network) for address in leaf.addresses)
            changes = tuple(AnnounceNetwork(vrf=leaf.vrf, prefix=subnet) for subnet in subnets)
            part = f"VRF {leaf.vrf}" if leaf.vrf else ""
            faults.append(
                SwitchFault(leaf.switch, leaf.router.place, "silent", message, fix, Severity.WARNING, part, changes)
            )
    yield from merged(faults)


def _leaves(network: RunningNetwork) -> Iterator[_Leaf]:
    for name, ports in host_ports(network).items():
        switch = network.switches[name]
        if network.tiers.get(name) != LEAF or not _relies_on_bgp(switch):
            continue
        addresses: dict[str, list[str]] = defaultdict(list)
        for port in ports:
            # A gateway that several leaves share may be announced by any of them.
            if not port.shared_addresses:
                addresses[port.vrf] += [address.value for address in port.addresses]
        for vrf, router in switch.routing.bgp.items():
            if addresses[vrf]:
                yield _Leaf(switch, vrf, router, addresses[vrf])


def _announcement(leaf: _Leaf) -> Place | None:
    """Find a line that announces some of a leaf's hosts."""
    redistributes = leaf.router.redistributes_connected
    if redistributes and redistributes.value:
        return redistributes.place
    for address in leaf.addresses:
        for prefix in leaf.router.networks:
            if covers(prefix.value, host_of(address)):
                return prefix.place
    return None


def _may_be_reached(network: RunningNetwork, leaf: _Leaf) -> bool:
    """Tell whether the leaf or a neighbor has a static route to its hosts, other than a default route."""
    switches = [leaf.switch, *(network.switches[name] for name in network.neighbors[leaf.switch.name])]
    prefixes = {route.prefix for switch in switches for route in switch.routing.static_routes}
    return any(
        covers(one, host_of(address)) for one in prefixes if not one.endswith("/0") for address in leaf.addresses
    )
