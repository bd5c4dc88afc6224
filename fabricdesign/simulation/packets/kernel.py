"""The packet simulator's inner loop, which numba compiles.

A tick is the time of one packet on the fastest link. In each, packets arrive, and every link that has a packet and may
send, sends one. Waiting for memory is most of the work, so links go in order, and what is needed next is fetched early.

This is one file because numba's cache notices a change only in the file of the function that it keeps.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from fabricdesign.simulation.packets.instructions import lowest_set_bit, prefetch
from fabricdesign.simulation.packets.state import HASHED, NEVER, NONE, SPRAYED, Records, State

Record = Any
"""One record of a table in `State`, which compiled code reads and writes in place, by attribute."""
Function = TypeVar("Function", bound=Callable[..., Any])

_LOOK_AHEAD = 12
"""Memory is fetched this many packets before it is needed."""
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
def _prefetch_row(table: Records, row: int) -> None:
    prefetch(table.ctypes.data + row * table.strides[0])


@_inlined
def _take_arrivals(state: State, run: Record, random: np.random.Generator) -> None:
    slot = _slot(state.arrivals, run.now)
    count = state.arrival_counts[slot]
    # Of packets that arrive together, those of low-numbered links must not always be first.
    step = 1 if random.random() < 0.5 else -1
    position = 0 if step == 1 else count - 1
    for remaining in range(count, 0, -1):
        if remaining > 2 * _LOOK_AHEAD:
            _prefetch_row(state.path, state.arrivals[slot, position + 2 * step * _LOOK_AHEAD].flow)
            coming = state.arrivals[slot, position + step * _LOOK_AHEAD]
            _prefetch_row(state.egress, state.path[coming.flow, coming.hop + 1])
        _forward(state, run, random, state.arrivals[slot, position])
        position += step
    state.arrival_counts[slot] = 0


@_inlined
def _take_acknowledgments(state: State, run: Record) -> None:
    slot = _slot(state.acknowledgments, run.now)
    count = state.acknowledgment_counts[slot]
    for position in range(count):
        if position + _LOOK_AHEAD < count:
            _prefetch_row(state.flows, state.acknowledgments[slot, position + _LOOK_AHEAD].flow)
        _acknowledge(state, run, state.acknowledgments[slot, position])
    state.acknowledgment_counts[slot] = 0


@_inlined
def _take_signals(state: State, run: Record) -> None:
    slot = _slot(state.signals, run.now)
    count = state.signal_counts[slot]
    for position in range(count):
        if position + _LOOK_AHEAD < count:
            _prefetch_row(state.egress, state.signals[slot, position + _LOOK_AHEAD].link)
        signal = state.signals[slot, position]
        if signal.is_pause:
            _take_permit(state, run, signal.link)
        else:
            _give_permit(state, run, signal.link)
    state.signal_counts[slot] = 0


# Links, and their flow control.


@_inlined
def _activate(state: State, link_row: int) -> None:
    state.active[link_row >> 6] |= 1 << (link_row & 63)


@_inlined
def _send_on_active_links(state: State, run: Record, random: np.random.Generator) -> None:
    for word in range(len(state.active)):
        to_visit = state.active[word]
        still_active = 0
        while to_visit:
            bit = lowest_set_bit(to_visit)
            to_visit &= to_visit - 1
            link_row = int(np.uint32(64 * word + bit))
            egress = state.egress[link_row]
            if (egress.permits > 0) & (egress.free_at <= run.now) & (egress.waiting > 0):
                if egress.is_from_nic:
                    _send_from_nic(state, run, link_row)
                else:
                    _send_from_queue(state, run, random, link_row)
            egress.peak_waiting = max(egress.peak_waiting, egress.waiting)
            still_active |= int((egress.waiting > 0) & (egress.permits > 0)) << bit
        state.active[word] = still_active


@_inlined
def _transmit(state: State, run: Record, link_row: int, flow_row: int, number: int, hop: int, is_marked: bool) -> None:
    egress = state.egress[link_row]
    egress.sent += 1
    egress.free_at = run.now + egress.packet_ticks
    if egress.has_credits:
        _take_permit(state, run, link_row)
    arrives_at = run.now + egress.arrival_ticks
    if egress.is_to_nic:
        # Nothing can overtake it now, so it comes back as its own acknowledgment, and is received only then.
        answered_at = arrives_at + state.return_ticks[flow_row]
        packet = _new_entry(state.acknowledgments, state.acknowledgment_counts, answered_at)
    else:
        packet = _new_entry(state.arrivals, state.arrival_counts, arrives_at)
    packet.flow = flow_row
    packet.number = number
    packet.link = link_row
    packet.hop = hop
    packet.is_marked = is_marked


@_inlined
def _signal_sender(state: State, run: Record, link_row: int, is_pause: bool) -> None:
    """Send a pause back over a link, or else a resume or a credit."""
    signal = _new_entry(state.signals, state.signal_counts, run.now + state.ingress[link_row].pause_ticks)
    signal.link = link_row
    signal.is_pause = is_pause


@_inlined
def _take_permit(state: State, run: Record, link_row: int) -> None:
    egress = state.egress[link_row]
    egress.permits -= 1
    if egress.permits == 0:
        link = state.links[link_row]
        link.pauses += 1
        link.paused_since = run.now
        if link.first_paused_at == NONE:
            link.first_paused_at = run.now


@_inlined
def _give_permit(state: State, run: Record, link_row: int) -> None:
    egress = state.egress[link_row]
    egress.permits += 1
    if egress.permits == 1:
        link = state.links[link_row]
        link.paused_ticks += run.now - link.paused_since
        _activate(state, link_row)


# Switches.


@_inlined
def _forward(state: State, run: Record, random: np.random.Generator, arrived: Record) -> None:
    ingress = state.ingress[arrived.link]
    if not ingress.has_credits and not _admit(state, run, arrived.link):
        state.links[arrived.link].drops += 1
        _leave_network(state, run, arrived.flow)
        return

    index = _new_packet(state, run)
    packet = state.packets[index]
    packet.flow = arrived.flow
    packet.number = arrived.number
    packet.link = arrived.link
    packet.hop = arrived.hop + 1
    packet.is_marked = arrived.is_marked
    egress_row = _next_hop(state, run, random, packet, ingress.switch)
    egress = state.egress[egress_row]
    if egress.waiting:
        state.packets[egress.tail].next = index
    else:
        egress.head = index
    egress.tail = index
    egress.waiting += 1
    _activate(state, egress_row)


@_inlined
def _admit(state: State, run: Record, link_row: int) -> bool:
    """Charge a packet to its ingress port, and pause the peer if the port is full. False means that it is dropped."""
    ingress = state.ingress[link_row]
    switch = state.switches[ingress.switch]
    shared_bytes = ingress.held_bytes + run.packet_bytes - run.reserve_bytes
    if shared_bytes <= max(0, switch.alpha * switch.free_bytes):
        ingress.held_bytes += run.packet_bytes
        switch.free_bytes -= max(0, min(run.packet_bytes, shared_bytes))
        is_full = shared_bytes >= max(1, switch.alpha * switch.free_bytes)
    else:
        link = state.links[link_row]
        if run.packet_bytes > min(link.headroom_limit_bytes - ingress.headroom_bytes, switch.free_headroom_bytes):
            return False
        ingress.headroom_bytes += run.packet_bytes
        link.peak_headroom_bytes = max(link.peak_headroom_bytes, ingress.headroom_bytes)
        switch.free_headroom_bytes -= run.packet_bytes
        is_full = True
    if is_full and not ingress.is_pausing:
        ingress.is_pausing = True
        _signal_sender(state, run, link_row, is_pause=True)
    return True


@_inlined
def _release(state: State, run: Record, link_row: int) -> None:
    """Give a leaving packet's room back to its ingress port, headroom first, and let the peer go on if it may."""
    ingress = state.ingress[link_row]
    if ingress.has_credits:
        _signal_sender(state, run, link_row, is_pause=False)
        return
    switch = state.switches[ingress.switch]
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
            _signal_sender(state, run, link_row, is_pause=False)


