"""Racks the devices that have no place yet: in free places where that is sensible, and otherwise in new racks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import replace

import numpy as np

from fabricdesign.compiler.floor.device_needs import has_all_its_servers
from fabricdesign.compiler.floor.factory_racks import new_rack_units, tray_unit
from fabricdesign.compiler.floor.free_positions import FreePositions
from fabricdesign.compiler.floor.open_floor import Occupant, OpenFloor, OpenRack
from fabricdesign.compiler.floor.rack_fill import MOST_RACKS_APART, MOST_RACKS_UNDER_A_TOR
from fabricdesign.compiler.floor.rack_limits import RackLimits
from fabricdesign.compiler.floor.rack_load import new_rack_load
from fabricdesign.compiler.halls import Halls
from fabricdesign.intent.site import COOLING_KW
from fabricdesign.model import CORE, LEAF, Fabric, Floats, Floor, Rack
from fabricdesign.model.columns import distinct_rows
from fabricdesign.records import dataclass

_AIMING_ROUNDS = 2
"""Network racks push host racks along, so they are aimed a second time from where those end up."""


@dataclass(frozen=True, kw_only=True)
class FloorChange:
    """A floor that has devices on it already, with all that is needed to rack the others."""

    floor: OpenFloor
    occupants: Mapping[str, Occupant]
    standing: Set[str]
    """The devices that are built already."""
    fabrics: Sequence[Fabric]
    geometry: Floor
    """It gives the length of the rows, the trays and the slack."""
    cooling: str
    """That of the racks that are there."""
    halls: Halls

    def newcomers(self) -> list[Occupant]:
        """List the devices that have no place."""
        return [each for each in self.occupants.values() if each.device and each.name not in self.floor.rack_by_device]


def rack_newcomers(change: FloorChange) -> None:
    """Rack every device that has no place, by the rule of thumb."""
    newcomers = change.newcomers()
    racker = _Racker(change)
    racker.rack_hosts([each for each in newcomers if each.server])
    racker.rack_switches([each for each in newcomers if not each.server])
    racker.position_new_racks()


def rack_new_hosts(change: FloorChange, limits: RackLimits) -> None:
    """Rack the GPU servers and storage that have no place, within these limits. New racks get no position yet.

    Listed racks keep to the limits only if that needs no more new racks.
    """
    hosts = [each for each in change.newcomers() if each.server and each.device and each.device.role != "border"]

    def racks_needed(*, limits_listed_racks: bool) -> int:
        trial = replace(change, floor=change.floor.copy())
        _Racker(trial, limits, limits_listed_racks=limits_listed_racks).rack_hosts(hosts)
        return len(trial.floor.racks)

    costs_no_rack = bool(change.floor.spec.site.racks) and (
        racks_needed(limits_listed_racks=True) <= racks_needed(limits_listed_racks=False)
    )
    _Racker(change, limits, limits_listed_racks=costs_no_rack).rack_hosts(hosts)


class _Racker:
    """Holds the racks while they are filled. A new rack has only a trial position until the last method is called."""

    def __init__(
        self, change: FloorChange, limits: RackLimits | None = None, *, limits_listed_racks: bool = False
    ) -> None:
        self.floor = floor = change.floor
        self.halls = change.halls
        self.limits = limits
        self.limits_listed_racks = limits_listed_racks
        self.spec = floor.spec
        self.racks_per_row = change.geometry.racks_per_row
        self.cooling = change.cooling
        self.standing_racks = list(floor.racks)
        self.new_host_racks: list[OpenRack] = []
        self.new_network_racks: list[OpenRack] = []
        self.along_snake: list[OpenRack] = []
        """The new racks, in the order in which they were last given their places."""
        self.below: dict[str, list[str]] = {}
        self.first_leaf: dict[str, str] = {}
        for fabric in change.fabrics:
            pairs = distinct_rows(fabric.links.a, fabric.links.b)[0]
            for lower, upper in zip(fabric.links.a[pairs].tolist(), fabric.links.b[pairs].tolist(), strict=True):
                self.below.setdefault(fabric.names[upper], []).append(fabric.names[lower])
                self.first_leaf.setdefault(fabric.names[lower], fabric.names[upper])

    def rack_hosts(self, hosts: Sequence[Occupant]) -> None:
        """Fill the racks that stand along the rows, and then new ones. Trays join the rest of their system."""
        host_racks = [rack for rack in self.standing_racks if rack.rack.kind != "network"]
        host_racks.sort(key=lambda rack: (rack.rack.kind != "existing", rack.rack.row, rack.rack.column))
        rack_by_system = {tray.system: rack for rack in host_racks if (tray := rack.tray)}
        # A rack that turns one host away turns away all that are like it.
        candidates_by_kind: dict[tuple[str, bool, int], list[OpenRack]] = {}
        for host, hall in zip(hosts, self._halls(hosts), strict=True):
            assert host.device
            assert host.server
            rack = rack_by_system.get(host.system)
            if rack is None:
                kind = (host.server.id, host.is_gpu_server, hall)
                if kind not in candidates_by_kind:
                    candidates_by_kind[kind] = [*self._cooled_for(host, host_racks, hall), *self.new_host_racks[-1:]]
                candidates = candidates_by_kind[kind]
                while candidates and not self._takes_host(candidates[0], host, hall):
                    del candidates[0]
                if not candidates:
                    candidates.append(self._new_rack(host, "server", hall))
                    self.new_host_racks.append(candidates[0])
                rack = candidates[0]
            if host.system is not None:
                rack_by_system[host.system] = rack
            self.floor.put(host, rack, self._lowest_unit_for_host(host, rack))

    def _lowest_unit_for_host(self, host: Occupant, rack: OpenRack) -> int:
        assert host.device
        if host.system is not None:
            beside = None
            if (tray := rack.tray) and tray.device:
                beside = (tray.device, rack.contents[tray.name].units.start)
            return tray_unit(self.spec, host.device, beside)
        lowest_unit = rack.lowest_unit_for(host)
        assert lowest_unit is not None
        return lowest_unit

    def _halls(self, hosts: Sequence[Occupant]) -> list[int]:
        """Choose each host's hall: that of its leaf, if it stands. New rail groups share the halls that are new."""
        if self.spec.halls_hold:
            return [self.halls.of_host(host.device) for host in hosts if host.device]
        last_hall = max(rack.rack.hall for rack in self.standing_racks)
        halls = range(last_hall + 1, self.spec.intent.site.halls) or [last_hall]
        leaves = [self.first_leaf.get(host.name, "") for host in hosts]
        new_leaves = [leaf for leaf in dict.fromkeys(leaves) if leaf not in self.floor.rack_by_device]
        hall_by_leaf = {leaf: halls[index * len(halls) // len(new_leaves)] for index, leaf in enumerate(new_leaves)}
        for leaf in set(leaves) - set(new_leaves):
            hall_by_leaf[leaf] = self.floor.rack_by_device[leaf].rack.hall
        return [hall_by_leaf[leaf] for leaf in leaves]

    def _cooled_for(self, host: Occupant, racks: list[OpenRack], hall: int) -> list[OpenRack]:
        """List the racks of a hall whose cooling will do for this host. Listed racks have what the intent says."""
        assert host.server
        kinds = list(COOLING_KW)
        is_enough = kinds.index(self.cooling) >= kinds.index(host.server.cooling)
        return [rack for rack in racks if rack.rack.hall == hall and (is_enough or rack.rack.kind == "existing")]

    def _takes_host(self, rack: OpenRack, host: Occupant, hall: int) -> bool:
        assert host.server
        if rack.rack.hall != hall:
            return False
        if host.server.rack and host.system is not None:
            has_power = rack.has_power_for(host.power_w * host.server.rack.servers)
            assert host.device
            is_tall_enough = len(rack.usable_units) >= new_rack_units(self.spec, host.device)
            return rack.is_whole and rack.is_empty and has_power and is_tall_enough
        hosts = [each for each in rack.occupants if each.server]
        if rack.rack.kind != "existing" and any(each.is_gpu_server != host.is_gpu_server for each in hosts):
            return False
        gpu_servers = sum(each.is_gpu_server for each in hosts)
        if host.is_gpu_server and has_all_its_servers(self.spec, gpu_servers, host.server):
            return False
        if rack.lowest_unit_for(host) is None:
            return False
        if not self.limits or not host.device or (rack.rack.kind == "existing" and not self.limits_listed_racks):
            return True
        return self.limits.admits_host(rack.contents, host.device, sum(map(len, rack.free_stretches())))

    def _new_rack(self, first: Occupant, kind: str, hall: int, x_m: float = 0, y_m: float = 0) -> OpenRack:
        assert first.device
        load = new_rack_load(self.spec, first.device, first.power_w, kind=kind, hall=hall)
        units = len(load.free_units)
        rack = Rack(
            name="", row=0, column=0, x_m=x_m, y_m=y_m, units=units, power_kw=load.limit_kw, kind=kind, hall=hall
        )
        return self.floor.add_rack(rack)

    def _free_positions(self) -> FreePositions:
        return FreePositions(self.spec, [rack.rack for rack in self.standing_racks], self.racks_per_row)

    def rack_switches(self, switches: Sequence[Occupant]) -> None:
        """Put each switch near the middle of what it serves, tier by tier from the leaves up."""
        positions = self._free_positions()
        for rack in sorted(self.new_host_racks, key=lambda rack: rack.rack.hall):
            rack.rack = positions.place(rack.rack)
        # A new network rack will stand among the new host racks, or in the next free place.
        open_places = [rack.rack for rack in self.new_host_racks]
        open_places += [positions.place(rack) for rack in self._a_rack_of_each_hall(switches)]
        open_xy_m = np.array([(rack.x_m, rack.y_m) for rack in open_places])
        for tier in range(LEAF, CORE + 1):
            for switch in switches:
                if switch.device and switch.device.tier == tier:
                    self._rack_switch(switch, open_places, open_xy_m)

    def _a_rack_of_each_hall(self, switches: Sequence[Occupant]) -> list[Rack]:
        """Give a rack of each hall that has one, or that one of these switches is to stand in."""
        by_hall = {rack.rack.hall: rack.rack for rack in self.floor.racks}
        for switch in switches:
            if (hall := self._hall_of_switch(switch)) is not None and hall not in by_hall:
                by_hall[hall] = replace(self.floor.racks[0].rack, hall=hall, kind="network")
        return [by_hall[hall] for hall in sorted(by_hall)]

    def _hall_of_switch(self, switch: Occupant) -> int | None:
        """Give the hall that a switch must stand in, or None if it may stand in any."""
        if not (self.spec.halls_hold and switch.device):
            return None
        if switch.is_management:
            return min(rack.rack.hall for rack in self._racks_below([switch.name]))
        return self.halls.of_switch(switch.device)

    def _rack_switch(self, switch: Occupant, open_places: list[Rack], open_xy_m: Floats) -> None:
        served = self._racks_below([switch.name])
        x_m, y_m = _middle_m(served)
        hall = self._hall_of_switch(switch)
        open_distance_m = np.abs(open_xy_m - (x_m, y_m)).sum(axis=1).round(3)
        if hall is not None:
            open_distance_m[[rack.hall != hall for rack in open_places]] = np.inf
        nearest_open = open_places[int(np.argmin(open_distance_m))]
        farthest_m = open_distance_m.min() + MOST_RACKS_APART * self.spec.intent.site.rack_width_m
        candidates = [
            rack
            for rack in self.floor.racks
            if rack.rack.kind == "existing" or (rack.rack.kind == "network" and rack.distance_m(x_m, y_m) <= farthest_m)
        ]
        is_leaf = switch.device is not None and switch.device.tier == LEAF
        if is_leaf and self.spec.intent.site.leaves_with_servers and len(served) <= MOST_RACKS_UNDER_A_TOR:
            candidates += served
        candidates = [rack for rack in candidates if hall in (None, rack.rack.hall)]
        for rack in sorted(candidates, key=lambda rack: rack.distance_m(x_m, y_m)):
            lowest_unit = rack.lowest_unit_for(switch)
            if lowest_unit is not None and self._leaves_room_for_management(rack, switch):
                self.floor.put(switch, rack, lowest_unit)
                return
        rack = self._new_rack(switch, "network", nearest_open.hall, nearest_open.x_m, nearest_open.y_m)
        self.new_network_racks.append(rack)
        self.floor.put(switch, rack, rack.usable_units.stop - switch.units)

    def _leaves_room_for_management(self, rack: OpenRack, switch: Occupant) -> bool:
        """Tell whether a network rack that takes this switch has a management switch, or still has room for one."""
        if rack.rack.kind != "network" or switch.is_management or any(each.is_management for each in rack.occupants):
            return True
        units, power_w = self.spec.management_room
        has_space = sum(map(len, rack.free_stretches())) >= switch.units + units
        return has_space and rack.has_power_for(switch.power_w + power_w)

    def _racks_below(self, switches: Iterable[str]) -> list[OpenRack]:
        """List the racks of the devices below these switches, or all racks if there are none."""
        racked = self.floor.rack_by_device
        racks = (racked[name] for switch in switches for name in self.below.get(switch, ()) if name in racked)
        return list(dict.fromkeys(racks)) or self.floor.racks

    def position_new_racks(self) -> None:
        """Line up the new racks: host racks in order, and each network rack amid what it serves."""
        new_racks = self.new_host_racks + self.new_network_racks
        self._position(sorted(new_racks, key=lambda rack: rack.rack.hall))
        if not self.new_network_racks:
            return
        for _ in range(_AIMING_ROUNDS):
            order = []
            for hall in sorted({rack.rack.hall for rack in new_racks}):
                order += self._order_along_snake([rack for rack in new_racks if rack.rack.hall == hall])
            self._position(order)

    def _position(self, racks: list[OpenRack]) -> None:
        self.along_snake = racks
        positions = self._free_positions()
        for rack in racks:
            rack.rack = positions.place(rack.rack)

    def _order_along_snake(self, racks: list[OpenRack]) -> list[OpenRack]:
        """Share the places of these racks out anew. Each network rack takes the nearest to what it serves."""
        places = [rack for rack in self.along_snake if rack.rack.hall == racks[0].rack.hall]
        free = dict(enumerate(places))
        rack_by_step = {}
        for rack in racks:
            if rack.rack.kind == "network":
                x_m, y_m = _middle_m(self._racks_below(rack.contents))
                step = min(free, key=lambda step: free[step].distance_m(x_m, y_m))
                rack_by_step[step] = rack
                del free[step]
        host_racks = [rack for rack in racks if rack.rack.kind != "network"]
        rack_by_step.update(zip(free, host_racks, strict=True))
        return [rack_by_step[step] for step in sorted(rack_by_step)]


def _middle_m(racks: Collection[OpenRack]) -> tuple[float, float]:
    x_m = [rack.rack.x_m for rack in racks]
    y_m = [rack.rack.y_m for rack in racks]
    return (min(x_m) + max(x_m)) / 2, (min(y_m) + max(y_m)) / 2
