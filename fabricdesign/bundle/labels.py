"""A label for every end of every cable, one to a line, as a label printer's mail merge takes them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fabricdesign.bundle.cable_runs import Runs
from fabricdesign.model import Floor, take
from fabricdesign.output.csv_text import pick, rows_text

_HEADER = ("label", "end", "here", "there", "part", "length_m", "plug", "network", "pulled_from")


def _places(runs: Runs, racks: list[str], side: int, with_ports: bool = True) -> list[str]:
    ports = runs.port[:, side].tolist() if with_ports else [""] * len(racks)
    columns = (column[:, side].tolist() for column in (runs.unit, runs.device, runs.cage, runs.connector))
    return [
        f"{rack} U{unit} {device}{cage and ' cage '}{cage}{connector and '/'}{connector}{port and ' '}{port}"
        for rack, unit, device, cage, connector, port in zip(racks, *columns, ports, strict=True)
    ]


def _labels(runs: Runs, rack_names: list[str]) -> Iterator[tuple[str, ...]]:
    near_rack, far_rack = pick(rack_names, runs.rack).T.tolist()
    near, far = _places(runs, near_rack, 0), _places(runs, far_rack, 1)
    heads = _places(runs, near_rack, 0, with_ports=False) if runs.leg.any() else []
    (near_plug, far_plug), leg, legs, trunk = runs.plug.T.tolist(), runs.leg.tolist(), runs.legs.tolist(), runs.trunk
    cables = list(zip(*(own.tolist() for own in (runs.label, runs.part, runs.length_m, runs.network)), strict=True))
    for row, stop in pairwise([*np.flatnonzero(runs.opens_cable).tolist(), len(near)]):
        label, part, length_m, network = cables[row]
        source = near_rack[row]
        if leg[row]:
            used = {leg[own]: own for own in range(row, stop)}
            there = "legs in " + " and ".join(dict.fromkeys(far_rack[row:stop]))
            yield label, "head", heads[row], there, part, length_m, near_plug[row], network, source
            for number in range(1, legs[row] + 1):
                here, there = (far[used[number]], near[used[number]]) if number in used else ("unused", heads[row])
                yield label, f"leg {number}", here, there, part, length_m, far_plug[row], network, source
        elif trunk[row]:
            # Each piece names the device that the path leads to, as the panels' positions are the installer's.
            ends = (("1", near, far, near_rack, near_plug), ("2", far, near, far_rack, far_plug))
            for end, own, other, rack, plug in ends:
                panel, rest = f"{rack[row]} panel for {own[row].partition(' ')[2]}", (plug[row], network, source)
                yield label, end, panel, other[row], part, length_m, *rest
                yield f"{label}+P{end}", "device", own[row], other[row], "patch cord", "", *rest
                yield f"{label}+P{end}", "panel", f"{rack[row]} panel", own[row], "patch cord", "", *rest
        else:
            yield label, "1", near[row], far[row], part, length_m, near_plug[row], network, source
            yield label, "2", far[row], near[row], part, length_m, far_plug[row], network, source


def label_files(runs: Runs, floor: Floor) -> Iterator[tuple[int, str]]:
    """For each row of racks, from 1, the labels of all that is pulled from it, in the pull sheets' order.

    A cable is labeled at both ends before it is pulled. One file for all could have more lines than a spreadsheet.
    """
    names, floor_row = [rack.name for rack in floor.racks], np.array([rack.row for rack in floor.racks])
    pulled_from = floor_row[runs.rack[:, 0]]
    for row in np.unique(pulled_from).tolist():
        yield row + 1, rows_text(_HEADER, list(_labels(take(runs, pulled_from == row), names)))
