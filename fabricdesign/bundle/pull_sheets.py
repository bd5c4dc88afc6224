"""A sheet for each rack: the cables to pull from it, those that stay in it, and those that arrive."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.bundle.cable_runs import Runs
from fabricdesign.model import Floor
from fabricdesign.model.columns import greatest, rows_by
from fabricdesign.output.csv_text import csv_text, numerals, pick


def pull_sheets(runs: Runs, floor: Floor) -> Iterator[tuple[str, str]]:
    """Each rack's name and sheet. A cable is `pull` or `patch` on exactly one row of one sheet."""
    names, (near, far) = [rack.name for rack in floor.racks], runs.rack.T
    leaves = greatest(runs.cable, (near != far).astype(np.int64), int(runs.cable.max()) + 1)[runs.cable]
    action = pick(["patch", "pull", "leg"], np.where(runs.opens_cable, leaves, 2))
    arriving = np.flatnonzero(near != far)
    arriving = arriving[np.lexsort((runs.order[arriving, 1], -runs.unit[arriving, 1], near[arriving]))]
    leg = np.where(runs.leg > 0, numerals(runs.leg), "")
    cable = {"label": runs.label, "leg": leg, "network": runs.network, "part": runs.part, "length_m": runs.length_m}
    end = {"unit": numerals(runs.unit), "device": runs.device, "cage": runs.cage, "connector": runs.connector}
    end |= {"port": runs.port, "module": runs.module, "plug": runs.plug}
    far_end = {"rack": pick(names, runs.rack)} | end
    for name, own, others in zip(names, rows_by(near, len(names)), rows_by(far[arriving], len(names)), strict=True):
        rows = np.concatenate([own, arriving[others]])
        side = np.repeat([0, 1], [len(own), len(others)])
        if len(rows):
            columns = {"rack": [name] * len(rows), "action": action[own].tolist() + ["connect"] * len(others)}
            columns |= {key: column[rows].tolist() for key, column in cable.items()}
            columns |= {key: column[rows, side].tolist() for key, column in end.items()}
            columns |= {f"far_{key}": column[rows, 1 - side].tolist() for key, column in far_end.items()}
            yield name, csv_text(columns | {"note": runs.note[rows].tolist()})
