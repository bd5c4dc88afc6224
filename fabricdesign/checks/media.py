"""Rules on transceivers and cables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, PatchCable, fit
from fabricdesign.catalog.fit.ports import Failure
from fabricdesign.checks.rule import RuleContext, Violation, rule
from fabricdesign.model import Ints, Network, Severity
from fabricdesign.model.columns import distinct_rows, greatest, least, repeated

_SEPARATE_CABLES = "use a cable for each"


class _CabledLink(NamedTuple):
    """One link, with the parts that it is made of."""

    row: int
    a: fit.LinkEnd
    b: fit.LinkEnd
    cable: Cable
    length_m: float


def _cabled_link(network: Network, row: int) -> _CabledLink:
    ports = network.fabric.ports
    links = network.fabric.links
    cables = network.cables
    return _CabledLink(
        row=row,
        a=fit.LinkEnd(ports[links.a_port[row]].mode, cables.transceiver(cables.a_transceiver[row])),
        b=fit.LinkEnd(ports[links.b_port[row]].mode, cables.transceiver(cables.b_transceiver[row])),
        cable=cables.cable_parts[cables.part[row]],
        length_m=float(cables.length_m[row]),
    )


def _mismatches(
    context: RuleContext,
    check: Callable[[_CabledLink], fit.Mismatch | None],
    fix: str,
    also_reads: Sequence[NDArray[Any]] = (),
) -> Iterator[Violation]:
    """Check one link of each equivalence class, and report each cause once.

    Links are equivalent if they have the same port modes, parts and length, and agree in the columns of `also_reads`,
    which must hold whatever else the check looks at.
    """
    fabric = context.fabric
    cables = context.network.cables
    first_rows, link_class = distinct_rows(
        fabric.port_mode[fabric.links.a_port],
        fabric.port_mode[fabric.links.b_port],
        cables.a_transceiver,
        cables.b_transceiver,
        cables.part,
        cables.length_m,
        *also_reads,
    )
    reasons_by_cause: dict[str, dict[int, str]] = {}
    for number, row in enumerate(first_rows.tolist()):
        if mismatch := check(_cabled_link(context.network, row)):
            # Cables that fail alike in several lengths have one cause.
            cause = mismatch.cause or mismatch.reason
            reasons_by_cause.setdefault(cause, {})[number] = mismatch.reason
    for reason_by_class in reasons_by_cause.values():
        rows = np.flatnonzero(np.isin(link_class, list(reason_by_class)))
        yield Violation(context.links(rows), reason_by_class[link_class[rows[0]]], fix, ("cabling",))


def _end_transceivers(network: Network) -> Ints:
    """Return the transceiver at each link end, or -1 where a DAC or AOC has its plug."""
    return np.concatenate([network.cables.a_transceiver, network.cables.b_transceiver])


@rule("optics-fit", Severity.ERROR)
def optics_fit(context: RuleContext) -> Iterator[Violation]:
    """A transceiver or cable does not fit its port or peer.

    A transceiver or cable does not fit its cage, its lanes, its protocol or the far end; a cage holds two plugs; or FEC
    is not what the lanes need.
    """
    yield from _incompatible_parts(context)
    yield from _crowded_cages(context)


def _incompatible_parts(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    links = fabric.links
    fec = context.network.cables.fec
    protocol = fabric.protocol
    qualified_for_linear = context.design.intent.cabling.linear_optics

    def check(link: _CabledLink) -> fit.Mismatch | None:
        a_model = fabric.devices[links.a[link.row]].model
        b_model = fabric.devices[links.b[link.row]].model
        # A server has no protocol of its own, and runs the network's.
        return (
            fit.hosts_mismatch(getattr(a_model, "protocol", protocol), getattr(b_model, "protocol", protocol))
            or fit.link_mismatch(link.a, link.b, link.cable, protocol)
            or fit.linear_mismatch(link.a.transceiver, a_model.id, qualified_for_linear)
            or fit.linear_mismatch(link.b.transceiver, b_model.id, qualified_for_linear)
            or fit.fec_mismatch(link.a, link.cable, protocol, fec[link.row, 0])
            or fit.fec_mismatch(link.b, link.cable, protocol, fec[link.row, 1])
        )

    columns: list[NDArray[Any]] = [fabric.model_number[links.a], fabric.model_number[links.b]]
    for end_fec in fec.T:
        columns += [end_fec == name for name in set(end_fec.tolist())]
    yield from _mismatches(context, check, "use parts that match", also_reads=columns)


def _crowded_cages(context: RuleContext) -> Iterator[Violation]:
    transceiver = _end_transceivers(context.network)
    # A plug is told from others by its kind of transceiver, or, as a negative number, by the cable that it is fixed to.
    plug = np.where(transceiver >= 0, transceiver, -1 - np.tile(context.network.cables.cable, 2))
    cage = context.fabric.cages.of_end
    first_ends, plug_in_cage = distinct_rows(cage, plug)
    crowded = repeated(cage[first_ends])[plug_in_cage]
    if crowded.any():
        message = "its cage would hold two different plugs"
        yield Violation(context.link_ends(crowded), message, "use one for all links of a cage")


@rule("breakout", Severity.ERROR)
def breakout(context: RuleContext) -> Iterator[Violation]:
    """A breakout cable can't serve its links.

    A cable has too few plugs for the places that its links join, its legs end too far apart, or a twin-port transceiver
    has a splitter in one port and a straight patch cable in the other.
    """
    cable_of_link = distinct_rows(context.network.cables.cable)[1]
    cage_of_end = context.fabric.cages.of_end
    yield from _too_few_plugs(context, cable_of_link, cage_of_end)
    yield from _legs_too_far_apart(context, cable_of_link)
    yield from _mixed_patch_cables(context, cage_of_end)


def _links_per_connector(network: Network) -> Ints:
    """Count, for each link end, the links that share its connector: the transceiver's, or a DAC's or AOC's plug."""
    fabric = network.fabric
    transceivers = _end_transceivers(network)
    first_ends, end_class = distinct_rows(fabric.port_mode[fabric.end_port], transceivers)
    counts = []
    for end in first_ends:
        transceiver = network.cables.transceiver(transceivers[end])
        mode = fabric.ports[fabric.end_port[end]].mode
        counts.append(fit.links_per_connector(transceiver, mode) if transceiver else mode.ports)
    return np.array(counts, np.int64)[end_class]


