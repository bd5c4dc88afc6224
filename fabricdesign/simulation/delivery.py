"""Works out the throughput that a set of GPU pairs gets from the fabric in one trial.

Where servers differ in speed, a pair's ideal is its slower end's. Where GPUs share a NIC, each sends, and the ideal
allows for the sharing. In a rail-only fabric a permutation loses bandwidth even without hashing, when two GPUs of a
server need the same rail.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis import Routes
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Design, Floats, Ints
from fabricdesign.records import dataclass
from fabricdesign.simulation.aggregated_links import AggregatedLinks
from fabricdesign.simulation.fair_rates import UNUSED, fair_rates, loads
from fabricdesign.simulation.forwarding import LeafDemand, fluid_loads, forward, leaf_distance
from fabricdesign.simulation.gpus import Gpus, design_gpus
from fabricdesign.simulation.traffic import Pairs


@dataclass(frozen=True)
class LoadBalancer:
    """How the servers split traffic into flows, and how the switches spread those over paths."""

    mode: LoadBalancing
    """This is never `ADAPTIVE`, which has been resolved to flowlets or spraying."""
    queue_pairs: int
    rail_local: bool = False
    """Whether a GPU first hands its data to the NIC in its server that is on the destination's rail."""

    @property
    def flows_per_plane(self) -> int:
        """The flows that a GPU pair has in each plane. Queue pairs that can't take different paths are one flow."""
        if self.mode in (LoadBalancing.SPRAY, LoadBalancing.DESTINATION):
            return 1
        return self.queue_pairs


class HopLoads(NamedTuple):
    """What a trial puts on each hop."""

    offered: Floats
    """The ideal rates of the hop's flows over its capacity."""
    flows: Floats
    """The number of flows that take it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """The result of one trial.

    `mean`, `median` and `slowest` are efficiencies: a rate over the ideal rate, which only the GPUs' links would limit.
    A pair with no path has 0.
    """

    pairs: int
    flows: int
    stranded_pairs: int
    """The pairs that have no path in any plane."""
    gbps: float
    """What all flows get together."""
    mean: float
    median: float
    slowest: float
    slowest_pair_gbps: float
    """A pair divides its data evenly among its flows, so this is its slowest flow's rate times their number."""
    count_hop_loads: Callable[[], HopLoads]
    """Only an experiment's first trial is asked for these, so they are counted on demand."""

    @cached_property
    def _hop_loads(self) -> HopLoads:
        return self.count_hop_loads()

    @property
    def offered(self) -> Floats:
        return self._hop_loads.offered

    @property
    def hop_flows(self) -> Floats:
        return self._hop_loads.flows


@dataclass(frozen=True, eq=False, kw_only=True)
class RoutedPairs:
    """A table with a row for each GPU pair in each plane that has a route for it."""

    pair: Ints
    first_link: Ints
    last_link: Ints
    distance: Ints
    """The links between the pair's leaves."""


class Flows(NamedTuple):
    """Routed flows, and the links that they take: hops, or aggregated links where packets are sprayed."""

    capacity_gbps: Floats
    link_of_hop: Ints
    paths: Ints
    """The links of each flow in a column, padded with `UNUSED`."""
    pair_of_flow: Ints


