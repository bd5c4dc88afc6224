"""An audit of cabling, as the terminal shows it: the work rack by rack, and then what it costs in bandwidth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from fabricdesign.audit.cabling.comparison import STATES
from fabricdesign.audit.cabling.result import FAULTS
from fabricdesign.output.terminal import Printer
from fabricdesign.report.data import Data
from fabricdesign.units import counted, some

_FAULTS_SHOWN, _OTHERS_SHOWN = 200, 10


def _span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _figures(own: Data) -> list[str]:
    return [
        _span(*own["bisection"].values()),
        _span(own["paths"]["least"], own["paths"]["most"]),
        f"{own['paths']['unreachable_pairs']:,}",
        f"{own['host_links']:,}",
    ]


def _caveats(built: Data) -> Iterator[str]:
    if built["bisection"]["lower_gbps"] < built["bisection"]["upper_gbps"]:
        yield "The bisection lies between two proven bounds; the lower is loose where the cabling is uneven."
    if built["assumed_links"]:
        yield f"As built assumes that {counted(built['assumed_links'], 'unchecked link')} are as planned."
    for reason, count in Counter(link["reason"] for link in built["left_out"]).items():
        yield f"As built leaves out {counted(count, 'link')}: {reason}."


def _rest(out: Printer, count: int, shown: int) -> None:
    if count > shown:
        out.line(f"  and {count - shown:,} more; --format json has all")


def _print_work(out: Printer, data: Data) -> None:
    # A cable must be out of a port before another goes in.
    order = sorted(FAULTS, key=lambda name: name != "unexpected")
    shown = sorted((own for name in order for own in data[name][:_FAULTS_SHOWN]), key=lambda own: own["rack"] or "")
    for rack, faults in groupby(shown, key=lambda own: own["rack"]):
        out.line(f"\nRack {rack}", "bold")
        out.rows(("-", fault["instruction"]) for fault in faults)
    _rest(out, sum(len(data[name]) for name in FAULTS), len(shown))


def print_cabling(data: Data) -> None:
    out = Printer()
    out.rows(
        ([own["name"], *(f"{count:,}" for count in own["links"].values())] for own in data["networks"]),
        header=("Links", "Planned", *(state.replace("_", " ").capitalize() for state in STATES)),
    )
    _print_work(out, data)
    if devices := data["uncollected"]:
        out.line("\nNot collected, and so neither right nor missing", "bold")
        out.rows(
            (own["device"], f"rack {own['rack']}", counted(len(own["links"]), "link"), some(_peers(own), 3))
            for own in devices[:_OTHERS_SHOWN]
        )
        _rest(out, len(devices), _OTHERS_SHOWN)
    for network in (own for own in data["networks"] if own["as_built"]):
        names = "Bisection, Gb/s", "Paths between two leaves", "Pairs of leaves cut off", "Host links"
        out.line()
        rows = zip(names, _figures(network["planned"]), _figures(network["as_built"]), strict=True)
        out.rows(rows, header=(f"Network {network['name']}", "Planned", "As built"))
        out.rows([text] for text in _caveats(network["as_built"]))
    read = [f"{own['file']}:{own['line'] or 1}: {own['message']}; {own['fix']}" for own in data["file_notes"]]
    if notes := [*data["notes"], *read[:_OTHERS_SHOWN]]:
        out.line("\nNotes", "bold")
        out.rows(("-", note) for note in notes)
        _rest(out, len(read), _OTHERS_SHOWN)
    out.line(f"\n{data['verdict']}", "bold")


def _peers(device: Data) -> list[str]:
    return list(dict.fromkeys(link["peer"]["device"] for link in device["links"]))
