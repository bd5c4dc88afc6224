"""What `transports` prints in the terminal."""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Iterator

from rich.text import Text

from fabricdesign.output.terminal import Printer
from fabricdesign.simulate.packets.text import call_text, time_text
from fabricdesign.transports.result import (
    AfterFailure,
    Difference,
    Hardware,
    PacketCheck,
    Range,
    Timing,
    Transport,
    TransportResult,
    TransportsResult,
)
from fabricdesign.transports.timing import NETWORK_TIME_ERROR
from fabricdesign.units import counted
from fabricdesign.units.totals import amount_text, kw_text, rounded_estimate, total_text

_TITLES = {Transport.INFINIBAND: "InfiniBand", Transport.HASHED: "Hashed RoCE", Transport.SPRAYED: "Sprayed RoCE"}
_BALANCING = {"ecmp": "ECMP", "weighted": "weighted ECMP", "spray": "by packet", "destination": "by destination"}
_NOTHING = "-"
Row = list[str]


def print_transports(result: TransportsResult) -> None:
    printer = Printer()
    jobs = f"{counted(result.jobs, 'job')} of {result.job_gpus:,} GPUs"
    printer.line(f"{result.name}  {jobs}, with {_figure(result.compute_s)} s of compute a step: a simulation\n", "bold")
    rows: list[list[str | Text]] = [[Text(label, "bold"), *cells] for label, *cells in _table(result)]
    printer.rows(rows, header=("", *(_TITLES[column.transport] for column in result.transports)))

    printer.line("\nWhat the models can tell", "bold")
    printer.rows([sentence] for sentence in _verdicts(result))
    if any(column.intact and column.intact.packets for column in result.transports):
        _print_packets(printer, result)
    printer.line("\nNot modeled, or assumed", "bold")
    printer.rows([note] for note in result.notes)
    printer.line("\nTo check it", "bold")
    printer.labeled(_check_rows(result))


def _figure(value: float) -> str:
    """Write a number with three significant figures, and no exponent."""
    decimals = max(0, 2 - math.floor(math.log10(value))) if value else 0
    return f"{value:,.{decimals}f}"


def _range_text(values: Range, write: Callable[[float], str] = _figure) -> str:
    return " to ".join(dict.fromkeys((write(values.low), write(values.high))))


def _milliseconds(time_s: float) -> str:
    return _figure(1000 * time_s)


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
    yield from _timing_rows([column.intact for column in columns], result.exchange)

    failures = [column.after_failure for column in columns]
    if any(failures):
        yield [""]
        yield ["Without", *(", ".join(failure.parts) if failure else "no spine" for failure in failures)]
        yield ["Uplinks lost", *(_lost_text(failure) if failure else _NOTHING for failure in failures)]
        yield from _timing_rows([failure.timing if failure else None for failure in failures], result.exchange)


def _switches_text(hardware: Hardware) -> str:
    models = " + ".join(f"{count:,} x {model}" for model, count in hardware.switches.items())
    return f"{models}, {'/'.join(hardware.systems)}"


def _routing_text(hardware: Hardware) -> str:
    text = _BALANCING[hardware.load_balancing]
    return f"{text}, {counted(hardware.queue_pairs, 'queue pair')}" if text.endswith("ECMP") else text


def _lost_text(failure: AfterFailure) -> str:
    return f"{failure.uplink_share:.1%}; worst leaf {failure.worst_leaf_share:.1%}"


def _timing_rows(timings: list[Timing | None], exchange: str | None) -> Iterator[Row]:
    def row(label: str, cell: Callable[[Timing], str]) -> Row:
        return [label, *(cell(timing) if timing else _NOTHING for timing in timings)]

    yield row("Step", lambda timing: f"{_range_text(timing.step_s)} s")
    yield row("  with scatter, error", lambda timing: f"{_range_text(timing.plausible_step_s)} s")
    yield row("  flow model alone", lambda timing: f"{_figure(timing.flow_model_step_s)} s")
    yield row("Tail: worst job's step", lambda timing: f"{_range_text(timing.worst_step_s)} s")
    if exchange:
        yield row(f"Tail: one {exchange} call", _call_text)


def _call_text(timing: Timing) -> str:
    if not timing.worst_call_s or not timing.line_rate_call_s:
        return _NOTHING
    return f"{_range_text(timing.worst_call_s, _milliseconds)} ms (ideal {_milliseconds(timing.line_rate_call_s)})"


def _verdicts(result: TransportsResult) -> Iterator[str]:
    for column in result.transports:
        title = _TITLES[column.transport]
        if column.impossible:
            yield f"{title} can't be built: {column.impossible}."
        elif not column.passed:
            yield f"{title} fails its review, so it is not ranked."
        if column.blocked:
            yield f"{title} can't run the jobs: {column.blocked}."
        elif column.after_failure and column.after_failure.blocked:
            yield f"{title} can't run the jobs after the failure: {column.after_failure.blocked}."
    for difference in sorted(result.differences, key=lambda difference: difference.tie):
        yield _difference_text(difference, result)
    if not all(difference.tie for difference in result.differences):
        source = "our estimate" if result.gpu_hour_price_estimated else "your price"
        yield f"A GPU-hour counts as {result.gpu_hour_price:g} {result.currency}, {source}."
    if result.differences:
        error = f"{NETWORK_TIME_ERROR:.0%} of their time on the network"
        yield f"Steps tie if they overlap with the scatter among trials, and an error of {error}."


