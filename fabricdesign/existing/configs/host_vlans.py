"""Rules on the bridged ports of hosts, and on their VLANs' gateways."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from ipaddress import ip_interface

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.port_groups import has_pfc
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.switch_faults import SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.model import Severity
from fabricdesign.model.routing import FULL_ROCE_MTU
from fabricdesign.running.model.changes import EnablePort, SetMtu
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.network import RunningNetwork, SwitchPort, is_drained, is_shut, share_a_vlan

_VLAN_INTERFACE = re.compile(r"(?i)vlan([0-9]{1,4})")


@config_rule("host-mtu", Severity.ERROR)
def host_mtu(context: ConfigContext) -> Iterator[Violation]:
    """A bridged host port can't pass a full RoCE packet.

    A bridged host port with PFC can't pass RoCE's 4,096-byte packets, though its VLAN's gateway or other ports can. It
    is a warning where no host port of the fabric can, so that all hosts may keep to smaller packets.
    """
    yield from merged(small_bridged_ports(context.network))


@lru_cache(maxsize=1)
def small_bridged_ports(network: RunningNetwork) -> Sequence[SwitchFault]:
    """Find the ports that `host-mtu` faults."""
    fabrics = fabrics_of(network)
    small = []
    jumbo: dict[str, list[SwitchPort]] = defaultdict(list)
    for name, ports in host_ports(network).items():
        for port in ports:
            if port.is_bridged and port.ip_mtu and not port.parent and port.qos and has_pfc(port.qos):
                end = SwitchPort(network.switches[name], port)
                if _takes_roce(port):
                    jumbo[fabrics[name]].append(end)
                else:
                    small.append(end)
    return [fault for end in small if (fault := _small_port(end, jumbo[fabrics[end.switch.name]]))]


def _takes_roce(port: RunningPort) -> bool:
    return port.ip_mtu is not None and port.ip_mtu.value >= FULL_ROCE_MTU


def _small_port(end: SwitchPort, jumbo: Sequence[SwitchPort]) -> SwitchFault | None:
    switch, port = end
    gateway = _gateway(switch, port)
    if gateway and gateway.ip_mtu and not _takes_roce(gateway):
        return None
    example = next((other for other in jumbo if share_a_vlan(port, other.port)), None)
    if example is None and gateway and _takes_roce(gateway):
        example = jumbo[0] if jumbo else SwitchPort(switch, gateway)
    if example is None or example.port.ip_mtu is None or port.ip_mtu is None:
        return None
    wanted = example.port.ip_mtu
    message = f"has IP MTU {port.ip_mtu.value}{default_mark(port.ip_mtu)} toward hosts, so it drops RoCE's 4,096-byte "
    message += f"packets; {example} has {wanted.value} at {wanted.place}"
    return SwitchFault(
        switch=switch,
        place=port.ip_mtu.place,
        cause=port.ip_mtu.value,
        message=message,
        fix=f"set IP MTU {wanted.value}",
        severity=Severity.ERROR if jumbo else Severity.WARNING,
        part=port.name,
        changes=(SetMtu(port=port.name, ip_mtu=wanted.value),),
    )


def _gateway(switch: RunningSwitch, port: RunningPort) -> RunningPort | None:
    """Find the interface of a port's VLAN. Where the VLAN is not known, that is the switch's only one."""
    gateways = _gateways(switch)
    if port.access_vlan:
        return next((gateway for gateway in gateways if _is_member(port, gateway)), None)
    return gateways[0] if len(gateways) == 1 else None


def _gateways(switch: RunningSwitch) -> list[RunningPort]:
    return [port for port in switch.ports.values() if port.kind == "vlan" and (port.addresses or port.shared_addresses)]


def _is_member(port: RunningPort, gateway: RunningPort) -> bool:
    number = _VLAN_INTERFACE.fullmatch(gateway.name)
    return number is not None and port.access_vlan is not None and port.access_vlan.value == int(number[1])


@config_rule("gateway-shut", Severity.ERROR)
def gateway_shut(context: ConfigContext) -> Iterator[Violation]:
    """The VLAN interface of bridged hosts is shut down.

    A VLAN interface with an address is shut down on a switch with bridged hosts. It is an error where access ports with
    PFC are in that VLAN, and other switches have it up, each in another subnet; otherwise a warning.
    """
    network = context.network
    up: dict[str, list[SwitchPort]] = defaultdict(list)
    shut = []
    for switch in network.switches.values():
        for gateway in _gateways(switch):
            if not is_shut(gateway):
                up[gateway.name].append(SwitchPort(switch, gateway))
            elif not is_drained(switch):
                shut.append(SwitchPort(switch, gateway))
    yield from merged(fault for end in shut if (fault := _shut_gateway(network, end, up[end.port.name])))


def _shut_gateway(network: RunningNetwork, end: SwitchPort, peers: Sequence[SwitchPort]) -> SwitchFault | None:
    switch, gateway = end
    bridged = [port for port in host_ports(network)[switch.name] if port.is_bridged]
    members = [port for port in bridged if _is_member(port, gateway)]
    may_have_members = any(port.access_vlan is None for port in bridged)
    carries_roce = any(port.qos and has_pfc(port.qos) for port in members)
    if gateway.enabled is None or not (carries_roce or (peers and (members or may_have_members))):
        return None
    message = f"is shut down{default_mark(gateway.enabled)}, so hosts in its VLAN have no gateway on this switch"
    if peers:
        message += f"; {peers[0]} is up at {peers[0].port.place}"
    has_another = any(not _subnets(peer.port).isdisjoint(_subnets(gateway)) for peer in peers)
    return SwitchFault(
        switch=switch,
        place=gateway.enabled.place,
        cause=gateway.name,
        message=message,
        fix="enable it, or remove it if the VLAN is out of use",
        severity=Severity.ERROR if carries_roce and peers and not has_another else Severity.WARNING,
        part=gateway.name,
        changes=(EnablePort(port=gateway.name),),
    )


def _subnets(port: RunningPort) -> set[object]:
    return {ip_interface(address.value).network for address in (*port.addresses, *port.shared_addresses)}
