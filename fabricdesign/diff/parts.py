"""One bill of materials less another. A part that one network frees may serve in any other."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.diff.result import PartsLine, PartsList
from fabricdesign.model import Bom, BomLine, Design

_KINDS_IN_ORDER = ("switch", "module", "cable", "accessory")


class PartChanges(NamedTuple):
    """How two bills of materials differ. A part is in both lists where its quantity and its spares go opposite ways."""

    buy: Bom
    """What the new design needs more of, at its prices."""
    left_over: Bom
    """What the old design has more of, at its prices."""


class _InterchangeableKey(NamedTuple):
    """What BOM lines have in common if their parts can replace each other. The lists are sorted by it."""

    kind_rank: int
    part: str
    length_m: float
    order_key: str
    protocol: str
    """A generic switch has one id on Ethernet and on InfiniBand, so a switch's protocol counts too."""


def order_key(part_number: str, note: str) -> str:
    """Tell apart plugs coded for different vendors' hosts. Without a part number, the note names the vendor."""
    return part_number or note


def part_changes(old: Design, new: Design) -> PartChanges:
    """Subtract the old bill of materials from the new one. Installed parts and spares are compared apart."""
    old_lines = _interchangeable_lines(old)
    new_lines = _interchangeable_lines(new)
    buy = []
    left_over = []
    for key in sorted(old_lines.keys() | new_lines.keys()):
        owned = Bom(old_lines.get(key, ()))
        required = Bom(new_lines.get(key, ()))
        if shortfall := _excess(required, over=owned):
            buy.append(shortfall)
        if surplus := _excess(owned, over=required):
            left_over.append(surplus)
    return PartChanges(buy=Bom(buy), left_over=Bom(left_over))


def _interchangeable_lines(design: Design) -> dict[_InterchangeableKey, list[BomLine]]:
    lines = defaultdict(list)
    for line in design.bom:
        key = _InterchangeableKey(
            kind_rank=_KINDS_IN_ORDER.index(line.kind),
            part=line.part,
            length_m=line.length_m or 0,
            order_key=order_key(line.part_number, line.note),
            protocol=design.networks[line.network].fabric.protocol if line.kind == "switch" else "",
        )
        lines[key].append(line)
    return lines


def _excess(lines: Bom, *, over: Bom) -> BomLine | None:
    """Make one line of what some lines of a part have more than others, or return None if they have no more."""
    quantity = max(lines.quantity - over.quantity, 0)
    spares = max(sum(line.spares for line in lines) - sum(line.spares for line in over), 0)
    if not quantity and not spares:
        return None
    return replace(lines[0], quantity=quantity, spares=spares)


def parts_list(bom: Bom, currency: str) -> PartsList:
    """Present the parts to buy, or those left over, with their totals."""
    return PartsList(
        currency=currency,
        prices=bom.price_basis,
        cost=round(bom.cost, 2),
        estimated_cost=round(bom.estimated.cost, 2),
        spares_cost=round(bom.spares_cost, 2),
        lines=tuple(_parts_line(line) for line in bom),
    )


def _parts_line(line: BomLine) -> PartsLine:
    return PartsLine(
        kind=line.kind,
        part=line.part,
        length_m=line.length_m,
        description=line.description,
        part_number=line.part_number,
        note=line.note,
        quantity=line.quantity,
        spares=line.spares,
        unit_price=line.unit_price,
        price_basis=line.price_basis,
        cost=line.cost,
        coded_for=line.coded_for,
    )
