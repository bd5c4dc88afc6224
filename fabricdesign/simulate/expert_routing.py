"""The chance that a token visits a node, a GPU or an expert of its expert-parallel group.

A token goes through the experts in random order and takes the first `per_token`. Once it has `nodes_per_token` nodes,
it skips the experts of all others. That is what keeping the nodes with the best top score comes to. Skew puts one hot
expert first for so many tokens that it gets `skew` times the mean load.

The chances are exact unless the limit applies to nodes of different sizes; the other nodes then count as equal.
"""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fabricdesign.intent.experts import Experts


class HotExpert(Enum):
    """Where the hot expert is, as seen from a GPU."""

    ON_GPU = auto()
    IN_NODE = auto()
    ELSEWHERE = auto()


class Visits(NamedTuple):
    """What one token of the group brings to a GPU, on average."""

    node: float
    """The chance that it visits the GPU's node."""
    gpu: float
    """The chance that it visits the GPU."""
    experts: float
    """The number of the GPU's experts that it visits."""


def visits(experts: Experts, nodes: int, node_gpus: int, hot: HotExpert) -> Visits:
    """Work out the visits to a GPU whose group spans `nodes` scale-up domains, and has `node_gpus` GPUs in its own."""
    node_experts = node_gpus * experts.per_gpu

    def chance(target_experts: int, first: HotExpert | None) -> float:
        return _visit_chance(experts, nodes, node_experts, target_experts, first)

    even = Visits(chance(node_experts, None), chance(experts.per_gpu, None), experts.per_gpu * chance(1, None))
    if hot is HotExpert.ON_GPU:
        hot_first = Visits(1, 1, 1 + (experts.per_gpu - 1) * chance(1, HotExpert.IN_NODE))
    elif hot is HotExpert.IN_NODE:
        hot_first = Visits(1, chance(experts.per_gpu, hot), experts.per_gpu * chance(1, hot))
    else:
        hot_first = Visits(chance(node_experts, hot), chance(experts.per_gpu, hot), experts.per_gpu * chance(1, hot))
    mean_load = experts.per_token / experts.count
    hot_share = (experts.skew - 1) * mean_load / (1 - mean_load)
    return Visits(*((1 - hot_share) * np.array(even) + hot_share * np.array(hot_first)).tolist())


def _visit_chance(
    experts: Experts, nodes: int, node_experts: int, target_experts: int, first: HotExpert | None
) -> float:
    """Give the chance that a token takes one of some target experts, which are in a node of `node_experts`.

    `first` says where its first choice went, if that is known. It was none of the targets.
    """
    other_experts = experts.count - node_experts
    other_size = other_experts / (nodes - 1) if nodes > 1 else node_experts
    # A token takes more nodes than the limit where a group's parts of them are too small to hold its experts.
    limit = max(experts.nodes_per_token or nodes, math.ceil(experts.per_token / min(other_size, node_experts)))

    # The chance of having missed the targets so far, by whether their node is taken and by how many others are.
    missed = {(first is HotExpert.IN_NODE, int(first is HotExpert.ELSEWHERE)): 1.0}
    for taken in range(0 if first is None else 1, experts.per_token):
        following: dict[tuple[bool, int], float] = {}
        for (has_node, others), chance in missed.items():
            left_in_taken_nodes = others * other_size - taken + (node_experts if has_node else 0)
            choices = {(has_node, others): left_in_taken_nodes - (target_experts if has_node else 0)}
            open_experts = left_in_taken_nodes
            if has_node + others < limit:
                open_experts = experts.count - taken
                if others < nodes - 1:
                    choices[has_node, others + 1] = other_experts - others * other_size
                if not has_node:
                    choices[True, others] = node_experts - target_experts
            for state, count in choices.items():
                following[state] = following.get(state, 0) + chance * count / open_experts
        missed = following
    return float(np.clip(1 - sum(missed.values()), 0, 1))
