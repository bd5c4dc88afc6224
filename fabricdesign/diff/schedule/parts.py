"""Hands out bought and recovered parts in the order in which they are to hand, so that none is needed too early."""

from __future__ import annotations

import numpy as np

from fabricdesign.diff.reuse import RECOVERED, UNMATCHED, Reuse
from fabricdesign.diff.schedule.jobs import FIRST_STEP, freed_in
from fabricdesign.model import Ints
from fabricdesign.model.columns import greatest
from fabricdesign.records import dataclass

_BOUGHT = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class PartStock:
    """The cables, or the transceivers, that a change frees and needs. `reuse` has settled how many are bought."""

    reuse: Reuse
    old_item: Ints
    """Each old link's cable, or its two cages."""
    freed: Ints
    """The old items that are taken out."""
    freed_sku: Ints
    wanted: Ints
    """The new items that are not in place already."""
    wanted_sku: Ints
    wanted_by: Ints
    """The plug group that needs each of those."""

    @classmethod
    def of(
        cls, reuse: Reuse, *, old_item: Ints, old_sku: Ints, new_item: Ints, new_sku: Ints, plug_group: Ints
    ) -> PartStock:
        """Gather the stock. Items and SKUs have a row for each link, and so has `plug_group`."""
        freed = np.flatnonzero(np.isin(reuse.old_state, (RECOVERED, UNMATCHED)))
        wanted = np.flatnonzero(np.isin(reuse.new_state, (RECOVERED, UNMATCHED)))
        return cls(
            reuse=reuse,
            old_item=old_item,
            freed=freed,
            freed_sku=greatest(old_item.ravel(), old_sku.ravel(), len(reuse.old_state))[freed],
            wanted=wanted,
            wanted_sku=greatest(new_item.ravel(), new_sku.ravel(), len(reuse.new_state))[wanted],
            wanted_by=freed_in(new_item, plug_group)[wanted],
        )

    def hand_out(self, unplug_step: Ints, turn_by_group: Ints) -> tuple[Ints, Ints]:
        """Give each wanted item its source, and the step in which that is to hand. Early turns get early parts."""
        freed_step = freed_in(self.old_item, unplug_step)
        source = np.full(len(self.wanted), _BOUGHT)
        is_bought = self.reuse.new_state[self.wanted] == UNMATCHED
        for sku in np.unique(self.wanted_sku[~is_bought]):
            takers = np.flatnonzero(self.wanted_sku == sku)
            takers = takers[np.argsort(turn_by_group[self.wanted_by[takers]], kind="stable")]
            after_the_bought = takers[int(is_bought[takers].sum()) :]
            offered = self.freed[self.freed_sku == sku]
            source[after_the_bought] = offered[np.argsort(freed_step[offered], kind="stable")][: len(after_the_bought)]
        return source, np.where(source == _BOUGHT, FIRST_STEP, freed_step[source])

    def reuse_in_time(self, source: Ints, unplug_step: Ints, step_by_group: Ints) -> Reuse:
        """Record the sources. A SKU keeps its first matching, which favors a link's own parts, if that is in time."""
        first_source = self.reuse.source[self.wanted]
        freed_step = freed_in(self.old_item, unplug_step)
        is_late = (first_source != _BOUGHT) & (freed_step[first_source] > step_by_group[self.wanted_by])
        source = np.where(np.isin(self.wanted_sku, self.wanted_sku[is_late]), source, first_source)
        all_sources = self.reuse.source.copy()
        all_sources[self.wanted] = source
        new_state = self.reuse.new_state.copy()
        new_state[self.wanted] = np.where(source == _BOUGHT, UNMATCHED, RECOVERED)
        old_state = self.reuse.old_state.copy()
        old_state[self.freed] = np.where(np.isin(self.freed, source), RECOVERED, UNMATCHED)
        return Reuse(source=all_sources, old_state=old_state, new_state=new_state)
