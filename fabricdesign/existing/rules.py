"""Rules that check discovered cabling against its own pattern, where no intent says what it should be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fabricdesign.checks.rule import Subject, Violation, fabric_rule, names_text
from fabricdesign.errors import Problem
from fabricdesign.existing.inference import InferredFabric
from fabricdesign.existing.inference.gaps import UplinkGap
from fabricdesign.existing.inference.graph import commonest, natural_order
from fabricdesign.existing.inference.name_hints import role_in_name
from fabricdesign.existing.rule_context import DiscoveredContext
from fabricdesign.model import LEAF, SERVER, SPINE, Link, Severity
from fabricdesign.model.discovered import Interface, LinkDoubt, NamingNote, ObservedLink
from fabricdesign.units import counted, some, speed_text

_CLEAR_MAJORITY = 0.75
"""Where this share of a tier's links has one speed, a slower link is taken for a fault."""
_MAX_LISTED = 5


def _interface_text(interface: Interface) -> str:
    return f"{interface.device}:{interface.port}" if interface.port else interface.device


def _links_subject(observed: Sequence[ObservedLink]) -> Subject:
    text = names_text([f"{_interface_text(link.a)} to {_interface_text(link.b)}" for link in observed])
    links = [
        Link(
            a_device=link.a.device,
            a_port=link.a.port,
            b_device=link.b.device,
            b_port=link.b.port,
            speed_gbps=link.speed_gbps or 0,
        )
        for link in observed
    ]
    return Subject(text, links=links)


def _by_lower_switch(gaps: list[UplinkGap]) -> Iterator[tuple[Subject, list[UplinkGap]]]:
    """Group gaps, which come sorted, under a subject that names their lower switch and also holds the upper ones."""
    for switch, group in groupby(gaps, lambda gap: gap.lower):
        switch_gaps = list(group)
        uppers = [gap.upper for gap in switch_gaps if gap.upper]
        yield Subject(switch, devices=(switch, *uppers)), switch_gaps


@fabric_rule("missing-uplinks", Severity.ERROR)
def missing_uplinks(context: DiscoveredContext) -> Iterator[Violation]:
    """A leaf has fewer links to a spine than is usual in its pod, or a spine to a core of its group."""
    shortfalls = [gap for gap in context.uplink_gaps if gap.sure and gap.found < gap.usual]
    shortfalls_at = Counter(gap.upper for gap in shortfalls if gap.upper)
    for subject, gaps in _by_lower_switch(shortfalls):
        details = []
        for gap in gaps:
            where = f"to {gap.upper}" if gap.upper else "in all"
            details.append(f"{gap.usual - gap.found} of {gap.usual} {where}")
        missing = sum(gap.usual - gap.found for gap in gaps)
        message = f"lacks {counted(missing, 'uplink')}: {', '.join(details)}"
        fix = "check the cables, transceivers and ports, and restore the links"
        short_of_many = [gap.upper for gap in gaps if shortfalls_at[gap.upper] > 1]
        if doubted := [upper for upper in short_of_many if role_in_name(upper) not in ("spine", "core")]:
            fix += f"; if {doubted[0]} is a router or a host, give --role {doubted[0]}=outside"
        yield Violation(subject, message, fix)


@fabric_rule("surplus-uplinks", Severity.WARNING)
def surplus_uplinks(context: DiscoveredContext) -> Iterator[Violation]:
    """A switch has more links to one above it than is usual, as when a cable went to the wrong one."""
    surpluses = [gap for gap in context.uplink_gaps if gap.found > gap.usual]
    for subject, gaps in _by_lower_switch(surpluses):
        details = ", ".join(f"{gap.found} links to {gap.upper}, where {gap.usual} is usual" for gap in gaps)
        yield Violation(subject, f"has {details}", "move the surplus to a switch that lacks links")


class _MissingLink(NamedTuple):
    """What some servers have in common that all lack a link."""

    slot: int
    leaf: str
    """The leaf that their neighbors use for it, or empty if the neighbors lack it too."""
    nearby_leaf: str
    """Where `leaf` is empty, another leaf of these servers, by which to find them."""


