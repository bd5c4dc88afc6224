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
from fabricdesign.model.columns import distinct_rows, take
from fabricdesign.simulation.packets.setup import NIC, PacketFlows, PacketSetup
from fabricdesign.units import ceil_div

Records = NDArray[Any]

NONE = -1
"""The end of a linked list, or a time that has not come."""
NEVER = 2**31 - 1
"""A time that will not come, or the size of a flow without end."""
HASHED, FLOWLETS, SPRAYED = range(3)
_CACHE_LINE_BYTES = 64


def _record(**types_by_field: str) -> np.dtype[Any]:
    return np.dtype(list(types_by_field.items()), align=True)


_IN_FLIGHT = _record(flow="u4", number="i4", link="u4", hop="u1", is_marked="?")
_PACKET = _record(next="i4", flow="u4", number="i4", link="u4", hop="u1", is_marked="?")
_SIGNAL = _record(link="u4", is_pause="?")

# What every packet needs of a link or a flow is kept apart from the rest, and fits one line of the processor's cache.
_EGRESS = _record(
    # At a switch, packets wait from `head` to `tail`. At a NIC, those are its flows, and `waiting` may yet send.
    head="u4",
    tail="u4",
    waiting="i4",
    peak_waiting="i4",
    turn="u4",
    due_at="i4",
    permits="i4",  # It sends while this is above 0. A pause takes one away, as each packet does under credits.
    free_at="i4",
    packet_ticks="i4",
    arrival_ticks="i4",
    sent="i4",
    marks="i4",
    ecn_min="f4",
    ecn_max="f4",
    ecn_probability="f4",
    is_from_nic="?",
    is_to_nic="?",
    has_credits="?",
)
_INGRESS = _record(switch="u4", held_bytes="i4", headroom_bytes="i4", pause_ticks="u2", has_credits="?", is_pausing="?")
_LINK = _record(
    sender="i4",
    headroom_limit_bytes="i4",
    peak_headroom_bytes="i4",
    drops="i4",
    pauses="i4",
    first_paused_at="i4",
    paused_since="i4",
    paused_ticks="i4",
)

_SWITCH = _record(free_bytes="i8", free_headroom_bytes="i8", alpha="f8")

_FLOW = _record(
    ready_at="f8",
    gap_ticks="f8",
    timer_at="f8",  # The earlier of `cut_at` and `increase_at`.
    window="f8",
    first_link="u4",
    size="i4",
    next_number="i4",
    acknowledged="i4",
    in_network="i4",
    sent="i4",
    is_held_back="?",
    has_had_nak="?",
)
# DCQCN's timers are not run: they are caught up with whenever the rate is needed.
_RATE = _record(
    rate="f8",
    target="f8",
    alpha="f8",
    first_cnp_at="f8",
    alpha_at="f8",
    cut_at="f8",
    increase_at="f8",
    increases="i4",
    has_new_cnp="?",
    line_mbps="f8",
    offered_rate="f8",
    stated_window="f8",
    packet_ticks="i4",
    finished_at="i4",
    timeouts="i4",
)

_GROUP = _record(start="u4", width="u4", turn="u4")

