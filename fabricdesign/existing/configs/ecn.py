"""Rules on ECN in running configs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from fabricdesign.catalog import builtin_catalog
from fabricdesign.checks.rule import Violation, names_text
from fabricdesign.existing.configs.classification import (
    PacketMark,
    class_of,
    settings_of,
)
from fabricdesign.existing.configs.port_faults import ANY_PORT, Defect, PortFault, Setting, shared_by, violations
from fabricdesign.existing.configs.port_groups import PortGroup, has_pfc
from fabricdesign.existing.configs.roce_path import RocePath, roce_paths
from fabricdesign.existing.configs.roce_traffic import port_count
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.model import Severity
from fabricdesign.model.routing import FULL_ROCE_MTU
from fabricdesign.running.model.changes import SetEcn
from fabricdesign.running.model.qos import Depth, Ecn, PortQos
from fabricdesign.running.model.values import Value

_VENDORS_ECN = Ecn(None, None, None)
_FULL_PERCENT = 100
_SMALLEST_BUFFER_BYTES = 16_000_000
"""No switch in the catalog has less, so lower thresholds don't need it loaded."""


def roce_ecn(qos: PortQos, mark: PacketMark) -> Value[Ecn | None] | None:
    """Find how a port marks RoCE."""
    return settings_of(qos, class_of(qos, mark)).ecn


def ecn_text(ecn: Ecn) -> str:
    """Say where a queue marks, as far as that is known."""
    text = "marks RoCE with ECN"
    if ecn.minimum:
        text += f" from {_depth_text(ecn.minimum)}"
    if ecn.maximum:
        text += f" to {_depth_text(ecn.maximum)}"
    if ecn.probability_percent is not None:
        text += f", up to {ecn.probability_percent:g}% of packets"
    return text


def _depth_text(depth: Depth) -> str:
    return f"{depth.amount:,.10g} {depth.unit}"


def _bytes(depth: Depth | None) -> float | None:
    return depth.amount if depth and depth.unit == "bytes" else None


def _never_marks(ecn: Ecn) -> bool:
    starts_when_full = ecn.minimum and ecn.minimum.unit == "percent" and ecn.minimum.amount >= _FULL_PERCENT
    return ecn.probability_percent == 0 or bool(starts_when_full)


def _threshold_problem(ecn: Ecn) -> tuple[str, Severity] | None:
    if ecn.minimum and ecn.maximum and ecn.minimum.unit == ecn.maximum.unit and ecn.minimum > ecn.maximum:
        return "so its minimum is above its maximum", Severity.ERROR
    max_bytes = _bytes(ecn.maximum)
    if max_bytes is not None and max_bytes < FULL_ROCE_MTU:
        return "a maximum below one RoCE packet, so any queue is marked", Severity.ERROR
    min_bytes = _bytes(ecn.minimum)
    if min_bytes is not None and min_bytes < FULL_ROCE_MTU:
        return "a minimum below one RoCE packet, so senders slow down with no congestion", Severity.WARNING
    return None


def _early_pause(qos: PortQos, mark: PacketMark) -> Value[int] | None:
    """Give the depth at which a port pauses RoCE, if ECN has not reached its maximum by then."""
    settings = settings_of(qos, class_of(qos, mark))
    max_bytes = _bytes(settings.ecn.value.maximum) if settings.ecn and settings.ecn.value else None
    if settings.pause_bytes and max_bytes is not None and settings.pause_bytes.value <= max_bytes:
        return settings.pause_bytes
    return None


def overrun_buffer_bytes(group: PortGroup, mark: PacketMark) -> int:
    """Give the size of a switch's buffer if its ECN maximum lies beyond that, or else 0."""
    ecn = roce_ecn(group.qos, mark)
    max_bytes = _bytes(ecn.value.maximum) if ecn and ecn.value else None
    if max_bytes is None or max_bytes < _SMALLEST_BUFFER_BYTES:
        return 0
    stated = group.switch.model.lower()
    for model in builtin_catalog().switches.values():
        is_named = model.id in stated or (model.sonic and model.sonic.hwsku.lower() == stated)
        if is_named and model.buffer_bytes and max_bytes >= model.buffer_bytes:
            return model.buffer_bytes
    return 0


