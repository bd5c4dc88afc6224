"""Finds names that the intent's naming patterns give to two different things. Case makes no difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.compiler.topology.wiring import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER


def device_name_clashes(networks: Sequence[WiredNetwork]) -> Iterator[Problem]:
    """Report each role whose naming pattern makes a name that another role or network already has."""
    owner_by_name: dict[str, str] = {}
    for network in networks:
        patterns = network.sizing.spec.names
        # Hosts that another network has named are not named again.
        borrows_hosts = network.name == NetworkName.MANAGEMENT
        message_by_role = {}
        for device in network.fabric.devices:
            if device.role not in patterns or (borrows_hosts and device.tier == SERVER):
                continue
            owner = f"a {device.role} of the {network.name} network"
            first_owner = owner_by_name.setdefault(device.name.lower(), owner)
            if first_owner != owner:
                message_by_role[device.role] = f"{device.name} is also the name of {first_owner}"
        for role, message in message_by_role.items():
            yield Problem(patterns[role].key, message, "give each kind names of its own")


def server_port_name_clashes(spec: Spec, networks: Sequence[WiredNetwork]) -> Iterator[Problem]:
    """Report each network that names a server's port like one in another network, or like a management port."""
    owner_by_name: dict[str, str] = {}
    if spec.management:
        for name in spec.fabric.host.server.management_ports:
            owner_by_name[name.lower()] = "a management port"
    # All servers have the same port names, so one stands for them all.
    first_server = networks[0].fabric.names[0]
    for network in networks:
        fabric = network.fabric
        server_links = fabric.links.a == fabric.index(first_server)
        names = [fabric.ports[port].name for port in fabric.links.a_port[server_links]]
        if taken := [name for name in names if name.lower() in owner_by_name]:
            yield Problem(
                network.sizing.spec.names["interface"].key,
                f"{taken[0]} is also the name of {owner_by_name[taken[0].lower()]}",
                "give each network's ports names of their own",
            )
        for name in names:
            owner_by_name[name.lower()] = f"a server's port in the {network.name} network"
