"""Cables as a technician handles them. A run leads from one plug to another, however many links it carries.

A plain cable is one run, a breakout has one for each leg in use, and a set of patch cables one for each of them.
"""

from __future__ import annotations

from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from fabricdesign.bundle.tables import faceplate_cages
from fabricdesign.catalog import Cable, Catalog, DirectAttachCable, PatchCable, PortMode, Transceiver
from fabricdesign.catalog.fit import links_per_connector
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Bools, Design, Floor, Ints, Network
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import ColumnTable, distinct_rows, greatest
from fabricdesign.model.ordering.box_numbers import cable_box_numbers, patch_box_numbers, transceiver_box_numbers
from fabricdesign.model.panels import NO_PANEL, OVERHEAD
from fabricdesign.model.texts import Texts, numerals, pick
from fabricdesign.records import dataclass

NEAR = 0
"""The end that a cable is pulled from, which is a breakout's head."""
FAR = 1
_MOST_CONNECTORS_IN_A_CAGE = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class Runs(ColumnTable):
    """A row for each run. The fields from `rack` on have two columns, `NEAR` and `FAR`."""

    cable: Ints
    """The legs of a breakout have the same number; the patch cables of a set do not."""
    label: CodedTexts
    network: CodedTexts
    part: CodedTexts
    part_number: CodedTexts
    """The number on the cable's box, which is empty where it was ordered by its specification."""
    patch_number: CodedTexts
    """The same for the patch cables at a trunk's ends."""
    length_m: CodedTexts
    note: CodedTexts
    is_trunk: Bools
    leg: Ints
    """A breakout's leg, from 1, as the port of the head that it serves; 0 where the cable is no breakout."""
    legs: Ints
    rack: Ints
    rack_unit: Ints
    faceplate_order: Ints
    """Sorts the plugs of one device from left to right."""
    device: CodedTexts
    cage: CodedTexts
    connector: CodedTexts
    """The transceiver's connector, which is empty unless it has several."""
    port: CodedTexts
    transceiver: CodedTexts
    """The part to put into the cage, which is empty where there is none."""
    transceiver_number: CodedTexts
    plug: CodedTexts
    panel: CodedTexts
    """The patch panel, which like its rack, unit and port is empty where there is none."""
    panel_rack: CodedTexts
    panel_unit: CodedTexts
    panel_port: CodedTexts

    @property
    def starts_cable(self) -> Bools:
        """Mark the first run of each cable."""
        return np.diff(self.cable, prepend=-1).astype(np.bool_)

    def at(self, rows: Ints) -> Runs:
        """Select these rows."""
        return Runs(**{field.name: getattr(self, field.name).take(rows, axis=0) for field in fields(self)})


class _PlugKind(NamedTuple):
    """What meets at a link end: the cable, the transceiver if there is one, and the cage's mode."""

    cable: Cable
    transceiver: Transceiver | None
    mode: PortMode

    @property
    def links_per_plug(self) -> int:
        if isinstance(self.cable, PatchCable) and self.transceiver:
            return links_per_connector(self.transceiver, self.mode)
        return self.mode.ports

    @property
    def has_several_connectors(self) -> bool:
        return self.transceiver is not None and self.transceiver.connectors > 1

    @property
    def plug_name(self) -> str:
        """Name the plug, which tells the technician which way round to pull a cable whose ends differ."""
        cable = self.cable
        if not isinstance(cable, DirectAttachCable):
            return self.transceiver.connector if self.transceiver else ""
        if cable.legs > 1:
            return cable.head.shell if self.mode.ports > 1 else cable.leg.shell
        cage = self.mode.cage
        best_fit = max(cable.head, cable.leg, key=lambda plug: (plug.shell == cage.shell, plug.form == cage.form))
        return best_fit.shell


