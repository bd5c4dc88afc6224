"""Checks each line total of a quote against its quantity, price and discount.

Headings rarely say which price a total rests on, or whether a discount of 10 is a percentage. So every reading that
the columns allow is tried, and the one that explains the most rows holds for all of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from fabricdesign.audit.quote.money import MoneyColumns, money_text
from fabricdesign.audit.quote.result import AmountCheck
from fabricdesign.files.cells import Cell, Row
from fabricdesign.files.headings import ColumnKind, words
from fabricdesign.files.tables import under
from fabricdesign.records import dataclass

HALF_CENT = 0.005
_ROWS_SAMPLED = 200
_MAX_COLUMNS_OF_A_KIND = 4
_NET = re.compile(r"\b(net\w*|discounted|your|sell|sales?|quoted|customer|special|final|after)\b")
_LIST = re.compile(r"\b(list\w*|msrp|rrp)\b")


class PricedRow(NamedTuple):
    """A row that sells something, with its quantity where it has one."""

    row: Row
    quantity: float | None
    spares: int


class _Basis(Enum):
    """What a figure with no percent sign means in a column of discounts or tax."""

    PERCENT = auto()
    FRACTION = auto()
    PER_PIECE = auto()
    PER_LINE = auto()


class _Adjustment(NamedTuple):
    heading: Cell
    basis: _Basis
    sign: int


class _Product(NamedTuple):
    """What a line should total, how far rounding may move that, and the calculation in words."""

    amount: float
    rounding: float
    working: str


@dataclass(frozen=True)
class _Formula:
    """One way in which a quote's columns may make its line totals."""

    price: Cell
    adjustments: tuple[_Adjustment, ...]
    term: Cell | None
    with_spares: bool


class TotalColumn:
    """A column of line totals, with the formulas that may explain it, likeliest first."""

    def __init__(self, heading: Cell, money: MoneyColumns, rows: Sequence[PricedRow]) -> None:
        self.heading = heading
        self._money = money
        stated = [(row, amount) for row in rows if (amount := money.value(heading, row.row)) is not None]
        self.rounding = 0.5 if all(amount == round(amount) for _, amount in stated) else HALF_CENT
        sample = [(row, amount) for row, amount in stated if row.quantity is not None][:_ROWS_SAMPLED]
        explained = {
            formula: [row for row, amount in sample if self._explains(formula, row, amount)]
            for formula in _formulas(heading, money, [row for row, _ in sample])
        }
        self._formulas = sorted(explained, key=lambda formula: -len(explained[formula]))
        best = explained[self._formulas[0]] if explained else []
        self.is_explained = bool(best)
        self.grows_with_quantity = any(row.quantity != 1 and money.value(heading, row.row) for row in best)

    def expected(self, row: PricedRow) -> float | None:
        """Work out what a row should total. It is None where it lacks a quantity or a price."""
        found = self._likeliest_product(row)
        return found.amount if found else None

    def check(self, row: PricedRow) -> AmountCheck | None:
        """Check a row's total. It is None where the row lacks a total, a quantity or a price."""
        stated = self._money.value(self.heading, row.row)
        found = None if stated is None else self._likeliest_product(row)
        if stated is None or not found:
            return None
        if self._agrees(found, stated):
            return AmountCheck(stated=stated, expected=stated)
        fault = f"{found.working} is {money_text(found.amount)}"
        return AmountCheck(stated=stated, expected=round(found.amount, 2), fault=fault)

    def _likeliest_product(self, row: PricedRow) -> _Product | None:
        return next((found for formula in self._formulas if (found := self._product(formula, row))), None)

    def _explains(self, formula: _Formula, row: PricedRow, stated: float) -> bool:
        found = self._product(formula, row)
        return found is not None and self._agrees(found, stated)

    def _agrees(self, found: _Product, stated: float) -> bool:
        return abs(found.amount - stated) <= found.rounding + self.rounding + HALF_CENT / 10

    def _product(self, formula: _Formula, row: PricedRow) -> _Product | None:
        price = self._money.figure(under(formula.price, row.row))
        if not price or price.is_percent or row.quantity is None:
            return None
        pieces = row.quantity + row.spares if formula.with_spares else row.quantity
        working = f"{pieces:,.10g} x {money_text(price.value)}"
        if formula.term and (term := self._money.value(formula.term, row.row)):
            pieces *= term
            working += f" x {term:g}"
        amount = pieces * price.value
        for heading, basis, sign in formula.adjustments:
            figure = self._money.figure(under(heading, row.row))
            if not figure or not figure.value:
                continue
            size = abs(figure.value)
            working += " plus " if sign > 0 else " less "
            if figure.is_percent or basis in (_Basis.PERCENT, _Basis.FRACTION):
                percent = size * 100 if basis is _Basis.FRACTION and not figure.is_percent else size
                amount *= 1 + sign * percent / 100
                working += f"{percent:g}%"
            elif basis is _Basis.PER_PIECE:
                amount += sign * size * pieces
                working += f"{money_text(size)} each"
            else:
                amount += sign * size
                working += money_text(size)
        # A price with cents may have been rounded for show, or before it was multiplied.
        has_cents = pieces != 0 and round(amount / pieces, 6) % 1 != 0
        return _Product(amount, abs(pieces) * HALF_CENT if has_cents else 0, working)


