"""The cluster as it stands between two steps: partly the old design, and partly the new one.

An interim design serves to render configs. Its floor, bill of materials and endpoints are the new design's.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import fields, replace

import numpy as np

from fabricdesign.diff.schedule import Schedule
from fabricdesign.enums import NetworkName
from fabricdesign.model import Bools, Cables, Design, Fabric, Ints, LosslessPlan, Network, RoutingPlan, take
from fabricdesign.model.columns import AnyTable
from fabricdesign.model.link_table import LinkTable
from fabricdesign.model.outside_links import OutsideLink, OutsideLinks
from fabricdesign.model.routing import Routers
from fabricdesign.records import dataclass

_HOST_POOLS = ("host_links", "frontend.hosts", "frontend.host_links")


def outage_reason(old: Design, new: Design) -> str | None:
    """Name a change to a whole network that its devices can't make one after another, if there is one."""
    for name, new_network in new.networks.items():
        old_network = old.networks.get(name)
        if old_network and (change := _change_to_whole_network(old_network, new_network)):
            return f"the {name} network changes {change}"
    for pool in _HOST_POOLS:
        if pool in old.spec.pools and pool in new.spec.pools and old.spec.pools[pool] != new.spec.pools[pool]:
            return f"the hosts' address pool changes from {old.spec.pools[pool]} to {new.spec.pools[pool]}"
    return None


def _change_to_whole_network(old: Network, new: Network) -> str | None:
    if old.fabric.protocol != new.fabric.protocol:
        return "its protocol"
    if not old.routing or not new.routing:
        return None
    if old.fabric.total_planes != new.fabric.total_planes:
        return "its number of planes"
    if old.sizing.spec.unnumbered != new.sizing.spec.unnumbered:
        return "between numbered and unnumbered links"
    if (old.lossless is None) != (new.lossless is None):
        return "whether it is lossless"
    if bool(old.routing.tenants) != bool(new.routing.tenants):
        return "whether it runs EVPN"
    if old.routing.tenants and old.routing.loopback_overlay != new.routing.loopback_overlay:
        return "how its EVPN sessions run"
    return None


def design_after(step: int, old: Design, new: Design, schedule: Schedule) -> Design:
    """Give the design that the configs must serve after a step. With an outage, that is the old one until the last."""
    if step >= max(len(schedule.steps), 1):
        return new
    if step == 0 or outage_reason(old, new):
        return old

    still_old = {name for name, number in schedule.take_out_step.items() if number > step}
    old_table = schedule.work.old.table
    new_table = schedule.work.new.table
    # A link that stays in service is in both tables. It is the old one for as long as a device at its ends is.
    stays_old = (schedule.unplug_step == 0) & _touches(old_table, still_old)
    has_old_link = (schedule.unplug_step > step) | stays_old
    waits = (schedule.plug_step == 0) & _touches(new_table, still_old)
    has_new_link = (schedule.plug_step <= step) & ~waits

    old_networks = _networks_with(old_table, has_old_link)
    networks = old_networks | _networks_with(new_table, has_new_link)
    for name in old.networks.keys() & new.networks.keys():
        if networks[name].routing:
            networks[name] = _merged_network(old_networks[name], networks[name], still_old)
    spec = replace(new.spec, pools={**old.spec.pools, **new.spec.pools})
    networks = {name: networks[name] for name in NetworkName if name in networks}
    outside_links = None
    if management := networks.get(NetworkName.MANAGEMENT):
        outside_links = _outside_links(management.fabric, old.outside_links, new.outside_links)
    return replace(new, spec=spec, networks=networks, outside_links=outside_links)


def _outside_links(fabric: Fabric, old: OutsideLinks | None, new: OutsideLinks | None) -> OutsideLinks:
    """Keep each link to the site or the provisioning server until its port is needed, and then give its successor."""
    taken_cages = set(zip(fabric.end_device.tolist(), fabric.port_cage[fabric.end_port].tolist(), strict=True))
    link_by_ip: dict[int, OutsideLink] = {}
    for link in (*(old or ()), *(new or ())):
        if link.switch not in fabric or link.ip in link_by_ip:
            continue
        cage = (fabric.index(link.switch), link.port.cage)
        if cage not in taken_cages:
            taken_cages.add(cage)
            link_by_ip[link.ip] = link
    links = link_by_ip.values()
    server = next((link for link in links if not link.far_asn), None)
    return OutsideLinks(handoffs=tuple(link for link in links if link.far_asn), server=server)


def _touches(table: LinkTable, names: Set[str]) -> Bools:
    is_named = np.array([device.name in names for device in table.devices])
    return np.asarray(is_named[table.device].any(axis=1))


def _networks_with(table: LinkTable, has_link: Bools) -> dict[NetworkName, Network]:
    """Cut each network down to the marked links."""
    networks = {}
    for index, network in enumerate(table.networks):
        absent = table.network_row[(table.network == index) & ~has_link]
        networks[network.name] = network.without(links=absent.tolist())
    return networks


@dataclass(frozen=True, eq=False, kw_only=True)
class _MergedDevices:
    """The devices of both designs: the new one's in their order, and then those of the old one alone."""

    index_of_old: Ints
    """Each old device's index among them."""
    source: Ints
    """For each of them, its row in a list of the new devices followed by the old."""