@_inlined
def _send_from_queue(state: State, run: Record, random: np.random.Generator, link_row: int) -> None:
    egress = state.egress[link_row]
    index = egress.head
    packet = state.packets[index]
    egress.head = packet.next
    _prefetch_row(state.packets, egress.head)
    egress.waiting -= 1
    _release(state, run, packet.link)
    if egress.waiting > egress.ecn_min and _marks(random, egress):
        packet.is_marked = True
        egress.marks += 1
    _transmit(state, run, link_row, packet.flow, packet.number, packet.hop, packet.is_marked)
    _free_packet(state, run, index)


@_inlined
def _marks(random: np.random.Generator, egress: Record) -> bool:
    if egress.waiting > egress.ecn_max:
        return True
    probability: float = egress.ecn_probability * (egress.waiting - egress.ecn_min) / (egress.ecn_max - egress.ecn_min)
    return random.random() < probability


@_inlined
def _next_hop(state: State, run: Record, random: np.random.Generator, packet: Record, switch_row: int) -> int:
    link_row: int = state.path[packet.flow, packet.hop]
    if run.routing == HASHED or state.egress[link_row].is_to_nic:
        return link_row
    group = state.groups[state.group_of[state.destination[packet.flow], switch_row]]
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
    if group.width == 1:
        return int(state.group_links[group.start])
    # Each round has a new order. In a fixed one, flows that arrive in step would each keep to one link.
    turn = group.start + group.turn
    drawn = turn + int(random.random() * (group.width - group.turn))
    in_turn: int = state.group_links[drawn]
    state.group_links[drawn] = state.group_links[turn]
    state.group_links[turn] = in_turn
    group.turn += 1
    if group.turn == group.width:
        group.turn = 0
    other: int = state.group_links[group.start + int(random.random() * group.width)]
    return other if state.egress[other].waiting < state.egress[in_turn].waiting else in_turn


