"""Works out what PFC headroom leaves of each switch's buffer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.model import SERVER, Bools, Floats, Ints, Network
from fabricdesign.model.columns import ColumnTable, greatest, totals


@dataclass(frozen=True, eq=False, kw_only=True)
class Buffers(ColumnTable):
    """A table with a row for each switch whose buffer size is known."""

    device: Ints
    computed: Bools
    """Whether the arithmetic is that of the switch's chip. Where it is not, every figure is an estimate."""
    buffer_bytes: Ints
    headroom_bytes: Ints
    """The PFC headroom that all its ports reserve."""
    xoff_bytes: Ints
    """The part of the headroom that arrives after a pause."""
    partition_bytes: Ints
    """What the config sets aside for `xoff_bytes`, or 0 where headroom comes out of the whole buffer."""
    longest_m: Floats
    """The length of its longest cable."""
    pool_bytes: Ints
    """What is left for lossless queues."""
    ecn_max_bytes: Ints
    alpha: Floats
    """A port pauses once it holds this many times what the pool has free."""


def pause_threshold_bytes(pool_bytes: Floats, alpha: Floats, groups: Floats) -> Floats:
    """Return what each of so many equally full ingress groups holds when it pauses: alpha times the free pool."""
    return alpha * pool_bytes / (1 + alpha * groups)


def buffers(network: Network) -> Buffers:
    """Budget the buffer of each switch of a lossless network."""
    fabric = network.fabric
    lossless = network.lossless
    assert lossless
    device_count = len(fabric.devices)
    port_count = np.bincount(fabric.end_device, minlength=device_count)

    indexes = []
    models = []
    profiles = []
    policies = []
    for index, device in enumerate(fabric.devices):
        model = device.model
        if device.tier != SERVER and isinstance(model, Switch) and model.buffer_bytes and port_count[index] > 1:
            indexes.append(index)
            models.append(model)
            profiles.append(lossless.profiles[model.id, device.nos])
            policies.append(lossless.policies[device.name])
    switches = np.array(indexes, np.int64)
    buffer_bytes = np.array([model.buffer_bytes for model in models], float)
    port_reserve_bytes = np.array([profile.port_reserve_bytes for profile in profiles], float)
    lossless_share = np.array([profile.lossless_share for profile in profiles], float)
    partition_share = np.array([profile.headroom_share for profile in profiles], float)
    alpha = np.array([profile.alpha for profile in profiles], float)
    ecn_max_bytes = np.array([max(marking.max_bytes for marking in policy.markings) for policy in policies], float)

    headroom_bytes = totals(fabric.end_device, lossless.headroom.size_bytes.T.ravel(), device_count)[switches]
    # Headroom that has a partition to itself takes nothing more from the shared buffer.
    shared_headroom_bytes = np.where(partition_share, 0, headroom_bytes)
    free_bytes = buffer_bytes - shared_headroom_bytes - port_count[switches] * port_reserve_bytes
    pool_bytes = np.maximum(0, free_bytes) * lossless_share

    return Buffers(
        device=switches,
        computed=np.array([bool(model.spectrum_generation) for model in models], bool),
        buffer_bytes=buffer_bytes.astype(np.int64),
        headroom_bytes=headroom_bytes,
        xoff_bytes=totals(fabric.end_device, lossless.headroom.xoff_bytes.T.ravel(), device_count)[switches],
        partition_bytes=(buffer_bytes * partition_share).astype(np.int64),
        longest_m=greatest(fabric.end_device, np.tile(network.cables.length_m, 2), device_count)[switches],
        pool_bytes=pool_bytes.astype(np.int64),
        ecn_max_bytes=ecn_max_bytes.astype(np.int64),
        alpha=alpha,
    )
