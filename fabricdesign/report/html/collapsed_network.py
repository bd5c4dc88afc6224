"""Folds a network until it can be drawn. Each device is in exactly one node, and each link in exactly one bundle."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints
from fabricdesign.model.columns import components, distinct_rows, greatest, least, rows_by

# Widths are in slots: the room that one leaf takes.
_HOST_SLOTS = 2.7
_FOLDED_SLOTS = 3.6
_MOST_SLOTS = 36
_MOST_SWITCHES_IN_A_ROW = 32
_BOXES_IN_A_FOLDED_ROW = 8
_MOST_FOLDED_PODS = 3


@dataclass(frozen=True, eq=False)
class Block:
    """Hosts, a node for each role, under the nodes of their leaves. A node is its devices' indexes."""

    hosts: list[Ints]
    leaves: list[Ints]
    folded: bool

    @property
    def slots(self) -> float:
        return max(_FOLDED_SLOTS * self.folded, len(self.leaves), _HOST_SLOTS * len(self.hosts))


@dataclass(frozen=True, eq=False)
class Column:
    """One pod, or several folded together."""

    pods: list[int]
    blocks: list[Block]
    spines: list[Ints]


@dataclass(frozen=True)
class Bundle:
    """The links of one rail between two nodes, which are named by their first devices."""

    lower: int
    upper: int
    rail: int
    links: int
    gbps: int


@dataclass(frozen=True, eq=False)
class Folded:
    columns: list[Column]
    cores: list[Ints]
    bundles: list[Bundle]
    rail: Ints
    """For each switch, the one rail that it carries, or -1."""


def fold(fabric: Fabric) -> Folded:
    unit = _groups(fabric, SERVER)
    leaves = np.flatnonzero(fabric.tier == LEAF)
    # A host is in the pod of its leaves. Pods that share hosts, as pods of one rail do, are drawn together.
    pod = np.where(fabric.tier <= LEAF, greatest(unit[leaves], fabric.pod[leaves], len(unit))[unit], fabric.pod)
    drawn_with = np.arange(int(fabric.pod.max()) + 1)
    np.maximum.at(drawn_with, fabric.pod[leaves], pod[leaves])
    together = [pods.tolist() for pods in _split(np.unique(fabric.pod[fabric.pod >= 0]), drawn_with)]
    pod_sets = [list(chain(*sets)) for sets in _pod_sets(together)]
    roles = np.unique([device.role for device in fabric.devices], return_inverse=True)[1]
    core_group = _groups(fabric, SPINE)
    columns: list[Column] = []
    for pods in reversed(pod_sets):
        inside = np.isin(pod, pods)
        below, spines = np.flatnonzero(inside & (fabric.tier <= LEAF)), np.flatnonzero(inside & (fabric.tier == SPINE))
        if pods is pod_sets[0]:
            slots = _MOST_SLOTS - sum(column.blocks[0].slots for column in columns)
            blocks = list(_blocks(fabric, _split(below, unit), roles, slots))
            most = _MOST_SWITCHES_IN_A_ROW // (2 if columns else 1)
            columns.append(Column(pods, blocks, _row(fabric, spines, core_group, most)))
        else:
            columns.append(Column(pods, [_block(fabric, below, roles, folded=True)], [spines] if len(spines) else []))
    cores = _row(fabric, np.flatnonzero(fabric.tier == CORE), core_group, _MOST_SWITCHES_IN_A_ROW)
    nodes = [node for column in columns for block in column.blocks for node in (*block.hosts, *block.leaves)]
    nodes += [node for column in columns for node in column.spines] + cores
    rail, link_rail = _rails(fabric)
    return Folded(columns[::-1], cores, _bundles(fabric, nodes, rail, link_rail), rail)


def _groups(fabric: Fabric, lower_tier: int) -> Ints:
    """For each device, the first of those that the links above this tier join it to."""
    group, rows = np.arange(len(fabric.devices)), fabric.link_tier == lower_tier
    if rows.any():
        lower, upper = fabric.links.a[rows], fabric.links.b[rows]
        component = components(lower, upper)
        group[lower] = group[upper] = least(component, np.minimum(lower, upper), int(component.max()) + 1)[component]
    return group


