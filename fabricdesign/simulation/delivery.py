"""What a set of GPU pairs gets from the fabric, in one trial."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fabricdesign.analysis import Routes
from fabricdesign.model import Design, Floats, Ints
from fabricdesign.model.columns import ColumnTable
from fabricdesign.simulation.aggregated_links import AggregatedLinks
from fabricdesign.simulation.fair_rates import UNUSED, fair_rates, loads
from fabricdesign.simulation.fluid import fluid_loads
from fabricdesign.simulation.forwarding import forward, leaf_distance
from fabricdesign.simulation.gpus import Gpus, gpus_of
from fabricdesign.simulation.traffic import Pairs


@dataclass(frozen=True)
class LoadBalancer:
    mode: str
    """`ecmp`, `weighted`, `flowlet`, `spray` or `destination`."""
    queue_pairs: int
    rail_local: bool = False
    """Whether a GPU first hands its data to the NIC, in its own server, that is on the destination's rail."""

    @property
    def flows_per_plane(self) -> int:
        """Queue pairs that can't part ways are one flow."""
        return 1 if self.mode in ("spray", "destination") else self.queue_pairs


@dataclass(frozen=True, eq=False)
class Trial(ColumnTable):
    """Efficiency is a rate over the ideal: what only the GPUs' own links would allow. A pair with no path has 0."""

    pairs: int
    flows: int
    stranded_pairs: int
    gbps: float
    mean: float
    median: float
    slowest: float
    slowest_pair_gbps: float
    """A pair divides its data evenly among its flows, so this is its slowest flow's rate times their number."""
    offered: Floats
    """For each hop, the ideal rates of its flows over its capacity."""
    hop_flows: Floats


@dataclass(frozen=True, eq=False)
class _Legs:
    """A row for each pair in each plane that has a route for it."""

    pair: Ints
    first_link: Ints
    last_link: Ints
    distance: Ints


class FlowSimulator:
    """A fabric with its routes and its GPUs."""

    def __init__(self, routes: Routes, gpus: Gpus) -> None:
        self.routes, self.gpus, self.fabric = routes, gpus, routes.fabric

    @classmethod
    def of(cls, design: Design, routes: Routes | None = None) -> FlowSimulator:
        spec, server = design.spec.fabric, design.spec.fabric.host.server
        tenants = np.array(design.spec.tenant_by_server)
        gpus = gpus_of(design.fabric, spec.host.mode.gbps * spec.planes, server.scale_up_gpus // server.gpus, tenants)
        return cls(routes or Routes.of(design.gpu_network), gpus)

    @cached_property
    def pools(self) -> AggregatedLinks:
        return AggregatedLinks(self.routes)

    def ideal_gbps(self, pairs: Pairs) -> Floats:
        count = len(self.gpus)
        paths = np.array([pairs.source, pairs.destination + count])
        return _limited(np.full(2 * count, float(self.gpus.line_gbps)), paths, np.arange(len(pairs)), pairs)

    def deliver(self, pairs: Pairs, load_balancer: LoadBalancer, random: np.random.Generator) -> Trial:
        """The pairs are in different scale-up domains."""
        legs, ideal_gbps = self._legs(pairs, load_balancer.rail_local), self.ideal_gbps(pairs)
        copies = load_balancer.flows_per_plane
        pair = np.repeat(legs.pair, copies)
        if load_balancer.mode == "spray":
            capacity, resource, paths = self.pools.gbps, self.pools.of_hop, self._pooled(legs)
        else:
            capacity, resource = self.routes.gbps.astype(float), np.arange(len(self.routes.gbps))
            ends = np.repeat(legs.first_link, copies), np.repeat(legs.last_link, copies)
            paths = forward(self.routes, *ends, load_balancer.mode, random)
        gbps = _limited(capacity, paths, pair, pairs)
        flows = np.bincount(pair, minlength=len(pairs))
        stranded = int((flows == 0).sum())
        efficiency = np.append(gbps * flows[pair] / ideal_gbps[pair], np.zeros(stranded * copies * self.gpus.planes))
        return Trial(
            len(pairs),
            len(pair),
            stranded,
            float(gbps.sum()),
            float(gbps.sum() / ideal_gbps.sum()),
            float(np.median(efficiency)),
            float(efficiency.min()),
            0.0 if stranded else float((gbps * flows[pair]).min()),
            loads(paths, ideal_gbps[pair] / flows[pair], len(capacity))[resource] / capacity[resource],
            loads(paths, None, len(capacity))[resource],
        )

    def even_offered(self, pairs: Pairs, load_balancer: LoadBalancer) -> Floats:
        """A trial's `offered` with no chance in it: as if each pair had countless flows."""
        legs, routes, links = self._legs(pairs, load_balancer.rail_local), self.routes, self.fabric.links
        gbps = self.ideal_gbps(pairs)[legs.pair] / np.bincount(legs.pair)[legs.pair]
        if load_balancer.mode == "spray":
            pools = self.pools
            return np.asarray(loads(self._pooled(legs), gbps, len(pools.gbps))[pools.of_hop] / pools.gbps[pools.of_hop])
        source, last = links.b[legs.first_link], links.b[legs.last_link]
        table = np.where(legs.distance > 0, routes.table_of[last], -1)

        def demand(number: int) -> tuple[Floats, Floats]:
            rows = np.flatnonzero(table == number)
            sent, received = (np.bincount(end[rows], gbps[rows], routes.devices) for end in (source, last))
            return sent.astype(float), received.astype(float)

        on_hosts = loads(np.array([legs.first_link, legs.last_link + len(links)]), gbps, len(routes.gbps))
        return np.asarray((on_hosts + fluid_loads(routes, demand, load_balancer.mode == "weighted")) / routes.gbps)

    def _legs(self, pairs: Pairs, rail_local: bool) -> _Legs:
        gpus, last = self.gpus, pairs.destination
        first = gpus.on_rail(pairs.source, gpus.rail[last]) if rail_local else pairs.source
        distance = leaf_distance(self.routes, gpus.leaf[first].ravel(), gpus.leaf[last].ravel())
        rows = np.flatnonzero(distance >= 0)
        return _Legs(rows // gpus.planes, gpus.link[first].ravel()[rows], gpus.link[last].ravel()[rows], distance[rows])

    def _pooled(self, legs: _Legs) -> Ints:
        links, pools = self.fabric.links, self.pools
        between = pools.between(links.b[legs.first_link], links.b[legs.last_link], legs.distance)
        return np.array([pools.of_hop[legs.first_link], *between, pools.of_hop[legs.last_link + len(links)]])


def _limited(capacity: Floats, paths: Ints, pair: Ints, pairs: Pairs) -> Floats:
    """What a pair wants acts as one more link, which its flows share."""
    paths = paths[(paths != UNUSED).any(axis=1)] if len(pair) else paths
    if pairs.wanted_gbps is None:
        return fair_rates(capacity, paths)
    return fair_rates(np.append(capacity, pairs.wanted_gbps), np.array([*paths, len(capacity) + pair]))
