"""Reads what stands in a network into the terms of the planner: faceplates, rail groups and counts of links."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from fabricdesign.catalog import PortMode
from fabricdesign.compiler.rewiring.hardware import Faceplate, HardwareKinds, Place, PortBank, Side
from fabricdesign.compiler.topology.exceptions import is_unusable
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Device, Fabric, Ints, Port
from fabricdesign.model.columns import components, distinct_rows, rows_by
from fabricdesign.records import dataclass

NOWHERE = -1
"""Stands for the pod, group or rail group of something that has none yet."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StandingPlane:
    """One plane's switches. The planner knows each by its number in its tier of the plane, in order of position."""

    switches: dict[int, Ints]
    """For each tier, the switches' indexes in the fabric."""
    faceplates: dict[int, list[Faceplate]]
    pods: dict[int, Ints]
    links: dict[int, Ints]
    """For the leaves and for the spines, the counts of their links to each switch above. A last row and a last column
    of zeros stand for any new switch."""
    core_group_of_spine: Ints
    core_group_of_core: Ints

    def count(self, tier: int) -> int:
        return len(self.switches[tier])

    @property
    def core_groups(self) -> int:
        return max(1, int(self.core_group_of_core.max(initial=0)) + 1)

    def links_between(self, tier: int, lowers: Ints, uppers: Ints) -> Ints:
        """Count the standing links from some switches of a tier to some of the next. New switches have none."""
        rows = np.minimum(lowers, self.count(tier))
        columns = np.minimum(uppers, self.count(tier + 1))
        return np.asarray(self.links[tier][np.ix_(rows, columns)])

    def signature(self) -> tuple[object, ...]:
        """Give a value that is equal for planes that pose the same problem."""
        arrays = (*self.pods.values(), *self.links.values())
        plates = [plate for tier in (LEAF, SPINE, CORE) for plate in self.faceplates[tier]]
        kinds = ((plate.hardware, plate.down.unusable, plate.up.unusable) for plate in plates)
        return (*(array.tobytes() for array in arrays), *kinds)


