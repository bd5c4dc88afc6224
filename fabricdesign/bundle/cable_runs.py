"""Cables as a technician handles them. A run leads from one plug to another, however many links it carries.

A plain cable is one run, a breakout has one for each leg in use, and a set of cords one for each cord.
"""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from fabricdesign.bundle.tables import faceplate_cages
from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, PortMode, Transceiver
from fabricdesign.catalog.fit import links_per_connector
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Bools, Design, Floor, Ints, Network, take
from fabricdesign.model.columns import ColumnTable, distinct_rows, greatest
from fabricdesign.output.csv_text import Texts, numerals, pick


@dataclass(frozen=True, eq=False)
class Runs(ColumnTable):
    cable: Ints
    """The legs of a breakout have the same number; the cords of a set do not."""
    label: Texts
    network: Texts
    part: Texts
    length_m: Texts
    note: Texts
    trunk: Bools
    leg: Ints
    """From 1, as the port of the head that it serves; 0 where the cable is no breakout."""
    legs: Ints
    rack: Ints
    """This and the rest have two columns: the end that is pulled from, which is a breakout's head, and the other."""
    unit: Ints
    order: Ints
    """Along the device's faceplate."""
    device: Texts
    cage: Texts
    connector: Texts
    """Empty unless the module has several."""
    port: Texts
    module: Texts
    """Empty where there is none to put in."""
    plug: Texts

    @property
    def opens_cable(self) -> Bools:
        return np.diff(self.cable, prepend=-1).astype(np.bool_)


def _links_per_plug(part: Cable, module: Transceiver | None, mode: PortMode) -> int:
    if isinstance(part, PatchCable) and module:
        return links_per_connector(module, mode)
    return mode.ports


def _plug(part: Cable, module: Transceiver | None, mode: PortMode) -> str:
    """It tells which way round to pull a cable whose ends differ."""
    if not isinstance(part, DirectAttachCable):
        return module.connector if module else ""
    if part.legs > 1:
        return (part.head if mode.ports > 1 else part.leg).shell
    return max(part.head, part.leg, key=lambda p: (p.shell == mode.cage.shell, p.form == mode.cage.form)).shell


def _note(part: Cable) -> str:
    if not isinstance(part, PatchCable):
        return ""
    notes = [f"one cord of a set of {part.cords}"] * (part.cords > 1)
    if part.trunk:
        notes.append("panel to panel; at each end " + (" and ".join(part.accessories) or "a patch cord"))
    return "; ".join(notes + ["one link of a shuffle"] * part.shuffle)


def _port_lists(names: Texts, run: Ints, first: Ints) -> Texts:
    """The ports behind each run's plug."""
    listed, others = names[first], np.ones(len(run), bool)
    others[first] = False
    np.add.at(listed, run[others], " " + names[others])
    return listed


def _network_runs(network: Network, floor: Floor, first_number: int) -> Runs:
    fabric, cables, parts = network.fabric, network.cables, network.cables.cable_parts
    device, port = fabric.end_device, fabric.end_port
    end_part, module = np.tile(cables.part, 2), np.concatenate([cables.a_transceiver, cables.b_transceiver])
    samples, kind = distinct_rows(end_part, module, fabric.port_mode[port])
    kinds = [(parts[end_part[end]], cables.transceiver(module[end]), fabric.ports[port[end]].mode) for end in samples]
    sharing, slot = np.array([_links_per_plug(*own) for own in kinds])[kind], fabric.port_slot[port]

    # Switch racks gather many cables, so a plain one is pulled from its upper end.
    link, count = np.arange(len(cables.part)), len(cables.part)
    legs = np.array([part.legs for part in parts])[cables.part]
    head_is_a = (legs > 1) & (sharing[:count] > sharing[count:])
    ends = np.stack([link + count * ~head_is_a, link + count * head_is_a], axis=1)
    leg = np.where(legs > 1, slot[ends[:, 0]] % sharing[ends[:, 0]] + 1, 0)

    first, run = distinct_rows(cables.cable, leg)
    names = pick([own.name for own in fabric.ports], port)
    ports = np.stack([_port_lists(names[side], run, first) for side in ends.T], axis=1)

    cords = np.array([part.cords if isinstance(part, PatchCable) else 1 for part in parts])[cables.part]
    run = np.repeat(np.arange(len(first)), cords[first])
    cord, link = np.arange(len(run)) - np.searchsorted(run, run), first[run]
    end, part, label = ends[link], cables.part[link], network.cable_labels()[link]
    in_set = cords[link] > 1
    label[in_set] += "#" + numerals(cord[in_set] + 1)
    connector = slot[end] // sharing[end] * cords[link, None] + cord[:, None] + 1
    has_several = np.array([bool(own and own.connectors > 1) for _, own, _ in kinds])[kind[end]]
    # A management port stands apart from the numbered cages.
    has_cage = (fabric.tier[device[end]] != SERVER) | (network.name != NetworkName.MANAGEMENT)
    rack, unit = np.array([floor.places[name] for name in fabric.names]).T
    return Runs(
        cable=first_number + distinct_rows(cables.cable[link], cord)[1],
        label=label,
        network=pick([network.name], np.zeros_like(link)),
        part=pick([own.id for own in parts], part),
        length_m=numerals(cables.length_m[link]),
        note=pick([_note(own) for own in parts], part),
        trunk=np.array([isinstance(own, PatchCable) and own.trunk for own in parts])[part],
        leg=leg[link],
        legs=legs[link],
        rack=rack[device[end]],
        unit=unit[device[end]],
        order=(fabric.port_cage[port[end]] * 1000 + connector) * has_cage,
        device=pick(fabric.names, device[end]),
        cage=np.where(has_cage, numerals(faceplate_cages(fabric)[end]), ""),
        connector=np.where(has_several, numerals(connector), ""),
        port=ports[run],
        module=pick([*("" if own.built_in else own.id for own in cables.transceivers), ""], module[end]),
        plug=pick([_plug(*own) for own in kinds], kind[end]),
    )


def _joined(design: Design) -> Runs:
    each: list[Runs] = []
    for network in design.networks.values():
        each.append(_network_runs(network, design.floor, sum(len(runs.cable) for runs in each)))
    return Runs(*(np.concatenate([getattr(runs, field.name) for runs in each]) for field in fields(Runs)))


def cable_runs(design: Design) -> Runs:
    """Of all networks, by the rack that they are pulled from, and there in working order.

    That is a bundle for each far rack, the farthest first so that it lies lowest in the tray, and last the cables
    that stay in the rack. A bundle goes from the top unit down, and a breakout's legs stay together.
    """
    runs, racks = _joined(design), design.floor.racks
    x_m, y_m = np.array([(rack.x_m, rack.y_m) for rack in racks]).T
    (near, far), cables = runs.rack.T, int(runs.cable.max()) + 1
    apart_cm = np.rint(100 * (np.abs(x_m[near] - x_m[far]) + np.abs(y_m[near] - y_m[far]))).astype(np.int64)
    bundle = greatest(runs.cable, apart_cm * len(racks) + far, cables)[runs.cable]
    return take(runs, np.lexsort((runs.leg, runs.cable, runs.order[:, 0], -runs.unit[:, 0], -bundle, near)))
