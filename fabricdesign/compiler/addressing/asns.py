"""AS numbers after RFC 7938, section 5.2.1: one for each leaf, one for each pod's spines, one for all cores.

Sharing a number is what makes BGP refuse a path that turns back up. Whole hundreds above the start are kept for the
upper tiers (+0 the first pod, +100 the cores, +200 the second pod, and so on) and leaves take the numbers between, so
neither more leaves nor more pods move any.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.errors import Key, Problem
from fabricdesign.model import CORE, LEAF, SPINE, Fabric, Ints

_BLOCK = 100
_LAST_ASN = 4_294_967_294
_RESERVED = (23_456, 65_535)  # RFC 6793 and RFC 7300.


def asns(start: int, fabric: Fabric) -> Ints:
    tier, position, pod = fabric.tier, fabric.position, fabric.pod
    leaf = 1 + position + position // (_BLOCK - 1) if (tier == SPINE).any() else position
    spine = np.where(pod == 0, 0, _BLOCK * (pod + 1))
    return np.select([tier == LEAF, tier == SPINE, tier == CORE], [start + leaf, start + spine, start + _BLOCK], 0)


def asn_problems(key: Key, start: int, numbers: Ints) -> Iterator[Problem]:
    last = int(numbers.max())
    reserved = [number for number in _RESERVED if number in numbers]
    if last > _LAST_ASN or reserved:
        fault = f"and {reserved[0]} is reserved" if reserved else f"but they end at {_LAST_ASN}"
        message = f"the switches need AS numbers from {start} to {last}, {fault}"
        yield Problem(key, message, "start lower, or leave it out for a 4-byte private range")
