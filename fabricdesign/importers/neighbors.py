"""An LLDP neighbor table, whatever printed it, and the links that it shows."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from fabricdesign.importers.file_links import Reading, Sighting
from fabricdesign.importers.names import is_default_name, is_interface, is_mac, plain_device

_NOTHING = {"", "-", "null", "not advertised", "n/a", "not received"}
_SEND_NAMES = "have it send port names (lldpcli configure lldp portidsubtype ifname), or collect the detailed table"


@dataclass(frozen=True)
class Neighbor:
    line: int
    local_port: str
    name: str = ""
    port_id: str = ""
    port_description: str = ""
    chassis_id: str = ""
    may_be_cut: bool = False


@dataclass
class NeighborTable:
    neighbors: list[Neighbor] = field(default_factory=list)
    on_switch: bool = True
    unread: list[tuple[int, str]] = field(default_factory=list)
    """Lines, and what is wrong with each, that make the table incomplete."""


def junos_detail(table: NeighborTable) -> NeighborTable:
    """`show lldp neighbors interface X` prints the same as the whole detailed table."""
    if len({neighbor.local_port for neighbor in table.neighbors}) == 1:
        table.unread.append((table.neighbors[0].line or 1, "this may be the output for only one interface"))
    return table


def table_reading(table: NeighborTable, device: str, file: str) -> Reading:
    reading = Reading(file, protocol="ethernet", roles={device: "switch"} if table.on_switch else {})
    names: dict[str, set[str]] = defaultdict(set)
    for neighbor in table.neighbors:
        if _value(neighbor.name) and _value(neighbor.chassis_id):
            names[neighbor.chassis_id].add(_value(neighbor.name))
    unread = list(table.unread)
    for neighbor in table.neighbors:
        local = _value(neighbor.local_port)
        if not local or not any(map(_value, (neighbor.name, neighbor.chassis_id, neighbor.port_id))):
            unread.append((neighbor.line, "this entry lacks its own port, or everything about the neighbor"))
            continue
        name, port = _name(neighbor, names[neighbor.chassis_id], device, reading), _port(neighbor)
        if not port:
            given = _value(neighbor.port_id) or _value(neighbor.port_description)
            message = f"the port of {name} that faces {device} {local} is unknown: '{given:.60}' is not a port's name"
            reading.note(neighbor.line, message, _SEND_NAMES)
        if neighbor.may_be_cut:
            reading.cut_names.add(name)
        reading.sightings.append(Sighting(device, local, name, port, file, neighbor.line))
    for line, why in unread:
        reading.note(line, f"{why}, so {device} counts as not collected", "collect the whole table again, best as JSON")
    if not unread:
        reading.collected.add(device)
    return reading


def _value(text: str) -> str:
    text = re.sub(r"\x1b\[[\d;]*m|[\0-\x1f\x7f\ud800-\udfff]", "", text).strip().strip('"').strip()
    return "" if text.lower() in _NOTHING else text


def _name(neighbor: Neighbor, names_of_chassis: set[str], device: str, reading: Reading) -> str:
    name, chassis = _value(neighbor.name), plain_device(_value(neighbor.chassis_id))
    if not name and len(names_of_chassis) == 1:
        (name,) = names_of_chassis
    if name and not is_mac(name) and not is_default_name(name):
        return name
    known_as = chassis or (plain_device(name) if is_mac(name) else f"unnamed@{device}:{_value(neighbor.local_port)}")
    said = f"calls itself {name}, as other devices may" if is_default_name(name) else "sends no name"
    message = f"the neighbor on {_value(neighbor.local_port)} {said}; it is listed as {known_as}"
    reading.note(neighbor.line, message, "give it a host name, and have it run lldpd")
    reading.unnamed.add(known_as)
    return known_as


def _port(neighbor: Neighbor) -> str:
    port, description = _value(neighbor.port_id), _value(neighbor.port_description)
    if port.isdecimal() and re.match(r"(et|xe|ge)-", description) and is_interface(description):
        return description  # Junos sends an SNMP index unless told otherwise.
    if port and not is_mac(port):
        return port
    description = re.sub(r"^Interface +\d+ as ", "", description)  # As lldpad writes it.
    # Beside a MAC address lldpd puts the interface's name, whatever it is; others put what a person typed.
    is_word = re.fullmatch(r"(?i)(?!to[-_])[a-z][\w/.-]{0,14}", description) and re.search(r"\d", description)
    return description if is_interface(description) or (port and is_word and not is_mac(description)) else ""
