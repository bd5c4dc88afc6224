"""What `simulate --packets` found."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.options import WindowSource
from fabricdesign.simulate.packets.trial import PacketTrial


@dataclass(frozen=True, kw_only=True)
class Extent:
    """The part of the design that ran: all that the traffic can touch."""

    switches: int
    """The switches that ran."""
    all_switches: int
    """Those of the whole GPU network."""
    links: int
    """The links that ran, in either direction."""
    flows: int
    """The queue pairs."""
    packet_bytes: int
    """The size of every packet on the wire."""
    packet_hops: int
    """The packets that were sent, counted once for each link."""


@dataclass(frozen=True, kw_only=True)
class WorkloadExtent:
    """What ran of one call of a workload's exchange."""

    exchange: str
    """The kind of exchange."""
    software: str
    """The library whose limit on bytes in flight is the default."""
    parts: int
    """The parts that ran, the busiest first. Parts share no link, and meet only in the buffers of switches."""
    all_parts: int
    """The parts of the whole call."""
    pairs: int
    """The pairs of GPUs that ran."""
    all_pairs: int
    """Those of the whole call."""
    gpus: int
    """The GPUs of the pairs that ran."""
    rails: tuple[int, ...]
    """Their rails, counted from 0."""
    call_bytes: int
    """The largest message of those pairs in a real call."""
    size_share: float
    """The share of their real messages that was sent."""


@dataclass(frozen=True, kw_only=True)
class CallTimes:
    """When a job's last pair ends a workload's call, as a mean over the jobs that ran, weighted by their GPUs."""

    packets_us: float
    """As packets. A pair that did not finish counts as ending with the run."""
    flow_model_us: float
    """In the flow model, for the same messages on the same paths."""
    round_trip_us: float
    """The longest round trip of an idle fabric, which the flow model leaves out."""


@dataclass(frozen=True, kw_only=True)
class Delivered:
    """Rates as shares of the ideal, which only the GPUs' own links would limit. A pair with no path has 0."""

    mean: float
    """All pairs together, over the whole run."""
    second_half: float
    """The same over the second half of the run."""
    median: float
    """The median pair, over the whole run. It is above 1 where pairs take more than their fair share from others."""
    slowest: float
    """The slowest pair, over the whole run."""


@dataclass(frozen=True, kw_only=True)
class Completion:
    """When the pairs' messages were acknowledged. A time is null where the run ended first."""

    pair_bytes: int
    """The largest message of a pair."""
    ideal_us: float
    """What the busiest NIC link needs at line rate, and a round trip."""
    median_us: float | None
    """Half of the pairs had finished by then."""
    p99_us: float | None
    """99% had."""
    last_us: float | None
    """All had, which is when a collective goes on."""
    unfinished_pairs: int
    """The pairs that had not when the run ended, or have no path."""


@dataclass(frozen=True, kw_only=True)
class PausedTier:
    """The pauses on the links from one tier to another. On InfiniBand, a port counts as paused without credits."""

    sender: str
    """The role of the devices that were told to stop: `server`, `leaf`, `spine` or `core`."""
    receiver: str
    """The role of those that told them."""
    ports: int
    """The ports that were paused."""
    ports_in_use: int
    """The ports of this kind that carried traffic."""
    first_us: float
    """When the first of them was paused."""
    mean_share: float
    """The share of the run for which they were paused, on average."""
    worst_share: float
    """The same for the port that was paused longest."""


@dataclass(frozen=True, kw_only=True)
class Queue:
    """One of the egress queues that grew longest."""

    port: str
    """The port, as `device:port`."""
    toward: str
    """The device at the far end."""
    peak_bytes: int
    """The most that waited."""
    peak_us: float
    """The time that the port takes to send that much."""


@dataclass(frozen=True, kw_only=True)
class Bystanders:
    """What pairs get that share no NIC with an incast: in the run's second half, or all of it for messages."""

    place: str
    """Where they send."""
    pairs: int
    """How many they are."""
    gbps: float
    """Their mean rate beside the incast."""
    alone_gbps: float
    """Their mean rate on the same paths without it."""
    share: float
    """The first over the second."""


@dataclass(frozen=True, kw_only=True)
class PairResult:
    """What one pair of GPUs got."""

    source: int
    """The GPU that sends, counted from 0 through those in service."""
    destination: int
    """The GPU that receives."""
    gbps: float
    """Its mean rate on the wire, without packets that were sent again."""
    completion_us: float | None
    """When its message was acknowledged; null if it was not."""


@dataclass(frozen=True, kw_only=True)
class TrialFigures:
    """The main figures of one trial."""

    first_pause_us: float | None
    """When the first pause was received; null where there was none, and on InfiniBand."""
    peak_queue_bytes: int
    """The longest that any egress queue was."""
    drops: int
    """The packets that found no room in a buffer."""
    paused_share: float
    """The share of the run for which ports were paused, on average over all that carried traffic into a switch."""
    delivered: Delivered | None
    """The rates of flows without end; null for messages."""
    completion: Completion | None
    """The times of messages; null for flows without end."""


@dataclass(frozen=True, kw_only=True)
class PacketResult:
    """The first trial in detail, and the main figures of each."""

    figures: Annotated[TrialFigures, Json.INLINE]
    duration_us: float
    """The time that was simulated."""
    ran: Extent
    """What was simulated."""
    workload: WorkloadExtent | None = None
    """What ran of the workload; null for other traffic."""
    call_times: CallTimes | None = None
    """Its times beside the flow model's, as `transports` lists them; null for other traffic."""
    flow_control: str
    """`pfc`, or `credits` on InfiniBand."""
    nic_model: str | None
    """The model of DCQCN; null where no congestion control runs."""
    window_bytes: int | None
    """The most that a queue pair keeps in flight; null for no limit."""
    window_source: WindowSource
    """What set it: `--window`, `lossless.window`, or the software that makes such traffic."""
    reorders: bool
    """Whether NICs take packets in any order, instead of going back."""
    first_burst_bytes: int
    """The longest queue in the first 300 us."""
    queues: tuple[Queue, ...]
    """The longest queues."""
    pauses: tuple[PausedTier, ...]
    """How far pauses spread, in the order in which they did."""
    marked_packets: int
    """How often a switch marked a packet with ECN."""
    resent_packets: int
    """The packets that were sent again, after a drop or for coming out of order."""
    dropped_at: tuple[str, ...]
    """The ports that dropped most, as `device:port`."""
    untested_headroom: bool = False
    """Whether the review finds too little headroom, though no trial of this traffic dropped a packet."""
    bystanders: tuple[Bystanders, ...]
    """What an incast costs others; empty where the traffic has none."""
    pairs: tuple[PairResult, ...]
    """Each pair's result, where there are at most 10,000."""
    trials: tuple[TrialFigures, ...]
    """The figures of each trial, with other paths and marks."""
    notes: tuple[str, ...]
    """What to keep in mind about this run."""
    trial: Annotated[PacketTrial, Json.HIDDEN]
    bystander_trial: Annotated[PacketTrial | None, Json.HIDDEN] = None
    """The incast's second run, with bystanders added."""

    @property
    def has_drops(self) -> bool:
        return any(trial.drops for trial in self.trials)
