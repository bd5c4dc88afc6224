"""An interface for each link end, and a cable for each link.

NetBox's channels want one cable on a cage, but the two ports of a twin cage often lead to different cages that are
twins themselves. So the links of one cable are separate, and share its label.
"""

from __future__ import annotations

import numpy as np

from fabricdesign.catalog import DirectAttachCable
from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, Output, Refusal
from fabricdesign.exports.netbox.addresses import virtual_addresses
from fabricdesign.exports.netbox.batches import batches
from fabricdesign.exports.netbox.kinds import UNKNOWN_PORT, cable_type, interface_type
from fabricdesign.model import SERVER, Network
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.texts import Texts, cells, pick

_LONGEST_LABEL = 100
_KBPS_PER_GBPS = 1_000_000


def _port_fields(network: Network, untyped: dict[str, None]) -> Texts:
    """The rest of the line after the port's name, for each link's two ends."""
    fabric, cables, routing = network.fabric, network.cables, network.routing
    module = np.concatenate([cables.a_transceiver, cables.b_transceiver])
    mtu = np.concatenate([routing.links.a_mtu, routing.links.b_mtu]) if routing else np.zeros_like(module)
    first, kind = distinct_rows(fabric.model_number[fabric.end_device], fabric.end_port, module, mtu)
    texts = []
    for end in first.tolist():
        device, port = fabric.devices[fabric.end_device[end]], fabric.ports[fabric.end_port[end]]
        slug, plugged = interface_type(port.mode, fabric.protocol), cables.transceiver(module[end])
        if slug == UNKNOWN_PORT:
            untyped[f"{port.mode} {port.mode.cage.shell} ports of {device.model.id}"] = None
        out_of_band = network.name == NetworkName.MANAGEMENT and device.tier == SERVER
        cage = f"cage {device.faceplate_number(port.cage)}" + f" port {port.slot + 1}" * (port.mode.ports > 1)
        fields = (slug, port.mode.gbps * _KBPS_PER_GBPS, mtu[end] or "", str(out_of_band).lower())
        texts.append(f",{','.join(map(str, fields))},{'' if out_of_band else cage},{plugged.id if plugged else ''}\n")
    return pick(texts, kind).reshape(2, -1).T


def interface_files(cluster: Cluster) -> Output:
    untyped: dict[str, None] = {}
    fields = np.concatenate([_port_fields(network, untyped) for network in cluster.networks])
    yield from (Refusal(ports, f"have the type '{UNKNOWN_PORT}': NetBox has none for them") for ports in untyped)
    virtual = [(own.node.name, own.interface, ",virtual,,,false,,\n") for own in virtual_addresses(cluster)]
    order = np.argsort(cluster.wires.node.ravel(), kind="stable")
    name, port, rest = (
        np.concatenate([column.ravel()[order], np.array([row[index] for row in virtual], object)])
        for index, column in enumerate((cluster.end_names, cluster.end_ports, fields))
    )
    header = "device,name,type,speed,mtu,mgmt_only,label,description"
    yield from batches("09-interfaces", header, cells(name, ",", port, rest))


def _cable_fields(network: Network) -> Texts:
    """The rest of the line after the label, for each link."""
    cables = network.cables
    first, kind = distinct_rows(cables.part, cables.length_m)
    parts = [cables.cable_parts[part] for part in cables.part[first]]
    texts = [
        f",planned,{cable_type(part)},{length_m:.10g},m,{part.id}\n"
        for part, length_m in zip(parts, np.round(cables.length_m[first], 2), strict=True)
    ]
    return pick(texts, kind)


def cable_files(cluster: Cluster) -> Output:
    used = {
        n.cables.cable_parts[i].id: n.cables.cable_parts[i] for n in cluster.networks for i in np.unique(n.cables.part)
    }
    for part in used.values():
        if not cable_type(part):
            yield Refusal(part.id, "has no cable type: NetBox has none for it")
        elif isinstance(part, DirectAttachCable) and part.kind == "AEC":
            yield Refusal(part.id, f"has the type '{cable_type(part)}': NetBox has none for an AEC")
    labels = np.concatenate([network.cable_labels() for network in cluster.networks])
    too_long = np.fromiter(map(len, labels), np.int64, len(labels)) > _LONGEST_LABEL
    for label in dict.fromkeys(labels[too_long]):
        yield Refusal(label, f"the cable has no label: NetBox takes {_LONGEST_LABEL} characters")
    labels[too_long] = ""
    fields = np.concatenate([_cable_fields(network) for network in cluster.networks])
    (a, b), (a_port, b_port), site, kind = (
        cluster.end_names.T,
        cluster.end_ports.T,
        cluster.design.name,
        ",dcim.interface,",
    )
    sides = ",".join(f"side_{side}_{field}" for side in "ab" for field in ("site", "device", "type", "name"))
    table = cells(f"{site},", a, kind, a_port, f",{site},", b, kind, b_port, ",", labels, fields)
    yield from batches("10-cables", f"{sides},label,status,type,length,length_unit,description", table)
