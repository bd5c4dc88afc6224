"""A floor that can be changed. What is free in a rack is worked out from the devices in it, so it may have holes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fabricdesign.catalog import Server
from fabricdesign.compiler.floor.device_needs import device_power_w, system_of
from fabricdesign.compiler.floor.rack_fill import CABLE_MANAGER_UNITS
from fabricdesign.compiler.floor.rack_load import ROUNDING_W
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Device, Fabric, Floor, Rack, Sizing


class Occupant(NamedTuple):
    """A device, as far as a rack is concerned."""

    name: str
    units: int
    power_w: float
    device: Device | None
    """It is None for a pinned management switch that is not wired yet."""
    is_management: bool = False
    system: int | None = None
    """A tray's rack-scale system."""

    @property
    def server(self) -> Server | None:
        """The model, if this is a host."""
        if self.device and isinstance(self.device.model, Server):
            return self.device.model
        return None

    @property
    def is_gpu_server(self) -> bool:
        return self.device is not None and self.device.role == "server"

    def space_and_power_text(self) -> str:
        """Say what it takes of a rack, as in `2U and up to 2.0 kW with its optics`."""
        optics = "" if self.server else " with its optics"
        return f"{self.units}U and up to {self.power_w / 1000:.1f} kW{optics}"


class _Racked(NamedTuple):
    """An occupant with the units that it takes."""

    occupant: Occupant
    units: range


@dataclass(eq=False)
class OpenRack:
    """A rack with the devices that are in it now."""

    rack: Rack
    usable_units: range
    """These are all its units, or those that `site.racks` lists as free."""
    contents: dict[str, _Racked] = field(default_factory=dict)
    panel_by_unit: dict[int, str] = field(default_factory=dict)
    """The names of the patch panels that stand in it."""
    units_for_new_panels: int = 0
    """So many of its highest free units are not spare."""

    @property
    def occupants(self) -> list[Occupant]:
        return [racked.occupant for racked in self.contents.values()]

    @property
    def free_w(self) -> float:
        return self.rack.power_kw * 1000 - sum(racked.occupant.power_w for racked in self.contents.values())

    @property
    def tray(self) -> Occupant | None:
        """A tray of the rack-scale system that fills this rack, if one does."""
        return next((each for each in self.occupants if each.system is not None), None)

    @property
    def is_whole(self) -> bool:
        return len(self.usable_units) == self.rack.units

    @property
    def is_empty(self) -> bool:
        return not self.contents and not self.panel_by_unit

    def panel_at(self, units: range) -> str | None:
        """Name a patch panel that takes one of these units, if one does."""
        return next((self.panel_by_unit[unit] for unit in units if unit in self.panel_by_unit), None)

    def has_power_for(self, power_w: float) -> bool:
        return self.free_w + ROUNDING_W >= power_w

    def occupants_at(self, units: range) -> list[Occupant]:
        """List the devices that take any of these units."""
        return [
            racked.occupant
            for racked in self.contents.values()
            if racked.units.start < units.stop and units.start < racked.units.stop
        ]

    def open_units(self) -> range:
        """Give the units that others than trays may take. A factory rack has just its top ones, for management."""
        tray = self.tray
        if tray and tray.server and tray.server.rack:
            return self.usable_units[len(self.usable_units) - tray.server.rack.management_units :]
        return self.usable_units

    def free_stretches(self, *, cable_room: bool = True) -> Iterator[range]:
        """List the runs of free units from the bottom. In a network rack, each switch keeps room for cables below."""
        open_units = self.open_units()
        start = open_units.start
        taken = [range(unit, unit + 1) for unit in self.panel_by_unit]
        for occupant, units in self.contents.values():
            has_manager = cable_room and self.rack.kind == "network" and not occupant.is_management
            taken.append(range(units.start - CABLE_MANAGER_UNITS, units.stop) if has_manager else units)
        for units in sorted(taken, key=lambda units: units.start):
            stop = min(units.start, open_units.stop)
            if start < stop:
                yield range(start, stop)
            start = max(start, units.stop)
        if start < open_units.stop:
            yield range(start, open_units.stop)

    def lowest_unit_for(self, occupant: Occupant, *, cable_room: bool = True) -> int | None:
        """Find a place: the highest for a switch in a network rack or for management, and otherwise the lowest."""
        if self.tray and not occupant.is_management:
            return None
        stretches = [each for each in self.free_stretches(cable_room=cable_room) if len(each) >= occupant.units]
        if not stretches or not self.has_power_for(occupant.power_w):
            return None
        if occupant.is_management or (self.rack.kind == "network" and not occupant.server):
            return stretches[-1].stop - occupant.units
        return stretches[0].start

    def distance_m(self, x_m: float, y_m: float) -> float:
        return round(abs(self.rack.x_m - x_m) + abs(self.rack.y_m - y_m), 3)

    def finished(self) -> Rack:
        """Give the rack with its spare room: its longest free stretch, and the power that is left."""
        kind = self.rack.kind
        if self.tray:
            kind = "factory"
        elif kind == "factory":
            kind = "server"
        spare_stretches: list[range] = []
        kept_units = self.units_for_new_panels
        for stretch in reversed(list(self.free_stretches())):
            spare_stretches.insert(0, stretch[: max(0, len(stretch) - kept_units)])
            kept_units = max(0, kept_units - len(stretch))
        spare_units = max(spare_stretches, key=len, default=range(0))
        return replace(self.rack, kind=kind, spare_units=spare_units, spare_w=self.free_w)


