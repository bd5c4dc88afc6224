"""Restates the switches' lossless policy as a NIC needs it.

The scripts' commands come from these sources:
- NVIDIA: Mellanox/mlnx-tools 8fbfd9c; the MLNX_OFED 24.10 manual, Explicit Congestion Notification; and
  Mellanox/nic-configuration-operator 8bfbeb3, for `cnp_dscp`. Scheduling and DCQCN's rates stay the NIC's. Which NICs
  reorder is from NVIDIA Network Operator 26.4 and 26.7, Spectrum-X NIC Configuration.
- Broadcom: `bnxt_setupcc.sh` 239.1.170.0 and the `bnxt_re` driver's source, from public copies.
- AMD: the Pollara 400 Operations Guide, UG1801 1.9; and ROCm/system-acceptance-docs 060725dd,
  `docs/network/optimization.md`, for DCQCN's figures, which later commits omit.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Nic
from fabricdesign.configs.hosts.ports import interface_names, links_by_role
from fabricdesign.model import Fabric, Ints, Network, QosPolicy
from fabricdesign.model.columns import distinct_indexes
from fabricdesign.records import dataclass

DRIVERS = ("mlx5_core", "bnxt_en", "ionic")
"""The NIC drivers that have a template, which calls their vendor's tool."""
_ECN_CAPABLE = 0b10
_ECN_BITS = 2
_PRIORITIES = 8
_DSCPS_IN_A_PRIORITY = 8


@dataclass(frozen=True, kw_only=True)
class HostQosView:
    """The lossless settings for the NICs of one kind of host in one network."""

    name: str
    """The stem of its files' names: `qos-gpu`, `qos-frontend` or `qos-storage`. Where the hosts' NICs need different
    tools, those after the first have their driver added, or their id if there is no script for it."""
    nic: Nic
    """The first of `nics`."""
    nics: list[Nic]
    """The NIC models that one tool sets up."""
    hosts: list[str]
    """The hosts that have them. It is empty where all hosts of the role do."""
    interfaces: list[str]
    dscp: int
    priority: int
    cnp_dscp: int
    cnp_priority: int
    runs_dcqcn: bool
    """Whether the NIC reacts to ECN marks. If not, PFC alone slows it."""
    traffic_class: int
    weight_percent: int
    pfc: list[int]
    """For each priority, 1 if PFC is on and 0 if it is off."""
    remapped: list[tuple[int, int]]
    """The code points that a NIC must be told about, each with its priority."""
    cable_m: int
    """The length of the longest cable to any of these ports."""


def server_policy(network: Network) -> QosPolicy:
    """Take the policy from any leaf. Switches differ only in their ECN thresholds, which no NIC needs."""
    assert network.lossless
    return network.lossless.policies[network.fabric.leaves[0].name]


def traffic_class(policy: QosPolicy) -> int:
    """Give the IP header's traffic class byte for RoCE: its DSCP, followed by the ECN bits.

    Those stay set with PFC alone, so that a switch on which ECN was left on marks the packets and does not drop them.
    """
    return policy.dscp << _ECN_BITS | _ECN_CAPABLE


def qos_views(network: Network) -> Iterator[HostQosView]:
    """Yield the settings for a lossless network's servers, and for its storage nodes if it has any."""
    if not network.lossless:
        return
    policy = server_policy(network)
    fabric = network.fabric
    for name, rows, is_whole_role in _links_by_file(network):
        hosts = [fabric.devices[index] for index in distinct_indexes(fabric.links.a[rows])]
        nics = list({host.nic.id: host.nic for host in hosts if host.nic}.values())
        yield HostQosView(
            name=name,
            nic=nics[0],
            nics=nics,
            hosts=[] if is_whole_role else [host.name for host in hosts],
            interfaces=interface_names(fabric, rows),
            dscp=policy.dscp,
            priority=policy.priority,
            cnp_dscp=policy.cnp_dscp,
            cnp_priority=policy.class_by_dscp[policy.cnp_dscp],
            runs_dcqcn=policy.marks_ecn,
            traffic_class=traffic_class(policy),
            weight_percent=dict(policy.weights)[policy.priority],
            pfc=[int(priority == policy.priority) for priority in range(_PRIORITIES)],
            remapped=list(_remapped_code_points(policy)),
            cable_m=math.ceil(network.cables.length_m[rows].max()),
        )


def _links_by_file(network: Network) -> Iterator[tuple[str, Ints, bool]]:
    """Yield each file's stem with its hosts' links, and whether those are all the links of their role."""
    for role, rows in links_by_role(network).items():
        stem = f"qos-{network.name}" if role == "server" else f"qos-{role}"
        rows_by_tool = _links_by_tool(network.fabric, rows)
        for number, (tool, its_rows) in enumerate(rows_by_tool.items()):
            yield f"{stem}-{tool}" if number else stem, its_rows, len(rows_by_tool) == 1


def _links_by_tool(fabric: Fabric, rows: Ints) -> dict[str, Ints]:
    """Split hosts' links by their NIC's driver, or by the NIC itself where we have no script for that."""
    hosts_by_tool: dict[str, list[int]] = {}
    for host in distinct_indexes(fabric.links.a[rows]).tolist():
        nic = fabric.devices[host].nic
        assert nic
        tool = nic.driver if nic.driver and nic.driver in DRIVERS else nic.id
        hosts_by_tool.setdefault(tool, []).append(host)
    return {tool: rows[np.isin(fabric.links.a[rows], hosts)] for tool, hosts in hosts_by_tool.items()}


def _remapped_code_points(policy: QosPolicy) -> Iterator[tuple[int, int]]:
    """Yield RoCE's and CNP's code points, and those that a NIC's stock map would put in the lossless priority."""
    for dscp, priority in enumerate(policy.class_by_dscp):
        stock_priority = dscp // _DSCPS_IN_A_PRIORITY
        if dscp in (policy.dscp, policy.cnp_dscp) or stock_priority == policy.priority:
            yield dscp, priority
