"""Gives each tenant its VNI, VLAN and VRF. One that stands keeps them, wherever the intent now lists it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key
from fabricdesign.intent import Spec, TenantSpec
from fabricdesign.model import SERVER, Ints, Network, TenantVrf

_LINUX_NAME_LENGTH = 15
_FIRST_VLAN = 3001
_NO_TENANT = -1
# A route target has six bytes. A 4-byte ASN would leave too few for a VNI, and automatic targets differ by vendor.
_ROUTE_TARGET_ASN = 65000


def tenants_of_devices(spec: Spec, network: WiredNetwork) -> Ints:
    """Give each device's tenant, as an index into the network's."""
    fabric = network.fabric
    is_host = fabric.tier == SERVER
    tenant_of_device = np.full(len(fabric.devices), _NO_TENANT)
    if _tenants(spec, network):
        tenant_of_device[is_host] = 0
        if network.name == NetworkName.GPU:
            tenant_of_device[is_host] = np.array(spec.tenant_by_server)[fabric.position[is_host]]
    return tenant_of_device


def tenant_vrfs(spec: Spec, network: WiredNetwork, standing: Network | None) -> tuple[TenantVrf, ...]:
    """List a network's tenants as EVPN carries them."""
    tenants = _tenants(spec, network)
    if not standing or not standing.routing or not standing.routing.tenants:
        return tuple(_tenant_vrf(tenant, _FIRST_VLAN + index) for index, tenant in enumerate(tenants))

    standing_by_name = {vrf.name.lower(): vrf for vrf in standing.routing.tenants}
    stated_vnis = _stated_vnis(spec, network)
    # The numbers of a tenant that goes are not given out again in the same change.
    taken_vnis = {vrf.vni for vrf in standing_by_name.values()} | set(stated_vnis.values())
    taken_vlans = {vrf.vlan for vrf in standing_by_name.values()}
    vrfs = []
    for index, tenant in enumerate(tenants):
        old = standing_by_name.get(tenant.name.lower())
        vni = stated_vnis.get(tenant.name)
        if old:
            vrf = _tenant_vrf(replace(tenant, vni=vni or old.vni), old.vlan)
            vrf = replace(vrf, vrf=old.vrf)
        else:
            vni = vni or _next_free(tenant.vni, taken_vnis)
            vrf = _tenant_vrf(replace(tenant, vni=vni), _next_free(_FIRST_VLAN + index, taken_vlans))
        taken_vnis.add(vrf.vni)
        taken_vlans.add(vrf.vlan)
        vrfs.append(vrf)
    _refuse_shared_vnis(vrfs, stated_vnis, free_vni=max(taken_vnis) + 1)
    return tuple(vrfs)


def _tenants(spec: Spec, network: WiredNetwork) -> tuple[TenantSpec, ...]:
    """List a network's tenants. The front end is one tenant, and the management network has no overlay."""
    if network.name == NetworkName.GPU and spec.intent.routing.overlay == "evpn":
        return spec.tenants
    if network.name == NetworkName.FRONTEND and spec.intent.frontend:
        return (TenantSpec(name="frontend", vni=spec.intent.frontend.vni, servers=((1, spec.fabric.servers),)),)
    return ()


def _stated_vnis(spec: Spec, network: WiredNetwork) -> dict[str, int]:
    if network.name == NetworkName.GPU:
        return {tenant.name: tenant.vni for tenant in spec.intent.tenants if tenant.vni}
    return {tenant.name: tenant.vni for tenant in _tenants(spec, network)}


def _next_free(number: int, taken: Collection[int]) -> int:
    while number in taken:
        number += 1
    return number


def _refuse_shared_vnis(vrfs: list[TenantVrf], stated_names: Collection[str], free_vni: int) -> None:
    """Raise an `IntentError` if the intent gives one tenant the VNI that another keeps from the baseline."""
    keeper_by_vni = {vrf.vni: vrf.name for vrf in vrfs if vrf.name not in stated_names}
    for index, vrf in enumerate(vrfs):
        if vrf.name in stated_names and vrf.vni in keeper_by_vni:
            key: Key = ("tenants", index, "vni")
            message = f"{vrf.vni} is the VNI of {keeper_by_vni[vrf.vni]} in the baseline, and would join the two"
            raise IntentError.at(key, message, f"use {free_vni}, or leave it out")


def _tenant_vrf(tenant: TenantSpec, vlan: int) -> TenantVrf:
    # The strictest switch OS wants a VRF's name to start with Vrf, to have no dot, and to fit a Linux interface name.
    vrf = f"Vrf_{tenant.name}"
    if len(vrf) > _LINUX_NAME_LENGTH or "." in vrf:
        vrf = f"Vrf{tenant.vni}"
    return TenantVrf(
        name=tenant.name,
        vrf=vrf,
        vni=tenant.vni,
        vlan=vlan,
        route_target=f"{_ROUTE_TARGET_ASN}:{tenant.vni}",
        servers=tenant.servers,
    )
