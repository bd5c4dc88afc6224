"""Tells which catalog part, in which length, a quote's words name. Anything short of certain is no match."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from fabricdesign.catalog import Cable, Catalog, Part, Transceiver
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.parts import Accessory
from fabricdesign.errors import InputError
from fabricdesign.files.headings import words
from fabricdesign.prices.price_list import part_itself_first, shared_number_text

_FORMER_VENDORS = ("Mellanox", "HPE", "Accton")
_UNIT = r"m|meters?|metres?|mtrs?|cm|mm|ft|feet|foot"
# At most two decimals, so that a mark can't be one of thousands.
_LENGTH = re.compile(rf"(?<![\w.])(?<!\d,)(\d*[.,]\d\d?|\d+) ?-?({_UNIT})(?!\w)", re.IGNORECASE)
_REACH = re.compile(r"(?i)(up to|max\.?|reach) [\d.,]+")
_METERS_PER_UNIT = {"cm": 0.01, "mm": 0.001, "ft": 0.3048, "feet": 0.3048, "foot": 0.3048}
_FEET_TOLERANCE = 0.1
# A description may name a part that the line is not.
_ABOUT_ANOTHER_PART = re.compile(r"\b(compatible|compat|equivalent|equiv|replaces|replacement|like|instead|not)\b")
_WHAT_IT_IS_FOR = re.compile(r"\b(for|with|fits|to|fur)\b.*", re.IGNORECASE)


class UnclearLineError(ValueError):
    """Says why a line of a quote can't be counted."""


@dataclass(frozen=True)
class NamedPart:
    """The part that some text names."""

    part: Part
    length_m: float | None = None
    """The length, where the part number has one."""
    vendor: str = ""
    """The vendor whose part number it is; empty for a catalog id."""


class PartNames:
    """Looks up a quote's names in the catalog, and among those that the user states with --same-as."""

    def __init__(self, catalog: Catalog, same_as: Iterable[str] = ()) -> None:
        self._index = PartIndex(catalog)
        self._parts = [part for kind in KINDS for part in catalog.parts(kind).values()]
        vendors = {part.vendor for part in self._parts if part.vendor} | set(_FORMER_VENDORS)
        vendor = rf"\(?(?:{'|'.join(map(re.escape, sorted(vendors)))})(?: (?:networks|networking|systems))?\)?"
        self._vendor_at_either_end = re.compile(rf"^(?:{vendor}[ :/_,-]+)+|[ ,/]+{vendor}$", re.IGNORECASE)
        self._stated: dict[str, NamedPart] = {}
        for statement in same_as:
            self._state(statement)

    def _state(self, statement: str) -> None:
        name, _, target = statement.rpartition("=")
        named = self.exactly(target) if words(name) else None
        if not named:
            fix = f"write NAME=PART, with a catalog id or part number. {self._index.suggestion(target)}"
            raise InputError.at(("--same-as",), f"'{statement}' does not name a part of the catalog", fix.strip())
        self._stated[words(name)] = replace(named, vendor="")

    def is_stated(self, text: str) -> bool:
        """Tell whether the user has said with --same-as what this text means."""
        return words(text) in self._stated

    def is_part_number(self, text: str) -> bool:
        return bool(self._index.by_number(text))

    def exactly(self, text: str) -> NamedPart | None:
        """Look up text that is an id or a part number, with at most a vendor and a length beside it."""
        if stated := self._stated.get(words(text)):
            return stated
        without_vendor = self._vendor_at_either_end.sub("", text)
        without_length = _LENGTH.sub("", without_vendor).replace("()", "").strip(" ,-")
        for name in (text, without_vendor, without_length):
            if part := self._index.by_id(name):
                return NamedPart(part)
            if named := self._by_number(name):
                return named
        return None

    def all_of(self, texts: Sequence[str]) -> list[NamedPart]:
        """Look up all the part cells of a line.

        A patch cable for a panel is an accessory with a cable's part number. Beside its id, that number means it.
        """
        found = [named for text in texts if (named := self.exactly(text))]
        for accessory in list(found):
            if isinstance(accessory.part, Accessory) and accessory.part.part_number:
                same_as_cable = self.exactly(accessory.part.part_number)
                found = [named for named in found if named == accessory or named != same_as_cable]
        return found

    def described(self, text: str) -> NamedPart | None:
        """Find the part in the description of a line that has no part number."""
        if named := self.exactly(text):
            return named
        wordings = (words(text), words(_LENGTH.sub("", text)))
        described_alike = [part for part in self._parts if words(part.description) in wordings]
        if len(described_alike) == 1:
            return NamedPart(described_alike[0])
        if _ABOUT_ANOTHER_PART.search(words(text)):
            return None
        return agreed(self._mentioned(_WHAT_IT_IS_FOR.sub("", text)))

    def hint(self, name: str, description: str) -> str:
        """Name a part that an unknown line may be, for a person to confirm."""
        text = f"{name} {description}"
        part_ids = [named.part.id for named in self._mentioned(text)]
        part_ids += [part.id for part in self._parts if part.id in text.casefold()]
        if not part_ids:
            return ""
        return f"it mentions {part_ids[0]}; if it is that part, say so with --same-as"

    def _by_number(self, number: str) -> NamedPart | None:
        matches = part_itself_first(self._index.by_number(number))
        if not matches:
            return None
        if clash := shared_number_text(number, matches):
            raise UnclearLineError(clash)
        part = matches[0].part
        return NamedPart(part, matches[0].length_m, _vendor_of_number(part, number))

    def _mentioned(self, text: str) -> list[NamedPart]:
        """List the parts whose numbers stand anywhere in the text."""
        tokens = [token.strip(".") for token in re.split(r"[\s,;:()\[\]/|#]+", text) if token.strip(".")]
        mentioned = []
        for token, following in pairwise([*tokens, ""]):
            # A suffix that is set apart still makes another part, as FLT does.
            named = self._by_number(f"{token}-{following}") or self._by_number(token + following)
            if named := named or self._by_number(token):
                mentioned.append(named)
        return mentioned


