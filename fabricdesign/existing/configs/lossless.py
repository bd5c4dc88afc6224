"""Rules on whether running configs keep RoCE lossless from host to host."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import Violation, names_text
from fabricdesign.existing.configs.classification import PacketMark, class_of, keeps_lossless
from fabricdesign.existing.configs.port_faults import ANY_PORT, Defect, PortFault, Setting, shared_by, violations
from fabricdesign.existing.configs.port_groups import PortGroup, has_pfc
from fabricdesign.existing.configs.roce_hop import Hop, lossless_changes, lossy_class
from fabricdesign.existing.configs.roce_path import RocePath, roce_paths
from fabricdesign.existing.configs.roce_traffic import USUAL_ROCE_DSCP, RoceFabric, is_stock_sonic, roce_traffic
from fabricdesign.existing.configs.rule import ConfigContext, blamed, config_rule
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import DisableLinkPause
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value


@config_rule("lossless-consistency", Severity.ERROR)
def lossless_consistency(context: ConfigContext) -> Iterator[Violation]:
    """A port's trust, class or PFC priority makes RoCE lossy.

    A port does not trust RoCE's DSCP, puts it in a lossy class, pauses another priority than its neighbors, ignores
    their pauses, or rewrites it to a DSCP that is lossy further on. One lossy hop is enough to stall RoCE. It is a
    warning where the hosts on those ports may be set up to match, and a note on the MLAG peer link of a fabric that
    goes by CoS alone.
    """
    faults = (_weighed_on_peer_link(fault) for path in roce_paths(context) for fault in path.inconsistent)
    yield from violations(context.network, faults)


def _weighed_on_peer_link(fault: PortFault) -> PortFault:
    """Such a pair often has a storage VLAN on each switch, which Microsoft's Azure Local guide keeps off that link."""
    switch = fault.group.switch
    lags = {switch.ports[name].parent or name for name in fault.group.ports}
    if _may_stay_in_its_vlan(fault) and lags == {switch.peer_link}:
        return _as_note(fault, "which matters only if RoCE's VLAN crosses this peer link")
    return fault


def _may_stay_in_its_vlan(fault: PortFault) -> bool:
    return fault.fabric.mark.dscp is None and fault.severity == Severity.WARNING


def _as_note(fault: PortFault, reason: str) -> PortFault:
    defect = fault.defect._replace(harm=f"{fault.defect.harm}, {reason}")
    return fault._replace(defect=defect, severity=Severity.NOTE)


@config_rule("pfc-missing", Severity.ERROR)
def pfc_missing(context: ConfigContext) -> Iterator[Violation]:
    """A port has PFC off in a lossless fabric. It is a warning where the ports like it have none either, so that RoCE
    may not be meant to cross them, and a note where RoCE goes by CoS alone and only routed ports lack it. Ports to
    border routers, and to switches without RoCE, are not checked."""
    yield from violations(context.network, (fault for path in roce_paths(context) for fault in _without_pfc(path)))


def _without_pfc(path: RocePath) -> Iterator[PortFault]:
    lossy_in_vlans = {fault.group.switch.name for fault in path.without_pfc if not _is_routed_uplink(fault.group)}
    for fault in path.without_pfc:
        if _may_stay_in_its_vlan(fault) and fault.group.switch.name not in lossy_in_vlans:
            yield _as_note(fault, "which matters only if RoCE leaves its VLAN: a routed port carries no CoS")
        else:
            yield fault


def _is_routed_uplink(group: PortGroup) -> bool:
    return group.is_routed and group.faces in ("router", "switch")


@config_rule("link-pause", Severity.WARNING)
def link_pause(context: ConfigContext) -> Iterator[Violation]:
    """An EOS or NX-OS port has link-level flow control (802.3x) beside PFC. A port runs only one of them, and a Nexus
    9000 picks link-level pauses, which stop every class."""
    faults = []
    for path in roce_paths(context):
        for group in path.sound:
            if group.qos.link_pause and has_pfc(group.qos):
                defect = Defect(
                    Setting("has link-level flow control beside PFC", group.qos.link_pause),
                    "so PFC may not run, and a pause may stop every class",
                    "set `flowcontrol send off` and `flowcontrol receive off`",
                    (DisableLinkPause(port=ANY_PORT),),
                    right=_pfc_alone,
                )
                faults.append(PortFault(path.fabric, group, defect, Severity.WARNING))
    yield from violations(context.network, faults)


def _pfc_alone(qos: PortQos) -> Setting | None:
    if qos.sends_pause and has_pfc(qos) and not qos.link_pause:
        return Setting("has PFC alone", qos.sends_pause)
    return None


@config_rule("qos-missing", Severity.ERROR)
def qos_missing(context: ConfigContext) -> Iterator[Violation]:
    """A switch lacks the PFC and ECN that its peers have.

    A switch has neither PFC nor an ECN class for RoCE, though its peers have. It is a warning where the links don't
    prove that RoCE crosses it. Out-of-band and front-end switches are not checked.
    """
    yield from violations(context.network, (fault for path in roce_paths(context) for fault in _bare_switches(path)))


