"""Gives every switch one QoS, PFC and ECN policy, and every port the buffer that it needs for it."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.headroom import link_headroom
from fabricdesign.catalog import Switch
from fabricdesign.compiler.lossless.qos import ecn_marking, qos_policy
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.model import Cables, Fabric, Ints, LosslessPlan, RoutingPlan
from fabricdesign.model.columns import distinct_rows
from fabricdesign.nos import switch_nos
from fabricdesign.nos.sku_limits import sonic_sku

__all__ = ["plan_lossless"]


def plan_lossless(spec: Spec, network: WiredNetwork, cables: Cables, routing: RoutingPlan) -> LosslessPlan:
    """Make a policy for each kind of switch in a network, and size each port's headroom from its cable and MTU."""
    stated = spec.intent.lossless
    ecn = stated.ecn if stated.marks_ecn else Ecn()
    fabric = network.fabric
    _, kind_of_device = distinct_rows(fabric.tier, fabric.model_number)
    speeds_by_kind = _port_speeds_gbps(fabric, kind_of_device)
    profiles = {}
    policies = {}
    policy_by_kind = {}
    for device, kind in zip(fabric.devices, kind_of_device.tolist(), strict=True):
        if not isinstance(device.model, Switch):
            continue
        if kind not in policy_by_kind:
            profile = switch_nos(device.model, device.nos).buffer_profile(device.model)
            sku = sonic_sku(device.model, device.nos, fabric.port_modes_of(kind_of_device == kind))
            if sku and sku.ecn_bytes:
                profile = profile.model_copy(update={"ecn_bytes": sku.ecn_bytes})
            profiles[device.model.id, device.nos] = profile
            speeds_gbps = sorted(speeds_by_kind.get(kind, ()))
            markings = tuple(ecn_marking(ecn, device.model, profile, gbps) for gbps in speeds_gbps)
            policy_by_kind[kind] = qos_policy(stated, markings)
        policies[device.name] = policy_by_kind[kind]
    return LosslessPlan(policies=policies, headroom=link_headroom(fabric, cables, routing), profiles=profiles)


def _port_speeds_gbps(fabric: Fabric, kind_of_device: Ints) -> dict[int, set[int]]:
    """Collect the speeds of the links that the devices of each kind have."""
    kind = kind_of_device[fabric.end_device]
    gbps = np.tile(fabric.links.speed_gbps, 2)
    speeds: dict[int, set[int]] = {}
    for end in distinct_rows(kind, gbps)[0]:
        speeds.setdefault(int(kind[end]), set()).add(int(gbps[end]))
    return speeds
