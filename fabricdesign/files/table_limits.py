"""Refuses a CSV or xlsx file that is too large, before any cell of it is read."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from typing import NamedTuple

from fabricdesign.errors import InputError

_TAGS_PER_CELL = 8
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,3})\d""")


class TableSizeLimits(NamedTuple):
    unpacked_bytes: int
    cells: int
    fix: str

    @property
    def too_many(self) -> str:
        return f"has more than {self.cells:,} cells"


ANY_TABLE = TableSizeLimits(200_000_000, 5_000_000, "copy the rows and columns that you need into a new file")


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(b"PK\x03\x04")


def refuse_oversized(raw: bytes, file: str, limits: TableSizeLimits = ANY_TABLE) -> None:
    excess = None
    if is_workbook(raw):
        # A damaged workbook is for its reader to report.
        with suppress(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
            excess = next(_workbook_excesses(zipfile.ZipFile(io.BytesIO(raw)), limits), None)
    elif max(map(raw.count, b"\r\n")) + max(map(raw.count, b",;\t|")) > limits.cells:
        excess = limits.too_many
    if excess:
        raise InputError.at((), excess, limits.fix, file)


@cache
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)


def _workbook_excesses(archive: zipfile.ZipFile, limits: TableSizeLimits) -> Iterator[str]:
    if sum(member.file_size for member in archive.infolist()) > limits.unpacked_bytes:
        yield f"unpacks to more than {limits.unpacked_bytes:,} bytes"
    cells = tags = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            xml = stream.read(member.file_size)
        if b"<!ENTITY" in xml:
            yield "defines XML entities, which no spreadsheet does"
        tags += xml.count(b"<")
        written = sum(map(xml.count, (b"<c ", b"<c>", b"<c/")))
        if tags > _TAGS_PER_CELL * limits.cells or cells + max(written, xml.count(b"row>") // 2) > limits.cells:
            yield limits.too_many
        # The blanks to the left of a cell are not in the file, but each is read as a cell.
        rows = re.split(rb"</[\w:]*row\s*>", xml)
        widths = (max(map(_column_number, _COLUMN.findall(row)), default=0) for row in rows)
        cells += max(written, len(rows), sum(widths))
        if cells > limits.cells:
            yield limits.too_many
