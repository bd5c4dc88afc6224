"""Which traffic goes in which queue, how the queues are served, and where ECN marks.

All 64 code points are mapped, because stock maps differ: SONiC's sends DSCP 26 to a lossy class.
"""

from __future__ import annotations

from fabricdesign.catalog import Switch
from fabricdesign.catalog.buffers import BufferProfile
from fabricdesign.intent.schema import Lossless
from fabricdesign.intent.schema.fabric import BGP_DSCP, CONTROL_DSCP, Ecn
from fabricdesign.intent.values import QueueTime
from fabricdesign.model import Marking, QosPolicy

_BEST_EFFORT_CLASS = 0
_CNP_CLASS = 6
_CONTROL_CLASS = 7
_DSCP_VALUES = 64
_ROCE_WEIGHT_PERCENT = 90
_PROFILE_GBPS = 400
"""A buffer profile states its ECN thresholds for a port of this speed."""


def qos_policy(stated: Lossless, markings: tuple[Marking, ...]) -> QosPolicy:
    """Put RoCE in its lossless class, CNPs and control traffic in strict classes, and the rest in best effort."""
    class_by_dscp = {
        BGP_DSCP: _CNP_CLASS,
        CONTROL_DSCP: _CONTROL_CLASS,
        stated.cnp_dscp: _CNP_CLASS,
        stated.dscp: stated.priority,
    }
    return QosPolicy(
        dscp=stated.dscp,
        priority=stated.priority,
        cnp_dscp=stated.cnp_dscp,
        # Every code point is mapped, because stock maps differ, and some send DSCP 26 to a lossy class.
        class_by_dscp=tuple(class_by_dscp.get(dscp, _BEST_EFFORT_CLASS) for dscp in range(_DSCP_VALUES)),
        strict_classes=(_CNP_CLASS, _CONTROL_CLASS),
        weights=((_BEST_EFFORT_CLASS, 100 - _ROCE_WEIGHT_PERCENT), (stated.priority, _ROCE_WEIGHT_PERCENT)),
        markings=markings,
        marks_ecn=stated.marks_ecn,
        watchdog_poll_ms=200,
        watchdog_detect_ms=400,
        watchdog_restore_ms=400,
    )


def ecn_marking(stated: Ecn, switch: Switch, profile: BufferProfile, gbps: int) -> Marking:
    """Set the ECN thresholds of ports of one speed: those that the intent states, or else the platform's."""
    min_bytes, max_bytes = _thresholds_bytes(
        _stated_bytes(stated.min, gbps),
        _stated_bytes(stated.max, gbps),
        *_platform_thresholds_bytes(switch, profile, gbps),
    )
    if stated.probability:
        probability_percent = stated.probability
    elif stated.min or stated.max:
        probability_percent = 100
    else:
        probability_percent = profile.ecn_probability_percent
    if not profile.ecn_fill_percent:
        return Marking(gbps=gbps, min_bytes=min_bytes, max_bytes=max_bytes, probability_percent=probability_percent)
    # This platform takes two different whole percentages of the queue.
    queue_bytes = profile.queue_limit_bytes(switch)
    min_percent = min(99, max(1, round(100 * min_bytes / queue_bytes)))
    max_percent = min(100, max(min_percent + 1, round(100 * max_bytes / queue_bytes)))
    return Marking(
        gbps=gbps,
        min_bytes=queue_bytes * min_percent // 100,
        max_bytes=queue_bytes * max_percent // 100,
        probability_percent=probability_percent,
        fill_percent=(min_percent, max_percent),
    )


def _platform_thresholds_bytes(switch: Switch, profile: BufferProfile, gbps: int) -> list[int]:
    """Give the platform's lower and upper threshold. Those in bytes grow with the speed, to stand for one delay."""
    if profile.ecn_fill_percent:
        return [profile.queue_limit_bytes(switch) * percent // 100 for percent in profile.ecn_fill_percent]
    return [size_bytes * gbps // _PROFILE_GBPS for size_bytes in profile.ecn_bytes or ()]


def _stated_bytes(threshold: int | QueueTime | None, gbps: int) -> int | None:
    if isinstance(threshold, QueueTime):
        return threshold.size_bytes(gbps)
    return threshold


def _thresholds_bytes(
    stated_min: int | None, stated_max: int | None, platform_min: int, platform_max: int
) -> tuple[int, int]:
    """Fill in the thresholds that the intent leaves out.

    The platform's is kept unless it would be on the wrong side of the stated one. Then the two keep its proportion.
    """
    if stated_min:
        min_bytes = stated_min
    elif stated_max and stated_max <= platform_min:
        min_bytes = stated_max * platform_min // platform_max
    else:
        min_bytes = platform_min
    if stated_max:
        return min_bytes, stated_max
    if min_bytes >= platform_max:
        return min_bytes, min_bytes * platform_max // platform_min
    return min_bytes, platform_max
