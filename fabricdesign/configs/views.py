"""All that one switch must be told, in no vendor's terms. Templates only loop over this and print."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.configs.autonegotiation import negotiating_links
from fabricdesign.configs.texts import address_texts
from fabricdesign.enums import NetworkName
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.model import SERVER, Design, Ints, Network, Port, QosPolicy, TenantVrf, ip_text

_HASH_SEEDS = {"leaf": 11, "spine": 23, "core": 37}
# Enough to spread the cost of each numpy call, without holding a whole fabric's texts.
_PORTS_AT_ONCE = 4096


class PortView(NamedTuple):
    name: str
    place: Port
    description: str
    address: str
    """With its prefix length; empty on an unnumbered link, and on a port of the leaf's own subnet."""
    mtu: int
    vrf: str
    """Empty for the underlay."""
    peer_address: str
    """Empty on an unnumbered link."""
    peer_asn: int
    """0 toward a server, which runs no BGP."""
    length_m: float
    fec: str
    """`rs544`, `rs528` or `none`."""
    gbps: int
    uplink: bool
    bridged: bool
    """Whether it belongs to a management leaf's own subnet."""
    copper: bool
    """Whether the two ends meet electrically."""
    negotiates: bool
    """Whether the link auto-negotiates; the same at both ends."""
    xoff_bytes: int
    xon_bytes: int
    headroom_bytes: int


class OverlayPeer(NamedTuple):
    """A neighboring switch, for an EVPN session between loopbacks."""

    hostname: str
    loopback: str
    asn: int


class ManagementView(NamedTuple):
    address: str
    gateway: str
    networks: tuple[str, ...]
    """All that lies behind the gateway."""


class SwitchView(NamedTuple):
    hostname: str
    role: str
    nos: str
    model: Switch
    asn: int
    loopback: str
    max_paths: int
    ports: list[PortView]
    """Those in use, in faceplate order."""
    peers: list[PortView]
    """Those that lead to another switch."""
    unnumbered: bool
    load_balancing: str
    """`ecmp`, `weighted`, `flowlet` or `spray`."""
    hash_seed: int
    """Differs by tier: with one seed, the flows that a leaf sends to a spine would all hash alike there too."""
    tenants: list[TenantVrf]
    """Those with a server on this switch."""
    summaries: tuple[str, ...]
    """What a leaf announces for its hosts: in each tenant's VRF, or without an overlay in the underlay."""
    overlay_mtu: int
    qos: QosPolicy | None
    overlay: bool
    """Whether the network runs EVPN."""
    overlay_peers: list[OverlayPeer]
    """Empty where EVPN shares each link's session."""
    gateway: str
    """A management leaf's address in its hosts' subnet."""
    host_routes: list[tuple[str, PortView]]
    """Each dual-homed host's own address, with a port that leads to it."""
    border_peers: list[PortView]
    management: ManagementView | None
    """None where the design has no management network, and the port asks DHCP."""
    options: Configs


def management_views(design: Design, only: Collection[str] | None = None) -> dict[str, ManagementView]:
    network = design.networks.get(NetworkName.MANAGEMENT)
    if not network or not network.routing:
        return {}
    fabric, links = network.fabric, network.routing.links
    pools = tuple(str(pool) for name, pool in design.spec.pools.items() if name.startswith("management."))
    return {
        fabric.names[host]: ManagementView(
            f"{ip_text(int(links.a_ip[row]))}/{links.prefix_length[row]}", ip_text(int(links.b_ip[row])), pools
        )
        for row, host in enumerate(fabric.links.a.tolist())
        if fabric.devices[host].kind == "switch" and (only is None or fabric.names[host] in only)
    }


