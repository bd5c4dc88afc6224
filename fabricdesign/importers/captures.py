"""Reads neighbor tables as people capture them: under prompts, several to a file, or named only by the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import FileLinks, problem_at
from fabricdesign.importers.lldp_data import parse_data_table
from fabricdesign.importers.lldp_text import parse_text_table
from fabricdesign.importers.names import device_key, is_default_name
from fabricdesign.importers.neighbors import NeighborTable, links_of_table
from fabricdesign.records import dataclass

_PROMPT = re.compile(
    r"^ {0,8}(?:\[[\w.-]+@(?P<bracketed>[\w.-]+) [^\]\n]*\][#$]"  # [root@leaf1 ~]#
    r"|(?P<ansible>[\w.-]+) \| (?:CHANGED|SUCCESS) \| rc=0 >>"  # leaf1 | CHANGED | rc=0 >>
    r"|[\w.-]+@(?P<login>[\w.-]+)(?::[^\s#$>]*)?[#$>%]"  # admin@leaf1:~$
    r"|(?P<switch>[A-Za-z][\w.-]*)(?:\([\w-]+\))?[#>](?= *(?:$|(?i:sh|term|exit|en|conf))))"  # leaf1(config)#
    r" *(?P<command>.*)",
    re.MULTILINE,
)
_MAX_COMMAND_LENGTH = 300
# Every table has one of these. Looking for them first spares a long cable list the patterns of each format.
_TABLE_WORDS = (
    "lldp",
    "neighbor device",
    "local intf",
    "chassis id",
    "localport",
    "table_nbor",
    "neigh_count",
    "remote host",
    "rem host name",
)
# pdsh and clush put the device before each line.
_DEVICE_PREFIX = re.compile(r"(?P<device>[\w.-]{1,80})(?::| +\|)(?: |$)(?P<text>.*)")
_SSH = re.compile(r"\bssh +(?:-[ilopFJ] +\S+ +|-\S+ +)*(?:\S+@)?(?P<host>[\w.-]+) ")
_SHOWS_A_FILE = re.compile(r"(cat|less|more|jq)\b")
# A command shows only part of a table if it pipes it through a filter, or names a port.
_FILTER = re.compile(r"\| *(?:grep|egrep|i|inc\w*|ex\w*|match|head|tail|b|beg\w*) |\b(?:int\w*|ports?) +\S|\d[/\d]* *$")
# What people put in a file's name beside the device: the command, the format and the date.
_FILLER_WORDS = (
    "show|sh|get|lldp(?:d|ctl|cli)?|neighbou?rs?|nei|details?|information|table|json0?|keyvalue|xml|txt|text|log|out"
    r"|output|raw|dump|20\d\d-?\d\d-?\d\d(?:[T_-]\d{4,6})?"
)
_TRAILING_FILLER = re.compile(rf"(?i)(?:[ ._-]+(?:{_FILLER_WORDS}))+$")
_LEADING_FILLER = re.compile(rf"(?i)^(?:(?:{_FILLER_WORDS})(?:[ ._-]+|$))+")
_NAME_THE_DEVICE = "give --device FILE=NAME"


@dataclass(frozen=True, kw_only=True)
class _CommandOutput:
    """The text from one prompt to the next. That above the first prompt has no device and no command."""

    device: str
    command: str
    line: int
    text: str


def read_capture(text: str, path: Path, stated_device: str) -> list[FileLinks]:
    """Read each neighbor table in a text, which may have none.

    A table's device is the one that the user states, or else the one in its prompt, or else that in the file's name.
    """
    lowered = text.lower()
    if not any(word in lowered for word in _TABLE_WORDS):
        return []
    outputs = [part for output in _split_at_prompts(text) for part in _split_by_prefix(output, str(path))]
    readings = []
    without_table = []
    for output in outputs:
        table = _parse_table(output, str(path))
        if table is None:
            without_table.append(output)
        elif stated_device:
            readings.append(links_of_table(table, stated_device, str(path)))
        else:
            prompt_device = output.device
            if output is outputs[0] and not prompt_device:
                prompt_device = _idle_prompt_device(outputs)
            readings.append(_read_for_prompt_or_file(table, prompt_device, path, output.line))
    if not readings:
        return []
    if stated_device and len({device_key(output.device) for output in outputs if output.device}) > 1:
        raise InputError.at((), "has the prompts of several devices", "leave out --device for this file", str(path))
    for output in without_table:
        _note_left_out(output, readings[0])
    return readings


def _split_at_prompts(text: str) -> Iterator[_CommandOutput]:
    device = ""
    command = ""
    start = 0
    line = 1
    for prompt in _PROMPT.finditer(text):
        yield _CommandOutput(device=device, command=command, line=line, text=text[start : prompt.start()])
        line += text.count("\n", start, prompt.start())
        start = prompt.end()
        command = prompt["command"].strip()[:_MAX_COMMAND_LENGTH]
        device = _answering_device(prompt, command)
    yield _CommandOutput(device=device, command=command, line=line, text=text[start:])


def _split_by_prefix(output: _CommandOutput, file: str) -> list[_CommandOutput]:
    """Split the output of a parallel shell by device. Any other output stays whole."""
    rows = output.text.split("\n")
    rows_by_device: dict[str, list[str]] = {}
    first_line: dict[str, int] = {}
    for line, row in enumerate(rows, output.line):
        if match := _DEVICE_PREFIX.match(row):
            rows_by_device.setdefault(match["device"], []).append(match["text"])
            first_line.setdefault(match["device"], line)
    if 2 * sum(map(len, rows_by_device.values())) <= sum(bool(row.strip("#= ")) for row in rows):
        return [output]
    parts = [
        _CommandOutput(device=device, command=output.command, line=first_line[device], text="\n".join(device_rows))
        for device, device_rows in rows_by_device.items()
    ]
    return parts if any(_parse_table(part, file) for part in parts) else [output]


def _answering_device(prompt: re.Match[str], command: str) -> str:
    """Name the device whose output follows a prompt, or return an empty string if the prompt does not show it."""
    if remote := _SSH.search(command):
        return remote["host"]
    if _SHOWS_A_FILE.match(command):
        return ""  # A saved table may be any device's.
    return prompt["bracketed"] or prompt["ansible"] or prompt["login"] or prompt["switch"]


def _idle_prompt_device(outputs: Sequence[_CommandOutput]) -> str:
    """Name the device of a table with no prompt above it by an idle prompt below it, which is the same terminal's."""
    if len(outputs) > 1 and not outputs[1].command and not outputs[1].text.strip():
        return outputs[1].device
    return ""


