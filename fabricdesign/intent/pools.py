"""Chooses the block of IPv4 addresses that each kind of address comes from.

A pool of the GPU fabric is named like `loopbacks`, and one of another network like `frontend.loopbacks`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from netaddr import IPNetwork, IPSet

from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key, Problem, key_text
from fabricdesign.intent.schema import Intent


class _UsualBlock(NamedTuple):
    """Where a pool lies unless it is stated. The places are fixed, so that adding a network moves no other."""

    default: str
    """This is the block where the intent has no `addressing.prefix`."""
    extra_bits: int
    """A stated prefix is divided into subnets that are longer by this many bits."""
    subnet_index: int
    """The pool takes this one of those subnets, counted from 0."""


_USUAL_BLOCKS = {
    "loopbacks": _UsualBlock(default="10.0.0.0/14", extra_bits=4, subnet_index=15),
    "fabric_links": _UsualBlock(default="10.64.0.0/10", extra_bits=2, subnet_index=1),
    "host_links": _UsualBlock(default="10.128.0.0/9", extra_bits=2, subnet_index=0),
    "frontend.loopbacks": _UsualBlock(default="10.4.0.0/16", extra_bits=6, subnet_index=57),
    "frontend.fabric_links": _UsualBlock(default="10.16.0.0/12", extra_bits=4, subnet_index=12),
    "frontend.host_links": _UsualBlock(default="10.32.0.0/12", extra_bits=2, subnet_index=2),
    "frontend.hosts": _UsualBlock(default="10.48.0.0/12", extra_bits=6, subnet_index=56),
    "management.loopbacks": _UsualBlock(default="10.5.0.0/16", extra_bits=6, subnet_index=59),
    "management.fabric_links": _UsualBlock(default="10.6.0.0/15", extra_bits=6, subnet_index=58),
    "management.host_links": _UsualBlock(default="10.8.0.0/13", extra_bits=4, subnet_index=13),
}
_PRIVATE_RANGES = ("10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10")
_IPV4_BITS = 32


def pool_name(network: NetworkName, name: str) -> str:
    """Name one of a network's pools, such as its `loopbacks`."""
    if network == NetworkName.GPU:
        return name
    return f"{network}.{name}"


def _network_and_name(pool: str) -> tuple[NetworkName, str]:
    """Take a pool's name apart. This is the inverse of `pool_name`."""
    network, _, name = pool.rpartition(".")
    return NetworkName(network or NetworkName.GPU), name


def pool_key(pool: str) -> Key:
    """Give the intent's key that states a pool."""
    network, name = _network_and_name(pool)
    if network == NetworkName.GPU:
        return ("addressing", name)
    return (network.value, "addressing", name)


def stated_pools(intent: Intent) -> dict[str, IPNetwork | None]:
    """List every pool that the design needs, with its stated block, or None where the intent leaves it open."""
    section_by_network = {
        NetworkName.GPU: intent if intent.transport == "roce" else None,
        NetworkName.FRONTEND: intent.frontend,
        NetworkName.MANAGEMENT: intent.management,
    }
    pools = {}
    for pool in _USUAL_BLOCKS:
        network, name = _network_and_name(pool)
        if section := section_by_network[network]:
            pools[pool] = getattr(section.addressing, name)
    if intent.routing.unnumbered:
        pools.pop("fabric_links", None)
    return pools


def prefix_length_for(pool: str, length: int) -> int:
    """Give the length of `addressing.prefix` that gives this pool a block of that length."""
    return length - _USUAL_BLOCKS[pool].extra_bits


def resolve_pools(intent: Intent) -> dict[str, IPNetwork]:
    """Give every pool a block: the stated one, or else its usual one, or where that is taken, a free one."""
    needed = stated_pools(intent)
    blocks = {pool: block for pool, block in needed.items() if block is not None}
    if problems := list(_overlap_problems(blocks)):
        raise IntentError(*problems)
    # Going network by network keeps the GPU fabric's pools the same whether or not there are other networks.
    for network in NetworkName:
        open_pools = [pool for pool in needed if pool not in blocks and _network_and_name(pool)[0] == network]
        blocks |= _place_pools(open_pools, IPSet(blocks.values()), intent.addressing.prefix)
    return {pool: blocks[pool] for pool in needed}


def _overlap_problems(blocks: dict[str, IPNetwork]) -> Iterator[Problem]:
    for (first_pool, first), (second_pool, second) in combinations(blocks.items(), 2):
        if first in second or second in first:
            message = f"{second} overlaps {key_text(pool_key(first_pool))} {first}"
            yield Problem(pool_key(second_pool), message, "move one of the two, or leave one out")


def _place_pools(pools: list[str], taken: IPSet, prefix: IPNetwork | None) -> dict[str, IPNetwork]:
    """Give each pool its usual block if that is not taken. The rest, largest first, get blocks in the free space."""
    usual = {pool: _usual_block(pool, prefix) for pool in pools}
    placed = {pool: block for pool, block in usual.items() if taken.isdisjoint(IPSet([block]))}
    displaced = [pool for pool in pools if pool not in placed]
    displaced.sort(key=lambda pool: (usual[pool].prefixlen, pool))
    for pool in displaced:
        available = IPSet(_PRIVATE_RANGES) if prefix is None else IPSet([prefix])
        free = available - taken - IPSet(placed.values())
        if not free:
            key = key_text(pool_key(pool))
            raise IntentError.at(("addressing",), f"the other pools leave no room for {key}", f"state {key} too")
        placed[pool] = _free_block(free, usual[pool].prefixlen)
    return placed


def _usual_block(pool: str, prefix: IPNetwork | None) -> IPNetwork:
    usual = _USUAL_BLOCKS[pool]
    if prefix is None:
        return IPNetwork(usual.default)
    length = prefix.prefixlen + usual.extra_bits
    if length > _IPV4_BITS:
        fix = "use a /20 or a shorter prefix"
        raise IntentError.at(("addressing", "prefix"), f"{prefix} is too small to divide", fix)
    return list(prefix.subnet(length))[usual.subnet_index]


def _free_block(free: IPSet, wanted_length: int) -> IPNetwork:
    """Take the lowest free block of the wanted prefix length, or the largest there is if none is that large."""
    candidates = [IPNetwork(f"{gap.network}/{max(gap.prefixlen, wanted_length)}") for gap in free.iter_cidrs()]
    return min(candidates, key=lambda block: (block.prefixlen, block.first))
