"""The packet simulator's speed on one core, beside the same steps in plain numpy. Run with `make bench`."""

import time

import numpy as np
from media import INTENT

from fabricdesign.compiler import load
from fabricdesign.model.columns import ordinals
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.study import PacketStudy
from fabricdesign.simulation import Experiment, Scenario
from fabricdesign.simulation.packets.engine import run_packets
from fabricdesign.simulation.packets.setup import NIC

# GPUs, the scenario, and the time to simulate.
CASES = (
    (256, Scenario(traffic="incast"), 50e6),
    (256, Scenario(), 4e6),
    (1024, Scenario(), 2e6),
    (1024, Scenario(load_balancing="spray"), 2e6),
    (8192, Scenario(), 0.3e6),
)
RING_PACKETS = 2**14


def numpy_packet_hops(setup, duration_ns):
    """Step through hashed flows with PFC alone, at one speed, a tick at a time. Headroom is taken to be enough."""
    links = setup.links
    path = setup.flows.path
    columns = path.shape[1]
    link_count = len(links)
    delay = np.round(links.delay_ns / setup.tick_ns).astype(int)
    slots = delay.max() + 2
    # A packet is its flow's row times the columns, plus its hop: an index into the flattened paths.
    link_at = path.ravel()
    wire = np.full((slots, link_count), -1)
    is_paused = np.zeros((slots, link_count), bool)
    ring = np.zeros((link_count, RING_PACKETS), np.int32)
    head = np.zeros(link_count, int)
    tail = np.zeros(link_count, int)
    held = np.zeros(link_count, int)
    by_nic = np.argsort(path[:, 0], kind="stable")
    nics, first_flow, flow_count = np.unique(path[by_nic, 0], return_index=True, return_counts=True)
    turn = np.zeros(len(nics), int)
    into_switch = np.flatnonzero(links.receiver != NIC)
    switch = links.receiver[into_switch]
    pool = setup.switches.pool_bytes / setup.packet_bytes
    hops = 0
    for tick in range(round(duration_ns / setup.tick_ns)):
        slot = tick % slots
        ingress = into_switch[wire[slot, into_switch] >= 0]
        arrived = wire[slot, ingress] + 1
        wire[slot] = -1
        held[ingress] += 1
        egress = link_at[arrived]
        ring[egress, (tail[egress] + ordinals(egress)) % RING_PACKETS] = arrived
        tail += np.bincount(egress, minlength=link_count)

        threshold = setup.switches.alpha * (pool - np.bincount(switch, held[into_switch], len(pool)))
        is_paused[(tick + delay[into_switch]) % slots, into_switch] = held[into_switch] > np.maximum(
            1, threshold[switch]
        )

        queues = np.flatnonzero((tail > head) & ~is_paused[slot])
        leaving = ring[queues, head[queues] % RING_PACKETS]
        head[queues] += 1
        held -= np.bincount(link_at[leaving - 1], minlength=link_count)
        wire[(tick + 1 + delay[queues]) % slots, queues] = leaving
        sends = ~is_paused[slot, nics]
        flows = by_nic[first_flow + turn % flow_count]
        wire[(tick + 1 + delay[nics[sends]]) % slots, nics[sends]] = flows[sends] * columns
        turn += sends
        hops += len(queues) + sends.sum()
    return hops


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start


def main():
    print("| GPUs | Traffic | Million packet-hops a second: DCQCN (goal 15) | PFC alone | The same in numpy | Ratio |")
    print("|---|---|---|---|---|---|")
    for gpus, scenario, duration_ns in CASES:
        experiment = Experiment(load(INTENT | {"gpus": gpus}), scenario)
        speeds = []
        for nic_model in ("nvidia", "none"):
            setup = PacketStudy(experiment, PacketOptions(nic_model=nic_model)).plan(0).cut.setup
            run_packets(setup, 1000)
            run, seconds = timed(run_packets, setup, duration_ns)
            speeds.append(run.packet_hops / seconds / 1e6)
        baseline = "| |"
        if not scenario.load_balancing:
            short_ns = min(duration_ns / 4, 1e6)
            hops, seconds = timed(numpy_packet_hops, setup, short_ns)
            # The baseline is a second implementation, so it is a rough check too. It lets no headroom fill.
            assert abs(hops / run_packets(setup, short_ns).packet_hops - 1) < 0.1
            baseline = f"{hops / seconds / 1e6:.2f} | {speeds[1] * seconds * 1e6 / hops:.0f} |"
        traffic = f"{scenario.traffic}, {scenario.load_balancing or 'hashed'}"
        print(f"| {gpus:,} | {traffic} | {speeds[0]:.0f} | {speeds[1]:.0f} | {baseline}")


if __name__ == "__main__":
    main()
