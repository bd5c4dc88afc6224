"""Rules on the room: its cooling, and the stated figures that lengths and energy costs rest on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fabricdesign.analysis.hardware import switches_by_model
from fabricdesign.catalog import Server
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.errors import Edit, Edits, Key, any_of, key_text
from fabricdesign.intent.site import COOLING_KW
from fabricdesign.model import Design, Severity
from fabricdesign.model.floor import RACK_UNIT_M

# These are planning figures, each well past what is built, so that only a slip or a wish trips them.
_NARROWEST_RACK_M = 0.53
_SHORTEST_ROW_PITCH_M = 1.8
_LOWEST_PUE = 1.02
_HIGHEST_USD_PER_KWH = 1.0
_LEAST_PANEL_LOSS_DB = 0.1
_LONGEST_ROW_RACKS = 60


@rule("cooling", Severity.ERROR, once)
def cooling(context: RuleContext) -> Iterator[Violation]:
    """A switch needs liquid cooling, and the room has none. It is a warning where the intent states no cooling, and
    where a rack's air-cooled servers give off more heat than a rear door removes, even in a liquid-cooled room."""
    yield from _switches_without_their_cooling(context.design)
    yield from _too_much_heat_in_air(context)


def _switches_without_their_cooling(design: Design) -> Iterator[Violation]:
    site = design.spec.site
    kinds = list(COOLING_KW)
    better_kinds = kinds[kinds.index(site.cooling) + 1 :]
    is_assumed = "site.cooling" in design.spec.assumed
    for model, names in switches_by_model(design):
        needed = model.cooling
        if needed not in better_kinds:
            continue
        if is_assumed:
            room = f"the intent states none, and its servers need only {site.cooling}"
        else:
            room = f"the room has {site.cooling}"
        yield Violation(
            subject=Subject.of_devices(names),
            message=f"{model.id} needs {needed} cooling; {room}",
            fix=f"set site.cooling: {needed}, with rack_kw: {site.rack_kw:g} for the same racks; or change switch",
            key=("site", "cooling"),
            severity=Severity.WARNING if is_assumed else None,
            edits=(Edit(("site", "cooling"), needed), Edit(("site", "rack_kw"), f"{site.rack_kw:g}")),
        )


def _too_much_heat_in_air(context: RuleContext) -> Iterator[Violation]:
    design = context.design
    if design.spec.site.cooling != "liquid":  # The racks are then filled to no more than their cooling removes.
        return
    heat_kw = np.zeros(len(design.floor.racks))
    for server in design.fabric.servers:
        if isinstance(server.model, Server) and server.model.cooling != "liquid":
            heat_kw[design.floor.places[server.name][0]] += server.model.power_kw
    limit_kw = COOLING_KW["rear-door"]
    too_hot = np.flatnonzero(heat_kw.round(3) > limit_kw).tolist()
    if too_hot:
        yield Violation(
            subject=context.racks(too_hot),
            message=f"air-cooled servers give off up to {heat_kw.max():.1f} kW; a rear door removes about {limit_kw:g}",
            fix=f"set site.rack_kw: {limit_kw:g}, or use liquid-cooled servers",
            key=("site", "rack_kw"),
            severity=Severity.WARNING,
            edits=(Edit(("site", "rack_kw"), f"{limit_kw:g}"),),
        )


@rule("dc-busbar", Severity.WARNING, once)
def dc_busbar(context: RuleContext) -> Iterator[Violation]:
    """A switch takes its power from a rack's DC busbar. The design neither buys such racks nor leaves room for their
    power shelves."""
    for model, names in switches_by_model(context.design):
        if model.is_dc_only:
            yield Violation(
                subject=Subject.of_devices(names),
                message=f"{model.id} runs only on DC, and so needs a rack with a busbar",
                fix="order such racks with their power shelves, and waive this; or choose a switch for AC",
                key=("switch",),
            )


