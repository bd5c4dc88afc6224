"""Gives out loopbacks and link addresses, as offsets into their pools.

Each switch owns a block of addresses with room for all its ports, and the blocks follow each other by position.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from netaddr import IPNetwork, iprange_to_cidrs

from fabricdesign.catalog import PortMode
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec, TierSpec
from fabricdesign.intent.pools import pool_key, pool_name, prefix_length_for, stated_pools
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Ints, ip_text
from fabricdesign.model.routing import LinkAddresses

_POINT_TO_POINT_PREFIX_LENGTH = 31
_GATEWAY_OFFSET = 1
_FIRST_HOST_OFFSET = 2
_SUBNET_OVERHEAD = 3
"""Besides its hosts, a subnet holds its network, gateway and broadcast addresses."""
_WHY_SO_MANY = {
    "loopbacks": ", as each tier has a fixed share",
    "fabric_links": ", as each switch keeps room for all its ports",
    "host_links": ", as each switch keeps room for all its ports",
}


def loopbacks(spec: Spec, network: WiredNetwork) -> Ints:
    """Give each device its loopback, or 0 where it has none.

    Leaves count from the pool's start, spines from its middle and cores from its last quarter.
    """
    fabric = network.fabric
    pool = _pool(spec, network, "loopbacks")
    first_by_tier = np.zeros(CORE + 1, np.int64)
    first_by_tier[LEAF] = pool.first + 1
    first_by_tier[SPINE] = pool.first + pool.size // 2
    first_by_tier[CORE] = pool.first + 3 * pool.size // 4
    switch_loopback = first_by_tier[fabric.tier] + fabric.position
    return np.where(fabric.tier == SERVER, _host_loopbacks(spec, network), switch_loopback)


def _host_loopbacks(spec: Spec, network: WiredNetwork) -> Ints:
    """Number the front end's hosts, but not its border routers. Hosts of other networks have no loopback."""
    devices = network.fabric.devices
    if network.name != NetworkName.FRONTEND:
        return np.zeros(len(devices), np.int64)
    is_border = np.array([device.kind == "border" for device in devices])
    return np.where(is_border, 0, _pool(spec, network, "hosts").first + 1 + np.arange(len(devices)))


def link_addresses(spec: Spec, network: WiredNetwork, mtu: Ints) -> LinkAddresses:
    """Address both ends of every link from the block of the switch that owns it.

    A leaf owns its host links, and the lower switch owns a link between switches.
    """
    fabric = network.fabric
    links = fabric.links
    to_host = fabric.link_tier == SERVER
    owner = np.where(to_host, links.b, links.a)
    owner_port = np.where(to_host, links.b_port, links.a_port)
    ordinal = np.array([port.mode.ordinal(port.cage, port.slot) for port in fabric.ports])[owner_port]
    block = _block_starts(spec, network, fabric.position[owner])
    on_subnet = to_host & _hosts_share_subnets(network)
    a_ip = block + np.where(on_subnet, _FIRST_HOST_OFFSET + ordinal, 2 * ordinal + 1)
    b_ip = block + np.where(on_subnet, _GATEWAY_OFFSET, 2 * ordinal)
    if network.sizing.spec.unnumbered:
        a_ip = np.where(to_host, a_ip, 0)
        b_ip = np.where(to_host, b_ip, 0)
    subnet_prefix_length = _prefix_length_holding(_host_block_size(network))
    prefix_length = np.where(on_subnet, subnet_prefix_length, _POINT_TO_POINT_PREFIX_LENGTH)
    return LinkAddresses(a_ip=a_ip, b_ip=b_ip, a_mtu=mtu, b_mtu=mtu, prefix_length=prefix_length)


