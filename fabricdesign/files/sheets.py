"""Reads a CSV or xlsx file as rows of cells that know their place. The format is told by content, not by name."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.files.cells import Cell, Row, filled, tidy
from fabricdesign.files.table_limits import is_workbook, refuse_oversized
from fabricdesign.files.text import decode, read_bytes, with_unix_line_ends
from fabricdesign.memory import is_out_of_memory
from fabricdesign.records import dataclass

MAX_FILE_BYTES = 50_000_000
_DELIMITERS = ",;\t|"
_STATED_DELIMITER = re.compile(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)')
# Text has no fonts, so it is struck through with Markdown's tildes or a stroke over each character.
_STRUCK_TEXT = re.compile("~~(.+?)~~|((?:.[\u0335\u0336])+)")
_PDF_AND_OLD_EXCEL_SIGNATURES = (b"%PDF", b"\xd0\xcf\x11\xe0")
_SAVE_AS = "save it as CSV or xlsx, without a password"

RawRow = tuple[int, list[str]]
"""A row's line and its cells as written, for tables too long to make a `Cell` of each."""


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
    has_struck_text = any(mark in text for mark in ("~~", "\u0335", "\u0336"))
    try:
        for line, values in split_rows(text, delimiter, file):
            row = tuple([Cell(tidy(value), file, line, column) for column, value in enumerate(values, 1)])
            if has_struck_text:
                row = tuple(map(_with_struck_text_apart, row))
            if filled(row):
                rows.append(row)
            if len(rows) == max_rows:
                break
    except InputError as error:
        broken = error.problems[0]
    return Sheet(rows=tuple(rows), delimiter=delimiter, broken=broken)


def _with_struck_text_apart(cell: Cell) -> Cell:
    struck = "".join(marked or stroked[::2] for marked, stroked in _STRUCK_TEXT.findall(cell.text))
    if not struck:
        return cell
    if kept := tidy(_STRUCK_TEXT.sub("", cell.text)):
        return cell._replace(text=kept, struck_text=struck)
    return cell._replace(text=struck, is_struck=True)


def workbook_sheets(raw: bytes, file: str) -> list[Sheet]:
    """Read every sheet of an xlsx file. Of a formula, only the saved result is read."""
    from openpyxl import load_workbook

    from fabricdesign.files.worksheets import worksheet_rows

    refuse_oversized(raw, file)
    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which we don't read.
            worksheets = load_workbook(io.BytesIO(raw), read_only=True, data_only=True, rich_text=True).worksheets
            for worksheet in worksheets:
                place = f"{file}[{worksheet.title}]" if len(worksheets) > 1 else file
                rows = tuple(worksheet_rows(worksheet, place))
                sheets.append(Sheet(rows=rows, name=worksheet.title, hidden=worksheet.sheet_state != "visible"))
    except Exception as error:  # A damaged workbook raises whatever its zip, XML or cell parser does.
        if is_out_of_memory(error):
            raise
        raise InputError.at((), f"can't be read as an xlsx workbook: {error}", _SAVE_AS, file) from None
    return sheets
