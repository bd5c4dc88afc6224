"""The rule on how running configs carry congestion notification packets (CNPs)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.classification import (
    PacketMark,
    class_of,
    is_lossless,
    queue_of,
    settings_of,
    trusts_dscp,
)
from fabricdesign.existing.configs.ecn import runs_pfc_alone
from fabricdesign.existing.configs.port_faults import ANY_PORT, Defect, PortFault, Setting, violations
from fabricdesign.existing.configs.port_groups import PortGroup
from fabricdesign.existing.configs.roce_path import RocePath, roce_paths
from fabricdesign.existing.configs.roce_traffic import USUAL_CNP_QUEUE, RoceFabric
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import MapDscp, MapQueue
from fabricdesign.running.model.qos import PortQos


@config_rule("cnp-priority", Severity.WARNING)
def cnp_priority(context: ConfigContext) -> Iterator[Violation]:
    """CNPs have no strict queue of their own.

    CNPs share a class or a queue with RoCE or best effort, so they wait behind the congestion that they report; or
    their queue is not strict, which is a note where no port's is. A fabric that runs PFC alone has no CNPs.
    """
    faults = []
    for path in roce_paths(context):
        fabric = path.fabric
        if fabric.cnp_dscp is None or runs_pfc_alone(path):
            continue
        right = partial(_strict_cnps, fabric=fabric, cnp_dscp=fabric.cnp_dscp)
        is_strict_somewhere = any(right(group.qos) for group in path.sound)
        for group in path.sound:
            if defect := _shared_cnp_class(group.qos, fabric, fabric.cnp_dscp):
                faults.append(PortFault(fabric, group, defect._replace(right=right), Severity.WARNING))
            elif defect := _shared_cnp_queue(group.qos, fabric, fabric.cnp_dscp):
                defect = defect._replace(right=right, changes=_cnp_queue_as_on_peers(path, group, fabric.cnp_dscp))
                faults.append(PortFault(fabric, group, defect, Severity.WARNING))
            elif defect := _weighted_cnps(group.qos, fabric.cnp_dscp):
                severity = Severity.WARNING if is_strict_somewhere else Severity.NOTE
                faults.append(PortFault(fabric, group, defect._replace(right=right), severity))
    yield from violations(context.network, faults)


def _shared_cnp_class(qos: PortQos, fabric: RoceFabric, cnp_dscp: int) -> Defect | None:
    name = class_of(qos, PacketMark(cnp_dscp))
    if name is None or not trusts_dscp(qos):
        return None
    for owner, mark in (("RoCE", fabric.mark), ("best effort", PacketMark(0))):
        other = class_of(qos, mark)
        if other and other.value == name.value:
            target = _cnp_class(qos)
            return Defect(
                Setting(f"puts CNPs (DSCP {cnp_dscp}) in the class of {owner}", name),
                "so they wait behind other traffic",
                f"map DSCP {cnp_dscp} to a strict class of its own, or state the NICs' DSCP with --cnp-dscp",
                (MapDscp(port=ANY_PORT, dscp=cnp_dscp, traffic_class=target),) if target else (),
            )
    return None


def _shared_cnp_queue(qos: PortQos, fabric: RoceFabric, cnp_dscp: int) -> Defect | None:
    queue = queue_of(qos, PacketMark(cnp_dscp))
    if queue is None or not trusts_dscp(qos):
        return None
    for owner, mark in (("RoCE", fabric.mark), ("best effort", PacketMark(0))):
        other = queue_of(qos, mark)
        if other and other.value == queue.value:
            cause = other if queue.is_default else queue
            return Defect(
                Setting(f"sends CNPs (DSCP {cnp_dscp}) by queue {queue.value}, which {owner} uses", cause),
                "so they wait behind other traffic",
                "give their class a strict queue of its own",
            )
    return None


def _cnp_queue_as_on_peers(path: RocePath, group: PortGroup, cnp_dscp: int) -> tuple[MapQueue, ...]:
    mark = PacketMark(cnp_dscp)
    name = class_of(group.qos, mark)
    taken = {queue.value for other in (mark, path.fabric.mark, PacketMark(0)) if (queue := queue_of(group.qos, other))}
    for peer in path.sound:
        if name and peer.switch.dialect == group.switch.dialect and _strict_cnps(peer.qos, path.fabric, cnp_dscp):
            queue = settings_of(peer.qos, name).queue
            if queue and queue.value not in taken:
                return (MapQueue(port=ANY_PORT, traffic_class=name.value, queue=queue.value),)
            break
    return ()


def _cnp_class(qos: PortQos) -> str | None:
    """Choose a strict class for CNPs: one named for them, or else the nearest to their usual queue."""
    ranks = {
        name: ("cnp" not in name.lower(), abs(settings.queue.value - USUAL_CNP_QUEUE))
        for name, settings in qos.classes.items()
        if settings.queue and settings.strict and settings.strict.value and not is_lossless(qos, settings)
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _weighted_cnps(qos: PortQos, cnp_dscp: int) -> Defect | None:
    name = class_of(qos, PacketMark(cnp_dscp))
    strict = settings_of(qos, name).strict
    if name is None or strict is None or strict.value or not trusts_dscp(qos):
        return None
    setting = Setting(f"gives CNPs (DSCP {cnp_dscp}) a queue that is not strict", strict)
    target = _cnp_class(qos)
    if target and not any(other.value == target for other in qos.class_by_dscp.values()):
        # A strict class that nothing leads to was meant for them, so it is the map that is wrong.
        change = MapDscp(port=ANY_PORT, dscp=cnp_dscp, traffic_class=target)
        fix = f"map DSCP {cnp_dscp} to class {target}"
        return Defect(setting._replace(value=name), "so they wait for their turn", fix, (change,))
    return Defect(setting, "so they wait for their turn", f"give class {name.value} strict priority")


def _strict_cnps(qos: PortQos, fabric: RoceFabric, cnp_dscp: int) -> Setting | None:
    name = class_of(qos, PacketMark(cnp_dscp))
    strict = settings_of(qos, name).strict
    if name and strict and strict.value and trusts_dscp(qos) and not has_cnp_defect(qos, fabric):
        return Setting(f"puts them in the strict class {name.value}", name)
    return None


def has_cnp_defect(qos: PortQos, fabric: RoceFabric) -> bool:
    """Tell whether `cnp-priority` faults a port."""
    dscp = fabric.cnp_dscp
    if dscp is None:
        return False
    return bool(
        _shared_cnp_class(qos, fabric, dscp) or _shared_cnp_queue(qos, fabric, dscp) or _weighted_cnps(qos, dscp)
    )
