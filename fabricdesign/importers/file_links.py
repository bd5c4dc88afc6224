"""The links that one file reports, in that file's own spellings, before they are merged with those of other files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.importers.names import is_management_port


class UnknownFormatError(InputError):
    """The file is of no kind that we read. That is an error in a file given by name, and only a note in a folder."""


class ReportedLink(NamedTuple):
    """One mention of a link: an LLDP neighbor, a port of a subnet dump, or a row of a cable list.

    In a neighbor table or a dump, `a` is the device that reports the link. A port is empty where none is given.
    """

    a_device: str
    a_port: str
    b_device: str
    b_port: str
    file: str
    line: int
    speed_gbps: int | None = None
    label: str = ""
    network: str = ""

    def problem(self, message: str, fix: str) -> Problem:
        return problem_at(self.file, self.line, message, fix)


@dataclass(kw_only=True)
class FileLinks:
    """All that one neighbor table, dump, graph or sheet reports. Its reader fills it in."""

    file: str
    links: list[ReportedLink] = field(default_factory=list)
    collected: set[str] = field(default_factory=set)
    """Devices whose own neighbor table or entry in a dump was read in full."""
    listed: set[str] = field(default_factory=set)
    """Devices in a cable list or a graph. They count as collected, unless some file has them as `incomplete`."""
    incomplete: set[str] = field(default_factory=set)
    """Devices with cables that were left out."""
    roles: dict[str, str] = field(default_factory=dict)
    """`host` or `switch`, for each device of which the file says so."""
    protocol: str = ""
    notes: list[Problem] = field(default_factory=list)
    unnamed: set[str] = field(default_factory=set)
    """Devices that gave no name of their own, and go by a GUID or MAC address."""
    truncated_names: set[str] = field(default_factory=set)
    """Neighbors' names that fill their column, and so may have lost their end."""
    named_after_file: str = ""
    """The device whose neighbor table this is, where only the file's name gave it."""

    def list_devices(self) -> None:
        """Mark the devices of all links as listed. A management cable says nothing of a device's other ports."""
        for link in self.links:
            if not is_management_port(link.a_port):
                self.listed.add(link.a_device)
            if not is_management_port(link.b_port):
                self.listed.add(link.b_device)

    def note(self, line: int, message: str, fix: str) -> None:
        self.notes.append(problem_at(self.file, line, message, fix))


def problem_at(file: str, line: int, message: str, fix: str, column: int = 1) -> Problem:
    return Problem((), message, fix, file, Position(line, column))