def sound_ecn(qos: PortQos, mark: PacketMark) -> Setting | None:
    """Describe how a port marks RoCE, if it does and no rule here faults its thresholds."""
    ecn = roce_ecn(qos, mark)
    if ecn is None or ecn.value is None:
        return None
    if _never_marks(ecn.value) or _threshold_problem(ecn.value) or _early_pause(qos, mark):
        return None
    return Setting(ecn_text(ecn.value), ecn)


def _marking_ports(context: ConfigContext) -> Iterator[tuple[RocePath, PortGroup, Value[Ecn | None]]]:
    for path in roce_paths(context):
        for group in path.sound:
            if ecn := roce_ecn(group.qos, path.fabric.mark):
                yield path, group, ecn


class _EcnDefects:
    """Words ECN defects, each with the thresholds that are usual on such ports as its fix."""

    def __init__(self, context: ConfigContext) -> None:
        self._counts: dict[tuple[object, ...], Counter[Ecn]] = {}
        for path, group, ecn in _marking_ports(context):
            mark = path.fabric.mark
            if ecn.value and sound_ecn(group.qos, mark) and not overrun_buffer_bytes(group, mark):
                self._counts.setdefault(self._kind(path, group), Counter())[ecn.value] += port_count([group])

    @staticmethod
    def _kind(path: RocePath, group: PortGroup) -> tuple[object, ...]:
        return path.fabric, group.switch.dialect, group.switch.model, group.speed_gbps

    def defect(self, path: RocePath, group: PortGroup, setting: Setting, harm: str, fix: str) -> Defect:
        """Word a defect. Its fix has lines only where other ports, or the vendor, give thresholds to use."""
        mark = path.fabric.mark
        name = class_of(group.qos, mark)
        counts = self._counts.get(self._kind(path, group))
        usual = counts.most_common(1)[0][0] if counts else None
        if usual is None and setting.value.value is None:
            usual = _VENDORS_ECN
        changes = (SetEcn(port=ANY_PORT, traffic_class=name.value, ecn=usual),) if name and usual else ()
        return Defect(setting, harm, fix, changes, partial(sound_ecn, mark=mark))


@config_rule("ecn-missing", Severity.WARNING)
def ecn_missing(context: ConfigContext) -> Iterator[Violation]:
    """RoCE's queue never marks with ECN.

    RoCE's queue never marks with ECN, so only pauses or drops slow its senders, and pauses spread to flows that cause
    no congestion. A lossless fabric in which no switch marks runs PFC alone, which may be meant: that is one warning.
    """
    defects = _EcnDefects(context)
    faults = []
    fixes = {path: _missing_ecn_fix(path) for path in roce_paths(context)}
    unmarked = [path for path in roce_paths(context) if runs_pfc_alone(path)]
    if unmarked:
        yield _pfc_alone(context, unmarked, defects)
    for path, group, ecn in _marking_ports(context):
        if path in unmarked:
            continue
        if ecn.value is None:
            setting = Setting("does not mark RoCE with ECN", ecn)
        elif _never_marks(ecn.value):
            setting = Setting(f"{ecn_text(ecn.value)}, which is never", ecn)
        else:
            continue
        harm = "so only pauses slow its senders" if has_pfc(group.qos) else "so only drops slow its senders"
        defect = defects.defect(path, group, setting, harm, fixes[path])
        faults.append(PortFault(path.fabric, group, defect, Severity.WARNING))
    yield from violations(context.network, faults)


def _missing_ecn_fix(path: RocePath) -> str:
    """Say how to get ECN. Where few switches of a lossless fabric mark, it may be those that are wrong."""
    fix = f"turn on ECN for the queue of {path.fabric.mark}"
    marking = {group.switch.name: None for group in path.sound if sound_ecn(group.qos, path.fabric.mark)}
    if path.fabric.uses_pfc and 0 < 2 * len(marking) < len(path.fabric.switches):
        return f"if PFC alone is meant, turn ECN off on {names_text(list(marking))}; if not, {fix}"
    return fix


