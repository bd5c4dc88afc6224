"""The review of running configs, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from fabricdesign.checks.subject import names_text
from fabricdesign.existing.configs.result import ConfigReviewResult, ConfigsSummary
from fabricdesign.existing.text import discovered_figures
from fabricdesign.output.terminal import Printer
from fabricdesign.report.failures import FAILURE_HEADER, failure_rows
from fabricdesign.report.result import FigureRow
from fabricdesign.report.terminal import print_verdict
from fabricdesign.units import counted

_COMMANDS_SHOWN = 12
_DIALECT_TITLES = {
    "eos": "EOS",
    "nxos": "NX-OS",
    "junos": "Junos",
    "junos-set": "Junos",
    "nvue": "Cumulus Linux",
    "nvue-set": "Cumulus Linux",
    "sonic": "SONiC",
    "frr": "FRR",
}


def print_config_review(result: ConfigReviewResult, verbose: bool = False) -> None:
    """Print the review. If `verbose`, also print every line of each fix, the worst failures, and what was not read."""
    out = Printer()
    print_verdict(out, result.review)
    out.labeled(config_figures(result))
    if verbose and result.failures:
        out.line()
        out.rows(failure_rows(result.failures), header=FAILURE_HEADER)
    if result.findings:
        out.line()
        findings = (entry.finding for entry in result.findings)
        out.findings(findings, with_places=True, most_commands=None if verbose else _COMMANDS_SHOWN)
    if verbose:
        _print_what_was_read(out, result.configs)


def config_figures(result: ConfigReviewResult) -> Iterator[FigureRow]:
    """List the figures as labeled lines of text, for the terminal and Markdown alike."""
    configs = result.configs
    systems = Counter(_DIALECT_TITLES[switch.dialect] for switch in configs.switches)
    by_system = ", ".join(f"{count:,} {title}" for title, count in systems.items())
    yield "Configs", f"{counted(len(configs.switches), 'switch', 'switches')}: {by_system}"
    if configs.other_files:
        yield "No config in", names_text(configs.other_files)
    for line in configs.roce:
        yield "RoCE", line
    by_basis = ", ".join(f"{count:,} from {basis}" for basis, count in configs.links.items())
    yield "Links compared", by_basis or "none: the files show no link between two of these switches"
    if result.fabric:
        left_out = {"Cluster"} if not result.fabric.overview.size.servers else set()
        if len(result.fabric.overview.networks) == 1:
            left_out.add("GPU fabric")
        for label, text in discovered_figures(result.fabric):
            if label not in left_out:
                yield "Fabric" if label == "GPU fabric" and not result.fabric.overview.size.servers else label, text
    elif configs.links:
        yield "Bisection", "not worked out, since the links show no two leaves under spines"


def _print_what_was_read(out: Printer, configs: ConfigsSummary) -> None:
    out.line()
    rows = [
        (switch.name, switch.role or "", switch.dialect, f"{switch.lines_skipped:,}", ", ".join(switch.files))
        for switch in configs.switches
    ]
    out.rows(rows, header=("Switch", "Role", "Dialect", "Lines on other things", "Files"))
    unread = [(line.place, Text(line.keywords, "dim")) for switch in configs.switches for line in switch.not_understood]
    if unread:
        out.line("\nNot understood", "bold")
        out.rows(unread)
