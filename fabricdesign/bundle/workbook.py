"""What the bundle's workbook holds. Its rows are those of the CSV files, with all networks together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain

from fabricdesign.bundle import tables
from fabricdesign.checks import Review
from fabricdesign.model import Design, Network
from fabricdesign.output.csv_text import Columns, from_rows
from fabricdesign.output.xlsx import Style, Worksheet, xlsx_bytes
from fabricdesign.report import summary
from fabricdesign.report.costs import prices_text
from fabricdesign.report.data import Data

MOST_LINKS = 50_000
_NUMBERS = dict.fromkeys(
    (
        *("length_m", "route_m", "quantity", "spares", "a_cage", "a_cage_port", "b_cage", "b_cage_port"),
        *("hall", "row", "position", "units_used", "units", "kw", "limit_kw"),
        *("asn", "rack_unit", "pod", "speed_gbps", "mtu"),
    ),
    Style.NUMBER,
)


def _notice(name: str, lines: Sequence[str]) -> Worksheet:
    return Worksheet(name, {"note": list(lines)}, filtered=False)


def _totals(review: Review, data: Data) -> Worksheet:
    design, totals = review.design, data["totals"]
    prices = prices_text(data)
    basis = {"estimate": "estimate", "mixed": "partly estimate"}.get(totals["prices"], totals["prices"])
    amounts = {
        "Capital cost, without spares": totals["cost"],
        "Cost per GPU": totals["cost_per_gpu"],
        "Spares": totals["spares_cost"],
        "Capital cost, with spares": totals["cost"] + totals["spares_cost"],
    }
    rows = [(item, f"{amount:.2f}", design.spec.prices.currency, basis, "") for item, amount in amounts.items()]
    notes = {
        "Design": f"{design.name}, {design.spec.gpus:,} GPUs",
        "Review": summary.verdict(review),
        "Prices": prices,
        "Not included": "servers, NICs, racks and support",
    }
    rows += [(item, "", "", "", note) for item, note in notes.items()]
    return Worksheet("Totals", from_rows("item amount currency price_basis note", rows), {"amount": Style.MONEY}, False)


def _bom(design: Design) -> Worksheet:
    lines, listed = design.bom, tables.bom_columns(design)
    money = {
        "unit_price": [repr(float(line.unit_price)) for line in lines],
        "cost": [f"{line.cost:.2f}" for line in lines],
        "spares_cost": [f"{line.spares_cost:.2f}" for line in lines],
    }
    what = ("network", "kind", "part", "part_number", "length_m", "description", "quantity", "spares")
    columns = {name: listed[name] for name in what} | money
    columns |= {name: listed[name] for name in ("currency", "price_basis", "note")}
    return Worksheet("BOM", columns, _NUMBERS | dict.fromkeys(money, Style.MONEY))


def _of_networks(name: str, networks: Sequence[Network], table: Callable[[Network], Columns]) -> Worksheet:
    each = []
    for network in networks:
        own = table(network)
        each.append({"network": [network.name] * len(next(iter(own.values())))} | own)
    return Worksheet(name, {key: list(chain.from_iterable(own[key] for own in each)) for key in each[0]}, _NUMBERS)


def workbook_bytes(review: Review, data: Data) -> bytes:
    design = review.design
    networks = list(design.networks.values())
    links = sum(len(network.fabric.links) for network in networks)

    def per_link(name: str, file: str, own: Sequence[Network], table: Callable[[Network], Columns]) -> Worksheet:
        if not own:
            return _notice(name, ["InfiniBand links have no addresses here: the subnet manager assigns them."])
        if links > MOST_LINKS:
            reason = f"{links:,} links are too many for this sheet. See these files, beside this workbook:"
            return _notice(name, [reason, *(tables.file_name(network, file) for network in own)])
        return _of_networks(name, own, table)

    return xlsx_bytes(
        [
            _totals(review, data),
            _bom(design),
            per_link("Cables", "cables", networks, lambda network: tables.cable_columns(network, design.floor)),
            Worksheet("Racks", tables.rack_columns(design), _NUMBERS),
            _of_networks("Devices", networks, lambda network: tables.device_columns(design, network)),
            per_link("Addresses", "links", [network for network in networks if network.routing], tables.link_columns),
        ]
    )
