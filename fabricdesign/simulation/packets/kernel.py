"""The packet simulator's inner loop, which numba compiles.

A tick is the time of one packet on the fastest link. In each, packets arrive, flows wake, and every link that has a
packet and may send, sends one. The work is in proportion to the packets, so an idle link costs nothing.

This is one file because numba's cache notices a change only in the file of the function that it keeps.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from fabricdesign.simulation.packets.setup import NIC
from fabricdesign.simulation.packets.state import HASHED, NONE, SPRAYED, Records, State

Record = Any
"""One record of a table in `State`, which compiled code reads and writes in place, by attribute."""
Function = TypeVar("Function", bound=Callable[..., Any])

_QUEUE_LEVEL = 16
"""A switch grades its queues for flowlets in coarse levels, so flows that start together can't see each other."""


def _inlined(function: Function) -> Function:
    # Nothing here allocates, and counting references to the state's arrays would take most of the time.
    options: dict[str, Any] = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return cast(Function, numba.njit(function, **options))


def _compiled(function: Function) -> Function:
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


@_compiled
def advance(state: State, random: np.random.Generator, until: int) -> None:
    """Run up to this tick, or until every flow has finished."""
    _advance(state, random, until)


@_inlined
def _advance(state: State, random: np.random.Generator, until: int) -> None:
    run = state.run[0]
    while run.now < until and run.unfinished:
        _take_signals(state, run)
        _take_arrivals(state, run, random)
        _take_acknowledgments(state, run)
        _wake_flows(state, run)
        _send_on_active_links(state, run, random)
        run.now += 1


# The timing wheels, and the pool of packets.


@_inlined
def _slot(wheel: Records, tick: int) -> int:
    return int(np.uint32(tick & (len(wheel) - 1)))


@_inlined
def _new_entry(wheel: Records, counts: Records, tick: int) -> Record:
    slot = _slot(wheel, tick)
    position = counts[slot]
    counts[slot] += 1
    return wheel[slot, position]


@_inlined
def _new_packet(state: State, run: Record) -> int:
    index: int = run.free_packet
    if index == NONE:
        index = run.packets_used
        run.packets_used += 1
    else:
        run.free_packet = state.packets[index].next
    return index


@_inlined
def _free_packet(state: State, run: Record, index: int) -> None:
    state.packets[index].next = run.free_packet
    run.free_packet = index


@_inlined
def _take_arrivals(state: State, run: Record, random: np.random.Generator) -> None:
    slot = _slot(state.arrivals, run.now)
    for position in range(state.arrival_counts[slot]):
        _forward(state, run, random, state.arrivals[slot, position])
    state.arrival_counts[slot] = 0


@_inlined
def _take_acknowledgments(state: State, run: Record) -> None:
    slot = _slot(state.acknowledgments, run.now)
    for position in range(state.acknowledgment_counts[slot]):
        _acknowledge(state, run, state.acknowledgments[slot, position])
    state.acknowledgment_counts[slot] = 0


@_inlined
def _take_signals(state: State, run: Record) -> None:
    slot = _slot(state.signals, run.now)
    index = state.signals[slot]
    state.signals[slot] = NONE
    while index != NONE:
        signal = state.packets[index]
        following = signal.next
        if signal.is_pause:
            _take_permit(run, state.links[signal.link])
        else:
            _give_permit(state, run, signal.link)
        _free_packet(state, run, index)
        index = following


# Links, and their flow control.


@_inlined
def _activate(state: State, run: Record, link_row: int) -> None:
    link = state.links[link_row]
    if not link.is_active:
        link.is_active = True
        state.active[run.active_count] = link_row
        run.active_count += 1


