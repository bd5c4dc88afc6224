"""The rule on a VLAN whose shared gateway is not the same on all of its switches."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from ipaddress import ip_interface

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.mlag_pairs import mlag_pairs
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, fabrics_of, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import JoinVrf, LeaveVrf, SetSharedAddress
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, SwitchPort, is_shut
from fabricdesign.running.subnets import host_of

_Peers = Mapping[RunningSwitch, RunningSwitch]


@config_rule("gateway-differs", Severity.ERROR)
def gateway_differs(context: ConfigContext) -> Iterator[Violation]:
    """An anycast gateway's address or VRF differs between switches.

    A VLAN's anycast or virtual gateway has another address, or is in another VRF, on one switch than on its MLAG peer
    or on the others with that VNI. It is a warning where several switches differ alike, and no fault where those have
    another subnet, as another site may.
    """
    network = context.network
    peers = {switch: peer for pair in mlag_pairs(network) for switch, peer in (pair, pair[::-1])}
    faults: list[SwitchFault] = []
    for gateways in _gateways_by_segment(network, peers):
        found = [*_odd_vrfs(gateways), *_odd_addresses(gateways, 4), *_odd_addresses(gateways, 6)]
        alike = Counter(fault.cause for fault in found)
        for fault in found:
            is_linked = fabrics_of(network)[fault.switch.name] != UNLINKED
            has_peer = any(peers.get(fault.switch) is one.switch for one in gateways)
            is_certain = alike[fault.cause] == 1 and (is_linked or has_peer)
            faults.append(fault if is_certain else fault._replace(severity=Severity.WARNING, changes=()))
    yield from merged(faults)


def _gateways_by_segment(network: RunningNetwork, peers: _Peers) -> list[list[SwitchPort]]:
    """Group the shared gateways by their VLAN's VNI, or else by their MLAG pair and name."""
    fabrics = fabrics_of(network)
    segments: dict[Hashable, list[SwitchPort]] = defaultdict(list)
    for name, switch in network.switches.items():
        vlans = [one for one in switch.routing.evpn if one.kind == "vlan"]
        vnis = {one.gateway or f"vlan{one.name}": one.vni.value for one in vlans if one.vni}
        for port in switch.ports.values():
            if port.kind != "vlan" or not port.shared_addresses or is_shut(port) or not switch.is_whole:
                continue
            if vni := vnis.get(port.name.lower()):
                segments[fabrics[name], vni].append(SwitchPort(switch, port))
            elif switch in peers:
                segments[min(name, peers[switch].name), port.name].append(SwitchPort(switch, port))
    return [gateways for gateways in segments.values() if len(gateways) > 1]


def _tenant(end: SwitchPort) -> Hashable:
    """Tell a gateway's VRF by its VNI, since its name is local."""
    vrfs = (one for one in end.switch.routing.evpn if one.kind == "vrf" and one.name == end.port.vrf)
    return next((one.vni.value for one in vrfs if one.vni), end.port.vrf)


def _has_vrf(switch: RunningSwitch, vrf: str) -> bool:
    if any(one.kind == "vrf" and one.name == vrf for one in switch.routing.evpn):
        return True
    return not vrf or vrf in switch.routing.bgp or any(port.vrf == vrf for port in switch.ports.values())


def _vrf_text(vrf: str) -> str:
    return f"VRF {vrf}" if vrf else "the default VRF"


def _odd_vrfs(gateways: Sequence[SwitchPort]) -> Iterator[SwitchFault]:
    counts = Counter(end.port.vrf for end in gateways)
    usual = max(gateways, key=lambda end: (counts[end.port.vrf], bool(end.port.vrf)))
    vrf = usual.port.vrf
    for end in gateways:
        switch, port = end
        if port.vrf == vrf or _tenant(end) == _tenant(usual):
            continue
        # Two names may stand for one tenant, unless a switch has both.
        if not (_has_vrf(switch, vrf) or _has_vrf(usual.switch, port.vrf)):
            continue
        change = JoinVrf(port=port.name, vrf=vrf) if vrf else LeaveVrf(port=port.name)
        message = f"is in {_vrf_text(port.vrf)}, but the same gateway {usual} is in {_vrf_text(vrf)} "
        message += f"at {usual.port.place}"
        yield SwitchFault(
            switch=switch,
            place=port.place,
            cause=(port.name, port.vrf),
            message=message,
            fix=f"move it to {_vrf_text(vrf)}",
            severity=Severity.ERROR,
            part=port.name,
            changes=(change,) if _has_vrf(switch, vrf) else (),
            or_else=usual.switch.name if port.vrf and counts[port.vrf] == counts[vrf] else "",
        )


def _shared(end: SwitchPort, version: int) -> dict[str, Value[str]]:
    addresses = [one for one in end.port.shared_addresses if (":" in one.value) == (version == 6)]
    return {host_of(one.value): one for one in addresses if not one.value.startswith("fe80:")}


def _odd_addresses(gateways: Sequence[SwitchPort], version: int) -> Iterator[SwitchFault]:
    known = [(end, shared) for end in gateways if (shared := _shared(end, version))]
    counts = Counter(host for _, shared in known for host in shared)
    if len(counts) < 2:
        return

    def support(entry: tuple[SwitchPort, Mapping[str, Value[str]]]) -> tuple[int, bool]:
        end, shared = entry
        subnets = [ip_interface(address.value).network for address in end.port.addresses]
        is_in_own_subnet = any(ip_interface(host).ip in subnet for host in shared for subnet in subnets)
        return max(counts[host] for host in shared), is_in_own_subnet

    best = max(known, key=support)
    usual, usual_shared = best
    # Junos has no word for an anycast address, so addresses that no two switches have may be each one's own.
    may_be_own = any(end.switch.dialect.startswith("junos") and not end.port.addresses for end, _ in known)
    if may_be_own and max(counts.values()) == 1:
        return
    wanted = usual_shared[max(usual_shared, key=counts.__getitem__)]
    for end, shared in known:
        if not shared.keys().isdisjoint(usual_shared):
            continue
        has = next(iter(shared.values()))
        # Another site may use the VNI for a subnet of its own.
        if counts[host_of(has.value)] > 1 and ip_interface(has.value).network != ip_interface(wanted.value).network:
            continue
        message = f"has gateway address {has.value}, but {usual} has {wanted.value} at {wanted.place}, "
        message += "so hosts that use one get no answer from the other"
        yield SwitchFault(
            switch=end.switch,
            place=has.place,
            cause=has.value,
            message=message,
            fix=f"use {wanted.value}",
            severity=Severity.ERROR,
            part=end.port.name,
            changes=(SetSharedAddress(port=end.port.name, address=wanted.value, replaces=has.value),),
            or_else=usual.switch.name if support((end, shared)) == support(best) else "",
        )
