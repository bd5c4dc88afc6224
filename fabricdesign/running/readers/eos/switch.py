"""Read an EOS config's top-level commands, and put the switch together."""

from __future__ import annotations

import re
from functools import partial
from typing import Literal

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import DEFAULT_VRF, VXLAN_UDP_PORT, EvpnInstance, Routing
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.readers.blocks.bgp import Targets
from fabricdesign.running.readers.blocks.classifiers import Classifiers
from fabricdesign.running.readers.blocks.interfaces import (
    Interface,
    Interfaces,
    build_port,
    first_address,
    note_vlans,
    share_addresses,
    vrf_name,
)
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.routes import StaticRoutes, read_prefix_list, read_route_map, read_static_route
from fabricdesign.running.readers.blocks.settings import Settings, apply, switched_on, unless_negated, value_of
from fabricdesign.running.readers.blocks.statements import parse_statement
from fabricdesign.running.readers.blocks.tree import Line, parse_tree
from fabricdesign.running.readers.eos import defaults
from fabricdesign.running.readers.eos.bgp import Bgp
from fabricdesign.running.readers.eos.features import note_overlay_off, note_routing_off
from fabricdesign.running.readers.eos.grammar import GRAMMAR, NO_BEARING, PORT_NAMES
from fabricdesign.running.readers.eos.ports import read_port_line
from fabricdesign.running.readers.eos.qos import Qos

