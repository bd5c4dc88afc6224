"""What a change touches, in jobs that can't be split between steps, and what each new link must wait for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import field
from functools import cached_property

import numpy as np

from fabricdesign.diff.cable_work import NO_LINK, CableWork
from fabricdesign.diff.devices import device_changes
from fabricdesign.diff.numbered_links import NumberedLinks, matching_rows
from fabricdesign.diff.reuse import KEPT
from fabricdesign.diff.work_row import CableAction
from fabricdesign.model import SERVER, Bools, Design, Ints
from fabricdesign.model.columns import components, distinct_rows, greatest
from fabricdesign.model.link_table import A_END, B_END
from fabricdesign.records import dataclass

FIRST_STEP = 1
UNTOUCHED = 0
"""The step of a link that stays in service throughout."""
UNSCHEDULED = 2**30
"""The step of work that has none yet, or that waits for such work."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Jobs:
    """The links to unplug and to plug in. Links that share a cable, a cage or a device that goes down are one job."""

    old: Design
    new: Design
    work: CableWork
    changed_devices: frozenset[str]
    """The devices of both designs that go down: to be moved, replaced, reinstalled or renumbered."""
    unplugged: Ints
    """The old rows that are unplugged."""
    plugged: Ints
    """The new rows that are plugged in."""
    job: Ints
    """The job of each row in `unplugged`."""
    plug_group: Ints
    """For each row in `plugged`, a number that is equal for links that share a cable or a cage."""
    old_socket: Ints
    """For each end of each old link, a number for what must be empty before it is used again: its cage, or its port."""
    new_socket: Ints
    """The same for the new links, in the same numbering."""
    shared_links: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """The links, as indexes into `unplugged`, that go with another job than their own if that one comes first."""
    sharing_jobs: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """That other job, for each of `shared_links`."""

    @property
    def count(self) -> int:
        return int(self.job.max(initial=-1)) + 1

    def unplug_steps(self, step_by_job: Ints) -> Ints:
        """Give each old link the step in which it is unplugged."""
        steps = np.full(len(self.work.old), UNTOUCHED)
        steps[self.unplugged] = step_by_job[self.job]
        np.minimum.at(steps, self.unplugged[self.shared_links], step_by_job[self.sharing_jobs])
        return steps

    def take_out_steps(self, unplug_step: Ints) -> dict[str, int]:
        """Give each device that goes or goes down the step in which its last link is unplugged."""
        table = self.work.old.table
        last_step = greatest(table.device.ravel(), np.repeat(unplug_step, 2), len(table.devices), FIRST_STEP).tolist()
        return {
            device.name: step
            for device, step in zip(table.devices, last_step, strict=True)
            if device.name in self.changed_devices or device.name not in self.new.floor.places
        }

    def put_in_steps(self, take_out_step: dict[str, int]) -> dict[str, int]:
        """Give each device that comes, or comes back, the first step in which it and its rack units are free."""
        return {
            name: max([FIRST_STEP, *(take_out_step[other] for other in in_the_way)])
            for name, in_the_way in self._devices_in_the_way.items()
        }

    def earliest_plug_steps(self, unplug_step: Ints) -> Ints:
        """Give each plug group the first step in which its cages, devices and kept cable are free."""
        work = self.work
        sockets = int(max(self.old_socket.max(), self.new_socket.max())) + 1
        socket_free = greatest(self.old_socket.ravel(), np.repeat(unplug_step, 2), sockets, UNTOUCHED)
        put_in_step = self.put_in_steps(self.take_out_steps(unplug_step))
        device_ready = np.array([put_in_step.get(device.name, FIRST_STEP) for device in work.new.table.devices])
        cables = work.new.cable[self.plugged]
        kept_cable_free = freed_in(work.old.cable, unplug_step)[work.cables.source[cables]]
        waits = [
            socket_free[self.new_socket[self.plugged]].max(axis=1),
            device_ready[work.new.table.device[self.plugged]].max(axis=1),
            np.where(work.cables.new_state[cables] == KEPT, kept_cable_free, UNTOUCHED),
        ]
        return greatest(self.plug_group, np.max(waits, axis=0), int(self.plug_group.max(initial=-1)) + 1)

    @cached_property
    def _devices_in_the_way(self) -> dict[str, set[str]]:
        """List, for each device that is put in, those that must be taken out first: itself, and any in its place."""
        leaving_by_unit = defaultdict(set)
        for device in self.work.old.table.devices:
            if device.name in self.changed_devices or device.name not in self.new.floor.places:
                for unit in _rack_units(self.old, device.name, device.model.rack_units):
                    leaving_by_unit[unit].add(device.name)
        in_the_way = {}
        for device in self.work.new.table.devices:
            if device.name in self.changed_devices or device.name not in self.old.floor.places:
                in_the_way[device.name] = {device.name} & self.changed_devices
                for unit in _rack_units(self.new, device.name, device.model.rack_units):
                    in_the_way[device.name] |= leaving_by_unit.get(unit, set())
        return in_the_way


