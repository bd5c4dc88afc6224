"""What one file says, in its own spellings."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.importers.names import is_management_port


class UnknownFormatError(InputError):
    """Not a kind of file that we read, which is no fault in a folder."""


class Sighting(NamedTuple):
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


@dataclass
class Reading:
    file: str
    sightings: list[Sighting] = field(default_factory=list)
    collected: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    """In a list or a graph, and so collected, unless any of them is `incomplete` there."""
    incomplete: set[str] = field(default_factory=set)
    """Devices with cables that were left out."""
    roles: dict[str, str] = field(default_factory=dict)
    protocol: str = ""
    notes: list[Problem] = field(default_factory=list)
    unnamed: set[str] = field(default_factory=set)
    cut_names: set[str] = field(default_factory=set)
    """Neighbors' names that fill their column, and so may have lost their end."""
    named_after_file: str = ""
    """The table's own device, where only the file's name gave it."""

    def list_devices(self) -> None:
        """A list with only a device's management cable says nothing of its other ports."""
        ends = {end for link in self.sightings for end in (link[:2], link[2:4])}
        self.listed = {device for device, port in ends if not is_management_port(port)}

    def note(self, line: int, message: str, fix: str) -> None:
        self.notes.append(problem_at(self.file, line, message, fix))


def problem_at(file: str, line: int, message: str, fix: str, column: int = 1) -> Problem:
    return Problem((), message, fix, file, Position(line, column))
