"""Simulates an all-to-all that is too large to list: its flows are counted by leaf, and never made.

The slowest flow is that on the fullest link, whose load is the fluid one plus the scatter of hashing. The mean and
median come from classes of flows over aggregated links, so on a damaged or uneven fabric they are upper bounds.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.enums import LoadBalancing
from fabricdesign.model import SERVER, Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.aggregated_links import OTHER_POD, SAME_LEAF, SAME_POD
from fabricdesign.simulation.delivery import FlowSimulator, HopLoads, LoadBalancer, Trial
from fabricdesign.simulation.fair_rates import fair_rates
from fabricdesign.simulation.forwarding import LeafDemand, fluid_loads


class _PairsByDistance(NamedTuple):
    """For each port, the number of GPU pairs that it sends for, by how far away the receiver is."""

    same_leaf: Floats
    same_pod: Floats
    other_pod: Floats

    @property
    def leaving_leaf(self) -> Floats:
        return self.same_pod + self.other_pod

    @property
    def total(self) -> Floats:
        return self.same_leaf + self.leaving_leaf


class _FlowClasses(NamedTuple):
    """The pairs of one job that leave one leaf for one distance, which all get the same rate."""

    gbps: Floats
    """What each pair of the class gets in its plane."""
    pairs: Floats
    ideal_pair_gbps: Floats


class AllToAll:
    """An all-to-all within each job. Its arrays have an entry for each port: a job's linked GPU in one plane."""

    def __init__(self, simulator: FlowSimulator, jobs: list[Ints], load_balancer: LoadBalancer) -> None:
        self.simulator = simulator
        self.load_balancer = load_balancer
        gpus = simulator.gpus

        # These have an entry for each GPU of a job. Its peers are the job's GPUs in other scale-up domains.
        member = np.concatenate(jobs)
        job = np.repeat(np.arange(len(jobs)), [len(members) for members in jobs])
        job_domain = distinct_rows(job, gpus.domain[member])[1]
        peers = np.bincount(job)[job] - np.bincount(job_domain)[job_domain]
        self.pairs = int(peers.sum())
        # Where domains differ in size or servers in speed, the GPUs with the least for each peer set the pace.
        pair_gbps = gpus.line_gbps[member] / gpus.gpus_per_nic / np.maximum(1, peers)
        job_pair_gbps = np.array([pair_gbps[job == number].min() for number in range(len(jobs))])
        self._ideal_total_gbps = float((peers * job_pair_gbps[job]).sum())

        member_of_port, self._plane = np.nonzero(gpus.link[member] >= 0)
        gpu = member[member_of_port]
        self._job = job[member_of_port]
        self._ideal_pair_gbps = job_pair_gbps[self._job]
        self._link = gpus.link[gpu, self._plane]
        self._leaf = gpus.leaf[gpu, self._plane]

        # A port sends to the ports of its peer group that are outside its scale-up domain.
        if load_balancer.rail_local:
            # It sends only along its rail, but for every GPU of its server.
            self._peer_group = distinct_rows(self._job, self._plane, gpus.rail[gpu])[1]
            self._pairs_per_peer = int(gpus.rail.max()) + 1
        else:
            self._peer_group = distinct_rows(self._job, self._plane)[1]
            self._pairs_per_peer = 1
        self._group_domain = distinct_rows(self._peer_group, gpus.domain[gpu])[1]
        self._pairs_within_leaf = self._count_pairs_within_leaf()
        self._port_pairs = self._count_pairs_by_distance()

        self._hop_gbps = self._fluid_loads(self._ideal_pair_gbps / gpus.planes)
        self._hop_flows = self._fluid_loads(np.full(len(gpu), float(load_balancer.flows_per_plane)))
        self._even_trial = self._trial_without_collisions()

    def trial(self, random: np.random.Generator) -> Trial:
        """Draw how unevenly the flows fall on the links, and slow the slowest flow by the fullest link's overload."""
        flows = self._drawn_hop_flows(random)
        crowding = np.divide(flows, self._hop_flows, out=np.zeros(len(flows)), where=flows > 0)
        offered = self._hop_gbps * crowding / self.simulator.routes.gbps
        slowest = self._even_trial.slowest / max(1, float(offered.max(initial=0)))
        pair_gbps = slowest * float(self._ideal_pair_gbps.min(initial=self.simulator.gpus.line_gbps.max()))
        return replace(
            self._even_trial,
            slowest=slowest,
            slowest_pair_gbps=pair_gbps,
            count_hop_loads=lambda: HopLoads(offered, flows),
        )

    def even_offered(self) -> Floats:
        """Return each hop's offered load over its capacity, were there countless flows."""
        return self._hop_gbps / self.simulator.routes.gbps

    def _count_pairs_within_leaf(self) -> Ints:
        group = distinct_rows(self._peer_group, self._leaf)[1]
        domain = distinct_rows(self._group_domain, self._leaf)[1]
        return self._pairs_per_peer * (np.bincount(group)[group] - np.bincount(domain)[domain])

    def _count_pairs_toward(self, leaf_class: int) -> Ints:
        """Count each port's pairs that have a route to another leaf, of this equivalence class."""
        routes = self.simulator.routes
        in_class = routes.class_of[self._leaf] == leaf_class
        group_ports = np.bincount(self._peer_group, in_class)[self._peer_group].astype(np.int64)
        domain_ports = np.bincount(self._group_domain, in_class)[self._group_domain].astype(np.int64)
        pairs = self._pairs_per_peer * (group_ports - domain_ports) - np.where(in_class, self._pairs_within_leaf, 0)
        has_route = routes.distance(leaf_class)[self._leaf] > 0
        return np.where(has_route, pairs, 0)

    def _count_pairs_by_distance(self) -> _PairsByDistance:
        routes = self.simulator.routes
        same_pod = np.zeros(len(self._leaf))
        other_pod = np.zeros(len(self._leaf))
        for leaf_class in range(len(routes.leaf_classes)):
            pairs = self._count_pairs_toward(leaf_class)
            distance = routes.distance(leaf_class)[self._leaf]
            same_pod += np.where(distance == SAME_POD, pairs, 0)
            other_pod += np.where(distance > SAME_POD, pairs, 0)
        return _PairsByDistance(self._pairs_within_leaf.astype(float), same_pod, other_pod)

    def _sum_by_leaf(self, per_port: Floats) -> Floats:
        return np.bincount(self._leaf, per_port, self.simulator.routes.device_count).astype(float)

    def _fluid_loads(self, per_pair: Floats) -> Floats:
        """Sum an amount over the pairs that take each hop, given the amount for each port. Traffic is symmetric."""
        leaving_leaf = self._sum_by_leaf(self._port_pairs.leaving_leaf * per_pair)
        if self.load_balancer.mode == LoadBalancing.SPRAY:
            load = self._sprayed_loads(per_pair, leaving_leaf)
        else:
            load = self._routed_loads(per_pair, leaving_leaf)
        on_server_link = np.bincount(self._link, self._port_pairs.total * per_pair)[self._link]
        load[self._link] = on_server_link
        load[self._link + len(self.simulator.fabric.links)] = on_server_link
        return load

    def _sprayed_loads(self, per_pair: Floats, leaving_leaf: Floats) -> Floats:
        """Share out what leaves each leaf and pod among its uplinks by speed. The way down carries the same."""
        routes = self.simulator.routes
        aggregated = self.simulator.aggregated_links
        leaving_pod = self._port_pairs.other_pod * per_pair
        upward_load = np.bincount(aggregated.out_of_pod[self._leaf], leaving_pod, len(aggregated.gbps)).astype(float)
        upward_load[: routes.device_count] += leaving_leaf
        upward_link_of_hop = np.tile(aggregated.of_hop[: len(routes.fabric.links)], 2)
        return np.asarray(upward_load[upward_link_of_hop] * routes.gbps / aggregated.gbps[aggregated.of_hop], float)

    def _routed_loads(self, per_pair: Floats, leaving_leaf: Floats) -> Floats:
        routes = self.simulator.routes

        def demand(leaf_class: int) -> LeafDemand:
            return LeafDemand(
                sent=self._sum_by_leaf(self._count_pairs_toward(leaf_class) * per_pair),
                received=np.where(routes.class_of == leaf_class, leaving_leaf, 0),
            )

        return fluid_loads(routes, demand, weighted=self.load_balancer.mode == LoadBalancing.WEIGHTED)

    def _fair_class_rates(self) -> _FlowClasses:
        """Share the links max-min fairly among classes of pairs. Only the way out is limited: the way in mirrors it."""
        aggregated = self.simulator.aggregated_links
        # A source is the ports of one job on one leaf. It has a class for each distance at which it has pairs.
        first_port, source_of_port = distinct_rows(self._leaf, self._job)
        source_count = len(first_port)
        pairs = np.concatenate([np.bincount(source_of_port, count, source_count) for count in self._port_pairs])
        has_pairs = pairs > 0
        pairs = pairs[has_pairs].astype(float)
        source = np.tile(np.arange(source_count), len(self._port_pairs))[has_pairs]
        distance = np.repeat([SAME_LEAF, SAME_POD, OTHER_POD], source_count)[has_pairs]
        leaf = self._leaf[first_port[source]]
        ideal_pair_gbps = self._ideal_pair_gbps[first_port[source]]

        # Two more kinds of link follow the aggregated ones: each source's server links, and each class's demand.
        port_gbps = self.simulator.routes.gbps[self._link] / self.simulator.gpus.gpus_per_nic
        server_links_gbps = np.bincount(source_of_port, port_gbps, source_count)
        wanted_gbps = pairs * ideal_pair_gbps / self.simulator.gpus.planes
        server_links = len(aggregated.gbps) + source
        demand_link = len(aggregated.gbps) + source_count + np.arange(len(source))
        uplinks = aggregated.between(leaf, leaf, distance)
        paths = np.array([server_links, demand_link, uplinks.out_of_leaf, uplinks.out_of_pod])
        gbps = fair_rates(np.concatenate([aggregated.gbps, server_links_gbps, wanted_gbps]), paths, pairs)
        return _FlowClasses(gbps, pairs, ideal_pair_gbps)

    def _trial_without_collisions(self) -> Trial:
        planes = self.simulator.gpus.planes
        classes = self._fair_class_rates()
        routed_in_plane = np.bincount(self._plane, self._port_pairs.total, planes)
        stranded_pairs = int(self.pairs - routed_in_plane.max())

        # One more class, at 0, holds the pairs that have no route in a plane.
        efficiency = np.append(classes.gbps * planes / classes.ideal_pair_gbps, 0)
        weights = np.append(classes.pairs, planes * self.pairs - routed_in_plane.sum())
        order = np.argsort(efficiency)
        median = efficiency[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]

        # A pair that has lost a plane has only the other planes' share of its ideal.
        whole_planes = int((routed_in_plane == self.pairs).sum())
        slowest = 0 if stranded_pairs else max(1, whole_planes) / planes
        total_gbps = float(classes.gbps @ classes.pairs)
        return Trial(
            pairs=self.pairs,
            flows=int(routed_in_plane.sum()) * self.load_balancer.flows_per_plane,
            stranded_pairs=stranded_pairs,
            gbps=total_gbps,
            mean=total_gbps / self._ideal_total_gbps,
            median=median,
            slowest=slowest,
            slowest_pair_gbps=0,
            count_hop_loads=lambda: HopLoads(offered=self._hop_gbps, flows=self._hop_flows),
        )

    def _drawn_hop_flows(self, random: np.random.Generator) -> Floats:
        """Return the flows on each hop in one trial, which scatter around the fluid number unless they are sprayed."""
        routes = self.simulator.routes
        mode = self.load_balancer.mode
        flows = self._hop_flows.copy()
        between_switches = np.tile(routes.fabric.link_tier != SERVER, 2)
        going_down = between_switches & ~routes.rises(np.arange(len(flows)))
        if mode in (LoadBalancing.ECMP, LoadBalancing.WEIGHTED):
            flows[between_switches] = random.poisson(flows[between_switches])
        elif mode == LoadBalancing.FLOWLET:
            # Flowlets even out a switch's uplinks, but know nothing of the way down.
            flows[going_down] = random.poisson(flows[going_down])
        elif mode == LoadBalancing.DESTINATION:
            flows[going_down] *= self._destination_crowding(np.flatnonzero(going_down))
        return flows

    def _destination_crowding(self, down_hops: Ints) -> Floats:
        """Return the most destinations that each hop may serve, over the mean for its aggregated link.

        A destination keeps to one link into its pod and its leaf, so some links serve one more than others.
        """
        aggregated = self.simulator.aggregated_links
        path = aggregated.between(self._leaf, self._leaf, np.full(len(self._leaf), OTHER_POD))
        ports_behind = np.bincount(np.concatenate([path.into_pod, path.into_leaf]), minlength=len(aggregated.gbps))
        link = aggregated.of_hop[down_hops]
        nics_behind = ports_behind[link] / self.simulator.gpus.gpus_per_nic
        mean_destinations: Floats = np.maximum(1, nics_behind) / np.bincount(link)[link]
        return np.ceil(mean_destinations) / mean_destinations
