"""Neighbor tables as text: EOS, Junos, NX-OS, SONiC and lldpd."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, islice

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import problem_at
from fabricdesign.importers.names import is_interface, is_mac
from fabricdesign.importers.neighbors import Neighbor, NeighborTable, junos_detail

Lines = list[tuple[int, str]]
_MAX_LINE = 500
_NOT_A_ROW = re.compile(r"[-=\s]*|\{\w+(:\w+)?\}|```\w*|Total entries displayed.*")
_HEADER = re.compile(r"Neighbor Device ID|Port info +System Name|Local Intf +Hold-time|LocalPort +RemoteDevice")
_NXOS_ROW = re.compile(
    r"(?P<name>.*?) *(?P<local>(?:Eth|Ethernet|mgmt|Gi|Te|Fa|Fo|Hu|Twe|Po)\d[\d/.]*) +\d+ +"
    r"(?:[RBTCWPSO][RBTCWPSO,]* +)?(?P<port>\S.*)"
)
_NXOS_NAME_WIDTH = 20
_LABELS = {
    "chassis id": "chassis_id",
    "chassisid": "chassis_id",
    "port id": "port_id",
    "portid": "port_id",
    "port description": "port_description",
    "portdescr": "port_description",
    "system name": "name",
    "sysname": "name",
    "local port id": "local_port",
    "local interface": "local_port",
    "interface": "local_port",
}
_KEYVALUE = re.compile(r"lldp\.(.+?)\.(via|rid|age|chassis|port|vlan|ppvid|pi|lldp-med|unknown-tlvs)\b\.?([^=]*)=(.*)")


def text_table(text: str, first_line: int, file: str) -> NeighborTable | None:
    for mark, read in _FORMATS:
        if found := re.search(rf"(?mi)^[ \t]{{0,20}}(?:{mark})", text):
            line = first_line + text.count("\n", 0, found.start())
            rows = text[found.start() :].split("\n")
            table = read([(number, row[:_MAX_LINE].expandtabs().rstrip()) for number, row in enumerate(rows, line)])
            _refuse_second_table(text, first_line, table, file)
            stated = re.search(r"Total entries displayed: *(\d{1,9})", text)
            if stated and int(stated[1]) != len(table.neighbors):
                table.unread.append((line, f"the table says {stated[1]} entries, and {len(table.neighbors)} were read"))
            return table
    return None


def _refuse_second_table(text: str, first_line: int, table: NeighborTable, file: str) -> None:
    """Tables joined without prompts would give one device the links of all."""
    starts = [first_line + text.count("\n", 0, match.start()) for match in islice(_HEADER.finditer(text), 1, 2)]
    if not table.on_switch:  # lldpd may print no header, but lists a port's neighbors together.
        runs: dict[str, int] = {}
        for port, run in groupby(table.neighbors, lambda neighbor: neighbor.local_port):
            if runs.setdefault(port, line := next(run).line) != line:
                starts.append(line)
    if starts:
        fix = "keep the prompt above each table, or save each in a file named after its device"
        raise InputError(problem_at(file, min(starts), "another table starts here, and nothing says whose it is", fix))


def _rows(lines: Lines, read_row: Callable[[int, str, str], Neighbor | None]) -> NeighborTable:
    table, header = NeighborTable(), lines[0][1]
    for number, row in lines[1:]:
        if _NOT_A_ROW.fullmatch(row.strip()):
            continue
        if neighbor := read_row(number, row, header):
            table.neighbors.append(neighbor)
        else:
            table.unread.append((number, f"'{row.strip():.80}' is not understood"))
    return table


def _eos_row(number: int, row: str, header: str) -> Neighbor | None:
    match = re.fullmatch(r" *([A-Za-z]+\d\S*) +(\S(?:.*\S)?) +\d+", row)
    if not match:
        return None
    cells = re.split(r" {2,}", match[2])
    if len(cells) == 1 and match.start(2) >= header.lower().find("neighbor port") - 4:
        return Neighbor(number, match[1], "", match[2])
    cells = cells if len(cells) == 2 else match[2].split()
    return Neighbor(number, match[1], cells[0], cells[1]) if len(cells) == 2 else None


def _junos_row(number: int, row: str, header: str) -> Neighbor | None:
    parent = r"\S+ +" if "parent" in header.lower() else ""
    match = re.fullmatch(rf" *([a-z]\S*\d) +{parent}(\S+) +(\S.*)", row)
    if not match:
        return None
    info, _, name = match[3].rpartition(" ")
    is_aligned = len(row) - len(name) >= header.lower().find("system name") - 1
    if not is_aligned and not is_interface(info.strip()):
        info, name = match[3], ""
    # "Port info" is the neighbor's description of its port, if it sends one.
    return Neighbor(number, match[1], name, port_description=info, chassis_id=match[2])


def _sonic_row(number: int, row: str, _header: str) -> Neighbor | None:
    match = re.fullmatch(r" *([A-Za-z]+\d\S*) +(\S+) +(\S+)(?: +[A-Z]{1,4}(?= |$))?(.*)", row)
    if not match or is_mac(match[2]):
        return None
    return Neighbor(number, match[1], match[2], match[3], match[4])


def _nxos_row(number: int, row: str, _header: str) -> Neighbor | None:
    match = _NXOS_ROW.fullmatch(" ".join(row.split()))
    if not match or not match["name"]:
        return None
    is_full = len(match["name"]) == _NXOS_NAME_WIDTH
    return Neighbor(number, match["local"], match["name"], match["port"], may_be_cut=is_full)


def _nxos(lines: Lines) -> NeighborTable:
    if any(row.lstrip().lower().startswith("chassis id:") for _, row in lines):
        return _labeled(lines, "chassis id")
    joined: Lines = lines[:1]
    wrapped = set()
    for number, row in lines[1:]:
        above_number, above = joined[-1]
        continues = (match := _NXOS_ROW.fullmatch(" ".join(row.split()))) and not match["name"]
        if continues and len(joined) > 1 and not _nxos_row(above_number, above, ""):
            joined[-1] = above_number, f"{above} {row}"
            wrapped.add(above_number)
        elif row:
            joined.append((number, row))
    table = _rows(joined, _nxos_row)
    if wrapped:  # A release that wraps names does not cut them.
        table.neighbors = [replace(neighbor, may_be_cut=False) for neighbor in table.neighbors]
    if not any("Total entries" in row for _, row in lines):
        table.unread.append((joined[-1][0], "the table ends before its line 'Total entries displayed'"))
    return table


def _labeled(lines: Lines, opener: str) -> NeighborTable:
    """Detailed tables: an entry starts at the label `opener`."""
    entries: list[tuple[int, dict[str, str]]] = []
    for number, row in lines:
        label, value = _label(row)
        if label == opener:
            entries.append((number, {}))
        if entries and label in _LABELS:
            entries[-1][1].setdefault(_LABELS[label], value)
    return NeighborTable([_neighbor(number, fields) for number, fields in entries])


def _label(row: str) -> tuple[str, str]:
    label, _, value = row.partition(":")
    return " ".join(label.lower().split()).removeprefix("- "), value.strip()


def _neighbor(number: int, fields: dict[str, str]) -> Neighbor:
    get = fields.get
    ids = get("port_id", ""), get("port_description", ""), get("chassis_id", "")
    return Neighbor(number, get("local_port", ""), get("name", ""), *ids)


def _eos_detail(lines: Lines) -> NeighborTable:
    port, stated, relabeled = "", 0, []
    for number, row in lines:
        if heading := re.match(r" *Interface (\S+) detected (\d{1,6}) LLDP", row):
            port, stated = heading[1], stated + int(heading[2])
        else:
            relabeled.append((number, f"Local interface: {port}" if re.match(r" *Neighbor .*, age ", row) else row))
    table = _labeled(relabeled, "local interface")
    if stated != len(table.neighbors):
        table.unread.append((lines[0][0], f"the table says {stated} entries, and {len(table.neighbors)} were read"))
    return table


def _lldpd_plain(lines: Lines) -> NeighborTable:
    subtype = re.compile(r"^( *(?:ChassisID|PortID): +)(?:mac|ifname|ifalias|local|ip) ")
    table = _labeled([(n, subtype.sub(r"\1", row.partition(", via:")[0])) for n, row in lines], "interface")
    return replace(table, on_switch=False)


def _lldpd_keyvalue(lines: Lines) -> NeighborTable:
    entries: list[tuple[int, dict[str, str]]] = []
    for number, row in lines:
        if not (match := _KEYVALUE.match(row.strip())):
            continue  # A description may run over several lines.
        port, group, key, value = match.groups()
        if not entries or group == "via" or entries[-1][1]["local_port"] != port:
            entries.append((number, {"local_port": port}))
        is_id = key in ("mac", "ifname", "ifalias", "local", "ip")
        field = {"chassis.name": "name", "port.descr": "port_description"}.get(f"{group}.{key}")
        entries[-1][1].setdefault(field or (f"{group}_id" if is_id else ""), value)
    return NeighborTable([_neighbor(number, fields) for number, fields in entries], on_switch=False)


_FORMATS: list[tuple[str, Callable[[Lines], NeighborTable]]] = [
    (r"lldp\.\S{1,64}\.(?:via|rid|chassis\.\w+)=", _lldpd_keyvalue),
    (r"LLDP neighbors: *\n *-{20}|Interface: +\S+, via: ", _lldpd_plain),
    (r"Interface \S+ detected \d+ LLDP neighbors", _eos_detail),
    (r"Port[ \t]+Neighbor Device ID[ \t]+Neighbor Port ID[ \t]+TTL", lambda lines: _rows(lines, _eos_row)),
    (r"Local Interface +(?:Parent Interface +)?Chassis Id +Port info", lambda lines: _rows(lines, _junos_row)),
    (r"LLDP Neighbor Information:", lambda lines: junos_detail(_labeled(lines, "local interface"))),
    (r"Device ID[ \t]+Local Intf[ \t]+Hold-time", _nxos),
    (r"Chassis id: .*\n *Port id: ", lambda lines: _labeled(lines, "chassis id")),
    (r"LocalPort +RemoteDevice +RemotePortID", lambda lines: _rows(lines, _sonic_row)),
]
