"""Every switch's next hops toward every leaf.

With AS numbers these are BGP's: the shortest paths that hold no ASN twice, whether or not they go up and then down.
Without, they are the shortest that go up and then down, as an InfiniBand subnet manager's do.

A hop is a link in one direction, numbered as the end that sends: its row going up, and its row plus the number of
links going down. Leaves with identical links are twins, and share one table up to the last hop.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fabricdesign.analysis.parallel_links import bundles, twins
from fabricdesign.model import LEAF, SERVER, Fabric, Ints, Network
from fabricdesign.model.columns import ColumnTable, ranges, repeated

NO_ROUTE = -1


@dataclass(frozen=True, eq=False)
class NextHops(ColumnTable):
    """Toward one set of twins."""

    leaves: Ints
    distance: Ints
    """For each device, in links. A switch at 1 has no entry here: its hops depend on the leaf. A twin is at 2."""
    hop: Ints
    """By sender."""
    start: Ints
    count: Ints
    """Each device's stretch of `hop`."""


class Routes:
    def __init__(self, fabric: Fabric, asn: Ints | None = None, max_paths: Ints | None = None) -> None:
        self.fabric, self._asn, self.devices = fabric, asn, len(fabric.devices)
        self.sender, self.receiver = fabric.end_device, np.roll(fabric.end_device, len(fabric.links))
        self.gbps = np.tile(fabric.links.speed_gbps, 2)
        self.max_paths = np.full(self.devices, len(self.sender)) if max_paths is None else max_paths
        between = np.flatnonzero(np.tile(fabric.link_tier != SERVER, 2))
        self._hops = between[np.argsort(self.pair(self.sender[between], self.receiver[between]), kind="stable")]
        self._from, self._to = self.sender[self._hops], self.receiver[self._hops]
        self._pairs = self.pair(self._from, self._to)
        self._first = np.searchsorted(self._from, np.arange(self.devices + 1))
        place = np.zeros(len(self.sender), np.int64)
        place[self._hops] = np.arange(len(self._hops))
        self._reverse = np.roll(place, len(fabric.links))[self._hops]
        # Leaves that share an ASN refuse each other's routes, so it tells them apart from other leaves.
        self._shared_asn = np.zeros(self.devices, np.int64) if asn is None else np.where(repeated(asn), asn, 0)
        leaves = np.unique(fabric.links.b[fabric.link_tier == SERVER])
        self.twins = [np.array(own) for own in twins(leaves, bundles(fabric, LEAF), self._shared_asn)]
        self._searched: dict[int, tuple[NDArray[np.int8], NDArray[np.uint8]]] = {}

    @classmethod
    def of(cls, network: Network) -> Routes:
        routers = network.routing and network.routing.routers
        return cls(network.fabric, routers.asn, routers.max_paths) if routers else cls(network.fabric)

    def pair(self, sender: Ints, receiver: Ints) -> Ints:
        return sender * self.devices + receiver

    def rises(self, hop: Ints) -> NDArray[np.bool_]:
        return hop < len(self.fabric.links)

    @cached_property
    def table_of(self) -> Ints:
        """For each leaf with servers, its place in `twins`; -1 for other devices."""
        number = np.full(self.devices, -1)
        for index, leaves in enumerate(self.twins):
            number[leaves] = index
        return number

    def __iter__(self) -> Iterator[NextHops]:
        return map(self.table, range(len(self.twins)))

    def distance(self, number: int) -> Ints:
        """That of a table, without its hops."""
        if number not in self._searched:
            self._searched[number] = self._search(int(self.twins[number][0]))
        return self._searched[number][0].astype(np.int64)

    def table(self, number: int) -> NextHops:
        distance, packed = self.distance(number), self._searched[number][1]
        places = np.flatnonzero(np.unpackbits(packed, count=len(self._hops)).view(bool))
        bounds = np.searchsorted(places, self._first)
        start, count = bounds[:-1], np.diff(bounds)
        if (count > self.max_paths).any():
            count = np.minimum(count, self.max_paths)
            places, start = places[ranges(start, count)], np.cumsum(count) - count
        return NextHops(self.twins[number], distance, self._hops[places], start, count)

    def parallel(self, sender: Ints, receiver: Ints) -> tuple[Ints, Ints]:
        """Where the hops between these neighbors start, for `nth`, and how many of them a route may use."""
        pair = self.pair(sender, receiver)
        start = np.searchsorted(self._pairs, pair)
        return start, np.minimum(np.searchsorted(self._pairs, pair, side="right") - start, self.max_paths[sender])

    def nth(self, place: Ints) -> Ints:
        return self._hops[place]

    def last_hops(self, table: NextHops) -> Ints:
        """Into each of the twins, by leaf and then by sender."""
        places = self._reverse[self._leaving(table.leaves)]
        places = places[table.distance[self._from[places]] == 1]
        ordinal = places - np.searchsorted(self._pairs, self._pairs[places])
        return self._hops[places[ordinal < self.max_paths[self._from[places]]]]  # type: ignore[no-any-return]

    def _leaving(self, switches: Ints) -> Ints:
        return ranges(self._first[switches], self._first[switches + 1] - self._first[switches])

    def _search(self, leaf: int) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
        """Spreads a leaf's route outward, as its advertisement would."""
        distance, used = np.full(self.devices, NO_ROUTE), np.zeros(len(self._hops), bool)
        asn, tier = self._asn, self.fabric.tier
        front = np.unique(self._to[self._leaving(np.array([leaf]))])
        if asn is not None:
            front = front[asn[front] != asn[leaf]]
        distance[front], reach = 1, 1
        # What each switch of the front passes on: the ASNs of its best path, or whether that only descends.
        as_path = [np.full(self.devices, self._shared_asn[leaf])]
        descends = distance == 1
        while len(front):
            offers = self._leaving(front)
            offers = offers[distance[self._to[offers]] == NO_ROUTE]
            giver, taker = self._from[offers], self._to[offers]
            if asn is None:
                taken = descends[giver] | (tier[taker] < tier[giver])
            else:
                as_path.append(asn.copy())
                own = asn[taker]
                taken = np.all([column[giver] != own for column in as_path], axis=0)
            used[self._reverse[offers[taken]]] = True
            best = np.full(self.devices, self.devices)
            np.minimum.at(best, taker[taken], giver[taken])
            front, reach = np.flatnonzero(best < self.devices), reach + 1
            distance[front], descends[front] = reach, tier[best[front]] < tier[front]
            for column in as_path:
                column[front] = column[best[front]]
        return distance.astype(np.int8), np.packbits(used)
