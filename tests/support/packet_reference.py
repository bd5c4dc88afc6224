"""Turns the cases of tests/data/packet_reference.yaml into runs of our simulator, and measures them as it does."""

from functools import cache
from pathlib import Path

import numpy as np
import yaml

from fabricdesign.catalog.nic_models import builtin_nic_models
from fabricdesign.simulation.packets.engine import run_packets
from fabricdesign.simulation.packets.setup import NIC, NO_LINK, PacketFlows, PacketLinks, PacketSetup, PacketSwitches

INCAST_PAIRS_OF_A_VICTIM_CASE = 16


@cache
def reference():
    path = Path(__file__).parents[1] / "data" / "packet_reference.yaml"
    return yaml.load(path.read_text(), yaml.CSafeLoader)


def ns3_setup(case):
    ns3 = reference()["ns3"]
    topology = ns3["topologies"][case["topology"]]
    a, b, delay_ns = np.array(topology["links"]).T
    sender = np.maximum(NIC, np.column_stack([a, b]).ravel() - topology["hosts"])
    receiver = np.maximum(NIC, np.column_stack([b, a]).ravel() - topology["hosts"])
    each_link = np.ones(len(sender), np.int64)
    each_switch = np.ones(topology["switches"], np.int64)
    ecn_min_kb, ecn_max_kb, probability = ns3["ecn"][case["ecn"]]
    paths = [path + [NO_LINK] * (4 - len(path)) for _, _, path in ns3["flows"][case["flows"]]]
    return PacketSetup(
        links=PacketLinks(
            sender=sender,
            receiver=receiver,
            gbps=each_link * ns3["common"]["link_gbps"],
            delay_ns=np.repeat(delay_ns, 2).astype(float),
            pause_delay_ns=np.repeat(delay_ns, 2).astype(float),
            ecn_min_bytes=each_link * ecn_min_kb * 1000.0,
            ecn_max_bytes=each_link * ecn_max_kb * 1000.0,
            ecn_probability=each_link * probability,
            headroom_bytes=each_link * case["headroom_bytes"],
            credit_bytes=each_link * 0,
        ),
        switches=PacketSwitches(
            pool_bytes=each_switch * case["pool_bytes"],
            alpha=each_switch * case["alpha"],
            headroom_bytes=each_switch * case["headroom_bytes"] * len(sender),
        ),
        flows=PacketFlows(
            path=np.array(paths),
            size_bytes=np.full(len(paths), float(case["bytes_per_flow"])),
            window_bytes=np.full(len(paths), np.inf),
        ),
        packet_bytes=ns3["common"]["packet_bytes"],
        payload_bytes=ns3["common"]["payload_bytes"],
        nic_model=builtin_nic_models().get(case["congestion_control"]),
    )


def measured(case, seed=0):
    """Run an ns-3 case, and give our figures under the reference's names."""
    setup = ns3_setup(case)
    ends = [(source, destination) for source, destination, _ in reference()["ns3"]["flows"][case["flows"]]]
    pair_numbers = {pair: number for number, pair in enumerate(dict.fromkeys(ends))}
    pair_of_flow = np.array([pair_numbers[pair] for pair in ends])
    run = run_packets(setup, case["duration_us"] * 1000, seed=seed, interval_ns=50_000, flow_class=pair_of_flow)
    timeline = run.timeline

    shares = timeline.delivered_bytes / (setup.payload_bytes * 50_000 / setup.tick_ns)
    if case["flows"].startswith("incast"):
        delivered = shares.sum(axis=1)
    elif case["flows"].startswith("victim"):
        delivered = shares[:, INCAST_PAIRS_OF_A_VICTIM_CASE:].mean(axis=1)
    else:
        delivered = shares.mean(axis=1)
    return {
        "peak_queue_first_300us_bytes": int(timeline.peak_queue_bytes[:6].max()),
        "peak_queue_bytes": int(timeline.peak_queue_bytes.max()),
        "first_pause_us": None if run.first_pause_ns is None else run.first_pause_ns / 1000,
        "drops": int(run.links.drops.sum()),
        "peak_headroom_bytes": int(run.links.peak_headroom_bytes.max()),
        "delivered_whole": float(delivered.mean()),
        "delivered_second_half": float(delivered[len(delivered) // 2 :].mean()),
        "last_completion_us": float(run.flows.completion_ns.max()) / 1000,
        "packet_hops": run.packet_hops,
    }