@_inlined
def _send_on_active_links(state: State, run: Record, random: np.random.Generator) -> None:
    still_active = 0
    for position in range(run.active_count):
        link_row = state.active[position]
        link = state.links[link_row]
        if (link.permits > 0) & (link.free_at <= run.now) & (link.waiting > 0):
            if link.sender == NIC:
                _send_from_nic(state, run, link_row)
            else:
                _send_from_queue(state, run, random, link_row)
        link.peak_waiting = max(link.peak_waiting, link.waiting)
        link.is_active = (link.waiting > 0) & (link.permits > 0)
        state.active[still_active] = link_row
        still_active += link.is_active
    run.active_count = still_active


@_inlined
def _transmit(state: State, run: Record, link_row: int, flow_row: int, number: int, hop: int, is_marked: bool) -> None:
    link = state.links[link_row]
    link.sent += 1
    link.free_at = run.now + link.packet_ticks
    if link.has_credits:
        _take_permit(run, link)
    arrives_at = run.now + link.arrival_ticks
    if link.receiver == NIC:
        # Nothing can overtake it now, so its reception need not wait.
        _receive(state, run, flow_row, number, is_marked, arrives_at)
        return
    packet = _new_entry(state.arrivals, state.arrival_counts, arrives_at)
    packet.flow = flow_row
    packet.number = number
    packet.link = link_row
    packet.hop = hop
    packet.is_marked = is_marked


@_inlined
def _signal_sender(state: State, run: Record, link_row: int, is_pause: bool) -> None:
    """Send a pause back over a link, or else a resume or a credit."""
    index = _new_packet(state, run)
    slot = _slot(state.signals, run.now + state.links[link_row].pause_ticks)
    signal = state.packets[index]
    signal.link = link_row
    signal.is_pause = is_pause
    signal.next = state.signals[slot]
    state.signals[slot] = index


@_inlined
def _take_permit(run: Record, link: Record) -> None:
    link.permits -= 1
    if link.permits == 0:
        link.pauses += 1
        link.paused_since = run.now
        if link.first_paused_at == NONE:
            link.first_paused_at = run.now


@_inlined
def _give_permit(state: State, run: Record, link_row: int) -> None:
    link = state.links[link_row]
    link.permits += 1
    if link.permits == 1:
        link.paused_ticks += run.now - link.paused_since
        _activate(state, run, link_row)


# Switches.


@_inlined
def _forward(state: State, run: Record, random: np.random.Generator, arrived: Record) -> None:
    ingress = state.links[arrived.link]
    if not ingress.has_credits and not _admit(state, run, arrived.link):
        ingress.drops += 1
        _leave_network(state, run, arrived.flow)
        return

    index = _new_packet(state, run)
    packet = state.packets[index]
    packet.flow = arrived.flow
    packet.number = arrived.number
    packet.link = arrived.link
    packet.hop = arrived.hop + 1
    packet.is_marked = arrived.is_marked
    egress_row = _next_hop(state, run, random, packet, ingress.receiver)
    egress = state.links[egress_row]
    if egress.waiting:
        state.packets[egress.tail].next = index
    else:
        egress.head = index
    egress.tail = index
    egress.waiting += 1
    _activate(state, run, egress_row)


@_inlined
def _admit(state: State, run: Record, ingress_row: int) -> bool:
    """Charge a packet to its ingress port, and pause the peer if the port is full. False means that it is dropped."""
    ingress = state.links[ingress_row]
    switch = state.switches[ingress.receiver]
    shared_bytes = ingress.held_bytes + run.packet_bytes - run.reserve_bytes
    if shared_bytes <= 0 or shared_bytes <= switch.alpha * switch.free_bytes:
        ingress.held_bytes += run.packet_bytes
        switch.free_bytes -= max(0, min(run.packet_bytes, shared_bytes))
        is_full = shared_bytes > 0 and shared_bytes >= switch.alpha * switch.free_bytes
    elif run.packet_bytes <= min(ingress.headroom_limit_bytes - ingress.headroom_bytes, switch.free_headroom_bytes):
        ingress.headroom_bytes += run.packet_bytes
        ingress.peak_headroom_bytes = max(ingress.peak_headroom_bytes, ingress.headroom_bytes)
        switch.free_headroom_bytes -= run.packet_bytes
        is_full = True
    else:
        return False
    if is_full and not ingress.is_pausing:
        ingress.is_pausing = True
        _signal_sender(state, run, ingress_row, is_pause=True)
    return True


