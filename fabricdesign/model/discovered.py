"""A discovered topology: cabling as LLDP, a subnet manager or someone's cable list reports it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import field
from typing import NamedTuple

from fabricdesign.errors import Problem
from fabricdesign.records import dataclass

UNIDENTIFIED = "unnamed@"
"""The start of the name of a neighbor that has no chassis ID either, and so goes by the port on which it was heard."""


class LinkDoubt(Problem):
    """A note on something that may make the number of links wrong."""


@dataclass(frozen=True, kw_only=True)
class NamingNote(Problem):
    """A note on an LLDP neighbor that has no name of its own."""

    device: str
    """What the neighbor goes by."""


class Interface(NamedTuple):
    """One end of an observed link."""

    device: str
    """The device's name without its domain. A discovered topology has one spelling for each device."""
    port: str
    """The port's name, in one spelling for each port of a device. It is empty where the source gives none."""


@dataclass(frozen=True, kw_only=True)
class ObservedLink:
    """A link, held once however many files list it, and from whichever of its ends."""

    a: Interface
    b: Interface
    speed_gbps: int | None
    place: str
    """Where it was first read, as `file:line`."""
    label: str = ""
    """The cable's label, if the source gives one."""
    network: str = ""
    """What the source calls the link's network, if anything."""


@dataclass(frozen=True, kw_only=True)
class DiscoveredTopology:
    """All the links that a set of files reports, and how far those files can be trusted to be complete."""

    links: tuple[ObservedLink, ...]
    collected: frozenset[str]
    """Devices whose links the sources list in full, so that a link that is absent is really missing."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """`host` or `switch`, where a source says so, or more exactly `leaf`, `spine`, `core` or `outside` the fabric."""
    protocol: str = ""
    """`ethernet` or `infiniband`, where the sources show which."""
    notes: tuple[Problem, ...] = ()
    """Every row that was left out or could be read only in part, with its place."""
    unnamed: frozenset[str] = frozenset()
    """Devices that gave no name of their own, and go by a GUID or MAC address. Several may be one server."""
    sent_names: Mapping[str, str] = field(default_factory=dict)
    """What each LLDP neighbor among those calls itself: nothing, a default, or a cut name that others share."""
    heard: Mapping[Interface, Collection[str]] = field(default_factory=dict)
    """The neighbors that each port's own LLDP table lists. A link may lack that port, if the far end can't name it."""
