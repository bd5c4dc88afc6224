"""Works out each switch's view from a design."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Switch
from fabricdesign.configs.autonegotiation import negotiating_links
from fabricdesign.configs.features import switch_features
from fabricdesign.configs.provisioning import dhcp_server
from fabricdesign.configs.views import ManagementView, OverlayPeer, PortView, SiteView, SwitchView
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Fabric, Ints, Network, TenantVrf, ip_text
from fabricdesign.model.outside_links import OutsideLink
from fabricdesign.model.texts import address_texts, pick

_POINT_TO_POINT_PREFIX = 31
_NO_TENANT = -1
_HASH_SEEDS = {"leaf": 11, "spine": 23, "core": 37}
# Enough to spread the cost of each numpy call, without holding a whole fabric's texts.
_PORTS_AT_ONCE = 4096


def site_view(design: Design) -> SiteView:
    """Gather the site's servers and admins."""
    site = design.intent.site
    return SiteView(ntp=site.ntp, dns=site.dns, syslog=site.syslog, admins=site.admins)


def management_views(design: Design, only: Collection[str] | None = None) -> dict[str, ManagementView]:
    """Find the management address of every switch, or of `only` these, by the switch's name."""
    network = design.networks.get(NetworkName.MANAGEMENT)
    if not network or not network.routing:
        return {}
    fabric = network.fabric
    links = network.routing.links
    pools = tuple(str(pool) for name, pool in design.spec.pools.items() if name.startswith("management."))

    views = {}
    # The other networks' switches are hosts here, so each is at the lower end of one link.
    for link, host in enumerate(fabric.links.a.tolist()):
        name = fabric.names[host]
        if fabric.devices[host].kind == "switch" and (only is None or name in only):
            views[name] = ManagementView(
                address=f"{ip_text(int(links.a_ip[link]))}/{links.prefix_length[link]}",
                gateway=ip_text(int(links.b_ip[link])),
                networks=pools,
            )
    return views


def switch_views(design: Design, network: Network, only: Collection[str] | None = None) -> Iterator[SwitchView]:
    """Yield the view of every switch of an Ethernet network, or of `only` these, in the fabric's order."""
    if not network.routing:
        return
    fabric = network.fabric
    wanted = fabric.tier != SERVER
    if only is not None:
        only = set(only)
        wanted &= np.array([name in only for name in fabric.names])
    if not wanted.any():
        return

    builder = _SwitchViewBuilder(design, network, management_views(design, only))
    all_ends = fabric.in_faceplate_order(np.flatnonzero(wanted[fabric.end_device]))
    all_ports = chain.from_iterable(_port_view_batches(network, all_ends))
    port_counts = np.bincount(fabric.end_device[all_ends], minlength=len(wanted)).tolist()
    start = 0
    for switch in np.flatnonzero(wanted).tolist():
        count = port_counts[switch]
        view = builder.view(switch, all_ends[start : start + count], list(islice(all_ports, count)))
        if links := [link for link in design.outside_links or () if link.switch == view.hostname]:
            view = _with_outside_links(view, links, network.sizing.spec.mtu)
        yield view
        start += count


def _with_outside_links(switch: SwitchView, links: list[OutsideLink], mtu: int) -> SwitchView:
    """Add hand-offs as ordinary BGP peers, and the provisioning server as a routed port whose /31 is announced."""
    ports = [*switch.ports, *(_outside_port(link, mtu) for link in links)]
    ports.sort(key=lambda port: (port.place.cage, port.place.slot))
    return switch._replace(
        ports=ports,
        peers=[port for port in ports if port.peer_asn],
        summaries=(*switch.summaries, *(link.prefix for link in links if not link.far_asn)),
    )


def _outside_port(link: OutsideLink, mtu: int) -> PortView:
    return PortView(
        name=link.port.name,
        place=link.port,
        description="site:handoff" if link.far_asn else "provisioning:server",
        address=link.prefix,
        mtu=mtu,
        vrf="",
        peer_address=link.far_address,
        peer_asn=link.far_asn,
        length_m=0.0,
        fec=link.fec,
        gbps=link.port.mode.gbps,
        # The DHCP server's answers come in by it.
        uplink=True,
        bridged=False,
        copper=False,
        negotiates=link.is_twisted_pair,
        xoff_bytes=0,
        xon_bytes=0,
        headroom_bytes=0,
    )


def _far_ends(fabric: Fabric, ends: Ints) -> Ints:
    """Find the other end of each link. Ends are numbered with all lower ends first, then all upper ends."""
    link_count = len(fabric.links)
    return (ends + link_count) % (2 * link_count)


