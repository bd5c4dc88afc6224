"""The bundle's tables of devices, links, cables, headroom, racks and parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog.derived import trunk_id
from fabricdesign.compiler.stored.folder import table_name
from fabricdesign.configs import refusals
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Fabric, Floor, Ints, Network, ip_text
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_indexes
from fabricdesign.model.panels import OVERHEAD
from fabricdesign.model.rack_cables import rack_cables
from fabricdesign.model.texts import address_texts
from fabricdesign.output.csv_pieces import CodedColumns, coded_csv_text
from fabricdesign.output.csv_text import Columns, csv_text, from_records


class _RackedDevice(NamedTuple):
    lowest_unit: int
    highest_unit: int
    name: str

    def __str__(self) -> str:
        if self.highest_unit > self.lowest_unit:
            return f"U{self.lowest_unit}-{self.highest_unit} {self.name}"
        return f"U{self.lowest_unit} {self.name}"


def file_name(network: Network, table: str) -> str:
    return table_name(network.name, table)


def faceplate_cages(fabric: Fabric) -> Ints:
    """Give each link end the number that its cage has on the device's faceplate."""
    return fabric.faceplate_numbers(fabric.end_device, fabric.port_cage[fabric.end_port])


def _end_columns(fabric: Fabric, **other_columns: CodedTexts) -> dict[str, CodedTexts]:
    """Make the `a_` and `b_` columns of a table of links: device, port, and these others with a row for each end."""
    by_link_end = {
        "device": CodedTexts.picked(fabric.names, fabric.end_device),
        "port": CodedTexts.picked([port.name for port in fabric.ports], fabric.end_port),
        **other_columns,
    }
    links = len(fabric.links)
    a_columns = {f"a_{name}": column[:links] for name, column in by_link_end.items()}
    b_columns = {f"b_{name}": column[links:] for name, column in by_link_end.items()}
    return a_columns | b_columns


def device_columns(design: Design, network: Network) -> Columns:
    return from_records(_device_records(design, network))


def _device_records(design: Design, network: Network) -> Iterator[dict[str, object]]:
    devices = network.fabric.devices
    without_config = refusals(design, network)
    if network.routing:
        asns = network.routing.routers.asn.tolist()
        loopbacks = network.routing.routers.loopback.tolist()
    else:
        asns = loopbacks = [0] * len(devices)
    for device, asn, loopback in zip(devices, asns, loopbacks, strict=True):
        tenant = ""
        if device.role == "server" and network.name == NetworkName.GPU:
            tenant = design.spec.tenants[design.spec.tenant_by_server[device.position]].name
        rack_index, rack_unit = design.floor.places[device.name]
        yield {
            "name": device.name,
            "role": device.role,
            "model": device.model.id,
            "nos": "" if device.name in without_config else device.nos,
            "rack": design.floor.racks[rack_index].name,
            "asn": asn or "",
            "loopback": ip_text(loopback) if loopback else "",
            "rack_unit": rack_unit,
            "pod": device.pod + 1 if device.pod >= 0 else "",
            "tenant": tenant,
        }


def _link_addresses(addresses: Ints, prefix_lengths: Ints) -> CodedTexts:
    """Write each link's address at one end with its prefix length. It is empty on an unnumbered link."""
    usual_length = int(np.bincount(prefix_lengths, minlength=1).argmax())
    texts = address_texts(addresses, f"/{usual_length}")
    for prefix_length in distinct_indexes(prefix_lengths[prefix_lengths != usual_length]).tolist():
        rows = prefix_lengths == prefix_length
        texts[rows] = address_texts(addresses[rows], f"/{prefix_length}")
    return CodedTexts.each_once(texts)


