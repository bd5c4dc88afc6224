"""What `diff` prints: a summary of about one screen, the patches of `--show`, or JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fabricdesign.diff.cable_text import LabeledRows, cable_rows, tally
from fabricdesign.diff.config_files import FOLDERS
from fabricdesign.diff.figures import FigureChange
from fabricdesign.diff.parts import parts_total_text
from fabricdesign.diff.result import (
    AddressChangeKind,
    AddressChanges,
    AddressKind,
    CableChanges,
    DesignDiff,
    DeviceChange,
    DeviceChangeKind,
    DeviceChanges,
    DiffSide,
    FileChanges,
    FindingChanges,
    InstalledDevice,
    PartsLine,
    PartsList,
    RackChanges,
)
from fabricdesign.diff.step_text import print_steps
from fabricdesign.diff.work_row import CableAction
from fabricdesign.enums import PriceBasis
from fabricdesign.output.json_text import json_data
from fabricdesign.output.terminal import Printer
from fabricdesign.report.throughput import share_text
from fabricdesign.units.totals import kw_text, total_text

ROWS_SHOWN = 2
"""How many entries of each list the summary shows."""
_PARTS_SHOWN = 4
_DEVICE_CHANGE_WORDS = {
    DeviceChangeKind.ADDED: "added",
    DeviceChangeKind.REMOVED: "removed",
    DeviceChangeKind.REPLACED: "replaced",
    DeviceChangeKind.MOVED: "moved to another rack",
    DeviceChangeKind.SHIFTED: "shifted in their rack",
    DeviceChangeKind.REINSTALLED: "with another OS",
}
_ADDRESS_KIND_WORDS = {AddressKind.ASN: "ASNs", AddressKind.LOOPBACK: "loopbacks", AddressKind.LINK: "on links"}
_MORE_HINT = "--work-order DIR writes the steps, --show DEVICE prints changed lines, --format json lists everything."


def print_diff_json(diff: DesignDiff) -> None:
    """Print a line for each row of a list, which suits grep, and is many times faster than indenting the rows too."""
    # The longest lists hold only plain values, so their rows skip the general conversion, which takes seconds.
    without_long_lists = replace(
        diff,
        cables=replace(diff.cables, rows=()),
        addresses=replace(diff.addresses, rows=()),
        steps=tuple(replace(step, rows=()) for step in diff.steps),
    )
    data = json_data(without_long_lists)
    data["cables"]["rows"] = [vars(row) for row in diff.cables.rows]
    data["addresses"]["rows"] = [vars(row) for row in diff.addresses.rows]
    for step, step_data in zip(diff.steps, data["steps"], strict=True):
        step_data["rows"] = [vars(row) for row in step.rows]
    print(_json_with_a_line_per_row(data))


def _json_with_a_line_per_row(value: object, indent: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {_json_with_a_line_per_row(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        has_rows_inside = isinstance(value[0], dict) and "rows" in value[0]
        if has_rows_inside:
            lines = [inner + _json_with_a_line_per_row(item, inner) for item in value]
        else:
            lines = [inner + json.dumps(row) for row in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(value)


def print_patches(diff: DesignDiff) -> None:
    """Print the patches alone on standard output, for a pager or `patch`, and all else on standard error."""
    for side in (diff.old, diff.new):
        for notice in side.notices:
            print(f"{side.path}: {notice}", file=sys.stderr)
    if not diff.patches:
        print("Those files are the same in both.", file=sys.stderr)
    sys.stdout.writelines(diff.patches.values())


def print_diff(diff: DesignDiff) -> None:
    """Print the figures that differ, and then the totals and the first entries of each list."""
    out = Printer()
    _print_heading(out, diff.old, diff.new)
    changed_figures = [[title, old, new, change] for title, old, new, change in _figure_rows(diff) if old != new]
    # Rounded totals may read the same although they differ.
    changed_figures += [
        [title, old, new, change] for title, old, new, change in _total_rows(diff) if old != new or change
    ]
    if changed_figures:
        out.line()
        out.rows(changed_figures, header=("", "Old", "New", "Change"))
    out.line()
    if diff.same_build:
        out.labeled([("Build", "the same parts, devices, cables, addresses and files"), *_finding_rows(diff.findings)])
        return
    out.labeled(
        [
            *_part_rows("Buy", diff.buy),
            *_reuse_caveat_rows(diff.cables),
            *_part_rows("Left over", diff.left_over),
            *_device_rows(diff.devices, diff.racks),
            *cable_rows(diff.cables),
            *_address_rows(diff.addresses),
            *_file_rows(diff.files),
            *_finding_rows(diff.findings),
        ]
    )
    print_steps(out, diff)
    out.line(f"\n{_MORE_HINT}", "dim")


def _print_heading(out: Printer, old: DiffSide, new: DiffSide) -> None:
    out.line(f"{old.path} -> {new.path}", "bold")
    for side in (old, new):
        if side.verdict == "fail":
            out.line(f"{side.path} fails its review; `fabricdesign review` says why", "bold red")
        for notice in side.notices:
            out.line(f"{side.path}: {notice}", "yellow")
    if old.currency != new.currency:
        out.line(f"Prices are in {old.currency} and in {new.currency}, so costs are not compared.", "yellow")


def _figure_rows(diff: DesignDiff) -> Iterator[list[str]]:
    """Yield each figure's title, its old and new values, and its change."""
    figures = diff.figures
    yield _figure_row("GPUs", figures.gpus, "{:,}")
    yield _figure_row("Tiers", figures.tiers, "{}")
    yield _figure_row("Planes", figures.planes, "{}")
    yield _figure_row("Leaves", figures.leaves, "{:,}")
    yield _figure_row("Spines", figures.spines, "{:,}")
    yield _figure_row("Cores", figures.cores, "{:,}")
    yield _figure_row("Bisection", figures.bisection_gbps, "{:,} Gb/s")
    yield _share_row("Throughput (simulated)", figures.delivered_share)
    yield _figure_row("Latency (estimate)", figures.latency_ns, "{:,.0f} ns")


