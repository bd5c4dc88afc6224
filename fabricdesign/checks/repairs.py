"""The fixes that move devices. Those of a bundle or a baseline move only by pins."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from fabricdesign.compiler.floor.hall_rows import HallRows
from fabricdesign.enums import Placement
from fabricdesign.errors import Edit, Edits
from fabricdesign.model import Design


def resilient_edits(design: Design) -> Edits:
    """Give the changes that ask for resilient placement, unless it was used, or what stands would not move for it."""
    if design.spec.placement != Placement.CHEAPEST or design.stored:
        return ()
    resilient = Edit(("site", "placement"), Placement.RESILIENT.value)
    if design.intent.version == 1:
        return (resilient, Edit(("version",), "2"))
    return (resilient,)


def repair_fix(design: Design, change: str) -> str:
    """Say where to make this change, and how to see its work."""
    if design.spec.baseline:
        return f"{change}; `fabricdesign diff` from the baseline lists the work"
    return f"in an intent with this bundle as its baseline, {change}; `fabricdesign diff` lists the work"


def pins_to_new_rack(design: Design, movers: Sequence[str]) -> str:
    """Word the keys that move these devices, which share a rack, to a new one in the nearest free place of its row."""
    floor = design.floor
    crowded = floor.rack_of(movers[0])
    taken = {rack.column for rack in floor.racks if rack.row == crowded.row}
    free = set(range(min(taken), max(taken) + 2)) - taken
    position = min(sorted(free), key=lambda column: abs(column - crowded.column)) + 1
    rows = HallRows(design.spec, floor.racks)
    row = next(index for index in count() if rows.row(crowded.hall, index).number == crowded.row) + 1

    name = f"R{row:02d}-{position:02d}"
    place = f"row: {row}, position: {position}"
    if design.intent.site.halls > 1:
        name = f"H{crowded.hall + 1}-{name}"
        place = f"hall: {crowded.hall + 1}, {place}"
    names = {rack.name.lower() for rack in floor.racks}
    while name.lower() in names:
        name = f"new-{name}"
    return f"add to site.racks {{name: {name}, {place}, devices: [{', '.join(movers)}]}}"
