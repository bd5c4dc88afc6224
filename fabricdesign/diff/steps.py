"""Cuts the work between two designs into the steps that the schedule gives it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.diff.cable_work import NO_LINK, CableWork
from fabricdesign.diff.numbered_links import matching_rows
from fabricdesign.diff.result import DeviceChange, InstalledDevice
from fabricdesign.diff.reuse import IndexPairs
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.step_result import StepDevice, WorkStep
from fabricdesign.diff.work_row import CableAction
from fabricdesign.diff.work_table import work_rows
from fabricdesign.enums import NetworkName
from fabricdesign.model import Bools, Ints
from fabricdesign.model.link_table import A_END, LinkTable
from fabricdesign.records import dataclass


class _TimedLinks(NamedTuple):
    """The links of one action, with the step in which each loses its old side and gets its new one, or 0."""

    rows: IndexPairs
    old_step: Ints
    new_step: Ints


def work_steps(
    schedule: Schedule, devices: Sequence[DeviceChange], *, files_differ: bool, most_rows: int | None = None
) -> tuple[WorkStep, ...]:
    """Describe each step. `most_rows` shortens each action's list of links, but leaves the counts whole."""
    steps = _steps_without_work(schedule, has_work=files_differ or not schedule.work.is_empty)
    timed_links = _timed_links(schedule, last_step=len(steps))
    forecast = _audit_forecast(schedule)
    old_devices = {device.name: device.old for device in devices if device.old}
    new_devices = {device.name: device.new for device in devices if device.new}

    filled = []
    for step in steps:
        work = _work_of_step(schedule.work, timed_links, step.number)
        filled_step = replace(
            step,
            links=sum(len(rows.old) for rows in work.links_by_action.values()),
            taken_out=_devices_of_step(old_devices, schedule.take_out_step, step.number),
            put_in=_devices_of_step(new_devices, schedule.put_in_step, step.number),
            correct_links=forecast.correct_links(step.number),
            rows=tuple(work_rows(work, most_rows)),
        )
        filled.append(filled_step)
    return tuple(filled)


def _steps_without_work(schedule: Schedule, *, has_work: bool) -> list[WorkStep]:
    """Give the schedule's steps. Where it has none, labels and configs that change still need one."""
    undisturbed = WorkStep(
        number=1,
        drain=(),
        links=0,
        bisection_lower_gbps=schedule.intact_gbps,
        networks_below_floor=(),
        hosts_cut_off=(),
        taken_out=(),
        put_in=(),
        correct_links={},
        rows=(),
    )
    if not schedule.steps and has_work:
        return [undisturbed]
    return [
        replace(
            undisturbed,
            number=number,
            drain=tuple(step.drain),
            bisection_lower_gbps=step.bisection_lower_gbps,
            networks_below_floor=tuple(step.networks_below_floor),
            hosts_cut_off=tuple(step.hosts_cut_off),
        )
        for number, step in enumerate(schedule.steps, start=1)
    ]


def _devices_of_step(
    devices: Mapping[str, InstalledDevice], step_by_name: Mapping[str, int], number: int
) -> tuple[StepDevice, ...]:
    return tuple(
        StepDevice(name=name, model=device.model, rack=device.rack, unit=device.unit)
        for name, device in devices.items()
        if step_by_name.get(name) == number
    )


def _timed_links(schedule: Schedule, *, last_step: int) -> dict[CableAction, _TimedLinks]:
    """Time the links of every action. One that is relabeled while it stays in service waits for the last step."""
    links_by_action = schedule.work.links_by_action | {CableAction.RECONFIGURE: _reconfigured_links(schedule)}
    timed = {}
    for action in CableAction:
        rows = links_by_action[action]
        timed[action] = _TimedLinks(
            rows=rows,
            old_step=_steps_of_rows(schedule.unplug_step, rows.old, last_step),
            new_step=_steps_of_rows(schedule.plug_step, rows.new, last_step),
        )
    return timed