@fabric_rule("missing-server-links", Severity.ERROR)
def missing_server_links(context: DiscoveredContext) -> Iterator[Violation]:
    """A GPU server lacks a link that the others have."""
    inferred = context.inferred
    servers_by_cause: dict[_MissingLink, list[str]] = {}
    for gap in context.server_gaps:
        if gap.sure:
            nearby_leaf = "" if gap.leaf else max(inferred.rails.intended_leaves[gap.server])
            servers_by_cause.setdefault(_MissingLink(gap.slot, gap.leaf, nearby_leaf), []).append(gap.server)

    for missing, servers in servers_by_cause.items():
        message = f"no link on rail {inferred.rails.rail[missing.slot]}"
        if port := inferred.servers.port_names[missing.slot]:
            message += f" (port {port} on most servers)"
        if missing.leaf:
            message += f", to {missing.leaf}"
            fix = "check the cable, transceivers and NIC"
        else:
            message += (
                f"; no server on {missing.nearby_leaf} has one, so their leaf for that rail seems to be down or absent"
            )
            fix = "check that leaf's power and uplinks"
        yield Violation(Subject(", ".join(servers), devices=servers), message, fix)


@fabric_rule("server-placement", Severity.WARNING)
def server_placement(context: DiscoveredContext) -> Iterator[Violation]:
    """A server's link is on a leaf of the right rail, but not on the one that its neighbors use."""
    rails = context.inferred.rails
    leaf_serves_rail_set: set[tuple[str, int]] = set()
    for leaves in set(rails.intended_leaves.values()):
        leaf_serves_rail_set.update(zip(leaves, rails.group, strict=True))

    for server, links in context.inferred.servers.slots.items():
        for link, expected_leaf, rail_set in zip(links, rails.intended_leaves[server], rails.group, strict=True):
            if link is None or link.b.device == expected_leaf:
                continue
            # A link to a leaf of another rail is for `rail-alignment` to report.
            if (link.b.device, rail_set) in leaf_serves_rail_set:
                message = "is on another leaf than the same link of the servers beside it"
                yield Violation(_links_subject([link]), message, f"move it to {expected_leaf or 'their leaf'}")


@fabric_rule("link-speed", Severity.ERROR)
def link_speed(context: DiscoveredContext) -> Iterator[Violation]:
    """A link is slower than most of its tier. Where over a quarter differ, that may be meant, and it is a warning."""
    fabric = context.inferred.fabric
    with_speed = [link for link in context.inferred.links if link.speed_gbps]
    tiers = {device: int(fabric.tier[fabric.index(device)]) for device in {link.a.device for link in with_speed}}
    for tier in (SERVER, LEAF, SPINE):
        links = [link for link in with_speed if tiers[link.a.device] == tier]
        if links:
            yield from _slow_links(links)


def _slow_links(links: list[ObservedLink]) -> Iterator[Violation]:
    """Report the slow links of one tier: one by one where they are the exception, and otherwise once for each speed."""
    links_at_speed = Counter(link.speed_gbps or 0 for link in links)
    usual_gbps = commonest(links_at_speed.elements())
    are_exceptions = links_at_speed[usual_gbps] >= _CLEAR_MAJORITY * len(links)
    fix = "check the cable, the transceivers and the ports' settings"
    for slow_gbps in sorted(gbps for gbps in links_at_speed if gbps < usual_gbps):
        slow_links = [link for link in links if link.speed_gbps == slow_gbps]
        message = f"runs at {speed_text(slow_gbps)}, and most of its tier at {speed_text(usual_gbps)}"
        if are_exceptions:
            for link in slow_links:
                yield Violation(_links_subject([link]), message, fix)
        else:
            yield Violation(_links_subject(slow_links), message, fix, severity=Severity.WARNING)


@fabric_rule("untiered-link", Severity.ERROR)
def untiered_link(context: DiscoveredContext) -> Iterator[Violation]:
    """A link has no place among leaves, spines and cores, and is left out of the figures. One that may be meant, such
    as between two leaves, is a warning. Two or more between the leaves of dual-homed hosts are an MLAG peer link, and
    a note."""
    peer_links = _peer_links(context.inferred)
    if peer_links:
        message = "joins two leaves that share dual-homed hosts, as an MLAG peer link does; the figures leave it out"
        yield Violation(_links_subject(peer_links), message, "none, if they are a pair", severity=Severity.NOTE)
    perhaps_meant: dict[str, list[ObservedLink]] = {}
    for left_out in context.inferred.left_out_links:
        message = f"{left_out.why}; the figures leave it out"
        if left_out.stray:
            yield Violation(_links_subject([left_out.link]), message, "move or remove it")
        elif left_out.link not in peer_links:
            perhaps_meant.setdefault(message, []).append(left_out.link)
    for message, links in perhaps_meant.items():
        fix = "remove it, unless it is meant; if a role is wrong, state it with --role"
        yield Violation(_links_subject(links), message, fix, severity=Severity.WARNING)


