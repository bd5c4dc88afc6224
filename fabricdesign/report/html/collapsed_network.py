"""Collapses a network until it is small enough to draw.

A *node* is the devices that one box stands for, as an array of their indexes. Each device is in exactly one node, and
each link is in exactly one *bundle* between two nodes. Widths are in *slots*: a slot is the room that one leaf takes.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Bools, Fabric, Ints
from fabricdesign.model.columns import components, distinct_rows, distinct_values, greatest, least, rows_by
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import NO_RAIL

_SLOTS_PER_HOST_NODE = 2.7
_SLOTS_PER_COLLAPSED_BLOCK = 3.6
_MOST_SLOTS = 36
_MOST_SWITCHES_IN_A_ROW = 32
_BOXES_IN_A_COLLAPSED_ROW = 8
_MOST_POD_COLUMNS = 4
_MOST_PLANE_COLUMNS = 16
_MOST_CROWDING = 1.5
"""A rail group is drawn leaf by leaf as long as it needs no more than this many times the slots that there are."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LeafBlock:
    """The leaves of one rail group, or of several collapsed together, above a node for each role of their hosts."""

    hosts: list[Ints]
    leaves: list[Ints]
    is_collapsed: bool
    """Whether all the leaves share one node."""

    @property
    def slots(self) -> float:
        slots = max(len(self.leaves), _SLOTS_PER_HOST_NODE * len(self.hosts))
        if self.is_collapsed:
            return max(_SLOTS_PER_COLLAPSED_BLOCK, slots)
        return slots


@dataclass(frozen=True, eq=False, kw_only=True)
class PodColumn:
    """One pod, or several collapsed together."""

    pods: list[int]
    blocks: list[LeafBlock]
    spines: list[Ints]


@dataclass(frozen=True, kw_only=True)
class LinkBundle:
    """The links of one rail between two nodes, each of which is named by its first device."""

    lower: int
    upper: int
    rail: int
    links: int
    total_gbps: int
    has_one_speed: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class PlaneColumn:
    """The switches of one plane, or of several collapsed together. Only the first pod is shown in any detail."""

    planes: list[int]
    columns: list[PodColumn]
    cores: list[Ints]

    def nodes(self) -> Iterator[Ints]:
        yield from self.cores
        for column in self.columns:
            yield from column.spines
            for block in column.blocks:
                yield from block.hosts
                yield from block.leaves


@dataclass(frozen=True, eq=False, kw_only=True)
class CollapsedNetwork:
    """A network as nodes and bundles."""

    planes: list[PlaneColumn]
    shared_hosts: list[Ints]
    """With several planes, the hosts, which are in them all. With one, hosts are in the blocks of their leaves."""
    bundles: list[LinkBundle]
    device_rail: Ints
    """For each device, the one rail that it carries, or `NO_RAIL`."""
    first_of_node: Ints
    """For each device, the first device of its node."""
    bundle_of_link: Ints


