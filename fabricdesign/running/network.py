"""The switches that were read, with the links between them, and each one's tier."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from functools import cached_property
from typing import Literal, NamedTuple

from fabricdesign.records import dataclass
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Value


class SwitchPort(NamedTuple):
    """An interface of a switch whose config was read."""

    switch: RunningSwitch
    port: RunningPort

    def __str__(self) -> str:
        return f"{self.switch.name}:{self.port.name}"


class RunningLink(NamedTuple):
    """A link between two switches whose configs were read. Its ends are physical ports, or LAGs of unknown pairing."""

    a: SwitchPort
    b: SwitchPort
    basis: Literal["cables", "addresses", "descriptions"]
    """What shows it. A description may be out of date, so a finding that rests on one is no error."""


class AddressOwner(NamedTuple):
    """An interface that has an address."""

    switch: RunningSwitch
    port: RunningPort
    address: Value[str]
    """With its prefix length."""
    is_shared: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class RunningNetwork:
    """All switches whose configs were read. They may form several networks, or none."""

    switches: Mapping[str, RunningSwitch]
    links: tuple[RunningLink, ...]
    tiers: Mapping[str, int]
    """`LEAF`, `SPINE` or `CORE`, for each switch of which the links show it."""
    host_ports: frozenset[tuple[str, str]] = frozenset()
    """The names of each switch and port on which the cabling shows a host."""
    cabled_ports: frozenset[tuple[str, str]] = frozenset()
    """Those on which it shows any device whose config was not read."""
    cabled_devices: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The device on each of those."""
    doubtful_tiers: frozenset[str] = frozenset()
    """The switches whose tiers are a guess, since the evidence fits other tiers too."""
    lldp_neighbors: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By the names of a switch and a port, the one other switch that LLDP shows there."""

    @cached_property
    def _far_ends(self) -> dict[tuple[str, str], tuple[SwitchPort, RunningLink]]:
        ends = {}
        for link in self.links:
            ends[link.a.switch.name, link.a.port.name] = (link.b, link)
            ends[link.b.switch.name, link.b.port.name] = (link.a, link)
        return ends

    def far_end(self, switch: RunningSwitch, port: str) -> SwitchPort | None:
        """Find the other end of a port's link, if it leads to a switch that was read."""
        found = self._far_ends.get((switch.name, port))
        return found[0] if found else None

    def link_at(self, switch: RunningSwitch, port: str) -> RunningLink | None:
        """Find a port's link, if it leads to a switch that was read."""
        found = self._far_ends.get((switch.name, port))
        return found[1] if found else None

    @cached_property
    def neighbors(self) -> Mapping[str, Counter[str]]:
        """For each switch, the number of links to each of its neighbors."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in self.switches}
        for a, b, _ in self.links:
            counts[a.switch.name][b.switch.name] += 1
            counts[b.switch.name][a.switch.name] += 1
        return counts

    @cached_property
    def components(self) -> list[list[str]]:
        """The sets of switches that links join, as planes and separate networks are. One with no link is alone."""
        components = []
        reached: set[str] = set()
        for first in self.switches:
            if first in reached:
                continue
            members = [first]
            reached.add(first)
            for name in members:
                members += [neighbor for neighbor in self.neighbors[name] if neighbor not in reached]
                reached.update(self.neighbors[name])
            components.append(members)
        return components

    @cached_property
    def owners(self) -> Mapping[str, list[AddressOwner]]:
        """The interfaces that have each address, which is given without its prefix length. VRFs are not told apart."""
        owners: dict[str, list[AddressOwner]] = defaultdict(list)
        for owner in address_owners(self.switches.values()):
            owners[owner.address.value.partition("/")[0]].append(owner)
        return dict(owners)


def address_owners(switches: Iterable[RunningSwitch]) -> Iterator[AddressOwner]:
    """Yield every address of these switches."""
    for switch in switches:
        for port in switch.ports.values():
            for address in port.addresses:
                yield AddressOwner(switch, port, address, False)
            for address in port.shared_addresses:
                yield AddressOwner(switch, port, address, True)


def is_shut(port: RunningPort) -> bool:
    """Tell whether a port is known to be shut down."""
    return port.enabled is not None and not port.enabled.value


def is_bridged_in_use(port: RunningPort) -> bool:
    """Tell whether a port bridges for a purpose, as one that only does so by default may not."""
    return port.is_bridged and bool(port.description or port.access_vlan or port.is_trunk)


def share_a_vlan(a: RunningPort, b: RunningPort) -> bool:
    """Tell whether two ports are known to be access ports of one VLAN number."""
    return a.access_vlan is not None and b.access_vlan is not None and a.access_vlan.value == b.access_vlan.value


def is_drained(switch: RunningSwitch) -> bool:
    """Tell whether a switch's config is known to take it out of service."""
    return switch.routing.is_drained is not None and switch.routing.is_drained.value
