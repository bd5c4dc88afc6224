"""The equal-cost paths between two GPUs or switches: shortest, up and then down, never through a server."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Bools, Fabric, Ints
from fabricdesign.model.columns import totals


@dataclass(frozen=True)
class NextHop:
    """One link out of the first switch, and how many of the paths take it."""

    row: int
    upward: bool
    paths: int


@dataclass(frozen=True)
class PlanePaths:
    island: int
    paths: int
    hops: int
    """Links on each path, server links included."""
    example: tuple[str, ...]
    next_hops: tuple[NextHop, ...]
    steps: tuple[Ints, ...]
    """For each hop in turn, the ends that send it on some path."""


@dataclass(frozen=True)
class Paths:
    source: str
    destination: str
    planes: tuple[PlanePaths, ...]
    """Those in which there is a path."""
    same_server: bool

    @property
    def count(self) -> int:
        return sum(island.paths for island in self.planes)


@dataclass(frozen=True)
class _Place:
    name: str
    device: int
    attachments: dict[int, tuple[int, int | None]]
    """By island: the switch, and for a GPU its link there."""


def paths_between(fabric: Fabric, source: str, destination: str) -> Paths:
    """A place is a switch's name, a GPU as `server0001:3`, or a GPU's number in the cluster, from 0."""
    start, end = _place(fabric, source), _place(fabric, destination)
    if start.name == end.name:
        raise InputError.at((), f"both ends are {start.name}", "name two different GPUs or switches")
    found = (_within(fabric, island, start, end) for island in sorted(start.attachments.keys() & end.attachments))
    return Paths(start.name, end.name, tuple(paths for paths in found if paths), start.device == end.device)


def gpu_named(fabric: Fabric, text: str) -> tuple[int, int]:
    """The server and rail of `server0001:3`, or of a number in the cluster. A server's name alone is its first GPU."""
    text, rails = text.strip(), fabric.rails
    if (number := re.fullmatch(r"(?:gpu|rank)? ?(\d{1,12})(?:\.0+)?", text, re.I | re.ASCII)) and text not in fabric:
        servers = fabric.gpu_servers
        if int(number[1]) >= len(servers) * rails:
            raise InputError.at((), f"there is no GPU {number[1]}", f"use 0 to {len(servers) * rails - 1}")
        return int(servers[int(number[1]) // rails]), int(number[1]) % rails
    name, *gpu = re.split(r" ?[:/] ?", text, maxsplit=1)
    device = fabric.index(name)
    if fabric.tier[device] != SERVER:
        raise InputError.at((), f"{name} is a switch, and has no GPUs", f"write just {name}" if gpu else "name a GPU")
    number = re.fullmatch(r"(?:gpu|rail)?(\d{1,12})", gpu[0] if gpu else "0", re.IGNORECASE | re.ASCII)
    if not number or int(number[1]) >= rails:
        raise InputError.at((), f"'{text}' names no GPU", f"use {name}:0 to {name}:{rails - 1}")
    return device, int(number[1])


def _place(fabric: Fabric, text: str) -> _Place:
    if text.strip() in fabric and fabric.tier[device := fabric.index(text.strip())] != SERVER:
        return _Place(fabric.names[device], device, {int(fabric.plane[device]): (device, None)})
    endpoints, (device, rail) = fabric.endpoints, gpu_named(fabric, text)
    rows = np.flatnonzero(
        np.isin(fabric.links.endpoint, np.flatnonzero((endpoints.server == device) & (endpoints.rail == rail)))
    )
    attachments = {int(fabric.plane[fabric.links.b[row]]): (int(fabric.links.b[row]), int(row)) for row in rows}
    return _Place(f"{fabric.names[device]}:gpu{rail}", device, dict(attachments))


def _climb(fabric: Fabric, counts: Ints, tier: int, upward: bool) -> Ints:
    """Carries path counts over the links between this tier and the one above."""
    rows = fabric.link_tier == tier
    lower, upper = fabric.links.a[rows], fabric.links.b[rows]
    return totals(upper, counts[lower], len(counts)) if upward else totals(lower, counts[upper], len(counts))


def _upward_counts(fabric: Fabric, switch: int, barred: Bools | None = None) -> Ints:
    counts = np.zeros(len(fabric.devices), np.int64)
    counts[switch] = 1
    for tier in range(fabric.tier[switch], CORE):
        if barred is not None:
            counts[barred] = 0
        counts += _climb(fabric, counts, tier, upward=True)
    return counts


def _within(fabric: Fabric, island: int, start: _Place, end: _Place) -> PlanePaths | None:
    first, last = start.attachments[island][0], end.attachments[island][0]
    from_first, from_last = _upward_counts(fabric, first), _upward_counts(fabric, last)
    meet_below_cores = (from_first * from_last)[fabric.tier < CORE].any()
    if fabric.protocol != "ethernet" or meet_below_cores or fabric.tier[first] == CORE:
        return _meeting_paths(fabric, island, start, end, from_first, from_last)
    # A pod's spines share an ASN, so BGP refuses a path that leaves a pod and comes back.
    # A miscabled leaf may leave by several pods.
    spines, found = fabric.tier == SPINE, []
    for pod in np.unique(fabric.pod[spines & (from_first > 0)]):
        leaving = _upward_counts(fabric, first, barred=spines & (fabric.pod != pod))
        arriving = _upward_counts(fabric, last, barred=spines & (fabric.pod == pod))
        if paths := _meeting_paths(fabric, island, start, end, leaving, arriving):
            found.append(paths)
    if not found:
        return None
    next_hops = tuple(hop for paths in found for hop in paths.next_hops)
    steps = tuple(map(np.concatenate, zip(*(paths.steps for paths in found), strict=True)))
    return replace(found[0], paths=sum(paths.paths for paths in found), next_hops=next_hops, steps=steps)


def _meeting_paths(
    fabric: Fabric, island: int, start: _Place, end: _Place, from_first: Ints, from_last: Ints
) -> PlanePaths | None:
    """Those that turn at the lowest tier that both ends climb to."""
    (first, first_link), (last, last_link) = start.attachments[island], end.attachments[island]
    meeting = from_first * from_last > 0
    if not meeting.any():
        return None
    apex = int(fabric.tier[meeting].min())
    # For each switch on the way up, its paths onward to the destination.
    onward = np.where(fabric.tier == apex, from_last, 0)
    for tier in range(apex - 1, LEAF - 1, -1):
        onward += _climb(fabric, onward, tier, upward=False) * (from_first > 0)

    def hops_from(switch: int, rising: bool) -> list[NextHop]:
        own, far = (fabric.links.a, fabric.links.b) if rising else (fabric.links.b, fabric.links.a)
        counts = onward if rising else from_last
        return [
            NextHop(int(row), rising, int(counts[far[row]]))
            for row in np.flatnonzero(own == switch)
            if counts[far[row]]
        ]

    route, rising = [first], fabric.tier[first] < apex
    next_hops = (
        hops_from(first, rising) if first != last else [NextHop(last_link, False, 1)] if last_link is not None else []
    )
    while route[-1] != last:
        route.append(int((fabric.links.b if rising else fabric.links.a)[hops_from(route[-1], rising)[0].row]))
        rising = rising and fabric.tier[route[-1]] < apex
    names = [fabric.names[switch] for switch in route]
    example = (*[start.name] * (first_link is not None), *names, *[end.name] * (last_link is not None))
    lower, upper, count = fabric.links.a, fabric.links.b, len(fabric.links)
    steps = [np.array([first_link])] if first_link is not None else []
    for tier in range(fabric.tier[first], apex):
        steps.append(np.flatnonzero((fabric.link_tier == tier) & (from_first[lower] > 0) & (onward[upper] > 0)))
    reached = np.flatnonzero(meeting & (fabric.tier == apex))
    for _ in range(fabric.tier[last], apex):
        rows = np.flatnonzero(np.isin(upper, reached) & (from_last[lower] > 0))
        steps.append(rows + count)
        reached = lower[rows]
    steps += [np.array([last_link + count])] if last_link is not None else []
    return PlanePaths(island, int(onward[first]), len(steps), example, tuple(next_hops), tuple(steps))
