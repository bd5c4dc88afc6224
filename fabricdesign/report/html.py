"""`report.html`: the review as one page that needs no other file."""

from __future__ import annotations

from fabricdesign.checks import Review
from fabricdesign.report import summary
from fabricdesign.report.data import Data
from fabricdesign.resources import template_environment


def report_html(review: Review, data: Data) -> str:
    return (
        template_environment()
        .get_template("report/report.html.j2")
        .render(
            review=review,
            verdict=summary.verdict(review),
            figures=summary.figures(review, data),
            reasons=data["size"]["reasons"],
            assumed=summary.assumed_text(data["assumed"]),
        )
    )
