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

import numpy as np

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.texts import joined_lines, merged_pieces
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
    columns: Mapping[str, list[str] | CodedTexts]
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


def _cell_xmls(texts: Iterable[str], style: Style, shared_strings: dict[str, int]) -> list[str]:
    """Render a cell for each text, adding each new one to the workbook's shared strings."""
    if style in (Style.NUMBER, Style.MONEY):
        return [f'<c s="{style:d}"><v>{text}</v></c>' if text else "<c/>" for text in texts]
    opening = f'<c s="{style:d}" t="s"><v>'
    numbered = [(shared_strings.setdefault(text, len(shared_strings)), text) for text in texts]
    return [f"{opening}{number}</v></c>" if text else "<c/>" for number, text in numbered]


def _in_order_of_use(column: list[str] | CodedTexts) -> CodedTexts:
    """Code a column by just the values that it uses, in the order of its rows."""
    if isinstance(column, list):
        return CodedTexts.of(np.array(column, object))
    first_rows, value_of_row = distinct_rows(column.index)
    order = np.argsort(first_rows)
    return CodedTexts(column[first_rows[order]].texts(), np.argsort(order)[value_of_row])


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
        coded = _in_order_of_use(column)
        texts = coded.values.tolist()
        longest_text = max(map(len, texts), default=0)
        style = sheet.styles.get(heading, Style.TEXT)
        if longest_text > _WIDEST_COLUMN:
            style = Style.WRAPPED
            wrapped_columns.append(coded.tolist())
        cell_columns.append(CodedTexts.picked(_cell_xmls(texts, style, shared_strings), coded.index))
        widths.append(_column_width(heading, longest_text, style))

    header_cells = "".join(_cell_xmls(sheet.columns, Style.HEADER, shared_strings))
    last_row = 1 + len(cell_columns[0])
    heights = _row_heights(wrapped_columns)
    openings = np.array([f'<row r="{number}"{heights.get(number, "")}>' for number in range(2, last_row + 1)], object)
    rows = joined_lines(openings, *merged_pieces(cell_columns), "</row>", head=f'<row r="1">{header_cells}</row>')
    last_column = chr(ord("A") + len(widths) - 1)
    return _render("sheet", widths=widths, area=f"A1:{last_column}{last_row}", filtered=sheet.filtered, rows=rows)
