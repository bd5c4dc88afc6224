"""Works out when each new link is plugged in, from when the old ones are unplugged: as early as it can be."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.diff.cable_work import CableWork
from fabricdesign.diff.schedule.jobs import UNTOUCHED, Jobs
from fabricdesign.diff.schedule.parts import PartStock
from fabricdesign.model import LEAF, Ints
from fabricdesign.model.columns import greatest
from fabricdesign.model.link_table import A_END


class Timeline:
    """Since a link waits only for unplugging, and unplugging waits for nothing, any order of the jobs can be done."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        work = jobs.work
        self._groups = int(jobs.plug_group.max(initial=-1)) + 1
        group_by_link = np.zeros(len(work.new), np.int64)
        group_by_link[jobs.plugged] = jobs.plug_group
        self._cables = PartStock.of(
            work.cables,
            old_item=work.old.cable,
            old_sku=work.old.cable_sku_id,
            new_item=work.new.cable,
            new_sku=work.new.cable_sku_id,
            plug_group=group_by_link,
        )
        self._transceivers = PartStock.of(
            work.transceivers,
            old_item=work.old_cage,
            old_sku=work.old.transceiver_sku_id,
            new_item=work.new_cage,
            new_sku=work.new.transceiver_sku_id,
            plug_group=group_by_link,
        )
        # Links from new hosts and leaves carry none of today's traffic, so they get their parts last.
        devices = work.new.table.devices
        is_new_edge = np.array(
            [device.tier <= LEAF and device.name not in jobs.old.floor.places for device in devices], np.int64
        )
        lower_device = work.new.table.device[jobs.plugged, A_END]
        self._can_wait = greatest(jobs.plug_group, is_new_edge[lower_device], self._groups)

    def plug_steps(self, unplug_step: Ints) -> Ints:
        """Give each new link the step in which it is plugged in."""
        step_by_group, _ = self._handed_out(unplug_step)
        steps = np.full(len(self._jobs.work.new), UNTOUCHED)
        steps[self._jobs.plugged] = step_by_group[self._jobs.plug_group]
        return steps

    def work_in_time(self, unplug_step: Ints) -> CableWork:
        """Give the cable work with every recovered part coming from a link that is unplugged in time."""
        step_by_group, (cable_source, transceiver_source) = self._handed_out(unplug_step)
        return replace(
            self._jobs.work,
            cables=self._cables.reuse_in_time(cable_source, unplug_step, step_by_group),
            transceivers=self._transceivers.reuse_in_time(transceiver_source, unplug_step, step_by_group),
        )

    def _handed_out(self, unplug_step: Ints) -> tuple[Ints, list[Ints]]:
        """Give each plug group its step, and the wanted cables and transceivers their sources."""
        step_by_group = self._jobs.earliest_plug_steps(unplug_step)
        turn_by_group = np.argsort(np.lexsort((step_by_group, self._can_wait)))
        sources = []
        for stock in (self._cables, self._transceivers):
            source, to_hand_in = stock.hand_out(unplug_step, turn_by_group)
            step_by_group = np.maximum(step_by_group, greatest(stock.wanted_by, to_hand_in, self._groups))
            sources.append(source)
        return step_by_group, sources
