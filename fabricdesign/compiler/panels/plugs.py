"""Lists the plugs that lead to a patch panel. A plug is a transceiver's connector, with all links that share it."""

from __future__ import annotations

import numpy as np

from fabricdesign.catalog import PatchCable
from fabricdesign.catalog.fit import links_per_connector
from fabricdesign.model import Bools, Cables, Fabric, Floor, Ints
from fabricdesign.model.columns import ColumnTable, components, distinct_rows
from fabricdesign.model.panels import PanelKind, PanelUse, panel_kinds
from fabricdesign.records import dataclass

NO_PLUG = -1
"""Marks a link end whose cable takes no panel."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelPlugs(ColumnTable):
    """A row for each plug of one network that leads to a trunk or shuffle."""

    kinds: tuple[PanelKind, ...]
    kind: Ints
    """The panel that it needs, as an index into `kinds`."""
    end: Ints
    """The first of its link ends, which count every link's `a` and then every link's `b`."""
    ports: Ints
    """How many ports it takes side by side, which is two for a set of two cords."""
    rack: Ints
    far_rack: Ints
    joined: Ints
    """Plugs that links join, directly or through other plugs, have one number."""

    @property
    def is_shuffle(self) -> Bools:
        return np.array([kind.use == PanelUse.SHUFFLE for kind in self.kinds], bool)[self.kind]


def panel_plugs(fabric: Fabric, cables: Cables, floor: Floor) -> tuple[PanelPlugs, Ints]:
    """List a network's plugs, and give the plug of each link end, or `NO_PLUG`."""
    link_count = len(fabric.links)
    links = np.flatnonzero(cables.may_have_panels())
    ends = np.concatenate([links, links + link_count])
    port = fabric.end_port[ends]
    part = np.tile(cables.part[links], 2)
    transceiver = cables.end_transceiver[ends]

    examples, alike = distinct_rows(part, transceiver, fabric.port_mode[port])
    kinds = []
    cords = []
    links_sharing = []
    for example in examples:
        cable = cables.cable_parts[part[example]]
        optics = cables.transceivers[transceiver[example]]
        assert isinstance(cable, PatchCable)
        kinds.append(_kind_at(cable, optics.connector))
        cords.append(cable.cords)
        links_sharing.append(links_per_connector(optics, fabric.ports[port[example]].mode))

    connector = fabric.port_slot[port] // np.array(links_sharing, np.int64)[alike]
    first_ends, plug = distinct_rows(fabric.end_device[ends], fabric.port_cage[port], connector, alike)
    joined = np.tile(components(*plug.reshape(2, -1)), 2)
    rack = floor.rack_indexes(fabric)[fabric.end_device[ends]]
    plugs = PanelPlugs(
        kinds=tuple(kinds),
        kind=alike[first_ends],
        end=ends[first_ends],
        ports=np.array(cords, np.int64)[alike[first_ends]],
        rack=rack[first_ends],
        far_rack=np.roll(rack, len(links))[first_ends],
        joined=joined[first_ends],
    )
    plug_of_end = np.full(2 * link_count, NO_PLUG)
    plug_of_end[ends] = plug
    return plugs, plug_of_end


def stays_in_its_rack(plugs: PanelPlugs) -> Bools:
    """Mark the plugs of the shuffles that lie within one rack. Those are harnesses, and need no panel."""
    first_plugs, _ = distinct_rows(plugs.joined, plugs.rack)
    racks_by_shuffle = np.bincount(plugs.joined[first_plugs])
    return np.asarray(plugs.is_shuffle & (racks_by_shuffle[plugs.joined] == 1))


def _kind_at(cable: PatchCable, connector: str) -> PanelKind:
    kinds = panel_kinds(cable)
    assert kinds
    head, leg = kinds
    return leg if leg.connector == connector else head
