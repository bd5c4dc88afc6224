"""Finds the baseline's cables and transceivers on the new links, and takes stock of those that are free to be used.

A cage set in which nothing changes is settled: it keeps its media without a look at catalog or policy. The parts of
all other links are stock. The choice hands a standing link's own parts back to it wherever they still work.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, Transceiver
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, OwnedMedia, Sku
from fabricdesign.compiler.cabling.cable_table import SiteParts
from fabricdesign.compiler.standing import NEW, standing_devices, standing_links
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.model import Bools, Design, Fabric, Floor, Ints, Network
from fabricdesign.model.columns import ColumnTable, components, distinct_rows, greatest
from fabricdesign.model.ordering.part_numbers import has_coded_plugs, host_vendor
from fabricdesign.records import dataclass

NO_PART = -1
"""Marks a link without a standing cable, or a cage without a standing transceiver."""


class OwnedPart(NamedTuple):
    """A transceiver, or a cable in one length, that the baseline has. Its SKU has its price as if it were bought."""

    part: Cable | Transceiver
    sku: Sku


@dataclass(frozen=True, eq=False, kw_only=True)
class StandingMedia(ColumnTable):
    """A row for each link of a new fabric, with the baseline's parts in its place, as indexes into `parts`."""

    parts: Sequence[OwnedPart]
    baseline_row: Ints
    """The link's row in the baseline, or `NEW`."""
    is_settled: Bools
    cable: Ints
    """The number of the link's cable in the baseline."""
    cable_part: Ints
    a_transceiver: Ints
    """A new link has one too, where its cage keeps another link."""
    b_transceiver: Ints

    def parts_in(self, *columns: Ints) -> dict[int, OwnedPart]:
        """List the parts that occur in these columns, by their index."""
        indexes = np.unique(np.concatenate(columns)).tolist()
        return {index: self.parts[index] for index in indexes if index != NO_PART}


class Inventory(NamedTuple):
    """All media of a baseline: where they stand in each of the new design's networks, and their counts."""

    by_network: Mapping[NetworkName, StandingMedia]
    owned: OwnedMedia


def take_inventory(
    baseline: Design, floor: Floor, networks: Sequence[WiredNetwork], allowed: AllowedParts, parts: SiteParts
) -> Inventory:
    """Sort the baseline's media into those of settled cage sets, and the stock."""
    register = _PartRegister(allowed, parts)
    fabrics = {network.name: network.fabric for network in networks}
    by_network = {}
    settled: Counter[int] = Counter()
    every: Counter[int] = Counter()
    for name, old in baseline.networks.items():
        installed = _installed_parts(old, register)
        every += installed.pieces(np.arange(len(old.fabric.links)))
        if name in fabrics:
            is_unchanged = _unchanged_devices(old.fabric, baseline.floor, fabrics[name], floor)
            standing = _standing_media(old, installed, fabrics[name], is_unchanged, register.owned)
            settled += installed.pieces(standing.baseline_row[standing.is_settled])
            by_network[name] = standing
    owned = OwnedMedia(
        settled={register.owned[index].sku: count for index, count in settled.items()},
        stock={register.owned[index].sku: count for index, count in (every - settled).items()},
    )
    return Inventory(by_network=by_network, owned=owned)


class _PartRegister:
    """Numbers the baseline's SKUs through all its networks, with the parts' figures as the new design has them."""

    def __init__(self, allowed: AllowedParts, parts: SiteParts) -> None:
        self.owned: list[OwnedPart] = []
        self._allowed = allowed
        self._parts = parts
        self._index_by_sku: dict[Sku, int] = {}

    def cable(self, part_id: str, length_m: float, host_vendors: set[str]) -> int:
        part = self._parts.cables[self._parts.index_by_id[part_id]]
        return self._index(OwnedPart(part, self._allowed.cable_sku(part, length_m, host_vendors)))

    def transceiver(self, part_id: str, vendor: str) -> int:
        part = self._parts.transceivers[self._parts.index_by_id[part_id]]
        return self._index(OwnedPart(part, self._allowed.transceiver_sku(part, vendor)))

    def _index(self, owned: OwnedPart) -> int:
        if owned.sku not in self._index_by_sku:
            self._index_by_sku[owned.sku] = len(self.owned)
            self.owned.append(owned)
        return self._index_by_sku[owned.sku]


@dataclass(frozen=True, eq=False, kw_only=True)
class _InstalledParts:
    """The parts of one of the baseline's networks. The last two arrays have a row for each side of the links."""

    cable: Ints
    cable_part: Ints
    cage: Ints
    transceiver: Ints

    def pieces(self, rows: Ints) -> Counter[int]:
        """Count the cables and transceivers that these links have between them."""
        one_link_of_each_cable, _ = distinct_rows(self.cable[rows])
        one_end_of_each_cage, _ = distinct_rows(self.cage[:, rows].ravel())
        pieces = Counter(self.cable_part[rows][one_link_of_each_cable].tolist())
        pieces.update(self.transceiver[:, rows].ravel()[one_end_of_each_cage].tolist())
        del pieces[NO_PART]
        return pieces


