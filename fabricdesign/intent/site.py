"""What a rack can hold, and where the existing ones stand."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog import Server
from fabricdesign.errors import IntentError, Problem
from fabricdesign.intent.schema import ExistingRack, Site
from fabricdesign.intent.spec import SiteSpec
from fabricdesign.units import counted

# Planning limits: air with containment, rear-door heat exchangers, direct liquid.
COOLING_KW = {"air": 45.0, "rear-door": 75.0, "liquid": 150.0}


def resolve_site(site: Site, server: Server) -> SiteSpec:
    if server.rack and site.servers_per_rack not in (None, server.rack.servers):
        message = f"{server.id} comes in racks of {server.rack.servers}"
        raise IntentError.at(("site", "servers_per_rack"), message, "leave it out")
    if site.halls > 1 and site.racks:
        message = "listed racks in several halls are not supported"
        raise IntentError.at(("site", "halls"), message, "leave it out, and part the racks by their row numbers")
    wanted = server.rack.servers if server.rack else site.servers_per_rack
    least = wanted or 1
    needed_kw = site.rack_kw or max([least * server.power_kw, *(rack.free_kw or 0 for rack in site.racks)])
    usable = list(COOLING_KW)[list(COOLING_KW).index(server.cooling) :]
    cooling = site.cooling or next((kind for kind in usable if COOLING_KW[kind] >= needed_kw), "liquid")
    if cooling not in usable:
        message = f"{server.id} needs {server.cooling} cooling"
        raise IntentError.at(("site", "cooling"), message, f"use {server.cooling}, or another server")
    cooling_kw = float("inf") if cooling == "liquid" else COOLING_KW[cooling]
    rack_kw = min(site.rack_kw or COOLING_KW[cooling], cooling_kw)
    # Whole watts, so that four servers of 10.2 kW fit 40.8 kW.
    most = min(
        round(rack_kw * 1000) // max(1, int(server.power_kw * 1000 + 1e-6)), site.rack_units // server.rack_units
    )
    if most < least:
        power_kw, units = round(least * server.power_kw, 2), least * server.rack_units
        amount = f"{least} x" if least > 1 else "one"
        raise IntentError.at(
            ("site", "rack_kw" if power_kw > rack_kw else "rack_units"),
            f"a rack of {rack_kw:g} kW and {site.rack_units}U can't take {amount} {server.id}, "
            f"which needs {power_kw:g} kW and {units}U",
            f"allow at least {power_kw:g} kW and {units}U, with cooling to match, or choose another server",
        )
    racks = tuple(_filled_in(site, rack_kw, cooling_kw))
    if problems := list(_rack_problems(racks, site.rack_units)):
        raise IntentError(*problems)
    return SiteSpec(rack_kw, cooling, site.rack_units, wanted or most, site.racks_per_row, racks)


def _filled_in(site: Site, rack_kw: float, cooling_kw: float) -> Iterator[ExistingRack]:
    row, last_position = 1, dict[int, int]()
    for rack in site.racks:
        row = rack.row or row
        if not (rack.row or rack.position) and last_position.get(row) == site.racks_per_row is not None:
            row += 1
        last_position[row] = rack.position or last_position.get(row, 0) + 1
        free_kw = min(rack_kw if rack.free_kw is None else rack.free_kw, cooling_kw)
        filled = {"row": row, "position": last_position[row], "free_kw": free_kw}
        yield rack.model_copy(update=filled | {"free_units": rack.free_units or (1, site.rack_units)})


def _rack_problems(racks: tuple[ExistingRack, ...], rack_units: int) -> Iterator[Problem]:
    owners: dict[tuple[object, ...], str] = {}
    for index, rack in enumerate(racks):
        key = ("site", "racks", index)
        if rack.free_units and rack.free_units[1] > rack_units:
            message = f"reaches unit {rack.free_units[1]}, but a rack has {counted(rack_units, 'unit')}"
            yield Problem((*key, "free_units"), message, "correct it, or set site.rack_units")
        claims: list[tuple[str, object, str]] = [
            ("name", rack.name.lower(), "is also the name of"),
            ("position", (rack.row, rack.position), f"row {rack.row}, position {rack.position} is taken by"),
            *(("devices", name.lower(), f"{name} is already in") for name in rack.devices),
        ]
        for field, value, clash in claims:
            if (field, value) in owners:
                yield Problem((*key, field), f"{clash} rack {owners[field, value]}", "change one of the two")
            owners[field, value] = rack.name
