"""How many switches a network has, and how they are striped."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.intent import FabricSpec
from fabricdesign.model.uneven_shape import UnevenShape
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div, counted


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The switch and link counts of one plane, or of one rail network in a rail-only fabric.

    A rail group is the leaves that serve the same servers. Rail groups and pods fill in order, so only the last pod,
    and the last rail group of each hall, may be less than full.
    """

    servers_per_rail_group: int
    leaves_per_rail_group: int
    rail_groups: int
    rail_groups_per_pod: int
    spines_per_pod: int = 0
    links_per_spine: int = 0
    """How many parallel links run from a leaf to each spine of its pod."""
    core_groups: int = 0
    cores_per_group: int = 0
    links_per_core: int = 0
    """How many parallel links run from a spine to each core of its group."""
    rail_pods: int = 1
    """How many pods stand side by side over the same rail groups: 1, or one for each leaf of a rail group."""
    peer_links: int = 0
    """How many links join the two leaves of a front end without spines."""

    @property
    def tiers(self) -> int:
        return 1 + bool(self.spines_per_pod) + bool(self.core_groups)

    @property
    def leaves(self) -> int:
        return self.rail_groups * self.leaves_per_rail_group

    @property
    def pods(self) -> int:
        return ceil_div(self.rail_groups, self.rail_groups_per_pod) * self.rail_pods

    @property
    def leaves_per_pod(self) -> int:
        return self.rail_groups_per_pod * self.leaves_per_rail_group // self.rail_pods

    @property
    def spines(self) -> int:
        return self.pods * self.spines_per_pod

    @property
    def cores(self) -> int:
        return self.core_groups * self.cores_per_group

    @property
    def switches(self) -> int:
        return self.leaves + self.spines + self.cores

    @property
    def leaf_uplinks(self) -> int:
        return self.spines_per_pod * self.links_per_spine

    @property
    def spine_uplinks(self) -> int:
        return self.cores_per_group * self.links_per_core

    @property
    def links(self) -> int:
        """The number of links between switches; host links are not counted."""
        return self.leaves * self.leaf_uplinks + self.spines * self.spine_uplinks


class PortsUsed(NamedTuple):
    """How many ports of one switch face down, and how many up."""

    downlinks: int
    uplinks: int


@dataclass(frozen=True, kw_only=True)
class TierUse:
    """The port use of a tier's fullest switch, and the spare ports of the whole tier."""

    role: str
    """`leaf`, `spine` or `core`."""
    model: str
    """The switch's catalog id."""
    downlinks: int
    """The ports that face down on the tier's fullest switch."""
    uplinks: int
    """The ports that face up on that switch."""
    oversubscription: float | None
    """Its downlink capacity over its uplink capacity; null in the top tier."""
    free_cages: int
    """The cages that are left free on it."""
    free_ports_total: int
    """The free ports of all switches of the tier, counted at the speed of their downlinks."""


@dataclass(frozen=True, kw_only=True)
class StripingTrade:
    """The GPU fabric under each value of `topology.striping`."""

    even_switches: int
    """The number of switches with even striping."""
    uneven_switches: int
    """The number of switches with uneven striping."""
    gives_up: tuple[str, ...]
    """What the uneven fabric lacks beside the even one, as a sentence each."""

    @property
    def saved_switches(self) -> int:
        return self.even_switches - self.uneven_switches


class ServerKind(NamedTuple):
    """A model of server, with the speed of all its links in one network together."""

    model: str
    gbps: int


class SwitchKind(NamedTuple):
    """A model of switch, with its role and OS."""

    role: str
    model: str
    nos: str


@dataclass(frozen=True, kw_only=True)
class HardwareCounts:
    """What a fabric is made of, counted from its devices and links."""

    servers: Mapping[ServerKind, int]
    switches: Mapping[SwitchKind, int]
    links_by_speed: tuple[Mapping[int, int], ...]
    """For host links, leaf-spine links and spine-core links, how many there are of each speed in Gb/s."""
    tiers: tuple[TierUse, ...]


@dataclass(frozen=True, kw_only=True)
class CountedSize:
    """The counts of a fabric that does not follow from its shape, over all planes."""

    switches_by_tier: tuple[int, int, int]
    downlinks_by_tier: tuple[int, int, int]
    ports_used: tuple[PortsUsed, ...]
    pods: int
    """The pods of one plane."""
    hardware: HardwareCounts | None = None
    """It is None for an uneven fabric that was only sized, whose hardware is that of its spec."""


