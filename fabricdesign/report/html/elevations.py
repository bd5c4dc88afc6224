"""Racks seen from the front. Those with the same models in the same rack units are drawn once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.compiler.floor.factory_racks import racked_systems
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Device, Rack
from fabricdesign.model.panels import OVERHEAD
from fabricdesign.records import dataclass
from fabricdesign.report.html.palette import (
    CYAN,
    GREEN,
    INDIGO,
    MIST,
    OLIVE,
    ROSE,
    SAND,
    SLATE,
    TEAL,
    WINE,
    Paint,
    Swatch,
)
from fabricdesign.units import counted

_MOST_LAYOUTS_DRAWN = 16
_RACK_UNIT_HEIGHT = 9
_UNITS_BETWEEN_TICKS = 5
_TICK_BASELINE_RISE = 2
_LONGEST_NAME = 20
PAINT_BY_USE = {
    "server": MIST,
    "leaf": CYAN,
    "spine": INDIGO,
    "core": WINE,
    "front-end switch": GREEN,
    "management switch": SAND,
    "storage": OLIVE,
    "border": ROSE,
    "patch panel": TEAL,
    "factory part": SLATE,
}
_SWITCH_USE_BY_NETWORK = {NetworkName.FRONTEND: "front-end switch", NetworkName.MANAGEMENT: "management switch"}


class Mounting(NamedTuple):
    """Where in its rack a device is and what it is, which is all that makes two racks look alike."""

    lowest_unit: int
    units: int
    use: str
    model: str
    is_overhead: bool = False


class MountedDevice(NamedTuple):
    mounting: Mounting
    name: str


@dataclass(frozen=True, kw_only=True)
class _RackLayout:
    """Racks that look alike, with the devices of the first of them."""

    racks: list[Rack]
    devices: list[MountedDevice]

    @property
    def uses(self) -> frozenset[str]:
        return frozenset(device.mounting.use for device in self.devices)


class RackUnitTick(NamedTuple):
    """The number of a rack unit, written beside the rack."""

    y: int
    unit: int


@dataclass(frozen=True, kw_only=True)
class DeviceFront:
    """One device's rectangle in an elevation."""

    y: int
    height: int
    paint: Paint
    label: str
    title: str


@dataclass(frozen=True, kw_only=True)
class Elevation:
    """The drawing of one rack, which stands for all that look like it."""

    name: str
    racks: int
    power: str
    height: int
    frame_y: int
    """Where the rack itself starts, below what hangs overhead."""
    ticks: list[RackUnitTick]
    devices: list[DeviceFront]


@dataclass(frozen=True, kw_only=True)
class Elevations:
    """What the section on rack elevations shows."""

    drawn: list[Elevation]
    legend: list[Swatch]
    notes: list[str]


def rack_elevations(design: Design, rack_kw: Mapping[str, float]) -> Elevations:
    layouts = _layouts(design)
    drawn = _layouts_to_draw(layouts, design.floor.racks)
    uses_drawn = {use for layout in drawn for use in layout.uses}
    return Elevations(
        drawn=[_elevation(layout, rack_kw) for layout in drawn],
        legend=[Swatch(use, paint.fill) for use, paint in PAINT_BY_USE.items() if use in uses_drawn],
        notes=_notes(design, layouts, drawn),
    )


def _layouts(design: Design) -> list[_RackLayout]:
    """Group the racks that look alike, walking the floor row by row."""
    racks_with_devices = list(zip(design.floor.racks, devices_by_rack(design), strict=True))
    racks_with_devices.sort(key=lambda pair: (pair[0].row, pair[0].column))
    layouts: dict[object, _RackLayout] = {}
    for rack, devices in racks_with_devices:
        appearance = (rack.kind, rack.units, tuple(device.mounting for device in devices))
        if appearance not in layouts:
            layouts[appearance] = _RackLayout(racks=[], devices=devices)
        layouts[appearance].racks.append(rack)
    return list(layouts.values())


def devices_by_rack(design: Design) -> list[list[MountedDevice]]:
    """List what each rack holds, from the bottom up. A server is in several networks, but is listed once."""
    by_rack: dict[int, dict[str, MountedDevice]] = defaultdict(dict)
    for network in design.networks.values():
        for device in network.fabric.devices:
            # A switch that is a host of the management network is mounted as what it is in its own network.
            if device.kind == "switch":
                continue
            rack_index, lowest_unit = design.floor.places[device.name]
            mounting = Mounting(lowest_unit, device.model.rack_units, _use(device, network.name), device.model.id)
            by_rack[rack_index][device.name] = MountedDevice(mounting, device.name)
    contents = [list(by_rack[rack_index].values()) for rack_index in range(len(design.floor.racks))]
    for rack_index, mounted in (*_panels(design), *_factory_parts(design)):
        contents[rack_index].append(mounted)
    return [sorted(mounted) for mounted in contents]


def _panels(design: Design) -> Iterator[tuple[int, MountedDevice]]:
    """Give each patch panel with its rack. Those that hang overhead are stacked above it, with a unit between."""
    index_by_rack = {rack.name: index for index, rack in enumerate(design.floor.racks)}
    overhead: Counter[str] = Counter()
    for panel in design.panels:
        rack_index = index_by_rack[panel.rack]
        rack_unit = panel.rack_unit
        if rack_unit is None:
            overhead[panel.rack] += 1
            rack_unit = design.floor.racks[rack_index].units + 1 + overhead[panel.rack]
        mounting = Mounting(rack_unit, 1, "patch panel", str(panel.kind), is_overhead=panel.rack_unit is None)
        yield rack_index, MountedDevice(mounting, panel.name)


