"""The result of a cabling audit. Its fields are those of `audit --format json`, and a promise to other programs."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

from fabricdesign.enums import NetworkName
from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass


class RewiringKind(StrEnum):
    """How the plugs of one fix change places."""

    SWAP = "swap"
    """Two plugs are in each other's ports."""
    ROTATE = "rotate"
    """Three or more plugs are each in the next one's port."""
    MOVE = "move"
    """A plug is in the wrong port, and its own is free or is freed by the move before."""


class AdapterBasis(StrEnum):
    """How a host's adapter was matched to a planned port."""

    STATED = "stated"
    """It was given with `--adapter`."""
    INFERRED = "inferred"
    """More than two thirds of the hosts, and at least two, are cabled that way."""
    UNSETTLED = "unsettled"
    """Too few hosts agree."""


@dataclass(frozen=True, kw_only=True)
class PortLocation:
    """Where to find one end of a link."""

    rack: str | None
    """The device's rack, or null if the device is not in the design."""
    unit: int | None
    """The device's lowest rack unit, or null if the device is not in the design."""
    device: str
    """The device's name."""
    port: str
    """The port's name, or empty where the files give none."""
    cage: int | None
    """The cage as the faceplate numbers it, or null where it is not known."""


@dataclass(frozen=True, kw_only=True)
class PlannedLinkResult:
    """A link as the design has it."""

    network: NetworkName
    """The network that the link belongs to."""
    label: str
    """The label that its cable should bear."""
    a: PortLocation
    """The end on the lower tier."""
    b: PortLocation
    """The end on the upper tier."""
    speed_gbps: int
    """The planned speed."""


@dataclass(frozen=True, kw_only=True)
class ObservedLinkResult:
    """A link as the files show it."""

    label: str
    """The cable's label, or empty where the files give none."""
    a: PortLocation
    """One end."""
    b: PortLocation
    """The other end."""
    speed_gbps: int | None
    """The speed, or null where the files give none."""
    place: str
    """Where the link was first read, as `file:line`."""


@dataclass(frozen=True, kw_only=True)
class SetAsideLinkResult:
    """An observed link that was not used."""

    link: Annotated[ObservedLinkResult, Json.INLINE]
    reason: str
    """Why it was not used."""


@dataclass(frozen=True, kw_only=True)
class PlugMoveResult:
    """One end of a link that must go to another port."""

    network: NetworkName
    """The network of the link that the move makes."""
    label: str
    """The label that the cable should bear."""
    fixed: PortLocation
    """The end that stays."""
    from_port: Annotated[PortLocation, JsonName("from")]
    """The port that the plug is in."""
    to_port: Annotated[PortLocation, JsonName("to")]
    """The port that the plug belongs in."""
    place: str
    """Where the link was first read, as `file:line`."""


@dataclass(frozen=True, kw_only=True)
class RewiringTask:
    """Plugs that must change ports together."""

    kind: RewiringKind
    """Whether the plugs are swapped, rotated or moved."""
    rack: str | None
    """The rack of the first plug."""
    instruction: str
    """What to do, in words."""
    moves: tuple[PlugMoveResult, ...]
    """A move for each link, so a plug that carries several links has several."""


@dataclass(frozen=True, kw_only=True)
class MissingLinkTask:
    """A planned link that is absent, though one of its ends was collected or holds another cable."""

    rack: str | None
    """The rack of the link's lower end."""
    instruction: str
    """What to do, in words."""
    link: Annotated[PlannedLinkResult, Json.INLINE]


@dataclass(frozen=True, kw_only=True)
class UnexpectedLinkTask:
    """An observed link that no move makes right, or on which the files disagree."""

    rack: str | None
    """The rack of an end that is in the design."""
    instruction: str
    """What to do, in words."""
    disputed: bool
    """Whether the files show another link on one of its ports."""
    link: Annotated[ObservedLinkResult, Json.INLINE]


@dataclass(frozen=True, kw_only=True)
class WrongSpeedTask:
    """A link that runs at another speed than the planned one."""

    rack: str | None
    """The rack of the link's lower end."""
    instruction: str
    """What to do, in words."""
    link: Annotated[PlannedLinkResult, Json.INLINE]
    observed_gbps: Annotated[int | None, JsonName("seen_gbps")]
    """The speed that the files give."""
    place: str
    """Where the link was first read, as `file:line`."""


CablingTask = RewiringTask | MissingLinkTask | UnexpectedLinkTask | WrongSpeedTask


@dataclass(frozen=True, kw_only=True)
class LinkStateCounts:
    """A network's planned links, each counted in one state."""

    planned: int
    """All links of the network."""
    correct: int
    """The links that are as planned."""
    wrong_speed: int
    """The links that join the right ports at the wrong speed."""
    miscabled: int
    """The links that moving a plug will make."""
    missing: int
    """The links that the files would show if they were there."""
    unidentified: int
    """The links whose far end gave no name."""
    uncollected: int
    """The links of which neither end was collected."""


