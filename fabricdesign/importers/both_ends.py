"""Compares what the two ends of each link report, since a device or a port may go by another name at the far end."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from fabricdesign.errors import Problem
from fabricdesign.importers.file_links import FileLinks, ReportedLink
from fabricdesign.importers.names import device_key, is_default_name, is_management_port, is_switch_port, port_key
from fabricdesign.model.discovered import LinkDoubt
from fabricdesign.units import counted

_DevicePair = tuple[str, str]
_IPV4_ADDRESS = re.compile(r"\d{1,3}(?:[._-]\d{1,3}){3}")


def other_names(readings: Sequence[FileLinks], notes: list[Problem]) -> dict[str, str]:
    """Find the real name of each device that goes by a chassis ID or by its file's name, where another table has it."""
    tables = [reading for reading in readings if reading.is_neighbor_table]
    unnamed = {name for table in tables for name in table.unnamed}
    file_named = {table.named_after_file for table in tables if table.named_after_file}
    if not unnamed and not file_named:
        return {}
    links = [link for table in tables for link in table.links]
    truncated = {name for table in tables for name in table.truncated_names}
    announced = {device_key(link.b_device) for link in links}
    owners = {device_key(link.a_device) for link in links}
    neighbors_on: defaultdict[tuple[str, str], list[ReportedLink]] = defaultdict(list)
    for link in links:
        neighbors_on[device_key(link.a_device), port_key(link.a_port)].append(link)

    candidates: defaultdict[str, set[str]] = defaultdict(set)
    for table in tables:
        for chassis, name in table.chassis_names:
            if chassis in unnamed:
                candidates[chassis].add(name)
        for address, name in table.address_names:
            if address in file_named:
                candidates[address].add(name)
    for link in links:
        way_back = neighbors_on.get((device_key(link.b_device), port_key(link.b_port)), [])
        if len(way_back) != 1:
            continue
        heard = way_back[0].b_device
        if heard in unnamed:
            if not is_default_name(link.a_device):
                candidates[heard].add(link.a_device)
        elif link.a_device in file_named and device_key(link.a_device) not in announced:
            names_this_port = port_key(way_back[0].b_port) == port_key(link.a_port)
            if names_this_port and heard not in truncated and device_key(heard) not in owners:
                candidates[link.a_device].add(heard)

    # A name that is cut short may be that of the switch that seems not to be listed.
    with_whole_names = {name for table in tables if not table.truncated_names for name in table.unnamed}
    for heard, switch in _only_switches_not_listed_back(links, with_whole_names):
        if not candidates[heard]:
            candidates[heard].add(switch)

    unannounced = {name for name in file_named if device_key(name) not in announced and not candidates.get(name)}
    for file_name, name in _tables_by_ports(links, unannounced, unnamed | truncated):
        candidates[file_name].add(name)

    names = {old: min(new) for old, new in candidates.items() if len({device_key(name) for name in new}) == 1}
    for table in tables:
        if owner := names.get(table.named_after_file):
            message = f"is read as the table of {owner}, which its neighbors list on the same links"
            notes.append(Problem((), message, "if that is wrong, give --device FILE=NAME", table.file))
        elif table.named_after_file in unannounced and _IPV4_ADDRESS.fullmatch(table.named_after_file):
            message = "is named by an address, so its device may count again under the name that its neighbors list"
            notes.append(
                LinkDoubt((), message, "name the file after its device, or give --device FILE=NAME", table.file)
            )
    return names


def _tables_by_ports(links: Sequence[ReportedLink], owners: set[str], unusable: set[str]) -> Iterator[tuple[str, str]]:
    """Pair each of `owners` with the one device without a table whose links, as its neighbors list them, it all has."""
    if not owners:
        return
    with_tables = {device_key(link.a_device) for link in links}
    by_ports: defaultdict[tuple[str, str], list[ReportedLink]] = defaultdict(list)
    links_to: defaultdict[str, list[ReportedLink]] = defaultdict(list)
    for link in links:
        if link.a_device in owners:
            by_ports[port_key(link.a_port), port_key(link.b_port)].append(link)
        if link.b_port and link.b_device not in unusable and device_key(link.b_device) not in with_tables:
            links_to[link.b_device].append(link)

    def owners_of_way_back(link: ReportedLink) -> set[str]:
        found = set()
        for back in by_ports.get((port_key(link.b_port), port_key(link.a_port)), ()):
            heard = device_key(back.b_device)
            may_be_its_name = link.a_device in owners and heard not in with_tables
            if heard != device_key(link.b_device) and (may_be_its_name or heard == device_key(link.a_device)):
                found.add(back.a_device)
        return found

    for name, listed in links_to.items():
        fitting = set.intersection(*map(owners_of_way_back, listed))
        if len(fitting) == 1:
            yield fitting.pop(), name


def _only_switches_not_listed_back(links: Sequence[ReportedLink], unnamed: set[str]) -> Iterator[tuple[str, str]]:
    """Pair a device's nameless switch neighbors with the one switch that lists as many links to it, unanswered.

    This needs no port's name, so it also works where both ends send aliases.
    """
    listed: defaultdict[str, set[str]] = defaultdict(set)
    nameless: defaultdict[str, list[str]] = defaultdict(list)
    for link in links:
        listed[device_key(link.a_device)].add(device_key(link.b_device))
        if link.b_device in unnamed and is_switch_port(link.b_port) and not is_management_port(link.a_port):
            nameless[device_key(link.a_device)].append(link.b_device)
    unanswered: defaultdict[str, list[str]] = defaultdict(list)
    for link in links:
        far = device_key(link.b_device)
        if far in nameless and device_key(link.a_device) not in listed[far] and is_switch_port(link.a_port):
            unanswered[far].append(link.a_device)
    for device, owners in unanswered.items():
        if len(set(owners)) == 1 and len(owners) == len(nameless[device]) and not is_default_name(owners[0]):
            yield from zip(nameless[device], owners, strict=True)


