"""What the commands of an EOS interface or QoS profile set."""

from __future__ import annotations

import re
from functools import lru_cache

from fabricdesign.running.model.qos import Ecn
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.interfaces import common_meaning, vrf_name
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.settings import Mark, Meaning, Settings, apply, switched_on, unless_negated
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.eos.grammar import PORT_NAMES

_SPEED = re.compile(r"([0-9]{1,6}(?:\.[0-9])?)([mgt]?)(?:full|half|-([0-9]{1,2}))?")
_QUEUE_COMMANDS = frozenset({"tx-queue", "uc-tx-queue", "mc-tx-queue"})
_MBPS_BY_UNIT = {"": 1, "m": 1, "g": 1000, "t": 1_000_000}
_NO_BEARING = re.compile(
    r"(bgp session|dcbx|evpn|flow tracker|l2-protocol|mlag|monitor|phy|poe|queue-monitor|tcp|traffic-loopback|vlan id"
    r"|vmtracer|vxlan|ip attached-host|ipv6 attached-host)\b"
)
_SETTINGS_BY_COMMAND = {
    "mtu": ("mtu",),
    "speed": ("speed", "negotiates", "lanes"),
    "error-correction": ("fec",),
    "qos": ("qos trust",),
    "priority-flow-control": ("qos pfc doubt",),
    "service-profile": ("qos profile",),
    "service-policy": ("qos policy",),
    "traffic-policy": ("qos policy",),
}
"""What is unknown after a line of each command that we could not read."""


def read_port_line(notes: Notes, settings: Settings, line: Line) -> None:
    try:
        if line.statement.words[0] in _QUEUE_COMMANDS:
            _read_queue(notes, settings, line)
        else:
            apply(settings, _meaning(line.statement), line, notes)
    except ValueError as error:
        notes.failed(line, error)
        settings.update(dict.fromkeys(_SETTINGS_BY_COMMAND.get(line.statement.words[0], ())))


@lru_cache(maxsize=4096)
def _meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("description", *_) | ("ip", "address", _):
            # Each port has its own, so these are the ones that the cache misses.
            pass
        case ("ip" | "ipv6", "address", "virtual", *rest):
            address = words.port_address(rest)
            return {f"shared address {address}": unless_negated(statement, address), "anycast": True}
        case ("mlag", *_) if statement.is_negated:
            return {"mlag id": Mark.DEFAULT}
        case ("mlag", number) if number.isdecimal():
            return {"mlag id": words.number(number)}
        case ("ip" | "ipv6", "virtual-router", "address", text) | ("vrrp", _, "ip" | "ipv4" | "ipv6", text):
            address = words.port_address([text]) if "/" in text else words.address(text)
            return {f"shared address {address}": unless_negated(statement, address)}
        case ("vrf", *_) if statement.is_negated:
            return {"vrf": Mark.DEFAULT}
        case ("vrf", name) | ("vrf", "forwarding", name):
            return {"vrf": vrf_name(name)}
        case ("profile", name):
            return {"profile": unless_negated(statement, name)}
        case ("speed", *rest):
            return _speed_meaning(statement, rest)
        case ("error-correction", "encoding", *rest):
            return _fec_meaning(statement, rest)
        case ("l2", "mtu" | "mru", *_) if statement.is_negated:
            return {}
        case ("qos" | "priority-flow-control" | "service-profile" | "service-policy", *_):
            return _qos_meaning(statement)
        case ("vxlan", *_):
            return _vxlan_meaning(statement)
        case _ if _NO_BEARING.match(statement.text):
            return {}
    return common_meaning(statement)


def _speed_meaning(statement: Statement, rest: list[str]) -> Meaning:
    if statement.is_negated:
        return {"speed": Mark.DEFAULT, "negotiates": Mark.DEFAULT, "lanes": Mark.DEFAULT}
    speeds = [word.lower() for word in rest if word not in ("forced", "auto", "sfp-1000baset")]
    if "auto" in rest and len(speeds) != 1:
        return {"speed": Mark.DEFAULT, "negotiates": True, "lanes": Mark.DEFAULT}
    match = _SPEED.fullmatch(" ".join(speeds))
    if not match:
        raise ValueError
    gbps = float(match[1]) * _MBPS_BY_UNIT[match[2]] / 1000
    lanes = int(match[3]) if match[3] else Mark.DEFAULT
    return {"speed": gbps, "lanes": lanes, "negotiates": "auto" in rest, "speed command": statement.text}


def _fec_meaning(statement: Statement, rest: list[str]) -> Meaning:
    if statement.is_reset or (statement.is_negated and rest):
        return {"fec": Mark.DEFAULT}
    if statement.is_negated:
        return {"fec": "none"}
    match rest:
        case ["reed-solomon", *_]:
            return {"fec": "rs"}
        case ["fire-code"]:
            return {"fec": "fc"}
    raise ValueError


