"""Reads the user's price list. Every row gives a price, a problem, or a note that it was passed over."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.part_numbers import Match, PartIndex, is_sold
from fabricdesign.catalog.parts import Cable, Priced
from fabricdesign.errors import BadValueError, InputError, Position, Problem
from fabricdesign.files.amounts import DECIMAL_MARKS, column_mark, read_number, split_currency
from fabricdesign.files.sheets import Cell, Row
from fabricdesign.files.tables import Table, is_total, read_table, under, words
from fabricdesign.prices.columns import ListOptions, column_problems, layout
from fabricdesign.prices.currency import list_currency
from fabricdesign.prices.limits import refuse_oversized_list
from fabricdesign.prices.prices import MAX_PRICE, Item, Prices
from fabricdesign.units import counted

_LENGTH_UNIT = re.compile(r"(?i)(?<![a-z])(m|meters?|metres?|cm|mm|ft|feet)\W*$")
_PER_METER = {"cm": 100, "mm": 1000}
_MAX_SUGGESTIONS = 20  # Each takes a search of the catalog, and a vendor's list has thousands of unknown parts.
_OR_SKIP = "set prices.unknown_parts to skip to pass over such rows"


class PriceList(NamedTuple):
    listed: dict[Item, float]
    currency: str | None
    """None where nothing says which."""
    notes: tuple[str, ...]


def read_price_list(path: Path, catalog: Catalog, options: ListOptions) -> PriceList:
    """Raises every problem of the file at once."""
    refuse_oversized_list(path)
    table = read_table(path, layout(options), options.sheet)
    reader = _PriceRowReader(table, PartIndex(catalog), options)
    prices = reader.read()
    if reader.problems:
        raise InputError(*sorted(dict.fromkeys(reader.problems), key=lambda p: p.position or Position(0, 0)))
    return prices


class _PriceRowReader:
    def __init__(self, table: Table, index: PartIndex, options: ListOptions) -> None:
        self.table, self.index, self.options = table, index, options
        unsettled = list(column_problems(table, options))
        self.problems: list[Problem] = [*table.problems, *unsettled]
        prices = table.headings.get("unit price") or table.headings.get("price") or table.headings["total"]
        self.price, self.price_is_settled = prices[0], not unsettled
        self.length = next(iter(table.headings.get("length", ())), None)
        self.price_mark = self._mark(self.price, self._without_currency)
        self.length_mark = self._mark(self.length, lambda text: _LENGTH_UNIT.sub("", text))
        self.listed: dict[Item, tuple[float, Cell]] = {}
        self.implied: dict[Item, float] = {}
        self.noted: dict[str, list[Cell]] = {}

    def read(self) -> PriceList:
        if not self.table.rows and not self.table.problems:
            self.problems.append(self.price.problem("no rows follow this header", "add a row for each part"))
        for row in self.table.titles:
            if any(self.index.by_id(cell.text) or self.index.by_number(cell.text) for cell in row) and len(row) > 1:
                self._note("above the header passed over", next(cell for cell in row if cell.text))
        known = [row for row in self.table.rows if self._read_row(row)]
        currency, problems = list_currency(self.table, self.price, known, self.options.currency)
        self.problems += problems
        notes = [f"{counted(len(cells), 'row')} {what}: {_examples(cells)}" for what, cells in self.noted.items()]
        listed = self.implied | {item: price for item, (price, _) in self.listed.items()}
        return PriceList(listed, currency, tuple(notes))

    def _without_currency(self, text: str) -> str:
        return split_currency(text, self.options.currency)[0]

    def _mark(self, heading: Cell | None, bare: Callable[[str], str]) -> str | None:
        if self.options.decimal and heading is self.price:
            return DECIMAL_MARKS[self.options.decimal]
        cells = [under(heading, row) for row in self.table.rows] if heading else []
        return column_mark(bare(cell.text) for cell in cells if cell.number is None)

    def _note(self, what: str, cell: Cell) -> None:
        self.noted.setdefault(what, []).append(cell)

    def _cells(self, role: str, row: Row) -> list[Cell]:
        return [cell for heading in self.table.headings.get(role, ()) if (cell := under(heading, row)).text]

    def _read_row(self, row: Row) -> bool:
        """Whether the row bears on our prices, and so on their currency."""
        names = self._cells("part", row)
        if not names and self._is_units(row):
            return True
        name, matches = self._matches(names)
        if not name:
            self._unknown(row, names)
            return False
        part = matches[0].part
        if not isinstance(part, Priced):
            self._note("of servers and NICs passed over, as the bill of materials has none", name)
            return False
        length_m = self._length_m(row, name, matches[0]) if isinstance(part, Cable) else None
        if isinstance(part, Cable) and length_m and not is_sold(part, length_m):
            self._unsold(name, part, length_m)
            return False
        price = self._price(under(self.price, row), part)
        if price is not None and (length_m or not isinstance(part, Cable)):
            self._list(row, name, part, length_m, price, matches[1:])
        return True

    def _is_units(self, row: Row) -> bool:
        """A second header row, such as `m` under the length and `EUR` under the price."""
        rest, signs = split_currency(under(self.price, row).text, self.options.currency)
        return bool(signs) and not words(rest) and all(words(c.text) == "m" for c in self._cells("length", row))

    def _matches(self, names: list[Cell]) -> tuple[Cell | None, list[Match]]:
        """The cell that names the row's part; that part, and then others that are made of it."""
        found = []
        for cell in names:
            part = self.index.by_id(cell.text)
            matches = [Match(part)] if part else self.index.by_number(cell.text)
            if matches:
                matches.sort(key=lambda match: (match.copies, not isinstance(match.part, Cable)))
                found.append((not part, cell, matches))
        if not found:
            return None, []
        by_number, name, (own, *others) = min(found, key=lambda entry: entry[0])
        if by_number and (twins := [m for m in others if m.copies == own.copies and type(m.part) is type(own.part)]):
            message = f"{name.text} is the number of both {own.part.id} and {twins[0].part.id}"
            self.problems.append(name.problem(message, "write the catalog id in its place"))
        for _, cell, matches in found:
            same = next((match for match in matches if match.part.id == own.part.id), None)
            if not same or (same.length_m and own.length_m and same.length_m != own.length_m):
                message = f"{cell.text} and {name.text} are different parts"
                self.problems.append(cell.problem(message, "correct one, or name one column in prices.part_column"))
            else:
                own = own._replace(length_m=own.length_m or same.length_m)
        return name, [own, *others]

    def _unknown(self, row: Row, names: list[Cell]) -> None:
        price = under(self.price, row)
        if is_total(row):
            return
        if not price.text:
            self._note("with neither a known part nor a price passed over", next(cell for cell in row if cell.text))
        elif self.options.unknown_parts == "skip":
            self._note("of unknown parts passed over", (names or [price])[0])
        elif names:
            close = self.index.suggestion(names[0].text) if len(self.problems) < _MAX_SUGGESTIONS else ""
            fix = f"{close} Otherwise {_OR_SKIP}" if close else f"add it under catalog, or {_OR_SKIP}"
            message = f"'{names[0].text:.80}' is no id or part number in the catalog"
            self.problems.append(names[0].problem(message, fix))
        else:
            blank = under(self.table.headings["part"][0], row)
            self.problems.append(blank.problem("this row has a price but no part", f"name it, or {_OR_SKIP}"))

    def _unsold(self, name: Cell, cable: Cable, length_m: float) -> None:
        if self.options.unknown_parts == "skip":
            self._note("of cables in lengths that the catalog lacks passed over", name)
            return
        sold = [f"{m:g}" for m in cable.lengths_m] + ([f"made up to {cable.made_to_m:g}"] if cable.made_to_m else [])
        message = f"the catalog has no {cable.id} of {length_m:g} m"
        self.problems.append(name.problem(message, f"use one of its lengths ({', '.join(sold)} m), or {_OR_SKIP}"))

    def _length_m(self, row: Row, name: Cell, match: Match) -> float | None:
        if not self.length or not (cell := under(self.length, row)).text:
            if not match.length_m:
                blank = under(self.length, row) if self.length else name
                fix = "give it in a column `length`, name yours in prices.length_column, or use that length's number"
                self.problems.append(blank.problem(f"{name.text} is a cable, and has no length", fix))
            return match.length_m
        typed = _LENGTH_UNIT.search(cell.text) or _LENGTH_UNIT.search(self.length.text)
        unit, mark = typed[1].lower() if typed else "m", DECIMAL_MARKS.get(self.options.decimal or "")
        try:
            if unit in ("ft", "feet"):
                raise BadValueError("this length is in feet", "give it in meters")
            number = (
                read_number(_LENGTH_UNIT.sub("", cell.text), self.length_mark or mark, "prices.decimal")
                if cell.number is None
                else cell.number
            )
            length_m = round(number / _PER_METER.get(unit, 1), 3)
            if not length_m > 0:
                raise BadValueError(f"{cell.text} is not a length", "give it in meters")
            if match.length_m and match.length_m != length_m:
                raise BadValueError(f"the part number says {match.length_m:g} m, not {length_m:g} m", "correct one")
        except BadValueError as error:
            self.problems.append(cell.problem(error.message, error.fix))
            return None
        return length_m

    def _price(self, cell: Cell, part: Priced) -> float | None:
        if not self.price_is_settled:
            return None
        try:
            if not cell.text:
                fix = "fill it in, or remove the row to use our estimate; a formula needs its result saved"
                raise BadValueError(f"{part.id} has no price", fix)
            bare = self._without_currency(cell.text)
            price = read_number(bare, self.price_mark, "prices.decimal") if cell.number is None else cell.number
            if not 0 <= price <= MAX_PRICE:
                fault = "negative" if price < 0 else "too large"
                raise BadValueError(f"the price {cell.text} is {fault}", "give the price of one, after any discount")
        except BadValueError as error:
            self.problems.append(cell.problem(error.message, error.fix))
            return None
        return round(abs(price), 2)

    def _list(
        self, row: Row, name: Cell, part: Priced, length_m: float | None, price: float, others: list[Match]
    ) -> None:
        if any(words(cell.text) == "estimate" for cell in self._cells("basis", row)):
            if price in (Prices().of(part, length_m), Prices(per_usd=self.options.per_usd).of(part, length_m)):
                return
            self._note("marked `estimate` taken as your prices, as they differ from our estimates", name)
        if any(re.search("[1-9]", cell.text) for cell in self._cells("discount", row)):
            self._note("with a discount taken at the price as it stands", name)
        cell = under(self.price, row)
        first, first_cell = self.listed.setdefault((part.id, length_m), (price, cell))
        if first != price:
            what = f"{part.id} of {length_m:g} m" if length_m else part.id
            message = f"{what} costs {price:,.2f} here and {first:,.2f} on line {first_cell.line}"
            self.problems.append(cell.problem(message, "keep one of the two prices"))
        for other in others:
            self.implied[other.part.id, other.length_m] = round(price * other.copies, 2)


def _examples(cells: list[Cell]) -> str:
    shown = ", ".join(f"'{cell.text:.40}' on line {cell.line}" for cell in cells[:3])
    return f"{shown} and {len(cells) - 3:,} more" if len(cells) > 3 else shown
