"""A CSV or xlsx file as rows of cells that know their place. The format is told by content, not by name."""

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
from fabricdesign.files.documents import _decode
from fabricdesign.files.table_limits import is_workbook, refuse_oversized

MAX_FILE_BYTES = 50_000_000
_MOST_ROWS = 1_048_576
_DELIMITERS = ",;\t|"
_SAVE_AS = "save it as CSV or xlsx, without a password"


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    file: str
    line: int
    column: int
    """Counts cells from 1, as a spreadsheet does."""
    number: float | None = None
    """Where a workbook holds a number, which then needs no reading."""
    shown_as: str = ""
    """That number's format, which may be all that names its currency."""

    def problem(self, message: str, fix: str) -> Problem:
        return Problem((), message, fix, self.file, Position(self.line, self.column))


Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, or a text file as one delimiter splits it. Blank rows are left out."""

    rows: tuple[Row, ...]
    name: str = ""
    hidden: bool = False
    delimiter: str = ""
    broken: Problem | None = None
    """Why the rows end early."""


def read_sheets(path: Path) -> list[Sheet]:
    """Text gives a sheet for each delimiter that it may have: only its header can tell which is right."""
    file, raw = str(path), read_bytes(path, MAX_FILE_BYTES)
    if is_workbook(raw):
        return workbook_sheets(raw, file)
    refuse_oversized(raw, file)
    text, marks = delimiters(plain_text(raw, file))
    return [_split(text, mark, file) for mark in marks]


def read_bytes(path: Path, limit: int) -> bytes:
    file = str(path)
    try:
        with path.open("rb") as stream:
            raw = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError.at((), f"can't be read: {reason}", "give the path of a file that can be read", file) from None
    if len(raw) > limit:
        raise InputError.at((), f"is larger than {limit:,} bytes", "check that it is the right file", file)
    return raw


def plain_text(raw: bytes, file: str) -> str:
    text = re.sub(r"\r\r\n|\r\n?", "\n", _decode(raw)).rstrip("\x1a\0").lstrip("\ufeff")
    if "\0" in text or raw.startswith((b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise InputError.at((), "is neither text nor an xlsx workbook", _SAVE_AS, file)
    return text


def delimiters(text: str) -> tuple[str, list[str]]:
    """The text without Excel's `sep=` line, and the delimiters that it may have."""
    if stated := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)', text):
        return text[stated.end() :], [stated[1]]
    return text, [mark for mark in _DELIMITERS if mark in text] or [","]


def tidy(text: str) -> str:
    if not text.isascii():
        text = re.sub("[\u200b-\u200f\ufeff\u00ad]", "", text)
    text = " ".join(text.split())
    # The two ways to keep a spreadsheet from taking text for a number.
    guarded = text.startswith(("=", "'")) and re.fullmatch(r"""="(.*)"|'([^']*)'?""", text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def split_rows(text: str, delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and untidied cells, for tables too long to make a `Cell` of each."""
    if delimiter in '" ':
        raise InputError.at((), f"{delimiter!r} can't part cells", _SAVE_AS, file)
    text = re.sub(rf'" +(?={re.escape(delimiter)}|\n|$)', '"', text)
    # Strict, as a quote left open would otherwise swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for values in reader:
            yield line, values
            line = reader.line_num + 1
    except csv.Error:
        fix = 'close the quote at the end of its cell, and write a quote inside a cell as ""'
        message = "a quoted cell in this row does not end properly"
        raise InputError(Cell("", file, line, 1).problem(message, fix)) from None


def _split(text: str, delimiter: str, file: str) -> Sheet:
    rows, broken = [], None
    try:
        for line, values in split_rows(text, delimiter, file):
            row = tuple(Cell(tidy(value), file, line, column) for column, value in enumerate(values, 1))
            if any(cell.text for cell in row):
                rows.append(row)
    except InputError as error:
        broken = error.problems[0]
    return Sheet(tuple(rows), delimiter=delimiter, broken=broken)


def workbook_sheets(raw: bytes, file: str) -> list[Sheet]:
    from openpyxl import load_workbook

    refuse_oversized(raw, file)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which we don't read.
            sheets = load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets
            return [
                Sheet(
                    tuple(_rows(sheet, f"{file}[{sheet.title}]" if len(sheets) > 1 else file)),
                    sheet.title,
                    hidden=sheet.sheet_state != "visible",
                )
                for sheet in sheets
            ]
    except Exception as error:  # A damaged workbook raises whatever its zip, XML or cell parser does.
        raise InputError.at((), f"can't be read as an xlsx workbook: {error}", _SAVE_AS, file) from None


def _rows(sheet: Any, file: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers state too small a range, which would cut rows off.
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line > _MOST_ROWS:
            raise ValueError(f"a sheet has more than {_MOST_ROWS:,} rows")
        if cells and any(cell.value is not None and tidy(str(cell.value)) for cell in cells):
            yield tuple(_cell(cell, file, line, column) for column, cell in enumerate(cells, 1))


def _cell(cell: Any, file: str, line: int, column: int) -> Cell:
    if type(cell.value) in (int, float):
        return Cell(f"{cell.value:.15g}", file, line, column, float(cell.value), cell.number_format or "")
    return Cell("" if cell.value is None else tidy(str(cell.value)), file, line, column)
