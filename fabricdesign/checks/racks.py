"""Rules on the power and space in racks."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.model import Design, Severity

_ROUNDING_W = 0.5


@rule("rack-capacity", Severity.ERROR, once)
def rack_capacity(context: RuleContext) -> Iterator[Violation]:
    """A rack is over its power or height, or devices overlap.

    A rack holds more than its power or its height allows, or two devices take the same rack unit.
    """
    design = context.design.intact or context.design
    racks = design.floor.racks
    power_w = design.rack_power_w()
    limit_w = np.array([rack.power_kw for rack in racks]) * 1000
    overloaded = np.flatnonzero(power_w > limit_w + _ROUNDING_W).tolist()
    if overloaded:
        first = overloaded[0]
        message = f"{racks[first].name} draws {power_w[first] / 1000:.1f} kW of {racks[first].power_kw:g} kW"
        yield Violation(context.racks(overloaded), message, "move a device out", ("site", "rack_kw"))

    misplaced = list(_misplaced_devices(design))
    if misplaced:
        message = "overlaps another device or the end of its rack"
        yield Violation(Subject.of_devices(misplaced), message, "move it to free rack units", ("site",))


def _misplaced_devices(design: Design) -> Iterator[str]:
    """Walk up each rack, and name the devices that overlap a lower one or lie outside the rack's free units."""
    height_units = {
        device.name: device.model.rack_units
        for network in design.networks.values()
        for device in network.fabric.devices
    }
    free_units = {rack.name: rack.free_units for rack in design.spec.site.racks}
    highest_taken: dict[int, int] = {}
    for (rack_index, bottom_unit), name in sorted((place, name) for name, place in design.floor.places.items()):
        rack = design.floor.racks[rack_index]
        lowest_free, highest_free = free_units.get(rack.name) or (1, rack.units)
        top_unit = bottom_unit + height_units[name] - 1
        taken_unit = highest_taken.get(rack_index, 0)
        if bottom_unit <= taken_unit or bottom_unit < lowest_free or top_unit > highest_free:
            yield name
        highest_taken[rack_index] = max(taken_unit, top_unit)
