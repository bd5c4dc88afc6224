"""Puts a network's routing plan together: addresses, AS numbers, ECMP width, MTUs and tenants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.compiler.addressing.addresses import (
    Addresses,
    host_summaries,
    link_addresses,
    loopbacks,
    pool_problems,
)
from fabricdesign.compiler.addressing.as_numbers import as_numbers
from fabricdesign.compiler.addressing.tenants import tenant_vrfs, tenants_of_devices
from fabricdesign.compiler.standing import NEW, standing_links
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.model import SERVER, Design, Fabric, Ints, Network, RoutingPlan
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES, LinkAddresses, Routers
from fabricdesign.nos import NosFacts, switch_nos

_USUAL_HOST_MTU = 9000


def plan_networks(
    spec: Spec, networks: Sequence[WiredNetwork], baseline: Design | None = None
) -> dict[NetworkName, RoutingPlan]:
    """Plan these Ethernet networks together, so that the fix for a full `addressing.prefix` suits them all."""
    if baseline is None:
        return _plan_all(spec, networks, {})
    from fabricdesign.compiler.addressing.pool_changes import changed_pool_problems

    if problems := list(changed_pool_problems(spec, baseline)):
        raise IntentError(*problems)
    return _plan_all(spec, networks, baseline.networks)


def plan_routing(spec: Spec, network: WiredNetwork, standing: Network | None = None) -> RoutingPlan:
    """Plan one Ethernet network around what stands, or raise an `IntentError` if its pools or AS numbers run out."""
    standing_by_name = {network.name: standing} if standing else {}
    return _plan_all(spec, [network], standing_by_name)[network.name]


def _plan_all(
    spec: Spec, networks: Sequence[WiredNetwork], standing: Mapping[NetworkName, Network]
) -> dict[NetworkName, RoutingPlan]:
    standing = {name: network for name, network in standing.items() if network.routing}
    if not standing and (problems := list(pool_problems(spec, networks))):
        raise IntentError(*problems)
    if standing or any(network.sizing.counted for network in networks):
        from fabricdesign.compiler.addressing.pool_changes import addresses_or_refusal

        addresses = addresses_or_refusal(spec, networks, standing)
    else:
        addresses = [_usual_addresses(spec, network) for network in networks]
    return {
        network.name: _plan(spec, network, its_addresses, standing.get(network.name))
        for network, its_addresses in zip(networks, addresses, strict=True)
    }


def _usual_addresses(spec: Spec, network: WiredNetwork) -> Addresses:
    return Addresses(
        loopback=loopbacks(spec, network), links=link_addresses(spec, network), summaries=host_summaries(spec, network)
    )


def _plan(spec: Spec, network: WiredNetwork, addresses: Addresses, standing: Network | None) -> RoutingPlan:
    fabric = network.fabric
    tenants = tenant_vrfs(spec, network, standing)
    has_overlay = bool(tenants)
    mtu = _link_mtus(network.sizing.spec, fabric, has_overlay)
    links = LinkAddresses(**addresses.links._asdict(), a_mtu=mtu, b_mtu=mtu)
    if standing:
        links = _with_standing_mtus(links, fabric, standing)
    systems = _operating_systems(fabric).values()
    return RoutingPlan(
        routers=Routers(
            loopback=addresses.loopback,
            asn=as_numbers(network, standing),
            max_paths=np.where(fabric.tier == SERVER, 0, _ecmp_width(spec, network, standing)),
            tenant=tenants_of_devices(spec, network),
        ),
        links=links,
        tenants=tenants,
        summaries=addresses.summaries,
        load_balancing=_load_balancing(network.sizing.spec),
        loopback_overlay=has_overlay and any(nos.evpn_sessions == "between-loopbacks" for nos in systems),
    )


def _operating_systems(fabric: Fabric) -> dict[int, NosFacts]:
    """Look up the OS of each kind of switch, by its `model_number`."""
    systems = {}
    for number, index in enumerate(distinct_rows(fabric.model_number)[0].tolist()):
        device = fabric.devices[index]
        if isinstance(device.model, Switch):
            systems[number] = switch_nos(device.model, device.nos)
    return systems


def _link_mtus(spec: FabricSpec, fabric: Fabric, has_overlay: bool) -> Ints:
    """Give each link the most that both ends take. Under an overlay, a host's packets leave room for VXLAN's header."""
    mtu_by_model = np.full(int(fabric.model_number.max()) + 1, spec.mtu)
    for number, nos in _operating_systems(fabric).items():
        mtu_by_model[number] = min(spec.mtu, nos.max_ip_mtu)
    device_mtu = mtu_by_model[fabric.model_number]
    largest_host_mtu = int(mtu_by_model.min())
    if has_overlay:
        largest_host_mtu -= VXLAN_OVERHEAD_BYTES
    both_ends_mtu = np.minimum(device_mtu[fabric.links.a], device_mtu[fabric.links.b])
    return np.where(fabric.link_tier == SERVER, min(_USUAL_HOST_MTU, largest_host_mtu), both_ends_mtu)


def _with_standing_mtus(links: LinkAddresses, fabric: Fabric, standing: Network) -> LinkAddresses:
    """Keep the MTUs of each link that stays, even edited ones, unless the change itself gives the link another."""
    assert standing.routing
    old = standing.routing.links
    old_row = standing_links(standing.fabric, fabric)
    planned_before = _link_mtus(standing.sizing.spec, standing.fabric, bool(standing.routing.tenants))
    keeps = (old_row != NEW) & (planned_before[old_row] == links.a_mtu)
    return replace(
        links,
        a_mtu=np.where(keeps, old.a_mtu[old_row], links.a_mtu),
        b_mtu=np.where(keeps, old.b_mtu[old_row], links.b_mtu),
    )


def _ecmp_width(spec: Spec, network: WiredNetwork, standing: Network | None) -> int:
    """Give the stated `max_paths` of the GPU fabric, or else the most next hops that any switch has for one route."""
    stated = spec.intent.routing.max_paths
    if network.name == NetworkName.GPU and isinstance(stated, int):
        return stated
    from fabricdesign.analysis import next_hop_widths

    width = max(1, int(next_hop_widths(network.fabric).max()))
    if standing and standing.routing and spec.fabric.grows:
        # What was built for `grow_to` is configured for links that it does not have yet.
        return max(width, int(standing.routing.routers.max_paths.max()))
    return width


def _load_balancing(spec: FabricSpec) -> LoadBalancing:
    """Resolve `adaptive` to the kind that the leaf offers, as leaves make the first choice of path."""
    if spec.load_balancing != LoadBalancing.ADAPTIVE:
        return spec.load_balancing
    return LoadBalancing(next(iter(spec.leaf.switch.adaptive), LoadBalancing.FLOWLET))
