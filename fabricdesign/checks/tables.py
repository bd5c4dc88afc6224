"""Rules on the switches' next-hop tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import (
    FabricContext,
    RuleContext,
    Subject,
    Violation,
    fabric_rule,
    not_management,
    routed,
    rule,
)
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Edits, any_of
from fabricdesign.model import Ints, Severity


@fabric_rule("pfc-deadlock", Severity.ERROR, not_management)
def pfc_deadlock(context: FabricContext) -> Iterator[Violation]:
    """The routes form a cycle that pauses or credits can deadlock.

    The routes make a cycle of links that each wait for room in the next, so that pauses, or InfiniBand's credits, can
    stop them all for good.
    """
    cycle = context.deadlock_cycle
    if cycle:
        message = f"their buffers wait on each other: {' > '.join((*cycle, cycle[0]))}"
        fix = "give each pod's spines one ASN, and the cores another, so that no route turns up again"
        yield Violation(Subject.of_devices(dict.fromkeys(cycle)), message, fix, ("routing", "asn_start"))


class _TableUse(NamedTuple):
    """How full one of the switches' tables is, and how to need less of it."""

    entries: Ints
    """The entries that each device needs."""
    noun: str
    fix: str = "split the fabric into planes"
    choices: tuple[Edits, ...] = ()
    """The values that `fix` names, for the GPU network."""


def _table_use(context: RuleContext) -> dict[str, _TableUse]:
    """Describe each table, by its name in the catalog's `table_limits`."""
    scale = context.scale
    is_adaptive = context.routing.load_balancing in (LoadBalancing.FLOWLET, LoadBalancing.SPRAY)
    adaptive_groups = np.where(is_adaptive, scale.next_hop_groups, 0)
    return {
        "routes": _TableUse(scale.routes, "routes"),
        "next_hop_groups": _TableUse(scale.next_hop_groups, "next-hop groups"),
        "adaptive_groups": _TableUse(
            adaptive_groups,
            "adaptive next-hop groups",
            fix="use ecmp or weighted load balancing",
            choices=any_of(("routing", "load_balancing"), "ecmp", "weighted"),
        ),
        "bgp_peers": _TableUse(scale.bgp_peers, "BGP peers", fix="use faster uplinks, so that there are fewer links"),
        "vteps": _TableUse(
            scale.vteps,
            "remote VTEPs",
            fix="split the servers among tenants, or set routing.overlay: none",
            choices=any_of(("routing", "overlay"), "none"),
        ),
    }


@rule("route-scale", Severity.ERROR, routed)
def route_scale(context: RuleContext) -> Iterator[Violation]:
    """A switch needs more routes or peers than it holds.

    A switch needs more routes, next-hop groups, BGP peers or remote VTEPs than its vendor says that it holds. A table
    whose limit we don't know is not checked.
    """
    use_by_table = _table_use(context)
    for device, of_model in context.devices_by_model():
        model = device.model
        if not isinstance(model, Switch) or not model.table_limits:
            continue
        for table, limit in model.table_limits.model_dump(exclude_none=True).items():
            use = use_by_table[table]
            overflows = of_model & (use.entries > limit)
            if overflows.any():
                message = f"needs up to {use.entries[overflows].max():,} {use.noun}; {model.id} holds {limit:,}"
                fix = f"{use.fix}; or choose a switch with larger tables"
                choices = use.choices if context.network_name == NetworkName.GPU else ()
                yield Violation(context.devices(overflows), message, fix, ("switch",), other_edits=choices)