def _too_few_plugs(context: RuleContext, cable_of_link: Ints, cage_of_end: Ints) -> Iterator[Violation]:
    fabric = context.fabric
    connector_in_cage = fabric.port_slot[fabric.end_port] // _links_per_connector(context.network)
    a_connector, b_connector = distinct_rows(cage_of_end, connector_in_cage)[1].reshape(2, -1)

    def connectors_on_cable(connector: Ints) -> Ints:
        """Count, for each link, the different connectors that the links of its cable have at one end."""
        first_rows = distinct_rows(cable_of_link, connector)[0]
        return np.bincount(cable_of_link[first_rows])[cable_of_link]

    a_plugs = connectors_on_cable(a_connector)
    b_plugs = connectors_on_cable(b_connector)

    def check(link: _CabledLink) -> fit.Mismatch | None:
        return fit.plugs_mismatch(link.cable, int(a_plugs[link.row]), int(b_plugs[link.row]))

    yield from _mismatches(context, check, _SEPARATE_CABLES, also_reads=[a_plugs, b_plugs])


def _legs_too_far_apart(context: RuleContext, cable_of_link: Ints) -> Iterator[Violation]:
    fabric = context.fabric
    floor = context.design.floor
    rack_of_device = floor.rack_indexes(fabric)
    rack_row = np.array([rack.row for rack in floor.racks])
    rack_column = np.array([rack.column for rack in floor.racks])

    def spread_on_cable(values: Ints) -> Ints:
        """Return, for each link, the range of these values over the links of its cable."""
        highest = greatest(cable_of_link, values, len(values))[cable_of_link]
        lowest = least(cable_of_link, values, len(values))[cable_of_link]
        return np.asarray(highest - lowest)

    together = np.ones(len(fabric.links), bool)
    for device in (fabric.links.a, fabric.links.b):
        rack = rack_of_device[device]
        together &= fit.legs_together(spread_on_cable(rack_row[rack]), spread_on_cable(rack_column[rack]))
    if not together.all():
        message = "its cable's legs end in racks that are not side by side"
        yield Violation(context.links(~together), message, _SEPARATE_CABLES)


