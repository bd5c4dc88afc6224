"""Tables held as numpy columns: an object for each link would cost seconds in a large fabric."""

from __future__ import annotations

from dataclasses import fields, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fabricdesign.records import dataclass

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
_COUNTERS_PER_ROW = 4
"""Up to this many possible values for each row, counting them beats sorting the rows."""
_WIDEST_RAW_COLUMN = 2**24
_LARGEST_CODE = 2**62
_LARGEST_INTEGER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class ColumnTable:
    """The base of every table of columns. It makes the arrays read-only, since every reader shares them."""

    def __post_init__(self) -> None:
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column.setflags(write=False)


AnyTable = TypeVar("AnyTable", bound=ColumnTable)
Value = TypeVar("Value", bound=np.generic)


def take(table: AnyTable, rows: Ints | Bools) -> AnyTable:
    """Select rows of a table whose arrays all have one entry for each row."""
    values: dict[str, Any] = {field.name: getattr(table, field.name) for field in fields(table)}
    return replace(table, **{name: value[rows] for name, value in values.items() if isinstance(value, np.ndarray)})


def distinct_rows(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """Group rows that are equal in all of these columns, like SQL's GROUP BY.

    Gives the first row of each group, in the sorted order of the values, and the number of each row's group.
    """
    rows = len(columns[0])
    if not rows:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    # Each row's values become the digits of one code, which is below `possible_codes`.
    code = np.zeros(rows, np.int64)
    possible_codes = 1
    for column in columns:
        digits, possible_digits = _as_digits(column)
        if possible_digits == 1:
            continue
        # Closing the gaps is cheap while it can be done by counting, and may keep it so.
        outgrows_counting = 1 < possible_codes <= _COUNTERS_PER_ROW * rows < possible_codes * possible_digits
        if outgrows_counting or possible_codes * possible_digits >= _LARGEST_CODE:
            first_rows, code = _distinct_codes(code, possible_codes)
            possible_codes = len(first_rows)
        if possible_codes > 1:
            code *= possible_digits
        code += digits
        possible_codes *= possible_digits
    if possible_codes == 1:
        return np.zeros(1, np.int64), code
    return _distinct_codes(code, possible_codes)


def distinct_matrix_rows(matrix: NDArray[np.unsignedinteger]) -> tuple[Ints, Ints]:
    """Do what `distinct_rows` does with the columns of a matrix, in one step however many there are."""
    # With the most significant byte first, rows of bytes sort as their numbers do.
    big_endian = np.ascontiguousarray(matrix, matrix.dtype.newbyteorder(">"))
    rows = big_endian.view(f"V{matrix.itemsize * matrix.shape[1]}").ravel().tolist()
    number_by_row = {row: number for number, row in enumerate(sorted(set(rows)))}
    group = np.fromiter(map(number_by_row.__getitem__, rows), np.int64, len(rows))
    return least(group, np.arange(len(rows)), len(number_by_row)), group


def _as_digits(column: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """Turn a column's values into small whole numbers from 0, in the same order, and say how many there may be."""
    if column.dtype.kind == "b":
        return column, 2 if 0 < np.count_nonzero(column) < len(column) else 1
    if column.dtype.kind == "f":
        # These are lengths and the like, of which few are distinct.
        values = distinct_values(column)
        return values.searchsorted(column), len(values)
    # On short columns, `min` and `max` take three times as long.
    lowest = column.item(column.argmin())
    possible_digits = column.item(column.argmax()) - lowest + 1
    if possible_digits <= _WIDEST_RAW_COLUMN:
        return column.astype(np.int64, copy=False) - lowest if lowest else column, possible_digits
    values, digits = np.unique(column, return_inverse=True)
    return digits, len(values)


def _distinct_codes(code: Ints, possible_codes: int) -> tuple[Ints, Ints]:
    """Do what `distinct_rows` does with one column of codes, by whichever way is quickest for them."""
    rows = len(code)
    if (code[:-1] <= code[1:]).all():
        return _runs_of_equal_codes(code)
    if possible_codes <= _COUNTERS_PER_ROW * rows:
        first_row_by_code = least(code, np.arange(rows), possible_codes)
        is_used = first_row_by_code < rows
        if is_used.all():
            return first_row_by_code, code
        return first_row_by_code.compress(is_used), (is_used.cumsum() - 1).take(code)
    # Tables are often in a few runs that are in order, which a stable sort makes use of.
    order = np.argsort(code, kind="stable")
    starts, group_in_order = _runs_of_equal_codes(code.take(order))
    group = np.empty(rows, np.int64)
    group[order] = group_in_order
    return order.take(starts), group


def _runs_of_equal_codes(code: Ints) -> tuple[Ints, Ints]:
    """Give the first row of each run, and the number of each row's run."""
    starts_run = np.ones(len(code), bool)
    np.not_equal(code[1:], code[:-1], out=starts_run[1:])
    run = starts_run.cumsum()
    run -= 1
    return starts_run.nonzero()[0], run


def distinct_values(column: NDArray[Value]) -> NDArray[Value]:
    """List the values that occur, in ascending order. Asked for these alone, `np.unique` first loads `numpy.ma`."""
    ordered = np.sort(column, axis=None)
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered.compress(is_first)


def distinct_indexes(indexes: Ints) -> Ints:
    """List the indexes that occur, in ascending order. Counting them is many times faster than `np.unique`."""
    return np.flatnonzero(np.bincount(indexes))


def repeated(*columns: Ints) -> Bools:
    """Mark the rows that equal another row in all of these columns."""
    group = distinct_rows(*columns)[1]
    return np.bincount(group)[group] > 1


def rows_by(group: Ints, groups: int) -> list[Ints]:
    """List the rows of each group, keeping their order."""
    if groups == 1:
        return [np.arange(len(group))]
    order = _stable_order(group)
    bounds = [0, *np.searchsorted(group[order], np.arange(1, groups)).tolist(), len(group)]
    return [order[start:end] for start, end in pairwise(bounds)][:groups]


def marked(rows: Ints, count: int) -> Bools:
    """Mark these rows among so many."""
    is_marked = np.zeros(count, bool)
    is_marked[rows] = True
    return is_marked


def totals(group: Ints, values: NDArray[Any], groups: int) -> Ints:
    """Sum whole numbers by group."""
    return np.bincount(group, values, groups).astype(np.int64)


def greatest(group: Ints, values: NDArray[Any], groups: int, initial: int = 0) -> NDArray[Any]:
    """Find the greatest value in each group, or `initial` if that is greater."""
    result = np.full(groups, initial, values.dtype)
    np.maximum.at(result, group, values)
    return result


def least(group: Ints, values: Ints, groups: int) -> Ints:
    """Find the least value in each group. An empty group gets the largest integer."""
    result = np.full(groups, _LARGEST_INTEGER, np.int64)
    np.minimum.at(result, group, values)
    return result


def median(values: Floats) -> Floats:
    """Find the median along the first axis. `np.median` first loads `numpy.ma`, and is slow on few values."""
    ordered = np.sort(values, axis=0)
    middle: Floats = (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    return middle


def least_few(values: NDArray[Any], count: int) -> Ints:
    """Find the indexes of so many of the least values, least first and the first among equals, without a full sort."""
    few = np.arange(len(values))
    if len(values) > count:
        few = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return few[np.argsort(values[few], kind="stable")[:count]]


def components(*groupings: Ints) -> Ints:
    """Number the sets of rows that are joined, directly or not, by sharing a group in any of the groupings."""
    # Every row takes the lowest label in any of its groups, until no label changes.
    label = np.arange(len(groupings[0]))
    group_counts = [int(group.max(initial=0)) + 1 for group in groupings]
    while True:
        earlier_label = label
        for group, groups in zip(groupings, group_counts, strict=True):
            label = least(group, label, groups)[group]
        label = label[label]
        if np.array_equal(label, earlier_label):
            return _distinct_codes(label, len(label))[1]


def ranges(start: Ints, count: Ints) -> Ints:
    """Count up from each `start`, and join the ranges: starts 3 and 9 with counts 2 and 1 give 3, 4, 9."""
    first_index = np.cumsum(count) - count
    return np.asarray(np.arange(count.sum()) + np.repeat(start - first_index, count))


def ordinals(group: Ints) -> Ints:
    """Number the rows within each group from 0: groups 7, 5, 7 give 0, 0, 1."""
    order = _stable_order(group)
    sorted_groups = group[order]
    row = np.arange(len(group))
    starts_group = np.ones(len(group), bool)
    starts_group[1:] = sorted_groups[1:] != sorted_groups[:-1]
    ordinal = np.empty(len(group), np.int64)
    ordinal[order] = row - np.maximum.accumulate(row * starts_group)
    return ordinal


def _stable_order(group: Ints) -> Ints:
    """Sort rows by their group. Numpy sorts 16-bit numbers by radix, which is several times as fast."""
    narrow = group.astype(np.int16)
    return np.argsort(narrow if np.array_equal(narrow, group) else group, kind="stable")
