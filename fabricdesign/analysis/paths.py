"""Finds the equal-cost paths between two GPUs or switches, by following the next hops that the switches install."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.routes import NO_ROUTE, Routes
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER, Fabric, Ints
from fabricdesign.model.routing import Routers
from fabricdesign.records import dataclass

# A spreadsheet may save GPU 12 as `12.0`.
_GPU_IN_CLUSTER = re.compile(r"(?:gpu|rank)? ?(\d{1,12})(?:\.0+)?", re.IGNORECASE | re.ASCII)
_GPU_IN_SERVER = re.compile(r"(?:gpu|rail)?(\d{1,12})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class NextHop:
    """One link out of the first switch, and how many of the paths take it."""

    row: int
    upward: bool
    paths: int


@dataclass(frozen=True, kw_only=True)
class PlanePaths:
    """The paths between two places within one plane."""

    plane: int
    paths: int
    hops: int
    """The links on each path, server links included."""
    example: tuple[str, ...]
    """The names along one of the paths."""
    next_hops: tuple[NextHop, ...]
    steps: tuple[Ints, ...]
    """For the first link of a path, then the second and so on: the link ends that send over it on some path."""


@dataclass(frozen=True, kw_only=True)
class Paths:
    """The paths between two places, each of which is a GPU or a switch."""

    source: str
    destination: str
    planes: tuple[PlanePaths, ...]
    """The planes in which there is a path."""
    same_server: bool

    @property
    def count(self) -> int:
        return sum(plane.paths for plane in self.planes)


class _Attachment(NamedTuple):
    """Where a GPU or a switch joins one plane."""

    name: str
    switch: int
    server_row: int | None
    """The GPU's link to that switch, or None for the switch itself."""


class _PathEnd(NamedTuple):
    """A GPU or a switch at which paths start or end."""

    name: str
    device: int
    by_plane: dict[int, _Attachment]


def paths_between(fabric: Fabric, source: str, destination: str, routers: Routers | None = None) -> Paths:
    """Find the paths between two places: a switch's name, a GPU as `server0001:3`, or a GPU's number, from 0.

    With `routers`, these are the paths that are installed. Without, they are all that could be, however wide.
    """
    start = _path_end(fabric, source)
    end = _path_end(fabric, destination)
    if start.name == end.name:
        raise InputError.at((), f"both ends are {start.name}", "name two different GPUs or switches")
    routes = Routes.with_routers(fabric, routers)
    planes = []
    for plane in sorted(start.by_plane.keys() & end.by_plane.keys()):
        if paths := _paths_in_plane(routes, start.by_plane[plane], end.by_plane[plane]):
            planes.append(paths)
    return Paths(source=start.name, destination=end.name, planes=tuple(planes), same_server=start.device == end.device)


def gpu_named(fabric: Fabric, text: str) -> tuple[int, int]:
    """Return the server, and the GPU's number in it, of `server0001:3` or of a GPU's number in the cluster.

    A server's name alone is its first GPU. A retired server's GPUs keep their numbers, so that no other GPU's changes.
    """
    text = text.strip()
    server_gpus = fabric.rails * fabric.gpus_per_nic
    in_cluster = _GPU_IN_CLUSTER.fullmatch(text)
    if in_cluster and text not in fabric:
        number = int(in_cluster[1])
        return _server_of_gpu(fabric, number, server_gpus), number % server_gpus

    name, *gpu = re.split(r" ?[:/] ?", text, maxsplit=1)
    server = fabric.index(name)
    if fabric.tier[server] != SERVER:
        fix = f"write just {name}" if gpu else "name a GPU"
        raise InputError.at((), f"{name} is a switch, and has no GPUs", fix)
    if not gpu:
        return server, 0
    in_server = _GPU_IN_SERVER.fullmatch(gpu[0])
    if in_server:
        number = int(in_server[1])
        if gpu[0].lower().startswith("rail"):
            number *= fabric.gpus_per_nic  # A rail stands for the first of the GPUs that share its NIC.
        if number < server_gpus:
            return server, number
    raise InputError.at((), f"'{text}' names no GPU", f"use {name}:0 to {name}:{server_gpus - 1}")


