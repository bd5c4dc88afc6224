"""Estimates how long a small packet takes to cross an idle fabric."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.paths import PlanePaths
from fabricdesign.catalog import Switch
from fabricdesign.model import SERVER, Device, Floats, Network
from fabricdesign.model.columns import distinct_rows, distinct_values
from fabricdesign.model.media import CABLE_NS_PER_M
from fabricdesign.records import dataclass

FEC_NS = 100
# From arXiv:2505.09343, table 5: end to end over one switch and over three. A switch's figure leaves out a link's FEC.
SWITCH_NS = {"ethernet": 900, "infiniband": 350}
HOSTS_NS = {"ethernet": 2500, "infiniband": 2250}
_THREE_TIER_HOPS = 6


@dataclass(frozen=True, kw_only=True)
class Latency:
    """A one-way latency, split by where the time goes."""

    hosts_ns: float
    switches_ns: float
    fec_ns: float
    cables_ns: float

    @property
    def total_ns(self) -> float:
        return self.hosts_ns + self.switches_ns + self.fec_ns + self.cables_ns


class _LinkDelay(NamedTuple):
    """What the links and switches of a path add up to. These compare by time first."""

    ns: float = 0.0
    fec_links: int = 0
    length_m: float = 0.0
    switches_ns: float = 0


def _latency(network: Network, *, hosts: int, switches_ns: float, fec_links: int, length_m: float) -> Latency:
    protocol = network.fabric.protocol
    return Latency(
        hosts_ns=hosts * HOSTS_NS[protocol] / 2,
        switches_ns=switches_ns,
        fec_ns=fec_links * FEC_NS,
        cables_ns=round(length_m * CABLE_NS_PER_M, 3),
    )


def _crossing_ns(device: Device) -> float:
    """Estimate how long a packet takes to cross a switch. A host's time is counted apart."""
    if not isinstance(device.model, Switch):
        return 0
    return device.model.latency_ns or SWITCH_NS[device.model.protocol]


def link_delays_ns(network: Network) -> Floats:
    """Give each link the time of its cable and FEC, of its NIC, and of half of each switch at its ends."""
    fabric = network.fabric
    examples, kind = distinct_rows(fabric.model_number)
    half_crossing_ns = np.array([_crossing_ns(fabric.devices[device]) / 2 for device in examples])[kind]
    device_ns = np.where(fabric.tier == SERVER, HOSTS_NS[fabric.protocol] / 2, half_crossing_ns)
    fec_ns = np.where((network.cables.fec != "none").any(axis=1), FEC_NS, 0)
    cable_ns = network.cables.length_m * CABLE_NS_PER_M
    return np.asarray(device_ns[fabric.links.a] + device_ns[fabric.links.b] + fec_ns + cable_ns)


def path_latencies(network: Network, paths: PlanePaths) -> tuple[Latency, Latency]:
    """Estimate the latency of the quickest of these paths, and that of the slowest."""
    return _extreme_latency(network, paths, min), _extreme_latency(network, paths, max)


def _extreme_latency(
    network: Network, paths: PlanePaths, pick: Callable[[_LinkDelay, _LinkDelay], _LinkDelay]
) -> Latency:
    """Follow the paths a hop at a time, keeping for each device reached the delay that `pick` prefers."""
    fabric = network.fabric
    link_count = len(fabric.links)
    has_fec = (network.cables.fec != "none").any(axis=1)
    length_m = network.cables.length_m
    link_ns = np.where(has_fec, FEC_NS, 0) + length_m * CABLE_NS_PER_M

    reached: dict[int, _LinkDelay] = {}
    for step in paths.steps:
        reached_next: dict[int, _LinkDelay] = {}
        for hop in step.tolist():
            row = hop % link_count
            sender = int(fabric.end_device[hop])
            receiver = int(fabric.end_device[hop - link_count])
            before = reached.get(sender, _LinkDelay())
            switches_ns = _crossing_ns(fabric.devices[receiver])
            if not reached:  # A path may start at a switch.
                switches_ns += _crossing_ns(fabric.devices[sender])
            delay = _LinkDelay(
                ns=before.ns + float(link_ns[row]) + switches_ns,
                switches_ns=before.switches_ns + switches_ns,
                fec_links=before.fec_links + int(has_fec[row]),
                length_m=before.length_m + float(length_m[row]),
            )
            reached_next[receiver] = pick(reached_next.get(receiver, delay), delay)
        reached = reached_next
    (total,) = reached.values()

    hosts = sum(int(fabric.link_tier[step[0] % link_count] == SERVER) for step in paths.steps)
    return _latency(
        network, hosts=hosts, switches_ns=total.switches_ns, fec_links=total.fec_links, length_m=total.length_m
    )


def latency_bound(network: Network, most_hops: int = _THREE_TIER_HOPS) -> Latency:
    """Bound the latency of all paths of up to `most_hops` links, by going up and down each tier's longest cable."""
    fabric = network.fabric
    tiers = distinct_values(fabric.link_tier)[: most_hops // 2]
    longest_m = [network.cables.length_m[fabric.link_tier == tier].max() for tier in tiers]
    links = 2 * len(longest_m)
    slowest_ns = [
        max((_crossing_ns(switch) for switch in fabric.switches if switch.tier == tier + 1), default=0)
        for tier in tiers
    ]
    # A path crosses its highest tier once, and each lower one twice.
    switches_ns = sum(slowest_ns) + sum(slowest_ns[:-1])
    return _latency(network, hosts=2, switches_ns=switches_ns, fec_links=links, length_m=2 * float(sum(longest_m)))


def round_trip_s(network: Network) -> float:
    """Bound the time from one GPU to another and back."""
    return 2e-9 * latency_bound(network).total_ns
