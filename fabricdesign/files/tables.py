"""The one table reader, for price lists, quotes, cable lists and traffic matrices.

It finds a table as people keep it: under title rows, on one sheet of several, with any delimiter and their own
headings. `find_tables` does that for any kind of header, and `read_table` adds the rows under a header of one row.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from fabricdesign.errors import InputError, Problem
from fabricdesign.files.cells import Cell, Row, filled
from fabricdesign.files.headings import ColumnKind, words
from fabricdesign.files.sheets import Sheet, read_sheets
from fabricdesign.records import dataclass

MAX_TITLE_ROWS = 100
_MAX_CELLS_SHOWN = 20
_TOTAL = re.compile(
    r"((sub|grand|net) ?)?totals?\b.*|.* (sub ?)?total( (usd|eur|gbp|ex|in[ck]|excl|before|after)\w*\b.*)?|"
    r".* subtotal .*|sum|(zwischen|gesamt|netto|brutto|end)?summe\b.*|gesamt|(gesamt|netto|brutto|end)betrag\b.*|"
    r"(amount|balance) (due|payable)|(net|gross) amount"
)
_TOTAL_WORD = re.compile("total|sum|gesamt|betrag|amount|balance")
_NUMBER_CUT_AT_COMMA = re.compile(r",\D*\d+,\d{2,3}(\.\d+)?,+$")

HeaderT = TypeVar("HeaderT")
Headings = dict[ColumnKind, list[Cell]]


class HeaderSearch(Protocol[HeaderT]):
    """Knows the header of one kind of table, and what to say where there is none or more than one."""

    @property
    def sheet_option(self) -> str:
        """Name the setting with which the user picks a sheet."""

    def header_at(self, rows: Sequence[Row], index: int) -> HeaderT | None:
        """Read the header that starts at this row, if one does."""

    def known_columns(self, header: HeaderT) -> int:
        """Count the kinds of column that a header has. The right delimiter gives the most."""

    def no_header(self, sheets: Sequence[Sheet], file: str) -> InputError:
        """Say that these sheets have no such table."""

    def several_sheets(self, names: str, file: str) -> InputError:
        """Say that the user must choose among the sheets that have such a table."""


@dataclass(frozen=True)
class FoundTable(Generic[HeaderT]):
    """A header, and the sheet that it is on."""

    sheet: Sheet
    header: HeaderT


def find_tables(
    sheets: Sequence[Sheet], search: HeaderSearch[HeaderT], file: str, sheet_names: Iterable[str] = ()
) -> list[FoundTable[HeaderT]]:
    """Find the table on each named sheet, or with no names, the file's one table. A sheet is never guessed."""
    named = [_sheets_named(name, sheets, search.sheet_option, file) for name in dict.fromkeys(sheet_names)]
    tables = []
    lacking: list[Sheet] = []
    for candidates in named or [sheets]:
        if table := _only_table(candidates, search, file):
            tables.append(table)
        else:
            lacking += candidates
    if lacking or not tables:
        raise search.no_header(lacking, file)
    return tables


def _sheets_named(name: str, sheets: Sequence[Sheet], option: str, file: str) -> Sequence[Sheet]:
    if exact := [sheet for sheet in sheets if sheet.name == name]:
        return exact
    if alike := [sheet for sheet in sheets if sheet.name.strip().casefold() == name.strip().casefold()]:
        return alike
    names = ", ".join(sheet.name for sheet in sheets if sheet.name)
    fix = f"set {option} to one of: {names}" if names else f"leave out {option}"
    raise InputError.at((), f"has no sheet '{name}'", fix, file)


def _only_table(sheets: Sequence[Sheet], search: HeaderSearch[HeaderT], file: str) -> FoundTable[HeaderT] | None:
    """Find the one table on a workbook's sheets, or the best among a text file's splits at different delimiters."""
    tables = [table for sheet in sheets if (table := _first_table(sheet, search))]
    if visible := [table for table in tables if not table.sheet.hidden]:
        tables = visible
    if len(tables) > 1 and not tables[0].sheet.delimiter:
        raise search.several_sheets(", ".join(table.sheet.name for table in tables), file)
    return max(tables, key=lambda table: search.known_columns(table.header), default=None)


