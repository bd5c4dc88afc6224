"""Restates the switches' lossless policy as a NIC needs it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from fabricdesign.catalog import Nic
from fabricdesign.configs.hosts.ports import interface_names, links_by_role
from fabricdesign.model import Network, QosPolicy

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
    """The stem of its files' names: `qos-gpu`, `qos-frontend` or `qos-storage`."""
    nic: Nic
    interfaces: list[str]
    dscp: int
    priority: int
    cnp_dscp: int
    cnp_priority: int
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
    """Give the IP header's traffic class byte for RoCE: its DSCP, followed by the ECN bits."""
    return policy.dscp << _ECN_BITS | _ECN_CAPABLE


def qos_views(network: Network) -> Iterator[HostQosView]:
    """Yield the settings for a lossless network's servers, and for its storage nodes if it has any."""
    if not network.lossless:
        return
    policy = server_policy(network)
    for role, rows in links_by_role(network.fabric).items():
        yield HostQosView(
            name=f"qos-{network.name}" if role == "server" else f"qos-{role}",
            nic=network.sizing.spec.host.nic,
            interfaces=interface_names(network.fabric, rows),
            dscp=policy.dscp,
            priority=policy.priority,
            cnp_dscp=policy.cnp_dscp,
            cnp_priority=policy.class_by_dscp[policy.cnp_dscp],
            traffic_class=traffic_class(policy),
            weight_percent=dict(policy.weights)[policy.priority],
            pfc=[int(priority == policy.priority) for priority in range(_PRIORITIES)],
            remapped=list(_remapped_code_points(policy)),
            cable_m=math.ceil(network.cables.length_m[rows].max()),
        )


def _remapped_code_points(policy: QosPolicy) -> Iterator[tuple[int, int]]:
    """Yield RoCE's and CNP's code points, and those that a NIC's stock map would put in the lossless priority."""
    for dscp, priority in enumerate(policy.class_by_dscp):
        stock_priority = dscp // _DSCPS_IN_A_PRIORITY
        if dscp in (policy.dscp, policy.cnp_dscp) or stock_priority == policy.priority:
            yield dscp, priority
