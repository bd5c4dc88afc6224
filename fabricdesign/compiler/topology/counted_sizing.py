"""Works out the sizing of a fabric that no formula gave: one that was stored, grown, mixed or repaired.

Such a fabric has no largest size. Its leaves may have different numbers of uplinks, and still be evenly striped.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.compiler.topology.hardware_counts import hardware_counts
from fabricdesign.intent import FabricSpec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Fabric, Ints, Shape, Sizing
from fabricdesign.model.columns import components, distinct_rows
from fabricdesign.model.sizing import CountedSize, PortsUsed
from fabricdesign.units import ceil_div


def counted_sizing(spec: FabricSpec, fabric: Fabric) -> Sizing:
    """Count a fabric's switches and links, and give it the shape of its fullest parts."""
    if peer_rows := np.flatnonzero(fabric.is_peer_link).tolist():
        sizing = counted_sizing(spec, fabric.without(links=peer_rows))
        return replace(sizing, shape=replace(sizing.shape, peer_links=len(peer_rows)))
    devices = len(fabric.devices)
    downlinks = np.bincount(fabric.links.b, minlength=devices)
    uplinks = np.bincount(fabric.links.a, minlength=devices)
    leaves, spines, cores = np.bincount(fabric.tier, minlength=CORE + 1)[LEAF:].tolist()
    host_links, leaf_spine_links, spine_core_links = np.bincount(fabric.link_tier, minlength=CORE).tolist()
    ports_used = []
    for tier in (LEAF, SPINE, CORE):
        switches = np.flatnonzero(fabric.tier == tier)
        if len(switches):
            fullest = switches[np.argmax(downlinks[switches] + uplinks[switches])]
            ports_used.append(PortsUsed(int(downlinks[fullest]), int(uplinks[fullest])))
    counted = CountedSize(
        switches_by_tier=(leaves, spines, cores),
        downlinks_by_tier=(host_links, leaf_spine_links, spine_core_links),
        ports_used=tuple(ports_used),
        pods=int(fabric.pod.max()) + 1,
        hardware=hardware_counts(fabric),
    )
    servers = ceil_div(len(fabric.endpoints.server), spec.rails * spec.planes)
    return Sizing(replace(spec, servers=servers), _nearest_shape(spec, fabric, counted), counted=counted)


def _nearest_shape(spec: FabricSpec, fabric: Fabric, counted: CountedSize) -> Shape:
    """Describe the fullest rail group and pod. The counts of the whole are in `counted`, and may not follow from it."""
    links = fabric.links
    host_links = np.flatnonzero(fabric.link_tier == SERVER)
    leaf_of_link = links.b[host_links]
    rail_of_link = fabric.endpoints.rail[links.endpoint[host_links]]
    rails_per_leaf = _commonest_count(leaf_of_link, rail_of_link)
    leaves_per_rail_group = max(1, spec.rails_per_plane // rails_per_leaf)
    rail_groups = ceil_div(counted.switches_by_tier[0], spec.total_planes * leaves_per_rail_group)

    # With rail pods, the leaves of one server lie in several pods.
    plane_of_link = fabric.plane[leaf_of_link]
    server_in_plane = distinct_rows(links.a[host_links], plane_of_link)[1]
    rail_pods = min(leaves_per_rail_group, _commonest_count(server_in_plane, fabric.pod[leaf_of_link]))
    shape = Shape(
        servers_per_rail_group=ceil_div(int(np.bincount(leaf_of_link).max(initial=1)), rails_per_leaf),
        leaves_per_rail_group=leaves_per_rail_group,
        rail_groups=rail_groups,
        rail_groups_per_pod=ceil_div(_most_in_a_pod(fabric, LEAF) * rail_pods, leaves_per_rail_group),
        rail_pods=rail_pods,
    )
    if counted.switches_by_tier[1]:
        shape = replace(
            shape, spines_per_pod=_most_in_a_pod(fabric, SPINE), links_per_spine=_most_parallel_links(fabric, LEAF)
        )
    if counted.switches_by_tier[2]:
        core_groups = _core_groups_in_a_plane(fabric)
        shape = replace(
            shape,
            core_groups=core_groups,
            cores_per_group=ceil_div(counted.switches_by_tier[2], spec.total_planes * core_groups),
            links_per_core=_most_parallel_links(fabric, SPINE),
        )
    return shape


def _commonest_count(group: Ints, values: Ints) -> int:
    """Count the distinct values in each group, and give the count that most groups have."""
    counts = np.bincount(group[distinct_rows(group, values)[0]])
    return int(np.argmax(np.bincount(counts[counts > 0], minlength=1))) or 1


def _most_in_a_pod(fabric: Fabric, tier: int) -> int:
    switches = fabric.tier == tier
    return int(np.bincount(distinct_rows(fabric.plane[switches], fabric.pod[switches])[1]).max())


def _most_parallel_links(fabric: Fabric, lower_tier: int) -> int:
    rows = fabric.link_tier == lower_tier
    return int(np.bincount(distinct_rows(fabric.links.a[rows], fabric.links.b[rows])[1]).max(initial=0))


def _core_groups_in_a_plane(fabric: Fabric) -> int:
    """Count the sets of cores that serve the same spines."""
    rows = fabric.link_tier == SPINE
    groups = int(components(fabric.links.a[rows], fabric.links.b[rows]).max(initial=0)) + 1
    return max(1, groups // fabric.total_planes)
