"""The links of all a design's networks as one table, numbered so that two designs' tables can be joined."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np

from fabricdesign.compiler.cabling.part_numbers import cable_ordering, host_vendor, plug_ordering
from fabricdesign.diff.devices import Installed, installed
from fabricdesign.diff.parts import coding
from fabricdesign.model import Design, Floats, Ints, Network
from fabricdesign.model.columns import ColumnTable, distinct_rows
from fabricdesign.model.texts import Texts

_MOST_CAGES = 2**16
_CAGE_SHARES = 1680  # Every way to split a cage divides this.


@dataclass(frozen=True, eq=False)
class Plant(ColumnTable):
    """A row for each link. Equal numbers mean equal things in both designs, except for `cable`."""

    network: Texts
    tiers: Texts
    speed_gbps: Ints
    prefix_length: Ints
    cable: Ints
    """Counts the design's cables from 0."""
    cable_stock: Ints
    """Equal for cables that can stand in for each other."""
    label: Texts
    part: Texts
    length_m: Floats
    end: Ints
    """This and the rest have two columns, for `a` and `b`.

    An end is a place on a faceplate and not a port's name, which changes with the OS while the plug stays put.
    """
    socket: Ints
    """The device's cage."""
    module_stock: Ints
    """-1 where there is no module to put in."""
    place: Ints
    hardware: Ints
    ip: Ints
    unit: Ints
    cage: Ints
    rack: Texts
    device: Texts
    port: Texts
    module: Texts


class _Numbering:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def __call__(self, things: Iterable[Hashable]) -> Ints:
        """-1 for None."""
        known = self._numbers
        return np.array([-1 if thing is None else known.setdefault(thing, len(known)) for thing in things], np.int64)


def _texts(values: Iterable[str]) -> Texts:
    return np.array(list(values), object)


def _stocks(network: Network, device: Ints, module: Ints, number: _Numbering) -> tuple[Ints, Ints]:
    """Of each link's cable and modules, told apart as the bill of materials does."""
    cables, makers = network.cables, [host_vendor(own, network.sizing) for own in network.fabric.devices]
    maker = number(makers)[device]

    def cable_kind(row: int) -> Hashable:
        part, length_m = cables.cable_parts[cables.part[row]], float(cables.length_m[row])
        return part.id, length_m, coding(*cable_ordering(part, length_m, {makers[end] for end in device[row]}))

    def module_kind(end: int) -> Hashable:
        part, hosts = cables.transceiver(int(module.flat[end])), {makers[device.flat[end]]}
        return (part.id, coding(*plug_ordering(part, part.part_number, hosts))) if part and not part.built_in else None

    rows, cable = distinct_rows(cables.cable)
    samples, kind = distinct_rows(cables.part[rows], cables.length_m[rows], *maker[rows].T)
    ends, end_kind = distinct_rows(module.ravel(), maker.ravel())
    return number(map(cable_kind, rows[samples]))[kind][cable], number(map(module_kind, ends))[end_kind].reshape(-1, 2)


def _network_plant(network: Network, devices: Mapping[str, Installed], number: _Numbering, first_cable: int) -> Plant:
    fabric, cables, links = network.fabric, network.cables, network.fabric.links
    device, port = np.stack([links.a, links.b], axis=1), np.stack([links.a_port, links.b_port], axis=1)
    module = np.stack([cables.a_transceiver, cables.b_transceiver], axis=1)
    cable_stock, module_stock = _stocks(network, device, module, number)
    own, roles = [devices[name] for name in fabric.names], _texts(each.role for each in fabric.devices)
    socket = number((network.name, name) for name in fabric.names)[device] * _MOST_CAGES + fabric.port_cage[port]
    share = np.array([_CAGE_SHARES * each.slot // each.mode.ports for each in fabric.ports], np.int64)
    addresses = network.routing.links if network.routing else None
    return Plant(
        network=np.full(len(links), network.name, object),
        tiers=(roles + "-")[links.a] + roles[links.b],
        speed_gbps=links.speed_gbps,
        prefix_length=addresses.prefix_length if addresses else np.zeros_like(links.a),
        cable=first_cable + distinct_rows(cables.cable)[1],
        cable_stock=cable_stock,
        label=network.cable_labels(),
        part=_texts(part.id for part in cables.cable_parts)[cables.part],
        length_m=cables.length_m,
        end=socket * _CAGE_SHARES + share[port],
        socket=socket,
        module_stock=module_stock,
        place=number((each.rack_place, each.unit) for each in own)[device],
        hardware=number(each.hardware for each in own)[device],
        ip=np.stack([addresses.a_ip, addresses.b_ip], axis=1) if addresses else np.zeros_like(device),
        unit=np.array([each.unit for each in own])[device],
        cage=fabric.port_cage[port] + np.array([each.faceplate_number(0) for each in fabric.devices])[device],
        rack=_texts(each.rack for each in own)[device],
        device=_texts(fabric.names)[device],
        port=_texts(each.name for each in fabric.ports)[port],
        module=_texts([*("" if part.built_in else part.id for part in cables.transceivers), ""])[module],
    )


def _plant(design: Design, number: _Numbering) -> Plant:
    devices, each = installed(design), list[Plant]()
    for network in design.networks.values():
        each.append(_network_plant(network, devices, number, int(each[-1].cable.max()) + 1 if each else 0))
    return Plant(*(np.concatenate([getattr(plant, field.name) for plant in each]) for field in fields(Plant)))


def plants(old: Design, new: Design) -> tuple[Plant, Plant]:
    number = _Numbering()
    return _plant(old, number), _plant(new, number)


def joined(old: Ints, new: Ints) -> tuple[Ints, Ints]:
    """Where each value stands in both. Neither repeats a value."""
    _, in_old, in_new = np.intersect1d(old, new, assume_unique=True, return_indices=True)
    return in_old, in_new
