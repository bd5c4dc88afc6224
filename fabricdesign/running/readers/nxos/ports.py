"""What the commands of an NX-OS interface, port profile or `system qos` set."""

from __future__ import annotations

import re
from functools import lru_cache

from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.interfaces import common_meaning, vrf_name
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.settings import Mark, Meaning, Settings, apply, switched_on, unless_negated
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.nxos.grammar import PORT_NAMES

_FEC_BY_NAME = {
    "rs-fec": "rs",
    "rs-cons16": "rs",
    "rs-ieee": "rs",
    "cl91": "rs",
    "fc-fec": "fc",
    "cl74": "fc",
    "off": "none",
    "auto": "auto",
}
_NO_BEARING = re.compile(
    r"(advertise|bandwidth|beacon|delay|evpn|global|host-reachability|hsrp|medium|multisite|source-interface|state|vpc"
    r"|vrrpv3|(ip|ipv6) (forward|passive-interface|port-unreachable|unnumbered|unreachables))\b"
)
_SETTINGS_BY_COMMAND = {
    "mtu": ("mtu",),
    "speed": ("speed",),
    "fec": ("fec",),
    "priority-flow-control": ("qos pfc", "qos watchdog"),
    "service-policy": ("qos policy", "qos queuing output"),
}
"""What is unknown after a line of each command that we could not read."""


def read_port_line(notes: Notes, settings: Settings, line: Line) -> None:
    try:
        apply(settings, _meaning(line.statement), line, notes)
        if line.statement.words[0] in ("hsrp", "vrrp", "vrrpv3"):
            _read_virtual_router(notes, settings, line)
        elif line.statement.words[0] == "member":
            flooding = [child.statement.text for child in line.children if not child.statement.is_negated]
            settings[line.statement.text] = notes.stated("\n".join(flooding), line)
    except ValueError as error:
        notes.failed(line, error)
        settings.update(dict.fromkeys(_SETTINGS_BY_COMMAND.get(line.statement.words[0], ())))


def _read_virtual_router(notes: Notes, settings: Settings, line: Line) -> None:
    for child in line.children:
        match child.statement.words:
            case ("ip" | "ipv6" | "address", text, *_) if words.is_address(text):
                address = words.address(text.partition("/")[0])
                settings[f"shared address {address}"] = notes.stated(address, child)


@lru_cache(maxsize=4096)
def _meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("vrf", "member", name):
            return {"vrf": unless_negated(statement, vrf_name(name))}
        case ("inherit", "port-profile", name):
            return {"profile": unless_negated(statement, name)}
        case ("speed" | "fec" as key, *_) if statement.is_negated:
            return {key: Mark.DEFAULT}
        case ("speed", "auto", *_):
            return {"speed": Mark.DEFAULT}
        case ("speed", mbps):
            return {"speed": words.number(mbps) / 1000}
        case ("fec", name) if name in _FEC_BY_NAME:
            return {"fec": _FEC_BY_NAME[name]}
        case ("vpc", "peer-link"):
            return {"peer link": unless_negated(statement, True)}
        case ("vpc",) if statement.is_negated:
            return {"mlag id": Mark.DEFAULT}
        case ("vpc", number) if number.isdecimal():
            return {"mlag id": unless_negated(statement, words.number(number))}
        case ("negotiate", "auto", *_):
            return {"negotiates": switched_on(statement)}
        case ("fabric", "forwarding", "mode", "anycast-gateway", *_):
            return {"anycast": unless_negated(statement, True)}
        case ("source-interface", *name) if name and name[0] != "hold-down-time":
            return {"vxlan source": unless_negated(statement, PORT_NAMES.one("".join(name).partition("anycast")[0]))}
        case ("host-reachability", "protocol", *_):
            return {"host reachability": unless_negated(statement, True)}
        case ("multisite", "border-gateway", "interface", *name):
            return {"border source": unless_negated(statement, PORT_NAMES.one("".join(name)))}
        case ("member", "vni", listed, *_):
            return {f"vni {vni}": unless_negated(statement, vni) for vni in words.numbers([listed], words.MAX_VNI)}
        case ("service-policy", *terms):
            return _policy_meaning(statement, [term for term in terms if term != "no-stats"])
        case ("priority-flow-control", *terms):
            return _pfc_meaning(statement, terms)
        case ("switchport", "mode" | "access" | "trunk", *_) if not statement.is_negated:
            return {"switchport": True, **common_meaning(statement)}
        case _ if _NO_BEARING.match(statement.text):
            return {}
    return common_meaning(statement)


def _policy_meaning(statement: Statement, terms: list[str]) -> Meaning:
    match terms:
        case ["type", "qos", "input", name] | ["input", name]:
            return {"qos policy": unless_negated(statement, name)}
        case ["type", "qos", "output", name] | ["output", name]:
            return {"qos output policy": unless_negated(statement, name)}
        case ["type", "queuing", "input" | "output" as direction, name]:
            return {f"qos queuing {direction}": unless_negated(statement, name)}
        case ["type", "network-qos", name]:
            return {"qos network": unless_negated(statement, name)}
    raise ValueError


def _pfc_meaning(statement: Statement, terms: list[str]) -> Meaning:
    match terms:
        case ["mode", *_] if statement.is_negated:
            return {"qos pfc": Mark.DEFAULT}
        case ["mode", "on" | "off" | "auto" as pfc_mode, *_]:
            return {"qos pfc": pfc_mode}
        case ["watch-dog-interval", *_] if statement.is_negated:
            return {"qos watchdog": Mark.DEFAULT}
        case ["watch-dog-interval", "on" | "off" as state, *options]:
            # With `disable-action` it only logs.
            return {"qos watchdog": state == "on" and "disable-action" not in options}
        case ["override-interface", "mode", "off"]:
            return {"qos pfc override": unless_negated(statement, "off")}
        case ["watch-dog" | "auto-restore" | "fixed-restore" | "recover", *_]:
            return {}
    raise ValueError
