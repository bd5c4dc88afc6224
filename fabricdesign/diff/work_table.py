"""The cable work between two designs as a table with a row for each link that differs, as totals, and as CSV."""

from __future__ import annotations

from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.diff.cable_work import NO_LINK, CableWork
from fabricdesign.diff.numbered_links import NumberedLinks
from fabricdesign.diff.result import ActionTotals, LinksBetweenTiers, ReuseCounts
from fabricdesign.diff.reuse import ABSENT, KEPT, RECOVERED, UNMATCHED
from fabricdesign.diff.work_row import CableAction, CableWorkRow
from fabricdesign.model import Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.link_table import A_END, B_END
from fabricdesign.model.texts import Texts, pick
from fabricdesign.output.csv_text import csv_text
from fabricdesign.output.own_file import FileKind

_WORK_CSV = FileKind(noun="list of cable work", start=b"action,network,tiers,kept_end,")
_END_NAMES = {A_END: "a", B_END: "b"}
# Both are indexed by state: KEPT, RECOVERED, UNMATCHED and ABSENT.
_FATES = ("keep", "recover", "left over", "")
_SOURCES = ("keep", "recover", "buy", "")

_ColumnsByName = dict[str, NDArray[Any]]


def work_rows(work: CableWork, most_of_each_action: int | None = None) -> list[CableWorkRow]:
    """List the links that differ, action by action."""
    columns = _work_columns(work, most_of_each_action)
    # Passing this many fields by keyword would cost a second for a large fabric.
    in_field_order = [columns[field.name] for field in fields(CableWorkRow)]
    return [CableWorkRow(*cells) for cells in zip(*in_field_order, strict=True)]


def write_work_csv(path: Path, work: CableWork) -> None:
    """Write the whole table. It may replace only an earlier one, and so never an intent or a bundle's table."""
    text = csv_text({name: _cell_texts(cells) for name, cells in _work_columns(work).items()})
    _WORK_CSV.write(path, text)


def _cell_texts(cells: list[Any]) -> list[str]:
    """Write a column's cells as text, formatting each distinct value once."""
    text_by_value = {value: _cell_text(value) for value in set(cells)}
    return [text_by_value[value] for value in cells]


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value)


def _work_columns(work: CableWork, most_of_each_action: int | None = None) -> dict[str, list[Any]]:
    """Make a column for each field of `CableWorkRow`, in its order. A cell that does not apply is None."""
    old_rows_by_action = [links.old[:most_of_each_action] for links in work.links_by_action.values()]
    new_rows_by_action = [links.new[:most_of_each_action] for links in work.links_by_action.values()]
    old_rows = np.concatenate(old_rows_by_action)
    new_rows = np.concatenate(new_rows_by_action)
    actions = np.repeat(np.array(list(work.links_by_action), object), [len(rows) for rows in old_rows_by_action])
    has_old = old_rows != NO_LINK
    has_new = new_rows != NO_LINK

    keeps_lower_end = work.old.end_id[old_rows, A_END] == work.new.end_id[new_rows, A_END]
    kept_end = np.where(keeps_lower_end, "a", "b")
    columns: _ColumnsByName = {
        "action": actions,
        "network": np.where(has_new, work.new.table.network_name[new_rows], work.old.table.network_name[old_rows]),
        "tiers": np.where(has_new, work.new.tiers[new_rows], work.old.tiers[old_rows]),
        "kept_end": np.where(actions == CableAction.MOVE, kept_end, ""),
    }
    old_columns = _link_columns(work.old, old_rows[has_old]) | _fate_columns(work, old_rows[has_old])
    new_columns = _link_columns(work.new, new_rows[has_new]) | _source_columns(work, new_rows[has_new])
    for prefix, applies, side_columns in (("old", has_old, old_columns), ("new", has_new, new_columns)):
        for name, values in side_columns.items():
            column = np.full(len(applies), None, object)
            column[applies] = values
            columns[f"{prefix}_{name}"] = column
    return {name: [None if cell == "" else cell for cell in column.tolist()] for name, column in columns.items()}


