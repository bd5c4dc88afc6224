"""Chooses the part of an InfiniBand fabric that ibsim is to hold."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import LEAF, SERVER, SPINE, Bools, Fabric, Ints
from fabricdesign.model.columns import least, ordinals

MAX_SWITCHES = 128
_MAX_ADAPTERS = 1152
_PODS = 2
_MIN_SWITCHES_PER_TIER = 2


def devices_to_boot(fabric: Fabric, max_switches: int) -> Bools:
    """Mark the first subnets that fit whole or, if none does, a part of the first; and the servers on them."""
    links = fabric.links
    is_host_link = fabric.link_tier == SERVER
    adapters_by_switch = np.bincount(links.b[is_host_link], minlength=len(fabric.tier))
    is_kept = _whole_subnets(fabric, adapters_by_switch, max_switches)
    if not is_kept.any():
        is_kept = _part_of_first_subnet(fabric, int(adapters_by_switch.max()), max_switches)
    servers = links.a[is_host_link & is_kept[links.b]]
    is_kept[servers] = True
    return is_kept


def _whole_subnets(fabric: Fabric, adapters_by_switch: Ints, max_switches: int) -> Bools:
    is_kept = np.zeros(len(fabric.tier), bool)
    for plane in range(fabric.total_planes):
        with_plane = is_kept | (fabric.plane == plane)
        if with_plane.sum() > max_switches or adapters_by_switch[with_plane].sum() > _MAX_ADAPTERS:
            break
        is_kept = with_plane
    return is_kept


def _part_of_first_subnet(fabric: Fabric, adapters_per_leaf: int, max_switches: int) -> Bools:
    """Mark the first switches of each tier in the first two pods, sharing the room equally among tiers and pods."""
    is_candidate = (fabric.plane == 0) & (fabric.pod < _PODS)
    tier_count = len(np.unique(fabric.tier[is_candidate]))
    pod_count = len(np.unique(fabric.pod[is_candidate & (fabric.tier == LEAF)]))
    share = max(1, max_switches // tier_count // pod_count)
    leaves_per_pod = min(share, _MAX_ADAPTERS // pod_count // adapters_per_leaf)

    is_kept = np.zeros(len(fabric.tier), bool)
    for tier, per_pod in ((LEAF, leaves_per_pod), (SPINE, share)):
        switches = np.flatnonzero(is_candidate & (fabric.tier == tier))
        place_in_pod = ordinals(fabric.pod[switches])
        is_kept[switches[place_in_pod < max(_MIN_SWITCHES_PER_TIER, per_pod)]] = True
    is_kept[_cores_above(fabric, is_kept, share * pod_count)] = True
    return is_kept


def _cores_above(fabric: Fabric, is_kept: Bools, max_cores: int) -> Ints:
    """Pick equally many cores, and at least one, from the core group of every spine that is kept."""
    links = fabric.links
    is_uplink = (fabric.link_tier == SPINE) & is_kept[links.a]
    cores = np.unique(links.b[is_uplink])
    # A core group is known by the first spine that its cores serve.
    group = least(links.b[is_uplink], links.a[is_uplink], len(fabric.tier))[cores]
    group_count = max(1, len(np.unique(group)))
    cores_per_group = max(1, max_cores // group_count)
    return cores[ordinals(group) < cores_per_group]