def freed_in(item: Ints, unplug_step: Ints) -> Ints:
    """Give each cable or cage the step in which the last of its links is unplugged. `item` has a row for each link."""
    by_link = item.reshape(len(unplug_step), -1)
    return greatest(by_link.ravel(), np.repeat(unplug_step, by_link.shape[1]), int(item.max()) + 1)


def jobs_of(old: Design, new: Design, work: CableWork) -> Jobs:
    """Find all that must be unplugged and plugged in to get from the old design to the new one."""
    changed = {change.name for change in device_changes(old, new) if change.old and change.new}
    changed |= renumbered_devices(old, new)
    old_is_changed = _ends_at(work.old, changed)
    stays_old, stays_new = _links_that_stay(work, old_is_changed[:, A_END] | old_is_changed[:, B_END])
    unplugged = np.setdiff1d(np.arange(len(work.old)), stays_old)
    plugged = np.setdiff1d(np.arange(len(work.new)), stays_new)
    gone_hosts = {
        device.name
        for device in work.old.table.devices
        if device.tier == SERVER and device.name not in new.floor.places
    }
    goes_down = old_is_changed | _ends_at(work.old, gone_hosts)
    old_socket, new_socket = numbered_together(work.old.cage_id, work.new.cage_id)
    return Jobs(
        old=old,
        new=new,
        work=work,
        changed_devices=frozenset(changed),
        unplugged=unplugged,
        plugged=plugged,
        job=_joined(work.old, work.old_cage, unplugged, goes_down),
        plug_group=_joined(work.new, work.new_cage, plugged, np.zeros(work.new_cage.shape, bool)),
        old_socket=old_socket,
        new_socket=new_socket,
    )


def numbered_together(old_ids: Ints, new_ids: Ints) -> tuple[Ints, Ints]:
    """Renumber the ids of old and new link ends from 0, so that equal ids stay equal."""
    numbers = distinct_rows(np.concatenate([old_ids, new_ids]).ravel())[1].reshape(-1, 2)
    return numbers[: len(old_ids)], numbers[len(old_ids) :]


def _rack_units(design: Design, device: str, height: int) -> Iterator[tuple[int, int, int]]:
    """List the units that a device takes, by their rack's row and column, which stay when a rack is renamed."""
    rack = design.floor.rack_of(device)
    lowest_unit = design.floor.places[device][1]
    return ((rack.row, rack.column, unit) for unit in range(lowest_unit, lowest_unit + height))


def renumbered_devices(old: Design, new: Design) -> set[str]:
    """Name the devices whose ASN or loopback changes, which resets all their sessions."""
    renumbered = set()
    for name, network in old.networks.items():
        after = new.networks.get(name)
        if not (network.routing and after and after.routing):
            continue
        numbers_after = _router_numbers(after.fabric.names, after.routing.routers.asn, after.routing.routers.loopback)
        routers = network.routing.routers
        for device, numbers in _router_numbers(network.fabric.names, routers.asn, routers.loopback).items():
            if numbers_after.get(device, numbers) != numbers:
                renumbered.add(device)
    return renumbered


def _router_numbers(names: list[str], asn: Ints, loopback: Ints) -> dict[str, tuple[int, int]]:
    return dict(zip(names, zip(asn.tolist(), loopback.tolist(), strict=True), strict=True))


def _ends_at(links: NumberedLinks, names: set[str]) -> Bools:
    """Mark the link ends that are on these devices."""
    is_named: Bools = np.array([device.name in names for device in links.table.devices], bool)[links.table.device]
    return is_named


def _links_that_stay(work: CableWork, at_changed_device: Bools) -> tuple[Ints, Ints]:
    """Pair the old and new rows of the links that carry traffic throughout. At most their labels change."""
    old = work.old
    new = work.new
    old_rows, new_rows = matching_rows(old.end_id[:, A_END], new.end_id[:, A_END])
    has_cable_work = np.zeros(len(old), bool)
    for action, rows in work.links_by_action.items():
        if action != CableAction.RELABEL:
            has_cable_work[rows.old[rows.old != NO_LINK]] = True
    stays = (
        ~has_cable_work[old_rows]
        & ~at_changed_device[old_rows]
        & (old.end_id[old_rows, B_END] == new.end_id[new_rows, B_END])
        & (old.table.speed_gbps[old_rows] == new.table.speed_gbps[new_rows])
        & (old.table.port_name[old_rows] == new.table.port_name[new_rows]).all(axis=1)
        & (old.table.ip[old_rows] == new.table.ip[new_rows]).all(axis=1)
    )
    return old_rows[stays], new_rows[stays]


def _joined(links: NumberedLinks, cage: Ints, rows: Ints, device_joins: Bools) -> Ints:
    """Number the sets of these links that share a cable, a cage, or a device at an end that `device_joins` marks."""
    if not len(rows):
        return rows
    ends = np.arange(2 * len(rows))
    device_or_end = np.where(device_joins[rows].ravel(), -1 - links.table.device[rows].ravel(), ends)
    by_end = components(np.repeat(links.cable[rows], 2), cage[rows].ravel(), distinct_rows(device_or_end)[1])
    return by_end[::2]
