"""The first page, for whoever approves the money: cost, power, the worst failure, and what is not included."""

from __future__ import annotations

from collections.abc import Sequence

from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.enums import BomNetwork, NetworkName, PriceBasis, SideNetwork
from fabricdesign.model import Design, Severity
from fabricdesign.model.phases import PhaseStatus
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignDetails, DesignReviewResult
from fabricdesign.report.failures import job_loss_text, worst_cut_off_text, worst_failure, worst_failure_text
from fabricdesign.report.findings import FindingResult
from fabricdesign.report.html.costs import price_basis_text
from fabricdesign.report.html.headline import Tile
from fabricdesign.report.phases import PhaseResult, ShownCosts, present_phase, shown_alone, shown_costs, summed_costs
from fabricdesign.report.power import PowerResult, mwh_text, tariff_text
from fabricdesign.units import counted
from fabricdesign.units.totals import (
    amount_text,
    kw_text,
    number_text,
    rounded_estimate,
    shown_amount,
    total_text,
    unpriced_text,
)

_MOST_PHASE_ROWS = 5
_MOST_FINDINGS = 3
_NETWORK_HEADINGS: dict[BomNetwork, str] = {
    NetworkName.GPU: "GPU fabric",
    NetworkName.FRONTEND: "Front end",
    NetworkName.MANAGEMENT: "Management",
    SideNetwork.FABRIC_MANAGER: "Fabric manager",
}
_PRICE_TAGS = {PriceBasis.ESTIMATE: "estimate", PriceBasis.MIXED: "part estimate", PriceBasis.PRICE_LIST: ""}


@dataclass(frozen=True, kw_only=True)
class PhaseRow:
    """A row of the table of phases."""

    label: str
    costs: list[str]
    """Each network's cost, then that of the spares, and their total."""
    cluster: list[str]
    """The GPUs, racks, power and energy at the end of the phase. The row of totals has none."""
    css_class: str = ""


@dataclass(frozen=True, kw_only=True)
class FirstPage:
    """What the first page shows below the verdict."""

    tiles: list[Tile]
    currency: str
    network_names: list[str]
    phases: list[PhaseRow]
    all_phases: list[PhaseRow]
    """Every phase by itself, where the first page has no room for that; otherwise it is empty."""
    price_basis: str
    has_baseline: bool
    has_later_phases: bool
    tariff: str
    pue: float
    failure: str
    job_loss: str
    cut_off: str
    findings: list[FindingResult]
    """The first errors and warnings."""
    more_findings: int
    doubted_parts: list[str]
    """What may no longer be sold, where that is too unsure for a finding."""
    not_included: list[str]


def first_page(result: DesignReviewResult) -> FirstPage:
    details = result.details
    currency = details.totals.currency
    phases = details.phases
    serious = [finding for finding in result.findings if finding.severity is not Severity.NOTE]
    is_folded = len(phases) > _MOST_PHASE_ROWS
    return FirstPage(
        tiles=[
            _cost_tile(details),
            _power_tile(details.power),
            _energy_tile(details.power, currency),
            _worst_failure_tile(result),
        ],
        currency=currency,
        network_names=[_NETWORK_HEADINGS[name] for name in phases[0].networks],
        phases=_phase_rows(phases, currency, _MOST_PHASE_ROWS),
        all_phases=_phase_rows(phases, currency, len(phases)) if is_folded else [],
        price_basis=price_basis_text(result.overview.design.spec.prices, _basis_of_all(phases)),
        has_baseline=phases[0].status == PhaseStatus.STANDING,
        has_later_phases=phases[-1].status == PhaseStatus.LATER,
        tariff=tariff_text(details.power, currency),
        pue=details.power.pue,
        failure=worst_failure_text(result.failures, result.bisection.bounds.upper),
        job_loss=job_loss_text(result.overview.design.spec.fabric.planes),
        cut_off=worst_cut_off_text(details.network_failures),
        findings=serious[:_MOST_FINDINGS],
        more_findings=len(result.findings) - len(serious[:_MOST_FINDINGS]),
        doubted_parts=_doubted_parts(result.overview.design),
        not_included=[exclusion.text for exclusion in details.not_included],
    )


def _doubted_parts(design: Design) -> list[str]:
    return [part.id for part in design.bought_parts() if part.status == "end of life" and "status" in part.unconfirmed]


def _basis_of_all(phases: Sequence[PhaseResult]) -> PriceBasis:
    bases = {phase.prices for phase in phases if phase.cost_with_spares}
    if len(bases) > 1:
        return PriceBasis.MIXED
    return bases.pop() if bases else PriceBasis.PRICE_LIST


