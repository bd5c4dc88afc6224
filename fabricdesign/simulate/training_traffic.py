"""What one placed job must move in a step, by kind of exchange."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.records import dataclass
from fabricdesign.simulate.expert_traffic import ExpertGroups, Forwarding
from fabricdesign.simulate.transformer import ExpertStep, TrainingStep
from fabricdesign.simulation import traffic
from fabricdesign.simulation.goodput import bus_factor
from fabricdesign.simulation.gpus import Gpus

ALL_TO_ALLS = ("dispatch", "combine")
EXCHANGES = ("tensor", "pipeline", "data", *ALL_TO_ALLS, "expert-data")
GIGABITS_PER_BYTE = 8e-9


@dataclass(frozen=True, kw_only=True)
class Demand:
    """One kind of exchange of one job. Its bytes are payload, for a whole step."""

    name: str
    size_bytes: float
    calls: float
    network_pairs: traffic.Pairs
    pair_bytes: Floats
    scale_up_s: float
    """The time that the part within scale-up domains takes."""


@dataclass(frozen=True)
class PlacedJob:
    """A job on its GPUs. Ranks count through a tensor group, an expert group, the pipeline, and then further copies."""

    gpus: Gpus
    step: TrainingStep
    placement: Ints
    """The GPU of each rank."""

    def dense_demands(self) -> Iterator[Demand]:
        """Give the exchanges that every transformer has."""
        step = self.step
        rank = np.arange(step.gpus)
        if step.tensor > 1:
            yield self._all_reduce("tensor", step.tensor_bytes, step.tensor_calls, rank // step.tensor)
        if step.pipeline > 1:
            yield self._between_stages()
        if step.data > 1:
            yield self._all_reduce("data", step.data_bytes, 1, self._same_weights(step.tensor))

    def expert_demands(self, step: ExpertStep, forwarding: Forwarding, random: np.random.Generator) -> Iterator[Demand]:
        """Give the exchanges that experts add. Each group's hot expert is on a GPU picked at random."""
        group_gpus = step.experts.parallel
        if group_gpus > 1:
            first_ranks = np.arange(0, self.step.gpus, group_gpus)
            hot_ranks = first_ranks + random.integers(group_gpus, size=len(first_ranks))
            groups = ExpertGroups(step.experts, self.gpus.domain[self.placement], hot_ranks)
            token_bytes = (step.dispatch_token_bytes, step.combine_token_bytes)
            for name, sent, size in zip(ALL_TO_ALLS, groups.dispatch_and_combine(forwarding), token_bytes, strict=True):
                rank_bytes = step.calls * step.tokens_per_call * size
                yield Demand(
                    name=name,
                    size_bytes=rank_bytes * float(sent.tokens.sum()) / self.step.gpus,
                    calls=step.calls,
                    network_pairs=traffic.Pairs(
                        self.placement[sent.ranks.source], self.placement[sent.ranks.destination]
                    ),
                    pair_bytes=rank_bytes * sent.tokens,
                    scale_up_s=self._scale_up_s(rank_bytes * sent.scale_up_tokens),
                )
        if step.copies > 1:
            yield self._all_reduce("expert-data", step.gradient_bytes, 1, self._same_weights(group_gpus))

    @property
    def _stage_width(self) -> int:
        """The number of ranks in a row that are of one stage."""
        return math.lcm(self.step.tensor, self.step.expert.experts.parallel if self.step.expert else 1)

    def _same_weights(self, shards: int) -> Ints:
        """Group the ranks that hold the same weights, where so many ranks in a row share a stage's."""
        rank = np.arange(self.step.gpus)
        stage = rank // self._stage_width % self.step.pipeline
        return stage * shards + rank % shards

    def _scale_up_s(self, size_bytes: float) -> float:
        return size_bytes * GIGABITS_PER_BYTE / float(self.gpus.scale_up_gbps[self.placement].min())

    def _all_reduce(self, name: str, size_bytes: float, calls: float, group_by_rank: Ints) -> Demand:
        gpus = self.gpus
        ranks_in_group = int((group_by_rank == 0).sum())
        sent_bytes = size_bytes * bus_factor("all-reduce", ranks_in_group)
        # A group runs a ring for each GPU that it has in a scale-up domain. Its rings share its data, and the group
        # with the fewest sets the pace.
        rings = np.bincount(distinct_rows(group_by_rank, gpus.domain[self.placement])[1])
        pairs = traffic.rings(gpus, self.placement, group_by_rank).on_network(gpus)
        return Demand(
            name=name,
            size_bytes=size_bytes,
            calls=calls,
            network_pairs=pairs,
            pair_bytes=np.full(len(pairs), sent_bytes / int(rings.min())),
            scale_up_s=self._scale_up_s(sent_bytes if rings.max() > 1 else 0),
        )

    def _between_stages(self) -> Demand:
        gpus = self.gpus
        step = self.step
        stages = self.placement.reshape(-1, step.pipeline, self._stage_width)
        earlier = stages[:, :-1].ravel()
        later = stages[:, 1:].ravel()
        # In a full pipeline, activations go forward while gradients come back.
        pairs = traffic.Pairs(np.append(earlier, later), np.append(later, earlier))
        senders_within_domain = pairs.source[gpus.domain[pairs.source] == gpus.domain[pairs.destination]]
        most_neighbors_in_domain = int(np.bincount(senders_within_domain).max(initial=0))
        network_pairs = pairs.on_network(gpus)
        return Demand(
            name="pipeline",
            size_bytes=step.pipeline_bytes,
            calls=step.micro_batches,
            network_pairs=network_pairs,
            pair_bytes=np.full(len(network_pairs), step.pipeline_bytes),
            scale_up_s=self._scale_up_s(step.pipeline_bytes * most_neighbors_in_domain),
        )
