"""What an FRR config states, before groups and defaults are applied. SONiC's BGP tables are read into the same form."""

from __future__ import annotations

from dataclasses import dataclass, field

from fabricdesign.running.model.routing import Family, RemoteAs, StaticRoute
from fabricdesign.running.model.switch import NameUse, Slip, UnreadLine
from fabricdesign.running.model.values import Place, Value

AUTOMATIC = "auto"
"""Stands among stated route targets for the derived one."""
CONNECTED_SOURCES = ("connected", "local", "kernel", "table", "table-direct")
"""The sources of `redistribute` that may hold an interface's subnet or its hosts."""


@dataclass(slots=True)
class Peer:
    """A neighbor or a peer group."""

    place: Place
    is_address: bool = False
    is_interface: bool = False
    is_group: bool = False
    group: Value[str] | None = None
    remote_as: Value[RemoteAs] | None = None
    has_bad_remote_as: bool = False
    local_as: Value[int] | None = None
    update_source: Value[str] | None = None
    enabled: Value[bool] | None = None
    bfd: Value[bool] | None = None
    has_password: Value[bool] | None = None
    is_passive: Value[bool] | None = None
    is_multihop: Value[bool] | None = None
    sends_extended_communities: Value[bool] | None = None
    """In the EVPN family."""
    active: dict[Family, Value[bool]] = field(default_factory=dict)
    accepts_own_as: dict[Family, Value[bool]] = field(default_factory=dict)
    policies: set[tuple[Family, str]] = field(default_factory=set)
    """The families and directions that a route map or a list filters."""


@dataclass(slots=True)
class Targets:
    """The route targets of a VRF or of a layer 2 VNI, each with its line."""

    place: Place
    by_direction: dict[str, dict[str, int]] = field(default_factory=lambda: {"import": {}, "export": {}})
    is_known: bool = True


@dataclass(slots=True)
class Router:
    """BGP in one VRF."""

    place: Place
    asn: Value[int] | None
    targets: Targets
    router_id: Value[str] | None = None
    relaxes: Value[bool] | None = None
    requires_policy: Value[bool] | None = None
    shutdown: Value[bool] | None = None
    default_families: dict[Family, Value[bool]] = field(default_factory=dict)
    max_paths: dict[tuple[Family, bool], Value[int] | None] = field(default_factory=dict)
    """By family, and by whether it is for iBGP. None stands for a number that could not be read."""
    peers: dict[str, Peer] = field(default_factory=dict)
    listen_ranges: dict[str, Value[str]] = field(default_factory=dict)
    listen_groups: dict[str, str] = field(default_factory=dict)
    """The peer group of each of those prefixes."""
    networks: dict[str, Value[str]] = field(default_factory=dict)
    redistributed: dict[tuple[Family, str], Value[bool]] = field(default_factory=dict)
    """The sources of connected routes that it redistributes, by family and source."""
    targets_by_vni: dict[int, Targets] = field(default_factory=dict)
    advertises_vnis: bool = False
    checks_connected: bool = True
    """Whether eBGP surely refuses a neighbor beyond its subnets, unless the session says otherwise."""
    exported_families: dict[Family, Place] = field(default_factory=dict)
    """The families that it advertises into EVPN."""
    derives_plain_targets: bool = True
    """Whether automatic route targets have their usual form, which `autort` changes."""


@dataclass(slots=True)
class Interface:
    """A kernel device."""

    place: Place
    vrf: str = ""
    description: str = ""
    enabled: Value[bool] | None = None
    addresses: dict[str, Value[str]] = field(default_factory=dict)
    shared_addresses: dict[str, Value[str]] = field(default_factory=dict)


@dataclass(slots=True)
class FrrConfig:
    """All that one config states."""

    hostname: Value[str] | None = None
    release: tuple[int, int] | None = None
    profile: str = ""
    is_framed: bool = False
    """Whether it has a line with which only a whole config begins or ends."""
    is_cut_off: bool = False
    interfaces: dict[str, Interface] = field(default_factory=dict)
    routers: dict[str, Router] = field(default_factory=dict)
    vni_by_vrf: dict[str, Value[int]] = field(default_factory=dict)
    static_routes: dict[tuple[str, str, str], StaticRoute] = field(default_factory=dict)
    """By VRF, prefix and next hop."""
    has_own_route_table: bool = False
    runs_igp: bool = False
    weighted: Place | None = None
    drained: Place | None = None
    defined: set[tuple[str, str]] = field(default_factory=set)
    uses: list[NameUse] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    unread: list[UnreadLine] = field(default_factory=list)
    lines_skipped: int = 0