@_inlined
def _least_queued_hop(state: State, random: np.random.Generator, group: Record) -> int:
    """Take the group's link with the shortest queue; of equals, the first from a random start."""
    start = int(random.random() * group.width)
    best: int = state.group_links[group.start + start]
    for step in range(1, group.width):
        link_row = state.group_links[group.start + (start + step) % group.width]
        if state.egress[link_row].waiting // _QUEUE_LEVEL < state.egress[best].waiting // _QUEUE_LEVEL:
            best = link_row
    return best


# NICs.


@_inlined
def _send_from_nic(state: State, run: Record, link_row: int) -> None:
    """Send a packet of the next flow in the NIC's round that may send one, or else sleep until one may."""
    nic = state.egress[link_row]
    if nic.due_at > run.now:
        return
    flow_row = nic.turn
    first_due_at = NEVER
    for _ in range(nic.tail - nic.head + 1):
        flow_row = nic.head if flow_row == nic.tail else int(np.uint32(flow_row + 1))
        if state.due_at[flow_row] <= run.now:
            flow = state.flows[flow_row]
            _run_rate_timers(state, run, flow_row)
            if flow.next_number < flow.size and flow.next_number - flow.acknowledged < flow.window:
                nic.turn = flow_row
                _send_next_packet(state, run, link_row, flow_row)
                return
            _hold_back(state, run, nic, flow_row)
        first_due_at = min(first_due_at, state.due_at[flow_row])
    nic.due_at = first_due_at


@_inlined
def _send_next_packet(state: State, run: Record, link_row: int, flow_row: int) -> None:
    flow = state.flows[flow_row]
    # A gap is seldom whole ticks. The rest is carried over, unless the flow was kept waiting.
    sent_at = flow.ready_at if flow.ready_at > run.now - 1 else run.now
    _set_ready(state, flow_row, sent_at + flow.gap_ticks)
    _transmit(state, run, link_row, flow_row, flow.next_number, 0, False)
    flow.next_number += 1
    flow.in_network += 1
    flow.sent += 1


@_inlined
def _set_ready(state: State, flow_row: int, ready_at: float) -> None:
    state.flows[flow_row].ready_at = ready_at
    state.due_at[flow_row] = math.ceil(min(ready_at, NEVER))


@_inlined
def _hold_back(state: State, run: Record, nic: Record, flow_row: int) -> None:
    """Set aside a flow that may not send, until an acknowledgment comes. If none can, a timeout repairs the loss."""
    flow = state.flows[flow_row]
    if flow.in_network or flow.acknowledged == flow.size:
        flow.is_held_back = True
        state.due_at[flow_row] = NEVER
        nic.waiting -= 1
    else:
        flow.next_number = flow.acknowledged
        state.rates[flow_row].timeouts += 1
        _set_ready(state, flow_row, run.now + run.timeout_ticks)


