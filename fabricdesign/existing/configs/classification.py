"""The class in which a port puts a packet, and whether that class is lossless."""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.running.model.qos import PortQos, TrafficClass
from fabricdesign.running.model.values import Value

_UNKNOWN_CLASS = TrafficClass()
_MOST_ROCE_QUEUES = 3


class PacketMark(NamedTuple):
    """What NICs write on a kind of packet. A part is None where the network does not go by it."""

    dscp: int | None
    cos: int | None = None

    def __str__(self) -> str:
        return f"CoS {self.cos}" if self.dscp is None else f"DSCP {self.dscp}"


def class_of(qos: PortQos, mark: PacketMark) -> Value[str] | None:
    """Find the class of a packet that comes in by a port."""
    if qos.trust is None:
        return None
    if qos.trust.value == "dscp":
        if mark.dscp is not None:
            return qos.class_by_dscp.get(mark.dscp)
    elif qos.trust.value == "none" or mark.cos is None:
        return qos.untrusted_class
    return None if mark.cos is None else qos.class_by_cos.get(mark.cos)


def settings_of(qos: PortQos, name: Value[str] | None) -> TrafficClass:
    """Look up a class. All is unknown of one that is not known."""
    return qos.classes.get(name.value, _UNKNOWN_CLASS) if name else _UNKNOWN_CLASS


def queue_of(qos: PortQos, mark: PacketMark) -> Value[int] | None:
    """Find the queue of a packet's class."""
    return settings_of(qos, class_of(qos, mark)).queue


def is_lossless(qos: PortQos, traffic_class: TrafficClass) -> bool | None:
    """Tell whether a port pauses a class rather than drop it, or give None where that is not known."""
    if traffic_class.no_drop and not traffic_class.no_drop.value:
        return False
    if qos.sends_pause is None:
        return None
    if not qos.sends_pause.value:
        return False
    if traffic_class.priority is None:
        return None
    return traffic_class.priority.value in qos.sends_pause.value


def keeps_lossless(qos: PortQos, mark: PacketMark) -> bool | None:
    """Tell whether a port puts a packet in a lossless class, or give None where that is not known."""
    return is_lossless(qos, settings_of(qos, class_of(qos, mark)))


def lossless_classes(qos: PortQos) -> dict[str, int]:
    """Give the priority of each class that a port pauses."""
    return {
        name: traffic_class.priority.value
        for name, traffic_class in qos.classes.items()
        if traffic_class.priority and is_lossless(qos, traffic_class)
    }


def trusts_dscp(qos: PortQos) -> bool:
    """Tell whether a port is known to classify by DSCP."""
    return qos.trust is not None and qos.trust.value == "dscp"


def has_own_marking_class(qos: PortQos, dscp: int) -> bool:
    """Tell whether a DSCP is kept apart from best effort, in a class that ECN marks."""
    name = class_of(qos, PacketMark(dscp))
    best_effort = class_of(qos, PacketMark(0))
    if name is None or (best_effort and best_effort.value == name.value):
        return False
    marking = {class_name for class_name, settings in qos.classes.items() if settings.ecn and settings.ecn.value}
    # ECN on best effort and many other queues is there for TCP.
    queues = {queue.value for class_name in marking if (queue := qos.classes[class_name].queue)}
    is_for_all = best_effort is not None and best_effort.value in marking and len(queues) > _MOST_ROCE_QUEUES
    return name.value in marking and not is_for_all
