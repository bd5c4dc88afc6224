"""Rules on what the design does not cover, or took on trust."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.errors import key_text
from fabricdesign.intent.site import COOLING_KW
from fabricdesign.intent.tenants import UNASSIGNED
from fabricdesign.model import Design, Severity
from fabricdesign.units import counted, ranges_text


@rule("tenant-coverage", Severity.WARNING, once)
def tenant_coverage(context: RuleContext) -> Iterator[Violation]:
    """Some servers are in no tenant. They get a VRF or partition of their own, and reach no other."""
    spec = context.design.spec
    stated_tenants = spec.intent.tenants
    # Where the stated tenants leave servers out, one more tenant was added for them, as the last.
    if not stated_tenants or len(spec.tenants) <= len(stated_tenants):
        return
    # Servers that are retired, or that only `grow_to` brings, are not in the fabric and don't count.
    fabric = context.fabric
    unassigned = len(spec.tenants) - 1
    servers = [server for server in fabric.servers if spec.tenant_by_server[server.position] == unassigned]
    if not servers:
        return
    names = [server.name for server in servers]
    ranges: list[tuple[int, int]] = []
    for number in sorted(server.position + 1 for server in servers):
        first = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
        ranges.append((first, number))
    subject = Subject(f"servers {ranges_text(ranges)}", devices=names)
    message = f"are in no tenant, so they are kept apart as '{UNASSIGNED}'"
    yield Violation(subject, message, "add them to a tenant", ("tenants",))


@rule("new-racks", Severity.WARNING, once)
def new_racks(context: RuleContext) -> Iterator[Violation]:
    """The listed racks are not enough, so new ones are added.

    The racks that the intent lists have too little space or power, so the design adds new ones. Those of a baseline are
    not new.
    """
    listed = {rack.name for rack in context.design.spec.site.racks}
    if not listed:
        return
    known = listed | set(context.design.baseline_racks)
    added = [index for index, rack in enumerate(context.design.floor.racks) if rack.name not in known]
    if added:
        message = f"the listed racks are full, so {counted(len(added), 'new one')} must be set up"
        yield Violation(context.racks(added), message, _more_room_fix(context.design), ("site", "racks"))


def _more_room_fix(design: Design) -> str:
    spec = design.spec
    cooling = spec.site.cooling
    limit_kw = COOLING_KW[cooling]
    if "site.cooling" not in spec.assumed and all(rack.free_kw == limit_kw for rack in spec.site.racks):
        return f"list more racks, or free more rack units; {cooling} cooling holds each to {limit_kw:g} kW"
    return "list more racks, or free more rack units or kW"


@rule("assumption", Severity.NOTE, once)
def assumption(context: RuleContext) -> Iterator[Violation]:
    """A figure was rounded, or the hardware is generic.

    We rounded a figure of the intent, or the design rests on generic hardware.
    """
    for notice in context.design.spec.notices:
        yield Violation(key_text(notice.key), notice.message, notice.fix, notice.key, other_edits=notice.remedies)
