"""Loopbacks and /31s, as offsets into their pools."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from netaddr import IPNetwork, iprange_to_cidrs

from fabricdesign.catalog import PortMode
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec, TierSpec
from fabricdesign.intent.pools import pool_key, pool_name, prefix_length_for, stated_pools
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints, Sizing, ip_text

_FOR_ALL_PORTS = ", as each switch keeps room for all its ports"
_WHY = {"loopbacks": ", as each tier has a fixed share", "fabric_links": _FOR_ALL_PORTS, "host_links": _FOR_ALL_PORTS}


def _pool(spec: Spec, sizing: Sizing, name: str) -> IPNetwork:
    return spec.pools[pool_name(sizing.spec.network, name)]


def _stride(tier: TierSpec, mode: PortMode) -> int:
    """Addresses for one switch: two for each port that its model has at that speed."""
    return 2 * (tier.switch.cages_for(mode) // mode.cages_taken) * mode.ports


def shares_subnets(sizing: Sizing) -> bool:
    """BMCs expect a subnet with a gateway; few take a /31."""
    return sizing.spec.network == NetworkName.MANAGEMENT


def _host_stride(sizing: Sizing) -> int:
    stride = _stride(sizing.spec.leaf, sizing.spec.leaf.down)
    # A subnet also holds its network, gateway and broadcast addresses.
    return 1 << (stride // 2 + 2).bit_length() if shares_subnets(sizing) else stride


def _needed(sizing: Sizing, fabric: Fabric) -> dict[str, int]:
    spec, totals = sizing.spec, sizing.totals()
    leaves, spines, cores = totals["leaves"], totals["spines"], totals["cores"]
    uplinks = leaves * _stride(spec.leaf, spec.leaf.up) if spines else 0
    needed = {
        # Each tier's share holds one spare address, so that none is the pool's first or last.
        "loopbacks": max(2 * (leaves + 1), (4 if cores else 2) * (spines + 1), 4 * (cores + 1)),
        "fabric_links": 2 * max(uplinks, spines * _stride(spec.spine, spec.spine.up)) if cores else uplinks,
        "host_links": leaves * _host_stride(sizing),
    }
    if spec.unnumbered:
        del needed["fabric_links"]
    return needed | ({"hosts": len(fabric.servers) + 2} if spec.network == NetworkName.FRONTEND else {})


def pool_problems(spec: Spec, networks: Iterable[tuple[Sizing, Fabric]]) -> Iterator[Problem]:
    stated, from_prefix = stated_pools(spec.intent), []
    for sizing, fabric in networks:
        for name, needed in _needed(sizing, fabric).items():
            own_name, pool = pool_name(sizing.spec.network, name), _pool(spec, sizing, name)
            length, why = 32 - (needed - 1).bit_length(), _WHY.get(name, "")
            message = f"{pool} holds {pool.size:,} addresses; {needed:,} are needed{why}"
            if needed > pool.size and stated[own_name] is None and spec.intent.addressing.prefix is not None:
                from_prefix.append((prefix_length_for(own_name, length), f"its share for {own_name}, {message}"))
            elif needed > pool.size:
                yield Problem(pool_key(own_name), message, f"use a /{length} or a shorter prefix")
    if from_prefix:
        length, message = min(from_prefix)
        yield Problem(("addressing", "prefix"), message, f"use a /{length} or a shorter prefix, or state that pool")


def loopbacks(spec: Spec, sizing: Sizing, fabric: Fabric) -> Ints:
    """Leaves count from the pool's start, spines from its middle and cores from its last quarter."""
    pool = _pool(spec, sizing, "loopbacks")
    start = np.zeros(CORE + 1, np.int64)
    start[[LEAF, SPINE, CORE]] = pool.first + 1, pool.first + pool.size // 2, pool.first + 3 * pool.size // 4
    own = np.zeros(len(fabric.devices), np.int64)
    if sizing.spec.network == NetworkName.FRONTEND:
        is_border = np.array([device.kind == "border" for device in fabric.devices])
        own = np.where(is_border, 0, _pool(spec, sizing, "hosts").first + 1 + np.arange(len(own)))
    return np.where(fabric.tier == SERVER, own, start[fabric.tier] + fabric.position)


def link_addresses(spec: Spec, sizing: Sizing, fabric: Fabric) -> tuple[Ints, Ints, Ints]:
    """Each link's lower and upper address, and prefix length. A leaf owns its host links, and the lower switch owns
    a link between switches."""
    links, hosts, unnumbered = fabric.links, _pool(spec, sizing, "host_links"), sizing.spec.unnumbered
    uplinks = hosts if unnumbered else _pool(spec, sizing, "fabric_links")
    to_host = fabric.link_tier == SERVER
    owner, port = np.where(to_host, links.b, links.a), np.where(to_host, links.b_port, links.a_port)
    ordinal = np.array([p.mode.ordinal(p.cage, p.slot) for p in fabric.ports])[port]
    start = np.array([hosts.first, uplinks.first, uplinks.first + uplinks.size // 2])
    stride = np.array([_host_stride(sizing), *(_stride(tier, tier.up) for tier in sizing.spec.tiers[:2])])
    block = start[fabric.link_tier] + fabric.position[owner] * stride[fabric.link_tier]
    shared = to_host & shares_subnets(sizing)
    numbered = to_host | (not unnumbered)
    return (
        (block + np.where(shared, 2 + ordinal, 2 * ordinal + 1)) * numbered,
        (block + np.where(shared, 1, 2 * ordinal)) * numbered,
        np.where(shared, 33 - _host_stride(sizing).bit_length(), 31),
    )


def host_summaries(spec: Spec, sizing: Sizing, fabric: Fabric) -> dict[str, tuple[str, ...]]:
    stride, summaries = _host_stride(sizing), {}
    for leaf in fabric.leaves:
        first = _pool(spec, sizing, "host_links").first + leaf.position * stride
        summaries[leaf.name] = tuple(map(str, iprange_to_cidrs(ip_text(first), ip_text(first + stride - 1))))
    return summaries
