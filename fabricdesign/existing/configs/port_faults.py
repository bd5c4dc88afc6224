"""Turns what is wrong on groups of ports into few findings, each with a port that has it right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.checks.rule import Subject, Violation, names_text
from fabricdesign.existing.configs.port_groups import PortGroup
from fabricdesign.existing.configs.roce_traffic import RoceFabric
from fabricdesign.existing.configs.rule import blamed, commands
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import (
    DisableLinkPause,
    EnableWatchdog,
    MakeLossless,
    MapDscp,
    MapQueue,
    SetEcn,
    TrustDscp,
)
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, SwitchPort

QosChange = TrustDscp | MapDscp | MapQueue | MakeLossless | SetEcn | EnableWatchdog | DisableLinkPause
ANY_PORT = ""
"""The port of a `Defect`'s change, which is made on each port in turn."""
_MOST_REPORTED_APART = 2
_WORST_FIRST = list(Severity)


class Setting(NamedTuple):
    """What a port does, as words that follow its name, and the value that makes it so."""

    text: str
    value: Value[object]

    def __str__(self) -> str:
        return f"{self.text} (the platform's default)" if self.value.is_default else self.text


class Defect(NamedTuple):
    """A wrong setting, whichever ports have it."""

    setting: Setting
    harm: str
    fix: str
    changes: tuple[QosChange, ...] = ()
    right: Callable[[PortQos], Setting | None] | None = None
    """Describes the same setting of another port, if that port has it right."""


class PortFault(NamedTuple):
    """A defect of some ports."""

    fabric: RoceFabric
    group: PortGroup
    defect: Defect
    severity: Severity
    witness: str = ""
    """Who has it right, where the rule knows that best."""


def violations(network: RunningNetwork, faults: Iterable[PortFault]) -> Iterator[Violation]:
    """Report a defect once for each switch, or just once where many switches share it, or none has it right."""
    by_text: dict[str, dict[str, list[PortFault]]] = defaultdict(lambda: defaultdict(list))
    for fault in faults:
        by_text[fault.defect.setting.text][fault.group.switch.name].append(fault)
    alike: dict[tuple[str, Severity], list[list[PortFault]]] = defaultdict(list)
    for text, by_switch in by_text.items():
        for found in by_switch.values():
            found.sort(key=_rank)
            alike[text, found[0].severity].append(found)
    for each in alike.values():
        is_on_all = {found[0].group.switch.name for found in each} == set(each[0][0].fabric.switches)
        if len(each) <= _MOST_REPORTED_APART and not is_on_all and _witness(network, each[0][0]):
            yield from (_violation(network, found) for found in each)
        else:
            yield shared_by(_violation(network, each[0]), [found[0].group.switch.name for found in each])


def shared_by(violation: Violation, names: Sequence[str]) -> Violation:
    """Widen a finding on the first of some switches to all of them. Its line and commands stay the first one's."""
    if len(names) == 1:
        return violation
    place = violation.subject.input_place if isinstance(violation.subject, Subject) else ""
    subject = Subject(names_text(names), devices=tuple(names), input_place=place)
    fix = f"{violation.fix}, on each of them"
    if violation.commands:
        fix += f"; the lines are for {names[0]}"
    return violation._replace(subject=subject, fix=fix)


def _rank(fault: PortFault) -> tuple[int, bool]:
    """Put the worst first, and then those with a neighbor to show."""
    return _WORST_FIRST.index(fault.severity), fault.group.faces != "switch"


def _violation(network: RunningNetwork, faults: Sequence[PortFault]) -> Violation:
    faults = [fault for fault in faults if fault.severity != Severity.NOTE] or faults
    first = faults[0]
    switch = first.group.switch
    ports = [port for fault in faults for port in fault.group.ports]
    message = ", ".join(filter(None, (str(first.defect.setting), first.defect.harm)))
    if witness := _witness(network, first):
        message += f"; {witness}"
    changes = (
        replace(change, port=port) for fault in faults for port in fault.group.ports for change in fault.defect.changes
    )
    return Violation(
        subject=blamed(switch, first.defect.setting.value.place, ports),
        message=message,
        fix=first.defect.fix,
        severity=first.severity,
        commands=commands(switch, changes),
    )


def _witness(network: RunningNetwork, fault: PortFault) -> str:
    """Say what the far end has, if it is right; or else another port of the switch, or of a peer."""
    describe = fault.defect.right
    if fault.witness or describe is None:
        return fault.witness

    def right(qos: PortQos) -> Setting | None:
        setting = describe(qos)
        return setting if setting and setting.text != fault.defect.setting.text else None

    for far in far_ends(network, fault.group):
        if far.port.qos and (setting := right(far.port.qos)):
            return f"its neighbor {far} {setting} at {setting.value.place}"
    switch = fault.group.switch
    tier = network.tiers.get(switch.name)

    def distance(group: PortGroup) -> tuple[bool, bool]:
        return group.switch is not switch, network.tiers.get(group.switch.name) != tier

    for group in sorted(fault.fabric.groups, key=distance):
        if setting := right(group.qos):
            return f"{group_name(group)} {setting} at {setting.value.place}"
    return ""


def group_name(group: PortGroup) -> str:
    """Name a group by its switch and first port."""
    return ":".join((group.switch.name, *group.ports[:1]))


def far_ends(network: RunningNetwork, group: PortGroup) -> Iterator[SwitchPort]:
    """Yield the ports at the other ends of a group's links."""
    if group.faces == "switch":
        yield from filter(None, (network.far_end(group.switch, port) for port in group.ports))
