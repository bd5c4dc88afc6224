"""Rules on what the two switches of an MLAG or vPC pair must have alike.

A bond's halves are matched by the cabling, then by id, then by name. Trunks' VLANs, the peer link's VLANs, LACP,
spanning tree, virtual MAC addresses, timers, a bond with one half, peers whose domains or peer addresses don't match,
and EVPN multihoming's segments are not judged. Nor are VTEP addresses and VNIs on Junos.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from ipaddress import ip_address

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.evpn import vni_faults
from fabricdesign.existing.configs.mlag_pairs import Bond, Pair, bonds, mlag_pairs, shared_vtep
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.switch_faults import SwitchFault, has_feature_off, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import SetAccessVlan, SetMlagId, SetSharedAddress, SetVni
from fabricdesign.running.model.routing import DEFAULT_VRF, EvpnInstance
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import AddressOwner, RunningNetwork, SwitchPort
from fabricdesign.running.subnets import host_of

_LAST_NUMBER = re.compile(r"[0-9]{1,9}$")


def _one_vtep_pairs(network: RunningNetwork) -> list[Pair]:
    """List the pairs that act as one VTEP. Junos's MC-LAG peers are two."""
    return [
        pair
        for pair in mlag_pairs(network)
        if all(shared_vtep(one) and not one.dialect.startswith("junos") and not has_feature_off(one) for one in pair)
    ]


@config_rule("mlag-vtep", Severity.ERROR)
def mlag_vtep(context: ConfigContext) -> Iterator[Violation]:
    """An MLAG or vPC pair differs in its VTEP address.

    The switches of an MLAG or vPC pair differ in the VTEP address that they must share. Each may have one of its own
    beside it, as with EOS's `vxlan mlag source-interface` and NX-OS's `advertise-pip`. It is a warning on SONiC.
    """
    yield from merged(vtep_faults(context.network))


@lru_cache(maxsize=1)
def vtep_faults(network: RunningNetwork) -> Sequence[SwitchFault]:
    """Find what `mlag-vtep` reports."""
    agreed_offsets: Counter[int | None] = Counter()
    differing = []
    for pair in _one_vtep_pairs(network):
        a, b = (_vtep_owner(network, switch) for switch in pair)
        if a is None or b is None:
            continue
        if host_of(a.address.value) == host_of(b.address.value):
            agreed_offsets[_offset(pair, a)] += 1
        else:
            differing.append((a, b))
    del agreed_offsets[None]
    return [_vtep_fault(a, b, agreed_offsets) for a, b in differing]


def _vtep_owner(network: RunningNetwork, switch: RunningSwitch) -> AddressOwner | None:
    source = shared_vtep(switch)
    owners = network.owners.get(source.value, ()) if source else ()
    return next((owner for owner in owners if owner.switch is switch), None)


def _offset(pair: Pair, owner: AddressOwner) -> int | None:
    """Give a VTEP address's distance from its pair's lower router id, which many plans keep the same on all pairs."""
    routers = [switch.routing.bgp.get(DEFAULT_VRF) for switch in pair]
    router_ids = [int(ip_address(router.router_id.value)) for router in routers if router and router.router_id]
    return int(ip_address(host_of(owner.address.value))) - min(router_ids) if router_ids else None


