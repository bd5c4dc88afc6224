"""Measures what an incast costs the pairs that have no part in it, by running them with it and without."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fabricdesign.model import Ints
from fabricdesign.simulate.packets.budget import RunLength
from fabricdesign.simulate.packets.messages import Messages
from fabricdesign.simulate.packets.result import Bystanders
from fabricdesign.simulate.packets.trial import PacketTrial
from fabricdesign.simulation.gpus import Gpus
from fabricdesign.simulation.traffic import Pairs, joined

INCAST, TO_ITS_LEAF, ELSEWHERE = range(3)
_PLACES = {TO_ITS_LEAF: "to the receiver's leaf", ELSEWHERE: "between other leaves"}
_ADDED_PAIRS = 8
"""So many are added in each of the two places, where there are GPUs enough."""


def pair_classes(gpus: Gpus, pairs: Pairs) -> Ints:
    """Class each pair as part of an incast, in which a NIC is offered more than it can take, or as a bystander."""
    receiver = gpus.nic[pairs.destination]
    wanted_gbps = gpus.line_gbps[pairs.source] if pairs.wanted_gbps is None else pairs.wanted_gbps
    is_overloaded = np.bincount(receiver, wanted_gbps)[receiver] > gpus.line_gbps[pairs.destination] * (1 + 1e-9)
    is_incast = is_overloaded & (np.bincount(receiver)[receiver] > 1)
    leaf = gpus.leaf.max(axis=1)[pairs.destination]
    return np.select([is_incast, np.isin(leaf, leaf[is_incast])], [INCAST, TO_ITS_LEAF], default=ELSEWHERE)


def with_bystanders(gpus: Gpus, job: Ints, incast: Messages, random: np.random.Generator) -> Messages:
    """Add pairs of idle GPUs that send without end: some to the receiver's leaf, and some from the senders' leaves."""
    leaf = gpus.leaf.max(axis=1)
    busy = np.append(incast.pairs.source, incast.pairs.destination)
    one_gpu_a_nic = job[np.unique(gpus.nic[job], return_index=True)[1]]
    idle = random.permutation(one_gpu_a_nic[~np.isin(gpus.nic[one_gpu_a_nic], gpus.nic[busy])])
    idle = idle[leaf[idle] >= 0]
    is_near = np.isin(leaf[idle], leaf[incast.pairs.destination])
    near = idle[is_near].tolist()
    far = idle[~is_near]
    others = far[np.argsort(~np.isin(leaf[far], leaf[incast.pairs.source]), kind="stable")].tolist()

    sources: list[int] = []
    destinations: list[int] = []
    # In a fabric of one leaf, its GPUs send too.
    for senders, receivers in ((others or near, near), (others, others)):
        for _ in range(_ADDED_PAIRS):
            if not senders or len(receivers) < 2:
                break
            source = senders.pop(0)
            apart = [gpu for gpu in receivers if gpus.domain[gpu] != gpus.domain[source]]
            if apart:
                destination = next((gpu for gpu in apart if leaf[gpu] != leaf[source]), apart[0])
                receivers.remove(destination)
                sources.append(source)
                destinations.append(destination)
    added = Pairs(np.array(sources, np.int64), np.array(destinations, np.int64))
    size_bytes = np.append(incast.size_bytes, np.full(len(added), math.inf))
    return replace(incast, pairs=joined([incast.pairs, added]), size_bytes=size_bytes)


def bystander_losses(
    trial: PacketTrial, pair_class: Ints, seed: int, on_progress: Callable[[float], None]
) -> tuple[Bystanders, ...]:
    """Run the bystanders of a trial again on the same paths, without the incast. The trial must have these classes."""
    plan = trial.plan
    flow_class = pair_class[plan.cut.pair]
    is_bystander = flow_class != INCAST
    if is_bystander.all() or not is_bystander.any():
        return ()
    duration_ns = trial.run.duration_ns
    length = RunLength(duration_ns=duration_ns, interval_ns=float(trial.run.timeline.end_ns[0]))
    alone = replace(plan, cut=plan.cut.with_flows(is_bystander)).run(length, seed, on_progress, pair_class)

    is_sustained = bool(np.isinf(plan.messages.size_bytes).all())
    losses = []
    for place in np.unique(flow_class[is_bystander]).tolist():
        members = np.unique(plan.cut.pair[flow_class == place])
        if is_sustained:
            gbps = trial.class_gbps(duration_ns / 2)[place]
            alone_gbps = alone.class_gbps(duration_ns / 2)[place]
        else:
            gbps = trial.gbps[members].sum()
            alone_gbps = alone.gbps[members].sum()
        if alone_gbps:
            losses.append(
                Bystanders(
                    place=_PLACES[place],
                    pairs=len(members),
                    gbps=float(gbps / len(members)),
                    alone_gbps=float(alone_gbps / len(members)),
                    share=float(gbps / alone_gbps),
                )
            )
    return tuple(losses)
