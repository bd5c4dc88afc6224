"""One of a bundle's CSV tables as columns, whose cells can be parsed in bulk and blamed one by one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Self, TypeVar

import numpy as np

from fabricdesign.compiler.stored.folder import RESTORE_FIX, BundleFolder, sha256
from fabricdesign.errors import MAX_PROBLEMS, BadValueError, InputError, Position, Problem, suggest
from fabricdesign.files.cells import tidy
from fabricdesign.files.sheets import RawRow, plain_text, possible_delimiters, split_rows
from fabricdesign.files.tables import long_row_text
from fabricdesign.model import Ints
from fabricdesign.records import dataclass
from fabricdesign.units import some
from fabricdesign.units.numbers import read_number

_Value = TypeVar("_Value")
_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}(?:/(?:3[012]|[12]?\d))?", re.ASCII)
_ROUNDED_NUMBER = re.compile(r"[\d.,]+e\+?\d+", re.IGNORECASE)
_LARGEST_COUNT = 2**32 - 1
_NAMES_SHOWN = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredTable:
    """The cells of a table by their headings, and the line of each row."""

    name: str
    file: str
    columns: Mapping[str, Sequence[str]]
    lines: Sequence[int]
    is_edited: bool
    has_users_columns: bool
    """Whether the user has added cells of their own, which a build would not write again."""
    sha256: str
    """The hash of the file as it was read."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, heading: str) -> Sequence[str]:
        return self.columns[heading]

    def problem(self, row: int, heading: str, message: str, fix: str) -> Problem:
        """Blame one cell. Its column is counted in cells, as a spreadsheet does."""
        position = Position(self.lines[row], list(self.columns).index(heading) + 1)
        return Problem((heading,), message, fix, file=self.file, position=position)

    def parsed(self, heading: str, parse: Callable[[str], _Value]) -> list[_Value]:
        """Parse a column, each distinct text once. A text that is refused is reported where it first stands."""
        texts = self.columns[heading]
        value_by_text = {}
        problems = []
        for text in dict.fromkeys(texts):
            try:
                value_by_text[text] = parse(text)
            except BadValueError as error:
                problems.append(self.problem(texts.index(text), heading, error.message, error.fix))
                if len(problems) > MAX_PROBLEMS:
                    break
        refuse(problems)
        return [value_by_text[text] for text in texts]

    def numbers(self, heading: str, parse: Callable[[str], int]) -> Ints:
        return np.array(self.parsed(heading, parse), np.int64)

    def addresses(self, heading: str) -> tuple[Ints, Ints]:
        """Read a column of IPv4 addresses, and their prefix lengths. Each is 0 where it is not written."""
        self.parsed(heading, _check_address)
        # Addresses all differ, so numpy converts them together, as five numbers each.
        whole = [text if "/" in text else f"{text or '0.0.0.0'}/0" for text in self.columns[heading]]
        numbers = np.fromstring(".".join(whole).replace("/", "."), np.int64, sep=".").reshape(-1, 5)
        return numbers[:, :4] @ 256 ** np.arange(3, -1, -1), numbers[:, 4]

    def reordered(self, rows: Sequence[int]) -> Self:
        columns = {heading: [texts[row] for row in rows] for heading, texts in self.columns.items()}
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def rows_by_name(self, heading: str) -> dict[str, int]:
        """Index the rows by a column of names, which must all differ, in more than their case."""
        row_by_lower_case: dict[str, int] = {}
        problems = []
        for row, name in enumerate(self.columns[heading]):
            first_row = row_by_lower_case.setdefault(name.lower(), row)
            if first_row != row:
                message = f"{name} is on line {self.lines[first_row]} too"
                problems.append(self.problem(row, heading, message, "keep one of the two rows"))
        refuse(problems)
        return {name: row for row, name in enumerate(self.columns[heading])}


def refuse(problems: Iterable[Problem]) -> None:
    """Raise the first of these problems together, if there are any."""
    if found := list(islice(problems, MAX_PROBLEMS + 1)):
        raise InputError(*found)


