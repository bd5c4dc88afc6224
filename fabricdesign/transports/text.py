"""What `transports` prints in the terminal."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator

from rich.text import Text

from fabricdesign.output.terminal import Printer
from fabricdesign.simulate.packets.text import call_text, time_text
from fabricdesign.transports.column import MORE_QUEUE_PAIRS
from fabricdesign.transports.figures import figure_text, range_text
from fabricdesign.transports.result import (
    TITLES,
    AfterFailure,
    Hardware,
    PacketCheck,
    Timing,
    TransportResult,
    TransportsResult,
)
from fabricdesign.transports.verdicts import verdicts
from fabricdesign.units import counted
from fabricdesign.units.totals import kw_text, total_text

_BALANCING = {"ecmp": "ECMP", "weighted": "weighted ECMP", "spray": "by packet", "destination": "by destination"}
_NOTHING = "-"
Row = list[str]


def print_transports(result: TransportsResult) -> None:
    printer = Printer()
    jobs = "; ".join(
        f"{counted(each.count, 'job')} of {each.gpus:,} GPUs, with {figure_text(each.compute_s)} s of compute a step"
        for each in result.jobs
    )
    printer.line(f"{result.name}  {jobs}: a simulation\n", "bold")
    rows: list[list[str | Text]] = [[Text(label, "bold"), *cells] for label, *cells in _table(result)]
    printer.rows(rows, header=("", *(TITLES[column.transport] for column in result.transports)))

    printer.line("\nWhat the models can tell", "bold")
    printer.rows([sentence] for sentence in verdicts(result))
    if any(column.intact and column.intact.packets for column in result.transports):
        _print_packets(printer, result)
    printer.line("\nNot modeled, or assumed", "bold")
    printer.rows([note] for note in result.notes)
    printer.line("\nTo check it", "bold")
    printer.labeled(_check_rows(result))


def _milliseconds(time_s: float) -> str:
    return figure_text(1000 * time_s)


def _table(result: TransportsResult) -> Iterator[Row]:
    columns = result.transports

    def hardware_row(label: str, cell: Callable[[Hardware], str]) -> Row:
        return [label, *(cell(column.hardware) if column.hardware else _NOTHING for column in columns)]

    yield ["Review", *(column.verdict or "can't be built" for column in columns)]
    if any(column.findings for column in columns):
        yield ["", *(", ".join(column.findings) for column in columns)]
    yield hardware_row("Switches", _switches_text)
    yield hardware_row("Shape", lambda each: f"{counted(each.tiers, 'tier')}, {counted(each.planes, 'plane')}")
    yield hardware_row("NIC", lambda each: each.nic)
    yield hardware_row("Routing", _routing_text)
    yield hardware_row("Cost", lambda each: total_text(each.cost, result.currency, estimated=each.estimated_prices))
    if any(column.hardware.unpriced_lines for column in columns if column.hardware):
        yield hardware_row("  lines with no price", lambda each: str(each.unpriced_lines))
    yield hardware_row("Power", lambda each: f"about {kw_text(each.power_w / 1000)}")
    if result.exchange:
        shares = (_NOTHING if column.spine_share is None else f"{column.spine_share:.0%}" for column in columns)
        yield [f"{result.exchange.capitalize()} over spines", *shares]
    intact = [column.intact for column in columns]
    yield from _step_rows(intact, result)
    for label, steps_s in (
        (f"    {MORE_QUEUE_PAIRS} queue pairs", [column.more_queue_pairs_step_s for column in columns]),
        ("    packed placement", [column.packed_step_s for column in columns]),
    ):
        if any(steps_s):
            yield [label, *(f"{figure_text(step_s)} s" if step_s else _NOTHING for step_s in steps_s)]
    yield from _tail_rows(intact, result.exchange)

    failures = [column.after_failure for column in columns]
    if any(failures):
        yield [""]
        yield ["Without", *(", ".join(failure.parts) if failure else "no spine" for failure in failures)]
        yield ["Uplinks lost", *(_lost_text(failure) if failure else _NOTHING for failure in failures)]
        damaged = [failure.timing if failure else None for failure in failures]
        yield from _step_rows(damaged, result)
        yield from _tail_rows(damaged, result.exchange)


def _switches_text(hardware: Hardware) -> str:
    models = " + ".join(f"{count:,} x {model}" for model, count in hardware.switches.items())
    return f"{models}, {'/'.join(hardware.systems)}"


def _routing_text(hardware: Hardware) -> str:
    text = _BALANCING[hardware.load_balancing]
    return f"{text}, {counted(hardware.queue_pairs, 'queue pair')}" if text.endswith("ECMP") else text


def _lost_text(failure: AfterFailure) -> str:
    return f"{failure.uplink_share:.1%}; worst leaf {failure.worst_leaf_share:.1%}"


def _timing_row(label: str, timings: list[Timing | None], cell: Callable[[Timing], str]) -> Row:
    return [label, *(cell(timing) if timing else _NOTHING for timing in timings)]


def _step_rows(timings: list[Timing | None], result: TransportsResult) -> Iterator[Row]:
    label = "Step" if len(result.jobs) == 1 else "Step, mean by GPUs"
    yield _timing_row(label, timings, lambda timing: f"{range_text(timing.step_s)} s")
    yield _timing_row("  with scatter, error", timings, lambda timing: f"{range_text(timing.plausible_step_s)} s")
    yield _timing_row("  flow model alone", timings, _flow_model_text)


def _flow_model_text(timing: Timing) -> str:
    text = f"{figure_text(timing.flow_model_step_s)} s"
    if len(timing.flow_model_job_steps_s) > 1:
        text += f" (jobs: {', '.join(map(figure_text, timing.flow_model_job_steps_s))})"
    return text


def _tail_rows(timings: list[Timing | None], exchange: str | None) -> Iterator[Row]:
    yield _timing_row("Tail: worst job's step", timings, lambda timing: f"{range_text(timing.worst_step_s)} s")
    if exchange:
        yield _timing_row(f"Tail: one {exchange} call", timings, _call_text)


def _call_text(timing: Timing) -> str:
    if not timing.worst_call_s or not timing.line_rate_call_s:
        return _NOTHING
    return f"{range_text(timing.worst_call_s, _milliseconds)} ms (ideal {_milliseconds(timing.line_rate_call_s)})"


def _print_packets(printer: Printer, result: TransportsResult) -> None:
    printer.line(f"\nPackets, from seed {result.seed}: when the mean job ends a call, and the step from that", "bold")
    rows = []
    extents = []
    for column in result.transports:
        if not column.intact or not column.intact.packets:
            continue
        title = TITLES[column.transport]
        damaged = column.after_failure.timing if column.after_failure else None
        for number, (control, run) in enumerate(zip(column.intact.bounds, column.intact.packets, strict=True)):
            after = _run_cells(damaged.packets[number]) if damaged and damaged.packets else [_NOTHING] * 3
            rows.append(["" if number else title, control, *_run_cells(run), *after])
        share = f"applied to {column.intact.checked_share:.0%} of the time on the network"
        run = column.intact.packets[0]
        extents.append((title, f"{call_text(run.ran)}; R is {time_text(run.round_trip_us)}; {share}"))
    header = ("", "NIC model", "Packets (P)", "Flow model (F)", "Step", "Failed: P", "F", "Step")
    printer.rows(rows, header=header)
    printer.line()
    printer.labeled(extents)


def _run_cells(run: PacketCheck) -> Row:
    remark = ", drops" if run.drops else ""
    if run.pauses and not run.drops:
        remark = ", pauses"
    return [time_text(run.packets_us) + remark, time_text(run.flow_model_us), f"{range_text(run.step_s)} s"]


def _check_rows(result: TransportsResult) -> Iterator[tuple[str, str]]:
    seed = f" --seed {result.seed}" if result.seed else ""
    built = [column for column in result.transports if column.file]
    for column in built:
        assert column.file
        file = shlex.quote(column.file)
        yield TITLES[column.transport], f"{column.file} is your intent{_changes_text(column)}"
        yield "", f"fabricdesign review {file}"
        yield "", f"fabricdesign simulate {file}{seed}"
        if column.intact and column.intact.packets:
            yield "", f"fabricdesign simulate {file}{seed} {column.intact.packets[0].options}"
    failures = {column.after_failure.parts for column in built if column.after_failure}
    fail = " or ".join(" ".join(f"--fail {shlex.quote(part)}" for part in parts) for parts in sorted(failures))
    more = ["--nic-model NAME or none for the other rows"]
    if fail:
        more.append(f"{fail} for the failure")
    if any(column.more_queue_pairs_step_s for column in built):
        more.append(f"--queue-pairs {MORE_QUEUE_PAIRS}")
    if any(column.packed_step_s for column in built):
        more.append("--placement packed")
    yield "Add", f"{'; '.join(more)}. docs/explore.md has the arithmetic."
    if not result.written:
        yield "", "-o FOLDER makes `transports` write these intents."


def _changes_text(column: TransportResult) -> str:
    changes = []
    if column.set_lines:
        changes.append("with " + ", ".join(f"`{line}`" for line in column.set_lines))
    if column.removed_keys:
        changes.append("without " + ", ".join(column.removed_keys))
    return f" {', and '.join(changes)}" if changes else ", unchanged"