def _peer_links(inferred: InferredFabric) -> list[ObservedLink]:
    links_by_pair: dict[frozenset[str], list[ObservedLink]] = {}
    for left_out in inferred.left_out_links:
        if not left_out.stray:
            link = left_out.link
            links_by_pair.setdefault(frozenset((link.a.device, link.b.device)), []).append(link)
    bundles = {pair: links for pair, links in links_by_pair.items() if len(links) > 1}
    if not bundles:
        return []
    leaves = {leaf.name for leaf in inferred.fabric.leaves}
    switches_of_host: dict[str, set[str]] = {}
    for link in inferred.chosen.whole.host_links:
        switches_of_host.setdefault(link.a.device, set()).add(link.b.device)
    homes = set(map(frozenset, switches_of_host.values()))
    return [link for pair, links in bundles.items() if pair in homes and pair <= leaves for link in links]


@fabric_rule("other-hosts", Severity.NOTE)
def other_hosts(context: DiscoveredContext) -> Iterator[Violation]:
    """Some hosts are not cabled as the GPU servers are, so the figures leave them out. It is a warning where hosts with
    one link are so many that they may be GPU servers' NICs with no host name."""
    inferred = context.inferred
    links_per_server = len(inferred.rails.rail)
    hosts = {link.a.device for link in inferred.other_hosts} - inferred.incidental_hosts

    possible_nics = _hosts_with_one_link_to_gpu_leaves(inferred)
    if links_per_server > 1 and len(possible_nics) >= links_per_server and not inferred.are_hosts_stated:
        hosts -= possible_nics
        hidden_servers = round(len(possible_nics) / links_per_server)
        message = (
            f"{counted(len(possible_nics), 'host')} with one link, on the GPU servers' leaves; if they are NICs with "
            f"no host name, the figures leave out about {counted(hidden_servers, 'more server')}, and their load"
        )
        fix = "have each server name its NICs (on InfiniBand, run rdma-ndd), and collect again"
        yield Violation(
            Subject.of_devices(sorted(possible_nics, key=natural_order)), message, fix, severity=Severity.WARNING
        )

    if hosts:
        their_links = counted(links_per_server, "link")
        message = f"not cabled as the GPU servers are, with their {their_links}, so not in the figures"
        fix = "if one is a GPU server, restore its links"
        if inferred.are_hosts_stated:
            message = "not named by --hosts, or not cabled as the GPU servers are, so not in the figures"
            fix = "if one is a GPU server, name it and check its links"
        yield Violation(Subject.of_devices(sorted(hosts, key=natural_order)), message, fix)


def _hosts_with_one_link_to_gpu_leaves(inferred: InferredFabric) -> set[str]:
    fabric = inferred.fabric
    gpu_leaves = {fabric.names[leaf] for leaf in np.unique(fabric.links.b[fabric.link_tier == SERVER])}
    links_of_host = Counter(link.a.device for link in inferred.other_hosts)
    return {
        link.a.device
        for link in inferred.other_hosts
        if links_of_host[link.a.device] == 1 and link.b.device in gpu_leaves
    }


