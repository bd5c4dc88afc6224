"""Reads the parts that `--fail` names, and takes their links out of a design or a discovered fabric."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.errors import InputError, Problem, suggest
from fabricdesign.model import Design, Fabric, Failed, Ints

_FORMS = "a switch or server, DEVICE:PORT, DEVICE:cageN, LEAF:SPINE, a cable's label, or a rack"
_LINK_KINDS = ("link", "cable")
_CAGE_KINDS = ("transceiver", "module", "cage")
_KINDS = (*_LINK_KINDS, *_CAGE_KINDS, "switch", "server", "device", "rack", "leaf", "spine", "core")
_CAGE_NUMBER = re.compile(r"(?P<prefix>cage ?)?(?P<number>\d{1,9})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True, kw_only=True)
class _TypedPart:
    """One value of `--fail`, which has the form `[KIND:]NAME[:DETAIL]`."""

    kind: str
    """The kind in lower case, or empty if none was typed."""
    text: str
    """Everything after the kind."""
    name: str
    detail: str
    """A port, a cage or a neighbor of the named device, or empty."""


def _parse(fabric: Fabric, text: str) -> _TypedPart:
    kind = ""
    prefix, _, rest = text.partition(":")
    # A device may itself be called `core` or `leaf`, and then the prefix is its name.
    if rest and prefix.lower() in _KINDS and prefix not in fabric:
        kind = prefix.lower()
        text = rest
    name, _, detail = text.partition(":")
    return _TypedPart(kind=kind, text=text, name=name, detail=detail)


def with_failures(design: Design, typed: Iterable[str]) -> Design:
    """Return the design without the links of its GPU network that go down with these parts."""
    rows, failed = _failed_links(typed, lambda text: _rows_in_design(design, _parse(design.fabric, text)))
    if not failed:
        return design
    return replace(design.without(rows), failed=failed)


def fabric_with_failures(fabric: Fabric, typed: Iterable[str]) -> tuple[Fabric, Failed | None]:
    """Take these parts out of a discovered fabric, whose cages, cables and racks are not known."""
    rows, failed = _failed_links(typed, lambda text: _rows_in_fabric(fabric, _parse(fabric, text)))
    return fabric.without(rows), failed


def _failed_links(typed: Iterable[str], rows_of: Callable[[str], Ints]) -> tuple[Ints, Failed | None]:
    """Collect the links of all parts in these comma-separated lists, and report all bad names together."""
    names = tuple(dict.fromkeys(name.strip() for text in typed for name in text.split(",")))
    if not names:
        return np.zeros(0, np.int64), None
    rows = []
    problems = []
    for name in names:
        try:
            rows.append(rows_of(name))
        except InputError as error:
            problems += [Problem((f"--fail {name}",), problem.message, problem.fix) for problem in error.problems]
    if problems:
        raise InputError(*problems)
    failed_rows = np.unique(np.concatenate(rows))
    return failed_rows, Failed(parts=names, links=len(failed_rows))


def _rows_in_fabric(fabric: Fabric, part: _TypedPart) -> Ints:
    fix = "name a device, DEVICE:PORT or LEAF:SPINE"
    if part.kind in (*_CAGE_KINDS, "rack") or part.detail.lower().startswith("cage"):
        raise InputError.at((), "cages and racks are not known without an intent", fix)
    if part.name not in fabric or (part.kind in _LINK_KINDS and not part.detail):
        raise InputError.at((), "there is no such part in the network reviewed", suggest(part.name, fabric.names, fix))
    index = fabric.index(part.name)
    ports = [fabric.ports[port].name for port in fabric.end_port[fabric.end_device == index]]
    names_a_port = part.detail.lower() in map(str.lower, ports)
    if part.detail and not names_a_port and part.detail not in fabric:
        message = f"{part.name} has no link on a port '{part.detail}'"
        raise InputError.at((), message, suggest(part.detail, ports, fix))
    return _device_rows(fabric, index, part.detail, whole_cage=False)


def _rows_in_design(design: Design, part: _TypedPart) -> Ints:
    """Find the links of a rack, of a device or a part of one, or of a cable, trying them in that order."""
    fabric = design.fabric
    racks = {rack.name.lower(): index for index, rack in enumerate(design.floor.racks)}
    if part.text.lower() in racks and (part.kind == "rack" or part.text not in fabric):
        return _rack_rows(design, racks[part.text.lower()])

    if part.name in fabric and part.kind != "rack":
        if part.kind in (*_LINK_KINDS, *_CAGE_KINDS) and not part.detail:
            fix = f"add its port or cage, as in {part.name}:cage1"
            raise InputError.at((), f"names a device, not a {part.kind}", fix)
        return _device_rows(fabric, fabric.index(part.name), part.detail, whole_cage=part.kind in _CAGE_KINDS)

    cable_labels = np.char.lower(design.gpu_network.cable_labels().astype(str))
    cable_rows = np.flatnonzero(cable_labels == part.text.lower())
    if len(cable_rows):
        return cable_rows
    raise _unknown_part(design, part)


def _unknown_part(design: Design, part: _TypedPart) -> InputError:
    for network in design.networks.values():
        if part.name in network.fabric:
            return InputError.at((), f"{part.name} is in the {network.name} network", "name a part of the GPU network")
    known = [rack.name for rack in design.floor.racks]
    if part.kind != "rack":
        known += design.fabric.names
    completions = [name for name in known if name.lower().startswith(part.name.lower())]
    fix = suggest(part.name, completions or known, f"name {_FORMS}")
    return InputError.at((), f"there is no such {part.kind or 'part'}", fix)


def _rack_rows(design: Design, rack: int) -> Ints:
    fabric = design.fabric
    in_rack = design.floor.rack_indexes(fabric) == rack
    if not in_rack.any():
        raise InputError.at((), "holds no part of the GPU network", "name a rack that devices.csv lists")
    return np.flatnonzero(in_rack[fabric.links.a] | in_rack[fabric.links.b])


def _device_rows(fabric: Fabric, index: int, detail: str, whole_cage: bool) -> Ints:
    """Find a device's links: all of them, or those of the port, cage or neighbor that `detail` names."""
    device = fabric.devices[index]
    ends = np.flatnonzero(fabric.end_device == index)
    rows: Ints = ends % len(fabric.links)
    if not detail:
        return rows
    ports = [fabric.ports[port] for port in fabric.end_port[ends]]
    cages = np.array([device.faceplate_number(port.cage) for port in ports])

    on_named_port = np.flatnonzero([port.name.lower() == detail.lower() for port in ports])
    if len(on_named_port):
        if whole_cage:
            return rows[np.flatnonzero(cages == cages[on_named_port[0]])]
        return rows[on_named_port]

    if match := _CAGE_NUMBER.fullmatch(detail):
        number = match["number"]
        if not match["prefix"] and not whole_cage:
            fix = f"write {device.name}:cage{number}, or a port's name, such as {device.name}:{ports[0].name}"
            raise InputError.at((), f"{detail} could be a port or a cage", fix)
        if int(number) not in cages:
            fix = f"use a cage that cables.csv lists, such as {device.name}:cage{cages[0]}"
            raise InputError.at((), f"{device.name} has no link in cage {number}", fix)
        return rows[np.flatnonzero(cages == int(number))]

    if detail in fabric:
        neighbor = np.where(fabric.links.a[rows] == index, fabric.links.b[rows], fabric.links.a[rows])
        to_neighbor = np.flatnonzero(neighbor == fabric.index(detail))
        if not len(to_neighbor):
            raise InputError.at((), f"{device.name} has no link to {detail}", "name two neighbors")
        return rows[to_neighbor]

    port_names = [port.name for port in ports]
    fix = suggest(detail, port_names, f"use a port that links.csv lists, such as {port_names[0]}")
    raise InputError.at((), f"{device.name} has no link on a port '{detail}'", fix)
