"""Which servers are near each other in the GPU fabric, as the tree that a scheduler wants."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints
from fabricdesign.model.columns import components, distinct_rows, least

_GROUP_NAME_BY_TIER = {LEAF: "leaves", SPINE: "spines", CORE: "cores"}


class ServerGroups(NamedTuple):
    """One level of a scheduler's tree: a division of the GPU servers into named groups."""

    names: list[str]
    group_of_server: list[int]
    """For each GPU server, an index into `names`."""

    def members(self) -> list[list[int]]:
        """List the servers of each group."""
        members: list[list[int]] = [[] for _ in self.names]
        for server, group in enumerate(self.group_of_server):
            members[group].append(server)
        return members

    def lie_within(self, outer: ServerGroups) -> bool:
        """Tell whether each of these groups lies within a single one of the outer groups."""
        overlaps = set(zip(self.group_of_server, outer.group_of_server, strict=True))
        return len(overlaps) == len(self.names)


def server_groups_by_tier(fabric: Fabric) -> list[ServerGroups]:
    """Group the GPU servers once for each tier of switches, from the leaves up.

    A server hangs off a leaf for each rail and plane, which no tree can say. So a group is the servers that have
    the same set of leaves, or above that the same set of pods.
    """
    top_tier = int(fabric.tier.max())
    return [_server_groups(fabric, tier) for tier in range(LEAF, top_tier + 1)]


def _server_groups(fabric: Fabric, tier: int) -> ServerGroups:
    """Group the servers that are attached to the same connected components of the fabric up to this tier."""
    is_host_link = fabric.link_tier == SERVER
    server = fabric.links.a[is_host_link]
    component = _components_up_to(fabric, tier)[fabric.links.b[is_host_link]]

    # The distinct pairs come sorted by server, so each server's components are one slice of them.
    pairs, _ = distinct_rows(server, component)
    pair_components = component[pairs].tolist()
    starts = np.searchsorted(server[pairs], fabric.gpu_servers, "left").tolist()
    stops = np.searchsorted(server[pairs], fabric.gpu_servers, "right").tolist()

    group_by_components: dict[tuple[int, ...], int] = {}
    group_of_server = []
    for start, stop in zip(starts, stops, strict=True):
        attached_to = tuple(pair_components[start:stop])
        group_of_server.append(group_by_components.setdefault(attached_to, len(group_by_components)))
    names = [f"{_GROUP_NAME_BY_TIER[tier]}{group + 1}" for group in range(len(group_by_components))]
    return ServerGroups(names, group_of_server)


def _components_up_to(fabric: Fabric, tier: int) -> Ints:
    """Give each device a number, which switches share if they reach each other without going above this tier."""
    component = np.arange(len(fabric.devices))
    for lower_tier in range(LEAF, tier):
        # Keep one uplink between each component so far and each switch of the next tier.
        is_uplink = fabric.link_tier == lower_tier
        lower = component[fabric.links.a[is_uplink]]
        upper = fabric.links.b[is_uplink]
        pairs, _ = distinct_rows(lower, upper)
        lower = lower[pairs]
        upper = upper[pairs]

        # All that these uplinks connect takes the least number among its lower ends.
        connected = components(lower, upper)
        least_number = least(connected, lower, len(lower))[connected]
        renumbered = np.arange(len(component))
        renumbered[lower] = least_number
        renumbered[upper] = least_number
        component = renumbered[component]
    return component
