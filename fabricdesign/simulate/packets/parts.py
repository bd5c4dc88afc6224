"""Splits traffic into parts that can share no link, so that some of them can be run without the rest."""

from __future__ import annotations

import numpy as np

from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import ColumnTable, components, greatest
from fabricdesign.records import dataclass
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.fair_rates import UNUSED, loads
from fabricdesign.simulation.traffic import Pairs


@dataclass(frozen=True, eq=False, kw_only=True)
class Parts(ColumnTable):
    """Parts of some traffic that meet only in the buffers of switches, however they are routed."""

    of_pair: Ints
    """The part of each pair, numbered from 0. The other arrays have an entry for each part."""
    byte_hops: Floats
    """Its payload, counted once for each link."""
    busiest_ns: Floats
    """What its busiest NIC, leaf or pod needs for its payload."""

    def __len__(self) -> int:
        return len(self.byte_hops)


def independent_parts(simulator: FlowSimulator, pairs: Pairs, size_bytes: Floats, rail_local: bool) -> Parts:
    """Join the pairs that leave or enter by the same NIC, leaf or pod. Every pair must have a path."""
    # A sprayed flow takes every link that a flow of its pair could take in any mode.
    sprayed = LoadBalancer(LoadBalancing.SPRAY, 1, rail_local)
    flows = simulator.flows(pairs, sprayed, np.random.default_rng(0))
    pair = flows.pair_of_flow
    is_used = flows.paths != UNUSED
    link_of_its_own = len(flows.capacity_gbps) + np.arange(len(pair))
    steps = np.where(is_used, flows.paths, link_of_its_own)[is_used.any(axis=1)]
    part = components(pair, *steps)
    count = int(part.max()) + 1

    flow_bytes = size_bytes[pair] / np.bincount(pair)[pair]
    link_bytes = loads(flows.paths, flow_bytes, len(flows.capacity_gbps))
    link_ns = np.divide(8 * link_bytes, flows.capacity_gbps, out=np.zeros(len(link_bytes)), where=link_bytes > 0)
    flow_ns = np.where(is_used, link_ns[flows.paths], 0).max(axis=0)
    hops = simulator.routed(pairs, rail_local).distance + 2
    return Parts(
        of_pair=greatest(pair, part, len(pairs)),
        byte_hops=np.bincount(part, flow_bytes * hops).astype(float),
        busiest_ns=greatest(part, flow_ns, count),
    )