def read_stored_table(bundle: BundleFolder, name: str, needed: Sequence[str], derived: Sequence[str]) -> StoredTable:
    """Read a table that must have the `needed` headings. One that was edited may come from any spreadsheet.

    The `derived` columns only repeat what follows from other cells.
    """
    file = str(bundle.path / name)
    content = bundle.read(name)
    is_edited = not bundle.is_as_built(name, content)
    if is_edited:
        rows = _edited_rows(content, file)
        lines = [line for line, _ in rows]
        cells = [text for _, texts in rows for text in texts]
    else:
        # No cell that `build` writes here needs quotes, and one list of all cells is quicker than one for each row.
        cells = ",".join(content.decode().splitlines()).split(",")
        lines = list(range(1, content.count(b"\n") + 1))
    if len(lines) < 2:
        raise InputError.at((), "has no rows", RESTORE_FIX, file)
    header_line = lines[0]
    header = cells[: len(cells) // len(lines)]
    if missing := [heading for heading in needed if heading not in header]:
        message = f"the header lacks {some(missing, _NAMES_SHOWN)}"
        fix = "keep the headings that `build` wrote, in the first row"
        raise InputError(Problem((), message, fix, file=file, position=Position(header_line, 1)))
    columns: dict[str, Sequence[str]] = {}
    for number in range(1, len(header) + 1):
        texts = cells[number - 1 :: len(header)]
        if texts[0] in columns:
            message = f"two columns are headed {texts[0]}"
            raise InputError(
                Problem((), message, "keep one of the two", file=file, position=Position(header_line, number))
            )
        columns[texts[0] or f"column {number}"] = _tidied(texts[1:]) if is_edited else texts[1:]
    others = [texts for heading, texts in columns.items() if heading not in (*needed, *derived)]
    return StoredTable(
        name=name,
        file=file,
        columns=columns,
        lines=lines[1:],
        is_edited=is_edited,
        has_users_columns=any(map(any, others)),
        sha256=sha256(content),
    )


def _edited_rows(content: bytes, file: str) -> list[RawRow]:
    """Split a table into rows as wide as its header, and leave out the blank ones."""
    text, delimiters = possible_delimiters(plain_text(content, file))
    delimiter = max(delimiters, key=text.lstrip().partition("\n")[0].count)
    rows = [(line, cells) for line, cells in split_rows(text, delimiter, file) if "".join(cells).strip()]
    if not rows:
        return rows
    header_line, header = rows[0]
    header[:] = [tidy(heading).lower() for heading in header]
    width = len(header)
    for line, cells in rows:
        if "".join(cells[width:]).strip():
            fix = f"put quotes around a cell that holds {delimiter!r}, or give every column a heading"
            message = long_row_text(len(cells), header_line, width)
            raise InputError(Problem((), message, fix, file=file, position=Position(line, width + 1)))
        # Some spreadsheets leave out the blank cells at the end of a row.
        cells[width:] = []
        cells.extend([""] * (width - len(cells)))
    return rows


def _tidied(texts: Sequence[str]) -> list[str]:
    tidy_by_text = {text: tidy(text) for text in dict.fromkeys(texts)}
    return [tidy_by_text[text] for text in texts]


def parse_whole_number(text: str) -> int:
    """Read a whole number from 1."""
    if _ROUNDED_NUMBER.fullmatch(text):
        message = f"'{text}' was rounded by a spreadsheet"
        raise BadValueError(message, "restore the column, and format it as text before saving")
    if not (text.isascii() and text.isdigit() and len(text) <= len(str(_LARGEST_COUNT))):
        raise BadValueError(f"'{text}' is not a whole number", "write it in digits, as `build` does")
    if not 1 <= int(text) <= _LARGEST_COUNT:
        raise BadValueError(f"{text} is out of range", f"write a number from 1 to {_LARGEST_COUNT}")
    return int(text)


def parse_optional_number(text: str) -> int:
    """Read a whole number from 1, or give 0 for an empty cell."""
    return parse_whole_number(text) if text else 0


def parse_amount(text: str) -> float:
    """Read a number of meters or kilowatts, with a decimal point or a decimal comma."""
    return read_number(text, "," if "," in text else ".")


def _check_address(text: str) -> None:
    if text and not _ADDRESS.fullmatch(text):
        fix = "write it like the others in its column, and keep the column as text in a spreadsheet"
        raise BadValueError(f"'{text}' is not an IPv4 address", fix)


def lookup(known: Mapping[str, _Value], place: str, fix: str) -> Callable[[str], _Value]:
    """Make the parser of a column whose cells name something that must be in `place`."""

    def parse(text: str) -> _Value:
        if text not in known:
            raise BadValueError(f"'{text}' is not in {place}", suggest(text, known, fix))
        return known[text]

    return parse
