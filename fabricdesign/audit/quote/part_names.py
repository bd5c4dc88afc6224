"""Tells which catalog part a quote's words name. Anything short of certain is no match."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from functools import lru_cache
from itertools import pairwise

from fabricdesign.audit.quote.line_kinds import (
    names_fitting,
    names_no_device,
    names_only_cable,
    names_switch,
    names_transceiver,
)
from fabricdesign.audit.quote.near_numbers import NearNumbers
from fabricdesign.catalog import Cable, Catalog, Part, Switch, Transceiver
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.parts import Accessory, Priced, Variant
from fabricdesign.errors import InputError
from fabricdesign.files.headings import words
from fabricdesign.prices.price_list import part_itself_first, shared_number_text
from fabricdesign.records import dataclass

_FORMER_VENDORS = ("Mellanox", "HPE", "Accton")
_UNIT = r"m|meters?|metres?|mtrs?|cm|mm|ft|feet|foot|inch(?:es)?|yds?|yards?|['\u2019\u2032]"
# At most two decimals, so that a mark can't be one of thousands.
LENGTH = re.compile(rf"(?<![\w.])(?<!\d,)(\d*[.,]\d\d?|\d+) ?-?({_UNIT})(?!\w)", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"[\s,;:()\[\]/|#+&=*\"\u201c\u201d]+")
# A description may name a part that the line is not.
_ABOUT_ANOTHER_PART = re.compile(r"\b(compatible|compat|equivalent|equiv|replacement|like|third party|generic)\b")
_STATED_COMPATIBILITY = re.compile(r"(?i)[,;(] ?(\w+ )?compatible with\b.*")
_SET_APART = re.compile(
    r"(?i)(?:[(\[]|\b(?:p/?n|mpn|opn|sku|mfr|part (?:no|number))\b[ .:#]*)([\w-]*-[\w-]+(?: ?/ ?[\w-]+)?)"
)
_MAX_SUFFIX_CHARACTERS = 3
_OTHER_PART_NEXT = r"\b(for|with|fits|to|into|f[uü]r|incl\w*|requires)\b"
_FORMER_PART_ON = r"\b(replaces|supersedes|instead|not|was)\b.*"
_WHAT_IT_IS_FOR = re.compile(rf"(?i){_OTHER_PART_NEXT}.*|{_FORMER_PART_ON}")
_NEXT_WORD_ONLY = re.compile(rf"(?i){_OTHER_PART_NEXT}( the| an?| nvidia| mellanox)* \S+|{_FORMER_PART_ON}")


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
    variant: Variant | None = None
    """The form of the part that the number orders, where the catalog lists it."""
    typed: str = field(default="", compare=False)
    """The id or number as the quote has it."""


class PartNames:
    """Looks up a quote's names in the catalog, and among those that the user states with --same-as."""

    def __init__(self, catalog: Catalog, same_as: Iterable[str] = ()) -> None:
        self._index = PartIndex(catalog)
        self._parts = [part for kind in KINDS for part in catalog.parts(kind).values()]
        vendors = {part.vendor for part in self._parts if part.vendor} | set(_FORMER_VENDORS)
        vendor = rf"\(?(?:{'|'.join(map(re.escape, sorted(vendors)))})(?: (?:networks|networking|systems))?\)?"
        self._vendor_at_either_end = re.compile(rf"^(?:{vendor}[ :/_,-]+)+|[ ,/]+{vendor}$", re.IGNORECASE)
        self._parts_by_description: dict[str, list[Part]] = defaultdict(list)
        for part in self._parts:
            self._parts_by_description[words(part.description)].append(part)
        self._first_words_of_descriptions = {wording.partition(" ")[0] for wording in self._parts_by_description}
        self._near_numbers = NearNumbers(self._parts)
        self._any_id = re.compile("|".join(re.escape(part.id) for part in self._parts))
        # A long quote repeats its words, and each row looks its cells up several times.
        self.may_name_a_part = lru_cache(maxsize=4096)(self._index.may_be_named_in)
        self._unstated = lru_cache(maxsize=4096)(self._look_up)
        self.mentioned = lru_cache(maxsize=4096)(self._mentioned)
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
        return bool(self._stated) and words(text) in self._stated

    def is_id(self, text: str) -> bool:
        return self._index.by_id(text) is not None

    def is_known(self, text: str) -> bool:
        return self.is_stated(text) or self.is_id(text) or self.is_part_number(text)

    def is_part_number(self, text: str) -> bool:
        return bool(self._index.by_number(text))

    def exactly(self, text: str) -> NamedPart | None:
        """Look up text that is an id or a part number, with at most a vendor and a length beside it."""
        if self.is_stated(text):
            return replace(self._stated[words(text)], typed=text)
        return self._unstated(text)

    def _look_up(self, text: str) -> NamedPart | None:
        if not self.may_name_a_part(text):
            derived = self._index.by_id(text)
            return NamedPart(derived, typed=text) if derived else None
        without_vendor = self._vendor_at_either_end.sub("", text)
        without_length = LENGTH.sub("", without_vendor).replace("()", "").strip(" ,-")
        for name in dict.fromkeys((text, without_vendor, without_length)):
            if part := self._index.by_id(name):
                return NamedPart(part, typed=text)
            if named := self._by_number(name):
                return replace(named, typed=text)
        return None

    def all_of(self, texts: Sequence[str]) -> list[NamedPart]:
        """Look up all the part cells of a line."""
        found = [named for text in texts if (named := self.exactly(text))]
        return self.without_cable_of_accessory(found, found)

    def without_cable_of_accessory(self, known: Sequence[NamedPart], found: list[NamedPart]) -> list[NamedPart]:
        """Drop a cable's number beside the id of a panel's patch cable, which is an accessory with that number."""
        for accessory in known:
            if isinstance(accessory.part, Accessory) and accessory.part.part_number:
                same_as_cable = self.exactly(accessory.part.part_number)
                found = [named for named in found if named == accessory or named != same_as_cable]
        return found

    def described(self, text: str) -> list[NamedPart]:
        """List the parts that a text says its line is, without those that it is for, replaces or is like."""
        if named := self.exactly(text):
            return [named]
        if not self.mentioned(text) or is_about_another_part(text) or names_fitting(text):
            return []
        # A number in brackets, or after a label such as `PN:`, is the line's own wherever it stands.
        found = list(self.mentioned(_WHAT_IT_IS_FOR.sub("", text)))
        found += [named for number in _SET_APART.findall(text) if not found for named in self.numbers_in(number)]
        if not found and (names_only_cable(text) or names_transceiver(text)):
            # In `Cable, MPO to MPO, MFP7E10-N010`, the number is that of the sort of part that is described.
            sort = Cable if names_only_cable(text) else Transceiver
            found = [named for named in self.mentioned(_NEXT_WORD_ONLY.sub("", text)) if isinstance(named.part, sort)]
        if names_no_device(text):
            found = [named for named in found if not is_device(named.part)]
        if names_only_cable(text):
            found = [named for named in found if not isinstance(named.part, Transceiver)]
        return found

    def numbers_in(self, text: str) -> list[NamedPart]:
        """List the parts of a text that has nothing but their numbers, such as a current and a legacy one."""
        if not self.mentioned(text):
            return []
        found = [self.exactly(piece.strip()) for piece in re.split(r"[,;/|()]", text) if piece.strip()]
        return [named for named in found if named] if all(found) else []

    def by_description(self, text: str) -> NamedPart | None:
        """Find the one part that the catalog describes in these very words."""
        if words(text).partition(" ")[0] not in self._first_words_of_descriptions and not text[0].isdigit():
            return None
        wordings = {words(text), words(LENGTH.sub("", text))}
        parts = [part for wording in wordings for part in self._parts_by_description.get(wording, ())]
        return NamedPart(parts[0], typed=text) if len(parts) == 1 else None

    def switches_by_model(self, text: str) -> list[NamedPart]:
        """List the switches that a description names by their models, with no part number."""
        if not self.may_name_a_part(text) or not names_switch(text) or is_about_another_part(text):
            return []
        found = [self.exactly(word) for word in _BETWEEN_WORDS.split(_WHAT_IT_IS_FOR.sub("", text))]
        return [named for named in found if named and isinstance(named.part, Switch)]

    def extends_a_number(self, text: str) -> bool:
        """Tell whether an unknown number is a known one with a suffix, as those of other versions and of copies are."""
        stem, dash, suffix = text.rpartition("-")
        return bool(dash) and " " not in text and len(suffix) <= _MAX_SUFFIX_CHARACTERS and self.is_part_number(stem)

    def hint(self, name: str, description: str) -> str:
        """Name a part that an unknown line may be, for a person to confirm."""
        if similar := self._near_numbers.hint(name):
            return similar
        if not self.may_name_a_part(name) and not self.may_name_a_part(description):
            return ""
        part_ids = [named.part.id for named in (*self.mentioned(name), *self.mentioned(description))]
        part_ids += self._any_id.findall(f"{name} {description}".casefold())
        if not part_ids:
            return ""
        return f"it mentions {part_ids[0]}; if it is that part, say so with --same-as"

    def _by_number(self, number: str) -> NamedPart | None:
        matches = self._index.by_number(number)
        if not matches:
            return None
        matches = part_itself_first(matches)
        if clash := shared_number_text(number, matches):
            raise UnclearLineError(clash)
        part = matches[0].part
        vendor = matches[0].other_vendor or _vendor_of_number(part, number)
        return NamedPart(part, matches[0].length_m, vendor, matches[0].variant, typed=number)

    def _mentioned(self, text: str) -> tuple[NamedPart, ...]:
        """List the parts whose numbers stand anywhere in the text."""
        if not self.may_name_a_part(text):
            return ()
        tokens = [stripped for token in _BETWEEN_WORDS.split(text) if (stripped := token.strip(".-'"))]
        mentioned = []
        for token, following in pairwise([*tokens, ""]):
            if not self.may_name_a_part(f"{token} {following}"):
                continue
            # A suffix that is set apart still makes another part, as FLT does.
            named = self._by_number(f"{token}-{following}") or self._by_number(token + following)
            if named := named or self._by_number(token):
                mentioned.append(named)
        return tuple(mentioned)


def is_about_another_part(text: str) -> bool:
    """Tell whether a description says that its line is only like the part that it names."""
    return bool(_ABOUT_ANOTHER_PART.search(words(_STATED_COMPATIBILITY.sub("", text))))


def is_device(part: Part) -> bool:
    """Tell a switch, server or NIC from what plugs into one."""
    return isinstance(part, Switch) or not isinstance(part, Priced)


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
    variants = list(dict.fromkeys(named.variant for named in found if named.variant))
    if len(variants) > 1:
        numbers = " and ".join(variant.numbers[0] for variant in variants)
        raise UnclearLineError(f"it names different versions of {part_ids[0]}: {numbers}")
    vendor = max(named.vendor for named in found)
    return NamedPart(found[0].part, length_m, vendor, variants[0] if variants else None)
