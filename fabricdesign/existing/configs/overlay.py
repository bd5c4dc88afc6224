"""Rules on what cuts a switch off from the overlay: its sessions between loopbacks, and its end of the tunnels.

The options of sessions from a listen range other than `local-as`, `route-reflector-client`, and NX-OS's EVPN next hops
are not judged.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Address, ip_address, ip_interface

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.addresses import address_faults
from fabricdesign.existing.configs.mlag import vtep_faults
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions, listens_for
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import AnnounceNetwork, EnablePort, SetAddress, SetUdpPort
from fabricdesign.running.model.routing import DEFAULT_VRF, VXLAN_UDP_PORT, BgpNeighbor
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import AddressOwner, RunningNetwork, is_drained
from fabricdesign.running.subnets import covers


def _has_evpn(neighbor: BgpNeighbor) -> bool:
    return neighbor.families is not None and "evpn" in neighbor.families.value


@config_rule("evpn-communities", Severity.ERROR)
def evpn_communities(context: ConfigContext) -> Iterator[Violation]:
    """An EVPN session sends no extended communities.

    An EVPN session sends no extended communities, so its routes lose their route targets and no switch imports them. A
    session from a listen range is not judged.
    """
    found = {}
    for session in bgp_sessions(context.network):
        sends = session.neighbor.sends_extended_communities
        if sends is None or sends.value or session.is_shut or not _has_evpn(session.neighbor):
            continue
        if session.answer is None or _has_evpn(session.answer.neighbor):
            found[session] = sends
    fixes = SessionFixes(context.network, "send-community", found)
    faults = []
    for session, sends in found.items():
        message = f"sends no extended communities{default_mark(sends)}, so its EVPN routes lose their route targets"
        far_sends = session.answer.neighbor.sends_extended_communities if session.answer else None
        if session.answer and far_sends and far_sends.value:
            message += f"; {session.answer.switch.name} sends them at {far_sends.place}"
        changes = fixes.setting(session)
        faults.append(
            SwitchFault(session.switch, sends.place, None, message, "send them", Severity.ERROR, session.name, changes)
        )
    yield from merged(faults)


@config_rule("bgp-multihop", Severity.ERROR)
def bgp_multihop(context: ConfigContext) -> Iterator[Violation]:
    """An eBGP session to a loopback is not multihop.

    An eBGP session to a loopback is limited to neighbors on the switch's own subnets, so it never comes up. How many
    hops a multihop session allows is not judged.
    """
    found = {}
    for session in bgp_sessions(context.network):
        is_multihop = session.neighbor.is_multihop
        if is_multihop and not is_multihop.value and _is_external_to_loopback(session):
            found[session] = is_multihop
    fixes = SessionFixes(context.network, "multihop", found)
    faults = []
    for session, is_multihop in found.items():
        message = f"is eBGP to a loopback, but is not multihop{default_mark(is_multihop)}, so it never comes up"
        far_multihop = session.answer.neighbor.is_multihop if session.answer else None
        if session.answer and far_multihop and far_multihop.value:
            message += f"; {session.answer.switch.name} is multihop at {far_multihop.place}"
        fix = "make it multihop"
        changes = fixes.setting(session)
        faults.append(
            SwitchFault(session.switch, is_multihop.place, None, message, fix, Severity.ERROR, session.name, changes)
        )
    yield from merged(faults)


def _is_external_to_loopback(session: Session) -> bool:
    if session.port or session.neighbor.port or session.is_shut or session.expects(session.asn):
        return False
    if session.far:
        # A session that seems external only by a wrong AS is reported for that.
        is_expected = session.answer is None or session.expects(session.answer.asn)
        is_accepted = session.answer is None or session.answer.expects(session.asn)
        return session.far.port.kind == "loopback" and is_expected and is_accepted
    # FRR's file need not hold the links' addresses.
    source = session.neighbor.update_source
    port = session.switch.ports.get(source.value) if source and session.switch.dialect != "frr" else None
    return port is not None and port.kind == "loopback" and _has_evpn(session.neighbor)


@config_rule("loopback-unreachable", Severity.ERROR)
def loopback_unreachable(context: ConfigContext) -> Iterator[Violation]:
    """A loopback is shut down, or is not announced.

    The loopback of a switch's tunnels, or of its BGP sessions, is shut down; or BGP does not announce it, and no IGP or
    static route may. Route maps and prefix lists are not evaluated.
    """
    network = context.network
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    misaddressed |= {name for fault in vtep_faults(network) for name in (fault.switch.name, fault.or_else)}
    faults: list[SwitchFault] = []
    for name, switch in network.switches.items():
        if name not in misaddressed and not is_drained(switch):
            faults += _unreachable(network, switch)
    yield from merged(faults)


def _needed_loopbacks(network: RunningNetwork, switch: RunningSwitch) -> dict[str, str]:
    """Say what depends on each address of a switch's loopbacks."""
    harms = {}
    disputed = set()
    for session in bgp_sessions(network).by_switch[switch.name]:
        far = session.far
        if session.port or session.vrf or far is None or session.is_shut or not session.source:
            continue
        router = far.switch.routing.bgp.get(DEFAULT_VRF)
        if session.answer or (router and listens_for(router, session)):
            harms[session.source] = f"its session with {far.switch.name} stays down"
        else:
            disputed.add(session.source)
    for source in filter(None, (switch.routing.vtep_source, switch.routing.mlag_vtep)):
        harms.setdefault(source.value, "no VXLAN traffic reaches it")
    return {host: harm for host, harm in harms.items() if host not in disputed}


