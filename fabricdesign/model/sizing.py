"""How many switches a network has, and how they are striped."""

from __future__ import annotations

from dataclasses import dataclass, replace

from fabricdesign.intent import FabricSpec
from fabricdesign.units import ceil_div, counted


@dataclass(frozen=True)
class Shape:
    """One island. A unit is the leaves that serve the same servers; units and pods fill in order."""

    servers_per_rail_group: int
    leaves_per_rail_group: int
    units: int
    rail_groups_per_pod: int
    spines_per_pod: int = 0
    links_per_spine: int = 0
    """From a leaf to each spine of its pod."""
    core_groups: int = 0
    cores_per_group: int = 0
    links_per_core: int = 0
    """From a spine to each core of its group."""
    rail_pods: int = 1
    """Pods side by side over the same units: 1, or one for each leaf of a unit."""

    @property
    def tiers(self) -> int:
        return 1 + bool(self.spines_per_pod) + bool(self.core_groups)

    @property
    def leaves(self) -> int:
        return self.units * self.leaves_per_rail_group

    @property
    def pods(self) -> int:
        return ceil_div(self.units, self.rail_groups_per_pod) * self.rail_pods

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
    def leaf_uplinks(self) -> int:
        return self.spines_per_pod * self.links_per_spine

    @property
    def spine_uplinks(self) -> int:
        return self.cores_per_group * self.links_per_core

    @property
    def links(self) -> int:
        """Between switches."""
        return self.leaves * self.leaf_uplinks + self.spines * self.spine_uplinks


@dataclass(frozen=True)
class Sizing:
    spec: FabricSpec
    shape: Shape
    full: Sizing | None = None
    """With `grow_to`, the network that this is a part of."""

    def cut_to(self, servers: int) -> Sizing:
        """The units that these servers fill, and their pods. Cores wait until there are pods to join."""
        if servers == self.spec.servers:
            return self
        shape = replace(self.shape, units=ceil_div(servers, self.shape.servers_per_rail_group))
        if shape.pods == 1 and not self.spec.layout.tiers:
            shape = replace(shape, core_groups=0, cores_per_group=0, links_per_core=0)
        return Sizing(replace(self.spec, servers=servers), shape, self)

    @property
    def rails_per_leaf(self) -> int:
        return self.spec.rails_per_plane // self.shape.leaves_per_rail_group

    def ports_used(self) -> list[tuple[int, int]]:
        """Downlinks and uplinks of the fullest switch of each tier, from the leaves up."""
        shape = self.shape
        used = [(min(self.spec.servers, shape.servers_per_rail_group) * self.rails_per_leaf, shape.leaf_uplinks)]
        if shape.spines:
            used.append(
                (
                    min(shape.leaves // shape.rail_pods, shape.leaves_per_pod) * shape.links_per_spine,
                    shape.spine_uplinks,
                )
            )
        if shape.cores:
            used.append((shape.spines // shape.core_groups * shape.links_per_core, 0))
        return used

    def switches_text(self) -> str:
        totals, tiers = self.totals(), (("leaf", "leaves"), ("spine", "spines"), ("core", "cores"))
        return " + ".join(counted(totals[plural], role, plural) for role, plural in tiers if totals[plural])

    def totals(self) -> dict[str, int]:
        """Over all planes."""
        spec, shape = self.spec, self.shape
        return {
            "gpus": spec.servers * spec.rails,
            "servers": spec.servers,
            "tiers": shape.tiers,
            "planes": spec.planes,
            "leaves": spec.total_planes * shape.leaves,
            "spines": spec.total_planes * shape.spines,
            "cores": spec.total_planes * shape.cores,
            "host_links": spec.servers * spec.rails * spec.planes,
            "leaf_spine_links": spec.total_planes * shape.leaves * shape.leaf_uplinks,
            "spine_core_links": spec.total_planes * shape.spines * shape.spine_uplinks,
        }
