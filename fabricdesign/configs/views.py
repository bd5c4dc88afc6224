"""All that one switch must be told, in no vendor's terms. Templates only loop over this and print."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.model import SERVER, Network, Port, QosPolicy, Tenant, ip_text
from fabricdesign.model.columns import rows_by


class PortView(NamedTuple):
    name: str
    place: Port
    description: str
    address: str
    """With its prefix length."""
    mtu: int
    vrf: str
    """Empty for the underlay."""
    peer_address: str
    peer_asn: int
    """0 toward a server, which runs no BGP."""
    length_m: float
    xoff_bytes: int
    xon_bytes: int
    headroom_bytes: int


class SwitchView(NamedTuple):
    hostname: str
    role: str
    nos: str
    model: Switch
    asn: int
    loopback: str
    max_paths: int
    ports: list[PortView]
    peers: list[PortView]
    tenants: list[Tenant]
    """Those with a server on this switch."""
    summaries: tuple[str, ...]
    overlay_mtu: int
    qos: QosPolicy


def switch_views(network: Network, only: Collection[str] | None = None) -> Iterator[SwitchView]:
    fabric, routing, headroom = network.fabric, network.routing, network.lossless.headroom
    routers, count = routing.routers, len(fabric.links)
    own_ip, mtu = (
        np.concatenate([routing.links.a_ip, routing.links.b_ip]),
        np.concatenate([routing.links.a_mtu, routing.links.b_mtu]),
    )
    peer, peer_port, peer_ip = (np.roll(column, count) for column in (fabric.end_device, fabric.end_port, own_ip))
    buffers = [column.T.ravel() for column in (headroom.xoff_bytes, headroom.xon_bytes, headroom.size_bytes)]
    columns = [fabric.end_port, peer, peer_port, own_ip, mtu, routers.tenant[peer], peer_ip, routers.asn[peer]]
    columns += [np.tile(network.cables.length_m, 2), *buffers]
    vrfs = [*(tenant.vrf for tenant in routing.tenants), ""]  # A switch's tenant is -1.
    faceplate = np.lexsort((fabric.port_slot[fabric.end_port], fabric.port_cage[fabric.end_port]))

    for index, rows in enumerate(rows_by(fabric.end_device[faceplate], len(fabric.devices))):
        device, ends = fabric.devices[index], faceplate[rows]
        if device.tier == SERVER or (only is not None and device.name not in only):
            continue
        assert isinstance(device.model, Switch)
        ports = [
            PortView(
                fabric.ports[port].name,
                fabric.ports[port],
                f"{fabric.names[far]}:{fabric.ports[far_port].name}",
                f"{ip_text(ip)}/31",
                port_mtu,
                vrfs[tenant],
                ip_text(far_ip),
                *rest,
            )
            for port, far, far_port, ip, port_mtu, tenant, far_ip, *rest in zip(
                *(c[ends].tolist() for c in columns), strict=True
            )
        ]
        yield SwitchView(
            hostname=device.name,
            role=device.role,
            nos=device.nos,
            model=device.model,
            asn=int(routers.asn[index]),
            loopback=ip_text(int(routers.loopback[index])),
            max_paths=int(routers.max_paths[index]),
            ports=ports,
            peers=[port for port in ports if port.peer_asn],
            tenants=[routing.tenants[t] for t in np.unique(routers.tenant[peer[ends]]) if t >= 0],
            summaries=routing.summaries.get(device.name, ()),
            overlay_mtu=max((port.mtu for port in ports if port.vrf), default=0),
            qos=network.lossless.policies[device.name],
        )
