"""Addresses a network in which something stands already, or whose switches differ.

What stands keeps its addresses. Anything else takes its usual one if that is free, and otherwise the next free one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fabricdesign.compiler.addressing import addresses as usual
from fabricdesign.compiler.addressing.addresses import Addresses, LinkIps
from fabricdesign.compiler.addressing.free_addresses import UNASSIGNED, FreeAddresses, free_slots, prefix_range
from fabricdesign.compiler.standing import NEW, standing_devices, standing_links
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.intent.pools import pool_name
from fabricdesign.model import LEAF, SERVER, Bools, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.units import counted

_LINK_ADDRESSES = 2


class PoolFullError(Exception):
    """A pool has no room for what is new. Whoever catches this works out the fix."""

    def __init__(self, pool: str, lacking: str) -> None:
        super().__init__(pool, lacking)
        self.pool = pool
        self.lacking = lacking


def kept_addresses(spec: Spec, network: WiredNetwork, standing: Network | None, free: FreeAddresses) -> Addresses:
    """Give out all addresses of a network, or raise a `PoolFullError`."""
    addresser = _Addresser(spec, network, free)
    if standing:
        addresser.keep(standing)
    addresser.add_loopbacks()
    addresser.add_switch_links()
    addresser.add_host_links()
    summaries = {leaf.name: addresser.summaries[leaf.name] for leaf in network.fabric.leaves}
    return Addresses(loopback=addresser.loopback, links=addresser.links, summaries=summaries)


class _Addresser:
    """Holds one network's addresses while they are given out."""

    def __init__(self, spec: Spec, network: WiredNetwork, free: FreeAddresses) -> None:
        self.spec = spec
        self.network = network
        self.fabric = network.fabric
        self.free = free
        self.loopback = np.full(len(self.fabric.devices), UNASSIGNED)
        links = len(self.fabric.links)
        self.links = LinkIps(
            a_ip=np.full(links, UNASSIGNED),
            b_ip=np.full(links, UNASSIGNED),
            prefix_length=np.full(links, usual.POINT_TO_POINT_PREFIX_LENGTH),
        )
        self.summaries: dict[str, tuple[str, ...]] = {}

    def keep(self, standing: Network) -> None:
        """Copy the addresses of the devices and links that stay."""
        routing = standing.routing
        assert routing
        old_device = standing_devices(standing.fabric, self.fabric)
        stays = old_device != NEW
        self.loopback[stays] = routing.routers.loopback[old_device[stays]]

        old_row = _same_or_moved_links(standing.fabric, self.fabric, old_device)
        keeps = old_row != NEW
        if standing.sizing.spec.unnumbered != self.network.sizing.spec.unnumbered:
            keeps &= self.fabric.link_tier == SERVER
        self.links.a_ip[keeps] = routing.links.a_ip[old_row[keeps]]
        self.links.b_ip[keeps] = routing.links.b_ip[old_row[keeps]]
        self.links.prefix_length[keeps] = routing.links.prefix_length[old_row[keeps]]

        for leaf in np.flatnonzero(stays & (self.fabric.tier == LEAF)).tolist():
            summaries = routing.summaries.get(standing.fabric.names[old_device[leaf]])
            if summaries is None:
                block = self._usual_block(leaf)
                self.free.reserve(block)
                summaries = usual.covering_prefixes(block.start, len(block))
            self.summaries[self.fabric.names[leaf]] = summaries

    def add_loopbacks(self) -> None:
        is_new = self.loopback == UNASSIGNED
        if not is_new.any():
            return
        wanted = usual.loopbacks(self.spec, self.network)
        self.loopback[is_new & (wanted == 0)] = 0
        is_host = self.fabric.tier == SERVER
        for purpose, uses_pool, role in (("loopbacks", ~is_host, "switch"), ("hosts", is_host, "host")):
            devices = is_new & uses_pool & (wanted != 0)
            if devices.any():
                # No loopback is the pool's first or last address.
                pool = self._pool(purpose)[1:-1]
                self.loopback[devices] = self._take(purpose, pool, 1, wanted[devices], f"the loopback of a new {role}")

    def add_switch_links(self) -> None:
        is_new = (self.links.a_ip == UNASSIGNED) & (self.fabric.link_tier != SERVER)
        if self.network.sizing.spec.unnumbered:
            self.links.a_ip[is_new] = 0
            self.links.b_ip[is_new] = 0
        elif is_new.any():
            wanted = usual.link_addresses(self.spec, self.network).b_ip[is_new]
            pool = self._pool("fabric_links")
            lacking = counted(len(wanted), "new link")
            upper_ip = self._take("fabric_links", pool, _LINK_ADDRESSES, wanted, lacking)
            self.links.a_ip[is_new] = upper_ip + 1
            self.links.b_ip[is_new] = upper_ip

    def add_host_links(self) -> None:
        """Give each new leaf a block, and each new host link addresses within the summaries of its leaf."""
        fabric = self.fabric
        new_rows = np.flatnonzero(self.links.a_ip == UNASSIGNED)
        rows_by_leaf = [new_rows[rows] for rows in rows_by(fabric.links.b[new_rows], len(fabric.devices))]
        leaves = np.flatnonzero(fabric.tier == LEAF).tolist()
        self._add_blocks([leaf for leaf in leaves if fabric.names[leaf] not in self.summaries], rows_by_leaf)
        ordinal = usual.port_ordinals(fabric)[fabric.links.b_port]
        for leaf in leaves:
            rows = rows_by_leaf[leaf]
            if not len(rows):
                continue
            if usual.hosts_share_subnets(self.network):
                self._add_hosts_to_subnet(leaf, rows, ordinal[rows])
            else:
                self._add_routed_hosts(leaf, rows, ordinal[rows])

    def _add_blocks(self, leaves: list[int], rows_by_leaf: Sequence[Ints]) -> None:
        """Give these leaves their first block. A subnet can't be added to later, so it is large enough at once."""
        leaves_by_size: dict[int, list[int]] = {}
        for leaf in leaves:
            size = usual.host_block_size(self.network)
            while usual.hosts_share_subnets(self.network) and size < len(rows_by_leaf[leaf]) + usual.SUBNET_OVERHEAD:
                size *= 2
            leaves_by_size.setdefault(size, []).append(leaf)
        for size, alike in sorted(leaves_by_size.items()):
            wanted = np.array([self._usual_block(leaf).start for leaf in alike])
            lacking = f"{counted(len(alike), 'new leaf', 'new leaves')} with {size:,} addresses each"
            starts = self._take("host_links", self._pool("host_links"), size, wanted, lacking)
            for leaf, start in zip(alike, starts.tolist(), strict=True):
                self.summaries[self.fabric.names[leaf]] = usual.covering_prefixes(start, size)

    def _add_routed_hosts(self, leaf: int, rows: Ints, ordinal: Ints) -> None:
        """Give each of these links a /31. A leaf whose summaries have too few left gets one more block."""
        name = self.fabric.names[leaf]
        while True:
            blocks = map(prefix_range, self.summaries[name])
            upper_ips = np.concatenate([np.arange(block.start, block.stop - 1, _LINK_ADDRESSES) for block in blocks])
            is_taken = self._is_in_use(upper_ips) | self._is_in_use(upper_ips + 1)
            slots = free_slots(ordinal, np.flatnonzero(is_taken), len(upper_ips))
            if UNASSIGNED not in slots:
                break
            block = self._usual_block(leaf)
            wanted = np.array([block.start])
            (start,) = self._take("host_links", self._pool("host_links"), len(block), wanted, f"more hosts on {name}")
            self.summaries[name] += usual.covering_prefixes(int(start), len(block))
        self.links.a_ip[rows] = upper_ips[slots] + 1
        self.links.b_ip[rows] = upper_ips[slots]

    def _add_hosts_to_subnet(self, leaf: int, rows: Ints, ordinal: Ints) -> None:
        """Give these links' hosts an address in the subnet of a management leaf, and its gateway."""
        name = self.fabric.names[leaf]
        prefix = self.summaries[name][0]
        subnet = prefix_range(prefix)
        host_ips = np.array(subnet[usual.FIRST_HOST_OFFSET : -1], np.int64)
        slots = free_slots(ordinal, np.flatnonzero(self._is_in_use(host_ips)), len(host_ips))
        if UNASSIGNED in slots:
            message = (
                f"{name} keeps its subnet {prefix}, which has no address for {counted(len(rows), 'new host')}, "
                "since those that this change frees are not given out again"
            )
            fix = "remove hosts in one change and add others in the next, or build without `baseline`"
            raise IntentError.at((self.network.name,), message, fix)
        is_kept_host = (self.fabric.links.b == leaf) & (self.links.b_ip != UNASSIGNED)
        gateways = [*self.links.b_ip[is_kept_host].tolist(), subnet.start + usual.GATEWAY_OFFSET]
        self.links.a_ip[rows] = host_ips[slots]
        self.links.b_ip[rows] = gateways[0]
        self.links.prefix_length[rows] = usual.prefix_length_holding(len(subnet))

    def _is_in_use(self, addresses: Ints) -> Bools:
        in_use = self.free.in_use
        return np.asarray(np.searchsorted(in_use, addresses) != np.searchsorted(in_use, addresses, side="right"))

    def _usual_block(self, leaf: int) -> range:
        size = usual.host_block_size(self.network)
        start = self._pool("host_links").start + self.fabric.devices[leaf].position * size
        return range(start, start + size)

    def _pool(self, purpose: str) -> range:
        pool = usual.network_pool(self.spec, self.network, purpose)
        return range(pool.first, pool.last + 1)

    def _take(self, purpose: str, pool: range, size: int, wanted: Ints, lacking: str) -> Ints:
        starts = self.free.take(pool, size, wanted)
        if UNASSIGNED in starts:
            raise PoolFullError(pool_name(self.network.name, purpose), lacking)
        return starts


