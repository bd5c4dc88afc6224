"""Finds the worst single failures of the front-end and management networks, and of a rack over all networks.

Every figure is the true worst. Parts are sorted into classes that are bound to do the same harm, and one of each class
is failed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np

from fabricdesign.analysis.cut_off import Reach
from fabricdesign.analysis.failures import FailureDomains, hashed, parts_by_tier, parts_of, servers_affected_by
from fabricdesign.enums import NetworkName
from fabricdesign.model import LEAF, SERVER, Bools, Design, Ints, Network
from fabricdesign.model.columns import distinct_rows, totals
from fabricdesign.model.cut_off import CutOff, Service
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class WorstCutOff:
    """The worst loss of one service that a part of some kind causes."""

    cut_off: Annotated[CutOff, Json.INLINE]
    example: str
    """A part that causes it, as `--fail` takes it."""


@dataclass(frozen=True, kw_only=True)
class NetworkFailure:
    """The worst that the loss of one part of a kind does, over all such parts."""

    network: NetworkName | None
    """`frontend` or `management`; null for a rack, which fails in all networks at once."""
    kind: str
    """The kind of part, such as `leaf` or `rack`."""
    parts: int
    """How many parts of this kind there are."""
    servers_affected: int
    """The most GPU servers that lose at least one link in that network, or with a rack in any network."""
    example: str
    """A part that affects so many."""
    cut_off: tuple[WorstCutOff, ...]
    """The worst loss of storage, of the border and of management, where some part causes one. A service comes a second
    time where another part puts more devices out of reach than the one that cuts off the most servers."""


def network_failures(design: Design) -> tuple[NetworkFailure, ...]:
    """List the worst failure of each kind in each network but the GPU network, and last that of a rack."""
    failures = []
    by_racks: list[WorstCutOff] = []
    for network in design.networks.values():
        if network.name == NetworkName.GPU:
            continue
        search = _CutOffSearch(network, design.down_devices)
        for parts in _kinds_of_part(network):
            servers = servers_affected_by(network.fabric, parts)
            failure = NetworkFailure(
                network=network.name,
                kind=parts.kind,
                parts=parts.count,
                servers_affected=int(servers.max()),
                example=parts.name(int(servers.argmax())),
                cut_off=search.worst(parts),
            )
            failures.append(failure)
        by_racks += search.worst(parts_of(network.fabric, design.floor, "rack"))
    if len(design.networks) > 1:
        failures.append(_rack_failure(design, tuple(by_racks)))
    return tuple(failures)


def cut_off_now(design: Design) -> tuple[CutOff, ...]:
    """Say what is cut off in a design from which failed parts have been taken out."""
    cut_off: list[CutOff] = []
    for network in design.networks.values():
        if network.name != NetworkName.GPU:
            cut_off += _CutOffSearch(network, design.down_devices).after(np.zeros(0, np.int64), [])
    return tuple(cut_off)


def worst_of_each_service(cut_offs: Sequence[CutOff]) -> list[int]:
    """Index each service's worst loss for servers, and then its worst for other devices if that loses more of them."""
    indexes = []
    for service in Service:
        of_service = [index for index, cut_off in enumerate(cut_offs) if cut_off.service == service]
        if not of_service:
            continue
        for_servers = max(of_service, key=lambda index: cut_offs[index].harm)
        for_devices = max(of_service, key=lambda index: (cut_offs[index].devices_lost, cut_offs[index].harm))
        indexes.append(for_servers)
        if cut_offs[for_devices].devices_lost > cut_offs[for_servers].devices_lost:
            indexes.append(for_devices)
    return indexes


def _kinds_of_part(network: Network) -> Iterator[FailureDomains]:
    for parts in parts_by_tier(network.fabric, None, by_port=True):
        is_twisted_pair = network.name == NetworkName.MANAGEMENT and parts.kind == "server-leaf module"
        if parts.count and not is_twisted_pair:
            yield parts


def _rack_failure(design: Design, cut_off: tuple[WorstCutOff, ...]) -> NetworkFailure:
    """Count each rack's servers over all networks, so that a server which loses links in several counts once."""
    floor = design.floor
    number_by_name = {name: number for number, name in enumerate(floor.places)}
    racks = []
    servers = []
    for network in design.networks.values():
        fabric = network.fabric
        rows = fabric.is_gpu_server[fabric.links.a]
        rack_of_device = floor.rack_indexes(fabric)
        server = np.array([number_by_name[name] for name in fabric.names])[fabric.links.a[rows]]
        racks += [rack_of_device[fabric.links.a[rows]], rack_of_device[fabric.links.b[rows]]]
        servers += [server, server]
    rack = np.concatenate(racks)
    servers_by_rack = np.bincount(rack[distinct_rows(rack, np.concatenate(servers))[0]], minlength=len(floor.racks))
    return NetworkFailure(
        network=None,
        kind="rack",
        parts=len(floor.racks),
        servers_affected=int(servers_by_rack.max()),
        example=floor.racks[int(servers_by_rack.argmax())].name,
        cut_off=cut_off,
    )


