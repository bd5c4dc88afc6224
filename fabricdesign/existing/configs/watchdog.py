"""The rule on the PFC watchdog in running configs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.classification import (
    class_of,
)
from fabricdesign.existing.configs.port_faults import ANY_PORT, Defect, PortFault, Setting, violations
from fabricdesign.existing.configs.port_groups import PortGroup, has_pfc
from fabricdesign.existing.configs.roce_carriers import name_stem
from fabricdesign.existing.configs.roce_path import RocePath, roce_paths
from fabricdesign.existing.configs.roce_traffic import RoceFabric, port_count
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import EnableWatchdog
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.values import Value

_SWITCHES_IN_A_RACK = 2


@config_rule("pfc-watchdog", Severity.WARNING)
def pfc_watchdog(context: ConfigContext) -> Iterator[Violation]:
    """No PFC watchdog guards a lossless port.

    No PFC watchdog guards a lossless port, so one stuck NIC can pause the whole fabric. It is a note where all the
    switches guard the same part of their ports, and on one switch or a pair that has none and goes by CoS alone.
    """
    yield from violations(context.network, (fault for path in roce_paths(context) for fault in _unguarded_ports(path)))


def _unguarded_ports(path: RocePath) -> Iterator[PortFault]:
    lossless = [group for group in path.sound if has_pfc(group.qos) and group.qos.watchdog]
    in_use = [group for group in lossless if group.faces != "unknown"] or lossless
    unguarded = [group for group in in_use if not _watchdog(group.qos)]
    if not unguarded:
        return
    guarded = [group for group in lossless if _watchdog(group.qos)]
    if not guarded and path.fabric.mark.dscp is None and len(path.fabric.switches) <= _SWITCHES_IN_A_RACK:
        # A storm stays in the rack, and Microsoft's Azure Local guide asks for no watchdog there.
        yield from (_unguarded(path.fabric, group)._replace(severity=Severity.NOTE) for group in unguarded)
        return
    guarding = {group.switch.name for group in guarded}
    lacking = {group.switch.name for group in unguarded}
    is_policy = guarding <= lacking and port_count(unguarded) > len(lacking)
    stems = {name: name_stem(name) for name in path.fabric.switches}
    guarded_places = {(stems[group.switch.name], port) for group in guarded for port in group.ports}
    for group in unguarded:
        fault = _unguarded(path.fabric, group)
        if not is_policy or group.switch.name not in guarding:
            yield fault
            continue
        stem = stems[group.switch.name]
        unlike_peers = tuple(port for port in group.ports if (stem, port) in guarded_places)
        if unlike_peers:
            yield fault._replace(group=replace(group, ports=unlike_peers))
        else:
            yield fault._replace(severity=Severity.NOTE)


def _unguarded(fabric: RoceFabric, group: PortGroup) -> PortFault:
    name = class_of(group.qos, fabric.mark)
    defect = Defect(
        Setting("has PFC but no watchdog", group.qos.watchdog or Value(None, *group.switch.place)),
        "so a storm of pauses can stop the fabric",
        "turn on the PFC watchdog",
        (EnableWatchdog(port=ANY_PORT, traffic_class=name.value),) if name else (),
        _watchdog,
    )
    return PortFault(fabric, group, defect, Severity.WARNING)


def _watchdog(qos: PortQos) -> Setting | None:
    return Setting("has one", qos.watchdog) if qos.watchdog and qos.watchdog.value else None
