"""One QoS, PFC and ECN policy for every switch, and the buffer that each port needs for it."""

from __future__ import annotations

from fabricdesign.intent import Spec
from fabricdesign.lossless.headroom import headroom
from fabricdesign.lossless.policy import qos_policy
from fabricdesign.model import Cables, Fabric, Lossless, Routing

__all__ = ["plan_lossless"]


def plan_lossless(spec: Spec, fabric: Fabric, cables: Cables, routing: Routing) -> Lossless:
    policy = qos_policy(spec.intent.lossless)
    return Lossless({switch.name: policy for switch in fabric.switches}, headroom(fabric, cables, routing))