def _first_table(sheet: Sheet, search: HeaderSearch[HeaderT]) -> FoundTable[HeaderT] | None:
    rows = sheet.rows[:MAX_TITLE_ROWS]
    for index in range(len(rows)):
        header = search.header_at(rows, index)
        if header is not None:
            return FoundTable(sheet, header)
    return None


def preferring_visible(headings: Sequence[Cell]) -> list[Cell]:
    """Choose among columns of one kind. A hidden one is read only where none is visible."""
    return [heading for heading in headings if not heading.in_hidden_column] or list(headings)


def top_rows(sheets: Iterable[Sheet]) -> list[Row]:
    """List the rows among which a header is looked for."""
    return [row for sheet in sheets for row in sheet.rows[:MAX_TITLE_ROWS]]


def row_text(row: Row) -> str:
    """Quote the first cells of a row, for a message."""
    return ", ".join(f"'{cell.text:.40}'" for cell in filled(row[:_MAX_CELLS_SHOWN]))


def long_row_text(cells: int, header_line: int, header_cells: int) -> str:
    """Say that a row has more cells than its header."""
    return f"this row has {cells} cells, and the header on line {header_line} has {header_cells}"


@dataclass(frozen=True)
class HeaderRow:
    """A header of one row: its index among the sheet's rows, and its cells by what their columns hold."""

    index: int
    headings: Headings


class NoHeaderError(InputError):
    """A file in which no row has the headings of a layout."""


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Describes a kind of table whose header is one row. It is the `HeaderSearch` for such tables."""

    kind_of: Callable[[str], ColumnKind | None]
    """Tells what the column under a heading holds, if we read it."""
    is_header: Callable[[Collection[ColumnKind]], bool]
    """Tells whether a row that names these kinds of column is the header."""
    wanted: str
    """Those kinds, in words for a message."""
    fix: str
    """What to do where no row has them."""
    sheet_option: str = ""

    def headings(self, row: Row) -> Headings:
        headings: Headings = {}
        for cell in filled(row):
            if kind := self.kind_of(cell.text):
                headings.setdefault(kind, []).append(cell)
        return {kind: preferring_visible(cells) for kind, cells in headings.items()}

    def header_at(self, rows: Sequence[Row], index: int) -> HeaderRow | None:
        headings = self.headings(rows[index])
        return HeaderRow(index, headings) if self.is_header(headings) else None

    def known_columns(self, header: HeaderRow) -> int:
        return len(header.headings)

    def no_header(self, sheets: Sequence[Sheet], file: str) -> InputError:
        if rows := top_rows(sheets):
            likeliest = max(rows, key=lambda row: (len(self.headings(row)), len(filled(row))))
            message = f"no row has headings for {self.wanted}; this one has {row_text(likeliest)}"
            return NoHeaderError(likeliest[0].problem(message, self.fix))
        for sheet in sheets:
            if sheet.broken:
                return InputError(sheet.broken)
        return InputError.at((), "is empty", self.fix, file)

    def several_sheets(self, names: str, file: str) -> InputError:
        fix = f"set {self.sheet_option} to the one to read"
        return InputError.at((), f"several sheets have {self.wanted}: {names}", fix, file)


@dataclass(frozen=True, kw_only=True)
class Table:
    """The rows under a header, and those above it."""

    titles: tuple[Row, ...]
    header: Row
    headings: Mapping[ColumnKind, list[Cell]]
    rows: tuple[Row, ...]
    """Each is at least as long as the header."""
    problems: tuple[Problem, ...]
    """One for each row that can't be trusted to line up with the header, and so is not among `rows`."""

    sheet_name: str = ""
    is_on_hidden_sheet: bool = False

    def hidden_text(self, read: Collection[Cell]) -> str:
        """Name a hidden sheet and the hidden columns, and say of each whether it is among those that were read."""
        hidden = [heading for heading in filled(self.header) if heading.in_hidden_column]
        texts = [f"'{cell.text:.40}' is hidden, and was {'read' if cell in read else 'not read'}" for cell in hidden]
        sheet = [f"the sheet '{self.sheet_name}' is hidden, and was read"] if self.is_on_hidden_sheet else []
        return "; ".join([*sheet, *(f"the column {text}" for text in texts)])

    def heading(self, *kinds: ColumnKind) -> Cell | None:
        """Find the heading of the first column of the first of these kinds that the table has."""
        for kind in kinds:
            if kind in self.headings:
                return self.headings[kind][0]
        return None

    def cells(self, kind: ColumnKind, row: Row) -> list[Cell]:
        """List a row's cells in the columns of one kind, without the blank ones."""
        if kind not in self.headings:
            return []
        return [cell for heading in self.headings[kind] if (cell := row[heading.column - 1]).text]

    def texts(self, kind: ColumnKind, row: Row) -> list[str]:
        return [cell.text for cell in self.cells(kind, row)]


