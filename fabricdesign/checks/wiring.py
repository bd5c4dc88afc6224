"""Rules on what is plugged where."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fabricdesign.analysis.parallel_links import parallel_links
from fabricdesign.catalog import PortMode, Switch, fit
from fabricdesign.checks.rule import FabricContext, RuleContext, Violation, fabric_rule, rule
from fabricdesign.checks.striping_causes import dead_ports_above, uneven_striping_remedy, weighted_ecmp_offer
from fabricdesign.enums import Striping
from fabricdesign.errors import Edits, any_of
from fabricdesign.model import LEAF, ROLES, SERVER, SPINE, Bools, Ints, Port, Severity
from fabricdesign.model.columns import components, distinct_rows, greatest, least, repeated, rows_by

_EVEN_OUT = "restore or move links until all are equal"


@fabric_rule("even-striping", Severity.ERROR)
def even_striping(context: FabricContext) -> Iterator[Violation]:
    """A switch's uplinks are spread unevenly over the tier above.

    A leaf has more capacity to one spine of its pod than to another, or a spine to one core of its group. ECMP gives
    every path an equal share, so the thinnest one fills first. Under `topology.striping: uneven`, this is a warning.
    """
    fabric = context.fabric
    device_count = len(fabric.devices)
    for tier, layer_name in ((LEAF, "pod"), (SPINE, "group")):
        pairs = parallel_links(fabric, tier)
        if not len(pairs.lower):
            continue
        # These have an entry for each pair of neighbors. A layer (a pod or a core group) is a connected component.
        layer = components(pairs.lower, pairs.upper)
        one_pair_of_each_upper = np.unique(pairs.upper, return_index=True)[1]
        uppers_in_layer = np.bincount(layer[one_pair_of_each_upper])[layer]
        misses_an_upper = np.bincount(pairs.lower)[pairs.lower] < uppers_in_layer
        least_gbps = np.where(misses_an_upper, 0, least(pairs.lower, pairs.gbps, device_count)[pairs.lower])
        most_gbps = greatest(pairs.lower, pairs.gbps, device_count)[pairs.lower]

        uneven = np.flatnonzero(least_gbps < most_gbps)
        if len(uneven):
            first = uneven[0]
            capacity = context.capacity_text(least_gbps[first], most_gbps[first])
            message = f"{fabric.names[pairs.lower[first]]} has {capacity} to each {ROLES[tier + 1]} of its {layer_name}"
            yield _striping_violation(context, pairs.lower[uneven], message)


def _striping_violation(context: FabricContext, switches: Ints, message: str) -> Violation:
    """Give unevenly striped switches the severity, key and fix that suit the cause."""
    subject = context.devices(switches)
    if not isinstance(context, RuleContext):
        return Violation(subject, message, _EVEN_OUT)
    dead_ports = dead_ports_above(context, switches)
    if context.spec.striping == Striping.UNEVEN:
        key, fix = uneven_striping_remedy(context, dead_ports)
        edits: Edits = ()
        if offer := weighted_ecmp_offer(context):
            fix = f"{offer}, {offer.remark}; otherwise {fix}"
            edits = (offer,)
        even = () if dead_ports else any_of(context.key(*key), "even")
        return Violation(subject, message, fix, key, Severity.WARNING, edits=edits, other_edits=even)
    if dead_ports:
        return Violation(subject, message, dead_ports.fix("even-striping"), dead_ports.key)
    return Violation(subject, message, _EVEN_OUT)


@fabric_rule("rail-alignment", Severity.ERROR)
def rail_alignment(context: FabricContext) -> Iterator[Violation]:
    """A GPU is cabled to the wrong plane or rail.

    A GPU is cabled into the wrong plane, or to a leaf of another rail.
    """
    fabric = context.fabric
    rows = np.flatnonzero(fabric.link_tier == SERVER)
    leaf = fabric.links.b[rows]
    endpoint = fabric.links.endpoint[rows]
    wrong_plane = fabric.endpoints.plane[endpoint] != fabric.plane[leaf]
    wrong_rail = _outvoted(leaf, context.rail_sets[endpoint])
    misplaced = rows[wrong_plane | wrong_rail]
    if len(misplaced):
        for move in context.moves(misplaced):
            yield Violation(move.links, "lands on a leaf of another rail or plane", move.fix)


def _outvoted(group: Ints, value: Ints) -> Bools:
    """Find the rows whose value is not the commonest in their group. Ties go to the lowest value."""
    first, candidate = distinct_rows(group, value)
    # Candidates are sorted by value, so taking off each one's index breaks ties without outweighing a vote.
    score = np.bincount(candidate) * len(first) - np.arange(len(first))
    best_score = greatest(group[first], score, int(group.max(initial=0)) + 1)
    return np.asarray(score[candidate] != best_score[group])


@fabric_rule("port-unique", Severity.ERROR)
def port_unique(context: FabricContext) -> Iterator[Violation]:
    """Two links use one port."""
    fabric = context.fabric
    name_number = np.unique([port.name for port in fabric.ports], return_inverse=True)[1]
    # A discovered link may have no port names, and then can't be said to share a port.
    has_name = np.array([bool(port.name) for port in fabric.ports], bool)
    shared = repeated(fabric.end_device, name_number[fabric.end_port]) & has_name[fabric.end_port]
    if shared.any():
        message = "shares a port with another link"
        yield Violation(context.link_ends(shared), message, "give each link a port of its own")


@rule("port-exists", Severity.ERROR)
def port_exists(context: RuleContext) -> Iterator[Violation]:
    """A link needs a port, breakout or speed that its switch lacks.

    A link uses a cage or a breakout that its switch lacks, a cage runs in two modes or is disabled by its neighbor, a
    link's speed is not that of its ports, or a switch has more ports than its chip or a pipeline allows.
    """
    yield from _missing_ports(context)
    yield from _wrong_speeds(context)
    fabric = context.fabric
    port = fabric.end_port
    # This is one link end for each mode of each cage of each device.
    cage_ends = distinct_rows(fabric.end_device, fabric.port_cage[port], fabric.port_mode[port])[0]
    yield from _cages_in_two_modes(context, cage_ends)
    yield from _impossible_breakouts(context, cage_ends)


def _has_port(model: Switch, modes: Sequence[PortMode], port: Port) -> bool:
    has_cage = 0 <= port.cage - port.mode.first_cage < model.cages_for(port.mode)
    has_mode = not fit.mode_mismatch(model.id, port.mode, modes)
    return has_cage and has_mode and port.slot < port.mode.ports


def _missing_ports(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    first_ends, model_port = distinct_rows(fabric.model_number[fabric.end_device], fabric.end_port)
    is_missing = np.zeros(len(first_ends), bool)
    modes_by_model: dict[int, list[PortMode]] = {}
    for index, end in enumerate(first_ends):
        model = fabric.devices[fabric.end_device[end]].model
        if isinstance(model, Switch):
            number = int(fabric.model_number[fabric.end_device[end]])
            if number not in modes_by_model:
                modes_by_model[number] = [*model.port_modes(), *model.uplink_modes()]
            is_missing[index] = not _has_port(model, modes_by_model[number], fabric.ports[fabric.end_port[end]])
    if is_missing.any():
        message = "uses a port that its switch does not have"
        yield Violation(context.link_ends(is_missing[model_port]), message, "move it to one that exists")


def _wrong_speeds(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    port_gbps = np.array([port.mode.gbps for port in fabric.ports])[fabric.end_port]
    differs = port_gbps != np.tile(fabric.links.speed_gbps, 2)
    if differs.any():
        message = "is counted at a speed that its port does not run"
        yield Violation(context.link_ends(differs), message, "make them equal")


def _cages_in_two_modes(context: RuleContext, cage_ends: Ints) -> Iterator[Violation]:
    fabric = context.fabric
    device = fabric.end_device[cage_ends]
    in_two_modes = repeated(device, fabric.port_cage[fabric.end_port[cage_ends]])
    if in_two_modes.any():
        yield Violation(context.devices(device[in_two_modes]), "a cage runs in two modes", "give each cage one")


def _impossible_breakouts(context: RuleContext, cage_ends: Ints) -> Iterator[Violation]:
    """Check that each switch can run all its cages' modes at once. Switches that are set up alike are checked once."""
    fabric = context.fabric
    mismatch_by_layout: dict[tuple[str, bytes], fit.Mismatch | None] = {}
    switches_by_reason: dict[str, list[int]] = {}
    for index, rows in enumerate(rows_by(fabric.end_device[cage_ends], len(fabric.devices))):
        model = fabric.devices[index].model
        if not isinstance(model, Switch):
            continue
        ports = fabric.end_port[cage_ends[rows]]
        layout = (model.id, ports.tobytes())
        if layout not in mismatch_by_layout:
            mode_by_cage = {fabric.ports[port].cage: fabric.ports[port].mode for port in ports}
            mismatch_by_layout[layout] = fit.cages_mismatch(model, mode_by_cage)
        if mismatch := mismatch_by_layout[layout]:
            switches_by_reason.setdefault(mismatch.reason, []).append(index)
    for reason, switches in switches_by_reason.items():
        yield Violation(context.devices(np.array(switches)), reason, "split fewer cages, or other ones")
