"""Prints a review to the terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich.text import Text

from fabricdesign.checks.fabric_review import FindingsReview
from fabricdesign.output.terminal import Printer
from fabricdesign.report.design_result import DesignDetails, DesignReviewResult
from fabricdesign.report.failures import FAILURE_HEADER, NETWORK_FAILURE_HEADER, failure_rows, network_failure_rows
from fabricdesign.report.figures import assumed_by_section, design_figures
from fabricdesign.report.result import AnyReviewResult, FigureRow, verdict_text


def print_verdict(out: Printer, review: FindingsReview) -> None:
    """Print a review's first line, and an empty one."""
    verdict_style = "bold green" if review.passed else "bold red"
    out.line(Text.assemble((f"{review.name}  ", "bold"), (verdict_text(review), verdict_style)))
    out.line()


def print_review(out: Printer, result: AnyReviewResult, figures: Iterable[FigureRow], *, failure_table: bool) -> None:
    """Print what every review shows: the verdict, the figures, the worst failures and the findings."""
    print_verdict(out, result.review)
    out.labeled(figures)
    if failure_table:
        out.line()
        out.rows(failure_rows(result.failures), header=FAILURE_HEADER)
        if isinstance(result.details, DesignDetails) and result.details.network_failures:
            out.line()
            out.rows(network_failure_rows(result.details.network_failures), header=NETWORK_FAILURE_HEADER)
    if result.findings:
        out.line()
        out.findings(entry.finding for entry in result.findings)


def print_design_review(result: DesignReviewResult, verbose: bool = False) -> None:
    """Print a design's review, which fits one screen unless it is `verbose`."""
    out = Printer()
    print_review(out, result, design_figures(result, brief=not verbose), failure_table=verbose)
    _print_assumed(out, result, verbose)


def _print_assumed(out: Printer, result: DesignReviewResult, verbose: bool) -> None:
    """Print the assumed top-level keys in one line, and the keys inside sections only if `verbose`."""
    if not result.assumed:
        return
    top_level = []
    sections = {}
    for key, text in assumed_by_section(result).items():
        if key in result.assumed:
            top_level.append(f"{key} {text}")
        else:
            sections[key] = text

    first_line = list(top_level)
    if sections and not verbose:
        first_line.append(f"{len(result.assumed) - len(top_level)} more: --verbose")

    out.line("\nAssumed", "bold")
    out.rows([[Text(", ".join(first_line), "dim")]])
    if verbose and sections:
        out.rows([Text(section, "dim"), Text(text, "dim")] for section, text in sections.items())