def _vtep_fault(a: AddressOwner, b: AddressOwner, agreed_offsets: Counter[int | None]) -> SwitchFault:
    pair = (a.switch, b.switch)
    routers = [router for switch in pair if (router := switch.routing.bgp.get(DEFAULT_VRF))]
    announced = Counter(prefix.value for router in routers for prefix in router.networks)

    def support(owner: AddressOwner) -> tuple[int, ...]:
        is_meant_for_both = owner.is_shared or owner.switch.dialect == "sonic"
        has_both_sources = owner.switch.routing.mlag_vtep is not None
        offset = _offset(pair, owner)
        return is_meant_for_both, has_both_sources, announced[owner.address.value], agreed_offsets[offset]

    wrong, right = sorted((a, b), key=support)
    wanted = host_of(right.address.value)
    message = f"has VTEP address {host_of(wrong.address.value)}, but its MLAG peer {right.switch.name} has {wanted} at "
    message += f"{right.address.place}, so they don't act as one VTEP"
    fault = SwitchFault(
        switch=wrong.switch,
        place=wrong.address.place,
        cause=wrong.switch.name,
        message=message,
        fix=f"use {wanted}",
        severity=Severity.WARNING if wrong.switch.dialect == "sonic" else Severity.ERROR,
        part=wrong.port.name,
    )
    if right.switch.routing.mlag_vtep and not wrong.switch.routing.mlag_vtep:
        return fault._replace(fix=f"name a loopback with {wanted} in `vxlan mlag source-interface`")
    if not support(right)[0]:
        return fault._replace(fix="give both one shared VTEP address, beside their own")
    if support(wrong) == support(right):
        return fault._replace(or_else=right.switch.name)
    change = SetSharedAddress(port=wrong.port.name, address=right.address.value, replaces=wrong.address.value)
    return fault._replace(changes=(change,))


@config_rule("mlag-vni", Severity.ERROR)
def mlag_vni(context: ConfigContext) -> Iterator[Violation]:
    """An MLAG or vPC pair differs in a VLAN's VNI.

    A VLAN has a VNI on one switch of an MLAG or vPC pair, and another or none on the other, though traffic for the
    pair's VTEP address comes to either.
    """
    network = context.network
    explained = {(fault.switch, fault.part) for fault in vni_faults(network)}
    users = Counter(one.vni.value for switch in network.switches.values() for one in switch.routing.evpn if one.vni)
    faults: list[SwitchFault] = []
    for pair in _one_vtep_pairs(network):
        found = _unlike_vnis(pair, users)
        faults += [fault for fault in found if all((switch, fault.part) not in explained for switch in pair)]
    yield from merged(faults)


def _unlike_vnis(pair: Pair, users: Counter[int]) -> Iterator[SwitchFault]:
    # The VLAN that carries a VRF's VNI is each switch's own choice.
    routed = {one.vni.value for switch in pair for one in switch.routing.evpn if one.kind == "vrf" and one.vni}
    for switch, peer in (pair, pair[::-1]):
        vlans = {one.name: one for one in switch.routing.evpn if one.kind == "vlan"}
        for wanted in peer.routing.evpn:
            if wanted.kind != "vlan" or wanted.vni is None or wanted.vni.value in routed:
                continue
            present = vlans.get(wanted.name)
            if present is None:
                if not any(word in line.keywords for line in switch.unread for word in ("vxlan", "vlan", "vni")):
                    yield _missing_vni(switch, peer, wanted.name, wanted.vni, users)
            elif present.vni and present.vni.value != wanted.vni.value and present.vni.value not in routed:
                has = present.vni
                if (users[has.value], switch.name) < (users[wanted.vni.value], peer.name):
                    fault = _vni_fault(switch, peer, present, wanted.vni)
                    yield fault._replace(or_else=peer.name if users[has.value] == users[wanted.vni.value] else "")


def _missing_vni(
    switch: RunningSwitch, peer: RunningSwitch, vlan: str, wanted: Value[int], users: Counter[int]
) -> SwitchFault:
    gateway = next((port for name, port in switch.ports.items() if name.lower() == f"vlan{vlan}"), None)
    places = [one.place for one in switch.routing.evpn if one.kind == "vlan"]
    place = gateway.place if gateway else next(iter(places), switch.place)
    fault = _vni_fault(switch, peer, EvpnInstance(place=place, kind="vlan", name=vlan), wanted)
    if gateway or users[wanted.value] > 1:
        return fault
    # No other switch sends traffic in this VNI, so the peer's may be a leftover.
    return fault._replace(severity=Severity.WARNING, or_else=peer.name)


def _vni_fault(switch: RunningSwitch, peer: RunningSwitch, vlan: EvpnInstance, wanted: Value[int]) -> SwitchFault:
    has = f"VNI {vlan.vni.value}" if vlan.vni else "no VNI"
    message = f"has {has}, but its MLAG peer {peer.name} has {wanted.value} at {wanted.place}, "
    message += "so it drops its share of that VNI's traffic"
    return SwitchFault(
        switch=switch,
        place=vlan.vni.place if vlan.vni else vlan.place,
        cause=(switch.name, has),
        message=message,
        fix=f"map it to VNI {wanted.value}",
        severity=Severity.ERROR,
        part=f"VLAN {vlan.name}",
        changes=(SetVni(instance=vlan, vni=wanted.value),),
    )