def _steps_of_rows(step_by_row: Ints, rows: Ints, last_step: int) -> Ints:
    steps = np.where(step_by_row[rows] == 0, last_step, step_by_row[rows])
    return np.where(rows == NO_LINK, 0, steps)


def _reconfigured_links(schedule: Schedule) -> IndexPairs:
    """Pair the links that go out of service for a while, though nothing is done to their cables."""
    work = schedule.work
    with_cable_work = np.concatenate([rows.old for rows in work.links_by_action.values()])
    old_rows = np.setdiff1d(np.flatnonzero(schedule.unplug_step), with_cable_work)
    chosen, new_rows = matching_rows(work.old.end_id[old_rows, A_END], work.new.end_id[:, A_END])
    return IndexPairs(old=old_rows[chosen], new=new_rows)


def _work_of_step(work: CableWork, timed_links: Mapping[CableAction, _TimedLinks], number: int) -> CableWork:
    """Cut the work down to one step. A link with only one side in it counts as removed or as added."""
    links_by_action = {}
    unplugged_alone = []
    plugged_alone = []
    for action, links in timed_links.items():
        is_unplugged = links.old_step == number
        is_plugged = links.new_step == number
        is_whole = is_unplugged & is_plugged
        links_by_action[action] = IndexPairs(old=links.rows.old[is_whole], new=links.rows.new[is_whole])
        unplugged_alone.append(links.rows.old[is_unplugged & ~is_plugged])
        plugged_alone.append(links.rows.new[is_plugged & ~is_unplugged])
    removed = np.sort(np.concatenate(unplugged_alone))
    added = np.sort(np.concatenate(plugged_alone))
    links_by_action[CableAction.REMOVE] = IndexPairs(old=removed, new=np.full(len(removed), NO_LINK))
    links_by_action[CableAction.ADD] = IndexPairs(old=np.full(len(added), NO_LINK), new=added)
    return replace(work, links_by_action=links_by_action)


@dataclass(frozen=True, eq=False, kw_only=True)
class _AuditForecast:
    """When each of the new design's links looks right to `audit`, which sees neither parts nor addresses."""

    network_names: list[NetworkName]
    network: Ints
    plug_step: Ints
    right_until_step: Ints
    """The step that unplugs an old link that looks the same, or 0 where there is none."""

    def correct_links(self, number: int) -> dict[NetworkName, int]:
        is_correct: Bools = (self.plug_step <= number) | (number < self.right_until_step)
        counts = np.bincount(self.network[is_correct], minlength=len(self.network_names)).tolist()
        return dict(zip(self.network_names, counts, strict=True))


def _audit_forecast(schedule: Schedule) -> _AuditForecast:
    new = schedule.work.new.table
    old_rows = np.flatnonzero(schedule.unplug_step)
    new_rows = np.flatnonzero(schedule.plug_step)
    old_looks = _as_audit_sees(schedule.work.old.table, old_rows)
    unplug_step_by_look = dict(zip(old_looks, schedule.unplug_step[old_rows].tolist(), strict=True))
    right_until_step = np.zeros(len(new), np.int64)
    right_until_step[new_rows] = [unplug_step_by_look.get(look, 0) for look in _as_audit_sees(new, new_rows)]
    return _AuditForecast(
        network_names=[network.name for network in new.networks],
        network=new.network,
        plug_step=schedule.plug_step,
        right_until_step=right_until_step,
    )


def _as_audit_sees(table: LinkTable, rows: Ints) -> list[tuple[object, ...]]:
    """Give each link's devices and ports, and on InfiniBand its speed, which LLDP tables don't show."""
    speeds = np.where(table.is_ethernet[rows], 0, table.speed_gbps[rows]).tolist()
    return list(zip(*table.device_name[rows].T, *table.port_name[rows].T, speeds, strict=True))
