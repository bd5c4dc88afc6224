"""Rules on addresses that are used twice, or that do not meet across a link."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.link_settings import link_severity
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.sessions import bgp_sessions
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import Change, SetAddress, SetRouterId, SetVtepSource
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import AddressOwner, RunningLink, RunningNetwork, SwitchPort, is_shut
from fabricdesign.running.subnets import covers, far_address, host_of

_LINK_LOCAL = ("169.254.", "fe80:")
_HOST_LENGTHS = ("/32", "/128")


@config_rule("address-unique", Severity.ERROR)
def address_unique(context: ConfigContext) -> Iterator[Violation]:
    """An address is used twice, or a link's subnets differ.

    An address is used twice in one VRF of one fabric, or the two ends of a link are not in one subnet, as when cables
    are crossed. Anycast gateways and loopbacks, and what an MLAG pair shares, are not counted. It is a warning on VLAN
    and management interfaces, and where no link shows that the two switches are in one fabric.
    """
    yield from merged(address_faults(context.network))


@lru_cache(maxsize=1)
def address_faults(network: RunningNetwork) -> tuple[SwitchFault, ...]:
    """Find the wrong addresses. The rules on BGP ask too, so as not to report what follows from them."""
    faults = [fault for link in network.links for fault in _unmet(network, link)]
    if network.lldp_neighbors:
        faults += [fault for link in network.links for fault in _against_lldp(network, link)]
    explained = {(fault.switch.name, fault.part) for fault in faults}
    fabrics = fabrics_of(network)
    for host, owners in network.owners.items():
        if len(owners) < 2 or host.startswith(_LINK_LOCAL):
            continue
        by_scope: dict[tuple[str, str], list[AddressOwner]] = defaultdict(list)
        for owner in owners:
            if not (owner.is_shared or is_shut(owner.port) or (owner.switch.name, owner.port.name) in explained):
                by_scope[fabrics[owner.switch.name], owner.port.vrf].append(owner)
        for (fabric, _), rivals in by_scope.items():
            if len(rivals) > 1:
                faults += _duplicates(network, host, rivals, fabric != UNLINKED)
    return tuple(faults)


def _unmet(network: RunningNetwork, link: RunningLink) -> Iterator[SwitchFault]:
    for a in link.a.port.addresses:
        far = far_address(a.value)
        length = a.value.partition("/")[2]
        if any(b.value == f"{far}/{length}" for b in link.b.port.addresses):
            continue
        a_family = [one for one in link.a.port.addresses if (":" in one.value) == (":" in a.value)]
        b_family = [one for one in link.b.port.addresses if (":" in one.value) == (":" in a.value)]
        if len(a_family) != 1 or len(b_family) != 1 or is_shut(link.a.port) or is_shut(link.b.port):
            continue
        b = b_family[0]
        # Unnumbered ports borrow their loopbacks' addresses.
        if a.value.endswith(_HOST_LENGTHS) and b.value.endswith(_HOST_LENGTHS):
            continue
        can_talk = covers(a.value, b.value) and covers(b.value, a.value) and host_of(a.value) != host_of(b.value)
        if not can_talk or not b.value.endswith(f"/{length}"):
            yield _crossed_cable(network, link, a, b) or _subnet_fault(network, link, a, b, can_talk)


def _peer_by_address(network: RunningNetwork, end: SwitchPort, address: Value[str]) -> SwitchPort | None:
    """Find the one port of another switch that has the other address of a point-to-point subnet."""
    owners = network.owners.get(far_address(address.value) or "", ())
    if len(owners) != 1 or len(network.owners.get(host_of(address.value), ())) != 1 or owners[0].switch is end.switch:
        return None
    return SwitchPort(owners[0].switch, owners[0].port)


def _crossed_cable(network: RunningNetwork, link: RunningLink, a: Value[str], b: Value[str]) -> SwitchFault | None:
    """Blame the cable where the addresses at both its ends are paired with other ports."""
    a_peer = _peer_by_address(network, link.a, a)
    b_peer = _peer_by_address(network, link.b, b)
    if link.basis != "cables" or not a_peer or not b_peer or host_of(a.value) == far_address(b.value):
        return None
    # Two cables that are swapped at one switch are one mistake there.
    if b_peer.switch is link.a.switch:
        return _cable_fault(link.a, a, a_peer, str(link.b))
    return _cable_fault(link.b, b, b_peer, str(link.a))


def _against_lldp(network: RunningNetwork, link: RunningLink) -> Iterator[SwitchFault]:
    """Find the ends of a link by addresses at which LLDP shows another switch, without naming that one's port."""
    for near, far in ((link.a, link.b), (link.b, link.a)):
        heard = network.lldp_neighbors.get((near.switch.name, near.port.name))
        if link.basis == "addresses" and heard and heard != far.switch.name:
            yield _cable_fault(near, next(iter(near.port.addresses), None), far, heard)


