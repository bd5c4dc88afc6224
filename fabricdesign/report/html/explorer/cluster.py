"""Gathers the racks, devices and networks of a design as JSON, which `cluster.js` reads."""

from __future__ import annotations

import json
import string
from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from fabricdesign.compiler.floor.factory_racks import racked_systems
from fabricdesign.model import Design, Rack
from fabricdesign.report.html.elevations import PAINT_BY_USE, MountedDevice, Mounting, devices_by_rack
from fabricdesign.report.html.explorer.gpus import gpu_data
from fabricdesign.report.html.explorer.networks import network_data
from fabricdesign.report.html.explorer.packing import JsonObject, packed, packed_steps
from fabricdesign.report.html.failed_parts import FailedParts
from fabricdesign.report.html.topology import TopologyDrawing

_MOST_DIGITS = 9


def explorer_json(
    design: Design, drawings: Sequence[TopologyDrawing], failed: FailedParts, rack_kw: Mapping[str, float]
) -> Markup:
    """Describe the intact design and what has failed in it, as text that is safe inside a `<script>`."""
    intact = design.intact or design
    by_rack = devices_by_rack(intact)
    index_by_name = {device.name: index for index, device in enumerate(_in_turn(by_rack))}
    networks = zip(intact.networks.values(), drawings, failed.networks, strict=True)
    data = {
        "racks": _rack_data(intact, rack_kw),
        "devices": _device_data(by_rack, intact.floor.racks),
        "failed_devices": sorted(index_by_name[name] for name in design.down_devices),
        "networks": [
            network_data(intact, network, drawing, failures.is_link_failed, index_by_name)
            for network, drawing, failures in networks
        ],
        "gpus": gpu_data(intact),
    }
    # Without a `<`, no text of the user's can end the element.
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def _in_turn(by_rack: list[list[MountedDevice]]) -> list[MountedDevice]:
    return [device for devices in by_rack for device in devices]


def _rack_data(design: Design, rack_kw: Mapping[str, float]) -> JsonObject:
    racks = design.floor.racks
    schematic = {index for index, system in racked_systems(design).items() if not system.is_as_built}
    captions: dict[str, int] = {}
    caption_of_rack = []
    for index, rack in enumerate(racks):
        caption = f"{rack.units}U, at an estimated {rack_kw[rack.name]:.1f} of {rack.power_kw:g} kW."
        if index in schematic:
            caption += " The trays' units are schematic, and the rack's own parts are not shown."
        if rack.kind == "existing":
            caption += " What this rack already holds is not shown."
        caption_of_rack.append(captions.setdefault(caption, len(captions)))
    return {
        "names": [rack.name for rack in racks],
        "units": packed(np.array([rack.units for rack in racks])),
        "caption": packed(np.array(caption_of_rack)),
        "captions": list(captions),
    }


def _device_data(by_rack: list[list[MountedDevice]], racks: Sequence[Rack]) -> JsonObject:
    """List all that stands in racks, patch panels and factory parts included, rack by rack from the bottom up."""
    devices = _in_turn(by_rack)
    mountings: dict[Mounting, int] = {}
    mounting_of_device = [mountings.setdefault(device.mounting, len(mountings)) for device in devices]
    rack_of_device = np.repeat(np.arange(len(by_rack)), [len(in_rack) for in_rack in by_rack])
    return {
        "names": _name_data(by_rack, racks),
        "rack": packed_steps(rack_of_device),
        "mounting": packed(np.array(mounting_of_device)),
        "mountings": [mounting._asdict() | PAINT_BY_USE[mounting.use]._asdict() for mounting in mountings],
    }


def _name_data(by_rack: list[list[MountedDevice]], racks: Sequence[Rack]) -> JsonObject:
    """Split each name into a number and a stem that many share, which for a patch panel follows its rack's name."""
    stems: dict[tuple[bool, str, int], int] = {}
    stem_of_device = []
    numbers = []
    for rack, devices in zip(racks, by_rack, strict=True):
        for device in devices:
            name = device.name.removeprefix(rack.name)
            digits = name[len(name.rstrip(string.digits)) :][-_MOST_DIGITS:]
            stem = (name != device.name, name.removesuffix(digits), len(digits))
            stem_of_device.append(stems.setdefault(stem, len(stems)))
            numbers.append(int(digits or 0))
    return {"stems": list(stems), "stem": packed(np.array(stem_of_device)), "number": packed_steps(np.array(numbers))}
