"""An LLDP neighbor table, whatever printed it, and the links that it shows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import field
from typing import NamedTuple

from fabricdesign.errors import Position
from fabricdesign.importers.file_links import FileLinks, ReportedLink
from fabricdesign.importers.names import (
    is_default_name,
    is_interface,
    is_mac,
    is_management_port,
    is_switch_port,
    plain_device,
)
from fabricdesign.importers.roles import announced_role
from fabricdesign.model.discovered import UNIDENTIFIED, NamingNote
from fabricdesign.records import dataclass

_WORDS_FOR_NOTHING = {"", "-", "null", "not advertised", "n/a", "not received", "not available"}
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x1f\x7f\ud800-\udfff]")
# Linux takes an interface name of up to 15 characters. One that starts with `to-` is a person's description.
_LINUX_INTERFACE = re.compile(r"(?i)(?!to[-_])[a-z][\w/.-]{0,14}")
_DPU_NAME = re.compile(r"(?i)dpu|bluefield|smartnic|(?<![a-z])(?:bf|ipu|nic|bmc)(?![a-z])")
_DPU_PORTS = ("p0", "p1")
_SEND_NAMES = "have it send port names (lldpcli configure lldp portidsubtype ifname), or collect the detailed table"


@dataclass(frozen=True, kw_only=True)
class LldpNeighbor:
    """One entry of a neighbor table, with each field as it was printed."""

    line: int = 0
    """The entry's line in its file, or 0 until that is known."""
    local_port: str = ""
    name: str = ""
    port_id: str = ""
    port_description: str = ""
    chassis_id: str = ""
    system_description: str = ""
    management_address: str = ""
    capabilities: frozenset[str] = frozenset()
    """Those that are enabled, of `bridge`, `router`, `station` and `other`."""
    speed_gbps: int | None = None
    name_may_be_truncated: bool = False


class TableDefect(NamedTuple):
    """A reason why a neighbor table may lack entries."""

    line: int
    reason: str


@dataclass
class NeighborTable:
    """The LLDP neighbors of one device."""

    neighbors: list[LldpNeighbor] = field(default_factory=list)
    is_from_switch: bool = True
    """Whether only a switch prints this format. lldpd's formats also come from servers."""
    defects: list[TableDefect] = field(default_factory=list)

    def mark_incomplete(self, line: int, reason: str) -> None:
        self.defects.append(TableDefect(line, reason))

    def doubt_single_interface(self) -> None:
        """Mark a detailed Junos table of one port as incomplete: `show lldp neighbors interface X` prints the same."""
        if len({neighbor.local_port for neighbor in self.neighbors}) == 1:
            self.mark_incomplete(self.neighbors[0].line or 1, "this may be the output for only one interface")


def links_of_table(table: NeighborTable, device: str, file: str) -> FileLinks:
    """Turn a device's neighbor table into links. The device counts as collected only if the table is complete."""
    reading = FileLinks(file=file, protocol="ethernet")
    if table.is_from_switch:
        reading.roles[device] = "switch"
    chassis_names = _names_by_chassis(table.neighbors)
    defects = list(table.defects)
    for neighbor in _without_dpus(table.neighbors, reading):
        local_port = _clean(neighbor.local_port)
        is_known = _clean(neighbor.name) or _clean(neighbor.chassis_id) or _clean(neighbor.port_id)
        if not local_port or not is_known:
            reason = "this entry lacks its own port, or everything about the neighbor"
            defects.append(TableDefect(neighbor.line, reason))
            continue
        name = _neighbor_name(neighbor, chassis_names[neighbor.chassis_id], device, reading)
        port = _neighbor_port(neighbor)
        port_text = port or _clean(neighbor.port_description)
        if role := announced_role(neighbor.capabilities, neighbor.system_description, port_text):
            reading.announced_roles.add((name, role))
        is_whole_name = name not in reading.unnamed and not neighbor.name_may_be_truncated
        if is_whole_name and is_mac(_clean(neighbor.chassis_id)):
            reading.chassis_names.add((plain_device(_clean(neighbor.chassis_id)), name))
        if is_whole_name and neighbor.management_address:
            reading.address_names.add((_clean(neighbor.management_address), name))
        if not port:
            sent = _clean(neighbor.port_id) or _clean(neighbor.port_description)
            message = (
                f"the port of {name} that faces {device} {local_port} is unknown: '{sent:.60}' is not a port's name"
            )
            reading.note(neighbor.line, message, _SEND_NAMES)
        if neighbor.name_may_be_truncated and name not in reading.unnamed:
            reading.truncated_names.add(name)
        link = ReportedLink(
            a_device=device,
            a_port=local_port,
            b_device=name,
            b_port=port,
            file=file,
            line=neighbor.line,
            speed_gbps=neighbor.speed_gbps,
            b_chassis=plain_device(_clean(neighbor.chassis_id)),
        )
        reading.links.append(link)
    for defect in defects:
        message = f"{defect.reason}, so {device} counts as not collected"
        reading.note(defect.line, message, "collect the whole table again, best as JSON")
    if not defects:
        reading.collected.add(device)
    return reading


