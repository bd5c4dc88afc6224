"""Splits a network's links into groups that join the same two kinds of cage, and finds the links that share cages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fabricdesign.catalog import PortMode, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.compiler.cabling.allowed_parts import ModePairs
from fabricdesign.compiler.cabling.standing_media import NO_PART, StandingMedia
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent.schema.cabling import LINK_TIERS, Cabling, Pin
from fabricdesign.model import SERVER, Bools, Fabric, Floats, Floor, Ints
from fabricdesign.model.columns import ColumnTable, components, distinct_rows, greatest, least, rows_by, take
from fabricdesign.model.ordering.part_numbers import host_vendor
from fabricdesign.records import dataclass


class CageKind(NamedTuple):
    """All that decides which plugs a cage takes."""

    host_model: str
    nic: str
    """The id of the NIC that has the cage. It is empty in a switch."""
    vendor: str
    mode: PortMode


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkGroupEnd(ColumnTable):
    """The lower or the upper end of a link group. Each array has an entry for every link of the group."""

    kinds: tuple[CageKind, ...]
    kind: Ints
    """The kind of each link's cage, as an index into `kinds`."""
    cage: Ints
    """Cages are numbered from 0 through all devices at this end."""
    slot: Ints
    rack_row: Ints
    rack_column: Ints

    @cached_property
    def cage_count(self) -> int:
        return int(self.cage.max()) + 1

    @cached_property
    def kind_of_cage(self) -> Ints:
        return greatest(self.cage, self.kind, self.cage_count)

    def where(self, holds: Callable[[CageKind], bool]) -> Bools:
        """Mark the links for whose kind of cage something holds."""
        return np.array([holds(kind) for kind in self.kinds], bool)[self.kind]

    def connectors(self, links_by_kind: Sequence[int]) -> Ints:
        """Number the optical connectors from 0, where so many links share one in each kind of cage."""
        if all(links >= kind.mode.ports for links, kind in zip(links_by_kind, self.kinds, strict=True)):
            return self.cage
        return distinct_rows(self.cage, self.slot // np.array(links_by_kind)[self.kind])[1]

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
    """The links of one tier that join cages of the same two modes. Each array has an entry for every link.

    Where one cage leads to cages of several modes, as it may to two models of spine, its group has all of them.
    """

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
    standing: StandingMedia | None = None
    """What the links have from the baseline, if any of them is in it."""
    needs_fiber: Bools | None = None
    """Whether each link is an uplink between two halls, where copper may not cross."""

    @cached_property
    def cage_set_count(self) -> int:
        return int(self.cage_set.max()) + 1

    @cached_property
    def _kind_pairs(self) -> tuple[Ints, Ints]:
        return distinct_rows(self.a.kind, self.b.kind)

    @cached_property
    def mode_pairs(self) -> ModePairs:
        """The lower and the upper port mode of each pair of kinds of cage that some link joins."""
        examples, _ = self._kind_pairs
        return tuple((self.a.kinds[self.a.kind[link]].mode, self.b.kinds[self.b.kind[link]].mode) for link in examples)

    def with_mode_pairs(self, is_marked: Sequence[bool]) -> Bools:
        """Mark the links that have one of the marked `mode_pairs`."""
        _, pair = self._kind_pairs
        return np.array(is_marked, bool)[pair]

    def host_vendors(self, link: int) -> set[str]:
        """Name the vendors of the hosts at the two ends of a link."""
        return {self.a.kinds[self.a.kind.item(link)].vendor, self.b.kinds[self.b.kind.item(link)].vendor}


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


def link_groups(
    network: WiredNetwork,
    floor: Floor,
    policy: Cabling,
    standing: StandingMedia | None = None,
    *,
    halls_hold: bool = False,
) -> Iterator[LinkGroup]:
    """Group a network's links by their tier and by the port modes at their two ends. Settled links are left out."""
    fabric = network.fabric
    links = fabric.links
    placed = _PlacedLinks.of(fabric, floor, policy, halls_hold=halls_hold)
    pins = [PinnedPart(pin.part, pinned_links(pin, network)) for pin in policy.pins]
    hosts = [(device.model.id, device.nic.id if device.nic else "", host_vendor(device)) for device in fabric.devices]
    number_by_host = {host: number for number, host in enumerate(dict.fromkeys(hosts))}
    host_number = np.array([number_by_host[host] for host in hosts])

    def cage_kind(device: int, port: int) -> CageKind:
        host_model, nic, vendor = hosts[device]
        return CageKind(host_model=host_model, nic=nic, vendor=vendor, mode=fabric.ports[port].mode)

    def group_end(device: Ints, port: Ints) -> LinkGroupEnd:
        examples, kind = distinct_rows(host_number[device], fabric.port_mode[port])
        _, cage = distinct_rows(device, fabric.port_cage[port])
        return LinkGroupEnd(
            kinds=tuple(cage_kind(device[link], port[link]) for link in examples),
            kind=kind,
            cage=cage,
            slot=fabric.port_slot[port],
            rack_row=placed.rack_row[device],
            rack_column=placed.rack_column[device],
        )

    for rows in _rows_by_group(fabric, standing):
        a = group_end(links.a[rows], links.a_port[rows])
        b = group_end(links.b[rows], links.b_port[rows])
        yield LinkGroup(
            protocol=fabric.protocol,
            rows=rows,
            a=a,
            b=b,
            route_m=placed.route_m[rows],
            cage_set=components(a.cage, b.cage),
            structured=placed.structured[rows],
            pins=tuple(PinnedPart(pin.part, pin.links[rows]) for pin in pins if pin.links[rows].any()),
            standing=take(standing, rows) if standing and (standing.cable[rows] != NO_PART).any() else None,
            needs_fiber=None if placed.needs_fiber is None else placed.needs_fiber[rows],
        )


def on_floor(
    groups: Iterable[LinkGroup], fabric: Fabric, floor: Floor, policy: Cabling, *, halls_hold: bool
) -> Iterator[LinkGroup]:
    """Give a fabric's link groups as they are on another floor, which is quicker than grouping its links again."""
    placed = _PlacedLinks.of(fabric, floor, policy, halls_hold=halls_hold)

    def moved(end: LinkGroupEnd, device: Ints) -> LinkGroupEnd:
        return replace(end, rack_row=placed.rack_row[device], rack_column=placed.rack_column[device])

    for group in groups:
        yield replace(
            group,
            a=moved(group.a, fabric.links.a[group.rows]),
            b=moved(group.b, fabric.links.b[group.rows]),
            route_m=placed.route_m[group.rows],
            structured=placed.structured[group.rows],
            needs_fiber=None if placed.needs_fiber is None else placed.needs_fiber[group.rows],
        )


def is_placed_alike(group: LinkGroup, other: LinkGroup) -> bool:
    """Tell whether one link group on two floors is the same in all that decides its media."""

    def placed_columns(each: LinkGroup) -> list[Any]:
        racks = [each.a.rack_row, each.a.rack_column, each.b.rack_row, each.b.rack_column]
        return [each.route_m, each.structured, each.needs_fiber, *racks]

    return all(map(np.array_equal, placed_columns(group), placed_columns(other)))


class _PlacedLinks(NamedTuple):
    """All that a floor decides about a fabric's links. The racks' rows and columns are by device."""

    route_m: Floats
    structured: Bools
    needs_fiber: Bools | None
    rack_row: Ints
    rack_column: Ints

    @classmethod
    def of(cls, fabric: Fabric, floor: Floor, policy: Cabling, *, halls_hold: bool) -> _PlacedLinks:
        rack = floor.rack_indexes(fabric)
        return cls(
            route_m=floor.routes_m(fabric),
            structured=floor.leaves_its(policy.structured, fabric),
            needs_fiber=floor.leaves_its("halls", fabric) & (fabric.link_tier != SERVER) if halls_hold else None,
            rack_row=np.array([each.row for each in floor.racks])[rack],
            rack_column=np.array([each.column for each in floor.racks])[rack],
        )


def _rows_by_group(fabric: Fabric, standing: StandingMedia | None) -> list[Ints]:
    """List the rows of each group. No cage set is split between two."""
    links = fabric.links
    examples, group = distinct_rows(fabric.link_tier, fabric.port_mode[links.a_port], fabric.port_mode[links.b_port])
    has_one_group_a_tier = len(set(fabric.link_tier[examples].tolist())) == len(examples)
    if has_one_group_a_tier and not standing:
        return rows_by(group, len(examples))

    cage_set = components(*fabric.cages.of_end.reshape(2, -1))

    def in_cage_set(marked: Bools) -> Bools:
        return np.isin(cage_set, cage_set[marked])

    # The first column is the greatest group of a cage set, so that groups keep their order where no set has several.
    columns = [greatest(cage_set, group, len(group))[cage_set]]
    columns += [in_cage_set(group == number) for number in range(len(examples))]
    rows = np.arange(len(links))
    if standing:
        # Only the cage sets that have a transceiver already may go on with its fiber, whatever the policy.
        for index in standing.parts_in(standing.a_transceiver, standing.b_transceiver):
            columns.append(in_cage_set((standing.a_transceiver == index) | (standing.b_transceiver == index)))
        rows = rows[~standing.is_settled]
    examples, group = distinct_rows(*(column[rows] for column in columns))
    return [rows[members] for members in rows_by(group, len(examples))]
