"""Follows the queue of a sustained incast: the NICs' DCQCN timers, over one FIFO that drains at its port's speed.

A few queue pairs stand for them all. Each sends whole packets, because a slow one has so few in the queue that it hears
of no congestion, and speeds up while the queue is still deep. Rates are in bytes a microsecond.
"""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.catalog.nic_models import NicModel
from fabricdesign.model import Marking
from fabricdesign.records import dataclass

RATE_PER_GBPS = 125
_RATE_PER_MBPS = RATE_PER_GBPS / 1000
_SAMPLED_QUEUE_PAIRS = 8
_LONGEST_STEP_US = 4.0
_DURATION_US = 10_000
_FULL_SHARE = 0.95
"""A queue this near the deepest that it can be is taken to get there."""
_SHRUNK_SHARE = 0.9
"""The first burst is over once the queue is down to this share of its peak."""
_SHALLOW_SHARE = 0.25
_SETTLED_US = 1000
"""A queue that stays below that share of its peak for this long, and for three of the NIC's increases, has settled."""
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class IncastLoad:
    """Senders that start together at line rate, toward one port, and never finish."""

    senders: int
    queue_pairs: int
    """How many each sender has."""
    sender_gbps: int
    marking: Marking
    """The port's speed and ECN thresholds."""
    round_trip_us: float
    packet_bytes: int
    window_bytes: int | None
    """The most that a queue pair keeps in flight."""

    @property
    def flows(self) -> int:
        return self.senders * self.queue_pairs

    @property
    def window_packets(self) -> float:
        if self.window_bytes is None:
            return math.inf
        return math.ceil(self.window_bytes / self.packet_bytes)

    @property
    def deepest_queue_bytes(self) -> float:
        """The queue at which the senders stop by themselves, with no congestion control."""
        if self.senders * self.sender_gbps <= self.marking.gbps:
            return 0
        sender_bytes = self.queue_pairs * self.window_packets * self.packet_bytes
        # The port drains while the first windows arrive, until acknowledgments let as much in as goes out.
        draining_us = min(self.round_trip_us, sender_bytes / (self.sender_gbps * RATE_PER_GBPS))
        return max(0, self.senders * sender_bytes - draining_us * self.marking.gbps * RATE_PER_GBPS)


class QueuePeaks(NamedTuple):
    """How deep the queue gets, in a buffer that never pauses."""

    first_burst_bytes: float
    """The peak before the queue first shrinks."""
    peak_bytes: float


@lru_cache(maxsize=1024)
def queue_peaks(load: IncastLoad, model: NicModel | None, limit_bytes: int) -> QueuePeaks:
    """Follow the queue until it reaches the limit or settles, for at most 10 ms. With no model, it is PFC alone."""
    if model is None or load.deepest_queue_bytes <= load.marking.min_bytes:
        deepest_bytes = min(load.deepest_queue_bytes, limit_bytes)
        return QueuePeaks(deepest_bytes, deepest_bytes)

    incast = _Incast(load, model)
    settled_us = max(_SETTLED_US, 3 * model.increase_period_us)
    deepest_bytes = min(load.deepest_queue_bytes, limit_bytes)
    first_burst_bytes = 0.0
    peak_bytes = 0.0
    end_us = settled_us
    while incast.now_us < end_us and incast.now_us < _DURATION_US:
        queue_bytes = incast.step()
        if queue_bytes >= _FULL_SHARE * deepest_bytes:
            peak_bytes = deepest_bytes
            break
        if queue_bytes > peak_bytes:
            peak_bytes = queue_bytes
        elif not first_burst_bytes and queue_bytes < _SHRUNK_SHARE * peak_bytes:
            first_burst_bytes = peak_bytes
        if queue_bytes > _SHALLOW_SHARE * peak_bytes:
            end_us = incast.now_us + settled_us
    return QueuePeaks(first_burst_bytes or peak_bytes, peak_bytes)


