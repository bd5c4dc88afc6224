"""Tables held as numpy columns: an object for each link would cost seconds in a large fabric."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
_TABLE_PER_ROW = 8


@dataclass(frozen=True, eq=False)
class ColumnTable:
    """Its arrays are read-only, since every reader shares them."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(column := getattr(self, field.name), np.ndarray):
                column.flags.writeable = False


T = TypeVar("T", bound=ColumnTable)


def take(table: T, rows: Ints | Bools) -> T:
    """Some rows of a table whose arrays all have one entry for each row."""
    columns: dict[str, Any] = {f.name: getattr(table, f.name) for f in fields(table)}
    return replace(table, **{name: value[rows] for name, value in columns.items() if isinstance(value, np.ndarray)})


def distinct_rows(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """The first row of each distinct combination of values, in sorted order, and each row's combination."""
    rows = len(columns[0])
    kind, kinds = np.zeros(rows, np.int64), 1
    for column in columns if rows else ():
        if column.dtype.kind == "f" or int(column.max()) - int(column.min()) >= 2**24:
            column = np.unique(column, return_inverse=True)[1]
        lowest = int(column.min())
        width = int(column.max()) - lowest + 1
        # Closing the gaps is cheap while it can be done by counting, and may keep it so.
        if kinds <= _TABLE_PER_ROW * rows < kinds * width or kinds * width >= 2**62:
            kind, kinds = _without_gaps(kind, kinds)
        kind *= width
        kind += column
        kind -= lowest
        kinds *= width
    kind, kinds = _without_gaps(kind, kinds)
    return least(kind, np.arange(rows), kinds), kind


def _without_gaps(kind: Ints, kinds: int) -> tuple[Ints, int]:
    """By counting where the values are few, which is several times faster than sorting."""
    if kinds > _TABLE_PER_ROW * len(kind):
        values, number = np.unique(kind, return_inverse=True)
        return number, len(values)
    used = np.zeros(kinds, bool)
    used[kind] = True
    values, number = np.flatnonzero(used), np.empty(kinds, np.int64)
    number[values] = np.arange(len(values))
    return number[kind], len(values)


def repeated(*columns: Ints) -> Bools:
    """The rows that have an equal."""
    kind = distinct_rows(*columns)[1]
    return np.bincount(kind)[kind] > 1


def rows_by(group: Ints, groups: int) -> list[Ints]:
    """The rows of each group, in their own order."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.searchsorted(group[order], np.arange(1, groups)))[:groups]


def totals(group: Ints, values: NDArray[Any], groups: int) -> Ints:
    """The sum of whole numbers in each group."""
    return np.bincount(group, values, groups).astype(np.int64)


def greatest(group: Ints, values: NDArray[Any], groups: int, initial: int = 0) -> NDArray[Any]:
    result = np.full(groups, initial, values.dtype)
    np.maximum.at(result, group, values)
    return result


def least(group: Ints, values: Ints, groups: int) -> Ints:
    result = np.full(groups, np.iinfo(np.int64).max)
    np.minimum.at(result, group, values)
    return result


def components(*groupings: Ints) -> Ints:
    """Number the sets of rows that are joined, directly or not, by sharing a group in any of the groupings."""
    label = np.arange(len(groupings[0]))
    while True:
        before = label
        for group in groupings:
            label = least(group, label, int(group.max(initial=0)) + 1)[group]
        label = label[label]
        if np.array_equal(label, before):
            return np.unique(label, return_inverse=True)[1]


def ranges(start: Ints, count: Ints) -> Ints:
    """`count` numbers from each `start`, in one array."""
    return np.asarray(np.arange(count.sum()) + np.repeat(start - (np.cumsum(count) - count), count))


def ordinals(group: Ints) -> Ints:
    """Each row's place among those of its group, from 0."""
    order = np.argsort(group, kind="stable")
    ordinal = np.empty(len(group), np.int64)
    ordinal[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return ordinal