def _qos_meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("service-profile", *_) if statement.is_negated:
            return {"qos profile": Mark.DEFAULT}
        case ("service-profile", name):
            return {"qos profile": name}
        case ("service-policy", "type", "qos", "input", name) | ("service-policy", "input", name):
            return {"qos policy": unless_negated(statement, name)}
        case ("service-policy", "type", "pbr", *_):
            return {"policy routing": Mark.UNKNOWN}
        case ("qos", "trust", *_) if statement.is_negated:
            return {"qos trust": Mark.DEFAULT if statement.is_reset else "none"}
        case ("qos", "trust", "dscp" | "cos" as trust):
            return {"qos trust": trust}
        case ("qos", "cos", cos):
            return {"qos cos": unless_negated(statement, words.number(cos, 7))}
        case ("qos", "dscp" | "cos", *_):
            return {}
        case ("priority-flow-control", "on") | ("priority-flow-control", "mode", "on"):
            return {"qos pfc": switched_on(statement)}
        case ("priority-flow-control",) | ("priority-flow-control", "mode") if statement.is_negated:
            return {"qos pfc": switched_on(statement)}
        case ("priority-flow-control", "priority", *priorities, "drop" | "no-drop" as action):
            is_no_drop = unless_negated(statement, action == "no-drop")
            return {f"qos no-drop {priority}": is_no_drop for priority in words.numbers(priorities, 7)}
        case ("priority-flow-control", "priority", priority) if statement.is_negated:
            return {f"qos no-drop {words.number(priority, 7)}": Mark.DEFAULT}
        case ("priority-flow-control", "pause", "watchdog"):
            return {"qos watchdog": switched_on(statement)}
        case ("priority-flow-control", "pause", "watchdog", "port", "timer", *_):
            return {"qos watchdog timer": unless_negated(statement, True)}
        case ("priority-flow-control", "pause", "watchdog", "port", "action", *_):
            return {}
    raise ValueError


def _vxlan_meaning(statement: Statement) -> Meaning:
    match statement.words[1:]:
        case ("source-interface", *name):
            return {"vxlan source": unless_negated(statement, PORT_NAMES.one("".join(name)))}
        case ("mlag", "source-interface", *name):
            return {"vxlan mlag source": unless_negated(statement, PORT_NAMES.one("".join(name)))}
        case ("udp-port", *_) if statement.is_negated:
            return {"vxlan udp port": Mark.DEFAULT}
        case ("udp-port", udp_port):
            return {"vxlan udp port": words.number(udp_port, 65535)}
        case ("vrf", name, "vni", vni):
            return {f"vni vrf {name}": unless_negated(statement, _vni(vni))}
        case ("vlan", vlan, "vni", vni) if "." in vni:
            return {f"vni vlan {words.number(vlan, words.MAX_VLAN)}": unless_negated(statement, _vni(vni))}
        case ("vlan", vlans, "vni", vnis) | ("vlan", "add", vlans, "vni", vnis):
            pairs = zip(words.numbers([vlans], words.MAX_VLAN), _vnis(vnis), strict=True)
            return {f"vni vlan {vlan}": unless_negated(statement, vni) for vlan, vni in pairs}
        case rest if "vni" in rest:
            raise ValueError
    return {}


def _vni(word: str) -> int:
    """Read a VNI, which may be written as three dotted bytes."""
    if word.count(".") == 2:
        return int.from_bytes(bytes(words.number(part, 255) for part in word.split(".")))
    return words.number(word, words.MAX_VNI)


def _vnis(word: str) -> list[int]:
    return words.numbers([word], words.MAX_VNI)


def _read_queue(notes: Notes, settings: Settings, line: Line) -> None:
    command = line.statement.words[0]
    if command == "mc-tx-queue":
        notes.skip(line)
        return
    for queue in _queues(line.statement):
        if line.statement.is_negated:
            for key in ("ecn", "strict", "weight", "shaped"):
                settings.pop(f"qos {key} {queue}", None)
        for child in line.children:
            try:
                apply(settings, _queue_meaning(child.statement, queue), child, notes)
            except ValueError:
                notes.unread(child)
                if "ecn" in child.statement.words:
                    settings[f"qos ecn {queue}"] = None
    settings["qos queue command"] = notes.stated(command, line)


@lru_cache(maxsize=64)
def _queues(statement: Statement) -> frozenset[int]:
    return frozenset(words.numbers(statement.words[1:], 11))


@lru_cache(maxsize=1024)
def _queue_meaning(statement: Statement, queue: int) -> Meaning:
    match statement.words:
        case ("priority",) | ("priority", "strict"):
            return {f"qos strict {queue}": switched_on(statement)}
        case ("bandwidth", "percent", *_) if statement.is_negated:
            return {f"qos weight {queue}": Mark.DEFAULT}
        case ("bandwidth", "percent", percent):
            return {f"qos weight {queue}": words.number(percent, 100)}
        case ("shape", "rate", *_):
            return {f"qos shaped {queue}": unless_negated(statement, True)}
        case ("bandwidth", *_) | ("random-detect", "ecn", "count"):
            return {}
        case ("random-detect", "ecn", *_) if statement.is_negated:
            return {f"qos ecn {queue}": Mark.DEFAULT}
        case ("random-detect", "ecn", "minimum-threshold", low, low_unit, "maximum-threshold", high, high_unit, *rest):
            percent = words.word_after(rest, "max-mark-probability")
            probability = words.number(percent, 100) if percent else None
            return {f"qos ecn {queue}": Ecn(words.depth(low, low_unit), words.depth(high, high_unit), probability)}
        case _ if statement.is_negated:
            return {}
    raise ValueError
