"""A survey's links in the design's names, each once, apart from those that the design has no say in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.audit.cabling.adapters import Adapter, inferred_adapters, stated_adapters
from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface
from fabricdesign.importers import port_key
from fabricdesign.model.discovered import DiscoveredTopology, Interface


class Seen(NamedTuple):
    a: PlannedInterface
    b: PlannedInterface
    speed_gbps: int | None
    place: str
    label: str = ""
    assumed: bool = False
    """Whether a port was not named, and is taken to be the only one that it can well be."""


@dataclass
class Sightings:
    links: list[Seen] = field(default_factory=list)
    unidentified: list[Seen] = field(default_factory=list)
    """`a` is a planned port, and what is at `b` gave no name."""
    ignored: list[tuple[Seen, str]] = field(default_factory=list)
    adapters: list[Adapter] = field(default_factory=list)
    strange_ports: set[PlannedInterface] = field(default_factory=set)
    """Named as the planned switch names none of its ports."""


def sightings(plan: Plan, survey: DiscoveredTopology, adapter_pairs: Iterable[str] = ()) -> Sightings:
    found = Sightings(adapters=list(stated_adapters(plan, adapter_pairs)))
    links = _translated(plan, survey, found)
    kept, nameless = [], []
    for link in links:
        near = link if link.a.device in plan.devices else link._replace(a=link.b, b=link.a)
        if reason := _beside_the_plan(plan, near, found):
            found.ignored.append((link, reason))
        elif near.b.device in survey.unnamed and near.b.device not in plan.devices:
            nameless.append(near)
        else:
            kept.append(near)
    found.strange_ports &= {spot for link in kept for spot in link[:2]}
    found.links = _once(_completed(plan, kept))
    taken = {spot for link in found.links for spot in link[:2]}
    for link in nameless:
        if link.a in taken:
            found.ignored.append((link, "a second, nameless neighbor on one port, such as a NIC's own LLDP agent"))
        else:
            (found.unidentified if link.a in plan.at else found.links).append(link)
            taken.add(link.a)
    return found


def _translated(plan: Plan, survey: DiscoveredTopology, found: Sightings) -> list[Seen]:
    """A host's port whose name we can't place is left empty, unless its far end is foreign too."""
    stated = {(own.role, port_key(own.name)): own.port for own in found.adapters}
    own_names: set[PlannedInterface] = set()

    def spot(end: Interface) -> PlannedInterface:
        if not (device := plan.device(end.device)):
            return plan.bmc(end.device) or PlannedInterface(*end)
        if port := stated.get((plan.devices[device].role, port_key(end.port))):
            return PlannedInterface(device, port)
        if known := plan.spot(device, end.port):
            return known
        if end.port:
            (found.strange_ports if device in plan.switch_network else own_names).add(
                PlannedInterface(device, end.port)
            )
        return PlannedInterface(device, end.port)

    links = [Seen(spot(link.a), spot(link.b), link.speed_gbps, link.place, link.label) for link in survey.links]
    ends = (pair for link in links for pair in ((link.a, link.b), (link.b, link.a)) if pair[0] in own_names)
    found.adapters += inferred_adapters(plan, ends)
    ports = {(own.role, port_key(own.name)): own.port for own in found.adapters}

    def placed(own: PlannedInterface, far: PlannedInterface) -> PlannedInterface:
        if own not in own_names:
            return own
        planned = PlannedInterface(own.device, ports.get((plan.devices[own.device].role, port_key(own.port)), ""))
        return (
            planned
            if planned in plan.at
            else PlannedInterface(own.device, "" if far.device in plan.devices else own.port)
        )

    return [link._replace(a=placed(link.a, link.b), b=placed(link.b, link.a)) for link in links] if own_names else links


def _beside_the_plan(plan: Plan, link: Seen, found: Sightings) -> str:
    """Why the design has no say in this link, whose `a` is one of its devices if either end is."""
    if link.a in plan.at or link.b in plan.at:
        return ""
    if link.a.device not in plan.devices:
        return "neither device is in the design"
    if plan.is_management_port(link.a) or plan.is_management_port(link.b):
        return "a management port that the design does not plan"
    if link.a in plan.reserved or link.b in plan.reserved:
        return "the port that is kept for the fabric manager"
    if link.b.device not in plan.devices and (
        link.a.device not in plan.switch_network or link.a in found.strange_ports
    ):
        return "neither the port nor the device at its far end is in the design"
    return ""


def _once(links: Sequence[Seen]) -> list[Seen]:
    """Two ends may know one link by different names."""
    merged: dict[object, Seen] = {}
    for index, link in enumerate(links):
        key = frozenset(link[:2]) if link.a.port or link.b.port else index
        if (first := merged.setdefault(key, link)) is not link:
            speed = min(filter(None, (first.speed_gbps, link.speed_gbps)), default=None)
            merged[key] = first._replace(
                speed_gbps=speed, label=first.label or link.label, assumed=first.assumed and link.assumed
            )
    return list(merged.values())


def _completed(plan: Plan, links: Sequence[Seen]) -> list[Seen]:
    """Fills in ports that were not named: first where the link is as planned, then by elimination."""
    done = [link for link in links if link.a.port and link.b.port]
    if len(done) == len(links):
        return done
    far = {near: other for link in done for near, other in ((link.a, link.b), (link.b, link.a))}
    partial = [link if link.a.port else link._replace(a=link.b, b=link.a) for link in links if not all(link.a + link.b)]

    def settle(link: Seen, a: PlannedInterface, b: PlannedInterface) -> None:
        done.append(link._replace(a=a, b=b, assumed=True))
        far[a], far[b] = b, a

    astray: dict[str, list[Seen]] = defaultdict(list)
    for link in _once([link for link in partial if link.a.port]):
        known = [own for own in (far.get(link.a), plan.peer(link.a)) if own and own.device == link.b.device]
        if known and far.get(known[0], link.a) == link.a:
            settle(link, link.a, known[0])
        else:
            astray[link.b.device].append(link)
    for link in (link for link in partial if not link.a.port):
        pairs = ((own, plan.peer(own)) for own in plan.spots.get(link.a.device, ()) if own not in far)
        if pair := next(((a, b) for a, b in pairs if b and b.device == link.b.device and b not in far), None):
            settle(link, *pair)
        else:
            done.append(link)
    for device, own_links in astray.items():
        for link in own_links:
            network = plan.network_of(link.a)
            free = [own for own in plan.spots.get(device, ()) if own not in far and plan.at[own].network == network]
            toward = [own for own in free if (peer := plan.peer(own)) and peer.device == link.a.device]
            if len(toward) == 1 or (len(free) == 1 and len(own_links) == 1):
                settle(link, link.a, (toward or free)[0])
            else:
                done.append(link)
    return done
