"""How the NICs of a design react to congestion, and how much they keep in flight."""

from __future__ import annotations

from fabricdesign.catalog.nic_models import NicModel, builtin_nic_models
from fabricdesign.intent.schema import Lossless

NCCL_RING_BYTES = 4 * 2**20
"""The most that NCCL keeps in flight from one GPU to the next of a ring: one channel's NCCL_BUFFSIZE."""
NCCL_PEER_BYTES = 2 * 8 * 128 * 2**10
"""The same for a send, as in an all-to-all or a gather: 2 channels, each with 8 steps of NCCL_P2P_NET_CHUNKSIZE."""


def stated_nic_model(lossless: Lossless) -> NicModel:
    """Find the NIC model that the intent names. It acts only where `congestion_control` is `dcqcn`."""
    return builtin_nic_models()[lossless.nic_model]
