"""Decides how long a run lasts, and refuses one that would keep the user waiting too long."""

from __future__ import annotations

import math

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulation.packets.engine import INTERVALS
from fabricdesign.simulation.packets.setup import PacketSetup

HOPS_PER_S = 15e6
"""The speed that estimates assume. It is fixed, so that every machine runs and refuses the same."""
_CACHED_ROWS = 10_000
_SLOWING_EXPONENT = 0.6
"""More links and flows than those outgrow the processor's cache, and slow a run by about this power of their number."""
MOST_FLOWS = 5_000_000
"""Each takes about 400 bytes."""
USUAL_DURATION_NS = 10e6
LONGEST_DURATION_NS = 10e9
_SHORTER_DURATIONS_NS = (5e6, 2e6, 1e6)
_USUAL_WAIT_S = 20


@dataclass(frozen=True, kw_only=True)
class RunLength:
    """How long to run. A run of messages ends sooner, once all are complete."""

    duration_ns: float
    interval_ns: float


def run_length(setup: PacketSetup, options: PacketOptions, runs: int = 1) -> RunLength:
    """Choose the length of each of so many like runs, which together must fit the time limit."""
    hops_per_ns = runs * busy_hops_per_ns(setup)
    speed = hops_per_s(setup)
    affordable_ns = options.time_limit_s * speed / hops_per_ns
    message_hops = runs * float((setup.flows.size_bytes / setup.payload_bytes) @ setup.flows.hops)
    if math.isinf(message_hops):
        duration_ns = options.duration_ns or _default_duration_ns(_USUAL_WAIT_S * speed * runs / hops_per_ns)
        refuse_if_too_long(duration_ns * hops_per_ns, speed, options, f"use --duration {_rounded_down(affordable_ns)}")
        return RunLength(duration_ns=duration_ns, interval_ns=duration_ns / INTERVALS)

    duration_ns = options.duration_ns or math.inf
    refuse_if_too_long(min(message_hops, duration_ns * hops_per_ns), speed, options, "use a smaller --size")
    ideal_ns = ideal_completion_ns(setup)
    # Senders that go back may need any number of packets, so the time limit also ends a run of messages.
    duration_ns = min(duration_ns, max(affordable_ns, 2 * ideal_ns), LONGEST_DURATION_NS)
    return RunLength(duration_ns=duration_ns, interval_ns=min(duration_ns, 2 * ideal_ns) / INTERVALS)


def refuse_too_many_flows(flows: int) -> None:
    """Refuse more queue pairs than fit in memory."""
    if flows > MOST_FLOWS:
        message = f"that makes {flows:,} queue pairs, and packets can be run for {MOST_FLOWS:,}"
        raise InputError.at((), message, "run a smaller job with --gpus, or use fewer --queue-pairs")


def hops_per_s(setup: PacketSetup) -> float:
    """Estimate how fast one core runs this setup."""
    cached_share = min(1, _CACHED_ROWS / (len(setup.links) + len(setup.flows)))
    return float(HOPS_PER_S * cached_share**_SLOWING_EXPONENT)


def busy_hops_per_ns(setup: PacketSetup) -> float:
    """Estimate the packet-hops in a nanosecond, with all that the NICs can send or receive, whichever is less."""
    flows = setup.flows
    flow_gbps = np.full(len(flows), np.inf) if flows.offered_gbps is None else flows.offered_gbps
    for link in (flows.first_link, flows.last_link):
        flow_gbps = np.minimum(flow_gbps, setup.links.gbps[link] / np.bincount(link)[link])
    # An empty tick costs about as much as a hop.
    return float(flow_gbps @ flows.hops) / 8 / setup.packet_bytes + 1 / setup.tick_ns


def ideal_completion_ns(setup: PacketSetup) -> float:
    """Bound the time of all messages from below, by the busiest NIC link and the shortest round trip."""
    flows = setup.flows
    wire_bits = np.maximum(1, np.ceil(flows.size_bytes / setup.payload_bytes)) * setup.packet_bytes * 8
    busiest_ns = 0.0
    for link in (flows.first_link, flows.last_link):
        busiest_ns = max(busiest_ns, np.bincount(link, wire_bits / setup.links.gbps[link]).max())
    if flows.offered_gbps is not None:
        busiest_ns = max(busiest_ns, (wire_bits / flows.offered_gbps).max())
    return float(busiest_ns + setup.round_trip_ns.min() - setup.tick_ns)


def _default_duration_ns(affordable_ns: float) -> float:
    for duration_ns in (USUAL_DURATION_NS, *_SHORTER_DURATIONS_NS):
        if duration_ns <= affordable_ns:
            break
    return duration_ns


def refuse_if_too_long(packet_hops: float, speed: float, options: PacketOptions, first_fix: str) -> None:
    """Refuse work that is estimated to take longer than the time limit, on one core."""
    estimated_s = packet_hops / speed
    if estimated_s <= options.time_limit_s:
        return
    message = (
        f"that is about {packet_hops / 1e6:,.0f} million packet-hops, an estimated {_wait_text(estimated_s)}; "
        f"the limit is {_wait_text(options.time_limit_s)}"
    )
    fix = f"{first_fix}, run a smaller job with --gpus, or allow it with --time-limit {math.ceil(estimated_s / 60)}"
    raise InputError.at((), message, fix)


def _wait_text(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:,.1f} hours"


def _rounded_down(time_ns: float) -> str:
    return f"{time_ns // 1e6:.0f}ms" if time_ns >= 1e6 else f"{max(1, time_ns // 1e3):.0f}us"
