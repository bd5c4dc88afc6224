"""Puts the links of a discovered topology into the design's names, and sets aside those that it has no say in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fabricdesign.audit.cabling.adapters import HostPortKey, inferred_adapters, planned_port_by_adapter, stated_adapters
from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface
from fabricdesign.audit.cabling.result import AdapterMatch
from fabricdesign.model.discovered import DiscoveredTopology, Interface
from fabricdesign.records import dataclass


class ResolvedLink(NamedTuple):
    """An observed link, with the design's names for its ends as far as they could be found."""

    a: PlannedInterface
    b: PlannedInterface
    speed_gbps: int | None
    place: str
    """Where the link was first read, as `file:line`."""
    label: str = ""
    has_assumed_port: bool = False
    """Whether a port was not named, and is taken to be the only one that it can well be."""

    @property
    def ends(self) -> tuple[PlannedInterface, PlannedInterface]:
        return self.a, self.b

    @property
    def names_both_ports(self) -> bool:
        return bool(self.a.port and self.b.port)

    def flipped(self) -> ResolvedLink:
        return self._replace(a=self.b, b=self.a)


class SetAsideLink(NamedTuple):
    """An observed link that a step of the audit can't use, and why."""

    link: ResolvedLink
    reason: str


@dataclass(frozen=True, kw_only=True)
class ObservedCabling:
    """All links of a discovered topology, sorted by what the audit can say of them."""

    links: list[ResolvedLink]
    """The links to check, each once."""
    unidentified: list[ResolvedLink]
    """The links whose `a` is a planned port, and whose `b` gave no name."""
    ignored: list[SetAsideLink]
    adapters: list[AdapterMatch]
    unknown_switch_ports: set[PlannedInterface]
    """The ports in `links` that have a name which the planned switch gives to none of its ports."""


def observed_cabling(
    plan: CablingPlan, discovered: DiscoveredTopology, adapter_arguments: Iterable[str] = ()
) -> ObservedCabling:
    """Resolve the discovered links. `adapter_arguments` are the values of `--adapter`."""
    resolver = _NameResolver(plan, adapter_arguments)
    named = []
    nameless = []
    ignored = []
    for link in resolver.resolve(discovered):
        outward = link if link.a.device in plan.devices else link.flipped()
        if reason := _reason_to_ignore(plan, outward, resolver.unknown_switch_ports):
            ignored.append(SetAsideLink(link, reason))
        elif outward.b.device in discovered.unnamed and outward.b.device not in plan.devices:
            nameless.append(outward)
        else:
            named.append(outward)
    links = _without_duplicates(_with_ports_filled_in(plan, named))

    unidentified = []
    occupied = _ends_of(links)
    for link in nameless:
        if link.a in occupied:
            reason = "a second, nameless neighbor on one port, such as a NIC's own LLDP agent"
            ignored.append(SetAsideLink(link, reason))
        elif link.a in plan.link_at:
            unidentified.append(link)
        else:
            links.append(link)
        occupied.add(link.a)
    return ObservedCabling(
        links=links,
        unidentified=unidentified,
        ignored=ignored,
        adapters=resolver.adapters,
        unknown_switch_ports=resolver.unknown_switch_ports & _ends_of(named),
    )


def _ends_of(links: Iterable[ResolvedLink]) -> set[PlannedInterface]:
    return {end for link in links for end in link.ends}


class _NameResolver:
    """Turns the names in the files into the design's, and keeps what it learns of the ports that it does not know."""

    def __init__(self, plan: CablingPlan, adapter_arguments: Iterable[str]) -> None:
        self.adapters = list(stated_adapters(plan, adapter_arguments))
        self.unknown_switch_ports: set[PlannedInterface] = set()
        self._unknown_host_ports: set[PlannedInterface] = set()
        self._plan = plan
        self._port_by_adapter = planned_port_by_adapter(self.adapters)

    def resolve(self, discovered: DiscoveredTopology) -> list[ResolvedLink]:
        """Resolve each end by its name, and then the hosts' remaining adapters by how most hosts are cabled."""
        links = [
            ResolvedLink(
                a=self._by_name(link.a),
                b=self._by_name(link.b),
                speed_gbps=link.speed_gbps,
                place=link.place,
                label=link.label,
            )
            for link in discovered.links
        ]
        if not self._unknown_host_ports:
            return links
        directions = [pair for link in links for pair in ((link.a, link.b), (link.b, link.a))]
        adapters_and_far_ends = [(end, far_end) for end, far_end in directions if end in self._unknown_host_ports]
        self.adapters += inferred_adapters(self._plan, adapters_and_far_ends)
        self._port_by_adapter = planned_port_by_adapter(self.adapters)
        return [link._replace(a=self._by_adapter(link.a, link.b), b=self._by_adapter(link.b, link.a)) for link in links]

    def _by_name(self, end: Interface) -> PlannedInterface:
        plan = self._plan
        device = plan.find_device(end.device)
        if not device:
            return plan.find_bmc(end.device) or PlannedInterface(end.device, end.port)
        if stated_port := HostPortKey.of(plan, device, end.port).planned_port(self._port_by_adapter):
            return PlannedInterface(device, stated_port)
        if known := plan.find_interface(device, end.port):
            return known
        unknown = PlannedInterface(device, end.port)
        if end.port and plan.is_switch(device):
            self.unknown_switch_ports.add(unknown)
        elif end.port:
            self._unknown_host_ports.add(unknown)
        return unknown

    def _by_adapter(self, end: PlannedInterface, far_end: PlannedInterface) -> PlannedInterface:
        """Replace a host's own name for an adapter by the planned port that it was matched to."""
        if end not in self._unknown_host_ports:
            return end
        plan = self._plan
        port = HostPortKey.of(plan, end.device, end.port).planned_port(self._port_by_adapter)
        matched = PlannedInterface(end.device, port)
        if matched in plan.link_at:
            return matched
        if far_end.device in plan.devices:
            # Left unnamed, the port may yet be filled in from the far end.
            return PlannedInterface(end.device, "")
        return end


