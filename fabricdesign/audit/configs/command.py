"""The `audit` command for running configs: reads them, and compares each with the one that the design renders."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fabricdesign import compiler
from fabricdesign.audit import chosen_networks
from fabricdesign.audit.configs.grouping import drift_entries, not_compared_entries
from fabricdesign.audit.configs.result import ConfigAudit, Drift, NotCompared, UnplannedSwitch
from fabricdesign.audit.configs.switches import compare_switch
from fabricdesign.configs import refusals, render_configs
from fabricdesign.importers.names import device_key
from fabricdesign.model import Design
from fabricdesign.running.batches import run_all
from fabricdesign.running.files import ReadSwitches, read_switches
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.units import counted, some

_NAMES_SHOWN = 4


class _SwitchAudit(NamedTuple):
    drift: list[Drift]
    not_compared: list[NotCompared]
    is_compared: bool


def audit_configs(
    intent: Path,
    paths: Sequence[Path],
    *,
    network_names: Sequence[str] = (),
    on_step: Callable[[str], None] = lambda step: None,
) -> ConfigAudit:
    """Design the cluster, and check the configs in these files and folders against the named networks, or all."""
    read = read_switches(paths)
    on_step(f"designing {intent}")
    design = compiler.load(intent)
    on_step("comparing")
    return config_audit_result(design, read, network_names)


def config_audit_result(design: Design, read: ReadSwitches, network_names: Sequence[str] = ()) -> ConfigAudit:
    """Compare each switch that was read with its planned config."""
    networks = chosen_networks(design, network_names)
    refused = {name: reason for network in networks for name, reason in refusals(design, network).items()}
    planned = [switch.name for network in networks for switch in network.fabric.switches if switch.name not in refused]
    every_name = [switch.name for network in design.networks.values() for switch in network.fabric.switches]
    found_by_name, unplanned = _matched(every_name, read)

    given = found_by_name.keys() & set(planned)
    jobs = []
    for name, files in groupby(render_configs(design, given), key=lambda file: file[0]):
        found = found_by_name[name]
        jobs.append(partial(_audit_switch, name, {file: text for _, file, text in files}, found, read))
    audits = run_all(jobs)
    drift = [entry for audit in audits for entry in audit.drift]
    not_compared = [entry for audit in audits for entry in audit.not_compared]
    compared = sum(audit.is_compared for audit in audits)

    return ConfigAudit(
        design=design.name,
        passed=compared > 0 and not drift,
        complete=0 < compared == len(planned) and not not_compared,
        verdict=_verdict(drift, not_compared, compared, len(planned), len(unplanned)),
        planned_switches=len(planned),
        compared_switches=compared,
        drift=tuple(drift),
        not_compared=tuple(not_compared),
        uncollected=tuple(name for name in planned if name not in given),
        unplanned=tuple(UnplannedSwitch(device=switch.name, place=str(switch.place)) for switch in unplanned),
        notes=tuple(_notes(read, refused, found_by_name.keys() - given - refused.keys())),
    )


def _audit_switch(name: str, files: Mapping[str, str], found: RunningSwitch, read: ReadSwitches) -> _SwitchAudit:
    comparison, is_compared = compare_switch(name, files, found, read.texts[found.place])
    return _SwitchAudit(drift_entries(comparison), not_compared_entries(comparison), is_compared)


def _matched(names: Sequence[str], read: ReadSwitches) -> tuple[dict[str, RunningSwitch], list[RunningSwitch]]:
    """Match configs to planned switches by host name, and then by the file's name. Also give those left over."""
    name_by_key = {device_key(name): name for name in names}
    found_by_name = {}
    unplanned = []
    for switch in sorted(read.switches, key=lambda switch: device_key(switch.name) not in name_by_key):
        file_name = read.texts[switch.place][0].fallback_name
        name = name_by_key.pop(device_key(switch.name), None) or name_by_key.pop(device_key(file_name), None)
        if name:
            found_by_name[name] = switch
        else:
            unplanned.append(switch)
    return found_by_name, unplanned


def _verdict(
    drift: Sequence[Drift], not_compared: Sequence[NotCompared], compared: int, planned: int, unplanned: int
) -> str:
    if not compared:
        return "Nothing was compared: the files hold no config of a switch that the design configures."
    planned_text = counted(planned, "planned switch", "planned switches")
    if drift:
        drifted = counted(len({entry.device for entry in drift}), "switch", "switches")
        sentences = [f"Not as planned: {counted(len(drift), 'difference')} on {drifted}."]
    elif compared == planned and not not_compared:
        sentences = [f"No drift on {planned_text}."]
    else:
        sentences = ["No drift in what was compared."]
    if compared < planned:
        sentences.append(f"Only {compared:,} of {planned_text} could be compared.")
    if not_compared:
        sentences.append(
            f"{counted(len(not_compared), 'part')} of the configs could not be compared, and may be drift."
        )
    if unplanned:
        sentences.append(f"The design lacks {counted(unplanned, 'switch', 'switches')} of those given.")
    return " ".join(sentences)


def _notes(read: ReadSwitches, refused: dict[str, str], in_other_networks: Collection[str]) -> Iterator[str]:
    for reason in dict.fromkeys(refused.values()):
        names = some([name for name in refused if refused[name] == reason], _NAMES_SHOWN)
        yield f"The design has no config for {names}: {reason}."
    if in_other_networks:
        yield f"Left out, as they are in other networks: {some(sorted(in_other_networks), _NAMES_SHOWN)}."
    for problem in (*read.problems, *read.notices):
        line = problem.position.line if problem.position else 1
        yield f"{problem.file}:{line}: {problem.message}; {problem.fix}"
