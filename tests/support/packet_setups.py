"""Small setups for the packet simulator that need no design, and DCQCN's fixed point."""

import numpy as np

from fabricdesign.catalog.nic_models import NicModel
from fabricdesign.simulation.packets.engine import run_packets
from fabricdesign.simulation.packets.setup import NIC, PacketFlows, PacketLinks, PacketSetup, PacketSwitches


def one_switch(
    senders,
    *,
    gbps=400,
    receiver_gbps=None,
    delay_ns=1000.0,
    ecn=(np.inf, np.inf, 0),
    pool_bytes=10**7,
    alpha=1.0,
    headroom_bytes=10**6,
    credit_bytes=0,
    size_bytes=np.inf,
    window_bytes=np.inf,
    packet_bytes=4000,
    nic_model=None,
    reorders=False,
):
    """Have so many NICs send through one switch to one more. The last link is the receiver's."""
    each_link = np.ones(senders + 1, np.int64)
    is_uplink = np.arange(senders + 1) < senders
    return PacketSetup(
        links=PacketLinks(
            sender=np.where(is_uplink, NIC, 0),
            receiver=np.where(is_uplink, 0, NIC),
            gbps=np.where(is_uplink, gbps, receiver_gbps or gbps),
            delay_ns=each_link * delay_ns,
            pause_delay_ns=each_link * delay_ns,
            ecn_min_bytes=each_link * ecn[0],
            ecn_max_bytes=each_link * ecn[1],
            ecn_probability=each_link * ecn[2],
            headroom_bytes=each_link * headroom_bytes,
            credit_bytes=is_uplink * credit_bytes,
        ),
        switches=PacketSwitches(
            pool_bytes=np.array([pool_bytes]), alpha=np.array([alpha]), headroom_bytes=np.array([10**9])
        ),
        flows=PacketFlows(
            path=np.column_stack([np.arange(senders), np.full(senders, senders)]),
            size_bytes=np.full(senders, float(size_bytes)),
            window_bytes=np.full(senders, float(window_bytes)),
        ),
        packet_bytes=packet_bytes,
        payload_bytes=packet_bytes,
        nic_model=nic_model,
        reorders=reorders,
    )


# Zhu, Ghobadi, Misra and Padhye, "ECN or Delay" (CoNEXT 2016), with the settings of the DCQCN paper. We have no byte
# counter; at 10 MB it adds under 2% to the timer's increases.
PAPER_GBPS = 40
PAPER_PACKET_BYTES = 1000
PAPER_ECN = (5_000, 200_000, 0.01)
PAPER_NIC = NicModel(
    id="ecn-or-delay",
    alpha_period_us=55,
    alpha_gain=1 / 256,
    decrease_period_us=50,
    increase_period_us=55,
    fast_recovery_steps=5,
    additive_increase_mbps=40,
    hyper_increase_mbps=40,
    min_rate_mbps=1,
    clamps_target=True,
)


def fixed_point_probability(flows):
    """Solve the paper's fluid model, in which rate, target and alpha stand still, for the marking probability."""
    nic = PAPER_NIC
    packets_per_us = PAPER_GBPS * 1000 / 8 / PAPER_PACKET_BYTES / flows
    additive_per_us = nic.additive_increase_mbps / 8 / PAPER_PACKET_BYTES
    p = np.geomspace(1e-6, 0.1, 100_000)
    alpha = 1 - (1 - p) ** (nic.alpha_period_us * packets_per_us)
    cuts_per_us = (1 - (1 - p) ** (nic.decrease_period_us * packets_per_us)) / nic.decrease_period_us
    unmarked_period = (1 - p) ** (nic.increase_period_us * packets_per_us)
    increases_per_us = packets_per_us * p * unmarked_period / (1 - unmarked_period)
    target_lead = additive_per_us * increases_per_us * unmarked_period**nic.fast_recovery_steps / cuts_per_us
    return p[np.argmin(target_lead * increases_per_us > packets_per_us * alpha * cuts_per_us)]


def closed_form_probability(flows):
    """Give the paper's first-order solution of the same."""
    nic = PAPER_NIC
    packets_per_us = PAPER_GBPS * 1000 / 8 / PAPER_PACKET_BYTES / flows
    additive_per_us = nic.additive_increase_mbps / 8 / PAPER_PACKET_BYTES
    return np.cbrt(additive_per_us / nic.alpha_period_us / packets_per_us**4 / nic.increase_period_us**2)


def fixed_point_queue_bytes(probability):
    min_bytes, max_bytes, max_probability = PAPER_ECN
    return min_bytes + probability / max_probability * (max_bytes - min_bytes)


def settled(flows):
    """Run the paper's setting for 0.3 s, and give the last half's mean queue and each flow's share of the link."""
    setup = one_switch(flows, gbps=PAPER_GBPS, ecn=PAPER_ECN, packet_bytes=PAPER_PACKET_BYTES, nic_model=PAPER_NIC)
    timeline = run_packets(setup, 300e6, interval_ns=1e6, flow_class=np.arange(flows)).timeline
    later = timeline.end_ns > 150e6
    later_ns = np.diff(timeline.end_ns, prepend=0)[later].sum()
    shares = timeline.delivered_bytes[later].sum(axis=0) * 8 / later_ns / PAPER_GBPS
    return timeline.last_queue_bytes[later].mean(), shares
