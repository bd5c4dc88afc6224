"""Finds the table in a file as people keep it: under title rows, on one sheet of several, with their own headings."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from fabricdesign.errors import InputError, Problem
from fabricdesign.files.sheets import Cell, Row, Sheet, read_sheets

_MAX_TITLE_ROWS = 100
_TOTAL = re.compile(r"((sub|grand|net) ?)?totals?\b.*|.* (sub)?total|sum|(zwischen|gesamt)?summe|gesamt")
Headings = dict[str, list[Cell]]


def words(text: str) -> str:
    """`Unit_Price`, `UNIT-PRICE` and `Unit price:` are all `unit price`."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+|#", plain.casefold()))


@dataclass(frozen=True)
class TableLayout:
    """What a kind of table looks like."""

    role: Callable[[str], str | None]
    """What a column with this heading holds, if we read it."""
    is_header: Callable[[Collection[str]], bool]
    """Whether a row with these roles is the header."""
    wanted: str
    """Those roles in words, and `fix` what to do where no row has them."""
    fix: str
    sheet_option: str


@dataclass(frozen=True)
class Table:
    titles: tuple[Row, ...]
    header: Row
    headings: Mapping[str, list[Cell]]
    """By role."""
    rows: tuple[Row, ...]
    """None is shorter than the header."""
    problems: tuple[Problem, ...]
    """One for each row that can't be trusted to line up with the header, and is not among `rows`."""


def under(heading: Cell, row: Row) -> Cell:
    return row[heading.column - 1]


def is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(next((words(cell.text) for cell in row if words(cell.text)), "")))


def read_table(path: Path, layout: TableLayout, sheet_name: str | None = None) -> Table:
    sheets = read_sheets(path)
    if sheet_name is not None:
        names = ", ".join(sheet.name for sheet in sheets if sheet.name)
        sheets = [sheet for sheet in sheets if sheet.name.strip().casefold() == sheet_name.casefold()]
        if not sheets:
            fix = f"set {layout.sheet_option} to one of: {names}" if names else f"leave out {layout.sheet_option}"
            raise InputError.at((), f"has no sheet '{sheet_name}'", fix, str(path))
    found = [(sheet, start) for sheet in sheets if (start := _header_index(sheet, layout)) is not None]
    found = [(sheet, start) for sheet, start in found if not sheet.hidden] or found
    if not found:
        raise InputError(_no_header(sheets, layout, str(path)))
    if len(found) > 1 and not found[0][0].delimiter:
        message = f"several sheets have {layout.wanted}: {', '.join(sheet.name for sheet, _ in found)}"
        raise InputError.at((), message, f"set {layout.sheet_option} to the one to read", str(path))
    sheet, start = max(found, key=lambda pair: len(_headings(pair[0].rows[pair[1]], layout)))
    return _table(sheet, start, layout)


def _headings(row: Row, layout: TableLayout) -> Headings:
    headings: Headings = {}
    for cell in row:
        if cell.text and (role := layout.role(cell.text)):
            headings.setdefault(role, []).append(cell)
    return headings


def _header_index(sheet: Sheet, layout: TableLayout) -> int | None:
    rows = enumerate(sheet.rows[:_MAX_TITLE_ROWS])
    return next((index for index, row in rows if layout.is_header(_headings(row, layout))), None)


def _no_header(sheets: list[Sheet], layout: TableLayout, file: str) -> Problem:
    rows = [row for sheet in sheets for row in sheet.rows[:_MAX_TITLE_ROWS]]
    if not rows:
        broken = next((sheet.broken for sheet in sheets if sheet.broken), None)
        return broken or Problem((), "is empty", layout.fix, file)
    likeliest = max(rows, key=lambda row: (len(_headings(row, layout)), sum(bool(cell.text) for cell in row)))
    seen = ", ".join(f"'{cell.text:.40}'" for cell in likeliest[:20] if cell.text)
    return likeliest[0].problem(f"no row has headings for {layout.wanted}; this one has {seen}", layout.fix)


def _table(sheet: Sheet, start: int, layout: TableLayout) -> Table:
    header, rows, problems = sheet.rows[start], [], [sheet.broken] if sheet.broken else []
    body = [row for row in sheet.rows[start + 1 :] if _texts(row) != _texts(header)]
    # Some exports end every row but the header with a delimiter.
    all_trail = len(body) > 1 and all(len(row) == len(header) + 1 and not row[-1].text for row in body)
    for row in body:
        if layout.is_header(_headings(row, layout)):
            problems.append(row[0].problem("a table with other headings starts here", "merge the two tables into one"))
            break
        if sheet.delimiter and len(row) > len(header) and (not all_trail or _has_split_number(row, sheet)):
            message = f"this row has {len(row)} cells, and the header on line {header[0].line} has {len(header)}"
            fix = f"put quotes around a cell that holds {sheet.delimiter!r}, or give every column a heading"
            problems.append(row[len(header)].problem(message, fix))
        else:
            rows.append((*row, *_blanks(row, len(header))))
    return Table(sheet.rows[:start], header, _headings(header, layout), tuple(rows), tuple(problems))


def _texts(row: Row) -> dict[int, str]:
    return {cell.column: cell.text.casefold() for cell in row if cell.text}


def _has_split_number(row: Row, sheet: Sheet) -> bool:
    """Whether the last two cells may be one number that was cut at its comma."""
    return sheet.delimiter == "," and bool(re.search(r",\D*\d+,\d{2,3}(\.\d+)?,+$", ",".join(c.text for c in row)))


def _blanks(row: Row, width: int) -> Iterator[Cell]:
    return (Cell("", row[0].file, row[0].line, column + 1) for column in range(len(row), width))