def cable_runs(design: Design) -> Runs:
    """List the runs of all networks by the rack that they are pulled from, and there in working order.

    That is a loom for each far rack, the farthest first so that it lies lowest in the tray, and last the cables
    that stay in the rack. A loom goes from the top unit down, and a breakout's legs stay together.
    """
    runs = _runs_of_all_networks(design)
    racks = design.floor.racks
    x_m = np.array([rack.x_m for rack in racks])
    y_m = np.array([rack.y_m for rack in racks])
    near_rack = runs.rack[:, NEAR]
    far_rack = runs.rack[:, FAR]
    apart_m = np.abs(x_m[near_rack] - x_m[far_rack]) + np.abs(y_m[near_rack] - y_m[far_rack])
    apart_cm = np.rint(100 * apart_m).astype(np.int64)
    # A breakout joins the loom of its farthest leg.
    loom_by_cable = greatest(runs.cable, apart_cm * len(racks) + far_rack, int(runs.cable.max()) + 1)
    sort_keys = (
        near_rack,
        -loom_by_cable[runs.cable],
        -runs.rack_unit[:, NEAR],
        runs.faceplate_order[:, NEAR],
        runs.cable,
        runs.leg,
    )
    return runs.at(np.lexsort(sort_keys[::-1]))


def _runs_of_all_networks(design: Design) -> Runs:
    by_network: list[Runs] = []
    for network in design.networks.values():
        runs_so_far = sum(len(runs.cable) for runs in by_network)
        by_network.append(_network_runs(network, design.floor, design.spec.catalog, first_cable_number=runs_so_far))
    if len(by_network) == 1:
        return by_network[0]
    columns: dict[str, Any] = {}
    for field in fields(Runs):
        parts = [getattr(runs, field.name) for runs in by_network]
        is_text = isinstance(parts[0], CodedTexts)
        columns[field.name] = CodedTexts.concatenated(parts) if is_text else np.concatenate(parts)
    return Runs(**columns)


def _plug_kinds(network: Network) -> tuple[list[_PlugKind], Ints]:
    """Find the few kinds of plug in a network, and the kind at each link end."""
    fabric = network.fabric
    cables = network.cables
    part = np.tile(cables.part, 2)
    transceiver = cables.end_transceiver
    sample_ends, kind_by_end = distinct_rows(part, transceiver, fabric.port_mode[fabric.end_port])
    kinds = [
        _PlugKind(
            cable=cables.cable_parts[part[end]],
            transceiver=cables.transceiver(transceiver[end]),
            mode=fabric.ports[fabric.end_port[end]].mode,
        )
        for end in sample_ends
    ]
    return kinds, kind_by_end


def _near_and_far_ends(legs: Ints, links_per_plug: Ints) -> Ints:
    """Give each link's two ends, in the columns `NEAR` and `FAR`.

    A breakout is pulled from its head. Switch racks gather many cables, so a plain one is pulled from its upper end.
    """
    a_end = np.arange(len(legs))
    b_end = a_end + len(legs)
    head_is_a = (legs > 1) & (links_per_plug[a_end] > links_per_plug[b_end])
    return np.stack([np.where(head_is_a, a_end, b_end), np.where(head_is_a, b_end, a_end)], axis=1)


def _ports_behind_plugs(port_by_link: Texts, plug_by_link: Ints, first_link: Ints) -> Texts:
    """List, for each plug, the ports of all the links that it carries."""
    port_lists = port_by_link[first_link]
    is_further_link = np.ones(len(plug_by_link), bool)
    is_further_link[first_link] = False
    np.add.at(port_lists, plug_by_link[is_further_link], " " + port_by_link[is_further_link])
    return port_lists


def _installer_note(part: Cable) -> str:
    if not isinstance(part, PatchCable):
        return ""
    notes = []
    if part.cords > 1:
        notes.append(f"one patch cable of a set of {part.cords}")
    if part.trunk:
        accessories = " and ".join(part.accessories) or "a patch cable"
        notes.append(f"panel to panel; at each end {accessories}")
    if part.shuffle:
        notes.append("one link of a shuffle")
    return "; ".join(notes)


