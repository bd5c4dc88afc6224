"""Long CSV tables from coded columns. Each distinct cell is escaped once, and a line is joined from few pieces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.texts import joined_lines
from fabricdesign.output.csv_text import escaped_column

CodedColumns = Mapping[str, CodedTexts]
"""A table's columns, by their headings."""
_LEAST_ROWS_FOR_A_COMBINATION = 16
"""Neighboring columns become one piece while there are so many rows for each combination of their values."""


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
        _extend(pieces, _escaped(column))
        _extend(pieces, CodedTexts.picked([separator], everywhere))
    return pieces


def _escaped(column: CodedTexts) -> CodedTexts:
    values = column.values.tolist()
    escaped = escaped_column(values)
    return column if escaped is values else CodedTexts.picked(escaped, column.index)


def _extend(pieces: list[CodedTexts], piece: CodedTexts) -> None:
    """Add a piece, or make one of it and the last."""
    if pieces and len(pieces[-1].values) * len(piece.values) * _LEAST_ROWS_FOR_A_COMBINATION <= piece.index.size:
        piece = _combined(pieces.pop(), piece)
    pieces.append(piece)


def _combined(left: CodedTexts, right: CodedTexts) -> CodedTexts:
    values = np.add.outer(left.values, right.values).ravel()
    if len(right.values) == 1:
        return CodedTexts(values, left.index)
    if len(left.values) == 1:
        return CodedTexts(values, right.index)
    return CodedTexts(values, left.natural_index * len(right.values) + right.natural_index)
