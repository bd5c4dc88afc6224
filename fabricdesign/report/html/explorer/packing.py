"""Packs columns of whole numbers for the page. `columns.js` unpacks them.

Cabling repeats itself, so a column is cut into blocks, and each distinct block is kept once. The column of the blocks'
numbers is then packed in the same way. Unlike zlib's, the result is the same on every machine.
"""

from __future__ import annotations

import string

import numpy as np

from fabricdesign.model import Ints
from fabricdesign.model.columns import distinct_rows

JsonObject = dict[str, object]

_BLOCK_ROWS = 8
_MOST_ROWS_LEFT_PLAIN = 4096
"""A shorter column takes longer to pack than to write out."""
_BITS_PER_DIGIT = 5
_BASE = 2**_BITS_PER_DIGIT
_CHARACTERS = np.frombuffer(f"{string.digits}{string.ascii_uppercase}{string.ascii_lowercase}+-".encode(), np.uint8)
"""The first half are a number's last digit, and the second half a digit that more follow."""


def packed(column: Ints) -> JsonObject:
    """Pack a column whose values recur, such as indexes into a short table."""
    blocks_by_level = []
    top = column
    while len(top) > _MOST_ROWS_LEFT_PLAIN:
        padding = np.zeros(-len(top) % _BLOCK_ROWS, np.int64)
        blocks = np.concatenate([top, padding]).reshape(-1, _BLOCK_ROWS)
        distinct_blocks, top = distinct_rows(*blocks.T)
        blocks_by_level.append(_text(blocks[distinct_blocks].ravel()))
    return {"rows": len(column), "top": _text(top), "levels": blocks_by_level[::-1]}


def packed_steps(column: Ints) -> JsonObject:
    """Pack a column that counts along, such as the devices of links, by the steps from each row to the next."""
    steps = column.copy()
    steps[1:] -= column[:-1]
    return packed(steps) | {"is_steps": True}


def _text(numbers: Ints) -> str:
    """Write numbers with no separator, each with its lowest digit first and its sign in the lowest bit."""
    unsigned = 2 * np.abs(numbers) - (numbers < 0)
    most_digits = int(unsigned.max(initial=0)).bit_length() // _BITS_PER_DIGIT + 1
    remainders = unsigned[:, np.newaxis] >> _BITS_PER_DIGIT * np.arange(most_digits)
    is_written = remainders > 0
    is_written[:, 0] = True
    written = remainders[is_written]
    characters: bytes = _CHARACTERS[written % _BASE + _BASE * (written >= _BASE)].tobytes()
    return characters.decode()
