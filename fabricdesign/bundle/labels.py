"""A label for every end of every cable, one to a line, as a label printer's mail merge takes them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from fabricdesign.bundle.cable_runs import FAR, NEAR, Runs
from fabricdesign.model import Floor, Ints
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.model.panels import OVERHEAD
from fabricdesign.model.texts import Texts, pick
from fabricdesign.output.csv_pieces import CodedColumns, coded_csv_text

_HEADER = ("label", "end", "here", "there", "part", "length_m", "plug", "network", "pulled_from", "part_number")
_Label = tuple[str, ...]
"""The cells under `_HEADER`."""


def label_files(runs: Runs, floor: Floor) -> Iterator[tuple[int, str]]:
    """Give each row of racks, from 1, the labels of all that is pulled from it, in the pull sheets' order.

    A cable is labeled at both ends before it is pulled. One file for all could have more lines than a spreadsheet.
    """
    rack_names = [rack.name for rack in floor.racks]
    row_by_rack = np.array([rack.row for rack in floor.racks])
    pulled_from_row = row_by_rack[runs.rack[:, NEAR]]
    for row, from_row in enumerate(rows_by(pulled_from_row, int(row_by_rack.max()) + 1)):
        if len(from_row):
            labels = _CableLabels(runs.at(from_row), rack_names)
            yield row + 1, coded_csv_text(labels.columns())


def _spelled(spell: Callable[..., str], *columns: CodedTexts) -> Texts:
    """Make a text of each row of these columns, calling `spell` once for all rows that are alike."""
    samples, sample_of_row = distinct_rows(*(column.index for column in columns))
    return pick(list(map(spell, *(column[samples].tolist() for column in columns))), sample_of_row)


def _device_text(rack: str, rack_unit: str, device: str) -> str:
    return f"{rack} U{rack_unit} {device}"


def _plug_text(cage: str, connector: str, ports: str = "") -> str:
    """Word what follows a device's name: the cage and its connector, and any ports behind the plug."""
    text = ""
    if cage:
        text += f" cage {cage}"
    if connector:
        text += f"/{connector}"
    if ports:
        text += f" {ports}"
    return text


class _RunEnds:
    """The texts of one end of every run."""

    def __init__(self, runs: Runs, rack_names: list[str], end: int) -> None:
        racks = CodedTexts.picked(rack_names, runs.rack[:, end])
        self.rack = racks.texts()
        self.plug = runs.plug[:, end].texts()
        self._device = _spelled(_device_text, racks, CodedTexts.numerals(runs.rack_unit[:, end]), runs.device[:, end])
        self._cage = _spelled(_plug_text, runs.cage[:, end], runs.connector[:, end])
        with_ports = _spelled(_plug_text, runs.cage[:, end], runs.connector[:, end], runs.port[:, end])
        self.place: Texts = self._device + with_ports
        """Where the plug goes and the ports behind it, as in `R01-02 U40 leaf001 cage 3/1 Ethernet3/1`."""
        self.place_via_panel = self.place.copy()
        """The same, followed by the panel's port that its patch cable leads to, where there is one."""
        self.panel_port = [""] * len(self.rack)
        """The patch panel's port, as in `R01-02 U48 R01-02-panel01 port 7`, where there is one."""
        with_panel = np.flatnonzero(runs.panel[:, end].is_filled())
        panel_columns = (runs.panel_rack, runs.panel_unit, runs.panel, runs.panel_port)
        panel_rows = zip(with_panel.tolist(), *(each[with_panel, end].tolist() for each in panel_columns), strict=True)
        for run, rack, rack_unit, panel, port in panel_rows:
            unit_text = rack_unit if rack_unit == OVERHEAD else f"U{rack_unit}"
            self.panel_port[run] = f"{rack} {unit_text} {panel} port {port}"
            self.place_via_panel[run] += f" via {self.panel_port[run]}"

    def cage(self, run: int) -> str:
        """Name where the plug goes, without its ports."""
        return f"{self._device[run]}{self._cage[run]}"

    def panel_place(self, run: int) -> str:
        """Name the patch panel's port, or where none is on record, the device that the path leads to."""
        if self.panel_port[run]:
            return self.panel_port[run]
        rack = self.rack[run]
        return f"{rack} panel for {self.place[run].removeprefix(f'{rack} ')}"


