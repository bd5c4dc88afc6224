"""Leaf ports kept free for an InfiniBand fabric manager. Each island is a subnet, and needs its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fabricdesign.compiler.topology.search import Search
from fabricdesign.compiler.topology.wiring import switch_port
from fabricdesign.intent import FabricSpec
from fabricdesign.model import SERVER, Device, Fabric, Port, Sizing

USUAL_MANAGER_PORTS = 4
"""Two managers, each with two links."""


def _leaf_room(sizing: Sizing) -> int:
    return sizing.spec.leaf.free_downlinks(sizing.shape.leaf_uplinks)


def _lasting_units(sizing: Sizing) -> int:
    """Stated ports must be there at every size on the way to `grow_to`, and only the first unit always is."""
    return 1 if sizing.spec.grows and sizing.spec.manager_ports else sizing.shape.units


def _free_leaf_ports(sizing: Sizing) -> int:
    """In one island."""
    spec, shape, units = sizing.spec, sizing.shape, _lasting_units(sizing)
    ports = units * shape.leaves_per_rail_group * (_leaf_room(sizing) + bool(spec.leaf.switch.manager_port))
    return ports - min(spec.servers, units * shape.servers_per_rail_group) * spec.rails_per_plane


def best_with_manager_ports(spec: FabricSpec) -> Sizing | None:
    """Keeps more and more ports of every leaf free, until the fabric manager has those that the intent asks for."""
    for spare in range((spec.manager_ports or 0) + 1):
        if not (shape := Search(replace(spec, layout=replace(spec.layout, spare_downlinks=spare))).best(spec.servers)):
            break
        if _free_leaf_ports(sizing := Sizing(spec, shape)) >= (spec.manager_ports or 0):
            return sizing
    return None


def needed_later(sizing: Sizing, leaf: Device, port: Port) -> bool:
    """Whether a server takes this port on the way to `grow_to`."""
    full = sizing.full or sizing
    unit, per_unit = (
        leaf.position // (full.shape.leaves_per_rail_group * full.spec.total_planes),
        full.shape.servers_per_rail_group,
    )
    downlinks = min(per_unit, full.spec.servers - unit * per_unit) * full.rails_per_leaf
    return port.cage > 0 and port.mode.ordinal(port.cage, port.slot) < downlinks


def manager_ports(sizing: Sizing, fabric: Fabric) -> Iterator[tuple[str, Port]]:
    """As many as are wanted and free, on different leaves where that can be: first a switch's own port for the
    manager, then those that no later server needs, counting down from a leaf's last."""
    tier, stated, room = sizing.spec.leaf, sizing.spec.manager_ports, _leaf_room(sizing)
    wanted, own_port = USUAL_MANAGER_PORTS if stated is None else stated, tier.switch.manager_port
    used = np.bincount(fabric.links.b[fabric.link_tier == SERVER], minlength=len(fabric.devices))
    last_ports = [(ordinal, switch_port(tier, tier.down, ordinal)) for ordinal in range(max(0, room - wanted), room)]
    for island in range(fabric.total_planes):
        leaves = [leaf for leaf in fabric.leaves if leaf.plane == island]
        leaves = leaves[: _lasting_units(sizing) * sizing.shape.leaves_per_rail_group]
        free = [(leaf, Port(own_port, 0, 0, tier.down)) for leaf in leaves] if own_port else []
        if stated or not own_port:
            free += (
                (leaf, port)
                for ordinal, port in reversed(last_ports)
                for leaf in leaves
                if ordinal >= used[fabric.index(leaf.name)]
            )
        free.sort(key=lambda place: needed_later(sizing, *place))
        yield from ((leaf.name, port) for leaf, port in free[:wanted])
