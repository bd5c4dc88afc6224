"""What the bundle's workbook holds. Its rows are those of the CSV files, with all networks together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from fabricdesign.bundle import tables
from fabricdesign.checks import Review
from fabricdesign.enums import PriceBasis
from fabricdesign.model import Design, Network
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.output.csv_pieces import CodedColumns
from fabricdesign.output.csv_text import Columns, from_rows
from fabricdesign.output.xlsx import Style, Worksheet, xlsx_bytes
from fabricdesign.report.not_included import exclusions
from fabricdesign.report.result import verdict_text
from fabricdesign.report.totals import CostTotals, prices_text

MOST_LINKS = 50_000
"""Beyond this many links, the sheets with a row for each link only point to the CSV files."""

_NUMERIC_COLUMNS = (
    *("length_m", "route_m", "quantity", "spares", "a_cage", "a_cage_port", "b_cage", "b_cage_port"),
    *("hall", "row", "position", "units_used", "units", "kw", "limit_kw"),
    *("asn", "rack_unit", "pod", "speed_gbps", "mtu"),
    *("cables", "dacs", "a_panel_port", "b_panel_port", "ports", "ports_used", "legs", "legs_used"),
)
_NUMBER_STYLES = dict.fromkeys(_NUMERIC_COLUMNS, Style.NUMBER)
_BOM_COLUMNS = (
    *("network", "kind", "part", "part_number", "length_m", "description", "quantity", "spares"),
    *("unit_price", "cost", "spares_cost", "currency", "price_basis", "note"),
)
_PRICE_BASIS_LABELS = {
    PriceBasis.ESTIMATE: "estimate",
    PriceBasis.MIXED: "partly estimate",
    PriceBasis.PRICE_LIST: "price list",
}


def workbook_bytes(review: Review) -> bytes:
    """Make `workbook.xlsx`."""
    design = review.design
    networks = list(design.networks.values())
    sheets = [
        _totals_sheet(review),
        _bom_sheet(design),
        _cables_sheet(design),
        Worksheet("Racks", tables.rack_columns(design), _NUMBER_STYLES),
        _joined_sheet("Devices", networks, lambda network: _coded(tables.device_columns(design, network))),
        _addresses_sheet(design),
    ]
    if design.panels:
        # A panel's rack unit may be a word.
        styles = {name: style for name, style in _NUMBER_STYLES.items() if name != "rack_unit"}
        sheets.append(Worksheet("Panels", tables.panel_columns(design), styles))
    if design.trunks:
        sheets.append(Worksheet("Trunks", tables.trunk_columns(design), _NUMBER_STYLES))
    return xlsx_bytes(sheets)


def _totals_sheet(review: Review) -> Worksheet:
    totals = CostTotals.of(review.design)
    amounts = {
        "Capital cost, without spares": totals.cost,
        "Cost per GPU": totals.cost_per_gpu,
        "Spares": totals.spares_cost,
        "Capital cost, with spares": totals.cost + totals.spares_cost,
    }
    notes = {
        "Design": f"{review.name}, {review.design.gpus:,} GPUs",
        "Review": verdict_text(review),
        "Prices": prices_text(totals),
        "Not included": "; ".join(exclusion.text for exclusion in exclusions(review.design)),
    }
    basis = _PRICE_BASIS_LABELS[totals.prices]
    amount_rows = [(item, f"{amount:.2f}", totals.currency, basis, "") for item, amount in amounts.items()]
    note_rows = [(item, "", "", "", note) for item, note in notes.items()]
    columns = from_rows("item amount currency price_basis note", amount_rows + note_rows)
    return Worksheet("Totals", columns, {"amount": Style.MONEY}, filtered=False)


def _bom_sheet(design: Design) -> Worksheet:
    """Make the sheet for `bom.csv`, with each line's cost added and its unit price unrounded."""
    money_columns = {
        "unit_price": [repr(float(line.unit_price)) for line in design.bom],
        "cost": [f"{line.cost:.2f}" for line in design.bom],
        "spares_cost": [f"{line.spares_cost:.2f}" for line in design.bom],
    }
    available = tables.bom_columns(design) | money_columns
    columns = {name: available[name] for name in _BOM_COLUMNS}
    return Worksheet("BOM", columns, _NUMBER_STYLES | dict.fromkeys(money_columns, Style.MONEY))


def _cables_sheet(design: Design) -> Worksheet:
    networks = list(design.networks.values())
    if _link_count(design) > MOST_LINKS:
        return _pointer_sheet("Cables", design, [tables.file_name(network, "cables") for network in networks])
    return _joined_sheet("Cables", networks, lambda network: tables.cable_columns(network, design.floor))


def _addresses_sheet(design: Design) -> Worksheet:
    routed = [network for network in design.networks.values() if network.routing]
    if not routed:
        return _note_sheet("Addresses", ["InfiniBand links have no addresses here: the subnet manager assigns them."])
    if _link_count(design) > MOST_LINKS:
        return _pointer_sheet("Addresses", design, [tables.file_name(network, "links") for network in routed])
    return _joined_sheet("Addresses", routed, tables.link_columns)


def _coded(columns: Columns) -> CodedColumns:
    return {heading: CodedTexts.of(np.array(column, object)) for heading, column in columns.items()}


def _joined_sheet(name: str, networks: Sequence[Network], table_of: Callable[[Network], CodedColumns]) -> Worksheet:
    """Put the same table of several networks on one sheet, with a first column that names each row's network."""
    parts_by_heading: dict[str, list[CodedTexts]] = defaultdict(list)
    for network in networks:
        table = table_of(network)
        row_count = len(next(iter(table.values())))
        network_column = CodedTexts.picked([network.name.value], np.zeros(row_count, np.int64))
        for heading, column in {"network": network_column, **table}.items():
            parts_by_heading[heading].append(column)
    columns = {heading: CodedTexts.concatenated(parts) for heading, parts in parts_by_heading.items()}
    return Worksheet(name, columns, _NUMBER_STYLES)


def _pointer_sheet(name: str, design: Design, files: Sequence[str]) -> Worksheet:
    """Make a sheet that sends the reader to the CSV files, in place of one that would be too long."""
    reason = f"{_link_count(design):,} links are too many for this sheet. See these files, beside this workbook:"
    return _note_sheet(name, [reason, *files])


def _note_sheet(name: str, lines: list[str]) -> Worksheet:
    return Worksheet(name, {"note": lines}, filtered=False)


def _link_count(design: Design) -> int:
    return sum(len(network.fabric.links) for network in design.networks.values())
