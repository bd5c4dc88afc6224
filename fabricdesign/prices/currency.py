"""The one currency of a price list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.errors import Problem
from fabricdesign.files.amounts import currencies, format_currency, split_currency
from fabricdesign.files.sheets import Cell, Row
from fabricdesign.files.tables import Table, under


def list_currency(
    table: Table, price: Cell, rows: Sequence[Row], stated: str | None
) -> tuple[str | None, list[Problem]]:
    """None where neither the intent nor the list says which it is."""
    signs = list(_signs(table, price, rows, stated))
    if not stated and all(len(currencies(sign)) > 1 for _, sign in signs):
        # A title or footer such as "All prices in EUR" counts only where the table leaves it open.
        remarks = (*table.titles, *(row for row in table.rows if not under(price, row).text))
        signs += [(cell, sign) for row in remarks for cell in row for sign in split_currency(cell.text)[1]]
    possible, source, problems = (stated,) if stated else tuple[str, ...](), f"prices.currency is {stated}", []
    for cell, sign in signs:
        both = tuple(code for code in currencies(sign) if not possible or code in possible)
        if not currencies(sign):
            problems.append(cell.problem(f"'{sign:.40}' is not a currency", "write a code such as USD or EUR"))
        elif not both:
            fix = "give all prices in one currency, and the same in prices.currency"
            problems.append(cell.problem(f"this is in {sign}, but {source}", fix))
        elif both != possible:
            possible, source = both, f"line {cell.line} is in {sign}"
    if len(possible) > 1 and "USD" not in possible:
        cell, sign = signs[0]
        problems.append(cell.problem(f"{sign} could be {' or '.join(possible)}", "set prices.currency"))
    return possible[0] if len(possible) == 1 else None, problems


def _signs(table: Table, price: Cell, rows: Sequence[Row], stated: str | None) -> Iterator[tuple[Cell, str]]:
    for cell in (price, *(under(price, row) for row in rows)):
        yield from ((cell, sign) for sign in (*split_currency(cell.text, stated)[1], *format_currency(cell)))
    for heading in table.headings.get("currency", ()):
        yield from ((cell, cell.text) for row in rows if (cell := under(heading, row)).text)
