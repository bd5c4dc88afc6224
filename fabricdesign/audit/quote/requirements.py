"""Lists what a design needs bought, with the ports and routes that decide which other parts would serve."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.audit.quote.result import QuoteItem
from fabricdesign.catalog import Cable, Catalog, Part, PatchCable, PortMode
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.parts import Accessory, PatchPanel, Protocol, Trunk
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Network
from fabricdesign.model.columns import components, distinct_rows, greatest
from fabricdesign.model.ordering.part_numbers import host_vendor
from fabricdesign.records import dataclass

MANAGER = "manager"
MANAGER_LINK = "manager link"


@dataclass(frozen=True, kw_only=True)
class HostCage:
    """A kind of cage that the design fills: how it is set up, in which device, and with which transceiver."""

    mode: PortMode
    host_model: str
    host_vendor: str
    transceiver: str
    """Empty where a DAC or AOC plugs straight in."""


class LinkGroupKey(NamedTuple):
    """Names a group of links that shares no cage with any other, so that its optics can change as a whole."""

    network: NetworkName
    number: int


class PluggedCable(NamedTuple):
    """A patch cable that plugs into a transceiver."""

    part: str
    length_m: float


@dataclass(frozen=True, kw_only=True)
class PartRequirement:
    """So many of one item, all in like places, so that a substitute serves for all of them or for none."""

    kind: str
    """`switch`, `module`, `cable` or `accessory`; or `MANAGER` or `MANAGER_LINK`, whose places are not planned."""
    item: QuoteItem
    count: int
    protocol: Protocol
    link_group: LinkGroupKey | None = None
    """The links that a transceiver or cable belongs to."""
    cage: HostCage | None = None
    """Where a transceiver sits."""
    patch_cables: tuple[PluggedCable, ...] = ()
    """What plugs into a transceiver."""
    ends: tuple[tuple[HostCage, HostCage], ...] = ()
    """The pairs of cages that a cable joins."""
    route_m: float = 0
    """The longest route that a cable must cover."""
    cables_per_link: int = 1
    replaces: QuoteItem | None = None
    """What the design has, where a quote changes the optics of the whole link group."""

    @property
    def planned_item(self) -> QuoteItem:
        return self.replaces or self.item

    def host_vendors_other_than(self, vendor: str) -> set[str]:
        """Name the other vendors whose devices the part plugs into. They may refuse this vendor's coding."""
        cages = [cage for pair in self.ends for cage in pair]
        if self.cage:
            cages.append(self.cage)
        return {cage.host_vendor for cage in cages} - {vendor, ""}