def link_columns(network: Network) -> CodedColumns:
    fabric = network.fabric
    links = len(fabric.links)
    empty = CodedTexts.picked([""], np.zeros(2 * links, np.int64))
    columns = _end_columns(fabric, ip=empty) | {
        "speed_gbps": CodedTexts.numerals(fabric.links.speed_gbps),
        "mtu": empty[:links],
        "a_fec": CodedTexts.of(network.cables.fec[:, 0]),
        "b_fec": CodedTexts.of(network.cables.fec[:, 1]),
    }
    if network.routing:
        addresses = network.routing.links
        columns["a_ip"] = _link_addresses(addresses.a_ip, addresses.prefix_length)
        columns["b_ip"] = _link_addresses(addresses.b_ip, addresses.prefix_length)
        columns["mtu"] = CodedTexts.numerals(addresses.a_mtu)
    return columns


def cable_columns(network: Network, floor: Floor) -> CodedColumns:
    fabric = network.fabric
    cables = network.cables
    # A cable with its own plug has -1 for its transceiver, which picks the empty text at the end.
    transceiver_ids = [*(transceiver.id for transceiver in cables.transceivers), ""]
    columns = {
        "cable": CodedTexts.each_once(network.cable_labels()),
        "cable_part": CodedTexts.picked([part.id for part in cables.cable_parts], cables.part),
        "route_m": CodedTexts.numerals(cables.route_m),
        "length_m": CodedTexts.numerals(cables.length_m),
    } | _end_columns(
        fabric,
        cage=CodedTexts.numerals(faceplate_cages(fabric)),
        cage_port=CodedTexts.numerals(fabric.port_slot + 1)[fabric.end_port],
        module=CodedTexts.picked(transceiver_ids, cables.end_transceiver),
        rack=CodedTexts.picked([floor.rack_of(name).name for name in fabric.names], fabric.end_device),
    )
    if cables.panel is None or cables.panel_port is None:
        return columns
    panel_names = [*(panel.name for panel in cables.panels), ""]  # `NO_PANEL` picks the last.
    for end, panel, port in zip("ab", cables.panel.T, cables.panel_port.T, strict=True):
        columns[f"{end}_panel"] = CodedTexts.picked(panel_names, panel)
        columns[f"{end}_panel_port"] = CodedTexts.numerals(port).only_where(port > 0)
    return columns


def panel_columns(design: Design) -> Columns:
    used_ports = design.used_panel_ports()
    return from_records(
        {
            "panel": panel.name,
            "rack": panel.rack,
            "rack_unit": panel.rack_unit or OVERHEAD,
            "use": panel.kind.use,
            "fiber": panel.kind.fiber,
            "connector": panel.kind.connector,
            "ports": panel.ports,
            "ports_used": len(used_ports[panel.name]),
        }
        for panel in design.panels
    )


def trunk_columns(design: Design) -> Columns:
    return from_records(_trunk_records(design))


def _trunk_records(design: Design) -> Iterator[dict[str, object]]:
    """Give a record for each trunk. Links fill the trunks of a route in order."""
    for run in design.trunks:
        route = run.route
        legs_left = run.legs_used
        for legs in run.legs:
            yield {
                "network": route.network,
                "a_rack": route.a_rack,
                "b_rack": route.b_rack,
                "part": trunk_id(route.position, legs),
                "length_m": f"{route.length_m:g}",
                "legs": legs,
                "legs_used": min(legs, legs_left),
            }
            legs_left -= legs


def rack_columns(design: Design) -> Columns:
    return from_records(_rack_records(design))


def _rack_records(design: Design) -> Iterator[dict[str, object]]:
    racks = design.floor.racks
    contents = _rack_contents(design)
    power_w = design.rack_power_w().tolist()
    counts = rack_cables(design)
    for index in sorted(range(len(racks)), key=lambda index: (racks[index].row, racks[index].column)):
        rack = racks[index]
        yield {
            "rack": rack.name,
            "hall": rack.hall + 1,
            "row": rack.row + 1,
            "position": rack.column + 1,
            "kind": rack.kind,
            "units_used": sum(device.highest_unit - device.lowest_unit + 1 for device in contents[index]),
            "units": rack.units,
            "kw": f"{round(power_w[index] / 1000, 3):.10g}",
            "limit_kw": f"{rack.power_kw:.10g}",
            "contents": " | ".join(map(str, sorted(contents[index]))),
            "cables": int(counts.cables[index]),
            "dacs": int(counts.dacs[index]),
        }


