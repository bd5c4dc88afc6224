"""Which catalog part, in which length, a quote's words name. Anything short of certain is no match."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fabricdesign.catalog import Cable, Catalog, Part, Transceiver
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.part_numbers import Match, PartIndex
from fabricdesign.catalog.parts import Accessory
from fabricdesign.errors import InputError
from fabricdesign.files.tables import words

_FORMER_MAKERS = ("Mellanox", "HPE", "Accton")
_UNIT = r"m|meters?|metres?|mtrs?|cm|mm|ft|feet|foot"
_LENGTH = re.compile(rf"(?<![\w.])(?<!\d,)(\d*[.,]\d\d?|\d+) ?-?({_UNIT})(?!\w)", re.IGNORECASE)
_METERS = {"cm": 0.01, "mm": 0.001, "ft": 0.3048, "feet": 0.3048, "foot": 0.3048}
_ROUNDED_FEET = 0.1
# A description may name a part that the line is not.
_ABOUT_ANOTHER = re.compile(r"\b(compatible|compat|equivalent|equiv|replaces|replacement|like|instead|not)\b")
_BEFORE_ANOTHER = re.compile(r"\b(for|with|fits|to|fur)\b.*", re.IGNORECASE)


class UnclearError(ValueError):
    """Why a line can't be counted."""


class Named(NamedTuple):
    part: Part
    length_m: float | None = None
    copies: int = 1
    maker: str = ""
    """Whose number it is; empty for a catalog id."""


class PartNames:
    def __init__(self, catalog: Catalog, same_as: Iterable[str] = ()) -> None:
        self.index = PartIndex(catalog)
        self._parts = [part for kind in KINDS for part in catalog.parts(kind).values()]
        makers = {part.vendor for part in self._parts if part.vendor} | {*_FORMER_MAKERS}
        maker = rf"\(?(?:{'|'.join(map(re.escape, sorted(makers)))})(?: (?:networks|networking|systems))?\)?"
        self._maker = re.compile(rf"^(?:{maker}[ :/_,-]+)+|[ ,/]+{maker}$", re.IGNORECASE)
        self._stated: dict[str, Named] = {}
        for pair in same_as:
            name, _, target = pair.rpartition("=")
            if not words(name) or not (named := self.exactly(target)):
                fix = f"write NAME=PART, with a catalog id or part number. {self.index.suggestion(target)}"
                raise InputError.at(("--same-as",), f"'{pair}' does not name a part of the catalog", fix.strip())
            self._stated[words(name)] = named._replace(maker="")

    def is_stated(self, text: str) -> bool:
        return words(text) in self._stated

    def exactly(self, text: str) -> Named | None:
        """The text is an id or a number, with at most a maker and a length beside it."""
        if stated := self._stated.get(words(text)):
            return stated
        bare = self._maker.sub("", text)
        for name in (text, bare, _LENGTH.sub("", bare).replace("()", "").strip(" ,-")):
            if part := self.index.by_id(name):
                return Named(part)
            if matches := self.index.by_number(name):
                return self._numbered(name, matches)
        return None

    def all_of(self, texts: Sequence[str]) -> list[Named]:
        """What a line's part cells name. A cord's number beside a patch cord's id is that patch cord's."""
        found = [named for text in texts if (named := self.exactly(text))]
        for own in (named for named in found if isinstance(named.part, Accessory) and named.part.part_number):
            cord = self.exactly(own.part.part_number or "")
            found = [named for named in found if named == own or named != cord]
        return found

    def _numbered(self, name: str, matches: Sequence[Match]) -> Named:
        own, *others = sorted(matches, key=lambda match: (match.copies, not isinstance(match.part, Cable)))
        if twins := [m for m in others if m.copies == own.copies and type(m.part) is type(own.part)]:
            raise UnclearError(f"{name} is the number of both {own.part.id} and {twins[0].part.id}")
        numbers = own.part.other_numbers if isinstance(own.part, Transceiver) else {}
        maker = next((maker for maker, number in numbers.items() if words(number) == words(name)), own.part.vendor)
        return Named(own.part, own.length_m, maker=maker or "")

    def _mentioned(self, text: str) -> list[Named]:
        plain = [token.strip(".") for token in re.split(r"[\s,;:()\[\]/|#]+", text)]
        # A suffix that is set apart still makes another part, as FLT does.
        tokens = (
            next((joined for joined in (f"{a}-{b}", a + b) if self.index.by_number(joined)), a)
            for a, b in pairwise([*filter(None, plain), ""])
        )
        return [self._numbered(token, found) for token in tokens if (found := self.index.by_number(token))]

    def described(self, text: str) -> Named | None:
        """For a line with no number of its own."""
        if named := self.exactly(text):
            return named
        bare = words(_LENGTH.sub("", text))
        alike = [part for part in self._parts if words(part.description) in (words(text), bare)]
        if len(alike) == 1:
            return Named(alike[0])
        if _ABOUT_ANOTHER.search(words(text)):
            return None
        return agreed(self._mentioned(_BEFORE_ANOTHER.sub("", text)))

    def hint(self, name: str, description: str) -> str:
        """A part that an unknown line may be, for a person to confirm."""
        text = f"{name} {description}"
        ids = [named.part.id for named in self._mentioned(text)]
        ids += [part.id for part in self._parts if part.id in text.casefold()]
        return f"it mentions {ids[0]}; if it is that part, say so with --same-as" if ids else ""


