"""A sheet for each rack: the cables to pull from it, those that stay in it, and those that arrive."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice

import numpy as np

from fabricdesign.bundle.cable_runs import FAR, NEAR, Runs
from fabricdesign.model import Floor, Ints
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import greatest, rows_by
from fabricdesign.model.texts import piece_list
from fabricdesign.output.csv_pieces import CodedColumns, csv_pieces

_RACKS_AT_ONCE = 32
"""Enough to spread the cost of each numpy call."""


class _Side(Enum):
    """What some neighboring columns of a sheet describe."""

    CABLE = auto()
    THIS_END = auto()
    OTHER_END = auto()


def pull_sheets(runs: Runs, floor: Floor) -> Iterator[tuple[str, str]]:
    """Give each rack's name and sheet. A cable is `pull` or `patch` on exactly one row of one sheet."""
    rack_names = [rack.name for rack in floor.racks]
    sections = _sections(runs, rack_names)
    header = ",".join(heading for _, columns in sections for heading in columns) + "\n"
    pieces = []
    for number, (side, columns) in enumerate(sections, 1):
        ending = "\n" if number == len(sections) else ","
        pieces += [(side, piece) for piece in csv_pieces(columns.values(), ending)]

    # Each row of a sheet is an end of a run, by its place in a flattened array of both ends.
    starting_by_rack = rows_by(runs.rack[:, NEAR], len(rack_names))
    arriving_by_rack = _arriving_runs(runs, len(rack_names))
    sheets = [
        (rack_name, np.concatenate([2 * starting + NEAR, 2 * arriving + FAR]))
        for rack_name, starting, arriving in zip(rack_names, starting_by_rack, arriving_by_rack, strict=True)
        if len(starting) or len(arriving)
    ]
    for first_sheet in range(0, len(sheets), _RACKS_AT_ONCE):
        batch = sheets[first_sheet : first_sheet + _RACKS_AT_ONCE]
        ends = np.concatenate([rack_ends for _, rack_ends in batch])
        places = {_Side.CABLE: ends // 2, _Side.THIS_END: ends, _Side.OTHER_END: ends ^ 1}
        texts = iter(piece_list([piece.values.take(piece.index.take(places[side])) for side, piece in pieces]))
        for rack_name, rack_ends in batch:
            yield rack_name, "".join([header, *islice(texts, len(rack_ends) * len(pieces))])


def _sections(runs: Runs, rack_names: list[str]) -> list[tuple[_Side, CodedColumns]]:
    """List a sheet's columns from left to right. Those of an end have a column each for `NEAR` and `FAR`."""
    rack = CodedTexts.picked(rack_names, runs.rack)
    cable_columns = {
        "label": runs.label,
        "leg": CodedTexts.numerals(runs.leg).only_where(runs.leg > 0),
        "network": runs.network,
        "part": runs.part,
        "length_m": runs.length_m,
    }
    end_columns = {
        "unit": CodedTexts.numerals(runs.rack_unit),
        "device": runs.device,
        "cage": runs.cage,
        "connector": runs.connector,
        "port": runs.port,
        "module": runs.transceiver,
        "plug": runs.plug,
    }
    sections: list[tuple[_Side, CodedColumns]] = [
        (_Side.THIS_END, {"rack": rack, "action": _actions(runs)}),
        (_Side.CABLE, cable_columns),
        (_Side.THIS_END, end_columns),
        (_Side.OTHER_END, _named_far({"rack": rack, **end_columns})),
        (_Side.CABLE, {"note": runs.note}),
    ]
    if runs.panel.is_filled().any():
        panel_columns = {"panel": runs.panel, "panel_unit": runs.panel_unit, "panel_port": runs.panel_port}
        sections += [(_Side.THIS_END, panel_columns), (_Side.OTHER_END, _named_far(panel_columns))]
    return [
        *sections,
        (_Side.CABLE, {"part_number": runs.part_number}),
        (_Side.THIS_END, {"module_number": runs.transceiver_number}),
        (_Side.OTHER_END, {"far_module_number": runs.transceiver_number}),
    ]


def _named_far(columns: CodedColumns) -> CodedColumns:
    return {f"far_{heading}": column for heading, column in columns.items()}


def _actions(runs: Runs) -> CodedTexts:
    """Say what to do with each end of each run.

    At the near end, `patch` it within the rack, `pull` it to another, or plug in a further `leg`. The far end is left
    to `connect`.
    """
    words = ["patch", "pull", "leg", "connect"]
    run_leaves_rack = runs.rack[:, NEAR] != runs.rack[:, FAR]
    cable_leaves_rack = greatest(runs.cable, run_leaves_rack.astype(np.int64), int(runs.cable.max()) + 1)
    action = np.full(runs.rack.shape, words.index("connect"))
    action[:, NEAR] = np.where(cable_leaves_rack[runs.cable], words.index("pull"), words.index("patch"))
    action[~runs.starts_cable, NEAR] = words.index("leg")
    return CodedTexts.picked(words, action)


def _arriving_runs(runs: Runs, racks: int) -> list[Ints]:
    """List for each rack the runs that come from other racks: by that rack, and then from the top unit down."""
    arriving = np.flatnonzero(runs.rack[:, NEAR] != runs.rack[:, FAR])
    sort_keys = (runs.rack[arriving, NEAR], -runs.rack_unit[arriving, FAR], runs.faceplate_order[arriving, FAR])
    arriving = arriving[np.lexsort(sort_keys[::-1])]
    return [arriving[rows] for rows in rows_by(runs.rack[arriving, FAR], racks)]
