"""Which block each kind of address comes from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from netaddr import IPNetwork, IPSet

from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key, Problem, key_text
from fabricdesign.intent.schema import Intent


class _Usual(NamedTuple):
    default: str
    share_bits: int
    """Added to the length of `addressing.prefix`."""
    share: int
    """Which of those blocks it takes. Shares are fixed, so that adding a network moves no other."""


_POOLS = {
    "loopbacks": _Usual("10.0.0.0/14", 4, 15),
    "fabric_links": _Usual("10.64.0.0/10", 2, 1),
    "host_links": _Usual("10.128.0.0/9", 2, 0),
    "frontend.loopbacks": _Usual("10.4.0.0/16", 6, 57),
    "frontend.fabric_links": _Usual("10.16.0.0/12", 4, 12),
    "frontend.host_links": _Usual("10.32.0.0/12", 2, 2),
    "frontend.hosts": _Usual("10.48.0.0/12", 6, 56),
    "management.loopbacks": _Usual("10.5.0.0/16", 6, 59),
    "management.fabric_links": _Usual("10.6.0.0/15", 6, 58),
    "management.host_links": _Usual("10.8.0.0/13", 4, 13),
}
_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10")


def pool_name(network: str, name: str) -> str:
    return name if network == NetworkName.GPU else f"{network}.{name}"


def pool_key(pool: str) -> Key:
    *network, name = pool.split(".")
    return (*network, "addressing", name)


def stated_pools(intent: Intent) -> dict[str, IPNetwork | None]:
    """Every pool that the design needs, with None where the intent leaves it open."""
    sections = {
        "": intent if intent.transport == "roce" else None,
        "frontend": intent.frontend,
        "management": intent.management,
    }
    parts = {pool: pool.rpartition(".") for pool in _POOLS}
    if intent.routing.unnumbered:
        del parts["fabric_links"]
    return {
        pool: getattr(own.addressing, name) for pool, (network, _, name) in parts.items() if (own := sections[network])
    }


def prefix_length_for(pool: str, length: int) -> int:
    """The `addressing.prefix` length that gives this pool a block of that length."""
    return length - _POOLS[pool].share_bits


def _usual_block(pool: str, prefix: IPNetwork | None) -> IPNetwork:
    default, bits, share = _POOLS[pool]
    if prefix is None:
        return IPNetwork(default)
    if prefix.prefixlen + bits > 32:
        raise IntentError.at(
            ("addressing", "prefix"), f"{prefix} is too small to divide", "use a /20 or a shorter prefix"
        )
    return list(prefix.subnet(prefix.prefixlen + bits))[share]


def _overlaps(pools: dict[str, IPNetwork]) -> Iterator[Problem]:
    for (first, a), (second, b) in combinations(pools.items(), 2):
        if a in b or b in a:
            message = f"{b} overlaps {key_text(pool_key(first))} {a}"
            yield Problem(pool_key(second), message, "move one of the two, or leave one out")


def resolve_pools(intent: Intent) -> dict[str, IPNetwork]:
    """Stated pools stand. The others take their usual block, or the roomiest free one where that is taken."""
    needed, prefix = stated_pools(intent), intent.addressing.prefix
    pools = {name: pool for name, pool in needed.items() if pool is not None}
    if problems := list(_overlaps(pools)):
        raise IntentError(*problems)
    # Network by network, so that the GPU fabric's pools don't depend on whether there are others.
    for network in ("", "frontend", "management"):
        usual = {
            name: _usual_block(name, prefix)
            for name in needed
            if name not in pools and name.rpartition(".")[0] == network
        }
        taken = IPSet(pools.values())
        pools |= {name: block for name, block in usual.items() if taken.isdisjoint(IPSet([block]))}
        for name in sorted(usual.keys() - pools.keys(), key=lambda name: (usual[name].prefixlen, name)):
            free = IPSet(_PRIVATE if prefix is None else [prefix]) - IPSet(pools.values())
            if not free:
                key = key_text(pool_key(name))
                raise IntentError.at(("addressing",), f"the other pools leave no room for {key}", f"state {key} too")
            length = usual[name].prefixlen
            block = min(free.iter_cidrs(), key=lambda block: (max(block.prefixlen, length), block.first))
            pools[name] = IPNetwork(f"{block.network}/{max(block.prefixlen, length)}")
    return {name: pools[name] for name in needed}
