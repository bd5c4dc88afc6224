"""One network's devices, ports, links and cables, which `network.js` reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Bools, Design, Device, Ints, Network, Port
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.texts import pick
from fabricdesign.report.html.explorer.media import link_media
from fabricdesign.report.html.explorer.packing import JsonObject, packed, packed_steps
from fabricdesign.report.html.topology import TopologyDrawing


def network_data(
    design: Design, network: Network, drawing: TopologyDrawing, is_link_failed: Bools, index_by_name: Mapping[str, int]
) -> JsonObject:
    """Describe a network. `index_by_name` finds a device or a patch panel among those of the whole cluster."""
    fabric = network.fabric
    links = fabric.links
    cables = network.cables
    sample_devices, model_of_device = distinct_rows(fabric.model_number)
    media, media_of_link = link_media(network, design.spec.catalog)
    first_links, cable_of_link = distinct_rows(cables.cable)
    first_of_cable = first_links[cable_of_link]
    device_of_node = np.array([index_by_name[name] for name in fabric.names])
    return {
        "name": drawing.name,
        "planes": network.sizing.spec.planes,
        # A management port stands apart from a host's numbered cages.
        "hosts_have_cages": network.name != NetworkName.MANAGEMENT,
        "devices": {
            "device": packed_steps(device_of_node),
            "tier": packed(fabric.tier),
            "plane": packed(fabric.plane),
            "pod": packed(fabric.pod),
            "model": packed(model_of_device),
            "box": packed(drawing.box_of_device),
        },
        "links": {
            "a": packed_steps(links.a),
            "a_port": packed_steps(links.a_port),
            "b": packed_steps(links.b),
            "b_port": packed_steps(links.b_port),
            "media": packed(media_of_link),
            "rows_after_first_of_cable": packed(np.arange(len(links)) - first_of_cable),
            "line": packed_steps(drawing.line_of_link),
            "is_failed": packed(is_link_failed.astype(np.int64)),
        },
        "faceplates": [_faceplate(fabric.devices[device]) for device in sample_devices.tolist()],
        "ports": _port_data(fabric.ports),
        "reserved_ports": list(_reserved_ports(design, network)),
        "media": media,
        "other_labels": _other_labels(network, first_links),
        "panels": _panel_data(network, device_of_node, index_by_name),
    }


def _faceplate(device: Device) -> JsonObject | None:
    """List a switch's cages in banks: its line cards, or its main cages and its uplink cages. A host has none."""
    model = device.model
    if device.tier == SERVER or not isinstance(model, Switch):
        return None
    banks: list[tuple[str, range]] = [(model.cage.form, range(1, model.cages + 1))]
    if cards := model.line_cards:
        banks = [
            (f"{model.cage.form}, slot {cards.place(first)[0]}", range(first, first + cards.cages))
            for first in range(1, model.cages + 1, cards.cages)
        ]
    if model.uplinks:
        banks.append((f"{model.uplinks.cage.form} uplinks", range(model.cages + 1, model.all_cages + 1)))
    return {
        "description": model.description,
        "has_twin": model.has_twin,
        "banks": [{"name": name, "numbers": [*map(model.faceplate_number, cages)]} for name, cages in banks],
    }


def _port_data(ports: tuple[Port, ...]) -> JsonObject:
    return {
        "name": [port.name for port in ports],
        "cage": [port.cage for port in ports],
        "slot": [port.slot for port in ports],
        "ports_in_cage": [port.mode.ports for port in ports],
        "cages_taken": [port.mode.cages_taken for port in ports],
    }


def _reserved_ports(design: Design, network: Network) -> Iterator[JsonObject]:
    """List the switch ports that are taken, though the table of links has nothing on them."""
    reserved = [(switch, port, "kept for the fabric manager") for switch, port in network.manager_ports]
    if network.name == NetworkName.MANAGEMENT and design.outside_links:
        for link in design.outside_links:
            purpose = "to the site's router" if link.far_asn else "to the provisioning server"
            reserved.append((link.switch, link.port, purpose))
    for switch, port, purpose in reserved:
        yield {"switch": switch, "purpose": purpose, "port": _port_data((port,))}


def _other_labels(network: Network, first_links: Ints) -> dict[int, str]:
    """Give, by its first link, the label of each cable that is not named for that link's port, as an old one may be."""
    if network.cables.label is None:
        return {}
    fabric = network.fabric
    labels = network.cable_labels()[first_links]
    devices = pick(fabric.names, fabric.links.a[first_links])
    ports = pick([port.name for port in fabric.ports], fabric.links.a_port[first_links])
    differs = labels != devices + "-" + ports
    return dict(zip(first_links[differs].tolist(), labels[differs].tolist(), strict=True))


def _panel_data(network: Network, device_of_node: Ints, index_by_name: Mapping[str, int]) -> JsonObject | None:
    """Give the patch panel and its port at each link end. The port is 0 where there is no panel."""
    cables = network.cables
    if cables.panel is None:
        return None
    # A panel that no link uses stands in no rack. `NO_PANEL` picks the last entry.
    device_of_panel = np.array([*(index_by_name.get(panel.name, 0) for panel in cables.panels), 0])
    # A panel stands near its device, so the offset between the two repeats from rack to rack.
    offset = device_of_panel[cables.end_panel] - device_of_node[network.fabric.end_device]
    port = cables.end_panel_port
    return {"offset_from_device": packed(np.where(port > 0, offset, 0)), "port": packed_steps(port)}