class _CableLabels:
    """The labels of some runs, cable by cable."""

    def __init__(self, runs: Runs, rack_names: list[str]) -> None:
        self._runs = runs
        self._near = _RunEnds(runs, rack_names, NEAR)
        self._far = _RunEnds(runs, rack_names, FAR)
        self._label = runs.label.texts()
        self._part = runs.part.texts()
        self._part_number = runs.part_number.texts()
        self._patch_number = runs.patch_number.texts()
        self._length_m = runs.length_m.texts()
        self._network = runs.network.texts()
        self._leg: list[int] = runs.leg.tolist()
        self._pulled_from = CodedTexts.picked(rack_names, runs.rack[:, NEAR])

    def columns(self) -> CodedColumns:
        """Label the plain cables, which most are, column by column, and the others one by one."""
        runs = self._runs
        first_runs = np.flatnonzero(runs.starts_cable)
        stop_runs = np.append(first_runs[1:], len(runs.cable))
        is_plain = (runs.leg[first_runs] == 0) & ~runs.is_trunk[first_runs]
        plain_runs = first_runs[is_plain]
        columns = self._plain_labels(plain_runs)

        other_labels: list[_Label] = []
        run_of_other_label: list[int] = []
        for run, stop_run in zip(first_runs[~is_plain].tolist(), stop_runs[~is_plain].tolist(), strict=True):
            labels = list(self._labels_one_by_one(range(run, stop_run)))
            other_labels += labels
            run_of_other_label += [run] * len(labels)
        if other_labels:
            order = np.argsort(np.concatenate([plain_runs.repeat(2), run_of_other_label]), kind="stable")
            others = [CodedTexts.of(column) for column in np.array(other_labels, object).T]
            columns = [CodedTexts.concatenated(both)[order] for both in zip(columns, others, strict=True)]
        return dict(zip(_HEADER, columns, strict=True))

    def _plain_labels(self, plain_runs: Ints) -> list[CodedTexts]:
        """Label both ends of these runs, with a column for each heading."""
        runs = self._runs
        run = plain_runs.repeat(2)
        here = np.tile([NEAR, FAR], len(plain_runs))
        there = np.tile([FAR, NEAR], len(plain_runs))
        places = np.concatenate([self._near.place_via_panel, self._far.place_via_panel])
        return [
            CodedTexts(self._label, run),
            CodedTexts.picked(["1", "2"], here),
            CodedTexts(places, here * len(runs.cable) + run),
            CodedTexts(places, there * len(runs.cable) + run),
            runs.part[run],
            runs.length_m[run],
            runs.plug[run, here],
            runs.network[run],
            self._pulled_from[run],
            runs.part_number[run],
        ]

    def _labels_one_by_one(self, cable_runs: range) -> Iterator[_Label]:
        run = cable_runs[0]
        if self._leg[run]:
            yield from self._breakout_labels(cable_runs)
        else:
            yield from self._trunk_labels(run, "1", here=self._near, there=self._far)
            yield from self._trunk_labels(run, "2", here=self._far, there=self._near)

    def _cable_label(self, run: int, end: str, here: str, there: str, plug: str) -> _Label:
        pulled_from = self._near.rack[run]
        return (
            self._label[run],
            end,
            here,
            there,
            self._part[run],
            self._length_m[run],
            plug,
            self._network[run],
            pulled_from,
            self._part_number[run],
        )

    def _breakout_labels(self, leg_runs: range) -> Iterator[_Label]:
        """Label a breakout's head and all of its legs, those that stay unplugged too."""
        first_run = leg_runs[0]
        head_place = self._near.cage(first_run)
        leg_racks = " and ".join(dict.fromkeys(self._far.rack[run] for run in leg_runs))
        yield self._cable_label(first_run, "head", head_place, f"legs in {leg_racks}", self._near.plug[first_run])
        run_by_leg = {self._leg[run]: run for run in leg_runs}
        for leg in range(1, self._runs.legs[first_run] + 1):
            if leg in run_by_leg:
                here = self._far.place[run_by_leg[leg]]
                there = self._near.place[run_by_leg[leg]]
            else:
                here = "unused"
                there = head_place
            yield self._cable_label(first_run, f"leg {leg}", here, there, self._far.plug[first_run])

    def _trunk_labels(self, run: int, end: str, here: _RunEnds, there: _RunEnds) -> Iterator[_Label]:
        """Label one end of a trunk, and both ends of the patch cable from its panel to the device."""
        yield self._cable_label(run, end, here.panel_place(run), there.place_via_panel[run], here.plug[run])
        patch_label = f"{self._label[run]}+P{end}"
        pulled_from = self._near.rack[run]
        patch_cells = ("patch cord", "", here.plug[run], self._network[run], pulled_from, self._patch_number[run])
        yield patch_label, "device", here.place_via_panel[run], there.place[run], *patch_cells
        yield patch_label, "panel", here.panel_port[run] or f"{here.rack[run]} panel", here.place[run], *patch_cells
