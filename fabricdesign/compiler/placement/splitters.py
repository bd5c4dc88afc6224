"""Finds the devices that share a splitter. Its legs reach two racks side by side; further apart, it takes a shuffle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fabricdesign.catalog import fit
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.cabling.link_groups import LinkGroup, LinkGroupEnd
from fabricdesign.compiler.floor.open_floor import OpenFloor, OpenRack
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.model import Floor, Ints
from fabricdesign.model.columns import distinct_rows, greatest, least, rows_by

Splitter = tuple[str, ...]
"""The devices on the legs of one cable."""


def find_splitters(finder: CandidateFinder, floor: Floor, networks: Sequence[WiredNetwork]) -> list[Splitter]:
    """List the sets of devices whose links share a connector, whichever transceiver is chosen."""
    allowed = finder.allowed
    if allowed.policy.structured == "racks":
        return []  # Between racks, every splitter is a shuffle panel anyway.
    splitters: dict[Splitter, None] = {}
    for network in networks:
        fabric = network.fabric
        for group in finder.link_groups(network, floor):
            for head, legs in ((group.b, fabric.links.a), (group.a, fabric.links.b)):
                for devices in _devices_on_shared_connectors(allowed, group, head, legs[group.rows]):
                    splitters[tuple(fabric.names[device] for device in devices)] = None
    return list(splitters)


def _devices_on_shared_connectors(
    allowed: AllowedParts, group: LinkGroup, head: LinkGroupEnd, far_device: Ints
) -> Iterator[list[int]]:
    links_by_kind = []
    for kind in head.kinds:
        transceivers = allowed.transceivers(kind.host_model, kind.mode, group.protocol, kind.nic)
        links = [fit.links_per_connector(transceiver, kind.mode) for transceiver in transceivers]
        # Without optics, a breakout cable takes the whole cage.
        links_by_kind.append(min(links, default=kind.mode.ports))
    if max(links_by_kind) == 1:
        return
    examples, connector = distinct_rows(head.cage, head.slot // np.array(links_by_kind)[head.kind])
    is_shared = least(connector, far_device, len(examples)) < greatest(connector, far_device, len(examples))
    rows_by_connector = rows_by(connector, len(examples))
    for shared in np.flatnonzero(is_shared).tolist():
        yield sorted(set(far_device[rows_by_connector[shared]].tolist()))


def legs_reach(racks: Iterable[OpenRack]) -> bool:
    """Tell whether one splitter can serve all of these racks."""
    places = np.array([(rack.rack.row, rack.rack.column) for rack in racks])
    return bool(fit.legs_together(*np.ptp(places, axis=0)))


def racks_of(floor: OpenFloor, splitter: Splitter) -> tuple[OpenRack, ...]:
    return tuple(dict.fromkeys(floor.rack_by_device[name] for name in splitter))


def parted(floor: OpenFloor, splitters: Iterable[Splitter]) -> list[Splitter]:
    """List the splitters whose legs do not reach."""
    racks_by_splitter = {splitter: racks_of(floor, splitter) for splitter in splitters}
    return [splitter for splitter, racks in racks_by_splitter.items() if len(racks) > 1 and not legs_reach(racks)]
