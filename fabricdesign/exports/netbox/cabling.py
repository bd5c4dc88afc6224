"""An interface for each link end, and a cable for each link.

NetBox's channels want one cable on a cage, but the two ports of a twin-port cage often lead to different cages that
have two ports themselves. So the links of one cable are separate, and share its label.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable
from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportItems, Refusal
from fabricdesign.exports.netbox.addresses import virtual_interfaces
from fabricdesign.exports.netbox.batches import batches, boolean_text
from fabricdesign.exports.netbox.type_names import UNKNOWN_INTERFACE_TYPE, cable_type, interface_type
from fabricdesign.model import SERVER, Device, Ints, Network, Port
from fabricdesign.model.columns import distinct_indexes, distinct_rows
from fabricdesign.model.link_table import both_ends
from fabricdesign.model.ordering.box_numbers import cable_box_numbers, transceiver_box_numbers
from fabricdesign.model.texts import Texts, pick
from fabricdesign.output.csv_text import escaped_cell

_LONGEST_LABEL = 100
_KBPS_PER_GBPS = 1_000_000
_INTERFACES_HEADER = "device,name,type,speed,mtu,mgmt_only,label,description"
_VIRTUAL_INTERFACE_SETTINGS = ",virtual,,,false,,\n"
_CABLES_HEADER = (
    "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name,"
    "label,status,type,length,length_unit,description,comments"
)


class _InterfaceSettings(NamedTuple):
    """What follows the port's name in the lines of one network's interfaces."""

    texts: Texts
    """The rest of the line, for each link's two ends."""
    untyped_ports: list[str]
    """Descriptions of the ports for which NetBox has no type."""


def interface_files(cluster: Cluster) -> ExportItems:
    """Write file 09: the physical interfaces device by device, and then the virtual ones."""
    links = cluster.links
    texts_by_network = []
    untyped_ports = []
    for index, network in enumerate(cluster.networks):
        settings = _interface_settings(network, links.mtu[links.network == index])
        texts_by_network.append(settings.texts)
        untyped_ports += settings.untyped_ports
    for ports in dict.fromkeys(untyped_ports):
        yield Refusal(ports, f"have the type '{UNKNOWN_INTERFACE_TYPE}': NetBox has none for them")

    by_device = np.argsort(links.device.ravel(), kind="stable")
    virtual = list(virtual_interfaces(cluster))

    def column(by_end: Texts, of_virtual: list[str]) -> Texts:
        return np.concatenate([by_end.take(by_device), np.array(of_virtual, object)])

    devices = column(links.device_name, [interface.node.name for interface in virtual])
    names = column(links.port_name, [interface.name for interface in virtual])
    rest_of_line = column(np.concatenate(texts_by_network), [_VIRTUAL_INTERFACE_SETTINGS] * len(virtual))
    yield from batches("09-interfaces", _INTERFACES_HEADER, devices, ",", names, rest_of_line)


def _interface_settings(network: Network, mtus: Ints) -> _InterfaceSettings:
    """Write the settings once for all ends that have the same model, port, transceiver and MTU."""
    fabric = network.fabric
    end_device = both_ends(fabric.links.a, fabric.links.b).ravel()
    end_port = both_ends(fabric.links.a_port, fabric.links.b_port).ravel()
    end_transceiver = both_ends(network.cables.a_transceiver, network.cables.b_transceiver).ravel()
    end_mtu = mtus.ravel()
    samples, sample_of_end = distinct_rows(fabric.model_number[end_device], end_port, end_transceiver, end_mtu)
    texts = []
    untyped_ports = []
    for end in samples.tolist():
        device = fabric.devices[end_device[end]]
        port = fabric.ports[end_port[end]]
        transceiver = network.cables.transceiver(end_transceiver[end])
        type_name = interface_type(port.mode, fabric.protocol)
        if type_name == UNKNOWN_INTERFACE_TYPE:
            untyped_ports.append(f"{port.mode} {port.mode.cage.shell} ports of {device.model.id}")
        speed_kbps = port.mode.gbps * _KBPS_PER_GBPS
        mtu = end_mtu[end] or ""
        is_management_port = network.name == NetworkName.MANAGEMENT and device.tier == SERVER
        label = "" if is_management_port else _faceplate_label(device, port)
        description = transceiver.id if transceiver else ""
        texts.append(f",{type_name},{speed_kbps},{mtu},{boolean_text(is_management_port)},{label},{description}\n")
    return _InterfaceSettings(pick(texts, sample_of_end).reshape(-1, 2), untyped_ports)


def _faceplate_label(device: Device, port: Port) -> str:
    cage = f"cage {device.faceplate_number(port.cage)}"
    if port.mode.ports > 1:
        return f"{cage} port {port.slot + 1}"
    return cage


def cable_files(cluster: Cluster) -> ExportItems:
    """Write file 10, with a cable for each link. It names no site, which NetBox takes only from 4.3.5."""
    links = cluster.links
    yield from _cable_type_refusals(cluster)
    is_too_long = np.fromiter(map(len, links.label), np.int64, len(links)) > _LONGEST_LABEL
    for label in dict.fromkeys(links.label[is_too_long]):
        yield Refusal(label, f"the cable has no label: NetBox takes {_LONGEST_LABEL} characters")
    labels = np.where(is_too_long, "", links.label)

    a_device, b_device = links.device_name.T
    a_port, b_port = links.port_name.T
    a_side = (a_device, ",dcim.interface,", a_port)
    b_side = (",", b_device, ",dcim.interface,", b_port)
    settings = np.concatenate([_cable_settings(network) for network in cluster.networks])
    yield from batches("10-cables", _CABLES_HEADER, *a_side, *b_side, ",", labels, settings)


def _cable_type_refusals(cluster: Cluster) -> Iterator[Refusal]:
    """Name the cables in use for which NetBox has no type, or only a near one."""
    used_parts: dict[str, Cable] = {}
    for network in cluster.networks:
        for index in distinct_indexes(network.cables.part):
            part = network.cables.cable_parts[index]
            used_parts[part.id] = part
    for part in used_parts.values():
        if not cable_type(part):
            yield Refusal(part.id, "has no cable type: NetBox has none for it")
        elif isinstance(part, DirectAttachCable) and part.kind == "AEC":
            yield Refusal(part.id, f"has the type '{cable_type(part)}': NetBox has none for an AEC")


def _cable_settings(network: Network) -> Texts:
    """Write what follows the label in each link's line, once for each part, length and set of box numbers."""
    cables = network.cables
    links = len(cables.part)
    transceiver_numbers = transceiver_box_numbers(network)
    numbers = {
        "Cable": cable_box_numbers(network),
        "Transceiver A": transceiver_numbers[:links],
        "Transceiver B": transceiver_numbers[links:],
    }
    samples, sample_of_link = distinct_rows(cables.part, cables.length_m, *(each.index for each in numbers.values()))
    texts = []
    for link in samples.tolist():
        part = cables.cable_parts[cables.part[link]]
        length_m = np.round(cables.length_m[link], 2)
        comments = _box_number_comments({name: each.values[each.index[link]] for name, each in numbers.items()})
        texts.append(f",planned,{cable_type(part)},{length_m:.10g},m,{part.id},{comments}\n")
    return pick(texts, sample_of_link)


def _box_number_comments(number_by_name: dict[str, str]) -> str:
    """Name the numbers on the boxes of a link's cable and transceivers. An interface has no field for them."""
    return escaped_cell(". ".join(f"{name}: {number}" for name, number in number_by_name.items() if number))
