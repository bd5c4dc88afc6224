"""The settings that NCCL and RCCL need on this fabric."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.configs.hosts.ports import server_interfaces
from fabricdesign.configs.hosts.qos import server_policy, traffic_class
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design


class Setting(NamedTuple):
    name: str
    value: int | str
    reason: str
    """Without an equals sign: RCCL takes any line with one for a setting."""


def _cross_nic(design: Design) -> tuple[int, str]:
    if design.fabric.total_planes > 1:
        return 0, "The fabric is several networks with no link between them, so a ring must keep to one NIC."
    if design.spec.fabric.style == "tor":
        return 1, "A server's NICs share a leaf, so keeping to one NIC gains nothing."
    return 2, "Prefer to keep to one rail; crossing rails works, over the spines."


def _adaptive_routing(design: Design) -> tuple[int, str]:
    routing = design.gpu_network.routing
    if routing.load_balancing == "spray" if routing else design.intent.infiniband.subnet_manager == "nvidia":
        return 1, "The switches choose a path for each packet."
    return 0, "The switches keep a flow's packets in order."


def nccl_settings(design: Design) -> Iterator[Setting]:
    if design.gpu_network.lossless:
        policy = server_policy(design.gpu_network)
        lossless = f"DSCP {policy.dscp} with ECN, which the switches put in lossless priority {policy.priority}."
        yield Setting("NCCL_IB_TC", traffic_class(policy), lossless)
        queue_pairs = design.intent.routing.queue_pairs
        yield Setting("NCCL_IB_QPS_PER_CONNECTION", queue_pairs, "Each queue pair is hashed as a flow of its own.")
    yield Setting("NCCL_CROSS_NIC", *_cross_nic(design))
    yield Setting("NCCL_IB_ADAPTIVE_ROUTING", *_adaptive_routing(design))
    if frontend := design.networks.get(NetworkName.FRONTEND):
        names = ",".join(server_interfaces(frontend.fabric))
        yield Setting("NCCL_SOCKET_IFNAME", f"={names}", "Ranks find each other over the front-end network.")
