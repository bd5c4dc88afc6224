"""Sorts a step's changed config lines into kinds, and finds those of ports that stay in service."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Set

import numpy as np

from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.work_order.step_configs import ChangedFile
from fabricdesign.model import SERVER, Bools
from fabricdesign.model.link_table import A_END, B_END, LinkTable
from fabricdesign.records import dataclass
from fabricdesign.units import some

_NUMBER = re.compile(r"[0-9]+")
_WORD = re.compile(r"[\w/:-]*\w")
_PUNCTUATION = " {}[],!"
_PORTS_SHOWN = 16
_LINES_SHOWN = 2
_SETTING_CHARACTERS = 100


@dataclass(frozen=True, kw_only=True)
class ChangedLines:
    """The lines of one file that are each the first of their kind in a step."""

    path: str
    lines: list[str]


class ConfigChanges:
    """Gathers what one step changes. Two lines are of one kind if they differ only in their numbers."""

    def __init__(self, step: int, schedule: Schedule, drained: Set[str]) -> None:
        self.examples: list[ChangedLines] = []
        self.ports_in_service = _ports_in_service(step, schedule, drained)
        self.standing_ports = _port_names(_standing_links(step, schedule))
        self._shown_kinds: set[str] = set()
        self._lines_by_live_port: dict[str, dict[str, list[str]]] = defaultdict(dict)

    def add(self, file: ChangedFile) -> None:
        if file.before is None:
            return
        in_service = self.ports_in_service.get(file.device, set())
        lines = []
        for line in _changed_lines(file.before, file.after):
            ports = in_service.intersection(_WORD.findall(line))
            shown = line
            # A list of several ports changes for the sake of one that comes or goes.
            if len(ports) == 1:
                self._lines_by_live_port[file.device].setdefault(ports.pop(), []).append(line)
                shown = f"{line}   (port in service)"
            kind = _NUMBER.sub("0", shown)
            if kind not in self._shown_kinds:
                self._shown_kinds.add(kind)
                lines.append(shown)
        if lines:
            self.examples.append(ChangedLines(path=file.path, lines=lines))

    def live_port_instructions(self) -> dict[str, str]:
        """Say, for each device, which of its ports change while they carry traffic."""
        instructions = {}
        for device, lines_by_port in self._lines_by_live_port.items():
            ports = list(lines_by_port)
            lines = some([_shortened(line) for line in lines_by_port[ports[0]]], _LINES_SHOWN)
            instructions[device] = f"Changed while in service: {some(ports, _PORTS_SHOWN)}. On {ports[0]}: {lines}"
        return instructions


def _shortened(line: str) -> str:
    """Keep a changed line's sign and its innermost setting, with the name of that setting's block."""
    sign, _, setting = line.partition(" ")
    return textwrap.shorten(f"{sign} {' > '.join(setting.split(' > ')[-2:])}", _SETTING_CHARACTERS)


def _ports_in_service(step: int, schedule: Schedule, drained: Set[str]) -> dict[str, set[str]]:
    """Name, by device, the ports whose links carry traffic throughout a step.

    A new server runs no jobs until the work is done. A drained leaf still serves its hosts, which run no BGP.
    """
    old_names = {device.name for device in schedule.work.old.table.devices}
    links = []
    for table, is_up in _standing_links(step, schedule):
        is_drained = np.array([device.name in drained for device in table.devices])
        is_host = np.array([device.tier == SERVER for device in table.devices])
        is_idle = np.array([device.role == "server" and device.name not in old_names for device in table.devices])
        lower = table.device[:, A_END]
        is_routed_around = is_drained[lower] | (is_drained[table.device[:, B_END]] & ~is_host[lower])
        links.append((table, is_up & ~is_routed_around & ~is_idle[table.device].any(axis=1)))
    return _port_names(links)


def _standing_links(step: int, schedule: Schedule) -> list[tuple[LinkTable, Bools]]:
    """Mark the old and the new links that are up throughout a step."""
    is_old_link_up = (schedule.unplug_step == 0) | (schedule.unplug_step > step)
    is_new_link_up = (schedule.plug_step > 0) & (schedule.plug_step < step)
    return [(schedule.work.old.table, is_old_link_up), (schedule.work.new.table, is_new_link_up)]


def _port_names(links: list[tuple[LinkTable, Bools]]) -> dict[str, set[str]]:
    ports = defaultdict(set)
    for table, rows in links:
        for device, port in zip(table.device_name[rows].ravel(), table.port_name[rows].ravel(), strict=True):
            ports[device].add(port)
    return ports


def _changed_lines(before: str, after: str) -> list[str]:
    old_lines = _lines_in_context(before)
    new_lines = _lines_in_context(after)
    removed = [f"- {line}" for line in old_lines if line not in new_lines]
    added = [f"+ {line}" for line in new_lines if line not in old_lines]
    return removed + added


def _lines_in_context(text: str) -> dict[str, None]:
    """List the distinct lines in order, each after those that it is indented under, as in `interface a > mtu 9000`."""
    lines: dict[str, None] = {}
    parents: list[tuple[int, str]] = []
    for line in text.splitlines():
        if not line.strip(_PUNCTUATION):
            continue
        indent = len(line) - len(line.lstrip())
        while parents and parents[-1][0] >= indent:
            parents.pop()
        setting = line.strip().rstrip(",{: ")
        if parents:
            setting = f"{parents[-1][1]} > {setting}"
        parents.append((indent, setting))
        lines[setting] = None
    return lines
