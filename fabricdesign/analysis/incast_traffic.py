"""The incast that the review reckons with: who sends, and over how many of a switch's ports their packets arrive."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.catalog.nic_models import NicModel
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.model import SERVER, Design, Fabric, Floats, Ints, Network
from fabricdesign.model.congestion import NCCL_PEER_BYTES, stated_nic_model
from fabricdesign.records import dataclass

_BUSIEST_OVER_MEAN = 3
"""Hashing may well put so many times the mean load on one port."""


@dataclass(frozen=True, kw_only=True)
class IncastTraffic:
    """Senders to one port, within one plane."""

    senders: int
    candidates: int
    """The hosts' ports from which they are drawn: all outside the receiver's scale-up domain."""
    queue_pairs: int
    """How many each sender has."""
    load_balancing: LoadBalancing
    nic_model: NicModel | None
    """It is None with PFC alone."""
    window_bytes: int | None
    """The most that a queue pair keeps in flight."""
    nccl_window_bytes: int | None
    """What NCCL would make that, where the senders are GPUs and the intent does not say."""


def incast_traffic(design: Design, network: Network) -> IncastTraffic:
    """Read the incast from the intent. Its queue pairs and window describe GPUs, so other hosts get one, unlimited."""
    assert network.routing
    stated = design.intent.lossless
    queue_pairs = 1
    window_bytes = None
    nccl_window_bytes = None
    if network.name == NetworkName.GPU:
        queue_pairs = design.intent.routing.queue_pairs
        if isinstance(stated.window, int):
            window_bytes = stated.window
        elif stated.window is None:
            nccl_window_bytes = NCCL_PEER_BYTES // (queue_pairs * design.spec.fabric.planes)
    candidates = _candidates(network)
    return IncastTraffic(
        senders=min(stated.incast, candidates),
        candidates=candidates,
        queue_pairs=queue_pairs,
        load_balancing=network.routing.load_balancing,
        nic_model=stated_nic_model(stated) if stated.marks_ecn else None,
        window_bytes=window_bytes,
        nccl_window_bytes=nccl_window_bytes,
    )


def _candidates(network: Network) -> int:
    """Count the ports that may send to the first host. Where all are of its own domain, they stand in for others."""
    fabric = network.fabric
    server = fabric.endpoints.server[fabric.endpoints.plane == fabric.endpoints.plane[0]]
    own_ports = int((server == server[0]).sum())
    model = fabric.devices[server[0]].model
    if network.name == NetworkName.GPU and isinstance(model, Server):
        own_ports *= model.scale_up_gpus // model.gpus
    if own_ports < len(server):
        return len(server) - own_ports
    return max(1, len(server) - 1)


class Ingress(NamedTuple):
    """How an incast enters each of some switches."""

    ports: Floats
    """How many ports it is expected to use."""
    busiest_share: Floats
    """The share of it that one of them may carry."""


def incast_ingress(fabric: Fabric, switches: Ints, traffic: IncastTraffic) -> Ingress:
    """Give a sender on the switch itself its own port, and spread the others' queue pairs over the other switches'."""
    device_count = len(fabric.devices)
    all_ports = np.bincount(fabric.end_device, minlength=device_count)[switches]
    host_ports = np.bincount(fabric.links.b[fabric.link_tier == SERVER], minlength=device_count)[switches]
    # The receiver takes a host's port, or on a spine one of the others.
    fabric_ports = all_ports - np.maximum(1, host_ports)
    local_share = np.where(fabric_ports, np.clip((host_ports - 1) / traffic.candidates, 0, 1), 1)
    local_senders = np.minimum(traffic.senders * local_share, all_ports - 1)
    remote_flows = traffic.senders * (1 - local_share) * traffic.queue_pairs

    if traffic.load_balancing == LoadBalancing.SPRAY:
        used_ports = np.where(remote_flows, fabric_ports, 0)
    else:
        used_ports = fabric_ports * (1 - (1 - 1 / np.maximum(1, fabric_ports)) ** remote_flows)
    ports = np.maximum(1, local_senders + used_ports)

    is_hashed = (remote_flows > 0) & (traffic.load_balancing != LoadBalancing.SPRAY)
    busiest_share = np.where(is_hashed, _BUSIEST_OVER_MEAN, 1) / ports
    local_sender_share = np.where(local_senders, 1 / traffic.senders, 0)
    return Ingress(ports=ports, busiest_share=np.clip(busiest_share, local_sender_share, 1))
