"""Lists the files of a work order: each step's configs, the page and the CSV file."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fabricdesign.diff.parts import parts_total_text
from fabricdesign.diff.result import DesignDiff
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.step_result import SwitchOutage, WorkStep
from fabricdesign.diff.step_text import bisection_text, devices_text, floor_text, step_warnings
from fabricdesign.diff.work_order.cable_tasks import CableTasks
from fabricdesign.diff.work_order.cage_modes import StateAfterStep, mode_changes
from fabricdesign.diff.work_order.config_changes import ChangedLines, ConfigChanges
from fabricdesign.diff.work_order.device_tasks import DeviceTasks
from fabricdesign.diff.work_order.drains import step_drains
from fabricdesign.diff.work_order.loading import Loading, loading
from fabricdesign.diff.work_order.outside_tasks import outside_link_tasks
from fabricdesign.diff.work_order.panel_tasks import panel_tasks
from fabricdesign.diff.work_order.purchase import purchase_text
from fabricdesign.diff.work_order.routing_tasks import link_drain_tasks, subnet_manager_tasks
from fabricdesign.diff.work_order.shared_files import SharedFiles
from fabricdesign.diff.work_order.step_configs import ChangedFile, changed_files
from fabricdesign.diff.work_order.task import CrewTask, TaskKind
from fabricdesign.intent.manifest import MANIFEST
from fabricdesign.model import Design
from fabricdesign.output.csv_text import rows_text
from fabricdesign.records import dataclass
from fabricdesign.resources import template_environment
from fabricdesign.units import some

PAGE = "work-order.html"
TABLE = "work-order.csv"
PURCHASE = "purchase.csv"
_CSV_HEADER = ("step", "task", "subject", "place", "far_place", "instruction", "bisection_lower_gbps")
_BREAKOUT_WARNING = "The switch is live: first check that its OS does this without disturbing other ports."
_BREAKOUT_BY_RESTART = "The load makes this change, and stops the whole switch."
_NAMES_SHOWN = 6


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
    examples: list[ChangedLines]
    """One changed line of each kind."""


class WorkOrder:
    """Renders a work order, and notes on the way which switches need an outage."""

    def __init__(self, diff: DesignDiff, old: Design, new: Design, schedule: Schedule) -> None:
        self._diff = diff
        self._old = old
        self._new = new
        self._schedule = schedule
        self._device_tasks = DeviceTasks(old, new, schedule, diff.devices.rows)
        self._cable_tasks = CableTasks(schedule, self._device_tasks.unracked())
        self._panel_tasks = panel_tasks(old, new, schedule)
        self._shared = SharedFiles(diff, old, new)
        self._sheets: list[_StepSheet] = []

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield the path and the text of every file."""
        before = StateAfterStep(0, self._old, self._new, self._schedule)
        for step in self._diff.steps:
            after = StateAfterStep(step.number, self._old, self._new, self._schedule)
            yield from self._step_files(step, before, after)
            before = after
        if self._sheets:
            yield from self._shared.load_scripts()
        yield PURCHASE, purchase_text(self._diff.buy)
        yield TABLE, _table_text(self._sheets)
        yield PAGE, _page_text(self.diff_with_outages(), self._sheets)

    def diff_with_outages(self) -> DesignDiff:
        """Add the outages to the diff, once `files` has run through."""
        outages = tuple(
            SwitchOutage(step=sheet.step.number, switch=task.subject, reason=task.instruction)
            for sheet in self._sheets
            for task in sheet.tasks[TaskKind.OUTAGE]
        )
        return replace(self._diff, switch_outages=outages)

    def _step_files(self, step: WorkStep, before: StateAfterStep, after: StateAfterStep) -> Iterator[tuple[str, str]]:
        folder = f"step{step.number:02d}"
        blank = self._device_tasks.blank(step)
        changes = ConfigChanges(step.number, self._schedule, drained=set(step.drain))
        instructions = {}
        loadings = {}
        changed_switches = set()
        for files in changed_files(step.number, before, after, self._schedule, blank):
            name = files[0].device
            for file in files:
                yield f"{folder}/{file.path}", file.after
                changes.add(file)
            instructions[name] = ", ".join(f"{folder}/{file.path}" for file in files)
            if not files[0].path.startswith("configs/"):
                continue
            changed_switches.add(name)
            if name not in blank:
                load = self._loading(step, folder, files, changes.standing_ports.get(name, set()))
                yield from load.files.items()
                instructions[name] += f". {load.instruction}"
                loadings[name] = replace(load, files={})

        on_devices = list(self._device_tasks.of_step(step, instructions))
        drains = step_drains(folder, before.design, after.design, on_devices, is_first=step.number == 1)
        shared = self._shared.of_step(step, after.design, changed_switches)
        yield from (drains.files | shared.files).items()
        tasks: dict[TaskKind, list[CrewTask]] = {kind: [] for kind in TaskKind}
        for task in (
            *drains.tasks,
            *shared.tasks,
            *self._cable_tasks.of_step(step.number, is_last=step.number == len(self._diff.steps)),
            *self._panel_tasks.get(step.number, ()),
            *outside_link_tasks(step, before.design, after.design),
            *self._cautions(step, before, after, loadings, changes),
        ):
            tasks[task.kind].append(task)
        for task in (*link_drain_tasks(tasks), *subnet_manager_tasks(step.number, self._new, self._schedule)):
            tasks[task.kind].append(task)
        sheet = _StepSheet(
            step=step,
            folder=folder,
            bisection=bisection_text(step, self._diff.bisection_floor),
            devices=devices_text(step),
            drain=some(step.drain, _NAMES_SHOWN) or "no switch",
            tasks=tasks,
            examples=changes.examples,
        )
        self._sheets.append(sheet)

    def _loading(self, step: WorkStep, folder: str, files: Sequence[ChangedFile], standing: Set[str]) -> Loading:
        name = files[0].device
        before = {PurePosixPath(file.path).name: file.before for file in files if file.before is not None}
        after = {PurePosixPath(file.path).name: file.after for file in files}
        nos = self._device_tasks.nos(step.number, name)
        return loading(nos, f"{folder}/configs/{name}", before, after, standing)

    def _cautions(
        self,
        step: WorkStep,
        before: StateAfterStep,
        after: StateAfterStep,
        loadings: Mapping[str, Loading],
        changes: ConfigChanges,
    ) -> Iterator[CrewTask]:
        """Yield the tasks that say what loading the configs does to traffic."""
        task = self._device_tasks.task
        for name, load in loadings.items():
            if outage := load.outage(changes.ports_in_service.get(name, set())):
                yield task(TaskKind.OUTAGE, step, name, outage)
        for name, text in mode_changes(before, after, loadings.keys() - set(step.drain)):
            warning = _BREAKOUT_BY_RESTART if loadings[name].restart_reason else _BREAKOUT_WARNING
            yield task(TaskKind.BREAKOUT, step, name, f"{text} {warning}")
        for name, instruction in changes.live_port_instructions().items():
            yield task(TaskKind.LIVE_PORT, step, name, instruction)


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


def _page_text(diff: DesignDiff, sheets: Sequence[_StepSheet]) -> str:
    new_path = Path(diff.new.path)
    audited = new_path.parent if new_path.name == MANIFEST else new_path
    template = template_environment().get_template("work_order/work_order.html.j2")
    return template.render(
        diff=diff,
        sheets=sheets,
        purchase_total=parts_total_text(diff.buy),
        floor=floor_text(diff.bisection_floor),
        warnings=list(step_warnings(diff)),
        audit_command=f"fabricdesign audit {shlex.quote(str(audited))} collected/",
    )
