"""How often a job stops, how often it should checkpoint, and how much of its time is then useful.

The default rates are HPN's 0.057% a month for a link and 0.051% for a switch, and 6.50 failures in 1,000 days for a
server of 8 GPUs, from Meta's RSC-1 (arXiv:2410.21680). That paper's other cluster had 2.34. The server rate includes
some network faults, which therefore count twice. A job is not slowed while a part awaits repair.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.intent.schema import Workload
from fabricdesign.model import LEAF, SPINE, Fabric, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.simulate.training_result import InterruptionCause, Reliability
from fabricdesign.simulation.gpus import NO_LINK, Gpus

HOURS_A_MONTH = 730
_GPU_MTBF_HOURS = 8 * 24 * 1000 / 6.50  # 6.50 in 1,000 days of an 8-GPU server: RSC-1 in arXiv:2410.21680.
_LINK_MTBF_HOURS = HOURS_A_MONTH / 0.00057  # HPN, SIGCOMM 2024, section 2.3.
_SWITCH_MTBF_HOURS = HOURS_A_MONTH / 0.00051  # From the same section.


class _TierAbove(NamedTuple):
    """The uplinks and switches that a job may use in one tier above the leaves of one plane."""

    uplinks: int
    critical_uplinks: int
    switches: int
    critical_switches: int


def daly_interval_s(checkpoint_s: float, mtbf_s: float) -> float:
    """Give the best time between checkpoints.

    This is Young's sqrt(2 C M) with Daly's higher-order terms (2006), which matter once failures are frequent.
    """
    ratio = checkpoint_s / (2 * mtbf_s)
    if ratio >= 1:
        return mtbf_s
    return math.sqrt(2 * checkpoint_s * mtbf_s) * (1 + math.sqrt(ratio) / 3 + ratio / 9) - checkpoint_s


def useful_share(interval_s: float, checkpoint_s: float, restart_s: float, mtbf_s: float) -> float:
    """Give the share of time that goes into training that is kept.

    It is exact for failures at a constant rate, which may also strike a checkpoint or a restart.
    """
    failures_per_cycle = (interval_s + checkpoint_s) / mtbf_s
    # With negative exponents, a hopeless job comes to 0 and does not overflow.
    survives_restart_and_cycle = math.exp(-restart_s / mtbf_s - failures_per_cycle)
    fails_in_cycle = -math.expm1(-failures_per_cycle)
    return interval_s / mtbf_s * survives_restart_and_cycle / fails_in_cycle


def reliability(workload: Workload, fabric: Fabric, gpus: Gpus, job: Ints, step_s: float) -> Reliability:
    """Estimate the interruptions of a job that runs on the GPUs in `job`."""
    server_mtbf_hours = workload.server_mtbf_hours or _GPU_MTBF_HOURS / (fabric.rails * fabric.gpus_per_nic)
    servers = len(np.unique(gpus.server[job]))
    causes = [_cause("servers", parts=servers, critical_parts=servers, mtbf_hours=server_mtbf_hours)]
    uses_network = len(np.unique(gpus.domain[job])) > 1
    if uses_network:
        causes += _network_causes(workload, fabric, gpus, job)
    interruptions_per_month = sum(cause.interruptions_per_month for cause in causes)
    mtbf_s = 3600 * HOURS_A_MONTH / interruptions_per_month
    interval_s = max(step_s, daly_interval_s(workload.checkpoint_s, mtbf_s))
    return Reliability(
        causes=tuple(causes),
        interruptions_per_month=interruptions_per_month,
        mtbf_s=mtbf_s,
        checkpoint_s=workload.checkpoint_s,
        restart_s=workload.restart_s,
        checkpoint_interval_s=interval_s,
        useful_share=useful_share(interval_s, workload.checkpoint_s, workload.restart_s, mtbf_s),
    )


def _cause(name: str, *, parts: int, critical_parts: int, mtbf_hours: float) -> InterruptionCause:
    return InterruptionCause(
        name=name,
        parts=parts,
        critical_parts=critical_parts,
        mtbf_hours=mtbf_hours,
        interruptions_per_month=critical_parts * HOURS_A_MONTH / mtbf_hours,
        survived_per_month=(parts - critical_parts) * HOURS_A_MONTH / mtbf_hours,
    )


def _network_causes(workload: Workload, fabric: Fabric, gpus: Gpus, job: Ints) -> list[InterruptionCause]:
    link_hours = workload.link_mtbf_hours or _LINK_MTBF_HOURS
    switch_hours = workload.switch_mtbf_hours or _SWITCH_MTBF_HOURS
    one_gpu_per_nic = job[distinct_rows(gpus.nic[job])[0]]
    # These have a row for each NIC and a column for each plane.
    has_link = gpus.link[one_gpu_per_nic] != NO_LINK
    is_only_link = has_link & (has_link.sum(axis=1, keepdims=True) == 1)
    leaves = np.unique(gpus.leaf[one_gpu_per_nic][has_link])
    critical_leaves = np.unique(gpus.leaf[one_gpu_per_nic][is_only_link])
    tiers = list(_tiers_above(fabric, leaves, critical_leaves))
    return [
        _cause(
            "server_links", parts=int(has_link.sum()), critical_parts=int(is_only_link.sum()), mtbf_hours=link_hours
        ),
        _cause("leaves", parts=len(leaves), critical_parts=len(critical_leaves), mtbf_hours=switch_hours),
        _cause(
            "uplinks",
            parts=sum(tier.uplinks for tier in tiers),
            critical_parts=sum(tier.critical_uplinks for tier in tiers),
            mtbf_hours=link_hours,
        ),
        _cause(
            "spines_and_cores",
            parts=sum(tier.switches for tier in tiers),
            critical_parts=sum(tier.critical_switches for tier in tiers),
            mtbf_hours=switch_hours,
        ),
    ]


def _tiers_above(fabric: Fabric, leaves: Ints, critical_leaves: Ints) -> Iterator[_TierAbove]:
    """Climb from the job's leaves in each plane, for as long as its traffic must leave a leaf, and then a pod.

    A part is critical if it is the only exit from such a leaf or pod, and no other plane can take over.
    """
    links = fabric.links
    each_switch_alone = np.arange(len(fabric.devices))
    pod_by_switch = distinct_rows(fabric.plane, fabric.pod)[1]
    for plane in np.unique(fabric.plane[leaves]):
        plane_leaves = leaves[fabric.plane[leaves] == plane]
        lower_switches = plane_leaves
        for tier, block_by_switch in ((LEAF, each_switch_alone), (SPINE, pod_by_switch)):
            if len(np.unique(block_by_switch[plane_leaves])) == 1:
                break
            uplinks = np.flatnonzero((fabric.link_tier == tier) & np.isin(links.a, lower_switches))
            upper_switches = np.unique(links.b[uplinks])
            exits = uplinks[np.isin(block_by_switch[links.a[uplinks]], block_by_switch[critical_leaves])]
            block_by_exit = block_by_switch[links.a[exits]]
            yield _TierAbove(
                uplinks=len(uplinks),
                critical_uplinks=int((np.bincount(block_by_exit) == 1).sum()),
                switches=len(upper_switches),
                critical_switches=_only_neighbors(block_by_exit, links.b[exits]),
            )
            lower_switches = upper_switches


def _only_neighbors(block_by_exit: Ints, switch_by_exit: Ints) -> int:
    """Count the switches to which all exits of some leaf or pod lead."""
    if not len(block_by_exit):
        return 0
    first_exits = distinct_rows(block_by_exit, switch_by_exit)[0]
    blocks = block_by_exit[first_exits]
    has_one_neighbor = np.bincount(blocks)[blocks] == 1
    return len(np.unique(switch_by_exit[first_exits[has_one_neighbor]]))
