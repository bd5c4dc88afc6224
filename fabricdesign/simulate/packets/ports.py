"""Describes a design's links and buffers as the packet simulator needs them."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.buffers import buffers, reserved_headroom
from fabricdesign.analysis.credits import credit_window_bytes
from fabricdesign.analysis.headroom import in_flight_bytes
from fabricdesign.analysis.latency import link_delays_ns
from fabricdesign.catalog import Server, Switch
from fabricdesign.model import SERVER, Floats, Ints, Network
from fabricdesign.model.columns import distinct_rows, totals
from fabricdesign.model.media import CABLE_NS_PER_M
from fabricdesign.simulation.packets.setup import NIC, PacketLinks, PacketSwitches

_USUAL_POOL_BYTES_PER_GBPS = 1160
"""As the default Spectrum-4 switch has under SONiC: 59.4 MB for 51.2 Tb/s."""
_STEP_ALLOWANCE_PACKETS = 4
"""Whole packets and whole ticks can add this many to what is in flight when a pause or a credit is sent."""


def packet_ports(network: Network, hops: Ints, devices: Ints, packet_bytes: int) -> tuple[PacketLinks, PacketSwitches]:
    """Tabulate these hops, and the switches at their ends, which are `devices`.

    A link's delay includes the time through its NIC or half of its switches, so more is on its way than a cable holds.
    Headroom and credits are enlarged by that excess, and so run out just when the real ones would.
    """
    fabric = network.fabric
    rows = hops % len(fabric.links)
    far_ends = hops - len(fabric.links)
    switch_row = np.full(len(fabric.devices), NIC)
    switch_row[devices] = np.arange(len(devices))
    receiver = switch_row[fabric.end_device[far_ends]]
    gbps = fabric.links.speed_gbps[rows]
    bytes_per_ns = gbps / 8
    delay_ns = link_delays_ns(network)[rows]
    rounding_bytes = _STEP_ALLOWANCE_PACKETS * packet_bytes

    if network.lossless:
        configured_bytes = reserved_headroom(network).xoff_bytes[far_ends]
        arriving_bytes = _arriving_bytes(network, far_ends)
        pause_delay_ns = np.maximum(delay_ns, arriving_bytes / bytes_per_ns - delay_ns)
        excess_bytes = (delay_ns + pause_delay_ns) * bytes_per_ns + rounding_bytes - arriving_bytes
        excess_bytes[receiver == NIC] = 0
        headroom_bytes = configured_bytes + excess_bytes
        credit_bytes = np.zeros(len(hops))
        excess_of_switch = totals(np.maximum(0, receiver), excess_bytes, len(devices))
        switches = _shared_buffers(network, devices, excess_of_switch)
    else:
        pause_delay_ns = delay_ns
        excess_bytes = 2 * (delay_ns - CABLE_NS_PER_M * network.cables.length_m[rows]) * bytes_per_ns + packet_bytes
        headroom_bytes = np.zeros(len(hops))
        # A NIC takes packets as fast as they come.
        credit_bytes = np.where(receiver == NIC, 0, credit_window_bytes(network)[rows] + excess_bytes)
        nothing = np.zeros(len(devices), np.int64)
        switches = PacketSwitches(pool_bytes=nothing, alpha=nothing.astype(float), headroom_bytes=nothing)

    ecn_min_bytes, ecn_max_bytes, ecn_probability = _markings(network, hops)
    links = PacketLinks(
        sender=switch_row[fabric.end_device[hops]],
        receiver=receiver,
        gbps=gbps,
        delay_ns=delay_ns,
        pause_delay_ns=pause_delay_ns,
        ecn_min_bytes=ecn_min_bytes,
        ecn_max_bytes=ecn_max_bytes,
        ecn_probability=ecn_probability,
        headroom_bytes=headroom_bytes.astype(np.int64),
        credit_bytes=credit_bytes.astype(np.int64),
    )
    return links, switches


def _arriving_bytes(network: Network, ends: Ints) -> Floats:
    """Count what arrives at each of these link ends after it has sent a pause."""
    assert network.routing
    fabric = network.fabric
    device = fabric.end_device[ends]
    gbps = np.tile(fabric.links.speed_gbps, 2)[ends]
    length_m = np.tile(network.cables.length_m, 2)[ends]
    mtu = np.concatenate([network.routing.links.a_mtu, network.routing.links.b_mtu])[ends]
    examples, kind = distinct_rows(fabric.model_number[device], gbps, length_m, mtu)
    by_kind = np.zeros(len(examples))
    for number, end in enumerate(examples.tolist()):
        receiver = fabric.devices[device[end]]
        if isinstance(receiver.model, Switch):
            by_kind[number] = in_flight_bytes(receiver.model, int(gbps[end]), length_m[end], mtu[end])
    return by_kind[kind]


def usual_pool_bytes(switch: Server | Switch) -> int:
    """Estimate the lossless pool of a switch whose buffer is not known, from its bandwidth."""
    assert isinstance(switch, Switch)
    cage_gbps = max(mode.ports * mode.gbps // mode.cages_taken for mode in switch.port_modes())
    return _USUAL_POOL_BYTES_PER_GBPS * switch.cages * cage_gbps


def _shared_buffers(network: Network, devices: Ints, excess_bytes: Ints) -> PacketSwitches:
    assert network.lossless
    fabric = network.fabric
    switches = [fabric.devices[device] for device in devices.tolist()]
    known = buffers(network)
    pool_bytes = np.zeros(len(fabric.devices), np.int64)
    pool_bytes[devices] = [usual_pool_bytes(switch.model) for switch in switches]
    headroom_bytes = totals(fabric.end_device, reserved_headroom(network).xoff_bytes, len(fabric.devices))
    pool_bytes[known.device] = known.pool_bytes
    unpartitioned_bytes = np.minimum(known.xoff_bytes, known.buffer_bytes - known.pool_bytes)
    headroom_bytes[known.device] = np.where(known.partition_bytes, known.partition_bytes, unpartitioned_bytes)
    return PacketSwitches(
        pool_bytes=pool_bytes[devices],
        alpha=np.array([network.lossless.profiles[switch.model.id, switch.nos].alpha for switch in switches]),
        headroom_bytes=headroom_bytes[devices] + excess_bytes,
    )


def _markings(network: Network, hops: Ints) -> Floats:
    """Give, in three rows, each hop's lower and upper ECN threshold in bytes, and its probability."""
    fabric = network.fabric
    sender = fabric.end_device[hops]
    gbps = np.tile(fabric.links.speed_gbps, 2)[hops]
    examples, kind = distinct_rows(sender, gbps)
    by_kind = np.tile([np.inf, np.inf, 0], (len(examples), 1))
    for number, hop in enumerate(examples.tolist()):
        if not network.lossless or fabric.tier[sender[hop]] == SERVER:
            continue
        for marking in network.lossless.policies[fabric.names[sender[hop]]].markings:
            if marking.gbps == gbps[hop]:
                by_kind[number] = marking.min_bytes, marking.max_bytes, marking.probability_percent / 100
    return by_kind[kind].T
