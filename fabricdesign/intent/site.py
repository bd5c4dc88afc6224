"""What a rack can hold."""

from __future__ import annotations

from fabricdesign.catalog import Server
from fabricdesign.errors import IntentError
from fabricdesign.intent.schema import Site
from fabricdesign.intent.spec import SiteSpec

RACK_UNITS = 48
# Planning limits: air with containment, rear-door heat exchangers, direct liquid.
COOLING_KW = {"air": 45.0, "rear-door": 75.0, "liquid": 150.0}


def resolve_site(site: Site, server: Server) -> SiteSpec:
    needed_kw = max(site.rack_kw or 0, server.power_kw)
    usable = list(COOLING_KW)[list(COOLING_KW).index(server.cooling) :]
    cooling = site.cooling or next((kind for kind in usable if COOLING_KW[kind] >= needed_kw), "liquid")
    if cooling not in usable:
        message = f"{server.id} needs {server.cooling} cooling"
        raise IntentError.at(("site", "cooling"), message, f"use {server.cooling}, or another server")
    rack_kw = site.rack_kw or COOLING_KW[cooling]
    if cooling != "liquid":
        rack_kw = min(rack_kw, COOLING_KW[cooling])
    # Whole watts, so that four servers of 10.2 kW fit 40.8 kW.
    per_rack = min(round(rack_kw * 1000) // round(server.power_kw * 1000), RACK_UNITS // server.rack_units)
    if not per_rack:
        raise IntentError.at(
            ("site", "rack_kw"),
            f"a rack of {rack_kw:g} kW and {RACK_UNITS}U can't take one {server.id}, "
            f"which needs {server.power_kw:g} kW and {server.rack_units}U",
            f"allow at least {server.power_kw:g} kW, or choose another server",
        )
    return SiteSpec(rack_kw, cooling, RACK_UNITS, per_rack, site.racks_per_row)
