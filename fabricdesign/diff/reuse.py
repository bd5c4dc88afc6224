"""Which old cable or module serves as which new one. None serves twice, and none is bought while one is free."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.diff.link_table import joined
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import ordinals

KEPT, RECOVERED, UNMATCHED, ABSENT = range(4)


@dataclass(frozen=True, eq=False)
class Reuse:
    source: Ints
    """For each new item the old one, or -1."""
    new_state: Ints
    old_state: Ints
    """An unmatched new item is bought, and an unmatched old one is left over."""


def reuse(
    old_stock: Ints, new_stock: Ints, in_place: tuple[Ints, Ints], at_hand: tuple[Ints, Ints] | None = None
) -> Reuse:
    """Items of one stock are interchangeable, and -1 is no item. Pairs of old and new items are tried in order."""
    source, used = [-1] * len(new_stock), [False] * len(old_stock)

    def pair(old: Ints, new: Ints) -> tuple[Bools, Bools]:
        alike = (old_stock[old] == new_stock[new]) & (new_stock[new] >= 0)
        for was, now in zip(old[alike].tolist(), new[alike].tolist(), strict=True):
            if source[now] < 0 and not used[was]:
                source[now], used[was] = was, True
        return np.array(used, bool), np.array(source) >= 0

    kept = taken = pair(*in_place)
    if at_hand:
        taken = pair(*at_hand)
    free, wanted = np.flatnonzero(~taken[0]), np.flatnonzero(~taken[1])
    most = len(free) + len(wanted)
    old, new = joined(*(stock * most + ordinals(stock) for stock in (old_stock[free], new_stock[wanted])))
    taken = pair(free[old], wanted[new])
    old_state, new_state = (
        np.select([stock < 0, kept[side], taken[side]], [ABSENT, KEPT, RECOVERED], UNMATCHED)
        for side, stock in enumerate((old_stock, new_stock))
    )
    return Reuse(np.array(source, np.int64), new_state, old_state)