@fabric_rule("separate-fabric", Severity.WARNING)
def separate_fabric(context: DiscoveredContext) -> Iterator[Violation]:
    """Another network's hosts are cabled just as the GPU servers are, but no link joins it to the GPU fabric; or a
    switch shows neither hosts nor uplinks. That is an error if `--role` gives it a tier."""
    for switch in context.cut_off_switches:
        has_a_tier = context.inferred.stated_roles.get(switch) in ("leaf", "spine", "core")
        yield Violation(
            Subject.of_devices([switch]),
            "shows no link to the fabric, so the figures leave it out; it may have lost them all",
            f"restore its links, or give --role {switch}=outside",
            severity=Severity.ERROR if has_a_tier else Severity.WARNING,
        )
    reviewed = context.inferred.chosen.whole
    for network in context.inferred.networks:
        other = network.whole
        if other is reviewed or (other.manages_switches and not reviewed.manages_switches):
            continue
        if other.gbps == reviewed.gbps and other.ports & reviewed.ports and other.links_per_host > 1:
            subject = Subject(network.name, devices=(*sorted(other.switches, key=natural_order), *other.hosts))
            hosts = counted(len(other.hosts), "host")
            message = f"its network has {hosts} on the GPU servers' ports, and is not joined"
            yield Violation(subject, message, f"restore its links, or review it with --network {network.name}")


@fabric_rule("not-collected", Severity.WARNING)
def not_collected(context: DiscoveredContext) -> Iterator[Violation]:
    """A switch is known only from its neighbors, so a link that seems absent may only be unobserved."""
    if not context.not_collected:
        return
    unobserved_uplinks = sum(gap.usual - gap.found for gap in context.uplink_gaps if not gap.sure)
    unobserved_server_links = sum(not gap.sure for gap in context.server_gaps)
    unobserved = unobserved_uplinks + unobserved_server_links
    message = "known only from neighbors, so the figures may lack links and devices behind them"
    if unobserved:
        message += f"; {counted(unobserved, 'usual link')} could not be observed, and may be there"
    yield Violation(Subject.of_devices(context.not_collected), message, "add their neighbor tables")


@fabric_rule("no-servers", Severity.NOTE)
def no_servers(context: DiscoveredContext) -> Iterator[Violation]:
    """No server is visible, so only the links between switches are reviewed."""
    if not context.inferred.has_servers:
        message = (
            "no server is visible, so rails, oversubscription and throughput are not checked, "
            "and the bisection is between halves of the leaves"
        )
        yield Violation(
            "fabric", message, "to review those too, run lldpd on the servers, or add a list of their cables"
        )


@fabric_rule("unseen-servers", Severity.WARNING)
def unseen_servers(context: DiscoveredContext) -> Iterator[Violation]:
    """Some servers are visible, but leaves or their configs suggest more, as when only some servers send LLDP."""
    for unseen in context.unseen_servers:
        message = f"{unseen.sign}, so the figures may lack servers and their load"
        yield Violation(Subject.of_devices(unseen.leaves), message, unseen.fix)


@fabric_rule("role-in-doubt", Severity.WARNING)
def role_in_doubt(context: DiscoveredContext) -> Iterator[Violation]:
    """The files do not show what a device is, and the figures rest on a guess."""
    for doubt in context.role_doubts:
        yield Violation(Subject.of_devices(doubt.devices), doubt.message, doubt.fix)


@fabric_rule("links-in-doubt", Severity.WARNING)
def links_in_doubt(context: DiscoveredContext) -> Iterator[Violation]:
    """The files disagree about links, or do not say where they end, so the number of links may be wrong."""
    inferred = context.inferred
    yield from _merged_notes(note for note in inferred.topology.notes if isinstance(note, LinkDoubt))
    if inferred.unidentified_links:
        message = "leads to a switch that sends no name, so the figures leave it out"
        fix = "give that switch a host name, or collect detailed tables, which have chassis IDs"
        links = inferred.unidentified_links
        subject = Subject(
            names_text([_interface_text(link.a) for link in links]), devices=[link.a.device for link in links]
        )
        yield Violation(subject, message, fix)
    if not inferred.has_servers and (leaves := _leaves_with_fewer_uplinks(context)):
        message = "fewer uplinks than most leaves, to every spine; that is right only if they have fewer servers"
        yield Violation(Subject.of_devices(leaves), message, "restore the links, or add the servers' cables")


def _leaves_with_fewer_uplinks(context: DiscoveredContext) -> list[str]:
    """List the leaves that have fewer uplinks than is usual, and yet no gap, since theirs are evenly striped."""
    uplinks = Counter(link.a.device for link in context.inferred.uplinks)
    leaves = [leaf.name for leaf in context.fabric.leaves]
    usual = commonest(uplinks[leaf] for leaf in leaves)
    with_gaps = {gap.lower for gap in context.uplink_gaps}
    return [leaf for leaf in leaves if 0 < uplinks[leaf] < usual and leaf not in with_gaps]