@dataclass(frozen=True, kw_only=True)
class _Room:
    """How much one plane's share of the page holds."""

    slots: float
    switches_in_a_row: int
    boxes_in_a_collapsed_row: int
    pod_columns: int

    @classmethod
    def of_one_in(cls, planes: int) -> _Room:
        return cls(
            slots=_MOST_SLOTS / planes,
            switches_in_a_row=max(1, _MOST_SWITCHES_IN_A_ROW // planes),
            boxes_in_a_collapsed_row=max(1, _BOXES_IN_A_COLLAPSED_ROW // planes),
            pod_columns=max(1, _MOST_POD_COLUMNS // planes),
        )


def collapse(fabric: Fabric) -> CollapsedNetwork:
    """Group a fabric's devices into as few nodes as fit across the page, and its links into bundles."""
    is_switch = fabric.tier != SERVER
    plane_groups = _plane_groups(distinct_values(fabric.plane[is_switch]).tolist())
    collapser = _Collapser(fabric, _Room.of_one_in(len(plane_groups)))
    if len(plane_groups) == 1:
        planes = [collapser.plane_column(plane_groups[0], np.arange(len(fabric.devices)))]
        shared_hosts = []
    else:
        planes = [
            collapser.plane_column(group, np.flatnonzero(is_switch & np.isin(fabric.plane, group)))
            for group in plane_groups
        ]
        shared_hosts = [np.flatnonzero(~is_switch)]

    nodes = [*shared_hosts, *(node for plane in planes for node in plane.nodes())]
    device_rail, link_rail = _rails(fabric)
    bundles, first_of_node, bundle_of_link = _bundles(fabric, nodes, device_rail, link_rail)
    return CollapsedNetwork(
        planes=planes,
        shared_hosts=shared_hosts,
        bundles=bundles,
        device_rail=device_rail,
        first_of_node=first_of_node,
        bundle_of_link=bundle_of_link,
    )


def _plane_groups(planes: list[int]) -> list[list[int]]:
    """Give each plane a column, or where there are too many, put the last ones in one."""
    single = planes if len(planes) <= _MOST_PLANE_COLUMNS else planes[: _MOST_PLANE_COLUMNS // 2 - 1]
    groups = [[plane] for plane in single]
    if len(single) < len(planes):
        groups.append(planes[len(single) :])
    return groups


class _Collapser:
    """Knows which devices belong together, and groups them into nodes. Each array has an entry for each device."""

    def __init__(self, fabric: Fabric, room: _Room) -> None:
        self._fabric = fabric
        self._room = room
        self._rail_group = _connected_groups(fabric, SERVER)
        self._core_group = _connected_groups(fabric, SPINE)
        _, self._role = np.unique([device.role for device in fabric.devices], return_inverse=True)
        # A rail group, hosts and leaves alike, is drawn in the last of the pods that its leaves are in.
        leaves = np.flatnonzero(fabric.tier == LEAF)
        pod_of_rail_group = greatest(self._rail_group[leaves], fabric.pod[leaves], len(fabric.devices))
        self._pod = np.where(fabric.tier <= LEAF, pod_of_rail_group[self._rail_group], fabric.pod)

    def plane_column(self, planes: list[int], devices: Ints) -> PlaneColumn:
        """Collapse every pod of these devices but the first, and give the first whatever room the others leave."""
        room = self._room
        cores = devices[self._fabric.tier[devices] == CORE]
        pods_by_column = self._pods_by_column(devices)
        if len(planes) > 1 or len(pods_by_column) > room.pod_columns == 1:
            column = self._collapsed_column(devices, list(chain.from_iterable(pods_by_column)))
            core_nodes = self._switch_row(cores, room.switches_in_a_row) if len(planes) == 1 else _one_node(cores)
            return PlaneColumn(planes=planes, columns=[column], cores=core_nodes)

        first_pods, *other_pods = _folded(pods_by_column, room.pod_columns)
        others = [self._collapsed_column(devices, pods) for pods in other_pods]
        free_slots = room.slots - sum(column.blocks[0].slots for column in reversed(others))
        most_spines = room.switches_in_a_row // 2 if others else room.switches_in_a_row
        first = PodColumn(
            pods=first_pods,
            blocks=self._blocks(self._hosts_and_leaves(devices, first_pods), free_slots),
            spines=self._switch_row(self._spines(devices, first_pods), most_spines),
        )
        return PlaneColumn(
            planes=planes, columns=[first, *others], cores=self._switch_row(cores, room.switches_in_a_row)
        )

    def _switch_row(self, switches: Ints, most_boxes: int) -> list[Ints]:
        """Group one plane's spines or cores into nodes, one for each switch if they fit."""
        by_core_group = switches[np.argsort(self._core_group[switches], kind="stable")]
        if len(switches) <= most_boxes:
            return _node_for_each(by_core_group)
        return self._shared_out(by_core_group, self._room.boxes_in_a_collapsed_row)

    def _shared_out(self, switches: Ints, boxes: int) -> list[Ints]:
        """Share switches out among a few nodes, keeping each core group whole if there are several."""
        core_groups = _split(switches, self._core_group)
        if len(core_groups) == 1:
            return np.array_split(switches, min(boxes, len(switches)))
        groups_by_node = np.array_split(np.arange(len(core_groups)), min(boxes, len(core_groups)))
        return [np.concatenate([core_groups[group] for group in groups]) for groups in groups_by_node]

    def _pods_by_column(self, devices: Ints) -> list[list[int]]:
        """Give each pod a column. Pods that share their hosts, as the pods of single rails do, share one."""
        pod = self._fabric.pod
        leaves = devices[self._fabric.tier[devices] == LEAF]
        drawn_with = np.arange(int(pod.max()) + 1)
        np.maximum.at(drawn_with, pod[leaves], self._pod[leaves])
        pods = distinct_values(pod[devices])
        return [column.tolist() for column in _split(pods[pods >= 0], drawn_with)]

    def _hosts_and_leaves(self, devices: Ints, pods: list[int]) -> Ints:
        wanted: Bools = np.isin(self._pod[devices], pods) & (self._fabric.tier[devices] <= LEAF)
        return devices[wanted]

    def _spines(self, devices: Ints, pods: list[int]) -> Ints:
        wanted: Bools = np.isin(self._pod[devices], pods) & (self._fabric.tier[devices] == SPINE)
        return devices[wanted]

    def _collapsed_column(self, devices: Ints, pods: list[int]) -> PodColumn:
        block = self._block(self._hosts_and_leaves(devices, pods), collapsed=True)
        return PodColumn(pods=pods, blocks=[block], spines=_one_node(self._spines(devices, pods)))

    def _blocks(self, devices: Ints, free_slots: float) -> list[LeafBlock]:
        """Show as many rail groups as fit leaf by leaf, and collapse the rest into one block."""
        rail_groups = _split(devices, self._rail_group)
        # Each takes a slot or more, so no more than this many can fit.
        blocks = [self._block(group, collapsed=False) for group in rail_groups[:_MOST_SLOTS]]
        slots_up_to_block = np.cumsum([block.slots for block in blocks])
        all_fit = len(blocks) == len(rail_groups) and slots_up_to_block[-1] <= free_slots
        if all_fit or len(rail_groups) == 1:
            return blocks

        slots_for_rest = self._block(np.concatenate(rail_groups[1:]), collapsed=True).slots
        fitting = int((slots_up_to_block <= free_slots - slots_for_rest).sum())
        shown = max(1, fitting)
        if blocks[0].slots + slots_for_rest > _MOST_CROWDING * self._room.slots:
            shown = 0
        rest = self._block(np.concatenate(rail_groups[shown:]), collapsed=True)
        return [*blocks[:shown], rest]

    def _block(self, devices: Ints, *, collapsed: bool) -> LeafBlock:
        fabric = self._fabric
        hosts = devices[fabric.tier[devices] == SERVER]
        leaves = devices[fabric.tier[devices] == LEAF]
        leaf_nodes = [leaves] if collapsed and len(leaves) else _node_for_each(leaves)
        return LeafBlock(hosts=_split(hosts, self._role), leaves=leaf_nodes, is_collapsed=collapsed)


def _folded(columns: list[list[int]], most: int) -> list[list[int]]:
    """Where there are too many columns of pods, join those in the middle, or with little room all but the first."""
    if len(columns) <= most:
        return columns
    if most < _MOST_POD_COLUMNS:
        return [columns[0], list(chain.from_iterable(columns[1:]))]
    first, second, *middle, last = columns
    return [first, second, list(chain.from_iterable(middle)), last]


def _one_node(devices: Ints) -> list[Ints]:
    return [devices] if len(devices) else []


def _node_for_each(devices: Ints) -> list[Ints]:
    return list(devices[:, np.newaxis])


def _split(items: Ints, key: Ints) -> list[Ints]:
    """Split indexes into groups that have equal entries in `key`, in the order of those entries."""
    values, group = np.unique(key[items], return_inverse=True)
    return [items[rows] for rows in rows_by(group, len(values))]


def _connected_groups(fabric: Fabric, lower_tier: int) -> Ints:
    """Label each device with the first device that the links just above `lower_tier` join it to, directly or not."""
    group = np.arange(len(fabric.devices))
    in_tier = fabric.link_tier == lower_tier
    if in_tier.any():
        lower = fabric.links.a[in_tier]
        upper = fabric.links.b[in_tier]
        component_of_link = components(lower, upper)
        first_device = least(component_of_link, np.minimum(lower, upper), int(component_of_link.max()) + 1)
        group[lower] = first_device[component_of_link]
        group[upper] = first_device[component_of_link]
    return group


def _rails(fabric: Fabric) -> tuple[Ints, Ints]:
    """Find the one rail that lies below each device, and below each link, or `NO_RAIL` where there are several."""
    links = fabric.links
    device_count = len(fabric.devices)
    link_rail = np.where(links.endpoint >= 0, fabric.endpoints.rail[links.endpoint], NO_RAIL)
    device_rail = np.full(device_count, NO_RAIL)
    for tier in (LEAF, SPINE, CORE):
        # A switch carries one rail if the lowest and the highest rail of its downlinks are the same.
        downlinks = fabric.link_tier == tier - 1
        lowest = least(links.b[downlinks], link_rail[downlinks], device_count)
        highest = greatest(links.b[downlinks], link_rail[downlinks], device_count, NO_RAIL)
        device_rail = np.where(lowest == highest, highest, device_rail)
        # Its uplinks carry what it does.
        uplinks = fabric.link_tier == tier
        link_rail[uplinks] = device_rail[links.a[uplinks]]
    return device_rail, link_rail


def _bundles(
    fabric: Fabric, nodes: list[Ints], device_rail: Ints, link_rail: Ints
) -> tuple[list[LinkBundle], Ints, Ints]:
    """Gather the links that join the same two nodes and carry the same rail.

    Also gives the first device of each device's node, and each link's bundle.
    """
    links = fabric.links
    first_of_node = np.full(len(fabric.devices), -1)
    in_mixed_node = np.zeros(len(fabric.devices), bool)
    for node in nodes:
        first_of_node[node] = node[0]
        in_mixed_node[node] = np.ptp(device_rail[node]) > 0

    # A node of many rails sends one bundle to each node above, unless that one keeps to a rail.
    upper_is_mixed = in_mixed_node[links.b] | (device_rail[links.b] == NO_RAIL)
    rail = np.where(in_mixed_node[links.a] & upper_is_mixed, NO_RAIL, link_rail)
    lower = first_of_node[links.a]
    upper = first_of_node[links.b]

    first_links, bundle_of_link = distinct_rows(lower, upper, rail)
    link_counts = np.bincount(bundle_of_link)
    total_gbps = np.bincount(bundle_of_link, links.speed_gbps)
    fastest_gbps = greatest(bundle_of_link, links.speed_gbps, len(first_links))
    bundles = [
        LinkBundle(
            lower=int(lower[link]),
            upper=int(upper[link]),
            rail=int(rail[link]),
            links=int(link_counts[bundle]),
            total_gbps=int(total_gbps[bundle]),
            has_one_speed=bool(total_gbps[bundle] == fastest_gbps[bundle] * link_counts[bundle]),
        )
        for bundle, link in enumerate(first_links.tolist())
    ]
    return bundles, first_of_node, bundle_of_link
