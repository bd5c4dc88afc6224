"""Puts a network's routing plan together: addresses, AS numbers, ECMP width, MTUs and tenants."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.compiler.addressing.addresses import host_summaries, link_addresses, loopbacks, pool_problems
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent import FabricSpec, Spec, TenantSpec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Ints, Network, RoutingPlan, Sizing, TenantVrf
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES, Routers
from fabricdesign.nos import switch_nos

_ASN_BLOCK = 100
_LAST_ASN = 4_294_967_294
_RESERVED_ASNS = (23_456, 65_535)  # RFC 6793 and RFC 7300.
_USUAL_HOST_MTU = 9000
_LINUX_NAME_LENGTH = 15
_FIRST_VLAN = 3001
_NO_TENANT = -1
# A route target has six bytes. A 4-byte ASN would leave too few for a VNI, and automatic targets differ by vendor.
_ROUTE_TARGET_ASN = 65000


def plan_routing(spec: Spec, network: WiredNetwork, standing: Network | None = None) -> RoutingPlan:
    """Plan one Ethernet network, or raise an `IntentError` if its pools or AS numbers run out."""
    asn = _as_numbers(network)
    if problems := [*pool_problems(spec, [network]), *_asn_problems(network, asn)]:
        raise IntentError(*problems)
    tenants, tenant_of_device = _tenants(spec, network)
    has_overlay = bool(tenants)
    max_paths = np.where(network.fabric.tier == SERVER, 0, _ecmp_width(spec, network))
    return RoutingPlan(
        routers=Routers(loopback=loopbacks(spec, network), asn=asn, max_paths=max_paths, tenant=tenant_of_device),
        links=link_addresses(spec, network, _link_mtus(network, has_overlay)),
        tenants=tuple(_tenant_vrf(index, tenant) for index, tenant in enumerate(tenants)),
        summaries=host_summaries(spec, network),
        load_balancing=_load_balancing(network.sizing.spec),
        loopback_overlay=has_overlay and _peers_between_loopbacks(network.sizing),
    )


def _as_numbers(network: WiredNetwork) -> Ints:
    """Number the switches after RFC 7938, section 5.2.1: each leaf, each pod's spines, and all cores together.

    Sharing a number is what makes BGP refuse a path that turns back up. Whole hundreds above the start are kept for
    the upper tiers (+0 the first pod, +100 the cores, +200 the second pod, and so on) and leaves take the numbers
    between, so neither more leaves nor more pods move any. Hosts get 0.
    """
    fabric = network.fabric
    start = network.sizing.spec.asn_start
    leaf_offset = fabric.position
    if (fabric.tier == SPINE).any():
        hundreds_skipped = 1 + fabric.position // (_ASN_BLOCK - 1)
        leaf_offset = fabric.position + hundreds_skipped
    spine_offset = np.where(fabric.pod == 0, 0, _ASN_BLOCK * (fabric.pod + 1))
    return np.select(
        [fabric.tier == LEAF, fabric.tier == SPINE, fabric.tier == CORE],
        [start + leaf_offset, start + spine_offset, start + _ASN_BLOCK],
        0,
    )


def _asn_problems(network: WiredNetwork, asn: Ints) -> Iterator[Problem]:
    """Report AS numbers that are reserved, or that run past the last one."""
    last = int(asn.max())
    if reserved := [number for number in _RESERVED_ASNS if number in asn]:
        obstacle = f"and {reserved[0]} is reserved"
    elif last > _LAST_ASN:
        obstacle = f"but they end at {_LAST_ASN}"
    else:
        return
    section = "routing" if network.name == NetworkName.GPU else network.name
    message = f"the switches need AS numbers from {network.sizing.spec.asn_start} to {last}, {obstacle}"
    yield Problem((section, "asn_start"), message, "start lower, or leave it out for a 4-byte private range")


def _link_mtus(network: WiredNetwork, has_overlay: bool) -> Ints:
    """Give each link its MTU. Under an overlay, a host's packets must leave room for the VXLAN header."""
    fabric_mtu = network.sizing.spec.mtu
    largest_host_mtu = fabric_mtu - VXLAN_OVERHEAD_BYTES if has_overlay else fabric_mtu
    return np.where(network.fabric.link_tier == SERVER, min(_USUAL_HOST_MTU, largest_host_mtu), fabric_mtu)


def _ecmp_width(spec: Spec, network: WiredNetwork) -> int:
    """Give the stated `max_paths` of the GPU fabric, or else the most next hops that any switch has for one route."""
    stated = spec.intent.routing.max_paths
    if network.name == NetworkName.GPU and isinstance(stated, int):
        return stated
    shape = network.sizing.shape
    links_from_core_to_pod = 0
    if shape.cores:
        links_from_core_to_pod = shape.spines_per_pod // shape.core_groups * shape.links_per_core
    return max(1, shape.leaf_uplinks, shape.spine_uplinks, links_from_core_to_pod)


def _load_balancing(spec: FabricSpec) -> LoadBalancing:
    """Resolve `adaptive` to the kind that the leaf offers, as leaves make the first choice of path."""
    if spec.load_balancing != LoadBalancing.ADAPTIVE:
        return spec.load_balancing
    return LoadBalancing(next(iter(spec.leaf.switch.adaptive), LoadBalancing.FLOWLET))


def _peers_between_loopbacks(sizing: Sizing) -> bool:
    """Tell whether the OS of any tier runs EVPN in sessions of its own, and not in each link's session."""
    tiers = sizing.spec.tiers[: sizing.shape.tiers]
    return any(switch_nos(tier.switch, tier.nos).evpn_sessions == "between-loopbacks" for tier in tiers)


def _tenants(spec: Spec, network: WiredNetwork) -> tuple[tuple[TenantSpec, ...], Ints]:
    """List a network's tenants, and give each device's as an index.

    The front end is one tenant, and the management network has no overlay.
    """
    fabric = network.fabric
    is_host = fabric.tier == SERVER
    tenant_of_device = np.full(len(fabric.devices), _NO_TENANT)
    if network.name == NetworkName.GPU and spec.intent.routing.overlay == "evpn":
        tenant_of_device[is_host] = np.array(spec.tenant_by_server)[fabric.position[is_host]]
        return spec.tenants, tenant_of_device
    if network.name == NetworkName.FRONTEND and spec.intent.frontend:
        tenant_of_device[is_host] = 0
        tenant = TenantSpec(name="frontend", vni=spec.intent.frontend.vni, servers=((1, spec.fabric.servers),))
        return (tenant,), tenant_of_device
    return (), tenant_of_device


def _tenant_vrf(index: int, tenant: TenantSpec) -> TenantVrf:
    # The strictest switch OS wants a VRF's name to start with Vrf, to have no dot, and to fit a Linux interface name.
    vrf = f"Vrf_{tenant.name}"
    if len(vrf) > _LINUX_NAME_LENGTH or "." in vrf:
        vrf = f"Vrf{tenant.vni}"
    return TenantVrf(
        name=tenant.name,
        vrf=vrf,
        vni=tenant.vni,
        vlan=_FIRST_VLAN + index,
        route_target=f"{_ROUTE_TARGET_ASN}:{tenant.vni}",
        servers=tenant.servers,
    )
