"""Devices that come, go, are swapped or stand elsewhere. A device is known by its name."""

from __future__ import annotations

from fabricdesign.diff.result import DeviceChange, DeviceChangeKind, InstalledDevice
from fabricdesign.model import SERVER, Design, Device, Floor, Network


def device_changes(old: Design, new: Design) -> list[DeviceChange]:
    """List the devices that differ: first those of the new design, and then those that are removed."""
    old_devices = installed_devices(old)
    new_devices = installed_devices(new)
    found = []
    for name in new_devices | old_devices:
        before = old_devices.get(name)
        after = new_devices.get(name)
        if changes := _changes(before, after):
            found.append(DeviceChange(name=name, changes=changes, old=before, new=after))
    return found


def installed_devices(design: Design) -> dict[str, InstalledDevice]:
    """Describe each device by name, as the first network that has it does. In the last it is only a host to manage."""
    installed: dict[str, InstalledDevice] = {}
    for network in design.networks.values():
        for device in network.fabric.devices:
            if device.name not in installed:
                installed[device.name] = _installed(device, network, design.floor)
    return installed


def _installed(device: Device, network: Network, floor: Floor) -> InstalledDevice:
    rack_index, rack_unit = floor.places[device.name]
    rack = floor.racks[rack_index]
    return InstalledDevice(
        role=device.role,
        model=device.model.id,
        nic=device.nic.id if device.nic and device.role == "server" else "",
        protocol=network.fabric.protocol if device.tier != SERVER else "",
        nos=device.nos,
        rack=rack.name,
        row=rack.row + 1,
        position=rack.column + 1,
        unit=rack_unit,
    )


def _changes(old: InstalledDevice | None, new: InstalledDevice | None) -> tuple[DeviceChangeKind, ...]:
    if old is None:
        return (DeviceChangeKind.ADDED,)
    if new is None:
        return (DeviceChangeKind.REMOVED,)
    changes = []
    if old.hardware != new.hardware:
        changes.append(DeviceChangeKind.REPLACED)
    if old.rack_location != new.rack_location:
        changes.append(DeviceChangeKind.MOVED)
    elif old.unit != new.unit:
        changes.append(DeviceChangeKind.SHIFTED)
    if old.hardware == new.hardware and old.nos != new.nos:
        changes.append(DeviceChangeKind.REINSTALLED)
    return tuple(changes)
