"""Sums up a run of packets in the design's own names."""

from __future__ import annotations

import math

import numpy as np

from fabricdesign.model import Fabric
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.model.fabric import ROLES
from fabricdesign.simulate.packets.budget import ideal_completion_ns
from fabricdesign.simulate.packets.result import (
    Bystanders,
    Completion,
    Delivered,
    Extent,
    PacketResult,
    PairResult,
    PausedTier,
    Queue,
    TrialFigures,
)
from fabricdesign.simulate.packets.trial import PacketTrial
from fabricdesign.simulation.packets.setup import NIC

_FIRST_BURST_NS = 300_000
_LISTED_PORTS = 3
_MOST_LISTED_PAIRS = 10_000


def trial_figures(trial: PacketTrial) -> TrialFigures:
    """Work out the figures by which runs are compared."""
    run = trial.run
    can_be_paused = (run.setup.links.receiver != NIC) & (run.links.packets > 0)
    return TrialFigures(
        first_pause_us=None if _has_credits(trial) else _microseconds(run.first_pause_ns),
        peak_queue_bytes=int(run.links.peak_queue_bytes.max()),
        drops=int(run.links.drops.sum()),
        paused_share=float(run.links.paused_ns[can_be_paused].mean() / run.duration_ns),
        delivered=_delivered(trial) if trial.plan.is_endless else None,
        completion=None if trial.plan.is_endless else _completion(trial),
    )


def packet_result(
    trial: PacketTrial,
    later_trials: tuple[TrialFigures, ...] = (),
    bystanders: tuple[Bystanders, ...] = (),
    notes: tuple[str, ...] = (),
) -> PacketResult:
    """Describe one trial in full."""
    run = trial.run
    nics = trial.plan.nics
    figures = trial_figures(trial)
    interval_start_ns = np.append(0, run.timeline.end_ns[:-1])
    return PacketResult(
        figures=figures,
        duration_us=run.duration_ns / 1000,
        ran=_extent(trial),
        flow_control="credits" if _has_credits(trial) else "pfc",
        nic_model=nics.model.id if nics.model else None,
        window_bytes=None if math.isinf(nics.window_bytes) else round(nics.window_bytes),
        window_source=nics.window_source,
        reorders=nics.reorders,
        first_burst_bytes=int(run.timeline.peak_queue_bytes[interval_start_ns < _FIRST_BURST_NS - 1000].max()),
        queues=_longest_queues(trial),
        pauses=_paused_tiers(trial),
        marked_packets=int(run.links.marks.sum()) if nics.model else 0,
        resent_packets=int(run.flows.resent_packets.sum()),
        dropped_at=_dropping_ports(trial),
        bystanders=bystanders,
        pairs=_pairs(trial),
        trials=(figures, *later_trials),
        notes=notes,
        trial=trial,
    )


def _has_credits(trial: PacketTrial) -> bool:
    return bool(trial.run.setup.links.credit_bytes.any())


def _microseconds(time_ns: float | None) -> float | None:
    return None if time_ns is None or math.isinf(time_ns) else float(time_ns) / 1000


def _extent(trial: PacketTrial) -> Extent:
    fabric = trial.plan.simulator.fabric
    cut = trial.plan.cut
    return Extent(
        switches=len(cut.device),
        all_switches=len(fabric.switches),
        links=len(np.unique(cut.hop % len(fabric.links))),
        flows=len(cut.pair),
        packet_bytes=cut.setup.packet_bytes,
        packet_hops=trial.run.packet_hops,
    )


def _delivered(trial: PacketTrial) -> Delivered:
    efficiency = trial.gbps / trial.ideal_gbps
    ideal_gbps = trial.ideal_gbps.sum()
    # Rates are counted by acknowledgment, and those for the end of the first half may bunch up in the second.
    second_half_gbps = min(trial.class_gbps(trial.run.duration_ns / 2).sum(), _most_gbps(trial))
    return Delivered(
        mean=float(trial.gbps.sum() / ideal_gbps),
        second_half=float(second_half_gbps / ideal_gbps),
        median=float(np.median(efficiency)),
        slowest=float(efficiency.min()),
    )


