"""Pairs the links of two designs, and names the work on each that differs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.diff.link_table import Plant, joined
from fabricdesign.diff.reuse import Reuse, reuse
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import distinct_rows

ACTIONS = ("remove", "move", "reroute", "replace", "replug", "relabel", "add")
REMOVE, MOVE, REROUTE, REPLACE, REPLUG, RELABEL, ADD = range(len(ACTIONS))
_NO_WORK = -1


@dataclass(frozen=True, eq=False)
class CableWork:
    old: Plant
    new: Plant
    action: Ints
    """This and the two rows have an entry for each link that differs, in the order of `ACTIONS`."""
    old_row: Ints
    """-1 where the link is added."""
    new_row: Ints
    untouched_links: int
    cables: Reuse
    """By each plant's `cable`."""
    modules: Reuse
    """By the cage numbers below, which have a row for each of the plant's links and a column for each end."""
    old_cage: Ints
    new_cage: Ints


def _others(plant: Plant, rows: Ints) -> Ints:
    return np.setdiff1d(np.arange(len(plant.end)), rows)


def _paired(old: Plant, new: Plant) -> tuple[Ints, Ints]:
    """Links that share an end. The lower end comes first, since the label is named for it."""
    was, now = joined(old.end[:, 0], new.end[:, 0])
    old_rest, new_rest = _others(old, was), _others(new, now)
    old_upper, new_upper = joined(old.end[old_rest, 1], new.end[new_rest, 1])
    return np.concatenate([was, old_rest[old_upper]]), np.concatenate([now, new_rest[new_upper]])


def _cable_stock(plant: Plant) -> Ints:
    return plant.cable_stock[distinct_rows(plant.cable)[0]]


def _modules(old: Plant, new: Plant, was: Ints, now: Ints) -> tuple[Reuse, Ints, Ints]:
    """A module stays in its cage if it can, and otherwise follows its link."""
    (old_first, old_cage), (new_first, new_cage) = distinct_rows(old.socket.ravel()), distinct_rows(new.socket.ravel())
    old_cage, new_cage = old_cage.reshape(-1, 2), new_cage.reshape(-1, 2)
    modules = reuse(
        old.module_stock.ravel()[old_first],
        new.module_stock.ravel()[new_first],
        in_place=joined(old.socket.ravel()[old_first], new.socket.ravel()[new_first]),
        at_hand=(old_cage[was].ravel(), new_cage[now].ravel()),
    )
    return modules, old_cage, new_cage


def cable_work(old: Plant, new: Plant) -> CableWork:
    was, now = _paired(old, new)

    def differs(*columns: str) -> Bools:
        unequal = np.column_stack([getattr(old, name)[was] != getattr(new, name)[now] for name in columns])
        return np.asarray(unequal.any(axis=1))

    # Where the links of one cable part ways, the cable stays with a link that stays.
    moved = differs("end")
    claims = np.argsort(moved, kind="stable")
    cables = reuse(_cable_stock(old), _cable_stock(new), (old.cable[was[claims]], new.cable[now[claims]]))
    other_parts = (cables.source[new.cable[now]] != old.cable[was]) | differs("module_stock")
    paired = np.select(
        [moved, differs("place"), other_parts, differs("hardware"), differs("port", "label", "cage", "speed_gbps")],
        [MOVE, REROUTE, REPLACE, REPLUG, RELABEL],
        _NO_WORK,
    )
    removed, added = _others(old, was), _others(new, now)
    action = np.concatenate([np.full(len(removed), REMOVE), paired, np.full(len(added), ADD)])
    old_row = np.concatenate([removed, was, np.full(len(added), -1)])
    new_row = np.concatenate([np.full(len(removed), -1), now, added])
    order = np.lexsort((new_row, old_row, action))
    rows = order[action[order] != _NO_WORK]
    untouched = len(order) - len(rows)
    return CableWork(
        old, new, action[rows], old_row[rows], new_row[rows], untouched, cables, *_modules(old, new, was, now)
    )
