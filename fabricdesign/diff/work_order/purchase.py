"""The parts to buy, as the work order's page and its CSV file list them."""

from __future__ import annotations

from fabricdesign.diff.result import PartsLine, PartsList
from fabricdesign.output.csv_text import rows_text

_HEADER = (
    "kind",
    "part",
    "length_m",
    "part_number",
    "description",
    "note",
    "quantity",
    "spares",
    "unit_price",
    "total_with_spares",
    "currency",
    "price_basis",
)


def purchase_text(parts: PartsList) -> str:
    return rows_text(_HEADER, [_row(line, parts.currency) for line in parts.lines])


def _row(line: PartsLine, currency: str) -> tuple[str, ...]:
    return (
        line.kind,
        line.part,
        f"{line.length_m:g}" if line.length_m else "",
        line.part_number,
        line.description,
        line.note,
        str(line.quantity),
        str(line.spares),
        f"{line.unit_price:.2f}",
        f"{line.unit_price * (line.quantity + line.spares):.2f}",
        currency,
        line.price_basis,
    )
