"""Rules that hold cabling against its own pattern, where no intent says what it should be."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from fabricdesign.checks.rule import Violation, fabric_rule, names_text
from fabricdesign.existing.inference.graph import commonest, natural
from fabricdesign.existing.rule_context import DiscoveredContext
from fabricdesign.model import LEAF, SERVER, SPINE, Severity
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.units import counted, speed_text


def _links_text(links: Sequence[ObservedLink]) -> str:
    return names_text([" to ".join(":".join(filter(None, end)) for end in (link.a, link.b)) for link in links])


@fabric_rule("missing-uplinks", Severity.ERROR)
def missing_uplinks(context: DiscoveredContext) -> Iterator[Violation]:
    """A leaf has fewer links to a spine than is usual in its pod, or a spine to a core of its group."""
    short = (gap for gap in context.uplink_gaps if gap.sure and gap.found < gap.usual)
    for switch, own in groupby(short, lambda gap: gap.lower):
        gaps = list(own)
        each = (f"{g.usual - g.found} of {g.usual} {f'to {g.upper}' if g.upper else 'in all'}" for g in gaps)
        message = f"lacks {counted(sum(gap.usual - gap.found for gap in gaps), 'uplink')}: {', '.join(each)}"
        yield Violation(switch, message, "check the cables, modules and ports, and restore the links")


@fabric_rule("surplus-uplinks", Severity.WARNING)
def surplus_uplinks(context: DiscoveredContext) -> Iterator[Violation]:
    """A switch has more links to one above it than is usual, as when a cable went to the wrong one."""
    for switch, gaps in groupby((g for g in context.uplink_gaps if g.found > g.usual), lambda gap: gap.lower):
        each = ", ".join(f"{gap.found} links to {gap.upper}, where {gap.usual} is usual" for gap in gaps)
        yield Violation(switch, f"has {each}", "move the surplus to a switch that lacks links")


@fabric_rule("missing-server-links", Severity.ERROR)
def missing_server_links(context: DiscoveredContext) -> Iterator[Violation]:
    """A GPU server lacks a link that the others have."""
    inferred, causes = context.inferred, defaultdict(list)
    for gap in (own for own in context.server_gaps if own.sure):
        causes[gap.slot, gap.leaf, "" if gap.leaf else max(inferred.rails.homes[gap.server])].append(gap.server)
    for (slot, leaf, beside), servers in causes.items():
        port = inferred.servers.port_names[slot]
        message = f"no link on rail {inferred.rails.rail[slot]}" + f" (port {port} on most servers)" * bool(port)
        if leaf:
            yield Violation(", ".join(servers), f"{message}, to {leaf}", "check the cable, modules and NIC")
        else:
            message += f"; no server on {beside} has one, so their leaf for that rail seems to be down or absent"
            yield Violation(", ".join(servers), message, "check that leaf's power and uplinks")


@fabric_rule("server-placement", Severity.WARNING)
def server_placement(context: DiscoveredContext) -> Iterator[Violation]:
    """A server's link is on a leaf of the right rail, but not on the one that its neighbors use."""
    servers, rails = context.inferred.servers, context.inferred.rails
    served = {(leaf, rails.group[slot]) for home in set(rails.homes.values()) for slot, leaf in enumerate(home)}
    for server, links in servers.slots.items():
        for link, home, group in zip(links, rails.homes[server], rails.group, strict=True):
            if link and link.b.device != home and (link.b.device, group) in served:
                message = "is on another leaf than the same link of the servers beside it"
                yield Violation(_links_text([link]), message, f"move it to {home or 'their leaf'}")


@fabric_rule("link-speed", Severity.ERROR)
def link_speed(context: DiscoveredContext) -> Iterator[Violation]:
    """A link is slower than most of its tier. Where over a quarter differ, that may be meant, and it is a warning."""
    fabric = context.inferred.fabric
    for tier in (SERVER, LEAF, SPINE):
        links = [own for own in context.inferred.links if own.speed_gbps]
        links = [own for own in links if fabric.tier[fabric.index(own.a.device)] == tier]
        speeds = Counter(link.speed_gbps or 0 for link in links)
        usual = commonest(speeds.elements()) if links else 0
        rare = 4 * speeds[usual] >= 3 * len(links)
        for gbps in sorted(gbps for gbps in speeds if gbps < usual):
            slow = [link for link in links if link.speed_gbps == gbps]
            message = f"runs at {speed_text(gbps)}, and most of its tier at {speed_text(usual)}"
            for own in [[link] for link in slow] if rare else [slow]:
                fix = "check the cable, the modules and the ports' settings"
                yield Violation(_links_text(own), message, fix, severity=None if rare else Severity.WARNING)


