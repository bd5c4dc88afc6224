"""Lists InfiniBand's fabric managers, with the transceivers and patch cables of their links.

A manager has no place on the floor. Its links are measured as if it stood at the foot of the rack of its plane's first
manager port.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fabricdesign.catalog import Cage, PatchCable, PortMode, Transceiver, fit
from fabricdesign.catalog.derived import support_for
from fabricdesign.catalog.parts import Accessory
from fabricdesign.compiler.bill.per_device import cord_parts, cords_of
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, sold_length_m
from fabricdesign.compiler.cabling.bom import CountedPart, counted_accessory, counted_cable, counted_transceiver
from fabricdesign.intent import Spec
from fabricdesign.model import Device, Floor, Network, Port
from fabricdesign.model.floor import middle_height_m
from fabricdesign.model.ordering.part_numbers import host_vendor
from fabricdesign.records import dataclass

_MANAGERS_PER_PLANE = 2
_PORTS_PER_MANAGER = 2
_LINK_GBPS = 400
_NDR_LANE_GBPS = 100
_DEDICATED_PORT = PortMode(Cage(form="OSFP", heatsink="finned", lanes=8, lane_gbps=_NDR_LANE_GBPS), 2, _LINK_GBPS)
"""No source gave the cage of a switch's dedicated manager port. It is taken to be that of an NDR switch."""
NO_PART_FITS = "no part in the catalog fits this port: have the vendor choose"
_PLACE_OF_MANAGERS = "its cables reach the foot of the rack of the first leaf with a manager port"
_UNCONFIRMED_LINKS = "no source confirms the cages at the two ends of its links: have the vendor check their optics"


@dataclass(frozen=True, kw_only=True)
class LinkMedia:
    """The parts of one link between a manager and a leaf."""

    at_leaf: Transceiver
    at_manager: Transceiver
    cable: PatchCable
    length_m: float


@dataclass(frozen=True, kw_only=True)
class ManagerLink:
    """A link from a leaf to a manager, with what the bill of materials buys for it."""

    manager: int
    """The manager's number, from 1 through all planes."""
    manager_vendor: str
    leaf: Device
    port: Port
    is_dedicated: bool
    """Whether the port is the switch's own manager port, whose cage has no number."""
    measured_to: str
    """The rack at whose foot the manager is taken to stand."""
    media: LinkMedia | None
    """It is None where nothing in the catalog fits."""
    connector: int = 0
    """The connector of the leaf's transceiver, from 0."""
    has_own_transceiver: bool = False
    """Whether the leaf's transceiver is bought for this link, and not for another in its cage."""
    has_own_cable: bool = False
    """It is false for a further leg of a splitter."""


def manager_links(spec: Spec, floor: Floor, network: Network) -> list[ManagerLink]:
    """List the links of the managers that are bought, plane by plane."""
    if not _buys_managers(spec, network):
        return []
    chooser = _MediaChooser(spec, floor, network, _manager_model(spec))
    links = []
    first_manager = 1
    for ports in _ports_by_plane(network):
        managers = _manager_count(len(ports))
        for index, (leaf_name, port) in enumerate(ports):
            # Neighbors in the list are on different leaves where that can be, so a manager takes neighbors.
            manager = first_manager + index * managers // len(ports)
            links.append(chooser.link(manager, leaf_name, port, manager_beside=ports[0][0]))
        first_manager += managers
    return links


def fabric_manager_parts(spec: Spec, floor: Floor, network: Network) -> Iterator[CountedPart]:
    """List the managers of every plane and all that they need, unless the intent says that they run elsewhere."""
    fabric = network.fabric
    if not _buys_managers(spec, network):
        return
    manager = _manager_model(spec)
    managers = sum(_manager_count(len(ports)) for ports in _ports_by_plane(network))

    is_unconfirmed = "cage" in manager.unconfirmed or spec.fabric.leaf.switch.manager_port
    notes = [_PLACE_OF_MANAGERS] if network.manager_ports else []
    if is_unconfirmed:
        notes.append(_UNCONFIRMED_LINKS)
    yield counted_accessory(manager, managers, "; ".join(notes))
    yield from _link_parts(spec, manager_links(spec, floor, network))
    yield from cord_parts(spec.catalog, cords_of(managers, manager.power_supplies))
    if spec.intent.infiniband.subnet_manager == "nvidia":
        note = "ask how the vendor counts nodes; NVIDIA's OpenSM alone needs none"
        yield counted_accessory(spec.catalog.accessories["license-ufm"], len(fabric.servers), note)
    yield counted_accessory(support_for(manager), managers)


