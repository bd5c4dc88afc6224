"""Rules on where a design's addresses, AS numbers and VNIs lie, and on those that two of its networks share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from netaddr import IPNetwork

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, routed, rule
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Edit, Edits, Key, edits_text, key_text
from fabricdesign.intent.pools import pool_key, stated_pools
from fabricdesign.model import SERVER, Bools, Design, Ints, Network, Severity, ip_text
from fabricdesign.units import counted


class _SpecialRange(NamedTuple):
    """A block of IANA's special-purpose registry (RFC 6890) that is no place for a fabric."""

    block: IPNetwork
    name: str
    severity: Severity


_PRIVATE_RANGES = tuple(map(IPNetwork, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")))
"""These are the three of RFC 1918, and the shared address space of RFC 6598."""
_SPECIAL_RANGES = (
    _SpecialRange(IPNetwork("0.0.0.0/8"), "reserved", Severity.ERROR),
    _SpecialRange(IPNetwork("127.0.0.0/8"), "loopback", Severity.ERROR),
    _SpecialRange(IPNetwork("169.254.0.0/16"), "link-local", Severity.ERROR),
    _SpecialRange(IPNetwork("224.0.0.0/4"), "multicast", Severity.ERROR),
    _SpecialRange(IPNetwork("240.0.0.0/4"), "reserved", Severity.ERROR),
    _SpecialRange(IPNetwork("192.0.0.0/24"), "reserved", Severity.WARNING),
    _SpecialRange(IPNetwork("192.0.2.0/24"), "documentation", Severity.WARNING),
    _SpecialRange(IPNetwork("198.51.100.0/24"), "documentation", Severity.WARNING),
    _SpecialRange(IPNetwork("203.0.113.0/24"), "documentation", Severity.WARNING),
    _SpecialRange(IPNetwork("198.18.0.0/15"), "benchmarking", Severity.WARNING),
)
_DOCKER_BRIDGE = IPNetwork("172.17.0.0/16")
_USE_PRIVATE = "use a part of 10.0.0.0/8, 172.16.0.0/12 or 100.64.0.0/10"
_NETWORK_LABELS = {
    NetworkName.GPU: "the GPU fabric",
    NetworkName.FRONTEND: "the front end",
    NetworkName.MANAGEMENT: "the management network",
}


@rule("address-range", Severity.ERROR, once)
def address_range(context: RuleContext) -> Iterator[Violation]:
    """An address is reserved or can't be routed.

    An address is a loopback, link-local, multicast or reserved one, which can't be routed. It is a warning where a pool
    is public or kept for documentation or benchmarks, and where servers have addresses of Docker's bridge.
    """
    design = context.design
    for key, block in _pool_blocks(design).items():
        if not any(block in private for private in _PRIVATE_RANGES):
            yield _outside_private_space(key_text(key), block, key)
    for network in filter(routed, design.networks.values()):
        yield from _addresses_outside_pools(design, network)
        yield from _servers_on_docker_bridge(design, network)


def _pool_blocks(design: Design) -> dict[Key, IPNetwork]:
    """List the blocks that addresses are taken from. `addressing.prefix` stands for all the pools that it supplies."""
    stated = stated_pools(design.intent)
    prefix = design.intent.addressing.prefix
    blocks: dict[Key, IPNetwork] = {}
    for pool, block in design.spec.pools.items():
        if prefix is not None and stated.get(pool) is None:
            blocks["addressing", "prefix"] = prefix
        else:
            blocks[pool_key(pool)] = block
    return blocks


def _outside_private_space(subject: Subject | str, block: IPNetwork, key: Key) -> Violation:
    text = str(block) if block.size > 1 else str(block.ip)
    for special in _SPECIAL_RANGES:
        if block not in special.block:
            continue
        message = f"{text} is in the {special.name} range {special.block}"
        if special.severity is Severity.ERROR:
            message += ", which can't be routed"
        else:
            message += ", which is not for networks in service"
        return Violation(subject, message, _USE_PRIVATE, key, special.severity)
    extent = "partly public" if any(private in block for private in _PRIVATE_RANGES) else "public"
    message = f"{text} is {extent} address space, so the cluster can't reach whoever holds it on the Internet"
    return Violation(subject, message, f"{_USE_PRIVATE}; or waive this if the block is yours", key, Severity.WARNING)


def _addresses_in_use(network: Network) -> tuple[Ints, Ints]:
    """List every address of a network, and the device that has each. Unnumbered ends have none."""
    assert network.routing
    links = network.routing.links
    device = np.concatenate([network.fabric.end_device, np.arange(len(network.fabric.devices))])
    address = np.concatenate([links.a_ip, links.b_ip, network.routing.routers.loopback])
    return address[address != 0], device[address != 0]


def _within(address: Ints, block: IPNetwork) -> Bools:
    is_within: Bools = (address >= block.first) & (address <= block.last)
    return is_within


def _device_subject(network: Network, devices: Ints) -> Subject:
    return Subject.of_devices(network.fabric.names[device] for device in np.unique(devices))


def _addresses_outside_pools(design: Design, network: Network) -> Iterator[Violation]:
    """Check the addresses that no pool gave out, which come from an edit of the bundle."""
    address, device = _addresses_in_use(network)
    unchecked = np.ones(len(address), bool)
    for block in (*_PRIVATE_RANGES, *design.spec.pools.values()):
        unchecked &= ~_within(address, block)
    for block in (*(special.block for special in _SPECIAL_RANGES), IPNetwork("0.0.0.0/0")):
        found = unchecked & _within(address, block)
        if found.any():
            example = IPNetwork(ip_text(int(address[found].min())))
            yield _outside_private_space(_device_subject(network, device[found]), example, ("addressing",))
        unchecked &= ~found


def _servers_on_docker_bridge(design: Design, network: Network) -> Iterator[Violation]:
    if network.name == NetworkName.MANAGEMENT:  # Its hosts are BMCs and switches.
        return
    address, device = _addresses_in_use(network)
    clashes = _within(address, _DOCKER_BRIDGE) & (network.fabric.tier[device] == SERVER)
    if not clashes.any():
        return
    example = IPNetwork(ip_text(int(address[clashes].min())))
    keys = [key for key, block in _pool_blocks(design).items() if example in block]
    yield Violation(
        subject=_device_subject(network, device[clashes]),
        message=f"have addresses in {_DOCKER_BRIDGE}, which Docker takes for its bridge on every host that runs it",
        fix="use another pool; or give Docker another with `bip`, and waive this",
        key=keys[0] if keys else ("addressing",),
        severity=Severity.WARNING,
    )


def _routed_gpu_fabric(network: Network) -> bool:
    return once(network) and routed(network)


@rule("pool-room", Severity.NOTE, _routed_gpu_fabric)
def pool_room(context: RuleContext) -> Iterator[Violation]:
    """The pool for host links has no room for another leaf.

    The GPU fabric's pool for host links has no block left for another leaf, so growing takes a larger pool in the same
    place, or renumbering.
    """
    block = context.design.spec.pools["host_links"]
    summaries = [summary for of_leaf in context.routing.summaries.values() for summary in of_leaf]
    sizes = [2 ** (32 - int(summary.partition("/")[2])) for summary in summaries]
    if not sizes or context.design.spec.fabric.grows or sum(sizes) + min(sizes) <= block.size:
        return
    message = f"{block} is all given out, in blocks for {counted(len(context.routing.summaries), 'leaf', 'leaves')}"
    fix = f"if the cluster may grow, make it a /{block.prefixlen - 1} or larger now"
    yield Violation("addressing.host_links", message, fix, ("addressing", "host_links"))


def _routed_pairs(design: Design) -> Iterator[tuple[Network, Network]]:
    return combinations(filter(routed, design.networks.values()), 2)


@rule("asn-overlap", Severity.WARNING, once)
def asn_overlap(context: RuleContext) -> Iterator[Violation]:
    """Two networks use the same AS number. Once they are joined, even through your own routers, each switch drops the
    routes that have passed its namesake."""
    for first, second in _routed_pairs(context.design):
        assert first.routing
        assert second.routing
        first_asn = first.routing.routers.asn
        second_asn = second.routing.routers.asn
        shared = np.intersect1d(first_asn[first_asn > 0], second_asn)
        if not len(shared):
            continue
        namesakes = [
            first.fabric.names[int(np.argmax(first_asn == shared[0]))],
            second.fabric.names[int(np.argmax(second_asn == shared[0]))],
        ]
        devices = [
            *_device_subject(first, np.flatnonzero(np.isin(first_asn, shared))).devices,
            *_device_subject(second, np.flatnonzero(np.isin(second_asn, shared))).devices,
        ]
        message = (
            f"both have ASN {shared[0]}; {_NETWORK_LABELS[first.name]} and {_NETWORK_LABELS[second.name]} "
            f"share {counted(len(shared), 'AS number')}"
        )
        key = (second.name.value, "asn_start")
        edits: Edits = (Edit(key, str(_free_asn_start(context.design, second))),)
        fix = edits_text(edits)
        if context.design.stored:
            edits = ()
            fix += " and build without a baseline, or waive this if the two are never joined"
        yield Violation(Subject(" and ".join(namesakes), devices=devices), message, fix, key, edits=edits)


def _free_asn_start(design: Design, network: Network) -> int:
    """Find the network's default start, or else the next ten million of the private range that no other one uses."""
    step = 10_000_000
    others = [other.routing.routers.asn for other in design.networks.values() if other.routing and other is not network]
    taken = set((np.concatenate(others) // step).tolist())
    start: int = type(getattr(design.intent, network.name)).model_fields["asn_start"].default
    while start // step in taken:
        start += 2 * step  # The front end and the management network step past each other.
    return start


@rule("vni-overlap", Severity.WARNING, once)
def vni_overlap(context: RuleContext) -> Iterator[Violation]:
    """A GPU tenant has the front end's VNI.

    A tenant of the GPU fabric has the front end's VNI, and so its route target. Wherever the two networks exchange EVPN
    routes, their VRFs would merge.
    """
    for first, second in _routed_pairs(context.design):
        assert first.routing
        assert second.routing
        first_vnis = {tenant.vni: tenant.name for tenant in first.routing.tenants}
        for tenant in second.routing.tenants:
            if tenant.vni in first_vnis:
                message = f"has VNI {tenant.vni} and route target {tenant.route_target}, as the front end does"
                edit = Edit(("frontend", "vni"), str(_free_vni(first_vnis)))
                fix = f"set frontend.vni to one that no tenant has, such as {edit.value}"
                yield Violation(f"tenant {first_vnis[tenant.vni]}", message, fix, edit.key, edits=(edit,))


def _free_vni(taken: dict[int, str]) -> int:
    vni = 20_001
    while vni in taken:
        vni += 10_000
    return vni
