"""Tells from a cable list's headings which column holds what. The words themselves are in `files/headings.py`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache

from fabricdesign.errors import InputError, suggest
from fabricdesign.files.headings import (
    A_END_WORDS,
    B_END_WORDS,
    DEVICE_WORDS,
    FILLER_WORDS,
    NUMBER_WORDS,
    PORT_WORDS,
    ColumnKind,
    column_kind,
    is_same_heading,
    words,
)
from fabricdesign.records import dataclass

END_FIELDS = ("a_device", "a_port", "b_device", "b_port")
PORT_PART_FIELDS = ("a_slot", "a_lane", "b_slot", "b_lane")
FIELDS = (*END_FIELDS, *PORT_PART_FIELDS, "speed", "label", "network", "status")
"""The fields that --column can name. A list may also have `a_role`, `b_role` and `medium`."""
Columns = dict[str, list[int]]
"""For each field, the indexes of the columns that fit it equally well."""

_MAX_HEADING_CHARACTERS = 60
_ENDS = ("a", "b")
_END_OF_WORD = dict.fromkeys(A_END_WORDS, "a") | dict.fromkeys(B_END_WORDS, "b")
_PER_END = ("device", "port", "role")
_NOUNS = DEVICE_WORDS | PORT_WORDS
_ADAPTER_WORDS = frozenset({"nic", "hca", "adapter"})
_WORDS_BY_PORT_PART = {
    "slot": frozenset({"slot", "card", "linecard", "pci", "pcie", "module", "riser", "fpc"}),
    "lane": frozenset({"lane", "subport", "sub", "breakout", "split", "leg"}),
}
# The places to split `SrcPort`, `Port1` and `APort`.
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z12])|(?<=\b[ABZ])(?=[A-Z][a-z])")


class _HeadingFit(IntEnum):
    """How well a heading fits its field. Where several columns could hold a field, the lowest value wins."""

    EXACT = 0
    """The heading is the usual one, like `Device`."""
    LIKELY = 1
    """The column may hold something related, like `Device ID`."""
    VAGUE = 2
    """The heading says only `Name`, or which end it is, like `From`."""


@dataclass(frozen=True)
class _CableHeading:
    """What one heading says about its column."""

    holds: str
    """`device`, `port` or `role` for one end, or else a field of the whole cable."""
    fit: _HeadingFit
    end: str = ""
    """`a` or `b`, where the heading names an end."""
    device_word: str = ""
    """The `switch` in `Switch port`, which ties that column to the one headed `Switch`."""

    @property
    def field(self) -> str:
        return f"{self.end}_{self.holds}" if self.end else self.holds


_WHOLE_CABLE_HEADINGS = {
    ColumnKind.SPEED: _CableHeading("speed", _HeadingFit.EXACT),
    ColumnKind.CABLE_SPEED: _CableHeading("speed", _HeadingFit.LIKELY),
    ColumnKind.LABEL: _CableHeading("label", _HeadingFit.EXACT),
    ColumnKind.CABLE_NUMBER: _CableHeading("label", _HeadingFit.LIKELY),
    ColumnKind.LINK_ID: _CableHeading("label", _HeadingFit.VAGUE),
    ColumnKind.NETWORK: _CableHeading("network", _HeadingFit.EXACT),
    ColumnKind.ZONE: _CableHeading("network", _HeadingFit.LIKELY),
    ColumnKind.STATUS: _CableHeading("status", _HeadingFit.EXACT),
    ColumnKind.CABLE_TYPE: _CableHeading("medium", _HeadingFit.EXACT),
}


@dataclass(frozen=True, kw_only=True)
class CableListHeader:
    """The header of a cable list. If it takes two rows, `line` and `cells` are those of the lower."""

    line: int
    headings: list[str]
    """The heading of each column, joined from both rows if there are two."""
    columns: Columns
    cells: list[str]


def check_fields(chosen: Mapping[str, str]) -> None:
    """Refuse a --column option that names no field."""
    for field in chosen:
        if field not in FIELDS:
            raise InputError.at(("--column",), f"'{field}' is not a field", suggest(field, FIELDS))


def find_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> Columns | None:
    """Match headings to fields, or return None unless they name both ends of a cable.

    `chosen` has the user's heading or column number for some fields. An empty one says that the field is not read.
    """
    picked = {field: _picked_columns(headings, choice) for field, choice in chosen.items() if choice}
    if not all(picked.values()):
        return None
    understood = _understood_headings(headings, picked)
    columns = _best_columns(_EndAssigner(understood, picked).assign())
    columns |= _port_part_columns(headings, columns | picked)
    columns = {field: indexes for field, indexes in columns.items() if field not in chosen} | picked
    if "b_role" in columns and "a_role" not in columns and "medium" in columns:
        columns["a_role"] = columns.pop("medium")  # AVD's `Type`, beside `Peer Type`.
    if all(f"{end}_device" in columns or f"{end}_port" in columns for end in _ENDS):
        return columns
    return None


def _port_part_columns(headings: Sequence[str], columns: Columns) -> Columns:
    """Find the columns that hold a part of a port's name: the slot or NIC before it, and the lane after it."""
    found: Columns = {}
    for end in _ENDS:
        # Of the rivals `NIC` and `Port`, the first is the slot.
        ports = columns.get(f"{end}_port", [])
        adapters = [index for index in ports if _nouns(headings[index]) & PORT_WORDS <= _ADAPTER_WORDS]
        if len(ports) == 2 and len(adapters) == 1:
            found[f"{end}_slot"] = adapters
            found[f"{end}_port"] = [index for index in ports if index not in adapters]
    port_column = {end: indexes[-1] for end in _ENDS if (indexes := (columns | found).get(f"{end}_port"))}
    taken = {index for indexes in columns.values() for index in indexes}
    for index, text in enumerate(headings):
        if index in taken or not port_column or not (part := _port_part(text)):
            continue
        named_ends = [_END_OF_WORD[word] for word in _tokens(text) if word in _END_OF_WORD]
        # A slot is written before its port, and a lane after it.
        likely_column = index + (0.25 if part == "slot" else -0.25)
        nearest_end = min(port_column, key=lambda end: abs(port_column[end] - likely_column))
        found.setdefault(f"{named_ends[0] if named_ends else nearest_end}_{part}", [index])
    return found


