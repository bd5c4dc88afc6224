"""Fills racks up to their space and power: pinned devices first, then hosts in order, then switches near them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.compiler.floor.factory_racks import is_whole_rack, with_rack_mates
from fabricdesign.compiler.floor.rack_load import Load, empty_load, pins, put_pinned
from fabricdesign.errors import IntentError, Problem, suggest
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, SPINE, Device, Fabric, Sizing
from fabricdesign.model.columns import greatest, least
from fabricdesign.units import ceil_div, counted

_TOP_OF_RACK_SPAN = 4
"""A leaf whose hosts fill no more racks than this stands among them, if there is room."""
_SHARED_RACK_SPAN = 12
"""Switches share a network rack if the middles of what they serve are no more host racks apart."""
_CABLE_MANAGER_UNITS = 1


@dataclass(frozen=True)
class _Switch:
    device: Device
    power_w: float
    first_rack: int
    last_rack: int

    @property
    def middle(self) -> float:
        return (self.first_rack + self.last_rack) / 2


def fill_racks(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> tuple[list[Load], list[Load]]:
    """Host racks, the existing ones first; and network racks, from the leaves up."""
    room = _Room(spec, networks)
    room.place_pinned()
    room.place_hosts()
    network_racks: list[Load] = []
    for tier in (LEAF, SPINE, CORE):
        homeless = [s for _, fabric in networks for s in room.switches(fabric, tier) if not room.house(s)]
        network_racks += room.network_racks(sorted(homeless, key=lambda switch: switch.middle))
    for load in (*room.racks, *network_racks):
        load.release()
    return room.racks, network_racks


def unknown_pins(spec: Spec, names: Collection[str]) -> Iterator[Problem]:
    known = {name.lower() for name in names}
    for index, rack in enumerate(spec.site.racks):
        if unknown := [name for name in rack.devices if name.lower() not in known]:
            fix = suggest(unknown[0], names, "use the names of devices.csv")
            yield Problem(("site", "racks", index, "devices"), f"the design has no device named {unknown[0]}", fix)


def _hall_starts(spec: Spec, sizing: Sizing) -> list[int]:
    """The first server of each hall. Halls part between pods if they can, or else units, so that few links cross."""
    halls, shape = spec.intent.site.halls, sizing.shape
    for step in (
        shape.servers_per_rail_group * shape.rail_groups_per_pod,
        shape.servers_per_rail_group,
        spec.site.servers_per_rack,
    ):
        if (blocks := ceil_div(sizing.spec.servers, step)) >= halls:
            return [step * ceil_div(blocks * hall, halls) for hall in range(halls)]
    raise IntentError.at(("site", "halls"), f"the servers fill only {counted(blocks, 'rack')}", "use fewer halls")


class _Room:
    def __init__(self, spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> None:
        self.spec, self.networks = spec, networks
        self.racks = [empty_load(spec, rack) for rack in spec.site.racks]
        self.rack_of: dict[str, int] = {}
        self.power_w: dict[str, float] = {}
        self.devices: dict[str, Device] = {}
        # The last network's hosts come first, as storage and border do on its leaves.
        for sizing, fabric in reversed(networks):
            switch_w = [spec.loaded_power_w(sizing.spec, tier) for tier in sizing.spec.tiers]
            for device in fabric.devices:
                model = device.model
                self.devices[device.name] = device
                self.power_w[device.name] = (
                    1000 * model.power_kw if isinstance(model, Server) else switch_w[device.tier - LEAF]
                )
        self.hall_starts = _hall_starts(spec, networks[0][0])

    def place_pinned(self) -> None:
        pinned = with_rack_mates(self.spec, pins(self.spec), self.devices.values())
        for name, device in sorted(self.devices.items(), key=lambda item: item[1].tier):
            if (index := pinned.pop(name.lower(), None)) is not None:
                put_pinned(self.spec, index, self.racks[index], device, self.power_w[name])
                self._note_place(device, index)
        for index in pinned.values():
            self.racks[index].hold(*self.spec.management_room)

    def _note_place(self, device: Device, index: int) -> None:
        self.rack_of[device.name], model = index, device.model
        if isinstance(model, Server) and model.rack and (device.position + 1) % model.rack.servers == 0:
            self.racks[index].close(model.rack.management_units)

    def place_hosts(self) -> None:
        site, index, last_was_server = self.spec.site, 0, False
        stated_count = self.spec.intent.site.servers_per_rack or self.spec.intent.topology.racks_per_leaf
        for name, device in self.devices.items():
            if not isinstance(model := device.model, Server) or name in self.rack_of:
                continue
            is_server, power_w = not device.kind, self.power_w[name]
            # A factory rack takes its servers all at once, and a new rack of servers holds nothing but them.
            opens = model.rack.servers if model.rack and device.position % model.rack.servers == 0 else 0
            hall = bisect_right(self.hall_starts, device.position) - 1 if is_server else 0
            while index < len(self.racks):
                load, existing = self.racks[index], index < len(site.racks)
                full = is_server and load.servers >= site.servers_per_rack and (stated_count or not existing)
                mixed = load.lowest_units and (opens or (not existing and is_server != last_was_server))
                shared = opens and existing and not is_whole_rack(self.spec, index)
                fits = load.fits(model.rack_units * max(1, opens), power_w * max(1, opens))
                if fits and load.hall == hall and not (full or mixed or shared):
                    break
                index += 1
            if index == len(self.racks):
                self.racks.append(empty_load(self.spec, None, device, power_w))
                self.racks[-1].hall = hall
            self.racks[index].stack(device, power_w)
            self._note_place(device, index)
            last_was_server = is_server

    def switches(self, fabric: Fabric, tier: int) -> Iterator[_Switch]:
        links, count = fabric.links, len(fabric.devices)
        first = last = np.array([self.rack_of.get(name, 0) for name in fabric.names])
        for below in range(tier):
            lower, upper = links.a[fabric.link_tier == below], links.b[fabric.link_tier == below]
            first, last = least(upper, first[lower], count), greatest(upper, last[lower], count)
        for index in np.flatnonzero(fabric.tier == tier).tolist():
            if (name := fabric.names[index]) not in self.rack_of:
                yield _Switch(fabric.devices[index], self.power_w[name], int(first[index]), int(last[index]))

    def house(self, switch: _Switch) -> bool:
        """Among its own hosts if they are few, or in any existing rack."""
        span = range(switch.first_rack, switch.last_rack + 1)
        may_join = switch.device.tier == LEAF and self.spec.intent.site.leaves_with_servers
        near = span if may_join and len(span) <= _TOP_OF_RACK_SPAN else ()
        for index in sorted({*near, *range(len(self.spec.site.racks))}, key=lambda i: (abs(i - switch.middle), i)):
            if self.racks[index].fits(switch.device.model.rack_units, switch.power_w):
                self.racks[index].stack(switch.device, switch.power_w)
                return True
        return False

    def network_racks(self, switches: list[_Switch]) -> list[Load]:
        racks: list[Load] = []
        opened_at = 0.0
        for switch in switches:
            fits = racks and racks[-1].fits(switch.device.model.rack_units, switch.power_w)
            hall = self.racks[int(switch.middle)].hall
            if not fits or switch.middle - opened_at > _SHARED_RACK_SPAN or racks[-1].hall != hall:
                racks.append(empty_load(self.spec, None, switch.device, switch.power_w))
                racks[-1].kind, racks[-1].hall = "network", hall
                racks[-1].serves, opened_at = (switch.first_rack, switch.last_rack), switch.middle
            rack = racks[-1]
            rack.hang(switch.device, switch.power_w, _CABLE_MANAGER_UNITS)
            if len(rack.lowest_units) == 1:
                rack.hold(*self.spec.management_room)
            rack.serves = min(rack.serves[0], switch.first_rack), max(rack.serves[1], switch.last_rack)
        return racks
