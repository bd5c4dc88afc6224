"""Cabling as it was found: by LLDP, by a subnet manager, or in someone's list."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.errors import Problem


class Interface(NamedTuple):
    device: str
    """One spelling for each device in a survey, without its domain."""
    port: str
    """One spelling for each port of a device; empty where the source gives none."""


@dataclass(frozen=True)
class ObservedLink:
    """Once, however many files list it, and from whichever ends."""

    a: Interface
    b: Interface
    speed_gbps: int | None
    place: str
    """Where it was first read, as `file:line`."""
    label: str = ""
    network: str = ""
    """What the source calls its network, if anything."""


@dataclass(frozen=True)
class DiscoveredTopology:
    links: tuple[ObservedLink, ...]
    collected: frozenset[str]
    """Devices whose links the sources list in full, so that a link that is absent is really missing."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Where a source says: `host` or `switch`."""
    protocol: str = ""
    """`ethernet` or `infiniband`, where a source shows which."""
    notes: tuple[Problem, ...] = ()
    """Every row that was left out or could be read only in part, with its place."""
    unnamed: frozenset[str] = frozenset()
    """Devices that gave no name of their own, and go by a GUID or MAC address. Several may be one server."""
