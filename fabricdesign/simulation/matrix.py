"""The user's own traffic: a list of pairs, or a square table, in CSV or xlsx."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fabricdesign.analysis.paths import gpu_named
from fabricdesign.errors import BadValueError, InputError, Problem
from fabricdesign.files.amounts import column_mark, read_number
from fabricdesign.files.sheets import Cell, read_sheets
from fabricdesign.files.tables import TableLayout, is_total, read_table, under, words
from fabricdesign.model import Fabric
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.gpus import Gpus
from fabricdesign.simulation.traffic import Pairs

_HEADINGS = {
    "source": r"(source|src|from|sender)( gpu| rank)?",
    "destination": r"(destination|dst|dest|to|receiver|target)( gpu| rank)?",
    "gbps": r"((rate|demand|bandwidth) )?(gbps|gb s|gbit s)|rate|demand|bandwidth",
}
_GBPS = re.compile(r" ?(G|Gbps|gbps|Gb/s|Gbit/s)$")
_EXPONENT = re.compile(r"\d([.,]\d+)?[eE][+-]?\d{1,2}", re.ASCII)
_MOST_PROBLEMS = 50
_Entry = tuple[Cell, Cell, Cell | None]


def _role(heading: str) -> str | None:
    if re.search(r"GB(/s|ps)", heading):
        return None
    return next((role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, words(heading))), None)


_LAYOUT = TableLayout(
    _role,
    lambda roles: "source" in roles and "destination" in roles,
    "source and destination",
    "head the columns source, destination and, if you like, gbps; or give a square table with GPUs along both edges",
    "",
)


def _listed(path: Path, problems: list[Problem]) -> Iterator[_Entry]:
    table = read_table(path, _LAYOUT)
    problems += table.problems
    if "gbps" not in table.headings:
        # Numbers under another heading would pass for rates that were heeded.
        for cell in (cell for cell in table.header if not _role(cell.text)):
            if any(under(cell, row).text[:1].isdigit() for row in table.rows):
                fix = "give rates headed gbps, or remove the column for line rate"
                problems.append(cell.problem(f"'{cell.text}' is not in Gb/s, as far as its heading says", fix))
    for role, cells in table.headings.items():
        if len(cells) > 1:
            problems.append(cells[1].problem(f"a second column for {role}", "remove or rename one"))
    source, destination, rate = (table.headings.get(role, [None])[0] for role in ("source", "destination", "gbps"))
    assert source and destination
    for row in table.rows:
        if not is_total(row):
            yield under(source, row), under(destination, row), rate and under(rate, row)


def _square(path: Path) -> list[_Entry] | None:
    """Sources down the first column and the same GPUs along the first row."""
    for sheet in read_sheets(path):
        rows = [row for row in sheet.rows if sum(bool(cell.text) for cell in row) > 1 or len(row) > 2]
        for start, header in enumerate(rows[:10]):
            along, down = [cell for cell in header[1:] if cell.text], [row for row in rows[start + 1 :] if row[0].text]
            same = sorted(cell.text.lower() for cell in along) == sorted(row[0].text.lower() for row in down)
            if len(along) > 1 and same and not any(cell.text for row in down for cell in row[along[-1].column :]):
                cells = ((row, to) for row in down for to in along if to.column <= len(row))
                return [(row[0], to, under(to, row)) for row, to in cells if under(to, row).text not in ("", "-")]
    return None


def _gbps(cell: Cell, mark: str | None) -> float:
    if cell.number is None and _EXPONENT.fullmatch(cell.text):  # As numpy saves every number.
        return float(cell.text.replace(",", "."))
    try:
        gbps = cell.number if cell.number is not None else read_number(_GBPS.sub("", cell.text), mark, "")
    except BadValueError as error:
        fix = "write Gb/s as a plain number, like 250 or 12.5"
        raise InputError.at((), error.message if cell.text else "the rate is missing", fix) from None
    if gbps < 0:
        raise InputError.at((), f"{cell.text} is negative", "write the rate in Gb/s")
    return gbps


def read_matrix(path: Path, fabric: Fabric, gpus: Gpus) -> Pairs:
    """Rows for the same pair add up. With no rates, each row wants line rate."""
    problems: list[Problem] = []
    entries = _square(path) or list(_listed(path, problems))
    mark = column_mark(_GBPS.sub("", rate.text) for _, _, rate in entries if rate and rate.number is None)
    known: dict[str, int] = {}
    rows = []
    for entry in entries:
        values: list[float] = []
        for column, cell in enumerate(entry):
            try:
                if cell and column < 2 and cell.text not in known:
                    server, rail = gpu_named(fabric, cell.text)
                    known[cell.text] = int(np.searchsorted(gpus.server, server)) + rail
                values.append(gpus.line_gbps if not cell else known[cell.text] if column < 2 else _gbps(cell, mark))
            except InputError as error:
                problems += [(cell or entry[0]).problem(own.message, own.fix) for own in error.problems]
        if len(values) == len(entry) and values[2]:
            if gpus.tenant[int(values[0])] != gpus.tenant[int(values[1])]:
                message = f"{entry[0].text} and {entry[1].text} belong to different tenants"
                problems.append(entry[1].problem(message, "keep each pair within a tenant"))
            rows.append(values)
    if problems:
        raise InputError(*list(dict.fromkeys(problems))[:_MOST_PROBLEMS])
    source, destination, gbps = np.reshape(rows, (-1, 3)).T
    first, pair = distinct_rows(source, destination)
    pairs = Pairs(source[first].astype(int), destination[first].astype(int), np.bincount(pair, gbps).astype(float))
    if not len(pairs := pairs.on_network(gpus)):
        raise InputError.at((), "has no traffic between scale-up domains", "list GPUs of different servers", str(path))
    return pairs
