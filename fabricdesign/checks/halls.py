"""Rules on halls."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.checks.rule import RuleContext, Subject, Violation, rule
from fabricdesign.errors import Edit
from fabricdesign.model import SERVER, Design, Severity
from fabricdesign.units import counted


@rule("leaf-across-halls", Severity.WARNING)
def leaf_across_halls(context: RuleContext) -> Iterator[Violation]:
    """A leaf serves a host in another hall.

    A leaf serves a host in another hall, which then depends on both halls and on the tray between them.
    """
    floor = context.design.floor
    if len({rack.hall for rack in floor.racks}) == 1:
        return
    fabric = context.network.fabric
    rows = np.flatnonzero((fabric.link_tier == SERVER) & floor.leaves_its("halls", fabric))
    if not len(rows):
        return
    first = fabric.link(int(rows[0]))
    leaf_hall = floor.rack_of(first.b_device).hall + 1
    host_hall = floor.rack_of(first.a_device).hall + 1
    message = (
        f"{first.b_device} stands in hall {leaf_hall} and serves {first.a_device} in hall {host_hall}; "
        f"{counted(len(rows), 'host link crosses', 'host links cross')} between halls"
    )
    leaves = [fabric.names[leaf] for leaf in np.unique(fabric.links.b[rows]).tolist()]
    design = context.design
    edits = (Edit(("version",), "2"),) if design.intent.version == 1 and not design.stored else ()
    yield Violation(Subject.of_devices(leaves), message, _fix(design), ("site", "halls"), edits=edits)


def _fix(design: Design) -> str:
    if design.intent.version == 1:
        return "if it is not cabled yet, set version: 2, which gives each hall its own leaves; or else waive this rule"
    fix = "put each host in its leaves' hall"
    if design.stored:
        return f"{fix}, or waive this rule if it is cabled already"
    return f"{fix}: change its pin, or choose the servers of each hall with site.servers_per_hall or site.phases"
