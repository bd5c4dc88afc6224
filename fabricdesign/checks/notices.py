"""Rules on what the design does not cover, or took on trust."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import RuleContext, Violation, names_text, once, rule
from fabricdesign.errors import key_text
from fabricdesign.intent.tenants import UNASSIGNED
from fabricdesign.model import Severity
from fabricdesign.units import counted, ranges_text


@rule("tenant-coverage", Severity.WARNING, once)
def tenant_coverage(context: RuleContext) -> Iterator[Violation]:
    """Some servers are in no tenant. They get a VRF or partition of their own, and reach no other."""
    spec = context.design.spec
    ranges = [(first, min(last, spec.servers)) for first, last in spec.tenants[-1].servers if first <= spec.servers]
    if ranges and len(spec.tenants) > len(spec.intent.tenants) > 0:
        message = f"are in no tenant, so they are kept apart as '{UNASSIGNED}'"
        yield Violation(f"servers {ranges_text(ranges)}", message, "add them to a tenant", ("tenants",))


@rule("new-racks", Severity.WARNING, once)
def new_racks(context: RuleContext) -> Iterator[Violation]:
    """The racks that the intent lists have too little space or power, so the design adds new ones."""
    listed = {rack.name for rack in context.design.spec.site.racks}
    if listed and (added := [rack.name for rack in context.design.floor.racks if rack.name not in listed]):
        message = f"the listed racks are full, so {counted(len(added), 'new one')} must be set up"
        yield Violation(names_text(added), message, "list more racks, or free more units or kW", ("site", "racks"))


@rule("assumption", Severity.NOTE, once)
def assumption(context: RuleContext) -> Iterator[Violation]:
    """We rounded a figure of the intent, or the design rests on generic hardware."""
    for notice in context.design.spec.notices:
        yield Violation(key_text(notice.key), notice.message, notice.fix, notice.key)
