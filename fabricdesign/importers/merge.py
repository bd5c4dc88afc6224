"""Makes one survey of all that the files say: each link once, and what they disagree on kept."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from fabricdesign.errors import Problem
from fabricdesign.importers.file_links import Reading, Sighting, problem_at
from fabricdesign.importers.names import device_key, port_key
from fabricdesign.importers.spellings import device_spellings, with_whole_names
from fabricdesign.model.discovered import DiscoveredTopology, Interface, ObservedLink


def merge(readings: list[Reading], notes: list[Problem]) -> DiscoveredTopology:
    notes = [*notes, *(note for reading in readings for note in reading.notes)]
    sightings = with_whole_names(readings, notes)
    # A device's own spellings come before its neighbors'.
    names = [link.a_device for link in sightings] + [link.b_device for link in sightings]
    names += [name for reading in readings for name in (*sorted(reading.collected), *reading.roles)]
    devices = device_spellings(dict.fromkeys(names), notes)
    ends: dict[tuple[str, str], Interface] = {}

    def end(name: str, port: str) -> Interface:
        key = devices[name], port_key(port)
        return ends.get(key) or ends.setdefault(key, Interface(key[0], port if key[1] else ""))

    a_ends = [end(link.a_device, link.a_port) for link in sightings]
    links = _Links(notes)
    partial = []
    for a, link in zip(a_ends, sightings, strict=True):
        b = end(link.b_device, link.b_port)
        if a.port and b.port:
            links.add(a, b, link)
        else:
            partial.append((a, b, link))
    links.add_partial(partial)
    protocols = {reading.protocol for reading in readings} - {""}
    incomplete = {_host(name) for reading in readings for name in reading.incomplete}
    collected = {name for reading in readings for name in reading.listed if _host(name) not in incomplete}
    collected |= {name for reading in readings for name in reading.collected}
    return DiscoveredTopology(
        links=tuple(links.found),
        collected=frozenset(devices[name] for name in collected),
        roles={devices[name]: role for reading in readings for name, role in reading.roles.items()},
        protocol=protocols.pop() if len(protocols) == 1 else "",
        notes=tuple(notes),
        unnamed=frozenset(devices[name] for reading in readings for name in reading.unnamed if name in devices),
    )


def _host(name: str) -> str:
    return device_key(name).partition(".")[0]


def _text(end: Interface) -> str:
    return f"{end.device} {end.port}".strip()


class _Links:
    def __init__(self, notes: list[Problem]) -> None:
        self.found: list[ObservedLink] = []
        self.notes = notes
        self.by_ends: dict[tuple[Interface, Interface], int] = {}
        self.by_port: dict[Interface, int] = {}
        """The first link on each port."""

    def add(self, a: Interface, b: Interface, seen: Sighting) -> None:
        index = self.by_ends.get((a, b))
        if index is not None and (place := self.found[index].place).rpartition(":")[0] == seen.file:
            message = f"{_text(a)} to {_text(b)} is also listed at {place}, and counts once"
            self.notes.append(seen.problem(message, "if they are two links, give each its own ports"))
        index = self.by_ends.get((b, a)) if index is None else index
        if index is None:
            self.by_ends[a, b] = len(self.found)
            self._append(a, b, seen)
        else:
            self._confirm(index, seen)

    def add_partial(self, partial: list[tuple[Interface, Interface, Sighting]]) -> None:
        """Links that lack a port: one that may be a link already found is not counted again."""
        groups: dict[tuple[str, str], list[tuple[Interface, Interface, Sighting]]] = defaultdict(list)
        portless = []
        for a, b, seen in partial:
            known, other = (a, b) if a.port else (b, a)
            if not known.port:
                portless.append((a, b, seen))
            elif (index := self._link_to(known, other.device)) is not None:
                self._confirm(index, seen)
            else:
                groups[known.device, other.device].append((a, b, seen))
        for (near, far), group in groups.items():
            self._add_facing(group, groups.get((far, near), []) if near != far else [], near < far)
        self._add_portless(portless)

    def _link_to(self, end: Interface, device: str) -> int | None:
        index = self.by_port.get(end)
        return index if index is not None and self._far(index, end).device == device else None

    def _far(self, index: int, end: Interface) -> Interface:
        link = self.found[index]
        return link.b if link.a == end else link.a

    def _add_facing(
        self,
        group: list[tuple[Interface, Interface, Sighting]],
        facing: list[tuple[Interface, Interface, Sighting]],
        wins_tie: bool,
    ) -> None:
        """Two devices that each know only their own ports have as many links as the one that lists more."""
        ports, far_ports = ({a if a.port else b for a, b, _ in links} for links in (group, facing))
        is_kept = len(ports) > len(far_ports) or (len(ports) == len(far_ports) and wins_tie)
        is_certain = len(ports) == len(far_ports) == 1
        for a, b, seen in group:
            known, other = (a, b) if a.port else (b, a)
            if not is_kept and not is_certain:
                message = f"{_text(known)} is taken for an end of one of the links that {other.device} lists to it"
                self.notes.append(seen.problem(message, "name both ports of each link"))
            elif is_kept and (index := self._link_to(known, other.device)) is not None:
                self._confirm(index, seen)
            elif is_kept:
                other = next(iter(far_ports)) if is_certain else other
                self._append(*((known, other) if a.port else (other, known)), seen)

    def _add_portless(self, portless: list[tuple[Interface, Interface, Sighting]]) -> None:
        if not portless:
            return
        # Rows in one file and direction are parallel links; other files and the way back may repeat them.
        have = Counter(frozenset((link.a.device, link.b.device)) for link in self.found)
        listed: Counter[tuple[str, Interface, Interface]] = Counter()
        for a, b, seen in portless:
            pair = frozenset((a.device, b.device))
            listed[seen.file, a, b] += 1
            if listed[seen.file, a, b] > have[pair]:
                have[pair] += 1
                self._append(a, b, seen)
            else:
                message = f"{a.device} to {b.device} has no ports, and is taken for a link that is listed elsewhere"
                self.notes.append(seen.problem(message, "if it is another link, name its ports"))

    def _append(self, a: Interface, b: Interface, seen: Sighting) -> None:
        index = len(self.found)
        self.found.append(ObservedLink(a, b, seen.speed_gbps, f"{seen.file}:{seen.line}", seen.label, seen.network))
        if a == b:
            self.notes.append(seen.problem(f"{_text(a)} is linked to itself", "check for a loopback plug or a typo"))
        for near, far in ((a, b), (b, a)):
            if near.port and (first := self.by_port.setdefault(near, index)) != index:
                earlier = f"{_text(self._far(first, near))} at {self.found[first].place}"
                message = f"{_text(near)} goes to {_text(far)} here, and to {earlier}; both are kept"
                self.notes.append(problem_at(seen.file, seen.line, message, "check which is right, and up to date"))

    def _confirm(self, index: int, seen: Sighting) -> None:
        link = self.found[index]
        speeds = {link.speed_gbps or 0, seen.speed_gbps or 0} - {0}
        if len(speeds) > 1:
            message = (
                f"{_text(link.a)} to {_text(link.b)} is {seen.speed_gbps}G here, and {link.speed_gbps}G at "
                f"{link.place}; the lower is kept"
            )
            self.notes.append(seen.problem(message, "check which is right, and up to date"))
        speed, label, network = min(speeds, default=None), link.label or seen.label, link.network or seen.network
        if (speed, label, network) != (link.speed_gbps, link.label, link.network):
            self.found[index] = replace(link, speed_gbps=speed, label=label, network=network)
