"""Gives every switch one QoS, PFC and ECN policy, and every port the buffer that it needs for it."""

from __future__ import annotations

from fabricdesign.compiler.lossless.headroom import link_headroom
from fabricdesign.compiler.lossless.qos import ecn_marking, qos_policy
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, Cables, LosslessPlan, RoutingPlan
from fabricdesign.nos import switch_nos

__all__ = ["plan_lossless"]


def plan_lossless(spec: Spec, network: WiredNetwork, cables: Cables, routing: RoutingPlan) -> LosslessPlan:
    """Make a policy for each tier of a network, and size each port's headroom from its cable and MTU."""
    stated = spec.intent.lossless
    top_tier = network.sizing.shape.tiers
    profiles = {}
    policy_by_tier = {}
    for tier, hardware in enumerate(network.sizing.spec.tiers[:top_tier], LEAF):
        profile = switch_nos(hardware.switch, hardware.nos).buffer_profile(hardware.switch)
        profiles[hardware.switch.id, hardware.nos] = profile
        speeds_gbps = {hardware.down.gbps}
        if tier < top_tier:
            speeds_gbps.add(hardware.up.gbps)
        markings = tuple(ecn_marking(stated.ecn, hardware.switch, profile, gbps) for gbps in sorted(speeds_gbps))
        policy_by_tier[tier] = qos_policy(stated, markings)
    return LosslessPlan(
        policies={switch.name: policy_by_tier[switch.tier] for switch in network.fabric.switches},
        headroom=link_headroom(network.fabric, cables, routing),
        profiles=profiles,
    )