def _merged_devices(old: Fabric, new: Fabric, still_old: Set[str]) -> _MergedDevices:
    source_by_name = {name: index for index, name in enumerate(new.names)}
    for index, name in enumerate(old.names):
        if name in still_old or name not in source_by_name:
            source_by_name[name] = len(new.names) + index
    index_by_name = {name: index for index, name in enumerate(source_by_name)}
    return _MergedDevices(
        index_of_old=np.array([index_by_name[name] for name in old.names], np.int64),
        source=np.array(list(source_by_name.values()), np.int64),
    )


def _merged_network(old: Network, new: Network, still_old: Set[str]) -> Network:
    """Join the links of two Ethernet networks. A device is as in the new one, unless it is `still_old`."""
    assert old.routing
    assert new.routing
    devices = _merged_devices(old.fabric, new.fabric, still_old)
    return replace(
        new,
        fabric=_merged_fabric(old.fabric, new.fabric, devices),
        cables=_merged_cables(old.cables, new.cables),
        routing=_merged_routing(old.routing, new.routing, devices),
        lossless=_merged_lossless(old, new, still_old),
    )


def _joined(first: AnyTable, second: AnyTable) -> AnyTable:
    """Append the rows of one table to those of another."""
    names = [field.name for field in fields(first) if isinstance(getattr(first, field.name), np.ndarray)]
    return replace(first, **{name: np.concatenate([getattr(first, name), getattr(second, name)]) for name in names})


def _merged_fabric(old: Fabric, new: Fabric, devices: _MergedDevices) -> Fabric:
    # A host's ports are configured in the order of this list, so one that both designs have must be there once.
    index_by_port = {port: index for index, port in enumerate(new.ports)}
    old_only_ports = [port for port in old.ports if port not in index_by_port]
    index_by_port |= {port: index for index, port in enumerate(old_only_ports, start=len(new.ports))}
    index_of_old_port = np.array([index_by_port[port] for port in old.ports], np.int64)
    old_links = replace(
        old.links,
        a=devices.index_of_old[old.links.a],
        a_port=index_of_old_port[old.links.a_port],
        b=devices.index_of_old[old.links.b],
        b_port=index_of_old_port[old.links.b_port],
        endpoint=np.full(len(old.links), -1),
    )
    new_then_old = (*new.devices, *old.devices)
    return replace(
        new,
        devices=tuple(new_then_old[row] for row in devices.source.tolist()),
        ports=(*new.ports, *old_only_ports),
        links=_joined(new.links, old_links),
    )


def _merged_cables(old: Cables, new: Cables) -> Cables:
    def after_the_new(transceiver: Ints) -> Ints:
        return np.where(transceiver < 0, transceiver, transceiver + len(new.transceivers))

    renumbered = replace(
        old,
        cable=old.cable + new.cable.max(initial=0) + 1,
        part=old.part + len(new.cable_parts),
        a_transceiver=after_the_new(old.a_transceiver),
        b_transceiver=after_the_new(old.b_transceiver),
    )
    with_all_parts = replace(
        new,
        cable_parts=(*new.cable_parts, *old.cable_parts),
        transceivers=(*new.transceivers, *old.transceivers),
        label=None,
        panel=None,
        panel_port=None,
    )
    return _joined(with_all_parts, renumbered)


def _merged_routing(old: RoutingPlan, new: RoutingPlan, devices: _MergedDevices) -> RoutingPlan:
    """Serve both designs: with the tenants and summaries of each, and the wider of their ECMP limits."""
    tenants = {tenant.name: tenant for tenant in new.tenants}
    for tenant in old.tenants:
        tenants.setdefault(tenant.name, tenant)
    # The last entry is for a device with no tenant, whose index is -1.
    index_of_old_tenant = np.array([*(list(tenants).index(tenant.name) for tenant in old.tenants), -1])
    old_routers = replace(old.routers, tenant=index_of_old_tenant[old.routers.tenant])
    routers: Routers = take(_joined(new.routers, old_routers), devices.source)

    max_paths = routers.max_paths.copy()
    max_paths[devices.index_of_old] = np.maximum(max_paths[devices.index_of_old], old.routers.max_paths)
    summaries = dict(new.summaries)
    for leaf, prefixes in old.summaries.items():
        summaries[leaf] = tuple(dict.fromkeys((*summaries.get(leaf, ()), *prefixes)))
    return replace(
        new,
        routers=replace(routers, max_paths=max_paths),
        links=_joined(new.links, old.links),
        tenants=tuple(tenants.values()),
        summaries=summaries,
    )


def _merged_lossless(old_network: Network, new_network: Network, still_old: Set[str]) -> LosslessPlan | None:
    """Give each switch its policy, with ECN thresholds for the port speeds of both designs."""
    old = old_network.lossless
    new = new_network.lossless
    if not old or not new:
        return None
    policies = {**old.policies, **new.policies}
    for name in old.policies.keys() & new.policies.keys():
        if name in still_old:
            policies[name] = old.policies[name]
            continue
        markings = {marking.gbps: marking for marking in policies[name].markings}
        for marking in old.policies[name].markings:
            markings.setdefault(marking.gbps, marking)
        policies[name] = replace(policies[name], markings=tuple(markings.values()))
    return LosslessPlan(
        policies=policies,
        headroom=_joined(new.headroom, old.headroom),
        profiles={**old.profiles, **new.profiles},
    )