def with_own_port_names(links: Sequence[ReportedLink], spelling: Mapping[str, str]) -> list[ReportedLink]:
    """Give the far port of each neighbor table's link the name that it has in its own device's table.

    SONiC sends an alias in place of a port's name, and Junos an SNMP index. Each link would otherwise count twice.
    """
    reports = _reports_by_pair(links, spelling)
    aliasing = _devices_that_send_other_names(reports)

    replacements: dict[ReportedLink, ReportedLink | None] = {}
    for (near, far), from_near in reports.items():
        if near < far and (far, near) in reports and (near in aliasing or far in aliasing):
            replacements |= _matched(from_near, reports[far, near], near in aliasing, far in aliasing)
    return [kept for link in links if (kept := replacements.get(link, link))]


def count_doubts(
    links: Iterable[ReportedLink], spelling: Mapping[str, str], collected: Collection[str]
) -> Iterator[Problem]:
    """Point out each two switches whose whole tables disagree on the number of links between them."""
    # Management ports and servers often send LLDP without listening to it.
    reports = _reports_by_pair((link for link in links if not is_management_port(link.b_port)), spelling)
    switches = {near for (near, _), listed in reports.items() if is_switch_port(listed[0].a_port)}
    for (near, far), from_near in reports.items():
        if far not in collected or far not in switches or near not in switches:
            continue
        near_ports = {link.a_port for link in from_near if not is_management_port(link.a_port)}
        far_ports = {link.a_port for link in reports.get((far, near), ())}
        if len(near_ports) > len(far_ports):
            message = (
                f"{near} lists {counted(len(near_ports), 'link')} to {far}, which lists {len(far_ports) or 'none'} "
                "back; the higher count is kept"
            )
            yield from_near[0].doubt(message, "collect both tables again, and check that both ends send LLDP")


def _reports_by_pair(
    links: Iterable[ReportedLink], spelling: Mapping[str, str]
) -> dict[_DevicePair, list[ReportedLink]]:
    reports: dict[_DevicePair, list[ReportedLink]] = {}
    for link in links:
        reports.setdefault((spelling[link.a_device], spelling[link.b_device]), []).append(link)
    return reports


def _devices_that_send_other_names(reports: Mapping[_DevicePair, Sequence[ReportedLink]]) -> set[str]:
    """Find the devices whose neighbors name their ports in another scheme, or mostly name ports that they don't."""
    aliasing = set()
    agreeing: Counter[str] = Counter()
    differing: Counter[str] = Counter()
    for (near, far), from_near in reports.items():
        own_ports = {port_key(link.a_port) for link in reports.get((far, near), ())}
        if not own_ports:
            continue
        for port in (port_key(link.b_port) for link in from_near if link.b_port):
            if port in own_ports:
                agreeing[far] += 1
                continue
            differing[far] += 1
            if _scheme(port) not in {_scheme(own_port) for own_port in own_ports}:
                aliasing.add(far)
    return aliasing | {device for device, count in differing.items() if count > max(1, agreeing[device])}


def _scheme(port: str) -> str:
    return re.sub(r"\d+", "0", port)


def _matched(
    from_near: Sequence[ReportedLink], from_far: Sequence[ReportedLink], near_has_aliases: bool, far_has_aliases: bool
) -> dict[ReportedLink, ReportedLink | None]:
    """Say what becomes of two devices' reports of each other: each gets its far port's own name, or is dropped."""
    near_by_port = {port_key(link.a_port): link for link in from_near}
    far_by_port = {port_key(link.a_port): link for link in from_far}
    if not near_has_aliases:
        pairs = [(near_by_port[key], link) for link in from_far if (key := port_key(link.b_port)) in near_by_port]
    elif not far_has_aliases:
        pairs = [(link, far_by_port[key]) for link in from_near if (key := port_key(link.b_port)) in far_by_port]
    else:
        pairs = _paired_in_order(near_by_port.values(), far_by_port.values())

    replacements: dict[ReportedLink, ReportedLink | None] = {}
    for near, far in pairs:
        replacements[near] = near._replace(b_port=far.a_port)
        replacements[far] = far._replace(b_port=near.a_port)
    near_left = [link for link in from_near if link not in replacements]
    far_left = [link for link in from_far if link not in replacements]
    # What can't be paired is counted from the end that lists more.
    replacements |= dict.fromkeys(near_left if len(near_left) < len(far_left) else far_left)
    return replacements


def _paired_in_order(
    from_near: Collection[ReportedLink], from_far: Collection[ReportedLink]
) -> list[tuple[ReportedLink, ReportedLink]]:
    """Pair links where both ends send aliases, which rise with the ports' names. Both directions have to agree."""
    if len(from_near) != len(from_far):
        return []
    by_near_port = zip(_sorted_by_own_port(from_near), _sorted_by_far_port(from_far), strict=True)
    by_far_port = zip(_sorted_by_far_port(from_near), _sorted_by_own_port(from_far), strict=True)
    pairs = list(by_near_port)
    return pairs if set(pairs) == set(by_far_port) else []


def _sorted_by_own_port(links: Iterable[ReportedLink]) -> list[ReportedLink]:
    return sorted(links, key=lambda link: _port_order(link.a_port))


def _sorted_by_far_port(links: Iterable[ReportedLink]) -> list[ReportedLink]:
    return sorted(links, key=lambda link: _port_order(link.b_port))


def _port_order(port: str) -> tuple[list[int], str]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", port)], port
