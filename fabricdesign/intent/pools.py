"""Which block each kind of address comes from."""

from __future__ import annotations

from netaddr import IPNetwork, IPSet

from fabricdesign.errors import IntentError
from fabricdesign.intent.schema import POOLS, Addressing

_DEFAULTS = {"loopbacks": "10.0.0.0/14", "fabric_links": "10.64.0.0/10", "host_links": "10.128.0.0/9"}
# Each pool's place in `addressing.prefix`: bits added to the prefix length, and which of those blocks it takes.
# The rest is kept free, so that pools added later move none of these.
_SHARES = {"host_links": (2, 0), "fabric_links": (2, 1), "loopbacks": (4, 15)}
_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10")


def prefix_length_for(pool: str, length: int) -> int:
    """The `addressing.prefix` length that gives this pool a block of that length."""
    return length - _SHARES[pool][0]


def _usual_block(pool: str, prefix: IPNetwork | None) -> IPNetwork:
    if prefix is None:
        return IPNetwork(_DEFAULTS[pool])
    bits, index = _SHARES[pool]
    if prefix.prefixlen + bits > 32:
        raise IntentError.at(
            ("addressing", "prefix"), f"{prefix} is too small to divide", "use a /24 or a shorter prefix"
        )
    return list(prefix.subnet(prefix.prefixlen + bits))[index]


def resolve_pools(addressing: Addressing) -> dict[str, IPNetwork]:
    """Stated pools stand. The others take their usual block, or the roomiest free one where that is taken."""
    pools = {name: pool for name in POOLS if (pool := getattr(addressing, name)) is not None}
    usual = {name: _usual_block(name, addressing.prefix) for name in POOLS if name not in pools}
    stated = IPSet(pools.values())
    pools |= {name: block for name, block in usual.items() if stated.isdisjoint(IPSet([block]))}
    for name in sorted(usual.keys() - pools.keys(), key=lambda name: (usual[name].prefixlen, name)):
        free = IPSet(_PRIVATE if addressing.prefix is None else [addressing.prefix]) - IPSet(pools.values())
        if not free:
            message = f"the stated pools leave no room for {name}"
            raise IntentError.at(("addressing",), message, f"state addressing.{name} too")
        length = usual[name].prefixlen
        block = min(free.iter_cidrs(), key=lambda block: (max(block.prefixlen, length), block.first))
        pools[name] = IPNetwork(f"{block.network}/{max(block.prefixlen, length)}")
    return {name: pools[name] for name in POOLS}
