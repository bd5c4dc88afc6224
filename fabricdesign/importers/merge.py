"""Makes one discovered topology of all that the files report: each link once, and what they disagree on kept."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.errors import Problem
from fabricdesign.importers.both_ends import count_doubts, other_names, with_own_port_names
from fabricdesign.importers.cut_names import links_with_whole_names
from fabricdesign.importers.file_links import FileLinks, ReportedLink
from fabricdesign.importers.names import device_key, is_management_port, port_key
from fabricdesign.importers.roles import add_role
from fabricdesign.importers.spellings import device_spellings
from fabricdesign.model.discovered import DiscoveredTopology, Interface, NamingNote, ObservedLink

_CHECK_WHICH = "check which is right, and up to date"


class _LinkMention(NamedTuple):
    """A link as one line of one file reports it, with its ends in the topology's spellings."""

    a: Interface
    b: Interface
    source: ReportedLink

    @property
    def known_end(self) -> Interface:
        """The end that has a port, in a mention that names only one."""
        return self.a if self.a.port else self.b

    @property
    def portless_end(self) -> Interface:
        return self.b if self.a.port else self.a

    def with_portless_end(self, end: Interface) -> _LinkMention:
        """Fill in the end that had no port."""
        return self._replace(b=end) if self.a.port else self._replace(a=end)


def merge(readings: Sequence[FileLinks], earlier_notes: Iterable[Problem]) -> DiscoveredTopology:
    """Give each device and port one spelling, and count each link once however often it is reported."""
    notes = list(earlier_notes)
    for reading in readings:
        notes += reading.notes
    if names := other_names(readings, notes):
        readings = [reading.renamed(names) if reading.is_neighbor_table else reading for reading in readings]
        notes = [note for note in notes if not (isinstance(note, NamingNote) and note.device in names)]
    reported, cut_names = links_with_whole_names(readings, notes)
    spelling = device_spellings(_device_names(readings, reported), notes)
    table_files = {reading.file for reading in readings if reading.is_neighbor_table}
    collected = frozenset(spelling[name] for name in _collected_devices(readings))
    heard: dict[Interface, set[str]] = {}
    if from_tables := [link for link in reported if link.file in table_files]:
        for link in from_tables:
            heard.setdefault(Interface(spelling[link.a_device], link.a_port), set()).add(spelling[link.b_device])
        notes += count_doubts(from_tables, spelling, collected)
        reported = [link for link in reported if link.file not in table_files]
        reported += with_own_port_names(from_tables, spelling)
    unnamed = frozenset(spelling[name] for reading in readings for name in reading.unnamed if name in spelling)
    sent_names = {name: sent for reading in readings for name, sent in reading.sent_names.items()} | cut_names
    sent_names = {spelling[name]: sent for name, sent in sent_names.items() if name in spelling}
    unnamed = unnamed.union(sent_names)
    links = _LinkMerger(notes, unnamed).merge(_mentions(reported, spelling))
    protocols = {reading.protocol for reading in readings if reading.protocol}
    return DiscoveredTopology(
        links=links,
        collected=collected,
        roles=_roles(readings, spelling),
        protocol=protocols.pop() if len(protocols) == 1 else "",
        notes=tuple(notes),
        unnamed=unnamed,
        sent_names=sent_names,
        heard=heard,
    )


def _roles(readings: Sequence[FileLinks], spelling: Mapping[str, str]) -> dict[str, str]:
    """Gather the roles that files state, and for other devices the role on which all their announcements agree."""
    announced: defaultdict[str, set[str]] = defaultdict(set)
    roles: dict[str, str] = {}
    for reading in readings:
        for name, role in reading.roles.items():
            add_role(roles, spelling[name], role)
        for name, role in sorted(reading.announced_roles):
            if name in spelling:
                announced[spelling[name]].add(role)
    return {device: min(agreed) for device, agreed in announced.items() if len(agreed) == 1} | roles


def _device_names(readings: Sequence[FileLinks], links: Sequence[ReportedLink]) -> list[str]:
    """List every spelling of every device once. A device's own spellings come before its neighbors'."""
    names = [link.a_device for link in links]
    names += [link.b_device for link in links]
    for reading in readings:
        names += sorted(reading.collected)
        names += reading.roles
    return list(dict.fromkeys(names))


