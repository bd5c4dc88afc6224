"""What `tune` found."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Failed, Marking
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.simulate.tuning.runs import Bench
from fabricdesign.simulate.tuning.settings import Setting


@dataclass(frozen=True, kw_only=True)
class TunedTraffic:
    """One of the patterns that every setting ran."""

    name: str
    """The pattern."""
    description: str
    """Who sent how much."""
    pairs: int
    """The pairs of GPUs in the first trial, with bystanders."""
    duration_us: float | None
    """For how long a sustained incast ran, which has no completion time; null for messages."""
    window_bytes: int | None
    """The most that a queue pair of the present setting keeps in flight; null for no limit."""


@dataclass(frozen=True, kw_only=True)
class TrialOutcome:
    """What one setting did in one trial, under one NIC model."""

    completion_us: tuple[float | None, ...]
    """When the last message of each pattern of messages was acknowledged; null where the run ended first."""
    paused_us: float
    """The time for which the most paused port was paused, added up over the patterns."""
    pauses_reach_nics: bool
    """Whether a NIC was paused."""
    bystander_share: float | None
    """What bystanders got beside the sustained incast, or a matrix's, over their ideal rate; null without any."""
    peak_queue_bytes: int
    """The longest that any egress queue was."""
    drops: int
    """The packets that found no room in a buffer."""
    marked_packets: int
    """How often a switch marked a packet with ECN."""


@dataclass(frozen=True, kw_only=True)
class ModelOutcome:
    """What one setting did under one NIC model."""

    nic_model: str
    """The model. Under PFC alone, all have the same figures."""
    completion_us: float | None
    """The mean over the trials of the patterns' times together; null where a run ended first."""
    paused_us: float
    """The mean over the trials."""
    bystander_share: float | None
    """The mean over the trials."""
    trials: tuple[TrialOutcome, ...]
    """Each trial. One has the same pairs and seed for every setting."""


@dataclass(frozen=True, kw_only=True)
class TunedSetting:
    """A row of the table."""

    row: int
    """Its number, for `--pick`."""
    ecn: str
    """The name of its thresholds: one that `--ecn` takes, `design`, `yours`, or `none` for PFC alone."""
    markings: tuple[Marking, ...]
    """The thresholds that were simulated, for each speed and platform."""
    queue_pairs: int
    """The flows between two GPUs."""
    is_present: bool
    """Whether the design has it now."""
    objection: str | None
    """Why it is not offered: it drops, did not finish, or fails the review's rules on ECN. Null if it is offered."""
    intent_lines: tuple[str, ...]
    """The keys to merge into the intent; empty where it is not offered."""
    outcomes: tuple[ModelOutcome, ...]
    """Its figures under each NIC model."""


@dataclass(frozen=True, kw_only=True)
class Preference:
    """What one NIC model says, of the rows that are offered."""

    nic_model: str
    """The model."""
    fastest: int
    """The row with the least mean time."""
    unbeaten: tuple[int, ...]
    """The rows than which no other is faster beyond the trials' scatter."""
    about_equal: tuple[int, ...]
    """The other rows whose time is within 3% of the fastest one's, scatter included."""
    undecided: tuple[int, ...]
    """The other unbeaten rows, for which there are too few trials to tell."""
    faster_than_present: tuple[int, ...]
    """The rows that are faster than the present one, beyond the scatter."""
    slower_than_present: tuple[int, ...]
    """Those that are slower."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The rows that are worth taking. Each is the least paused and least changed of those about as fast."""

    winner: int | None = None
    """A row that is faster than the present one under every NIC model, and no worse in pauses or for bystanders."""
    trade: int | None = None
    """A row that is faster under some models and slower under none, but costs pauses or bystanders."""
    harmless: int | None = None
    """Without a winner, a row that gives up nothing, and is faster under some models."""
    needed_packet_hops: int | None = None
    """Where a workload's messages were cut too short for any row to be named, the work of a run that would do."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The winner, or the row that `--pick` names."""

    row: int
    """Its number."""
    trades: tuple[str, ...]
    """Where it is worse than the present setting, under any NIC model."""
    intent_lines: tuple[str, ...]
    """The keys to merge into the intent."""


@dataclass(frozen=True, kw_only=True)
class TuneResult:
    """Each setting's figures, and what the NIC models agree on."""

    name: str
    """The intent's name."""
    seed: int
    """The seed of all random choices."""
    trials: int
    """The runs of each pattern, for each setting and NIC model."""
    traffic: tuple[TunedTraffic, ...]
    """The patterns. Each runs alone, and the times of those with messages are added."""
    load_balancing: LoadBalancing
    """How flows were spread."""
    failed: Failed | None
    """What `--fail` took out."""
    nic_models: tuple[str, ...]
    """The models of DCQCN."""
    settings: Annotated[tuple[TunedSetting, ...], Json.ROUNDED]
    """All that were tried."""
    preferences: tuple[Preference, ...]
    """Each NIC model's verdict; empty where no row is offered."""
    verdict: Annotated[Verdict, Json.INLINE]
    choice: Choice | None
    """The picked row, or else the winner."""
    notes: tuple[str, ...]
    """What to keep in mind."""
    bench: Annotated[Bench, Json.HIDDEN]
    tried: Annotated[tuple[Setting, ...], Json.HIDDEN]

    @property
    def present(self) -> TunedSetting:
        return next(setting for setting in self.settings if setting.is_present)