class _CutOffSearch:
    """Fails parts of the front-end or the management network, and finds those that cut off the most."""

    def __init__(self, network: Network, down_devices: frozenset[str]) -> None:
        fabric = network.fabric
        self.fabric = fabric
        self.reach = Reach(fabric)
        self.is_management = network.name == NetworkName.MANAGEMENT
        self.is_down = np.array([name in down_devices for name in fabric.names], bool)
        self.all_up = np.ones(len(fabric.links), bool)
        self.joined = self.reach.joined_leaves(self.all_up)
        self.serving = self.reach.serving_leaves(self.all_up)
        self._is_spare_by_switches: dict[tuple[int, ...], bool] = {}

    def after(self, rows: Ints, devices: list[int]) -> Iterator[CutOff]:
        """Say what is cut off once these links and devices have failed."""
        is_up = self.all_up.copy()
        is_up[rows] = False
        is_down = self.is_down.copy()
        is_down[devices] = True
        loses_uplinks = (self.fabric.link_tier[rows] != SERVER).any()
        joined = self.reach.joined_leaves(is_up) if loses_uplinks else self.joined
        if self.is_management:
            return self.reach.management_cut_off(is_up, is_down, joined)
        return self.reach.frontend_cut_off(is_up, is_down, joined)

    def worst(self, parts: FailureDomains) -> tuple[WorstCutOff, ...]:
        """Find the worst losses of each service that one of these parts causes."""
        if not parts.count:
            return ()
        losses = []
        for part in self._one_of_each_class(parts):
            for cut_off in self.after(parts.row[parts.part == part], parts.devices(part)):
                losses.append(WorstCutOff(cut_off=cut_off, example=parts.name(part)))
        return tuple(losses[index] for index in worst_of_each_service([loss.cut_off for loss in losses]))

    def _one_of_each_class(self, parts: FailureDomains) -> list[int]:
        """Pick parts that between them do all the harm that any part does.

        While all leaves stay joined, the harm follows from how many hosts of each role are down or lose their way in.
        Otherwise it also matters which links go down, though not which of the hosts that are wired alike they serve.
        """
        fabric = self.fabric
        first, pair = distinct_rows(parts.part, fabric.links.a[parts.row])
        part = parts.part[first]
        lower = fabric.links.a[parts.row[first]]
        is_lost = fabric.tier[lower] == SERVER
        if not self.is_management:
            is_lost &= np.bincount(pair) == np.bincount(fabric.links.a)[lower]

        role = fabric.is_gpu_server + 2 * self.reach.providers[Service.BORDER]
        lacks_a_link = np.bincount(fabric.links.a, minlength=len(role)) < self._ports()
        state = hashed(distinct_rows(role, fabric.tier, lacks_a_link, self.is_down)[1])
        lost_hosts = totals(part, is_lost * state[lower], parts.count)
        down_hosts = np.zeros(parts.count, np.int64)
        if parts.part_of_device is not None:
            hosts = np.flatnonzero((parts.part_of_device >= 0) & (fabric.tier == SERVER))
            down_hosts = totals(parts.part_of_device[hosts], state[hosts], parts.count)

        upper = hashed(np.arange(len(role)))[fabric.links.b]
        wiring = np.where(fabric.tier == SERVER, totals(fabric.links.a, upper, len(role)), -np.arange(len(role)))
        lost_from_lower = distinct_rows(state[lower], wiring[lower], totals(pair, upper[parts.row], len(first)))[1]
        lost_links = totals(part, hashed(lost_from_lower), parts.count)
        lost_links[self._leave_all_joined(parts)] = 0
        return sorted(distinct_rows(lost_hosts, down_hosts, lost_links)[0].tolist())

    def _ports(self) -> Ints:
        return np.bincount(self.fabric.endpoints.server, minlength=len(self.fabric.devices))

    def _leave_all_joined(self, parts: FailureDomains) -> Bools:
        """Mark the parts after whose failure every two leaves that still serve hosts are sure to be joined."""
        fabric = self.fabric
        if self.reach.is_peer_link.any() or not self._are_spare(()):
            return np.zeros(parts.count, bool)
        is_uplink = fabric.link_tier[parts.row] != SERVER
        if parts.part_of_device is not None:
            # No path passes through a leaf, so the uplinks of one that is down are missed by no other.
            lower = fabric.links.a[parts.row]
            is_uplink &= (fabric.tier[lower] > LEAF) | (parts.part_of_device[lower] != parts.part)
        part = parts.part[is_uplink]
        upper = fabric.links.b[parts.row[is_uplink]]
        first = distinct_rows(part, upper)[0]
        part = part[first]
        upper = upper[first]
        # The loss of a link does no more harm than that of the switch at its upper end.
        samples, sample_of_part = distinct_rows(totals(part, hashed(upper), parts.count))
        is_harmless = [self._are_spare(tuple(upper[part == sample].tolist())) for sample in samples]
        return np.array(is_harmless, bool)[sample_of_part]

    def _are_spare(self, switches: tuple[int, ...]) -> bool:
        """Tell whether all leaves that serve hosts are joined without these spines and cores."""
        if switches not in self._is_spare_by_switches:
            is_up = ~np.isin(self.fabric.links.b, switches)
            joined = self.reach.joined_leaves(is_up)[self.serving][:, self.serving]
            self._is_spare_by_switches[switches] = len(joined) > 1 and bool(joined.all())
        return self._is_spare_by_switches[switches]