def _parse_table(output: _CommandOutput, file: str) -> NeighborTable | None:
    table = parse_data_table(output.text, output.line, file) or parse_text_table(output.text, output.line, file)
    if table and _is_filtered(output.command):
        table.mark_incomplete(output.line, f"'{output.command:.60}' shows only part of the table")
    return table


def _is_filtered(command: str) -> bool:
    arguments = command.partition("lldp")[2]
    before_redirection = arguments.partition(">")[0]
    # The digit in lldpd's format `json0` would be taken for a port's number.
    return bool(_FILTER.search(before_redirection.replace("json0", "")))


def _read_for_prompt_or_file(table: NeighborTable, prompt_device: str, path: Path, line: int) -> FileLinks:
    """Read a table whose device the user has not stated."""
    device = prompt_device or _device_in_file_name(path)
    reading = links_of_table(table, device, str(path))
    if not prompt_device:
        reading.named_after_file = device
    elif is_default_name(device):
        reading.add_doubt(line, f"other devices may also be called {device}", _NAME_THE_DEVICE)
    return reading


def _note_left_out(output: _CommandOutput, reading: FileLinks) -> None:
    """Say that an output holds no table, unless it is empty and no table was asked for."""
    if not output.text.strip() and "lldp" not in output.command:
        return
    message = "left out"
    if output.command:
        message += f": no neighbor table follows '{output.command:.60}'"
    reading.note(output.line, message, "if a neighbor table belongs here, collect it again")


def _device_in_file_name(path: Path) -> str:
    """Find `leaf001` in `leaf001-show-lldp-neighbors.json`, `lldp_leaf001.txt` or `leaf001/lldp.json`."""
    for name in (path.name, path.absolute().parent.name):
        # The added dot lets the first word count as trailing too.
        name = _TRAILING_FILLER.sub("", f".{name}").lstrip(".")
        if device := _LEADING_FILLER.sub("", name):
            return device
    raise InputError(problem_at(str(path), 1, "nothing says whose neighbor table this is", _NAME_THE_DEVICE))