def _bare_switches(path: RocePath) -> Iterator[PortFault]:
    fabric = path.fabric
    examples = {group.switch.name: group for group in reversed(fabric.groups) if _roce_setting(fabric, group)}
    for group in fabric.bare_groups:
        paused = group.qos.sends_pause
        if paused is None:
            continue
        bare = fabric.bare[group.switch.name]
        example = examples.get(bare.like)
        right = _roce_setting(fabric, example) if example else None
        defect = Defect(
            Setting("has no QoS for RoCE", Value(None, *group.switch.place)),
            f"so {fabric.mark} gets neither PFC nor a class with ECN",
            f"give it the QoS of {bare.like}",
            lossless_changes(group.qos, Hop(fabric.mark, fabric.priority)) if fabric.uses_pfc else (),
        )
        severity = Severity.ERROR if bare.is_certain and fabric.uses_pfc else Severity.WARNING
        witness = f"{bare.like} {right} at {right.value.place}" if right else ""
        yield PortFault(fabric, group, defect, severity, witness)


def _roce_setting(fabric: RoceFabric, group: PortGroup) -> Setting | None:
    name = class_of(group.qos, fabric.mark)
    if group.qos.sends_pause and has_pfc(group.qos):
        return Setting("has PFC", group.qos.sends_pause)
    return Setting(f"puts it in class {name.value}", name) if name and not fabric.uses_pfc else None


@config_rule("not-lossless", Severity.ERROR)
def not_lossless(context: ConfigContext) -> Iterator[Violation]:
    """No path through a fabric keeps RoCE lossless. It is a warning where the fabric has ECN alone, which may be meant,
    where the DSCP is only assumed, and beside another fabric that is lossless. It is a note where only SONiC's stock
    DSCPs 3 and 4 are lossless and you have stated none."""
    paths = roce_paths(context)
    has_lossless_fabric = any(path.lossy_throughout is None for path in paths)
    alike: dict[tuple[str, Severity], list[PortFault]] = {}
    for path in paths:
        fault = _lossy_fabric(path, has_lossless_fabric) or _stock_sonic(path)
        if fault:
            alike.setdefault((fault.defect.setting.text, fault.severity), []).append(fault)
    for faults in alike.values():
        first = faults[0]
        # The first switch's other ports need the same fix.
        on_switch = [
            first._replace(group=group)
            for group in first.fabric.groups
            if group.switch is first.group.switch and _shares_fault(group, first)
        ]
        names = [group.switch.name for fault in faults for group in fault.fabric.groups]
        for violation in violations(context.network, on_switch):
            yield shared_by(violation, list(dict.fromkeys((first.group.switch.name, *names))))


def _shares_fault(group: PortGroup, fault: PortFault) -> bool:
    is_lossy = keeps_lossless(group.qos, _judged_mark(fault.fabric)) is False
    return group is fault.group or (is_lossy and has_pfc(group.qos) == has_pfc(fault.group.qos))


def _judged_mark(fabric: RoceFabric) -> PacketMark:
    return PacketMark(USUAL_ROCE_DSCP) if is_stock_sonic(fabric.mark, fabric.basis) else fabric.mark


def _lossy_fabric(path: RocePath, has_lossless_fabric: bool) -> PortFault | None:
    fault = path.lossy_throughout
    if fault is None:
        return None
    fabric = path.fabric
    dscp = fabric.mark.dscp
    defect = fault.defect._replace(harm=f"and no path keeps {fabric.mark} lossless", right=None)
    if path.sound:
        defect = defect._replace(harm=f"so {fabric.mark} relies on ECN alone, and the NICs must recover from drops")
        return fault._replace(defect=defect, severity=Severity.WARNING)
    if fabric.basis == "assumed":
        defect = defect._replace(fix=f"state the NICs' DSCP with --dscp; if it is {dscp}, {defect.fix}")
    if fabric.basis == "assumed" or has_lossless_fabric:
        return fault._replace(defect=defect, severity=Severity.WARNING)
    return fault._replace(defect=defect)


def _stock_sonic(path: RocePath) -> PortFault | None:
    fabric = path.fabric
    if not is_stock_sonic(fabric.mark, fabric.basis):
        return None
    for group in path.sound:
        if defect := lossy_class(group.qos, Hop(_judged_mark(fabric), fabric.priority)):
            harm = f"so NICs that send RoCE with it, as many do, get no PFC; {fabric.mark} is lossless"
            fix = f"state the NICs' DSCP with --dscp; if it is {USUAL_ROCE_DSCP}, {defect.fix}"
            return PortFault(fabric, group, defect._replace(harm=harm, fix=fix, right=None), Severity.NOTE)
    return None


@config_rule("unused-profile", Severity.NOTE)
def unused_profile(context: ConfigContext) -> Iterator[Violation]:
    """A QoS map or profile is defined, but bound to no port. It is a warning in a RoCE fabric without PFC, where the
    binding may be what is missing."""
    paths = roce_paths(context)
    explained = {fault.group.switch.name for path in paths for fault in (*path.without_pfc, *path.inconsistent)}
    explained.update(name for path in paths for name in path.fabric.bare)
    lossy = {name for fabric in roce_traffic(context).fabrics if not fabric.uses_pfc for name in fabric.switches}
    alike: dict[str, list[RunningSwitch]] = {}
    for switch in context.network.switches.values():
        if switch.unused and switch.name not in explained:
            profiles = names_text([f"{use.kind} {use.name}" for use in switch.unused])
            alike.setdefault(profiles, []).append(switch)
    for profiles, switches in alike.items():
        first = switches[0]
        violation = Violation(
            subject=blamed(first, first.unused[0].place),
            message=f"binds no port to {profiles}",
            fix="bind what the ports need, and delete the rest",
            severity=Severity.WARNING if first.name in lossy else None,
        )
        yield shared_by(violation, [switch.name for switch in switches])
