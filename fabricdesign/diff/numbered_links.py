"""Two designs' link tables, with numbers for their ports, parts and places that can be compared between the two."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import numpy as np

from fabricdesign.diff.devices import installed_devices
from fabricdesign.model import Design, Floats, Ints, Network
from fabricdesign.model.columns import ColumnTable, distinct_rows
from fabricdesign.model.link_table import LinkTable, both_ends, link_table
from fabricdesign.model.ordering.box_numbers import cable_box_numbers, transceiver_box_numbers
from fabricdesign.model.ordering.part_numbers import host_vendor, plug_coding
from fabricdesign.model.texts import Texts, pick
from fabricdesign.records import dataclass

_MOST_CAGES = 2**16
_SHARES_PER_CAGE = 1680
"""Every number of ports into which a cage can be split divides this."""


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberedLinks(ColumnTable):
    """More columns for a design's link table. In those named `_id`, equal numbers mean equal things in both designs.

    What belongs to a link's end has two columns, as in the table.
    """

    table: LinkTable
    tiers: Texts
    """The roles of each link's ends, as in `leaf-spine`."""
    cable: Ints
    """Each link's cable, counted from 0 through this design."""
    cable_part: Texts
    cable_box_number: Texts
    length_m: Floats
    cable_sku_id: Ints
    """Cables of one SKU can replace each other."""

    end_id: Ints
    """Each end's place on its device's faceplate. A port's name changes with the OS, while the plug stays put."""
    cage_id: Ints
    transceiver_part: Texts
    """The transceiver to put in at each end, or nothing where there is none or it is built in."""
    transceiver_box_number: Texts
    transceiver_sku_id: Ints
    """Transceivers of one SKU can replace each other. It is -1 where there is none to put in."""
    hardware_id: Ints
    """The hardware of each end's device."""
    location_id: Ints
    """Where each end's device stands."""
    rack: Texts
    rack_unit: Ints

    def __len__(self) -> int:
        return len(self.table)


def numbered_links(old: Design, new: Design) -> tuple[NumberedLinks, NumberedLinks]:
    """Number the links of both designs alike."""
    numbering = _IdNumbering()
    return _numbered(old, numbering), _numbered(new, numbering)


def matching_rows(old: Ints, new: Ints) -> tuple[Ints, Ints]:
    """Find the values that both columns have, and return their rows in each. Neither column may repeat a value."""
    _, old_rows, new_rows = np.intersect1d(old, new, assume_unique=True, return_indices=True)
    return old_rows, new_rows


class _IdNumbering:
    """Gives each thing a number when it is first seen, and the same number ever after. None is always -1."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, int] = {}

    def ids(self, things: Iterable[Hashable]) -> Ints:
        known = self._ids
        return np.array([-1 if thing is None else known.setdefault(thing, len(known)) for thing in things], np.int64)


def _numbered(design: Design, numbering: _IdNumbering) -> NumberedLinks:
    table = link_table(design)
    networks = table.networks
    installed = installed_devices(design)
    devices = [installed[device.name] for device in table.devices]

    # An end's id is made of its device, its cage, and how far into the cage its port begins.
    device_id = np.concatenate([_device_ids(network, numbering) for network in networks])
    cage_id = device_id * _MOST_CAGES + table.cage
    first_share = np.array([_SHARES_PER_CAGE * port.slot // port.mode.ports for port in table.ports], np.int64)
    return NumberedLinks(
        table=table,
        tiers=np.concatenate([_tiers(network) for network in networks]),
        cable=_cable_numbers(table),
        cable_part=np.concatenate([_cable_parts(network) for network in networks]),
        cable_box_number=np.concatenate([cable_box_numbers(network).texts() for network in networks]),
        length_m=np.concatenate([network.cables.length_m for network in networks]),
        cable_sku_id=np.concatenate([_cable_sku_ids(network, numbering) for network in networks]),
        end_id=cage_id * _SHARES_PER_CAGE + first_share[table.port],
        cage_id=cage_id,
        transceiver_part=np.concatenate([_transceiver_parts(network) for network in networks]),
        transceiver_box_number=np.concatenate(
            [transceiver_box_numbers(each).texts().reshape(2, -1).T for each in networks]
        ),
        transceiver_sku_id=np.concatenate([_transceiver_sku_ids(network, numbering) for network in networks]),
        hardware_id=numbering.ids(device.hardware for device in devices)[table.device],
        location_id=numbering.ids((device.rack_location, device.unit) for device in devices)[table.device],
        rack=pick([device.rack for device in devices], table.device),
        rack_unit=np.array([device.unit for device in devices], np.int64)[table.device],
    )


def _end_devices(network: Network) -> Ints:
    return both_ends(network.fabric.links.a, network.fabric.links.b)


def _end_transceivers(network: Network) -> Ints:
    return both_ends(network.cables.a_transceiver, network.cables.b_transceiver)


def _device_ids(network: Network, numbering: _IdNumbering) -> Ints:
    """Number each end's device. It has another number in each network, where its cages are counted from 1 again."""
    return numbering.ids((network.name, name) for name in network.fabric.names)[_end_devices(network)]


