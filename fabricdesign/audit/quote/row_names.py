"""Finds what one row of a quote sells, from the numbers in any of its cells and from its description.

A part may stand in any column or in the description, also beside a reseller's own SKU. A number is not the row's own
after "for" or "replaces", beside "compatible", or under a heading such as `Replaces`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from fabricdesign.audit.quote.line_kinds import (
    NOT_HARDWARE,
    described_kind,
    is_service_number,
    leading_kind,
    names_contract,
    names_hardware,
    names_no_device,
)
from fabricdesign.audit.quote.part_names import (
    NamedPart,
    PartNames,
    UnclearLineError,
    agreed,
    is_about_another_part,
    is_device,
)
from fabricdesign.audit.quote.result import LineKind
from fabricdesign.catalog import Part
from fabricdesign.catalog.parts import Accessory
from fabricdesign.files.cells import Row, filled
from fabricdesign.files.headings import ColumnKind, words
from fabricdesign.files.tables import Table, under

_ROW_NUMBER_OR_BLANK = re.compile(r"[\d.]{1,5}|\W*|(?i:n/a|tbd)")
_HAS_WORD = re.compile(r"[^\W\d_]|\d-\d")
_MAX_WORDS_IN_PART_NUMBER = 3
_ABOUT_ANOTHER_PART = re.compile(
    r"\b(replac\w*|compat\w*|equiv\w*|alt|alternat\w*|substitut\w*|supersed\w*|instead|was|previous|requested|"
    r"for|with|fits|to|from|in|parent|host|device|location|peer|end|bundle|covere?[ds]|supported)\b"
)
"""Matches the heading of a column whose numbers are not those of the row's own part."""
_KIND_OF_ACCESSORY = {
    "manager": LineKind.FABRIC_MANAGER,
    "power-cord": LineKind.POWER_CORD,
    "license": LineKind.LICENSE,
    "support": LineKind.SUPPORT,
}


class RowTexts(NamedTuple):
    """The cells of a row that may name what it sells. What is struck through is left out."""

    numbers: list[str]
    descriptions: list[str]
    others: list[str]
    """The notes, and the cells under headings that we don't know."""
    name: str
    """What the row is called in the result, unless it has a known number."""


class RowSubject(NamedTuple):
    """What a row sells, and the number by which the catalog knows it."""

    kind: LineKind
    named: NamedPart | None = None
    name: str = ""


