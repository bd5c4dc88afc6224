"""Carries out a plan: chooses the links to unplug, and gives every new link its ports."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fabricdesign.compiler.rewiring.hardware import Faceplate, Place, PortBank, Side
from fabricdesign.compiler.rewiring.planning import Plan
from fabricdesign.compiler.rewiring.standing_network import StandingNetwork
from fabricdesign.compiler.rewiring.switches import planned_switches
from fabricdesign.compiler.topology.hosts import Host
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Bools, Endpoints, Fabric, Ints, Links, Port
from fabricdesign.model.columns import ordinals, take
from fabricdesign.units import ceil_div

_NO_ENDPOINT = -1
_Pair = tuple[int, int]
"""A lower switch and an upper one, by their indexes in the changed fabric."""
_Row = tuple[int, int, int, int, int, int]
"""A link's values, in the order of the columns of `Links`."""


def carry_out(standing: StandingNetwork, plan: Plan, hosts: Sequence[Host]) -> tuple[Fabric, int]:
    """Make the changed fabric, and count the links between switches that are unplugged."""
    plugging = _Plugging(standing, plan, hosts)
    plugging.plug_hosts()
    plugging.unplug_uplinks()
    plugging.plug_uplinks()
    return plugging.fabric(), len(plugging.unplugged)


class _PortTable:
    """The changed fabric's table of ports: the standing one, and whatever new links add to it."""

    def __init__(self, ports: Sequence[Port]) -> None:
        self.ports = list(ports)
        self._index = {port: index for index, port in enumerate(ports)}
        self._index_by_place: dict[tuple[PortBank, Place], int] = {}
        self._indexes_by_tuple: dict[int, list[int]] = {}

    def of_switch(self, side: Side, place: Place) -> int:
        key = (side.bank, place)
        if key not in self._index_by_place:
            self._index_by_place[key] = self._add(side.bank.ports[side.bank.mode.ordinal(*place)])
        return self._index_by_place[key]

    def of_host(self, host: Host) -> list[int]:
        # Hosts of one kind share one tuple of ports, and looking up its contents for each host would be slow.
        if id(host.ports) not in self._indexes_by_tuple:
            self._indexes_by_tuple[id(host.ports)] = [self._add(port) for port in host.ports]
        return self._indexes_by_tuple[id(host.ports)]

    def _add(self, port: Port) -> int:
        if port not in self._index:
            self._index[port] = len(self.ports)
            self.ports.append(port)
        return self._index[port]


class _FreePorts:
    """The ports that one side of a switch has set aside for its new links."""

    def __init__(self, side: Side, places: Iterable[Place]) -> None:
        self._cage_ports = side.bank.mode.ports
        self._whole: list[list[Place]] = []
        self._loose: list[Place] = []
        for _, of_cage in groupby(places, key=lambda place: place[0]):
            slots = list(of_cage)
            if len(slots) == self._cage_ports:
                self._whole.append(slots)
            else:
                self._loose += slots

    def __len__(self) -> int:
        return len(self._whole) * self._cage_ports + len(self._loose)

    def give(self, count: int) -> list[Place]:
        """Give ports for parallel links: whole cages as far as they go, so that a cage meets a cage."""
        places: list[Place] = []
        while self._whole and count - len(places) >= self._cage_ports:
            places += self._whole.pop(0)
        while len(places) < count:
            if not self._loose:
                self._loose = self._whole.pop(0)
            places.append(self._loose.pop(0))
        return places


