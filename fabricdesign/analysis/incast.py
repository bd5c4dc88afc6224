"""Estimates how deep a sustained incast queues in a switch, and whether PFC then pauses the senders.

A port pauses when it holds alpha times what the lossless pool has free, so n ports fill n alpha / (1 + n alpha) of the
pool, as in the DCQCN paper. More queue pairs are hashed over more ports, which raises that.

In ns-3's 35 incasts, every peak is within 40% of this estimate, and every first burst that ends in 300 us within 20%.
So were 97% and 98% in 156 runs of our own packets: 13 designs from 200G to 800G, with 2 to 64 senders and 1 to 16 queue
pairs.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from fabricdesign.analysis.buffers import Buffers, pause_threshold_bytes
from fabricdesign.analysis.incast_queue import RATE_PER_GBPS, IncastLoad, QueuePeaks, queue_peaks
from fabricdesign.analysis.incast_traffic import IncastTraffic, incast_ingress
from fabricdesign.analysis.latency import FEC_NS, SWITCH_NS, round_trip_s
from fabricdesign.catalog.nic_models import NicModel, compared_nic_models
from fabricdesign.model import SERVER, Ints, Network
from fabricdesign.model.columns import ColumnTable, distinct_rows, least
from fabricdesign.model.media import CABLE_NS_PER_M
from fabricdesign.model.routing import FULL_ROCE_MTU
from fabricdesign.records import dataclass

Pauses = Literal["no", "maybe", "yes"]

# After the first burst, a peak depends on how the senders' timers happen to fall. These are margins for that.
_SURELY_OVER = 1.2
_SURELY_UNDER = 0.75
_LIMIT_OVER_PAUSE = 1.3
"""The queue is followed no further than this, where the answer is no longer in doubt."""
_LIMIT_STEP_BYTES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class IncastOutcome:
    """What an incast does to the queue, under one model of the senders."""

    nic_model: str | None
    """The model of DCQCN, or None with PFC alone."""
    first_burst_bytes: int
    """The queue's peak before it first shrinks."""
    peak_bytes: int
    """Its highest peak, which may come when the senders speed up again."""
    pauses: Pauses
    """Whether PFC pauses the senders. It is `maybe` where the peak is too near the threshold to tell."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PauseDepths(ColumnTable):
    """How deep an incast's queue is as PFC acts, with a row for each row of `Buffers`."""

    first_pause_bytes: Ints
    """From here, the busiest ingress port may send a pause."""
    pause_bytes: Ints
    """Here they all do."""
    paused_bytes: Ints
    """Here the pauses have taken effect."""


def _pause_depths(network: Network, buffers: Buffers, traffic: IncastTraffic, port_gbps: Ints) -> PauseDepths:
    ingress = incast_ingress(network.fabric, buffers.device, traffic)
    pool_bytes = buffers.pool_bytes.astype(float)
    pause_bytes = ingress.ports * pause_threshold_bytes(pool_bytes, buffers.alpha, ingress.ports)
    ports_as_busy = 1 / ingress.busiest_share
    first_pause_bytes = ports_as_busy * pause_threshold_bytes(pool_bytes, buffers.alpha, ports_as_busy)
    # The senders go on for a link's round trip after a pause.
    round_trip_us = 2 * (buffers.longest_m * CABLE_NS_PER_M + SWITCH_NS[network.fabric.protocol] + FEC_NS) / 1000
    late_bytes = np.minimum(ingress.ports, traffic.senders) * port_gbps * RATE_PER_GBPS * round_trip_us
    return PauseDepths(
        first_pause_bytes=first_pause_bytes.astype(np.int64),
        pause_bytes=pause_bytes.astype(np.int64),
        paused_bytes=np.minimum(pause_bytes + late_bytes, buffers.buffer_bytes).astype(np.int64),
    )


