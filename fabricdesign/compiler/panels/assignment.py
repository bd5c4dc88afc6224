"""Hands out the ports of patch panels, rack by rack. What stands keeps its port."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np

from fabricdesign.catalog import PatchCable
from fabricdesign.compiler.panels.mounting import PanelMounter, units_reached
from fabricdesign.compiler.panels.plugs import NO_PLUG, PanelPlugs, panel_plugs, stays_in_its_rack
from fabricdesign.compiler.panels.standing_ports import free_ports, standing_ports
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Spec
from fabricdesign.model import Bools, Cables, Design, Fabric, Floor, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, rows_by
from fabricdesign.model.panels import NO_PANEL, Panel, PanelKind
from fabricdesign.records import dataclass

_ANY_UNITS = 1000


def assign_panels(
    spec: Spec,
    floor: Floor,
    networks: Sequence[WiredNetwork],
    cables: Mapping[NetworkName, Cables],
    baseline: Design | None = None,
) -> dict[NetworkName, Cables]:
    """Give each network's cables their panels and ports. All networks share the panels of a rack."""
    standing = baseline.panels if baseline else ()
    fabrics = [network.fabric for network in networks]
    plugs_by_network = [panel_plugs(each.fabric, cables[each.name], floor) for each in networks]
    kinds = sorted({kind for plugs, _ in plugs_by_network for kind in plugs.kinds})
    parts: list[_PortRequests] = []
    for network, (plugs, plug_of_end) in zip(networks, plugs_by_network, strict=True):
        requests = _requests(network.fabric, cables[network.name], floor, plugs, kinds)
        if baseline and network.name in baseline.networks:
            kept = standing_ports(baseline, network, cables[network.name], floor, plugs, plug_of_end)
            is_wanted = requests.is_wanted & (kept.panel == NO_PANEL) & ~kept.is_unrecorded
            requests = replace(requests, panel=kept.panel, port=kept.port, is_wanted=is_wanted)
        parts.append(replace(requests, joined=requests.joined + sum(len(part.joined) for part in parts)))
    names = [field.name for field in fields(_PortRequests)]
    requests = _PortRequests(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    def hand_out(wanted: Bools) -> _PortAssigner:
        assigner = _PortAssigner(requests, kinds, PanelMounter(spec, floor, fabrics, standing), floor, baseline)
        assigner.serve(wanted, spec.intent.cabling.panel_ports)
        return assigner

    assigner = hand_out(requests.is_wanted)
    if spec.intent.cabling.structured == "none":
        # No room was kept for panels here, and a shuffle does without them as a harness.
        harnesses = requests.joined[assigner.lacks_room() & requests.is_shuffle]
        if len(harnesses):
            assigner = hand_out(requests.is_wanted & ~np.isin(requests.joined, harnesses))
    if (assigner.panel == NO_PANEL).all():
        return dict(cables)

    panels = tuple(assigner.mounter.panels)
    with_panels = {}
    first_plug = 0
    for network, (plugs, plug_of_end) in zip(networks, plugs_by_network, strict=True):
        rows = slice(first_plug, first_plug + len(plugs.end))
        first_plug = rows.stop
        with_panels[network.name] = _with_ports(
            cables[network.name], panels, plug_of_end, assigner.panel[rows], assigner.port[rows]
        )
    return with_panels


def _with_ports(cables: Cables, panels: tuple[Panel, ...], plug_of_end: Ints, panel: Ints, port: Ints) -> Cables:
    has_plug = plug_of_end != NO_PLUG
    end_panel = np.full(len(plug_of_end), NO_PANEL)
    end_panel[has_plug] = panel[plug_of_end[has_plug]]
    end_port = np.zeros(len(plug_of_end), np.int64)
    end_port[has_plug] = port[plug_of_end[has_plug]]
    return replace(cables, panels=panels, panel=end_panel.reshape(2, -1).T, panel_port=end_port.reshape(2, -1).T)


@dataclass(frozen=True, eq=False, kw_only=True)
class _PortRequests(ColumnTable):
    """A row for each plug of all networks."""

    rack: Ints
    kind: Ints
    ports: Ints
    joined: Ints
    is_shuffle: Bools
    is_wanted: Bools
    """Whether it is to get a port that it does not have yet."""
    panel: Ints
    """The panel that it has already, or `NO_PANEL`."""
    port: Ints
    lowest_reached: Ints
    highest_reached: Ints
    """Its patch cable reaches a panel between these rack units."""
    order: Ints
    """The columns by which plugs get their ports, the most significant first."""


def _requests(fabric: Fabric, cables: Cables, floor: Floor, plugs: PanelPlugs, kinds: list[PanelKind]) -> _PortRequests:
    """Describe a network's plugs. Both ends of a trunk sort by its upper end, so both panels have one order."""
    link = plugs.end % len(fabric.links)
    rack_unit = np.array([floor.places[name][1] for name in fabric.names])
    height_units = np.array([device.model.rack_units for device in fabric.devices])
    middle_unit = (rack_unit + height_units // 2)[fabric.end_device[plugs.end]]
    reach_by_part = [
        units_reached(part.patch_m / 2) if isinstance(part, PatchCable) and part.trunk else _ANY_UNITS
        for part in cables.cable_parts
    ]
    reach_units = np.array(reach_by_part)[cables.part[link]]
    place_rank = distinct_rows(*np.array([(rack.row, rack.column) for rack in floor.racks]).T)[1]
    upper_port = fabric.links.b_port[link]
    order = (
        place_rank[plugs.far_rack],
        floor.rack_indexes(fabric)[fabric.links.b[link]],
        -rack_unit[fabric.links.b[link]],
        fabric.port_cage[upper_port],
        fabric.port_slot[upper_port],
    )
    return _PortRequests(
        rack=plugs.rack,
        kind=np.array([kinds.index(kind) for kind in plugs.kinds], np.int64)[plugs.kind],
        ports=plugs.ports,
        joined=plugs.joined,
        is_shuffle=plugs.is_shuffle,
        is_wanted=~stays_in_its_rack(plugs),
        panel=np.full(len(link), NO_PANEL),
        port=np.zeros(len(link), np.int64),
        lowest_reached=middle_unit - reach_units + 1,
        highest_reached=middle_unit + reach_units - 1,
        order=np.stack(order, axis=1),
    )


class _PortAssigner:
    """Fills in each plug's panel and first port."""

    def __init__(
        self,
        requests: _PortRequests,
        kinds: Sequence[PanelKind],
        mounter: PanelMounter,
        floor: Floor,
        baseline: Design | None,
    ) -> None:
        self.mounter = mounter
        self.panel = requests.panel.copy()
        self.port = requests.port.copy()
        self._requests = requests
        self._kinds = kinds
        self._floor = floor
        self._free_ports = free_ports(baseline) if baseline else {}

    def serve(self, wanted: Bools, panel_ports: int) -> None:
        """Give these plugs the free ports of standing panels, and then new panels of so many ports."""
        requests = self._requests
        plugs = np.flatnonzero(wanted)
        plugs = plugs[np.lexsort((*requests.order[plugs].T[::-1], requests.kind[plugs]))]
        for rack, rows in enumerate(rows_by(requests.rack[plugs], len(self._floor.racks))):
            left_over = self._use_standing_panels(rack, plugs[rows])
            if len(left_over):
                self._add_panels(rack, left_over, panel_ports)

    def lacks_room(self) -> Bools:
        """Mark the plugs that got a port overhead because their rack is full."""
        factory_racks = {rack.name for rack in self._floor.racks if rack.kind == "factory"}
        is_homeless = [not panel.rack_unit and panel.rack not in factory_racks for panel in self.mounter.panels]
        # The last entry is for `NO_PANEL`.
        return np.asarray(np.array([*is_homeless, False])[self.panel] & self._requests.is_wanted)

    def _use_standing_panels(self, rack: int, plugs: Ints) -> Ints:
        """Give plugs the lowest free ports of the rack's standing panels, and return those that find none."""
        if not self._free_ports:
            return plugs
        left_over = []
        for plug in plugs.tolist():
            kind = self._kinds[self._requests.kind[plug]]
            free = self._free_ports.get((self._floor.racks[rack].name, kind), [])
            width = int(self._requests.ports[plug])
            for start in range(len(free) - width + 1):
                panel, port = free[start]
                if free[start + width - 1] == (panel, port + width - 1):
                    self.panel[plug] = panel
                    self.port[plug] = port
                    del free[start : start + width]
                    break
            else:
                left_over.append(plug)
        return np.array(left_over, np.int64)

    def _add_panels(self, rack: int, plugs: Ints, panel_ports: int) -> None:
        """Fill new panels with these plugs in their order. No panel has two kinds, and no set of cords is parted."""
        requests = self._requests
        ports_so_far = np.append(0, np.cumsum(requests.ports[plugs]))
        kind = requests.kind[plugs]
        plugs_by_panel = []
        start = 0
        while start < len(plugs):
            full = int(np.searchsorted(ports_so_far, ports_so_far[start] + panel_ports, "right")) - 1
            next_kind = int(np.searchsorted(kind, kind[start], "right"))
            stop = max(start + 1, min(full, next_kind))
            self.port[plugs[start:stop]] = ports_so_far[start:stop] - ports_so_far[start] + 1
            plugs_by_panel.append(plugs[start:stop])
            start = stop
        within_reach = range(requests.lowest_reached[plugs].max(), requests.highest_reached[plugs].min() + 1)
        kinds = [self._kinds[requests.kind[members[0]]] for members in plugs_by_panel]
        for panel, members in zip(self.mounter.mount(rack, kinds, within_reach), plugs_by_panel, strict=True):
            self.panel[members] = panel