class FlowSimulator:
    """Sends flows between the GPUs of a fabric, along its routes."""

    def __init__(self, routes: Routes, gpus: Gpus) -> None:
        self.routes = routes
        self.gpus = gpus
        self.fabric = routes.fabric

    @classmethod
    def of(cls, design: Design, routes: Routes | None = None) -> FlowSimulator:
        """Simulate a design's GPU network. Pass its routes where they are already worked out."""
        return cls(routes or Routes.of(design.gpu_network), design_gpus(design))

    @cached_property
    def aggregated_links(self) -> AggregatedLinks:
        return AggregatedLinks(self.routes)

    def ideal_gbps(self, pairs: Pairs) -> Floats:
        """Return each pair's rate on a perfect network, where only the GPUs' links in and out are shared."""
        gpus = self.gpus
        nic_gbps = gpus.line_gbps[:: gpus.gpus_per_nic].astype(float)
        capacity_gbps = np.tile(nic_gbps, 2)
        paths = np.array([gpus.nic[pairs.source], gpus.nic[pairs.destination] + len(nic_gbps)])
        return _flow_rates(capacity_gbps, paths, np.arange(len(pairs)), pairs)

    def flows(self, pairs: Pairs, load_balancer: LoadBalancer, random: np.random.Generator) -> Flows:
        """Split pairs into flows and route them. A pair with no path gets no flow."""
        routed = self.routed(pairs, load_balancer.rail_local)
        flows_per_plane = load_balancer.flows_per_plane
        pair_of_flow = np.repeat(routed.pair, flows_per_plane)
        if load_balancer.mode == LoadBalancing.SPRAY:
            capacity_gbps = self.aggregated_links.gbps
            link_of_hop = self.aggregated_links.of_hop
            paths = self._sprayed_paths(routed)
        else:
            capacity_gbps = self.routes.gbps.astype(float)
            link_of_hop = np.arange(len(capacity_gbps))
            first_link = np.repeat(routed.first_link, flows_per_plane)
            last_link = np.repeat(routed.last_link, flows_per_plane)
            paths = forward(self.routes, first_link, last_link, load_balancer.mode, random)
        return Flows(capacity_gbps, link_of_hop, paths, pair_of_flow)

    def deliver(self, pairs: Pairs, load_balancer: LoadBalancer, random: np.random.Generator) -> Trial:
        """Run one trial. The two GPUs of each pair must be in different scale-up domains."""
        capacity_gbps, link_of_hop, paths, pair_of_flow = self.flows(pairs, load_balancer, random)
        flow_gbps = _flow_rates(capacity_gbps, paths, pair_of_flow, pairs)

        ideal_gbps = self.ideal_gbps(pairs)
        flows_of_pair = np.bincount(pair_of_flow, minlength=len(pairs))
        stranded_pairs = int((flows_of_pair == 0).sum())
        stranded_flows = stranded_pairs * load_balancer.flows_per_plane * self.gpus.planes
        # This is what each flow's pair would get, if all its flows were as fast.
        pair_gbps = flow_gbps * flows_of_pair[pair_of_flow]
        efficiency = np.append(pair_gbps / ideal_gbps[pair_of_flow], np.zeros(stranded_flows))
        efficiency.sort()

        def count_hop_loads() -> HopLoads:
            ideal_flow_gbps = ideal_gbps[pair_of_flow] / flows_of_pair[pair_of_flow]
            offered_gbps = loads(paths, ideal_flow_gbps, len(capacity_gbps))
            flows = loads(paths, None, len(capacity_gbps))
            return HopLoads(offered=offered_gbps[link_of_hop] / capacity_gbps[link_of_hop], flows=flows[link_of_hop])

        return Trial(
            pairs=len(pairs),
            flows=len(pair_of_flow),
            stranded_pairs=stranded_pairs,
            gbps=float(flow_gbps.sum()),
            mean=float(flow_gbps.sum() / ideal_gbps.sum()),
            median=float(efficiency[(len(efficiency) - 1) // 2] + efficiency[len(efficiency) // 2]) / 2,
            slowest=float(efficiency[0]),
            slowest_pair_gbps=0.0 if stranded_pairs else float(pair_gbps.min()),
            count_hop_loads=count_hop_loads,
        )

    def even_offered(self, pairs: Pairs, load_balancer: LoadBalancer) -> Floats:
        """Return a trial's `offered` with no chance in it, as if each pair had countless flows."""
        routes = self.routes
        links = self.fabric.links
        routed = self.routed(pairs, load_balancer.rail_local)
        planes_of_pair = np.bincount(routed.pair)
        gbps = self.ideal_gbps(pairs)[routed.pair] / planes_of_pair[routed.pair]
        if load_balancer.mode == LoadBalancing.SPRAY:
            aggregated = self.aggregated_links
            offered_gbps = loads(self._sprayed_paths(routed), gbps, len(aggregated.gbps))
            return np.asarray(offered_gbps[aggregated.of_hop] / aggregated.gbps[aggregated.of_hop])

        source_leaf = links.b[routed.first_link]
        last_leaf = links.b[routed.last_link]
        destination_class = np.where(routed.distance > 0, routes.class_of[last_leaf], -1)

        def demand(leaf_class: int) -> LeafDemand:
            rows = np.flatnonzero(destination_class == leaf_class)
            return LeafDemand(
                sent=np.bincount(source_leaf[rows], gbps[rows], routes.device_count).astype(float),
                received=np.bincount(last_leaf[rows], gbps[rows], routes.device_count).astype(float),
            )

        server_hops = np.array([routed.first_link, routed.last_link + len(links)])
        on_server_links = loads(server_hops, gbps, len(routes.gbps))
        between_switches = fluid_loads(routes, demand, weighted=load_balancer.mode == LoadBalancing.WEIGHTED)
        return np.asarray((on_server_links + between_switches) / routes.gbps)

    def routed(self, pairs: Pairs, rail_local: bool) -> RoutedPairs:
        """Find each pair's first and last link in each plane in which it has a route."""
        gpus = self.gpus
        sender = pairs.source
        receiver = pairs.destination
        if rail_local:
            sender = gpus.on_rail(sender, gpus.rail[receiver])
        # Raveling gives an entry for each pair in each plane.
        distance = leaf_distance(self.routes, gpus.leaf[sender].ravel(), gpus.leaf[receiver].ravel())
        rows = np.flatnonzero(distance >= 0)
        return RoutedPairs(
            pair=rows // gpus.planes,
            first_link=gpus.link[sender].ravel()[rows],
            last_link=gpus.link[receiver].ravel()[rows],
            distance=distance[rows],
        )

    def _sprayed_paths(self, routed: RoutedPairs) -> Ints:
        """List the aggregated links that each flow takes, with a column for each flow."""
        links = self.fabric.links
        aggregated = self.aggregated_links
        between_leaves = aggregated.between(links.b[routed.first_link], links.b[routed.last_link], routed.distance)
        out_of_server = aggregated.of_hop[routed.first_link]
        into_server = aggregated.of_hop[routed.last_link + len(links)]
        return np.array([out_of_server, *between_leaves, into_server])


def _flow_rates(capacity_gbps: Floats, paths: Ints, pair_of_flow: Ints, pairs: Pairs) -> Floats:
    """Share the links max-min fairly. The rate that a pair wants acts as one more link, which its flows share."""
    if len(pair_of_flow):
        # A step that no flow takes would only cost time.
        paths = paths[(paths != UNUSED).any(axis=1)]
    if pairs.wanted_gbps is None:
        return fair_rates(capacity_gbps, paths)
    demand_link = len(capacity_gbps) + pair_of_flow
    return fair_rates(np.append(capacity_gbps, pairs.wanted_gbps), np.array([*paths, demand_link]))
