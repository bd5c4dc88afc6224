"""Works out every switch's next hops, for the path queries, the review and the simulator alike.

With AS numbers these are BGP's: the shortest paths that hold no ASN twice, whether or not they go up and then down.
Without, they are the shortest that go up and then down, as an InfiniBand subnet manager's do.

A hop is a link in one direction, numbered as the link end that sends: the link's row going up, and its row plus the
number of links going down. Leaves with identical uplinks form an equivalence class, and share one table up to the last
hop.

A switch that has more equal next hops than its `max_paths` keeps those to its lowest-numbered neighbors. A real one may
keep others, which gives the same counts where the fabric is evenly striped.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabricdesign.analysis.credits import sustained_gbps
from fabricdesign.analysis.parallel_links import equivalent_leaves, leaves_with_servers, parallel_links
from fabricdesign.model import LEAF, SERVER, Bools, Fabric, Ints, Network
from fabricdesign.model.columns import ColumnTable, distinct_rows, distinct_values, ranges, repeated, totals
from fabricdesign.model.routing import Routers
from fabricdesign.records import dataclass

NO_ROUTE = -1
_MOST_POSITIONS_KEPT = 2**24


@dataclass(frozen=True, eq=False, kw_only=True)
class NextHops(ColumnTable):
    """Every switch's next hops toward one equivalence class of leaves, or toward one switch."""

    destinations: Ints
    distance: Ints
    """For each device, the links from it to a destination, or `NO_ROUTE`. The leaves of a class are 2 from each other.
    A switch at 1 has no hops in this table, because they depend on the destination: see `Routes.last_hops`."""
    hop: Ints
    """The next hops of all switches, sorted by sender."""
    start: Ints
    """For each device, where its next hops start in `hop`."""
    count: Ints
    """For each device, how many next hops it has."""


class ParallelHops(NamedTuple):
    """The hops that a route may use between each of some pairs of neighbors."""

    start: Ints
    """The position of the first, for `Routes.hop_at`. The others follow it."""
    width: Ints


class _Flooded(NamedTuple):
    """Where one route was accepted. It is packed, since one is kept for every class of leaves."""

    distance: NDArray[np.int8]
    is_next_hop: NDArray[np.uint8]
    """A bit for each position."""


def rfc7938_asns(fabric: Fabric) -> Ints:
    """Number the devices from 1 as RFC 7938 does: an ASN for each leaf, each pod's spines and each plane's cores."""
    device_or_pod = np.where(fabric.tier <= LEAF, np.arange(len(fabric.devices)), fabric.pod)
    return distinct_rows(fabric.tier, fabric.plane, device_or_pod)[1] + 1