def _server_of_gpu(fabric: Fabric, number: int, server_gpus: int) -> int:
    positions = fabric.position[fabric.gpu_servers]
    gpu_count = (int(positions.max()) + 1) * server_gpus
    if number >= gpu_count:
        raise InputError.at((), f"there is no GPU {number}", f"use 0 to {gpu_count - 1}")
    servers = fabric.gpu_servers[positions == number // server_gpus]
    if not len(servers):
        first = number - number % server_gpus
        fix = f"use none from {first} to {first + server_gpus - 1}"
        raise InputError.at((), f"GPU {number} is in a retired server", fix)
    return int(servers[0])


def _path_end(fabric: Fabric, text: str) -> _PathEnd:
    if text.strip() in fabric:
        device = fabric.index(text.strip())
        if fabric.tier[device] != SERVER:
            name = fabric.names[device]
            return _PathEnd(name, device, {int(fabric.plane[device]): _Attachment(name, device, None)})

    server, gpu = gpu_named(fabric, text)
    rail = gpu // fabric.gpus_per_nic
    name = f"{fabric.names[server]}:gpu{gpu}"
    endpoints = np.flatnonzero((fabric.endpoints.server == server) & (fabric.endpoints.rail == rail))
    by_plane = {}
    for row in np.flatnonzero(np.isin(fabric.links.endpoint, endpoints)).tolist():
        leaf = int(fabric.links.b[row])
        by_plane[int(fabric.plane[leaf])] = _Attachment(name, leaf, row)
    return _PathEnd(name, server, by_plane)


def _paths_in_plane(routes: Routes, start: _Attachment, end: _Attachment) -> PlanePaths | None:
    """Follow the next-hop tables from one end's switch to the other's."""
    fabric = routes.fabric
    if start.switch == end.switch:
        return _with_server_links(fabric, start, end, paths=1, steps=[], next_hops=[])
    table = routes.table_toward(end.switch)
    if table.distance[start.switch] == NO_ROUTE:
        return None

    installed = np.sort(np.concatenate([table.hop, routes.last_hops(table)]))
    steps = []
    reached = np.array([start.switch])
    for _ in range(table.distance[start.switch]):
        step = installed[np.isin(routes.sender[installed], reached)]
        steps.append(step)
        reached = routes.receiver[step]

    paths_onward = routes.paths_onward(table)
    paths_onward[end.switch] = 1
    link_count = len(fabric.links)
    next_hops = [
        NextHop(row=hop % link_count, upward=hop < link_count, paths=int(paths_onward[routes.receiver[hop]]))
        for hop in steps[0].tolist()
    ]
    return _with_server_links(fabric, start, end, int(paths_onward[start.switch]), steps, next_hops)


def _with_server_links(
    fabric: Fabric, start: _Attachment, end: _Attachment, paths: int, steps: list[Ints], next_hops: list[NextHop]
) -> PlanePaths:
    """Extend the paths between two switches to the GPUs at either end, if there are any."""
    example = _example_path(fabric, start.switch, steps)
    if start.server_row is not None:
        example = [start.name, *example]
        steps = [np.array([start.server_row]), *steps]
    if end.server_row is not None:
        example = [*example, end.name]
        steps = [*steps, np.array([end.server_row + len(fabric.links)])]
        if start.switch == end.switch:
            next_hops = [NextHop(row=end.server_row, upward=False, paths=1)]
    return PlanePaths(
        plane=int(fabric.plane[start.switch]),
        paths=paths,
        hops=len(steps),
        example=tuple(example),
        next_hops=tuple(next_hops),
        steps=tuple(steps),
    )


def _example_path(fabric: Fabric, first_switch: int, steps: list[Ints]) -> list[str]:
    """Name the switches on the path that always takes the first link of those that lead on."""
    switches = [first_switch]
    for step in steps:
        hop = step[fabric.end_device[step] == switches[-1]][0]
        switches.append(int(fabric.end_device[hop - len(fabric.links)]))
    return [fabric.names[switch] for switch in switches]
