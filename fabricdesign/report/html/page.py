"""Gathers the sections' views and fills the templates."""

from __future__ import annotations

from fabricdesign.checks import Review
from fabricdesign.report import summary
from fabricdesign.report.data import Data
from fabricdesign.report.html.costs import costs
from fabricdesign.report.html.elevations import elevations
from fabricdesign.report.html.failures import failures
from fabricdesign.report.html.floor_plan import floor_plan
from fabricdesign.report.html.headline import tiles
from fabricdesign.report.html.lengths import lengths
from fabricdesign.report.html.load_balancing import balancing
from fabricdesign.report.html.topology import topology
from fabricdesign.resources import template_environment


def report_html(review: Review, data: Data) -> str:
    design = review.design
    outcome, _, found = summary.verdict(review).partition(": ")
    return (
        template_environment()
        .get_template("report/report.html.j2")
        .render(
            name=design.name,
            passed=review.passed,
            outcome=outcome,
            found=found,
            cluster=summary.cluster_text(design.gpu_network.sizing),
            failed=data["failed"] and summary.failed_text(data),
            tiles=tiles(design, data),
            findings=review.findings,
            topologies=[topology(network) for network in design.networks.values()],
            reasons=data["size"]["reasons"],
            plan=floor_plan(design, data),
            elevations=elevations(design, data),
            lengths=lengths(design),
            costs=costs(design, data),
            balancing=balancing(review),
            rail_local=review.delivered and review.delivered.load_balancer.rail_local,
            failures=failures(data),
            figures=summary.figures(review, data),
            assumed=summary.assumed_text(data["assumed"]),
        )
    )
