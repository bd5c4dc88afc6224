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


class Fixed(NamedTuple):
    """What the intent fixes, for one island."""

    tiers: int | None = None
    servers_per_leaf: int | None = None
    uplinks_per_leaf: int | None = None
    pod_servers: int | None = None
    rail_pods: bool = False
    leaves: int | None = None
    spines: int | None = None
    cores: int | None = None
    rack_servers: int = 1
    """Of a rack-scale system."""


FREE = Fixed()


def _unit_sizes(servers, leaves_per_rail_group, repeats, fixed):
    if fixed.servers_per_leaf:
        return [fixed.servers_per_leaf] if repeats else []
    step = fixed.rack_servers
    if fixed.leaves:
        even_share = ceil(servers * leaves_per_rail_group / fixed.leaves / step) * step
        return [even_share] if repeats or even_share == servers else []
    return range(step, max(servers, fixed.pod_servers or 0) + 1, step) if repeats else [servers]


def _leaf_layers(servers, rails, tor, leaf, down_per_up, min_spines, fixed):
    for rails_per_leaf in [rails] if tor else [count for count in (1, 2, 4, 8) if rails % count == 0]:
        leaves_per_rail_group, repeats = rails // rails_per_leaf, tor or rails_per_leaf == 1
        for per_unit, up in product(_unit_sizes(servers, leaves_per_rail_group, repeats, fixed), leaf.uplink_counts):
            down, units = per_unit * rails_per_leaf, ceil(servers / per_unit)
            wanted = fixed.uplinks_per_leaf in (None, up) and fixed.leaves in (None, units * leaves_per_rail_group)
            # No leaf is left part empty just to make work for a fixed number of spines.
            if fixed.spines and repeats and not (fixed.servers_per_leaf or fixed.leaves or fixed.pod_servers):
                more = down + rails_per_leaf * fixed.rack_servers
                wanted &= per_unit == servers or not (leaf.holds(more, up) and more <= up * down_per_up)
            if wanted and leaf.holds(down, up) and down <= up * down_per_up:
                for spines in range(min_spines, up + 1):
                    if up % spines == 0:
                        fullest = min(servers, per_unit) * rails_per_leaf
                        yield units, leaves_per_rail_group, fullest, spines, up // spines, repeats and per_unit


def _core_layers(pods, spines, down, spine, core, spine_ratio, min_spines):
    for up in spine.uplink_counts:
        if spine.holds(down, up) and down <= up * spine_ratio:
            for groups, per_group in product(range(1, spines + 1), range(1, up + 1)):
                even = spines % groups == 0 and up % per_group == 0
                core_down = pods * (spines // groups) * (up // per_group)
                if even and groups * per_group >= min_spines and core.holds(core_down, 0):
                    yield up, groups, per_group


def _two_tiers(layers, spine, fixed):
    for units, per_unit, down, spines, stripe, _ in layers:
        leaves = units * per_unit
        if spine.holds(leaves * stripe, 0) and fixed.spines in (None, spines):
            links = leaves * spines * stripe
            yield (leaves + spines, -down, links), (2, leaves, 1, leaves + spines, down, links, units, 0)


def _three_tiers(layers, spine, core, spine_ratio, min_spines, fixed):
    for units, per_unit, down, spines, stripe, unit_servers in (layer for layer in layers if layer[-1]):
        abreast, leaves, pod_units = per_unit if fixed.rail_pods else 1, units * per_unit, range(1, units + 1)
        if fixed.pod_servers:
            pod_units = [] if fixed.pod_servers % unit_servers else [fixed.pod_servers // unit_servers]
        for per_pod in pod_units:
            pods, spine_down = ceil(units / per_pod) * abreast, per_pod * per_unit // abreast * stripe
            for up, groups, cores in _core_layers(pods, spines, spine_down, spine, core, spine_ratio, min_spines):
                if fixed.spines in (None, pods * spines) and fixed.cores in (None, groups * cores):
                    switches, links = leaves + pods * spines + groups * cores, (leaves * stripe + pods * up) * spines
                    rank = leaves, pods, switches, -down, links, -min(per_pod, units), -cores
                    yield rank, (3, leaves, pods, switches, down, links, min(per_pod, units), cores)


def naive_size(servers, rails, tor, boxes, down_per_up, spine_ratio, stated_min_spines, fixed=FREE):
    """For one island: tiers, leaves, pods, switches, a full leaf's downlinks, links, units in a pod, cores in a group.

    `down_per_up` is the leaves' ceiling, in ports.
    """
    (leaf, spine, core), min_spines = boxes, stated_min_spines or (1 if 1 in (fixed.spines, fixed.cores) else 2)
    no_cores = not (fixed.cores or fixed.rail_pods) and servers <= (fixed.pod_servers or servers)
    no_spines = no_cores and not (stated_min_spines or fixed.spines or fixed.uplinks_per_leaf)
    if no_spines and fixed.tiers in (None, 1) and fixed.leaves in (None, 1):
        held = fixed.servers_per_leaf or servers
        if servers <= held and leaf.holds(held * rails, 0) and (tor or rails == 1 or not fixed.servers_per_leaf):
            return 1, 1, 1, 1, servers * rails, 0, 1, 0
    layers = list(_leaf_layers(servers, rails, tor, leaf, down_per_up, min_spines, fixed))
    found = list(_two_tiers(layers, spine, fixed)) if no_cores and fixed.tiers in (None, 2) else []
    if not found and fixed.tiers in (None, 3):
        found = list(_three_tiers(layers, spine, core, spine_ratio, min_spines, fixed))
    return min(found)[1] if found else None
