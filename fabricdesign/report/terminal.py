"""What commands print. Text is never read as markup."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from fabricdesign.model import Sizing
from fabricdesign.output.terminal import Printer
from fabricdesign.report import summary
from fabricdesign.report.data import Data
from fabricdesign.units import counted

if TYPE_CHECKING:
    from fabricdesign.checks import Review

_NEXT_HOPS_SHOWN = 16


def print_size(sizing: Sizing, data: Data) -> None:
    out = Printer()
    out.labeled(
        [
            ("Cluster", summary.cluster_text(sizing)),
            ("Switches", summary.switches_text(sizing)),
            ("Links", summary.links_text(sizing)),
            *summary.other_sizes(sizing, data),
        ]
    )
    out.line()
    out.labeled((f"{count.capitalize()}: {data[count]:,}", reason) for count, reason in data["reasons"].items())
    out.line()
    out.rows(
        (
            [
                tier["role"],
                tier["model"],
                *(f"{tier[key]:,}" for key in ("downlinks", "uplinks", "free_cages", "free_ports_total")),
            ]
            for tier in data["switches"]
        ),
        header=("Fullest", "Model", "Ports down", "Ports up", "Free cages", "Free ports in the tier"),
    )
    for notice in data["notices"]:
        out.line(f"\n  note: {notice}")


def print_review(review: Review, data: Data, verbose: bool = False) -> None:
    out, color = Printer(), "bold green" if review.passed else "bold red"
    out.line(Text.assemble((f"{review.design.name}  ", "bold"), (summary.verdict(review), color)))
    out.line()
    out.labeled(summary.figures(review, data) if verbose else summary.brief_figures(review, data))
    if verbose:
        out.line()
        out.rows(summary.failure_rows(data), header=summary.FAILURE_HEADER)
    if review.findings:
        out.line()
        out.findings(review.findings)
    assumed = summary.assumed_text(data["assumed"])
    single = [f"{key} {text}" for key, text in assumed.items() if key in data["assumed"]]
    sections = {key: text for key, text in assumed.items() if key not in data["assumed"]}
    more = [f"{len(data['assumed']) - len(single)} more keys, which --verbose lists"] * bool(sections and not verbose)
    if assumed:
        out.line("\nAssumed", "bold")
        out.rows([[Text(", ".join(single + more), "dim")]] if single + more else [])
        out.rows([Text(key, "dim"), Text(text, "dim")] for key, text in sections.items() if verbose)


def print_paths(data: Data) -> None:
    out, ends = Printer(), f"{data['source']} to {data['destination']}"
    if not data["paths"]:
        why = " They are in different planes or rail networks; GPUs change rails inside a server."
        out.line(f"{ends}: no path.{why * (not data['failed'])}")
    else:
        out.line(f"{ends}: {counted(data['paths'], 'path')} of {counted(data['hops'], 'hop')}", "bold")
    if data["failed"]:
        out.line(f"Failed {summary.failed_text(data)}")
    if data["same_server"]:
        out.line("The two share a server, so they would use its own scale-up links instead.")
    if not data["paths"]:
        return
    least, most = (summary.latency_text(data["latency"][key]) for key in ("least", "most"))
    latencies = [["latency", most]] if least == most else [["quickest", least], ["slowest", most]]
    out.rows([*(["such as", " > ".join(example)] for example in data["examples"]), *latencies])
    hops = data["next_hops"]
    out.line(f"\n{counted(len(hops), 'next hop')}", "bold")
    shown = hops[:_NEXT_HOPS_SHOWN] if out.console.is_terminal else hops
    out.rows(
        (
            [
                f"{h['device']}:{h['port']}",
                f"{h['neighbor']}:{h['neighbor_port']}",
                h["address"] or "",
                f"{h['paths']:,}",
            ]
            for h in shown
        ),
        header=("From", "To", "Address", "Paths"),
    )
    if len(hops) > len(shown):
        out.line(f"  and {len(hops) - len(shown)} more; --format json lists them all")
