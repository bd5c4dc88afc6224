"""Rules on modules and cables."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from fabricdesign.catalog import Cable, Cord, fit
from fabricdesign.checks.rule import Evidence, Fault, names_text, once, rule
from fabricdesign.model import Severity
from fabricdesign.model.columns import distinct_rows, repeated

_Judge = Callable[[fit.End, fit.End, Cable, float], str | None]


def _faults(evidence: Evidence, judge: _Judge, fix: str) -> Iterator[Fault]:
    """Judges one link of each kind, and reports each cause once."""
    fabric, links, cables = evidence.fabric, evidence.fabric.links, evidence.network.cables
    ends = fabric.port_mode[links.a_port], fabric.port_mode[links.b_port], cables.a_module, cables.b_module
    first, kind = distinct_rows(*ends, cables.part, cables.length_m)
    messages_by_cause: dict[str, dict[int, str]] = {}
    for index, row in enumerate(first):
        a = fit.End(fabric.ports[links.a_port[row]].mode, cables.module(cables.a_module[row]))
        b = fit.End(fabric.ports[links.b_port[row]].mode, cables.module(cables.b_module[row]))
        length_m = float(cables.length_m[row])
        if message := judge(a, b, cables.cable_parts[cables.part[row]], length_m):
            # Cables that fail alike in several lengths have one cause.
            messages_by_cause.setdefault(message.replace(f"{length_m:g} m", "", 1), {})[index] = message
    for messages in messages_by_cause.values():
        rows = np.flatnonzero(np.isin(kind, list(messages)))
        yield Fault(evidence.links(rows), messages[kind[rows[0]]], fix, ("cabling",))


@rule("optics-fit", Severity.ERROR)
def optics_fit(evidence: Evidence) -> Iterator[Fault]:
    """A module or cable does not fit its cage, its lanes, its protocol or the far end, or a cage holds two plugs."""
    fabric, cables = evidence.fabric, evidence.network.cables
    yield from _faults(
        evidence, lambda a, b, cable, _: fit.link_fault(a, b, cable, fabric.protocol), "use parts that match"
    )
    module, cage = np.concatenate([cables.a_module, cables.b_module]), fabric.port_cage[fabric.end_port]
    first, kind = distinct_rows(fabric.end_device, cage, np.where(module >= 0, module, -1 - np.tile(cables.cable, 2)))
    if (crowded := repeated(fabric.end_device[first], cage[first])[kind]).any():
        yield Fault(
            evidence.link_ends(crowded), "its cage would hold two different plugs", "use one for all links of a cage"
        )


@rule("cable-reach", Severity.ERROR)
def cable_reach(evidence: Evidence) -> Iterator[Fault]:
    """A cable is shorter than its route, is not sold in its length, or is longer than a module reaches."""
    cables = evidence.network.cables
    route_m = evidence.design.floor.routes_m(evidence.fabric)
    if (short := cables.length_m < route_m).any():
        message = f"{cables.length_m[short][0]:g} m of cable on a route of {route_m[short][0]:g} m"
        yield Fault(evidence.links(short), message, "order a longer cable")
    yield from _faults(evidence, fit.length_fault, "use a medium that reaches, in a length that is sold")


@rule("fiber-shuffle", Severity.WARNING)
def fiber_shuffle(evidence: Evidence) -> Iterator[Fault]:
    """Links share a connector but part ways, and no stock splitter serves them. They need a made-to-order harness or
    shuffle panel, which the bill of materials counts link by link."""
    cables = evidence.network.cables
    shuffled = np.array([isinstance(part, Cord) and part.shuffle for part in cables.cable_parts])[cables.part]
    if shuffled.any():
        fix = f"have a vendor build it from {evidence.file('cables.csv')}, or choose speeds that fill whole connectors"
        yield Fault(evidence.links(shuffled), "needs a made-to-order fiber shuffle", fix, ("topology", "uplink_speed"))


@rule("rack-capacity", Severity.ERROR, once)
def rack_capacity(evidence: Evidence) -> Iterator[Fault]:
    """A rack holds more than its power or its height allows, or two devices take the same rack unit."""
    design = evidence.design
    racks, power_w = design.floor.racks, design.rack_power_w()
    if len(over := np.flatnonzero(power_w > np.array([rack.power_kw for rack in racks]) * 1000 + 0.5)):
        message = f"{racks[over[0]].name} draws {power_w[over[0]] / 1000:.1f} kW of {racks[over[0]].power_kw:g}"
        yield Fault(names_text([racks[i].name for i in over]), message, "move a device out", ("site", "rack_kw"))
    heights = {d.name: d.model.rack_units for network in design.networks.values() for d in network.fabric.devices}
    free_units = {rack.name: rack.free_units for rack in design.spec.site.racks}
    clashing, top = [], (-1, 0)
    for (rack, unit), name in sorted((place, name) for name, place in design.floor.places.items()):
        lowest, highest = free_units.get(racks[rack].name) or (1, racks[rack].units)
        if (rack, unit) <= top or unit < lowest or unit + heights[name] - 1 > highest:
            clashing.append(name)
        top = max(top, (rack, unit + heights[name] - 1))
    if clashing:
        yield Fault(
            names_text(clashing), "overlaps another device or the end of its rack", "move it to free units", ("site",)
        )
