"""Patch panels, and which of their ports each link passes through."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from fabricdesign.catalog import Cable, PatchCable
from fabricdesign.enums import NetworkName
from fabricdesign.records import dataclass

NO_PANEL = -1
"""Marks a link end that passes through no panel, or through one that is not recorded."""
OVERHEAD = "overhead"
"""Stands in for the rack unit of a panel that hangs above its rack."""


class PanelUse(StrEnum):
    """What is behind a panel's ports."""

    TRUNK = "trunk"
    SHUFFLE = "shuffle"


class PanelKind(NamedTuple):
    """What all ports of one panel have in common."""

    use: PanelUse
    fiber: str
    connector: str
    """It is empty for a shuffle, which is made for whatever it joins."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.fiber, self.connector, self.use, "panel")))


@dataclass(frozen=True, slots=True, kw_only=True)
class Panel:
    """A patch panel of one rack unit."""

    name: str
    rack: str
    rack_unit: int | None
    """It is None where the panel hangs above its rack."""
    kind: PanelKind
    ports: int

    @property
    def unit_text(self) -> str:
        """Where in its rack it is, as in `U48` or `overhead`."""
        return f"U{self.rack_unit}" if self.rack_unit else OVERHEAD

    @property
    def place(self) -> str:
        """Its rack, unit and name, as in `R01-03 U48 R01-03-panel01`."""
        return f"{self.rack} {self.unit_text} {self.name}"


@dataclass(frozen=True, kw_only=True)
class TrunkRoute:
    """What the links that may share a trunk have in common."""

    network: NetworkName
    a_rack: str
    b_rack: str
    position: str
    """The id of the cable that is one leg of the trunk."""
    length_m: float


@dataclass(frozen=True, kw_only=True)
class TrunkRun:
    """The trunks on one route."""

    route: TrunkRoute
    legs: tuple[int, ...]
    """The size of each trunk, in the order in which they are bought."""
    legs_used: int
    """How many of all those legs carry a link. The others are dark."""


def panel_kinds(part: Cable) -> tuple[PanelKind, PanelKind] | None:
    """Give the panels that a cable takes at its head and at its other end, if it takes any."""
    if not isinstance(part, PatchCable):
        return None
    if part.shuffle:
        shuffle = PanelKind(PanelUse.SHUFFLE, part.fiber, "")
        return shuffle, shuffle
    if not part.trunk:
        return None
    head = PanelKind(PanelUse.TRUNK, part.fiber, part.head or "")
    return head, head._replace(connector=part.leg or head.connector)
