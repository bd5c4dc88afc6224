"""Puts a network's routing plan together."""

from __future__ import annotations

import numpy as np

from fabricdesign.addressing.addresses import host_summaries, link_subnets, loopbacks, pool_problems
from fabricdesign.addressing.asns import asn_problems, asns
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec, TenantSpec
from fabricdesign.model import SERVER, Fabric, Ints, Routing, Sizing, Tenant
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES, LinkAddresses, Routers

_USUAL_HOST_MTU = 9000
_LINUX_NAME_LENGTH = 15
_FIRST_VLAN = 3001
# A route target has six bytes. A 4-byte ASN would leave too few for a VNI, and automatic targets differ by vendor.
_ROUTE_TARGET_ASN = 65000


def plan_routing(spec: Spec, sizing: Sizing, fabric: Fabric) -> Routing:
    routing = spec.intent.routing
    asn = asns(routing.asn_start, fabric)
    if problems := [*pool_problems(spec, sizing), *asn_problems(routing.asn_start, asn)]:
        raise IntentError(*problems)
    subnet = link_subnets(spec, sizing, fabric)
    mtu = np.where(fabric.link_tier == SERVER, min(_USUAL_HOST_MTU, routing.mtu - VXLAN_OVERHEAD_BYTES), routing.mtu)
    width = routing.max_paths if isinstance(routing.max_paths, int) else _fabric_width(sizing)
    return Routing(
        Routers(loopbacks(spec, fabric), asn, np.where(fabric.tier == SERVER, 0, width), _tenant_of(spec, fabric)),
        LinkAddresses(a_ip=subnet + 1, b_ip=subnet, a_mtu=mtu, b_mtu=mtu),
        tuple(_tenant(index, tenant) for index, tenant in enumerate(spec.tenants)),
        host_summaries(spec, sizing, fabric),
    )


def _fabric_width(sizing: Sizing) -> int:
    shape = sizing.shape
    core_to_pod = shape.spines_per_pod // shape.core_groups * shape.links_per_core if shape.cores else 0
    return max(1, shape.leaf_uplinks, shape.spine_uplinks, core_to_pod)


def _tenant(index: int, tenant: TenantSpec) -> Tenant:
    # SONiC wants a VRF's name to start with Vrf, to have no dot, and to fit a Linux interface name.
    vrf = f"Vrf_{tenant.name}"
    if len(vrf) > _LINUX_NAME_LENGTH or "." in vrf:
        vrf = f"Vrf{tenant.vni}"
    return Tenant(
        tenant.name, vrf, tenant.vni, _FIRST_VLAN + index, f"{_ROUTE_TARGET_ASN}:{tenant.vni}", tenant.servers
    )


def _tenant_of(spec: Spec, fabric: Fabric) -> Ints:
    by_number = np.full(len(fabric.devices), -1)
    for index, tenant in enumerate(spec.tenants):
        for first, last in tenant.servers:
            by_number[first - 1 : last] = index
    return np.where(fabric.tier == SERVER, by_number[np.minimum(fabric.position, len(by_number) - 1)], -1)
