"""A switch's BGP, VRFs and VXLAN, in no vendor's terms. Addresses are text, as `ipaddress` prints them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fabricdesign.running.model.values import Place, Value

DEFAULT_VRF = ""
VXLAN_UDP_PORT = 4789
"""RFC 7348's, and the default of EOS, NX-OS and Cumulus Linux."""
RemoteAs = int | Literal["external", "internal", "any"]
Family = Literal["ipv4", "ipv6", "evpn"]


class BgpNeighbor(NamedTuple):
    """One session, with all that it inherits from its group. It has an address, or else a port."""

    place: Place
    address: str = ""
    port: str = ""
    """The port of an unnumbered session."""
    group: str = ""
    remote_as: Value[RemoteAs] | None = None
    local_as: Value[int] | None = None
    """The AS that this session speaks as, where that is not the router's."""
    update_source: Value[str] | None = None
    """A port's name, or an address."""
    enabled: Value[bool] | None = None
    families: Value[frozenset[Family]] | None = None
    keeps_next_hop: Value[bool] | None = None
    """Whether it is told to pass EVPN routes on with their next hop. Only EOS's and Junos's are read."""
    accepts_own_as: Value[bool] | None = None
    """`allowas-in`, or `loops`."""
    bfd: Value[bool] | None = None
    has_password: Value[bool] | None = None
    """Whether it has a password or a key chain. The secret itself is never kept."""
    is_passive: Value[bool] | None = None
    """Whether it waits for its neighbor to connect."""
    is_multihop: Value[bool] | None = None
    """Whether, as eBGP, it may reach a neighbor that is on none of its subnets."""
    sends_extended_communities: Value[bool] | None = None
    """Whether its EVPN routes keep their route targets. It is not read where the OS always sends them."""
    rewrites_targets: Value[bool] | None = None
    """NX-OS's `rewrite-evpn-rt-asn`."""
    stated_type: Value[str] | None = None
    """`internal` or `external`, which Junos states apart from the neighbor's AS."""


@dataclass(frozen=True, kw_only=True, slots=True)
class BgpRouter:
    """BGP in one VRF."""

    place: Place
    asn: Value[int] | None = None
    router_id: Value[str] | None = None
    max_paths: Value[int] | None = None
    """The most next hops that it installs for an eBGP route: 1 where anything that ECMP needs is missing."""
    max_ibgp_paths: Value[int] | None = None
    multipath_across_asns: Value[bool] | None = None
    """Whether paths through neighbors of different ASNs count as equal: `multipath-relax`, or `multiple-as`."""
    neighbors: tuple[BgpNeighbor, ...] = ()
    is_shut: bool = False
    """Whether one line shuts all of its sessions down, on EOS, NX-OS and FRR."""
    listen_ranges: tuple[Value[str], ...] = ()
    """The prefixes from which it accepts sessions that it does not list."""
    listen_local_as: Mapping[str, Value[int]] = field(default_factory=dict)
    """By such a prefix, the `local-as` of its group, where it has one."""
    networks: tuple[Value[str], ...] = ()
    """The prefixes that it announces by `network` or by an aggregate."""
    redistributes_connected: Value[bool] | None = None
    """Whether it may announce its interfaces' subnets or hosts without listing them. No filter is evaluated."""


@dataclass(frozen=True, kw_only=True, slots=True)
class EvpnInstance:
    """A VRF or a VLAN that VXLAN carries."""

    place: Place
    kind: Literal["vrf", "vlan"]
    name: str
    """The VRF's name, or the VLAN's number."""
    vni: Value[int] | None = None
    imports: Value[frozenset[str]] | None = None
    """Route targets, as `65000:10`, with automatic ones worked out. `*:10` stands for any AS."""
    exports: Value[frozenset[str]] | None = None
    exported_families: Value[frozenset[Family]] | None = None
    """The families whose routes a VRF sends into EVPN, where the dialect has each turned on."""
    exports_hosts: Value[bool] | None = None
    """Whether a VLAN sends the MAC addresses that it learns into EVPN, which only EOS must be told to."""
    imports_own_as: bool = False
    """Whether its automatic import holds the switch's own AS, as NX-OS's does until it rewrites route targets."""
    gateway: str = ""
    """A VLAN's interface on Junos, whose name need not hold the VLAN's number."""


class StaticRoute(NamedTuple):
    """One next hop of a static route."""

    vrf: str
    prefix: str
    next_hop: str
    """An address, a port's name, or `discard`."""
    place: Place


@dataclass(frozen=True, kw_only=True, slots=True)
class Routing:
    """All of a switch's routing."""

    bgp: Mapping[str, BgpRouter] = field(default_factory=dict)
    """The router of each VRF, by the VRF's name."""
    runs_igp: bool = False
    """Whether OSPF or IS-IS runs, which we don't read."""
    static_routes: tuple[StaticRoute, ...] = ()
    evpn: tuple[EvpnInstance, ...] = ()
    vtep_source: Value[str] | None = None
    """The address from which it sends VXLAN. It is None on a switch that ends no tunnel."""
    mlag_vtep: Value[str] | None = None
    """The address that it shares with its MLAG peer, where EOS has that beside a `vtep_source` of its own."""
    vxlan_udp_port: Value[int] | None = None
    load_balancing: Value[Literal["ecmp", "weighted", "flowlet", "spray"]] | None = None
    is_drained: Value[bool] | None = None
    """Whether its config takes it out of service: a graceful shutdown, maintenance mode, or our drain."""
