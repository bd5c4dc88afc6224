"""Tables as columns of text, and as CSV in which no spreadsheet finds a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Columns = dict[str, list[str]]
"""A table's cells, by the heading of each column."""

# Where the list separator is a semicolon, a spreadsheet starts a new cell at one, quoted or not.
_FORMULA_START = re.compile(r"""((?:^|[;\t\r\n])[\s"]*)(?=[=+@-])""")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_SUSPECT_CHARACTERS = '";=+@\t\r\x0b\x0c\x1c\x1d\x1e\x1f'
_CHARACTERS_AT_ONCE = 65_536


def from_rows(header: str, rows: Iterable[Sequence[object]]) -> Columns:
    """Make columns from rows whose cells follow the order of the words in `header`."""
    listed = list(rows)
    return {name: [str(row[index]) for row in listed] for index, name in enumerate(header.split())}


def from_records(records: Iterable[Mapping[str, object]]) -> Columns:
    """Make columns from one or more rows that all have the same headings."""
    listed = list(records)
    return {name: [str(record[name]) for record in listed] for name in listed[0]}


def csv_text(columns: Columns) -> str:
    """Write columns as CSV. Joining first, and escaping only where needed, is several times faster than `csv`."""
    header = list(columns)
    text = _joined_lines(header, zip(*columns.values(), strict=True))
    if _is_plain_table(text, len(header), len(columns[header[0]])):
        return text
    return _joined_lines(header, zip(*map(escaped_column, columns.values()), strict=True))


def rows_text(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Write rows as CSV, in the same way."""
    text = _joined_lines(header, rows)
    if _is_plain_table(text, len(header), len(rows)):
        return text
    escaped_columns = [escaped_column(list(column)) for column in zip(*rows, strict=True)]
    return _joined_lines(header, zip(*escaped_columns, strict=True))


def _joined_lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([",".join(header), *map(",".join, rows), ""])


def _is_plain_table(text: str, columns: int, rows: int) -> bool:
    lines = rows + 1
    return _is_plain(text, commas=(columns - 1) * lines, line_ends=lines)


def _is_plain(text: str, commas: int, line_ends: int) -> bool:
    """Tell whether no cell of this joined text needs escaping, given how many separators the joining put in."""
    if not text.isascii() or text.startswith("-"):
        return False
    # Each stretch stays in the processor's cache while it is searched again and again.
    for start in range(0, len(text), _CHARACTERS_AT_ONCE):
        stretch = text[start : start + _CHARACTERS_AT_ONCE + 1]
        if any(character in stretch for character in _SUSPECT_CHARACTERS):
            return False
        codes = np.frombuffer(stretch.encode(), np.uint8)
        is_comma = codes == ord(",")
        is_line_end = codes == ord("\n")
        may_precede_formula = is_comma | is_line_end | (codes == ord(" "))
        if (may_precede_formula[:-1] & (codes[1:] == ord("-"))).any():
            return False
        # The stretch's last character is the next one's first.
        commas -= int(np.count_nonzero(is_comma[:_CHARACTERS_AT_ONCE]))
        line_ends -= int(np.count_nonzero(is_line_end[:_CHARACTERS_AT_ONCE]))
    return commas == 0 and line_ends == 0


def escaped_column(column: list[str]) -> list[str]:
    """Escape each of these cells."""
    if _is_plain("\n".join(column), commas=0, line_ends=len(column) - 1):
        return column
    escaped = {text: escaped_cell(text) for text in set(column)}
    return [escaped[text] for text in column]


def escaped_cell(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula, and quote the cell if need be."""
    text = _FORMULA_START.sub(r"\1'", text)
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text
