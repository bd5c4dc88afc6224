"""Columns of text, made and joined without a Python step for each row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.coded_texts import Texts as Texts
from fabricdesign.model.columns import Ints, distinct_rows

LinePiece = Texts | CodedTexts | str
"""What stands at one place in each of many lines. A plain string is the same in all of them."""
_LEAST_ROWS_FOR_A_COMBINATION = 16
_LINES_AT_ONCE = 2048
"""The pieces of so many stay in the processor's cache."""


def pick(values: Sequence[str], index: Ints) -> Texts:
    """Look up the text for each index."""
    return np.array(values, object).take(index)


def numerals(values: NDArray[Any]) -> Texts:
    """Write each number as text, without trailing zeros."""
    return CodedTexts.numerals(values).texts()


def joined_lines(*pieces: LinePiece, head: str = "") -> str:
    """Set the pieces of many lines side by side, and join them line after line, after `head`."""
    stretches = [head]
    lines = line_count(pieces)
    for start in range(0, lines, _LINES_AT_ONCE):
        stretches.append("".join(piece_list(pieces, slice(start, start + _LINES_AT_ONCE))))
    return "".join(stretches)


def merged_pieces(pieces: Iterable[CodedTexts]) -> list[CodedTexts]:
    """Make one piece of neighbors that have few values between them, so that a line is joined from fewer."""
    merged: list[CodedTexts] = []
    for piece in pieces:
        if merged and len(merged[-1].values) * len(piece.values) * _LEAST_ROWS_FOR_A_COMBINATION <= piece.index.size:
            merged[-1] = _combined(merged[-1], piece)
        else:
            merged.append(piece)
    return merged


def _combined(left: CodedTexts, right: CodedTexts) -> CodedTexts:
    values = np.add.outer(left.values, right.values).ravel()
    if len(right.values) == 1:
        return CodedTexts(values, left.index)
    if len(left.values) == 1:
        return CodedTexts(values, right.index)
    return CodedTexts(values, left.natural_index * len(right.values) + right.natural_index)


def line_count(pieces: Sequence[LinePiece]) -> int:
    return max(len(piece) for piece in pieces if not isinstance(piece, str))


def piece_list(pieces: Sequence[LinePiece], lines: slice = slice(None)) -> list[str]:
    """List the pieces of these lines, line after line."""
    one_line = [piece if isinstance(piece, str) else "" for piece in pieces]
    listed = one_line * len(range(line_count(pieces))[lines])
    for number, piece in enumerate(pieces):
        if not isinstance(piece, str):
            listed[number :: len(pieces)] = piece[lines].tolist()
    return listed


def address_texts(addresses: Ints, suffix: str = "") -> Texts:
    """Spell each address, followed by `suffix`. 0 stands for no address, and gives an empty text."""
    # Each distinct /24 is spelled once, as "10.0.1.", and so is each last octet.
    blocks = addresses >> 8
    samples, block_of_address = distinct_rows(blocks)
    block_texts = [f"{block >> 16}.{block >> 8 & 255}.{block & 255}." for block in blocks[samples].tolist()]
    texts: Texts = pick(block_texts, block_of_address) + _octet_texts(suffix).take(addresses & 255)
    texts[addresses == 0] = ""
    return texts


@cache
def _octet_texts(suffix: str) -> Texts:
    return np.array([f"{octet}{suffix}" for octet in range(256)], object)
