"""The bill of materials, and where its money and power go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fabricdesign.model import BomLine, Design
from fabricdesign.report.costs import money
from fabricdesign.report.data import Data
from fabricdesign.report.html.palette import NETWORK_NAMES

_KINDS = {"switch": "Switches", "module": "Modules", "cable": "Cables", "accessory": "Accessories"}


@dataclass(frozen=True)
class Share:
    label: str
    percent: float
    cost: str
    spares: str
    kw: str
    estimate: bool


@dataclass(frozen=True)
class Costs:
    shares: list[Share]
    total: Share
    networks: list[tuple[str, list[BomLine]]]
    currency: str
    basis: str
    mixed: bool


def costs(design: Design, data: Data) -> Costs:
    by_network = {name: [line for line in design.bom if line.network == name] for name in design.networks}
    shares = [
        _share(f"{NETWORK_NAMES[name]}: {label.lower()}" if len(by_network) > 1 else label, own, data)
        for name, lines in by_network.items()
        for kind, label in _KINDS.items()
        if (own := [line for line in lines if line.kind == kind])
    ]
    return Costs(
        shares,
        _share("Total", design.bom, data),
        [(NETWORK_NAMES[name], lines) for name, lines in by_network.items()],
        data["totals"]["currency"],
        _basis_text(design, data),
        data["totals"]["prices"] == "mixed",
    )


def _share(label: str, lines: Sequence[BomLine], data: Data) -> Share:
    cost, whole = sum(line.cost for line in lines), data["totals"]["cost"]
    return Share(
        label,
        round(100 * cost / whole, 1) if whole else 0,
        money(round(cost, 2), data),
        money(round(sum(line.spares_cost for line in lines), 2), data),
        f"{round(sum(line.power_w for line in lines) / 1000, 3):,.1f} kW",
        any(line.price_basis == "estimate" for line in lines),
    )


def _basis_text(design: Design, data: Data) -> str:
    prices = design.spec.prices
    rate = (
        f"at {prices.per_usd:g} {prices.currency} each" if prices.per_usd else f"counted at par with {prices.currency}"
    )
    estimates = f"round planning estimates in US dollars{'' if prices.currency == 'USD' else f' {rate}'}, not quotes"
    yours = f"Prices are from your list, in {prices.currency}"
    return {
        "estimate": f"Prices are {estimates}.",
        "price list": f"{yours}.",
        "mixed": f"{yours}. Those marked as estimates are {estimates}.",
    }[data["totals"]["prices"]]