def _mentions(links: Sequence[ReportedLink], spelling: Mapping[str, str]) -> list[_LinkMention]:
    """Respell the ends of all links. A port keeps its first spelling, and its own device's comes first."""
    interfaces: dict[tuple[str, str], Interface] = {}

    def interface(name: str, port: str) -> Interface:
        device = spelling[name]
        key = port_key(port)
        if (device, key) not in interfaces:
            interfaces[device, key] = Interface(device, port if key else "")
        return interfaces[device, key]

    a_ends = [interface(link.a_device, link.a_port) for link in links]
    b_ends = [interface(link.b_device, link.b_port) for link in links]
    return [_LinkMention(a, b, link) for a, b, link in zip(a_ends, b_ends, links, strict=True)]


def _collected_devices(readings: Sequence[FileLinks]) -> set[str]:
    """Find the devices whose links were all read, from their own tables or from lists that lost no row of theirs."""
    incomplete = {_bare_host(name) for reading in readings for name in reading.incomplete}
    collected = set()
    for reading in readings:
        collected |= reading.collected
        collected |= {name for name in reading.listed if _bare_host(name) not in incomplete}
    return collected


def _bare_host(name: str) -> str:
    return device_key(name).partition(".")[0]


def _end_text(end: Interface) -> str:
    return f"{end.device} {end.port}".strip()


