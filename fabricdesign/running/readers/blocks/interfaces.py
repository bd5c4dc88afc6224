"""The `interface` blocks: the commands that both dialects have, and the ports that they describe."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_interface

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import PortKind, RunningPort
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.port_names import PortNames
from fabricdesign.running.readers.blocks.settings import Mark, Meaning, Settings, unless_negated, value_of, with_value
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line

_MOST_PORTS = 20_000
_MOST_SETTINGS = 500_000
_OF_THE_LAG = ("mtu", "switchport", "qos trust", "qos policy")
"""The settings in which a LAG overrules its members."""
_NO_BEARING = re.compile(
    r"(arp|autostate|bfd|cdp|dhcp|dot1x|duplex|encapsulation|isis|lacp|link|lldp|load-interval|logging|mac-address"
    r"|mpls|multicast|ntp|ospfv3|pim|ptp|sflow|snmp|spanning-tree|storm-control|switchport|transceiver|udld|vrrp"
    r"|ip (arp|dhcp|directed-broadcast|helper-address|igmp|local-proxy-arp|ospf|pim|proxy-arp|redirects|router|verify)"
    r"|ipv6 (dhcp|enable|link-local|mld|nd|ospf|pim|redirects|router|verify))\b"
)


@dataclass(slots=True)
class Interface:
    """All that a config's blocks say of one interface."""

    name: str
    kind: PortKind
    number: int
    """The line of its first block."""
    settings: Settings = field(default_factory=dict)
    is_complete: bool = True
    """False if the file may have been cut off in its block."""


@dataclass
class Interfaces:
    """A switch's interfaces, as their blocks are read."""

    names: PortNames
    notes: Notes
    by_name: dict[str, Interface] = field(default_factory=dict)
    settings_read: int = 0
    """It bounds the work that ranges can cause."""

    def read_block(self, line: Line, is_complete: bool, read_line: Callable[[Settings, Line], None]) -> None:
        statement = line.statement
        names = self.names.expand(" ".join(statement.words[1:]), self.by_name)
        for name in names:
            if self.settings_read > _MOST_SETTINGS or len(self.by_name) > _MOST_PORTS:
                message = "this file names more interfaces than a switch has"
                fix = "check its interface ranges, and give each switch a file of its own"
                raise InputError(Problem((), message, fix, self.notes.file, Position(line.number, 1)))
            if statement.is_negated:
                self.by_name.pop(name, None)
                continue
            if name not in self.by_name:
                self.by_name[name] = Interface(name, self.names.kind(name), line.number)
                self.notes.define("interface", name, line)
            interface = self.by_name[name]
            interface.is_complete = is_complete
            for child in line.children:
                read_line(interface.settings, child)
            self.settings_read += 1 + len(line.children) + len(interface.settings)

    def join_lags(self, lag_type: str) -> None:
        """Give each member of a LAG what the LAG passes on, and its name as the setting `lag`."""
        for member in self.by_name.values():
            group = member.settings.get("channel-group")
            if not group:
                continue
            member.settings["lag"] = with_value(group, f"{lag_type}{group.value}")
            lag = self.by_name.get(f"{lag_type}{group.value}")
            if lag is None or lag is member:
                continue
            for key, setting in lag.settings.items():
                is_passed_on = key.startswith("qos") and key not in member.settings
                if is_passed_on or key in _OF_THE_LAG:
                    member.settings[key] = setting

    def qos_by_port(self, resolve: Callable[[Interface], PortQos]) -> dict[str, PortQos]:
        """Work out QoS once for each kind of port. A LAG has its first member's, since the queues are the members'."""
        by_settings: dict[object, PortQos] = {}
        by_port: dict[str, PortQos] = {}
        by_lag: dict[str, PortQos] = {}
        for name, interface in self.by_name.items():
            if interface.kind not in ("physical", "lag"):
                continue
            settings = interface.settings
            stated = [(key, setting and setting.value) for key, setting in settings.items() if "qos" in key]
            signature = (interface.is_complete, value_of(settings, "switchport"), *stated)
            if signature not in by_settings:
                by_settings[signature] = resolve(interface)
            by_port[name] = by_settings[signature]
            if "lag" in settings:
                by_lag.setdefault(value_of(settings, "lag"), by_port[name])
        return by_port | by_lag


def link_pause(settings: Settings) -> Value[bool] | None:
    """Find the line that turns on 802.3x pauses in either direction."""
    return settings.get("qos link pause send") or settings.get("qos link pause receive")


