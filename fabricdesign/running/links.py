"""Finds the links between switches: from cabling where there is any, then from addresses, then from descriptions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ipaddress import ip_interface

from fabricdesign.importers.names import device_key, port_key
from fabricdesign.model import CORE, LEAF, ROLES, SPINE
from fabricdesign.model.discovered import DiscoveredTopology, Interface
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.network import RunningLink, RunningNetwork, SwitchPort
from fabricdesign.running.session_links import links_by_session
from fabricdesign.running.tiers import find_tiers

_TIER_BY_ROLE = {ROLES[tier]: tier for tier in (LEAF, SPINE, CORE)}
_LINK_KINDS = ("physical", "lag", "subinterface")
_LONGEST_DESCRIPTION = 200
_WORD_START = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]")
_WORD_END = re.compile(r"(?<=[A-Za-z0-9])(?![A-Za-z0-9])")
_PORT_AFTER_NAME = re.compile(
    r"[\s:_,.-]+(?:port[\s:_]+)?([A-Za-z][A-Za-z-]* ?\d[\w/:]*?)(?=[_\s,;)\]\"']|$)", re.ASCII
)


def link_switches(
    switches: Sequence[RunningSwitch],
    cabling: DiscoveredTopology | None = None,
    stated_roles: Mapping[str, str] | None = None,
) -> RunningNetwork:
    """Join switches into a network. A port gets one link at most, from the surest source that has one for it."""
    stated_roles = stated_roles or {}
    roles = {**cabling.roles, **stated_roles} if cabling else stated_roles
    ports = PortFinder(switches)
    links: list[RunningLink] = []
    host_ports = set()
    cabled_devices = {}
    taken: set[tuple[str, str]] = set()

    def add(link: RunningLink) -> None:
        a, b, _ = link
        ends = ((a.switch.name, a.port.name), (b.switch.name, b.port.name))
        if taken.isdisjoint(ends) and a.switch is not b.switch:
            taken.update(ends)
            links.append(link)

    for observed in cabling.links if cabling else ():
        a = ports.find(observed.a)
        b = ports.find(observed.b)
        if a and b and "management" not in (a.port.kind, b.port.kind):
            add(RunningLink(a, b, "cables"))
        for near, far in ((a, observed.b), (b, observed.a)):
            if near and not ports.switch(far.device):
                cabled_devices[near.switch.name, near.port.name] = far.device
                if roles.get(far.device) == "host":
                    host_ports.add((near.switch.name, near.port.name))
    # A LAG's members stand for it.
    for link in links:
        taken.update((end.switch.name, end.port.parent) for end in (link.a, link.b))
    for link in _links_by_address(switches):
        add(link)
    for link in links_by_session(switches, taken):
        add(link)
    for link in _links_by_description(switches, ports, taken):
        add(link)

    by_name = {switch.name: switch for switch in switches}
    stated_tiers = {
        switch.name: _TIER_BY_ROLE[role]
        for device, role in roles.items()
        if role in _TIER_BY_ROLE and (switch := ports.switch(device))
    }
    tiers, doubtful = find_tiers(by_name, links, host_ports, stated_tiers)
    return RunningNetwork(
        switches=by_name,
        links=tuple(links),
        tiers=tiers,
        host_ports=frozenset(host_ports),
        cabled_ports=frozenset(cabled_devices),
        cabled_devices=cabled_devices,
        doubtful_tiers=frozenset(doubtful),
        lldp_neighbors=_lldp_neighbors(cabling, ports) if cabling else {},
    )


def _lldp_neighbors(cabling: DiscoveredTopology, ports: PortFinder) -> dict[tuple[str, str], str]:
    neighbors = {}
    for interface, devices in cabling.heard.items():
        near = ports.find(interface)
        far = ports.switch(min(devices))
        if near and far and len(devices) == 1:
            neighbors[near.switch.name, near.port.name] = far.name
    return neighbors


class PortFinder:
    """Looks up switches and their ports by any spelling of their names."""

    def __init__(self, switches: Iterable[RunningSwitch]) -> None:
        self._switches = {device_key(switch.name): switch for switch in switches}
        self._ports: dict[str, Mapping[str, RunningPort]] = {}
        self.first_letters = {switch.name[:1].lower() for switch in self._switches.values()}

    def switch(self, name: str) -> RunningSwitch | None:
        """Find a switch by its name, with or without its domain."""
        return self._switches.get(device_key(name))

    def find(self, interface: Interface) -> SwitchPort | None:
        """Find a port by its name or its alias."""
        switch = self.switch(interface.device)
        if switch is None:
            return None
        port = switch.ports.get(interface.port) or self._by_key(switch).get(port_key(interface.port))
        return SwitchPort(switch, port) if port else None

    def _by_key(self, switch: RunningSwitch) -> Mapping[str, RunningPort]:
        if switch.name not in self._ports:
            by_alias = {port_key(port.alias): port for port in switch.ports.values() if port.alias}
            by_name = {port_key(port.name): port for port in switch.ports.values() if port.kind != "subinterface"}
            self._ports[switch.name] = by_alias | by_name
        return self._ports[switch.name]


def point_to_point_subnet(address: str) -> str | None:
    """Name the subnet of an address if it holds just two hosts: a /31, /30, /127 or /126."""
    host, _, length = address.partition("/")
    if ":" in host:
        return str(ip_interface(address).network) if length in ("126", "127") else None
    if length not in ("30", "31"):
        return None
    # `ipaddress` would take most of the time for a large fabric.
    first_octets, _, last_octet = host.rpartition(".")
    size = 2 if length == "31" else 4
    return f"{first_octets}.{int(last_octet) // size * size}/{length}"


def _links_by_address(switches: Sequence[RunningSwitch]) -> Iterator[RunningLink]:
    """Pair the interfaces that have the two addresses of a subnet. A larger one counts if just two ports are in it."""
    ends_by_subnet: dict[str, list[tuple[str, SwitchPort]]] = defaultdict(list)
    for switch in switches:
        for port in switch.ports.values():
            for address in port.addresses if port.kind in _LINK_KINDS else ():
                subnet = point_to_point_subnet(address.value) or str(ip_interface(address.value).network)
                ends_by_subnet[subnet].append((address.value, SwitchPort(switch, port)))
    for ends in ends_by_subnet.values():
        if len(ends) == 2:
            (a_address, a), (b_address, b) = ends
            # Two leaves that give their servers' ports the same address are not linked.
            if a_address == b_address:
                continue
            if a.port.kind == b.port.kind == "physical":
                yield RunningLink(a, b, "addresses")
            else:
                yield from _cables_between(_carrier(a), _carrier(b))


def _carrier(end: SwitchPort) -> SwitchPort:
    """Give the port that carries a subinterface, or else the port itself."""
    if end.port.kind == "subinterface" and end.port.parent in end.switch.ports:
        return SwitchPort(end.switch, end.switch.ports[end.port.parent])
    return end


def _cables_between(a: SwitchPort, b: SwitchPort) -> Iterator[RunningLink]:
    """Yield a link for each member where both ends are LAGs of equal size, pairing them in order."""
    a_members = _members(a)
    b_members = _members(b)
    if len(a_members) != len(b_members):
        yield RunningLink(a, b, "addresses")
        return
    for a_member, b_member in zip(a_members, b_members, strict=True):
        yield RunningLink(a_member, b_member, "addresses")


def _members(end: SwitchPort) -> list[SwitchPort]:
    if end.port.kind != "lag":
        return [end]
    ports = end.switch.ports.values()
    members = [
        SwitchPort(end.switch, port) for port in ports if port.kind == "physical" and port.parent == end.port.name
    ]
    return members or [end]


def _links_by_description(
    switches: Sequence[RunningSwitch], ports: PortFinder, taken: set[tuple[str, str]]
) -> list[RunningLink]:
    """Pair the ports whose descriptions name each other, as in `to spine1:swp3`. One end's word is not enough."""
    named = {}
    for switch in switches:
        for port in switch.ports.values():
            if not port.description or port.kind != "physical" or (switch.name, port.name) in taken:
                continue
            if far := described_end(port, ports):
                named[switch.name, port.name] = RunningLink(SwitchPort(switch, port), far, "descriptions")
    links = []
    for link in named.values():
        back = named.get((link.b.switch.name, link.b.port.name))
        if back and back.b.port is link.a.port:
            links.append(link)
    return links


def described_end(port: RunningPort, ports: PortFinder) -> SwitchPort | None:
    """Find the port that a port's description names."""
    description = port.description[:_LONGEST_DESCRIPTION]
    for start in _WORD_START.finditer(description):
        if start[0].lower() not in ports.first_letters:
            continue
        for end in _WORD_END.finditer(description, start.end()):
            name = description[start.start() : end.start()]
            if " " in name or ":" in name:
                break
            if ports.switch(name) and (named := _PORT_AFTER_NAME.match(description, end.start())):
                return ports.find(Interface(name, named[1]))
    return None
