"""Rules on racks."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.checks.rule import RuleContext, Violation, names_text, once, rule
from fabricdesign.model import Severity


@rule("rack-capacity", Severity.ERROR, once)
def rack_capacity(context: RuleContext) -> Iterator[Violation]:
    """A rack holds more than its power or its height allows, or two devices take the same rack unit."""
    design = context.design
    racks, power_w = design.floor.racks, design.rack_power_w()
    if len(over := np.flatnonzero(power_w > np.array([rack.power_kw for rack in racks]) * 1000 + 0.5)):
        message = f"{racks[over[0]].name} draws {power_w[over[0]] / 1000:.1f} kW of {racks[over[0]].power_kw:g}"
        yield Violation(names_text([racks[i].name for i in over]), message, "move a device out", ("site", "rack_kw"))
    heights = {d.name: d.model.rack_units for network in design.networks.values() for d in network.fabric.devices}
    free_units = {rack.name: rack.free_units for rack in design.spec.site.racks}
    clashing, top = [], (-1, 0)
    for (rack, unit), name in sorted((place, name) for name, place in design.floor.places.items()):
        lowest, highest = free_units.get(racks[rack].name) or (1, racks[rack].units)
        if (rack, unit) <= top or unit < lowest or unit + heights[name] - 1 > highest:
            clashing.append(name)
        top = max(top, (rack, unit + heights[name] - 1))
    if clashing:
        yield Violation(
            names_text(clashing), "overlaps another device or the end of its rack", "move it to free units", ("site",)
        )