def _loopback_owner(network: RunningNetwork, switch: RunningSwitch, host: str) -> AddressOwner | None:
    owners = (owner for owner in network.owners.get(host, ()) if owner.switch is switch)
    return next((owner for owner in owners if owner.port.kind == "loopback" and owner.port.vrf == DEFAULT_VRF), None)


def _unreachable(network: RunningNetwork, switch: RunningSwitch) -> Iterator[SwitchFault]:
    router = switch.routing.bgp.get(DEFAULT_VRF)
    for host, harm in _needed_loopbacks(network, switch).items():
        owner = _loopback_owner(network, switch, host)
        if owner is None:
            continue
        port = owner.port
        if port.enabled and not port.enabled.value:
            change = EnablePort(port=port.name)
            message = f"is shut down, so {harm}"
            yield SwitchFault(
                switch, port.enabled.place, "shut", message, "enable it", Severity.ERROR, port.name, (change,)
            )
        elif router and not _may_be_routed(network, switch, host):
            # A switch of an MLAG pair has an address of its own there too, and its routes may name either.
            addresses = [ip_interface(address.value) for address in (*port.addresses, *port.shared_addresses)]
            alike = [address for address in addresses if address.version == ip_address(host).version]
            silent = [address for address in alike if not _may_be_routed(network, switch, str(address.ip))]
            changes = tuple(AnnounceNetwork(vrf=DEFAULT_VRF, prefix=str(address.network)) for address in silent)
            message = f"BGP does not announce {' or '.join(str(address.ip) for address in silent)}, so {harm}"
            yield SwitchFault(
                switch, router.place, "silent", message, "announce the loopback", Severity.ERROR, port.name, changes
            )


def _may_be_routed(network: RunningNetwork, switch: RunningSwitch, host: str) -> bool:
    router = switch.routing.bgp[DEFAULT_VRF]
    redistributes = router.redistributes_connected
    if not switch.is_whole or switch.routing.runs_igp or redistributes is None or redistributes.value:
        return True
    if any(covers(prefix.value, host) for prefix in router.networks):
        return True
    # A mistyped `network` is reported as that.
    if any(slip.kind == "bad-prefix" for slip in switch.slips):
        return True
    if not any(session.port for session in bgp_sessions(network).by_switch[switch.name]):
        return True
    for other in (switch, *(network.switches[name] for name in network.neighbors[switch.name])):
        for route in other.routing.static_routes:
            if route.vrf != DEFAULT_VRF or not covers(route.prefix, host):
                continue
            # Most default routes lead to a management network.
            leads_here = any(owner.switch is switch for owner in network.owners.get(route.next_hop, ()))
            if leads_here or not route.prefix.endswith("/0"):
                return True
    return False