def total_columns(money: MoneyColumns, rows: Sequence[PricedRow]) -> list[TotalColumn]:
    """List the columns of line totals, from left to right.

    Beside one that the prices explain, one that they never do is something else, such as another currency.
    """
    headings = money.headings(ColumnKind.TOTAL)[:_MAX_COLUMNS_OF_A_KIND]
    columns = [TotalColumn(heading, money, rows) for heading in headings]
    if not columns:
        # Beside a unit price, a bare `Price` or `Net price` may be the line's.
        headings = money.headings(ColumnKind.PRICE)[:_MAX_COLUMNS_OF_A_KIND]
        columns = [TotalColumn(heading, money, rows) for heading in headings]
        return [column for column in columns if column.grows_with_quantity]
    explained = [column for column in columns if column.is_explained] or columns[-1:]
    return sorted(explained, key=lambda column: column.heading.column)


def _formulas(total: Cell, money: MoneyColumns, rows: Sequence[PricedRow]) -> Iterator[_Formula]:
    """Yield every formula for a column of totals. Where two explain as many rows, the earlier one holds."""
    prices = [heading for heading in money.headings(ColumnKind.UNIT_PRICE, ColumnKind.PRICE) if heading != total]
    is_list_total = bool(_LIST.search(words(total.text)))
    prices.sort(key=lambda price: (bool(_LIST.search(words(price.text))) != is_list_total, -price.column))
    taxes = [(), *_adjustments(money, ColumnKind.TAX, sign=1)]
    terms = [None, *money.headings(ColumnKind.TERM)[:1]]
    spares = (True, False) if any(row.spares for row in rows) else (True,)
    for price in prices[:_MAX_COLUMNS_OF_A_KIND]:
        discounts = _adjustments(money, ColumnKind.DISCOUNT, sign=-1)
        if is_list_total or _NET.search(words(price.text)) or not discounts:
            discounts.insert(0, ())
        elif len(prices) > 1 or _may_lack_discount(total, money):
            discounts.append(())
        for discount, tax, term, with_spares in product(discounts, taxes, terms, spares):
            yield _Formula(price, (*discount, *tax), term, with_spares)


def _may_lack_discount(total: Cell, money: MoneyColumns) -> bool:
    """Tell whether the discount is hidden, or a later column of totals may be the one that takes it off."""
    if all(heading.in_hidden_column for heading in money.headings(ColumnKind.DISCOUNT)):
        return True
    return any(other.column > total.column for other in money.headings(ColumnKind.TOTAL))


def _adjustments(money: MoneyColumns, kind: ColumnKind, sign: int) -> list[tuple[_Adjustment, ...]]:
    """List the ways to apply the columns of one kind: each alone, and two in turn."""
    headings = money.headings(kind)[:2]
    ways: list[tuple[_Adjustment, ...]] = []
    for heading in headings:
        bases = (_Basis.PERCENT, _Basis.FRACTION) if "%" in heading.text else tuple(_Basis)
        ways += [(_Adjustment(heading, basis, sign),) for basis in bases]
    if len(headings) > 1:
        ways.append(tuple(_Adjustment(heading, _Basis.PERCENT, sign) for heading in headings))
    return ways
