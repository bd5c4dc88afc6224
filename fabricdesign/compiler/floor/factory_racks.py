"""A rack-scale system takes the place of one whole listed rack, and its trays can't be parted."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import SERVER, Device


def is_whole_rack(spec: Spec, index: int) -> bool:
    return spec.site.racks[index].free_units == (1, spec.site.rack_units)


def with_rack_mates(spec: Spec, pinned: Mapping[str, int], devices: Collection[Device]) -> dict[str, int]:
    """The pins, in which one tray stands for all of its rack."""
    server = spec.fabric.host.server
    if not server.rack:
        return dict(pinned)
    system_of = {d.name: d.position // server.rack.servers for d in devices if d.tier == SERVER and not d.kind}
    rack_of_system: dict[int, int] = {}
    tray_in: dict[int, str] = {}
    for name in sorted((d.name for d in devices if d.name.lower() in pinned), key=lambda name: name not in system_of):
        index, system = pinned[name.lower()], system_of.get(name)
        key, rack = ("site", "racks", index, "devices"), spec.site.racks[index].name
        if index in tray_in and system_of[tray_in[index]] != system:
            message = f"{name} can't join {tray_in[index]}, whose {server.id} fills rack {rack}"
            raise IntentError.at(key, message, "pin one of the two elsewhere")
        if system is None:
            continue
        if (first := rack_of_system.setdefault(system, index)) != index:
            message = f"{name} is in one {server.id} with {tray_in[first]}, in rack {spec.site.racks[first].name}"
            raise IntentError.at(key, message, "pin only one of the two; the other trays follow it")
        if not is_whole_rack(spec, index):
            message = f"{name} is part of a {server.id}, which needs a whole rack, but {rack} is partly in use"
            raise IntentError.at(key, message, "pin it to a rack that has no free_units limit")
        tray_in.setdefault(index, name)
    mates = {name.lower(): rack_of_system[system] for name, system in system_of.items() if system in rack_of_system}
    return {**pinned, **mates}