def _installed_parts(network: Network, register: _PartRegister) -> _InstalledParts:
    """Find the SKU of every cable and transceiver, as the bill of materials tells them apart."""
    fabric = network.fabric
    cables = network.cables
    vendor_names, vendor = np.unique(_vendors(fabric), return_inverse=True)
    vendors: list[str] = vendor_names.tolist()

    first_links, cable_of_link = distinct_rows(cables.cable)
    a_vendor = vendor[fabric.links.a]
    b_vendor = vendor[fabric.links.b]
    columns = (cables.part, cables.length_m, a_vendor, b_vendor)
    examples, kind_of_cable = distinct_rows(*(column[first_links] for column in columns))
    cable_by_kind = []
    for link in first_links[examples]:
        host_vendors = {vendors[a_vendor[link]], vendors[b_vendor[link]]}
        part_id = cables.cable_parts[cables.part[link]].id
        cable_by_kind.append(register.cable(part_id, float(cables.length_m[link]), host_vendors))

    end_vendor = vendor[fabric.end_device]
    end_transceiver = cables.end_transceiver
    examples, kind_of_end = distinct_rows(end_transceiver, end_vendor)
    transceiver_by_kind = []
    for end in examples:
        part = cables.transceiver(end_transceiver[end])
        transceiver_by_kind.append(register.transceiver(part.id, vendors[end_vendor[end]]) if part else NO_PART)
    return _InstalledParts(
        cable=cables.cable,
        cable_part=np.array(cable_by_kind, np.int64)[kind_of_cable][cable_of_link],
        cage=_cages(fabric),
        transceiver=np.array(transceiver_by_kind, np.int64)[kind_of_end].reshape(2, -1),
    )


def _vendors(fabric: Fabric) -> list[str]:
    return [host_vendor(device) for device in fabric.devices]


def _cages(fabric: Fabric) -> Ints:
    """Number the cages of the link ends, in a row for each side."""
    return fabric.cages.of_end.reshape(2, -1)


def _unchanged_devices(old: Fabric, old_floor: Floor, fabric: Fabric, floor: Floor) -> Bools:
    """Mark the devices that have the model, the NIC's vendor and the place that they had."""
    is_unchanged = np.zeros(len(fabric.devices), bool)
    for index, old_index in enumerate(standing_devices(old, fabric).tolist()):
        if old_index == NEW:
            continue
        device = fabric.devices[index]
        before = old.devices[old_index]
        is_alike = device.model.id == before.model.id and host_vendor(device) == host_vendor(before)
        is_unchanged[index] = is_alike and _place(floor, device.name) == _place(old_floor, before.name)
    return is_unchanged


def _place(floor: Floor, device: str) -> tuple[str, int]:
    rack, rack_unit = floor.places[device]
    return floor.racks[rack].name, rack_unit


def _standing_media(
    old: Network, installed: _InstalledParts, fabric: Fabric, is_unchanged: Bools, parts: Sequence[OwnedPart]
) -> StandingMedia:
    row = standing_links(old.fabric, fabric)
    stands = row != NEW
    cage = _cages(fabric)
    device = fabric.end_device.reshape(2, -1)
    old_device = old.fabric.end_device.reshape(2, -1)[:, row]

    # A plug that is coded for one vendor is of no use in another's cage.
    keeps_vendor = np.array(_vendors(fabric))[device] == np.array(_vendors(old.fabric))[old_device]
    transceiver = np.where(stands & keeps_vendor, installed.transceiver[:, row], NO_PART)
    transceiver = greatest(cage.ravel(), transceiver.ravel(), cage.size, initial=NO_PART)[cage]
    cable = np.where(stands, installed.cable[row], NO_PART)
    is_coded = np.array([has_coded_plugs(owned.part) for owned in parts])[installed.cable_part[row]]
    is_miscoded = np.isin(cable, cable[is_coded & ~keeps_vendor.all(axis=0)])

    is_as_before = stands & (is_unchanged[device] & _keeps_mode(old.fabric, fabric, row)).all(axis=0)
    cage_set = components(*cage)
    return StandingMedia(
        parts=parts,
        baseline_row=row,
        is_settled=~np.isin(cage_set, cage_set[~is_as_before]),
        cable=cable,
        cable_part=np.where(stands & ~is_miscoded, installed.cable_part[row], NO_PART),
        a_transceiver=transceiver[0],
        b_transceiver=transceiver[1],
    )


def _keeps_mode(old: Fabric, fabric: Fabric, row: Ints) -> Bools:
    """Tell, for each side of each link, whether its cage runs as it does in this row of the baseline."""
    number_by_mode = {port.mode: number for number, port in enumerate((*old.ports, *fabric.ports))}
    old_mode = np.array([number_by_mode[port.mode] for port in old.ports])[old.end_port].reshape(2, -1)
    mode = np.array([number_by_mode[port.mode] for port in fabric.ports])[fabric.end_port].reshape(2, -1)
    return np.asarray(mode == old_mode[:, row])
