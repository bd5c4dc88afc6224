"""The management ports that ask DHCP, and how the server tells them apart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fabricdesign.configs.platform import config_support, load_platform
from fabricdesign.configs.support import refusals
from fabricdesign.configs.view_building import switch_views
from fabricdesign.enums import NetworkName
from fabricdesign.intent.schema.provisioning import InventoryItem
from fabricdesign.intent.values import MAX_NAME_LENGTH
from fabricdesign.model import SERVER, Design, Network, ip_text
from fabricdesign.nos import load_nos


class ManagedPort(NamedTuple):
    """A port of a switch, BMC or DPU, with the management leaf's port that it hangs on."""

    device: str
    port: str
    is_switch: bool
    leaf: str
    leaf_port: str
    address: str
    gateway: str
    prefix_length: int

    @property
    def hostname(self) -> str:
        """Its name as DHCP allows it. A BMC or DPU is named for its server and port, like `server001-bmc`."""
        suffix = "" if self.is_switch else f"-{self.port}"
        name = self.device[: MAX_NAME_LENGTH - len(suffix)] + suffix
        return re.sub(r"[^A-Za-z0-9.-]", "-", name)


class Identity(NamedTuple):
    """What a listed port is known by, wherever on its leaf it hangs. Either may be None."""

    mac: str | None
    serial: str | None


class InventoryMatch(NamedTuple):
    """The user's list of serials and MACs, checked against the design."""

    identities: Mapping[ManagedPort, Identity]
    unknown: list[InventoryItem]
    """These name no port of the management network."""
    serial_only: list[ManagedPort]
    """These are listed without a MAC, and send no serial that we know of."""
    management_switches: list[str]
    """These are loaded by hand, and don't ask DHCP."""
    listed_twice: list[ManagedPort]
    """These are listed both as a device's first port and by name, with different values. Neither is used."""


def managed_ports(network: Network) -> Iterator[ManagedPort]:
    """List the ports that the management network serves, by leaf."""
    assert network.routing
    fabric = network.fabric
    links = fabric.links
    addresses = network.routing.links
    columns = (links.a, links.a_port, links.b, links.b_port, addresses.a_ip, addresses.b_ip, addresses.prefix_length)
    rows = zip(*(column[fabric.link_tier == SERVER].tolist() for column in columns), strict=True)
    for host, port, leaf, leaf_port, address, gateway, prefix_length in rows:
        yield ManagedPort(
            device=fabric.names[host],
            port=fabric.ports[port].name,
            is_switch=fabric.devices[host].kind == "switch",
            leaf=fabric.names[leaf],
            leaf_port=fabric.ports[leaf_port].name,
            address=ip_text(address),
            gateway=ip_text(gateway),
            prefix_length=prefix_length,
        )


def match_inventory(design: Design) -> InventoryMatch:
    """Find the port that each item of `management.inventory` names."""
    keys = design.intent.management
    items = keys.inventory.listed if keys and keys.inventory else ()
    network = design.networks[NetworkName.MANAGEMENT]
    port_by_name = _ports_by_name(network) if items else {}
    own_switches = {switch.name.lower(): switch.name for switch in network.fabric.switches}
    sending_serial = _switches_that_send_serial(design) if items else set()
    identities: dict[ManagedPort, Identity] = {}
    unknown = []
    management_switches = []
    serial_only = []
    listed_twice = []
    for item in items:
        port = port_by_name.get((item.device.lower(), (item.port or "").lower()))
        if item.device.lower() in own_switches:
            management_switches.append(own_switches[item.device.lower()])
            continue
        if port is None:
            unknown.append(item)
            continue
        if not item.mac and port.device not in sending_serial:
            serial_only.append(port)
        # A switch's serial is matched whatever its OS, in case its release does send it.
        if item.mac or port.is_switch:
            identity = Identity(mac=item.mac, serial=item.serial if port.is_switch else None)
            if identities.setdefault(port, identity) != identity:
                listed_twice.append(port)
    identities = {port: identity for port, identity in identities.items() if port not in listed_twice}
    return InventoryMatch(
        identities=identities,
        unknown=unknown,
        serial_only=serial_only,
        management_switches=list(dict.fromkeys(management_switches)),
        listed_twice=listed_twice,
    )


def _switches_that_send_serial(design: Design) -> set[str]:
    names = set()
    for network in design.networks.values():
        for switch in network.fabric.switches:
            support = load_nos(switch.nos).configs
            if support and support.dhcp.sends_serial:
                names.add(switch.name)
    return names


def _ports_by_name(network: Network) -> dict[tuple[str, str], ManagedPort]:
    """Index the ports by device and port in lower case. An empty name stands for a device's first port."""
    fabric = network.fabric
    cages = fabric.port_cage[fabric.links.a_port[fabric.link_tier == SERVER]].tolist()
    ports = {}
    for port, cage in zip(managed_ports(network), cages, strict=True):
        ports[port.device.lower(), port.port.lower()] = port
        if cage == 1:
            ports[port.device.lower(), ""] = port
    return ports


def circuit_id_formats(design: Design) -> dict[str, str]:
    """Give the format of option 82's circuit id for each management leaf whose relay names the port."""
    network = design.networks[NetworkName.MANAGEMENT]
    refused = refusals(design, network)
    formats = {}
    for leaf in network.fabric.leaves:
        if leaf.name not in refused and (circuit_id := config_support(leaf.nos).dhcp.circuit_id):
            formats[leaf.name] = circuit_id
    return formats


def circuit_ids(design: Design) -> dict[tuple[str, str], str]:
    """Give the circuit id of each port of those leaves, by the names of the leaf and the port."""
    formats = circuit_id_formats(design)
    ids = {}
    for leaf in switch_views(design, design.networks[NetworkName.MANAGEMENT], formats):
        aliases = load_platform(leaf.nos).port_aliases(leaf)
        for port in leaf.ports:
            alias = aliases.get(port.name, port.name)
            text = formats[leaf.hostname].format(hostname=leaf.hostname, port=port.name, alias=alias)
            ids[leaf.hostname, port.name] = text
    return ids