def _link_columns(links: NumberedLinks, rows: Ints) -> _ColumnsByName:
    """Describe some links of one design."""
    table = links.table
    columns: _ColumnsByName = {
        "cable": table.label[rows],
        "cable_part": links.cable_part[rows],
        "length_m": links.length_m[rows],
        "speed_gbps": table.speed_gbps[rows],
    }
    for end, name in _END_NAMES.items():
        columns[f"{name}_rack"] = links.rack[rows, end]
        columns[f"{name}_unit"] = links.rack_unit[rows, end]
        columns[f"{name}_device"] = table.device_name[rows, end]
        columns[f"{name}_cage"] = table.faceplate_number[rows, end]
        columns[f"{name}_port"] = table.port_name[rows, end]
        columns[f"{name}_module"] = links.transceiver_part[rows, end]
    return columns


def _fate_columns(work: CableWork, old_rows: Ints) -> _ColumnsByName:
    """Say what becomes of the cables and transceivers of some old links."""
    columns: _ColumnsByName = {"cable_fate": pick(_FATES, work.cables.old_state[work.old.cable[old_rows]])}
    for end, name in _END_NAMES.items():
        columns[f"{name}_module_fate"] = pick(_FATES, work.transceivers.old_state[work.old_cage[old_rows, end]])
    return columns


def _source_columns(work: CableWork, new_rows: Ints) -> _ColumnsByName:
    """Say where the cables and transceivers of some new links come from."""
    cables = work.new.cable[new_rows]
    old_cables = work.cables.source[cables]
    first_link_of_old_cable, _ = distinct_rows(work.old.cable)
    old_labels = work.old.table.label[first_link_of_old_cable[old_cables]]
    columns: _ColumnsByName = {
        "cable_source": pick(_SOURCES, work.cables.new_state[cables]),
        "cable_from": np.where(old_cables >= 0, old_labels, ""),
    }
    for end, name in _END_NAMES.items():
        cages = work.new_cage[new_rows, end]
        columns[f"{name}_module_source"] = pick(_SOURCES, work.transceivers.new_state[cages])
        columns[f"{name}_module_from"] = _transceiver_origins(work, cages)
    return columns


def _transceiver_origins(work: CableWork, new_cages: Ints) -> Texts:
    """Name the old cage from which each of these cages gets its transceiver, where that is a recovered one."""
    is_recovered = work.transceivers.new_state[new_cages] == RECOVERED
    first_end_of_old_cage, _ = distinct_rows(work.old_cage.ravel())
    old_ends = first_end_of_old_cage[work.transceivers.source[new_cages[is_recovered]]]
    devices = work.old.table.device_name.ravel()[old_ends]
    numbers = work.old.table.faceplate_number.ravel()[old_ends].tolist()
    origins = np.full(len(new_cages), "", object)
    origins[is_recovered] = [f"{device}:cage{number}" for device, number in zip(devices, numbers, strict=True)]
    return origins


def work_totals(work: CableWork) -> dict[CableAction, ActionTotals]:
    """Count each action's links and parts. A part counts once in an action, however many of its links share it."""
    totals = {}
    for action, rows in work.links_by_action.items():
        if action == CableAction.REMOVE:
            by_tiers = _links_by_tiers(work.old, rows.old)
            cables = _fate_counts(work.cables.old_state, work.old.cable[rows.old])
            transceivers = _fate_counts(work.transceivers.old_state, work.old_cage[rows.old])
        else:
            by_tiers = _links_by_tiers(work.new, rows.new)
            cables = _source_counts(work.cables.new_state, work.new.cable[rows.new])
            transceivers = _source_counts(work.transceivers.new_state, work.new_cage[rows.new])
        totals[action] = ActionTotals(links=len(rows.old), by_tiers=by_tiers, cables=cables, transceivers=transceivers)
    return totals


def _links_by_tiers(links: NumberedLinks, rows: Ints) -> tuple[LinksBetweenTiers, ...]:
    counts = Counter(zip(links.table.network_name[rows], links.tiers[rows], strict=True))
    return tuple(
        LinksBetweenTiers(network=network, tiers=tiers, links=count) for (network, tiers), count in counts.items()
    )


def _fate_counts(old_state: Ints, items: Ints) -> ReuseCounts:
    counts = np.bincount(old_state[np.unique(items)], minlength=ABSENT).tolist()
    return ReuseCounts(keep=counts[KEPT], recover=counts[RECOVERED], left_over=counts[UNMATCHED])


def _source_counts(new_state: Ints, items: Ints) -> ReuseCounts:
    counts = np.bincount(new_state[np.unique(items)], minlength=ABSENT).tolist()
    return ReuseCounts(keep=counts[KEPT], recover=counts[RECOVERED], buy=counts[UNMATCHED])
