"""The links that one file reports, in that file's own spellings, before they are merged with those of other files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.importers.names import is_management_port
from fabricdesign.model.discovered import LinkDoubt

KNOWN_FORMATS_FIX = (
    "give LLDP neighbor tables (of lldpd, Cumulus Linux, SONiC, EOS, Junos, NX-OS or Dell OS10), ibnetdiscover or "
    "iblinkinfo output, a topology.dot, a containerlab or NVIDIA Air topology, or a cable list in CSV or xlsx"
)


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
    b_chassis: str = ""

    def problem(self, message: str, fix: str) -> Problem:
        return problem_at(self.file, self.line, message, fix)

    def doubt(self, message: str, fix: str) -> LinkDoubt:
        return LinkDoubt((), message, fix, self.file, Position(self.line, 1))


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
    """The role of each device of which the file says what it is."""
    announced_roles: set[tuple[str, str]] = field(default_factory=set)
    """Neighbors, each with the role that its LLDP announcement on some port suggests."""
    chassis_names: set[tuple[str, str]] = field(default_factory=set)
    """Neighbors' chassis IDs, each with the name that was sent with it."""
    address_names: set[tuple[str, str]] = field(default_factory=set)
    """Neighbors' management addresses, likewise."""
    protocol: str = ""
    notes: list[Problem] = field(default_factory=list)
    unnamed: set[str] = field(default_factory=set)
    """Devices that gave no name of their own, and go by a GUID or MAC address."""
    sent_names: dict[str, str] = field(default_factory=dict)
    """What each LLDP neighbor among those calls itself, if anything."""
    truncated_names: set[str] = field(default_factory=set)
    """Neighbors' names that fill their column, and so may have lost their end."""
    named_after_file: str = ""
    """The device whose neighbor table this is, where only the file's name gave it."""

    @property
    def is_neighbor_table(self) -> bool:
        return self.protocol == "ethernet"

    def renamed(self, names: Mapping[str, str]) -> FileLinks:
        """Return a copy of a neighbor table in which some devices have other names."""

        def name(device: str) -> str:
            return names.get(device, device)

        return replace(
            self,
            links=[link._replace(a_device=name(link.a_device), b_device=name(link.b_device)) for link in self.links],
            collected={name(device) for device in self.collected},
            roles={name(device): role for device, role in self.roles.items()},
            announced_roles={(name(device), role) for device, role in self.announced_roles},
            unnamed=self.unnamed - names.keys(),
        )

    def list_devices(self) -> None:
        """Mark the devices of all links as listed. A management cable says nothing of a device's other ports."""
        for link in self.links:
            if not is_management_port(link.a_port):
                self.listed.add(link.a_device)
            if not is_management_port(link.b_port):
                self.listed.add(link.b_device)

    def note(self, line: int, message: str, fix: str) -> None:
        self.notes.append(problem_at(self.file, line, message, fix))

    def add_doubt(self, line: int, message: str, fix: str) -> None:
        self.notes.append(LinkDoubt((), message, fix, self.file, Position(line, 1)))


def problem_at(file: str, line: int, message: str, fix: str, column: int = 1) -> Problem:
    return Problem((), message, fix, file, Position(line, column))
