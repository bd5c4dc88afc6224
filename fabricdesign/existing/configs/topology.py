"""Turns the links between running switches into a discovered topology, for the analysis that cabling gets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.shut_links import Shutdown, shut_ports
from fabricdesign.existing.inference import InferredFabric
from fabricdesign.model import ROLES
from fabricdesign.model.discovered import DiscoveredTopology, Interface, ObservedLink
from fabricdesign.running.links import PortFinder
from fabricdesign.running.network import RunningLink, RunningNetwork, SwitchPort, is_shut
from fabricdesign.running.tiers import fabric_links


def configured_topology(network: RunningNetwork, cabling: DiscoveredTopology | None) -> DiscoveredTopology:
    """Take the cabling if there is any, with the speeds that the configs state. Otherwise take the configs' links."""
    in_fabric = fabric_links(network.links)
    if cabling:
        outside = {str(link.a) for link in network.links} - {str(link.a) for link in in_fabric}
        ports = PortFinder(network.switches.values())
        links = tuple(
            _with_configured_speed(link, ports) for link in cabling.links if str(ports.find(link.a)) not in outside
        )
        devices = {end.device for link in links for end in (link.a, link.b)}
        roles = dict(cabling.roles)
        for device in sorted(devices):
            if ports.switch(device) and roles.get(device, "host") == "host":
                roles[device] = "switch"
        set_aside = {end.device for link in cabling.links for end in (link.a, link.b)} - devices
        return replace(cabling, links=links, roles=roles, collected=cabling.collected - set_aside)
    # Nothing shows that there is a cable between two ports that are both shut.
    links = tuple(_observed(link) for link in in_fabric if not (is_shut(link.a.port) and is_shut(link.b.port)))
    return DiscoveredTopology(
        links=links,
        collected=frozenset(end.device for link in links for end in (link.a, link.b)),
        roles=dict.fromkeys(network.switches, "switch") | {name: ROLES[tier] for name, tier in network.tiers.items()},
        protocol="ethernet",
    )


def with_idle_host_ports(network: RunningNetwork, inferred: InferredFabric) -> InferredFabric:
    """Add the ports that each leaf's config sets up for hosts, and on which the cabling shows no neighbor."""
    if not inferred.has_servers:
        return inferred
    ports = PortFinder(network.switches.values())
    ends = (ports.find(end) for link in inferred.topology.links for end in (link.a, link.b))
    in_use = {(end.switch.name, name) for end in ends if end for name in (end.port.name, end.port.parent)}
    idle = {}
    for leaf in inferred.fabric.leaves:
        switch = ports.switch(leaf.name)
        if switch and (for_hosts := [port.name for port in host_ports(network)[switch.name] if port.kind != "vlan"]):
            idle[leaf.name] = [port for port in for_hosts if (switch.name, port) not in in_use]
    return replace(inferred, idle_host_ports=idle)


def without_shut_links(network: RunningNetwork, inferred: InferredFabric) -> InferredFabric:
    """Take the links that are out of use from the figures. They have still shown each switch's tier and pod."""
    shut = shut_interfaces(network, inferred.links)
    if not shut:
        return inferred
    fabric = inferred.fabric
    ends = zip(fabric.end_device.tolist(), fabric.end_port.tolist(), strict=True)
    rows = {
        end % len(fabric.links)
        for end, (device, port) in enumerate(ends)
        if Interface(fabric.names[device], fabric.ports[port].name) in shut
    }
    return replace(inferred, fabric=fabric.without(sorted(rows)))


def shut_interfaces(network: RunningNetwork, links: Iterable[ObservedLink]) -> dict[Interface, Shutdown]:
    """Find the ends of these links that the configs take out of use."""
    shut = shut_ports(network)
    if not shut:
        return {}
    ports = PortFinder(network.switches.values())
    found = {}
    for link in links:
        for interface in (link.a, link.b):
            end = ports.find(interface)
            if end and (shutdown := shut.get((end.switch.name, end.port.name))):
                found[interface] = shutdown
    return found


def _speed_gbps(*ends: SwitchPort | None) -> int | None:
    """Give a link's speed. Where its ends differ, a rule on the configs says so, and the figures take the higher."""
    speeds = [end.port.speed_gbps.value for end in ends if end and end.port.speed_gbps]
    return int(max(speeds, default=0)) or None


def _with_configured_speed(link: ObservedLink, ports: PortFinder) -> ObservedLink:
    if link.speed_gbps:
        return link
    return replace(link, speed_gbps=_speed_gbps(ports.find(link.a), ports.find(link.b)))


def _observed(link: RunningLink) -> ObservedLink:
    return ObservedLink(
        a=Interface(link.a.switch.name, link.a.port.name),
        b=Interface(link.b.switch.name, link.b.port.name),
        speed_gbps=_speed_gbps(link.a, link.b),
        place=str(link.a.port.place),
    )
