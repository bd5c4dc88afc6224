"""The number on the box of each cable and transceiver, link by link, for those who unpack and install them.

A number is empty where the part is ordered by its specification.
"""

from __future__ import annotations

import numpy as np

from fabricdesign.catalog import Cable, Catalog, PatchCable
from fabricdesign.catalog.part_numbers import PartIndex, copies_and_number
from fabricdesign.model import Ints, Network
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_indexes, distinct_rows
from fabricdesign.model.ordering.part_numbers import (
    accessory_ordering,
    cable_ordering,
    host_vendor,
    transceiver_ordering,
)


def cable_box_numbers(network: Network) -> CodedTexts:
    """Give the number of each link's cable. Of a set of patch cables, it is that of one."""
    cables = network.cables
    links = network.fabric.links
    vendors, vendor_of_device = _host_vendors(network)
    # As in the bill of materials, a cable's first link stands for all of them.
    first_links, cable_of_link = distinct_rows(cables.cable)
    a_vendor = vendor_of_device[links.a[first_links]]
    b_vendor = vendor_of_device[links.b[first_links]]
    samples, sample_of_cable = distinct_rows(cables.part[first_links], cables.length_m[first_links], a_vendor, b_vendor)
    numbers = []
    for cable in samples.tolist():
        link = first_links[cable]
        hosts = {vendors[a_vendor[cable]], vendors[b_vendor[cable]]}
        ordered_as = cable_ordering(cables.cable_parts[cables.part[link]], float(cables.length_m[link]), hosts)
        numbers.append(copies_and_number(ordered_as.part_number)[1])
    return CodedTexts.picked(numbers, sample_of_cable[cable_of_link])


def transceiver_box_numbers(network: Network) -> CodedTexts:
    """Give the number of the transceiver to put in at each link end, in the order of `Fabric.end_device`."""
    vendors, vendor_of_device = _host_vendors(network)
    transceiver = network.cables.end_transceiver
    vendor = vendor_of_device[network.fabric.end_device]
    samples, sample_of_end = distinct_rows(transceiver, vendor)
    numbers = []
    for end in samples.tolist():
        part = network.cables.transceiver(int(transceiver[end]))
        if part is None or part.built_in:
            numbers.append("")
        else:
            numbers.append(transceiver_ordering(part, vendors[vendor[end]]).part_number)
    return CodedTexts.picked(numbers, sample_of_end)


def patch_box_numbers(network: Network, catalog: Catalog) -> CodedTexts:
    """Give the number of the patch cables at the ends of each link's trunk, where it has one."""
    cables = network.cables
    numbers = [""] * len(cables.cable_parts)
    for part in distinct_indexes(cables.part).tolist():
        numbers[part] = _patch_cable_number(cables.cable_parts[part], catalog)
    return CodedTexts.picked(numbers, cables.part)


def _patch_cable_number(cable: Cable, catalog: Catalog) -> str:
    """Of a trunk's accessories, the patch cable is the one whose number is also that of a cable."""
    for accessory_id in cable.accessories:
        number = accessory_ordering(catalog.accessories[accessory_id]).part_number
        if number and any(isinstance(match.part, PatchCable) for match in PartIndex(catalog).by_number(number)):
            return number
    return ""


def _host_vendors(network: Network) -> tuple[list[str], Ints]:
    """List the hosts' vendors, and give each device's as an index into them."""
    vendors, vendor_of_device = np.unique([host_vendor(each) for each in network.fabric.devices], return_inverse=True)
    return vendors.tolist(), vendor_of_device
