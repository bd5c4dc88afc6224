"""A table as numbered CSV files. NetBox imports each file in one transaction, at a few rows a second."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fabricdesign.exports.cluster import ExportFile
from fabricdesign.model.texts import Texts, joined
from fabricdesign.units import ceil_div

_USUAL_ROWS, _MOST_ROWS, _MOST_FILES = 500, 8000, 99
"""Files grow rather than multiply, but stay below the 2.5 MiB that can be pasted."""


def batches(name: str, header: str, table: Texts) -> Iterator[ExportFile]:
    """Each row of the table holds the pieces of one line, commas and all."""
    rows = min(_MOST_ROWS, max(_USUAL_ROWS, ceil_div(len(table), _MOST_FILES)))
    count = ceil_div(len(table), rows)
    for number in range(count):
        suffix = f"-{number + 1:0{max(2, len(str(count)))}d}" * (count > 1)
        yield ExportFile(f"{name}{suffix}.csv", f"{header}\n{joined(table[number * rows : (number + 1) * rows])}")


def row_batches(name: str, header: str, rows: Iterable[Sequence[object]]) -> Iterator[ExportFile]:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    lines = [f"{line}\n" for line in text.getvalue().split("\n")[:-1]]
    return batches(name, header, np.array(lines, object))
