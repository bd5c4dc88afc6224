"""The bundle's tables of devices, links, cables, racks and parts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.configs import refusals
from fabricdesign.configs.texts import address_texts
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Fabric, Floor, Ints, Network, ip_text
from fabricdesign.output.csv_text import Columns, Texts, csv_text, from_rows, numerals, pick


def file_name(network: Network, table: str) -> str:
    return f"{table}.csv" if network.name == NetworkName.GPU else f"{network.name}-{table}.csv"


def faceplate_cages(fabric: Fabric) -> Ints:
    """For each link end."""
    offset = np.array([device.faceplate_number(0) for device in fabric.devices], np.int64)
    return fabric.port_cage[fabric.end_port] + offset[fabric.end_device]


def _by_end(fabric: Fabric, **columns: Texts) -> Columns:
    """Device, port and these other columns, which have a row for each link end."""
    ports = pick([port.name for port in fabric.ports], fabric.end_port)
    named = {"device": pick(fabric.names, fabric.end_device), "port": ports} | columns
    return {
        f"{end}_{name}": column.reshape(2, -1)[side].tolist()
        for side, end in enumerate("ab")
        for name, column in named.items()
    }


def device_columns(design: Design, network: Network) -> Columns:
    fabric, floor, routing, refused = network.fabric, design.floor, network.routing, refusals(design, network)
    none = [0] * len(fabric.devices)
    asns, loopbacks = (routing.routers.asn.tolist(), routing.routers.loopback.tolist()) if routing else (none, none)
    tenants = design.spec.tenants
    rows = (
        (
            device.name,
            device.role,
            device.model.id,
            "" if device.name in refused else device.nos,
            floor.rack_of(device.name).name,
            asn or "",
            ip_text(loopback) if loopback else "",
            floor.places[device.name][1],
            device.pod + 1 or "",
            tenants[design.spec.tenant_by_server[device.position]].name
            if device.role == "server" and network.name == NetworkName.GPU
            else "",
        )
        for device, asn, loopback in zip(fabric.devices, asns, loopbacks, strict=True)
    )
    return from_rows("name role model nos rack asn loopback rack_unit pod tenant", rows)


def link_columns(network: Network) -> Columns:
    count, fec = len(network.fabric.links), network.fec()
    ips, mtu = np.full(2 * count, "", object), [""] * count
    if network.routing:
        links, mtu = network.routing.links, numerals(network.routing.links.a_mtu).tolist()
        addresses, lengths = np.concatenate([links.a_ip, links.b_ip]), np.tile(links.prefix_length, 2)
        for length in np.unique(lengths).tolist():
            ips[lengths == length] = address_texts(addresses[lengths == length], f"/{length}")
    speeds = numerals(network.fabric.links.speed_gbps).tolist()
    ends = _by_end(network.fabric, ip=ips)
    return ends | {"speed_gbps": speeds, "mtu": mtu, "a_fec": fec[:count], "b_fec": fec[count:]}


def headroom_csv(network: Network) -> str:
    """A row for each switch port."""
    fabric, lossless, routing = network.fabric, network.lossless, network.routing
    assert lossless and routing
    ends = np.flatnonzero(fabric.tier[fabric.end_device] != SERVER)
    ends = ends[np.lexsort([column[ends] for column in (fabric.end_port, fabric.end_device)])]
    computed = fabric.model_amounts("spectrum_generation") > 0
    numbers: dict[str, NDArray[Any]] = {
        "speed_gbps": np.tile(fabric.links.speed_gbps, 2),
        "mtu": np.concatenate([routing.links.a_mtu, routing.links.b_mtu]),
        "length_m": np.tile(network.cables.length_m, 2),
        "xoff_bytes": lossless.headroom.xoff_bytes.T.ravel(),
        "xon_bytes": lossless.headroom.xon_bytes.T.ravel(),
        "headroom_bytes": lossless.headroom.size_bytes.T.ravel(),
    }
    columns = {
        "device": pick(fabric.names, fabric.end_device[ends]),
        "port": pick([port.name for port in fabric.ports], fabric.end_port[ends]),
        **{name: numerals(column[ends]) for name, column in numbers.items()},
        "basis": pick(["estimate", "computed"], computed[fabric.end_device[ends]].astype(np.int64)),
    }
    return csv_text({name: column.tolist() for name, column in columns.items()})


def cable_columns(network: Network, floor: Floor) -> Columns:
    fabric, cables = network.fabric, network.cables
    module_ids = [*(module.id for module in cables.transceivers), ""]  # -1 picks the last.
    return {
        "cable": network.cable_labels().tolist(),
        "cable_part": pick([part.id for part in cables.cable_parts], cables.part).tolist(),
        "route_m": numerals(cables.route_m).tolist(),
        "length_m": numerals(cables.length_m).tolist(),
    } | _by_end(
        fabric,
        cage=numerals(faceplate_cages(fabric)),
        cage_port=numerals(fabric.port_slot[fabric.end_port] + 1),
        module=pick(module_ids, np.concatenate([cables.a_transceiver, cables.b_transceiver])),
        rack=pick([floor.rack_of(name).name for name in fabric.names], fabric.end_device),
    )


def rack_columns(design: Design) -> Columns:
    floor = design.floor
    heights = {d.name: d.model.rack_units for network in design.networks.values() for d in network.fabric.devices}
    held: list[list[tuple[int, int, str]]] = [[] for _ in floor.racks]
    for name, height in heights.items():
        index, unit = floor.places[name]
        held[index].append((unit, unit + height - 1, name))
    racks = zip(floor.racks, held, design.rack_power_w().tolist(), strict=True)
    rows = (
        (
            *(rack.name, rack.hall + 1, rack.row + 1, rack.column + 1, rack.kind),
            *(sum(high - low + 1 for low, high, _ in devices), rack.units),
            *(f"{round(power_w / 1000, 3):.10g}", f"{rack.power_kw:.10g}"),
            " | ".join(f"U{low}{f'-{high}' * (high > low)} {name}" for low, high, name in sorted(devices)),
        )
        for rack, devices, power_w in sorted(racks, key=lambda row: (row[0].row, row[0].column))
    )
    return from_rows("rack hall row position kind units_used units kw limit_kw contents", rows)


def bom_columns(design: Design) -> Columns:
    header = "network part length_m description quantity spares unit_price currency price_basis kind part_number note"
    rows = (
        (
            *(line.network, line.part, f"{line.length_m:g}" if line.length_m else "", line.description),
            *(line.quantity, line.spares, f"{line.unit_price:.2f}", design.spec.prices.currency, line.price_basis),
            *(line.kind, line.part_number, line.note),
        )
        for line in design.bom
    )
    return from_rows(header, rows)


def devices_csv(design: Design, network: Network) -> str:
    return csv_text(device_columns(design, network))


def links_csv(network: Network) -> str:
    return csv_text(link_columns(network))


def cables_csv(network: Network, floor: Floor) -> str:
    return csv_text(cable_columns(network, floor))


def racks_csv(design: Design) -> str:
    return csv_text(rack_columns(design))


def bom_csv(design: Design) -> str:
    return csv_text(bom_columns(design))
