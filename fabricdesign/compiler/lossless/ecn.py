"""ECN thresholds, by platform and port speed."""

from __future__ import annotations

from fabricdesign.catalog import Switch
from fabricdesign.catalog.buffers import BufferProfile
from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.model import Marking

_PROFILE_GBPS = 400


def marking(stated: Ecn, switch: Switch, profile: BufferProfile, gbps: int) -> Marking:
    """Stated thresholds hold on every port. A platform's grow with the speed, so that they stand for the same delay."""
    queue_bytes = profile.queue_limit_bytes(switch)
    if profile.ecn_fill_percent:
        usual = [queue_bytes * percent // 100 for percent in profile.ecn_fill_percent]
    else:
        usual = [size * gbps // _PROFILE_GBPS for size in profile.ecn_bytes or ()]
    # One stated threshold takes the other along only where the platform's would be on its wrong side.
    low = stated.min or (usual[0] if usual[0] < (stated.max or usual[1]) else (stated.max or 0) * usual[0] // usual[1])
    high = stated.max or (usual[1] if usual[1] > low else low * usual[1] // usual[0])
    probability = stated.probability or (100 if stated.min or stated.max else profile.ecn_probability_percent)
    if not profile.ecn_fill_percent:
        return Marking(gbps, low, high, probability)
    first = min(99, max(1, round(100 * low / queue_bytes)))
    last = min(100, max(first + 1, round(100 * high / queue_bytes)))
    return Marking(gbps, queue_bytes * first // 100, queue_bytes * last // 100, probability, (first, last))