def _cable_fault(end: SwitchPort, address: Value[str] | None, peer: SwitchPort, cabled_to: str) -> SwitchFault:
    return SwitchFault(
        switch=end.switch,
        place=address.place if address else end.port.place,
        cause=(end.switch.name, "crossed"),
        message=f"is cabled to {cabled_to}, but its address pairs it with {peer}, so the cables may be crossed",
        fix=f"cable {end.port.name} to {peer}, or change the addresses to match the cabling",
        severity=Severity.ERROR,
        part=end.port.name,
    )


def _next_hops(switch: RunningSwitch) -> set[str]:
    peers = {neighbor.address for router in switch.routing.bgp.values() for neighbor in router.neighbors}
    return peers | {route.next_hop for route in switch.routing.static_routes}


def _trust(network: RunningNetwork, end: SwitchPort, address: Value[str], far: SwitchPort) -> tuple[int, ...]:
    """Rank an end's address by whether both switches use it, and by how usual its prefix length is on them."""
    ports = [*end.switch.ports.values(), *far.switch.ports.values()]
    lengths = Counter(one.value.partition("/")[2] for port in ports for one in port.addresses)
    return (
        host_of(address.value) in _next_hops(far.switch),
        far_address(address.value) in _next_hops(end.switch),
        -len(network.owners[host_of(address.value)]),
        lengths[address.value.partition("/")[2]],
    )


def _subnet_fault(
    network: RunningNetwork, link: RunningLink, a: Value[str], b: Value[str], can_talk: bool
) -> SwitchFault:
    a_trust = _trust(network, link.a, a, link.b)
    b_trust = _trust(network, link.b, b, link.a)
    if host_of(a.value) == host_of(b.value):
        # The end that has taken its neighbor's address peers with itself.
        a_trust = a_trust[1:]
        b_trust = b_trust[1:]
    wrong, has = (link.a, a) if a_trust <= b_trust else (link.b, b)
    right, other = (link.b, b) if a_trust <= b_trust else (link.a, a)
    host = host_of(has.value) if can_talk else far_address(other.value)
    wanted = f"{host}/{other.value.partition('/')[2]}"
    harm = "their prefix lengths differ" if can_talk else "they can't reach each other"
    return SwitchFault(
        switch=wrong.switch,
        place=has.place,
        cause=(wrong.switch.name, "subnet"),
        message=f"has {has.value}, but its neighbor {right} has {other.value} at {other.place}, so {harm}",
        fix=f"use {wanted}" if host else f"use a free address in the subnet of {other.value}",
        severity=link_severity(link, not can_talk),
        part=wrong.port.name,
        changes=(SetAddress(port=wrong.port.name, address=wanted, replaces=has.value),) if host else (),
        or_else=right.switch.name if a_trust == b_trust else "",
    )


def _router_id(switch: RunningSwitch) -> Value[str] | None:
    router = switch.routing.bgp.get(DEFAULT_VRF)
    return router.router_id if router else None


def _is_identity(owner: AddressOwner, host: str) -> bool:
    """Tell whether a loopback's address stands for its switch alone: it is the router id, or the only such address."""
    if owner.port.vrf != DEFAULT_VRF:
        return False
    router_id = _router_id(owner.switch)
    if router_id and router_id.value == host:
        return True
    loopbacks = [port for port in owner.switch.ports.values() if port.kind == "loopback" and port.vrf == DEFAULT_VRF]
    return sum((":" in one.value) == (":" in host) for port in loopbacks for one in port.addresses) == 1


