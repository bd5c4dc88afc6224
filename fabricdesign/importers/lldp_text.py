"""Parses neighbor tables in plain text, as switches and lldpd print them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import problem_at
from fabricdesign.importers.lldp_columns import TextLine, brief_table, column_table
from fabricdesign.importers.names import is_interface
from fabricdesign.importers.neighbors import LldpNeighbor, NeighborTable
from fabricdesign.importers.roles import capabilities_in

_MAX_LINE_LENGTH = 500
_COLUMN_HEADINGS = re.compile(
    r"Neighbor Device ID|Port info +System Name|Local Intf +Hold-time|LocalPort +RemoteDevice"
    r"|Remote ?Host +\S|Rem Host Name"
)
_STATED_TOTAL = re.compile(r"Total entries displayed: *(\d{1,9})")

_EOS_ROW = re.compile(r" *(?P<local>[A-Za-z]+\d\S*) +(?P<neighbor>\S(?:.*\S)?) +\d+")
_EOS_PORT_HEADING = re.compile(r" *Interface (?P<port>\S+) detected (?P<count>\d{1,6}) LLDP")
_EOS_NEIGHBOR_HEADING = re.compile(r" *Neighbor .*, age ")
_EOS_COLUMN_SLACK = 4
"""How far to the left of its heading a cell may start."""
_NXOS_ROW = re.compile(
    r"(?P<name>.*?) *(?P<local>(?:Eth|Ethernet|mgmt|Gi|Te|Fa|Fo|Hu|Twe|Po)\d[\d/.]*) +\d+ +"
    r"(?:(?P<capabilities>[RBTCWPSO][RBTCWPSO,]*) +)?(?P<port>\S.*)"
)
_NXOS_NAME_WIDTH = 20
_LLDPD_ID_SUBTYPES = ("mac", "ifname", "ifalias", "local", "ip")
_LLDPD_SUBTYPE_BEFORE_ID = re.compile(rf"^( *(?:ChassisID|PortID): +)(?:{'|'.join(_LLDPD_ID_SUBTYPES)}) ")
_LLDPD_KEY_VALUE = re.compile(
    r"lldp\.(?P<port>.+?)\.(?P<group>via|rid|age|chassis|port|vlan|ppvid|pi|lldp-med|unknown-tlvs)\b"
    r"\.?(?P<key>[^=]*)=(?P<value>.*)"
)
_FIELD_BY_LABEL = {
    "chassis id": "chassis_id",
    "chassisid": "chassis_id",
    "port id": "port_id",
    "portid": "port_id",
    "port description": "port_description",
    "portdescr": "port_description",
    "system name": "name",
    "sysname": "name",
    "system description": "system_description",
    "sysdescr": "system_description",
    "management address": "management_address",
    "mgmtip": "management_address",
    "enabled capabilities": "capabilities",
    "enabled": "capabilities",
    "local port id": "local_port",
    "local interface": "local_port",
    "interface": "local_port",
}


class _DetailEntry(NamedTuple):
    """A neighbor in a detailed table, whose fields are gathered line by line."""

    line: int
    fields: dict[str, str]
    """The values so far, by the names of `LldpNeighbor`'s fields. The first value for each is kept."""

    def enable(self, capability: str) -> None:
        self.fields["capabilities"] = f"{self.fields.get('capabilities', '')} {capability}"

    def neighbor(self) -> LldpNeighbor:
        return LldpNeighbor(
            line=self.line,
            local_port=self.fields.get("local_port", ""),
            name=self.fields.get("name", ""),
            port_id=self.fields.get("port_id", ""),
            port_description=self.fields.get("port_description", ""),
            chassis_id=self.fields.get("chassis_id", ""),
            system_description=self.fields.get("system_description", ""),
            management_address=self.fields.get("management_address", ""),
            capabilities=capabilities_in([self.fields.get("capabilities", "")]),
        )


def parse_text_table(text: str, first_line: int, file: str) -> NeighborTable | None:
    """Parse the one plain-text neighbor table in a text that starts at `first_line` of its file, if it has one."""
    for opening, parse in _PARSER_BY_OPENING.items():
        start = re.search(rf"(?mi)^[ \t]{{0,20}}(?:{opening})", text)
        if not start:
            continue
        table_line = first_line + text.count("\n", 0, start.start())
        rows = enumerate(text[start.start() :].split("\n"), table_line)
        table = parse([TextLine(number, row[:_MAX_LINE_LENGTH].expandtabs().rstrip()) for number, row in rows])
        _refuse_second_table(text, first_line, table, file)
        stated = _STATED_TOTAL.search(text)
        if stated and int(stated[1]) != len(table.neighbors):
            reason = f"the table says {stated[1]} entries, and {len(table.neighbors)} were read"
            table.mark_incomplete(table_line, reason)
        return table
    return None


