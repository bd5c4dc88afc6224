"""Writes an xlsx file (ECMA-376) of plain tables, whose cells are text or numbers and never formulas.

The libraries spend microseconds on every cell, which is seconds for 8,192 GPUs. Here each distinct value of a column
is rendered once.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from html import escape

from fabricdesign.output.csv_text import Columns
from fabricdesign.resources import template_environment
from fabricdesign.units import ceil_div

_WIDEST = 70
_LINE_POINTS = 15
_MOST_LINES = 27
_PARTS = {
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
    """Positions in the template's `cellXfs`."""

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
    """By column. The others are text."""
    filtered: bool = True


def _cells(column: list[str], style: Style, strings: dict[str, int]) -> list[str]:
    distinct = dict.fromkeys(column)
    if style in (Style.NUMBER, Style.MONEY):
        cells = {text: f'<c s="{style:d}"><v>{text}</v></c>' for text in distinct}
    else:
        start = f'<c s="{style:d}" t="s"><v>'
        cells = {text: f"{start}{strings.setdefault(text, len(strings))}</v></c>" for text in distinct}
    return list(map((cells | {"": "<c/>"}).__getitem__, column))


def _sheet_xml(sheet: Worksheet, strings: dict[str, int]) -> str:
    cells, widths = [], []
    lines: dict[int, int] = {}
    for name, column in sheet.columns.items():
        longest, style = max(map(len, column), default=0), sheet.styles.get(name, Style.TEXT)
        if longest > _WIDEST:
            style = Style.WRAPPED
            for number, text in enumerate(column, 2):
                lines[number] = min(max(lines.get(number, 1), ceil_div(len(text), _WIDEST)), _MOST_LINES)
        cells.append(_cells(column, style, strings))
        # Room for the filter's button, and for thousands separators.
        widths.append(max(len(name) + 4, min(longest, _WIDEST) + (7 if style is Style.MONEY else 3)))
    rows = [_cells(list(sheet.columns), Style.HEADER, strings), *zip(*cells, strict=True)]
    # LibreOffice does not fit a row to its wrapped text on opening.
    heights = {number: f' ht="{count * _LINE_POINTS}" customHeight="1"' for number, count in lines.items()}
    return _render(
        "sheet",
        widths=widths,
        area=f"A1:{chr(ord('A') + len(widths) - 1)}{len(rows)}",
        filtered=sheet.filtered,
        rows="".join(f'<row r="{n}"{heights.get(n, "")}>{"".join(row)}</row>' for n, row in enumerate(rows, 1)),
    )


def _render(template: str, **values: object) -> str:
    return template_environment().get_template(f"xlsx/{template}.xml.j2").render(values)


def xlsx_bytes(sheets: Sequence[Worksheet]) -> bytes:
    """A sheet may have up to 26 columns."""
    strings: dict[str, int] = {}
    pages = {f"xl/worksheets/sheet{n}.xml": _sheet_xml(sheet, strings) for n, sheet in enumerate(sheets, 1)}
    texts = [_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False)) for text in strings]
    names = [escape(sheet.name) for sheet in sheets]
    parts = {path: _render(template, sheets=names, strings=texts) for path, template in _PARTS.items()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, text in (parts | pages).items():
            # Undated, and not compressed, since zlib and zlib-ng give different bytes.
            entry = zipfile.ZipInfo(path)
            entry.create_system = 0
            archive.writestr(entry, text)
    return file.getvalue()
