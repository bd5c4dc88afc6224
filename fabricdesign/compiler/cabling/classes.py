"""Groups with the same needs are interchangeable, so the solver sees one class of them, with a count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.compiler.cabling.link_groups import Span
from fabricdesign.compiler.cabling.media_options import IMPOSSIBLE, Way
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import distinct_rows, rows_by


@dataclass(frozen=True, eq=False)
class GroupClass:
    groups: Ints
    needs_by_way: dict[int, Counter[int]]
    """For each way that works, how many of each need one group has."""
    media: tuple[str, ...]
    """Of each of its span's ways."""

    def only(self, ways: Iterable[int]) -> GroupClass:
        return replace(self, needs_by_way={way: self.needs_by_way[way] for way in ways})


def workable(span: Span, way: Way) -> Bools:
    """For each group."""
    works = np.ones(span.groups, bool)
    for items in way.items:
        works[items.group[items.need == IMPOSSIBLE]] = False
    return works


def _need_set(span: Span, way: Way) -> tuple[Ints, list[Counter[int] | None]]:
    """A number for each group, equal where the needs are; and the needs behind each number, if they can be met."""
    works = workable(span, way)
    group, need = (np.concatenate([getattr(items, name) for items in way.items]) for name in ("group", "need"))
    group, need = group[works[group]], need[works[group]]
    numbers = np.flatnonzero(np.bincount(need)).tolist()
    counts = [np.bincount(group[need == number], minlength=span.groups) for number in numbers]
    first, kind = distinct_rows(works, *counts)
    return kind, [
        Counter({n: int(count[g]) for n, count in zip(numbers, counts, strict=True) if count[g]}) if works[g] else None
        for g in first
    ]


def classify(span: Span, ways: list[Way]) -> list[GroupClass]:
    need_sets = [_need_set(span, way) for way in ways]
    first, kind = distinct_rows(np.zeros(span.groups, np.int64), *(numbers for numbers, _ in need_sets))
    return [
        GroupClass(
            groups,
            {way: needs for way, (numbers, sets) in enumerate(need_sets) if (needs := sets[numbers[g]])},
            tuple(way.medium for way in ways),
        )
        for g, groups in zip(first, rows_by(kind, len(first)), strict=True)
    ]
