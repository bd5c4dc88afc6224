"""Finds the table of a price list, and the columns that hold the part, its length and its price."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fabricdesign.errors import Problem
from fabricdesign.files.amounts import split_currency
from fabricdesign.files.cells import Cell
from fabricdesign.files.headings import PART_KINDS, ColumnKind, column_kind, is_plain_quantity, is_same_heading, words
from fabricdesign.files.table_limits import TableSizeLimits, refuse_oversized
from fabricdesign.files.tables import Table, TableLayout, preferring_visible, read_table, under
from fabricdesign.files.text import read_bytes
from fabricdesign.records import dataclass

# A price list is read in every run, so its limits are tighter than those of other tables.
MAX_LIST_BYTES = 10_000_000
LIST_LIMITS = TableSizeLimits(
    unpacked_bytes=50_000_000, cells=500_000, fix="copy the parts and prices that you need into a new file"
)

PRICE_KINDS = (ColumnKind.UNIT_PRICE, ColumnKind.PRICE, ColumnKind.TOTAL)
"""The kinds of column that hold a price, from the surest to be that of one piece to the least sure."""
_KINDS = (
    ColumnKind.PART,
    ColumnKind.ID,
    ColumnKind.MATERIAL,
    ColumnKind.LENGTH,
    *PRICE_KINDS,
    ColumnKind.QUANTITY,
    ColumnKind.COUNT,
    ColumnKind.CURRENCY,
    ColumnKind.DISCOUNT,
    ColumnKind.PRICE_BASIS,
)


@dataclass(frozen=True, kw_only=True)
class PriceListOptions:
    """The settings that settle a list with two readings. Each is named as its key under `prices` in the intent."""

    sheet: str | None = None
    part_column: str | None = None
    length_column: str | None = None
    price_column: str | None = None
    decimal: str | None = None
    currency: str | None = None
    per_usd: float | None = None
    unknown_parts: str | None = None

    @property
    def named_columns(self) -> dict[ColumnKind, str]:
        """The headings that the user names, by what their columns hold."""
        headings = {
            ColumnKind.PART: self.part_column,
            ColumnKind.LENGTH: self.length_column,
            ColumnKind.UNIT_PRICE: self.price_column,
        }
        return {kind: heading for kind, heading in headings.items() if heading}


def price_table(path: Path, options: PriceListOptions) -> Table:
    """Read the table of a price list. A material number names the part only where no other column does."""
    refuse_oversized(read_bytes(path, MAX_LIST_BYTES), str(path), LIST_LIMITS)
    usual = _layout(options, part_kinds=(ColumnKind.PART, ColumnKind.ID))
    table = read_table(path, usual, _layout(options, PART_KINDS), sheet_name=options.sheet)
    return _without_hidden_prices(table)


def _without_hidden_prices(table: Table) -> Table:
    """Leave out a hidden `Unit cost` beside a visible `Price`, though their headings are of different kinds."""
    prices = [*table.headings.get(ColumnKind.UNIT_PRICE, ()), *table.headings.get(ColumnKind.PRICE, ())]
    hidden = set(prices) - set(preferring_visible(prices))
    return replace(table, headings={kind: cells for kind, cells in table.headings.items() if cells[0] not in hidden})


def _layout(options: PriceListOptions, part_kinds: Collection[ColumnKind]) -> TableLayout:
    named = options.named_columns

    def kind_of(heading: str) -> ColumnKind | None:
        for named_kind, name in named.items():
            if _is_named(name, heading):
                return named_kind
        kind = _usual_kind(heading, options.currency)
        if kind in PART_KINDS:
            kind = ColumnKind.PART if kind in part_kinds else None
        # Once the user names a column, others of its kind are not read.
        if kind in named or (kind in PRICE_KINDS and options.price_column):
            return None
        return kind

    def is_header(kinds: Collection[ColumnKind]) -> bool:
        has_required = all(kind in kinds for kind in (ColumnKind.PART, *named))
        return has_required and any(kind in kinds for kind in PRICE_KINDS)

    return TableLayout(
        kind_of=kind_of,
        is_header=is_header,
        wanted="a part and a price" + "".join(f", '{name}'" for name in named.values()),
        fix="head the columns `part` and `unit price`, or name yours in prices.part_column and prices.price_column",
        sheet_option="prices.sheet",
    )


@lru_cache(maxsize=1024)
def _usual_kind(heading: str, currency: str | None) -> ColumnKind | None:
    without_currency, _ = split_currency(heading, currency)
    return column_kind(without_currency, _KINDS)


def _is_named(name: str, heading: str) -> bool:
    """Tell whether the user's name for a column means this heading. It may leave out the heading's currency."""
    bare_name, name_signs = split_currency(name)
    bare_heading, heading_signs = split_currency(heading)
    if not is_same_heading(bare_name, bare_heading):
        return False
    if name_signs:
        return name_signs == heading_signs
    return bool(words(bare_name))


def column_problems(table: Table) -> Iterator[Problem]:
    """Report where the headings leave open which column has the price of one piece, or the length."""
    prices = [*table.headings.get(ColumnKind.UNIT_PRICE, ()), *table.headings.get(ColumnKind.PRICE, ())]
    price = prices[0] if prices else table.headings[ColumnKind.TOTAL][0]
    if not prices or re.search(r"total|extended|gesamt", words(price.text)):
        fix = "add a column `unit price`, or name the one that has the price of one in prices.price_column"
        yield price.problem(f"'{price.text}' reads as a line's total, not the price of one", fix)
    elif len(prices) == 1 and _could_be_line_total(table):
        message = f"beside quantities, '{price.text}' could be the price of one or of the whole line"
        yield price.problem(message, f"if it is of one, set prices.price_column to '{price.text}'")
    yield from _rival_columns("price", prices)
    yield from _rival_columns("length", table.headings.get(ColumnKind.LENGTH, []))


def _could_be_line_total(table: Table) -> bool:
    """Tell whether a bare `Price` stands beside quantities other than 1, with no heading to say which price it is."""
    if table.heading(ColumnKind.UNIT_PRICE, ColumnKind.TOTAL):
        return False
    quantities = [*table.headings.get(ColumnKind.QUANTITY, ()), *table.headings.get(ColumnKind.COUNT, ())]
    plain_quantities = [heading for heading in quantities if is_plain_quantity(split_currency(heading.text)[0])]
    return any(under(heading, row).text not in ("", "1") for heading in plain_quantities for row in table.rows)


def _rival_columns(what: str, headings: list[Cell]) -> Iterator[Problem]:
    if len(headings) > 1:
        message = f"{' and '.join(repr(heading.text) for heading in headings)} could each be the {what}"
        yield headings[1].problem(message, f"name one in prices.{what}_column, or remove the others")
