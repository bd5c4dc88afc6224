"""One QoS, PFC and ECN policy for every switch, and the buffer that each port needs for it."""

from __future__ import annotations

from fabricdesign.compiler.lossless.ecn import marking
from fabricdesign.compiler.lossless.headroom import headroom
from fabricdesign.compiler.lossless.policy import qos_policy
from fabricdesign.intent import Spec
from fabricdesign.model import LEAF, Cables, Fabric, LosslessPlan, RoutingPlan, Sizing

__all__ = ["plan_lossless"]


def plan_lossless(spec: Spec, sizing: Sizing, fabric: Fabric, cables: Cables, routing: RoutingPlan) -> LosslessPlan:
    known, profiles, policies = spec.catalog.defaults.buffer_profiles, {}, {}
    for number, tier in enumerate(sizing.spec.tiers[: sizing.shape.tiers], LEAF):
        profile = next(profile for profile in known if profile.fits(tier.switch, tier.nos))
        profiles[tier.switch.id, tier.nos] = profile
        speeds = sorted({tier.down.gbps, tier.up.gbps} if number < sizing.shape.tiers else {tier.down.gbps})
        markings = tuple(marking(spec.intent.lossless.ecn, tier.switch, profile, gbps) for gbps in speeds)
        policies[number] = qos_policy(spec.intent.lossless, markings)
    return LosslessPlan(
        {d.name: policies[d.tier] for d in fabric.switches}, headroom(fabric, cables, routing), profiles
    )
