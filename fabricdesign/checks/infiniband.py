"""Rules on an InfiniBand subnet."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.checks.rule import FabricContext, RuleContext, Violation, fabric_rule, names_text, rule
from fabricdesign.compiler.topology import needed_later
from fabricdesign.model import SERVER, Network, Severity

_UNICAST_LIDS = 0xBFFF
_MOST_PORTS = 254


def _infiniband(network: Network) -> bool:
    return network.fabric.protocol == "infiniband"


@rule("fabric-manager", Severity.WARNING, _infiniband)
def fabric_manager(context: RuleContext) -> Iterator[Violation]:
    """A subnet has no leaf port free for a fabric manager, or the free one shares its cage with a cable's own plug,
    or a server will need it on the way to `grow_to`."""
    fabric, reserved, key = context.fabric, context.network.manager_ports, ("infiniband", "manager_ports")
    served = {int(fabric.plane[fabric.index(leaf)]) for leaf, _ in reserved}
    if len(served) < fabric.total_planes and context.spec.manager_ports != 0:
        fix = "leave out one server; or set infiniband.manager_ports to make room, or to 0 if it runs elsewhere"
        yield Violation("fabric", "every leaf port is in use, so a fabric manager has none", fix, key)
    sizing, devices = context.network.sizing, fabric.devices
    if lent := [f"{leaf}:{p.name}" for leaf, p in reserved if needed_later(sizing, devices[fabric.index(leaf)], p)]:
        fix = "set infiniband.manager_ports to keep ports for good, or move the manager when you grow"
        yield Violation(
            names_text(lent), "the fabric manager has this port only until a later server needs it", fix, key
        )
    plugged = context.network.cables.b_transceiver < 0
    taken = set(
        zip(fabric.links.b[plugged].tolist(), fabric.port_cage[fabric.links.b_port[plugged]].tolist(), strict=True)
    )
    if blocked := [f"{leaf}:{port.name}" for leaf, port in reserved if (fabric.index(leaf), port.cage) in taken]:
        yield Violation(
            names_text(blocked), "its cage holds a cable's own plug, so no fiber fits", "set cabling.copper: false", key
        )


@fabric_rule("subnet-size", Severity.ERROR, lambda context: context.fabric.protocol == "infiniband")
def subnet_size(context: FabricContext) -> Iterator[Violation]:
    """A subnet has more ports and switches than InfiniBand's 49,151 unicast addresses, or a switch more than 254
    ports."""
    fabric = context.fabric
    lids = int(np.bincount(np.concatenate([fabric.endpoints.plane, fabric.plane[fabric.tier != SERVER]])).max())
    if lids > _UNICAST_LIDS:
        message = f"one subnet needs {lids:,} LIDs; there are {_UNICAST_LIDS:,}"
        fix = context.fix("use fewer GPUs, or topology.style: rail-only for a subnet per rail", "split the subnet")
        yield Violation("fabric", message, fix, ("gpus",))
    limit = f"InfiniBand numbers a switch's ports only up to {_MOST_PORTS}"
    if (
        too_many := (fabric.tier != SERVER)
        & (np.bincount(fabric.end_device, minlength=len(fabric.devices)) > _MOST_PORTS)
    ).any():
        yield Violation(context.devices(too_many), limit, "use switches with fewer ports", ("switch",))