class _Plugging:
    """A fabric while it is changed. Devices are known by their indexes in the changed fabric."""

    def __init__(self, standing: StandingNetwork, plan: Plan, hosts: Sequence[Host]) -> None:
        old = standing.fabric
        self._standing = standing
        self._plan = plan
        self._hosts = hosts
        self._ports = _PortTable(old.ports)
        self._devices = [_as_it_stands(old, host).device for host in hosts]
        self._plates: dict[int, Faceplate] = {}
        self._index: dict[tuple[int, int, int], int] = {}
        """Each switch's index, by its plane, its tier and its number there."""
        for tier in (LEAF, SPINE, CORE):
            for switch in planned_switches(standing, plan, tier):
                self._plates[len(self._devices)] = switch.faceplate
                self._index[switch.device.plane, tier, switch.number] = len(self._devices)
                self._devices.append(switch.device)
        self._endpoints, self._first_endpoint = _endpoints_of(standing, hosts)
        self._old_links = self._renumbered_links()
        self._new_links: list[_Row] = []
        self._missing = self._planned_counts()
        self.unplugged: set[int] = set()

    def _renumbered_links(self) -> Links:
        old = self._standing.fabric
        index_by_name = {device.name.lower(): index for index, device in enumerate(self._devices)}
        new_index = np.array([index_by_name[name.lower()] for name in old.names], np.int64)
        new_endpoint = self._first_endpoint[new_index[old.endpoints.server]] + ordinals(old.endpoints.server)
        links = old.links
        endpoint = np.append(new_endpoint, _NO_ENDPOINT)[links.endpoint]
        return replace(links, a=new_index[links.a], b=new_index[links.b], endpoint=endpoint)

    def _planned_counts(self) -> dict[_Pair, int]:
        counts = {}
        for plane, plan in enumerate(self._plan.planes):
            for block in plan.blocks:
                uppers = [self._index[plane, block.tier + 1, number] for number in block.uppers.tolist()]
                for number, row in zip(block.lowers.tolist(), block.links.tolist(), strict=True):
                    lower = self._index[plane, block.tier, number]
                    counts.update({(lower, upper): count for upper, count in zip(uppers, row, strict=True) if count})
        return counts

    def plug_hosts(self) -> None:
        """Link each port of the new hosts to the leaf of its rail and plane."""
        network = self._standing.network
        ports_per_place = network.rails * network.planes
        rails = self._endpoints.rail.tolist()
        planes = self._endpoints.plane.tolist()
        arrivals: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for number, group in enumerate(self._plan.rail_groups):
            first_leaf = number * self._standing.leaves_per_rail_group
            for host, place in (place for batch in group.batches for place in batch.places):
                port_indexes = self._ports.of_host(self._hosts[host])
                first_endpoint = int(self._first_endpoint[host])
                for port in _in_cage_order(self._hosts[host], place * ports_per_place, ports_per_place):
                    endpoint = first_endpoint + port
                    in_group = rails[endpoint] % network.rails_per_plane // self._standing.rails_per_leaf
                    leaf = self._index[planes[endpoint], LEAF, first_leaf + in_group]
                    arrivals[leaf].append((host, port_indexes[port], endpoint))
        for leaf, ends in arrivals.items():
            plate = self._plates[leaf]
            gbps = plate.hardware.tier.down.gbps
            for (host, port, endpoint), free in zip(ends, plate.take(plate.down, len(ends)), strict=True):
                self._new_links.append((host, port, leaf, self._ports.of_switch(plate.down, free), gbps, endpoint))
        self._new_links.sort(key=lambda row: row[-1])

    def unplug_uplinks(self) -> None:
        """Unplug the links that the plan has no room for, and leave in `_missing` those that it lacks."""
        links = self._old_links
        rows_by_pair: dict[_Pair, list[int]] = defaultdict(list)
        for row in np.flatnonzero(self._standing.fabric.link_tier != SERVER).tolist():
            rows_by_pair[int(links.a[row]), int(links.b[row])].append(row)
        for pair, rows in rows_by_pair.items():
            planned = self._missing.get(pair, 0)
            if len(rows) > planned:
                self._unplug(self._whole_cages_first(rows)[planned:])
            if planned:
                self._missing[pair] = max(0, planned - len(rows))
        self._clear_cages_that_turn_round()

    def _whole_cages_first(self, rows: list[int]) -> list[int]:
        """Order parallel links so that cutting the list parts as few links as possible that share their cages."""
        cage = self._standing.fabric.port_cage
        links = self._old_links
        cages = {row: (int(cage[links.a_port[row]]), int(cage[links.b_port[row]])) for row in rows}
        sharing = Counter(cages.values())
        return sorted(rows, key=lambda row: (-sharing[cages[row]], cages[row], row))

    def _unplug(self, rows: Iterable[int]) -> None:
        links = self._old_links
        ports = self._standing.fabric.ports
        for row in rows:
            self.unplugged.add(row)
            lower_port = ports[links.a_port[row]]
            upper_port = ports[links.b_port[row]]
            self._plates[int(links.a[row])].up.release(lower_port.cage, lower_port.slot)
            self._plates[int(links.b[row])].down.release(upper_port.cage, upper_port.slot)

    def _count_missing(self) -> tuple[Counter[int], Counter[int]]:
        """Count the downlinks and the uplinks that each switch has yet to get."""
        downlinks: Counter[int] = Counter()
        uplinks: Counter[int] = Counter()
        for (lower, upper), count in self._missing.items():
            uplinks[lower] += count
            downlinks[upper] += count
        return downlinks, uplinks

    def _clear_cages_that_turn_round(self) -> None:
        """Pack a spine's links into fewer cages, where half-empty ones that face one way are needed for the other."""
        downlinks, uplinks = self._count_missing()
        links = self._old_links
        for spine, plate in self._plates.items():
            if self._devices[spine].tier != SPINE:
                continue
            down_ports = plate.down.taken + downlinks[spine]
            up_ports = plate.up.taken + uplinks[spine]
            most_uplinks = plate.hardware.most_uplinks
            while _has_spare_cage(plate.down, down_ports) and most_uplinks[plate.down.ports_in_used_cages] < up_ports:
                self._clear_emptiest_cage(plate.down, links.b == spine, links.b_port)
            while _has_spare_cage(plate.up, up_ports) and most_uplinks[down_ports] < plate.up.ports_in_used_cages:
                self._clear_emptiest_cage(plate.up, links.a == spine, links.a_port)

    def _clear_emptiest_cage(self, side: Side, on_side: Bools, port_of_link: Ints) -> None:
        cage = min(side.slots_by_cage, key=lambda cage: (len(side.slots_by_cage[cage]), -cage))
        in_cage = np.flatnonzero(on_side & (self._standing.fabric.port_cage[port_of_link] == cage))
        rows = [row for row in in_cage.tolist() if row not in self.unplugged]
        self._unplug(rows)
        for row in rows:
            self._missing[int(self._old_links.a[row]), int(self._old_links.b[row])] += 1

    def plug_uplinks(self) -> None:
        """Plug in the missing links. One for which an unusable port leaves no room is left out."""
        downlinks, uplinks = self._count_missing()
        free_down = {}
        free_up = {}
        for switch, plate in self._plates.items():
            free_down[switch] = _FreePorts(plate.down, plate.take(plate.down, downlinks[switch]))
            free_up[switch] = _FreePorts(plate.up, plate.take(plate.up, uplinks[switch]))
        for (lower, upper), missing in sorted(self._missing.items()):
            if not missing:
                continue
            count = min(missing, len(free_up[lower]), len(free_down[upper]))
            up = self._plates[lower].up
            down = self._plates[upper].down
            for a_place, b_place in zip(free_up[lower].give(count), free_down[upper].give(count), strict=True):
                a_port = self._ports.of_switch(up, a_place)
                b_port = self._ports.of_switch(down, b_place)
                self._new_links.append((lower, a_port, upper, b_port, up.bank.mode.gbps, _NO_ENDPOINT))

    def fabric(self) -> Fabric:
        """List the links by tier: in each the standing ones in their order, and then the new."""
        old = self._old_links
        stays = np.ones(len(old), bool)
        stays[list(self.unplugged)] = False
        old_rows = np.stack([old.a, old.a_port, old.b, old.b_port, old.speed_gbps, old.endpoint], axis=1)[stays]
        new_rows = np.array(self._new_links, np.int64).reshape(-1, old_rows.shape[1])
        a, a_port, b, b_port, speed_gbps, endpoint = np.concatenate([old_rows, new_rows]).T
        links = Links(a=a, a_port=a_port, b=b, b_port=b_port, speed_gbps=speed_gbps, endpoint=endpoint)
        tier = np.array([device.tier for device in self._devices])
        return replace(
            self._standing.fabric,
            devices=tuple(self._devices),
            ports=tuple(self._ports.ports),
            endpoints=self._endpoints,
            links=take(links, np.argsort(tier[a], kind="stable")),
        )


def _endpoints_of(standing: StandingNetwork, hosts: Sequence[Host]) -> tuple[Endpoints, Ints]:
    """Make a row for each port of each host, and give each host's first row."""
    network = standing.network
    counts = np.array([len(host.ports) for host in hosts])
    server = np.repeat(np.arange(len(hosts)), counts)
    rail_in_host, stated_plane = np.divmod(ordinals(server), network.planes)
    rail = rail_in_host % network.rails
    plane = rail // network.rails_per_plane * network.planes + stated_plane
    return Endpoints(server=server, rail=rail, plane=plane), np.cumsum(counts) - counts


def _as_it_stands(fabric: Fabric, host: Host) -> Host:
    if host.device.name not in fabric:
        return host
    return host._replace(device=fabric.devices[fabric.index(host.device.name)])


def _in_cage_order(host: Host, first: int, count: int) -> list[int]:
    """Number some of a host's ports in the order of its cages, so that on a shared leaf a cage can meet a cage."""
    return sorted(range(first, first + count), key=lambda port: (host.ports[port].cage, host.ports[port].slot))


def _has_spare_cage(side: Side, ports: int) -> bool:
    return len(side.slots_by_cage) > ceil_div(ports, side.bank.mode.ports)
