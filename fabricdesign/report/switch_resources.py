"""What a design needs of its switches' routing tables and buffers, tier by tier, as a result and in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from fabricdesign.analysis.incast import IncastOutcome, Pauses
from fabricdesign.catalog import Switch
from fabricdesign.checks import Review
from fabricdesign.model import LEAF, ROLES, SERVER, Device, Marking
from fabricdesign.model.columns import distinct_values
from fabricdesign.records import dataclass
from fabricdesign.units import counted


@dataclass(frozen=True, kw_only=True)
class TierRouteScale:
    """The most that any switch of a tier holds in each of its routing tables."""

    role: str
    """The tier: `leaf`, `spine` or `core`."""
    routes: int
    """The number of IPv4 prefixes."""
    next_hop_groups: int
    """The number of different ECMP groups."""
    bgp_peers: int
    """The number of BGP sessions."""
    vteps: int
    """The number of remote VXLAN tunnel endpoints."""
    limits: dict[str, int]
    """The limit for each of these, where the catalog has one; the lowest, where the tier has several models."""


@dataclass(frozen=True, kw_only=True)
class TierBuffers:
    """How the buffer is used in the switch of a tier where PFC headroom takes the greatest share of it."""

    role: str
    """The tier: `leaf`, `spine` or `core`."""
    switch: str
    """The name of that switch."""
    basis: Literal["computed", "estimate"]
    """Whether the figures follow the chip's own arithmetic, or are estimates."""
    buffer_bytes: int
    """The size of the whole buffer."""
    headroom_bytes: int
    """What is reserved for packets that arrive after a pause is sent."""
    pool_bytes: int
    """What is left for lossless queues."""
    senders: int
    """The number of senders in the incast that is planned for."""
    queue_pairs: int
    """How many each of them has."""
    window_bytes: int | None
    """The most that each queue pair keeps in flight, or None for no limit."""
    incast_bytes: int
    """The queue's peak in that incast, with the design's NIC model. Above the leaves, were it to meet at one port."""
    incast_range_bytes: tuple[int, int]
    """The least and the greatest such peak over the NIC models that are compared."""
    pause_bytes: int
    """The queue length at which PFC pauses the senders."""
    pauses: Pauses
    """Whether it does so, with the design's NIC model."""
    incasts: tuple[IncastOutcome, ...]
    """The incast under each of those models, the design's own first."""
    within_nccl_limit: IncastOutcome | None
    """The incast with NCCL's limit on bytes in flight, or None where the intent states a window."""
    ecn: tuple[Marking, ...]
    """The ECN thresholds for each speed of the switch's ports; none with PFC alone."""


def route_scale_by_tier(review: Review) -> tuple[TierRouteScale, ...]:
    """Find the greatest table sizes in each tier. An InfiniBand fabric has none."""
    scale = review.scale
    if scale is None:
        return ()
    fabric = review.design.fabric
    tiers = []
    for tier in distinct_values(fabric.tier[fabric.tier != SERVER]):
        switches = np.flatnonzero(fabric.tier == tier)
        tiers.append(
            TierRouteScale(
                role=ROLES[tier],
                routes=int(scale.routes[switches].max()),
                next_hop_groups=int(scale.next_hop_groups[switches].max()),
                bgp_peers=int(scale.bgp_peers[switches].max()),
                vteps=int(scale.vteps[switches].max()),
                limits=_table_limits(fabric.devices[switch] for switch in switches),
            )
        )
    return tuple(tiers)


def _table_limits(switches: Iterable[Device]) -> dict[str, int]:
    lowest: dict[str, int] = {}
    for model in {switch.model.id: switch.model for switch in switches}.values():
        if isinstance(model, Switch) and model.table_limits:
            for table, limit in model.table_limits.model_dump(exclude_none=True).items():
                lowest[table] = min(limit, lowest.get(table, limit))
    return lowest