def _same_or_moved_links(standing: Fabric, fabric: Fabric, old_device: Ints) -> Ints:
    """Give each link the row of the standing link whose addresses it has, or `NEW`.

    A link that moved takes its addresses along, so that the end that stays needs no new ones. It must keep its lower
    device and one of its two ports, and a host link must keep its leaf too, whose summary holds its addresses.
    """
    old_row = standing_links(standing, fabric)
    if NEW not in old_row:
        return old_row
    for port_stays_below in (True, False):
        gone = np.setdiff1d(np.arange(len(standing.links)), old_row)
        new = np.flatnonzero(old_row == NEW)
        before = _staying_parts(standing, np.arange(len(standing.devices)), port_stays_below)
        after = _staying_parts(fabric, old_device, port_stays_below)
        columns = [np.concatenate([old[gone], now[new]]) for old, now in zip(before, after, strict=True)]
        first_rows, group = distinct_rows(*columns)
        first_equal = first_rows[group[len(gone) :]]
        is_moved = first_equal < len(gone)
        old_row[new[is_moved]] = gone[first_equal[is_moved]]
    return old_row


def _staying_parts(fabric: Fabric, number_by_device: Ints, port_stays_below: bool) -> list[Ints]:
    """Give the columns that tell a link apart while its upper end, or else its lower port, moves."""
    links = fabric.links
    upper = number_by_device[links.b]
    port = links.b_port
    if port_stays_below:
        upper = np.where(fabric.link_tier == SERVER, upper, NEW)
        port = links.a_port
    return [number_by_device[links.a], upper, fabric.port_cage[port], fabric.port_slot[port]]