def _rack_contents(design: Design) -> list[list[_RackedDevice]]:
    """List the devices and patch panels in each rack. A server is in several networks, and counts once."""
    devices = {device.name: device for network in design.networks.values() for device in network.fabric.devices}
    contents: list[list[_RackedDevice]] = [[] for _ in design.floor.racks]
    for name, device in devices.items():
        rack_index, lowest_unit = design.floor.places[name]
        highest_unit = lowest_unit + device.model.rack_units - 1
        contents[rack_index].append(_RackedDevice(lowest_unit, highest_unit, name))
    index_by_rack = {rack.name: index for index, rack in enumerate(design.floor.racks)}
    for panel in design.panels:
        if panel.rack_unit:
            contents[index_by_rack[panel.rack]].append(_RackedDevice(panel.rack_unit, panel.rack_unit, panel.name))
    return contents


def bom_columns(design: Design) -> Columns:
    return from_records(
        {
            "network": line.network,
            "part": line.part,
            "length_m": f"{line.length_m:g}" if line.length_m else "",
            "description": line.description,
            "quantity": line.quantity,
            "spares": line.spares,
            "unit_price": f"{line.unit_price:.2f}",
            "currency": design.spec.prices.currency,
            "price_basis": line.price_basis,
            "kind": line.kind,
            "part_number": line.part_number,
            "note": line.note,
        }
        for line in design.bom
    )


def headroom_csv(network: Network) -> str:
    """Write the PFC headroom of a lossless network, with a row for each switch port."""
    assert network.lossless and network.routing
    fabric = network.fabric
    headroom = network.lossless.headroom
    addresses = network.routing.links
    ends = np.flatnonzero(fabric.tier[fabric.end_device] != SERVER)
    ends = fabric.in_faceplate_order(ends)
    devices = fabric.end_device[ends]
    links = ends % len(fabric.links)
    # Only Spectrum's formula is published; for other chips the same one serves as an estimate.
    is_computed = fabric.model_amounts("spectrum_generation") > 0
    columns = {
        "device": CodedTexts.picked(fabric.names, devices),
        "port": CodedTexts.picked([port.name for port in fabric.ports], fabric.end_port[ends]),
        "speed_gbps": CodedTexts.numerals(fabric.links.speed_gbps)[links],
        "mtu": CodedTexts.numerals(np.concatenate([addresses.a_mtu, addresses.b_mtu])[ends]),
        "length_m": CodedTexts.numerals(network.cables.length_m)[links],
        "xoff_bytes": CodedTexts.numerals(headroom.xoff_bytes.T.ravel()[ends]),
        "xon_bytes": CodedTexts.numerals(headroom.xon_bytes.T.ravel()[ends]),
        "headroom_bytes": CodedTexts.numerals(headroom.size_bytes.T.ravel()[ends]),
        "basis": CodedTexts.picked(["estimate", "computed"], is_computed[devices].astype(np.int64)),
    }
    return coded_csv_text(columns)


def devices_csv(design: Design, network: Network) -> str:
    return csv_text(device_columns(design, network))


def links_csv(network: Network) -> str:
    return coded_csv_text(link_columns(network))


def cables_csv(network: Network, floor: Floor) -> str:
    return coded_csv_text(cable_columns(network, floor))


def racks_csv(design: Design) -> str:
    return csv_text(rack_columns(design))


def panels_csv(design: Design) -> str:
    return csv_text(panel_columns(design))


def trunks_csv(design: Design) -> str:
    return csv_text(trunk_columns(design))


def bom_csv(design: Design) -> str:
    return csv_text(bom_columns(design))
