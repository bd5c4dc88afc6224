"""Rules on an InfiniBand subnet."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.checks.rule import FabricContext, RuleContext, Subject, Violation, fabric_rule, names_text, rule
from fabricdesign.compiler.topology import needed_later
from fabricdesign.errors import Edit
from fabricdesign.model import SERVER, Network, Port, Severity

_UNICAST_LIDS = 0xBFFF
_MOST_PORTS = 254


def _infiniband_network(network: Network) -> bool:
    return network.fabric.protocol == "infiniband"


def _infiniband_fabric(context: FabricContext) -> bool:
    return context.fabric.protocol == "infiniband"


@rule("fabric-manager", Severity.WARNING, _infiniband_network)
def fabric_manager(context: RuleContext) -> Iterator[Violation]:
    """An InfiniBand subnet has no port for a fabric manager.

    A subnet has no leaf port free for a fabric manager, or the free one shares its cage with a cable's own plug, or a
    server will need it on the way to `grow_to`, or a change cables the one that its baseline kept.
    """
    fabric = context.fabric
    network = context.network
    key = ("infiniband", "manager_ports")

    managed_planes = {int(fabric.plane[fabric.index(leaf)]) for leaf, _ in network.manager_ports}
    if len(managed_planes) < fabric.total_planes and context.spec.manager_ports != 0:
        full_leaves = [leaf.name for leaf in fabric.leaves if leaf.plane not in managed_planes]
        message = "every leaf port is in use, so a fabric manager has none"
        fix = "leave out one server; or set infiniband.manager_ports to make room, or to 0 if it runs elsewhere"
        yield Violation(Subject("fabric", devices=full_leaves), message, fix, key)

    borrowed = [
        (leaf, port)
        for leaf, port in network.manager_ports
        if needed_later(network.sizing, fabric.devices[fabric.index(leaf)], port)
    ]
    if borrowed:
        message = "the fabric manager has this port only until a later server needs it"
        fix = "set infiniband.manager_ports to keep ports for good, or move the manager when you grow"
        yield Violation(_leaf_ports(borrowed), message, fix, key)

    change = context.design.change
    if change and change.taken_manager_ports:
        message = "the baseline kept this port for the fabric manager, and it now has a link"
        fix = "set infiniband.manager_ports to keep it free, or move the manager before the work starts"
        yield Violation(_leaf_ports(list(change.taken_manager_ports)), message, fix, key)

    plugged_cages = _cages_without_transceiver(network)
    blocked = [(leaf, port) for leaf, port in network.manager_ports if (fabric.index(leaf), port.cage) in plugged_cages]
    if blocked:
        message = "its cage holds a cable's own plug, so no fiber fits"
        edit = Edit(("cabling", "copper"), "false")
        yield Violation(_leaf_ports(blocked), message, str(edit), key, edits=(edit,))


def _leaf_ports(ports: list[tuple[str, Port]]) -> Subject:
    text = names_text([f"{leaf}:{port.name}" for leaf, port in ports])
    return Subject(text, devices=tuple(dict.fromkeys(leaf for leaf, _ in ports)))


def _cages_without_transceiver(network: Network) -> set[tuple[int, int]]:
    """Find the downward cages, as switch index and cage, that hold the plug of a DAC or AOC."""
    fabric = network.fabric
    has_fixed_plug = network.cables.b_transceiver < 0
    switches = fabric.links.b[has_fixed_plug]
    cages = fabric.port_cage[fabric.links.b_port[has_fixed_plug]]
    return set(zip(switches.tolist(), cages.tolist(), strict=True))


@rule("credit-reach", Severity.WARNING, _infiniband_network)
def credit_reach(context: RuleContext) -> Iterator[Violation]:
    """An InfiniBand link is too long to keep up line rate.

    An InfiniBand link is so long that its credits run out before they come back, so it can't keep up line rate although
    its optics reach. The rate is an estimate, from the switch's `credit_bytes`.
    """
    limit = context.credit_limit
    if limit is None:
        return
    length_m = context.network.cables.length_m[limit.slowest_row]
    speed_gbps = context.fabric.links.speed_gbps[limit.slowest_row]
    message = (
        f"over {length_m:,g} m, {limit.credit_bytes / 1024:,g} KiB of credits carry an estimated "
        f"{limit.slowest_gbps}G of {speed_gbps}G, which leaves {limit.bisection.upper_gbps:,} Gb/s of bisection"
    )
    fix = (
        f"keep cables within {limit.full_rate_m:,} m; or get the switch's credits for this length from its vendor, "
        "and state them as `credit_bytes` under catalog"
    )
    key = ("site", "hall_distance_m") if context.design.intent.site.halls > 1 else ("site",)
    yield Violation(context.links(limit.rows), message, fix, key)


@fabric_rule("subnet-size", Severity.ERROR, _infiniband_fabric)
def subnet_size(context: FabricContext) -> Iterator[Violation]:
    """An InfiniBand subnet or switch has too many ports.

    A subnet has more ports and switches than InfiniBand's 49,151 unicast addresses, or a switch more than 254 ports.
    """
    fabric = context.fabric
    is_switch = fabric.tier != SERVER
    # Each plane is a subnet, in which each server port and each switch takes one LID.
    plane_of_lid = np.concatenate([fabric.endpoints.plane, fabric.plane[is_switch]])
    lids = int(np.bincount(plane_of_lid).max())
    if lids > _UNICAST_LIDS:
        message = f"one subnet needs {lids:,} LIDs; there are {_UNICAST_LIDS:,}"
        fix = context.fix(
            in_intent="use fewer GPUs, or topology.style: rail-only for a subnet per rail",
            in_cabling="split the subnet",
        )
        yield Violation("fabric", message, fix, ("gpus",))

    port_count = np.bincount(fabric.end_device, minlength=len(fabric.devices))
    too_many_ports = is_switch & (port_count > _MOST_PORTS)
    if too_many_ports.any():
        message = f"InfiniBand numbers a switch's ports only up to {_MOST_PORTS}"
        yield Violation(context.devices(too_many_ports), message, "use switches with fewer ports", ("switch",))
