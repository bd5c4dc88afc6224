"""How often a job stops, how often it should checkpoint, and how much of its time is then useful."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fabricdesign.intent.schema import Workload
from fabricdesign.model import LEAF, SPINE, Fabric, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulation.gpus import NO_LINK, Gpus

HOURS_A_MONTH = 730
_GPU_MTBF_HOURS = 8 * 24 * 1000 / 6.50  # 6.50 in 1,000 days of an 8-GPU server: RSC-1 in arXiv:2410.21680.
_LINK_MTBF_HOURS = HOURS_A_MONTH / 0.00057  # HPN, SIGCOMM 2024, section 2.3.
_SWITCH_MTBF_HOURS = HOURS_A_MONTH / 0.00051  # The same.


@dataclass(frozen=True)
class Cause:
    name: str
    parts: int
    """Those that the job may use."""
    critical_parts: int
    """Those of them that it can't do without."""
    mtbf_hours: float

    @property
    def interruptions_per_month(self) -> float:
        return self.critical_parts * HOURS_A_MONTH / self.mtbf_hours

    @property
    def survived_per_month(self) -> float:
        return (self.parts - self.critical_parts) * HOURS_A_MONTH / self.mtbf_hours


@dataclass(frozen=True)
class Reliability:
    causes: tuple[Cause, ...]
    interruptions_per_month: float
    mtbf_s: float
    interval_s: float
    """Of training, from the end of one checkpoint to the start of the next."""
    useful_share: float


def daly_interval_s(checkpoint_s: float, mtbf_s: float) -> float:
    """Young's sqrt(2 C M) with Daly's higher-order terms (2006), which matter once failures are frequent."""
    ratio = checkpoint_s / (2 * mtbf_s)
    if ratio >= 1:
        return mtbf_s
    return math.sqrt(2 * checkpoint_s * mtbf_s) * (1 + math.sqrt(ratio) / 3 + ratio / 9) - checkpoint_s


def useful_share(interval_s: float, checkpoint_s: float, restart_s: float, mtbf_s: float) -> float:
    """Exact for failures at a constant rate, which may also strike a checkpoint or a restart."""
    span = (interval_s + checkpoint_s) / mtbf_s
    # With negative exponents, a hopeless job comes to 0 and does not overflow.
    return interval_s / mtbf_s * math.exp(-restart_s / mtbf_s - span) / -math.expm1(-span)


def reliability(workload: Workload, fabric: Fabric, gpus: Gpus, job: Ints, step_s: float) -> Reliability:
    server_hours = workload.server_mtbf_hours or _GPU_MTBF_HOURS / fabric.rails
    servers = len(np.unique(gpus.server[job]))
    causes = [Cause("servers", servers, servers, server_hours)]
    if np.ptp(gpus.domain[job]):
        causes += _network_causes(workload, fabric, gpus, job)
    per_month = sum(cause.interruptions_per_month for cause in causes)
    mtbf_s = 3600 * HOURS_A_MONTH / per_month
    interval_s = max(step_s, daly_interval_s(workload.checkpoint_s, mtbf_s))
    useful = useful_share(interval_s, workload.checkpoint_s, workload.restart_s, mtbf_s)
    return Reliability(tuple(causes), per_month, mtbf_s, interval_s, useful)


def _network_causes(workload: Workload, fabric: Fabric, gpus: Gpus, job: Ints) -> list[Cause]:
    link_hours = workload.link_mtbf_hours or _LINK_MTBF_HOURS
    switch_hours = workload.switch_mtbf_hours or _SWITCH_MTBF_HOURS
    linked, leaf = gpus.link[job] != NO_LINK, gpus.leaf[job]
    alone = linked & (linked.sum(axis=1, keepdims=True) == 1)
    leaves, critical_leaves = np.unique(leaf[linked]), np.unique(leaf[alone])
    uplinks, critical_uplinks, above, critical_above = _upper_parts(fabric, leaves, critical_leaves)
    return [
        Cause("server_links", int(linked.sum()), int(alone.sum()), link_hours),
        Cause("leaves", len(leaves), len(critical_leaves), switch_hours),
        Cause("uplinks", uplinks, critical_uplinks, link_hours),
        Cause("spines_and_cores", above, critical_above, switch_hours),
    ]


def _upper_parts(fabric: Fabric, leaves: Ints, critical_leaves: Ints) -> list[int]:
    """Links, critical links, switches and critical switches above the leaves. A part is critical if it is the only
    way out of a leaf or a pod that the job must leave, and no other plane stands in."""
    links, counts = fabric.links, np.zeros(4, int)
    pod = distinct_rows(fabric.plane, fabric.pod)[1]
    for island in np.unique(fabric.plane[leaves]):
        below = own = leaves[fabric.plane[leaves] == island]
        for tier, unit in (LEAF, np.arange(len(pod))), (SPINE, pod):
            if len(np.unique(unit[own])) == 1:
                break
            rows = np.flatnonzero((fabric.link_tier == tier) & np.isin(links.a, below))
            below = np.unique(links.b[rows])
            needed = rows[np.isin(unit[links.a[rows]], unit[critical_leaves])]
            source, target = unit[links.a[needed]], links.b[needed]
            ways = distinct_rows(source, target)[0] if len(needed) else needed
            only = ways[np.bincount(source[ways])[source[ways]] == 1]
            counts += len(rows), (np.bincount(source) == 1).sum(), len(below), len(np.unique(target[only]))
    return [int(count) for count in counts]
