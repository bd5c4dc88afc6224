"""Rules on the switches' next-hop tables."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import (
    FabricContext,
    RuleContext,
    Violation,
    fabric_rule,
    names_text,
    not_management,
    routed,
    rule,
)
from fabricdesign.model import Severity
from fabricdesign.model.columns import distinct_rows

_TABLES = {
    "routes": "routes",
    "next_hop_groups": "next-hop groups",
    "adaptive_groups": "adaptive next-hop groups",
    "bgp_peers": "BGP peers",
    "vteps": "remote VTEPs",
}
_FIXES = {
    "bgp_peers": "use faster uplinks, so that there are fewer links",
    "vteps": "split the servers among tenants, or set routing.overlay: none",
    "adaptive_groups": "use ecmp or weighted load balancing",
}


@fabric_rule("pfc-deadlock", Severity.ERROR, not_management)
def pfc_deadlock(context: FabricContext) -> Iterator[Violation]:
    """The routes make a cycle of links that each wait for room in the next, so that pauses, or InfiniBand's credits,
    can stop them all for good."""
    if cycle := context.deadlock_cycle:
        message = f"their buffers wait on each other: {' > '.join((*cycle, cycle[0]))}"
        fix = "give each pod's spines one ASN, and the cores another, so that no route turns up again"
        yield Violation(names_text(list(dict.fromkeys(cycle))), message, fix, ("routing", "asn_start"))


@rule("route-scale", Severity.ERROR, routed)
def route_scale(context: RuleContext) -> Iterator[Violation]:
    """A switch needs more routes, next-hop groups, BGP peers or remote VTEPs than its maker says that it holds. A table
    whose limit we don't know is not checked."""
    fabric, scale = context.fabric, context.scale
    adaptive = context.routing.load_balancing in ("flowlet", "spray")
    needs = vars(scale) | {"adaptive_groups": scale.next_hop_groups * adaptive}
    for first in distinct_rows(fabric.model_number)[0]:
        model, alike = fabric.devices[first].model, fabric.model_number == fabric.model_number[first]
        limits = model.table_limits if isinstance(model, Switch) else None
        for table, limit in limits.model_dump(exclude_none=True).items() if limits else ():
            if (over := alike & (needs[table] > limit)).any():
                message = f"needs up to {needs[table][over].max():,} {_TABLES[table]}; {model.id} holds {limit:,}"
                fix = _FIXES.get(table, "split the fabric into planes") + "; or choose a switch with larger tables"
                yield Violation(context.devices(over), message, fix, ("switch",))