def _difference_text(difference: Difference, result: TransportsResult) -> str:
    first = _TITLES[difference.first]
    second = _TITLES[difference.second]
    price = _price_text(difference, result)
    after = _after_failure_text(difference, result)
    if not difference.gpu_hours_per_month or not difference.value_per_month:
        return f"{first} and {second} TIE{after}. {first} {price}."
    hours = _range_text(difference.gpu_hours_per_month, lambda hours: f"{_rough(hours):,}")
    value = _range_text(difference.value_per_month, lambda value: amount_text(_rough(value), result.currency))
    return f"{first} is FASTER than {second}{after}. It saves {hours} GPU-hours a month ({value}), and {price}."


def _price_text(difference: Difference, result: TransportsResult) -> str:
    pair = (difference.first, difference.second)
    both = [column.hardware for column in result.transports if column.transport in pair and column.hardware]
    text = "costs the same"
    if round(difference.extra_cost):
        estimated = any(hardware.estimated_prices for hardware in both)
        amount = total_text(abs(difference.extra_cost), result.currency, estimated=estimated)
        text = f"costs {amount} {'more' if difference.extra_cost > 0 else 'less'}"
    unpriced = []
    if both[0].nic != both[1].nic:
        unpriced.append("NICs")
    if both[0].systems != both[1].systems:
        unpriced.append("software")
    return f"{text}, before their different {' and '.join(unpriced)}" if unpriced else text


def _rough(value: float) -> int:
    return round(rounded_estimate(value, figures=2))


def _after_failure_text(difference: Difference, result: TransportsResult) -> str:
    if difference.tie_after_failure is None:
        return ""
    if difference.faster_after_failure == (None if difference.tie else difference.first):
        return ", also after the failure"
    if not difference.faster_after_failure:
        return ", but they tie after the failure"
    text = f", but after the failure {_TITLES[difference.faster_after_failure]} is faster"
    pair = (difference.first, difference.second)
    failures = [column.after_failure for column in result.transports if column.transport in pair]
    if len({round(failure.uplink_share, 3) for failure in failures if failure}) > 1:
        return f"{text} (it takes unequal shares of their uplinks)"
    return text


def _print_packets(printer: Printer, result: TransportsResult) -> None:
    printer.line(f"\nPackets, from seed {result.seed}: when a job's last pair ends, and the step from that", "bold")
    rows = []
    extents = []
    for column in result.transports:
        if not column.intact or not column.intact.packets:
            continue
        title = _TITLES[column.transport]
        damaged = column.after_failure.timing if column.after_failure else None
        for number, run in enumerate(column.intact.packets):
            control = run.nic_model or ("credits" if column.transport is Transport.INFINIBAND else "PFC alone")
            after = _run_cells(damaged.packets[number]) if damaged and damaged.packets else [_NOTHING] * 3
            rows.append(["" if number else title, control, *_run_cells(run), *after])
        share = f"applied to {column.intact.checked_share:.0%} of the time on the network"
        extents.append((title, f"{call_text(column.intact.packets[0].ran)}; {share}"))
    header = ("", "NIC model", "Packets", "Flow model", "Step", "Failed: packets", "Flow model", "Step")
    printer.rows(rows, header=header)
    printer.line()
    printer.labeled(extents)


def _run_cells(run: PacketCheck) -> Row:
    remark = ", drops" if run.drops else ""
    if run.pauses and not run.drops:
        remark = ", pauses"
    return [time_text(run.packets_us) + remark, time_text(run.flow_model_us), f"{_range_text(run.step_s)} s"]


def _check_rows(result: TransportsResult) -> Iterator[tuple[str, str]]:
    seed = f" --seed {result.seed}" if result.seed else ""
    built = [column for column in result.transports if column.file]
    for column in built:
        assert column.file
        file = shlex.quote(column.file)
        yield _TITLES[column.transport], f"{column.file} is your intent{_changes_text(column)}"
        yield "", f"fabricdesign review {file}"
        yield "", f"fabricdesign simulate {file}{seed}"
        if column.intact and column.intact.packets:
            yield "", f"fabricdesign simulate {file}{seed} {column.intact.packets[0].options}"
    failures = {column.after_failure.parts for column in built if column.after_failure}
    fail = " or ".join(" ".join(f"--fail {shlex.quote(part)}" for part in parts) for parts in sorted(failures))
    more = ["--nic-model NAME or none for the other rows"]
    if fail:
        more.append(f"{fail} for the failure")
    yield "Add", f"{', and '.join(more)}. docs/transports.md has the arithmetic."
    if not result.written:
        yield "", "-o FOLDER makes `transports` write these intents."


def _changes_text(column: TransportResult) -> str:
    changes = []
    if column.set_lines:
        changes.append("with " + ", ".join(f"`{line}`" for line in column.set_lines))
    if column.removed_keys:
        changes.append("without " + ", ".join(column.removed_keys))
    return f" {', and '.join(changes)}" if changes else ", unchanged"
