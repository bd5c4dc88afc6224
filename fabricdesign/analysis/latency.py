"""How long a small packet takes over an idle fabric. All of it is an estimate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.paths import PlanePaths
from fabricdesign.model import SERVER, Network

CABLE_NS_PER_M = 5.0
FEC_NS = 100
# From arXiv:2505.09343, table 5: end to end over one switch and over three. A switch's figure leaves out a link's FEC.
SWITCH_NS = {"ethernet": 900, "infiniband": 350}
HOSTS_NS = {"ethernet": 2500, "infiniband": 2250}


@dataclass(frozen=True)
class Latency:
    """One way."""

    hosts_ns: float
    switches_ns: float
    fec_ns: float
    cables_ns: float

    @property
    def total_ns(self) -> float:
        return self.hosts_ns + self.switches_ns + self.fec_ns + self.cables_ns


def _latency(network: Network, hosts: int, switches: int, fec_links: int, length_m: float) -> Latency:
    protocol = network.fabric.protocol
    hosts_ns, switches_ns = hosts * HOSTS_NS[protocol] / 2, switches * SWITCH_NS[protocol]
    return Latency(hosts_ns, switches_ns, fec_links * FEC_NS, round(length_m * CABLE_NS_PER_M, 3))


def path_latencies(network: Network, paths: PlanePaths) -> tuple[Latency, Latency]:
    """Over the quickest of the paths, and the slowest."""
    fabric, count = network.fabric, len(network.fabric.links)
    has_fec, length_m = (network.cables.fec != "none").any(axis=1), network.cables.length_m
    link_ns = has_fec * FEC_NS + length_m * CABLE_NS_PER_M
    hosts = sum(int(fabric.link_tier[step[0] % count] == SERVER) for step in paths.steps)
    found = []
    for pick in (min, max):
        best: dict[int, tuple[float, int, float]] = {}
        for step in paths.steps:
            before, best = best, {}
            for end, row in zip(step.tolist(), (step % count).tolist(), strict=True):
                ns, fec_links, meters = before.get(int(fabric.end_device[end]), (0.0, 0, 0.0))
                own = ns + float(link_ns[row]), fec_links + int(has_fec[row]), meters + float(length_m[row])
                far = int(fabric.end_device[end - count])
                best[far] = pick(best.get(far, own), own)
        ((_, fec_links, meters),) = best.values()
        found.append(_latency(network, hosts, len(paths.steps) + 1 - hosts, fec_links, meters))
    return found[0], found[1]


def latency_bound(network: Network, most_hops: int = 6) -> Latency:
    """Up as far as `most_hops` links allow and down again, over each tier's longest cable. No path is slower."""
    fabric = network.fabric
    tiers = np.unique(fabric.link_tier)[: most_hops // 2]
    longest_m = [network.cables.length_m[fabric.link_tier == tier].max() for tier in tiers]
    links = 2 * len(longest_m)
    return _latency(network, 2, max(0, links - 1), links, 2 * float(sum(longest_m)))


def round_trip_s(network: Network) -> float:
    return 2e-9 * latency_bound(network).total_ns
