"""Puts a plain FRR switch together from its config and its device script."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import PortKind, RunningPort, RunningSwitch, Slip
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.frr.devices import Device, Script, read_script
from fabricdesign.running.readers.frr.features import unadvertised_vnis
from fabricdesign.running.readers.frr.fixes import fix_names
from fabricdesign.running.readers.frr.parser import parse_text
from fabricdesign.running.readers.frr.routing import routing_of, undefined_names
from fabricdesign.running.readers.frr.session_slips import session_slips
from fabricdesign.running.readers.frr.stated import FrrConfig, Interface

_KINDS_BY_NAME: tuple[tuple[re.Pattern[str], PortKind], ...] = (
    (re.compile(r"(lo|Loopback|dummy)[0-9]*$"), "loopback"),
    (re.compile(r".+\.[0-9]+$"), "subinterface"),
    (re.compile(r"bond|PortChannel|peerlink"), "lag"),
    (re.compile(r"[Vv]lan|br"), "vlan"),
    (re.compile(r"vni|vxlan|tun|gre|wg"), "other"),
)
_KINDS_BY_TYPE: dict[str, PortKind] = {"bridge": "vlan", "bond": "lag", "dummy": "loopback", "vlan": "subinterface"}


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read `frr.conf` or vtysh's running config, with the script that sets up its devices if there is one."""
    frr = parse_text(config)
    script = read_script(companion) if companion else Script()
    has_all_routing = frr.is_framed and not frr.is_cut_off
    sources = [device.source for device in script.devices.values() if device.source]
    routing = routing_of(frr, has_all_routing, sources[0] if sources else None, {})
    udp_ports = (device.udp_port for device in script.devices.values() if device.udp_port)
    routing = replace(routing, vxlan_udp_port=next(udp_ports, None))
    ports = {port.name: port for port in _ports(frr, script)}
    slips = [*frr.slips, *_missing_tunnels(frr, script), *_shut_tunnels(script)]
    if has_all_routing:
        slips += session_slips(frr, routing)
        slips += unadvertised_vnis(frr, routing, list)
    # Linux often sets the links' addresses outside FRR, and then this file is only a part of the switch's config.
    neighbors = [neighbor for router in routing.bgp.values() for neighbor in router.neighbors]
    # Sessions between loopbacks need no address on unnumbered links.
    has_unnumbered = any(neighbor.port for neighbor in neighbors)
    is_numbered = any(one.address and not (one.update_source and has_unnumbered) for one in neighbors)
    has_links = any(port.addresses and port.kind not in ("loopback", "management") for port in ports.values())
    lacks_only_addresses = has_all_routing and is_numbered and not has_links
    return RunningSwitch(
        name=frr.hostname.value if frr.hostname else config.fallback_name,
        dialect="frr",
        files=(config.file, companion.file) if companion else (config.file,),
        place=frr.hostname.place if frr.hostname else Place(config.file, 1),
        is_whole=has_all_routing and bool(routing.bgp or ports) and not lacks_only_addresses,
        lacks_only_addresses=lacks_only_addresses,
        ports=ports,
        routing=routing,
        undefined=tuple(undefined_names(frr)) if has_all_routing else (),
        slips=tuple(slips),
        unread=(*frr.unread, *script.unread),
        lines_skipped=frr.lines_skipped + script.lines_skipped,
        names=fix_names(frr),
    )


def _ports(frr: FrrConfig, script: Script) -> Iterator[RunningPort]:
    interfaces = dict(frr.interfaces)
    for name, device in script.devices.items():
        interfaces.setdefault(name, Interface(device.place))
    for vrf, router in frr.routers.items():
        for name, peer in router.peers.items():
            if peer.is_interface:
                interfaces.setdefault(name, Interface(peer.place, vrf=vrf))
    for name, interface in interfaces.items():
        device = script.devices.get(name) or Device(interface.place)
        if device.type in ("vrf", "vxlan"):
            continue
        master = script.devices.get(device.master) or Device(interface.place)
        kind = _KINDS_BY_TYPE.get(device.type) or _kind(name, interface, frr)
        parent = name.rpartition(".")[0] if kind == "subinterface" else ""
        # The kernel decides a device's VRF, whatever FRR's config says.
        vrf = device.master if master.type == "vrf" else interface.vrf
        yield RunningPort(
            name=name,
            kind=kind,
            place=interface.place,
            description=interface.description,
            enabled=interface.enabled or device.enabled,
            ip_mtu=device.mtu,
            addresses=(*interface.addresses.values(), *device.addresses),
            shared_addresses=tuple(interface.shared_addresses.values()),
            vrf=vrf,
            is_bridged=master.type == "bridge",
            parent=device.master if master.type == "bond" else parent,
        )


def _kind(name: str, interface: Interface, frr: FrrConfig) -> PortKind:
    if name.startswith("swp") and "." not in name:
        return "physical"
    # On a server or a VM eth0 is a port like any other, so its name alone is not enough.
    is_beside_switch_ports = name == "eth0" and any(other.startswith("swp") for other in frr.interfaces)
    if is_beside_switch_ports or interface.vrf == "mgmt" or (name == "eth0" and frr.has_own_route_table):
        return "management"
    for pattern, kind in _KINDS_BY_NAME:
        if pattern.match(name):
            return kind
    return "physical"


def _missing_tunnels(frr: FrrConfig, script: Script) -> Iterator[Slip]:
    tunnels = {device.vni.value for device in script.devices.values() if device.vni}
    for vrf, vni in frr.vni_by_vrf.items():
        if tunnels and vni.value not in tunnels:
            message = f"VRF {vrf} has VNI {vni.value}, and the device script makes no VXLAN device for it"
            yield Slip(vni.place, message, "give the VRF the same VNI in both files")


def _shut_tunnels(script: Script) -> Iterator[Slip]:
    for name, device in script.devices.items():
        if device.vni and device.enabled and not device.enabled.value:
            message = f"the device of VNI {device.vni.value} is down, so it carries nothing"
            command = shlex.join(["ip", "link", "set", name, "up"])
            yield Slip(device.enabled.place, message, "bring it up", kind="feature-off", commands=(command,))