class StandingNetwork:
    """One network as it stands once the hosts that leave are unplugged."""

    def __init__(
        self, spec: Spec, network: FabricSpec, fabric: Fabric, reserved: Iterable[tuple[str, Port]] = ()
    ) -> None:
        """`reserved` lists switch ports that no link may take."""
        self.spec = spec
        self.network = network
        self.fabric = fabric
        self.kinds = HardwareKinds(spec, network)
        self.faceplates = self._read_faceplates()
        for switch, port in reserved:
            plate = self.faceplates[fabric.index(switch)]
            side = plate.down if port.cage in plate.down.bank.cages else plate.up
            if port.cage in side.bank.cages:
                side.unusable |= {(port.cage, port.slot)}
                side.slots_by_cage.setdefault(port.cage, set())
        self.planes = [self._read_plane(plane) for plane in range(network.total_planes)]
        self.rails_per_leaf = self._count_rails_per_leaf()
        self.leaves_per_rail_group = network.rails_per_plane // self.rails_per_leaf
        self.rail_groups = min(plane.count(LEAF) for plane in self.planes) // self.leaves_per_rail_group

    def leaves_of(self, rail_group: int) -> list[int]:
        """List a standing rail group's leaves in all planes, by their indexes in the fabric."""
        first = rail_group * self.leaves_per_rail_group
        numbers = slice(first, first + self.leaves_per_rail_group)
        return [leaf for plane in self.planes for leaf in plane.switches[LEAF][numbers].tolist()]

    def _count_rails_per_leaf(self) -> int:
        """Find how many rails most leaves serve. New rail groups are laid out alike."""
        network = self.network
        links = self.fabric.links
        rows = self.fabric.link_tier == SERVER
        leaf = links.b[rows]
        rail = self.fabric.endpoints.rail[links.endpoint[rows]]
        rails_on_leaf = Counter(leaf[distinct_rows(leaf, rail)[0]].tolist())
        for rails, _ in Counter(rails_on_leaf.values()).most_common():
            if network.rails_per_plane % rails == 0:
                return rails
        if network.style == "tor":
            return network.rails_per_plane
        leaves = self.planes[0].count(LEAF) or network.rails_per_plane
        return max(1, network.rails_per_plane // leaves)

    def _read_faceplates(self) -> dict[int, Faceplate]:
        fabric = self.fabric
        links = fabric.links
        downlinks = rows_by(links.b, len(fabric.devices))
        uplinks = rows_by(links.a, len(fabric.devices))
        faceplates = {}
        for index in np.flatnonzero(fabric.tier != SERVER).tolist():
            switch = fabric.devices[index]
            down_ports = links.b_port[downlinks[index]]
            up_ports = links.a_port[uplinks[index]]
            hardware = self.kinds.of_standing(switch, self._mode_of(down_ports), self._mode_of(up_ports))
            down = self._read_side(switch, hardware.down, down_ports)
            up = self._read_side(switch, hardware.up, up_ports)
            faceplates[index] = Faceplate(hardware, down, up)
        return faceplates

    def _mode_of(self, ports: Ints) -> PortMode | None:
        return self.fabric.ports[ports[0]].mode if len(ports) else None

    def _read_side(self, switch: Device, bank: PortBank, ports: Ints) -> Side:
        side = Side(bank, unusable=self._unusable_places(switch, bank))
        side.occupy(zip(self.fabric.port_cage[ports].tolist(), self.fabric.port_slot[ports].tolist(), strict=True))
        return side

    def _unusable_places(self, switch: Device, bank: PortBank) -> frozenset[Place]:
        if switch.name.lower() not in self.spec.devices:
            return frozenset()
        return frozenset((port.cage, port.slot) for port in bank.ports if is_unusable(self.spec, switch, port))

    def _read_plane(self, plane: int) -> StandingPlane:
        fabric = self.fabric
        switches = {}
        number = np.zeros(len(fabric.devices), np.int64)
        for tier in (LEAF, SPINE, CORE):
            indexes = np.flatnonzero((fabric.tier == tier) & (fabric.plane == plane))
            switches[tier] = indexes[np.argsort(fabric.position[indexes], kind="stable")]
            number[switches[tier]] = np.arange(len(indexes))
        in_plane = (fabric.plane[fabric.links.a] == plane) & (fabric.plane[fabric.links.b] == plane)
        links = {}
        for tier in (LEAF, SPINE):
            rows = in_plane & (fabric.link_tier == tier) & (fabric.tier[fabric.links.b] == tier + 1)
            links[tier] = np.zeros((len(switches[tier]) + 1, len(switches[tier + 1]) + 1), np.int64)
            np.add.at(links[tier], (number[fabric.links.a[rows]], number[fabric.links.b[rows]]), 1)
        group_of_spine, group_of_core = _core_groups(links[SPINE][:-1, :-1])
        return StandingPlane(
            switches=switches,
            faceplates={tier: [self.faceplates[index] for index in switches[tier].tolist()] for tier in switches},
            pods={tier: fabric.pod[switches[tier]] for tier in (LEAF, SPINE)},
            links=links,
            core_group_of_spine=group_of_spine,
            core_group_of_core=group_of_core,
        )


def _core_groups(links: Ints) -> tuple[Ints, Ints]:
    """Give each spine and each core the number of its group, from the counts of the links between them."""
    group_of_spine = np.full(links.shape[0], NOWHERE)
    group_of_core = np.full(links.shape[1], NOWHERE)
    spine, core = np.nonzero(links)
    if len(spine):
        group = components(spine, core)
        group_of_spine[spine] = group
        group_of_core[core] = group
    return group_of_spine, group_of_core


def deal(homes: Sequence[int], *, bins: int, size: int, bins_per_home: int = 1) -> Ints:
    """Deal things into bins of one size. Each goes to the first of its home's bins with room, or else to any."""
    room = [size] * bins
    dealt = [NOWHERE] * len(homes)
    for thing, home in enumerate(homes):
        if home != NOWHERE:
            home_bins = range(home * bins_per_home, min(bins, (home + 1) * bins_per_home))
            dealt[thing] = next((number for number in home_bins if room[number]), NOWHERE)
            if dealt[thing] != NOWHERE:
                room[dealt[thing]] -= 1
    first_with_room = 0
    for thing in range(len(homes)):
        if dealt[thing] == NOWHERE:
            while not room[first_with_room]:
                first_with_room += 1
            dealt[thing] = first_with_room
            room[first_with_room] -= 1
    return np.array(dealt, np.int64)


def padded(homes: Ints, count: int) -> list[int]:
    """Extend the homes of the standing things to so many things, of which the rest are new."""
    return [*homes.tolist(), *[NOWHERE] * (count - len(homes))]
