"""A network as it was cabled, as a fabric that the usual analysis takes."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.audit.cabling.comparison import UNCOLLECTED, UNIDENTIFIED, CablingAudit
from fabricdesign.audit.cabling.observed_links import Seen
from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface
from fabricdesign.model import SERVER, Fabric, Links, Network

_Row = tuple[int, int, int, int, int, int]


class AsBuilt(NamedTuple):
    fabric: Fabric
    assumed: int
    """Links that were not seen whole, and are taken to be as planned."""
    left_out: list[tuple[Seen, str]]
    """Links that were seen, but that a fabric of tiers can't hold."""


def _planned_row(fabric: Fabric, row: int, speed_gbps: int | None) -> _Row:
    own = fabric.links
    speed_gbps = speed_gbps or own.speed_gbps[row]
    return own.a[row], own.a_port[row], own.b[row], own.b_port[row], speed_gbps, own.endpoint[row]


def _stray_row(plan: Plan, network: Network, seen: Seen) -> _Row | str:
    """A link that is not as planned, or why there can be no row for it."""
    fabric, ends = network.fabric, (seen.a, seen.b)
    if any(spot.device not in fabric or plan.network_of(spot) not in (network.name, None) for spot in ends):
        return "it leaves the network"
    low, high = sorted(ends, key=lambda spot: fabric.tier[fabric.index(spot.device)])
    a, b = fabric.index(low.device), fabric.index(high.device)
    if fabric.tier[b] != fabric.tier[a] + 1:
        return f"it joins a {fabric.devices[a].role} to a {fabric.devices[b].role}"
    if fabric.tier[a] == SERVER and low not in plan.at:
        return "the host's port is not known"
    endpoint = int(fabric.links.endpoint[plan.at[low].row]) if fabric.tier[a] == SERVER else -1
    if fabric.plane[b] != (fabric.endpoints.plane[endpoint] if endpoint >= 0 else fabric.plane[a]):
        return "it joins two planes or rails that are separate networks"

    def port(spot: PlannedInterface) -> int:
        """The analysis counts links, so any index does for a free port."""
        link = plan.at.get(spot)
        return int((fabric.links.a_port if link.a == spot else fabric.links.b_port)[link.row]) if link else 0

    speeds = {plan.at[spot].speed_gbps for spot in ends if spot in plan.at}
    if not seen.speed_gbps and not speeds:
        return "its speed is not known"
    return a, port(low), b, port(high), seen.speed_gbps or min(speeds), endpoint


def as_built(audit: CablingAudit, network: Network) -> AsBuilt:
    plan, fabric = audit.plan, network.fabric
    slow = {link: seen.speed_gbps for link, seen in audit.wrong_speed}
    unseen = (link for link, state in audit.state.items() if state in (UNCOLLECTED, UNIDENTIFIED))
    rows = [_planned_row(fabric, link.row, slow.get(link)) for link in unseen if link.network == network.name]
    assumed, left_out = len(rows), []
    disputed = {own.seen for own in audit.unexpected if own.disputed}
    for seen in audit.found.links:
        if plan.peer(seen.a) == seen.b:
            if (link := plan.at[seen.a]).network == network.name:
                rows.append(_planned_row(fabric, link.row, seen.speed_gbps))
        elif network.name in (plan.network_of(seen.a), plan.network_of(seen.b)):
            row = "the files disagree on it" if seen in disputed else _stray_row(plan, network, seen)
            if isinstance(row, str):
                left_out.append((seen, row))
            else:
                rows.append(row)
    return AsBuilt(replace(fabric, links=Links(*np.array(rows, np.int64).reshape(-1, 6).T.copy())), assumed, left_out)
