"""Rules on the room that racks have for cables and patch panels."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import PatchCable
from fabricdesign.checks.repairs import resilient_edits
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.compiler.floor.factory_racks import racked_systems
from fabricdesign.enums import Placement
from fabricdesign.errors import Edit, Edits, any_of
from fabricdesign.model import Bools, Design, Floats, Ints, Severity
from fabricdesign.model.floor import middle_height_m
from fabricdesign.model.panels import NO_PANEL
from fabricdesign.model.rack_cables import rack_cables
from fabricdesign.units import counted


def _resilient_fix(design: Design, otherwise: str) -> str:
    """Advise the placement that keeps this limit, unless it was used, or what stands would not move for it."""
    if design.spec.placement == Placement.CHEAPEST and not design.stored:
        return "set site.placement: resilient"
    return otherwise


@rule("cable-room", Severity.WARNING, once)
def cable_room(context: RuleContext) -> Iterator[Violation]:
    """Too many cables end in one rack.

    More cables end in a rack than `site.cables_per_rack`, or more DACs and ACCs than `site.dacs_per_rack`. Both are
    planning figures for what a rack's cable managers hold.
    """
    design = context.design
    site = design.intent.site
    counts = rack_cables(design)
    limits = (
        ("cables", counts.cables, "cables_per_rack", site.cables_per_rack, "move devices to other racks"),
        ("DACs", counts.dacs, "dacs_per_rack", site.dacs_per_rack, "allow optics for these links"),
    )
    for noun, count_by_rack, key, limit, remedy in limits:
        crowded = np.flatnonzero(count_by_rack > limit).tolist()
        if not crowded:
            continue
        fullest = int(count_by_rack.argmax())
        most = int(count_by_rack[fullest])
        message = f"{most:,} {noun} end in {design.floor.racks[fullest].name}; the planning figure is {limit:,}"
        if design.stored and key == "dacs_per_rack":
            remedy = "replace some with optics"
        fix = f"{_resilient_fix(design, remedy)}, or if the cable managers hold them, site.{key}: {most}"
        higher_limit = any_of(("site", key), most)
        yield Violation(
            context.racks(crowded), message, fix, ("site", key), edits=resilient_edits(design), other_edits=higher_limit
        )


@rule("panel-room", Severity.WARNING, once)
def panel_room(context: RuleContext) -> Iterator[Violation]:
    """A rack has no room for its patch panels.

    A rack has no free units for its patch panels, so they are planned overhead. For a rack that comes filled, which
    never has any, this is a note.
    """
    design = context.design
    racks = design.floor.racks
    index_by_rack = {rack.name: index for index, rack in enumerate(racks)}
    overhead = [index_by_rack[panel.rack] for panel in design.panels if panel.rack_unit is None]
    key = ("cabling", "panel_ports")
    if full := [index for index in overhead if racks[index].kind != "factory"]:
        message = f"no rack units are free for {counted(len(full), 'patch panel')}, planned overhead instead"
        remedy = _resilient_fix(design, "free more rack units")
        fix = f"{remedy}, or state denser panels in cabling.panel_ports, or order overhead enclosures"
        yield Violation(context.racks(sorted(set(full))), message, fix, key)
    if filled := [index for index in overhead if racks[index].kind == "factory"]:
        message = f"a rack that comes filled takes no patch panels, so {len(filled):,} must hang overhead"
        fix = "order an enclosure for the cable tray above each of these racks"
        yield Violation(context.racks(sorted(set(filled))), message, fix, key, Severity.NOTE)


@rule("panel-reach", Severity.WARNING)
def panel_reach(context: RuleContext) -> Iterator[Violation]:
    """A patch cable can't reach from its panel to its device.

    A trunk's patch cable is too short to reach from its panel to the device. A trunk with no panel on record, as in a
    bundle of format 1, is a note.
    """
    cables = context.network.cables
    patch_by_part_m = [part.patch_m / 2 if isinstance(part, PatchCable) else 0 for part in cables.cable_parts]
    patch_m = np.tile(np.array(patch_by_part_m)[cables.part], 2)
    if not patch_m.any():
        return
    is_recorded = cables.end_panel != NO_PANEL
    if (unrecorded := (patch_m > 0) & ~is_recorded).any():
        message = "its trunk's panel ports are not on record, so those rack units count as free"
        fix = f"add them to {context.file('cables.csv')} and panels.csv, as they were installed"
        yield Violation(_links_of(context, unrecorded), message, fix, severity=Severity.NOTE)

    ends = np.flatnonzero((patch_m > 0) & is_recorded)
    route_m = np.zeros(len(patch_m))
    if len(ends):
        route_m[ends] = _patch_routes_m(context, ends)
    if (too_short := route_m > patch_m).any():
        worst = int((route_m - patch_m).argmax())
        panel = cables.panels[cables.end_panel[worst]]
        message = f"{panel.name} is {route_m[worst]:g} m from the device, and the patch cable has {patch_m[worst]:g} m"
        fix = "put the panel or the device nearer to the other, or order longer patch cables"
        yield Violation(_links_of(context, too_short), message, fix, ("site", "rack_units"))


def _links_of(context: RuleContext, ends: Bools) -> Subject:
    a_ends, b_ends = ends.reshape(2, -1)
    return context.links(a_ends | b_ends)


def _patch_routes_m(context: RuleContext, ends: Ints) -> Floats:
    """Measure from these link ends' devices to their panels. One that hangs overhead is just above its rack."""
    floor = context.design.floor
    fabric = context.fabric
    cables = context.network.cables
    index_by_rack = {rack.name: index for index, rack in enumerate(floor.racks)}
    # A panel that only a later phase of growth uses may be in a rack that is not built yet.
    racks = [index_by_rack.get(panel.rack, 0) for panel in cables.panels]
    units = [panel.rack_unit or floor.racks[rack].units + 1 for panel, rack in zip(cables.panels, racks, strict=True)]
    panel = cables.end_panel[ends]
    device = fabric.end_device[ends]
    device_rack, lowest_unit = np.array([floor.places[name] for name in fabric.names]).T
    height_m = middle_height_m(lowest_unit, np.array([each.model.rack_units for each in fabric.devices]))
    panel_height_m = middle_height_m(np.array(units), 1)
    return floor.route_m(device_rack[device], height_m[device], np.array(racks)[panel], panel_height_m[panel])


@rule("tray-units", Severity.NOTE, once)
def tray_units(context: RuleContext) -> Iterator[Violation]:
    """A rack-scale system's trays are not in the vendor's rack units.

    The trays of a rack-scale system are not in the rack units where its vendor builds them, since `version: 1` or a
    stored bundle numbers them from U1. Labels and routes follow those numbers.
    """
    design = context.design
    systems = racked_systems(design)
    racks = [rack for rack, system in systems.items() if system.model.tray_units and not system.is_as_built]
    if not racks:
        return
    model = systems[racks[0]].model
    assert model.rack
    assert model.rack.layout
    units = " and ".join(f"U{lowest}-{highest}" for lowest, highest in model.rack.layout.servers)
    message = f"the trays' units on labels and pull sheets are schematic: a {model.id} has them at {units}"
    fix = "if nothing is built yet, leave out `version: 1`"
    edits: Edits = (Edit(("version",), None),)
    if design.stored:
        edits = ()
        fix = "find trays by their names, or record their real units in the bundle's devices.csv"
    yield Violation(context.racks(racks), message, fix, ("version",), edits=edits)