@dataclass(frozen=True, kw_only=True)
class AuditedBisection:
    """The proven bounds on a fabric's bisection bandwidth."""

    lower_gbps: int
    """No bisection has less."""
    upper_gbps: int
    """The worst bisection that was found has this much."""


@dataclass(frozen=True, kw_only=True)
class AuditedPaths:
    """The numbers of equal-cost paths between leaves."""

    least: int
    """The fewest paths between two leaves."""
    most: int
    """The most paths between two leaves."""
    unreachable_pairs: int
    """How many pairs of leaves have no path."""


@dataclass(frozen=True, kw_only=True)
class AuditedFigures:
    """What the analysis finds in a fabric."""

    links: int
    """How many links it has."""
    host_links: int
    """How many of them end on a host."""
    bisection: AuditedBisection
    """Its bisection bandwidth."""
    paths: AuditedPaths
    """Its paths between leaves."""


@dataclass(frozen=True, kw_only=True)
class AsBuiltFigures:
    """What the analysis finds in a network as it was cabled."""

    figures: Annotated[AuditedFigures, Json.INLINE]
    assumed_links: int
    """How many links could not be checked, and are taken to be as planned."""
    left_out: tuple[SetAsideLinkResult, ...]
    """The observed links that a fabric of tiers can't hold."""


@dataclass(frozen=True, kw_only=True)
class AuditedNetwork:
    """One network, as planned and as built."""

    name: NetworkName
    """The network's name."""
    links: LinkStateCounts
    """Its planned links, by state."""
    planned: AuditedFigures | None
    """The design's figures, or null for the management network and where no link was checked."""
    as_built: AsBuiltFigures | None
    """The figures of the links that were observed, or null where `planned` is."""


@dataclass(frozen=True, kw_only=True)
class UncollectedPeer:
    """The lower end of a link that was not collected."""

    device: str
    """The device's name."""
    port: str
    """The port's name."""


@dataclass(frozen=True, kw_only=True)
class UncollectedLink:
    """A planned link of which the files say nothing."""

    label: str
    """The label that its cable should bear."""
    port: str
    """Its port on the switch to collect."""
    peer: UncollectedPeer
    """Its other end."""


@dataclass(frozen=True, kw_only=True)
class UncollectedSwitch:
    """A switch to collect, so that the links below it can be checked."""

    device: str
    """The switch's name."""
    rack: str | None
    """The switch's rack."""
    links: tuple[UncollectedLink, ...]
    """The links that collecting it would settle."""


@dataclass(frozen=True, kw_only=True)
class AdapterMatch:
    """The planned port that a host's own name for an adapter means."""

    role: str
    """The role of the hosts that it holds for, since servers and storage nodes number their adapters differently."""
    model: str = ""
    """The model of those hosts where the role has several, or empty where the match holds for all."""
    name: str
    """The hosts' name for the adapter."""
    port: str
    """The planned port, or empty where it is not settled."""
    basis: AdapterBasis
    """How the match was made."""
    agreeing: int
    """How many hosts are cabled in the commonest way, or 0 for a stated match."""
    hosts: int
    """How many hosts had a say, or 0 for a stated match."""

    @property
    def argument_name(self) -> str:
        """The adapter's name as `--adapter` takes it."""
        return f"{self.model}:{self.name}" if self.model else self.name


@dataclass(frozen=True, kw_only=True)
class CablingFileNote:
    """A row of a file that was left out, or read only in part."""

    file: str
    """The file's path."""
    line: int | None
    """The row's line, or null where the note concerns the whole file."""
    message: str
    """What is wrong with it."""
    fix: str
    """What to do about it."""


@dataclass(frozen=True, kw_only=True)
class CablingAudit:
    """How the cabling that was discovered differs from the design."""

    design: str
    """The design's name."""
    passed: bool
    """Whether at least one link was checked, and nothing was found wrong."""
    complete: bool
    """Whether every planned link was checked."""
    verdict: str
    """The outcome, in a sentence or two."""
    networks: tuple[AuditedNetwork, ...]
    """The networks that were checked."""
    swapped: tuple[RewiringTask, ...]
    """The swaps and rotations, by rack."""
    moved: tuple[RewiringTask, ...]
    """The plugs to move to a free port, by rack."""
    missing: tuple[MissingLinkTask, ...]
    """The links to connect, by rack."""
    unexpected: tuple[UnexpectedLinkTask, ...]
    """The cables to remove or check, by rack."""
    wrong_speed: tuple[WrongSpeedTask, ...]
    """The links at the wrong speed, by rack."""
    uncollected: tuple[UncollectedSwitch, ...]
    """The links with no collected end, under the switch to collect."""
    unidentified: tuple[ObservedLinkResult, ...]
    """The links whose far end gave no name."""
    ignored: tuple[SetAsideLinkResult, ...]
    """The observed links that the design has no say in."""
    adapters: tuple[AdapterMatch, ...]
    """How the hosts' names for their adapters were matched to planned ports."""
    notes: tuple[str, ...]
    """What was assumed, and what could not be checked."""
    file_notes: tuple[CablingFileNote, ...]
    """The rows that were left out, or read only in part."""