def _network_runs(network: Network, floor: Floor, catalog: Catalog, first_cable_number: int) -> Runs:
    fabric = network.fabric
    cables = network.cables
    parts = cables.cable_parts
    kinds, kind_by_end = _plug_kinds(network)
    links_per_plug = np.array([kind.links_per_plug for kind in kinds])[kind_by_end]
    slot_in_cage = fabric.port_slot[fabric.end_port]

    # Links on the same cable and leg share a pair of plugs.
    legs = np.array([part.legs for part in parts])[cables.part]
    ends_by_link = _near_and_far_ends(legs, links_per_plug)
    head_end = ends_by_link[:, NEAR]
    leg = np.where(legs > 1, slot_in_cage[head_end] % links_per_plug[head_end] + 1, 0)
    first_link, pair_by_link = distinct_rows(cables.cable, leg)
    port_names = pick([port.name for port in fabric.ports], fabric.end_port)
    port_lists = [_ports_behind_plugs(port_names[ends], pair_by_link, first_link) for ends in ends_by_link.T]

    # A set of patch cables makes a run of each. From here on, every array has a row for each run.
    set_size_by_link = cables.cords()
    pair = np.repeat(np.arange(len(first_link)), set_size_by_link[first_link])
    place_in_set = np.arange(len(pair)) - np.searchsorted(pair, pair)
    link = first_link[pair]
    set_size = set_size_by_link[link]
    ends = ends_by_link.take(link, axis=0)
    device = fabric.end_device[ends]
    part_index = cables.part[link]
    label = network.cable_labels()[link]
    label[set_size > 1] += "#" + numerals(place_in_set[set_size > 1] + 1)

    plug_in_cage = slot_in_cage[ends] // links_per_plug[ends]
    connector = plug_in_cage * set_size[:, None] + place_in_set[:, None] + 1
    has_several_connectors = np.array([kind.has_several_connectors for kind in kinds])[kind_by_end[ends]]
    # A management port stands apart from the numbered cages.
    has_cage = (fabric.tier[device] != SERVER) | (network.name != NetworkName.MANAGEMENT)
    faceplate_order = fabric.port_cage[fabric.end_port[ends]] * _MOST_CONNECTORS_IN_A_CAGE + connector
    transceiver_ids = ["" if transceiver.built_in else transceiver.id for transceiver in cables.transceivers]
    panel = cables.end_panel[ends]
    has_panel = panel != NO_PANEL
    panel_port = cables.end_panel_port[ends] + place_in_set[:, None]
    return Runs(
        cable=first_cable_number + distinct_rows(cables.cable[link], place_in_set)[1],
        label=CodedTexts.each_once(label),
        network=CodedTexts.picked([network.name], np.zeros_like(link)),
        part=CodedTexts.picked([part.id for part in parts], part_index),
        part_number=cable_box_numbers(network)[link],
        patch_number=patch_box_numbers(network, catalog)[link],
        length_m=CodedTexts.numerals(cables.length_m[link]),
        note=CodedTexts.picked([_installer_note(part) for part in parts], part_index),
        is_trunk=np.array([isinstance(part, PatchCable) and part.trunk for part in parts])[part_index],
        leg=leg[link],
        legs=legs[link],
        rack=floor.rack_indexes(fabric)[device],
        rack_unit=floor.lowest_units(fabric)[device],
        faceplate_order=np.where(has_cage, faceplate_order, 0),
        device=CodedTexts.picked(fabric.names, device),
        cage=CodedTexts.numerals(faceplate_cages(fabric)[ends]).only_where(has_cage),
        connector=CodedTexts.numerals(connector).only_where(has_several_connectors),
        port=CodedTexts.of(np.stack(port_lists, axis=1)).take(pair, axis=0),
        transceiver=CodedTexts.picked([*transceiver_ids, ""], cables.end_transceiver[ends]),  # -1 picks the last.
        transceiver_number=transceiver_box_numbers(network)[ends],
        plug=CodedTexts.picked([kind.plug_name for kind in kinds], kind_by_end[ends]),
        panel=CodedTexts.picked([*(each.name for each in cables.panels), ""], panel),
        panel_rack=CodedTexts.picked([*(each.rack for each in cables.panels), ""], panel),
        panel_unit=CodedTexts.picked([*(str(each.rack_unit or OVERHEAD) for each in cables.panels), ""], panel),
        panel_port=CodedTexts.numerals(panel_port).only_where(has_panel),
    )
