"""Puts a network's routing plan together."""

from __future__ import annotations

import numpy as np

from fabricdesign.compiler.addressing.addresses import host_summaries, link_addresses, loopbacks, pool_problems
from fabricdesign.compiler.addressing.asns import asn_problems, asns
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec, TenantSpec
from fabricdesign.model import SERVER, Fabric, Ints, RoutingPlan, Sizing, TenantVrf
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES, LinkAddresses, Routers

_USUAL_HOST_MTU = 9000
_LINUX_NAME_LENGTH = 15
_FIRST_VLAN = 3001
# A route target has six bytes. A 4-byte ASN would leave too few for a VNI, and automatic targets differ by vendor.
_ROUTE_TARGET_ASN = 65000
# Their makers' designs peer EVPN between loopbacks; FRR's share each link's session.
_LOOPBACK_OVERLAY_SYSTEMS = ("eos", "junos")


def plan_routing(spec: Spec, sizing: Sizing, fabric: Fabric) -> RoutingPlan:
    own, is_gpu = sizing.spec, sizing.spec.network == NetworkName.GPU
    asn, asn_key = asns(own.asn_start, fabric), ("routing" if is_gpu else own.network, "asn_start")
    if problems := [*pool_problems(spec, [(sizing, fabric)]), *asn_problems(asn_key, own.asn_start, asn)]:
        raise IntentError(*problems)
    tenants, tenant_of = _tenants(spec, sizing, fabric)
    a_ip, b_ip, prefix_length = link_addresses(spec, sizing, fabric)
    host_mtu = min(_USUAL_HOST_MTU, own.mtu - VXLAN_OVERHEAD_BYTES * bool(tenants))
    mtu = np.where(fabric.link_tier == SERVER, host_mtu, own.mtu)
    stated_width = spec.intent.routing.max_paths
    width = stated_width if is_gpu and isinstance(stated_width, int) else _fabric_width(sizing)
    return RoutingPlan(
        Routers(loopbacks(spec, sizing, fabric), asn, np.where(fabric.tier == SERVER, 0, width), tenant_of),
        LinkAddresses(a_ip, b_ip, mtu, mtu, prefix_length),
        tuple(_tenant(index, tenant) for index, tenant in enumerate(tenants)),
        host_summaries(spec, sizing, fabric),
        _load_balancing(sizing),
        bool(tenants) and any(tier.nos in _LOOPBACK_OVERLAY_SYSTEMS for tier in own.tiers[: sizing.shape.tiers]),
    )


def _load_balancing(sizing: Sizing) -> LoadBalancing:
    """`adaptive` is the leaf's own kind, as leaves make the first choice of path."""
    stated, own_kinds = sizing.spec.load_balancing, sizing.spec.leaf.switch.adaptive
    return LoadBalancing(next(iter(own_kinds), "flowlet")) if stated == "adaptive" else stated


def _fabric_width(sizing: Sizing) -> int:
    shape = sizing.shape
    core_to_pod = shape.spines_per_pod // shape.core_groups * shape.links_per_core if shape.cores else 0
    return max(1, shape.leaf_uplinks, shape.spine_uplinks, core_to_pod)


def _tenant(index: int, tenant: TenantSpec) -> TenantVrf:
    # SONiC wants a VRF's name to start with Vrf, to have no dot, and to fit a Linux interface name.
    vrf = f"Vrf_{tenant.name}"
    if len(vrf) > _LINUX_NAME_LENGTH or "." in vrf:
        vrf = f"Vrf{tenant.vni}"
    return TenantVrf(
        tenant.name, vrf, tenant.vni, _FIRST_VLAN + index, f"{_ROUTE_TARGET_ASN}:{tenant.vni}", tenant.servers
    )


def _tenants(spec: Spec, sizing: Sizing, fabric: Fabric) -> tuple[tuple[TenantSpec, ...], Ints]:
    """The network's tenants, and each device's. The front end has one, and the management network no overlay."""
    tenant_of, hosts = np.full(len(fabric.devices), -1), fabric.tier == SERVER
    if sizing.spec.network == NetworkName.GPU and spec.intent.routing.overlay == "evpn":
        tenant_of[hosts] = np.array(spec.tenant_by_server)[fabric.position[hosts]]
        return spec.tenants, tenant_of
    if sizing.spec.network == NetworkName.FRONTEND and spec.intent.frontend:
        tenant_of[hosts] = 0
        return (TenantSpec("frontend", spec.intent.frontend.vni, ((1, spec.fabric.servers),)),), tenant_of
    return (), tenant_of