@rule("site-figures", Severity.WARNING, once)
def site_figures(context: RuleContext) -> Iterator[Violation]:
    """A figure under `site` is implausible.

    A figure of the room is one that no real room has, so cables come out too short, or energy too cheap or too dear:
    trays below the racks' tops, no slack, racks or rows too narrow, a row of over 60 racks in a hall that is not as
    deep, panels without loss, a PUE of 1, or cents for dollars.
    """
    design = context.design
    yield from _route_figures(design)
    yield from _floor_figures(design)
    yield from _energy_figures(design)


def _doubtful(key: Key, message: str, fix: str, choices: tuple[Edits, ...] = ()) -> Violation:
    return Violation(key_text(key), message, fix, key, other_edits=choices)


def _route_figures(design: Design) -> Iterator[Violation]:
    floor = design.floor
    rack_m = max(rack.units for rack in floor.racks) * RACK_UNIT_M
    if 0 < floor.tray_height_m < rack_m:
        message = f"{floor.tray_height_m:g} m is below the tops of racks of {rack_m:.2f} m, so cables come out short"
        fix = "state the trays' height above the floor, or 0 for trays under it"
        key = ("site", "tray_height_m")
        yield _doubtful(key, message, fix, any_of(key, 0))
    if floor.least_slack_m == 0 and floor.slack_share == 0 and len(floor.racks) > 1:
        message = "with no slack, a cable may be exactly as long as its route, with nothing for bends or dressing"
        choices = any_of(("site", "slack_m"), None) + any_of(("site", "slack_percent"), None)
        yield _doubtful(("site", "slack_m"), message, "leave out slack_m or slack_percent", choices)
    cabling = design.intent.cabling
    loss_db = cabling.panel_loss_db
    if cabling.structured != "none" and loss_db is not None and loss_db < _LEAST_PANEL_LOSS_DB:
        message = f"no connector is specified to lose only {loss_db:g} dB, so the loss budgets prove nothing"
        yield _doubtful(("cabling", "panel_loss_db"), message, "use the maximum on the panel's data sheet")


def _floor_figures(design: Design) -> Iterator[Violation]:
    site = design.intent.site
    for name, width_m in (("rack_width_m", site.rack_width_m), ("network_rack_width_m", site.network_rack_width_m)):
        if width_m < _NARROWEST_RACK_M:
            message = f"{width_m:g} m is too narrow for a rack of 19-inch equipment, so cables come out short"
            yield _doubtful(("site", name), message, "give the outside width, which is 0.6 m or more")

    racks_by_row = Counter(rack.row for rack in design.floor.racks)
    if site.row_pitch_m < _SHORTEST_ROW_PITCH_M and len(racks_by_row) > 1:
        message = f"{site.row_pitch_m:g} m has no room for both a rack and an aisle, so cables come out short"
        yield _doubtful(("site", "row_pitch_m"), message, "give the distance from one row's front to the next one's")

    longest_row = max(racks_by_row.values())
    row_m = longest_row * site.rack_width_m
    hall_depth_m = len(racks_by_row) / site.halls * site.row_pitch_m
    if site.racks_per_row and longest_row > _LONGEST_ROW_RACKS and row_m > 2 * hall_depth_m:
        message = f"a row of {longest_row} racks runs {row_m:.0f} m with no cross aisle, and lengthens the cables"
        key = ("site", "racks_per_row")
        yield _doubtful(key, message, "check it against the room's plan, or leave it out", any_of(key, None))


def _energy_figures(design: Design) -> Iterator[Violation]:
    site = design.intent.site
    if site.pue < _LOWEST_PUE:
        message = f"{site.pue:g} leaves nothing for cooling and power conversion, so energy comes out too low"
        key = ("site", "pue")
        yield _doubtful(key, message, "give the facility's own figure, or leave it out", any_of(key, None))
    prices = design.spec.prices
    per_usd = 1 if prices.currency == "USD" else prices.per_usd
    if per_usd and site.energy_price and site.energy_price > _HIGHEST_USD_PER_KWH * per_usd:
        message = f"{site.energy_price:g} {prices.currency} for a kWh looks like cents, or the price of a MWh"
        yield _doubtful(("site", "energy_price"), message, f"give it in {prices.currency} for one kWh")
