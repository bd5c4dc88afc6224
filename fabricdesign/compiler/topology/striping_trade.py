"""Sizes a network under both kinds of striping, to show what uneven saves and what it gives up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.compiler.topology.manager_ports import best_with_manager_ports
from fabricdesign.enums import Striping
from fabricdesign.model import Sizing
from fabricdesign.model.sizing import StripingTrade
from fabricdesign.units import counted

_LARGE_SAVING = 0.05
"""A trade is worth showing if uneven striping saves this share of the even fabric's switches."""


def large_striping_trade(sizing: Sizing) -> StripingTrade | None:
    """Size the same network with the other striping, and compare the two if uneven saves enough."""
    spec = sizing.spec
    is_counted_from_links = sizing.counted and not sizing.uneven
    if is_counted_from_links or spec.grows or (spec.striping == Striping.UNEVEN and not sizing.uneven):
        return None
    even: Sizing | None = sizing
    uneven: Sizing | None = sizing
    if sizing.uneven:
        even = best_with_manager_ports(replace(spec, striping=Striping.EVEN))
    elif _could_save_enough(sizing):
        uneven = best_with_manager_ports(replace(spec, striping=Striping.UNEVEN))
    if not even or not uneven or not uneven.uneven:
        return None
    trade = StripingTrade(
        even_switches=sum(even.switches_by_tier),
        uneven_switches=sum(uneven.switches_by_tier),
        gives_up=tuple(_losses(uneven)),
    )
    return trade if trade.saved_switches >= _LARGE_SAVING * trade.even_switches else None


def _could_save_enough(even: Sizing) -> bool:
    """Rule out by a count of ports, and so without a second search, a fabric whose switches are nearly full."""
    spec = even.spec
    links = float(even.downlinks_by_tier[0])
    fewest = 0.0
    for level, tier in enumerate(spec.tiers[: even.shape.tiers], 1):
        fewest += links / tier.ports(tier.down)
        if level < even.shape.tiers:
            links *= tier.down.gbps / (float(tier.ratio) * tier.up.gbps)
            if not tier.switch.uplinks and not tier.switch.max_ports:
                fewest += links / tier.ports(tier.up)
    return fewest <= (1 - _LARGE_SAVING) * sum(even.switches_by_tier)


def _losses(sizing: Sizing) -> Iterator[str]:
    uneven = sizing.uneven
    assert uneven
    layer = min((pods.layer for pods in uneven.pods), key=lambda layer: layer.matched_share)
    if layer.matched_share < 1:
        yield (
            f"A leaf has {layer.fewest_links} or {layer.most_links} links to each spine, so two full leaves are sure "
            f"of only {math.floor(100 * layer.matched_share)}% of their uplink capacity between them."
        )
        yield "The bisection may fall short of the ratio's; `review` gives its bounds."
    core_layer = uneven.core_layer
    if core_layer and core_layer.matched_share < 1:
        yield f"A full pod has {core_layer.fewest_links} or {core_layer.most_links} links to each core."
    first_layer = uneven.pods[0].layer
    if uneven.last_leaf_uplinks < first_layer.uplinks:
        uplinks = counted(uneven.last_leaf_uplinks, "uplink")
        yield f"The last rail group's leaves have {uplinks}, not {first_layer.uplinks}, so filling it takes more."
    last_spines = uneven.pods[-1].layer.upper_switches
    if last_spines < first_layer.upper_switches:
        yield f"The last pod has {counted(last_spines, 'spine')}, not {first_layer.upper_switches}."
    yield "Fewer ports are left to grow into."