class _QueuePair:
    """A sender's DCQCN, and what it has sent."""

    def __init__(self, load: IncastLoad, model: NicModel, place: float, step_us: float) -> None:
        self.model = model
        self.place = place
        """Where its packets fall among those of the others, from 0 to 1."""
        self.line_rate = load.sender_gbps * RATE_PER_GBPS
        self.rate: float = self.line_rate
        self.target: float = self.line_rate
        self.alpha = 1.0
        self.increases = 0
        self.cnps = 0.0
        """How many have come since the last cut."""
        self.timers_at_us: float | None = None
        """When alpha was last brought up to date. The timers start with the first CNP."""
        self.cut_at_us = math.inf
        self.increase_at_us = math.inf

        # The first marks reach the senders one after another, so their timers are out of step by as much.
        turn_us = load.flows * load.packet_bytes / (load.marking.gbps * RATE_PER_GBPS)
        self.lead_us = (place - 0.5) * min(turn_us, step_us)
        self.send_at_us = place * load.queue_pairs * load.packet_bytes / self.line_rate
        self.sent = [0]
        """The packets that it had sent by the end of each step."""
        self.acknowledged = 0

    def notify(self, since_us: float, now_us: float, cnps: float) -> None:
        """Take the CNPs that came in one step. The rate is cut when the period is up."""
        if self.timers_at_us is None:
            self.timers_at_us = since_us
        if not self.cnps:
            period_us = self.model.decrease_period_us
            periods = math.ceil((now_us - self.timers_at_us) / period_us - _ROUNDING)
            self.cut_at_us = self.timers_at_us + periods * period_us
        self.cnps += cnps

    def cut(self) -> None:
        model = self.model
        assert self.timers_at_us is not None
        # Only a cut reads alpha, so all its periods since the last one are applied here.
        periods = (self.cut_at_us - self.timers_at_us) / model.alpha_period_us
        periods_with_cnp = min(self.cnps, model.decrease_period_us / model.alpha_period_us)
        kept = 1 - model.alpha_gain
        self.alpha = self.alpha * kept**periods + 1 - kept**periods_with_cnp
        if self.increases or model.clamps_target:
            self.target = self.rate
        self.rate = max(model.min_rate_mbps * _RATE_PER_MBPS, self.rate * (1 - self.alpha / 2))
        self.increases = 0
        self.cnps = 0
        self.timers_at_us = self.cut_at_us
        self.increase_at_us = self.cut_at_us + model.increase_period_us
        self.cut_at_us = math.inf

    def increase(self) -> None:
        model = self.model
        if self.increases >= model.fast_recovery_steps:
            is_first = self.increases == model.fast_recovery_steps
            added_mbps = model.additive_increase_mbps if is_first else model.hyper_increase_mbps
            self.target = min(self.line_rate, self.target + added_mbps * _RATE_PER_MBPS)
        self.rate = (self.rate + self.target) / 2
        self.increases += 1
        self.increase_at_us += model.increase_period_us


