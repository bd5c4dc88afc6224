"""The sizing rule by brute force: list every evenly striped fabric, and take the first in order of preference."""

from itertools import product
from math import ceil
from typing import NamedTuple


class Box(NamedTuple):
    """A switch: its cages, and the ports that one cage gives in each direction."""

    cages: int
    down_per_cage: int
    up_per_cage: int

    def holds(self, down, up):
        return ceil(down / self.down_per_cage) + ceil(up / self.up_per_cage) <= self.cages

    @property
    def uplink_counts(self):
        return range(1, self.cages * self.up_per_cage + 1)


def _leaf_layers(servers, rails, tor, leaf, down_per_up, min_spines):
    for rails_per_leaf in [rails] if tor else [count for count in (1, 2, 4, 8) if rails % count == 0]:
        for per_unit in range(1, servers + 1) if tor or rails_per_leaf == 1 else [servers]:
            down = per_unit * rails_per_leaf
            for up in leaf.uplink_counts:
                if leaf.holds(down, up) and down <= up * down_per_up:
                    for spines in range(min_spines, up + 1):
                        if up % spines == 0:
                            yield ceil(servers / per_unit), rails // rails_per_leaf, down, spines, up // spines


def _core_layers(pods, spines, down, spine, core, spine_ratio, min_spines):
    for up in spine.uplink_counts:
        if spine.holds(down, up) and down <= up * spine_ratio:
            for groups, per_group in product(range(1, spines + 1), range(1, up + 1)):
                even = spines % groups == 0 and up % per_group == 0
                core_down = pods * (spines // groups) * (up // per_group)
                if even and groups * per_group >= min_spines and core.holds(core_down, 0):
                    yield up, groups, per_group


def naive_size(servers, rails, tor, boxes, down_per_up, spine_ratio, stated_min_spines):
    """For one island: tiers, leaves, pods, switches, a full leaf's downlinks, links, units in a pod, cores in a group.

    `down_per_up` is the leaves' ceiling, in ports.
    """
    (leaf, spine, core), min_spines = boxes, stated_min_spines or 2
    if not stated_min_spines and leaf.holds(servers * rails, 0):
        return 1, 1, 1, 1, servers * rails, 0, 1, 0
    layers, found = list(_leaf_layers(servers, rails, tor, leaf, down_per_up, min_spines)), []
    for units, per_unit, down, spines, stripe in layers:
        leaves = units * per_unit
        if spine.holds(leaves * stripe, 0):
            links = leaves * spines * stripe
            found.append(((leaves + spines, -down, links), (2, leaves, 1, leaves + spines, down, links, units, 0)))
    for units, per_unit, down, spines, stripe in [] if found else layers:
        for per_pod in range(1, units):
            leaves, pods, spine_down = units * per_unit, ceil(units / per_pod), per_pod * per_unit * stripe
            for up, groups, cores in _core_layers(pods, spines, spine_down, spine, core, spine_ratio, min_spines):
                switches, links = leaves + pods * spines + groups * cores, (leaves * stripe + pods * up) * spines
                rank = leaves, pods, switches, -down, links, -per_pod, -cores
                found.append((rank, (3, leaves, pods, switches, down, links, per_pod, cores)))
    return min(found)[1] if found else None