def _refuse_second_table(text: str, first_line: int, table: NeighborTable, file: str) -> None:
    """Refuse tables that are joined without prompts, which would give one device the links of all."""
    restarts = []
    if second_headings := next(islice(_COLUMN_HEADINGS.finditer(text), 1, None), None):
        restarts.append(first_line + text.count("\n", 0, second_headings.start()))
    if not table.is_from_switch:  # lldpd may print no headings, but lists a port's neighbors together.
        restarts += _lines_where_a_port_returns(table)
    if restarts:
        message = "another table starts here, and nothing says whose it is"
        fix = "keep the prompt above each table, or save each in a file named after its device"
        raise InputError(problem_at(file, min(restarts), message, fix))


def _lines_where_a_port_returns(table: NeighborTable) -> Iterator[int]:
    earlier_ports = set()
    for port, neighbors in groupby(table.neighbors, lambda neighbor: neighbor.local_port):
        if port in earlier_ports:
            yield next(neighbors).line
        earlier_ports.add(port)


def _detailed_table(lines: list[TextLine], opening_label: str) -> NeighborTable:
    """Parse lines of `label: value`, in which each neighbor starts at `opening_label`."""
    entries = []
    for line in lines:
        label, _, value = line.text.partition(":")
        label = " ".join(label.lower().split()).removeprefix("- ")
        if label == opening_label:
            entries.append(_DetailEntry(line.number, {}))
        if entries and label in _FIELD_BY_LABEL:
            entries[-1].fields.setdefault(_FIELD_BY_LABEL[label], value.strip())
        elif entries and label == "capability" and value.endswith(", on"):
            entries[-1].enable(value)
    return NeighborTable([entry.neighbor() for entry in entries])


def _eos_brief(lines: list[TextLine]) -> NeighborTable:
    headings, *rows = lines
    port_column = headings.text.lower().find("neighbor port")
    return brief_table(rows, lambda row: _eos_row(row, port_column))


def _eos_row(row: TextLine, port_column: int) -> LldpNeighbor | None:
    match = _EOS_ROW.fullmatch(row.text)
    if not match:
        return None
    cells = re.split(r" {2,}", match["neighbor"])
    has_only_a_port = len(cells) == 1 and match.start("neighbor") >= port_column - _EOS_COLUMN_SLACK
    if has_only_a_port:
        return LldpNeighbor(line=row.number, local_port=match["local"], port_id=match["neighbor"])
    if len(cells) != 2:  # A long name may leave only one space before the port.
        cells = match["neighbor"].split()
    if len(cells) == 3 and is_interface(" ".join(cells[1:])):
        cells = [cells[0], " ".join(cells[1:])]
    if len(cells) != 2:
        return None
    name, port = cells
    return LldpNeighbor(line=row.number, local_port=match["local"], name=name, port_id=port)


def _eos_detail(lines: list[TextLine]) -> NeighborTable:
    """Parse EOS's detailed table, which names each local port once, above all the neighbors on it."""
    port = ""
    stated_count = 0
    labeled = []
    for line in lines:
        if heading := _EOS_PORT_HEADING.match(line.text):
            port = heading["port"]
            stated_count += int(heading["count"])
        elif _EOS_NEIGHBOR_HEADING.match(line.text):
            labeled.append(TextLine(line.number, f"Local interface: {port}"))
        else:
            labeled.append(line)
    table = _detailed_table(labeled, "local interface")
    if stated_count != len(table.neighbors):
        reason = f"the table says {stated_count} entries, and {len(table.neighbors)} were read"
        table.mark_incomplete(lines[0].number, reason)
    return table


def _junos_brief(lines: list[TextLine]) -> NeighborTable:
    headings, *rows = lines
    return brief_table(rows, lambda row: _junos_row(row, headings.text.lower()))


def _junos_row(row: TextLine, headings: str) -> LldpNeighbor | None:
    parent_cell = r"\S+ +" if "parent" in headings else ""
    match = re.fullmatch(rf" *(?P<local>[a-z]\S*\d) +{parent_cell}(?P<chassis>\S+) +(?P<rest>\S.*)", row.text)
    if not match:
        return None
    # "Port info" may be a description with spaces in it, and the name after it may be absent.
    port_info, _, name = match["rest"].rpartition(" ")
    is_under_name_heading = len(row.text) - len(name) >= headings.find("system name") - 1
    if not is_under_name_heading and not is_interface(port_info.strip()):
        port_info = match["rest"]
        name = ""
    return LldpNeighbor(
        line=row.number, local_port=match["local"], name=name, port_description=port_info, chassis_id=match["chassis"]
    )


def _junos_detail(lines: list[TextLine]) -> NeighborTable:
    table = _detailed_table(lines, "local interface")
    table.doubt_single_interface()
    return table


def _nxos(lines: list[TextLine]) -> NeighborTable:
    """Parse either of NX-OS's tables, since the detailed one may start with the headings of the brief one."""
    if any(line.text.lstrip().lower().startswith("chassis id:") for line in lines):
        return _nxos_detail(lines)
    headings, *rest = lines
    printed = [line for line in rest if line.text]
    rows = _join_wrapped_nxos_rows(printed)
    table = brief_table(rows, _nxos_row)
    if len(rows) < len(printed):  # A release that wraps names does not truncate them.
        table.neighbors = [replace(neighbor, name_may_be_truncated=False) for neighbor in table.neighbors]
    if not any("Total entries" in line.text for line in lines):
        last = rows[-1] if rows else headings
        table.mark_incomplete(last.number, "the table ends before its line 'Total entries displayed'")
    return table