@_inlined
def _release(state: State, run: Record, ingress_row: int) -> None:
    """Give a leaving packet's room back to its ingress port, headroom first, and let the peer go on if it may."""
    ingress = state.links[ingress_row]
    if ingress.has_credits:
        _signal_sender(state, run, ingress_row, is_pause=False)
        return
    switch = state.switches[ingress.receiver]
    if ingress.headroom_bytes:
        ingress.headroom_bytes -= run.packet_bytes
        switch.free_headroom_bytes += run.packet_bytes
    else:
        switch.free_bytes += max(0, min(run.packet_bytes, ingress.held_bytes - run.reserve_bytes))
        ingress.held_bytes -= run.packet_bytes
    if ingress.is_pausing and not ingress.headroom_bytes:
        shared_bytes = ingress.held_bytes - run.reserve_bytes
        if shared_bytes <= 0 or shared_bytes + run.resume_offset_bytes <= switch.alpha * switch.free_bytes:
            ingress.is_pausing = False
            _signal_sender(state, run, ingress_row, is_pause=False)


@_inlined
def _send_from_queue(state: State, run: Record, random: np.random.Generator, link_row: int) -> None:
    link = state.links[link_row]
    index = link.head
    packet = state.packets[index]
    link.head = packet.next
    link.waiting -= 1
    _release(state, run, packet.link)
    if link.waiting > link.ecn_min and _marks(random, link):
        packet.is_marked = True
        link.marks += 1
    _transmit(state, run, link_row, packet.flow, packet.number, packet.hop, packet.is_marked)
    _free_packet(state, run, index)


@_inlined
def _marks(random: np.random.Generator, link: Record) -> bool:
    if link.waiting > link.ecn_max:
        return True
    probability: float = link.ecn_probability * (link.waiting - link.ecn_min) / (link.ecn_max - link.ecn_min)
    return random.random() < probability


@_inlined
def _next_hop(state: State, run: Record, random: np.random.Generator, packet: Record, switch_row: int) -> int:
    link_row: int = state.path[packet.flow, packet.hop]
    if run.routing == HASHED or state.links[link_row].receiver == NIC:
        return link_row
    group = state.groups[state.group_of[state.flows[packet.flow].destination, switch_row]]
    if run.routing == SPRAYED:
        return _sprayed_hop(state, random, group)

    last_seen_at = state.last_seen_at[packet.flow, packet.hop]
    starts_flowlet = last_seen_at == NONE or run.now - last_seen_at > run.flowlet_gap_ticks
    if starts_flowlet or state.links[link_row].sender != switch_row:
        link_row = _least_queued_hop(state, random, group)
        state.path[packet.flow, packet.hop] = link_row
    state.last_seen_at[packet.flow, packet.hop] = run.now
    return link_row


@_inlined
def _sprayed_hop(state: State, random: np.random.Generator, group: Record) -> int:
    """Take the group's next link in turn, unless another, picked at random, has a shorter queue."""
    # Each round has a new order. In a fixed one, flows that arrive in step would each keep to one link.
    turn = group.start + group.turn
    drawn = turn + int(random.random() * (group.width - group.turn))
    in_turn: int = state.group_links[drawn]
    state.group_links[drawn] = state.group_links[turn]
    state.group_links[turn] = in_turn
    group.turn += 1
    if group.turn == group.width:
        group.turn = 0
    if not state.links[in_turn].waiting:
        return in_turn
    other: int = state.group_links[group.start + int(random.random() * group.width)]
    return other if state.links[other].waiting < state.links[in_turn].waiting else in_turn


