"""Loopbacks and /31s, as offsets into their pools."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from netaddr import iprange_to_cidrs

from fabricdesign.errors import Problem
from fabricdesign.intent import Spec, TierSpec
from fabricdesign.intent.pools import prefix_length_for
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints, Sizing, ip_text


def _stride(tier: TierSpec, facing_up: bool) -> int:
    """Addresses for one switch: two for each port that its model has at that speed."""
    mode = tier.up if facing_up else tier.down
    return 2 * (tier.switch.cages // mode.cages_taken) * mode.ports


def _needed(sizing: Sizing) -> dict[str, int]:
    spec, totals = sizing.spec, sizing.totals()
    leaves, spines, cores = totals["leaves"], totals["spines"], totals["cores"]
    uplinks = leaves * _stride(spec.leaf, facing_up=True) if spines else 0
    return {
        # Each tier's share holds one spare address, so that none is the pool's first or last.
        "loopbacks": max(2 * (leaves + 1), (4 if cores else 2) * (spines + 1), 4 * (cores + 1)),
        "fabric_links": 2 * max(uplinks, spines * _stride(spec.spine, facing_up=True)) if cores else uplinks,
        "host_links": leaves * _stride(spec.leaf, facing_up=False),
    }


def pool_problems(spec: Spec, sizing: Sizing) -> Iterator[Problem]:
    stated, from_prefix = spec.intent.addressing, []
    for name, needed in _needed(sizing).items():
        pool, length = spec.pools[name], 32 - (needed - 1).bit_length()
        message = (
            f"{pool} holds {pool.size:,} addresses; {needed:,} are needed, as each switch keeps room for all its ports"
        )
        if name == "loopbacks":
            message = f"{pool} holds {pool.size:,} addresses; {needed:,} are needed, as each tier has a fixed share"
        if needed > pool.size and getattr(stated, name) is None:
            from_prefix.append((prefix_length_for(name, length), f"its share for {name}, {message}"))
        elif needed > pool.size:
            yield Problem(("addressing", name), message, f"use a /{length} or a shorter prefix")
    if from_prefix:
        length, message = min(from_prefix)
        yield Problem(("addressing", "prefix"), message, f"use a /{length} or a shorter prefix, or state that pool")


def loopbacks(spec: Spec, fabric: Fabric) -> Ints:
    """Leaves count from the pool's start, spines from its middle and cores from its last quarter."""
    pool = spec.pools["loopbacks"]
    start = np.zeros(CORE + 1, np.int64)
    start[[LEAF, SPINE, CORE]] = pool.first + 1, pool.first + pool.size // 2, pool.first + 3 * pool.size // 4
    return np.where(fabric.tier == SERVER, 0, start[fabric.tier] + fabric.position)


def link_subnets(spec: Spec, sizing: Sizing, fabric: Fabric) -> Ints:
    """Each link's /31. A leaf owns its server links, and the lower switch owns a link between switches."""
    links, hosts, uplinks = fabric.links, spec.pools["host_links"], spec.pools["fabric_links"]
    to_server = fabric.link_tier == SERVER
    owner, port = np.where(to_server, links.b, links.a), np.where(to_server, links.b_port, links.a_port)
    ordinal = np.array([(p.cage - 1) // p.mode.cages_taken * p.mode.ports + p.slot for p in fabric.ports])
    start = np.array([hosts.first, uplinks.first, uplinks.first + uplinks.size // 2])
    leaf, spine = sizing.spec.leaf, sizing.spec.spine
    stride = np.array([_stride(leaf, facing_up=False), _stride(leaf, facing_up=True), _stride(spine, facing_up=True)])
    return start[fabric.link_tier] + fabric.position[owner] * stride[fabric.link_tier] + 2 * ordinal[port]  # type: ignore[no-any-return]


def host_summaries(spec: Spec, sizing: Sizing, fabric: Fabric) -> dict[str, tuple[str, ...]]:
    stride, summaries = _stride(sizing.spec.leaf, facing_up=False), {}
    for leaf in fabric.leaves:
        first = spec.pools["host_links"].first + leaf.position * stride
        summaries[leaf.name] = tuple(map(str, iprange_to_cidrs(ip_text(first), ip_text(first + stride - 1))))
    return summaries
