"""Read an NX-OS config's top-level commands, and put the switch together."""

from __future__ import annotations

import re
from functools import partial

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import DEFAULT_VRF, VXLAN_UDP_PORT, Routing
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.classifiers import Classifiers
from fabricdesign.running.readers.blocks.interfaces import (
    Interface,
    Interfaces,
    build_port,
    first_address,
    note_vlans,
    share_addresses,
)
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.routes import StaticRoutes, read_prefix_list, read_route_map, read_static_route
from fabricdesign.running.readers.blocks.settings import Settings, apply, switched_on, unless_negated, value_of
from fabricdesign.running.readers.blocks.tree import Line, parse_tree
from fabricdesign.running.readers.nxos import defaults
from fabricdesign.running.readers.nxos.bgp import Bgp
from fabricdesign.running.readers.nxos.features import note_features_off, note_overlay_off
from fabricdesign.running.readers.nxos.grammar import GRAMMAR, NO_BEARING, PORT_NAMES
from fabricdesign.running.readers.nxos.overlay import Overlay
from fabricdesign.running.readers.nxos.policies import GroupPolicies
from fabricdesign.running.readers.nxos.ports import read_port_line
from fabricdesign.running.readers.nxos.qos import Qos

_PRINTED_HEADER = re.compile(r"^!Command: show (running|startup)-config", re.MULTILINE)


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read an NX-OS config, or a part of one."""
    return _Reader(config).switch()


class _Reader:
    """One config as it is read."""

    def __init__(self, config: ConfigText) -> None:
        notes = Notes(config.file, definitions={("vrf", "management"): 1})
        self.config = config
        self.tree = parse_tree(config.text, GRAMMAR)
        self.notes = notes
        self.settings: Settings = {}
        self.port_profiles: dict[str, Settings] = {}
        self.interfaces = Interfaces(PORT_NAMES, notes)
        queuing = GroupPolicies(notes, "queuing")
        self.qos = Qos(notes, Classifiers(notes, "qos-group"), queuing, GroupPolicies(notes, "network-qos"))
        self.bgp = Bgp(notes)
        self.routes: StaticRoutes = {}
        self.overlay = Overlay(notes, self.routes)
        self.anycast_addresses: set[str] = set()

    def switch(self) -> RunningSwitch:
        notes = self.notes
        notes.read_each(self.tree.lines, self._read_line)
        hostname = self.settings.get("hostname")
        # All that holds for the whole switch is printed between its name and its interfaces.
        has_start = bool((hostname or "version" in self.settings) and self.interfaces.by_name)
        is_whole = has_start and self._has_last_parts()
        self.qos.has_all_of_system |= has_start
        self.qos.classifiers.link()
        self.qos.refer(self.qos.system)
        ports = self._ports(has_start, is_whole)
        note_vlans(self.tree.lines, ports.values(), notes)
        routing = self._routing(ports, is_whole)
        if is_whole:
            note_features_off(self.settings, self.interfaces, self.overlay, routing)
            note_overlay_off(self.bgp, self.interfaces.by_name.get("nve1"), routing)
        policy_kinds = ("policy-map", self.qos.queuing.kind, self.qos.network.kind)
        peer_links = (name for name, port in self.interfaces.by_name.items() if "peer link" in port.settings)
        return RunningSwitch(
            name=hostname.value if hostname else self.config.fallback_name,
            dialect="nxos",
            files=(self.config.file,),
            place=notes.place(hostname.line if hostname else 1),
            is_whole=is_whole,
            ports=ports,
            unbound_qos=() if ports else self._unbound_qos(),
            routing=routing,
            mlag=self.settings.get("vpc"),
            mlag_peer=value_of(self.settings, "vpc peer", ""),
            peer_link=next(peer_links, ""),
            undefined=notes.undefined() if is_whole else (),
            unused=notes.unused(*policy_kinds) if is_whole else (),
            slips=tuple(sorted(notes.slips.values())),
            unread=tuple(sorted(notes.unread_lines.values())),
            lines_skipped=len(notes.skipped_lines) + self.tree.text_lines,
            names=self._names(),
        )

    def _has_last_parts(self) -> bool:
        """Tell whether the file reaches the end of a config, which NX-OS does not mark."""
        if self.bgp.routers:
            return self.bgp.is_complete
        if value_of(self.settings, "feature bgp"):
            return False
        is_printed = _PRINTED_HEADER.search(self.config.text) is not None
        return "last lines" in self.settings or self.tree.has_end or not (is_printed or self._ends_in_a_port())

    def _ends_in_a_port(self) -> bool:
        return self.tree.open_block is not None and self.tree.open_block.statement.words[0] == "interface"

    def _is_complete(self, line: Line) -> bool:
        """Tell whether a block is all there. A file's last may not be, unless it is BGP and ends as a neighbor does."""
        if line is not self.tree.open_block:
            return True
        if line.statement.words[:2] == ("system", "qos"):
            return len(line.children) > 1
        if line.statement.words[0] != "router" or not line.children:
            return False
        last = line.children[-1]
        last_commands = {child.statement.words[0] for child in (last, *last.descendants())}
        has_neighbors = any(child.statement.words[0] == "neighbor" for child in line.descendants())
        return has_neighbors and bool(last.children) and bool(last_commands & {"inherit", "address-family"})

    def _read_line(self, line: Line) -> None:
        notes = self.notes
        qos = self.qos
        match line.statement.words:
            case ("interface", name, *_) if name != "breakout":
                self.interfaces.read_block(line, self._is_complete(line), partial(read_port_line, notes))
            case ("port-profile", *_, name):
                notes.define("port-profile", name, line)
                notes.read_each(line.children, partial(read_port_line, notes, self.port_profiles.setdefault(name, {})))
            case ("system", "qos"):
                notes.read_each(line.children, partial(read_port_line, notes, qos.system))
                qos.has_all_of_system = self._is_complete(line)
            case ("priority-flow-control", *_):
                read_port_line(notes, qos.settings, line)
            case ("class-map" | "policy-map", _, *_):
                self._read_map(line)
            case ("ip" | "ipv6", "access-list", _):
                qos.classifiers.read_access_list(line)
            case ("router", "bgp", asn):
                self.bgp.read_block(line, asn, self._is_complete(line))
            case ("vrf", "context", name):
                self.overlay.read_vrf(line, name)
            case ("vlan", "configuration", *_):
                for child in line.children:
                    if child.statement.words[0] == "service-policy":
                        qos.has_vlan_policy = True
                        notes.refer("policy-map", child.statement.words[-1], child.number)
                        notes.unread(child)
            case ("vlan", vlan, *_):
                self.overlay.read_vlan(line, vlan)
            case ("evpn",):
                notes.read_each(line.children, self.overlay.read_evpn_vni)
            case ("ip" | "ipv6", "route", *terms):
                read_static_route(self.routes, DEFAULT_VRF, terms, line, PORT_NAMES, notes)
            case ("ip" | "ipv6", "prefix-list", name, *_):
                read_prefix_list(line, name, notes)
            case ("route-map", name, *_):
                read_route_map(line, name, notes)
            case _:
                self._read_setting(line)

    def _read_map(self, line: Line) -> None:
        terms = line.statement.words
        map_type = terms[2] if terms[1] == "type" and len(terms) > 3 else "qos"
        is_policy = terms[0] == "policy-map"
        policies = {"queuing": self.qos.queuing, "network-qos": self.qos.network}.get(map_type)
        if policies and is_policy:
            policies.read_policy(line, self._is_complete(line))
        elif policies:
            policies.read_class_map(line)
        elif map_type != "qos":
            self.notes.skip(line)
        elif is_policy:
            self.qos.classifiers.read_policy(line)
        else:
            self.qos.classifiers.read_class_map(line, needs_all="match-any" not in terms)

    def _read_setting(self, line: Line) -> None:
        statement = line.statement
        store = partial(apply, self.settings, line=line, notes=self.notes)
        match statement.words:
            case ("hostname" | "switchname", name):
                store({"hostname": unless_negated(statement, name)})
            case ("version", *release):
                store({"version": True})
                self.qos.may_lack_watchdog = bool(defaults.RELEASE_WITHOUT_WATCHDOG.match("".join(release)))
            case ("feature", *_) | ("nv", "overlay", "evpn"):
                store({statement.text: switched_on(statement)})
                self.notes.skip(line)
            case ("vxlan", "udp", "port", udp_port):
                store({"vxlan udp port": unless_negated(statement, words.number(udp_port, 65535))})
            case ("system", "default", "switchport"):
                store({"switchport": switched_on(statement)})
            case ("system", "mode", "maintenance"):
                store({"drained": switched_on(statement)})
            case ("vpc", "domain", domain):
                store({"vpc": unless_negated(statement, domain)})
                for child in line.children:
                    match child.statement.words:
                        case ("peer-keepalive", "destination", address, *_):
                            self.settings["vpc peer"] = self.notes.stated(address, child)
            case ("router", "ospf" | "ospfv3" | "isis" | "eigrp" | "rip", *_):
                store({"igp": switched_on(statement)})
                self.notes.skip(line)
            case ("ip", "pim", "anycast-rp", address, _):
                self.anycast_addresses.add(f"{address}/32")
            case ("hardware", "profile", "dlb"):
                is_per_packet = any("per-packet" in child.statement.words for child in line.children)
                store({"load balancing": unless_negated(statement, "spray" if is_per_packet else "flowlet")})
            case ("line" | "boot", *_):
                store({"last lines": True})
                self.notes.skip(line)
            case _ if NO_BEARING.match(statement.text) or statement.is_negated:
                self.notes.skip(line)
            case _:
                self.notes.unread(line)

    def _nve(self) -> Settings:
        nve = self.interfaces.by_name.get("nve1")
        return nve.settings if nve else {}

    def _ports(self, has_start: bool, is_whole: bool) -> dict[str, RunningPort]:
        interfaces = self.interfaces.by_name
        for interface in interfaces.values():
            interface.is_complete |= is_whole
            self._inherit(interface)
            self._share_addresses(interface)
            if interface.kind in ("physical", "lag") and "switchport" not in interface.settings:
                has_address = any(key.startswith(("address", "vrf")) for key in interface.settings)
                is_bridged = not has_address and value_of(self.settings, "switchport", True)
                interface.settings["switchport"] = self.notes.default(is_bridged, interface.number)
            if interface.kind not in ("physical", "lag"):
                self.qos.refer(interface.settings)
        self.interfaces.join_lags("port-channel")

        # DCBX needs LLDP. A switch that forces PFC on some ports is taken not to negotiate it on the others.
        forces_pfc = any(value_of(interface.settings, "qos pfc") == "on" for interface in interfaces.values())
        self.qos.may_have_lldp = not is_whole or bool(value_of(self.settings, "feature lldp"))
        self.qos.forces_pfc = forces_pfc
        qos = self.interfaces.qos_by_port(self.qos.resolve)
        has_policy_mtu = self._may_have_policy_mtu()
        return {
            name: build_port(interface, self._defaults(interface, has_start, has_policy_mtu), qos, self.notes)
            for name, interface in interfaces.items()
        }

    def _may_have_policy_mtu(self) -> bool:
        """Tell whether the network-qos policy may set the MTU of ports that bridge, as on a Nexus 3000 or 5000.

        Those have neither the eight-queue classes of a Nexus 9000, nor `mtu` on such a port.
        """
        network = self.qos.network_policy(1)
        if any("8q" in found.name for found in network.by_group.values()):
            return False
        for interface in self.interfaces.by_name.values():
            if value_of(interface.settings, "switchport") and "mtu" in interface.settings:
                return False
        return not network.is_complete or any("mtu" in found.settings for found in network.by_group.values())

    def _inherit(self, interface: Interface) -> None:
        seen = set()
        profile = interface.settings.get("profile")
        while profile and profile.value not in seen:
            seen.add(profile.value)
            self.notes.refer("port-profile", profile.value, profile.line)
            interface.is_complete &= profile.value in self.port_profiles
            inherited = self.port_profiles.get(profile.value, {})
            interface.settings = inherited | interface.settings
            profile = inherited.get("profile")

    def _share_addresses(self, interface: Interface) -> None:
        settings = interface.settings
        is_anycast = "anycast" in settings or value_of(settings, "address") in self.anycast_addresses
        if is_anycast or interface.name == value_of(self._nve(), "border source"):
            share_addresses(settings)
        elif interface.kind == "loopback" and "vpc" in self.settings:
            share_addresses(settings, "address secondary")

    def _defaults(self, interface: Interface, has_start: bool, has_policy_mtu: bool) -> Settings:
        """Give a port's defaults. Whether an Ethernet port starts shut down depends on the model."""
        if not (has_start and interface.is_complete):
            return {}
        settings: Settings = {}
        if interface.kind in ("loopback", "vlan"):
            settings["enabled"] = self.notes.default(interface.kind == "loopback", interface.number)
        is_bridged = value_of(interface.settings, "switchport")
        if interface.kind in ("physical", "lag", "vlan") and not (is_bridged and has_policy_mtu):
            settings["mtu"] = self.notes.default(defaults.IP_MTU, interface.number)
        return settings

    def _unbound_qos(self) -> tuple[PortQos, ...]:
        """Give what a port would get from each policy of type qos."""
        found = []
        for name in self.qos.classifiers.policies:
            number = self.notes.definitions["policy-map", name]
            port = Interface(name, "other", number, {"qos policy": self.notes.default(name, number)}, is_complete=False)
            found.append(self.qos.resolve(port))
        return tuple(found)

    def _routing(self, ports: dict[str, RunningPort], is_whole: bool) -> Routing:
        source = self._nve().get("vxlan source")
        if source:
            self.notes.refer("interface", source.value, source.line)
        usual_udp_port = self.notes.default(VXLAN_UDP_PORT, source.line) if source and is_whole else None
        main = self.bgp.routers[DEFAULT_VRF].settings if self.bgp.routers else {}
        drained = self.settings.get("drained") or main.get("drained")
        return Routing(
            bgp=self.bgp.build(),
            runs_igp=value_of(self.settings, "igp", False),
            static_routes=tuple(self.routes.values()),
            evpn=self.overlay.instances(self._nve(), value_of(main, "asn"), self.bgp.rewrites_targets),
            vtep_source=first_address(ports.get(source.value), prefers_shared=True) if source else None,
            vxlan_udp_port=self.settings.get("vxlan udp port", usual_udp_port),
            load_balancing=self.settings.get("load balancing", self.notes.default("ecmp", 1) if is_whole else None),
            is_drained=drained or (self.notes.default(False, 1) if is_whole else None),
        )

    def _names(self) -> dict[str, str]:
        names = dict(self.overlay.names)
        names |= {f"vlan of vni {vni.value}": vlan for vlan, vni in self.overlay.vni_by_vlan.items() if vni}
        names |= {key: value_of(self._nve(), key) for key in self._nve() if key.startswith("member vni")}
        names |= {f"anycast {name}": "" for name, one in self.interfaces.by_name.items() if "anycast" in one.settings}
        for policy in self.qos.classifiers.policies:
            found = self.qos.classifiers.classify(policy)
            classes = found.by_dscp.items() if found else ()
            names[f"policy {policy}"] = " ".join(f"{dscp}={name.value}" for dscp, name in classes if name)
        names |= self.qos.network.uses() | self.qos.queuing.uses()
        if value_of(self.qos.settings, "qos watchdog"):
            names["watchdog"] = "on the switch"
        if "qos pfc override" in self.qos.settings:
            names["pfc override"] = "on the switch"
        if any(template_type == "peer-session" for template_type, _ in self.bgp.templates):
            names["nests templates"] = "peer-session"
        return names
