"""Which traffic goes in which queue, and how the queues are served."""

from __future__ import annotations

from fabricdesign.intent.schema import Lossless
from fabricdesign.intent.schema.fabric import BGP_DSCP, CONTROL_DSCP
from fabricdesign.model import Marking, QosPolicy

_BEST_EFFORT, _CNP_CLASS, _CONTROL_CLASS = 0, 6, 7
_ROCE_WEIGHT_PERCENT = 90


def qos_policy(stated: Lossless, markings: tuple[Marking, ...]) -> QosPolicy:
    # All 64 code points are mapped, because stock maps differ: SONiC's sends DSCP 26 to a lossy class.
    classes = {
        BGP_DSCP: _CNP_CLASS,
        CONTROL_DSCP: _CONTROL_CLASS,
        stated.cnp_dscp: _CNP_CLASS,
        stated.dscp: stated.priority,
    }
    return QosPolicy(
        dscp=stated.dscp,
        priority=stated.priority,
        cnp_dscp=stated.cnp_dscp,
        class_by_dscp=tuple(classes.get(dscp, _BEST_EFFORT) for dscp in range(64)),
        strict_classes=(_CNP_CLASS, _CONTROL_CLASS),
        weights=((_BEST_EFFORT, 100 - _ROCE_WEIGHT_PERCENT), (stated.priority, _ROCE_WEIGHT_PERCENT)),
        markings=markings,
        watchdog_poll_ms=200,
        watchdog_detect_ms=400,
        watchdog_restore_ms=400,
    )
