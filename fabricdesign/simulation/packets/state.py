"""The records that the kernel works on, and their values at time 0.

Times are in ticks, sizes in packets unless a name says bytes, and rates in shares of a flow's line rate.
Indexes are unsigned where they can be, which spares numba its test for counting from the end.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.packets.setup import NIC, PacketSetup

Records = NDArray[Any]

NONE = -1
"""The end of a linked list, or a time that has not come."""
ENDLESS = 2**31 - 1
HASHED, FLOWLETS, SPRAYED = range(3)
_WAKEUP_SLOTS = 1024


def _record(**types_by_field: str) -> np.dtype[Any]:
    return np.dtype(list(types_by_field.items()), align=True)


# Pauses, resumes and credits are packets too, of which only `link` and `is_pause` count.
_PACKET = _record(next="i4", flow="u4", number="i4", link="u4", hop="u1", is_marked="?", is_pause="?")
_ACKNOWLEDGMENT = _record(flow="u4", received="i4", is_nak="?", is_cnp="?")

_LINK = _record(
    # The sender's end. At a switch, packets wait from `head` to `tail`; at a NIC, those are its flows' seats.
    sender="i4",
    head="u4",
    tail="u4",
    turn="u4",
    waiting="i4",
    peak_waiting="i4",
    permits="i4",  # It sends while this is above 0. A pause takes one away, as each packet does under credits.
    free_at="i4",
    packet_ticks="i4",
    arrival_ticks="i4",
    sent="i4",
    ecn_min="f4",
    ecn_max="f4",
    ecn_probability="f4",
    is_active="?",
    has_credits="?",
    # The receiver's end.
    is_pausing="?",
    receiver="i4",
    held_bytes="i4",
    headroom_bytes="i4",
    headroom_limit_bytes="i4",
    pause_ticks="i4",
    # Counts.
    peak_headroom_bytes="i4",
    drops="i4",
    marks="i4",
    pauses="i4",
    first_paused_at="i4",
    paused_since="i4",
    paused_ticks="i4",
)

_SWITCH = _record(free_bytes="i8", free_headroom_bytes="i8", alpha="f8")

_FLOW = _record(
    next="i4",
    seat="u4",
    first_link="u4",
    last_link="u4",
    destination="u4",
    return_ticks="i4",
    size="i4",
    next_number="i4",
    acknowledged="i4",
    in_network="i4",
    sent="i4",
    received="i4",
    finished_at="i4",
    timeouts="i4",
    is_parked="?",  # It waits for an acknowledgment.
    has_sent_nak="?",
    window="f4",
    offered_rate="f4",
    ready_at="f8",
    # DCQCN. The timers are not run: they are caught up with whenever the rate is needed.
    rate="f8",
    timer_at="f8",  # The earlier of `cut_at` and `increase_at`.
    target="f8",
    alpha="f8",
    first_cnp_at="f8",
    alpha_at="f8",
    cut_at="f8",
    increase_at="f8",
    line_mbps="f8",
    increases="i4",
    has_new_cnp="?",
)

_GROUP = _record(start="u4", width="u4", turn="u4")

_RUN = _record(
    now="i8",
    free_packet="i8",
    packets_used="i8",
    active_count="i8",
    unfinished="i8",
    packet_bytes="i8",
    reserve_bytes="i8",
    resume_offset_bytes="i8",
    timeout_ticks="i8",
    routing="i8",
    flowlet_gap_ticks="i8",
    reorders="?",
    has_dcqcn="?",
    clamps_target="?",
    scaled_window_ticks="f8",  # The longest round trip, where the window shrinks with the rate; otherwise 0.
    alpha_ticks="f8",
    alpha_gain="f8",
    decrease_ticks="f8",
    increase_ticks="f8",
    fast_recovery_steps="i8",
    additive_increase_mbps="f8",
    hyper_increase_mbps="f8",
    min_rate_mbps="f8",
)


class State(NamedTuple):
    """All that changes in a run."""

    run: Records
    """One record."""
    links: Records
    switches: Records
    flows: Records
    packets: Records
    """Those in queues, and the pauses and credits that are on their way."""
    arrivals: Records
    """A timing wheel: a row for each coming tick, modulo its length, with the packets that then reach a switch."""
    arrival_counts: Records
    acknowledgments: Records
    acknowledgment_counts: Records
    signals: Records
    """For each coming tick, the first in a list of the pauses and credits that arrive then."""
    wakeups: Records
    """The same for flows that wait out the gap after their last packet."""
    seated: Records
    """The flows in the order in which they take turns, NIC by NIC."""
    is_ready: Records
    """For each seat, whether its flow waits for its turn."""
    active: Records
    """The links that may have something to send."""
    path: Records
    last_seen_at: Records
    """When each flow last passed each hop, for flowlets."""
    group_of: Records
    groups: Records
    group_links: Records


def initial_state(setup: PacketSetup, ticks: int) -> State:
    """Lay out a run of up to so many ticks."""
    links = _links(setup)
    flows = _flows(setup)
    seated = _seat_flows(links, flows)

    # Every flow is due at tick 0.
    flows["next"] = np.append(np.arange(1, len(flows)), NONE)
    wakeups = np.full(_WAKEUP_SLOTS, NONE, np.int32)
    wakeups[0] = 0

    # A link delivers at most one packet in a tick, so a tick has one answer at most for each link and way back.
    arrivals = np.empty((_wheel_length(links["arrival_ticks"]), len(links)), _PACKET)
    answer_ticks = links["arrival_ticks"][flows["last_link"]] + flows["return_ticks"]
    most_answers = len(distinct_rows(flows["last_link"].astype(np.int64), answer_ticks.astype(np.int64))[0])
    acknowledgments = np.empty((_wheel_length(answer_ticks), most_answers), _ACKNOWLEDGMENT)
    signals = np.full(_wheel_length(links["pause_ticks"]), NONE, np.int32)

    switches = np.zeros(len(setup.switches.pool_bytes), _SWITCH)
    switches["free_bytes"] = setup.switches.pool_bytes
    switches["free_headroom_bytes"] = setup.switches.headroom_bytes
    switches["alpha"] = setup.switches.alpha

    group_of, groups, group_links = _groups(setup)
    return State(
        run=_run(setup),
        links=links,
        switches=switches,
        flows=flows,
        # The pages of packets that are never used take no memory.
        packets=np.empty(_most_packets(setup, ticks, len(signals)), _PACKET),
        arrivals=arrivals,
        arrival_counts=np.zeros(len(arrivals), np.uint32),
        acknowledgments=acknowledgments,
        acknowledgment_counts=np.zeros(len(acknowledgments), np.uint32),
        signals=signals,
        wakeups=wakeups,
        seated=seated,
        is_ready=np.zeros(len(flows), bool),
        active=np.zeros(len(links), np.uint32),
        path=setup.flows.path.astype(np.uint32, order="C"),
        last_seen_at=np.full(setup.flows.path.shape, NONE, np.int32),
        group_of=group_of,
        groups=groups,
        group_links=group_links,
    )


def _wheel_length(waits_ticks: Records) -> int:
    """Find a power of two that is more than the longest wait."""
    return 1 << int(waits_ticks.max()).bit_length()


def _seat_flows(links: Records, flows: Records) -> Records:
    """Give the flows of each NIC neighboring seats, in their own order, and list the flow in each seat."""
    seated = np.argsort(flows["first_link"], kind="stable")
    flows["seat"][seated] = np.arange(len(flows))
    nics, first_seat, seats = np.unique(flows["first_link"][seated], return_index=True, return_counts=True)
    links["head"][nics] = first_seat
    links["tail"][nics] = first_seat + seats - 1
    links["turn"][nics] = links["tail"][nics]
    return seated.astype(np.uint32)


def _whole_ticks(setup: PacketSetup, time_ns: Floats) -> Ints:
    return np.maximum(1, np.round(time_ns / setup.tick_ns)).astype(np.int64)


def _links(setup: PacketSetup) -> Records:
    given = setup.links
    if (given.gbps.max() % given.gbps).any():
        raise ValueError("each link's speed must divide the fastest")
    links = np.zeros(len(given), _LINK)
    links["sender"] = given.sender
    links["receiver"] = given.receiver
    links["first_paused_at"] = NONE
    links["has_credits"] = given.credit_bytes > 0
    links["permits"] = np.maximum(1, given.credit_bytes // setup.packet_bytes)
    links["packet_ticks"] = given.gbps.max() // given.gbps
    links["arrival_ticks"] = links["packet_ticks"] + _whole_ticks(setup, given.delay_ns)
    links["pause_ticks"] = _whole_ticks(setup, given.pause_delay_ns)
    links["ecn_min"] = given.ecn_min_bytes / setup.packet_bytes
    links["ecn_max"] = given.ecn_max_bytes / setup.packet_bytes
    links["ecn_probability"] = given.ecn_probability
    links["headroom_limit_bytes"] = given.headroom_bytes
    return links


def _flows(setup: PacketSetup) -> Records:
    given = setup.flows
    flows = np.zeros(len(given), _FLOW)
    flows["first_link"] = given.first_link
    flows["last_link"] = given.last_link
    if setup.adaptive:
        flows["destination"] = setup.adaptive.destination
    flows["return_ticks"] = _whole_ticks(setup, setup.along_paths(setup.links.delay_ns))
    flows["size"] = np.clip(np.ceil(given.size_bytes / setup.payload_bytes), 1, ENDLESS)
    flows["window"] = np.maximum(1, np.floor(given.window_bytes / setup.payload_bytes))
    flows["finished_at"] = NONE
    flows["line_mbps"] = 1000 * setup.links.gbps[flows["first_link"]]
    flows["offered_rate"] = 1 if given.offered_gbps is None else 1000 * given.offered_gbps / flows["line_mbps"]
    flows["rate"] = 1
    flows["target"] = 1
    for timer in ("timer_at", "first_cnp_at", "alpha_at", "cut_at", "increase_at"):
        flows[timer] = math.inf
    return flows


def _groups(setup: PacketSetup) -> tuple[Records, Records, Records]:
    adaptive = setup.adaptive
    if adaptive is None:
        return np.zeros((0, 0), np.uint32), np.zeros(0, _GROUP), np.zeros(0, np.uint32)
    groups = np.zeros(len(adaptive.group_start) - 1, _GROUP)
    groups["start"] = adaptive.group_start[:-1]
    groups["width"] = np.diff(adaptive.group_start)
    return np.ascontiguousarray(adaptive.group, np.uint32), groups, adaptive.group_links.astype(np.uint32)


def _run(setup: PacketSetup) -> Records:
    run = np.zeros(1, _RUN)
    ticks_per_us = 1000 / setup.tick_ns
    run["free_packet"] = NONE
    run["unfinished"] = len(setup.flows)
    run["packet_bytes"] = setup.packet_bytes
    run["reserve_bytes"] = setup.reserve_bytes
    run["resume_offset_bytes"] = setup.resume_offset_bytes
    run["timeout_ticks"] = round(setup.timeout_ns / setup.tick_ns)
    run["reorders"] = setup.reorders
    if setup.adaptive is None:
        run["routing"] = HASHED
    elif setup.adaptive.flowlet_gap_ns is None:
        run["routing"] = SPRAYED
    else:
        run["routing"] = FLOWLETS
        run["flowlet_gap_ticks"] = round(setup.adaptive.flowlet_gap_ns / setup.tick_ns)

    if model := setup.nic_model:
        run["has_dcqcn"] = True
        run["clamps_target"] = model.clamps_target
        if model.scales_window:
            run["scaled_window_ticks"] = setup.round_trip_ns.max() / setup.tick_ns
        run["alpha_ticks"] = model.alpha_period_us * ticks_per_us
        run["alpha_gain"] = model.alpha_gain
        run["decrease_ticks"] = model.decrease_period_us * ticks_per_us
        run["increase_ticks"] = model.increase_period_us * ticks_per_us
        run["fast_recovery_steps"] = model.fast_recovery_steps
        run["additive_increase_mbps"] = model.additive_increase_mbps
        run["hyper_increase_mbps"] = model.hyper_increase_mbps
        run["min_rate_mbps"] = model.min_rate_mbps
    return run


def _most_packets(setup: PacketSetup, ticks: int, signal_ticks: int) -> int:
    """Bound the packets that exist at once. The kernel does not check its indexes, so this must hold."""
    links = setup.links
    buffer_bytes = setup.switches.pool_bytes.sum() + links.headroom_bytes.sum() + links.credit_bytes.sum()
    # A port's reserve, and the packet by which it may pass its threshold.
    beyond_buffers = len(links) * (setup.reserve_bytes // setup.packet_bytes + 3)
    all_that_nics_send = int((links.sender == NIC).sum()) * (ticks + 1)
    queued = min(int(buffer_bytes) // setup.packet_bytes + beyond_buffers, all_that_nics_send)
    # In a tick, a link brings one packet and takes one away, and each causes at most one signal.
    return queued + 2 * len(links) * signal_ticks
