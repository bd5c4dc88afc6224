"""The switch configs and hosts' netplan files that each step changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set

import numpy as np

from fabricdesign.compiler.stored.folder import open_bundle
from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts.files import netplan_files
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.work_order.cage_modes import StateAfterStep
from fabricdesign.model import Design
from fabricdesign.records import dataclass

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


def changed_files(
    step: int, before: StateAfterStep, after: StateAfterStep, schedule: Schedule, blank: Set[str]
) -> Iterator[list[ChangedFile]]:
    """Yield the files of each device that a step changes, or installs `blank`. A load script wants them all."""
    names = [name for name in _devices_that_may_change(step, schedule) if _stands_after(step, name, schedule)]
    for start in range(0, len(names), _DEVICES_AT_ONCE):
        batch = names[start : start + _DEVICES_AT_ONCE]
        standing = {name for name in batch if name not in blank and _stands_after(step - 1, name, schedule)}
        texts_before = {path: text for _, path, text in _device_files(before, standing)}
        if step == 1:
            texts_before |= as_built(before.design, texts_before)
        files_by_device = defaultdict(list)
        for device, path, text in _device_files(after, set(batch)):
            file = ChangedFile(device=device, path=path, before=texts_before.get(path), after=text)
            files_by_device[device].append(file)
        for files in files_by_device.values():
            if any(file.before != file.after for file in files):
                yield files


def as_built(old: Design, rendered: Mapping[str, str]) -> dict[str, str]:
    """Read the files that a bundle was built with, where its tables now give others. They are what the devices run."""
    if not old.stored or old.change:
        return {}
    bundle = open_bundle(old.stored.folder)
    texts = {}
    for path, text in rendered.items():
        if path in bundle.manifest.sha256 and not bundle.is_as_built(path, text.encode()):
            content = bundle.read_if_there(path)
            if content is not None and bundle.is_as_built(path, content):
                texts[path] = content.decode(errors="replace")
    return texts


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


def _device_files(state: StateAfterStep, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the device, the path in a bundle and the text of these devices' own files."""
    for switch, name, text in render_configs(state.design, names, adjust=state.with_held_cages):
        yield switch, f"configs/{switch}/{name}", text
    for path, text in netplan_files(state.design, names):
        yield path.removeprefix("netplan/").removesuffix(".yaml"), f"hosts/{path}", text
