"""Knows which addresses are taken, and hands out free ones."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

import numpy as np
from netaddr import IPNetwork

from fabricdesign.model import Ints, Network, RoutingPlan
from fabricdesign.model.columns import ranges

UNASSIGNED = -1
"""Stands for an address that is still to be given out, or for which there was no room."""


def prefix_range(prefix: str) -> range:
    """List the addresses of a prefix such as `10.0.0.0/24`."""
    network = IPNetwork(prefix)
    return range(network.first, network.last + 1)


def plan_addresses(routing: RoutingPlan) -> Ints:
    """List every address that a device has under this plan."""
    addresses = np.concatenate([routing.routers.loopback, routing.links.a_ip, routing.links.b_ip])
    return addresses[addresses > 0]


class FreeAddresses:
    """All addresses but those of some networks that stand, which stay taken even where their device or link goes."""

    def __init__(self, networks: Collection[Network]) -> None:
        self._networks = networks
        self._blocks: list[range] = []

    @cached_property
    def in_use(self) -> Ints:
        """The addresses that devices have, in order."""
        addresses = [plan_addresses(network.routing) for network in self._networks if network.routing]
        return np.sort(np.concatenate([np.zeros(0, np.int64), *addresses]))

    @cached_property
    def _summaries(self) -> list[range]:
        """The blocks of the leaves that stand. A plan for `grow_to` also has those of later leaves."""
        blocks: list[range] = []
        for network in self._networks:
            if network.routing:
                for leaf in network.fabric.leaves:
                    blocks += map(prefix_range, network.routing.summaries.get(leaf.name, ()))
        return blocks

    def reserve(self, block: range) -> None:
        """Keep these addresses from being handed out."""
        self._blocks.append(block)

    def take(self, pool: range, size: int, wanted: Ints) -> Ints:
        """Give the first address of a block for each wanted one: that one if it is free, and else the next free.

        Blocks are counted from the pool's start. Where the pool is full, the result is `UNASSIGNED`.
        """
        if not len(wanted):
            return wanted
        blocks = self._summaries + self._blocks
        first = np.concatenate([self.in_use, np.array([block.start for block in blocks], np.int64)])
        last = np.concatenate([self.in_use, np.array([block.stop - 1 for block in blocks], np.int64)])
        in_pool = (last >= pool.start) & (first < pool.stop)
        first_slot = (np.maximum(first[in_pool], pool.start) - pool.start) // size
        last_slot = (np.minimum(last[in_pool], pool.stop - 1) - pool.start) // size
        taken = ranges(first_slot, last_slot - first_slot + 1)
        slots = free_slots((wanted - pool.start) // size, taken, len(pool) // size)
        starts = np.where(slots == UNASSIGNED, UNASSIGNED, pool.start + slots * size)
        self._blocks += (range(start, start + size) for start in starts.tolist() if start != UNASSIGNED)
        return starts


def free_slots(wanted: Ints, taken: Ints, slots: int) -> Ints:
    """Give each its wanted slot if that is free, and else the next free one, going round; or else `UNASSIGNED`."""
    is_first_to_ask = np.zeros(len(wanted), bool)
    is_first_to_ask[np.unique(wanted, return_index=True)[1]] = True
    gets_wanted = is_first_to_ask & (wanted >= 0) & (wanted < slots) & ~np.isin(wanted, taken)
    given = np.where(gets_wanted, wanted, UNASSIGNED)
    displaced = np.flatnonzero(~gets_wanted)
    if not len(displaced):
        return given
    used = {*taken[taken < slots].tolist(), *wanted[gets_wanted].tolist()}
    # In the order of what they want, no slot has to be looked at more than twice.
    cursor = 0
    for index in displaced[np.argsort(wanted[displaced], kind="stable")].tolist():
        if len(used) >= slots:
            break
        cursor = max(cursor, int(wanted[index]))
        while cursor % slots in used:
            cursor += 1
        given[index] = cursor % slots
        used.add(cursor % slots)
    return given