def _total_rows(diff: DesignDiff) -> Iterator[list[str]]:
    figures = diff.figures
    yield _power_row("Network power", figures.network_kw)
    yield _cost_row("Cost", figures.cost, diff)
    yield _cost_row("Cost a GPU", figures.cost_per_gpu, diff)


def _figure_row(title: str, figure: FigureChange, form: str) -> list[str]:
    return [title, _value_text(figure.old, form), _value_text(figure.new, form), _relative_change_text(figure)]


def _share_row(title: str, figure: FigureChange) -> list[str]:
    """Write a figure that is itself a percentage, and so changes by points."""
    change = f"{100 * figure.change:+.1f} points" if figure.change and figure.old else ""
    shares = ["none" if share is None else share_text(share) for share in (figure.old, figure.new)]
    return [title, *shares, change]


def _power_row(title: str, figure: FigureChange) -> list[str]:
    assert figure.old is not None and figure.new is not None, "every design draws power"
    return [title, f"about {kw_text(figure.old)}", f"about {kw_text(figure.new)}", _relative_change_text(figure)]


def _cost_row(title: str, figure: FigureChange, diff: DesignDiff) -> list[str]:
    return [title, _cost_text(figure.old, diff.old), _cost_text(figure.new, diff.new), _relative_change_text(figure)]


def _value_text(value: float | None, form: str) -> str:
    return "none" if value is None else form.format(value)


def _cost_text(amount: float | None, side: DiffSide) -> str:
    assert amount is not None, "every design has a cost"
    return total_text(amount, side.currency, estimated=side.prices != PriceBasis.PRICE_LIST)


def _relative_change_text(figure: FigureChange) -> str:
    if not figure.change or not figure.old:
        return ""
    return f"{figure.change / figure.old:+.1%}"


def _part_rows(title: str, parts: PartsList) -> LabeledRows:
    """Give the totals of a list of parts, and its most expensive lines."""
    if not parts.lines:
        yield title, "nothing"
        return
    yield title, parts_total_text(parts)
    most_expensive = sorted(parts.lines, key=lambda line: -line.cost)[:_PARTS_SHOWN]
    texts = [_part_text(line) for line in most_expensive]
    if len(parts.lines) > _PARTS_SHOWN:
        texts.append(f"and {len(parts.lines) - _PARTS_SHOWN:,} more")
    yield "", "; ".join(texts)