@_inlined
def _acknowledge(state: State, run: Record, packet: Record) -> None:
    """Do what the receiver did with a packet, and what the sender does with the answer, which is a CNP if marked."""
    flow = state.flows[packet.flow]
    if run.reorders or packet.number == flow.acknowledged:
        flow.acknowledged += 1
        flow.next_number = max(flow.next_number, flow.acknowledged)
        flow.has_had_nak = False
        if flow.acknowledged == flow.size:
            state.rates[packet.flow].finished_at = run.now
            run.unfinished -= 1
    elif packet.number > flow.acknowledged and not flow.has_had_nak:
        flow.next_number = flow.acknowledged
        flow.has_had_nak = True
    if run.has_dcqcn and packet.is_marked:
        _take_cnp(state, run, packet.flow)
    _leave_network(state, run, packet.flow)


@_inlined
def _leave_network(state: State, run: Record, flow_row: int) -> None:
    """Count a packet as answered or dropped, and let its flow go on if it was waiting."""
    flow = state.flows[flow_row]
    flow.in_network -= 1
    if flow.is_held_back and (flow.next_number < flow.size or not flow.in_network):
        flow.is_held_back = False
        _set_ready(state, flow_row, flow.ready_at)
        nic = state.egress[flow.first_link]
        nic.waiting += 1
        nic.due_at = min(nic.due_at, state.due_at[flow_row])
        _activate(state, flow.first_link)


# DCQCN, in the sender.


@_inlined
def _take_cnp(state: State, run: Record, flow_row: int) -> None:
    _run_rate_timers(state, run, flow_row)
    dcqcn = state.rates[flow_row]
    if dcqcn.first_cnp_at == math.inf:
        dcqcn.first_cnp_at = run.now
        dcqcn.alpha = 1
        dcqcn.alpha_at = run.now + run.alpha_ticks
    _run_alpha_timer(run, dcqcn, run.now)
    dcqcn.has_new_cnp = True
    if dcqcn.cut_at == math.inf:
        periods = math.floor((run.now - dcqcn.first_cnp_at) / run.decrease_ticks) + 1
        dcqcn.cut_at = dcqcn.first_cnp_at + periods * run.decrease_ticks
        state.flows[flow_row].timer_at = min(dcqcn.cut_at, dcqcn.increase_at)


@_inlined
def _run_alpha_timer(run: Record, dcqcn: Record, until: float) -> None:
    if dcqcn.alpha_at > until:
        return
    periods = int((until - dcqcn.alpha_at) / run.alpha_ticks) + 1
    dcqcn.alpha *= 1 - run.alpha_gain
    if dcqcn.has_new_cnp:
        dcqcn.alpha += run.alpha_gain
    if periods > 1:
        dcqcn.alpha *= (1 - run.alpha_gain) ** (periods - 1)
    dcqcn.has_new_cnp = False
    dcqcn.alpha_at += periods * run.alpha_ticks


@_inlined
def _run_rate_timers(state: State, run: Record, flow_row: int) -> None:
    flow = state.flows[flow_row]
    while flow.timer_at <= run.now:
        dcqcn = state.rates[flow_row]
        if dcqcn.cut_at <= dcqcn.increase_at:
            _cut_rate(run, dcqcn)
        else:
            _increase_rate(run, dcqcn)
        flow.timer_at = min(dcqcn.cut_at, dcqcn.increase_at)
        flow.gap_ticks = dcqcn.packet_ticks / min(dcqcn.rate, dcqcn.offered_rate)
        flow.window = min(dcqcn.stated_window, dcqcn.rate * run.scaled_window_ticks / dcqcn.packet_ticks)


@_inlined
def _cut_rate(run: Record, dcqcn: Record) -> None:
    _run_alpha_timer(run, dcqcn, dcqcn.cut_at)
    if run.clamps_target or dcqcn.increases:
        dcqcn.target = dcqcn.rate
    dcqcn.rate = max(min(1, run.min_rate_mbps / dcqcn.line_mbps), dcqcn.rate * (1 - dcqcn.alpha / 2))
    dcqcn.increases = 0
    dcqcn.increase_at = dcqcn.cut_at + run.increase_ticks
    dcqcn.cut_at = math.inf


@_inlined
def _increase_rate(run: Record, dcqcn: Record) -> None:
    if dcqcn.increases == run.fast_recovery_steps:
        dcqcn.target = min(1, dcqcn.target + run.additive_increase_mbps / dcqcn.line_mbps)
    elif dcqcn.increases > run.fast_recovery_steps:
        dcqcn.target = min(1, dcqcn.target + run.hyper_increase_mbps / dcqcn.line_mbps)
    dcqcn.rate = (dcqcn.rate + dcqcn.target) / 2
    dcqcn.increases += 1
    dcqcn.increase_at += run.increase_ticks
