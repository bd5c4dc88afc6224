"""Gathers a view for each section of the page, and fills the templates in `templates/report/`.

In a large design the drawings are folded, and the first page joins the phases after the fourth. Link lengths, costs,
failures, the bill of materials and the assumptions are always whole.
"""

from __future__ import annotations

from fabricdesign.analysis.failures import failure_kind_text, gpus_cut_off
from fabricdesign.records import dataclass
from fabricdesign.report.bisection import capacity_text
from fabricdesign.report.change import NETWORK_NOUNS
from fabricdesign.report.design_result import DesignReviewResult
from fabricdesign.report.failures import failed_text, network_failure_rows, percent_left
from fabricdesign.report.figures import assumed_by_section, design_figures
from fabricdesign.report.html.costs import cost_breakdown
from fabricdesign.report.html.elevations import rack_elevations
from fabricdesign.report.html.explorer import explorer_json
from fabricdesign.report.html.failed_parts import failed_parts
from fabricdesign.report.html.first_page import first_page
from fabricdesign.report.html.floor_plan import floor_plan
from fabricdesign.report.html.headline import headline_tiles
from fabricdesign.report.html.lengths import length_chart
from fabricdesign.report.html.load_balancing import load_balancing_rows
from fabricdesign.report.html.topology import topology_drawing
from fabricdesign.report.result import finding_counts_text
from fabricdesign.report.size import cluster_text
from fabricdesign.resources import template_environment


@dataclass(frozen=True, kw_only=True)
class FailureRow:
    """A row of the table of worst single failures."""

    kind: str
    example: str
    parts: int
    servers_affected: int
    gpus_cut_off: int
    bisection: str
    percent_left: float
    """The share of the intact bisection that is proven to be left."""
    paths: int


def report_html(result: DesignReviewResult) -> str:
    design = result.overview.design
    size = result.overview.size
    details = result.details
    simulation = details.simulation
    # Failed parts are drawn where they stand, so that the drawings stay as they were but for the marks.
    intact = design.intact or design
    topologies = [topology_drawing(network) for network in intact.networks.values()]
    marks = failed_parts(design, topologies)
    template = template_environment().get_template("report/report.html.j2")
    return template.render(
        name=result.name,
        verdict=result.verdict,
        finding_counts=finding_counts_text(result.review),
        cluster=cluster_text(size),
        failed=failed_text(result.failed, gpus_cut_off(design.fabric)) if result.failed else None,
        summary=first_page(result),
        tiles=headline_tiles(result),
        findings=result.findings,
        change=result.overview.change,
        network_nouns=NETWORK_NOUNS,
        topologies=topologies,
        failed_parts=marks,
        explorer_json=explorer_json(design, topologies, marks, details.power.rack_kw),
        reasons=size.reasons,
        plan=floor_plan(intact, details.power.rack_kw),
        elevations=rack_elevations(intact, details.power.rack_kw),
        lengths=length_chart(intact),
        costs=cost_breakdown(intact, details.totals),
        load_balancing=load_balancing_rows(design, simulation, result.review.context.routes) if simulation else [],
        rail_local=simulation is not None and simulation.load_balancer.rail_local,
        failures=_failure_rows(result),
        network_failures=network_failure_rows(details.network_failures),
        figures=design_figures(result),
        assumed=assumed_by_section(result),
    )


def _failure_rows(result: DesignReviewResult) -> list[FailureRow]:
    intact_gbps = result.bisection.bounds.upper
    return [
        FailureRow(
            kind=failure_kind_text(failure.kind),
            example=failure.examples_text,
            parts=failure.parts,
            servers_affected=failure.servers_affected,
            gpus_cut_off=failure.gpus_cut_off,
            bisection=capacity_text(failure.bisection),
            percent_left=percent_left(failure.bisection.lower, intact_gbps),
            paths=failure.paths,
        )
        for failure in result.failures
    ]
