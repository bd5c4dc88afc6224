"""Reads the parts that `--fail` names, and takes their links out of a design or a discovered fabric."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from fabricdesign.analysis.failures import servers_on
from fabricdesign.analysis.hall_failures import link_rows_between_halls, names_halls, racks_of_hall, typed_halls
from fabricdesign.analysis.network_failures import cut_off_now
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError, Problem, suggest
from fabricdesign.model import Design, Fabric, Failed, Ints, Network

_FORMS = "a switch or server, DEVICE:PORT, DEVICE:cageN, LEAF:SPINE, a cable's label, a rack, or hall:N"
_LINK_KINDS = ("link", "cable")
_CAGE_KINDS = ("transceiver", "module", "cage")
_KINDS = (*_LINK_KINDS, *_CAGE_KINDS, "switch", "server", "device", "rack", "hall", "leaf", "spine", "core")
_NO_ROWS = np.zeros(0, np.int64)
_CAGE_NUMBER = re.compile(r"(?P<prefix>cage ?)?(?P<number>\d{1,9})", re.IGNORECASE | re.ASCII)


class _TypedPart(NamedTuple):
    """One value of `--fail`, which has the form `[KIND:]NAME[:DETAIL]`."""

    kind: str
    """The kind in lower case, or empty if none was typed."""
    text: str
    """Everything after the kind."""
    name: str
    detail: str
    """A port, a cage or a neighbor of the named device, or empty."""


class _Loss(NamedTuple):
    """What goes down with one part of a design."""

    rows: dict[NetworkName, Ints]
    """The links, in each network that loses some."""
    devices: tuple[str, ...] = ()


_Found = TypeVar("_Found")


def _parse(fabrics: Iterable[Fabric], text: str) -> _TypedPart:
    kind = ""
    prefix, _, rest = text.partition(":")
    # A device may itself be called `core` or `leaf`, and then the prefix is its name.
    if rest and prefix.lower() in _KINDS and not any(prefix in fabric for fabric in fabrics):
        kind = prefix.lower()
        text = rest
    name, _, detail = text.partition(":")
    return _TypedPart(kind=kind, text=text, name=name, detail=detail)


def with_failures(design: Design, typed: Iterable[str]) -> Design:
    """Return the design without the links, of any network, that go down with these parts."""
    fabrics = [network.fabric for network in design.networks.values()]
    losses = _look_up(typed, lambda text: _loss_in_design(design, _parse(fabrics, text)))
    if not losses:
        return design
    rows = {name: _union(loss.rows.get(name, _NO_ROWS) for loss in losses.values()) for name in design.networks}
    damaged = replace(
        design,
        networks={name: network.without(rows[name]) for name, network in design.networks.items()},
        down_devices=design.down_devices.union(*(loss.devices for loss in losses.values())),
        intact=design.intact or design,
    )
    servers = {name: servers_on(network.fabric, rows[name]) for name, network in design.networks.items()}
    gpu_rows = rows.pop(NetworkName.GPU)
    failed = Failed(
        parts=tuple(losses),
        links=len(gpu_rows),
        servers_affected=len(servers[NetworkName.GPU]),
        servers_affected_in_any_network=len(set().union(*servers.values())),
        other_links=sum(map(len, rows.values())),
        cut_off=cut_off_now(damaged),
    )
    return replace(damaged, failed=failed)


def fabric_with_failures(fabric: Fabric, typed: Iterable[str]) -> tuple[Fabric, Failed | None]:
    """Take these parts out of a discovered fabric, whose cages, cables and racks are not known."""
    rows_by_part = _look_up(typed, lambda text: _rows_in_fabric(fabric, _parse([fabric], text)))
    if not rows_by_part:
        return fabric, None
    rows = _union(rows_by_part.values())
    servers = len(servers_on(fabric, rows))
    failed = Failed(
        parts=tuple(rows_by_part), links=len(rows), servers_affected=servers, servers_affected_in_any_network=servers
    )
    return fabric.without(rows), failed


def _look_up(typed: Iterable[str], find: Callable[[str], _Found]) -> dict[str, _Found]:
    """Find each part in these comma-separated lists, and report all bad names together."""
    found = {}
    problems = []
    for name in dict.fromkeys(name.strip() for text in typed for name in text.split(",")):
        try:
            found[name] = find(name)
        except InputError as error:
            problems += [Problem((f"--fail {name}",), problem.message, problem.fix) for problem in error.problems]
    if problems:
        raise InputError(*problems)
    return found


def _union(rows: Iterable[Ints]) -> Ints:
    return np.unique(np.concatenate(list(rows)))


def _rows_in_fabric(fabric: Fabric, part: _TypedPart) -> Ints:
    fix = "name a device, DEVICE:PORT or LEAF:SPINE"
    if part.kind == "hall" or (part.name not in fabric and names_halls(part.text)):
        raise InputError.at((), "halls are not known without an intent", fix)
    if part.kind in (*_CAGE_KINDS, "rack") or part.detail.lower().startswith("cage"):
        raise InputError.at((), "cages and racks are not known without an intent", fix)
    if part.name not in fabric or (part.kind in _LINK_KINDS and not part.detail):
        raise InputError.at((), "there is no such part in the network reviewed", suggest(part.name, fabric.names, fix))
    index = fabric.index(part.name)
    ports = _port_names(fabric, index)
    names_a_port = part.detail.lower() in map(str.lower, ports)
    if part.detail and not names_a_port and part.detail not in fabric:
        message = f"{part.name} has no link on a port '{part.detail}'"
        raise InputError.at((), message, suggest(part.detail, ports, fix))
    return _device_rows(fabric, index, part.detail, whole_cage=False)


def _loss_in_design(design: Design, part: _TypedPart) -> _Loss:
    """Find the links of a rack, of a device or a part of one, of a cable or of a hall, trying them in that order."""
    if part.kind == "hall":
        return _hall_loss(design, part.text)
    networks = [network for network in design.networks.values() if part.name in network.fabric]
    racks = {rack.name.lower(): index for index, rack in enumerate(design.floor.racks)}
    if part.text.lower() in racks and (part.kind == "rack" or part.detail or not networks):
        return _rack_loss(design, [racks[part.text.lower()]])

    if networks and part.kind != "rack":
        if part.detail:
            return _port_loss(networks, part)
        if part.kind in (*_LINK_KINDS, *_CAGE_KINDS):
            fix = f"add its port or cage, as in {part.name}:cage1"
            raise InputError.at((), f"names a device, not a {part.kind}", fix)
        return _device_loss(networks, part.name)

    for network in design.networks.values():
        cable_rows = np.flatnonzero(np.char.lower(network.cable_labels().astype(str)) == part.text.lower())
        if len(cable_rows):
            return _Loss({network.name: cable_rows})
    if not part.kind and names_halls(part.text):
        return _hall_loss(design, part.text)
    raise _unknown_part(design, part)


def _unknown_part(design: Design, part: _TypedPart) -> InputError:
    known = [rack.name for rack in design.floor.racks]
    if part.kind != "rack":
        known += dict.fromkeys(name for network in design.networks.values() for name in network.fabric.names)
    completions = [name for name in known if name.lower().startswith(part.name.lower())]
    fix = suggest(part.name, completions or known, f"name {_FORMS}")
    return InputError.at((), f"there is no such {part.kind or 'part'}", fix)


def _hall_loss(design: Design, text: str) -> _Loss:
    """Fail all that stands in one hall, or the links between two."""
    halls = typed_halls(design, text)
    if len(halls) == 1:
        return _rack_loss(design, racks_of_hall(design, halls[0]))
    return _Loss(link_rows_between_halls(design, *halls))


def _rack_loss(design: Design, racks: list[int]) -> _Loss:
    rows = {}
    for name, network in design.networks.items():
        fabric = network.fabric
        in_rack = np.isin(design.floor.rack_indexes(fabric), racks)
        rows[name] = np.flatnonzero(in_rack[fabric.links.a] | in_rack[fabric.links.b])
    return _Loss(rows, tuple(name for name, (index, _) in design.floor.places.items() if index in racks))


def _device_loss(networks: list[Network], name: str) -> _Loss:
    """Fail a whole device. The link to its management port stays, as a BMC's does while its server is down."""
    carrying = [network for network in networks if network.name != NetworkName.MANAGEMENT] or networks
    rows = {}
    for network in carrying:
        rows[network.name] = _device_rows(network.fabric, network.fabric.index(name), "", whole_cage=False)
    fabric = networks[0].fabric
    return _Loss(rows, (fabric.names[fabric.index(name)],))


def _port_loss(networks: list[Network], part: _TypedPart) -> _Loss:
    """Fail a port, a cage or the links to a neighbor, in the first of the device's networks that has it."""
    # Each network numbers a host's cages from 1, so a cage's number means one of the first network.
    if _CAGE_NUMBER.fullmatch(part.detail):
        networks = networks[:1]
    errors = []
    for network in networks:
        fabric = network.fabric
        try:
            rows = _device_rows(fabric, fabric.index(part.name), part.detail, whole_cage=part.kind in _CAGE_KINDS)
        except InputError as error:
            errors.append(error)
        else:
            return _Loss({network.name: rows})
    ports = [port for network in networks for port in _port_names(network.fabric, network.fabric.index(part.name))]
    if len(networks) > 1 and not any(part.detail in network.fabric for network in networks):
        fix = suggest(part.detail, ports, f"use one that has a link, such as {ports[0]} or {ports[-1]}")
        raise InputError.at((), errors[0].problems[0].message, fix)
    raise errors[0]


def _port_names(fabric: Fabric, device: int) -> list[str]:
    """Name the ports of a device that have a link."""
    return [fabric.ports[port].name for port in fabric.end_port[fabric.end_device == device]]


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