def _port_view_batches(network: Network, all_ends: Ints) -> Iterator[Iterator[PortView]]:
    """Yield the views of these link ends, in their order and in batches. They are made column by column."""
    fabric = network.fabric
    routing = network.routing
    assert routing
    links = routing.links

    # Tables to look texts up in, by port, device or tenant. The last VRF is for a tenant of -1.
    places = np.array(fabric.ports, object)
    port_names = np.array([port.name for port in fabric.ports], object)
    port_suffixes = ":" + port_names
    hostnames = np.array(fabric.names, object)
    vrfs = np.array([*(tenant.vrf for tenant in routing.tenants), ""], object)

    copper = network.cables.direct_copper()
    negotiates = negotiating_links(network)
    if network.lossless:
        xoff_bytes = network.lossless.headroom.xoff_bytes
        xon_bytes = network.lossless.headroom.xon_bytes
        headroom_bytes = network.lossless.headroom.size_bytes
    else:
        xoff_bytes = xon_bytes = headroom_bytes = np.zeros((len(fabric.links), 2), np.int64)

    for start in range(0, len(all_ends), _PORTS_AT_ONCE):
        ends = all_ends[start : start + _PORTS_AT_ONCE]
        far_ends = _far_ends(fabric, ends)
        side, link = np.divmod(ends, len(fabric.links))
        is_lower_end = side == 0
        port = fabric.end_port[ends]
        peer = fabric.end_device[far_ends]
        prefix_length = links.prefix_length[link]
        local_ip = np.where(is_lower_end, links.a_ip[link], links.b_ip[link])
        routed_ip = np.where(prefix_length == _POINT_TO_POINT_PREFIX, local_ip, 0)
        columns = {
            "name": port_names[port],
            "place": places[port],
            "description": hostnames[peer] + port_suffixes[fabric.end_port[far_ends]],
            "address": address_texts(routed_ip, f"/{_POINT_TO_POINT_PREFIX}"),
            "mtu": np.where(is_lower_end, links.a_mtu[link], links.b_mtu[link]),
            "vrf": vrfs[routing.routers.tenant[peer]],
            "peer_address": address_texts(np.where(is_lower_end, links.b_ip[link], links.a_ip[link])),
            "peer_asn": routing.routers.asn[peer],
            "length_m": network.cables.length_m[link],
            "fec": network.cables.fec[link, side],
            "gbps": fabric.links.speed_gbps[link],
            "uplink": is_lower_end,
            "bridged": prefix_length < _POINT_TO_POINT_PREFIX,
            "copper": copper[link],
            "negotiates": negotiates[link],
            "xoff_bytes": xoff_bytes[link, side],
            "xon_bytes": xon_bytes[link, side],
            "headroom_bytes": headroom_bytes[link, side],
        }
        rows = zip(*(_values(columns[field]) for field in PortView._fields), strict=True)
        # This is `PortView._make`, without a call into Python for each port.
        yield map(tuple.__new__, repeat(PortView), rows)


def _values(column: NDArray[Any]) -> list[Any]:
    """List a column's values. Many are the same at every port, and then one object serves for all."""
    if column.dtype != object and (column == column[0]).all():
        return [column.item(0)] * len(column)
    values: list[Any] = column.tolist()
    return values


