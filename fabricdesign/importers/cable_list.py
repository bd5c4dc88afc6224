"""Finds the table of a cable list: its delimiter or sheet, and its headings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from fabricdesign.errors import InputError
from fabricdesign.files.sheets import Sheet, delimiters, split_rows, tidy
from fabricdesign.importers.cable_columns import FIELDS, find_columns, has_data, under_groups
from fabricdesign.importers.cable_rows import Header, Row, read_rows
from fabricdesign.importers.file_links import Reading, UnknownFormatError, problem_at
from fabricdesign.importers.options import ImportOptions

_MAX_TITLE_ROWS = 100
_MAX_COLUMNS = 200
_HEAD_CHARACTERS = 200_000


def read_delimited(text: str, file: str, options: ImportOptions) -> Reading:
    text, marks = delimiters(text)
    heads = {mark: _head(split_rows(text[:_HEAD_CHARACTERS], mark, file)) for mark in marks}
    headers = {mark: header for mark, head in heads.items() if (header := _header(head, options))}
    if not headers:
        raise _no_header([row for head in heads.values() for row in head], file, options)
    mark = max(headers, key=lambda mark: len(headers[mark].columns))
    _check(headers[mark], file)
    return read_rows(split_rows(text, mark, file), headers[mark], file, options, mark)


def read_workbook(sheets: list[Sheet], file: str, options: ImportOptions) -> list[Reading]:
    names = {sheet.name.strip().casefold(): sheet for sheet in sheets}
    for name in options.sheets:
        if name.strip().casefold() not in names:
            fix = f"set --sheet to one of: {', '.join(sheet.name for sheet in sheets)}"
            raise InputError.at((), f"has no sheet '{name}'", fix, file)
    chosen = [names[name.strip().casefold()] for name in dict.fromkeys(options.sheets)]
    found = [(sheet, header) for sheet in chosen or sheets if (header := _header(_head(_rows(sheet)), options))]
    if not found or len(found) < len(chosen):
        lacking = [sheet for sheet in chosen or sheets if all(sheet is not other for other, _ in found)]
        raise _no_header([row for sheet in lacking for row in _head(_rows(sheet))], file, options)
    if not chosen:
        found = [(sheet, header) for sheet, header in found if not sheet.hidden] or found
    if not chosen and len(found) > 1:
        message = f"several sheets list cables: {', '.join(sheet.name for sheet, _ in found)}"
        raise InputError.at((), message, "give --sheet NAME for each one to read", file)
    readings = []
    for sheet, header in found:
        _check(header, sheet.rows[0][0].file)
        readings.append(read_rows(_rows(sheet), header, sheet.rows[0][0].file, options))
    for sheet in () if chosen else sheets:
        if sheet.rows and sheet is not found[0][0]:
            why = "is hidden" if sheet.hidden else "has no headings of a cable list"
            readings[0].note(1, f"left out: the sheet '{sheet.name}' {why}", "if it lists cables, give --sheet")
    return readings


def _rows(sheet: Sheet) -> Iterator[Row]:
    return ((row[0].line, [cell.text for cell in row]) for row in sheet.rows)


def _head(rows: Iterable[Row]) -> list[Row]:
    head = []
    with suppress(InputError):  # A broken row is reported once the delimiter is known.
        for line, cells in islice((row for row in rows if any(row[1])), _MAX_TITLE_ROWS):
            head.append((line, [tidy(cell) for cell in cells[:_MAX_COLUMNS]]))
    return head


def _header(head: list[Row], options: ImportOptions) -> Header | None:
    for index, (line, cells) in enumerate(head):
        columns = find_columns(cells, options.columns)
        if index + 1 < len(head):
            below_line, below = head[index + 1]
            joined = under_groups(cells, below)
            takes_sides = any(text and text != both for text, both in zip(below, joined, strict=True))
            if takes_sides and not has_data(below) and (grouped := find_columns(joined, options.columns)):
                return Header(below_line, joined, grouped, below)
        if columns:
            return Header(line, cells, columns, cells)
    return None


def _check(header: Header, file: str) -> None:
    problems = []
    for field, indexes in header.columns.items():
        if len(indexes) > 1 and field in FIELDS:
            fitting = " and ".join(f"'{header.headings[index]}' (column {index + 1})" for index in indexes)
            fix = f"give --column {field}=HEADING, or its number"
            problems.append(problem_at(file, header.line, f"{fitting} could each be {field}", fix, indexes[1] + 1))
    if problems:
        raise InputError(*problems)


def _no_header(rows: list[Row], file: str, options: ImportOptions) -> InputError:
    line, cells = max(rows, key=lambda row: sum(map(bool, row[1])), default=(1, []))
    seen = ", ".join(f"'{cell:.40}'" for cell in cells[:20] if cell) or "nothing"
    wanted = "".join(f", and '{heading}'" for heading in options.columns.values() if heading)
    message = f"is no dump that we know, and no row has headings for a cable's two ends{wanted}; this one has {seen}"
    fix = "head the columns a_device, a_port, b_device and b_port, or give --column a_device=HEADING and so on"
    return UnknownFormatError(problem_at(file, line, message, fix))
