"""Rules on which queue RoCE gets, how much of a port that may use, and the frames that it is sized for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.classification import PacketMark, class_of, settings_of
from fabricdesign.existing.configs.port_faults import Defect, PortFault, Setting, violations
from fabricdesign.existing.configs.port_groups import has_pfc
from fabricdesign.existing.configs.roce_path import roce_paths
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.model import Severity
from fabricdesign.model.routing import FULL_ROCE_MTU
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.values import Value

_HALF_ROCE_MTU = FULL_ROCE_MTU - 2048
"""What RoCE's next smaller packets need."""


@config_rule("roce-bandwidth", Severity.WARNING)
def roce_bandwidth(context: ConfigContext) -> Iterator[Violation]:
    """RoCE's queue can be starved, or is shaped.

    RoCE's queue is weighted and has a weight of 0, so other traffic can starve it; or a shaper caps its rate.
    """
    faults = []
    for path in roce_paths(context):
        for group in path.sound:
            for defect in _defects(group.qos, path.fabric.mark):
                faults.append(PortFault(path.fabric, group, defect, Severity.WARNING))
    yield from violations(context.network, faults)


@config_rule("roce-queue", Severity.WARNING)
def roce_queue(context: ConfigContext) -> Iterator[Violation]:
    """RoCE leaves by best effort's queue, or one without ECN.

    RoCE's class leaves by best effort's queue, or by one with no ECN where its peers use another that has it.
    """
    yield from violations(context.network, (fault for path in roce_paths(context) for fault in path.misqueued))


@config_rule("class-mtu", Severity.WARNING)
def class_mtu(context: ConfigContext) -> Iterator[Violation]:
    """The lossless class's MTU is below a full RoCE packet.

    RoCE's lossless class has an MTU (NX-OS's network-qos, Junos's `mru`) below a 4,096-byte RoCE packet, on ports that
    may take one. PFC's headroom is sized by it. It is a note where no port's is larger and 2,048-byte packets fit, as
    in Microsoft's SDN reference.
    """
    faults = []
    for path in roce_paths(context):
        mark = path.fabric.mark
        is_right_somewhere = any(sound_class_mtu(group.qos, mark) for group in path.sound)
        for group in path.sound:
            setting = _class_mtu(group.qos, mark)
            if setting is None or not has_pfc(group.qos) or not _has_small_mtu(group.qos, mark):
                continue
            port_mtus = [group.switch.ports[name].ip_mtu for name in group.ports]
            if port_mtus and all(mtu and mtu.value < FULL_ROCE_MTU for mtu in port_mtus):
                continue
            defect = Defect(
                setting,
                "too small for RoCE's 4,096-byte packets, which may be dropped in spite of PFC",
                f"give the class the ports' MTU, or at least {FULL_ROCE_MTU}",
                right=partial(sound_class_mtu, mark=mark),
            )
            may_be_meant = not is_right_somewhere and not _has_small_mtu(group.qos, mark, _HALF_ROCE_MTU)
            faults.append(PortFault(path.fabric, group, defect, Severity.NOTE if may_be_meant else Severity.WARNING))
    yield from violations(context.network, faults)


def _class_mtu(qos: PortQos, mark: PacketMark) -> Setting | None:
    mtu = settings_of(qos, class_of(qos, mark)).mtu
    if mtu is None:
        return None
    text = "sets no MTU for RoCE's class" if mtu.value is None else f"gives RoCE's class an MTU of {mtu.value}"
    return Setting(text, mtu)


def sound_class_mtu(qos: PortQos, mark: PacketMark) -> Setting | None:
    """Describe the MTU of RoCE's class, unless it is too small for RoCE's packets."""
    return None if _has_small_mtu(qos, mark) else _class_mtu(qos, mark)


def _has_small_mtu(qos: PortQos, mark: PacketMark, needed_bytes: int = FULL_ROCE_MTU) -> bool:
    mtu = settings_of(qos, class_of(qos, mark)).mtu
    return mtu is not None and mtu.value is not None and mtu.value < needed_bytes


def _defects(qos: PortQos, mark: PacketMark) -> Iterator[Defect]:
    weight = _weight(qos, mark)
    if weight and weight.value == 0:
        yield Defect(
            Setting("gives RoCE's queue a weight of 0", weight),
            "so other traffic can starve it",
            f"give the queue of {mark} a share of the bandwidth",
            right=partial(roce_weight, mark=mark),
        )
    if shaped := settings_of(qos, class_of(qos, mark)).shaped:
        yield Defect(
            Setting("shapes RoCE's queue", shaped),
            "so RoCE is held to that rate even on an idle port",
            f"remove the shaper from the queue of {mark}",
            right=partial(_unshaped, mark=mark),
        )


def _weight(qos: PortQos, mark: PacketMark) -> Value[int | None] | None:
    settings = settings_of(qos, class_of(qos, mark))
    return None if settings.strict and settings.strict.value else settings.weight


def roce_weight(qos: PortQos, mark: PacketMark) -> Setting | None:
    """Describe the weight of RoCE's queue, unless that is strict or `roce-bandwidth` faults it."""
    weight = _weight(qos, mark)
    if weight is None or weight.value == 0:
        return None
    if weight.value is None:
        return Setting("sets no weight for RoCE's queue", weight)
    return Setting(f"gives RoCE's queue a weight of {weight.value}", weight)


def _unshaped(qos: PortQos, mark: PacketMark) -> Setting | None:
    settings = settings_of(qos, class_of(qos, mark))
    return Setting("schedules it with no shaper", settings.strict) if settings.strict and not settings.shaped else None
