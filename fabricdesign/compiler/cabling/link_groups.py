"""Splits a network's links into groups that join the same two kinds of cage, and finds the links that share cages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import PortMode, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.compiler.cabling.part_numbers import host_vendor
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent.schema.cabling import LINK_TIERS, Cabling, Pin
from fabricdesign.model import Bools, Floats, Floor, Ints
from fabricdesign.model.columns import components, distinct_rows, greatest, least, rows_by


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkGroupEnd:
    """The lower or the upper end of a link group. Each array has an entry for every link of the group."""

    host_model: str
    vendor: str
    mode: PortMode
    cage: Ints
    """Cages are numbered from 0 through all devices at this end."""
    slot: Ints
    rack_row: Ints
    rack_column: Ints

    def legs_reach(self, cable: Ints) -> Bools:
        """Tell, for each breakout cable, whether its legs end in one rack or two adjacent ones, as they must."""
        cables = int(cable.max()) + 1
        rows_apart = greatest(cable, self.rack_row, cables) - least(cable, self.rack_row, cables)
        racks_apart = greatest(cable, self.rack_column, cables) - least(cable, self.rack_column, cables)
        return fit.legs_together(rows_apart, racks_apart)


class PinnedPart(NamedTuple):
    """A part that `cabling.pins` names, with the links that must use it."""

    part: str
    links: Bools


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkGroup:
    """The links of one tier that join the same two kinds of cage. Each array has an entry for every link."""

    protocol: Protocol
    rows: Ints
    """Each link's row in its fabric's link table."""
    a: LinkGroupEnd
    b: LinkGroupEnd
    route_m: Floats
    cage_set: Ints
    """Links that share a cage, directly or through other links, have one number here and must use one medium."""
    structured: Bools
    """Whether each link is to run through patch panels and trunks."""
    pins: tuple[PinnedPart, ...]

    @cached_property
    def cage_set_count(self) -> int:
        return int(self.cage_set.max()) + 1


def pinned_links(pin: Pin, network: WiredNetwork) -> Bools:
    """Tell, for each link of a network, whether this pin applies to it."""
    fabric = network.fabric
    links = np.full(len(fabric.links), pin.network == network.name)
    if pin.links:
        links &= fabric.link_tier == LINK_TIERS.index(pin.links)
    if pin.devices:
        devices = [fabric.index(name) for name in pin.devices if name in fabric]
        links &= np.isin(fabric.links.a, devices) | np.isin(fabric.links.b, devices)
    return links


def link_groups(network: WiredNetwork, floor: Floor, policy: Cabling) -> Iterator[LinkGroup]:
    """Group a network's links by their tier and by the port modes at their two ends."""
    fabric = network.fabric
    links = fabric.links
    route_m = floor.routes_m(fabric)
    structured = floor.leaves_its(policy.structured, fabric)
    pins = [PinnedPart(pin.part, pinned_links(pin, network)) for pin in policy.pins]
    rack_row, rack_column = np.array([(rack.row, rack.column) for rack in floor.racks])[floor.rack_indexes(fabric)].T

    def group_end(device: Ints, port: Ints) -> LinkGroupEnd:
        host = fabric.devices[device[0]]
        _, cage = distinct_rows(device, fabric.port_cage[port])
        return LinkGroupEnd(
            host_model=host.model.id,
            vendor=host_vendor(host, network.sizing),
            mode=fabric.ports[port[0]].mode,
            cage=cage,
            slot=fabric.port_slot[port],
            rack_row=rack_row[device],
            rack_column=rack_column[device],
        )

    examples, group = distinct_rows(fabric.link_tier, fabric.port_mode[links.a_port], fabric.port_mode[links.b_port])
    for rows in rows_by(group, len(examples)):
        a = group_end(links.a[rows], links.a_port[rows])
        b = group_end(links.b[rows], links.b_port[rows])
        yield LinkGroup(
            protocol=fabric.protocol,
            rows=rows,
            a=a,
            b=b,
            route_m=route_m[rows],
            cage_set=components(a.cage, b.cage),
            structured=structured[rows],
            pins=tuple(PinnedPart(pin.part, pin.links[rows]) for pin in pins if pin.links[rows].any()),
        )
