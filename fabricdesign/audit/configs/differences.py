"""Collects the differences between one switch's planned and running configs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Any, NamedTuple

from fabricdesign.records import dataclass
from fabricdesign.running.model.changes import Change
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place, Value

NONE = "none"
REFERENCE = "reference"
"""The setting of a name that is not defined, which explains whatever else its ports lack."""


class Subject(NamedTuple):
    """The port or the BGP neighbor that a setting belongs to. With neither, it is the whole switch's."""

    port: str = ""
    neighbor: str = ""


WHOLE_SWITCH = Subject()


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One setting of one subject that is not as planned."""

    setting: str
    planned: str
    found: str
    place: Place
    planned_place: Place | None = None
    subject: Subject = WHOLE_SWITCH
    changes: Sequence[Change] = ()
    is_absent: bool = False
    """Whether no line states what was found."""


@dataclass
class Comparison:
    """A switch as planned and as found, with what has been noted of the two so far."""

    planned: RunningSwitch
    found: RunningSwitch
    differences: list[Difference] = field(default_factory=list)
    unknown_ports: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The ports of each thing that could not be compared."""
    unknown_places: dict[str, Place] = field(default_factory=dict)
    settled_names: set[str] = field(default_factory=set)
    """The ports, neighbors and VRFs of which nothing more is to be said, since one side lacks or shuts them."""

    def note_unknown(self, what: str, place: Place, port: str = "") -> None:
        self.unknown_places.setdefault(what, place)
        if port:
            self.unknown_ports[what].append(port)

    def note_missing(self, difference: Difference) -> None:
        """Note what the config lacks. A fragment lacks nothing, since the rest of it is unknown."""
        if self.found.is_whole:
            self.differences.append(difference)

    def compare(
        self,
        setting: str,
        planned: Value[Any] | None,
        found: Value[Any] | None,
        near: Place,
        *,
        subject: Subject = WHOLE_SWITCH,
        text: Callable[[Any], str] | None = None,
        change: Callable[[Any], Change] | None = None,
    ) -> bool:
        """Compare two values, either of which may be unknown, and tell whether they differ.

        `change` makes the fix from the planned value.
        """
        text = text or value_text
        if planned is None or found is None:
            if planned and self.found.is_whole:
                self.note_unknown(f"{setting}: the config leaves it unknown", near, subject.port)
            elif found and not found.is_default:
                self.note_unknown(f"{setting}: the design leaves it to the switch", found.place, subject.port)
            return False
        if planned.value == found.value:
            return False
        difference = Difference(
            setting=setting,
            planned=text(planned.value),
            found=text(found.value) + (" (the default)" if found.is_default else ""),
            place=found.place,
            planned_place=None if planned.is_default else planned.place,
            subject=subject,
            changes=[change(planned.value)] if change else [],
            is_absent=found.is_default,
        )
        self.differences.append(difference)
        return True

    def compare_optional(
        self,
        setting: str,
        planned: Value[Any] | None,
        found: Value[Any] | None,
        near: Place,
        subject: Subject = WHOLE_SWITCH,
    ) -> None:
        """Compare a setting that is off where a whole config does not have it."""
        if planned or found:
            absent = Value(NONE, *near, is_default=True)
            is_known = self.found.is_whole and not self.found.unread
            self.compare(setting, planned or absent, found or (absent if is_known else None), near, subject=subject)


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, frozenset):
        return ", ".join(map(str, sorted(value))) or NONE
    return str(value)


def up_or_shut(is_enabled: bool) -> str:
    return "enabled" if is_enabled else "shut down"
