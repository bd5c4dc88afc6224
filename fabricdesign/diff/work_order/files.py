"""Lists the files of a work order: each step's configs, the page and the CSV file."""

from __future__ import annotations

import difflib
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fabricdesign.diff.result import DesignDiff, FileChanges
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.step_result import WorkStep
from fabricdesign.diff.step_text import bisection_text, devices_text, floor_text, step_warnings
from fabricdesign.diff.work_order.cable_tasks import CableTasks
from fabricdesign.diff.work_order.device_tasks import DeviceTasks
from fabricdesign.diff.work_order.step_configs import ChangedFile, changed_files
from fabricdesign.diff.work_order.task import CrewTask, TaskKind
from fabricdesign.intent.manifest import MANIFEST
from fabricdesign.model import Design
from fabricdesign.output.csv_text import rows_text
from fabricdesign.resources import template_environment
from fabricdesign.units import some

PAGE = "work-order.html"
TABLE = "work-order.csv"
_CSV_HEADER = ("step", "task", "subject", "place", "far_place", "instruction", "bisection_lower_gbps")
_LINES_SHOWN = 12
_NAMES_SHOWN = 6


@dataclass(frozen=True, kw_only=True)
class _ChangedLines:
    """The first lines that a file loses and gains."""

    path: str
    lines: list[str]
    lines_left_out: int


@dataclass(frozen=True, kw_only=True)
class _StepSheet:
    """All that the page says of one step."""

    step: WorkStep
    folder: str
    bisection: str
    devices: str
    drain: str
    tasks: dict[TaskKind, list[CrewTask]]
    """The tasks of every kind, in their order."""
    examples: list[_ChangedLines]
    """The changed lines of one device of each role."""


def work_order_files(diff: DesignDiff, old: Design, new: Design, schedule: Schedule) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of every file."""
    device_tasks = DeviceTasks(old, new, schedule, diff.devices.rows)
    cable_tasks = CableTasks(schedule, device_tasks.unracked())
    sheets = []
    for step in diff.steps:
        folder = f"step{step.number:02d}"
        paths_by_device = defaultdict(list)
        example_by_role: dict[str, str] = {}
        examples = []
        for file in changed_files(step.number, old, new, schedule, device_tasks.blank(step)):
            yield f"{folder}/{file.path}", file.after
            paths_by_device[file.device].append(f"{folder}/{file.path}")
            if file.before and example_by_role.setdefault(device_tasks.role(file.device), file.device) == file.device:
                examples.append(_changed_lines(file))

        tasks: dict[TaskKind, list[CrewTask]] = {kind: [] for kind in TaskKind}
        is_last = step.number == len(diff.steps)
        for task in (*device_tasks.of_step(step, paths_by_device), *cable_tasks.of_step(step.number, is_last=is_last)):
            tasks[task.kind].append(task)
        sheet = _StepSheet(
            step=step,
            folder=folder,
            bisection=bisection_text(step, diff.bisection_floor),
            devices=devices_text(step),
            drain=some(step.drain, _NAMES_SHOWN) or "no switch",
            tasks=tasks,
            examples=examples,
        )
        sheets.append(sheet)
    yield TABLE, _table_text(sheets)
    yield PAGE, _page_text(diff, sheets, has_sonic=_has_sonic(old) or _has_sonic(new))


def _changed_lines(file: ChangedFile) -> _ChangedLines:
    unified = difflib.unified_diff((file.before or "").splitlines(), file.after.splitlines(), n=0, lineterm="")
    # The first two lines only name the files, and those with `@@` count lines.
    lines = [line for line in islice(unified, 2, None) if not line.startswith("@@")]
    return _ChangedLines(path=file.path, lines=lines[:_LINES_SHOWN], lines_left_out=len(lines[_LINES_SHOWN:]))


def _table_text(sheets: Sequence[_StepSheet]) -> str:
    rows = [
        (
            str(sheet.step.number),
            task.kind,
            task.subject,
            " + ".join(task.place),
            " + ".join(task.far_place),
            task.instruction,
            str(sheet.step.bisection_lower_gbps),
        )
        for sheet in sheets
        for tasks in sheet.tasks.values()
        for task in tasks
    ]
    return rows_text(_CSV_HEADER, rows)


def _page_text(diff: DesignDiff, sheets: Sequence[_StepSheet], *, has_sonic: bool) -> str:
    new_path = Path(diff.new.path)
    audited = new_path.parent if new_path.name == MANIFEST else new_path
    template = template_environment().get_template("work_order/work_order.html.j2")
    return template.render(
        diff=diff,
        sheets=sheets,
        floor=floor_text(diff.bisection_floor),
        warnings=list(step_warnings(diff)),
        audit_command=f"fabricdesign audit {shlex.quote(str(audited))} collected/",
        shared_files=_shared_files(diff.files),
        has_sonic=has_sonic,
    )


def _has_sonic(design: Design) -> bool:
    return any(device.nos == "sonic" for network in design.networks.values() for device in network.fabric.switches)


def _shared_files(files: FileChanges) -> list[str]:
    """List the files that differ and belong to no one device. A tool's many files go by their folder."""
    names = []
    for path in (*files.changed, *files.added):
        if path.startswith("exports/"):
            names.append("/".join(path.split("/")[:2]) + "/")
        elif not path.startswith(("configs/", "hosts/netplan/")):
            names.append(path)
    return sorted(set(names))
