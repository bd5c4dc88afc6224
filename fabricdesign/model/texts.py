"""Columns of text, made and joined without a Python step for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.coded_texts import Texts as Texts
from fabricdesign.model.columns import Ints, distinct_rows


def pick(values: Sequence[str], index: Ints) -> Texts:
    """Look up the text for each index."""
    return np.array(values, object)[index]


def numerals(values: NDArray[Any]) -> Texts:
    """Write each number as text, without trailing zeros."""
    return CodedTexts.numerals(values).texts()


def cells(*columns: Texts | str) -> Texts:
    """Set the pieces of many lines side by side. A plain string is the same in every line."""
    lines = max(len(column) for column in columns if not isinstance(column, str))
    table = np.empty((lines, len(columns)), object)
    for index, column in enumerate(columns):
        table[:, index] = np.array(column, object) if isinstance(column, str) else column
    return table


def joined(table: Texts) -> str:
    """Join a table of pieces into one text, row after row."""
    return "".join(table.ravel().tolist())


def address_texts(addresses: Ints, suffix: str = "") -> Texts:
    """Spell each address, followed by `suffix`. 0 stands for no address, and gives an empty text."""
    # Each distinct /24 is spelled once, as "10.0.1.", and so is each last octet.
    blocks = addresses >> 8
    samples, block_of_address = distinct_rows(blocks)
    block_texts = [f"{block >> 16}.{block >> 8 & 255}.{block & 255}." for block in blocks[samples].tolist()]
    octet_texts = [f"{octet}{suffix}" for octet in range(256)]
    texts: Texts = pick(block_texts, block_of_address) + pick(octet_texts, addresses & 255)
    texts[addresses == 0] = ""
    return texts
