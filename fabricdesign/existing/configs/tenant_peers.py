"""Rules on the one switch that carries a tenant otherwise than its peers do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.peers import rank_of
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.existing.configs.stray_ports import Stray, stray_ports
from fabricdesign.existing.configs.switch_faults import SwitchFault, fabrics_of, has_feature_off, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import ExportHosts, ExportToEvpn, JoinVrf, SetVni
from fabricdesign.running.model.routing import DEFAULT_VRF, EvpnInstance, Family
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.network import RunningNetwork
from fabricdesign.units import counted

_EXPORTED_FAMILIES: dict[Family, str] = {"ipv4": "IPv4", "ipv6": "IPv6"}


class _Export(NamedTuple):
    """What one switch sends into EVPN from a VRF."""

    switch: RunningSwitch
    families: Value[frozenset[Family]]


def _peer_key(network: RunningNetwork, switch: RunningSwitch) -> Hashable:
    return fabrics_of(network)[switch.name], rank_of(network, switch)


@config_rule("host-vrf", Severity.WARNING)
def host_vrf(context: ConfigContext) -> Iterator[Violation]:
    """A host port is in another VRF than similar ports.

    One switch has a routed host port in the default VRF, while the other switches of its tier have all ports of that
    speed in tenants' VRFs. Or one port is in another VRF than its server's other ports, the rest of its /24, or the
    same port of switches that are otherwise alike.
    """
    network = context.network
    pools: dict[Hashable, dict[RunningSwitch, list[RunningPort]]] = defaultdict(lambda: defaultdict(list))
    for name, ports in host_ports(network).items():
        switch = network.switches[name]
        if not switch.is_whole:
            continue
        routed = [port for port in ports if port.addresses and port.kind != "vlan"]
        key = _peer_key(network, switch)
        for port in routed:
            pools[key, port.speed_gbps.value if port.speed_gbps else None][switch].append(port)
    faults: list[SwitchFault] = []
    for by_switch in pools.values():
        found = {(fault.switch, fault.part): fault for fault in _outside_tenants(by_switch)}
        for stray in stray_ports(by_switch):
            if stray.witness.port.vrf != DEFAULT_VRF:
                found[stray.end.switch, stray.end.port.name] = _stray_fault(stray)
        faults += found.values()
    yield from merged(faults)


def _stray_fault(stray: Stray) -> SwitchFault:
    switch, port = stray.end
    vrf = stray.witness.port.vrf
    message = f"is in VRF {port.vrf}" if port.vrf else "is in the default VRF"
    message += f", unlike {stray.others}; {stray.witness} is in VRF {vrf} at {stray.witness.port.place}"
    has_vrf = vrf in switch.routing.bgp or any(other.vrf == vrf for other in switch.ports.values())
    changes = (JoinVrf(port=port.name, vrf=vrf),) if has_vrf else ()
    fix = f"move it to VRF {vrf}, unless that is meant"
    return SwitchFault(switch, port.place, port.vrf, message, fix, Severity.WARNING, port.name, changes)


def _outside_tenants(by_switch: Mapping[RunningSwitch, Sequence[RunningPort]]) -> Iterator[SwitchFault]:
    odd = [(switch, port) for switch, ports in by_switch.items() for port in ports if port.vrf == DEFAULT_VRF]
    others = sum(map(len, by_switch.values())) - len(odd)
    if len({switch for switch, _ in odd}) != 1 or others <= len(odd):
        return
    switch = odd[0][0]
    peer = next((other for other in by_switch if other is not switch), switch)
    example = next(port for port in by_switch[peer] if port.vrf != DEFAULT_VRF)
    message = f"is in the default VRF, unlike {counted(others, 'other host port')}; "
    message += f"{peer.name}:{example.name} is in VRF {example.vrf} at {example.place}"
    for _, port in odd:
        yield SwitchFault(
            switch, port.place, DEFAULT_VRF, message, "put it in its tenant's VRF", Severity.WARNING, port.name
        )


@config_rule("evpn-export", Severity.WARNING)
def evpn_export(context: ConfigContext) -> Iterator[Violation]:
    """A switch does not send its hosts' routes into EVPN.

    A switch has hosts in a VRF, and does not send the VRF's routes into EVPN as at least as many others do: the VRF has
    no VNI, or lacks FRR's `advertise ipv4 unicast` or NVUE's `route-export to-evpn`. Or an EOS VLAN lacks the
    `redistribute learned` that at least as many switches with its VNI have.
    """
    network = context.network
    fabrics = fabrics_of(network)
    carried: dict[tuple[str, str], list[tuple[RunningSwitch, EvpnInstance]]] = defaultdict(list)
    local: dict[tuple[str, str], list[tuple[RunningSwitch, Place]]] = defaultdict(list)
    for name, ports in host_ports(network).items():
        switch = network.switches[name]
        instances = {one.name: one for one in switch.routing.evpn if one.kind == "vrf" and one.vni}
        for vrf in sorted({port.vrf for port in ports} - {DEFAULT_VRF}):
            if vrf in instances:
                carried[fabrics[name], vrf].append((switch, instances[vrf]))
            elif switch.is_whole and not switch.unread and switch.routing.vtep_source and not has_feature_off(switch):
                place = next(port.place for port in ports if port.vrf == vrf)
                local[fabrics[name], vrf].append((switch, place))
    faults: list[SwitchFault] = []
    for (fabric, vrf), members in carried.items():
        exports = [_Export(switch, one.exported_families) for switch, one in members if one.exported_families]
        faults += _missing_exports(vrf, exports)
        if len(local[fabric, vrf]) <= len(members):
            peer, instance = members[0]
            message = "is not carried by EVPN, so other switches have no route to its hosts; "
            message += f"{peer.name} has it at {instance.place}"
            vnis = {one.vni.value for _, one in members if one.vni}
            vni = vnis.pop() if len(vnis) == 1 else None
            fix = (
                f"give it {f'VNI {vni}' if vni else 'its VNI'}, and any route targets that it lacks, as on {peer.name}"
            )
            for switch, place in local[fabric, vrf]:
                changes = _first_vni(switch, EvpnInstance(place=place, kind="vrf", name=vrf), vni)
                faults.append(
                    SwitchFault(switch, place, (vrf, "VNI"), message, fix, Severity.WARNING, f"VRF {vrf}", changes)
                )
    yield from merged([*faults, *_unexported_hosts(network)])


def _unexported_hosts(network: RunningNetwork) -> Iterator[SwitchFault]:
    fabrics = fabrics_of(network)
    having: dict[tuple[str, int], list[tuple[RunningSwitch, Place]]] = defaultdict(list)
    lacking: dict[tuple[str, int], list[tuple[RunningSwitch, Place, str]]] = defaultdict(list)
    for name, switch in network.switches.items():
        for vlan in switch.routing.evpn:
            if vlan.vni is None or vlan.exports_hosts is None:
                continue
            if vlan.exports_hosts.value:
                having[fabrics[name], vlan.vni.value].append((switch, vlan.exports_hosts.place))
            else:
                lacking[fabrics[name], vlan.vni.value].append((switch, vlan.exports_hosts.place, vlan.name))
    for key, found in lacking.items():
        if len(found) > len(having[key]):
            continue
        peer, peer_place = having[key][0]
        message = "has no `redistribute learned` in BGP, so EVPN carries no route to its hosts; "
        message += f"{peer.name} has it at {peer_place}"
        fix = f"give the VLAN that line, and any `rd` and route targets that it lacks, as on {peer.name}"
        for switch, place, number in found:
            changes = (ExportHosts(vlan=number),)
            yield SwitchFault(switch, place, "hosts", message, fix, Severity.WARNING, f"VLAN {number}", changes)


def _first_vni(switch: RunningSwitch, instance: EvpnInstance, vni: int | None) -> tuple[SetVni, ...]:
    is_taken = any(one.kind == "vrf" and one.vni and one.vni.value == vni for one in switch.routing.evpn)
    return () if vni is None or is_taken else (SetVni(instance=instance, vni=vni),)


def _missing_exports(vrf: str, exports: Sequence[_Export]) -> Iterator[SwitchFault]:
    for family, title in _EXPORTED_FAMILIES.items():
        having = [export for export in exports if family in export.families.value]
        lacking = [export for export in exports if family not in export.families.value]
        if len(lacking) > len(having):
            continue
        for switch, families in lacking:
            peer = having[0]
            message = f"sends no {title} routes into EVPN, so other switches have no route to its hosts; "
            message += f"{peer.switch.name} sends them at {peer.families.place}"
            fix = f"advertise {title} unicast into EVPN, as on {peer.switch.name}"
            changes = (ExportToEvpn(vrf=vrf, family=family),)
            yield SwitchFault(
                switch, families.place, (vrf, family), message, fix, Severity.WARNING, f"VRF {vrf}", changes
            )


@config_rule("evpn-next-hop", Severity.WARNING)
def evpn_next_hop(context: ConfigContext) -> Iterator[Violation]:
    """A transit switch changes the next hop of EVPN routes.

    An EOS or Junos switch that ends no tunnel passes EVPN routes on over eBGP without `next-hop-unchanged` or
    `no-nexthop-change`, which at least as many switches of its tier have.
    """
    network = context.network
    keeping: dict[Hashable, dict[RunningSwitch, Place]] = defaultdict(dict)
    changing: dict[Hashable, list[tuple[Session, Place]]] = defaultdict(list)
    for name, sessions in bgp_sessions(network).by_switch.items():
        switch = network.switches[name]
        if switch.routing.vtep_source or switch.routing.evpn:
            continue
        key = _peer_key(network, switch)
        for session in sessions:
            keeps = session.neighbor.keeps_next_hop
            if keeps is None or not _is_external_evpn(session):
                continue
            if keeps.value:
                keeping[key].setdefault(switch, keeps.place)
            else:
                changing[key].append((session, keeps.place))
    faults = []
    for key, found in changing.items():
        if len({session.switch for session, _ in found}) > len(keeping[key]):
            continue
        peer, peer_place = next(iter(keeping[key].items()))
        message = "is not set to keep the next hop of EVPN routes, though it ends no tunnel; "
        message += f"{peer.name} is at {peer_place}"
        fix = "set `next-hop-unchanged` on EOS, or `multihop no-nexthop-change` on Junos"
        fixes = SessionFixes(network, "next-hop-unchanged", (session for session, _ in found))
        for session, place in found:
            changes = fixes.setting(session)
            faults.append(
                SwitchFault(session.switch, place, key, message, fix, Severity.WARNING, session.name, changes)
            )
    yield from merged(faults)


def _is_external_evpn(session: Session) -> bool:
    families = session.neighbor.families
    remote_as = session.neighbor.remote_as
    if session.is_shut or not (families and remote_as and session.asn):
        return False
    return "evpn" in families.value and remote_as.value not in ("internal", session.asn.value)