@_inlined
def _least_queued_hop(state: State, random: np.random.Generator, group: Record) -> int:
    """Take the group's link with the shortest queue; of equals, the first from a random start."""
    start = int(random.random() * group.width)
    best: int = state.group_links[group.start + start]
    for step in range(1, group.width):
        link_row = state.group_links[group.start + (start + step) % group.width]
        if state.links[link_row].waiting // _QUEUE_LEVEL < state.links[best].waiting // _QUEUE_LEVEL:
            best = link_row
    return best


# NICs.


@_inlined
def _wake_flows(state: State, run: Record) -> None:
    slot = _slot(state.wakeups, run.now)
    flow_row = state.wakeups[slot]
    state.wakeups[slot] = NONE
    while flow_row != NONE:
        following = state.flows[flow_row].next
        _schedule(state, run, flow_row, run.now)
        flow_row = following


@_inlined
def _schedule(state: State, run: Record, flow_row: int, next_turn: int) -> None:
    """Put a flow in its NIC's round if it is ready by that NIC's next turn, and otherwise on the wheel."""
    flow = state.flows[flow_row]
    if flow.ready_at > next_turn:
        # A longer wait than the wheel's goes round, and comes here again.
        slot = _slot(state.wakeups, math.ceil(flow.ready_at))
        flow.next = state.wakeups[slot]
        state.wakeups[slot] = flow_row
        return
    state.is_ready[flow.seat] = True
    state.links[flow.first_link].waiting += 1
    _activate(state, run, flow.first_link)


@_inlined
def _may_send(run: Record, flow: Record, packet_ticks: int) -> bool:
    window = flow.window
    if run.scaled_window_ticks:
        window = min(window, flow.rate * run.scaled_window_ticks / packet_ticks)
    return bool(flow.next_number < flow.size and flow.next_number - flow.acknowledged < window)


@_inlined
def _send_from_nic(state: State, run: Record, link_row: int) -> None:
    """Send a packet of the next flow in the NIC's round that may send one."""
    nic = state.links[link_row]
    while nic.waiting:
        flow_row = _next_ready_flow(state, nic)
        flow = state.flows[flow_row]
        _run_rate_timers(run, flow)
        if not _may_send(run, flow, nic.packet_ticks):
            _park(state, run, flow_row)
        elif flow.ready_at > run.now:
            _schedule(state, run, flow_row, run.now)
        else:
            # A gap is seldom whole ticks. The rest is carried over, unless the flow was kept waiting.
            sent_at = flow.ready_at if flow.ready_at > run.now - 1 else run.now
            flow.ready_at = sent_at + nic.packet_ticks / min(flow.rate, flow.offered_rate)
            _schedule(state, run, flow_row, run.now + nic.packet_ticks)
            _transmit(state, run, link_row, flow_row, flow.next_number, 0, False)
            flow.next_number += 1
            flow.in_network += 1
            flow.sent += 1
            return


@_inlined
def _next_ready_flow(state: State, nic: Record) -> int:
    seat = nic.turn
    while True:
        seat = nic.head if seat == nic.tail else seat + 1
        if state.is_ready[seat]:
            break
    nic.turn = seat
    nic.waiting -= 1
    state.is_ready[seat] = False
    flow_row: int = state.seated[seat]
    return flow_row


@_inlined
def _park(state: State, run: Record, flow_row: int) -> None:
    """Set aside a flow that may not send, until an acknowledgment comes. If none can, a timeout repairs the loss."""
    flow = state.flows[flow_row]
    flow.is_parked = flow.in_network > 0 or flow.acknowledged == flow.size
    if not flow.is_parked:
        flow.next_number = flow.acknowledged
        flow.ready_at = run.now + run.timeout_ticks
        flow.timeouts += 1
        _schedule(state, run, flow_row, run.now)