def _buys_managers(spec: Spec, network: Network) -> bool:
    return network.fabric.protocol == "infiniband" and spec.fabric.manager_ports != 0


def _ports_by_plane(network: Network) -> Iterator[list[tuple[str, Port]]]:
    fabric = network.fabric
    for plane in range(fabric.total_planes):
        yield [(leaf, port) for leaf, port in network.manager_ports if fabric.plane[fabric.index(leaf)] == plane]


def _link_parts(spec: Spec, links: Sequence[ManagerLink]) -> Iterator[CountedPart]:
    """Give the transceivers and then the cables, with one line for equal pieces."""
    bought = [piece for link in links for piece in _pieces_of(spec, link)]
    counts = Counter((piece.part.id, piece.length_m, piece.ordered_as) for piece in bought)
    pieces = {(piece.part.id, piece.length_m, piece.ordered_as): piece for piece in bought}
    for key, piece in sorted(pieces.items(), key=lambda item: (item[1].kind != "module", item[1].length_m or 0)):
        # No rack holds the managers, so what they and their links draw is in no total.
        yield replace(piece, quantity=counts[key], unit_power_w=0)


def _pieces_of(spec: Spec, link: ManagerLink) -> Iterator[CountedPart]:
    if link.media is None:
        yield counted_accessory(spec.catalog.accessories["manager-link"], 1, NO_PART_FITS)
        return
    if link.has_own_transceiver:
        yield counted_transceiver(link.media.at_leaf, host_vendor(link.leaf), 1)
    yield counted_transceiver(link.media.at_manager, link.manager_vendor, 1)
    if link.has_own_cable:
        yield counted_cable(link.media.cable, link.media.length_m)


def _manager_model(spec: Spec) -> Accessory:
    infiniband = spec.intent.infiniband
    if infiniband.manager == "host" or infiniband.subnet_manager != "nvidia":
        return spec.catalog.accessories["manager-host"]
    is_xdr = spec.fabric.leaf.switch.cage.lane_gbps > _NDR_LANE_GBPS
    return spec.catalog.accessories["ufm-xdr" if is_xdr else "ufm-ndr"]


def _manager_count(ports: int) -> int:
    """Count a plane's managers: one with a standby, or more for more ports. A single port can serve only one."""
    if ports == 1:
        return 1
    return max(_MANAGERS_PER_PLANE, math.ceil(ports / _PORTS_PER_MANAGER))