@fabric_rule("unnamed-devices", Severity.WARNING)
def unnamed_devices(context: DiscoveredContext) -> Iterator[Violation]:
    """Servers or switches send no name, a default such as `localhost`, or one that a table cuts so that several share
    it. They are told apart by chassis ID, or else by their ports and the cabling of the other servers."""
    inferred = context.inferred
    devices = inferred.nameless_devices
    if not devices:
        return
    sent_names = inferred.topology.sent_names
    sent = sorted({sent_names.get(device, "") for device in devices})
    message = f"no name of their own ({some([name or 'none sent' for name in sent], _MAX_LISTED)})"
    if inferred.servers_are_estimated or inferred.switches_are_estimated:
        message += "; nothing settles which of their links belong to one device, so the figures are estimates"
    elif inferred.nameless.joined.keys().isdisjoint(devices):
        message += "; told apart by their chassis IDs"
    else:
        message += "; their links are put together as the other servers' are"
    if inferred.loose_links:
        message += f", and leave out {counted(len(inferred.loose_links), 'link')} that no server is found for"
    fix = "give each a host name and have it run lldpd, or collect detailed tables, with whole names and chassis IDs"
    if inferred.topology.protocol == "infiniband":
        message = "adapters with no host name; each counts as a server, so servers and rails are estimates"
        fix = "run rdma-ndd on the servers, or collect the dump with a --node-name-map"
    yield Violation(Subject.of_devices(devices), message, fix)


def _merged_notes(notes: Iterable[Problem]) -> Iterator[Violation]:
    """Report the notes of one kind, which is those with one fix, as the first of them and the places of the rest."""
    by_fix: dict[str, list[Problem]] = {}
    for note in notes:
        by_fix.setdefault(note.fix, []).append(note)
    for first, *others in by_fix.values():
        message = first.message
        if others:
            message += f"; and {len(others):,} more of this kind"
        if places := [_short_place(note, first) for note in others if note.file]:
            message += f", at {some(places, _MAX_LISTED)}"
        if first.position:
            place = f"{first.file}:{first.position.line}"
            yield Violation(Subject(place, input_place=place), message, first.fix)
        else:
            yield Violation(first.file, message, first.fix)


def _short_place(note: Problem, first: Problem) -> str:
    if not note.position:
        return note.file
    if note.file == first.file:
        return f"line {note.position.line}"
    return f"{note.file}:{note.position.line}"


@fabric_rule("survey-input", Severity.NOTE)
def cabling_input(context: DiscoveredContext) -> Iterator[Violation]:
    """A row was left out or read only in part, links have no speed, or the servers' ports show no rails. It is a
    warning where port names suggest that links with no speed are not equal."""
    inferred = context.inferred
    warned_of = {*inferred.nameless_devices, *inferred.nameless.joined}
    notes = [note for note in inferred.topology.notes if not isinstance(note, LinkDoubt)]
    yield from _merged_notes(note for note in notes if not (isinstance(note, NamingNote) and note.device in warned_of))

    if inferred.links and not inferred.has_speeds:
        links = inferred.links
        without_speed = [link for link in links if not link.speed_gbps]
        message = (
            f"no speed is given for {len(without_speed):,} of {counted(len(links), 'link')}, "
            "so capacity is counted in links, as if all were equal"
        )
        yield Violation("fabric", message, "for figures in Gb/s, give --speed 400G or add a speed column")

    if ports := context.unlike_ports:
        subject = Subject("leaves", devices=[leaf.name for leaf in context.fabric.leaves])
        message = (
            f"their ports to servers ({ports.to_server}) and their uplinks ({ports.uplink}) are split differently, "
            "so their speeds probably differ, and oversubscription, bisection and throughput are then wrong"
        )
        yield Violation(
            subject,
            message,
            "give their speeds, as in --speed host=400G --speed leaf-spine=800G",
            severity=Severity.WARNING,
        )

    if inferred.rails.style == "unaligned" or not all(inferred.servers.port_names):
        message = "their ports are unnamed or follow no pattern, so crossed rails can't be found"
        yield Violation(context.servers("servers"), message, "list each link with its server's port")
