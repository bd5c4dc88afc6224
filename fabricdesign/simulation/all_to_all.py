"""An all-to-all too large to list: its flows are counted by leaf, and never made.

The slowest flow is that on the fullest link, whose load is the fluid one plus the scatter of hashing. The mean and
median come from classes of flows over pooled links, so on a damaged fabric they are upper bounds.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.model import SERVER, Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer, Trial
from fabricdesign.simulation.fair_rates import fair_rates
from fabricdesign.simulation.fluid import fluid_loads

_DISTANCES = (0, 2, 4)


class AllToAll:
    """Works on ports: each linked GPU of a job, in each plane."""

    def __init__(self, simulator: FlowSimulator, jobs: list[Ints], load_balancer: LoadBalancer) -> None:
        self.simulator, self.load_balancer, gpus = simulator, load_balancer, simulator.gpus
        member, job = np.concatenate(jobs), np.repeat(np.arange(len(jobs)), [len(own) for own in jobs])
        home = distinct_rows(job, gpus.domain[member])[1]
        peers = np.bincount(job)[job] - np.bincount(home)[home]
        self.pairs = int(peers.sum())
        # Where domains differ in size, the GPUs with the most peers set the pace.
        pair_gbps = np.array([gpus.line_gbps / max(1, peers[job == number].max()) for number in range(len(jobs))])
        self._ideal_total_gbps = float((peers * pair_gbps[job]).sum())
        row, self.plane = np.nonzero(gpus.link[member] >= 0)
        gpu, self.job, self.pair_gbps = member[row], job[row], pair_gbps[job[row]]
        self.link, self.leaf = gpus.link[gpu, self.plane], gpus.leaf[gpu, self.plane]
        self.pairs_each = int(gpus.rail.max()) + 1 if load_balancer.rail_local else 1
        self.group = distinct_rows(self.job, self.plane, gpus.rail[gpu] * load_balancer.rail_local)[1]
        self.home = distinct_rows(self.group, gpus.domain[gpu])[1]
        self._at_leaf = self._peers_sharing(self.leaf)
        self.reach = np.zeros((len(_DISTANCES), len(gpu)))
        """Each port's pairs, by distance."""
        self.reach[0] = self._at_leaf
        for number in range(len(simulator.routes.twins)):
            pairs, distance = self._toward(number), simulator.routes.distance(number)[self.leaf]
            self.reach[1:] += pairs * np.array([distance == _DISTANCES[1], distance > _DISTANCES[1]])
        self._gbps = self._fluid(self.pair_gbps / gpus.planes)
        self._flows = self._fluid(np.full(len(gpu), float(load_balancer.flows_per_plane)))
        self._fair = self._fair_share()

    def _peers_sharing(self, mark: Ints) -> Ints:
        group, home = (distinct_rows(own, mark)[1] for own in (self.group, self.home))
        return self.pairs_each * (np.bincount(group)[group] - np.bincount(home)[home])

    def _toward(self, number: int) -> Ints:
        """Each port's pairs with those twins, other than its own leaf."""
        there = self.simulator.routes.table_of[self.leaf] == number
        group, home = (np.bincount(own, there)[own].astype(np.int64) for own in (self.group, self.home))
        pairs = self.pairs_each * (group - home) - self._at_leaf * there
        return pairs * (self.simulator.routes.distance(number)[self.leaf] > 0)  # type: ignore[no-any-return]

    def _fluid(self, each: Floats) -> Floats:
        """For each hop, the sum over its pairs. Traffic is the same both ways."""
        routes, links = self.simulator.routes, self.simulator.fabric.links
        away = np.bincount(self.leaf, self.reach[1:].sum(axis=0) * each, routes.devices).astype(float)
        if self.load_balancer.mode == "spray":
            pools, far = self.simulator.pools, self.reach[2] * each
            pod = pools.between(self.leaf, self.leaf, np.full(len(far), _DISTANCES[2]))[1]
            up = np.bincount(pod, far, len(pools.gbps))
            up[: routes.devices] += away
            pool = np.tile(pools.of_hop[: len(links)], 2)
            load = up[pool] * routes.gbps / pools.gbps[pools.of_hop]
        else:

            def demand(number: int) -> tuple[Floats, Floats]:
                sent = np.bincount(self.leaf, self._toward(number) * each, routes.devices).astype(float)
                return sent, away * (routes.table_of == number)

            load = fluid_loads(routes, demand, self.load_balancer.mode == "weighted")
        load[self.link] = load[self.link + len(links)] = self.reach.sum(axis=0) * each
        return np.asarray(load, float)

    def _fair_share(self) -> Trial:
        """A class is a leaf's pairs of one job at one distance. Only the way out is limited: the way in mirrors it."""
        gpus, pools = self.simulator.gpus, self.simulator.pools
        first, kind = distinct_rows(self.leaf, self.job)
        copies = np.concatenate([np.bincount(kind, pairs, len(first)) for pairs in self.reach]).astype(float)
        own, distance = np.tile(np.arange(len(first)), len(_DISTANCES)), np.repeat(_DISTANCES, len(first))
        own, distance, copies = own[copies > 0], distance[copies > 0], copies[copies > 0]
        hosts_gbps = np.bincount(kind, self.simulator.routes.gbps[self.link], len(first))
        leaf = self.leaf[first[own]]
        wanted_gbps = copies * self.pair_gbps[first[own]] / gpus.planes
        wanted = len(pools.gbps) + len(first) + np.arange(len(own))
        paths = np.array([len(pools.gbps) + own, wanted, *pools.between(leaf, leaf, distance)[:2]])
        gbps = fair_rates(np.concatenate([pools.gbps, hosts_gbps, wanted_gbps]), paths, copies)
        routed = np.bincount(self.plane, self.reach.sum(axis=0), gpus.planes)
        stranded = int(self.pairs - routed.max())
        efficiency = np.append(gbps * gpus.planes / self.pair_gbps[first[own]], 0)
        order, weights = np.argsort(efficiency), np.append(copies, gpus.planes * self.pairs - routed.sum())
        median = efficiency[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]
        total_gbps = float(gbps @ copies)
        # A pair that has lost a plane has only the others' share of its ideal.
        slowest = 0 if stranded else max(1, int((routed == self.pairs).sum())) / gpus.planes
        flows = int(routed.sum()) * self.load_balancer.flows_per_plane
        mean = total_gbps / self._ideal_total_gbps
        return Trial(self.pairs, flows, stranded, total_gbps, mean, median, slowest, 0, self._gbps, self._flows)

    def trial(self, random: np.random.Generator) -> Trial:
        routes, fabric, mode = self.simulator.routes, self.simulator.fabric, self.load_balancer.mode
        tier, hops = np.tile(fabric.link_tier, 2), np.arange(len(routes.gbps))
        flows, hashed = self._flows.copy(), tier != SERVER
        if mode in ("ecmp", "weighted", "flowlet"):
            hashed &= ~routes.rises(hops) | (mode != "flowlet")
            flows[hashed] = random.poisson(flows[hashed])
        elif mode == "destination":
            # A destination keeps to one link into its pod and its leaf, so some links serve one more than others.
            pools, into = self.simulator.pools, np.flatnonzero(hashed & ~routes.rises(hops))
            ways_in = pools.between(self.leaf, self.leaf, np.full(len(self.leaf), _DISTANCES[2]))[2:]
            ports, pool = np.bincount(ways_in.ravel(), minlength=len(pools.gbps)), pools.of_hop[into]
            each = np.maximum(1, ports[pool]) / np.bincount(pool)[pool]
            flows[into] *= np.ceil(each) / each
        offered = self._gbps * np.divide(flows, self._flows, out=np.zeros(len(flows)), where=flows > 0) / routes.gbps
        slowest = self._fair.slowest / max(1, float(offered.max(initial=0)))
        pair_gbps = slowest * float(self.pair_gbps.min(initial=self.simulator.gpus.line_gbps))
        return replace(self._fair, slowest=slowest, slowest_pair_gbps=pair_gbps, offered=offered, hop_flows=flows)

    def even_offered(self) -> Floats:
        return self._gbps / self.simulator.routes.gbps
