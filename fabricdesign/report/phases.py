"""What each phase of a cluster costs and draws, network by network, as a result and in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.compiler.phase_bills import phase_bill
from fabricdesign.enums import BomNetwork, PriceBasis
from fabricdesign.model import Design
from fabricdesign.model.phases import BillTotals, PhaseBill, PhaseStatus
from fabricdesign.records import dataclass
from fabricdesign.report.change import NETWORK_NOUNS
from fabricdesign.report.power import PowerResult
from fabricdesign.report.result import FigureRow
from fabricdesign.units.totals import amount_text, rounded_parts, shown_amount

_NOTHING = BillTotals(cost=0, spares_cost=0, estimated_parts=0, listed_parts=0)


@dataclass(frozen=True, kw_only=True)
class NetworkCost:
    """What one phase adds to one network's bill of materials."""

    cost: float
    """What the installed parts cost, spares apart."""
    spares_cost: float
    """What their spares cost."""


@dataclass(frozen=True, kw_only=True)
class PhaseResult:
    """One step in buying the cluster. Its costs are what it adds; its size and power are the cluster's at its end."""

    status: PhaseStatus
    """`standing` for what is kept of a baseline, at this design's prices; `now`; or `later`, towards `grow_to`."""
    gpus: int
    """The GPUs in service."""
    racks: int
    """The racks in use."""
    prices: PriceBasis
    """Whether this phase's prices are estimates, come from the price list, or are a mix of both."""
    networks: dict[BomNetwork, NetworkCost]
    """The cost in each network."""
    cost: float
    """What the installed parts cost, spares apart."""
    spares_cost: float
    """What the spares cost."""
    cost_with_spares: float
    """Both together. Summed over the phases up to this one, it is the bill of materials at this size."""
    network_kw: float
    """What the switches, transceivers and cables draw."""
    it_kw: float
    """What all racks draw, servers included."""
    yearly_energy_cost: float
    """What the facility's energy costs in a year at full load."""

    @property
    def has_estimates(self) -> bool:
        return self.prices != PriceBasis.PRICE_LIST


def phase_results(design: Design, power: PowerResult) -> tuple[PhaseResult, ...]:
    """List the phases in order. A design with neither a baseline nor growth has one."""
    phases = []
    earlier = dict.fromkeys(design.bom.networks, _NOTHING)
    for bill in design.phases or (phase_bill(design),):
        phases.append(_phase_result(bill, earlier, power))
        earlier = bill.networks
    return tuple(phases)


def _phase_result(bill: PhaseBill, earlier: dict[BomNetwork, BillTotals], power: PowerResult) -> PhaseResult:
    networks = {}
    estimated_parts = 0
    listed_parts = 0
    for name, totals in bill.networks.items():
        before = earlier.get(name, _NOTHING)
        networks[name] = NetworkCost(
            cost=round(totals.cost - before.cost, 2), spares_cost=round(totals.spares_cost - before.spares_cost, 2)
        )
        estimated_parts += totals.estimated_parts - before.estimated_parts
        listed_parts += totals.listed_parts - before.listed_parts

    prices = PriceBasis.PRICE_LIST
    if estimated_parts:
        prices = PriceBasis.MIXED if listed_parts else PriceBasis.ESTIMATE
    cost = sum(network.cost for network in networks.values())
    spares_cost = sum(network.spares_cost for network in networks.values())
    return PhaseResult(
        status=bill.status,
        gpus=bill.gpus,
        racks=bill.racks,
        prices=prices,
        networks=networks,
        cost=round(cost, 2),
        spares_cost=round(spares_cost, 2),
        cost_with_spares=round(cost + spares_cost, 2),
        network_kw=round(bill.network_w / 1000, 3),
        it_kw=round(bill.it_w / 1000, 3),
        yearly_energy_cost=round(power.yearly_cost(bill.it_w / 1000), 2),
    )


