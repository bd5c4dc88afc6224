"""The switches' lossless policy, as a NIC needs it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.catalog import Nic
from fabricdesign.configs.hosts.ports import interface_names, links_by_role
from fabricdesign.model import Network, QosPolicy

DRIVERS = ("mlx5_core", "bnxt_en", "ionic")
"""Those with a template, which calls their maker's tool."""
_ECN_CAPABLE = 0b10


class HostQosView(NamedTuple):
    name: str
    """Of its files: `qos-gpu`, `qos-frontend` or `qos-storage`."""
    nic: Nic
    interfaces: list[str]
    dscp: int
    priority: int
    cnp_dscp: int
    cnp_priority: int
    traffic_class: int
    weight_percent: int
    pfc: list[int]
    """1 or 0 for each priority."""
    remapped: list[tuple[int, int]]
    """The code points, with their priorities, that matter on a NIC whose stock priority is DSCP / 8."""
    cable_m: int
    """The longest to any of these ports."""


def server_policy(network: Network) -> QosPolicy:
    """Switches differ only in their ECN thresholds, which no NIC needs."""
    assert network.lossless
    return network.lossless.policies[network.fabric.leaves[0].name]


def traffic_class(policy: QosPolicy) -> int:
    return policy.dscp << 2 | _ECN_CAPABLE


def qos_views(network: Network) -> Iterator[HostQosView]:
    if not network.lossless:
        return
    policy = server_policy(network)
    for role, rows in links_by_role(network.fabric):
        yield HostQosView(
            name=f"qos-{network.name if role == 'server' else role}",
            nic=network.sizing.spec.host.nic,
            interfaces=interface_names(network.fabric, rows),
            dscp=policy.dscp,
            priority=policy.priority,
            cnp_dscp=policy.cnp_dscp,
            cnp_priority=policy.class_by_dscp[policy.cnp_dscp],
            traffic_class=traffic_class(policy),
            weight_percent=dict(policy.weights)[policy.priority],
            pfc=[int(priority == policy.priority) for priority in range(8)],
            remapped=[
                (dscp, priority)
                for dscp, priority in enumerate(policy.class_by_dscp)
                if dscp in (policy.dscp, policy.cnp_dscp) or dscp // 8 == policy.priority
            ],
            cable_m=math.ceil(network.cables.length_m[rows].max()),
        )
