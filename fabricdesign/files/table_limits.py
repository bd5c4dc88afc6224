"""Refuses a CSV or xlsx file that is too large, before any cell of it is read."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from functools import cache

from fabricdesign.errors import InputError
from fabricdesign.records import dataclass

_TAGS_PER_CELL = 8
_CELL_TAGS = (b"<c ", b"<c>", b"<c/")
_COLUMN_LETTERS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,3})\d""")
_ROW_END = re.compile(rb"</[\w:]*row\s*>")


@dataclass(frozen=True, kw_only=True)
class TableSizeLimits:
    """How large a kind of table may be, and what to do about one that is larger."""

    unpacked_bytes: int
    cells: int
    fix: str

    @property
    def too_many_cells(self) -> str:
        return f"has more than {self.cells:,} cells"


ANY_TABLE = TableSizeLimits(
    unpacked_bytes=200_000_000, cells=5_000_000, fix="copy the rows and columns that you need into a new file"
)


def is_workbook(raw: bytes) -> bool:
    """Tell an xlsx file by the signature of a zip archive."""
    return raw.startswith(b"PK\x03\x04")


def refuse_oversized(raw: bytes, file: str, limits: TableSizeLimits = ANY_TABLE) -> None:
    excess = _workbook_excess(raw, limits) if is_workbook(raw) else _text_excess(raw, limits)
    if excess:
        raise InputError.at((), excess, limits.fix, file)


def _text_excess(raw: bytes, limits: TableSizeLimits) -> str | None:
    """Say which limit delimited text passes, if any. Each cell ends at a delimiter or at the end of a line."""
    line_ends = max(raw.count(byte) for byte in b"\r\n")
    delimiters = max(raw.count(byte) for byte in b",;\t|")
    if line_ends + delimiters > limits.cells:
        return limits.too_many_cells
    return None


def _workbook_excess(raw: bytes, limits: TableSizeLimits) -> str | None:
    """Say which limit a workbook passes, if any. A damaged one is left for its reader to report."""
    try:
        return _archive_excess(zipfile.ZipFile(io.BytesIO(raw)), limits)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        return None


def _archive_excess(archive: zipfile.ZipFile, limits: TableSizeLimits) -> str | None:
    if sum(member.file_size for member in archive.infolist()) > limits.unpacked_bytes:
        return f"unpacks to more than {limits.unpacked_bytes:,} bytes"
    cells = 0
    tags = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            xml = stream.read(member.file_size)
        if b"<!ENTITY" in xml:
            return "defines XML entities, which no spreadsheet does"

        # Counting tags is quick, and bounds the work of splitting the rows below.
        tags += xml.count(b"<")
        written_cells = sum(xml.count(tag) for tag in _CELL_TAGS)
        written_rows = xml.count(b"row>") // 2
        if tags > _TAGS_PER_CELL * limits.cells or cells + max(written_cells, written_rows) > limits.cells:
            return limits.too_many_cells

        rows = _ROW_END.split(xml)
        cells += max(written_cells, len(rows), sum(map(_row_width, rows)))
        if cells > limits.cells:
            return limits.too_many_cells
    return None


def _row_width(row_xml: bytes) -> int:
    """Find a row's last column. The blanks to the left of it are not in the file, but each is read as a cell."""
    return max(map(_column_number, _COLUMN_LETTERS.findall(row_xml)), default=0)


@cache
def _column_number(letters: bytes) -> int:
    """Turn a column's letters into its number: A is 1, and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number
