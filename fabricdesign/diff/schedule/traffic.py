"""What a network can carry in the middle of a change, between the hosts that are in service before and after."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from fabricdesign.analysis import bisection, path_counts
from fabricdesign.diff.cable_work import CableWork
from fabricdesign.diff.numbered_links import NumberedLinks, matching_rows
from fabricdesign.diff.schedule.jobs import UNTOUCHED
from fabricdesign.enums import NetworkName
from fabricdesign.model import LEAF, SERVER, Bools, Fabric, Ints, Links, Network, take
from fabricdesign.model.link_table import A_END

_NO_ENDPOINT = -1


class NetworkInTransition:
    """One network with its old and its new links side by side, of which a step has some in service."""

    def __init__(self, old: Network, new: Network | None, work: CableWork) -> None:
        self.name = old.name
        self._old_rows = _rows_of(work.old, old.name)
        self._new_rows = np.zeros(0, np.int64)
        both = old.fabric
        if new and _can_coexist(old.fabric, new.fabric):
            self._new_rows = _rows_of(work.new, old.name)
            both = _side_by_side(old.fabric, new.fabric, self._old_endpoints(old.fabric, work))
        is_host = both.tier == SERVER
        stays = np.array([new is not None and name in new.fabric and name in old.fabric for name in both.names])
        serves = (both.link_tier == SERVER) & stays[both.links.a] & (both.links.endpoint != _NO_ENDPOINT)
        # A leaf with none of these hosts is on no path between them.
        kept_devices = np.where(is_host, stays, both.tier != LEAF)
        kept_devices[both.links.b[serves]] = True
        self._is_relevant = np.where(both.link_tier == SERVER, serves, kept_devices[both.links.a])
        self._fabric = replace(both, links=take(both.links, self._is_relevant)).only(kept_devices)

    @cached_property
    def intact_gbps(self) -> int:
        """The proven bisection before any work."""
        is_old = np.arange(len(self._is_relevant)) < len(self._old_rows)
        return self._lower_gbps(is_old, drained=())

    def lower_gbps(self, step: int, unplug_step: Ints, plug_step: Ints, drained: Collection[str]) -> int:
        """Prove a bisection while a step lasts: without what it unplugs or drains, and before what it plugs in."""
        unplugged_in = unplug_step[self._old_rows]
        plugged_in = plug_step[self._new_rows]
        old_in_service = (unplugged_in == UNTOUCHED) | (unplugged_in > step)
        new_in_service = (plugged_in != UNTOUCHED) & (plugged_in < step)
        return self._lower_gbps(np.concatenate([old_in_service, new_in_service]), drained)

    def _lower_gbps(self, in_service: Bools, drained: Collection[str]) -> int:
        fabric = self._fabric
        if not len(fabric.endpoints.server):
            return 0
        switches = [name for name in drained if name in fabric and fabric.tier[fabric.index(name)] != SERVER]
        carries = in_service[self._is_relevant] & fabric.links_kept(devices=switches)
        if not carries.any():
            return 0
        in_step = replace(fabric, links=take(fabric.links, carries))
        # A max-flow may take paths that turn back up, which routing never does.
        if path_counts(in_step).unreachable_pairs:
            return 0
        return bisection(in_step).lower_gbps

    def _old_endpoints(self, old: Fabric, work: CableWork) -> Ints:
        """Give each new link the endpoint that its host's port had in the old fabric, if it had one."""
        old_lower_ends = work.old.end_id[self._old_rows, A_END]
        old_links, new_links = matching_rows(old_lower_ends, work.new.end_id[self._new_rows, A_END])
        endpoint = np.full(len(self._new_rows), _NO_ENDPOINT)
        endpoint[new_links] = old.links.endpoint[old_links]
        return endpoint


def _rows_of(links: NumberedLinks, network: NetworkName) -> Ints:
    return np.flatnonzero(links.table.network_name == network)


def _can_coexist(old: Fabric, new: Fabric) -> bool:
    """Tell whether new links can carry traffic beside old ones: the same protocol, and the same planes."""
    if old.protocol != new.protocol or old.total_planes != new.total_planes:
        return False
    standing = ((device, old.devices[old.index(device.name)]) for device in new.switches if device.name in old)
    return all((now.tier, now.plane) == (before.tier, before.plane) for now, before in standing)


def _side_by_side(old: Fabric, new: Fabric, new_endpoints: Ints) -> Fabric:
    """Add the new devices and all new links to the old fabric. Ports mean nothing in it, as two links may share one."""
    added = [device for device in new.devices if device.name not in old]
    added_index = {device.name: len(old.devices) + number for number, device in enumerate(added)}
    index = np.array([old.index(name) if name in old else added_index[name] for name in new.names])
    any_port = np.zeros(len(old.links) + len(new.links), np.int64)
    links = Links(
        a=np.concatenate([old.links.a, index[new.links.a]]),
        a_port=any_port,
        b=np.concatenate([old.links.b, index[new.links.b]]),
        b_port=any_port,
        speed_gbps=np.concatenate([old.links.speed_gbps, new.links.speed_gbps]),
        endpoint=np.concatenate([old.links.endpoint, new_endpoints]),
    )
    return replace(old, devices=(*old.devices, *added), links=links)
