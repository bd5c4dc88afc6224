"""A table as numbered CSV files. NetBox imports each file in one transaction, at a few rows a second."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fabricdesign.exports.files import ExportFile
from fabricdesign.model.texts import LinePiece, line_count, piece_list
from fabricdesign.units import ceil_div

_USUAL_ROWS = 500
_MOST_FILES = 99
"""Beyond this many files of one table, the files grow rather than multiply."""
_MOST_ROWS = 8000
"""This keeps a file below the 2.5 MiB that can be pasted into NetBox."""


def batches(name: str, header: str, *pieces: LinePiece) -> Iterator[ExportFile]:
    """Split a table into files. The pieces of its lines include their commas and line ends."""
    rows = line_count(pieces)
    rows_per_file = max(_USUAL_ROWS, ceil_div(rows, _MOST_FILES))
    rows_per_file = min(rows_per_file, _MOST_ROWS)
    file_count = ceil_div(rows, rows_per_file)
    digits = max(2, len(str(file_count)))
    for number, start in enumerate(range(0, rows, rows_per_file), 1):
        path = f"{name}.csv" if file_count == 1 else f"{name}-{number:0{digits}d}.csv"
        lines = "".join(piece_list(pieces, slice(start, start + rows_per_file)))
        yield ExportFile(path, f"{header}\n{lines}")


def row_batches(name: str, header: str, rows: Iterable[Sequence[object]]) -> Iterator[ExportFile]:
    """Split rows of values into files, quoting the values that need it. This suits the tables with few rows."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    lines = [f"{line}\n" for line in text.getvalue().split("\n")[:-1]]
    return batches(name, header, np.array(lines, object))


def boolean_text(value: bool) -> str:
    return "true" if value else "false"
