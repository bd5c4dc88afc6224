"""Changes a floor: one that stands, or a fresh one that has pins to rack units. What stands stays unless pinned."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from fabricdesign.compiler.floor.device_pins import Pinner
from fabricdesign.compiler.floor.hall_rows import HallRows
from fabricdesign.compiler.floor.layout import existing_racks
from fabricdesign.compiler.floor.newcomers import FloorChange, rack_newcomers
from fabricdesign.compiler.floor.open_floor import Occupant, OpenFloor, OpenRack, occupants_of
from fabricdesign.compiler.floor.pins import RackPin, rack_pins
from fabricdesign.compiler.halls import Halls
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.compiler.topology.counted_sizing import counted_sizing
from fabricdesign.compiler.topology.exceptions import with_exceptions
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import Design, Floor, Rack

RackFirst = Callable[[FloorChange], None]
"""Racks devices that have no place. Any that it leaves are racked by the rule of thumb."""


def with_pins(spec: Spec, networks: Sequence[WiredNetwork], fresh: Floor, rack_first: RackFirst | None = None) -> Floor:
    """Move the pinned devices of a floor on which nothing is built yet, and whatever is in their way."""
    occupants = occupants_of(spec, [(network.sizing, network.fabric) for network in networks])
    pins = _pins_by_device(spec, occupants)
    floor = OpenFloor(spec, fresh.racks)
    for name, (rack, lowest_unit) in fresh.places.items():
        floor.put(occupants[name], floor.racks[rack], lowest_unit)
    Pinner(floor, occupants, standing=()).apply(pins)
    change = FloorChange(
        floor=floor,
        occupants=occupants,
        standing=set(),
        fabrics=[network.fabric for network in networks],
        geometry=fresh,
        cooling=spec.site.cooling,
        halls=Halls(spec, networks),
    )
    _rack_the_rest(change, rack_first)
    return floor.finished(fresh)


def from_baseline(
    spec: Spec, networks: Sequence[WiredNetwork], baseline: Design, rack_first: RackFirst | None = None
) -> Floor:
    """Rack these networks around the devices that stand, among which are the baseline's management switches."""
    parts = [(network.sizing, network.fabric) for network in networks]
    if spec.management and (management := baseline.networks.get(NetworkName.MANAGEMENT)):
        fabric = with_exceptions(spec, spec.management, management.fabric)
        parts.append((counted_sizing(spec.management, fabric), fabric))
    fabrics = [fabric for _, fabric in parts]
    occupants = occupants_of(spec, parts)
    pins = _pins_by_device(spec, occupants)
    geometry = _geometry(spec, baseline.floor)
    floor = OpenFloor(spec, _standing_racks(spec, baseline))
    _put_back(floor, occupants, baseline)
    standing = set(floor.rack_by_device)
    change = FloorChange(
        floor=floor,
        occupants=occupants,
        standing=standing,
        fabrics=fabrics,
        geometry=geometry,
        cooling=baseline.spec.site.cooling,
        halls=Halls(spec, networks, baseline),
    )

    # A pin may name a rack that only this change adds, and then has to wait for it.
    rack_names = {rack.rack.name.lower() for rack in floor.racks}
    early_pins = {name: pin for name, pin in pins.items() if pin.rack.lower() in rack_names}
    Pinner(floor, occupants, standing).apply(early_pins)
    _rack_the_rest(change, rack_first)
    if len(early_pins) < len(pins):
        Pinner(floor, occupants, standing).apply(pins)
        _rack_the_rest(change, rack_first)
    return floor.finished(geometry)