def _may_share(a: AddressOwner, b: AddressOwner, host: str) -> bool:
    kinds = {a.port.kind, b.port.kind}
    if a.switch is b.switch:
        # An unnumbered port borrows its loopback's address.
        return "loopback" in kinds or a.address.value.endswith(_HOST_LENGTHS)
    if any(one.port.kind != "loopback" and one.address.value.endswith(_HOST_LENGTHS) for one in (a, b)):
        return True
    if kinds == {"loopback"}:
        if _is_identity(a, host) or _is_identity(b, host):
            return False
        sources = [one.switch.routing.vtep_source for one in (a, b)]
        domains = {one.switch.mlag.value for one in (a, b) if one.switch.mlag}
        return len(domains) < 2 or not all(source and source.value == host for source in sources)
    if kinds == {"vlan"}:
        is_peer_link = a.switch.mlag and b.switch.mlag and far_address(a.address.value)
        if is_peer_link:
            return not _are_paired(a.switch, b.switch)
        return bool(a.switch.routing.vtep_source and b.switch.routing.vtep_source and not a.port.shared_addresses)
    return False


def _are_paired(a: RunningSwitch, b: RunningSwitch) -> bool:
    """Tell whether two switches are one MLAG pair. Many pairs may use one domain's name, but each has its own AS."""
    asns = [router.asn.value for one in (a, b) if (router := one.routing.bgp.get(DEFAULT_VRF)) and router.asn]
    return bool(a.mlag and b.mlag and a.mlag.value == b.mlag.value and len(asns) == 2 and asns[0] == asns[1])


def _claim(network: RunningNetwork, owner: AddressOwner, host: str) -> tuple[bool, ...]:
    """Rank an interface's right to an address by what else expects it there."""
    router_id = _router_id(owner.switch)
    sessions = bgp_sessions(network).by_switch[owner.switch.name]
    return (
        any(one.source == host and one.answer and one.answer.expects(one.asn) for one in sessions),
        router_id is not None and router_id.value == host,
        network.far_end(owner.switch, owner.port.name) is not None,
    )


def _duplicates(
    network: RunningNetwork, host: str, rivals: Sequence[AddressOwner], is_one_fabric: bool
) -> Iterator[SwitchFault]:
    kinds = {owner.port.kind for owner in rivals}
    # Virtual switches all have one management address, each behind its own NAT.
    if kinds == {"management"} and len(rivals) > 2:
        return
    if all(_may_share(rivals[0], owner, host) for owner in rivals[1:]):
        return
    claims = [_claim(network, owner, host) for owner in rivals]
    keeper = rivals[claims.index(max(claims))]
    is_certain = is_one_fabric and kinds.isdisjoint(("vlan", "management"))
    for owner, claim in zip(rivals, claims, strict=True):
        if owner is keeper or _may_share(keeper, owner, host):
            continue
        is_tie = claim == max(claims) and owner.switch is not keeper.switch
        yield SwitchFault(
            switch=owner.switch,
            place=owner.address.place,
            cause=(owner.switch.name, keeper.switch.name) if len(rivals) == 2 else host,
            message=f"has {host}, which {keeper.switch.name}:{keeper.port.name} has too at {keeper.address.place}",
            fix="give it an address of its own",
            severity=Severity.ERROR if is_certain else Severity.WARNING,
            part=owner.port.name,
            changes=_back_to_router_id(network, owner),
            or_else=keeper.switch.name if is_tie else "",
        )


def _back_to_router_id(network: RunningNetwork, owner: AddressOwner) -> tuple[SetAddress, ...]:
    """Give a loopback its switch's router id, if no interface has that address."""
    router_id = _router_id(owner.switch)
    is_loopback = owner.port.kind == "loopback" and owner.address.value.endswith("/32")
    if not is_loopback or router_id is None or router_id.value in network.owners:
        return ()
    return (SetAddress(port=owner.port.name, address=f"{router_id.value}/32", replaces=owner.address.value),)