def agreed(found: Sequence[Named]) -> Named | None:
    """The one part that all of a line's names mean."""
    if not found:
        return None
    if len(ids := sorted({named.part.id for named in found})) > 1:
        raise UnclearError(f"it names different parts: {' and '.join(ids)}")
    if len(lengths := sorted({named.length_m for named in found if named.length_m})) > 1:
        raise UnclearError(f"its numbers say both {lengths[0]:g} m and {lengths[1]:g} m")
    return Named(found[0].part, lengths[0] if lengths else None, maker=max(named.maker for named in found))


def _meters(cable: Cable, number: str, unit: str) -> float:
    length_m = round(float(number.replace(",", ".")) * _METERS.get(unit.lower(), 1), 3)
    if unit.lower().startswith("f"):  # A 3 m cable is sold as 10 ft.
        nearest_m = min(cable.lengths_m, key=lambda own: abs(own - length_m), default=length_m)
        return nearest_m if abs(nearest_m - length_m) <= _ROUNDED_FEET * nearest_m else length_m
    return length_m


def cable_length_m(cable: Cable, numbered_m: float | None, column: str, heading: str, texts: Iterable[str]) -> float:
    """Every place that gives a length must give the same."""
    lengths = {numbered_m} if numbered_m else set()
    if column.strip("-\u2013 ") and words(column) != "n a":
        unit = re.search(rf"\b({_UNIT})$", words(heading))
        bare = re.sub(r"([.,]\d\d)0+$", r"\1", column) if numbered_m or column.startswith("0") else column
        typed = _LENGTH.fullmatch(bare) or _LENGTH.fullmatch(f"{bare} {unit[1] if unit else 'm'}")
        if not typed:
            raise UnclearError(f"'{column:.40}' is not a length like 2.5 m")
        lengths.add(_meters(cable, typed[1], typed[2]))
    # Millimeters are a jacket's diameter, and `up to` is a reach.
    worded = (re.sub(r"(?i)(up to|max\.?|reach) [\d.,]+", "", text) for text in texts if text != cable.description)
    found = (pair for text in worded for pair in _LENGTH.findall(text))
    lengths |= {_meters(cable, number, unit) for number, unit in found if unit.lower() != "mm"}
    if len(lengths) > 1:
        raise UnclearError(f"it gives different lengths: {' and '.join(f'{m:g} m' for m in sorted(lengths))}")
    if not any(lengths):
        raise UnclearError(f"it is {cable.id}, but gives no length")
    return lengths.pop()
