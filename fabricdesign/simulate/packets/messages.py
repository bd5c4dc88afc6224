"""What each pair of GPUs sends in a run of packets."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from fabricdesign.model import Floats
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.congestion import NCCL_PEER_BYTES, NCCL_RING_BYTES
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import refuse_too_many_flows
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulation.experiment import Experiment
from fabricdesign.simulation.goodput import bus_factor
from fabricdesign.simulation.traffic import Pairs

USUAL_COLLECTIVE_BYTES = 64 * 2**20
_NCCL_BYTES_IN_FLIGHT = {"all-reduce": NCCL_RING_BYTES, "all-to-all": NCCL_PEER_BYTES}


@dataclass(frozen=True, eq=False, kw_only=True)
class Messages:
    """Pairs of GPUs that all start at once."""

    pairs: Pairs
    size_bytes: Floats
    """The payload of each pair, which is infinite where it sends without end."""
    pair_window_bytes: float = math.inf
    """What the software keeps in flight for one pair, over all its queue pairs."""


def scenario_messages(experiment: Experiment, options: PacketOptions, trial: int) -> Messages:
    """List the scenario's traffic. Unless the options give a size, it has no end, but for a collective."""
    pattern = experiment.scenario.traffic
    experiment.refuse_if_off_network()
    if pattern == "all-to-all":
        # Listing the pairs would itself take too long.
        refuse_too_many_flows(sum(len(job) ** 2 for job in experiment.jobs) * experiment.load_balancer.queue_pairs)
    pairs = experiment.pairs(trial)
    if pattern not in _NCCL_BYTES_IN_FLIGHT:
        return Messages(pairs=pairs, size_bytes=np.full(len(pairs), float(options.size_bytes or math.inf)))

    size_bytes = options.size_bytes or (math.inf if options.duration_ns else USUAL_COLLECTIVE_BYTES)
    gpus = experiment.simulator.gpus
    # There is at most one job in a tenant.
    tenant = gpus.tenant[pairs.source]
    ranks = np.bincount(gpus.tenant[np.concatenate(experiment.jobs)])[tenant]
    if pattern == "all-to-all":
        share = 1 / ranks
    else:
        # A job's rings share its data, and each leaves every scale-up domain once.
        stop = distinct_rows(tenant, gpus.domain[pairs.source])[1]
        share = np.array([bus_factor(pattern, count) for count in ranks.tolist()]) / np.bincount(stop)[stop]
    return Messages(
        pairs=replace(pairs, wanted_gbps=None),
        size_bytes=size_bytes * share,
        pair_window_bytes=_NCCL_BYTES_IN_FLIGHT[pattern],
    )
