"""Tables as columns of text, and as CSV in which no spreadsheet finds a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.model import Ints

Columns = dict[str, list[str]]
Texts = NDArray[np.object_]

# Where the list separator is a semicolon, a spreadsheet starts a new cell at one, quoted or not.
_FORMULA = re.compile(r"""((?:^|[;\t\r\n])[\s"]*)(?=[=+@-])""")
_QUOTED = re.compile(r'[,"\r\n]')
_LEADING_MINUS = re.compile(r"\0\s*-")


def pick(values: Sequence[str], index: Ints) -> Texts:
    return np.array(values, object)[index]


def numerals(values: NDArray[Any]) -> Texts:
    distinct, index = np.unique(values, return_inverse=True)
    return pick([f"{value:.10g}" for value in distinct.tolist()], index).reshape(values.shape)


def from_rows(header: str, rows: Iterable[Sequence[object]]) -> Columns:
    names, listed = header.split(), list(rows)
    return {name: [str(row[index]) for row in listed] for index, name in enumerate(names)}


def _field(text: str) -> str:
    text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def _fields(column: list[str]) -> list[str]:
    joined = "\0" + "\0".join(column)
    if not any(char in joined for char in ',";\t\r\n=+@') and not _LEADING_MINUS.search(joined):
        return column
    return list(map({text: _field(text) for text in set(column)}.__getitem__, column))


def csv_text(columns: Columns) -> str:
    """Escapes a column at a time, which is several times faster than the csv module's field at a time."""
    rows = map(",".join, zip(*map(_fields, columns.values()), strict=True))
    return "\n".join([",".join(columns), *rows, ""])
