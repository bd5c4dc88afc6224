"""Long CSV tables from coded columns. Each distinct cell is escaped once, and a line is joined from few pieces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.texts import cells, joined
from fabricdesign.output.csv_text import escaped_column

CodedColumns = Mapping[str, CodedTexts]
"""A table's columns, by their headings."""
_LEAST_ROWS_FOR_A_COMBINATION = 16
"""Neighboring columns become one piece while there are so many rows for each combination of their values."""
_LINES_AT_ONCE = 4096


def coded_csv_text(columns: CodedColumns) -> str:
    """Write the same text as `csv_text` does."""
    pieces = csv_pieces(columns.values(), ending="\n")
    parts = [",".join(columns) + "\n"]
    for start in range(0, len(pieces[0].index), _LINES_AT_ONCE):
        parts.append(joined(cells(*(piece[start : start + _LINES_AT_ONCE].texts() for piece in pieces))))
    return "".join(parts)


def csv_pieces(columns: Iterable[CodedTexts], ending: str = ",") -> list[CodedTexts]:
    """Turn neighboring columns into pieces of their lines: escaped, with commas between them and `ending` after."""
    listed = list(columns)
    pieces: list[CodedTexts] = []
    for number, column in enumerate(listed, 1):
        separator = ending if number == len(listed) else ","
        values = [text + separator for text in escaped_column(column.values.tolist())]
        piece = CodedTexts.picked(values, column.index)
        if pieces and len(pieces[-1].values) * len(values) * _LEAST_ROWS_FOR_A_COMBINATION <= column.index.size:
            piece = _combined(pieces.pop(), piece)
        pieces.append(piece)
    return pieces


def _combined(left: CodedTexts, right: CodedTexts) -> CodedTexts:
    values = np.add.outer(left.values, right.values).ravel()
    if len(right.values) == 1:
        return CodedTexts(values, left.index)
    return CodedTexts(values, left.natural_index * len(right.values) + right.natural_index)