def _without_dpus(neighbors: list[LldpNeighbor], reading: FileLinks) -> list[LldpNeighbor]:
    """Leave out each DPU that is heard on one port together with its server, since the two share a cable."""
    on_port: defaultdict[str, list[LldpNeighbor]] = defaultdict(list)
    for neighbor in neighbors:
        on_port[neighbor.local_port].append(neighbor)
    dpus = set()
    for port, heard in on_port.items():
        if len(heard) < 2 or is_management_port(port):
            continue
        named = [one for one in heard if _clean(one.name) and not is_default_name(one.name) and not is_mac(one.name)]
        servers = [one for one in named if not _is_dpu(one)]
        if len(servers) != 1 or is_switch_port(_neighbor_port(servers[0])):
            continue
        for dpu in filter(_is_dpu, named):
            dpus.add(dpu)
            message = f"{_clean(dpu.name)} is taken for the DPU of {_clean(servers[0].name)}, on the same port"
            reading.note(dpu.line, message, "nothing to do, if the two share one cable")
    return [neighbor for neighbor in neighbors if neighbor not in dpus] if dpus else neighbors


def _is_dpu(neighbor: LldpNeighbor) -> bool:
    is_bluefield = "bluefield" in neighbor.system_description.lower() or _neighbor_port(neighbor) in _DPU_PORTS
    return is_bluefield or bool(_DPU_NAME.search(neighbor.name))


def _clean(field_text: str) -> str:
    """Strip a field of control characters and quotes. One that only says that there is no value becomes empty."""
    text = _UNPRINTABLE.sub("", field_text).strip().strip('"').strip()
    if text.lower() in _WORDS_FOR_NOTHING:
        return ""
    return text


def _names_by_chassis(neighbors: Iterable[LldpNeighbor]) -> defaultdict[str, set[str]]:
    """Collect the names that each chassis sends, since it may send its name on only some of its ports."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for neighbor in neighbors:
        name = _clean(neighbor.name)
        if name and not is_default_name(name) and _clean(neighbor.chassis_id):
            names[neighbor.chassis_id].add(name)
    return names


def _neighbor_name(neighbor: LldpNeighbor, names_of_chassis: set[str], device: str, reading: FileLinks) -> str:
    """Return a neighbor's name. One with no name of its own goes by its chassis ID, and is noted in `reading`."""
    name = _clean(neighbor.name)
    if (not name or is_default_name(name)) and len(names_of_chassis) == 1:
        (name,) = names_of_chassis
    if name and not is_mac(name) and not is_default_name(name):
        return name

    local_port = _clean(neighbor.local_port)
    if chassis := plain_device(_clean(neighbor.chassis_id)):
        known_as = chassis
    elif is_mac(name):
        known_as = plain_device(name)
    else:
        known_as = f"{UNIDENTIFIED}{device}:{local_port}"
    trouble = f"calls itself {name}, as other devices may" if is_default_name(name) else "sends no name"
    message = f"the neighbor on {local_port} {trouble}; it is listed as {known_as}"
    fix = "give it a host name, and have it run lldpd"
    reading.notes.append(NamingNote((), message, fix, reading.file, Position(neighbor.line, 1), device=known_as))
    reading.sent_names[known_as] = "" if is_mac(name) else name
    reading.unnamed.add(known_as)
    return known_as


def _neighbor_port(neighbor: LldpNeighbor) -> str:
    """Return the name of a neighbor's port, from its port ID or else its description, or an empty string."""
    port_id = _clean(neighbor.port_id)
    description = _clean(neighbor.port_description)
    if port_id.isdecimal() and description.startswith(("et-", "xe-", "ge-")) and is_interface(description):
        return description  # Junos sends an SNMP index unless told otherwise.
    if port_id and not is_mac(port_id):
        return port_id
    description = re.sub(r"^Interface +\d+ as ", "", description)  # That is how lldpad writes it.
    if is_interface(description):
        return description
    # Beside a MAC address lldpd puts the interface's name, whatever it is; others put what a person typed.
    if port_id and _could_be_linux_interface(description):
        return description
    return ""


def _could_be_linux_interface(text: str) -> bool:
    has_digit = re.search(r"\d", text)
    return bool(has_digit and _LINUX_INTERFACE.fullmatch(text) and not is_mac(text))