def _block_starts(spec: Spec, network: WiredNetwork, owner_position: Ints) -> Ints:
    """Find, for each link, the first address of its owner's block. Spine uplinks start at the middle of their pool."""
    leaf, spine, _ = network.sizing.spec.tiers
    host_pool = _pool(spec, network, "host_links")
    # Unnumbered links have no pool, and what is worked out for them here is not used.
    fabric_pool = host_pool if network.sizing.spec.unnumbered else _pool(spec, network, "fabric_links")
    first_by_link_tier = np.array([host_pool.first, fabric_pool.first, fabric_pool.first + fabric_pool.size // 2])
    size_by_link_tier = np.array([_host_block_size(network), _uplink_block_size(leaf), _uplink_block_size(spine)])
    link_tier = network.fabric.link_tier
    starts: Ints = first_by_link_tier[link_tier] + owner_position * size_by_link_tier[link_tier]
    return starts


def host_summaries(spec: Spec, network: WiredNetwork) -> dict[str, tuple[str, ...]]:
    """List, for each leaf, the prefixes that cover exactly its block of host links."""
    pool_start = _pool(spec, network, "host_links").first
    block_size = _host_block_size(network)
    summaries = {}
    for leaf in network.fabric.leaves:
        first = pool_start + leaf.position * block_size
        prefixes = iprange_to_cidrs(ip_text(first), ip_text(first + block_size - 1))
        summaries[leaf.name] = tuple(map(str, prefixes))
    return summaries


def pool_problems(spec: Spec, networks: Iterable[WiredNetwork]) -> Iterator[Problem]:
    """Report each pool that is too small. Of those cut from `addressing.prefix`, only the neediest is reported."""
    stated = stated_pools(spec.intent)
    prefix_shortfalls = []
    for network in networks:
        for purpose, needed in _addresses_needed(network).items():
            name = pool_name(network.name, purpose)
            pool = spec.pools[name]
            if needed <= pool.size:
                continue
            length = _prefix_length_holding(needed)
            message = f"{pool} holds {pool.size:,} addresses; {needed:,} are needed{_WHY_SO_MANY.get(purpose, '')}"
            if stated[name] is None and spec.intent.addressing.prefix is not None:
                prefix_shortfalls.append((prefix_length_for(name, length), f"its share for {name}, {message}"))
            else:
                yield Problem(pool_key(name), message, f"use a /{length} or a shorter prefix")
    if prefix_shortfalls:
        length, message = min(prefix_shortfalls)
        yield Problem(("addressing", "prefix"), message, f"use a /{length} or a shorter prefix, or state that pool")


def _addresses_needed(network: WiredNetwork) -> dict[str, int]:
    """Count the addresses that each pool of a network must hold, by the pool's purpose."""
    spec = network.sizing.spec
    leaves, spines, cores = network.sizing.switches_by_tier
    # Leaves have half of the loopbacks, cores a quarter, and spines what is left. Each share holds one spare address,
    # so that no loopback is the pool's first or last.
    pool_per_spine_share = 4 if cores else 2
    needed = {"loopbacks": max(2 * (leaves + 1), pool_per_spine_share * (spines + 1), 4 * (cores + 1))}
    if not spec.unnumbered:
        needed["fabric_links"] = _fabric_link_addresses_needed(network)
    needed["host_links"] = leaves * _host_block_size(network)
    if network.name == NetworkName.FRONTEND:
        needed["hosts"] = len(network.fabric.servers) + 2
    return needed


def _fabric_link_addresses_needed(network: WiredNetwork) -> int:
    leaves, spines, cores = network.sizing.switches_by_tier
    if not spines:
        return 0
    for_leaves = leaves * _uplink_block_size(network.sizing.spec.leaf)
    if not cores:
        return for_leaves
    for_spines = spines * _uplink_block_size(network.sizing.spec.spine)
    # Each of the two tiers has half of the pool.
    return 2 * max(for_leaves, for_spines)


def _pool(spec: Spec, network: WiredNetwork, purpose: str) -> IPNetwork:
    return spec.pools[pool_name(network.name, purpose)]


def _hosts_share_subnets(network: WiredNetwork) -> bool:
    """Tell whether a leaf's hosts share one subnet. BMCs expect a subnet with a gateway, and few take a /31."""
    return network.name == NetworkName.MANAGEMENT


def _all_ports(tier: TierSpec, mode: PortMode) -> int:
    """Count the ports that a switch would have if every cage that can ran in this mode."""
    return tier.switch.cages_for(mode) // mode.cages_taken * mode.ports


def _uplink_block_size(tier: TierSpec) -> int:
    return 2 * _all_ports(tier, tier.up)


def _host_block_size(network: WiredNetwork) -> int:
    """Count the addresses that one leaf keeps for its hosts: a /31 for each port, or one subnet for them all."""
    leaf = network.sizing.spec.leaf
    ports = _all_ports(leaf, leaf.down)
    if _hosts_share_subnets(network):
        return 1 << (32 - _prefix_length_holding(ports + _SUBNET_OVERHEAD))
    return 2 * ports


def _prefix_length_holding(addresses: int) -> int:
    """Give the length of the longest IPv4 prefix that holds this many addresses."""
    return 32 - (addresses - 1).bit_length()