def _port_part(heading: str) -> str:
    """Return `slot` or `lane` if a heading names such a part of a port, or else an empty string."""
    nouns = _nouns(heading)
    if nouns and nouns <= _ADAPTER_WORDS:
        return "slot"
    for part, part_words in _WORDS_BY_PORT_PART.items():
        if nouns & part_words and nouns <= part_words | PORT_WORDS | {"line"}:
            return part
    return ""


def _nouns(heading: str) -> set[str]:
    return set(_tokens(heading)) - _END_OF_WORD.keys() - FILLER_WORDS - NUMBER_WORDS - DEVICE_WORDS


@lru_cache(maxsize=4096)
def _tokens(heading: str) -> tuple[str, ...]:
    spaced = words(_CHANGE_OF_CASE.sub(" ", heading[:_MAX_HEADING_CHARACTERS]))
    return tuple(token for word in spaced.split() for token in _split_compound(word))


def has_data(cells: Sequence[str]) -> bool:
    """Tell a row of cables from one of headings. Roles such as `leaf` read as headings, but names end in numbers."""
    return any(text[-1:].isdecimal() and not _read_heading(text) for text in cells)


def under_groups(groups: Sequence[str], headings: Sequence[str]) -> list[str]:
    """Join two rows of headings, such as `Source` and `Destination`, each merged over a `Device` and a `Port`."""
    joined = []
    group = ""
    for index, text in enumerate(headings):
        above = groups[index] if index < len(groups) else ""
        if above:
            group = above  # A merged cell has its text only in its first column.
        heading = _read_heading(text)
        end_words = [word for word in words(group).split() if word in _END_OF_WORD]
        if heading and heading.holds in _PER_END and not heading.end and end_words:
            joined.append(f"{end_words[0]} {text}")
        else:
            joined.append(text or above)
    return joined


def _picked_columns(headings: Sequence[str], choice: str) -> list[int]:
    """Find the columns that the user names, by heading or else by number from 1."""
    if named := [index for index, heading in enumerate(headings) if heading and is_same_heading(choice, heading)]:
        return named
    if re.fullmatch(r"[1-9][0-9]{0,3}", choice):
        index = int(choice) - 1
        if index < len(headings) and headings[index]:
            return [index]
    return []


def _understood_headings(headings: Sequence[str], picked: Columns) -> dict[int, _CableHeading]:
    """Read the headings of the columns that the user has not picked, by index."""
    taken = {index for indexes in picked.values() for index in indexes}
    understood = {}
    for index, text in enumerate(headings):
        if index not in taken and (heading := _read_heading(text)):
            understood[index] = heading
    if picked or any(heading.end or heading.holds == "port" for heading in understood.values()):
        return understood
    # With no end and no port beside them, `Device` and `Name` head a list of interfaces or parts, not two devices.
    return {
        index: heading
        for index, heading in understood.items()
        if not (heading.holds == "device" and heading.fit is _HeadingFit.VAGUE)
    }


def _best_columns(headings: Mapping[int, _CableHeading]) -> Columns:
    """Keep for each field the columns whose headings fit it best."""
    candidates: Columns = {}
    for index, heading in headings.items():
        candidates.setdefault(heading.field, []).append(index)
    columns = {}
    for field, indexes in candidates.items():
        best_fit = min(headings[index].fit for index in indexes)
        columns[field] = [index for index in indexes if headings[index].fit is best_fit]
    return columns


