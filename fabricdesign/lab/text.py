"""What `lab` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby

from rich.text import Text

from fabricdesign.lab.outcome import LabOutcome
from fabricdesign.model import SERVER, Design
from fabricdesign.output.terminal import Printer
from fabricdesign.report.data import Data
from fabricdesign.units import counted, some

_FAULTS_SHOWN = 5
_PLURALS = {"leaf": "leaves"}
_NOT_PROVEN = "The lab proves routing and isolation, not PFC, ECN or speed."


def lab_data(design: Design, outcome: LabOutcome) -> Data:
    fabric = design.fabric
    host_links, booted = int((fabric.link_tier == SERVER).sum()), set(outcome.switches)
    others = [name for name in design.networks if name != "gpu"]
    return {
        "name": design.name,
        "verdict": "pass" if outcome.passed else "fail",
        "software": outcome.software,
        "booted": {
            "roles": dict(Counter(switch.role for switch in fabric.switches if switch.name in booted)),
            "switches": list(outcome.switches),
            "links": outcome.links,
            "hosts": list(outcome.hosts),
        },
        "planned": {
            "roles": dict(Counter(switch.role for switch in fabric.switches)),
            "links": len(fabric.links) - host_links,
            "hosts": host_links,
        },
        "checks": [asdict(check) | {"passed": not check.faults} for check in outcome.checks],
        "notes": [*outcome.notes, *(f"The {name} network was not booted." for name in others)],
    }


def _share(booted: int, planned: int, singular: str, plural: str = "") -> str:
    return f"{booted:,} of " * (booted < planned) + counted(planned, singular, plural)


def _names(names: list[str], most: int) -> str:
    return some(names, most) + ", in --format json" * (len(names) > most)


def _check_lines(check: Data) -> Iterator[list[str | Text]]:
    yield [Text("ok", "green") if check["passed"] else Text("FAIL", "bold red"), check["name"], check["summary"]]
    for fault in check["faults"][:_FAULTS_SHOWN]:
        yield ["", "", Text(fault, "red")]
    if (more := len(check["faults"]) - _FAULTS_SHOWN) > 0:
        yield ["", "", Text(f"and {more:,} more", "red")]


def print_lab(data: Data) -> None:
    out, booted, planned = Printer(), data["booted"], data["planned"]
    color = "bold green" if data["verdict"] == "pass" else "bold red"
    out.line(
        Text.assemble((f"{data['name']}  ", "bold"), (data["verdict"].upper(), color), f" on {data['software']}\n")
    )
    shares = [
        *(_share(booted["roles"].get(r, 0), count, r, _PLURALS.get(r, "")) for r, count in planned["roles"].items()),
        _share(booted["links"], planned["links"], "link") + " between them",
        _share(len(booted["hosts"]), planned["hosts"], "server port"),
    ]
    rows = [("Booted", ", ".join(shares))]
    rows += [("Switches", _names(booted["switches"], 32))] * (booted["roles"] != planned["roles"])
    rows += [("Ports", _names(booted["hosts"], 16))] * (len(booted["hosts"]) < planned["hosts"])
    out.labeled(rows)
    for stage, checks in groupby(data["checks"], lambda check: check["stage"]):
        out.line(f"\n{stage}", "bold")
        out.rows(line for check in checks for line in _check_lines(check))
    out.line()
    out.rows(["note:", note] for note in data["notes"])
    out.line(f"  {_NOT_PROVEN}", "dim")