def _phase_rows(phases: Sequence[PhaseResult], currency: str, most_rows: int) -> list[PhaseRow]:
    """Give each phase a row, with those that don't fit together in the last, and then total any growth."""
    shown = shown_costs(phases)
    has_baseline = phases[0].status == PhaseStatus.STANDING
    labels = {PhaseStatus.STANDING: "What stands", PhaseStatus.NOW: "To buy" if has_baseline else "Today"}
    rows = []
    for index in range(min(most_rows, len(phases))):
        end = len(phases) if index == most_rows - 1 else index + 1
        phase = phases[end - 1]
        label = labels.get(phase.status) or f"To {phase.gpus:,} GPUs"
        if end > index + 1:
            label += f" ({end - index} phases)"
        rows.append(
            PhaseRow(
                label=label,
                costs=_cost_cells(summed_costs(shown[index:end]), currency),
                cluster=_cluster_cells(phase, currency),
                css_class="now" if phase.status == PhaseStatus.NOW else "",
            )
        )
    if phases[-1].status == PhaseStatus.LATER:
        whole = _cost_cells(summed_costs(shown), currency)
        rows.append(PhaseRow(label="All phases", costs=whole, cluster=[], css_class="total"))
    return rows


def _cost_cells(costs: ShownCosts, currency: str) -> list[str]:
    *parts, total = (
        _figure_and_unit(amount, currency)[0] for amount in (*costs.networks.values(), costs.spares, costs.total)
    )
    return [*parts, f"about {total}" if costs.has_estimates else total]


def _cluster_cells(phase: PhaseResult, currency: str) -> list[str]:
    energy_cost, _ = _figure_and_unit(rounded_estimate(phase.yearly_energy_cost), currency)
    return [f"{phase.gpus:,}", f"{phase.racks:,}", kw_text(phase.it_kw), energy_cost]


def _figure_and_unit(amount: float, currency: str) -> tuple[str, str]:
    """Split an amount into a figure and its unit. A dollar sign is part of the figure; a currency's code is not."""
    if currency == "USD":
        return amount_text(amount, currency), ""
    return f"{amount:,.0f}", currency


def _cost_tile(details: DesignDetails) -> Tile:
    currency = details.totals.currency
    now = present_phase(details.phases)
    costs = shown_alone(now)
    detail = f"including {amount_text(costs.spares, currency)} of spares"
    label = "Network cost"
    if details.phases[0].status == PhaseStatus.STANDING:
        label = "Network parts to buy"
    else:
        per_gpu = shown_amount(now.cost_with_spares / now.gpus, estimated=costs.has_estimates)
        detail += f"; {amount_text(per_gpu, currency)} a GPU"
    if details.phases[-1].status == PhaseStatus.LATER:
        label += " today"
    if details.totals.unpriced_lines:
        detail += f"; without {unpriced_text(details.totals.unpriced_lines)}"
    value, unit = _figure_and_unit(costs.total, currency)
    return Tile(
        label=label,
        value=value,
        is_rounded=costs.has_estimates,
        unit=unit,
        detail=detail,
        section="cost",
        tag=_PRICE_TAGS[now.prices],
    )


def _power_tile(power: PowerResult) -> Tile:
    return Tile(
        label="Network power",
        value=number_text(rounded_estimate(power.network_kw)),
        is_rounded=True,
        unit="kW",
        detail=f"{kw_text(power.it_kw)} with the servers, and {kw_text(power.facility_kw)} with cooling",
        section="floor",
        tag="estimate",
    )


def _energy_tile(power: PowerResult, currency: str) -> Tile:
    value, unit = _figure_and_unit(rounded_estimate(power.network_yearly_energy_cost), currency)
    facility_cost = total_text(power.yearly_energy_cost, currency, estimated=True)
    return Tile(
        label="Network energy",
        value=value,
        is_rounded=True,
        unit=f"{unit} a year".strip(),
        detail=(
            f"{mwh_text(power.network_yearly_energy_kwh)} with cooling; "
            f"with the servers, {mwh_text(power.yearly_energy_kwh)} for {facility_cost}"
        ),
        section="figures",
        tag="estimate",
    )


def _worst_failure_tile(result: DesignReviewResult) -> Tile:
    worst = worst_failure(result.failures)
    if worst is None:
        return Tile(label="Worst failure", value="n/a", detail="no link is left to fail", section="failures")
    servers = len(result.overview.design.fabric.gpu_servers)
    return Tile(
        label="Worst failure",
        value=f"{worst.servers_affected:,}",
        unit=f"of {counted(servers, 'server')} affected",
        detail=f"by one {failure_kind_text(worst.kind)} of the GPU network, such as {worst.servers_example}",
        section="failures",
    )
