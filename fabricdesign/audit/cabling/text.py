"""A cabling audit as the terminal shows it: the work rack by rack, and then what it costs in bandwidth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from fabricdesign.audit.cabling.result import (
    AsBuiltFigures,
    AuditedFigures,
    AuditedNetwork,
    CablingAudit,
    CablingTask,
    UncollectedSwitch,
)
from fabricdesign.output.terminal import Printer
from fabricdesign.units import counted, some

_TASKS_SHOWN_OF_EACH_KIND = 200
_SWITCHES_SHOWN = 10
_FILE_NOTES_SHOWN = 10
_PEERS_SHOWN = 3
_STATE_HEADER = ("Links", "Planned", "Correct", "Wrong speed", "Miscabled", "Missing", "Unidentified", "Uncollected")
_FIGURE_TITLES = ("Bisection, Gb/s", "Paths between two leaves", "Pairs of leaves cut off", "Host links")


def print_cabling_audit(audit: CablingAudit) -> None:
    out = Printer()
    out.rows(map(_state_row, audit.networks), header=_STATE_HEADER)
    _print_tasks(out, audit)
    _print_uncollected(out, audit.uncollected)
    for network in audit.networks:
        _print_figures(out, network)
    _print_notes(out, audit)
    out.line(f"\n{audit.verdict}", "bold")


def _state_row(network: AuditedNetwork) -> list[str]:
    links = network.links
    counts = (
        links.planned,
        links.correct,
        links.wrong_speed,
        links.miscabled,
        links.missing,
        links.unidentified,
        links.uncollected,
    )
    return [network.name, *(f"{count:,}" for count in counts)]


def _print_tasks(out: Printer, audit: CablingAudit) -> None:
    # Unexpected cables come first in each rack, since a cable must be out of a port before another goes in.
    kinds: list[Sequence[CablingTask]] = [
        audit.unexpected,
        audit.swapped,
        audit.moved,
        audit.missing,
        audit.wrong_speed,
    ]
    shown = [task for tasks in kinds for task in tasks[:_TASKS_SHOWN_OF_EACH_KIND]]
    shown.sort(key=lambda task: task.rack or "")
    for rack, rack_tasks in groupby(shown, key=lambda task: task.rack):
        out.line(f"\nRack {rack}", "bold")
        out.rows(("-", task.instruction) for task in rack_tasks)
    _print_how_many_more(out, total=sum(len(tasks) for tasks in kinds), shown=len(shown))


def _print_uncollected(out: Printer, switches: Sequence[UncollectedSwitch]) -> None:
    if not switches:
        return
    rows = []
    for switch in switches[:_SWITCHES_SHOWN]:
        peers = list(dict.fromkeys(link.peer.device for link in switch.links))
        rows.append(
            [switch.device, f"rack {switch.rack}", counted(len(switch.links), "link"), some(peers, _PEERS_SHOWN)]
        )
    out.line("\nNot collected, and so neither right nor missing", "bold")
    out.rows(rows)
    _print_how_many_more(out, total=len(switches), shown=_SWITCHES_SHOWN)


def _print_figures(out: Printer, network: AuditedNetwork) -> None:
    if not network.planned or not network.as_built:
        return
    rows = zip(_FIGURE_TITLES, _figure_cells(network.planned), _figure_cells(network.as_built.figures), strict=True)
    out.line()
    out.rows(rows, header=(f"Network {network.name}", "Planned", "As built"))
    out.rows([caveat] for caveat in _caveats(network.as_built))


def _figure_cells(figures: AuditedFigures) -> list[str]:
    """Write a cell for each of `_FIGURE_TITLES`."""
    return [
        _range_text(figures.bisection.lower_gbps, figures.bisection.upper_gbps),
        _range_text(figures.paths.least, figures.paths.most),
        f"{figures.paths.unreachable_pairs:,}",
        f"{figures.host_links:,}",
    ]


def _range_text(low: int, high: int) -> str:
    if low == high:
        return f"{low:,}"
    return f"{low:,} to {high:,}"


def _caveats(as_built: AsBuiltFigures) -> Iterator[str]:
    bisection = as_built.figures.bisection
    if bisection.lower_gbps < bisection.upper_gbps:
        yield "The bisection lies between two proven bounds; the lower is loose where the cabling is uneven."
    if as_built.assumed_links:
        yield f"As built assumes that {counted(as_built.assumed_links, 'unchecked link')} are as planned."
    for reason, count in Counter(link.reason for link in as_built.left_out).items():
        yield f"As built leaves out {counted(count, 'link')}: {reason}."


def _print_notes(out: Printer, audit: CablingAudit) -> None:
    notes = list(audit.notes)
    for note in audit.file_notes[:_FILE_NOTES_SHOWN]:
        notes.append(f"{note.file}:{note.line or 1}: {note.message}; {note.fix}")
    if not notes:
        return
    out.line("\nNotes", "bold")
    out.rows(("-", note) for note in notes)
    _print_how_many_more(out, total=len(audit.file_notes), shown=_FILE_NOTES_SHOWN)


def _print_how_many_more(out: Printer, *, total: int, shown: int) -> None:
    if total > shown:
        out.line(f"  and {total - shown:,} more; --format json has all")
