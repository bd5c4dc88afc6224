"""Which old cable or transceiver serves as which new one. None serves twice, and none is bought while one is free."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.diff.numbered_links import matching_rows
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import ordinals
from fabricdesign.records import dataclass

KEPT = 0
"""The item stays where it is."""
RECOVERED = 1
"""The item is taken out, and serves elsewhere."""
UNMATCHED = 2
"""A new item is bought, or an old one is left over."""
ABSENT = 3
"""There is no item, as in a cage that takes a DAC."""


class IndexPairs(NamedTuple):
    """Things of the old design, each paired with one of the new. The two arrays hold their indexes side by side."""

    old: Ints
    new: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Reuse:
    """What becomes of each old item, and where each new one comes from. A state is one of this module's constants."""

    source: Ints
    """For each new item, the old one that serves as it, or -1."""
    old_state: Ints
    new_state: Ints


def reuse(old_sku: Ints, new_sku: Ints, in_place: IndexPairs, nearby: IndexPairs | None = None) -> Reuse:
    """Match old items with new ones of the same SKU, where the SKU -1 means that there is no item.

    The pairs of `in_place` are tried first, in their order, and are kept. Then come the pairs of `nearby`, and then any
    free item for any that is still wanted.
    """
    matching = _ItemMatching(old_sku, new_sku)
    matching.try_pairs(in_place)
    old_is_kept = matching.old_is_matched()
    new_is_kept = matching.new_is_matched()
    if nearby:
        matching.try_pairs(nearby)
    matching.try_pairs(matching.remaining_pairs())
    return Reuse(
        source=np.array(matching.source, np.int64),
        old_state=_states(old_sku, old_is_kept, matching.old_is_matched()),
        new_state=_states(new_sku, new_is_kept, matching.new_is_matched()),
    )


def _states(sku: Ints, is_kept: Bools, is_matched: Bools) -> Ints:
    return np.select([sku < 0, is_kept, is_matched], [ABSENT, KEPT, RECOVERED], UNMATCHED)


class _ItemMatching:
    """The matches made so far between old and new items."""

    def __init__(self, old_sku: Ints, new_sku: Ints) -> None:
        self.source = [-1] * len(new_sku)
        self._is_used = [False] * len(old_sku)
        self._old_sku = old_sku
        self._new_sku = new_sku

    def old_is_matched(self) -> Bools:
        return np.array(self._is_used, bool)

    def new_is_matched(self) -> Bools:
        return np.array(self.source) >= 0

    def try_pairs(self, pairs: IndexPairs) -> None:
        """Match each pair in turn, if its items have one SKU and neither is matched yet."""
        sku = self._new_sku[pairs.new]
        fits = (self._old_sku[pairs.old] == sku) & (sku >= 0)
        for old, new in zip(pairs.old[fits].tolist(), pairs.new[fits].tolist(), strict=True):
            if self.source[new] < 0 and not self._is_used[old]:
                self.source[new] = old
                self._is_used[old] = True

    def remaining_pairs(self) -> IndexPairs:
        """Pair the first free item of each SKU with the first that is wanted, the second with the second, and so on."""
        free = np.flatnonzero(~self.old_is_matched())
        wanted = np.flatnonzero(~self.new_is_matched())
        free_sku = self._old_sku[free]
        wanted_sku = self._new_sku[wanted]
        # One number holds both an item's SKU and its place among the items of that SKU.
        stride = len(free) + len(wanted)
        free_keys = free_sku * stride + ordinals(free_sku)
        wanted_keys = wanted_sku * stride + ordinals(wanted_sku)
        free_rows, wanted_rows = matching_rows(free_keys, wanted_keys)
        return IndexPairs(old=free[free_rows], new=wanted[wanted_rows])
