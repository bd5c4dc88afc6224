"""Rules on modules and cables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, PatchCable, fit
from fabricdesign.checks.rule import RuleContext, Violation, rule
from fabricdesign.model import Ints, Severity
from fabricdesign.model.columns import distinct_rows, greatest, least, repeated


class _CabledLink(NamedTuple):
    a: fit.LinkEnd
    b: fit.LinkEnd
    cable: Cable
    length_m: float
    row: int


def _faults(
    context: RuleContext, judge: Callable[[_CabledLink], fit.Mismatch | None], fix: str, *also: Ints
) -> Iterator[Violation]:
    """Judges one link of each kind, and reports each cause once. `also` is whatever else the judge looks at."""
    fabric, links, cables = context.fabric, context.fabric.links, context.network.cables
    ends = fabric.port_mode[links.a_port], fabric.port_mode[links.b_port], cables.a_transceiver, cables.b_transceiver
    first, kind = distinct_rows(*ends, cables.part, cables.length_m, *also)
    messages_by_cause: dict[str, dict[int, str]] = {}
    for index, row in enumerate(first.tolist()):
        a = fit.LinkEnd(fabric.ports[links.a_port[row]].mode, cables.transceiver(cables.a_transceiver[row]))
        b = fit.LinkEnd(fabric.ports[links.b_port[row]].mode, cables.transceiver(cables.b_transceiver[row]))
        if misfit := judge(_CabledLink(a, b, cables.cable_parts[cables.part[row]], float(cables.length_m[row]), row)):
            # Cables that fail alike in several lengths have one cause.
            cause = re.sub(r"^[\d.]+ m|in [\d.]+ m|lose [\d.]+ dB", "", misfit.reason)
            messages_by_cause.setdefault(cause, {})[index] = misfit.reason
    for messages in messages_by_cause.values():
        rows = np.flatnonzero(np.isin(kind, list(messages)))
        yield Violation(context.links(rows), messages[kind[rows[0]]], fix, ("cabling",))


@rule("optics-fit", Severity.ERROR)
def optics_fit(context: RuleContext) -> Iterator[Violation]:
    """A module or cable does not fit its cage, its lanes, its protocol or the far end; a cage holds two plugs; or FEC
    is not what the lanes need."""
    fabric, cables, links = context.fabric, context.network.cables, context.fabric.links
    protocol = [getattr(device.model, "protocol", fabric.protocol) for device in fabric.devices]
    hosts, qualified = [device.model.id for device in fabric.devices], context.design.intent.cabling.linear_optics

    def judge(link: _CabledLink) -> fit.Mismatch | None:
        return (
            fit.hosts_mismatch(protocol[links.a[link.row]], protocol[links.b[link.row]])
            or fit.link_mismatch(link.a, link.b, link.cable, fabric.protocol)
            or fit.linear_mismatch(link.a.module, hosts[links.a[link.row]], qualified)
            or fit.linear_mismatch(link.b.module, hosts[links.b[link.row]], qualified)
            or fit.fec_mismatch(link.a, link.cable, fabric.protocol, cables.fec[link.row, 0])
            or fit.fec_mismatch(link.b, link.cable, fabric.protocol, cables.fec[link.row, 1])
        )

    fec = [cables.fec[:, end] == name for end in (0, 1) for name in set(cables.fec[:, end].tolist())]
    yield from _faults(
        context, judge, "use parts that match", fabric.model_number[links.a], fabric.model_number[links.b], *fec
    )
    module, cage = np.concatenate([cables.a_transceiver, cables.b_transceiver]), fabric.port_cage[fabric.end_port]
    first, kind = distinct_rows(fabric.end_device, cage, np.where(module >= 0, module, -1 - np.tile(cables.cable, 2)))
    if (crowded := repeated(fabric.end_device[first], cage[first])[kind]).any():
        yield Violation(
            context.link_ends(crowded), "its cage would hold two different plugs", "use one for all links of a cage"
        )


@rule("breakout", Severity.ERROR)
def breakout(context: RuleContext) -> Iterator[Violation]:
    """A cable has too few plugs for the places that its links join, its legs end too far apart, or a twin-port module
    has a splitter in one port and a straight cord in the other."""
    fabric, cables, floor = context.fabric, context.network.cables, context.design.floor
    module, part, cable = (
        np.concatenate([cables.a_transceiver, cables.b_transceiver]),
        np.tile(cables.part, 2),
        distinct_rows(cables.cable)[1],
    )
    first, kind = distinct_rows(fabric.port_mode[fabric.end_port], module)
    pairs = ((cables.transceiver(module[end]), fabric.ports[fabric.end_port[end]].mode) for end in first)
    sharing = np.array([fit.links_per_connector(own, mode) if own else mode.ports for own, mode in pairs], np.int64)[
        kind
    ]
    cage = distinct_rows(fabric.end_device, fabric.port_cage[fabric.end_port])[1]
    plug, count = distinct_rows(cage, fabric.port_slot[fabric.end_port] // sharing)[1], len(cable)
    places = [np.bincount(cable[distinct_rows(cable, own)[0]])[cable] for own in plug.reshape(2, -1)]
    yield from _faults(
        context,
        lambda link: fit.plugs_mismatch(link.cable, *(int(n[link.row]) for n in places)),
        "use a cable for each",
        *places,
    )

    rack = np.array([(rack.row, rack.column) for rack in floor.racks])[floor.rack_indexes(fabric)]
    spreads = (
        [greatest(cable, at, count)[cable] - least(cable, at, count)[cable] for at in rack[end].T]
        for end in (fabric.links.a, fabric.links.b)
    )
    if (apart := ~np.all([fit.legs_together(*spread) for spread in spreads], axis=0)).any():
        yield Violation(
            context.links(apart), "its cable's legs end in racks that are not side by side", "use a cable for each"
        )

    # Beside each end, the cord with the most legs in its cage.
    legs = np.array([own.legs if isinstance(own, PatchCable) and not own.shuffle else 0 for own in cables.cable_parts])
    mates = greatest(cage, legs[part] * len(legs) + part, len(cage))[cage].reshape(2, -1) % len(legs)

    def beside_its_mates(link: _CabledLink) -> fit.Mismatch | None:
        others = (cables.cable_parts[mate] for mate in mates[:, link.row])
        cord = link.cable
        faults = (
            fit.mates_mismatch(cord, mate)
            for mate in others
            if isinstance(cord, PatchCable) and isinstance(mate, PatchCable)
        )
        return next(filter(None, faults), None)

    yield from _faults(context, beside_its_mates, "use one kind of cord in both", *mates)


@rule("cable-reach", Severity.ERROR)
def cable_reach(context: RuleContext) -> Iterator[Violation]:
    """A cable is shorter than its route, is not sold in its length, or is longer than a module's reach or loss budget
    allows."""
    cables, route_m = context.network.cables, context.design.floor.routes_m(context.fabric)
    if len(short := np.flatnonzero(cables.length_m < route_m)):
        misfit = fit.route_mismatch(
            cables.cable_parts[cables.part[short[0]]], cables.length_m[short[0]], route_m[short[0]]
        )
        yield Violation(context.links(short), str(misfit), "order a longer cable")
    yield from _faults(
        context, lambda link: fit.length_mismatch(*link[:4]), "use a medium that reaches, in a length that is sold"
    )


@rule("fiber-shuffle", Severity.WARNING)
def fiber_shuffle(context: RuleContext) -> Iterator[Violation]:
    """Links share a connector but part ways, and no stock splitter serves them. They need a made-to-order harness or
    shuffle panel, which the bill of materials counts link by link."""
    cables = context.network.cables
    shuffled = np.array([isinstance(part, PatchCable) and part.shuffle for part in cables.cable_parts])[cables.part]
    if shuffled.any():
        fix = f"have a vendor build it from {context.file('cables.csv')}, or choose speeds that fill whole connectors"
        yield Violation(
            context.links(shuffled), "needs a made-to-order fiber shuffle", fix, ("topology", "uplink_speed")
        )