def _port_views(network: Network, all_ends: Ints) -> Iterator[PortView]:
    """Of these link ends, in their order."""
    fabric, routing, lossless = network.fabric, network.routing, network.lossless
    assert routing
    routers, links, count = routing.routers, routing.links, len(fabric.links)
    places, names = np.array(fabric.ports, object), np.array([port.name for port in fabric.ports], object)
    hostnames, suffixes = np.array(fabric.names, object), ":" + names
    vrfs = np.array([*(tenant.vrf for tenant in routing.tenants), ""], object)  # A switch's tenant is -1.
    copper, negotiates = network.cables.direct_copper(), negotiating_links(network)
    buffers = [np.zeros((count, 2), np.int64)] * 3
    if lossless:
        buffers = [lossless.headroom.xoff_bytes, lossless.headroom.xon_bytes, lossless.headroom.size_bytes]

    for start in range(0, len(all_ends), _PORTS_AT_ONCE):
        ends = all_ends[start : start + _PORTS_AT_ONCE]
        side, link = np.divmod(ends, count)
        far_ends, lower = (ends + count) % (2 * count), side == 0
        port, peer, prefix_length = fabric.end_port[ends], fabric.end_device[far_ends], links.prefix_length[link]
        own_ip = np.where(lower, links.a_ip[link], links.b_ip[link])
        columns = {
            "name": names[port],
            "place": places[port],
            "description": hostnames[peer] + suffixes[fabric.end_port[far_ends]],
            "address": address_texts(np.where(prefix_length == 31, own_ip, 0), "/31"),
            "mtu": np.where(lower, links.a_mtu[link], links.b_mtu[link]),
            "vrf": vrfs[routers.tenant[peer]],
            "peer_address": address_texts(np.where(lower, links.b_ip[link], links.a_ip[link])),
            "peer_asn": routers.asn[peer],
            "length_m": network.cables.length_m[link],
            "fec": network.cables.fec[link, side],
            "gbps": fabric.links.speed_gbps[link],
            "uplink": lower,
            "bridged": prefix_length < 31,
            "copper": copper[link],
            "negotiates": negotiates[link],
            "xoff_bytes": buffers[0][link, side],
            "xon_bytes": buffers[1][link, side],
            "headroom_bytes": buffers[2][link, side],
        }
        yield from map(PortView._make, zip(*(columns[field].tolist() for field in PortView._fields), strict=True))


def switch_views(design: Design, network: Network, only: Collection[str] | None = None) -> Iterator[SwitchView]:
    fabric, routing, lossless = network.fabric, network.routing, network.lossless
    if not routing:
        return
    wanted = fabric.tier != SERVER
    if only is not None:
        only = set(only)
        wanted &= np.array([name in only for name in fabric.names])
    if not wanted.any():
        return
    management = management_views(design, only)
    routers, links, count = routing.routers, routing.links, len(fabric.links)
    all_ends = np.flatnonzero(wanted[fabric.end_device])
    place, owner = fabric.end_port[all_ends], fabric.end_device[all_ends]
    all_ends = all_ends[np.lexsort((fabric.port_slot[place], fabric.port_cage[place], owner))]
    all_ports, all_peers = _port_views(network, all_ends), fabric.end_device[(all_ends + count) % (2 * count)]
    bounds = [0, *np.cumsum(np.bincount(owner, minlength=len(wanted))).tolist()]
    host_address = np.where(fabric.tier == SERVER, routers.loopback, 0)
    is_border = np.array([device.kind == "border" for device in fabric.devices])

    @cache
    def overlay_peer(index: int) -> OverlayPeer:
        return OverlayPeer(fabric.names[index], ip_text(int(routers.loopback[index])), int(routers.asn[index]))

    def gateway(end: int) -> str:
        side, link = divmod(end, count)
        return f"{ip_text(int((links.a_ip, links.b_ip)[side][link]))}/{links.prefix_length[link]}"

    for index in np.flatnonzero(wanted).tolist():
        device, own = fabric.devices[index], slice(bounds[index], bounds[index + 1])
        assert isinstance(device.model, Switch)
        ends, peer = all_ends[own], all_peers[own]
        ports = list(islice(all_ports, len(ends)))
        shared = ends[links.prefix_length[ends % count] < 31]
        neighbors = peer[routers.asn[peer] != 0].tolist() if routing.loopback_overlay else []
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
            unnumbered=network.sizing.spec.unnumbered,
            load_balancing=routing.load_balancing,
            hash_seed=_HASH_SEEDS[device.role],
            tenants=[routing.tenants[t] for t in sorted(set(routers.tenant[peer].tolist())) if t >= 0],
            summaries=routing.summaries.get(device.name, ()),
            overlay_mtu=max((port.mtu for port in ports if port.vrf), default=0),
            qos=lossless.policies[device.name] if lossless else None,
            overlay=bool(routing.tenants),
            overlay_peers=list(map(overlay_peer, dict.fromkeys(neighbors))),
            gateway=gateway(int(shared[0])) if len(shared) else "",
            host_routes=[(ip_text(int(host_address[peer[i]])), ports[i]) for i in host_address[peer].nonzero()[0]],
            border_peers=[ports[i] for i in is_border[peer].nonzero()[0]],
            management=management.get(device.name),
            options=design.intent.configs,
        )
