"""The bundle's CSV files."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.configs import refusals
from fabricdesign.model import BomLine, Design, Floats, Floor, Ints, Network, ip_text
from fabricdesign.model.columns import distinct_rows


def _csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()


def _columns_csv(columns: dict[str, list[Any]]) -> str:
    return _csv(list(columns), zip(*columns.values(), strict=True))


def _pick(values: Sequence[object], index: Ints) -> list[Any]:
    return np.array(values, object)[index].tolist()  # type: ignore[no-any-return]


def _meters(values: Floats) -> list[str]:
    distinct, index = np.unique(values, return_inverse=True)
    return _pick([f"{value:g}" for value in distinct], index)


def _ends(network: Network) -> Iterator[tuple[str, Ints, Ints, dict[str, list[Any]]]]:
    fabric, links = network.fabric, network.fabric.links
    port_names = [port.name for port in fabric.ports]
    for end, device, port in (("a", links.a, links.a_port), ("b", links.b, links.b_port)):
        yield end, device, port, {f"{end}_device": _pick(fabric.names, device), f"{end}_port": _pick(port_names, port)}


def devices_csv(design: Design, network: Network) -> str:
    fabric, floor, routing, refused = network.fabric, design.floor, network.routing, refusals(network)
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
            if device.role == "server" and network.name == "gpu"
            else "",
        )
        for device, asn, loopback in zip(fabric.devices, asns, loopbacks, strict=True)
    )
    return _csv(("name", "role", "model", "nos", "rack", "asn", "loopback", "rack_unit", "pod", "tenant"), rows)


def links_csv(network: Network) -> str:
    count, fec = len(network.fabric.links), network.fec()
    a_ip = b_ip = mtu = [""] * count
    if network.routing:
        links = network.routing.links
        lengths, mtu = links.prefix_length.tolist(), links.a_mtu.tolist()
        a_ip, b_ip = (
            [f"{ip_text(ip)}/{n}" for ip, n in zip(ips.tolist(), lengths, strict=True)]
            for ips in (links.a_ip, links.b_ip)
        )
    columns: dict[str, list[Any]] = {}
    for (end, _, _, named), ips in zip(_ends(network), (a_ip, b_ip), strict=True):
        columns |= named | {f"{end}_ip": ips}
    speeds = network.fabric.links.speed_gbps.tolist()
    return _columns_csv(columns | {"speed_gbps": speeds, "mtu": mtu, "a_fec": fec[:count], "b_fec": fec[count:]})


def cables_csv(network: Network, floor: Floor) -> str:
    fabric, cables = network.fabric, network.cables
    racks = [floor.rack_of(name).name for name in fabric.names]
    cage_offset = np.array([d.model.first_cage - 1 if isinstance(d.model, Switch) else 0 for d in fabric.devices])
    module_ids = [*(module.id for module in cables.modules), ""]  # -1 picks the last.
    columns: dict[str, list[Any]] = {}
    for (end, device, port, named), module in zip(_ends(network), (cables.a_module, cables.b_module), strict=True):
        columns |= named | {
            f"{end}_cage": (fabric.port_cage[port] + cage_offset[device]).tolist(),
            f"{end}_cage_port": (fabric.port_slot[port] + 1).tolist(),
            f"{end}_module": _pick(module_ids, module),
            f"{end}_rack": _pick(racks, device),
        }
    # A cable is named for the lower end of its first link, so its label comes from position too.
    first, cable = distinct_rows(cables.cable)
    labels = [f"{columns['a_device'][row]}-{columns['a_port'][row]}" for row in first.tolist()]
    cable_columns = {
        "cable": _pick(labels, cable),
        "cable_part": _pick([part.id for part in cables.cable_parts], cables.part),
        "route_m": _meters(cables.route_m),
        "length_m": _meters(cables.length_m),
    }
    return _columns_csv(cable_columns | columns)


def bom_csv(lines: Iterable[BomLine]) -> str:
    header = "network part length_m description quantity spares unit_price price_basis kind part_number note"
    rows = (
        (
            *(line.network, line.part, f"{line.length_m:g}" if line.length_m else "", line.description),
            *(
                line.quantity,
                line.spares,
                f"{line.unit_price:.2f}",
                line.price_basis,
                line.kind,
                line.part_number,
                line.note,
            ),
        )
        for line in lines
    )
    return _csv(header.split(), rows)