@config_rule("vtep-source", Severity.ERROR)
def vtep_source(context: ConfigContext) -> Iterator[Violation]:
    """No interface has the switch's VXLAN source address.

    A switch sends VXLAN from an address that none of its interfaces has, so no traffic comes back to it.
    """
    network = context.network
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    faults = []
    for name, switch in network.switches.items():
        source = switch.routing.vtep_source
        # An MLAG pair's shared address need not be on an interface, and FRR's file need not hold addresses.
        if source is None or switch.mlag or not switch.is_whole or switch.dialect == "frr" or name in misaddressed:
            continue
        if any(owner.switch is switch for owner in network.owners.get(source.value, ())):
            continue
        # A loopback that sessions speak from too is reported with them.
        if any(session.source == source.value for session in bgp_sessions(network).by_switch[name]):
            continue
        message = f"sends VXLAN from {source.value}, which none of its interfaces has"
        loopbacks = [port for port in switch.ports.values() if port.kind == "loopback" and port.vrf == DEFAULT_VRF]
        if held := [(port.name, address) for port in loopbacks for address in port.addresses]:
            port_name, address = held[0]
            message += f"; {port_name} has {address.value} at {address.place}"
        fix = "make the tunnels' source and the loopback's address agree"
        changes = _vtep_changes(switch, source.value, held)
        faults.append(SwitchFault(switch, source.place, None, message, fix, Severity.ERROR, changes=changes))
    yield from merged(faults)


def _vtep_changes(switch: RunningSwitch, source: str, held: Sequence[tuple[str, Value[str]]]) -> tuple[Change, ...]:
    """Change the tunnels' source or the one loopback address, whichever the router id speaks against."""
    router_id = _router_id(switch)
    ipv4 = [(port_name, address.value) for port_name, address in held if address.value.endswith("/32")]
    if router_id is None or len(ipv4) != 1:
        return ()
    port_name, address = ipv4[0]
    if router_id.value == source:
        return (SetAddress(port=port_name, address=f"{source}/32", replaces=address),)
    return (SetVtepSource(address=router_id.value),) if router_id.value == host_of(address) else ()


@config_rule("router-id-unique", Severity.ERROR)
def router_id_unique(context: ConfigContext) -> Iterator[Violation]:
    """Two switches of one fabric have the same BGP router id. It is an error where they peer, or both make EVPN's route
    distinguishers of it, and otherwise a warning."""
    network = context.network
    fabrics = fabrics_of(network)
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    holders: dict[tuple[str, str], list[tuple[RunningSwitch, Value[str]]]] = defaultdict(list)
    for name, switch in network.switches.items():
        if name not in misaddressed and (router_id := _router_id(switch)):
            holders[fabrics[name], router_id.value].append((switch, router_id))
    taken = {host for _, host in holders}
    faults = []
    for (fabric, host), rivals in holders.items():
        owners = {owner.switch.name for owner in network.owners.get(host, ())}
        keeper, kept = max(rivals, key=lambda rival: rival[0].name in owners)
        for switch, router_id in rivals:
            if switch is keeper:
                continue
            do_peer = keeper.name in network.neighbors[switch.name]
            is_certain = fabric != UNLINKED and (do_peer or bool(switch.routing.evpn and keeper.routing.evpn))
            fault = SwitchFault(
                switch=switch,
                place=router_id.place,
                cause=host,
                message=f"has router id {host}{default_mark(router_id)}, which {keeper.name} has too at {kept.place}",
                fix="use the address of its own loopback",
                severity=Severity.ERROR if is_certain else Severity.WARNING,
                changes=_router_id_changes(network, switch, host, taken),
                or_else=keeper.name if (switch.name in owners) == (keeper.name in owners) else "",
            )
            faults.append(fault)
    yield from merged(faults)


def _router_id_changes(
    network: RunningNetwork, switch: RunningSwitch, shared: str, taken: Container[str]
) -> tuple[Change, ...]:
    """Put a loopback address that is the switch's alone on each line that states the shared router id."""
    loopbacks = [port for port in switch.ports.values() if port.kind == "loopback" and port.vrf == DEFAULT_VRF]
    hosts = [host_of(one.value) for port in loopbacks for one in port.addresses if ":" not in one.value]
    for host in hosts:
        if host in taken or host.startswith("127.") or any(one.switch is not switch for one in network.owners[host]):
            continue
        vrf_by_line: dict[Value[str], str] = {}
        for vrf, router in sorted(switch.routing.bgp.items()):
            if router.router_id and router.router_id.value == shared:
                vrf_by_line.setdefault(router.router_id, vrf)
        return tuple(SetRouterId(vrf=vrf, router_id=host) for vrf in vrf_by_line.values())
    return ()
