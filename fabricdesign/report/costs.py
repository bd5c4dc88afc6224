"""What a design costs to buy and to run, in words."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.model import Design
from fabricdesign.report.data import Data
from fabricdesign.report.totals import amount_text as amount_text
from fabricdesign.units import counted


def money(amount: float, data: Data) -> str:
    """In the currency of a review's data."""
    return amount_text(amount, data["totals"]["currency"])


def prices_text(data: Data) -> str:
    """Goes wherever a total does."""
    totals = data["totals"]
    mixed = f"{money(totals['estimated_cost'], data)} of it at estimated prices"
    return {"estimate": "estimated prices", "price list": "prices from your list", "mixed": mixed}[totals["prices"]]


def _choice_rows(design: Design, data: Data) -> Iterator[tuple[str, str]]:
    cabling, full = data["cabling"], design.gpu_network.sizing.full
    by_power = cabling["objective"] == "power"

    def amount(value: float) -> str:
        return f"{value / 1000:,.1f} kW" if by_power else money(value, data)

    found, bound = (cabling["power_w"], cabling["power_bound_w"]) if by_power else (cabling["cost"], cabling["bound"])
    proof = "proven optimal" if found == bound else f"within {cabling['gap']:.2%} of its bound, {amount(bound)},"
    scope = f"this floor plan at {full.totals()['gpus']:,} GPUs" if full else "this floor plan"
    basis = (
        "" if by_power else {"estimate": " (estimate)", "mixed": " (with estimates)"}.get(data["totals"]["prices"], "")
    )
    yield "Choice", f"{amount(found)}{basis} in {counted(cabling['part_numbers'], 'part number')}, {proof} for {scope}"
    savings = cabling["savings"]
    against = {
        "greedy": "against a greedy choice",
        "single_mode": "against all single-mode",
        "placement": "by moving switches",
    }
    # A comparison that came out even is worth showing; switches that did not move are not.
    known = {key: value for key, value in savings.items() if value is not None and (value or key != "placement")}
    if shown := [f"{amount(known[key])} {label}" for key, label in against.items() if key in known]:
        yield "Saving", ", ".join(shown) + (" at full size" if full else "") + basis


def _cost_text(data: Data) -> str:
    totals = data["totals"]
    return (
        f"{money(totals['cost'], data)}, or {money(totals['cost_per_gpu'], data)} a GPU, "
        f"plus {money(totals['spares_cost'], data)} of spares; {prices_text(data)}"
    )


def _power_rows(data: Data) -> Iterator[tuple[str, str]]:
    power = data["power"]
    tariff = (
        f"{power['energy_price']:g} {data['totals']['currency']} a kWh"
        + " (estimate)" * power["energy_price_estimated"]
    )
    yield (
        "Power",
        f"network {power['network_kw']:,.1f} kW, all racks {power['it_kw']:,.0f} kW, "
        f"facility {power['facility_kw']:,.0f} kW at PUE {power['pue']:g}",
    )
    yield (
        "Energy",
        f"about {money(power['yearly_energy_cost'], data)} a year at full load and {tariff}, "
        f"{money(power['network_yearly_energy_cost'], data)} of it for the network",
    )


def spending_rows(design: Design, data: Data) -> list[tuple[str, str]]:
    return [*_choice_rows(design, data), ("Cost", _cost_text(data)), *_power_rows(data)]
