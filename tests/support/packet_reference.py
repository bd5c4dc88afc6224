"""Turns the cases of tests/data/packet_reference.yaml into runs of our simulator, and measures them as it does."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import yaml

import fabricdesign
from fabricdesign.catalog.nic_models import builtin_nic_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.simulate.packets.messages import Messages
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.trial import PacketPlan
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.packets.engine import run_packets
from fabricdesign.simulation.packets.setup import NIC, NO_LINK, PacketFlows, PacketLinks, PacketSetup, PacketSwitches
from fabricdesign.simulation.traffic import Pairs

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


SEEDS = 5
# What may be demanded of a figure under PFC alone and under DCQCN: a share of the reference's, or for a share of line
# rate the difference. They were set with the reference, before our simulator was written.
# Each is for PFC alone, and then for DCQCN. Outside the listed disagreements, the worst deviations are 0.6% and 3% for
# the first queue, 0.6% and 21% for the peak, 1.4% and 18% for the first pause, 0.018 and 0.049 for the rate, and 0.4%
# and 15% for the last completion.
TOLERANCES = {
    "peak_queue_first_300us_bytes": (0.02, 0.10),
    "peak_queue_bytes": (0.02, 0.40),
    "first_pause_us": (0.03, 0.25),
    "delivered_whole": (0.02, 0.06),
    "delivered_second_half": (0.02, 0.06),
    # Under DCQCN none was set, since one late flow decides it. This is that of the first pause.
    "last_completion_us": (0.01, 0.25),
}


def typical(case):
    """Give the median of each figure over some seeds. A run without a pause counts as one that pauses last."""
    runs = [measured(case, seed) for seed in range(SEEDS)]
    medians = {name: np.median([np.inf if run[name] is None else run[name] for run in runs]) for name in runs[0]}
    return {name: None if np.isinf(value) else float(value) for name, value in medians.items()}


def deviations(case):
    """Give how far each of our figures is from the reference's. It is infinite where only one of the two has it."""
    ours = typical(case)
    theirs = case["result"]
    found = {"drops": 0 if bool(ours["drops"]) == bool(theirs["drops"]) else np.inf}
    for name in TOLERANCES.keys() & theirs.keys():
        if ours[name] is None or theirs[name] is None:
            found[name] = 0 if ours[name] is theirs[name] else np.inf
        elif name.startswith("delivered"):
            found[name] = ours[name] - theirs[name]
        else:
            found[name] = ours[name] / theirs[name] - 1
    return found


def beyond_tolerance(case, found):
    has_dcqcn = case["congestion_control"] != "none"
    return {name for name, deviation in found.items() if abs(deviation) > TOLERANCES.get(name, (0, 0))[has_dcqcn]}


_HTSIM_PACKET_BYTES = 4160
_HTSIM_ROUND_TRIP_NS = 11_900


@cache
def _design(topology):
    return fabricdesign.load(reference()["ns3"]["topologies"][topology]["intent"])


def htsim_mean(case, seed):
    """Run an htsim case on our design of its fabric, with its static thresholds, and give the pairs' mean share."""
    design = _design("g64" if case["oversubscription"] == 1 else "g64o")
    pairs = Pairs(*np.array(case["pairs"]).T)
    mode = next((mode for mode in LoadBalancing if mode in case["id"]), LoadBalancing.ECMP)
    plan = PacketPlan.of(
        design,
        FlowSimulator.of(design),
        Messages(pairs=pairs, size_bytes=np.full(len(pairs), np.inf)),
        LoadBalancer(mode, case["qps"]),
        PacketOptions(nic_model="none", reorders=case["reorder"]),
        np.random.default_rng(seed),
    )
    setup = plan.cut.setup
    setup = replace(
        setup,
        packet_bytes=_HTSIM_PACKET_BYTES,
        reserve_bytes=103 * _HTSIM_PACKET_BYTES,
        switches=replace(setup.switches, pool_bytes=setup.switches.pool_bytes * 0),
        links=replace(setup.links, pause_delay_ns=setup.links.pause_delay_ns * 0),
        adaptive=replace(setup.adaptive, flowlet_gap_ns=10_000) if mode == LoadBalancing.FLOWLET else setup.adaptive,
    )
    run = run_packets(setup, case["us"] * 1000, seed=seed, interval_ns=case["us"] * 1000)
    lone_flow_bytes = (run.duration_ns - _HTSIM_ROUND_TRIP_NS) / setup.tick_ns * setup.payload_bytes
    return run.flows.delivered_bytes.sum() / len(pairs) / lone_flow_bytes
