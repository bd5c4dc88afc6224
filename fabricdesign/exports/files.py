"""What an export yields, and how our names are spelled in its files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LONGEST_DNS_LABEL = 63


class ExportFile(NamedTuple):
    """A file, by its path within its export's folder."""

    path: str
    text: str

    @classmethod
    def from_lines(cls, path: str, lines: Iterable[str]) -> ExportFile:
        return cls(path, "\n".join([*lines, ""]))


class Refusal(NamedTuple):
    """Something that a tool can't take as it is. It becomes a line of the export's `refused.txt`."""

    name: str
    reason: str


ExportItems = Iterator[ExportFile | Refusal]


def slugs(
    names: Iterable[str], *, joiner: str = "-", longest: int = _LONGEST_DNS_LABEL, taken: Iterable[str] = ()
) -> dict[str, str]:
    """Spell each name in lowercase letters, digits and the joiner.

    A name that comes out like an earlier one, or like one of `taken`, gets a number.
    """
    used = set(taken)
    slug_by_name = {}
    for name in dict.fromkeys(names):
        stem = re.sub("[^a-z0-9]+", joiner, name.lower())[:longest].strip(joiner) or "x"
        slug = stem
        number = 1
        while slug in used:
            number += 1
            suffix = f"{joiner}{number}"
            slug = stem[: longest - len(suffix)] + suffix
        used.add(slug)
        slug_by_name[name] = slug
    return slug_by_name
