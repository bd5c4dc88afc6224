"""What `transports` found. Every time is an estimate."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from fabricdesign.model import Floats
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.result import WorkloadExtent


class Transport(StrEnum):
    INFINIBAND = "infiniband"
    HASHED = "hashed-roce"
    SPRAYED = "sprayed-roce"


TITLES = {Transport.INFINIBAND: "InfiniBand", Transport.HASHED: "Hashed RoCE", Transport.SPRAYED: "Sprayed RoCE"}


class Outcome(StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    TIE = "tie"
    UNCLEAR = "unclear"


@dataclass(frozen=True, eq=False, kw_only=True)
class StepBounds:
    """The steps under one NIC model, by trial, kind of job, and low or high end of a short run's scaling."""

    shortest_s: Floats
    """With the simulator's error taken off."""
    longest_s: Floats
    """With it added."""


@dataclass(frozen=True)
class Range:
    low: float
    """The least that the models give."""
    high: float
    """The most."""

    @classmethod
    def around(cls, ranges: Iterable[Range]) -> Range:
        lows, highs = zip(*((each.low, each.high) for each in ranges), strict=True)
        return cls(min(lows), max(highs))


@dataclass(frozen=True, kw_only=True)
class PacketCheck:
    """One run of packets, and the step that follows from it."""

    nic_model: str | None
    """The model of DCQCN; null for PFC alone, and on InfiniBand."""
    ran: WorkloadExtent
    """What ran."""
    options: str
    """The options of `simulate` that repeat the run."""
    last_us: float
    """When the last pair finished, or else the run did."""
    packets_us: float
    """When a job's last pair did, as a mean over jobs, weighted by their GPUs."""
    flow_model_us: float
    """The same in the flow model, for the same messages on the same paths."""
    round_trip_us: float
    """The longest round trip of an idle fabric, which the flow model leaves out."""
    crosses_spines: bool
    """Whether any pair that ran leaves its leaf."""
    pauses: bool
    """Whether PFC fired."""
    drops: int
    """The packets that found no room."""
    unfinished_pairs: int
    """The pairs that had not finished when the run ended. With any, the times are too short."""
    step_s: Range
    """The mean step."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    """How the jobs do on one design. Ranges are over NIC models and ways to scale a short run."""

    step_s: Range
    """The mean step. Over unlike jobs it is the geometric mean, weighted by their GPUs."""
    plausible_step_s: Range
    """The same, widened by the scatter among trials and the simulator's error."""
    flow_model_step_s: float
    """The mean step in the flow model alone, as `simulate` gives it."""
    flow_model_job_steps_s: tuple[float, ...]
    """The same for each entry of `jobs`."""
    worst_step_s: Range
    """The step of the slowest job in any trial."""
    worst_call_s: Range | None
    """When the slowest pair ends one call of the exchange, in any job and trial; null if it is not on the network."""
    line_rate_call_s: float | None
    """The same, were the GPUs' links the only limit."""
    trials: int
    """The trials of the flow model, each with other hashes and, if scattered, other servers."""
    checked_share: float
    """The share of the flow model's time on the network to which packets were applied."""
    packets: tuple[PacketCheck, ...]
    """The runs of packets."""
    bounds: Annotated[dict[str, StepBounds], Json.HIDDEN]
    """What verdicts are drawn from, by the name of the NIC model."""


@dataclass(frozen=True, kw_only=True)
class AfterFailure:
    parts: tuple[str, ...]
    """What failed."""
    uplink_share: float
    """The share of all leaves' uplink capacity that goes with it."""
    worst_leaf_share: float
    """The same for the leaf that loses most."""
    blocked: str | None
    """Why the jobs can't run."""
    timing: Timing | None
    """How they do; null if they can't run."""


@dataclass(frozen=True, kw_only=True)
class Hardware:
    switches: dict[str, int]
    """The GPU fabric's switches, by model."""
    systems: tuple[str, ...]
    """What they run."""
    tiers: int
    """The tiers of switches."""
    planes: int
    """The planes."""
    nic: str
    """The GPUs' NIC, which is in neither cost nor power."""
    load_balancing: str
    """How the switches spread traffic."""
    queue_pairs: int
    """The flows between two GPUs."""
    cost: float
    """The cost of all networks' switches, transceivers and cables, spares apart."""
    estimated_prices: bool
    """Whether any price is our estimate."""
    unpriced_lines: int
    """The lines that the cost leaves out, such as licenses and support."""
    power_w: float
    """The power that the same parts draw."""