def _tiers(network: Network) -> Texts:
    roles = np.array([device.role for device in network.fabric.devices], object)
    links = network.fabric.links
    return np.asarray(roles[links.a] + "-" + roles[links.b])


def _cable_numbers(table: LinkTable) -> Ints:
    number_in_network = np.concatenate([network.cables.cable for network in table.networks])
    _, cable = distinct_rows(table.network, number_in_network)
    return cable


def _cable_parts(network: Network) -> Texts:
    return pick([part.id for part in network.cables.cable_parts], network.cables.part)


def _transceiver_parts(network: Network) -> Texts:
    parts = ["" if part.built_in else part.id for part in network.cables.transceivers]
    # An end without a transceiver has the index -1, and so picks the empty text at the list's end.
    return pick([*parts, ""], _end_transceivers(network))


def _host_vendors(network: Network) -> list[str]:
    """Name the vendor that plugs must be coded for, for each device."""
    return [host_vendor(device) for device in network.fabric.devices]


def _cable_sku_ids(network: Network, numbering: _IdNumbering) -> Ints:
    """Tell the links' cables apart as the bill of materials does: by part, length, and coding."""
    cables = network.cables
    vendors = _host_vendors(network)
    end_devices = _end_devices(network)

    # The SKU is worked out once for all cables that have the same part, length and vendors at their first link.
    first_links, cable_of_link = distinct_rows(cables.cable)
    a_vendor, b_vendor = numbering.ids(vendors)[end_devices[first_links]].T
    samples, sample_of_cable = distinct_rows(cables.part[first_links], cables.length_m[first_links], a_vendor, b_vendor)
    skus = []
    for link in first_links[samples].tolist():
        part = cables.cable_parts[cables.part[link]]
        length_m = float(cables.length_m[link])
        skus.append((part.id, length_m, plug_coding(part, {vendors[device] for device in end_devices[link]})))
    return numbering.ids(skus)[sample_of_cable][cable_of_link]


def _transceiver_sku_ids(network: Network, numbering: _IdNumbering) -> Ints:
    """Tell the ends' transceivers apart as the bill of materials does: by part and coding."""
    vendors = _host_vendors(network)
    end_device = _end_devices(network).ravel()
    end_transceiver = _end_transceivers(network).ravel()

    # The SKU is worked out once for all ends that have the same transceiver and vendor.
    samples, sample_of_end = distinct_rows(end_transceiver, numbering.ids(vendors)[end_device])
    skus: list[tuple[str, str] | None] = []
    for end in samples.tolist():
        part = network.cables.transceiver(int(end_transceiver[end]))
        if part is None or part.built_in:
            skus.append(None)
        else:
            skus.append((part.id, plug_coding(part, {vendors[end_device[end]]})))
    return numbering.ids(skus)[sample_of_end].reshape(-1, 2)