def _reason_to_ignore(plan: CablingPlan, link: ResolvedLink, unknown_switch_ports: set[PlannedInterface]) -> str | None:
    """Say why the design has no say in a link, whose `a` is on one of its devices if either end is."""
    if link.a in plan.link_at or link.b in plan.link_at:
        return None
    if link.a.device not in plan.devices:
        return "neither device is in the design"
    if plan.is_switch_management_port(link.a) or plan.is_switch_management_port(link.b):
        return "a management port that the design does not plan"
    if link.a in plan.manager_ports or link.b in plan.manager_ports:
        return "the port that is kept for the fabric manager"
    if link.a in plan.outside_ports and link.b.device not in plan.devices:
        return "a port that is kept for the site or the provisioning server"
    is_free_front_port = plan.is_switch(link.a.device) and link.a not in unknown_switch_ports
    if link.b.device not in plan.devices and not is_free_front_port:
        return "neither the port nor the device at its far end is in the design"
    return None


def _without_duplicates(links: Sequence[ResolvedLink]) -> list[ResolvedLink]:
    """Merge the links that have the same ends, now that the names by which those knew them are resolved."""
    merged: dict[frozenset[PlannedInterface] | int, ResolvedLink] = {}
    for index, link in enumerate(links):
        # Links that name neither port may well be parallel links, so each stays.
        key = frozenset(link.ends) if link.a.port or link.b.port else index
        first = merged.get(key)
        if first is None:
            merged[key] = link
            continue
        speeds_gbps = [speed for speed in (first.speed_gbps, link.speed_gbps) if speed]
        merged[key] = first._replace(
            speed_gbps=min(speeds_gbps, default=None),
            label=first.label or link.label,
            has_assumed_port=first.has_assumed_port and link.has_assumed_port,
        )
    return list(merged.values())


def _with_ports_filled_in(plan: CablingPlan, links: Sequence[ResolvedLink]) -> list[ResolvedLink]:
    """Fill in the ports that were not named: first where the link can be as planned, and then by elimination."""
    complete = [link for link in links if link.names_both_ports]
    if len(complete) == len(links):
        return complete
    # Of a link that names one port, `a` is made the end that has it.
    incomplete = [link if link.a.port else link.flipped() for link in links if not link.names_both_ports]
    filler = _PortFiller(plan, complete)

    unexplained_by_device: dict[str, list[ResolvedLink]] = defaultdict(list)
    for link in _without_duplicates([link for link in incomplete if link.a.port]):
        if not filler.fill_far_port_as_known(link):
            unexplained_by_device[link.b.device].append(link)
    for link in incomplete:
        if not link.a.port:
            filler.fill_both_ports_as_planned(link)
    for unexplained in unexplained_by_device.values():
        for link in unexplained:
            filler.fill_far_port_by_elimination(link, is_only_unexplained=len(unexplained) == 1)
    return filler.links


class _PortFiller:
    """Gives links the ports that they do not name, and keeps track of which ports are taken."""

    def __init__(self, plan: CablingPlan, complete_links: list[ResolvedLink]) -> None:
        self.links = list(complete_links)
        self._plan = plan
        self._far_end: dict[PlannedInterface, PlannedInterface] = {}
        for link in complete_links:
            self._connect(link.a, link.b)

    def fill_far_port_as_known(self, link: ResolvedLink) -> bool:
        """Take the port that another file shows at the far end, or else the planned one. Tell whether either fits."""
        candidates = (self._far_end.get(link.a), self._plan.peer(link.a))
        far_end = next((end for end in candidates if end and end.device == link.b.device), None)
        if not far_end:
            return False
        holds_another_link = far_end in self._far_end and self._far_end[far_end] != link.a
        if holds_another_link:
            return False
        self._add_filled_in(link, link.a, far_end)
        return True

    def fill_both_ports_as_planned(self, link: ResolvedLink) -> None:
        """Take the first link planned between the two devices whose ports are both free, or keep the link as it is."""
        for end in self._free_interfaces(link.a.device):
            far_end = self._plan.peer(end)
            if far_end and far_end.device == link.b.device and far_end not in self._far_end:
                self._add_filled_in(link, end, far_end)
                return
        self.links.append(link)

    def fill_far_port_by_elimination(self, link: ResolvedLink, *, is_only_unexplained: bool) -> None:
        """Take the only port of the far device that is left for this link, or keep the link as it is."""
        plan = self._plan
        network = plan.network_of(link.a)
        free = [end for end in self._free_interfaces(link.b.device) if plan.network_of(end) == network]
        facing_near_device = [end for end in free if (peer := plan.peer(end)) and peer.device == link.a.device]
        if len(facing_near_device) == 1:
            self._add_filled_in(link, link.a, facing_near_device[0])
        elif len(free) == 1 and is_only_unexplained:
            self._add_filled_in(link, link.a, free[0])
        else:
            self.links.append(link)

    def _free_interfaces(self, device: str) -> list[PlannedInterface]:
        return [end for end in self._plan.interfaces_of.get(device, ()) if end not in self._far_end]

    def _add_filled_in(self, link: ResolvedLink, a: PlannedInterface, b: PlannedInterface) -> None:
        self.links.append(link._replace(a=a, b=b, has_assumed_port=True))
        self._connect(a, b)

    def _connect(self, a: PlannedInterface, b: PlannedInterface) -> None:
        self._far_end[a] = b
        self._far_end[b] = a