def _split(devices: Ints, key: Ints) -> list[Ints]:
    values, group = np.unique(key[devices], return_inverse=True)
    return [devices[rows] for rows in rows_by(group, len(values))]


def _pod_sets(pods: list[list[int]]) -> list[list[list[int]]]:
    if len(pods) <= 1 + _MOST_FOLDED_PODS:
        return [[pod] for pod in pods]
    return [pods[:1], pods[1:2], pods[2:-1], pods[-1:]]


def _block(fabric: Fabric, devices: Ints, roles: Ints, folded: bool) -> Block:
    hosts, leaves = devices[fabric.tier[devices] == SERVER], devices[fabric.tier[devices] == LEAF]
    leaves = leaves[np.argsort(fabric.plane[leaves] if fabric.total_planes < fabric.rails else leaves, kind="stable")]
    return Block(_split(hosts, roles), [leaves] if folded and len(leaves) else list(leaves[:, None]), folded)


def _blocks(fabric: Fabric, units: list[Ints], roles: Ints, slots: float) -> Iterator[Block]:
    """As many units as fit, leaf by leaf, and then the rest as one."""
    blocks = [_block(fabric, unit, roles, folded=False) for unit in units[:_MOST_SLOTS]]
    used = np.cumsum([block.slots for block in blocks])
    if len(units) == 1 or (len(blocks) == len(units) and used[-1] <= slots):
        yield from blocks
        return
    rest_slots = _block(fabric, np.concatenate(units[1:]), roles, folded=True).slots
    shown = max(1, int((used <= slots - rest_slots).sum()))
    yield from blocks[:shown]
    yield _block(fabric, np.concatenate(units[shown:]), roles, folded=True)


def _row(fabric: Fabric, switches: Ints, core_group: Ints, most: int) -> list[Ints]:
    """Spines or cores. A node keeps to one island, and to whole groups of cores where there are enough of them."""
    islands, nodes = _split(switches, fabric.plane), []
    for own in islands:
        own = own[np.argsort(core_group[own], kind="stable")]
        groups, boxes = _split(own, core_group), max(1, _BOXES_IN_A_FOLDED_ROW // len(islands))
        if len(switches) <= most:
            nodes += list(own[:, None])
        elif len(groups) > 1:
            runs = np.array_split(np.arange(len(groups)), min(boxes, len(groups)))
            nodes += [np.concatenate([groups[index] for index in run]) for run in runs]
        else:
            nodes += np.array_split(own, min(boxes, len(own)))
    return nodes


def _rails(fabric: Fabric) -> tuple[Ints, Ints]:
    """For each switch and each link, the one rail below it, or -1."""
    links, count = fabric.links, len(fabric.devices)
    link_rail = np.where(links.endpoint >= 0, fabric.endpoints.rail[links.endpoint], -1)
    rail = np.full(count, -1)
    for tier in (LEAF, SPINE, CORE):
        below, above = fabric.link_tier == tier - 1, fabric.link_tier == tier
        low, high = (
            least(links.b[below], link_rail[below], count),
            greatest(links.b[below], link_rail[below], count, -1),
        )
        rail = np.where(low == high, high, rail)
        link_rail[above] = rail[links.a[above]]
    return rail, link_rail


def _bundles(fabric: Fabric, nodes: list[Ints], rail: Ints, link_rail: Ints) -> list[Bundle]:
    links, head, mixed = fabric.links, np.full(len(fabric.devices), -1), np.zeros(len(fabric.devices), bool)
    for node in nodes:
        head[node], mixed[node] = node[0], np.ptp(rail[node]) > 0
    # A node of many rails sends one bundle to each node above, unless that one keeps to a rail.
    merged = mixed[links.a] & (mixed[links.b] | (rail[links.b] < 0))
    columns = head[links.a], head[links.b], np.where(merged, -1, link_rail)
    first, bundle = distinct_rows(*columns)
    sums = np.bincount(bundle), np.bincount(bundle, links.speed_gbps).astype(np.int64)
    rows = zip(*(column[first].tolist() for column in columns), *(column.tolist() for column in sums), strict=True)
    return [Bundle(*row) for row in rows]
