"""Leaf ports kept free for an InfiniBand fabric manager. Each island is a subnet, and needs its own."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.model import SERVER, Fabric, Port, Sizing
from fabricdesign.topology.wiring import switch_port

USUAL_MANAGER_PORTS = 4
"""Two managers, each with two links."""


def _leaf_room(sizing: Sizing) -> int:
    return sizing.spec.leaf.free_downlinks(sizing.shape.leaf_uplinks)


def free_leaf_ports(sizing: Sizing) -> int:
    """In one island."""
    return sizing.shape.leaves * _leaf_room(sizing) - sizing.spec.servers * sizing.spec.rails_per_island


def manager_ports(sizing: Sizing, fabric: Fabric) -> Iterator[tuple[str, Port]]:
    """As many as are wanted and free, on different leaves where that can be. Counting down from a leaf's last free
    port finds those first that no later server needs."""
    tier, wanted = (
        sizing.spec.leaf,
        USUAL_MANAGER_PORTS if sizing.spec.manager_ports is None else sizing.spec.manager_ports,
    )
    full, room = sizing.full or sizing, _leaf_room(sizing)
    used = np.bincount(fabric.links.b[fabric.link_tier == SERVER], minlength=len(fabric.devices))
    last_unit = (full.shape.units - 1) * full.shape.leaves_per_unit * full.spec.islands
    for island in range(fabric.islands):
        leaves = [leaf for leaf in fabric.leaves if leaf.island == island]
        if tier.switch.manager_port:
            yield from ((leaf.name, Port(tier.switch.manager_port, 0, 0, tier.down)) for leaf in leaves[:wanted])
            continue
        free = []
        for leaf in leaves:
            servers_at_last = full.shape.servers_per_unit
            if leaf.position >= last_unit:
                servers_at_last = full.spec.servers - (full.shape.units - 1) * full.shape.servers_per_unit
            for ordinal in range(max(int(used[fabric.index(leaf.name)]), room - wanted), room):
                needed_later = ordinal < servers_at_last * full.rails_per_leaf
                free.append((needed_later, -ordinal, leaf.position, leaf.name))
        yield from ((name, switch_port(tier, tier.down, -ordinal)) for _, ordinal, _, name in sorted(free)[:wanted])
