"""Neighbor tables as people capture them: under prompts, several to a file, or named only by the file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import Reading, problem_at
from fabricdesign.importers.lldp_data import data_table
from fabricdesign.importers.lldp_text import text_table
from fabricdesign.importers.names import device_key, is_default_name
from fabricdesign.importers.neighbors import table_reading

_PROMPT = re.compile(
    r"^ {0,8}(?:\[[\w.-]+@(?P<bracketed>[\w.-]+) [^\]\n]*\][#$]"
    r"|(?P<ansible>[\w.-]+) \| (?:CHANGED|SUCCESS) \| rc=0 >>"
    r"|[\w.-]+@(?P<login>[\w.-]+)(?::[^\s#$>]*)?[#$>%]"
    r"|(?P<switch>[A-Za-z][\w.-]*)(?:\([\w-]+\))?[#>](?= *(?:$|(?i:sh|term|exit|en|conf))))"
    r" *(?P<command>.*)",
    re.MULTILINE,
)
# Every table has one of these. Looking for them first spares a long cable list the patterns of each format.
_SIGNS = ("lldp", "neighbor device", "local intf", "chassis id", "localport", "table_nbor", "neigh_count")
_SSH = re.compile(r"\bssh +(?:-[ilopFJ] +\S+ +|-\S+ +)*(?:\S+@)?([\w.-]+) ")
_FILTER = re.compile(r"\| *(?:grep|egrep|i|inc\w*|ex\w*|match|head|tail|b|beg\w*) |\b(?:int\w*|ports?) +\S|\d[/\d]* *$")
_COMMAND_WORDS = (
    "show|sh|get|lldp(?:d|ctl|cli)?|neighbou?rs?|nei|details?|information|table|json0?|keyvalue|xml|txt|text|log|out"
    r"|output|raw|dump|20\d\d-?\d\d-?\d\d(?:[T_-]\d{4,6})?"
)


class _Output(NamedTuple):
    device: str
    command: str
    line: int
    text: str


def read_capture(text: str, path: Path, device: str) -> list[Reading]:
    """A reading for each table, or none if the text has no table. `device` is what the user says."""
    if not any(map(text.lower().__contains__, _SIGNS)):
        return []
    file, readings, others = str(path), [], []
    outputs = list(_outputs(text))
    # An idle prompt below a table is the same terminal's.
    below = next((later.device for later in outputs[1:2] if not later.command and not later.text.strip()), "")
    for output in outputs:
        table = data_table(output.text, output.line, file) or text_table(output.text, output.line, file)
        if table is None:
            others.append(output)
            continue
        if _FILTER.search(output.command.partition("lldp")[2].partition(">")[0].replace("json0", "")):
            table.unread.append((output.line, f"'{output.command:.60}' shows only part of the table"))
        prompted = output.device or (below if output is outputs[0] else "")
        name = device or prompted or _device_of_file(path)
        reading = table_reading(table, name, file)
        if not device and not prompted:
            reading.named_after_file = name
        elif not device and is_default_name(name):
            reading.note(output.line, f"other devices may also be called {name}", "give --device FILE=NAME")
        readings.append(reading)
    if device and readings and len({device_key(output.device) for output in outputs if output.device}) > 1:
        raise InputError.at((), "has the prompts of several devices", "leave out --device for this file", file)
    for output in others if readings else ():
        if output.text.strip() or "lldp" in output.command:
            message = f"left out: no neighbor table follows '{output.command:.60}'" if output.command else "left out"
            readings[0].note(output.line, message, "if a neighbor table belongs here, collect it again")
    return readings


def _outputs(text: str) -> Iterator[_Output]:
    device, command, start, line = "", "", 0, 1
    for prompt in _PROMPT.finditer(text):
        yield _Output(device, command, line, text[start : prompt.start()])
        line += text.count("\n", start, prompt.start())
        command, start = prompt["command"].strip()[:300], prompt.end()
        remote = _SSH.search(command)
        device = remote[1] if remote else next(filter(None, prompt.group("bracketed", "ansible", "login", "switch")))
        if not remote and re.match(r"(cat|less|more|jq)\b", command):
            device = ""  # A saved table may be any device's.
    yield _Output(device, command, line, text[start:])


def _device_of_file(path: Path) -> str:
    """`leaf001-show-lldp-neighbors.json`, `lldp_leaf001.txt` and `leaf001/lldp.json` are all leaf001's."""
    for name in (path.name, path.absolute().parent.name):
        name = re.sub(rf"(?i)(?:[ ._-]+(?:{_COMMAND_WORDS}))+$", "", f".{name}").lstrip(".")
        if name := re.sub(rf"(?i)^(?:(?:{_COMMAND_WORDS})(?:[ ._-]+|$))+", "", name):
            return name
    raise InputError(problem_at(str(path), 1, "nothing says whose neighbor table this is", "give --device FILE=NAME"))
