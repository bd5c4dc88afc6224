"""A network as it was cabled, as a fabric that the usual analysis takes."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.audit.cabling.comparison import CablingComparison
from fabricdesign.audit.cabling.observed_links import ResolvedLink, SetAsideLink
from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface, PlannedLink
from fabricdesign.model import SERVER, Fabric, Links, Network
from fabricdesign.records import dataclass

_NO_ENDPOINT = -1


@dataclass(frozen=True, kw_only=True)
class AsBuiltFabric:
    """The design's devices, with the links that were observed in place of the planned ones."""

    fabric: Fabric
    assumed_links: int
    """How many links could not be checked, and are taken to be as planned."""
    left_out: list[SetAsideLink]
    """The links that were observed, but that a fabric of tiers can't hold."""


class _LinkRow(NamedTuple):
    """One row of `Links`, with its columns in the same order."""

    a: int
    a_port: int
    b: int
    b_port: int
    speed_gbps: int
    endpoint: int


class _UnusableLinkError(Exception):
    """An observed link can't be a row of the fabric. The message says why."""


def as_built_fabric(comparison: CablingComparison, network: Network) -> AsBuiltFabric:
    """Build one network's fabric from its observed links, and from the planned links that could not be checked."""
    plan = comparison.plan
    fabric = network.fabric
    rows = [
        _planned_row(fabric, planned, comparison.wrong_speed.get(planned))
        for planned, state in comparison.states.items()
        if planned.network == network.name and not state.is_checked
    ]
    assumed_links = len(rows)

    left_out = []
    disputed = {unexpected.link for unexpected in comparison.unexpected if unexpected.is_disputed}
    for link in comparison.observed.links:
        if network.name not in (plan.network_of(link.a), plan.network_of(link.b)):
            continue
        if plan.peer(link.a) == link.b:
            rows.append(_planned_row(fabric, plan.link_at[link.a], link))
        elif link in disputed:
            left_out.append(SetAsideLink(link, "the files disagree on it"))
        else:
            try:
                rows.append(_unplanned_row(plan, network, link))
            except _UnusableLinkError as error:
                left_out.append(SetAsideLink(link, str(error)))

    columns = np.array(rows, np.int64).reshape(-1, len(_LinkRow._fields)).T.copy()
    links = Links(**dict(zip(_LinkRow._fields, columns, strict=True)))
    return AsBuiltFabric(fabric=replace(fabric, links=links), assumed_links=assumed_links, left_out=left_out)


def _planned_row(fabric: Fabric, planned: PlannedLink, observed: ResolvedLink | None) -> _LinkRow:
    """Copy a planned link's row, at the observed speed where there is one."""
    links = fabric.links
    row = planned.row
    speed_gbps = planned.speed_gbps
    if observed and observed.speed_gbps:
        speed_gbps = observed.speed_gbps
    return _LinkRow(
        a=links.a[row],
        a_port=links.a_port[row],
        b=links.b[row],
        b_port=links.b_port[row],
        speed_gbps=speed_gbps,
        endpoint=links.endpoint[row],
    )


def _unplanned_row(plan: CablingPlan, network: Network, link: ResolvedLink) -> _LinkRow:
    """Make a row for a link that is not as planned, or raise `_UnusableLinkError`."""
    fabric = network.fabric
    if any(end.device not in fabric or plan.network_of(end) not in (network.name, None) for end in link.ends):
        raise _UnusableLinkError("it leaves the network")
    lower_end, upper_end = sorted(link.ends, key=lambda end: fabric.tier[fabric.index(end.device)])
    lower = fabric.index(lower_end.device)
    upper = fabric.index(upper_end.device)
    if fabric.tier[upper] != fabric.tier[lower] + 1:
        raise _UnusableLinkError(f"it joins a {fabric.devices[lower].role} to a {fabric.devices[upper].role}")

    endpoint = _NO_ENDPOINT
    if fabric.tier[lower] == SERVER:
        if lower_end not in plan.link_at:
            raise _UnusableLinkError("the host's port is not known")
        endpoint = int(fabric.links.endpoint[plan.link_at[lower_end].row])
    lower_plane = fabric.plane[lower] if endpoint == _NO_ENDPOINT else fabric.endpoints.plane[endpoint]
    if fabric.plane[upper] != lower_plane:
        raise _UnusableLinkError("it joins two planes or rails that are separate networks")

    planned_speeds_gbps = [plan.link_at[end].speed_gbps for end in link.ends if end in plan.link_at]
    if not link.speed_gbps and not planned_speeds_gbps:
        raise _UnusableLinkError("its speed is not known")
    return _LinkRow(
        a=lower,
        a_port=_port_index(plan, fabric, lower_end),
        b=upper,
        b_port=_port_index(plan, fabric, upper_end),
        speed_gbps=link.speed_gbps or min(planned_speeds_gbps),
        endpoint=endpoint,
    )


def _port_index(plan: CablingPlan, fabric: Fabric, interface: PlannedInterface) -> int:
    """Find an interface among the fabric's ports. The analysis only counts links, so any index does for a free port."""
    planned = plan.link_at.get(interface)
    if not planned:
        return 0
    ports = fabric.links.a_port if planned.a == interface else fabric.links.b_port
    return int(ports[planned.row])
