"""Converts bits on the wire to the figures that benchmarks print: payload rates and NCCL's bandwidths."""

from __future__ import annotations

from fabricdesign.model import SERVER, Network
from fabricdesign.model.routing import VXLAN_OVERHEAD_BYTES
from fabricdesign.records import dataclass

_RDMA_MTUS = (4096, 2048, 1024, 512, 256)
_LARGEST_IP_MTU = 2**16
_ROCE_IN_IP_BYTES = 20 + 8 + 12 + 4  # IPv4, UDP, BTH, ICRC.
_ETHERNET_BYTES = 12 + 8 + 14 + 4  # Gap, preamble, header, FCS.
_INFINIBAND_BYTES = 8 + 12 + 4 + 2  # LRH, BTH, ICRC, VCRC.
_RETH_BYTES = 16  # Only the first packet of an RDMA write has this header, but it must fit.


@dataclass(frozen=True, kw_only=True)
class Goodput:
    """The share of line rate that is payload."""

    rdma_mtu: int
    plain: float
    """The share without an overlay."""
    in_vxlan: float | None
    """The share inside VXLAN, or None on InfiniBand."""
    configured: float
    """Whichever of the two applies to the design."""


def goodput(network: Network) -> Goodput:
    """Work out the payload's share of line rate, with the largest RDMA MTU that the servers' links allow."""
    routing = network.routing
    if routing is None:
        rdma_mtu = max(_RDMA_MTUS)
        share = rdma_mtu / (rdma_mtu + _INFINIBAND_BYTES)
        return Goodput(rdma_mtu=rdma_mtu, plain=share, in_vxlan=None, configured=share)

    is_server_link = network.fabric.link_tier == SERVER
    ip_mtu = routing.links.a_mtu[is_server_link].min(initial=_LARGEST_IP_MTU)
    rdma_mtu = max(mtu for mtu in _RDMA_MTUS if mtu + _ROCE_IN_IP_BYTES + _RETH_BYTES <= ip_mtu)
    wire_bytes = rdma_mtu + _ROCE_IN_IP_BYTES + _ETHERNET_BYTES
    plain = rdma_mtu / wire_bytes
    in_vxlan = rdma_mtu / (wire_bytes + VXLAN_OVERHEAD_BYTES)
    # A fabric of one switch wraps nothing, even with tenants.
    is_tunneled = bool(routing.tenants) and not is_server_link.all()
    return Goodput(rdma_mtu=rdma_mtu, plain=plain, in_vxlan=in_vxlan, configured=in_vxlan if is_tunneled else plain)


def bus_factor(collective: str, ranks: int) -> float:
    """Return what nccl-tests multiplies size over time by, so that the figure can be set beside a link's speed."""
    passes = 2 if collective == "all-reduce" else 1
    return passes * (ranks - 1) / ranks


@dataclass(frozen=True)
class Collective:
    """One all-reduce or all-to-all, with the bandwidths that nccl-tests would print for it."""

    name: str
    ranks: int
    size_bytes: int
    time_s: float

    @property
    def algorithm_gb_per_s(self) -> float:
        return self.size_bytes / self.time_s / 1e9

    @property
    def bus_gb_per_s(self) -> float:
        return self.algorithm_gb_per_s * bus_factor(self.name, self.ranks)
