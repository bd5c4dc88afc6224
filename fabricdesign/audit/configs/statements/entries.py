"""Marks the entries of lists that are tried in order, such as a route map's, an ACL's or a Junos policy's.

An entry's number or name says only where it stands, so a mark that says just that takes its place.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict

from fabricdesign.audit.configs.statements.dialect import Dialect, Statements

MARK = re.compile(r" <(?P<number>[0-9]{1,12})\+?\|(?P<label>[^ ]*)>(?= |$)")
"""An entry's number, and what the config calls it, if anything. With a plus, it is an entry that the design lacks."""
_JUMP = re.compile(r"(?P<keywords>.* (?:on-match goto|continue|exit-policy rule)) (?P<target>[0-9]{1,10})")


def with_marks(statements: Statements, dialect: Dialect) -> Statements:
    """Put a mark in place of each entry's number or name."""
    marker = _Marker()
    marked = {}
    for statement, place in statements.items():
        # A config's own words must not pass for marks.
        text = statement.replace(" <", " <<")
        entry = _entry(text, dialect)
        marked[marker.mark(entry) if entry else text] = place
    return {marker.with_relative_jump(text): place for text, place in marked.items()}


def _entry(text: str, dialect: Dialect) -> re.Match[str] | None:
    for pattern in dialect.entries:
        if match := pattern.match(text):
            return None if dialect.left_out.match(text) else match
    return None


class _Marker:
    """The numbers of the entries of one config's lists."""

    def __init__(self) -> None:
        self.numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self.highest: dict[str, int] = defaultdict(int)

    def mark(self, entry: re.Match[str]) -> str:
        start = entry["list"]
        stated = entry.groupdict().get("number")
        label = stated or entry.groupdict().get("label") or ""
        key = label or entry.groupdict().get("key") or entry.string
        # As on a switch, an entry with no number goes after all those before it.
        number = self.numbers[start].setdefault(key, int(stated) if stated else self.highest[start] + 1)
        self.highest[start] = max(self.highest[start], number)
        return f"{start} <{number}|{label}>{entry.string[entry.end() :]}"

    def with_relative_jump(self, text: str) -> str:
        """Say how many entries a route map's jump goes on by, in place of the number that it goes to."""
        mark = MARK.search(text)
        jump = mark and _JUMP.fullmatch(text)
        if not mark or not jump:
            return text
        numbers = sorted(self.numbers[text[: mark.start()]].values())
        entries = bisect_left(numbers, int(jump["target"])) - bisect_left(numbers, int(mark["number"]))
        return f"{jump['keywords']} {entries} entries on"


def list_of(text: str) -> str:
    """Give the words before a statement's first mark, or nothing if it has no mark."""
    mark = MARK.search(text)
    return text[: mark.start()] if mark else ""
