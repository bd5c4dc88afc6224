"""Tables as columns of text, and as CSV in which no spreadsheet finds a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from fabricdesign.model.texts import Texts, numerals, pick

__all__ = ["Columns", "Texts", "csv_text", "from_rows", "numerals", "pick"]

Columns = dict[str, list[str]]

# Where the list separator is a semicolon, a spreadsheet starts a new cell at one, quoted or not.
_FORMULA = re.compile(r"""((?:^|[;\t\r\n])[\s"]*)(?=[=+@-])""")
_QUOTED = re.compile(r'[,"\r\n]')
_SUSPECT = '";=+@\t\r\x0b\x0c\x1c\x1d\x1e\x1f'
_LEADING_MINUS = re.compile(r"-(?<=[,\n ]-)")


def from_rows(header: str, rows: Iterable[Sequence[object]]) -> Columns:
    names, listed = header.split(), list(rows)
    return {name: [str(row[index]) for row in listed] for index, name in enumerate(names)}


def _field(text: str) -> str:
    text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def _is_plain(text: str, commas: int, line_ends: int) -> bool:
    """Whether no field of this joined text can need quoting or a guard."""
    if not text.isascii() or any(char in text for char in _SUSPECT) or text.startswith("-"):
        return False
    return text.count(",") == commas and text.count("\n") == line_ends and not _LEADING_MINUS.search(text)


def _fields(column: list[str]) -> list[str]:
    if _is_plain("\n".join(column), 0, len(column) - 1):
        return column
    return list(map({text: _field(text) for text in set(column)}.__getitem__, column))


def rows_text(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Joins first, and escapes only if the result shows a need: several times faster than the csv module."""
    text = "\n".join([",".join(header), *map(",".join, rows), ""])
    if _is_plain(text, (len(header) - 1) * (len(rows) + 1), len(rows) + 1):
        return text
    escaped = zip(*(_fields(list(column)) for column in zip(*rows, strict=True)), strict=True)
    return "\n".join([",".join(header), *map(",".join, escaped), ""])


def csv_text(columns: Columns) -> str:
    return rows_text(list(columns), list(zip(*columns.values(), strict=True)))