class Routes:
    """The next-hop tables of a fabric. Iterating gives the table toward each equivalence class of leaves.

    `asn` and `max_paths` have an entry for each device. Internally, the hops between switches are sorted by sender and
    then by receiver, and a hop's index in that order is its position.
    """

    def __init__(self, fabric: Fabric, asn: Ints | None = None, max_paths: Ints | None = None) -> None:
        link_count = len(fabric.links)
        self.fabric = fabric
        self.device_count = len(fabric.devices)
        self._asn = asn

        # These have an entry for each hop.
        self.sender = fabric.end_device
        self.receiver = np.roll(fabric.end_device, link_count)
        self.gbps = np.tile(fabric.links.speed_gbps, 2)

        if max_paths is None:
            max_paths = np.full(self.device_count, len(self.sender))
        self.max_paths = max_paths

        # These have an entry for each position.
        switch_hops = np.flatnonzero(np.tile(fabric.link_tier != SERVER, 2))
        order = np.argsort(self.pair_number(self.sender[switch_hops], self.receiver[switch_hops]), kind="stable")
        self.hop_at: Ints = switch_hops[order]
        self._sender_at = self.sender[self.hop_at]
        self._receiver_at = self.receiver[self.hop_at]
        self._pair_at = self.pair_number(self._sender_at, self._receiver_at)
        position_of_hop = np.zeros(len(self.sender), np.int64)
        position_of_hop[self.hop_at] = np.arange(len(self.hop_at))
        self._reverse_position = np.roll(position_of_hop, link_count)[self.hop_at]

        # A device's hops run from its entry here up to the next device's.
        self._first_position = np.searchsorted(self._sender_at, np.arange(self.device_count + 1))

        # Leaves that share an ASN refuse each other's routes, so it tells them apart from other leaves.
        self._shared_asn = np.zeros(self.device_count, np.int64)
        if asn is not None:
            self._shared_asn = np.where(repeated(asn), asn, 0)
        classes = equivalent_leaves(leaves_with_servers(fabric), parallel_links(fabric, LEAF), self._shared_asn)
        self.leaf_classes = [np.array(members) for members in classes]
        self._flooded: dict[int, _Flooded] = {}
        self._tables: dict[int, NextHops] = {}

    @classmethod
    def of(cls, network: Network) -> Routes:
        """Route a network as it is configured. A hop's capacity is the rate that its link can keep up."""
        routes = cls.with_routers(network.fabric, network.routing.routers if network.routing else None)
        routes.gbps = np.tile(sustained_gbps(network), 2)
        return routes

    @classmethod
    def with_routers(cls, fabric: Fabric, routers: Routers | None) -> Routes:
        """Route a fabric by its routers' settings. Without any, ECMP has no limit, and ASNs follow RFC 7938."""
        if routers:
            return cls(fabric, routers.asn, routers.max_paths)
        if fabric.protocol == "ethernet":
            return cls(fabric, rfc7938_asns(fabric))
        return cls(fabric)

    def pair_number(self, sender: Ints, receiver: Ints | int) -> Ints:
        """Give each ordered pair of devices one number, which sorts by sender and then by receiver."""
        return sender * self.device_count + receiver

    def rises(self, hop: Ints) -> Bools:
        """Tell for each hop whether it goes up a tier."""
        return hop < len(self.fabric.links)

    @cached_property
    def class_of(self) -> Ints:
        """For each leaf with servers, its index in `leaf_classes`; for other devices, -1."""
        class_of = np.full(self.device_count, -1)
        for leaf_class, leaves in enumerate(self.leaf_classes):
            class_of[leaves] = leaf_class
        return class_of

    def __iter__(self) -> Iterator[NextHops]:
        return map(self.table, range(len(self.leaf_classes)))

    def distance(self, leaf_class: int) -> Ints:
        """Return just the distances of a class's table, which is quicker than unpacking its hops."""
        return self._flooded_from(int(self.leaf_classes[leaf_class][0])).distance.astype(np.int64)

    def table(self, leaf_class: int) -> NextHops:
        """Return the next hops toward a class of leaves."""
        # A simulation asks for each table at every step. Those of many classes would be too large to keep.
        if len(self.leaf_classes) * len(self.hop_at) > _MOST_POSITIONS_KEPT:
            return self._installed(self.leaf_classes[leaf_class])
        if leaf_class not in self._tables:
            self._tables[leaf_class] = self._installed(self.leaf_classes[leaf_class])
        return self._tables[leaf_class]

    def table_toward(self, switch: int) -> NextHops:
        """Return the next hops toward one switch of any tier."""
        return self._installed(np.array([switch]))

    def paths_onward(self, table: NextHops) -> Ints:
        """Count each device's paths to one of the table's destinations, with parallel links counted apart."""
        sender = self.sender[table.hop]
        receiver = self.receiver[table.hop]
        paths = np.zeros(self.device_count, np.int64)
        neighbors = np.flatnonzero(table.distance == 1)
        paths[neighbors] = self.parallel_hops(neighbors, np.full(len(neighbors), table.destinations[0])).width
        for distance in range(2, int(table.distance.max()) + 1):
            rows = table.distance[sender] == distance
            paths += totals(sender[rows], paths[receiver[rows]], self.device_count)
        return paths

    def parallel_hops(self, sender: Ints, receiver: Ints) -> ParallelHops:
        """Find the hops between these neighbors that a route may use, within the sender's `max_paths`."""
        pair = self.pair_number(sender, receiver)
        start = np.searchsorted(self._pair_at, pair)
        pair_at, width_at = self._installed_widths
        return ParallelHops(start, np.where(pair_at[start] == pair, width_at[start], 0))

    @cached_property
    def _installed_widths(self) -> tuple[Ints, Ints]:
        """For each position and one past the last: its pair of devices, and how many hops a route may use there."""
        pair = distinct_rows(self._pair_at)[1]
        width = np.minimum(np.bincount(pair)[pair], self.max_paths[self._sender_at])
        return np.append(self._pair_at, -1), np.append(width, 0)

    def last_hops(self, table: NextHops) -> Ints:
        """List the hops into each of the table's destinations, by destination and then by sender."""
        positions = self._reverse_position[self._positions_leaving(table.destinations)]
        positions = positions[table.distance[self._sender_at[positions]] == 1]
        ordinal_among_parallel = positions - np.searchsorted(self._pair_at, self._pair_at[positions])
        installed = ordinal_among_parallel < self.max_paths[self._sender_at[positions]]
        return np.asarray(self.hop_at[positions[installed]])

    def _installed(self, destinations: Ints) -> NextHops:
        flooded = self._flooded_from(int(destinations[0]))
        positions = np.flatnonzero(np.unpackbits(flooded.is_next_hop, count=len(self.hop_at)).view(bool))
        bounds = np.searchsorted(positions, self._first_position)
        start = bounds[:-1]
        count = np.diff(bounds)
        if (count > self.max_paths).any():
            count = np.minimum(count, self.max_paths)
            positions = positions[ranges(start, count)]
            start = np.cumsum(count) - count
        distance = flooded.distance.astype(np.int64)
        return NextHops(
            destinations=destinations, distance=distance, hop=self.hop_at.take(positions), start=start, count=count
        )

    def _positions_leaving(self, switches: Ints) -> Ints:
        start = self._first_position[switches]
        return ranges(start, self._first_position[switches + 1] - start)

    def _flooded_from(self, origin: int) -> _Flooded:
        if origin not in self._flooded:
            self._flooded[origin] = self._flood(origin)
        return self._flooded[origin]

    def _flood(self, origin: int) -> _Flooded:
        """Spread a switch's route outward a link at a time, as its advertisement would."""
        asn = self._asn
        tier = self.fabric.tier
        distance = np.full(self.device_count, NO_ROUTE)
        is_next_hop = np.zeros(len(self.hop_at), bool)

        frontier = distinct_values(self._receiver_at[self._positions_leaving(np.array([origin]))])
        if asn is not None:
            frontier = frontier[asn[frontier] != asn[origin]]
        links_out = 1
        distance[frontier] = links_out
        # A switch passes on its best path: under BGP the ASNs, a column for each link; else whether it only descends.
        as_path = [np.full(self.device_count, self._shared_asn[origin])]
        only_descends = (distance == 1) & (tier > tier[origin])

        has_hops = np.diff(self._first_position) > 0
        while len(frontier) and (distance[has_hops] == NO_ROUTE).any():
            adverts = self._positions_leaving(frontier)
            adverts = adverts[(distance == NO_ROUTE)[self._receiver_at[adverts]]]
            speaker = self._sender_at[adverts]
            listener = self._receiver_at[adverts]
            if asn is None:
                # Traffic may come down to a switch only if it goes on down from there.
                accepted = only_descends[speaker] | (tier[listener] < tier[speaker])
            else:
                as_path.append(asn.copy())
                listener_asn = asn[listener]
                accepted = np.all([column[speaker] != listener_asn for column in as_path], axis=0)
            if not accepted.all():
                adverts = adverts[accepted]
                speaker = speaker[accepted]
                listener = listener[accepted]
            # Traffic flows against the advertisement.
            is_next_hop[self._reverse_position[adverts]] = True

            # Of the equal paths that a switch accepts, the best is the one from its lowest-numbered neighbor.
            best_speaker = np.full(self.device_count, self.device_count)
            np.minimum.at(best_speaker, listener, speaker)
            frontier = np.flatnonzero(best_speaker < self.device_count)
            links_out += 1
            distance[frontier] = links_out
            only_descends[frontier] = tier[best_speaker[frontier]] < tier[frontier]
            for column in as_path:
                column[frontier] = column[best_speaker[frontier]]
        return _Flooded(distance.astype(np.int8), np.packbits(is_next_hop))