def runs_pfc_alone(path: RocePath) -> bool:
    """Tell whether a fabric pauses RoCE, and is known to mark it nowhere."""
    markings = [roce_ecn(group.qos, path.fabric.mark) for group in path.sound]
    is_never_marked = all(ecn and (ecn.value is None or _never_marks(ecn.value)) for ecn in markings)
    return is_never_marked and any(has_pfc(group.qos) for group in path.sound)


def _pfc_alone(context: ConfigContext, paths: Sequence[RocePath], defects: _EcnDefects) -> Violation:
    """Report all the fabrics that run PFC alone at once, at the first port that could mark."""
    path = paths[0]
    group = path.sound[0]
    ecn = roce_ecn(group.qos, path.fabric.mark)
    assert ecn
    harm = "nor does any other port: the fabric runs PFC alone, so only pauses slow its senders"
    fix = f"if that is meant, waive this; if not, turn on ECN for the queue of {path.fabric.mark}"
    defect = defects.defect(path, group, Setting("does not mark RoCE with ECN", ecn), harm, fix)
    switch_groups = [other for other in path.sound if other.switch is group.switch]
    faults = [PortFault(path.fabric, other, defect, Severity.WARNING) for other in switch_groups]
    (violation,) = violations(context.network, faults)
    names = dict.fromkeys(other.switch.name for each in paths for other in each.sound)
    return shared_by(violation, list(names))


@config_rule("ecn-thresholds", Severity.ERROR)
def ecn_thresholds(context: ConfigContext) -> Iterator[Violation]:
    """The ECN thresholds are reversed, or below one packet.

    The ECN minimum is above the maximum, or the maximum is below one RoCE packet, so senders slow down on a fabric that
    is not congested. It is a warning where only the minimum is below one packet. The two may be equal.
    """
    defects = _EcnDefects(context)
    faults = []
    for path, group, ecn in _marking_ports(context):
        if ecn.value and not _never_marks(ecn.value) and (problem := _threshold_problem(ecn.value)):
            harm, severity = problem
            fix = f"set a minimum of at least {FULL_ROCE_MTU:,} bytes, and a maximum above it"
            defect = defects.defect(path, group, Setting(ecn_text(ecn.value), ecn), harm, fix)
            faults.append(PortFault(path.fabric, group, defect, severity))
    yield from violations(context.network, faults)


@config_rule("ecn-before-pfc", Severity.ERROR)
def ecn_before_pfc(context: ConfigContext) -> Iterator[Violation]:
    """PFC pauses a queue before it reaches the ECN maximum.

    PFC pauses a queue before it reaches the ECN maximum, or that maximum is beyond the whole buffer of the model that
    the config names. It is a warning where marking has at least begun by then. Depths must be in bytes.
    """
    defects = _EcnDefects(context)
    faults = []
    for path, group, ecn in _marking_ports(context):
        if ecn.value is None or _never_marks(ecn.value) or _threshold_problem(ecn.value):
            continue
        if pause := _early_pause(group.qos, path.fabric.mark):
            limit_bytes = pause.value
            harm = f"but pauses it at {limit_bytes:,} bytes ({pause.place})"
        elif limit_bytes := overrun_buffer_bytes(group, path.fabric.mark):
            harm = f"but its whole buffer holds {limit_bytes:,} bytes"
        else:
            continue
        fix = f"set the ECN maximum well below {limit_bytes:,} bytes"
        defect = defects.defect(path, group, Setting(ecn_text(ecn.value), ecn), harm, fix)
        has_begun = (_bytes(ecn.value.minimum) or 0) < limit_bytes
        faults.append(PortFault(path.fabric, group, defect, Severity.WARNING if has_begun else Severity.ERROR))
    yield from violations(context.network, faults)
