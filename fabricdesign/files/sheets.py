"""Reads a CSV or xlsx file as rows of cells that know their place. The format is told by content, not by name."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.files.table_limits import is_workbook, refuse_oversized
from fabricdesign.files.text import decode, read_bytes, with_unix_line_ends

MAX_FILE_BYTES = 50_000_000
_MAX_SHEET_ROWS = 1_048_576
_DELIMITERS = ",;\t|"
_STATED_DELIMITER = re.compile(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)')
_INVISIBLE = re.compile("[\u200b-\u200f\ufeff\u00ad]")
# ="007" and '007 are the two ways to keep a spreadsheet from taking text for a number.
_GUARDED_TEXT = re.compile(r"""="(.*)"|'([^']*)'?""")
_PDF_AND_OLD_EXCEL_SIGNATURES = (b"%PDF", b"\xd0\xcf\x11\xe0")
_SAVE_AS = "save it as CSV or xlsx, without a password"

RawRow = tuple[int, list[str]]
"""A row's line and its cells as written, for tables too long to make a `Cell` of each."""


@dataclass(frozen=True, slots=True)
class Cell:
    """The tidied text of one cell, with its place."""

    text: str
    file: str
    line: int
    column: int
    """Counts cells from 1, as a spreadsheet does."""
    number: float | None = None
    """The value, where a workbook holds a number, which then needs no parsing."""
    number_format: str = ""
    """How that number is shown, which may be all that names its currency."""

    def problem(self, message: str, fix: str) -> Problem:
        return Problem((), message, fix, self.file, Position(self.line, self.column))


Row = tuple[Cell, ...]


def filled(row: Row) -> list[Cell]:
    """List the cells of a row that are not blank."""
    return [cell for cell in row if cell.text]


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A workbook's sheet, or a text file as one delimiter splits it. Blank rows are left out."""

    rows: tuple[Row, ...]
    name: str = ""
    hidden: bool = False
    delimiter: str = ""
    broken: Problem | None = None
    """Why the rows end early."""


def read_sheets(path: Path) -> list[Sheet]:
    """Read a workbook's sheets, or text once for each delimiter that it may have. Only its header can tell which."""
    file = str(path)
    raw = read_bytes(path, MAX_FILE_BYTES)
    if is_workbook(raw):
        return workbook_sheets(raw, file)
    refuse_oversized(raw, file)
    text, delimiters = possible_delimiters(plain_text(raw, file))
    return [text_sheet(text, delimiter, file) for delimiter in delimiters]


def plain_text(raw: bytes, file: str) -> str:
    """Decode a file that is no workbook, without the marks and padding at its ends. A binary file is refused."""
    text = decode(raw)
    if text is not None and not raw.startswith(_PDF_AND_OLD_EXCEL_SIGNATURES):
        text = with_unix_line_ends(text).rstrip("\x1a\0").lstrip("\ufeff")
        if "\0" not in text:
            return text
    raise InputError.at((), "is neither text nor an xlsx workbook", _SAVE_AS, file)


def possible_delimiters(text: str) -> tuple[str, list[str]]:
    """Return the text without Excel's `sep=` line, and the delimiters that it may have."""
    if stated := _STATED_DELIMITER.match(text):
        return text[stated.end() :], [stated[1]]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    return text, present or [","]


def tidy(text: str) -> str:
    """Reduce a cell to what a person sees in it, with single spaces."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    text = " ".join(text.split())
    if text.startswith(("=", "'")) and (guarded := _GUARDED_TEXT.fullmatch(text)):
        return "".join(guarded.groups(""))
    return text


def split_rows(text: str, delimiter: str, file: str) -> Iterator[RawRow]:
    """Split delimited text into rows, one at a time."""
    if delimiter in '" ':
        raise InputError.at((), f"{delimiter!r} can't separate cells", _SAVE_AS, file)
    # The reader is strict, as a quote left open would otherwise swallow the rows below it. So it must not see the
    # spaces that people leave after a closing quote.
    text = re.sub(rf'" +(?={re.escape(delimiter)}|\n|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for values in reader:
            yield line, values
            line = reader.line_num + 1
    except csv.Error:
        message = "a quoted cell in this row does not end properly"
        fix = 'close the quote at the end of its cell, and write a quote inside a cell as ""'
        raise InputError(Problem((), message, fix, file, Position(line, 1))) from None


def text_sheet(text: str, delimiter: str, file: str, max_rows: int | None = None) -> Sheet:
    """Split text into cells at one delimiter. A broken row ends the sheet, since the delimiter may be the wrong one."""
    rows = []
    broken = None
    try:
        for line, values in split_rows(text, delimiter, file):
            row = tuple(Cell(tidy(value), file, line, column) for column, value in enumerate(values, 1))
            if filled(row):
                rows.append(row)
            if len(rows) == max_rows:
                break
    except InputError as error:
        broken = error.problems[0]
    return Sheet(rows=tuple(rows), delimiter=delimiter, broken=broken)


def workbook_sheets(raw: bytes, file: str) -> list[Sheet]:
    """Read every sheet of an xlsx file. Of a formula, only the saved result is read."""
    from openpyxl import load_workbook

    refuse_oversized(raw, file)
    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which we don't read.
            worksheets = load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets
            for worksheet in worksheets:
                place = f"{file}[{worksheet.title}]" if len(worksheets) > 1 else file
                rows = tuple(_worksheet_rows(worksheet, place))
                sheets.append(Sheet(rows=rows, name=worksheet.title, hidden=worksheet.sheet_state != "visible"))
    except Exception as error:  # A damaged workbook raises whatever its zip, XML or cell parser does.
        raise InputError.at((), f"can't be read as an xlsx workbook: {error}", _SAVE_AS, file) from None
    return sheets


def _worksheet_rows(worksheet: Any, file: str) -> Iterator[Row]:
    worksheet.reset_dimensions()  # Some writers state too small a range, which would cut rows off.
    for line, cells in enumerate(worksheet.iter_rows(), 1):
        if line > _MAX_SHEET_ROWS:
            raise ValueError(f"a sheet has more than {_MAX_SHEET_ROWS:,} rows")
        if cells and any(cell.value is not None and tidy(str(cell.value)) for cell in cells):
            yield tuple(_worksheet_cell(cell, file, line, column) for column, cell in enumerate(cells, 1))


def _worksheet_cell(cell: Any, file: str, line: int, column: int) -> Cell:
    if cell.value is None:
        return Cell("", file, line, column)
    if type(cell.value) in (int, float):  # isinstance would take TRUE for a number.
        text = f"{cell.value:.15g}"
        return Cell(text, file, line, column, number=float(cell.value), number_format=cell.number_format or "")
    return Cell(tidy(str(cell.value)), file, line, column)
