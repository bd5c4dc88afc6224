"""Which part a catalog id or a manufacturer's part number stands for."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from fabricdesign.catalog.catalog import KINDS, Catalog
from fabricdesign.catalog.generic import GENERIC_PREFIX, LINK_SPEEDS_GBPS, generic_switch
from fabricdesign.catalog.parts import Cable, Part, Transceiver
from fabricdesign.errors import suggest


class Match(NamedTuple):
    part: Part
    length_m: float | None = None
    """Where the number tells it."""
    copies: int = 1
    """How many of the number make one of the part."""


def _plain(name: str) -> str:
    return re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", name)).replace(" ", "").casefold()


def _family(number: str) -> re.Pattern[str] | None:
    """`Nxxx` takes N010 for 10 m and N01A for 1.5 m; `xM` takes 10M and 1.5M."""
    pieces = re.fullmatch(r"([^x]+)(x+)([^x]*)", number)
    if not pieces:
        return None
    width = len(pieces[2])
    length = r"\d{1,4}(?:\.\d)?" if width == 1 else rf"\d{{{width - 1}}}[\da]"
    return re.compile(f"{re.escape(_plain(pieces[1]))}({length}){re.escape(_plain(pieces[3]))}", re.ASCII)


def is_sold(cable: Cable, length_m: float) -> bool:
    return length_m in cable.lengths_m or max(cable.lengths_m, default=0) < length_m <= (cable.made_to_m or 0)


class PartIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._ids = {id_: part for kind in KINDS for id_, part in catalog.parts(kind).items()}
        self._numbers: dict[str, list[Match]] = {}
        self._families: list[tuple[re.Pattern[str], Match]] = []
        for part in self._ids.values():
            if part.part_number:
                self._add_own_number(part, part.part_number)
            for number in part.other_numbers.values() if isinstance(part, Transceiver) else ():
                self._add(number, Match(part))
            for length_m, number in part.part_numbers.items() if isinstance(part, Cable) else ():
                self._add(number, Match(part, length_m))

    def _add(self, number: str, match: Match) -> None:
        self._numbers.setdefault(_plain(number), []).append(match)

    def _add_own_number(self, part: Part, number: str) -> None:
        several = re.fullmatch(r"([1-9]\d?) x (.+)", number)
        count, single = (int(several[1]), several[2]) if several else (1, number)
        family = _family(single)
        if not isinstance(part, Cable):
            if not family:  # Without a length, a family of numbers names no one thing.
                self._add(number, Match(part))
        elif family:
            self._add(number, Match(part))
            self._families.append((family, Match(part, None, count)))
        else:
            self._add(number, Match(part, part.lengths_m[0] if len(part.lengths_m) == 1 else None))

    def by_id(self, name: str) -> Part | None:
        id_ = _plain(name)
        generic = re.fullmatch(rf"{GENERIC_PREFIX}([1-9]\d{{0,3}})x(\d{{3,4}})g", id_, re.ASCII)
        if id_ not in self._ids and generic and int(generic[1]) <= 1024 and int(generic[2]) in LINK_SPEEDS_GBPS:
            return generic_switch(self._catalog, int(generic[1]), int(generic[2]), "ethernet")
        return self._ids.get(id_)

    def by_number(self, name: str) -> list[Match]:
        """One number may be several parts: a cord, a pair of them, and a trunk's patch cord."""
        number = _plain(name)
        matches = {match.part.id: match for match in self._numbers.get(number, ())}
        for family, match in self._families:
            if found := family.fullmatch(number):
                matches.setdefault(match.part.id, match._replace(length_m=float(found[1].replace("a", ".5"))))
        return list(matches.values())

    def suggestion(self, name: str) -> str:
        close = suggest(name[:80], [*self._ids, *self._numbers], otherwise="-")
        return "" if close == "-" else close
