"""Chooses the GPUs of an incast: a receiver on the leaf that the review speaks of, and senders that have links."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.buffers import buffers
from fabricdesign.model import Bools, Design, Ints
from fabricdesign.records import dataclass
from fabricdesign.simulation.gpus import NO_LINK, Gpus, design_gpus


@dataclass(frozen=True, eq=False, kw_only=True)
class IncastHosts:
    """What decides, for each GPU, its part in an incast. Experiments that share this place the same incast."""

    gpus: Gpus
    """The GPUs before any failure."""
    leaf_rank: Ints
    """The place of its leaf, from the one whose buffer has most taken by headroom."""
    has_link: Bools
    """Whether it still has a link after the failure."""

    @classmethod
    def of(cls, intact: Design, damaged: Design) -> IncastHosts:
        """Rank the leaves as the review does. A failure moves only the GPUs that it cuts off."""
        gpus = design_gpus(intact)
        device_count = len(intact.fabric.devices)
        rank_of_device = np.full(device_count, device_count)
        if intact.gpu_network.lossless:
            budget = buffers(intact.gpu_network)
            rank_of_device[budget.device[budget.by_headroom_share()]] = np.arange(len(budget.device))
        leaf_rank = np.where(gpus.leaf == NO_LINK, device_count, rank_of_device[gpus.leaf]).min(axis=1)
        return cls(gpus=gpus, leaf_rank=leaf_rank, has_link=(design_gpus(damaged).link != NO_LINK).any(axis=1))

    def receiver(self, job: Ints) -> int:
        """Take the job's first rank on the best-ranked leaf, of those that have a link."""
        return int(job[np.lexsort((self.leaf_rank[job], ~self.has_link[job]))[0]])

    def can_send(self, receiver: int, rail_local: bool) -> Bools:
        """Tell for each GPU whether the NIC by which it would reach the receiver has a link."""
        if not rail_local:
            return self.has_link
        senders = np.arange(len(self.gpus))
        on_rail = self.gpus.on_rail(senders, np.full(len(senders), self.gpus.rail[receiver]))
        return self.has_link[on_rail]
