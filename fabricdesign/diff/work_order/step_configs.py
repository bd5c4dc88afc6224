"""The switch configs and hosts' netplan files that each step changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass

import numpy as np

from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts.files import netplan_files
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.work_order.interim_design import design_after
from fabricdesign.model import Design

_DEVICES_AT_ONCE = 512
"""A large fabric's configs would not fit in memory together."""


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    """One file of one device, before and after a step."""

    device: str
    path: str
    """Its path in a bundle."""
    before: str | None
    """It is None where the device had no such file, or starts from nothing."""
    after: str


def changed_files(step: int, old: Design, new: Design, schedule: Schedule, blank: Set[str]) -> Iterator[ChangedFile]:
    """Yield the files that differ after a step, and every file of the `blank` devices, which it installs."""
    design_before = design_after(step - 1, old, new, schedule)
    design = design_after(step, old, new, schedule)
    names = [name for name in _devices_that_may_change(step, schedule) if _stands_after(step, name, schedule)]
    for start in range(0, len(names), _DEVICES_AT_ONCE):
        batch = names[start : start + _DEVICES_AT_ONCE]
        standing = {name for name in batch if name not in blank and _stands_after(step - 1, name, schedule)}
        texts_before = {path: text for _, path, text in _device_files(design_before, standing)}
        for device, path, text in _device_files(design, set(batch)):
            if text != texts_before.get(path):
                yield ChangedFile(device=device, path=path, before=texts_before.get(path), after=text)


def _devices_that_may_change(step: int, schedule: Schedule) -> list[str]:
    """List all devices for the first and last steps, which change settings too, and otherwise those it touches."""
    old = schedule.work.old.table
    new = schedule.work.new.table
    names = list(dict.fromkeys(device.name for device in (*new.devices, *old.devices)))
    if step in (1, len(schedule.steps)):
        return names
    ends = np.concatenate([old.device_name[schedule.unplug_step == step], new.device_name[schedule.plug_step == step]])
    touched = set(ends.ravel().tolist())
    return [name for name in names if name in touched or schedule.put_in_step.get(name) == step]


def _stands_after(step: int, name: str, schedule: Schedule) -> bool:
    put_in_step = schedule.put_in_step.get(name)
    take_out_step = schedule.take_out_step.get(name)
    if put_in_step is not None and put_in_step <= step:
        return True
    if take_out_step is not None:
        return take_out_step > step
    return put_in_step is None


def _device_files(design: Design, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the device, the path in a bundle and the text of these devices' own files."""
    for switch, name, text in render_configs(design, names):
        yield switch, f"configs/{switch}/{name}", text
    for path, text in netplan_files(design, names):
        yield path.removeprefix("netplan/").removesuffix(".yaml"), f"hosts/{path}", text
