"""What can fail as one, and what is left when it has."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.bisection import bisection
from fabricdesign.analysis.parallel_links import bundles
from fabricdesign.analysis.path_counts import path_counts
from fabricdesign.model import LEAF, ROLES, SERVER, SPINE, Fabric, Floor, Ints
from fabricdesign.model.columns import components, distinct_rows, greatest, rows_by


@dataclass(frozen=True, eq=False)
class FailureDomains:
    """All the parts of one kind, numbered from 0. `part` and `row` list the links that go with each."""

    kind: str
    part: Ints
    row: Ints
    name: Callable[[int], str]
    """As `--fail` takes it."""
    dead: Ints | None = None
    """For each device, the part that takes it down, or -1. None for kinds that take down only links."""

    @property
    def count(self) -> int:
        return int(self.part.max(initial=-1)) + 1

    def rows(self, *parts: int) -> Ints:
        return np.unique(self.row[np.isin(self.part, parts)])


def _links(fabric: Fabric, kind: str, rows: Ints) -> FailureDomains:
    def name(part: int) -> str:
        link = fabric.link(int(rows[part]))
        return f"{link.a_device}:{link.a_port}"

    return FailureDomains(kind, np.arange(len(rows)), rows, name)


def _modules(fabric: Fabric, kind: str, ends: Ints) -> FailureDomains:
    device, cage = fabric.end_device[ends], fabric.port_cage[fabric.end_port[ends]]
    first, part = distinct_rows(device, cage)

    def name(part: int) -> str:
        owner = fabric.devices[device[first[part]]]
        return f"{owner.name}:cage{owner.faceplate_number(int(cage[first[part]]))}"

    return FailureDomains(kind, part, ends % max(1, len(fabric.links)), name)


def _devices(fabric: Fabric, kind: str, owner: Ints, names: list[str]) -> FailureDomains:
    """`owner` is each device's index in `names`, or -1."""
    ends = np.flatnonzero(owner[fabric.end_device] >= 0)
    owners, part = np.unique(owner[fabric.end_device[ends]], return_inverse=True)
    first = distinct_rows(part, rows := ends % max(1, len(fabric.links)))[0]
    dead = np.where(np.isin(owner, owners), np.searchsorted(owners, owner), -1)
    return FailureDomains(kind, part[first], rows[first], lambda part: names[owners[part]], dead)


def parts_of(fabric: Fabric, floor: Floor | None, kind: str) -> FailureDomains:
    """`link`, `module`, `switch` or `rack`, of any tier; or `uplink`, which is a link between switches."""
    if kind in ("link", "uplink"):
        return _links(fabric, kind, np.flatnonzero((fabric.link_tier != SERVER) | (kind == "link")))
    if kind == "module":
        return _modules(fabric, kind, np.arange(2 * len(fabric.links)))
    if kind == "switch":
        return _devices(fabric, kind, np.where(fabric.tier == SERVER, -1, np.arange(len(fabric.tier))), fabric.names)
    assert floor
    return _devices(fabric, kind, floor.rack_indexes(fabric), [rack.name for rack in floor.racks])


def parts_by_tier(fabric: Fabric, floor: Floor | None) -> Iterator[FailureDomains]:
    """A tier at a time, or a server's link would hide what an uplink does."""
    tiers = np.unique(fabric.link_tier).tolist()
    for tier in tiers:
        rows, between = np.flatnonzero(fabric.link_tier == tier), f"{ROLES[tier]}-{ROLES[tier + 1]}"
        yield _links(fabric, f"{between} link", rows)
        yield _modules(fabric, f"{between} module", np.concatenate([rows, rows + len(fabric.links)]))
    for tier in tiers:
        own = np.where(fabric.tier == tier + 1, np.arange(len(fabric.tier)), -1)
        yield _devices(fabric, ROLES[tier + 1], own, fabric.names)
    if floor:
        yield parts_of(fabric, floor, "rack")


@dataclass(frozen=True)
class Remains:
    gpus_cut_off: int
    bisection_lower_gbps: int
    bisection_upper_gbps: int
    paths: int
    """The fewest between two leaves of a plane that both still have servers."""


def remains(fabric: Fabric) -> Remains:
    found = bisection(fabric)
    paths = path_counts(fabric).least if (fabric.link_tier == SERVER).any() else 0
    return Remains(gpus_cut_off(fabric), found.lower_gbps, found.upper_gbps, paths)


def gpu_numbers(fabric: Fabric) -> Ints:
    """For each endpoint."""
    return distinct_rows(fabric.endpoints.server, fabric.endpoints.rail)[1]


def gpus_cut_off(fabric: Fabric) -> int:
    """GPUs that are in no plane joined to its largest part."""
    pairs = [bundles(fabric, tier) for tier in (LEAF, SPINE)]
    lower, upper = np.concatenate([own.lower for own in pairs]), np.concatenate([own.upper for own in pairs])
    edge, every = np.arange(len(lower)), np.arange(len(fabric.devices))
    part = components(np.concatenate([every, lower, upper]), np.concatenate([every + len(edge), edge, edge]))
    rows, gpu = np.flatnonzero(fabric.link_tier == SERVER), gpu_numbers(fabric)
    own, joined = part[fabric.links.b[rows]], np.zeros(int(gpu.max()) + 1, bool)
    for in_island in rows_by(fabric.plane[fabric.links.b[rows]], fabric.total_planes):
        if len(in_island):
            largest = own[in_island] == np.bincount(own[in_island]).argmax()
            joined[gpu[fabric.links.endpoint[rows[in_island[largest]]]]] = True
    return int((~joined).sum())


def most_capacity_gbps(fabric: Fabric, parts: FailureDomains) -> Ints:
    """For each part, the most that it can carry between two halves of the GPUs."""
    gbps = fabric.links.speed_gbps[parts.row].astype(float)
    if parts.dead is not None:
        lower, upper = fabric.links.a[parts.row], fabric.links.b[parts.row]
        # Whatever passes a switch uses one of its downlinks; at the top of the fabric, two.
        is_top = (greatest(fabric.links.a, fabric.links.speed_gbps, len(fabric.tier)) == 0) & (fabric.tier > LEAF)
        through = np.where(parts.dead[upper] == parts.part, np.where(is_top[upper], 0.5, 1), 0)
        gbps *= np.maximum(through, (parts.dead[lower] == parts.part) & (fabric.tier[lower] == SERVER))
    return np.ceil(np.bincount(parts.part, gbps)).astype(np.int64)