def buffers_by_tier(review: Review) -> tuple[TierBuffers, ...]:
    """Pick the switch of each tier whose headroom is the greatest share of a buffer of known size."""
    fabric = review.design.fabric
    lossless = review.design.gpu_network.lossless
    buffers = review.buffers
    if lossless is None or buffers is None:
        return ()
    tier_of_row = fabric.tier[buffers.device]
    rows = buffers.by_headroom_share()
    incasts = review.context.incasts
    tiers = []
    for tier in distinct_values(tier_of_row):
        row = int(rows[tier_of_row[rows] == tier][0])
        switch = fabric.names[buffers.device[row]]
        outcomes = incasts.compared(row)
        peaks_bytes = [outcome.peak_bytes for outcome in outcomes]
        policy = lossless.policies[switch]
        tiers.append(
            TierBuffers(
                role=ROLES[tier],
                switch=switch,
                basis="computed" if buffers.computed[row] else "estimate",
                buffer_bytes=int(buffers.buffer_bytes[row]),
                headroom_bytes=int(buffers.headroom_bytes[row]),
                pool_bytes=int(buffers.pool_bytes[row]),
                senders=incasts.traffic.senders,
                queue_pairs=incasts.traffic.queue_pairs,
                window_bytes=incasts.traffic.window_bytes,
                incast_bytes=outcomes[0].peak_bytes,
                incast_range_bytes=(min(peaks_bytes), max(peaks_bytes)),
                pause_bytes=int(incasts.depths.pause_bytes[row]),
                pauses=outcomes[0].pauses,
                incasts=outcomes,
                within_nccl_limit=incasts.within_nccl_limit(row),
                ecn=policy.markings if policy.marks_ecn else (),
            )
        )
    return tuple(tiers)


def tables_text(tiers: Sequence[TierRouteScale], deadlock_cycle: Sequence[str]) -> str:
    """Give the greatest table sizes of any switch, and say so if the routes can't deadlock."""
    routes = counted(max(tier.routes for tier in tiers), "route")
    groups = counted(max(tier.next_hop_groups for tier in tiers), "next-hop group")
    peers = counted(max(tier.bgp_peers for tier in tiers), "BGP peer")
    text = f"up to {routes}, {groups} and {peers} a switch"
    if not deadlock_cycle:
        text += "; no PFC deadlock cycle"
    return text


def lossless_text(tiers: Sequence[TierBuffers]) -> str:
    """Give the headroom of the tier in which it takes the greatest share of the buffer, and the incast at a leaf."""
    tier = max(tiers, key=lambda tier: tier.headroom_bytes / tier.buffer_bytes)
    headroom = f"headroom {_megabytes_text(tier.headroom_bytes)} of {_megabytes_text(tier.buffer_bytes)} MB"
    if tier.basis == "estimate":
        headroom += " (estimate)"
    leaf = tiers[0]
    marking = f"ECN at {_ecn_text(leaf.ecn[0])}" if leaf.ecn else "PFC alone"
    incast = f"{leaf.senders}:1 incast queues about {outcome_text(leaf.incasts[0])}"
    return f"{headroom}; {marking}; {incast}, PFC at {_megabytes_text(leaf.pause_bytes)} MB"


def incast_text(tiers: Sequence[TierBuffers]) -> str:
    """Say what the incast at a leaf assumes, and what other NIC models and NCCL would make of it."""
    leaf = tiers[0]
    window = "no window" if leaf.window_bytes is None else f"{leaf.window_bytes / 1024:,.0f} KiB each in flight"
    parts = [f"{counted(leaf.queue_pairs, 'queue pair')}, {window}"]
    if leaf.role != ROLES[LEAF]:
        parts.append(f"at a {leaf.role}, since the leaves' buffer size is not known")
    if len(leaf.incasts) > 1:
        parts.append(_nic_models_text(leaf))
    if leaf.within_nccl_limit:
        parts.append(f"under NCCL about {outcome_text(leaf.within_nccl_limit)}")
    return "; ".join(parts)


def outcome_text(outcome: IncastOutcome) -> str:
    """Word an incast's peak and whether it pauses, to follow "queues about"."""
    pauses = {"yes": "and pauses", "maybe": "and may pause", "no": "with no pause"}[outcome.pauses]
    return f"{_megabytes_text(outcome.peak_bytes)} MB {pauses}"


def _nic_models_text(tier: TierBuffers) -> str:
    least, greatest = map(_megabytes_text, tier.incast_range_bytes)
    queue = least if least == greatest else f"{least}-{greatest}"
    verdicts = Counter(outcome.pauses for outcome in tier.incasts)
    if verdicts["no"] == len(tier.incasts):
        pauses = "none pauses"
    elif verdicts["yes"] == len(tier.incasts):
        pauses = "all pause"
    elif verdicts["yes"]:
        pauses = counted(verdicts["yes"], "pauses", "pause")
        if verdicts["maybe"]:
            pauses += f" and {verdicts['maybe']} may"
    else:
        pauses = f"{verdicts['maybe']} may pause"
    return f"{queue} MB over {len(tier.incasts)} NIC models, {pauses}"


def _ecn_text(marking: Marking) -> str:
    if marking.fill_percent:
        low_percent, high_percent = marking.fill_percent
        return f"{low_percent}-{high_percent}% of a queue"
    return f"{marking.min_bytes / 1000:,.0f}-{marking.max_bytes / 1000:,.0f} KB"


def _megabytes_text(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.0f}" if size_bytes >= 1e6 else f"{size_bytes / 1e6:.1g}"