@dataclass(frozen=True)
class Sizing:
    """What one network must connect, and the shape that each of its planes takes to do so."""

    spec: FabricSpec
    shape: Shape
    full: Sizing | None = None
    """With `grow_to`, the sizing of the full network that this one is a part of."""
    counted: CountedSize | None = None
    """For a fabric that was stored, grown, mixed, repaired or unevenly striped. Its `shape` then describes only its
    fullest parts."""
    uneven: UnevenShape | None = None
    """For a fabric that was sized with uneven striping, and saves switches by it, the counts to wire it by."""

    def cut_to(self, servers: int) -> Sizing:
        """Keep only the rail groups and pods that these servers fill. Cores wait until there are pods to join."""
        if servers == self.spec.servers:
            return self
        by_hall = self.spec.servers_by_hall(servers)
        rail_groups = sum(ceil_div(in_hall, self.shape.servers_per_rail_group) for in_hall in by_hall)
        shape = replace(self.shape, rail_groups=rail_groups)
        if shape.pods == 1 and not self.spec.layout.tiers:
            shape = replace(shape, core_groups=0, cores_per_group=0, links_per_core=0)
        return Sizing(replace(self.spec, servers=servers), shape, full=self)

    @property
    def pods(self) -> int:
        """The number of pods in one plane."""
        return self.counted.pods if self.counted else self.shape.pods

    @property
    def rails_per_leaf(self) -> int:
        return self.spec.rails_per_plane // self.shape.leaves_per_rail_group

    @property
    def switches_by_tier(self) -> tuple[int, int, int]:
        """The numbers of leaves, spines and cores in all planes together."""
        if self.counted:
            return self.counted.switches_by_tier
        planes = self.spec.total_planes
        return planes * self.shape.leaves, planes * self.shape.spines, planes * self.shape.cores

    @property
    def downlinks_by_tier(self) -> tuple[int, int, int]:
        """The numbers of host links, leaf-spine links and spine-core links in all planes together."""
        if self.counted:
            return self.counted.downlinks_by_tier
        leaves, spines, _ = self.switches_by_tier
        host_links = self.spec.servers * self.spec.rails * self.spec.planes
        return host_links, leaves * self.shape.leaf_uplinks, spines * self.shape.spine_uplinks

    def ports_used(self) -> list[PortsUsed]:
        """Count the ports of the fullest switch of each tier, from the leaves up."""
        if self.counted:
            return list(self.counted.ports_used)
        shape = self.shape
        servers_on_leaf = min(max(self.spec.servers_by_hall(self.spec.servers)), shape.servers_per_rail_group)
        used = [PortsUsed(servers_on_leaf * self.rails_per_leaf, shape.leaf_uplinks)]
        if shape.spines:
            leaves_in_pod = min(shape.leaves // shape.rail_pods, shape.leaves_per_pod)
            used.append(PortsUsed(leaves_in_pod * shape.links_per_spine, shape.spine_uplinks))
        if shape.cores:
            spines_on_core = shape.spines // shape.core_groups
            used.append(PortsUsed(spines_on_core * shape.links_per_core, 0))
        return used

    def switches_text(self) -> str:
        """Spell out the switch counts, as in `32 leaves + 16 spines`."""
        leaves, spines, cores = self.switches_by_tier
        tiers = ((leaves, "leaf", "leaves"), (spines, "spine", "spines"), (cores, "core", "cores"))
        return " + ".join(counted(count, singular, plural) for count, singular, plural in tiers if count)

    def totals(self) -> dict[str, int]:
        """Give the counts of all planes together, under the names that they have in JSON."""
        leaves, spines, cores = self.switches_by_tier
        host_links, leaf_spine_links, spine_core_links = self.downlinks_by_tier
        return {
            "gpus": self.spec.servers * self.spec.rails * self.spec.gpus_per_nic,
            "servers": self.spec.servers,
            "tiers": self.shape.tiers,
            "planes": self.spec.planes,
            "leaves": leaves,
            "spines": spines,
            "cores": cores,
            "host_links": host_links,
            "leaf_spine_links": leaf_spine_links,
            "spine_core_links": spine_core_links,
        }