_RUN = _record(
    now="i8",
    free_packet="i8",
    packets_used="i8",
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
    scaled_window_ticks="f8",  # The longest round trip, where the window shrinks with the rate; else infinite.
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
    """All that changes in a run. Its flows are in `flow_order`."""

    run: Records
    """One record."""
    egress: Records
    ingress: Records
    links: Records
    active: Records
    """A bit for each link that may have something to send."""
    switches: Records
    flows: Records
    rates: Records
    due_at: Records
    """The first tick in which each flow may send."""
    return_ticks: Records
    path: Records
    packets: Records
    """Those in queues, each linked to the one behind it, and those that are free."""
    arrivals: Records
    """A timing wheel: a row for each coming tick, modulo its length, with the packets that then reach a switch."""
    arrival_counts: Records
    acknowledgments: Records
    acknowledgment_counts: Records
    signals: Records
    """The pauses, resumes and credits that are on their way."""
    signal_counts: Records
    destination: Records
    last_seen_at: Records
    """When each flow last passed each hop, for flowlets."""
    group_of: Records
    groups: Records
    group_links: Records


def flow_order(setup: PacketSetup) -> Ints:
    """List the setup's flows NIC by NIC, in the order in which they take turns."""
    return np.argsort(setup.flows.first_link, kind="stable")


def initial_state(setup: PacketSetup, ticks: int) -> State:
    """Lay out a run of up to so many ticks."""
    order = flow_order(setup)
    given = take(setup.flows, order)
    run = _run(setup)
    egress = _egress(setup, given)
    ingress = _ingress(setup)
    rates = _rates(setup, given, egress)
    return_ticks = _whole_ticks(setup, setup.along_paths(setup.links.delay_ns))[order]

    # A link delivers at most one packet in a tick, so a tick has one answer at most for each link and way back.
    arrivals = np.empty((_wheel_length(egress["arrival_ticks"]), len(egress)), _IN_FLIGHT)
    answer_ticks = egress["arrival_ticks"][given.last_link] + return_ticks
    most_answers = len(distinct_rows(given.last_link, answer_ticks)[0])
    acknowledgments = np.empty((_wheel_length(answer_ticks), most_answers), _IN_FLIGHT)
    # A tick has at most a pause and a resume for each link, or a credit for each link and length of the way back.
    most_signals = len(egress) * max(2, len(np.unique(ingress["pause_ticks"][ingress["has_credits"]])))
    signals = np.empty((_wheel_length(ingress["pause_ticks"]), most_signals), _SIGNAL)

    active = np.zeros(ceil_div(len(egress), 64), np.int64)
    np.bitwise_or.at(active, given.first_link // 64, 1 << given.first_link % 64)
    group_of, groups, group_links = _groups(setup)
    destination = setup.adaptive.destination[order] if setup.adaptive else order[:0]
    return State(
        run=run,
        egress=egress,
        ingress=ingress,
        links=_links(setup),
        active=active,
        switches=_switches(setup),
        flows=_flows(setup, given, rates, run["scaled_window_ticks"][0]),
        rates=rates,
        due_at=np.zeros(len(given), np.int32),
        return_ticks=return_ticks.astype(np.uint32),
        path=given.path.astype(np.uint32, order="C"),
        # The pages of packets that are never used take no memory.
        packets=np.empty(_most_packets(setup, ticks), _PACKET),
        arrivals=arrivals,
        arrival_counts=np.zeros(len(arrivals), np.uint32),
        acknowledgments=acknowledgments,
        acknowledgment_counts=np.zeros(len(acknowledgments), np.uint32),
        signals=signals,
        signal_counts=np.zeros(len(signals), np.uint32),
        destination=destination.astype(np.uint32),
        last_seen_at=np.full(given.path.shape, NONE, np.int32),
        group_of=group_of,
        groups=groups,
        group_links=group_links,
    )


def _on_cache_lines(rows: int, record: np.dtype[Any]) -> Records:
    """Make a table of zeros that starts where a line of the cache does."""
    size_bytes = rows * record.itemsize
    memory = np.zeros(size_bytes + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + size_bytes].view(record)


def _wheel_length(waits_ticks: Records) -> int:
    """Find a power of two that is more than the longest wait."""
    return 1 << int(waits_ticks.max()).bit_length()


def _whole_ticks(setup: PacketSetup, time_ns: Floats) -> Ints:
    return np.maximum(1, np.round(time_ns / setup.tick_ns)).astype(np.int64)


def _egress(setup: PacketSetup, flows: PacketFlows) -> Records:
    given = setup.links
    if (given.gbps.max() % given.gbps).any():
        raise ValueError("each link's speed must divide the fastest")
    egress = _on_cache_lines(len(given), _EGRESS)
    egress["is_from_nic"] = given.sender == NIC
    egress["is_to_nic"] = given.receiver == NIC
    egress["has_credits"] = given.credit_bytes > 0
    egress["permits"] = np.maximum(1, given.credit_bytes // setup.packet_bytes)
    egress["packet_ticks"] = given.gbps.max() // given.gbps
    egress["arrival_ticks"] = egress["packet_ticks"] + _whole_ticks(setup, given.delay_ns)
    egress["ecn_min"] = given.ecn_min_bytes / setup.packet_bytes
    egress["ecn_max"] = given.ecn_max_bytes / setup.packet_bytes
    egress["ecn_probability"] = given.ecn_probability
    nics, first_flow, flow_count = np.unique(flows.first_link, return_index=True, return_counts=True)
    egress["head"][nics] = first_flow
    egress["tail"][nics] = first_flow + flow_count - 1
    egress["turn"][nics] = egress["tail"][nics]
    egress["waiting"][nics] = flow_count
    return egress


def _ingress(setup: PacketSetup) -> Records:
    given = setup.links
    ingress = np.zeros(len(given), _INGRESS)
    ingress["switch"] = given.receiver
    ingress["has_credits"] = given.credit_bytes > 0
    ingress["pause_ticks"] = _whole_ticks(setup, given.pause_delay_ns)
    return ingress


def _links(setup: PacketSetup) -> Records:
    links = np.zeros(len(setup.links), _LINK)
    links["sender"] = setup.links.sender
    links["headroom_limit_bytes"] = setup.links.headroom_bytes
    links["first_paused_at"] = NONE
    return links


def _switches(setup: PacketSetup) -> Records:
    switches = np.zeros(len(setup.switches.pool_bytes), _SWITCH)
    switches["free_bytes"] = setup.switches.pool_bytes
    switches["free_headroom_bytes"] = setup.switches.headroom_bytes
    switches["alpha"] = setup.switches.alpha
    return switches


def _rates(setup: PacketSetup, given: PacketFlows, egress: Records) -> Records:
    rates = np.zeros(len(given), _RATE)
    rates["line_mbps"] = 1000 * setup.links.gbps[given.first_link]
    rates["packet_ticks"] = egress["packet_ticks"][given.first_link]
    rates["offered_rate"] = 1 if given.offered_gbps is None else 1000 * given.offered_gbps / rates["line_mbps"]
    rates["stated_window"] = np.maximum(1, np.floor(given.window_bytes / setup.payload_bytes))
    rates["finished_at"] = NONE
    rates["rate"] = 1
    rates["target"] = 1
    for timer in ("first_cnp_at", "alpha_at", "cut_at", "increase_at"):
        rates[timer] = math.inf
    return rates


def _flows(setup: PacketSetup, given: PacketFlows, rates: Records, scaled_window_ticks: float) -> Records:
    flows = _on_cache_lines(len(given), _FLOW)
    flows["first_link"] = given.first_link
    flows["size"] = np.clip(np.ceil(given.size_bytes / setup.payload_bytes), 1, NEVER)
    flows["gap_ticks"] = rates["packet_ticks"] / np.minimum(1, rates["offered_rate"])
    flows["window"] = np.minimum(rates["stated_window"], scaled_window_ticks / rates["packet_ticks"])
    flows["timer_at"] = math.inf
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
    run["scaled_window_ticks"] = math.inf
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


def _most_packets(setup: PacketSetup, ticks: int) -> int:
    """Bound the packets that are queued at once. The kernel does not check its indexes, so this must hold."""
    links = setup.links
    buffer_bytes = setup.switches.pool_bytes.sum() + links.headroom_bytes.sum() + links.credit_bytes.sum()
    # A port's reserve, and the packet by which it may pass its threshold.
    beyond_buffers = len(links) * (setup.reserve_bytes // setup.packet_bytes + 3)
    all_that_nics_send = int((links.sender == NIC).sum()) * (ticks + 1)
    return min(int(buffer_bytes) // setup.packet_bytes + beyond_buffers, all_that_nics_send)
