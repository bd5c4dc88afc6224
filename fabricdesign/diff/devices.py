"""Devices that come, go, are swapped or stand elsewhere. A device is known by its name."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.model import SERVER, Design

DEVICE_CHANGES = ("added", "removed", "replaced", "moved", "shifted", "reinstalled")


@dataclass(frozen=True, slots=True)
class Installed:
    role: str
    model: str
    nic: str
    """A GPU server's, for the GPU fabric."""
    protocol: str
    """A switch's."""
    nos: str
    rack: str
    row: int
    position: int
    """Of the rack in its row: a rack may keep its name and not its place."""
    unit: int

    @property
    def hardware(self) -> tuple[str, str, str]:
        return self.model, self.nic, self.protocol

    @property
    def rack_place(self) -> tuple[str, int, int]:
        return self.rack, self.row, self.position


@dataclass(frozen=True, slots=True)
class DeviceChange:
    name: str
    changes: tuple[str, ...]
    old: Installed | None
    new: Installed | None


def installed(design: Design) -> dict[str, Installed]:
    """A device that is in several networks is described by the first, where it is more than a host to be managed."""
    found: dict[str, Installed] = {}
    for network in design.networks.values():
        for device in network.fabric.devices:
            if device.name not in found:
                rack, unit = design.floor.rack_of(device.name), design.floor.places[device.name][1]
                nic = network.sizing.spec.host.nic.id if device.role == "server" else ""
                protocol = network.fabric.protocol if device.tier != SERVER else ""
                place = rack.name, rack.row + 1, rack.column + 1, unit
                found[device.name] = Installed(device.role, device.model.id, nic, protocol, device.nos, *place)
    return found


def _changes(old: Installed | None, new: Installed | None) -> tuple[str, ...]:
    if not old or not new:
        return ("removed" if old else "added",)
    holds = {
        "replaced": old.hardware != new.hardware,
        "moved": old.rack_place != new.rack_place,
        "shifted": old.rack_place == new.rack_place and old.unit != new.unit,
        "reinstalled": old.hardware == new.hardware and old.nos != new.nos,
    }
    return tuple(change for change, held in holds.items() if held)


def device_changes(old: Design, new: Design) -> list[DeviceChange]:
    before, after = installed(old), installed(new)
    pairs = ((name, before.get(name), after.get(name)) for name in after | before)
    return [DeviceChange(name, changes, was, now) for name, was, now in pairs if (changes := _changes(was, now))]