class Incasts:
    """One incast, to the slowest port of each switch in turn. A switch is a row of `buffers`."""

    def __init__(self, network: Network, buffers: Buffers, traffic: IncastTraffic) -> None:
        self.network = network
        self.buffers = buffers
        self.traffic = traffic
        fabric = network.fabric
        port_gbps = np.tile(fabric.links.speed_gbps, 2)
        self._slowest_gbps = least(fabric.end_device, port_gbps, len(fabric.devices))[buffers.device]
        self.depths = _pause_depths(network, buffers, traffic, self._slowest_gbps)
        self._sender_gbps = int(fabric.links.speed_gbps[fabric.link_tier == SERVER].max(initial=0))
        # Both are rounded, so that all switches, and designs that differ by a few meters of cable, share their runs.
        deepest_bytes = _LIMIT_OVER_PAUSE * self.depths.paused_bytes.max(initial=0)
        self._limit_bytes = _LIMIT_STEP_BYTES * math.ceil(deepest_bytes / _LIMIT_STEP_BYTES)
        self._round_trip_us = round(round_trip_s(network) * 1e6, 1)

    def alike(self, rows: Ints) -> list[Ints]:
        """Group the switches whose queues behave alike, and put the first to pause at the head of each group."""
        rows = rows[np.argsort(self.depths.pause_bytes[rows], kind="stable")]
        model_number = self.network.fabric.model_number[self.buffers.device[rows]]
        firsts, group = distinct_rows(model_number, self._slowest_gbps[rows])
        return [rows[group == number] for number in range(len(firsts))]

    def outcome(self, row: int) -> IncastOutcome:
        """Estimate the incast with the design's own NIC model."""
        return self._outcome(row, self._load(row), self.traffic.nic_model)

    def compared(self, row: int) -> tuple[IncastOutcome, ...]:
        """Estimate it with each of the NIC models that are compared, the design's own first."""
        if self.traffic.nic_model is None:
            return (self.outcome(row),)
        load = self._load(row)
        return tuple(self._outcome(row, load, model) for model in compared_nic_models(self.traffic.nic_model))

    def within_nccl_limit(self, row: int) -> IncastOutcome | None:
        """Estimate it for senders that keep no more in flight than NCCL does, unless the intent states a window."""
        if self.traffic.nccl_window_bytes is None:
            return None
        load = replace(self._load(row), window_bytes=self.traffic.nccl_window_bytes)
        return self._outcome(row, load, self.traffic.nic_model)

    def pauses_before_feedback(self, row: int) -> bool:
        """Tell whether the queue fills before full marking can reach the senders, so that no NIC could prevent it."""
        load = self._load(row)
        excess_rate = (load.senders * load.sender_gbps - load.marking.gbps) * RATE_PER_GBPS
        unheard_bytes = min(load.marking.max_bytes + excess_rate * load.round_trip_us, load.deepest_queue_bytes)
        return bool(unheard_bytes > self.depths.pause_bytes[row])

    def _load(self, row: int) -> IncastLoad:
        assert self.network.lossless
        policy = self.network.lossless.policies[self.network.fabric.names[self.buffers.device[row]]]
        return IncastLoad(
            senders=self.traffic.senders,
            queue_pairs=self.traffic.queue_pairs,
            sender_gbps=self._sender_gbps,
            marking=min(policy.markings, key=lambda marking: abs(marking.gbps - self._slowest_gbps[row])),
            round_trip_us=self._round_trip_us,
            packet_bytes=FULL_ROCE_MTU,
            window_bytes=self.traffic.window_bytes,
        )

    def _outcome(self, row: int, load: IncastLoad, model: NicModel | None) -> IncastOutcome:
        depths = self.depths
        peaks = queue_peaks(load, model, self._limit_bytes)
        paused_bytes = int(depths.paused_bytes[row])
        return IncastOutcome(
            nic_model=model.id if model else None,
            first_burst_bytes=min(round(peaks.first_burst_bytes), paused_bytes),
            peak_bytes=min(round(peaks.peak_bytes), paused_bytes),
            pauses=pauses(load, peaks, depths.first_pause_bytes[row], depths.pause_bytes[row]),
        )


def pauses(load: IncastLoad, peaks: QueuePeaks, first_pause_bytes: float, pause_bytes: float) -> Pauses:
    """Tell whether PFC fires, given the queues at which the busiest ingress port may pause, and at which all do."""
    if load.deepest_queue_bytes <= first_pause_bytes:
        return "no"
    if peaks.first_burst_bytes >= pause_bytes or peaks.peak_bytes >= _SURELY_OVER * pause_bytes:
        return "yes"
    if peaks.peak_bytes >= _SURELY_UNDER * first_pause_bytes:
        return "maybe"
    return "no"