@dataclass(frozen=True, kw_only=True)
class ShownCosts:
    """The amounts of a phase, or of several together, rounded for people so that they still add up."""

    networks: dict[BomNetwork, float]
    spares: float
    has_estimates: bool

    @property
    def installed(self) -> float:
        return sum(self.networks.values())

    @property
    def total(self) -> float:
        return self.installed + self.spares

    def about(self, amount: float, currency: str) -> str:
        """Write one of these amounts, after the word `about` if it rests on estimates."""
        text = amount_text(amount, currency)
        return f"about {text}" if self.has_estimates else text


def present_phase(phases: Sequence[PhaseResult]) -> PhaseResult:
    return next(phase for phase in phases if phase.status == PhaseStatus.NOW)


def shown_costs(phases: Sequence[PhaseResult]) -> list[ShownCosts]:
    """Round each phase. Later ones are rounded together, so that their sum has no more figures than one of them."""
    estimated_later = [phase for phase in phases if phase.status == PhaseStatus.LATER and phase.has_estimates]
    later_total = sum(phase.cost_with_spares for phase in estimated_later)
    shown_later_total = shown_amount(later_total, estimated=True, beside=present_phase(phases).cost)
    later_amounts = iter(
        rounded_parts([cost for phase in estimated_later for cost in _amounts(phase)], shown_later_total)
    )

    shown = []
    for phase in phases:
        if phase in estimated_later:
            networks = {name: next(later_amounts) for name in phase.networks}
            shown.append(ShownCosts(networks=networks, spares=next(later_amounts), has_estimates=True))
        else:
            shown.append(shown_alone(phase))
    return shown


def _amounts(phase: PhaseResult) -> list[float]:
    return [*(network.cost for network in phase.networks.values()), phase.spares_cost]


def shown_alone(phase: PhaseResult) -> ShownCosts:
    """Round a phase's parts and spares just as any other total of the same purchase is rounded."""
    estimated = phase.has_estimates
    installed = shown_amount(phase.cost, estimated=estimated)
    parts = rounded_parts([network.cost for network in phase.networks.values()], installed, estimated=estimated)
    return ShownCosts(
        networks=dict(zip(phase.networks, parts, strict=True)),
        spares=shown_amount(phase.spares_cost, estimated=estimated, beside=phase.cost),
        has_estimates=estimated,
    )


def summed_costs(shown: Sequence[ShownCosts]) -> ShownCosts:
    """Add phases up as a reader would, from the amounts that are shown."""
    return ShownCosts(
        networks={name: sum(costs.networks[name] for costs in shown) for name in shown[0].networks},
        spares=sum(costs.spares for costs in shown),
        has_estimates=any(costs.has_estimates for costs in shown),
    )


def phase_rows(phases: Sequence[PhaseResult], currency: str) -> Iterator[FigureRow]:
    """Say what is bought now in each network, and what each later phase adds. These follow the whole design's cost."""
    now = shown_alone(present_phase(phases))
    if phases[0].status == PhaseStatus.STANDING:
        purchase = f"{now.about(now.installed, currency)}, plus {amount_text(now.spares, currency)} of spares"
        yield "To buy", f"{purchase}; the other parts stand" if now.total else "nothing"
    if len(now.networks) > 1 and now.installed:
        parts = [f"{NETWORK_NOUNS[name]} {amount_text(cost, currency)}" for name, cost in now.networks.items()]
        yield "Of which", ", ".join(parts)

    if phases[-1].status != PhaseStatus.LATER:
        return
    shown = shown_costs(phases)
    for phase, costs in zip(phases, shown, strict=True):
        if phase.status == PhaseStatus.LATER:
            yield "Later", f"to {phase.gpus:,} GPUs: adds {costs.about(costs.total, currency)} with spares"
    whole = summed_costs(shown)
    yield "All phases", f"{whole.about(whole.total, currency)} with spares, at today's prices"
