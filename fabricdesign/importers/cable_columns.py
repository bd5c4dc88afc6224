"""Tells from a cable list's headings which column holds what."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.errors import InputError, suggest
from fabricdesign.files.tables import words

FIELDS = ("a_device", "a_port", "b_device", "b_port", "speed", "label", "network", "status")
Columns = dict[str, list[int]]
"""By field, the columns that fit it equally well."""

_SIDES = dict.fromkeys(
    ["a", "from", "source", "src", "local", "near", "start", "origin", "left", "1", "von", "quelle"], "a"
) | dict.fromkeys(
    [
        "b",
        "z",
        "to",
        "destination",
        "dest",
        "dst",
        "remote",
        "peer",
        "neighbor",
        "neighbour",
        "far",
        "target",
        "right",
        "2",
        "nach",
        "ziel",
    ],
    "b",
)
_DEVICES = {
    "device",
    "dev",
    "host",
    "hostname",
    "node",
    "switch",
    "server",
    "system",
    "sysname",
    "equipment",
    "leaf",
    "spine",
    "tor",
    "gerat",
}
_PORTS = {
    "port",
    "interface",
    "intf",
    "int",
    "if",
    "iface",
    "ifname",
    "nic",
    "hca",
    "adapter",
    "termination",
    "anschluss",
}
_FILLERS = {"side", "end", "name", "endpoint", "connected", "of"}
_NUMBERS = {"id", "#", "no", "nr", "num", "number"}
# Best first.
_OTHERS = {
    "speed": ["(link |port )?(speed|rate|bandwidth|data rate)( [gmk](b|bps|b s|bit s)?)?|gbps", "cable speed"],
    "label": ["(cable )?label", "cable( id| no| number| #| name)?", "link id|id"],
    "network": ["network|fabric", "zone"],
    "status": ["(cable |link )?status"],
    "medium": ["(cable )?type"],
}


class _Heading(NamedTuple):
    side: str
    kind: str
    rank: int
    """Lower fits better: `Device` before `Device ID`."""
    noun: str = ""
    """`switch` in `Switch port`."""


def check_fields(chosen: Mapping[str, str]) -> None:
    for field in chosen:
        if field not in FIELDS:
            raise InputError.at(("--column",), f"'{field}' is not a field", suggest(field, FIELDS))


def find_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> Columns | None:
    """None unless they are the headings of a cable list."""
    picked = {field: _picked(headings, text) for field, text in chosen.items() if text}
    if not all(picked.values()):
        return None
    taken = {index for indexes in picked.values() for index in indexes}
    read = {index: found for index, text in enumerate(headings) if index not in taken and (found := _heading(text))}
    # `device` and `name`, with no side and no port, head a list of interfaces or parts.
    is_bare = not picked and not any(own.side or own.kind == "port" for own in read.values())
    if is_bare:
        read = {index: own for index, own in read.items() if (own.kind, own.rank) != ("device", 2)}
    ranked: dict[str, list[tuple[int, int]]] = {}
    for index, heading in _with_sides(read, picked).items():
        field = f"{heading.side}_{heading.kind}" if heading.side else heading.kind
        ranked.setdefault(field, []).append((heading.rank, index))
    columns = {field: [index for rank, index in found if rank == min(found)[0]] for field, found in ranked.items()}
    columns = {field: indexes for field, indexes in columns.items() if field not in chosen} | picked
    if "b_role" in columns and "a_role" not in columns and "medium" in columns:
        columns["a_role"] = columns.pop("medium")  # AVD's `Type`, beside `Peer Type`.
    has_ends = all(columns.keys() & {f"{side}_device", f"{side}_port"} for side in "ab")
    return columns if has_ends else None


def has_data(cells: Sequence[str]) -> bool:
    """Roles such as `server` and `leaf` read as headings too, but names and ports have numbers."""
    return any(text[-1:].isdecimal() and not _heading(text) for text in cells)


def under_groups(groups: Sequence[str], headings: Sequence[str]) -> list[str]:
    """Headings in two rows: `Source` and `Destination`, each merged over its own `Device` and `Port`."""
    joined, group = [], ""
    for index, heading in enumerate(headings):
        above = groups[index] if index < len(groups) else ""
        group = above or group
        found = _heading(heading)
        takes_side = found and found.kind not in _OTHERS and not found.side
        side = next((word for word in words(group).split() if word in _SIDES), "") if takes_side else ""
        joined.append(f"{side} {heading}".strip() or above)
    return joined


def _picked(headings: Sequence[str], text: str) -> list[int]:
    if named := [index for index, heading in enumerate(headings) if heading and words(heading) == words(text)]:
        return named
    is_number = re.fullmatch(r"[1-9][0-9]{0,3}", text) and int(text) <= len(headings) and headings[int(text) - 1]
    return [int(text) - 1] if is_number else []


@lru_cache(maxsize=4096)
def _heading(text: str) -> _Heading | None:
    if len(text) > 60:
        return None
    for kind, patterns in _OTHERS.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, words(text)):
                return _Heading("", kind, rank)
    tokens = words(re.sub(r"(?<=[a-z])(?=[A-Z12])|(?<=\b[ABZ])(?=[A-Z][a-z])", " ", text)).split()
    tokens = [part for token in tokens for part in _unglued(token)]
    sides = {_SIDES[token] for token in tokens if token in _SIDES}
    rest = set(tokens) - _SIDES.keys() - _FILLERS - _NUMBERS
    side, noun, rank = "".join(sides), min(rest & _DEVICES, default=""), int(bool(_NUMBERS & set(tokens)))
    if len(sides) > 1 or not tokens:
        return None
    if rest - _DEVICES in ({"role"}, {"type"}):
        return _Heading(side, "role", int("type" in rest), noun) if side or noun else None
    if rest & _PORTS and rest <= _PORTS | _DEVICES:
        return _Heading(side, "port", rank, noun)
    if rest and rest <= _DEVICES:
        return _Heading(side, "device", rank, noun)
    if rest or rank or tokens[0].isdecimal():
        return None
    return _Heading(side, "device", 2) if side or tokens == ["name"] else None


def _unglued(token: str) -> list[str]:
    """`srcport` and `devicea`, as a change of case leaves `SrcPort` and `DeviceA`."""
    nouns = _DEVICES | _PORTS
    for side in () if token in nouns or token in _SIDES else _SIDES:
        for noun in (token.removeprefix(side), token.removesuffix(side)):
            if noun in nouns:
                return [side, noun]
    return [token]


def _with_sides(read: dict[int, _Heading], picked: Columns) -> dict[int, _Heading]:
    """Gives a side to headings that name none: `Device` beside `Peer device`, or `Switch` and `Server`."""
    read = dict(read)

    def having(kind: str, side: str) -> list[int]:
        return picked.get(f"{side}_{kind}") or [i for i, h in read.items() if (h.kind, h.side) == (kind, side)]

    # NetBox calls a termination's port its name.
    for side in "ab":
        if not having("port", side) and sorted(read[i].rank for i in having("device", side) if i in read) == [0, 2]:
            index = max(having("device", side), key=lambda i: read[i].rank)
            read[index] = read[index]._replace(kind="port")
    for kind in ("device", "port", "role"):
        loose, open_sides = having(kind, ""), [side for side in "ab" if not having(kind, side)]
        if len(loose) > len(open_sides):
            loose = [index for index in loose if read[index].rank < 2] or loose
        nouns = {read[i].noun: side for side in "ab" for i in having("device", side) if i in read and read[i].noun}
        named = [nouns.get(read[index].noun, "") if kind != "device" else "" for index in loose]
        if len(open_sides) == 1:
            sides = open_sides * len(loose)
        elif len(open_sides) == 2 and len(loose) == 2:
            sides = ["b", "a"] if named[0] != named[1] and (named[0] == "b" or named[1] == "a") else ["a", "b"]
        elif len(open_sides) == 2 and kind == "port":
            sides = [side or _side_before(index, read) for index, side in zip(loose, named, strict=True)]
        else:
            continue
        for index, side in zip(loose, sides, strict=True):
            read[index] = read[index]._replace(side=side)
    return read


def _side_before(index: int, read: dict[int, _Heading]) -> str:
    return next((h.side for i, h in reversed(read.items()) if i < index and h.kind == "device" and h.side), "a")
