"""Long CSV tables from coded columns. Each distinct cell is escaped once, and a line is joined from few pieces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.texts import joined_lines, merged_pieces
from fabricdesign.output.csv_text import escaped_column

CodedColumns = Mapping[str, CodedTexts]
"""A table's columns, by their headings."""


def coded_csv_text(columns: CodedColumns) -> str:
    """Write the same text as `csv_text` does."""
    return joined_lines(*csv_pieces(columns.values(), ending="\n"), head=",".join(columns) + "\n")


def csv_pieces(columns: Iterable[CodedTexts], ending: str = ",") -> list[CodedTexts]:
    """Turn neighboring columns into pieces of their lines: escaped, with commas between them and `ending` after."""
    listed = list(columns)
    everywhere = np.zeros(listed[0].index.shape, np.int64)
    pieces: list[CodedTexts] = []
    for number, column in enumerate(listed, 1):
        separator = ending if number == len(listed) else ","
        pieces += [_escaped(column), CodedTexts.picked([separator], everywhere)]
    return merged_pieces(pieces)


def _escaped(column: CodedTexts) -> CodedTexts:
    values = column.values.tolist()
    escaped = escaped_column(values)
    return column if escaped is values else CodedTexts.picked(escaped, column.index)