@_inlined
def _receive(state: State, run: Record, flow_row: int, number: int, is_marked: bool, arrives_at: int) -> None:
    """Answer a packet with an acknowledgment, which waits in no queue, and is a CNP too if the packet was marked."""
    flow = state.flows[flow_row]
    answer = _new_entry(state.acknowledgments, state.acknowledgment_counts, arrives_at + flow.return_ticks)
    answer.is_nak = False
    if run.reorders or number == flow.received:
        flow.received += 1
        flow.has_sent_nak = False
    elif number > flow.received and not flow.has_sent_nak:
        answer.is_nak = True
        flow.has_sent_nak = True
    answer.flow = flow_row
    answer.received = flow.received
    answer.is_cnp = is_marked


@_inlined
def _acknowledge(state: State, run: Record, answer: Record) -> None:
    flow = state.flows[answer.flow]
    flow.acknowledged = answer.received
    if answer.is_nak or flow.next_number < flow.acknowledged:
        flow.next_number = flow.acknowledged
    if flow.acknowledged == flow.size and flow.finished_at == NONE:
        flow.finished_at = run.now
        run.unfinished -= 1
    if answer.is_cnp and run.has_dcqcn:
        _take_cnp(run, flow)
    _leave_network(state, run, answer.flow)


@_inlined
def _leave_network(state: State, run: Record, flow_row: int) -> None:
    """Count a packet as answered or dropped, and let its flow go on if it was waiting."""
    flow = state.flows[flow_row]
    flow.in_network -= 1
    if flow.is_parked:
        flow.is_parked = False
        _schedule(state, run, flow_row, run.now)


# DCQCN, in the sender.


@_inlined
def _take_cnp(run: Record, flow: Record) -> None:
    _run_rate_timers(run, flow)
    if flow.first_cnp_at == math.inf:
        flow.first_cnp_at = run.now
        flow.alpha = 1
        flow.alpha_at = run.now + run.alpha_ticks
    _run_alpha_timer(run, flow, run.now)
    flow.has_new_cnp = True
    if flow.cut_at == math.inf:
        periods = math.floor((run.now - flow.first_cnp_at) / run.decrease_ticks) + 1
        flow.cut_at = flow.first_cnp_at + periods * run.decrease_ticks
        flow.timer_at = min(flow.cut_at, flow.increase_at)


@_inlined
def _run_alpha_timer(run: Record, flow: Record, until: float) -> None:
    if flow.alpha_at > until:
        return
    periods = int((until - flow.alpha_at) / run.alpha_ticks) + 1
    flow.alpha *= 1 - run.alpha_gain
    if flow.has_new_cnp:
        flow.alpha += run.alpha_gain
    if periods > 1:
        flow.alpha *= (1 - run.alpha_gain) ** (periods - 1)
    flow.has_new_cnp = False
    flow.alpha_at += periods * run.alpha_ticks


@_inlined
def _run_rate_timers(run: Record, flow: Record) -> None:
    while flow.timer_at <= run.now:
        if flow.cut_at <= flow.increase_at:
            _cut_rate(run, flow)
        else:
            _increase_rate(run, flow)
        flow.timer_at = min(flow.cut_at, flow.increase_at)


@_inlined
def _cut_rate(run: Record, flow: Record) -> None:
    _run_alpha_timer(run, flow, flow.cut_at)
    if run.clamps_target or flow.increases:
        flow.target = flow.rate
    flow.rate = max(min(1, run.min_rate_mbps / flow.line_mbps), flow.rate * (1 - flow.alpha / 2))
    flow.increases = 0
    flow.increase_at = flow.cut_at + run.increase_ticks
    flow.cut_at = math.inf


@_inlined
def _increase_rate(run: Record, flow: Record) -> None:
    if flow.increases == run.fast_recovery_steps:
        flow.target = min(1, flow.target + run.additive_increase_mbps / flow.line_mbps)
    elif flow.increases > run.fast_recovery_steps:
        flow.target = min(1, flow.target + run.hyper_increase_mbps / flow.line_mbps)
    flow.rate = (flow.rate + flow.target) / 2
    flow.increases += 1
    flow.increase_at += run.increase_ticks
