"""Who sends to whom."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import ColumnTable, distinct_rows, least, ordinals, take
from fabricdesign.simulation.gpus import Gpus


@dataclass(frozen=True, eq=False)
class Pairs(ColumnTable):
    source: Ints
    destination: Ints
    wanted_gbps: Floats | None = None
    """None where each takes all that it can get."""

    def __len__(self) -> int:
        return len(self.source)

    def on_network(self, gpus: Gpus) -> Pairs:
        return take(self, gpus.domain[self.source] != gpus.domain[self.destination])


def joined(parts: Iterable[Pairs]) -> Pairs:
    return Pairs(*np.concatenate([(part.source, part.destination) for part in parts], axis=1))


def permutation(job: Ints, random: np.random.Generator) -> Pairs:
    """Each GPU sends to one other, and receives from one. It is one cycle, so it leaves every domain."""
    order = random.permutation(job)
    return Pairs(order, np.roll(order, -1))


def rings(gpus: Gpus, members: Ints, group: Ints) -> Pairs:
    """An all-reduce within each group, whose members come in rank order. As in NCCL, a ring crosses each scale-up
    domain once, and there are as many rings as the group's smallest share of a domain has NICs."""
    first, stop = distinct_rows(group, gpus.domain[members])
    ring = ordinals(stop)
    used = np.flatnonzero(ring < least(group[first], np.bincount(stop), int(group.max()) + 1)[group])
    used = used[np.lexsort((first[stop[used]], ring[used], group[used]))]
    starts, own = distinct_rows(group[used], ring[used])
    following = starts[own] + (ordinals(own) + 1) % np.bincount(own)[own]
    return Pairs(members[used], members[used[following]])


def all_to_all(job: Ints) -> Pairs:
    return Pairs(np.repeat(job, len(job)), np.tile(job, len(job)))


def incast(gpus: Gpus, job: Ints, senders: int, random: np.random.Generator) -> Pairs:
    """To the first rank, from GPUs of other domains; from all of them if there are too few."""
    others = job[gpus.domain[job] != gpus.domain[job[0]]]
    chosen = random.choice(others, min(senders, len(others)), replace=False)
    return Pairs(chosen, np.full(len(chosen), job[0]))
