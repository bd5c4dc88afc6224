"""Routes traffic over a design, and cuts the design down to the links and switches that the traffic can touch."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.analysis.routes import Routes
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER, Bools, Design, Floats, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, ranges, take
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import refuse_too_many_flows
from fabricdesign.simulate.packets.options import NicBehavior
from fabricdesign.simulate.packets.ports import packet_ports
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.fair_rates import UNUSED
from fabricdesign.simulation.forwarding import forward
from fabricdesign.simulation.goodput import goodput
from fabricdesign.simulation.packets.setup import NO_LINK, AdaptiveRouting, PacketFlows, PacketSetup
from fabricdesign.simulation.traffic import Pairs

FLOWLET_GAP_NS = 128_000
"""The inactivity interval that our Junos configs set. The other systems' are not known to us."""
_ADAPTIVE_MODES = (LoadBalancing.FLOWLET, LoadBalancing.SPRAY)


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignCut(ColumnTable):
    """A setup for the packet simulator, and where in the design each of its rows came from."""

    setup: PacketSetup
    hop: Ints
    """For each link of the setup, its hop in the design's fabric."""
    device: Ints
    """For each switch of the setup, its index among the fabric's devices."""
    pair: Ints
    """For each flow, its row among the pairs. A pair that has no path has no flow."""

    def with_flows(self, kept: Bools) -> DesignCut:
        """Keep some of the flows, on the paths that they have."""
        adaptive = self.setup.adaptive
        if adaptive:
            adaptive = replace(adaptive, destination=adaptive.destination[kept])
        setup = replace(self.setup, flows=take(self.setup.flows, kept), adaptive=adaptive)
        return replace(self, setup=setup, pair=self.pair[kept])


def cut_design(
    design: Design,
    simulator: FlowSimulator,
    pairs: Pairs,
    size_bytes: Floats,
    balancer: LoadBalancer,
    nics: NicBehavior,
    random: np.random.Generator,
) -> DesignCut:
    """Give each pair its queue pairs in every plane in which it has a path, with equal shares of its bytes."""
    routes = simulator.routes
    routed = simulator.routed(pairs, balancer.rail_local)
    if not len(routed.pair):
        raise _no_path_error(simulator, pairs)
    refuse_too_many_flows(len(routed.pair) * balancer.queue_pairs)
    pair = np.repeat(routed.pair, balancer.queue_pairs)
    first_link = np.repeat(routed.first_link, balancer.queue_pairs)
    last_link = np.repeat(routed.last_link, balancer.queue_pairs)
    is_adaptive = balancer.mode in _ADAPTIVE_MODES
    # Under adaptive routing, a hashed path stands for the length and delay of those that the packets will take.
    path = _packed(forward(routes, first_link, last_link, LoadBalancing.ECMP if is_adaptive else balancer.mode, random))

    is_touched = np.zeros(len(routes.sender), bool)
    is_touched[path[path != NO_LINK]] = True
    adaptive = None
    if is_adaptive:
        leaf_of_link = simulator.fabric.links.b
        adaptive = _next_hop_groups(routes, leaf_of_link[first_link], leaf_of_link[last_link], balancer.mode)
        is_touched[adaptive.group_links] = True
    hops = np.flatnonzero(is_touched)
    link_of_hop = np.cumsum(is_touched) - 1
    senders = np.unique(routes.sender[hops])
    devices = senders[simulator.fabric.tier[senders] != SERVER]
    if adaptive:
        adaptive = replace(adaptive, group=adaptive.group[:, devices], group_links=link_of_hop[adaptive.group_links])

    payload = goodput(design.gpu_network)
    packet_bytes = round(payload.rdma_mtu / payload.configured)
    links, switches = packet_ports(design.gpu_network, hops, devices, packet_bytes)
    flows_of_pair = np.bincount(pair)[pair]
    flows = PacketFlows(
        path=np.where(path == NO_LINK, NO_LINK, link_of_hop[path]),
        size_bytes=size_bytes[pair] / flows_of_pair,
        window_bytes=np.full(len(pair), nics.window_bytes),
        offered_gbps=None if pairs.wanted_gbps is None else pairs.wanted_gbps[pair] / flows_of_pair,
    )
    setup = PacketSetup(
        links=links,
        switches=switches,
        flows=flows,
        packet_bytes=packet_bytes,
        payload_bytes=payload.rdma_mtu,
        nic_model=nics.model,
        adaptive=adaptive,
        reorders=nics.reorders,
    )
    return DesignCut(setup=setup, hop=hops, device=devices, pair=pair)


def _no_path_error(simulator: FlowSimulator, pairs: Pairs) -> InputError:
    gpus = simulator.gpus
    source, destination = (
        f"GPU {gpu} in {simulator.fabric.names[gpus.server[gpu]]}" for gpu in (pairs.source[0], pairs.destination[0])
    )
    message = f"no pair of GPUs has a path, so there are no packets to run: {destination} is cut off from {source}"
    return InputError.at((), message, "fail other parts, or choose the pairs with --traffic FILE")


def _packed(hops_by_step: Ints) -> Ints:
    """Give each flow a row, in which its hops come first and the steps that it does not take come last."""
    path = hops_by_step.T
    path = np.take_along_axis(path, np.argsort(path == UNUSED, axis=1, kind="stable"), axis=1)
    return np.where(path == UNUSED, NO_LINK, path)


def _next_hop_groups(routes: Routes, first_leaf: Ints, last_leaf: Ints, mode: LoadBalancing) -> AdaptiveRouting:
    """List the next hops of each switch that the flows can reach, in the design's own numbers for hops and devices."""
    first_flow, destination = distinct_rows(last_leaf)
    destination_leaf = last_leaf[first_flow]
    group = np.zeros((len(destination_leaf), routes.device_count), np.int64)
    widths = [np.zeros(0, np.int64)]
    hops = [np.zeros(0, np.int64)]

    def add_groups(rows: Ints, switches: Ints, group_widths: Ints, group_hops: Ints) -> None:
        group[rows, switches] = sum(map(len, widths)) + np.arange(len(switches))
        widths.append(group_widths)
        hops.append(group_hops)

    leaves_leaf = first_leaf != last_leaf
    for leaf_class in np.unique(routes.class_of[last_leaf[leaves_leaf]]).tolist():
        table = routes.table(leaf_class)
        flows = leaves_leaf & (routes.class_of[last_leaf] == leaf_class)
        rows = np.unique(destination[flows])
        reached = np.unique(first_leaf[flows])
        for distance in range(int(table.distance[reached].max()), 1, -1):
            switches = reached[table.distance[reached] == distance]
            next_hops = table.hop[ranges(table.start[switches], table.count[switches])]
            # The leaves of a class share these groups.
            add_groups(rows[:, np.newaxis], switches, table.count[switches], next_hops)
            reached = np.union1d(reached, routes.receiver[next_hops])
        spines = reached[table.distance[reached] == 1]
        row_of_group = np.repeat(rows, len(spines))
        spine_of_group = np.tile(spines, len(rows))
        parallel = routes.parallel_hops(spine_of_group, destination_leaf[row_of_group])
        add_groups(row_of_group, spine_of_group, parallel.width, routes.hop_at[ranges(*parallel)])
    return AdaptiveRouting(
        destination=destination,
        group=group,
        group_start=np.append(0, np.cumsum(np.concatenate(widths))),
        group_links=np.concatenate(hops),
        flowlet_gap_ns=FLOWLET_GAP_NS if mode == LoadBalancing.FLOWLET else None,
    )