class ItemIndex:
    """Gives one item for all the catalog's names of a thing, so that a quote and a design are counted alike."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._index = PartIndex(catalog)

    def part(self, part_id: str) -> Part:
        part = self._index.by_id(part_id)
        assert part, part_id
        return part

    def of(self, part: Part, length_m: float | None) -> tuple[QuoteItem, int]:
        """Return the item that a part is counted as, and how many of that item make one of the part."""
        if isinstance(part, Trunk):
            return QuoteItem(part.position, length_m), part.positions
        if isinstance(part, PatchPanel):
            return QuoteItem(part.adapter, None), part.ports
        if isinstance(part, PatchCable) and part.cords > 1:
            for single in self._catalog.cords.values():
                if single.cords == 1 and _construction(single) == _construction(part):
                    return QuoteItem(single.id, length_m), part.cords
        if isinstance(part, Accessory) and part.part_number:
            for match in self._index.by_number(part.part_number):
                if isinstance(match.part, Cable) and match.copies == 1:
                    return QuoteItem(match.part.id, match.length_m), 1
        return QuoteItem(part.id, length_m), 1


def is_manager(part: Part) -> bool:
    return isinstance(part, Accessory) and part.kind == "manager"


def _construction(cable: PatchCable) -> tuple[object, ...]:
    """List what a single patch cable and a pair of the same have in common."""
    return cable.fiber, cable.grade, cable.head, cable.leg, cable.legs, cable.patch_m, cable.pinned, cable.polarity


def design_requirements(design: Design, networks: Iterable[Network], items: ItemIndex) -> list[PartRequirement]:
    """List the switches, accessories, transceivers and cables that these networks need."""
    requirements = []
    for network in networks:
        for line in design.bom.of_network(network.name).of_kind("switch", "accessory", "panel"):
            part = items.part(line.part)
            if isinstance(part, PatchPanel):
                continue  # Its adapters have a line of their own, and it is counted as those.
            item, _ = items.of(part, None)
            kind = "switch" if line.kind == "switch" else "accessory"
            protocol = network.fabric.protocol
            requirements.append(PartRequirement(kind=kind, item=item, count=line.quantity, protocol=protocol))
        media = _NetworkMedia(network)
        requirements += media.transceiver_requirements()
        requirements += media.cable_requirements(items)
    return requirements


class _NetworkMedia:
    """Sorts one network's transceivers and cables into requirements.

    An array by end holds every link's A end and then every link's B end, so `end % link_count` is an end's link.
    """

    def __init__(self, network: Network) -> None:
        fabric = network.fabric
        cables = network.cables
        self._network = network
        self._link_count = len(fabric.links)
        self._part_of_link = cables.part.tolist()
        self._length_m_of_link = cables.length_m.tolist()
        self._transceiver_of_end = np.concatenate([cables.a_transceiver, cables.b_transceiver])
        self._cage_of_end = fabric.cages.of_end
        self._cage_kinds, self._cage_kind_of_end = self._classify_cages()
        # Ends are in one link group where they share a cage, a link or a tier.
        link_of_end = np.tile(np.arange(self._link_count), 2)
        group_of_end = components(self._cage_of_end, link_of_end, np.tile(fabric.link_tier, 2))
        self._group_of_link = group_of_end[: self._link_count].tolist()

    def _classify_cages(self) -> tuple[list[HostCage], np.ndarray]:
        """Return the distinct kinds of cage, and for each end the index of its kind."""
        fabric = self._network.fabric
        device_of_end = fabric.end_device
        vendors = [host_vendor(device) for device in fabric.devices]
        vendor_of_device = np.unique(vendors, return_inverse=True)[1]
        example_ends, kind_of_end = distinct_rows(
            fabric.port_mode[fabric.end_port],
            fabric.model_number[device_of_end],
            vendor_of_device[device_of_end],
            self._transceiver_of_end,
        )
        kinds = []
        for end in example_ends:
            transceiver = self._network.cables.transceiver(self._transceiver_of_end[end])
            kind = HostCage(
                mode=fabric.ports[fabric.end_port[end]].mode,
                host_model=fabric.devices[device_of_end[end]].model.id,
                host_vendor=vendors[device_of_end[end]],
                transceiver=transceiver.id if transceiver else "",
            )
            kinds.append(kind)
        return kinds, kind_of_end

    def transceiver_requirements(self) -> Iterator[PartRequirement]:
        """Count the transceivers, one to a cage, by link group, kind of cage, and the patch cables plugged in."""
        network = self._network
        plugged_into_cage = defaultdict(set)
        for end in np.flatnonzero(self._transceiver_of_end >= 0).tolist():
            link = end % self._link_count
            plugged_into_cage[int(self._cage_of_end[end])].add((self._part_of_link[link], self._length_m_of_link[link]))

        counts: Counter[tuple[int, int, tuple[tuple[int, float], ...]]] = Counter()
        one_end_per_cage = distinct_rows(self._cage_of_end)[0]
        for end in one_end_per_cage.tolist():
            transceiver = network.cables.transceiver(self._transceiver_of_end[end])
            if transceiver and not transceiver.built_in:
                group = self._group_of_link[end % self._link_count]
                plugged = tuple(sorted(plugged_into_cage[int(self._cage_of_end[end])]))
                counts[group, int(self._cage_kind_of_end[end]), plugged] += 1

        cable_parts = network.cables.cable_parts
        for (group, cage_kind, plugged), count in counts.items():
            cage = self._cage_kinds[cage_kind]
            yield PartRequirement(
                kind="module",
                item=QuoteItem(cage.transceiver),
                count=count,
                protocol=network.fabric.protocol,
                link_group=LinkGroupKey(network.name, group),
                cage=cage,
                patch_cables=tuple(PluggedCable(cable_parts[part].id, length_m) for part, length_m in plugged),
            )

    def cable_requirements(self, items: ItemIndex) -> Iterator[PartRequirement]:
        """Count the cables by link group, part, length, route, and the kinds of cage that they join."""
        network = self._network
        # A breakout cable carries several links, and must cover the longest of their routes.
        one_link_per_cable, cable_of_link = distinct_rows(network.cables.cable)
        route_m_of_cable = greatest(cable_of_link, network.cables.route_m, self._link_count).tolist()
        a_kinds, b_kinds = self._cage_kind_of_end.reshape(2, -1).tolist()
        joined_by_cable = defaultdict(set)
        for cable, a_kind, b_kind in zip(cable_of_link.tolist(), a_kinds, b_kinds, strict=True):
            joined_by_cable[cable].add((a_kind, b_kind))

        counts: Counter[tuple[int, int, float, float, tuple[tuple[int, int], ...]]] = Counter()
        for cable, link in enumerate(one_link_per_cable.tolist()):
            group = self._group_of_link[link]
            joined = tuple(sorted(joined_by_cable[cable]))
            counts[group, self._part_of_link[link], self._length_m_of_link[link], route_m_of_cable[cable], joined] += 1

        for (group, part, length_m, route_m, joined), count in counts.items():
            item, copies = items.of(network.cables.cable_parts[part], length_m)
            yield PartRequirement(
                kind="cable",
                item=item,
                count=count * copies,
                protocol=network.fabric.protocol,
                link_group=LinkGroupKey(network.name, group),
                ends=tuple((self._cage_kinds[a_kind], self._cage_kinds[b_kind]) for a_kind, b_kind in joined),
                route_m=route_m,
                cables_per_link=copies,
            )