def _part_text(line: PartsLine) -> str:
    text = f"{line.quantity:,}"
    if line.spares:
        text += f" + {line.spares:,} spare"
    text += f" x {line.part}"
    if line.length_m:
        text += f" {line.length_m:g} m"
    if line.coded_for and not line.part_number:
        text += f", coded for {line.coded_for}"
    return text


def _reuse_caveat_rows(cables: CableChanges) -> LabeledRows:
    """Warn that the parts to buy count on reuse, if any of the work frees parts."""
    frees_nothing = (CableAction.ADD, CableAction.RELABEL)
    if any(totals.links for action, totals in cables.totals.items() if action not in frees_nothing):
        yield "", "assumes that freed parts are recovered and reused; order more if old links stay in place or in use"


def _device_rows(devices: DeviceChanges, racks: RackChanges) -> LabeledRows:
    headline = tally({_DEVICE_CHANGE_WORDS[change]: count for change, count in devices.totals.items()}) or "no change"
    if rack_counts := tally({"added": len(racks.added), "removed": len(racks.removed)}):
        headline += f"; racks: {rack_counts}"
    yield "Devices", headline
    # A device that stays and changes is more of a surprise than one that comes or goes.
    staying_first = sorted(devices.rows, key=lambda device: device.old is None or device.new is None)
    if staying_first:
        yield "", "; ".join(_device_text(device) for device in staying_first[:ROWS_SHOWN])


def _device_text(device: DeviceChange) -> str:
    if device.old and device.new:
        before = _distinguishing_text(device.old, other=device.new)
        after = _distinguishing_text(device.new, other=device.old)
        return f"{device.name} {before} -> {after}"
    installed = device.old or device.new
    assert installed
    return f"{device.name} {device.changes[0]}, {installed.rack}"


def _distinguishing_text(device: InstalledDevice, *, other: InstalledDevice) -> str:
    """Describe a device in one design by all in which it differs from itself in the other."""
    pairs = zip((*device.hardware, device.nos), (*other.hardware, other.nos), strict=True)
    words = [value for value, other_value in pairs if value and value != other_value]
    is_moved = device.rack_location != other.rack_location
    if is_moved or device.unit != other.unit:
        words.append(device.rack)
        if is_moved and device.rack == other.rack:
            words.append(f"(row {device.row}, place {device.position})")
        words.append(f"U{device.unit}")
    return " ".join(words) or "none"


def _address_rows(addresses: AddressChanges) -> LabeledRows:
    clauses = []
    for kind, counts in addresses.totals.items():
        if text := tally({change.value: count for change, count in counts.items()}):
            clauses.append(f"{_ADDRESS_KIND_WORDS[kind]} {text}")
    yield "Addresses", "; ".join(clauses) or "no change"
    for address in addresses.rows:
        if address.change == AddressChangeKind.CHANGED:
            holder = f"{address.device}:{address.port}" if address.port else f"{address.device} {address.kind}"
            yield "", f"{holder} {address.old} -> {address.new}"


def _file_rows(files: FileChanges) -> LabeledRows:
    clauses = []
    for folder in FOLDERS:
        counts = {
            "changed": _count_in_folder(files.changed, folder),
            "removed": _count_in_folder(files.removed, folder),
            "added": _count_in_folder(files.added, folder),
        }
        if text := tally(counts):
            clauses.append(f"{folder} {text}")
    yield "Files", "; ".join(clauses) or "no change"
    if files.changed:
        shown = list(files.changed[:ROWS_SHOWN])
        if len(files.changed) > ROWS_SHOWN:
            shown.append("...")
        yield "", f"changed: {', '.join(shown)}"


def _count_in_folder(paths: Sequence[str], folder: str) -> int:
    return sum(path.startswith(f"{folder}/") for path in paths)


def _finding_rows(findings: FindingChanges) -> LabeledRows:
    if counts := tally({"new": len(findings.new), "gone": len(findings.gone)}):
        yield "Findings", counts
    for finding in findings.new[:ROWS_SHOWN]:
        yield "", f"{finding.severity} {finding.rule}: {finding.subject}: {finding.message}"
