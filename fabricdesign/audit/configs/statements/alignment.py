"""Matches a running config's entries to the planned ones by what they say, whatever their numbers and names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from fabricdesign.audit.configs.statements.dialect import Statements
from fabricdesign.audit.configs.statements.entries import MARK
from fabricdesign.running.model.values import Place


class Move(NamedTuple):
    """An entry that stands elsewhere in its list than planned."""

    start: str
    """The words that all statements of its list start with."""
    planned_position: int
    found_position: int
    """Both count from 1, among the entries that both configs have."""
    planned_place: Place
    place: Place


class Aligned(NamedTuple):
    """A running config's statements with the planned entries' marks."""

    statements: Statements
    moves: list[Move]
    """At most one for each list."""


class _Entry(NamedTuple):
    mark: str
    body: _Body

    @property
    def place(self) -> Place:
        return next(iter(self.body.statements.values()))


class _Body:
    """A config or an entry: its statements, and the lists among them. A route map's entry may hold a prefix list."""

    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.plain: Statements = {}
        marked: dict[str, dict[tuple[int, str], Statements]] = defaultdict(lambda: defaultdict(dict))
        for text, place in statements.items():
            if mark := MARK.search(text):
                marked[text[: mark.start()]][int(mark["number"]), mark[0]][text[mark.end() :]] = place
            else:
                self.plain[text] = place
        self.lists = {
            start: [_Entry(mark, _Body(entries[number, mark])) for number, mark in sorted(entries)]
            for start, entries in marked.items()
        }

    def meaning(self) -> Hashable:
        lists = ((start, tuple(entry.body.meaning() for entry in entries)) for start, entries in self.lists.items())
        return frozenset(self.plain), frozenset(lists)


def align(planned: Statements, found: Statements) -> Aligned:
    aligned = Aligned({}, [])
    _align(_Body(planned), _Body(found), "", aligned)
    # The order of statements decides which line is blamed.
    order = {place: index for index, place in enumerate(dict.fromkeys(found.values()))}
    return Aligned(dict(sorted(aligned.statements.items(), key=lambda item: order[item[1]])), aligned.moves)


def _align(planned: _Body, found: _Body, head: str, aligned: Aligned) -> None:
    for text, place in found.plain.items():
        aligned.statements[head + text] = place
    for start, present in found.lists.items():
        wanted = planned.lists.get(start, [])
        partners = _partners([entry.body.meaning() for entry in wanted], [entry.body.meaning() for entry in present])
        if move := _move(head + start, wanted, present, partners):
            aligned.moves.append(move)
        for index, entry in enumerate(present):
            added = _Entry(entry.mark.replace("|", "+|", 1), _Body({}))
            partner = wanted[partners[index]] if index in partners else added
            _align(partner.body, entry.body, head + start + partner.mark, aligned)


def _partners(wanted: Sequence[Hashable], present: Sequence[Hashable]) -> dict[int, int]:
    """Give each found entry's planned one: the same in its place, the same elsewhere, or another in its place."""
    if wanted == present:
        return {index: index for index in range(len(present))}
    partners: dict[int, int] = {}
    gaps = []
    for tag, first, last, found_first, found_last in SequenceMatcher(None, wanted, present).get_opcodes():
        if tag == "equal":
            partners.update(zip(range(found_first, found_last), range(first, last), strict=True))
        else:
            gaps.append((range(first, last), range(found_first, found_last)))
    free: dict[Hashable, list[int]] = defaultdict(list)
    for indexes, _ in gaps:
        for index in indexes:
            free[wanted[index]].append(index)
    for index, meaning in enumerate(present):
        if index not in partners and free[meaning]:
            partners[index] = free[meaning].pop(0)
    taken = set(partners.values())
    for indexes, found_indexes in gaps:
        edited = [index for index in found_indexes if index not in partners]
        partners.update(zip(edited, (index for index in indexes if index not in taken), strict=False))
    return partners


def _move(start: str, wanted: Sequence[_Entry], present: Sequence[_Entry], partners: dict[int, int]) -> Move | None:
    """Find the first entry that is tried sooner than planned."""
    planned_order = sorted(partners.values())
    for position, index in enumerate(sorted(partners)):
        partner = partners[index]
        if partner != planned_order[position]:
            return Move(
                start=start,
                planned_position=planned_order.index(partner) + 1,
                found_position=position + 1,
                planned_place=wanted[partner].place,
                place=present[index].place,
            )
    return None