@config_rule("vxlan-port", Severity.ERROR)
def vxlan_port(context: ConfigContext) -> Iterator[Violation]:
    """A switch uses another UDP port for VXLAN.

    A switch uses another UDP port for VXLAN than the others of its fabric. Junos's and SONiC's are unknown.
    """
    network = context.network
    fabrics = fabrics_of(network)
    pools: dict[str, dict[RunningSwitch, Value[int]]] = defaultdict(dict)
    for name, switch in network.switches.items():
        if switch.routing.vxlan_udp_port:
            pools[fabrics[name]][switch] = switch.routing.vxlan_udp_port
    faults = []
    for fabric, udp_ports in pools.items():
        counts = Counter(udp_port.value for udp_port in udp_ports.values())
        peer, usual = max(udp_ports.items(), key=lambda item: (counts[item[1].value], item[1].value == VXLAN_UDP_PORT))
        for switch, udp_port in udp_ports.items():
            if udp_port.value == usual.value:
                continue
            message = f"uses UDP port {udp_port.value}{default_mark(udp_port)} for VXLAN, but {peer.name} uses "
            message += f"{usual.value} at {usual.place}, so neither takes the other's packets"
            fix = f"use port {usual.value}"
            severity = Severity.WARNING if fabric == UNLINKED else Severity.ERROR
            changes = (SetUdpPort(udp_port=usual.value),)
            is_tie = counts[udp_port.value] == counts[usual.value] and usual.value != VXLAN_UDP_PORT
            fault = SwitchFault(switch, udp_port.place, udp_port.value, message, fix, severity, changes=changes)
            faults.append(fault._replace(or_else=peer.name if is_tie else ""))
    yield from merged(faults)


@config_rule("vtep-unique", Severity.ERROR)
def vtep_unique(context: ConfigContext) -> Iterator[Violation]:
    """Two unpaired switches send VXLAN from one address.

    Two switches of a fabric send VXLAN from one address, and are no MLAG or vPC pair and no anycast gateways. It is a
    warning on FRR, whose config can't show a pair, and where no link shows that they are in one fabric.
    """
    network = context.network
    fabrics = fabrics_of(network)
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    pools: dict[str, dict[str, list[AddressOwner]]] = defaultdict(lambda: defaultdict(list))
    for name, switch in network.switches.items():
        source = switch.routing.vtep_source
        owner = _loopback_owner(network, switch, source.value) if source and switch.is_whole else None
        if source and owner and name not in misaddressed:
            pools[fabrics[name]][source.value].append(owner)
    yield from merged(fault for fabric, pool in pools.items() for fault in _shared_vteps(network, fabric, pool))


def _router_id(switch: RunningSwitch) -> int | None:
    router = switch.routing.bgp.get(DEFAULT_VRF)
    return int(ip_address(router.router_id.value)) if router and router.router_id else None


def _offset(owner: AddressOwner) -> int | None:
    """Give a VTEP address's distance from the router id, which most plans keep the same on all switches."""
    router_id = _router_id(owner.switch)
    return None if router_id is None else int(ip_interface(owner.address.value).ip) - router_id


def _are_one_vtep(a: AddressOwner, b: AddressOwner) -> bool:
    if a.switch.mlag and b.switch.mlag:
        return a.switch.mlag.value == b.switch.mlag.value
    return a.is_shared and b.is_shared and not (a.switch.mlag or b.switch.mlag)


def _shared_vteps(
    network: RunningNetwork, fabric: str, pool: Mapping[str, Sequence[AddressOwner]]
) -> Iterator[SwitchFault]:
    if all(len(owners) == 1 for owners in pool.values()):
        return
    offsets = Counter(_offset(owner) for owners in pool.values() for owner in owners)
    usual_offset, users = offsets.most_common(1)[0]
    for host, owners in pool.items():
        claims = [(owner.is_shared, offsets[_offset(owner)]) for owner in owners]
        keeper = owners[claims.index(max(claims))]
        for owner, claim in zip(owners, claims, strict=True):
            if owner is keeper or _are_one_vtep(owner, keeper):
                continue
            is_certain = fabric != UNLINKED and owner.switch.dialect != "frr"
            is_tie = claim == max(claims)
            planned = "" if is_tie or users < 2 else _planned_address(network, owner, usual_offset)
            message = f"sends VXLAN from {host}, as {keeper.switch.name} does at {keeper.address.place}, "
            message += "but they are no MLAG pair, so each gets traffic for the other's hosts"
            change = SetAddress(port=owner.port.name, address=planned, replaces=owner.address.value)
            yield SwitchFault(
                switch=owner.switch,
                place=owner.address.place,
                cause=host,
                message=message,
                fix=f"use {planned}, which follows the others' plan" if planned else "give it an address of its own",
                severity=Severity.ERROR if is_certain else Severity.WARNING,
                part=owner.port.name,
                changes=(change,) if planned else (),
                or_else=keeper.switch.name if is_tie else "",
            )


def _planned_address(network: RunningNetwork, owner: AddressOwner, offset: int | None) -> str:
    router_id = _router_id(owner.switch)
    if router_id is None or offset is None or owner.is_shared or not owner.address.value.endswith("/32"):
        return ""
    if not 0 < router_id + offset < 2**32:
        return ""
    host = str(IPv4Address(router_id + offset))
    return "" if host in network.owners else f"{host}/32"