class _SwitchViewBuilder:
    """Makes the views of one network's switches, and holds what they all look up."""

    def __init__(self, design: Design, network: Network, management: dict[str, ManagementView]) -> None:
        assert network.routing
        self._options = design.intent.configs
        self._exceptions = design.spec.devices
        self._network = network
        self._fabric = network.fabric
        self._routing = network.routing
        self._routers = network.routing.routers
        self._management = management
        self._site = site_view(design)
        self._in_band = network.name == NetworkName.MANAGEMENT
        self._dhcp_server = dhcp_server(design) if self._in_band else ""
        systems = {switch.nos for switch in self._fabric.switches}
        is_gpu_fabric = network.name == NetworkName.GPU
        self._features = {nos: switch_features(design.intent.routing, nos, systems, is_gpu_fabric) for nos in systems}
        # Only a dual-homed host has a loopback address; for every other device this is 0.
        self._host_loopback = np.where(self._fabric.tier == SERVER, self._routers.loopback, 0)
        self._is_border = np.array([device.kind == "border" for device in self._fabric.devices])
        self._far_device = np.roll(self._fabric.end_device, len(self._fabric.links))
        self._known_overlay_peers: dict[bytes, list[OverlayPeer]] = {}
        # Most networks have none of these, and looking for them at every switch would add up.
        self._has_host_loopbacks = bool(self._host_loopback.any())
        self._has_border = bool(self._is_border.any())
        self._has_subnets = bool((self._routing.links.prefix_length < _POINT_TO_POINT_PREFIX).any())

    def view(self, switch: int, ends: Ints, ports: list[PortView]) -> SwitchView:
        """Make the view of the device with this index. `ends` and `ports` list its links in the same order."""
        device = self._fabric.devices[switch]
        assert isinstance(device.model, Switch)
        neighbors = self._far_device[ends]
        lossless = self._network.lossless
        exception = self._exceptions.get(device.name.lower())
        features = self._features[device.nos]
        gateway = self._gateway(ends) if self._has_subnets else ""
        return SwitchView(
            hostname=device.name,
            role=device.role,
            nos=device.nos,
            model=device.model,
            asn=int(self._routers.asn[switch]),
            loopback=ip_text(int(self._routers.loopback[switch])),
            max_paths=int(self._routers.max_paths[switch]),
            ports=ports,
            peers=[port for port in ports if port.peer_asn],
            unnumbered=self._network.sizing.spec.unnumbered,
            load_balancing=str(self._routing.load_balancing),
            hash_seed=_HASH_SEEDS[device.role],
            tenants=self._tenants(neighbors),
            summaries=self._routing.summaries.get(device.name, ()),
            overlay_mtu=max([port.mtu for port in ports if port.vrf], default=0),
            qos=lossless.policies[device.name] if lossless else None,
            overlay=bool(self._routing.tenants),
            overlay_peers=self._overlay_peers(neighbors),
            gateway=gateway,
            host_routes=self._host_routes(neighbors, ports) if self._has_host_loopbacks else [],
            border_peers=self._border_peers(neighbors, ports) if self._has_border else [],
            management=self._management.get(device.name),
            options=self._options,
            unusable_ports=exception.unusable_ports if exception else (),
            site=self._site,
            in_band=self._in_band,
            bfd=features.bfd,
            graceful_restart=features.graceful_restart,
            link_damping=features.link_damping,
            hash_queue_pair=features.hash_queue_pair,
            dhcp_server=self._dhcp_server if gateway else "",
        )

    def _tenants(self, neighbors: Ints) -> list[TenantVrf]:
        numbers = set(self._routers.tenant[neighbors].tolist()) - {_NO_TENANT}
        return [self._routing.tenants[number] for number in sorted(numbers)]

    def _overlay_peers(self, neighbors: Ints) -> list[OverlayPeer]:
        """List each neighboring switch once, where EVPN runs between loopbacks."""
        if not self._routing.loopback_overlay:
            return []
        switches = neighbors[self._routers.asn[neighbors] != 0]
        # The leaves of a pod all have the same neighbors, and so do the cores of a group.
        key = switches.tobytes()
        if key not in self._known_overlay_peers:
            distinct = dict.fromkeys(switches.tolist())
            self._known_overlay_peers[key] = [self._overlay_peer_by_switch[switch] for switch in distinct]
        return self._known_overlay_peers[key].copy()

    @cached_property
    def _overlay_peer_by_switch(self) -> dict[int, OverlayPeer]:
        switches = np.flatnonzero(self._routers.asn)
        hostnames = pick(self._fabric.names, switches).tolist()
        loopbacks = address_texts(self._routers.loopback[switches]).tolist()
        peers = map(OverlayPeer, hostnames, loopbacks, self._routers.asn[switches].tolist())
        return dict(zip(switches.tolist(), peers, strict=True))

    def _gateway(self, ends: Ints) -> str:
        """Find a switch's address in a subnet that it shares with its hosts. It is empty if there is no such subnet."""
        links = self._routing.links
        link_count = len(self._fabric.links)
        bridged_ends = ends[links.prefix_length[ends % link_count] < _POINT_TO_POINT_PREFIX]
        if len(bridged_ends) == 0:
            return ""
        side, link = divmod(int(bridged_ends[0]), link_count)
        address = links.a_ip[link] if side == 0 else links.b_ip[link]
        return f"{ip_text(int(address))}/{links.prefix_length[link]}"

    def _border_peers(self, neighbors: Ints, ports: list[PortView]) -> list[PortView]:
        return [ports[index] for index in np.flatnonzero(self._is_border[neighbors])]

    def _host_routes(self, neighbors: Ints, ports: list[PortView]) -> list[tuple[str, PortView]]:
        loopbacks = self._host_loopback[neighbors]
        return [(ip_text(int(loopbacks[index])), ports[index]) for index in np.flatnonzero(loopbacks)]
