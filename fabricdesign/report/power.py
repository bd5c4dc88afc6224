"""What a design draws and what that costs in a year, as a result and in words."""

from __future__ import annotations

from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.report.totals import CostTotals
from fabricdesign.units.totals import amount_text, kw_text, number_text, rounded_estimate, total_text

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
    yearly_energy_kwh: float
    """What the facility uses in a year."""
    network_yearly_energy_kwh: float
    """The network's part of that energy, with its cooling."""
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
        yearly_kwh = it_kw * site.pue * _HOURS_A_YEAR
        network_yearly_kwh = network_kw * site.pue * _HOURS_A_YEAR

        energy_price = site.energy_price
        if energy_price is None:
            exchange_rate = design.spec.prices.per_usd or 1
            energy_price = _ESTIMATED_USD_PER_KWH * exchange_rate

        return cls(
            network_kw=round(network_kw, 3),
            it_kw=round(it_kw, 3),
            pue=site.pue,
            facility_kw=round(it_kw * site.pue, 3),
            yearly_energy_kwh=round(yearly_kwh, 1),
            network_yearly_energy_kwh=round(network_yearly_kwh, 1),
            energy_price=energy_price,
            energy_price_estimated=site.energy_price is None,
            yearly_energy_cost=round(yearly_kwh * energy_price, 2),
            network_yearly_energy_cost=round(network_yearly_kwh * energy_price, 2),
            rack_kw={rack.name: round(kw, 3) for rack, kw in zip(design.floor.racks, rack_kw.tolist(), strict=True)},
        )

    def yearly_cost(self, it_kw: float) -> float:
        """Work out what a year of another load would cost on this site."""
        return it_kw * self.pue * _HOURS_A_YEAR * self.energy_price


def power_text(power: PowerResult) -> str:
    return (
        f"network about {kw_text(power.network_kw)}, all racks {kw_text(power.it_kw)}, "
        f"facility {kw_text(power.facility_kw)} at PUE {power.pue:g}"
    )


def tariff_text(power: PowerResult, currency: str) -> str:
    tariff = f"{power.energy_price:g} {currency} a kWh"
    if power.energy_price_estimated:
        tariff += " (estimate)"
    return tariff


def mwh_text(kwh: float) -> str:
    return f"{number_text(rounded_estimate(kwh / 1000))} MWh"


def energy_text(power: PowerResult, totals: CostTotals) -> str:
    """Say what a year's energy costs. That is an estimate at any prices, since the load is one."""
    facility = total_text(power.yearly_energy_cost, totals.currency, estimated=True)
    network = amount_text(rounded_estimate(power.network_yearly_energy_cost), totals.currency)
    return f"{facility} a year at full load and {tariff_text(power, totals.currency)}, {network} of it for the network"
