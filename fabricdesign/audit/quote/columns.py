"""Finds the table of a quote, and the columns that hold the part, its length and its quantity."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path

from fabricdesign.errors import InputError, Problem
from fabricdesign.files.cells import Cell
from fabricdesign.files.headings import PART_KINDS, ColumnKind, column_kind, is_same_heading
from fabricdesign.files.tables import Table, TableLayout, read_table
from fabricdesign.records import dataclass

_QUANTITY_KINDS = (ColumnKind.QUANTITY, ColumnKind.COUNT)
_KINDS = (
    *PART_KINDS,
    ColumnKind.DESCRIPTION,
    ColumnKind.LENGTH,
    *_QUANTITY_KINDS,
    ColumnKind.SPARES,
    ColumnKind.UNIT_OF_MEASURE,
    ColumnKind.CATEGORY,
    ColumnKind.NOTE,
)


@dataclass(frozen=True, kw_only=True)
class QuoteOptions:
    """The options that settle a quote with two readings."""

    sheet: str | None = None
    part_column: str | None = None
    quantity_column: str | None = None
    same_as: tuple[str, ...] = ()
    """Each is `NAME=PART`, and says which part of the catalog a name in the quote means."""


def quote_table(path: Path, options: QuoteOptions) -> Table:
    """Read the table of a quote. `ID` often numbers the rows, so it is the part column only where there is no other."""
    usual = _layout(options, part_kinds=(ColumnKind.PART, ColumnKind.MATERIAL))
    table = read_table(path, usual, _layout(options, PART_KINDS), sheet_name=options.sheet)
    problems = [*table.problems, *_rival_columns(table)]
    if not table.rows and not problems:
        problems.append(quantity_headings(table)[0].problem("no rows follow this header", "add a row for each part"))
    if problems:
        raise InputError(*problems)
    return table


def quantity_headings(table: Table) -> list[Cell]:
    """List the headings that could be the quantity's. `quote_table` refuses a table with more than one."""
    return table.headings.get(ColumnKind.QUANTITY) or table.headings[ColumnKind.COUNT]


def _layout(options: QuoteOptions, part_kinds: Collection[ColumnKind]) -> TableLayout:
    def kind_of(heading: str) -> ColumnKind | None:
        if options.part_column and is_same_heading(options.part_column, heading):
            return ColumnKind.PART
        if options.quantity_column and is_same_heading(options.quantity_column, heading):
            return ColumnKind.QUANTITY
        kind = column_kind(heading, _KINDS)
        # Once the user names a column, others of its kind are not read.
        if (kind in PART_KINDS and options.part_column) or (kind in _QUANTITY_KINDS and options.quantity_column):
            return None
        return ColumnKind.PART if kind in part_kinds else kind

    def is_header(kinds: Collection[ColumnKind]) -> bool:
        names_parts = ColumnKind.PART in kinds or (ColumnKind.DESCRIPTION in kinds and not options.part_column)
        return names_parts and any(kind in kinds for kind in _QUANTITY_KINDS)

    return TableLayout(
        kind_of=kind_of,
        is_header=is_header,
        wanted="a part and a quantity",
        fix="head the columns `part` and `quantity`, or name yours with --part-column and --quantity-column",
        sheet_option="--sheet",
    )


def _rival_columns(table: Table) -> Iterator[Problem]:
    quantities = quantity_headings(table)
    if len(quantities) > 1:
        message = f"{' and '.join(repr(heading.text) for heading in quantities)} could each be the quantity"
        yield quantities[1].problem(message, "name one with --quantity-column")
    for kind in (ColumnKind.LENGTH, ColumnKind.SPARES):
        headings = table.headings.get(kind, [])
        if len(headings) > 1:
            yield headings[1].problem(f"two columns could be the {kind}", "remove or rename one")
