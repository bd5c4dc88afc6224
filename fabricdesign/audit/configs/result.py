"""The result of a config audit. Its fields are those of `audit --configs --format json`, and a promise to programs."""

from __future__ import annotations

from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Drift:
    """One way in which a switch differs from the design, on all the ports and sessions that it touches."""

    device: str
    """The switch's name in the design."""
    place: str
    """The `file:line` that differs. For something that is missing, the nearest line to where it belongs."""
    setting: str
    """What differs, such as `MTU`."""
    planned: str
    """What the design has."""
    found: str
    """What the config has."""
    ports: tuple[str, ...]
    """The ports that it touches."""
    neighbors: tuple[str, ...]
    """The BGP neighbors that it touches, by address or port."""
    planned_place: str
    """The `file:line` in the design's bundle that has the planned value, or empty where none does."""
    commands: tuple[str, ...]
    """The lines that restore the planned value, in the config's dialect, where we know them."""


@dataclass(frozen=True, kw_only=True)
class NotCompared:
    """A part of a config that counts as neither right nor wrong."""

    device: str
    """The switch's name in the design."""
    place: str
    """The part's `file:line`."""
    what: str
    """What was not compared, and why."""
    ports: tuple[str, ...]
    """The ports that it touches."""


@dataclass(frozen=True, kw_only=True)
class UnplannedSwitch:
    """A config of a switch that the design does not have."""

    device: str
    """The switch's name in its config."""
    place: str
    """The `file:line` of its host name."""


@dataclass(frozen=True, kw_only=True)
class ConfigAudit:
    """How running configs differ from the design."""

    design: str
    """The design's name."""
    passed: bool
    """Whether at least one switch was compared, and no drift was found."""
    complete: bool
    """Whether every planned switch was compared, with nothing under `not_compared`."""
    verdict: str
    """The outcome, in a sentence or two."""
    planned_switches: int
    """How many switches of the chosen networks the design has a config for."""
    compared_switches: int
    """How many of them were compared."""
    drift: tuple[Drift, ...]
    """Each difference once, by switch and line."""
    not_compared: tuple[NotCompared, ...]
    """The values that are unknown, and the lines that the design lacks and whose effect we can't tell."""
    uncollected: tuple[str, ...]
    """The planned switches whose config was not given."""
    unplanned: tuple[UnplannedSwitch, ...]
    """The configs of switches that the design does not have."""
    notes: tuple[str, ...]
    """The files and switches that were left out, and why."""
