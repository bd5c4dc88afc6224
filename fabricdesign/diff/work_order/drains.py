"""The snippets with which a step drains its switches, keeps them drained, and returns them to service."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Set
from dataclasses import replace
from pathlib import PurePosixPath

from fabricdesign.compiler.stored.folder import open_bundle
from fabricdesign.configs import render_configs
from fabricdesign.configs.scripts import DrainSnippet, switch_snippets
from fabricdesign.diff.work_order.loading import loading
from fabricdesign.diff.work_order.step_configs import as_built
from fabricdesign.diff.work_order.task import CrewTask, TaskKind
from fabricdesign.model import Design
from fabricdesign.records import dataclass

_BY_HAND = "No snippet: take it out of routing on both sides by hand."
_BACK_BY_HAND = "No snippet: return it to routing by hand."


@dataclass(frozen=True, kw_only=True)
class StepDrains:
    """A step's files for draining, and the tasks that name them."""

    files: dict[str, str]
    """Each file's text, by its path in the work order."""
    tasks: list[CrewTask]


def step_drains(
    folder: str, before: Design, after: Design, tasks: Collection[CrewTask], *, is_first: bool
) -> StepDrains:
    """Give each of a step's drain and undrain tasks its snippet, and drain again wherever a config is loaded."""
    by_kind = {kind: {task.subject: task for task in tasks if task.kind == kind} for kind in TaskKind}
    drained = by_kind[TaskKind.DRAIN]
    returned = by_kind[TaskKind.UNDRAIN]
    drains = _snippets(before, drained, "drain")
    later_drains = _snippets(after, returned, "drain")
    undrains = _snippets(after, returned, "undrain")
    files = {}
    named = [task for task in tasks if task.kind not in (TaskKind.DRAIN, TaskKind.UNDRAIN)]

    def add(task: CrewTask, kind: TaskKind, snippet: DrainSnippet) -> None:
        path = f"{folder}/{kind.replace(' ', '-')}/{PurePosixPath(snippet.path).name}"
        files[path] = snippet.text
        named.append(replace(task, kind=kind, instruction=path))

    for name, task in drained.items():
        if name in drains:
            add(task, TaskKind.DRAIN, drains[name])
        else:
            named.append(replace(task, instruction=_BY_HAND))
    for name, task in returned.items():
        if name not in undrains:
            named.append(replace(task, instruction=_BACK_BY_HAND))
            continue
        if name in by_kind[TaskKind.SET_UP]:
            add(task, TaskKind.START_DRAINED, later_drains[name])
        elif name in by_kind[TaskKind.LOAD]:
            add(task, TaskKind.DRAIN_AGAIN, later_drains[name])
        add(task, TaskKind.UNDRAIN, undrains[name])

    if is_first:
        switches = (switch for network in before.networks.values() for switch in network.fabric.switches)
        nos_by_switch = {switch.name: switch.nos for switch in switches}
        for name, configs in _configs_to_prepare(before, drains).items():
            built = configs | _as_built(before, name, configs)
            # The switch is not yet drained, so any of its ports may carry traffic.
            ports = _cabled_ports(before, name)
            load = loading(nos_by_switch[name], f"{folder}/prepare/{name}", built, configs, ports)
            paths = {f"{folder}/prepare/{name}/{file_name}": text for file_name, text in configs.items()}
            files |= paths | load.files
            instruction = f"{', '.join(paths)}. {load.instruction}"
            named.append(replace(drained[name], kind=TaskKind.PREPARE, instruction=instruction))
            if outage := load.outage(ports):
                instruction = f"It must be prepared before it can be drained. {outage}"
                named.append(replace(drained[name], kind=TaskKind.OUTAGE, instruction=instruction))
    return StepDrains(files=files, tasks=named)


def _snippets(design: Design, names: Collection[str], action: str) -> dict[str, DrainSnippet]:
    return {snippet.hostname: snippet for snippet in switch_snippets(design, names) if snippet.action == action}


def _as_built(old: Design, switch: str, configs: Mapping[str, str]) -> dict[str, str]:
    built = as_built(old, {f"configs/{switch}/{name}": text for name, text in configs.items()})
    return {PurePosixPath(path).name: text for path, text in built.items()}


def _cabled_ports(design: Design, switch: str) -> Set[str]:
    names = set()
    for fabric in (network.fabric for network in design.networks.values() if switch in network.fabric):
        ports = fabric.end_port[fabric.end_device == fabric.index(switch)]
        names |= {fabric.ports[port].name for port in ports.tolist()}
    return names


def _configs_to_prepare(old: Design, drains: Mapping[str, DrainSnippet]) -> dict[str, dict[str, str]]:
    """Render the switches whose bundle has no drain for them, since their running configs lack what one edits."""
    if not old.stored or old.change:
        return {}
    built_files = open_bundle(old.stored.folder).manifest.sha256
    names = [name for name, snippet in drains.items() if snippet.path not in built_files]
    configs: dict[str, dict[str, str]] = {name: {} for name in names}
    for name, file_name, text in render_configs(old, names):
        configs[name][file_name] = text
    return configs
