"""Prints the result of `lab` to the terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from fabricdesign.lab.result import BootedFabric, LabCheck, LabResult, PlannedFabric
from fabricdesign.output.terminal import Printer
from fabricdesign.units import counted, some

_MAX_FAULTS_SHOWN = 5
_MAX_SWITCHES_NAMED = 32
_MAX_PORTS_NAMED = 16
_IRREGULAR_PLURALS = {"leaf": "leaves"}
_NOT_PROVEN = "The lab proves routing and isolation, not PFC, ECN or speed."


def print_lab(result: LabResult) -> None:
    out = Printer()
    out.line(_headline(result))
    out.labeled(_booted_rows(result.booted, result.planned))
    for stage, checks in groupby(result.checks, lambda check: check.stage):
        out.line(f"\n{stage}", "bold")
        out.rows(row for check in checks for row in _check_rows(check))
    out.line()
    out.rows(["note:", note] for note in result.notes)
    out.line(f"  {_NOT_PROVEN}", "dim")


def _headline(result: LabResult) -> Text:
    color = "bold green" if result.passed else "bold red"
    return Text.assemble((f"{result.name}  ", "bold"), (result.verdict.upper(), color), f" on {result.software}\n")


def _booted_rows(booted: BootedFabric, planned: PlannedFabric) -> Iterator[tuple[str, str]]:
    """Say how much of the design was booted, and name the switches and ports unless all of them were."""
    shares = [
        _share(booted.roles.get(role, 0), count, role, _IRREGULAR_PLURALS.get(role, ""))
        for role, count in planned.roles.items()
    ]
    shares.append(_share(booted.links, planned.links, "link") + " between them")
    shares.append(_share(len(booted.hosts), planned.hosts, "server port"))
    yield "Booted", ", ".join(shares)
    if booted.roles != planned.roles:
        yield "Switches", _names(booted.switches, _MAX_SWITCHES_NAMED)
    if len(booted.hosts) < planned.hosts:
        yield "Ports", _names(booted.hosts, _MAX_PORTS_NAMED)


def _share(booted: int, planned: int, singular: str, plural: str = "") -> str:
    """Write `4 of 16 leaves`, or `16 leaves` where all were booted."""
    whole = counted(planned, singular, plural)
    if booted < planned:
        return f"{booted:,} of {whole}"
    return whole


def _names(names: Sequence[str], limit: int) -> str:
    text = some(names, limit)
    if len(names) > limit:
        text += ", in --format json"
    return text


def _check_rows(check: LabCheck) -> Iterator[list[str | Text]]:
    status = Text("ok", "green") if check.passed else Text("FAIL", "bold red")
    yield [status, check.name, check.summary]
    for fault in check.faults[:_MAX_FAULTS_SHOWN]:
        yield ["", "", Text(fault, "red")]
    not_shown = len(check.faults) - _MAX_FAULTS_SHOWN
    if not_shown > 0:
        yield ["", "", Text(f"and {not_shown:,} more", "red")]
