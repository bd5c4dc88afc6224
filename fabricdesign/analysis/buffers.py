"""What headroom leaves of each switch's buffer, and whether ECN slows an incast before PFC pauses it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.latency import round_trip_s
from fabricdesign.catalog import Switch
from fabricdesign.model import SERVER, Bools, Floats, Ints, Network
from fabricdesign.model.columns import ColumnTable, greatest, totals


@dataclass(frozen=True, eq=False)
class Buffers(ColumnTable):
    """A row for each switch whose buffer size is known."""

    device: Ints
    computed: Bools
    """Where the arithmetic is the chip's own. Elsewhere every figure is an estimate."""
    buffer_bytes: Ints
    headroom_bytes: Ints
    xoff_bytes: Ints
    """The part of the headroom that arrives after a pause."""
    partition_bytes: Ints
    """What the config sets aside for that; 0 where headroom comes out of the whole buffer."""
    longest_m: Floats
    pool_bytes: Ints
    """Left for lossless queues."""
    ecn_max_bytes: Ints
    senders: Ints
    """The stated incast, or all the other GPUs if those are fewer."""
    incast_bytes: Ints
    """The queue's peak in that incast."""
    pause_bytes: Ints
    """The queue at which its ports pause."""


def pause_threshold_bytes(pool_bytes: Floats, alpha: Floats, groups: Floats) -> Floats:
    """What each of so many equally full ingress groups holds when it pauses: alpha times what they leave free."""
    return alpha * pool_bytes / (1 + alpha * groups)


def buffers(network: Network, incast: int) -> Buffers:
    fabric, lossless, count = network.fabric, network.lossless, len(network.fabric.devices)
    assert lossless
    ports, speeds = np.bincount(fabric.end_device, minlength=count), np.tile(fabric.links.speed_gbps, 2)
    known = [
        (index, device.model, lossless.profiles[device.model.id, device.nos], lossless.policies[device.name])
        for index, device in enumerate(fabric.devices)
        if device.tier != SERVER and isinstance(device.model, Switch) and device.model.buffer_bytes and ports[index] > 1
    ]
    rows = np.array([index for index, *_ in known], np.int64)
    size, reserve, share, alpha, marking, computed, partition = (
        np.array(
            [
                (
                    *(model.buffer_bytes, profile.port_reserve_bytes, profile.lossless_share, profile.alpha),
                    *(max(own.max_bytes for own in policy.markings), bool(model.spectrum_generation)),
                    profile.headroom_share,
                )
                for _, model, profile, policy in known
            ],
            float,
        )
        .reshape(-1, 7)
        .T
    )
    headroom = totals(fabric.end_device, lossless.headroom.size_bytes.T.ravel(), count)[rows]
    pool = np.maximum(0, size - np.where(partition, 0, headroom) - ports[rows] * reserve) * share

    # The slowest port is the target. Its queue grows until the first marks have gone round to the senders.
    host_gbps = int(fabric.links.speed_gbps[fabric.link_tier == SERVER].max(initial=0))
    senders = min(incast, max(1, len(fabric.endpoints.server) // fabric.total_planes - 1))
    target_gbps = -greatest(fabric.end_device, -speeds, count, -int(speeds.max(initial=0)))[rows]
    offered_gbps = np.minimum(senders * host_gbps, totals(fabric.end_device, speeds, count)[rows] - target_gbps)
    growth = np.maximum(0, offered_gbps - target_gbps) * 1e9 / 8 * round_trip_s(network)
    groups = np.minimum(senders, ports[rows] - 1).astype(float)
    return Buffers(
        rows,
        computed > 0,
        size.astype(np.int64),
        headroom,
        totals(fabric.end_device, lossless.headroom.xoff_bytes.T.ravel(), count)[rows],
        (size * partition).astype(np.int64),
        greatest(fabric.end_device, np.tile(network.cables.length_m, 2), count)[rows],
        pool.astype(np.int64),
        marking.astype(np.int64),
        np.full(len(rows), senders),
        (marking + growth).astype(np.int64),
        (groups * pause_threshold_bytes(pool, alpha, groups)).astype(np.int64),
    )
