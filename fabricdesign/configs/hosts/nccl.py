"""The settings that NCCL and RCCL need on this fabric.

The sources are the user guide and code of NVIDIA/nccl 5067397c, and `src/misc/param.cc` and `rcclSetPxn` of ROCm/rccl
2fb12a93. RCCL turns PXN off below 64 ranks on MI300X, and 32 on MI355X, unless it is told otherwise. The variables of
roce.env are from NVSHMEM's and UCX's code, and rocSHMEM's list of environment variables.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.configs.hosts.ports import server_interfaces
from fabricdesign.configs.hosts.qos import server_policy, traffic_class
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.model import Design


class NcclSetting(NamedTuple):
    """One line of nccl.conf, with the comment above it."""

    name: str
    value: int | str
    reason: str
    """It must hold no equals sign, since RCCL takes any line with one for a setting."""


def nccl_settings(design: Design) -> Iterator[NcclSetting]:
    """Yield the lines of nccl.conf."""
    if design.gpu_network.lossless:
        policy = server_policy(design.gpu_network)
        mark = f"DSCP {policy.dscp} with ECN" if policy.marks_ecn else f"DSCP {policy.dscp}"
        yield NcclSetting(
            name="NCCL_IB_TC",
            value=traffic_class(policy),
            reason=f"{mark}, which the switches put in lossless priority {policy.priority}.",
        )
        yield NcclSetting(
            name="NCCL_IB_QPS_PER_CONNECTION",
            value=design.intent.routing.queue_pairs,
            reason="Each queue pair is hashed as a flow of its own.",
        )
    yield _cross_nic(design)
    if design.spec.fabric.style == "rail-only":
        yield NcclSetting(
            name="NCCL_PXN_DISABLE",
            value=0,
            reason="Traffic can change rails only inside a server, which RCCL otherwise does only in large jobs.",
        )
    yield _adaptive_routing(design)
    frontend = design.networks.get(NetworkName.FRONTEND)
    if frontend:
        yield NcclSetting(
            name="NCCL_SOCKET_IFNAME",
            value="=" + ",".join(server_interfaces(frontend)),  # The sign asks for whole names, not prefixes.
            reason="Ranks find each other over the front-end network.",
        )


def _cross_nic(design: Design) -> NcclSetting:
    """Decide whether a ring may enter a server by one NIC and leave by another."""
    name = "NCCL_CROSS_NIC"
    if design.fabric.total_planes > 1:
        reason = "The fabric is several networks with no link between them, so a ring must keep to one NIC."
        return NcclSetting(name, 0, reason)
    if design.spec.fabric.style == "tor":
        return NcclSetting(name, 1, "A server's NICs share a leaf, so keeping to one NIC gains nothing.")
    return NcclSetting(name, 2, "Prefer to keep to one rail; crossing rails works, over the spines.")


def _adaptive_routing(design: Design) -> NcclSetting:
    """Tell NCCL whether packets may arrive out of order."""
    name = "NCCL_IB_ADAPTIVE_ROUTING"
    ethernet_routing = design.gpu_network.routing
    if ethernet_routing:
        routes_each_packet = ethernet_routing.load_balancing == LoadBalancing.SPRAY
    else:
        routes_each_packet = design.intent.infiniband.subnet_manager == "nvidia"
    if routes_each_packet:
        return NcclSetting(name, 1, "The switches choose a path for each packet.")
    return NcclSetting(name, 0, "The switches keep a flow's packets in order.")
