"""The traffic patterns, each of which says which GPU sends to which."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, least, ordinals, take
from fabricdesign.records import dataclass
from fabricdesign.simulation.gpus import Gpus


@dataclass(frozen=True, eq=False)
class Pairs(ColumnTable):
    """A table with a row for each GPU that sends and each GPU that it sends to."""

    source: Ints
    destination: Ints
    wanted_gbps: Floats | None = None
    """The most that each pair sends, or None where each takes all that it can get."""

    def __len__(self) -> int:
        return len(self.source)

    def on_network(self, gpus: Gpus) -> Pairs:
        """Leave out the pairs within a scale-up domain."""
        return take(self, gpus.domain[self.source] != gpus.domain[self.destination])


def joined(parts: Sequence[Pairs]) -> Pairs:
    """Put the pairs of several jobs into one table."""
    source = np.concatenate([part.source for part in parts])
    destination = np.concatenate([part.destination for part in parts])
    return Pairs(source, destination)


def permutation(job: Ints, random: np.random.Generator) -> Pairs:
    """Have each GPU send to one other, and receive from one. They form one cycle, so it leaves every domain."""
    order = random.permutation(job)
    return Pairs(order, np.concatenate([order[1:], order[:1]]))


def rings(gpus: Gpus, members: Ints, group: Ints) -> Pairs:
    """Run a ring all-reduce within each group. The members come in rank order, and `group` has an entry for each.

    As in NCCL, a ring crosses each scale-up domain once, and there are as many rings as the group's smallest share of a
    domain has NICs.
    """
    # A stop is a group's share of one domain. Its first GPU is on ring 0, its second on ring 1, and so on.
    first_of_stop, stop = distinct_rows(group, gpus.domain[members])
    ring = ordinals(stop)
    rings_in_group = least(group[first_of_stop], np.bincount(stop), int(group.max()) + 1)
    on_ring = np.flatnonzero(ring < rings_in_group[group])

    # Sorted by group, ring and stop, each GPU sends to the next, and the last of a ring to its first.
    on_ring = on_ring[np.lexsort((first_of_stop[stop[on_ring]], ring[on_ring], group[on_ring]))]
    ring_start, ring_number = distinct_rows(group[on_ring], ring[on_ring])
    ring_length = np.bincount(ring_number)[ring_number]
    following = ring_start[ring_number] + (ordinals(ring_number) + 1) % ring_length
    return Pairs(members[on_ring], members[on_ring[following]])


def all_to_all(job: Ints) -> Pairs:
    """Have each GPU of the job send to every one."""
    return Pairs(np.repeat(job, len(job)), np.tile(job, len(job)))


def incast(gpus: Gpus, job: Ints, receiver: int, can_send: Bools, senders: int, random: np.random.Generator) -> Pairs:
    """Have so many GPUs of other scale-up domains send to the receiver, or all of them if there are too few.

    Those on other leaves are taken first, since their traffic also crosses the spines.
    """
    candidates = random.permutation(job[gpus.domain[job] != gpus.domain[receiver]])
    # Where none can send, the pairs stay, to be reported as stranded.
    if can_send[candidates].any():
        candidates = candidates[can_send[candidates]]
    shares_leaf = (gpus.leaf[candidates] == gpus.leaf[receiver]).all(axis=1)
    chosen = candidates[np.argsort(shares_leaf, kind="stable")][:senders]
    return Pairs(chosen, np.full(len(chosen), receiver))
