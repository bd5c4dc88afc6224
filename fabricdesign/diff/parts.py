"""One bill of materials less another. A part that one network frees may serve in any other."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from fabricdesign.model import BomLine, Design

_KINDS = ("switch", "module", "cable", "accessory")


@dataclass(frozen=True)
class PartChange:
    line: BomLine
    """NEW's where more are needed, and OLD's where some are left over, for its price."""
    quantity: int
    spares: int
    """Both are negative where some are left over. They never differ in sign: such a part has two changes."""


def coding(part_number: str, note: str) -> str:
    """Plugs coded for one maker's hosts can't stand in for another's. Without a number, the note names the maker."""
    return part_number or note


def _lines(design: Design) -> dict[tuple[int, str, float, str, str], list[BomLine]]:
    lines = defaultdict(list)
    for line in design.bom:
        # A generic switch has one id on Ethernet and on InfiniBand.
        protocol = design.networks[line.network].fabric.protocol if line.kind == "switch" else ""
        key = _KINDS.index(line.kind), line.part, line.length_m or 0, coding(line.part_number, line.note), str(protocol)
        lines[key].append(line)
    return lines


def part_changes(old: Design, new: Design) -> list[PartChange]:
    before, after, changes = _lines(old), _lines(new), []
    for key in sorted(before.keys() | after.keys()):
        had, needed = before.get(key, []), after.get(key, [])
        quantity = sum(line.quantity for line in needed) - sum(line.quantity for line in had)
        spares = sum(line.spares for line in needed) - sum(line.spares for line in had)
        if max(quantity, spares) > 0:
            changes.append(PartChange(needed[0], max(quantity, 0), max(spares, 0)))
        if min(quantity, spares) < 0:
            changes.append(PartChange(had[0], min(quantity, 0), min(spares, 0)))
    return changes