def _pins_by_device(spec: Spec, occupants: dict[str, Occupant]) -> dict[str, RackPin]:
    """Give the pins by their devices' names, and add an occupant for each management switch that is only pinned.

    Such a switch is not wired yet, so it has the name in lower case, and the room of the largest that it may be.
    """
    name_by_lower_case = {name.lower(): name for name in occupants}
    pins = {}
    for name, pin in rack_pins(spec).items():
        if name in name_by_lower_case:
            pins[name_by_lower_case[name]] = pin
        elif spec.management:
            units, power_w = spec.management_room
            exception = spec.devices.get(name)
            if exception and exception.switch:
                units = exception.switch.rack_units
                power_w = max(power_w, exception.switch.power_w)
            occupants[name] = Occupant(name=name, units=units, power_w=power_w, device=None, is_management=True)
            pins[name] = pin
    return pins


def _geometry(spec: Spec, standing: Floor) -> Floor:
    """Keep the rows' length and the trays' height of the floor that stands, unless the intent states them."""
    site = spec.intent.site
    return replace(
        standing,
        racks_per_row=site.racks_per_row or standing.racks_per_row,
        tray_height_m=standing.tray_height_m if site.tray_height_m is None else site.tray_height_m,
        least_slack_m=site.slack_m,
        slack_share=site.slack_percent / 100,
    )


def _standing_racks(spec: Spec, baseline: Design) -> Iterator[Rack]:
    """List the baseline's racks, and then the listed ones that it does not use. A new listing sets a rack's limit."""
    listed = {rack.name.lower(): rack for rack in existing_racks(spec, baseline.floor.racks)}
    listed_before = {rack.name.lower(): rack.free_kw for rack in baseline.spec.site.racks}
    for rack in baseline.floor.racks:
        listing = listed.get(rack.name.lower())
        if listing and listing.power_kw != listed_before.get(rack.name.lower()):
            yield replace(rack, power_kw=listing.power_kw)
        else:
            yield rack
    names = {rack.name.lower() for rack in baseline.floor.racks}
    name_by_place = {(rack.row, rack.column): rack.name for rack in baseline.floor.racks}
    for index, (name, rack) in enumerate(listed.items()):
        if name in names:
            continue
        if other := name_by_place.get((rack.row, rack.column)):
            stated = spec.site.racks[index]
            message = f"row {stated.row}, position {stated.position} is taken by rack {other} of the baseline"
            free_row = HallRows(spec, [*baseline.floor.racks, *listed.values()]).count(rack.hall) + 1
            raise IntentError.at(("site", "racks", index), message, f"state a free place, such as row: {free_row}")
        yield rack


def _put_back(floor: OpenFloor, occupants: Mapping[str, Occupant], baseline: Design) -> None:
    """Put devices and panels where they stood. A device of another model than before stays only if it fits."""
    model_before = {
        device.name: device.model.id
        for network in reversed([*baseline.networks.values()])
        for device in network.fabric.devices
    }
    rack_by_name = {rack.rack.name: rack for rack in floor.racks}
    for panel in baseline.panels:
        if panel.rack_unit:
            rack_by_name[panel.rack].panel_by_unit[panel.rack_unit] = panel.name
    replaced = []
    for name, (rack, lowest_unit) in baseline.floor.places.items():
        occupant = occupants.get(name)
        if occupant is None or occupant.device is None:
            continue
        if occupant.device.model.id == model_before[name]:
            floor.put(occupant, floor.racks[rack], lowest_unit)
        else:
            replaced.append((occupant, floor.racks[rack], lowest_unit))
    for occupant, open_rack, lowest_unit in replaced:
        if _fits_at(occupant, open_rack, lowest_unit):
            floor.put(occupant, open_rack, lowest_unit)


def _fits_at(occupant: Occupant, rack: OpenRack, lowest_unit: int) -> bool:
    units = range(lowest_unit, lowest_unit + occupant.units)
    has_space = units.stop <= rack.usable_units.stop and not rack.occupants_at(units) and not rack.panel_at(units)
    return has_space and rack.has_power_for(occupant.power_w)


def _rack_the_rest(change: FloorChange, rack_first: RackFirst | None) -> None:
    if rack_first and change.newcomers():
        rack_first(change)
    if change.newcomers():
        rack_newcomers(change)