def _mixed_patch_cables(context: RuleContext, cage_of_end: Ints) -> Iterator[Violation]:
    """Check each patch cable against the one with the most legs in the cage at either end."""
    cables = context.network.cables
    parts = cables.cable_parts
    legs = np.array([part.legs if isinstance(part, PatchCable) and not part.shuffle else 0 for part in parts])
    part_of_end = np.tile(cables.part, 2)
    # This rank orders parts by their legs, and gives the part back as its remainder.
    rank = legs[part_of_end] * len(parts) + part_of_end
    most_legs_in_cage = greatest(cage_of_end, rank, len(cage_of_end))[cage_of_end] % len(parts)
    a_neighbor, b_neighbor = most_legs_in_cage.reshape(2, -1)

    def check(link: _CabledLink) -> fit.Mismatch | None:
        if not isinstance(link.cable, PatchCable):
            return None
        for neighbor in (parts[a_neighbor[link.row]], parts[b_neighbor[link.row]]):
            if isinstance(neighbor, PatchCable) and (mismatch := fit.mates_mismatch(link.cable, neighbor)):
                return mismatch
        return None

    yield from _mismatches(context, check, "use one kind of patch cable in both", also_reads=[a_neighbor, b_neighbor])


@rule("cable-reach", Severity.ERROR)
def cable_reach(context: RuleContext) -> Iterator[Violation]:
    """A cable is too short, too long, or not sold.

    A cable is shorter than its route, is not sold in its length, or is longer than a transceiver's reach or loss budget
    allows. A cable that stands already need not be on sale.
    """
    cables = context.network.cables
    route_m = context.design.floor.routes_m(context.fabric)
    too_short = np.flatnonzero(cables.length_m < route_m)
    if len(too_short):
        row = too_short[0]
        mismatch = fit.route_mismatch(cables.cable_parts[cables.part[row]], cables.length_m[row], route_m[row])
        yield Violation(context.links(too_short), str(mismatch), "order a longer cable")

    is_installed = np.zeros(len(route_m), bool) if cables.label is None else cables.label != ""

    def check(link: _CabledLink) -> fit.Mismatch | None:
        mismatch = fit.length_mismatch(link.a, link.b, link.cable, link.length_m)
        if mismatch and mismatch.failure == Failure.NOT_ORDERABLE and is_installed[link.row]:
            return None
        return mismatch

    fix = "use a medium that reaches, in a length that is sold"
    yield from _mismatches(context, check, fix, also_reads=[is_installed])


@rule("fiber-shuffle", Severity.WARNING)
def fiber_shuffle(context: RuleContext) -> Iterator[Violation]:
    """Links need a made-to-order harness or shuffle panel.

    Links share a connector but part ways, and no stock splitter serves them. They need a made-to-order harness or
    shuffle panel, which the bill of materials counts link by link.
    """
    cables = context.network.cables
    is_shuffle = np.array([isinstance(part, PatchCable) and part.shuffle for part in cables.cable_parts])
    shuffled = is_shuffle[cables.part]
    if shuffled.any():
        message = "needs a made-to-order fiber shuffle"
        fix = f"have a vendor build it from {context.file('cables.csv')}, or choose speeds that fill whole connectors"
        yield Violation(context.links(shuffled), message, fix, ("topology", "uplink_speed"))
