"""Writes an xlsx file (ECMA-376) of plain tables, whose cells are text or numbers and never formulas.

The libraries spend microseconds on every cell, which is seconds for 8,192 GPUs. Here each distinct value of a column
is rendered once.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from enum import IntEnum
from html import escape
from itertools import chain

from fabricdesign.output.csv_text import Columns
from fabricdesign.records import dataclass
from fabricdesign.resources import template_environment
from fabricdesign.units import ceil_div

_WIDEST_COLUMN = 70
"""In characters. Longer text is wrapped."""
_FILTER_BUTTON_WIDTH = 4
_CELL_MARGIN = 3
_MONEY_MARGIN = 7
"""This leaves room for thousands separators."""
_LINE_POINTS = 15
_MOST_LINES = 27
_TEMPLATE_BY_PATH = {
    "[Content_Types].xml": "content_types",
    "_rels/.rels": "package_rels",
    "xl/workbook.xml": "workbook",
    "xl/_rels/workbook.xml.rels": "workbook_rels",
    "xl/styles.xml": "styles",
    "xl/sharedStrings.xml": "strings",
}
# What XML can't hold, and text that would read as the escape for it.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Style(IntEnum):
    """A cell's format, as its position in the `cellXfs` of the styles template."""

    NUMBER = 1
    MONEY = 2
    TEXT = 3
    WRAPPED = 4
    HEADER = 5


@dataclass(frozen=True)
class Worksheet:
    name: str
    columns: Columns
    styles: Mapping[str, Style] = field(default_factory=dict)
    """The style of each column that is not plain text."""
    filtered: bool = True
    """Whether the headings have filter buttons."""


def xlsx_bytes(sheets: Sequence[Worksheet]) -> bytes:
    """Write a workbook. A sheet may have up to 26 columns."""
    shared_strings: dict[str, int] = {}
    sheet_parts = {
        f"xl/worksheets/sheet{number}.xml": _sheet_xml(sheet, shared_strings) for number, sheet in enumerate(sheets, 1)
    }
    strings = _xml_texts(list(shared_strings))
    sheet_names = [escape(sheet.name) for sheet in sheets]
    parts = {
        path: _render(template, sheets=sheet_names, strings=strings) for path, template in _TEMPLATE_BY_PATH.items()
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, text in (parts | sheet_parts).items():
            # Entries are undated, and not compressed, since zlib and zlib-ng give different bytes.
            entry = zipfile.ZipInfo(path)
            entry.create_system = 0
            archive.writestr(entry, text)
    return file.getvalue()


def _render(template: str, **values: object) -> str:
    return template_environment().get_template(f"xlsx/{template}.xml.j2").render(values)


def _xml_texts(texts: list[str]) -> list[str]:
    """Escape texts for XML. Most workbooks need none of it, which one look at all of them together shows."""
    together = " ".join(texts)
    if together.isprintable() and not any(special in together for special in ("&", "<", ">", "_x")):
        return texts
    return [_xml_text(text) for text in texts]


def _xml_text(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))


def _cell_xml_by_text(distinct: Iterable[str], style: Style, shared_strings: dict[str, int]) -> dict[str, str]:
    """Render a cell for each of a column's texts, adding each new one to the workbook's shared strings."""
    if style in (Style.NUMBER, Style.MONEY):
        xml_by_text = {text: f'<c s="{style:d}"><v>{text}</v></c>' for text in distinct}
    else:
        opening = f'<c s="{style:d}" t="s"><v>'
        xml_by_text = {
            text: f"{opening}{shared_strings.setdefault(text, len(shared_strings))}</v></c>" for text in distinct
        }
    xml_by_text[""] = "<c/>"
    return xml_by_text


def _column_width(heading: str, longest_text: int, style: Style) -> int:
    margin = _MONEY_MARGIN if style is Style.MONEY else _CELL_MARGIN
    return max(len(heading) + _FILTER_BUTTON_WIDTH, min(longest_text, _WIDEST_COLUMN) + margin)


def _row_heights(wrapped_columns: list[list[str]]) -> dict[int, str]:
    """Give each row, by number, the attributes that fit it to its wrapped text. LibreOffice does not on opening."""
    attributes = {}
    for number, texts in enumerate(zip(*wrapped_columns, strict=True), start=2):
        lines = ceil_div(max(map(len, texts)), _WIDEST_COLUMN)
        points = min(max(1, lines), _MOST_LINES) * _LINE_POINTS
        attributes[number] = f' ht="{points}" customHeight="1"'
    return attributes


def _sheet_xml(sheet: Worksheet, shared_strings: dict[str, int]) -> str:
    cell_columns = []
    widths = []
    wrapped_columns = []
    for heading, column in sheet.columns.items():
        distinct = dict.fromkeys(column)
        longest_text = max(map(len, distinct), default=0)
        style = sheet.styles.get(heading, Style.TEXT)
        if longest_text > _WIDEST_COLUMN:
            style = Style.WRAPPED
            wrapped_columns.append(column)
        cell_columns.append(map(_cell_xml_by_text(distinct, style, shared_strings).__getitem__, column))
        widths.append(_column_width(heading, longest_text, style))
    header_xml = _cell_xml_by_text(sheet.columns, Style.HEADER, shared_strings)
    rows = chain([[header_xml[heading] for heading in sheet.columns]], zip(*cell_columns, strict=True))
    heights = _row_heights(wrapped_columns)
    rows_xml = [
        f'<row r="{number}"{heights.get(number, "")}>{"".join(row)}</row>' for number, row in enumerate(rows, 1)
    ]
    last_column = chr(ord("A") + len(widths) - 1)
    return _render(
        "sheet", widths=widths, area=f"A1:{last_column}{len(rows_xml)}", filtered=sheet.filtered, rows="".join(rows_xml)
    )