@lru_cache(maxsize=4096)
def _read_heading(text: str) -> _CableHeading | None:
    if len(text) > _MAX_HEADING_CHARACTERS:
        return None
    if kind := column_kind(text, _WHOLE_CABLE_HEADINGS):
        return _WHOLE_CABLE_HEADINGS[kind]
    tokens = list(_tokens(text))
    return _end_heading(tokens) if tokens else None


def _end_heading(tokens: list[str]) -> _CableHeading | None:
    """Read the words of a heading for a device, port or role at one end of the cable."""
    ends = {_END_OF_WORD[token] for token in tokens if token in _END_OF_WORD}
    if len(ends) > 1:
        return None
    end = "".join(ends)
    nouns = set(tokens) - _END_OF_WORD.keys() - FILLER_WORDS - NUMBER_WORDS
    device_word = min(nouns & DEVICE_WORDS, default="")
    other_nouns = nouns - DEVICE_WORDS
    says_number = not NUMBER_WORDS.isdisjoint(tokens)
    fit = _HeadingFit.LIKELY if says_number else _HeadingFit.EXACT

    if other_nouns in ({"role"}, {"type"}):
        if not end and not device_word:
            return None
        role_fit = _HeadingFit.EXACT if "role" in nouns else _HeadingFit.LIKELY
        return _CableHeading("role", role_fit, end, device_word)
    if other_nouns:
        return _CableHeading("port", fit, end, device_word) if other_nouns <= PORT_WORDS else None
    if device_word:
        return _CableHeading("device", fit, end, device_word)
    if says_number or tokens[0].isdecimal():
        return None
    if end or tokens == ["name"]:
        return _CableHeading("device", _HeadingFit.VAGUE, end)
    return None


def _split_compound(word: str) -> list[str]:
    """Split a word such as `srcport` or `devicea` into its end and its noun."""
    if word in _NOUNS or word in _END_OF_WORD:
        return [word]
    for end_word in _END_OF_WORD:
        for noun in (word.removeprefix(end_word), word.removesuffix(end_word)):
            if noun in _NOUNS:
                return [end_word, noun]
    return [word]


class _EndAssigner:
    """Gives an end to the headings that name none, such as `Device` beside `Peer device`, or `Switch` and `Server`."""

    def __init__(self, headings: Mapping[int, _CableHeading], picked: Columns) -> None:
        self._headings = dict(headings)
        self._picked = picked

    def assign(self) -> dict[int, _CableHeading]:
        for end in _ENDS:
            self._take_name_as_port(end)
        for holds in _PER_END:  # Devices go first, since ports and roles follow their devices.
            for index, end in self._ends_for(holds).items():
                self._headings[index] = replace(self._headings[index], end=end)
        return self._headings

    def _columns(self, holds: str, end: str) -> list[int]:
        if picked := self._picked.get(f"{end}_{holds}"):
            return picked
        return [index for index, heading in self._headings.items() if heading.holds == holds and heading.end == end]

    def _unpicked_devices(self, end: str) -> list[int]:
        return [index for index in self._columns("device", end) if index in self._headings]

    def _take_name_as_port(self, end: str) -> None:
        """Read `Side A name` beside `Side A device` as the port, since NetBox calls a termination's port its name."""
        devices = sorted(self._unpicked_devices(end), key=lambda index: self._headings[index].fit)
        fits = [self._headings[index].fit for index in devices]
        if fits == [_HeadingFit.EXACT, _HeadingFit.VAGUE] and not self._columns("port", end):
            name = devices[1]
            self._headings[name] = replace(self._headings[name], holds="port")

    def _ends_for(self, holds: str) -> dict[int, str]:
        """Choose an end for each column of devices, ports or roles that has none, where that can be told."""
        open_ends = [end for end in _ENDS if not self._columns(holds, end)]
        loose = self._columns(holds, end="")
        if len(loose) > len(open_ends):
            loose = [index for index in loose if self._headings[index].fit is not _HeadingFit.VAGUE] or loose
        if not open_ends:
            return {}
        if len(open_ends) == 1:
            return dict.fromkeys(loose, open_ends[0])
        if len(loose) == 2:
            left, right = loose
            left_end = self._end_by_device_word(left)
            right_end = self._end_by_device_word(right)
            if left_end != right_end and (left_end == "b" or right_end == "a"):
                return {left: "b", right: "a"}
            return {left: "a", right: "b"}
        if holds == "port":
            return {index: self._end_by_device_word(index) or self._end_of_device_before(index) for index in loose}
        return {}

    def _end_by_device_word(self, index: int) -> str:
        """Find the end of `Switch port` from that of `Switch`. It is empty where no device column has the word."""
        heading = self._headings[index]
        if heading.holds == "device" or not heading.device_word:
            return ""
        for end in reversed(_ENDS):
            if any(self._headings[device].device_word == heading.device_word for device in self._unpicked_devices(end)):
                return end
        return ""

    def _end_of_device_before(self, index: int) -> str:
        for other, heading in reversed(self._headings.items()):
            if other < index and heading.holds == "device" and heading.end:
                return heading.end
        return "a"
