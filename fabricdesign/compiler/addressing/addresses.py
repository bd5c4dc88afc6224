"""Gives out loopbacks and link addresses, as offsets into their pools.

Each switch owns a block of addresses with room for all its ports, and the blocks follow each other by position. These
are the usual addresses; `kept_addresses.py` departs from them where something stands, or where switches differ.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from netaddr import IPNetwork, iprange_to_cidrs

from fabricdesign.catalog import PortMode
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec, TierSpec
from fabricdesign.intent.pools import pool_key, pool_name, prefix_length_for, stated_pools
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints, ip_text

POINT_TO_POINT_PREFIX_LENGTH = 31
GATEWAY_OFFSET = 1
FIRST_HOST_OFFSET = 2
SUBNET_OVERHEAD = 3
"""Besides its hosts, a subnet holds its network, gateway and broadcast addresses."""
_WHY_SO_MANY = {
    "loopbacks": ", as each tier has a fixed share",
    "fabric_links": ", as each switch keeps room for all its ports",
    "host_links": ", as each switch keeps room for all its ports",
}


class LinkIps(NamedTuple):
    """The addresses of each link, as in `LinkAddresses`."""

    a_ip: Ints
    b_ip: Ints
    prefix_length: Ints


class Addresses(NamedTuple):
    """All addresses of one network."""

    loopback: Ints
    links: LinkIps
    summaries: Mapping[str, tuple[str, ...]]


def loopbacks(spec: Spec, network: WiredNetwork) -> Ints:
    """Give each device its loopback, or 0 where it has none.

    Leaves count from the pool's start, spines from its middle and cores from its last quarter.
    """
    fabric = network.fabric
    pool = network_pool(spec, network, "loopbacks")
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
    first_by_kind = {}
    first = network_pool(spec, network, "hosts").first + 1
    for group in network.sizing.spec.other_hosts:
        first_by_kind[group.role] = first
        first += group.count
    is_border = np.array([device.kind == "border" for device in devices])
    first_of_kind = np.array([first_by_kind.get(device.kind, first) for device in devices])
    return np.where(is_border, 0, first_of_kind + network.fabric.position)


def link_addresses(spec: Spec, network: WiredNetwork) -> LinkIps:
    """Address both ends of every link from the block of the switch that owns it.

    A leaf owns its host links, and the lower switch owns a link between switches.
    """
    fabric = network.fabric
    links = fabric.links
    to_host = fabric.link_tier == SERVER
    owner = np.where(to_host, links.b, links.a)
    ordinal = port_ordinals(fabric)[np.where(to_host, links.b_port, links.a_port)]
    block = _block_starts(spec, network, fabric.position[owner])
    on_subnet = to_host & hosts_share_subnets(network)
    a_ip = block + np.where(on_subnet, FIRST_HOST_OFFSET + ordinal, 2 * ordinal + 1)
    b_ip = block + np.where(on_subnet, GATEWAY_OFFSET, 2 * ordinal)
    if network.sizing.spec.unnumbered:
        a_ip = np.where(to_host, a_ip, 0)
        b_ip = np.where(to_host, b_ip, 0)
    subnet_prefix_length = prefix_length_holding(host_block_size(network))
    prefix_length = np.where(on_subnet, subnet_prefix_length, POINT_TO_POINT_PREFIX_LENGTH)
    return LinkIps(a_ip=a_ip, b_ip=b_ip, prefix_length=prefix_length)


def port_ordinals(fabric: Fabric) -> Ints:
    """Count, for each of the fabric's ports, the ports that would come before it if every cage ran in its mode."""
    return np.array([port.mode.ordinal(port.cage, port.slot) for port in fabric.ports])


def _block_starts(spec: Spec, network: WiredNetwork, owner_position: Ints) -> Ints:
    """Find, for each link, the first address of its owner's block. Spine uplinks start at the middle of their pool."""
    leaf, spine, _ = network.sizing.spec.tiers
    host_pool = network_pool(spec, network, "host_links")
    # Unnumbered links have no pool, and what is worked out for them here is not used.
    fabric_pool = host_pool if network.sizing.spec.unnumbered else network_pool(spec, network, "fabric_links")
    first_by_link_tier = np.array([host_pool.first, fabric_pool.first, fabric_pool.first + fabric_pool.size // 2])
    size_by_link_tier = np.array([host_block_size(network), _uplink_block_size(leaf), _uplink_block_size(spine)])
    link_tier = network.fabric.link_tier
    starts: Ints = first_by_link_tier[link_tier] + owner_position * size_by_link_tier[link_tier]
    return starts


def host_summaries(spec: Spec, network: WiredNetwork) -> dict[str, tuple[str, ...]]:
    """List, for each leaf, the prefixes that cover exactly its block of host links."""
    pool_start = network_pool(spec, network, "host_links").first
    block_size = host_block_size(network)
    summaries = {}
    for leaf in network.fabric.leaves:
        summaries[leaf.name] = covering_prefixes(pool_start + leaf.position * block_size, block_size)
    return summaries


def covering_prefixes(first: int, addresses: int) -> tuple[str, ...]:
    """List the fewest prefixes that cover exactly these addresses."""
    is_one_prefix = addresses.bit_count() == 1 and first % addresses == 0
    if is_one_prefix:
        return (f"{ip_text(first)}/{prefix_length_holding(addresses)}",)
    return tuple(map(str, iprange_to_cidrs(ip_text(first), ip_text(first + addresses - 1))))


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
            length = prefix_length_holding(needed)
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
    needed["host_links"] = leaves * host_block_size(network)
    if network.name == NetworkName.FRONTEND:
        needed["hosts"] = len(network.fabric.servers) + 2
    return needed


def _fabric_link_addresses_needed(network: WiredNetwork) -> int:
    leaves, spines, cores = network.sizing.switches_by_tier
    if not spines and not network.sizing.shape.peer_links:
        return 0
    for_leaves = leaves * _uplink_block_size(network.sizing.spec.leaf)
    if not cores:
        return for_leaves
    for_spines = spines * _uplink_block_size(network.sizing.spec.spine)
    # Each of the two tiers has half of the pool.
    return 2 * max(for_leaves, for_spines)


def network_pool(spec: Spec, network: WiredNetwork, purpose: str) -> IPNetwork:
    return spec.pools[pool_name(network.name, purpose)]


def hosts_share_subnets(network: WiredNetwork) -> bool:
    """Tell whether a leaf's hosts share one subnet. BMCs expect a subnet with a gateway, and few take a /31."""
    return network.name == NetworkName.MANAGEMENT


def _all_ports(tier: TierSpec, mode: PortMode) -> int:
    """Count the ports that a switch would have if every cage that can ran in this mode."""
    return tier.switch.cages_for(mode) // mode.cages_taken * mode.ports


def _uplink_block_size(tier: TierSpec) -> int:
    return 2 * _all_ports(tier, tier.up)


def host_block_size(network: WiredNetwork) -> int:
    """Count the addresses that one leaf keeps for its hosts: a /31 for each port, or one subnet for them all."""
    leaf = network.sizing.spec.leaf
    ports = _all_ports(leaf, leaf.down)
    if hosts_share_subnets(network):
        return 1 << (32 - prefix_length_holding(ports + SUBNET_OVERHEAD))
    return 2 * ports


def prefix_length_holding(addresses: int) -> int:
    """Give the length of the longest IPv4 prefix that holds this many addresses."""
    return 32 - (addresses - 1).bit_length()
