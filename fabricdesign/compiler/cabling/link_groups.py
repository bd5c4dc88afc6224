"""Splits a network's links into spans of like ends, and each span into groups that share cages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fabricdesign.catalog import PortMode, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.compiler.cabling.part_numbers import host_vendor
from fabricdesign.intent.schema.cabling import LINK_TIERS, Cabling, Pin
from fabricdesign.model import Bools, Fabric, Floats, Floor, Ints, Sizing
from fabricdesign.model.columns import components, distinct_rows, greatest, least, rows_by


@dataclass(frozen=True, eq=False)
class LinkGroupEnd:
    """One end of each link of a span."""

    host: str
    """The model's id."""
    vendor: str
    mode: PortMode
    cage: Ints
    """Numbered from 0 within the span."""
    slot: Ints
    rack_row: Ints
    rack_column: Ints

    def side_by_side(self, cable: Ints) -> Bools:
        """For each cable, whether it ends in one rack or two adjacent ones: its legs part no further."""
        count = int(cable.max()) + 1
        rows, columns = (
            greatest(cable, at, count) - least(cable, at, count) for at in (self.rack_row, self.rack_column)
        )
        return fit.legs_together(rows, columns)


@dataclass(frozen=True, eq=False)
class Span:
    """Links between the same two kinds of cage. A group's links share cages, so they share one kind of medium."""

    protocol: Protocol
    rows: Ints
    a: LinkGroupEnd
    b: LinkGroupEnd
    route_m: Floats
    group: Ints
    structured: Bools
    """The links that are to run through panels and trunks."""
    pins: tuple[tuple[str, Bools], ...]
    """Parts, each with the links that must use it."""

    @cached_property
    def groups(self) -> int:
        return int(self.group.max()) + 1


def pinned_links(pin: Pin, network: str, fabric: Fabric) -> Bools:
    links = np.full(len(fabric.links), pin.network == network)
    if pin.links:
        links &= fabric.link_tier == LINK_TIERS.index(pin.links)
    if pin.devices:
        devices = [fabric.index(name) for name in pin.devices if name in fabric]
        links &= np.isin(fabric.links.a, devices) | np.isin(fabric.links.b, devices)
    return links


def spans(sizing: Sizing, fabric: Fabric, floor: Floor, policy: Cabling) -> Iterator[Span]:
    route_m, structured = floor.routes_m(fabric), floor.leaves_its(policy.structured, fabric)
    pins = [(pin.part, pinned_links(pin, sizing.spec.network, fabric)) for pin in policy.pins]
    links = fabric.links
    rack_row, rack_column = np.array([(rack.row, rack.column) for rack in floor.racks])[floor.rack_indexes(fabric)].T

    def side(device: Ints, port: Ints) -> LinkGroupEnd:
        cage = distinct_rows(device, fabric.port_cage[port])[1]
        host, mode = fabric.devices[device[0]], fabric.ports[port[0]].mode
        vendor = host_vendor(host, sizing)
        return LinkGroupEnd(
            host.model.id, vendor, mode, cage, fabric.port_slot[port], rack_row[device], rack_column[device]
        )

    first, kind = distinct_rows(fabric.link_tier, fabric.port_mode[links.a_port], fabric.port_mode[links.b_port])
    for rows in rows_by(kind, len(first)):
        a, b = side(links.a[rows], links.a_port[rows]), side(links.b[rows], links.b_port[rows])
        own_pins = tuple((part, links[rows]) for part, links in pins if links[rows].any())
        yield Span(fabric.protocol, rows, a, b, route_m[rows], components(a.cage, b.cage), structured[rows], own_pins)
