"""One rack's contents, and what is left of its space and power."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from fabricdesign.catalog import Server
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import ExistingRack
from fabricdesign.model import Device

_ROUNDING_W = 0.01


@dataclass
class Load:
    limit_kw: float
    free_units: range
    free_w: float
    kind: str = "server"
    hall: int = 0
    lowest_units: dict[str, int] = field(default_factory=dict)
    servers: int = 0
    serves: tuple[int, int] = (0, 0)
    """For a network rack: the first and last host rack that its switches serve."""
    held_units: int = 0
    held_w: float = 0
    """Kept for management switches, until `release`."""

    def fits(self, units: int, power_w: float) -> bool:
        return len(self.free_units) - self.held_units >= units and self.free_w - self.held_w + _ROUNDING_W >= power_w

    def stack(self, device: Device, power_w: float) -> None:
        """From the bottom."""
        self.lowest_units[device.name] = self.free_units[0]
        self.free_units, self.free_w = self.free_units[device.model.rack_units :], self.free_w - power_w
        self.servers += isinstance(device.model, Server) and not device.kind

    def hang(self, device: Device, power_w: float, gap_units: int) -> None:
        """From the top, which is nearest the tray."""
        self.lowest_units[device.name] = self.free_units[-device.model.rack_units]
        self.free_units, self.free_w = self.free_units[: -device.model.rack_units - gap_units], self.free_w - power_w

    def hold(self, units: int, power_w: float) -> None:
        self.held_units, self.held_w = self.held_units + units, self.held_w + power_w

    def close(self, management_units: int) -> None:
        self.free_units = self.free_units[max(0, len(self.free_units) - management_units) :]
        self.held_units, self.kind = management_units, "factory"

    def release(self) -> None:
        self.held_units, self.held_w = 0, 0


def _needs_text(device: Device, power_w: float) -> str:
    optics = "" if isinstance(device.model, Server) else " with its optics"
    return f"{device.model.rack_units}U and up to {power_w / 1000:.1f} kW{optics}"


def empty_load(spec: Spec, existing: ExistingRack | None, first: Device | None = None, power_w: float = 0) -> Load:
    """An existing rack, or a new one that must take this device."""
    site = spec.site
    lowest, highest = (existing and existing.free_units) or (1, site.rack_units)
    limit_kw = site.rack_kw if existing is None or existing.free_kw is None else existing.free_kw
    load = Load(limit_kw, range(lowest, highest + 1), limit_kw * 1000, "existing" if existing else "server")
    if first and not load.fits(first.model.rack_units, power_w):
        raise IntentError.at(
            ("site", "rack_kw" if power_w > load.free_w else "rack_units"),
            f"a rack of {site.rack_kw:g} kW and {site.rack_units}U can't take one {first.model.id}, "
            f"which needs {_needs_text(first, power_w)}",
            f"allow at least {math.ceil(power_w / 100) / 10:g} kW and {first.model.rack_units}U, "
            "or choose smaller equipment",
        )
    return load


def pins(spec: Spec) -> dict[str, int]:
    """The existing rack of each pinned device, by its name in lower case."""
    return {name.lower(): index for index, rack in enumerate(spec.site.racks) for name in rack.devices}


def put_pinned(spec: Spec, index: int, load: Load, device: Device, power_w: float) -> None:
    if not load.fits(device.model.rack_units, power_w):
        raise IntentError.at(
            ("site", "racks", index, "devices"),
            f"{device.name} needs {_needs_text(device, power_w)}, but {spec.site.racks[index].name} has "
            f"{len(load.free_units)}U and {load.free_w / 1000:.1f} kW left",
            "pin it elsewhere, or free more of this rack",
        )
    load.stack(device, power_w)
