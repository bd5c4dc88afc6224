"""Parses the neighbor tables whose cells may be empty or hold spaces: those of SONiC, Cumulus Linux and Dell."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from fabricdesign.importers.names import is_interface, is_mac
from fabricdesign.importers.neighbors import LldpNeighbor, NeighborTable
from fabricdesign.importers.roles import capabilities_in
from fabricdesign.importers.speeds import listed_gbps

# These are rules, Junos's `{master:0}` and Markdown's fences.
_NOT_A_ROW = re.compile(r"[-=#\s]*|\{\w+(:\w+)?\}|```\w*")
# A connection that is `closed by remote host` may have cut the table, so that line is no proper end.
_END_OF_TABLE = re.compile(r"Total entries displayed.*|logout|exit|(?:Shared c|C)onnection to \S+ closed\.")
_FIELD_BY_HEADING = {
    "localport": "local_port",
    "loc portid": "local_port",
    "interface": "local_port",
    "name": "local_port",
    "remotedevice": "name",
    "remotehost": "name",
    "remote host": "name",
    "rem host name": "name",
    "remoteportid": "port_id",
    "remoteport": "port_id",
    "remote port": "port_id",
    "rem port id": "port_id",
    "remoteportdescr": "port_description",
    "rem chassis id": "chassis_id",
    "capability": "capabilities",
    "speed": "speed",
}
_HEADING = re.compile(rf"(?i)(?:{'|'.join(_FIELD_BY_HEADING)}|admin status|oper status|\S+)(?!\S)")
_ELLIPSES = ("...", "\u2026")
_PORT_WITH_SPACE = r"(?:(?i:[a-z]*(?:gige|ethernet)|port|eth|te|fo|hu|tf|gi|ma) (?=\d))?\S+"
_UNALIGNED_SONIC_ROW = re.compile(
    rf" *(?P<local_port>[A-Za-z]+\d\S*) +(?P<name>\S+) +(?P<port_id>{_PORT_WITH_SPACE})"
    r"(?: +(?P<capabilities>[A-Z]{1,4})(?= |$))?(?P<port_description>.*)"
)


class TextLine(NamedTuple):
    """A line of a table, with its number in the file."""

    number: int
    text: str


def brief_table(rows: Sequence[TextLine], parse_row: Callable[[TextLine], LldpNeighbor | None]) -> NeighborTable:
    """Parse the rows under a table's headings, each of which has one neighbor."""
    table = NeighborTable()
    for row in rows:
        if _END_OF_TABLE.fullmatch(row.text.strip()):
            break
        if _NOT_A_ROW.fullmatch(row.text.strip()):
            continue
        if neighbor := parse_row(row):
            table.neighbors.append(neighbor)
        else:
            table.mark_incomplete(row.number, f"'{row.text.strip():.80}' is not understood")
    return table


def column_table(lines: list[TextLine]) -> NeighborTable:
    """Parse a table by its headings, which come in any order. It may also list ports that have no neighbor."""
    headings, *rows = lines
    columns = _Columns(headings.text)
    table = brief_table(rows, columns.neighbor)
    entries = table.neighbors
    table.neighbors = []
    local_port = ""
    for entry in entries:
        # A port's second neighbor has a row with no port.
        local_port = entry.local_port or local_port
        if entry.name or entry.port_id or entry.chassis_id:
            table.neighbors.append(replace(entry, local_port=local_port))
    return table


class _Columns:
    """Where each column of a table starts, and what it holds."""

    def __init__(self, headings: str) -> None:
        matches = list(_HEADING.finditer(headings))
        self._starts = [match.start() for match in matches]
        self._fields = [_FIELD_BY_HEADING.get(match[0].lower(), "") for match in matches]
        self._is_sonic = "capabilities" in self._fields

    def neighbor(self, row: TextLine) -> LldpNeighbor | None:
        cells = self._aligned_cells(row.text) or self._unaligned_cells(row.text)
        if not cells:
            return None
        local_port = cells.get("local_port", "")
        name = cells.get("name", "")
        port_id = cells.get("port_id", "")
        if " " in local_port and not is_interface(local_port):
            return None
        is_cut_off = name and not port_id and not cells.get("chassis_id")
        if is_cut_off:
            return None
        is_truncated = name.endswith(_ELLIPSES)
        return LldpNeighbor(
            line=row.number,
            local_port=local_port,
            name=name.removesuffix("...").removesuffix("\u2026"),
            port_id="" if port_id.endswith(_ELLIPSES) else port_id,
            port_description=cells.get("port_description", ""),
            chassis_id=cells.get("chassis_id", ""),
            capabilities=capabilities_in([cells.get("capabilities") or ""]),
            speed_gbps=listed_gbps(cells.get("speed", ""), ""),
            name_may_be_truncated=is_truncated,
        )

    def _aligned_cells(self, text: str) -> dict[str, str] | None:
        """Cut a row where the headings start, unless a word would be split or a cell starts elsewhere."""
        for start in self._starts[1:]:
            if start < len(text) and " " not in text[start - 1 : start + 1] and not text[:start].endswith(_ELLIPSES):
                return None
        cells = [text[start:end] for start, end in pairwise([0, *self._starts[1:], len(text)])]
        # Numbers may be aligned to the right.
        if any(cell.startswith("  ") and cell.strip() and not cell.strip().isdecimal() for cell in cells[1:]):
            return None
        by_field = {field: cell.strip() for field, cell in zip(self._fields, cells, strict=True)}
        # A row that has lost its padding may fit the columns by chance, with several cells in one.
        is_padded = all(cell.endswith(("  ", *_ELLIPSES)) for cell, after in pairwise(cells) if after)
        for field in ("local_port", "name", "port_id"):
            cell = by_field.get(field, "")
            if "  " in cell or (" " in cell and not is_padded and not is_interface(cell)):
                return None
        return by_field

    def _unaligned_cells(self, text: str) -> dict[str, str] | None:
        """Split a row that has lost its alignment. That can be done only if no cell before the last is empty."""
        if self._is_sonic:
            match = _UNALIGNED_SONIC_ROW.fullmatch(text)
            # A port ID in the name's place is that of a neighbor with no name, and all later cells have shifted.
            if not match or is_mac(match["name"]) or re.match(r"(?i)ethernet\d|swp\d|etp\d|.*\d/\d", match["name"]):
                return None
            return match.groupdict(default="")
        for cells in (re.split(r" {2,}", text.strip()), re.findall(rf"Not Advertised|{_PORT_WITH_SPACE}", text)):
            if len(cells) == len(self._fields):
                return dict(zip(self._fields, cells, strict=True))
        return None