def under(heading: Cell, row: Row) -> Cell:
    """Pick the cell of a row that stands under a heading."""
    return row[heading.column - 1]


def is_total(row: Row) -> bool:
    """Tell whether the first words of a row call it a total or subtotal."""
    for cell in row:
        if words(cell.text):
            return is_total_label(cell.text)
    return False


def is_total_label(text: str) -> bool:
    label = words(text)
    return bool(_TOTAL_WORD.search(label) and _TOTAL.fullmatch(label))


def read_table(path: Path, *layouts: TableLayout, sheet_name: str | None = None) -> Table:
    """Read a file's table by the first of the layouts whose header it has."""
    sheets = read_sheets(path)
    for layout in layouts[:-1]:
        try:
            return table_in(sheets, layout, str(path), sheet_name)
        except NoHeaderError:
            continue
    return table_in(sheets, layouts[-1], str(path), sheet_name)


def table_in(sheets: Sequence[Sheet], layout: TableLayout, file: str, sheet_name: str | None = None) -> Table:
    """Find a layout's header in sheets that are already read, and line up the rows below it."""
    sheet_names = [] if sheet_name is None else [sheet_name]
    (found,) = find_tables(sheets, layout, file, sheet_names)
    sheet = found.sheet
    start = found.header.index
    header = sheet.rows[start]
    # A printed export repeats its header on every page.
    header_texts = _texts_by_column(header)
    body = [row for row in sheet.rows[start + 1 :] if not _repeats(row, header_texts)]
    rows, problems = _aligned_rows(body, header, sheet.delimiter, layout)
    if sheet.broken:
        problems.insert(0, sheet.broken)
    return Table(
        titles=sheet.rows[:start],
        header=header,
        headings=found.header.headings,
        rows=tuple(rows),
        problems=tuple(problems),
        sheet_name=sheet.name,
        is_on_hidden_sheet=sheet.hidden,
    )


def _aligned_rows(
    body: Sequence[Row], header: Row, delimiter: str, layout: TableLayout
) -> tuple[list[Row], list[Problem]]:
    """Return the rows that line up with the header, padded to its width, and a problem for each that does not."""
    width = len(header)
    # Some exports end every row but the header with a delimiter.
    has_trailing_delimiters = len(body) > 1 and all(len(row) == width + 1 and not row[-1].text for row in body)
    rows = []
    problems = []
    for row in body:
        if _may_be_header(row) and layout.is_header(layout.headings(row)):
            problems.append(row[0].problem("a table with other headings starts here", "merge the two tables into one"))
            break
        is_too_long = bool(delimiter) and len(row) > width
        if is_too_long and (not has_trailing_delimiters or _may_end_in_cut_number(row, delimiter)):
            fix = f"put quotes around a cell that holds {delimiter!r}, or give every column a heading"
            problems.append(row[width].problem(long_row_text(len(row), header[0].line, width), fix))
        else:
            rows.append(_padded(row, width))
    return rows, problems


def _repeats(row: Row, header_texts: dict[int, str]) -> bool:
    return row[0].text.casefold() == header_texts.get(1, "") and _texts_by_column(row) == header_texts


def _may_be_header(row: Row) -> bool:
    """Rule most rows out quickly: no heading is a bare number."""
    return not any(cell.text.isdecimal() for cell in reversed(row))


def _texts_by_column(row: Row) -> dict[int, str]:
    return {cell.column: cell.text.casefold() for cell in filled(row)}


def _may_end_in_cut_number(row: Row, delimiter: str) -> bool:
    """Tell whether the last two filled cells may be one number that was cut at its comma."""
    return delimiter == "," and bool(_NUMBER_CUT_AT_COMMA.search(",".join(cell.text for cell in row)))


def _padded(row: Row, width: int) -> Row:
    if len(row) >= width:
        return row
    blanks = (Cell("", row[0].file, row[0].line, column) for column in range(len(row) + 1, width + 1))
    return (*row, *blanks)
