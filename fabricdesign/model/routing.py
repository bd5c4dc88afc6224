"""Addresses, AS numbers and tenants."""

from __future__ import annotations

from collections.abc import Mapping

from fabricdesign.enums import LoadBalancing
from fabricdesign.model.columns import ColumnTable, Ints
from fabricdesign.records import dataclass

VXLAN_OVERHEAD_BYTES = 50
FULL_ROCE_MTU = 4200
"""An IP packet of this size holds a RoCE payload of 4,096 bytes with its headers."""


def ip_text(address: int) -> str:
    """Write an IPv4 address in dotted form."""
    return f"{address >> 24}.{address >> 16 & 255}.{address >> 8 & 255}.{address & 255}"


@dataclass(frozen=True, kw_only=True)
class TenantVrf:
    """A tenant as EVPN carries it."""

    name: str
    vrf: str
    vni: int
    vlan: int
    """The VLAN that carries the VNI, on systems that need one."""
    route_target: str
    servers: tuple[tuple[int, int], ...]
    """Its servers, as inclusive ranges of numbers from 1."""


@dataclass(frozen=True, eq=False)
class Routers(ColumnTable):
    """A row for each device. Addresses are integers, and a value is 0 where it does not apply."""

    loopback: Ints
    """A switch's loopback, or the address of a front-end host, which is routed over all its links."""
    asn: Ints
    max_paths: Ints
    tenant: Ints
    """A server's tenant, as an index; -1 for a switch."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkAddresses(ColumnTable):
    """A row for each link, with the address and MTU of each end."""

    a_ip: Ints
    """It is 0 on an unnumbered link."""
    b_ip: Ints
    a_mtu: Ints
    b_mtu: Ints
    prefix_length: Ints
    """It is 31, except where the hosts of a management leaf share a subnet, with `b_ip` as their gateway."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RoutingPlan:
    """All that an Ethernet network needs to route."""

    routers: Routers
    links: LinkAddresses
    tenants: tuple[TenantVrf, ...]
    summaries: Mapping[str, tuple[str, ...]]
    """The prefixes that cover each leaf's server links, and no other leaf's."""
    load_balancing: LoadBalancing
    loopback_overlay: bool
    """Whether EVPN has sessions of its own, between loopbacks, or shares each link's."""
