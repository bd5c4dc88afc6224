"""The bill of materials, and where its money and power go."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.enums import PriceBasis
from fabricdesign.model import Bom, Design
from fabricdesign.prices.prices import Prices
from fabricdesign.report.html.palette import NETWORK_NAMES
from fabricdesign.report.totals import CostTotals

_KIND_LABELS = {"switch": "Switches", "module": "Transceivers", "cable": "Cables", "accessory": "Accessories"}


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
    has_mixed_prices: bool


def cost_breakdown(design: Design, totals: CostTotals) -> CostBreakdown:
    bom_by_network = {NETWORK_NAMES[name]: design.bom.of_network(name) for name in design.networks}
    shares = []
    for network, bom in bom_by_network.items():
        for kind, kind_label in _KIND_LABELS.items():
            lines = bom.of_kind(kind)
            if lines:
                label = f"{network}: {kind_label.lower()}" if len(bom_by_network) > 1 else kind_label
                shares.append(_share(label, lines, totals))
    return CostBreakdown(
        shares=shares,
        total=_share("Total", design.bom, totals),
        bom_by_network=bom_by_network,
        currency=totals.currency,
        price_basis=_price_basis_text(design.spec.prices, totals.prices),
        has_mixed_prices=totals.prices == PriceBasis.MIXED,
    )


def _share(label: str, lines: Bom, totals: CostTotals) -> CostShare:
    # Amounts are first rounded as the JSON's are, so that the page and the JSON agree.
    return CostShare(
        label=label,
        percent=round(100 * lines.cost / totals.cost, 1) if totals.cost else 0,
        cost=totals.money(round(lines.cost, 2)),
        spares=totals.money(round(lines.spares_cost, 2)),
        power=f"{round(lines.power_w / 1000, 3):,.1f} kW",
        has_estimates=bool(lines.estimated),
    )


def _price_basis_text(prices: Prices, basis: PriceBasis) -> str:
    if basis == PriceBasis.ESTIMATE:
        return f"Prices are {_estimates_text(prices)}."
    from_list = f"Prices are from your list, in {prices.currency}."
    if basis == PriceBasis.PRICE_LIST:
        return from_list
    return f"{from_list} Those marked as estimates are {_estimates_text(prices)}."


def _estimates_text(prices: Prices) -> str:
    """Say what our estimates are, and how they were converted from US dollars."""
    if prices.currency == "USD":
        conversion = ""
    elif prices.per_usd:
        conversion = f" at {prices.per_usd:g} {prices.currency} each"
    else:
        conversion = f" counted at par with {prices.currency}"
    return f"round planning estimates in US dollars{conversion}, not quotes"