class OpenFloor:
    """The racks of a floor, into which devices are put and from which they are taken."""

    def __init__(self, spec: Spec, racks: Iterable[Rack]) -> None:
        self.spec = spec
        self.racks: list[OpenRack] = []
        self.rack_by_device: dict[str, OpenRack] = {}
        self._listed_units = {rack.name.lower(): rack.free_units for rack in spec.site.racks}
        for rack in racks:
            self.add_rack(rack)

    def copy(self) -> OpenFloor:
        """Make a floor with the same racks and devices, which can be changed apart from this one."""
        other = OpenFloor(self.spec, ())
        other.racks = [replace(rack, contents=dict(rack.contents)) for rack in self.racks]
        other.rack_by_device = {name: rack for rack in other.racks for name in rack.contents}
        return other

    def add_rack(self, rack: Rack) -> OpenRack:
        lowest, highest = self._listed_units.get(rack.name.lower()) or (1, rack.units)
        self.racks.append(OpenRack(rack, usable_units=range(lowest, highest + 1)))
        return self.racks[-1]

    def put(self, occupant: Occupant, rack: OpenRack, lowest_unit: int) -> None:
        rack.contents[occupant.name] = _Racked(occupant, range(lowest_unit, lowest_unit + occupant.units))
        self.rack_by_device[occupant.name] = rack

    def take_out(self, occupant: Occupant) -> None:
        del self.rack_by_device.pop(occupant.name).contents[occupant.name]

    def finished(self, geometry: Floor) -> Floor:
        """Make a `Floor` of these racks, with the trays and slack of another."""
        return replace(self.unfinished(geometry), racks=tuple(rack.finished() for rack in self.racks))

    def unfinished(self, geometry: Floor) -> Floor:
        """Make a `Floor` that serves to measure routes. Its racks' spare room is not worked out."""
        places = {}
        for index, rack in enumerate(self.racks):
            for name, racked in rack.contents.items():
                places[name] = (index, racked.units.start)
        return replace(geometry, racks=tuple(rack.rack for rack in self.racks), places=places)


def occupants_of(spec: Spec, networks: Sequence[tuple[Sizing, Fabric]]) -> dict[str, Occupant]:
    """List every device once, in the order in which new ones are racked: the GPU servers are the last hosts."""
    occupants = {}
    for sizing, fabric in reversed(networks):
        is_management = sizing.spec.network == NetworkName.MANAGEMENT
        for device, power_w in zip(fabric.devices, device_power_w(spec, sizing, fabric), strict=True):
            if is_management and device.tier == SERVER:
                continue
            occupants[device.name] = Occupant(
                name=device.name,
                units=device.model.rack_units,
                power_w=power_w,
                device=device,
                is_management=is_management,
                system=system_of(spec, device),
            )
    return occupants