@dataclass(frozen=True, kw_only=True)
class TransportResult:
    """One column of the table. Where it can't be built, only `transport` and `impossible` are set."""

    transport: Transport
    """Which it is."""
    impossible: str | None = None
    """Why it can't be built."""
    file: str | None = None
    """Its intent's file, as the commands name it."""
    set_lines: tuple[str, ...] = ()
    """The lines to merge into the user's intent."""
    removed_keys: tuple[str, ...] = ()
    """The keys to take out of it."""
    passed: bool = False
    """Whether its review passes."""
    verdict: str | None = None
    """The first line of that review."""
    findings: tuple[str, ...] = ()
    """The rules that give errors or warnings."""
    hardware: Hardware | None = None
    """What it is made of."""
    blocked: str | None = None
    """Why the jobs can't run on it."""
    intact: Timing | None = None
    """How they do."""
    spine_share: float | None = None
    """The share of the exchange's bytes on the network that cross a spine, in the first trial."""
    more_queue_pairs_step_s: float | None = None
    """The flow model's step with 16 queue pairs; null unless flows are hashed, and there are fewer."""
    packed_step_s: float | None = None
    """The flow model's step with packed placement; null unless the jobs are scattered."""
    after_failure: AfterFailure | None = None
    """How the jobs do after the failure; null where there is no spine to fail."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How the first of two designs does against the second."""

    outcome: Outcome
    """What all NIC models say, or `unclear` where they differ."""
    by_nic_model: dict[str, Outcome]
    """What each says. One is `unclear` where its run was too short to tell."""
    never_slower: bool
    """Whether the second wins under no model, at neither end of a short run's scaling."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """Two transports side by side."""

    first: Transport
    """The faster, or else the cheaper."""
    second: Transport
    """The other."""
    intact: Comparison
    """Their steps."""
    after_failure: Comparison | None
    """The same after the failure; null where one of them has no step then."""
    extra_cost: float
    """What the first costs more than the second; negative where it is cheaper."""
    gpu_hours_per_month: Range | None
    """The GPU-hours that the first saves all jobs, with scatter and error; null unless it is faster."""
    value_per_month: Range | None
    """What they are worth."""
    closed_by_queue_pairs: float | None
    """The share of the flow model's gap that 16 queue pairs close; null where not tried, or there is no gap."""
    closed_by_packing: float | None
    """The same for packed placement on both."""


@dataclass(frozen=True, kw_only=True)
class LikeJobs:
    count: int
    """How many of them run."""
    gpus: int
    """The GPUs of each."""
    compute_s: float
    """The time that a GPU computes in a step."""
    overlap_percent: float
    """How much of the communication may run meanwhile."""


@dataclass(frozen=True, kw_only=True)
class TransportsResult:
    name: str
    """The intent's name."""
    jobs: tuple[LikeJobs, ...]
    """The workload's own jobs, and then each of its `other_jobs`."""
    exchange: str | None
    """The exchange that ran as packets; null where none crosses the network."""
    seed: int
    """The seed of all random choices."""
    currency: str
    """The currency of all amounts."""
    gpu_hour_price: float
    """The price of one GPU for an hour."""
    gpu_hour_price_estimated: bool
    """Whether that price is our estimate."""
    written: bool
    """Whether the variants' intents were written to their files."""
    transports: Annotated[tuple[TransportResult, ...], Json.ROUNDED]
    """The columns."""
    differences: Annotated[tuple[Difference, ...], Json.ROUNDED]
    """Each two that pass their review and can run the jobs."""
    workload_notes: tuple[str, ...]
    """What `simulate` notes of the workload, and why a design has another NIC than the intent."""
    notes: tuple[str, ...]
    """What the figures leave out."""

    @property
    def passed(self) -> bool:
        return any(column.passed and column.intact for column in self.transports)