def _most_gbps(trial: PacketTrial) -> float:
    """Bound the rate of all pairs together by what they offer, and by the NICs at either end."""
    gpus = trial.plan.simulator.gpus
    pairs = trial.plan.messages.pairs
    offered_gbps = gpus.line_gbps[pairs.source] if pairs.wanted_gbps is None else pairs.wanted_gbps
    nic_gbps = gpus.line_gbps[:: gpus.gpus_per_nic]
    return min(
        float(np.minimum(np.bincount(gpus.nic[end], offered_gbps, len(nic_gbps)), nic_gbps).sum())
        for end in (pairs.source, pairs.destination)
    )


def _completion(trial: PacketTrial) -> Completion:
    median_ns, p99_ns, last_ns = np.quantile(trial.completion_ns, [0.5, 0.99, 1], method="inverted_cdf")
    return Completion(
        pair_bytes=math.ceil(trial.plan.messages.size_bytes.max()),
        ideal_us=ideal_completion_ns(trial.run.setup) / 1000,
        median_us=_microseconds(median_ns),
        p99_us=_microseconds(p99_ns),
        last_us=_microseconds(last_ns),
        unfinished_pairs=int(np.isinf(trial.completion_ns).sum()),
    )


def _longest_queues(trial: PacketTrial) -> tuple[Queue, ...]:
    fabric = trial.plan.simulator.fabric
    peak_bytes = trial.run.links.peak_queue_bytes
    links = np.argsort(-peak_bytes, kind="stable")[:_LISTED_PORTS]
    return tuple(
        Queue(
            port=fabric.end_name(int(trial.plan.cut.hop[link])),
            toward=fabric.names[fabric.end_device[_far_end(fabric, trial.plan.cut.hop[link])]],
            peak_bytes=int(peak_bytes[link]),
            peak_us=float(peak_bytes[link] * 8 / trial.run.setup.links.gbps[link] / 1000),
        )
        for link in links[peak_bytes[links] > 0].tolist()
    )


def _dropping_ports(trial: PacketTrial) -> tuple[str, ...]:
    fabric = trial.plan.simulator.fabric
    drops = trial.run.links.drops
    links = np.argsort(-drops, kind="stable")[:_LISTED_PORTS]
    return tuple(fabric.end_name(_far_end(fabric, hop)) for hop in trial.plan.cut.hop[links[drops[links] > 0]])


def _far_end(fabric: Fabric, hop: int) -> int:
    return int(hop + len(fabric.links)) % (2 * len(fabric.links))


def _paused_tiers(trial: PacketTrial) -> tuple[PausedTier, ...]:
    routes = trial.plan.simulator.routes
    counts = trial.run.links
    sender_tier = routes.fabric.tier[routes.sender[trial.plan.cut.hop]]
    receiver_tier = routes.fabric.tier[routes.receiver[trial.plan.cut.hop]]
    examples, kind = distinct_rows(sender_tier, receiver_tier)
    tiers = []
    for example, links in zip(examples, rows_by(kind, len(examples)), strict=True):
        paused = links[counts.paused_ns[links] > 0]
        if not len(paused):
            continue
        shares = counts.paused_ns[paused] / trial.run.duration_ns
        tiers.append(
            PausedTier(
                sender=ROLES[sender_tier[example]],
                receiver=ROLES[receiver_tier[example]],
                ports=len(paused),
                ports_in_use=int((counts.packets[links] > 0).sum()),
                first_us=float(counts.first_pause_ns[paused].min() / 1000),
                mean_share=float(shares.mean()),
                worst_share=float(shares.max()),
            )
        )
    return tuple(sorted(tiers, key=lambda tier: tier.first_us))


def _pairs(trial: PacketTrial) -> tuple[PairResult, ...]:
    pairs = trial.plan.messages.pairs
    if len(pairs) > _MOST_LISTED_PAIRS:
        return ()
    return tuple(
        PairResult(
            source=int(pairs.source[row]),
            destination=int(pairs.destination[row]),
            gbps=float(trial.gbps[row]),
            completion_us=_microseconds(trial.completion_ns[row]),
        )
        for row in range(len(pairs))
    )
