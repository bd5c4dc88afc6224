"""Says which links nothing fits, and what would change that."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.cabling.classes import workable
from fabricdesign.cabling.spans import Span
from fabricdesign.cabling.ways import Needs, ways
from fabricdesign.catalog import Catalog
from fabricdesign.errors import Problem
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Fabric, Ints
from fabricdesign.units import counted, speed_text

_LONGEST_REACH_M = 2000


def _all_fit(span: Span, groups: Ints, catalog: Catalog, policy: Cabling) -> bool:
    works = np.zeros(span.groups, bool)
    for way in ways(span, catalog, policy, Needs()):
        works |= workable(span, way)
    return bool(works[groups].all())


def _longest_workable_m(span: Span, groups: Ints, catalog: Catalog, policy: Cabling) -> int:
    fits, too_long = 0, _LONGEST_REACH_M + 1
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        shortened = replace(span, route_m=np.minimum(span.route_m, middle))
        fits, too_long = (middle, too_long) if _all_fit(shortened, groups, catalog, policy) else (fits, middle)
    return fits


def nothing_fits(spec: Spec, fabric: Fabric, span: Span, groups: Ints) -> Problem:
    stranded = np.flatnonzero(np.isin(span.group, groups))
    longest = stranded[np.argmax(span.route_m[stranded])]
    row, fiber = int(span.rows[longest]), spec.intent.cabling.fiber
    links = f"{counted(len(stranded), 'link')}, such as {fabric.link(row)} ({span.route_m[longest]:g} m)"
    reach_m = _longest_workable_m(span, groups, spec.catalog, spec.intent.cabling)
    if fiber != "any" and _all_fit(span, groups, spec.catalog, spec.intent.cabling.model_copy(update={"fiber": "any"})):
        limit = f"; they reach {reach_m} m here" if reach_m else ""
        return Problem(("cabling", "fiber"), f"no {fiber} or copper media fit {links}{limit}", "set cabling.fiber: any")
    if reach_m:
        message = f"no media reach far enough for {links}; the longest that fit these ports reach {reach_m} m"
        fix = "leave out site.racks_per_row" if spec.site.racks_per_row else "allow more site.rack_kw"
        return Problem(("site",), message, f"{fix} to shorten the routes, or choose hardware that takes longer optics")
    a, b = (
        f"{fabric.devices[device].model.id} "
        f"({side.mode.cage.shell} as {side.mode}, lanes up to {side.mode.cage.lane_gbps}G)"
        for device, side in ((fabric.links.a[row], span.a), (fabric.links.b[row], span.b))
    )
    return Problem(
        ("switch",),
        f"no media in the catalog join {a} to {b}: {links}",
        f"choose parts that both run {speed_text(span.a.mode.gbps)} over the same lanes and kind of optics",
    )
