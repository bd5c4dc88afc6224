"""How the NICs of a design react to congestion, and how much they keep in flight.

NCCL's figures are estimates for a 400G NIC, read in github.com/NVIDIA/nccl at 5067397c, whose files are named here.
"""

from __future__ import annotations

from fabricdesign.catalog.nic_models import DEFAULT_NIC_MODEL, NicModel, builtin_nic_models
from fabricdesign.intent.schema import Lossless

NCCL_RING_BYTES = 2 * 4 * 2**20
"""What NCCL keeps in flight from one NIC to the next of a ring: NCCL_BUFFSIZE (init.cc) on each of 2 channels, since
every ring that it finds is run twice (graph/connect.cc). It is more where several rings share a NIC."""
NCCL_PEER_BYTES = 2 * 8 * 128 * 2**10
"""The same for a send, as in an all-to-all or a gather: 2 channels, each with 8 steps of NCCL_P2P_NET_CHUNKSIZE
(init.cc). It ranges from 256 KiB to 4 MiB: a peer gets 4 channels in a small job and 1 in a large one
(graph/paths.cc), and as few as 2 steps where other peers share its channel (transport/net.cc)."""
DEEPEP_PEER_TOKENS = 10 * 128
"""The tokens that DeepEP's first version keeps in flight to a peer: a buffer of 128 on each of 10 channels, which are
half of its default 20 SMs (github.com/deepseek-ai/DeepEP, buffer.py and config.hpp)."""
STATED_NIC_MODEL = "stated"
"""The id of a model whose parameters the intent states. No shipped model has it."""


def stated_nic_model(lossless: Lossless) -> NicModel:
    """Find the NIC model that the intent names or describes. It acts only where `congestion_control` is `dcqcn`."""
    if isinstance(lossless.nic_model, str):
        return builtin_nic_models()[lossless.nic_model]
    defaults = builtin_nic_models()[DEFAULT_NIC_MODEL].model_dump(exclude={"id", "description", "sources", "compared"})
    stated = lossless.nic_model.model_dump(exclude_none=True)
    return NicModel.model_validate({"id": STATED_NIC_MODEL, **defaults, **stated})