class _LinkMerger:
    """Builds the list of distinct links, and adds to `notes` what is doubtful about them."""

    def __init__(self, notes: list[Problem], unnamed: frozenset[str]) -> None:
        self._notes = notes
        self._unnamed = unnamed
        self._links: list[ObservedLink] = []
        self._index_by_ends: dict[tuple[Interface, Interface], int] = {}
        self._first_index_by_port: dict[Interface, int] = {}

    def merge(self, mentions: Iterable[_LinkMention]) -> tuple[ObservedLink, ...]:
        """Add the links that name both ports first, since one that lacks a port may be any of those again."""
        with_one_port = []
        with_no_port = []
        for mention in mentions:
            if mention.a.port and mention.b.port:
                self._add_with_both_ports(mention)
            elif mention.a.port or mention.b.port:
                with_one_port.append(mention)
            else:
                with_no_port.append(mention)
        self._add_with_one_port(with_one_port)
        self._add_with_no_port(with_no_port)
        return tuple(self._links)

    def _add_with_both_ports(self, mention: _LinkMention) -> None:
        a, b, source = mention
        if (a, b) in self._index_by_ends:
            index = self._index_by_ends[a, b]
            place = self._links[index].place
            if place.rpartition(":")[0] == source.file:
                message = f"{_end_text(a)} to {_end_text(b)} is also listed at {place}, and counts once"
                self._notes.append(source.doubt(message, "if they are two links, give each its own ports"))
            self._confirm(index, source)
        elif (b, a) in self._index_by_ends:
            self._confirm(self._index_by_ends[b, a], source)
        else:
            self._index_by_ends[a, b] = len(self._links)
            self._append(mention)

    def _add_with_one_port(self, mentions: Iterable[_LinkMention]) -> None:
        by_devices: defaultdict[tuple[str, str], list[_LinkMention]] = defaultdict(list)
        for mention in mentions:
            if not self._confirm_if_known(mention):
                by_devices[mention.known_end.device, mention.portless_end.device].append(mention)
        for (near, far), from_near in by_devices.items():
            from_far = by_devices.get((far, near), []) if near != far else []
            self._add_one_side(from_near, from_far, wins_tie=near < far)

    def _add_one_side(self, from_near: list[_LinkMention], from_far: list[_LinkMention], wins_tie: bool) -> None:
        """Add the links that one device lists to another, unless the other's list of them is the one to keep.

        Two devices that each know only their own ports have as many links as the one that lists more.
        """
        near_ports = {mention.known_end for mention in from_near}
        far_ports = {mention.known_end for mention in from_far}
        is_single_link = len(near_ports) == len(far_ports) == 1
        is_tie = len(near_ports) == len(far_ports)
        if len(near_ports) > len(far_ports) or (is_tie and wins_tie):
            for mention in from_near:
                if self._confirm_if_known(mention):
                    continue
                if is_single_link:  # The far device's one port must be this link's.
                    mention = mention.with_portless_end(from_far[0].known_end)
                self._append(mention)
        elif not is_single_link:
            for mention in from_near:
                message = (
                    f"{_end_text(mention.known_end)} is taken for an end of one of the links that "
                    f"{mention.portless_end.device} lists to it"
                )
                self._notes.append(mention.source.problem(message, "name both ports of each link"))

    def _add_with_no_port(self, mentions: Sequence[_LinkMention]) -> None:
        """Count rows in one file and direction as parallel links. Other files and the way back may repeat them."""
        if not mentions:
            return
        links_between = Counter(frozenset((link.a.device, link.b.device)) for link in self._links)
        rows_so_far: Counter[tuple[str, Interface, Interface]] = Counter()
        for mention in mentions:
            a, b, source = mention
            pair = frozenset((a.device, b.device))
            rows_so_far[source.file, a, b] += 1
            if rows_so_far[source.file, a, b] > links_between[pair]:
                links_between[pair] += 1
                self._append(mention)
            else:
                message = f"{a.device} to {b.device} has no ports, and is taken for a link that is listed elsewhere"
                self._notes.append(source.doubt(message, "if it is another link, name its ports"))

    def _confirm_if_known(self, mention: _LinkMention) -> bool:
        """Take a mention with one port for the link already on that port, if that leads to the same device."""
        index = self._first_index_by_port.get(mention.known_end)
        if index is None or self._far_end(index, mention.known_end).device != mention.portless_end.device:
            return False
        self._confirm(index, mention.source)
        return True

    def _far_end(self, index: int, near: Interface) -> Interface:
        link = self._links[index]
        return link.b if link.a == near else link.a

    def _append(self, mention: _LinkMention) -> None:
        """Add a new link, with a note if one of its ports already has another."""
        a, b, source = mention
        index = len(self._links)
        link = ObservedLink(
            a=a,
            b=b,
            speed_gbps=source.speed_gbps,
            place=f"{source.file}:{source.line}",
            label=source.label,
            network=source.network,
        )
        self._links.append(link)
        if a == b:
            message = f"{_end_text(a)} is linked to itself"
            self._notes.append(source.problem(message, "check for a loopback plug or a typo"))
        for near, far in ((a, b), (b, a)):
            if not near.port:
                continue
            first = self._first_index_by_port.setdefault(near, index)
            if first == index:
                continue
            earlier_end = self._far_end(first, near)
            # A NIC's own LLDP agent is a second, nameless neighbor on its server's port.
            if self._unnamed.isdisjoint((far.device, earlier_end.device)):
                earlier = f"{_end_text(earlier_end)} at {self._links[first].place}"
                message = f"{_end_text(near)} goes to {_end_text(far)} here, and to {earlier}; both are kept"
                # Management ports often share a segment, and their links count in no figure.
                note = source.problem if is_management_port(near.port) else source.doubt
                self._notes.append(note(message, _CHECK_WHICH))

    def _confirm(self, index: int, source: ReportedLink) -> None:
        """Fill in what a further mention adds to a link. Of two speeds, the lower is kept."""
        link = self._links[index]
        speeds_gbps = {gbps for gbps in (link.speed_gbps, source.speed_gbps) if gbps}
        if len(speeds_gbps) > 1:
            message = (
                f"{_end_text(link.a)} to {_end_text(link.b)} is {source.speed_gbps}G here, and {link.speed_gbps}G at "
                f"{link.place}; the lower is kept"
            )
            self._notes.append(source.problem(message, "check which speed is right"))
        speed_gbps = min(speeds_gbps, default=None)
        label = link.label or source.label
        network = link.network or source.network
        if (speed_gbps, label, network) != (link.speed_gbps, link.label, link.network):
            self._links[index] = replace(link, speed_gbps=speed_gbps, label=label, network=network)
