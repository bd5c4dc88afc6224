"""What `simulate` found."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.model import Failed
from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass
from fabricdesign.report.throughput import Efficiency, Throughput
from fabricdesign.simulate.packets.result import PacketResult
from fabricdesign.simulate.training_result import TrainingResult
from fabricdesign.simulation.experiment import HotLink


@dataclass(frozen=True, kw_only=True)
class GoodputResult:
    """What is left of the wire's speed for payload, after headers."""

    rdma_mtu: int
    """The payload of one packet, in bytes."""
    line_gbps: float
    """One NIC's goodput at line rate, without VXLAN."""
    line_vxlan_gbps: float | None
    """The same in VXLAN; null on InfiniBand."""
    vxlan: bool
    """Whether this design's traffic runs in VXLAN."""
    aggregate_gbps: float
    """The goodput of all flows together."""


@dataclass(frozen=True, kw_only=True)
class CollectiveResult:
    """A collective's speed, as nccl-tests prints it."""

    name: str
    """`all-reduce` or `all-to-all`."""
    ranks: int
    """The GPUs of the largest job."""
    size_bytes: int
    """The size of the buffer."""
    time_s: float
    """The time that it takes at the pace of the slowest pair, without latency."""
    algbw_gb_per_s: float
    """The algorithm bandwidth: size over time."""
    busbw_gb_per_s: float
    """The bus bandwidth, which can be set beside a link's speed."""


@dataclass(frozen=True, kw_only=True)
class Imbalance:
    """The slowest flow's efficiency with hash collisions set aside, so that only the failure shows."""

    intact: float
    """The share of line rate before the failure."""
    ecmp: float
    """The share after it, under ECMP."""
    weighted: float
    """The share after it, under weighted ECMP."""
    capacity: float
    """The share that the links that are left could give."""


@dataclass(frozen=True, kw_only=True)
class FailureImpact:
    servers_affected: int
    """The servers that lose at least one link of the GPU network."""
    gpus_cut_off: int
    """The GPUs that the failure cuts off."""
    intact_efficiency: Efficiency
    """What the same traffic gets without the failure."""
    imbalance: Annotated[Imbalance | None, JsonName("slowest_without_collisions")]
    """The slowest flow with hash collisions set aside; null on InfiniBand, which has no ECMP."""


@dataclass(frozen=True, kw_only=True)
class RandomFailures:
    """Figures by percentile, counting toward the worse end: nine draws in ten do as well as that for 90."""

    kind: str
    """The kind of part that fails."""
    count: int
    """How many parts fail in each draw."""
    draws: int
    """The number of draws."""
    mean: dict[int, float]
    """The mean efficiency at the percentiles 50, 90 and 99, counting toward the worse end."""
    slowest: dict[int, float]
    """The slowest flow's efficiency at the same percentiles."""
    servers_affected: dict[int, int]
    """The servers that lose at least one link, at the same percentiles."""
    gpus_cut_off: dict[int, int]
    """The GPUs that are cut off at the same percentiles."""


@dataclass(frozen=True, kw_only=True)
class SimulateResult:
    """Rates are means over the trials; the counts and the hottest links are the first trial's."""

    name: str
    """The intent's name."""
    model: str
    """What the simulation does and does not model."""
    throughput: Annotated[Throughput, Json.INLINE]
    placement: str | None
    """`packed` or `scattered`; null for a matrix of the user's."""
    rail_local: bool
    """Whether traffic changes rails inside the sending server."""
    seed: int
    """The seed of all random choices."""
    jobs: int
    """The number of jobs, which is one for each tenant by default."""
    gpus: int
    """The GPUs that take part."""
    pairs: int
    """The pairs of GPUs whose traffic crosses the network."""
    stranded_pairs: int
    """Those pairs that have no path, and count as 0."""
    flows: int
    """The flows of all pairs."""
    aggregated: bool
    """Whether an all-to-all was too large to list, and was counted by leaf."""
    line_gbps: int
    """The line rate of a GPU's NIC, all planes together; the slowest, where servers differ."""
    aggregate_gbps: Annotated[float, Json.ROUNDED]
    """The rate of all flows together, on the wire."""
    goodput: Annotated[GoodputResult, Json.ROUNDED]
    """What is left for payload."""
    collective: Annotated[CollectiveResult | None, Json.ROUNDED]
    """The collective's speed; null for other traffic, and where it can't finish."""
    hottest_links: Annotated[tuple[HotLink, ...], Json.ROUNDED]
    """The links with the greatest offered load."""
    failed: Failed | None
    """What `--fail` took out."""
    failure_impact: Annotated[FailureImpact | None, JsonName("damage"), Json.ROUNDED]
    """What that failure costs."""
    random_failures: Annotated[RandomFailures | None, Json.ROUNDED]
    """The outcome of `--fail-random`."""
    training: Annotated[TrainingResult | None, Json.ROUNDED]
    """The estimate for the intent's `workload`."""
    packets: Annotated[PacketResult | None, Json.ROUNDED]
    """What `--packets` found. The fields above are the flow model's all the same."""
    notes: tuple[str, ...]
    """Where the simulation departs from what was asked, or from what the parts can do, and where packets do worse."""
