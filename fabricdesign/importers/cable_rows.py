"""Reads the rows of a cable list."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter

from fabricdesign.errors import BadValueError, InputError, Problem
from fabricdesign.files.sheets import tidy
from fabricdesign.importers.cable_columns import FIELDS, Columns, find_columns
from fabricdesign.importers.file_links import Reading, Sighting, UnknownFormatError, problem_at
from fabricdesign.importers.names import is_interface, is_mac
from fabricdesign.importers.options import ImportOptions
from fabricdesign.importers.speeds import listed_gbps

Row = tuple[int, list[str]]
_MAX_PROBLEMS = 20
_READ = (*FIELDS, "a_role", "b_role", "medium")
_EMPTY = {
    *[
        "-",
        "--",
        "\u2013",
        "—",
        "?",
        "n/a",
        "na",
        "#n/a",
        "none",
        "null",
        "nan",
        "tbd",
        "tba",
        "spare",
        "unused",
        "empty",
        "reserved",
    ],
    "not connected",
}
_ABSENT = re.compile(r"decommissioned|removed|disconnected|not (connected|installed)|cancell?ed|deleted|spare")
_PLANNED = re.compile(r"planned|pending|future|ordered|to ?do")
_NOT_NETWORK = re.compile(r"(dcim\.)?(power|console)(server)? ?(port|outlet|feed)?")
_PANEL = re.compile(r"(dcim\.)?(front|rear) ?port|patch[ _-]?panel")
_SWITCH = re.compile(r"leaf|spine|switch|\btor\b|core|mlag|router|border")
_HOST = re.compile(r"server|host|compute|gpu|storage")
_DATE = re.compile(
    r"(?i)\d{4}-\d\d-\d\d( [\d:]+)?|\d\d?[/.]\d\d?[/.](19|20)\d\d"
    r"|\d\d?[-. ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\d+)?"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d"
)
_SEVERAL_PORTS = re.compile(r"[,;&]|\d [A-Za-z-]+\d|^[A-Za-z ]*[\d/]*\d ?(-|\.\.|to) ?\d+$|\[\d+-\d+\]")


@dataclass(frozen=True)
class Header:
    line: int
    headings: list[str]
    columns: Columns
    cells: list[str]
    """As written, where `headings` join two rows."""


def read_rows(rows: Iterable[Row], header: Header, file: str, options: ImportOptions, delimiter: str = "") -> Reading:
    reader = _CableRowReader(header, file, options, delimiter)
    problems: list[Problem] = []
    for line, cells in rows:
        try:
            if line > header.line:
                reader.add(line, cells)
            elif line < header.line:
                reader.check_title(line, cells)
        except BadValueError as error:
            problems.append(problem_at(file, line, error.message, error.fix))
    if len(problems) > _MAX_PROBLEMS:
        rest = Problem((), f"{len(problems) - _MAX_PROBLEMS:,} more rows have faults", "mend those above first", file)
        problems[_MAX_PROBLEMS:] = [rest]
    if problems:
        raise InputError(*problems)
    return reader.finish()


class _CableRowReader:
    def __init__(self, header: Header, file: str, options: ImportOptions, delimiter: str) -> None:
        self.header, self.options, self.delimiter, self.reading = header, options, delimiter, Reading(file)
        # A row is padded with one empty cell, which stands for each column that the list lacks.
        self.pick = itemgetter(*(header.columns.get(field, [-1])[0] for field in _READ))
        self.speed_heading = header.headings[header.columns["speed"][0]] if "speed" in header.columns else ""
        # Names repeat, so each is worked out once.
        self.clean, self.name, self.port, self.role = cache(_clean), cache(_name), cache(_port), cache(_role)
        self.is_several = cache(_SEVERAL_PORTS.search)
        self.has_devices_and_ports = header.columns.keys() >= set(FIELDS[:4])
        self.above = {"a": "", "b": ""}
        self.planned: list[Sighting] = []

    def check_title(self, line: int, cells: list[str]) -> None:
        if sum(is_interface(cell.strip()) for cell in cells) > 1:
            self.reading.note(line, "left out: this row is above the headings", "move the headings to the top")

    def add(self, line: int, cells: list[str]) -> None:
        width = len(self.header.cells)
        if len(cells) > width and self.delimiter and any(map(tidy, cells[width:])):
            message = f"this row has {len(cells)} cells, and the header on line {self.header.line} has {width}"
            raise BadValueError(message, f"put quotes around a cell that holds {self.delimiter!r}, or add a heading")
        cells += [""] * max(1, width + 1 - len(cells))
        a, a_port, b, b_port, speed, label, network, status, a_role, b_role, medium = map(self.clean, self.pick(cells))
        if not (a_port[-1:].isdecimal() and b_port[-1:].isdecimal()) and self._is_no_cable(line, cells):
            return
        if not (self.has_devices_and_ports and a and a_port and b and b_port):
            a, a_port = self._end("a", a, a_port, bool(b or b_port))
            b, b_port = self._end("b", b, b_port, True)
        self.above["a"], self.above["b"] = a or self.above["a"], b or self.above["b"]
        a, a_port, b, b_port = self.name(a), self.port(a_port), self.name(b), self.port(b_port)
        if not a or not b:
            text = " ".join(" ".join(cells).split())
            self.reading.note(line, f"left out: '{text:.80}' does not name two devices", "if it is a cable, name both")
            return
        roles = self.role(a_role), self.role(b_role)
        if why := self._why_left_out(status, (*roles, self.role(medium)), a, a_port, b, b_port):
            self.reading.note(line, f"left out: {a} {a_port} to {b} {b_port} {why[0]}", why[1])
            return
        gbps = listed_gbps(speed, self.speed_heading) if speed else None
        if speed and not gbps:
            self.reading.note(line, f"the speed '{speed:.40}' is not understood", "write it like 400G")
        if not (a_port and b_port):
            self._note_portless(line, a_port, b_port)
        if any(roles):
            self.reading.roles.update((device, role) for device, role in zip((a, b), roles, strict=True) if role)
        sighting = Sighting(a, a_port, b, b_port, self.reading.file, line, gbps, label, network)
        (self.planned if status and _PLANNED.fullmatch(status.lower()) else self.reading.sightings).append(sighting)

    def finish(self) -> Reading:
        reading = self.reading
        if self.planned and not reading.sightings:
            reading.sightings = self.planned
            reading.note(self.header.line, "every cable is only planned, and all are read", "nothing to do, for a plan")
        else:
            for link in self.planned:
                message = f"left out: {link.a_device} {link.a_port} to {link.b_device} {link.b_port} is only planned"
                reading.note(link.line, message, "to read it all the same, give --column status=")
        if not reading.sightings and reading.notes:
            first = reading.notes[0]
            raise UnknownFormatError(replace(first, message=f"no row gives a cable; this one is {first.message}"))
        if not reading.sightings:
            reading.note(self.header.line, "no cable is listed under these headings", "check that the file is whole")
        elif not any(link.a_port for link in reading.sightings) or not any(link.b_port for link in reading.sightings):
            fix = "if a column holds them, give --column a_port=HEADING and --column b_port=HEADING"
            reading.note(self.header.line, "no ports were found for one end or both", fix)
        reading.list_devices()
        return reading

    def _is_no_cable(self, line: int, cells: list[str]) -> bool:
        """Blank rows, and the headings again."""
        texts = [tidy(cell).casefold() for cell in cells[: len(self.header.cells)]]
        if not any(map(str.strip, cells)) or texts == [cell.casefold() for cell in self.header.cells]:
            return True
        if not any(char.isdecimal() for char in "".join(self.pick(cells)[:4])) and (
            columns := find_columns(texts, self.options.columns)
        ):
            if sum(field in columns for field in FIELDS[:4]) == 4:
                raise BadValueError("a table with other headings starts here", "put each table in a file of its own")
            self.reading.note(line, "left out: this row has headings", "nothing to do")
            return True
        return False

    def _end(self, side: str, device: str, port: str, has_peer: bool) -> tuple[str, str]:
        if f"{side}_port" not in self.header.columns:
            device, port = _split(device)
        elif f"{side}_device" not in self.header.columns and port:
            device, port = _split(port)
            if not port:
                fix = f"add a column of devices or give --column {side}_device=HEADING; in NetBox, export all data"
                raise BadValueError(f"no column says which device has the port '{device:.40}'", fix)
        elif ":" in device and not port:
            device, port = _split(device)
        if not device and port and has_peer and self.above[side]:
            if not self.options.fill_down:
                message = f"the port {port} has no device; it may be {self.above[side]}, from the row above"
                raise BadValueError(message, "fill in the cell, or give --fill-down if that is what empty cells mean")
            device = self.above[side]
        return device, port

    def _why_left_out(
        self, status: str, roles: tuple[str, ...], a: str, a_port: str, b: str, b_port: str
    ) -> tuple[str, str] | None:
        if status and _ABSENT.fullmatch(status.lower()):
            return f"is {status.lower()}", "to read it all the same, give --column status="
        if a.startswith(("# ", "//")):
            return "is commented out", "nothing to do"
        if "other" in roles:
            return "is a power or console cable", "nothing to do"
        if "panel" in roles:
            self.reading.incomplete |= {a, b}
            return "ends at a patch panel, so its devices count as not collected", "list the link from end to end"
        if self.is_several(a_port) or self.is_several(b_port):
            self.reading.incomplete |= {a, b}
            return "has several ports at one end, so its devices count as not collected", "give each link a row"
        return None

    def _note_portless(self, line: int, a_port: str, b_port: str) -> None:
        columns = self.header.columns
        if (not a_port and "a_port" in columns) or (not b_port and "b_port" in columns):
            self.reading.note(line, "this cable does not name both its ports", "fill them in")


def _clean(cell: str) -> str:
    text = tidy(cell)
    return "" if text.lower() in _EMPTY else text


def _name(text: str) -> str:
    if text.startswith("#") and text.endswith(("!", "?")):
        raise BadValueError(f"{text} is a formula's error", "mend the formula")
    return text


def _port(text: str) -> str:
    if _DATE.fullmatch(text):
        fix = "a spreadsheet turns a port like 1/2 into a date: format the column as text, and type it again"
        raise BadValueError(f"the port '{text}' is a date", fix)
    return re.sub(r"^(\d+)[.,]0+$", r"\1", _name(text))


def _role(text: str) -> str:
    text = text.lower()
    if _NOT_NETWORK.fullmatch(text):
        return "other"
    if _PANEL.fullmatch(text):
        return "panel"
    return "switch" if _SWITCH.search(text) else "host" if _HOST.search(text) else ""


def _split(text: str) -> tuple[str, str]:
    """`leaf1:swp1`, and with a port that we recognize also `leaf1 swp1`, `leaf1/swp1` and `leaf1 (swp1)`."""
    if is_interface(text) or is_mac(text):
        return text, ""
    for gap in re.finditer(r" ?[>|(\[] ?| - |[ /]", text[:200]):
        if ":" not in text[: gap.start()] and is_interface(port := text[gap.end() :].rstrip(")]")):
            return text[: gap.start()], port
    device, _, port = text.partition(":")
    return device.strip(), port.strip()