_HEADER = re.compile(r"^! device: \S+ \(([\w-]+), EOS-", re.MULTILINE)
_DRAIN_MAP = "DRAIN"
"""The route map to which our own drain adds a longer AS path."""


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read an EOS config, or a part of one."""
    return _Reader(config).switch()


class _Reader:
    """One config as it is read."""

    def __init__(self, config: ConfigText) -> None:
        self.config = config
        self.tree = parse_tree(config.text, GRAMMAR)
        self.notes = Notes(config.file)
        self.settings: Settings = {}
        self.port_defaults: Settings = {}
        self.port_profiles: dict[str, Settings] = {}
        self.interfaces = Interfaces(PORT_NAMES, self.notes)
        self.qos = Qos(self.notes, Classifiers(self.notes, "traffic-class"))
        self.bgp = Bgp(self.notes)
        self.routes: StaticRoutes = {}

    def switch(self) -> RunningSwitch:
        notes = self.notes
        notes.read_each(self.tree.lines, self._read_line)
        hostname = self.settings.get("hostname")
        header = _HEADER.search(self.config.text[:2000])
        has_start = bool(hostname or header)
        # A switch ends what it prints with `end`. People leave that out, and write BGP last.
        has_closed_bgp = bool(self.bgp.routers) and self.bgp.is_complete and not header
        is_whole = has_start and bool(self.interfaces.by_name) and (self.tree.has_end or has_closed_bgp)
        # QoS is printed ahead of BGP.
        self.qos.has_all_settings = is_whole or (has_start and bool(self.bgp.routers and self.interfaces.by_name))

        self.qos.classifiers.link()
        self.qos.note_reversed_maps()
        for profile in self.qos.profiles.values():
            self.qos.refer(profile.settings)
        ports = self._ports(has_start)
        note_vlans(self.tree.lines, ports.values(), notes)
        routing = self._routing(ports, has_start, is_whole)
        if is_whole:
            note_routing_off(self.bgp, self.settings, routing)
            note_overlay_off(self.bgp, self.interfaces.by_name.get("Vxlan1"), routing)
        return RunningSwitch(
            name=hostname.value if hostname else self.config.fallback_name,
            dialect="eos",
            files=(self.config.file,),
            place=notes.place(hostname.line if hostname else 1),
            is_whole=is_whole,
            model=header[1] if header else "",
            ports=ports,
            unbound_qos=() if ports else self._unbound_qos(),
            routing=routing,
            mlag=self.settings.get("mlag"),
            mlag_peer=value_of(self.settings, "mlag peer", ""),
            peer_link=value_of(self.settings, "peer link", ""),
            undefined=notes.undefined() if is_whole else (),
            unused=notes.unused("qos profile", "policy-map") if is_whole else (),
            slips=tuple(sorted(notes.slips.values())),
            unread=tuple(sorted(notes.unread_lines.values())),
            lines_skipped=len(notes.skipped_lines) + self.tree.text_lines,
            names=self._names(),
        )

    def _read_line(self, line: Line) -> None:
        notes = self.notes
        is_complete = line is not self.tree.open_block
        match line.statement.words:
            case ("interface", "defaults"):
                for child in line.descendants():
                    if child.statement.text != "ethernet":
                        read_port_line(notes, self.port_defaults, child)
            case ("interface", "profile", name):
                self._read_port_profile(line, name)
            case ("interface", *_):
                self.interfaces.read_block(line, is_complete, partial(read_port_line, notes))
            case ("qos", "profile", name):
                self.qos.read_profile(line, name, is_complete)
            case ("qos" | "priority-flow-control", *_):
                self.qos.read_global(line, is_complete)
            case ("class-map", "type", "qos", _, _) | ("class-map", "match-any", _):
                self.qos.classifiers.read_class_map(line, needs_all=False)
            case ("policy-map", "type", "qos" | "quality-of-service", _) | ("policy-map", _):
                self.qos.classifiers.read_policy(line)
            case ("ip" | "ipv6", "access-list", _, *_):
                self.qos.classifiers.read_access_list(line)
            case ("router", "bgp", asn):
                self.bgp.read_block(line, asn, is_complete)
            case ("ip" | "ipv6", "route", "vrf", vrf, *terms):
                read_static_route(self.routes, vrf_name(vrf), terms, line, PORT_NAMES, notes)
            case ("ip" | "ipv6", "route", *terms):
                read_static_route(self.routes, DEFAULT_VRF, terms, line, PORT_NAMES, notes)
            case ("ip" | "ipv6", "prefix-list", name, *_):
                read_prefix_list(line, name, notes)
            case ("route-map", name, *_):
                read_route_map(line, name, notes)
                for child in line.children:
                    if name == _DRAIN_MAP and child.statement.text.startswith("set as-path prepend"):
                        apply(self.settings, {"drained": switched_on(child.statement)}, child, notes)
            case ("peer-filter", name):
                notes.define("peer-filter", name, line)
            case ("vrf", "instance" | "definition", name):
                notes.define("vrf", name, line)
            case _:
                self._read_setting(line)

    def _read_setting(self, line: Line) -> None:
        statement = line.statement
        store = partial(apply, self.settings, notes=self.notes)
        match statement.words:
            case ("hostname", name):
                store({"hostname": unless_negated(statement, name)}, line)
            case ("switchport", "default", "mode", mode):
                store({"routed by default": unless_negated(statement, mode == "routed")}, line)
            case ("ip", "routing", *rest) | ("ipv6", "unicast-routing", *rest):
                vrf = vrf_name(rest[-1]) if "vrf" in rest else DEFAULT_VRF
                store({f"{statement.words[0]} routing {vrf}": switched_on(statement)}, line)
            case ("router", "ospf" | "ospfv3" | "isis" | "rip", *_) | ("ipv6", "router", "ospf", *_):
                store({"igp": switched_on(statement)}, line)
                self.notes.skip(line)
            case ("ip", "hardware", "fib", "load-balance", "distribution", "dynamic", *_):
                store({"load balancing": unless_negated(statement, "flowlet")}, line)
            case ("mlag",) | ("mlag", "configuration"):
                for child in line.children:
                    if child.statement.words[0] == "domain-id":
                        store({"mlag": unless_negated(child.statement, child.statement.words[-1])}, child)
                    elif child.statement.words[:-1] == ("peer-address",):
                        store({"mlag peer": unless_negated(child.statement, child.statement.words[-1])}, child)
                    elif child.statement.words[0] == "peer-link":
                        store({"peer link": unless_negated(child.statement, child.statement.words[-1])}, child)
            case ("maintenance",):
                for unit in line.children:
                    for child in unit.children:
                        if unit.statement.text == "unit System" and child.statement.text == "quiesce":
                            store({"drained": switched_on(child.statement)}, child)
            case _ if NO_BEARING.match(statement.text) or statement.is_negated:
                self.notes.skip(line)
            case _:
                self.notes.unread(line)

    def _read_port_profile(self, line: Line, name: str) -> None:
        self.notes.define("interface profile", name, line)
        settings = self.port_profiles.setdefault(name, {})
        for child in line.children:
            if statement := parse_statement(child.statement.text.removeprefix("command ")):
                read_port_line(self.notes, settings, Line(child.number, statement))

    def _vxlan(self) -> Settings:
        vxlan = self.interfaces.by_name.get("Vxlan1")
        return vxlan.settings if vxlan else {}

    def _ports(self, has_start: bool) -> dict[str, RunningPort]:
        interfaces = self.interfaces.by_name
        for interface in interfaces.values():
            if profile := interface.settings.get("profile"):
                self.notes.refer("interface profile", profile.value, profile.line)
                interface.settings = self.port_profiles.get(profile.value, {}) | interface.settings
                interface.is_complete &= profile.value in self.port_profiles
            if interface.kind in ("physical", "lag"):
                self._settle_switchport(interface, has_start)
            if "channel-group" in interface.settings:
                # A member's own MTU is not in force.
                interface.settings.pop("mtu", None)
        self.interfaces.join_lags("Port-Channel")
        shared_source = value_of(self._vxlan(), "vxlan mlag source") or value_of(self._vxlan(), "vxlan source")
        if ("mlag" in self.settings or self.bgp.is_gateway) and shared_source in interfaces:
            share_addresses(interfaces[shared_source].settings)
        qos = self.interfaces.qos_by_port(self.qos.resolve)
        ports = {}
        for name, interface in interfaces.items():
            port = build_port(interface, self._defaults(interface, has_start), qos, self.notes)
            # `mtu` bounds only what a port routes.
            ports[name] = port._replace(ip_mtu=None) if port.is_bridged else port
        return ports

    def _settle_switchport(self, interface: Interface, has_start: bool) -> None:
        """Decide whether a port bridges, where it does not say."""
        settings = interface.settings
        address = settings.get("address")
        if "switchport" not in settings:
            if address and not (has_start and self.tree.has_end):
                # A part of a config may have left out `switchport default mode routed`.
                settings["switchport"] = self.notes.default(False, address.line)
            elif has_start and interface.is_complete:
                is_routed = value_of(self.settings, "routed by default", False)
                settings["switchport"] = self.notes.default(not is_routed, interface.number)
        if address and value_of(settings, "switchport"):
            message = f"{interface.name} has an address but is a switchport, so EOS ignores the address"
            self.notes.slip(address.line, message, "add `no switchport` to it")

    def _defaults(self, interface: Interface, has_start: bool) -> Settings:
        if not (has_start and interface.is_complete):
            return {}
        settings: Settings = {}
        if "enabled" not in interface.settings:
            settings["enabled"] = self.notes.default(True, interface.number)
            if interface.kind == "physical":
                settings["enabled"] = self.port_defaults.get("enabled", settings["enabled"])
        if "mtu" not in interface.settings and interface.kind in ("physical", "lag", "vlan"):
            settings["mtu"] = self.port_defaults.get("mtu", self.notes.default(defaults.IP_MTU, interface.number))
        return settings

    def _unbound_qos(self) -> tuple[PortQos, ...]:
        return tuple(
            self.qos.resolve(Interface(name, "other", profile.number, {"qos profile": self.notes.default(name, 1)}))
            for name, profile in self.qos.profiles.items()
        )

    def _routing(self, ports: dict[str, RunningPort], has_start: bool, is_whole: bool) -> Routing:
        source = self._vxlan().get("vxlan source")
        if source:
            self.notes.refer("interface", source.value, source.line)
        usual_udp_port = self.notes.default(VXLAN_UDP_PORT, source.line) if source and is_whole else None
        return Routing(
            bgp=self.bgp.build(has_start),
            runs_igp=value_of(self.settings, "igp", False),
            static_routes=tuple(self.routes.values()),
            evpn=self._evpn(is_whole),
            vtep_source=first_address(ports.get(source.value)) if source else None,
            mlag_vtep=first_address(ports.get(value_of(self._vxlan(), "vxlan mlag source"))),
            vxlan_udp_port=self._vxlan().get("vxlan udp port", usual_udp_port),
            load_balancing=self.settings.get("load balancing", self.notes.default("ecmp", 1) if is_whole else None),
            is_drained=self.settings.get("drained", self.notes.default(False, 1) if is_whole else None),
        )

    def _evpn(self, is_whole: bool) -> tuple[EvpnInstance, ...]:
        instances = []
        for key, vni in self._vxlan().items():
            if not key.startswith("vni ") or vni is None:
                continue
            kind: Literal["vrf", "vlan"] = "vrf" if key.startswith("vni vrf") else "vlan"
            name = key.split()[-1]
            if kind == "vrf" and vrf_name(name):
                self.notes.refer("vrf", name, vni.line)
            targets = self.bgp.targets.get((kind, name), Targets(vni.line))
            # A VLAN that BGP does not list may flood to a static list of VTEPs, and needs no route target.
            is_complete = is_whole and self.bgp.runs_evpn and (kind == "vrf" or (kind, name) in self.bgp.targets)
            is_evpn_vlan = is_whole and self.bgp.runs_evpn and kind == "vlan"
            no_hosts = self.notes.default(False, targets.number) if is_evpn_vlan else None
            instance = EvpnInstance(
                place=vni.place,
                kind=kind,
                name=name,
                vni=vni,
                imports=targets.value(targets.imports, is_complete, self.notes),
                exports=targets.value(targets.exports, is_complete, self.notes),
                exports_hosts=targets.exports_hosts or no_hosts,
            )
            instances.append(instance)
        return tuple(instances)

    def _names(self) -> dict[str, str]:
        spellings: dict[float, set[str]] = {}
        for interface in self.interfaces.by_name.values():
            if speed := interface.settings.get("speed"):
                spellings.setdefault(speed.value, set()).add(value_of(interface.settings, "speed command"))
        names = {f"speed {gbps:g}": "\n".join(sorted(commands)) for gbps, commands in spellings.items()}
        names |= {f"anycast {name}": "" for name, one in self.interfaces.by_name.items() if "anycast" in one.settings}
        for (kind, name), targets in self.bgp.targets.items():
            if kind == "vlan":
                names[f"BGP has vlan {name}"] = ""
            if targets.spans_domains:
                names[f"targets of {kind} {name} span domains"] = ""
            if kind == "bundle":
                members = [key[1] for key, other in self.bgp.targets.items() if other is targets and key[0] == "vlan"]
                names |= {f"bundle of vlan {vlan}": name for vlan in members}
        return names
