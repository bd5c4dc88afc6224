"""What a design draws and what that costs in a year, as a result and in words."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.model import Design
from fabricdesign.report.totals import CostTotals

_ESTIMATED_USD_PER_KWH = 0.10
_HOURS_A_YEAR = 8760


@dataclass(frozen=True, kw_only=True)
class PowerResult:
    """Power and energy with the servers at their rated maximum all year, which makes these upper figures."""

    network_kw: float
    """What the switches, transceivers and cables draw."""
    it_kw: float
    """What all racks draw, servers included."""
    pue: float
    """The site's power usage effectiveness."""
    facility_kw: float
    """What the racks draw, times the PUE."""
    energy_price: float
    """The price of a kWh."""
    energy_price_estimated: bool
    """Whether that price is our estimate, because the intent gives none."""
    yearly_energy_cost: float
    """What the facility's energy costs in a year."""
    network_yearly_energy_cost: float
    """The network's part of that cost."""
    rack_kw: dict[str, float]
    """What each rack draws, by its name."""

    @classmethod
    def of(cls, design: Design) -> PowerResult:
        site = design.intent.site
        rack_kw = design.rack_power_w() / 1000
        it_kw = float(rack_kw.sum())
        network_kw = design.bom.power_w / 1000

        energy_price = site.energy_price
        if energy_price is None:
            exchange_rate = design.spec.prices.per_usd or 1
            energy_price = _ESTIMATED_USD_PER_KWH * exchange_rate

        return cls(
            network_kw=round(network_kw, 3),
            it_kw=round(it_kw, 3),
            pue=site.pue,
            facility_kw=round(it_kw * site.pue, 3),
            energy_price=energy_price,
            energy_price_estimated=site.energy_price is None,
            yearly_energy_cost=round(it_kw * site.pue * _HOURS_A_YEAR * energy_price, 2),
            network_yearly_energy_cost=round(network_kw * site.pue * _HOURS_A_YEAR * energy_price, 2),
            rack_kw={rack.name: round(kw, 3) for rack, kw in zip(design.floor.racks, rack_kw.tolist(), strict=True)},
        )


def power_text(power: PowerResult) -> str:
    return (
        f"network {power.network_kw:,.1f} kW, all racks {power.it_kw:,.0f} kW, "
        f"facility {power.facility_kw:,.0f} kW at PUE {power.pue:g}"
    )


def energy_text(power: PowerResult, totals: CostTotals) -> str:
    tariff = f"{power.energy_price:g} {totals.currency} a kWh"
    if power.energy_price_estimated:
        tariff += " (estimate)"
    return (
        f"about {totals.money(power.yearly_energy_cost)} a year at full load and {tariff}, "
        f"{totals.money(power.network_yearly_energy_cost)} of it for the network"
    )