def _join_wrapped_nxos_rows(lines: list[TextLine]) -> list[TextLine]:
    """Join each long name, which has a line to itself, with the rest of its row."""
    rows: list[TextLine] = []
    for line in lines:
        match = _match_nxos_row(line)
        lacks_name = match and not match["name"]
        if lacks_name and rows and not _nxos_row(rows[-1]):
            rows[-1] = TextLine(rows[-1].number, f"{rows[-1].text} {line.text}")
        else:
            rows.append(line)
    return rows


def _match_nxos_row(row: TextLine) -> re.Match[str] | None:
    return _NXOS_ROW.fullmatch(" ".join(row.text.split()))


def _nxos_row(row: TextLine) -> LldpNeighbor | None:
    match = _match_nxos_row(row)
    if not match or not match["name"]:
        return None
    return LldpNeighbor(
        line=row.number,
        local_port=match["local"],
        name=match["name"],
        port_id=match["port"],
        capabilities=capabilities_in([match["capabilities"] or ""]),
        name_may_be_truncated=len(match["name"]) == _NXOS_NAME_WIDTH,
    )


def _nxos_detail(lines: list[TextLine]) -> NeighborTable:
    return _detailed_table(lines, "chassis id")


def _cisco_detail(lines: list[TextLine]) -> NeighborTable:
    """Parse the detailed table of IOS or IOS XR, which names the local port first."""
    labeled = [TextLine(line.number, line.text.replace("Local Intf:", "Local Interface:")) for line in lines]
    return _detailed_table(labeled, "local interface")


def _lldpd_plain(lines: list[TextLine]) -> NeighborTable:
    labeled = []
    for line in lines:
        text = line.text.partition(", via:")[0]
        labeled.append(TextLine(line.number, _LLDPD_SUBTYPE_BEFORE_ID.sub(r"\1", text)))
    return replace(_detailed_table(labeled, "interface"), is_from_switch=False)


def _lldpd_key_value(lines: list[TextLine]) -> NeighborTable:
    """Parse lines such as `lldp.swp1.chassis.name=spine1`."""
    entries: list[_DetailEntry] = []
    for line in lines:
        match = _LLDPD_KEY_VALUE.match(line.text.strip())
        if not match:
            continue  # A description may run over several lines.
        if not entries or match["group"] == "via" or entries[-1].fields["local_port"] != match["port"]:
            entries.append(_DetailEntry(line.number, {"local_port": match["port"]}))
        if field := _lldpd_field(match["group"], match["key"]):
            entries[-1].fields.setdefault(field, match["value"])
        elif match["group"] == "chassis" and match["key"].endswith(".enabled") and match["value"] == "on":
            entries[-1].enable(match["key"])
    return NeighborTable([entry.neighbor() for entry in entries], is_from_switch=False)


def _lldpd_field(group: str, key: str) -> str | None:
    """Name the field of `LldpNeighbor` that one of lldpd's keys fills, if any. An ID is keyed by its subtype."""
    if group in ("chassis", "port") and key in _LLDPD_ID_SUBTYPES:
        return f"{group}_id"
    fields = {
        "chassis.name": "name",
        "chassis.descr": "system_description",
        "chassis.mgmt-ip": "management_address",
        "port.descr": "port_description",
    }
    return fields.get(f"{group}.{key}")


# The first pattern that is found at the start of a line decides the format, and the table is read from there on.
_PARSER_BY_OPENING: dict[str, Callable[[list[TextLine]], NeighborTable]] = {
    r"lldp\.\S{1,64}\.(?:via|rid|chassis\.\w+)=": _lldpd_key_value,
    r"LLDP neighbors: *\n *-{20}|Interface: +\S+, via: ": _lldpd_plain,
    r"Interface \S+ detected \d+ LLDP neighbors": _eos_detail,
    r"Port[ \t]+Neighbor Device ID[ \t]+Neighbor Port ID[ \t]+TTL": _eos_brief,
    r"Local Interface +(?:Parent Interface +)?Chassis Id +Port info": _junos_brief,
    r"LLDP Neighbor Information:": _junos_detail,
    r"Device ID[ \t]+Local Intf[ \t]+Hold-time": _nxos,
    r"Local Int(?:f|erface): .*\n(?:Local Intf .*\n)?Chassis id: ": _cisco_detail,
    r"Chassis id: .*\n *Port id: ": _nxos_detail,
    r"LocalPort +RemoteDevice +RemotePortID": column_table,
    r"Loc PortID\s+Rem Host Name\s+Rem Port Id": column_table,
    r"(?:LocalPort|Interface|State|Name)\s.{0,80}Remote ?(?:Host\s+Remote ?Port|Port\s+Remote ?Host)": column_table,
}
