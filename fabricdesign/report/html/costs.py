"""The bill of materials, and where its money and power go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.enums import PriceBasis
from fabricdesign.model import Bom, Design
from fabricdesign.prices.prices import Prices
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import NETWORK_NAMES
from fabricdesign.report.totals import CostTotals
from fabricdesign.units.totals import (
    amount_text,
    number_text,
    rounded_estimate,
    rounded_parts,
    shown_amount,
    unpriced_text,
)

_KIND_LABELS = {
    "switch": "Switches",
    "manager": "Managers",
    "module": "Transceivers",
    "cable": "Cables",
    "trunk": "Trunks",
    "panel": "Patch panels",
    "accessory": "Accessories",
    "power-cord": "Power cords",
    "license": "Licenses",
    "support": "Support",
}


@dataclass(frozen=True, kw_only=True)
class CostShare:
    """A row of the cost breakdown, for one kind of part in one network."""

    label: str
    percent: float
    cost: str
    spares: str
    power: str
    has_estimates: bool


@dataclass(frozen=True, kw_only=True)
class CostBreakdown:
    """What the sections on cost and on the bill of materials show."""

    shares: list[CostShare]
    total: CostShare
    bom_by_network: dict[str, Bom]
    """Each network's lines, under its heading."""
    currency: str
    price_basis: str
    """A sentence on where the prices come from."""
    unpriced: str
    """How many lines no total includes, if there are any."""
    has_mixed_prices: bool


class _Amounts(NamedTuple):
    """The totals of some lines, as they are shown."""

    cost: float
    spares: float
    power_kw: float


def cost_breakdown(design: Design, totals: CostTotals) -> CostBreakdown:
    """Round the total, then the networks to add up to it, and then each network's kinds of part."""
    bom = design.bom
    estimated = totals.has_estimates
    whole = _Amounts(
        cost=shown_amount(totals.cost, estimated=estimated),
        spares=shown_amount(totals.spares_cost, estimated=estimated, beside=totals.cost),
        power_kw=rounded_estimate(totals.power_w / 1000),
    )
    bom_by_network = {NETWORK_NAMES[name]: bom.of_network(name) for name in bom.networks}
    of_networks = _shared_out(whole, list(bom_by_network.values()), estimated)
    shares = []
    for (network, network_bom), of_network in zip(bom_by_network.items(), of_networks, strict=True):
        priced = Bom((*network_bom.estimated, *network_bom.listed))
        by_kind = {label: lines for kind, label in _KIND_LABELS.items() if (lines := priced.of_kind(kind))}
        of_kinds = _shared_out(of_network, list(by_kind.values()), estimated)
        for (kind_label, lines), amounts in zip(by_kind.items(), of_kinds, strict=True):
            label = f"{network}: {kind_label.lower()}" if len(bom_by_network) > 1 else kind_label
            shares.append(_share(label, lines, amounts, totals))
    return CostBreakdown(
        shares=shares,
        total=replace(_share("Total", bom, whole, totals), cost=totals.about(totals.cost)),
        bom_by_network=bom_by_network,
        currency=totals.currency,
        price_basis=price_basis_text(design.spec.prices, totals.prices),
        unpriced=unpriced_text(totals.unpriced_lines) if totals.unpriced_lines else "",
        has_mixed_prices=totals.prices == PriceBasis.MIXED,
    )


def _shared_out(whole: _Amounts, parts: Sequence[Bom], estimated: bool) -> list[_Amounts]:
    costs = rounded_parts([part.cost for part in parts], whole.cost, estimated=estimated)
    spares = rounded_parts([part.spares_cost for part in parts], whole.spares, estimated=estimated)
    powers_kw = rounded_parts([part.power_w for part in parts], whole.power_kw)
    return [_Amounts(*amounts) for amounts in zip(costs, spares, powers_kw, strict=True)]


def _share(label: str, lines: Bom, amounts: _Amounts, totals: CostTotals) -> CostShare:
    return CostShare(
        label=label,
        percent=round(100 * lines.cost / totals.cost, 1) if totals.cost else 0,
        cost=amount_text(amounts.cost, totals.currency),
        spares=amount_text(amounts.spares, totals.currency),
        power=f"{number_text(amounts.power_kw)} kW",
        has_estimates=bool(lines.estimated),
    )


def price_basis_text(prices: Prices, basis: PriceBasis) -> str:
    """Say in a sentence or two where prices come from."""
    if basis == PriceBasis.ESTIMATE:
        return f"Prices are {_estimates_text(prices)}."
    from_list = f"Prices are from your list, in {prices.currency}."
    if basis == PriceBasis.PRICE_LIST:
        return from_list
    return f"{from_list} Parts that it lacks have {_estimates_text(prices)}."


def _estimates_text(prices: Prices) -> str:
    """Say what our estimates are, and how they were converted from US dollars."""
    if prices.currency == "USD":
        conversion = ""
    elif prices.per_usd:
        conversion = f" at {prices.per_usd:g} {prices.currency} each"
    else:
        conversion = f" counted at par with {prices.currency}"
    return f"round planning estimates in US dollars{conversion}, not quotes"
