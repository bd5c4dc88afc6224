"""The cable work between two designs, as a table with a row for each link that differs."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.diff.cable_work import ACTIONS, MOVE, REMOVE, CableWork
from fabricdesign.diff.link_table import Plant
from fabricdesign.diff.reuse import ABSENT, RECOVERED
from fabricdesign.model import Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.output.csv_text import csv_text
from fabricdesign.report.data import Data

CSV_START = "action,network,tiers,kept_end,"
_SOURCES = np.array(["keep", "recover", "buy", None], object)
_FATES = np.array(["keep", "recover", "left over", None], object)
_Arrays = dict[str, NDArray[Any]]


def _side(plant: Plant, rows: Ints) -> _Arrays:
    columns: _Arrays = {
        "cable": plant.label[rows],
        "cable_part": plant.part[rows],
        "length_m": plant.length_m[rows],
        "speed_gbps": plant.speed_gbps[rows],
    }
    for side, end in enumerate("ab"):
        for name in ("rack", "unit", "device", "cage", "port", "module"):
            columns[f"{end}_{name}"] = getattr(plant, name)[rows, side]
    return columns


def _old_side(work: CableWork, rows: Ints) -> _Arrays:
    modules = _FATES[work.modules.old_state[work.old_cage[rows]]]
    fates = {"cable_fate": _FATES[work.cables.old_state[work.old.cable[rows]]]}
    return _side(work.old, rows) | fates | {"a_module_fate": modules[:, 0], "b_module_fate": modules[:, 1]}


def _new_side(work: CableWork, rows: Ints) -> _Arrays:
    old, cable, columns = work.old, work.new.cable[rows], _side(work.new, rows)
    source, labels = work.cables.source[cable], old.label[distinct_rows(old.cable)[0]]
    columns["cable_source"] = _SOURCES[work.cables.new_state[cable]]
    columns["cable_from"] = np.where(source >= 0, labels[source], "")
    cage_ends = distinct_rows(work.old_cage.ravel())[0]
    for side, end in enumerate("ab"):
        cage, origins = work.new_cage[rows, side], np.full(len(rows), "", object)
        state = work.modules.new_state[cage]
        ends = cage_ends[work.modules.source[cage[state == RECOVERED]]]
        places = zip(old.device.ravel()[ends], old.cage.ravel()[ends].tolist(), strict=True)
        origins[state == RECOVERED] = [f"{device}:cage{number}" for device, number in places]
        columns[f"{end}_module_source"], columns[f"{end}_module_from"] = _SOURCES[state], origins
    return columns


def work_columns(work: CableWork, most_of_each: int | None = None) -> dict[str, list[Any]]:
    """None where a cell does not apply."""
    chosen = np.concatenate([np.flatnonzero(work.action == own)[:most_of_each] for own in range(len(ACTIONS))])
    action, was, now = work.action[chosen], work.old_row[chosen], work.new_row[chosen]
    kept_end = np.where(work.old.end[was, 0] == work.new.end[now, 0], "a", "b").astype(object)
    columns: _Arrays = {
        "action": np.array(ACTIONS, object)[action],
        "network": np.where(now < 0, work.old.network[was], work.new.network[now]),
        "tiers": np.where(now < 0, work.old.tiers[was], work.new.tiers[now]),
        "kept_end": np.where(action == MOVE, kept_end, ""),
    }
    for prefix, rows, side in ("old", was, _old_side), ("new", now, _new_side):
        for name, values in side(work, rows[rows >= 0]).items():
            columns[f"{prefix}_{name}"] = column = np.full(len(rows), None, object)
            column[rows >= 0] = values
    return {name: [None if cell == "" else cell for cell in column.tolist()] for name, column in columns.items()}


def work_rows(work: CableWork, most_of_each: int | None = None) -> list[Data]:
    columns = work_columns(work, most_of_each)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def work_csv(work: CableWork) -> str:
    def texts(cells: list[Any]) -> list[str]:
        spelled = {c: "" if c is None else f"{c:.10g}" if isinstance(c, float) else str(c) for c in set(cells)}
        return list(map(spelled.__getitem__, cells))

    return csv_text({name: texts(cells) for name, cells in work_columns(work).items()})


def _states(state: Ints, items: Ints, words: NDArray[np.object_]) -> dict[str, int]:
    counts = np.bincount(state[np.unique(items)], minlength=ABSENT).tolist()
    return {words[index].replace(" ", "_"): counts[index] for index in range(ABSENT)}


def work_totals(work: CableWork) -> Data:
    """For each action. Cables and modules count once in it, however many of its links share them."""
    totals = {}
    for action, name in enumerate(ACTIONS):
        if action == REMOVE:
            plant, rows, cage, words = work.old, work.old_row[work.action == action], work.old_cage, _FATES
            cables, modules = work.cables.old_state, work.modules.old_state
        else:
            plant, rows, cage, words = work.new, work.new_row[work.action == action], work.new_cage, _SOURCES
            cables, modules = work.cables.new_state, work.modules.new_state
        tiers = Counter(zip(plant.network[rows], plant.tiers[rows], strict=True))
        totals[name] = {
            "links": len(rows),
            "by_tiers": [{"network": network, "tiers": own, "links": count} for (network, own), count in tiers.items()],
            "cables": _states(cables, plant.cable[rows], words),
            "modules": _states(modules, cage[rows], words),
        }
    return totals