class _MediaChooser:
    """Chooses the cheapest optics for each manager port. A cage's transceiver and a splitter are bought only once."""

    def __init__(self, spec: Spec, floor: Floor, network: Network, manager: Accessory) -> None:
        self._spec = spec
        self._floor = floor
        self._network = network
        self._manager = manager
        # `allowed_parts` lists what the fabric is built from, and seldom has a manager's transceiver.
        self._allowed = AllowedParts.of(spec).with_policy(allowed_parts=())
        self._transceiver_by_cage: dict[tuple[str, int], Transceiver] = {}
        self._media_by_connector: dict[tuple[str, int, int], LinkMedia] = {}

    def _route_m(self, leaf: Device, manager_beside: str) -> float:
        leaf_rack, leaf_unit = self._floor.places[leaf.name]
        manager_rack, _ = self._floor.places[manager_beside]
        leaf_height_m = middle_height_m(np.array([leaf_unit]), leaf.model.rack_units)
        return float(
            self._floor.route_m(np.array([leaf_rack]), leaf_height_m, np.array([manager_rack]), np.zeros(1))[0]
        )

    def link(self, manager: int, leaf_name: str, port: Port, manager_beside: str) -> ManagerLink:
        """Choose the parts of the next link, given those of the links before it."""
        fabric = self._network.fabric
        leaf = fabric.devices[fabric.index(leaf_name)]
        route_m = self._route_m(leaf, manager_beside)
        is_dedicated = port.name == getattr(leaf.model, "manager_port", None)
        mode = _DEDICATED_PORT if is_dedicated else port.mode
        slots_in_use, fitted = self._cage_contents(leaf, port)
        if fitted:
            at_leaf = [fitted]
        elif slots_in_use:
            at_leaf = []  # The cage holds a cable's own plug.
        else:
            at_leaf = self._allowed.transceivers(leaf.model.id, mode, "infiniband")

        options = [
            media
            for media in self._options(mode, at_leaf, route_m)
            if all(_connector(media, mode, slot) != _connector(media, mode, port.slot) for slot in slots_in_use)
        ]
        link = ManagerLink(
            manager=manager,
            manager_vendor=self._manager.vendor or "NVIDIA",
            leaf=leaf,
            port=port,
            is_dedicated=is_dedicated,
            measured_to=self._floor.rack_of(manager_beside).name,
            media=None,
        )
        if not options:
            return link

        media = min(options, key=self._price)
        self._transceiver_by_cage[leaf.name, port.cage] = media.at_leaf
        connector = _connector(media, mode, port.slot)
        place = (leaf.name, port.cage, connector)
        has_own_cable = place not in self._media_by_connector
        media = self._media_by_connector.setdefault(place, media)
        return replace(
            link, media=media, connector=connector, has_own_transceiver=not fitted, has_own_cable=has_own_cable
        )

    def _cage_contents(self, leaf: Device, port: Port) -> tuple[list[int], Transceiver | None]:
        """Give the slots of a port's cage that the fabric's links use, and the transceiver that is in it already."""
        fabric = self._network.fabric
        cables = self._network.cables
        ends = np.flatnonzero(fabric.end_device == fabric.index(leaf.name))
        ends = ends[fabric.port_cage[fabric.end_port[ends]] == port.cage]
        if not len(ends):
            return [], self._transceiver_by_cage.get((leaf.name, port.cage))
        return fabric.port_slot[fabric.end_port[ends]].tolist(), cables.transceiver(cables.end_transceiver[ends[0]])

    def _options(self, mode: PortMode, at_leaf: Sequence[Transceiver], route_m: float) -> Iterator[LinkMedia]:
        """List every pair of transceivers, with a direct patch cable, that links the port to a manager."""
        if not self._manager.cage:
            return
        manager_mode = PortMode(self._manager.cage, 1, min(mode.gbps, _LINK_GBPS))
        at_manager = self._allowed.transceivers(self._manager.id, manager_mode, "infiniband")
        cables = [cable for cable in self._allowed.patch_cables if not cable.trunk and not cable.shuffle]
        for leaf_part, manager_part in product(at_leaf, at_manager):
            if leaf_part.family != manager_part.family:
                continue
            ends = (fit.LinkEnd(mode, leaf_part), fit.LinkEnd(manager_mode, manager_part))
            for cable in cables:
                if fit.link_mismatch(*ends, cable, "infiniband"):
                    continue
                length_m = float(sold_length_m(cable, np.array([route_m]))[0])
                if not fit.length_mismatch(*ends, cable, length_m):
                    yield LinkMedia(at_leaf=leaf_part, at_manager=manager_part, cable=cable, length_m=length_m)

    def _price(self, media: LinkMedia) -> float:
        prices = self._spec.prices
        return prices.of(media.at_leaf) + prices.of(media.at_manager) + prices.of(media.cable, media.length_m)


def _connector(media: LinkMedia, mode: PortMode, slot: int) -> int:
    """Give the connector of the leaf's transceiver that carries a slot of its cage."""
    return slot // fit.links_per_connector(media.at_leaf, mode)