class RowNames:
    """Reads the naming cells of one table's rows."""

    def __init__(self, table: Table, names: PartNames, has_part_column_option: bool) -> None:
        self._table = table
        self._names = names
        naming = (ColumnKind.ID, ColumnKind.NOTE)
        taken = {cell.column for kind, cells in table.headings.items() if kind not in naming for cell in cells}
        self._other_headings = [
            cell
            for cell in table.header
            if cell.column not in taken
            and not cell.in_hidden_column
            and not _ABOUT_ANOTHER_PART.search(words(cell.text))
        ]
        # Naming the part column is how a user settles a quote whose columns disagree.
        self._part_column_decides = has_part_column_option

    def texts(self, row: Row) -> RowTexts:
        parts = [cell.text for cell in self._table.cells(ColumnKind.PART, row) if not cell.is_struck]
        # A column `Item` often holds placeholders and row numbers.
        numbers = [text for text in parts if not _ROW_NUMBER_OR_BLANK.fullmatch(text) or self._names.is_stated(text)]
        descriptions = [cell.text for cell in self._table.cells(ColumnKind.DESCRIPTION, row) if not cell.is_struck]
        cells = [under(heading, row) for heading in self._other_headings]
        others = [cell.text for cell in cells if not cell.is_struck and _HAS_WORD.search(cell.text)]
        return RowTexts(numbers, descriptions, others, name=(numbers or descriptions or [label(row)])[0])

    def subject(self, row: Row, texts: RowTexts, section_title: str) -> RowSubject:
        """Class a row, and find its part. Raise `UnclearLineError` where it names two."""
        names = self._names
        every_text = (*texts.numbers, *texts.descriptions, *texts.others)
        if stated := list(filter(names.is_stated, every_text)):
            return _subject(agreed(names.all_of(stated + texts.numbers)), stated[0])
        in_part_cells = names.all_of(texts.numbers)
        kind = self._kind(row, texts, in_part_cells, section_title)
        if kind in NOT_HARDWARE:
            return RowSubject(kind)
        found = in_part_cells
        if not found and not any(map(names.may_name_a_part, every_text)):
            found = self._by_description(texts.numbers, texts.descriptions)
        elif not (found and self._part_column_decides):
            found = found + self._elsewhere(texts, in_part_cells)
        if not found:
            return RowSubject(kind)
        return _subject(agreed(found), max(found, key=lambda named: named.variant is not None).typed)

    def _kind(self, row: Row, texts: RowTexts, known: list[NamedPart], section_title: str) -> LineKind:
        """Class a row by its description, or failing that by its part number, its category or its section."""
        if known:
            # A known number is the part itself, unless the description starts by saying otherwise.
            part = known[0].part
            descriptions = [text for text in texts.descriptions if text != part.description]
            kinds = [leading_kind(text, has_known_number=True) for text in descriptions]
            if _kind_of_part(part) in NOT_HARDWARE:
                return _kind_of_part(part)
            if not any(kinds) and any(map(names_contract, descriptions)):
                raise UnclearLineError(f"it has the name of {part.id}, but is described as a service")
            return next(filter(None, kinds), LineKind.HARDWARE)
        has_service_number = any(map(is_service_number, texts.numbers))
        has_hardware_number = any(map(self._is_ordering_number, texts.others))
        # A column `Item` may hold the description, which says more than a number such as SUP-UFM-3Y.
        numbers = sorted(texts.numbers, key=_looks_like_part_number) if len(texts.numbers) > 1 else texts.numbers
        for text in [*texts.descriptions, *numbers] or [texts.name]:
            if has_hardware_number:
                return leading_kind(text, has_known_number=True) or LineKind.HARDWARE
            if kind := described_kind(text, has_service_number, bool(self._names.mentioned(text))):
                return kind
        groups = self._table.texts(ColumnKind.CATEGORY, row)
        if texts.descriptions and section_title and not self._names.mentioned(texts.descriptions[0]):
            groups.append(section_title)
        return next(filter(None, map(leading_kind, groups)), LineKind.HARDWARE)

    def _is_ordering_number(self, text: str) -> bool:
        named = self._names.exactly(text)
        return bool(named and named.variant)

    def _elsewhere(self, texts: RowTexts, in_part_cells: list[NamedPart]) -> list[NamedPart]:
        """List the parts that a row names other than by a part cell that holds just a number."""
        names = self._names
        unknown_numbers = [text for text in texts.numbers if not names.exactly(text)]
        if not in_part_cells and any(map(names.extends_a_number, unknown_numbers)):
            return []  # A suffix makes another part, whatever the description says.
        found = [named for text in unknown_numbers + texts.descriptions for named in names.described(text)]
        if not in_part_cells and not found:
            found = self._by_description(unknown_numbers, texts.descriptions)
        if in_part_cells and in_part_cells[0].part.description in texts.descriptions:
            found = []  # The catalog's own description may name what a part is made of.
        found += self._in_other_columns(texts, has_own_part=bool(in_part_cells or found))
        if not in_part_cells and not found:
            found = [named for text in unknown_numbers + texts.descriptions for named in names.switches_by_model(text)]
        return names.without_cable_of_accessory(in_part_cells, found)

    def _by_description(self, unknown_numbers: list[str], descriptions: list[str]) -> list[NamedPart]:
        """Find a part by the catalog's own words for it. An unknown number makes it another part all the same."""
        if any(map(_looks_like_part_number, unknown_numbers)):
            return []
        return [named for text in unknown_numbers + descriptions if (named := self._names.by_description(text))]

    def _in_other_columns(self, texts: RowTexts, has_own_part: bool) -> list[NamedPart]:
        """List the parts in the notes and unknown columns. Beside a part, only a cell that is all numbers counts."""
        if not has_own_part and any(map(is_about_another_part, texts.descriptions)):
            return []
        find = self._names.numbers_in if has_own_part else self._names.described
        found = [named for text in texts.others for named in find(text)]
        if found and (has_own_part or any(map(names_no_device, texts.descriptions))):
            # A bare model name says where the part goes.
            return [named for named in found if named.variant or not is_device(named.part)]
        return found


def label(row: Row) -> str:
    """Give the first words of a row, which a total or a charge may have in any column."""
    cells = filled(row)
    return next((cell.text for cell in cells if any(map(str.isalpha, cell.text))), cells[0].text)


def _subject(named: NamedPart | None, name: str) -> RowSubject:
    kind = _kind_of_part(named.part) if named else LineKind.HARDWARE
    return RowSubject(kind, None if kind in NOT_HARDWARE else named, name)


def _kind_of_part(part: Part) -> LineKind:
    if isinstance(part, Accessory):
        return _KIND_OF_ACCESSORY.get(part.kind, LineKind.HARDWARE)
    return LineKind.HARDWARE


def _looks_like_part_number(text: str) -> bool:
    """Tell a part number from a description, which a column `Item` or `Product` may hold instead."""
    if " " not in text:
        return True
    is_short = len(text.split()) <= _MAX_WORDS_IN_PART_NUMBER
    return is_short and bool(re.search(r"\d", text)) and not names_hardware(text)