class _Incast:
    """The sampled queue pairs and their queue, with its history at the end of each step."""

    def __init__(self, load: IncastLoad, model: NicModel) -> None:
        self.load = load
        self.step_us = min(_LONGEST_STEP_US, model.decrease_period_us, model.increase_period_us)
        self.now_us = 0.0
        count = min(load.flows, _SAMPLED_QUEUE_PAIRS)
        self.pairs = [_QueuePair(load, model, (index + 0.5) / count, self.step_us) for index in range(count)]
        self.sampled_packet_bytes = load.packet_bytes * load.flows / count
        self.drained_bytes = load.marking.gbps * RATE_PER_GBPS * self.step_us
        self.window_packets = load.window_packets
        self.scales_window = model.scales_window
        self.arrived_bytes = [0.0]
        self.queue_bytes = [0.0]
        self.draw = random.Random(0).random

    def step(self) -> float:
        """Move on by one step, and return the queue."""
        self._react()
        self.now_us += self.step_us
        new_bytes = self._send() * self.sampled_packet_bytes
        queue_bytes = max(0.0, self.queue_bytes[-1] + new_bytes - self.drained_bytes)
        self.arrived_bytes.append(self.arrived_bytes[-1] + new_bytes)
        self.queue_bytes.append(queue_bytes)
        return queue_bytes

    def _react(self) -> None:
        """Acknowledge the packets that left the queue a round trip ago, with their marks, and run the timers."""
        arrived_bytes = self.arrived_bytes
        now_us = self.now_us
        # The first cut waits a whole period, but the first CNP comes half way through a step on average.
        heard_step = (now_us - self.load.round_trip_us) / self.step_us - 0.5
        if heard_step <= 0:
            return
        queue_bytes = _between_steps(self.queue_bytes, heard_step)
        marked_share = _marked_share(self.load.marking, queue_bytes)
        served_bytes = _between_steps(arrived_bytes, heard_step) - queue_bytes

        # The last packet that was served had arrived so far into the step after `head`.
        head = max(0, bisect_right(arrived_bytes, served_bytes, hi=len(arrived_bytes) - 1) - 1)
        step_bytes = arrived_bytes[head + 1] - arrived_bytes[head]
        part = (served_bytes - arrived_bytes[head]) / step_bytes if step_bytes else 0

        due_us = now_us + _ROUNDING
        for pair in self.pairs:
            sent = pair.sent
            acks = sent[head] + int(part * (sent[head + 1] - sent[head]) + pair.place) - pair.acknowledged
            if acks > 0:
                pair.acknowledged += acks
                if marked_share and self.draw() >= (1 - marked_share) ** acks:
                    pair.notify(now_us - self.step_us, now_us, max(1, marked_share * acks))
            if pair.cut_at_us <= due_us:
                pair.cut()
            elif pair.increase_at_us <= due_us:
                pair.increase()

    def _send(self) -> int:
        """Let each queue pair send until now, and count the packets. The gap after one is fixed when it is sent."""
        packet_bytes = self.load.packet_bytes
        now_us = self.now_us
        fair_rate = self._fair_rate()
        all_packets = 0
        for pair in self.pairs:
            sent = pair.sent[-1]
            until_us = now_us + pair.lead_us
            if pair.send_at_us < until_us:
                rate = pair.rate
                gap_us = packet_bytes / (rate if rate < fair_rate else fair_rate)
                packets = int((until_us - pair.send_at_us) / gap_us) + 1
                window = self.window_packets
                if self.scales_window:
                    window = min(window, rate * self.load.round_trip_us // packet_bytes + 1)
                room = window - (sent - pair.acknowledged)
                if packets <= room:
                    pair.send_at_us += packets * gap_us
                else:
                    packets = int(room) if room > 0 else 0
                    pair.send_at_us = until_us
                sent += packets
                all_packets += packets
            pair.sent.append(sent)
        return all_packets

    def _fair_rate(self) -> float:
        """Work out the most that a queue pair gets of its NIC, which serves those that are ready in turn."""
        line_rate = self.pairs[0].line_rate
        if self.load.queue_pairs == 1:
            return line_rate
        rates = sorted([pair.rate for pair in self.pairs if pair.send_at_us < self.now_us])
        spare_rate = line_rate * len(self.pairs) / self.load.queue_pairs
        if sum(rates) <= spare_rate:
            return line_rate
        for slower, rate in enumerate(rates):
            if rate * (len(rates) - slower) > spare_rate:
                return spare_rate / (len(rates) - slower)
            spare_rate -= rate
        return line_rate


def _marked_share(marking: Marking, queue_bytes: float) -> float:
    if queue_bytes <= marking.min_bytes:
        return 0
    if queue_bytes > marking.max_bytes:
        return 1
    ramp = (queue_bytes - marking.min_bytes) / (marking.max_bytes - marking.min_bytes)
    return ramp * marking.probability_percent / 100


def _between_steps(history: list[float], step: float) -> float:
    before = int(step)
    return history[before] + (step - before) * (history[before + 1] - history[before])
