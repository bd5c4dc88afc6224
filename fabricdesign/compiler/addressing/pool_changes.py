"""Refuses a pool that is full, with a larger one that works, and a pool that no longer holds what stands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from netaddr import IPNetwork

from fabricdesign.compiler.addressing.addresses import Addresses
from fabricdesign.compiler.addressing.free_addresses import FreeAddresses, plan_addresses
from fabricdesign.compiler.addressing.kept_addresses import PoolFullError, kept_addresses
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key, Problem, key_text
from fabricdesign.intent import Spec
from fabricdesign.intent.pools import pool_key, resolve_pools, stated_pools
from fabricdesign.model import Design, Network, ip_text

_PREFIX_KEY = ("addressing", "prefix")
_RENUMBER = "renumber everything by building without `baseline`"


def changed_pool_problems(spec: Spec, baseline: Design) -> Iterator[Problem]:
    """Report each pool that has changed so that it lost an address that stands. One that lay outside it may stay."""
    plans = [network.routing for network in baseline.networks.values() if network.routing]
    reported = set()
    for name in spec.pools:
        if name not in baseline.spec.pools:
            continue
        key, block = _holder(spec, name)
        old_key, old_block = _holder(baseline.spec, name)
        if block == old_block or key in reported:
            continue
        addresses = np.concatenate([plan_addresses(plan) for plan in plans])
        old_pool = baseline.spec.pools[name]
        if key == old_key:
            old_pool = old_block
        was_held = (old_pool.first <= addresses) & (addresses <= old_pool.last)
        lost = addresses[was_held & ((addresses < block.first) | (block.last < addresses))]
        if len(lost):
            reported.add(key)
            message = f"{block} does not hold {ip_text(int(lost.min()))}, which is in use in the baseline and stays"
            yield Problem(key, message, f"use {old_pool} or a shorter prefix that contains it, or {_RENUMBER}")


def _holder(spec: Spec, pool: str) -> tuple[Key, IPNetwork]:
    """Give the key and block that a pool's addresses must lie in. A wider `addressing.prefix` moves every share."""
    prefix = spec.intent.addressing.prefix
    if prefix is not None and stated_pools(spec.intent)[pool] is None:
        return _PREFIX_KEY, prefix
    return pool_key(pool), spec.pools[pool]


def addresses_or_refusal(
    spec: Spec, networks: Sequence[WiredNetwork], standing: Mapping[NetworkName, Network]
) -> list[Addresses]:
    """Address these networks around what stands, or raise an `IntentError` for the first pool that is full."""
    try:
        return _addresses(spec, networks, standing)
    except PoolFullError as full:
        key, _ = _holder(spec, full.pool)
        message = f"{spec.pools[full.pool]} has no room for {full.lacking}"
        if key == _PREFIX_KEY:
            message = f"its share for {full.pool}, {message}"
        raise IntentError.at(key, message, _fix_for_full_pool(spec, networks, standing, full.pool)) from None


def _addresses(
    spec: Spec, networks: Sequence[WiredNetwork], standing: Mapping[NetworkName, Network]
) -> list[Addresses]:
    free = FreeAddresses(standing.values())
    return [kept_addresses(spec, network, standing.get(network.name), free) for network in networks]


def _fix_for_full_pool(
    spec: Spec, networks: Sequence[WiredNetwork], standing: Mapping[NetworkName, Network], pool: str
) -> str:
    """Widen the pool, or the prefix that it is cut from, a bit at a time until everything has an address."""
    key, block = _holder(spec, pool)
    for length in range(block.prefixlen - 1, 0, -1):
        wider = IPNetwork(f"{block.network}/{length}").cidr
        if key == _PREFIX_KEY:
            addressing = spec.intent.addressing.model_copy(update={"prefix": wider})
            pools = resolve_pools(spec.intent.model_copy(update={"addressing": addressing}))
        else:
            pools = {**spec.pools, pool: wider}
            for other, other_block in spec.pools.items():
                if other != pool and (other_block in wider or wider in other_block):
                    return f"{_RENUMBER}, as {wider} would overlap {key_text(pool_key(other))} {other_block}"
        try:
            _addresses(replace(spec, pools=pools), networks, standing)
        except PoolFullError as full:
            if _holder(spec, full.pool)[0] == key:
                continue
        return f"use {wider}, which contains {block}"
    return _RENUMBER
