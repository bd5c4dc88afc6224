"""Works out what PFC headroom leaves of each switch's buffer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.headroom import STOCK_CABLE_M, port_headroom
from fabricdesign.catalog import Switch
from fabricdesign.model import SERVER, Bools, Floats, Ints, Network
from fabricdesign.model.columns import ColumnTable, distinct_rows, greatest, totals
from fabricdesign.nos import switch_nos
from fabricdesign.records import dataclass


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

    def by_headroom_share(self) -> Ints:
        """Order the rows from the switch whose headroom is the greatest share of its buffer."""
        return np.argsort(-self.headroom_bytes / self.buffer_bytes, kind="stable")


class ReservedHeadroom(NamedTuple):
    """The headroom that each link end has once its config is loaded, with all `a` ends first."""

    xoff_bytes: Ints
    size_bytes: Ints


def reserved_headroom(network: Network) -> ReservedHeadroom:
    """Give each port its planned headroom, or that of the stock cable where its OS's configs set none."""
    assert network.lossless
    assert network.routing
    fabric = network.fabric
    xoff_bytes = network.lossless.headroom.xoff_bytes.T.flatten()
    size_bytes = network.lossless.headroom.size_bytes.T.flatten()
    for first in distinct_rows(fabric.model_number)[0].tolist():
        device = fabric.devices[first]
        model = device.model
        if not isinstance(model, Switch) or not switch_nos(model, device.nos).headroom_ignores_cable_length:
            continue
        ends = np.flatnonzero(fabric.model_number[fabric.end_device] == fabric.model_number[first])
        ports = fabric.end_port[ends]
        mtu = np.concatenate([network.routing.links.a_mtu, network.routing.links.b_mtu])[ends]
        examples, kind = distinct_rows(fabric.port_mode[ports], mtu)
        stock = [port_headroom(model, fabric.ports[ports[end]].mode, STOCK_CABLE_M, int(mtu[end])) for end in examples]
        xoff_bytes[ends] = np.array([headroom.xoff_bytes for headroom in stock], np.int64)[kind]
        size_bytes[ends] = np.array([headroom.size_bytes for headroom in stock], np.int64)[kind]
    return ReservedHeadroom(xoff_bytes=xoff_bytes, size_bytes=size_bytes)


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

    reserved = reserved_headroom(network)
    headroom_bytes = totals(fabric.end_device, reserved.size_bytes, device_count)[switches]
    # Headroom that has a partition to itself takes nothing more from the shared buffer.
    shared_headroom_bytes = np.where(partition_share, 0, headroom_bytes)
    free_bytes = buffer_bytes - shared_headroom_bytes - port_count[switches] * port_reserve_bytes
    pool_bytes = np.maximum(0, free_bytes) * lossless_share

    return Buffers(
        device=switches,
        computed=np.array([bool(model.spectrum_generation) for model in models], bool),
        buffer_bytes=buffer_bytes.astype(np.int64),
        headroom_bytes=headroom_bytes,
        xoff_bytes=totals(fabric.end_device, reserved.xoff_bytes, device_count)[switches],
        partition_bytes=(buffer_bytes * partition_share).astype(np.int64),
        longest_m=greatest(fabric.end_device, np.tile(network.cables.length_m, 2), device_count)[switches],
        pool_bytes=pool_bytes.astype(np.int64),
        ecn_max_bytes=ecn_max_bytes.astype(np.int64),
        alpha=alpha,
    )