@config_rule("mlag-bond", Severity.ERROR)
def mlag_bond(context: ConfigContext) -> Iterator[Violation]:
    """The halves of a bond differ in VLAN or MLAG id.

    The halves of one bond, on the switches of an MLAG or vPC pair, differ in their access VLAN or their MLAG id. An id
    is a warning if one half has none, or if only the LAGs' names show that they lead to one device.
    """
    network = context.network
    layouts = Counter(_layout(switch) for pair in mlag_pairs(network) for switch in pair)
    faults = []
    for pair in mlag_pairs(network):
        for bond in bonds(network, pair):
            if fault := _unlike_ids(bond) or _unlike_vlans(bond, layouts):
                faults.append(fault)
    yield from merged(faults)


def _layout(switch: RunningSwitch) -> frozenset[tuple[str, int]]:
    """Give the VLAN of each bond, which is the same in all racks of many fabrics."""
    ports = switch.ports.values()
    return frozenset((port.name, port.access_vlan.value) for port in ports if port.mlag_id and port.access_vlan)


def _id_support(end: SwitchPort) -> tuple[bool, bool]:
    mlag_id = end.port.mlag_id
    number = _LAST_NUMBER.search(end.port.name)
    return mlag_id is not None, bool(mlag_id and number and int(number[0]) == mlag_id.value)


def _unlike_ids(bond: Bond) -> SwitchFault | None:
    wrong, right = sorted((bond.a, bond.b), key=_id_support)
    has = wrong.port.mlag_id
    wanted = right.port.mlag_id
    if wanted is None or (has and has.value == wanted.value):
        return None
    message = f"has MLAG id {has.value}" if has else "has no MLAG id"
    message += f", but {right} on its peer has {wanted.value} at {wanted.place}, so they don't form one bond"
    is_taken = any(port.mlag_id and port.mlag_id.value == wanted.value for port in wrong.switch.ports.values())
    return SwitchFault(
        switch=wrong.switch,
        place=has.place if has else wrong.port.place,
        cause=(str(wrong), "id"),
        message=message,
        fix=f"use id {wanted.value}",
        severity=Severity.ERROR if bond.is_certain and has else Severity.WARNING,
        part=wrong.port.name,
        changes=() if is_taken else (SetMlagId(port=wrong.port.name, mlag_id=wanted.value),),
        or_else=right.switch.name if _id_support(wrong) == _id_support(right) else "",
    )


def _unlike_vlans(bond: Bond, layouts: Counter[frozenset[tuple[str, int]]]) -> SwitchFault | None:
    vlans = {end.port.access_vlan.value for end in (bond.a, bond.b) if end.port.access_vlan}
    if len(vlans) < 2:
        return None

    def support(end: SwitchPort) -> tuple[bool, bool]:
        vlan = end.port.access_vlan
        is_defined = not any(vlan and (use.kind, use.name) == ("vlan", str(vlan.value)) for use in end.switch.undefined)
        layout = _layout(end.switch)
        # One bond alone would match another rack's by chance.
        return is_defined, len(layout) > 1 and layouts[layout] > 1

    wrong, right = sorted((bond.a, bond.b), key=support)
    has = wrong.port.access_vlan
    wanted = right.port.access_vlan
    assert has and wanted
    return SwitchFault(
        switch=wrong.switch,
        place=has.place,
        cause=(str(wrong), "VLAN"),
        message=f"is in VLAN {has.value}, but its other half {right} is in VLAN {wanted.value} at {wanted.place}",
        fix=f"put it in VLAN {wanted.value}",
        severity=Severity.ERROR,
        part=wrong.port.name,
        changes=(SetAccessVlan(port=wrong.port.name, vlan=wanted.value),),
        or_else=right.switch.name if support(wrong) == support(right) else "",
    )