def common_meaning(statement: Statement) -> Meaning:
    """Interpret a command of an interface that is the same in both dialects."""
    match statement.words:
        case ("description", *text):
            return {"description": unless_negated(statement, " ".join(text))}
        case ("ip" | "ipv6" as family, "address", *rest):
            return _address_meaning(statement, family, rest)
        case ("shutdown",):
            return {"enabled": Mark.DEFAULT if statement.is_reset else statement.is_negated}
        case ("switchport",):
            return {"switchport": Mark.DEFAULT if statement.is_reset else not statement.is_negated}
        case ("switchport", "access", "vlan", *_) if statement.is_negated:
            return {"access vlan": Mark.DEFAULT}
        case ("switchport", "access", "vlan", vlan) if vlan.isdecimal():
            return {"access vlan": words.number(vlan, words.MAX_VLAN)}
        case ("switchport", "mode", *mode):
            return {"trunk": unless_negated(statement, mode[:1] == ["trunk"])}
        case ("mtu" | "channel-group" as key, *_) if statement.is_negated:
            return {key: Mark.DEFAULT}
        case ("mtu", size):
            return {"mtu": words.number(size, 65535)}
        case ("channel-group", group, *_):
            return {"channel-group": words.number(group)}
        case ("flowcontrol", "send" | "receive" as direction, "on" | "desired") if not statement.is_negated:
            return {f"qos link pause {direction}": True}
        case ("flowcontrol", "send" | "receive" as direction, *state) if statement.is_negated or state == ["off"]:
            return {f"qos link pause {direction}": Mark.DEFAULT}
        case ("flowcontrol", _, "off"):
            return {}
        case ("flowcontrol" | "shape", *_) if statement.is_negated:
            return {}
        case ("ip" | "ipv6" | "mac", "access-group" | "traffic-filter", *_) if statement.is_negated:
            return {}
    if _NO_BEARING.match(statement.text):
        return {}
    raise ValueError


def _address_meaning(statement: Statement, family: str, rest: list[str]) -> Meaning:
    if rest and rest[0] in ("dhcp", "unnumbered", "use-link-local-only", "auto-config", "autoconfig"):
        return {}
    if not rest and statement.is_negated:
        return {"address": Mark.DEFAULT} if family == "ip" else {}
    if rest and rest[0].lower().startswith("fe80:"):
        return {}
    address = words.port_address(rest)
    if family == "ipv6":
        return {f"address {address}": unless_negated(statement, address)}
    if "secondary" in rest:
        return {f"address secondary {address}": unless_negated(statement, address)}
    return {"address": unless_negated(statement, address)}


def vrf_name(word: str) -> str:
    return DEFAULT_VRF if word == "default" else word


def share_addresses(settings: Settings, key_start: str = "address") -> None:
    """Mark a port's addresses as meant to be on other switches too."""
    for key in [key for key in settings if key.startswith(key_start)]:
        settings[f"shared {key}"] = settings.pop(key)


def build_port(interface: Interface, defaults: Settings, qos: Mapping[str, PortQos], notes: Notes) -> RunningPort:
    settings = defaults | interface.settings
    addresses = [(key, setting) for key, setting in settings.items() if "address" in key and setting]
    own = tuple([setting for key, setting in addresses if key.startswith("address")])
    shared = [setting for key, setting in addresses if key.startswith("shared")]
    vrf = settings.get("vrf")
    if vrf and vrf.value:
        notes.refer("vrf", vrf.value, vrf.line)
    parent = value_of(settings, "lag", "")
    if interface.kind == "subinterface":
        parent = interface.name.partition(".")[0]
    is_bridged = value_of(settings, "switchport", False)
    is_trunk = is_bridged and value_of(settings, "trunk", False)
    return RunningPort(
        name=interface.name,
        kind=interface.kind,
        place=notes.place(interface.number),
        description=value_of(settings, "description", ""),
        enabled=settings.get("enabled"),
        speed_gbps=settings.get("speed"),
        fec=settings.get("fec"),
        negotiates=settings.get("negotiates"),
        ip_mtu=settings.get("mtu"),
        addresses=own,
        shared_addresses=tuple([_with_length(address, own) for address in shared]),
        vrf=vrf.value if vrf else DEFAULT_VRF,
        is_bridged=is_bridged,
        parent=parent,
        qos=qos.get(interface.name),
        access_vlan=settings.get("access vlan") if is_bridged and not is_trunk else None,
        is_trunk=is_trunk,
        lanes=settings.get("lanes"),
        mlag_id=settings.get("mlag id") if interface.kind == "lag" else None,
    )


def note_vlans(lines: Iterable[Line], ports: Iterable[RunningPort], notes: Notes) -> None:
    """Note the VLANs of access ports in use, and the lines that define them. VLAN 1 needs none."""
    used = [port.access_vlan for port in ports if port.access_vlan and (not port.enabled or port.enabled.value)]
    if not used:
        return
    wanted = {vlan.value for vlan in used} - {1}
    for line in lines:
        match line.statement.words:
            case ("vlan", listed, *_) if listed[0].isdecimal():
                try:
                    defined = wanted.intersection(words.numbers(line.statement.words[1:], words.MAX_VLAN))
                except ValueError:
                    # It may define any of them.
                    return
                for number in defined:
                    notes.define("vlan", str(number), line)
    for vlan in used:
        if vlan.value in wanted:
            notes.refer("vlan", str(vlan.value), vlan.line)


def _with_length(shared: Value[str], own: tuple[Value[str], ...]) -> Value[str]:
    """Give a virtual router's address the prefix length of the subnet that it is in."""
    if "/" in shared.value:
        return shared
    for address in own:
        subnet = ip_interface(address.value).network
        if ip_address(shared.value) in subnet:
            return with_value(shared, f"{shared.value}/{subnet.prefixlen}")
    return with_value(shared, f"{shared.value}/{ip_address(shared.value).max_prefixlen}")


def first_address(port: RunningPort | None, prefers_shared: bool = False) -> Value[str] | None:
    """Give the address from which a port sends tunnels, without its prefix length."""
    if port is None:
        return None
    addresses = port.addresses + port.shared_addresses
    if prefers_shared:
        addresses = port.shared_addresses + port.addresses
    if not addresses:
        return None
    return with_value(addresses[0], addresses[0].value.partition("/")[0])
