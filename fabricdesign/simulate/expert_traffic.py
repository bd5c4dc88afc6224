"""Who sends how many tokens to whom, when a job's expert-parallel groups dispatch and combine."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.intent.experts import Experts
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import distinct_rows, ordinals
from fabricdesign.simulate.expert_routing import HotExpert, visits
from fabricdesign.simulation.scenario import MOST_FLOWS
from fabricdesign.simulation.traffic import Pairs


class Forwarding(Enum):
    """How a token reaches its experts in another scale-up domain."""

    PER_NODE = auto()
    """One copy goes to the sender's peer in that domain, which passes it on, as in DeepEP."""
    PER_GPU = auto()
    """One copy goes straight to each GPU."""
    PER_EXPERT_ON_RAIL = auto()
    """A copy for each expert leaves by the NIC on that expert's rail, as with NCCL's PXN."""
    PER_EXPERT = auto()
    """A copy for each expert goes straight to its GPU."""


class TokenTraffic(NamedTuple):
    """An all-to-all in which each rank starts with one token."""

    ranks: Pairs
    """The ranks that talk over the network."""
    tokens: Floats
    """What each of those pairs carries."""
    scale_up_tokens: float
    """The most that a GPU sends or receives within its domain."""

    def reversed(self) -> TokenTraffic:
        return self._replace(ranks=Pairs(self.ranks.destination, self.ranks.source))


class ExpertGroups:
    """A job's ranks in expert-parallel groups. A node is a group's part of one scale-up domain."""

    def __init__(self, experts: Experts, domain_of_rank: Ints, hot_ranks: Ints) -> None:
        """`hot_ranks` has the rank that holds each group's hot expert."""
        self._group_gpus = experts.parallel
        self._ranks = np.arange(len(domain_of_rank))
        self._group = self._ranks // experts.parallel
        starts_node = (self._ranks % experts.parallel == 0) | (domain_of_rank != np.roll(domain_of_rank, 1))
        self._first_rank = np.flatnonzero(starts_node)
        self._node = np.cumsum(starts_node) - 1
        self._node_gpus = np.bincount(self._node)
        self._nodes_in_group = np.bincount(self._group[self._first_rank])[self._group]

        hot_rank = hot_ranks[self._group]
        hot = np.select(
            [self._ranks == hot_rank, self._node == self._node[hot_rank]],
            [HotExpert.ON_GPU.value, HotExpert.IN_NODE.value],
            default=HotExpert.ELSEWHERE.value,
        )
        node_gpus = self._node_gpus[self._node]
        examples, kind = distinct_rows(self._nodes_in_group, node_gpus, hot)
        visits_by_kind = [
            visits(experts, int(self._nodes_in_group[rank]), int(node_gpus[rank]), HotExpert(hot[rank]))
            for rank in examples
        ]
        self._node_visits, self._gpu_visits, self._expert_visits = np.array(visits_by_kind)[kind].T

    def dispatch_and_combine(self, forwarding: Forwarding) -> tuple[TokenTraffic, TokenTraffic]:
        """Give the traffic to the experts, and that back from them."""
        if forwarding is Forwarding.PER_EXPERT_ON_RAIL:
            # PXN always forwards at the sender, so results return by other NICs than the tokens came.
            node_copies = self._node_total(self._expert_visits)
            return self._relayed_at_source(), self._relayed_at_experts(node_copies, self._expert_visits).reversed()
        if forwarding is Forwarding.PER_NODE:
            dispatch = self._relayed_at_experts(self._node_visits, self._gpu_visits)
        else:
            dispatch = self._direct(self._gpu_visits if forwarding is Forwarding.PER_GPU else self._expert_visits)
        return dispatch, dispatch.reversed()

    def _relayed_at_experts(self, node_copies: Floats, gpu_copies: Floats) -> TokenTraffic:
        rank, peer = self._peers()
        senders_served = np.bincount(peer)
        sent = senders_served * (self._node_total(gpu_copies) - gpu_copies)
        received = (self._group_gpus - senders_served) * gpu_copies
        return self._traffic(rank, peer, node_copies[peer], np.maximum(sent, received))

    def _relayed_at_source(self) -> TokenTraffic:
        rank, peer = self._peers()
        copies = self._expert_visits
        node_gpus = self._node_gpus[self._node]
        relayed = np.bincount(peer, copies[rank])
        sent = np.bincount(self._group, copies)[self._group] - relayed
        received = (node_gpus - 1) * relayed
        return self._traffic(peer, rank, node_gpus[peer] * copies[rank], np.maximum(sent, received))

    def _direct(self, copies: Floats) -> TokenTraffic:
        rank = self._repeated_ranks(np.full(len(self._ranks), self._group_gpus))
        other = self._group[rank] * self._group_gpus + ordinals(rank)
        sent = self._node_total(copies) - copies
        received = (self._node_gpus[self._node] - 1) * copies
        return self._traffic(rank, other, copies[other], np.maximum(sent, received))

    def _peers(self) -> tuple[Ints, Ints]:
        """Pair each rank with the one at its position in each node of its group. In its own node that is itself."""
        rank = self._repeated_ranks(self._nodes_in_group)
        node = self._node[self._group[rank] * self._group_gpus] + ordinals(rank)
        position = rank - self._first_rank[self._node[rank]]
        return rank, self._first_rank[node] + position % self._node_gpus[node]

    def _repeated_ranks(self, counts: Ints) -> Ints:
        if counts.sum() > MOST_FLOWS:
            message = f"the experts make {counts.sum():,} pairs of GPUs, and the most is {MOST_FLOWS:,}"
            raise InputError.at(("workload", "expert_parallel"), message, "use smaller groups, or a smaller job")
        return np.repeat(self._ranks, counts)

    def _node_total(self, values: Floats) -> Floats:
        """Give each rank the sum over its node."""
        return np.asarray(np.bincount(self._node, values)[self._node], float)

    def _traffic(self, source: Ints, destination: Ints, tokens: Floats, scale_up_tokens: Floats) -> TokenTraffic:
        crosses = (self._node[source] != self._node[destination]) & (tokens > 0)
        return TokenTraffic(Pairs(source[crosses], destination[crosses]), tokens[crosses], float(scale_up_tokens.max()))