@fabric_rule("untiered-link", Severity.ERROR)
def untiered_link(context: DiscoveredContext) -> Iterator[Violation]:
    """A link has no place among leaves, spines and cores, and is left out of the figures. One that may be meant, such
    as between two leaves, is a warning."""
    meant = defaultdict(list)
    for misfit in context.inferred.misfits:
        if misfit.stray:
            yield Violation(_links_text([misfit.link]), f"{misfit.why}; the figures leave it out", "move or remove it")
        else:
            meant[misfit.why].append(misfit.link)
    for why, links in meant.items():
        fix = "remove it, unless it is meant; if a role is wrong, name the hosts with --hosts"
        yield Violation(_links_text(links), f"{why}; the figures leave it out", fix, severity=Severity.WARNING)


@fabric_rule("other-hosts", Severity.NOTE)
def other_hosts(context: DiscoveredContext) -> Iterator[Violation]:
    """Some hosts are not cabled as the GPU servers are, so the figures leave them out. It is a warning where hosts with
    one link are so many that they may be GPU servers' NICs with no host name."""
    inferred = context.inferred
    links, fabric = Counter(link.a.device for link in inferred.other_hosts), inferred.fabric
    on_leaves = {fabric.names[leaf] for leaf in np.unique(fabric.links.b[fabric.link_tier == SERVER])}
    single = {own.a.device for own in inferred.other_hosts if links[own.a.device] == 1 and own.b.device in on_leaves}
    if len(single) >= (usual := len(inferred.rails.rail)) > 1:
        message = (
            f"{counted(len(single), 'host')} with one link, on the GPU servers' leaves; if they are NICs with no host "
            f"name, the figures leave out about {counted(round(len(single) / usual), 'more server')}, and their load"
        )
        fix = "have each server name its NICs (on InfiniBand, run rdma-ndd), and collect again"
        yield Violation(names_text(sorted(single, key=natural)), message, fix, severity=Severity.WARNING)
    else:
        single = set()
    if rest := sorted(links.keys() - single, key=natural):
        message = f"not cabled as the GPU servers are, with their {counted(usual, 'link')}, so not in the figures"
        yield Violation(names_text(rest), message, "if one is a GPU server, restore its links")


@fabric_rule("separate-fabric", Severity.WARNING)
def separate_fabric(context: DiscoveredContext) -> Iterator[Violation]:
    """Another network's hosts are cabled just as the GPU servers are, but no link joins it to the GPU fabric."""
    own = context.inferred.chosen.whole
    for network in context.inferred.networks:
        other = network.whole
        if other is not own and other.gbps == own.gbps and other.ports & own.ports and other.links_per_host > 1:
            message = (
                f"its network has {counted(len(other.hosts), 'host')} on the GPU servers' ports, and is not joined"
            )
            yield Violation(network.name, message, f"restore its links, or review it with --network {network.name}")


@fabric_rule("not-collected", Severity.WARNING)
def not_collected(context: DiscoveredContext) -> Iterator[Violation]:
    """A switch is known only from its neighbors, so a link that seems absent may only be unseen."""
    if switches := context.not_collected:
        unseen = sum(gap.usual - gap.found for gap in context.uplink_gaps if not gap.sure)
        unseen += sum(not gap.sure for gap in context.server_gaps)
        message = "known only from neighbors, so the figures may lack links and devices behind them"
        message += f"; {counted(unseen, 'usual link')} could not be seen, and may be there" * bool(unseen)
        yield Violation(names_text(switches), message, "add their neighbor tables")


@fabric_rule("survey-input", Severity.NOTE)
def survey_input(context: DiscoveredContext) -> Iterator[Violation]:
    """A row was left out or read only in part, links have no speed, or the servers' ports show no rails. It is a
    warning where port names suggest that links with no speed are not equal."""
    inferred = context.inferred
    for note in inferred.survey.notes:
        yield Violation(note.file + (f":{note.position.line}" if note.position else ""), note.message, note.fix)
    if not inferred.has_speeds:
        unknown, links = sum(not link.speed_gbps for link in inferred.links), counted(len(inferred.links), "link")
        message = f"no speed is given for {unknown:,} of {links}, so capacity is counted in links, as if all were equal"
        yield Violation("fabric", message, "add a speed column for figures in Gb/s")
    if ports := context.unlike_ports:
        message = (
            f"their ports to servers ({ports[0]}) and their uplinks ({ports[1]}) are split differently, so their "
            "speeds probably differ, and the ratio, the bisection and the delivered rate are then wrong"
        )
        yield Violation("leaves", message, "list the links with a speed column", severity=Severity.WARNING)
    if inferred.rails.style == "unaligned" or not all(inferred.servers.port_names):
        message = "their ports are unnamed or follow no pattern, so crossed rails can't be found"
        yield Violation("servers", message, "list each link with its server's port")