def _factory_parts(design: Design) -> Iterator[tuple[int, MountedDevice]]:
    """Give the parts that each rack-scale system comes with, where its trays stand as the vendor builds them."""
    for rack_index, system in racked_systems(design).items():
        rack = system.model.rack
        if system.is_as_built and rack and rack.layout:
            for part in rack.layout.parts:
                lowest, highest = part.units
                mounting = Mounting(lowest, highest - lowest + 1, "factory part", system.model.id)
                yield rack_index, MountedDevice(mounting, part.name)


def _use(device: Device, network: NetworkName) -> str:
    """Name a device as the legend does, which tells the tiers apart only in the GPU network."""
    if device.tier == SERVER or network == NetworkName.GPU:
        return device.role
    return _SWITCH_USE_BY_NETWORK[network]


def _layouts_to_draw(layouts: Sequence[_RackLayout], racks: Sequence[Rack]) -> list[_RackLayout]:
    """Choose the layouts to draw, and put the commonest first.

    The commonest layout of each mix of devices is chosen before the second of any mix, so that a rare rack of cores
    is not crowded out by many slightly different racks of servers.
    """
    index_of_rack = {rack.name: index for index, rack in enumerate(racks)}
    layouts_of_mix: Counter[frozenset[str]] = Counter()
    ranked = []
    for layout in _commonest_first(layouts):
        layouts_of_mix[layout.uses] += 1
        rank = (layouts_of_mix[layout.uses], -len(layout.racks), index_of_rack[layout.racks[0].name])
        ranked.append((rank, layout))
    ranked.sort(key=lambda pair: pair[0])
    return _commonest_first([layout for _, layout in ranked[:_MOST_LAYOUTS_DRAWN]])


def _commonest_first(layouts: Sequence[_RackLayout]) -> list[_RackLayout]:
    return sorted(layouts, key=lambda layout: len(layout.racks), reverse=True)


def _elevation(layout: _RackLayout, rack_kw: Mapping[str, float]) -> Elevation:
    rack = layout.racks[0]
    # An overfull rack is drawn as tall as its contents.
    inside = [device.mounting for device in layout.devices if not device.mounting.is_overhead]
    frame_units = max([rack.units, *map(_highest_unit, inside)])
    units = max([frame_units, *(_highest_unit(device.mounting) for device in layout.devices)])
    numbered_units = [1, *range(_UNITS_BETWEEN_TICKS, frame_units + 1, _UNITS_BETWEEN_TICKS)]
    ticks = [
        RackUnitTick((units - unit + 1) * _RACK_UNIT_HEIGHT - _TICK_BASELINE_RISE, unit) for unit in numbered_units
    ]
    return Elevation(
        name=rack.name,
        racks=len(layout.racks),
        power=_power_range_text([rack_kw[alike.name] for alike in layout.racks]),
        height=units * _RACK_UNIT_HEIGHT,
        frame_y=(units - frame_units) * _RACK_UNIT_HEIGHT,
        ticks=ticks,
        devices=[_device_front(device, units) for device in layout.devices],
    )


def _highest_unit(mounting: Mounting) -> int:
    return mounting.lowest_unit + mounting.units - 1


def _device_front(device: MountedDevice, rack_units: int) -> DeviceFront:
    mounting = device.mounting
    position = f"U{mounting.lowest_unit}"
    if mounting.units > 1:
        position += f"-{_highest_unit(mounting)}"
    if mounting.is_overhead:
        position = OVERHEAD
    label = device.name
    if len(label) > _LONGEST_NAME:
        # Names differ at their ends, so it is the start that is dropped.
        label = "…" + label[-(_LONGEST_NAME - 1) :]
    return DeviceFront(
        y=(rack_units - _highest_unit(mounting)) * _RACK_UNIT_HEIGHT,
        height=mounting.units * _RACK_UNIT_HEIGHT,
        paint=PAINT_BY_USE[mounting.use],
        label=label,
        title=f"{device.name}: {mounting.use}, {mounting.model}, {position}",
    )


def _power_range_text(loads_kw: Sequence[float]) -> str:
    lowest = f"{min(loads_kw):.1f}"
    highest = f"{max(loads_kw):.1f}"
    if lowest == highest:
        return f"{highest} kW"
    return f"{lowest}\N{EN DASH}{highest} kW"


def _notes(design: Design, layouts: Sequence[_RackLayout], drawn: Sequence[_RackLayout]) -> list[str]:
    """Say what the drawings leave out."""
    racks = design.floor.racks
    notes = [f"{counted(len(racks), 'rack')} in {counted(len(layouts), 'layout')}."]
    if len(layouts) < len(racks):
        notes.append("Racks with the same models in the same units are drawn once, with the first one's names.")
    racks_left_out = len(racks) - sum(len(layout.racks) for layout in drawn)
    if racks_left_out:
        layouts_left_out = counted(len(layouts) - len(drawn), "more layout")
        notes.append(f"Not drawn: {counted(racks_left_out, 'rack')} in {layouts_left_out}; racks.csv lists them all.")
    kinds = {rack.kind for rack in racks}
    if not all(system.is_as_built for system in racked_systems(design).values()):
        notes.append("In a rack that comes filled, the trays' units are schematic and its own parts are not shown.")
    if any(panel.rack_unit is None for panel in design.panels):
        notes.append("Patch panels that are drawn above a rack hang overhead.")
    if "existing" in kinds:
        notes.append("What an existing rack already holds is not shown.")
    return notes
