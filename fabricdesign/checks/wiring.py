"""Rules on what is plugged where."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Switch, fit
from fabricdesign.checks.rule import FabricContext, RuleContext, Violation, fabric_rule, rule
from fabricdesign.model import LEAF, ROLES, SERVER, SPINE, Bools, Ints, Severity
from fabricdesign.model.columns import components, distinct_rows, greatest, least, repeated, rows_by, totals


def _unlike_the_rest(group: Ints, value: Ints) -> Bools:
    """Rows whose value is not their group's commonest."""
    first, kind = distinct_rows(group, value)
    votes = np.bincount(kind) * len(first) - np.arange(len(first))  # Ties go to the lowest value.
    return votes[kind] != greatest(group[first], votes, int(group.max(initial=0)) + 1)[group]  # type: ignore[no-any-return]


@fabric_rule("even-striping", Severity.ERROR)
def even_striping(context: FabricContext) -> Iterator[Violation]:
    """A leaf has more capacity to one spine of its pod than to another, or a spine to one core of its group. ECMP
    gives every path an equal share, so the thinnest one fills first."""
    fabric, count = context.fabric, len(context.fabric.devices)
    for tier, layer in ((LEAF, "pod"), (SPINE, "group")):
        rows = fabric.link_tier == tier
        if not rows.any():
            continue
        first, pair = distinct_rows(fabric.links.a[rows], fabric.links.b[rows])
        lower, upper = fabric.links.a[rows][first], fabric.links.b[rows][first]
        gbps, part = totals(pair, fabric.links.speed_gbps[rows], len(first)), components(lower, upper)
        uppers_in_part = np.bincount(part[np.unique(upper, return_index=True)[1]])
        least_gbps = np.where(np.bincount(lower)[lower] < uppers_in_part[part], 0, least(lower, gbps, count)[lower])
        most_gbps = greatest(lower, gbps, count)[lower]
        if len(uneven := np.flatnonzero(least_gbps < most_gbps)):
            row = uneven[0]
            yield Violation(
                context.devices(lower[uneven]),
                f"{fabric.names[lower[row]]} has {context.capacity_text(least_gbps[row], most_gbps[row])} "
                f"to each {ROLES[tier + 1]} of its {layer}",
                "restore or move links until all are equal",
            )


@fabric_rule("rail-alignment", Severity.ERROR)
def rail_alignment(context: FabricContext) -> Iterator[Violation]:
    """A GPU is cabled into the wrong plane, or to a leaf of another rail."""
    fabric = context.fabric
    rows = np.flatnonzero(fabric.link_tier == SERVER)
    leaf, endpoint = fabric.links.b[rows], fabric.links.endpoint[rows]
    rail_set = context.rail_sets[endpoint]
    wrong = (fabric.endpoints.plane[endpoint] != fabric.plane[leaf]) | _unlike_the_rest(leaf, rail_set)
    for subject, fix in context.moves(rows[wrong]) if wrong.any() else ():
        yield Violation(subject, "lands on a leaf of another rail or plane", fix)


@fabric_rule("port-unique", Severity.ERROR)
def port_unique(context: FabricContext) -> Iterator[Violation]:
    """Two links use one port."""
    fabric = context.fabric
    name = np.unique([port.name for port in fabric.ports], return_inverse=True)[1]
    named = np.array([bool(port.name) for port in fabric.ports], bool)[fabric.end_port]
    if (twice := repeated(fabric.end_device, name[fabric.end_port]) & named).any():
        yield Violation(context.link_ends(twice), "shares a port with another link", "give each link a port of its own")


@rule("port-exists", Severity.ERROR)
def port_exists(context: RuleContext) -> Iterator[Violation]:
    """A link uses a cage or a breakout that its switch lacks, a cage runs in two modes or is disabled by its neighbor,
    a link's speed is not that of its ports, or a switch has more ports than its chip or a pipeline allows."""
    fabric, cage, mode = context.fabric, context.fabric.port_cage[context.fabric.end_port], context.fabric.port_mode
    first, kind = distinct_rows(fabric.model_number[fabric.end_device], fabric.end_port)
    lacking = np.zeros(len(first), bool)
    for index, end in enumerate(first):
        model, port = fabric.devices[fabric.end_device[end]].model, fabric.ports[fabric.end_port[end]]
        if isinstance(model, Switch):
            in_bank = 0 <= port.cage - port.mode.first_cage < model.cages_for(port.mode)
            has_mode = not fit.mode_mismatch(model.id, port.mode, (*model.port_modes(), *model.uplink_modes()))
            lacking[index] = not (in_bank and has_mode and port.slot < port.mode.ports)
    if lacking.any():
        links = context.link_ends(lacking[kind])
        yield Violation(links, "uses a port that its switch does not have", "move it to one that exists")
    port_gbps = np.array([port.mode.gbps for port in fabric.ports])[fabric.end_port]
    if (unlike := port_gbps != np.tile(fabric.links.speed_gbps, 2)).any():
        yield Violation(
            context.link_ends(unlike), "is counted at a speed that its port does not run", "make them equal"
        )

    ends = distinct_rows(fabric.end_device, cage, mode[fabric.end_port])[0]
    device = fabric.end_device[ends]
    if (twice := repeated(device, cage[ends])).any():
        yield Violation(context.devices(device[twice]), "a cage runs in two modes", "give each cage one")
    misfits: dict[object, fit.Mismatch | None] = {}
    devices_by_reason: dict[str, list[int]] = {}
    for index, rows in enumerate(rows_by(device, len(fabric.devices))):
        if isinstance(model := fabric.devices[index].model, Switch):
            ports = fabric.end_port[ends[rows]]
            if (layout := (model.id, ports.tobytes())) not in misfits:
                misfits[layout] = fit.cages_mismatch(model, {fabric.ports[p].cage: fabric.ports[p].mode for p in ports})
            if misfit := misfits[layout]:
                devices_by_reason.setdefault(misfit.reason, []).append(index)
    for reason, indexes in devices_by_reason.items():
        yield Violation(context.devices(np.array(indexes)), reason, "split fewer cages, or other ones")