def _vendor_of_number(part: Part, number: str) -> str:
    """Name the vendor that sells a part under this number. Several sell each transceiver, coded for their hosts."""
    if isinstance(part, Transceiver):
        for vendor, vendors_number in part.other_numbers.items():
            if words(vendors_number) == words(number):
                return vendor
    return part.vendor or ""


def agreed(found: Sequence[NamedPart]) -> NamedPart | None:
    """Return the one part that all of a line's names mean, or raise `UnclearLineError` if they disagree."""
    if not found:
        return None
    part_ids = sorted({named.part.id for named in found})
    if len(part_ids) > 1:
        raise UnclearLineError(f"it names different parts: {' and '.join(part_ids)}")
    lengths_m = sorted({named.length_m for named in found if named.length_m})
    if len(lengths_m) > 1:
        raise UnclearLineError(f"its numbers say both {lengths_m[0]:g} m and {lengths_m[1]:g} m")
    length_m = lengths_m[0] if lengths_m else None
    return NamedPart(found[0].part, length_m, vendor=max(named.vendor for named in found))


def cable_length_m(cable: Cable, *, numbered_m: float | None, cell: str, heading: str, texts: Iterable[str]) -> float:
    """Find a cable's length in its part number, its length cell and its other texts. All that give one must agree."""
    lengths_m = set()
    if numbered_m:
        lengths_m.add(numbered_m)
    if cell.strip("-\u2013 ") and words(cell) != "n a":
        lengths_m.add(_cell_length_m(cable, cell, heading, is_cross_checked=bool(numbered_m)))
    for text in texts:
        if text == cable.description:
            continue
        for number, unit in _LENGTH.findall(_REACH.sub("", text)):
            if unit.lower() != "mm":  # In a description, that is the jacket's diameter.
                lengths_m.add(_meters(cable, number, unit))
    if len(lengths_m) > 1:
        listed = " and ".join(f"{length_m:g} m" for length_m in sorted(lengths_m))
        raise UnclearLineError(f"it gives different lengths: {listed}")
    if not any(lengths_m):
        raise UnclearLineError(f"it is {cable.id}, but gives no length")
    return lengths_m.pop()


def _cell_length_m(cable: Cable, cell: str, heading: str, is_cross_checked: bool) -> float:
    """Read a length cell. Its unit is its own, or else its heading's, or else the meter."""
    text = cell
    # 2.500 may be 2500, so its last zero is dropped only where the part number confirms it. 0.500 has one reading.
    if is_cross_checked or cell.startswith("0"):
        text = re.sub(r"([.,]\d\d)0+$", r"\1", cell)
    heading_unit = re.search(rf"\b({_UNIT})$", words(heading))
    default_unit = heading_unit[1] if heading_unit else "m"
    length = _LENGTH.fullmatch(text) or _LENGTH.fullmatch(f"{text} {default_unit}")
    if not length:
        raise UnclearLineError(f"'{cell:.40}' is not a length like 2.5 m")
    return _meters(cable, length[1], length[2])


def _meters(cable: Cable, number: str, unit: str) -> float:
    """Convert a length to meters. One in feet is rounded to a length that is sold, as a 3 m cable is called 10 ft."""
    length_m = round(float(number.replace(",", ".")) * _METERS_PER_UNIT.get(unit.lower(), 1), 3)
    if unit.lower() in ("ft", "feet", "foot"):
        nearest_m = min(cable.lengths_m, key=lambda sold_m: abs(sold_m - length_m), default=length_m)
        if abs(nearest_m - length_m) <= _FEET_TOLERANCE * nearest_m:
            return nearest_m
    return length_m
