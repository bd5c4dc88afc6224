"""Interfaces' names: abbreviations, lists and ranges written out as the switch prints them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from fabricdesign.records import dataclass
from fabricdesign.running.model.switch import PortKind

_MOST_IN_A_RANGE = 4096
_NUMBERS = r"[0-9]{1,8}(?:[/.][0-9]{1,8}){0,3}"
_PART = re.compile(rf"([A-Za-z][A-Za-z-]*)?({_NUMBERS})(?:-[A-Za-z-]*({_NUMBERS}))?")
_ONE_PORT = re.compile(rf"[A-Za-z-]+{_NUMBERS}")
_SEPARATOR = re.compile(r"([/.])")


@dataclass(frozen=True, eq=False)
class PortNames:
    """One OS's types of interface."""

    kinds: Mapping[str, PortKind]
    """The kind of each type, by its printed name. An abbreviation stands for the first type that it fits."""

    def kind(self, name: str) -> PortKind:
        if "." in name:
            return "subinterface"
        return self.kinds[name.rstrip("0123456789/")]

    def one(self, text: str) -> str:
        names = self.expand(text)
        if len(names) != 1:
            raise ValueError
        return names[0]

    def expand(self, text: str, known: Iterable[str] = ()) -> list[str]:
        """Write out `Et1/1-4,7/1`. A range over several cages also takes in the known ports that lie within it."""
        if _ONE_PORT.fullmatch(text) and text.rstrip("0123456789/") in self.kinds:
            return [text]
        names: list[str] = []
        type_name = ""
        for part in text.removeprefix("range ").replace(" ", "").split(","):
            match = _PART.fullmatch(part)
            if not match or not (match[1] or type_name) or len(names) > _MOST_IN_A_RANGE:
                raise ValueError
            if match[1]:
                type_name = self._type_name(match[1])
            if match[3]:
                names += _span(type_name, match[2], match[3], known)
            else:
                names.append(type_name + match[2])
        return names

    def _type_name(self, typed: str) -> str:
        if typed in self.kinds:
            return typed
        for name in self.kinds:
            if name.lower().startswith(typed.lower()):
                return name
        raise ValueError


def _span(type_name: str, first: str, last: str, known: Iterable[str]) -> list[str]:
    start = _SEPARATOR.split(first)
    tail = _SEPARATOR.split(last)
    end = start[: -len(tail)] + tail
    differing = [index for index, (one, other) in enumerate(zip(start, end, strict=True)) if one != other]
    if not differing:
        return [type_name + first]
    index = differing[0]
    steps = range(int(start[index]), int(end[index]) + 1)
    if len(differing) > 1 or not 0 < len(steps) <= _MOST_IN_A_RANGE:
        raise ValueError
    names = [type_name + "".join([*start[:index], str(step), *start[index + 1 :]]) for step in steps]
    if index < len(start) - 1:
        low = _position(first)
        high = _position("".join(end))
        names += [name for name in known if name.startswith(type_name) and low < _position(name) < high]
    return list(dict.fromkeys(names))


def _position(name: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", name)]
