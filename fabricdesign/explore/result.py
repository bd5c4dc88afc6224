"""What `explore` found."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Figures:
    """What candidates are ranked by."""

    cost: float
    """The cost of all networks' switches, transceivers and cables, spares apart."""
    power_w: float
    """The power that the same parts draw."""
    throughput: Annotated[float | None, JsonName("delivered")]
    """A random permutation's mean share of line rate; null where nothing crosses the network."""
    servers_affected: int = 0
    """The most servers that lose a link of the GPU network with one failed link, transceiver, switch or rack."""
    gpus_cut_off: int
    """The most GPUs that one failed link, transceiver or switch cuts off."""
    bisection_kept: float
    """The share of the intact bisection that is left after the worst such failure found."""
    bisection_kept_proven: float = 0
    """The share that is proven to be left after every such failure. It is too loose to rank by."""
    is_uneven: Annotated[bool, Json.HIDDEN] = False
    """Whether it saves switches by uneven striping, whose loss of bisection the other figures don't show."""


@dataclass(frozen=True)
class Reason:
    """Why a candidate is dropped."""

    name: str
    """The rule that fails, or the key at which an impossible intent is refused."""
    message: str
    """What is wrong."""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


class CandidateStatus(StrEnum):
    FRONT = "front"
    DOMINATED = "dominated"
    TIED = "tied"
    PASSES = "passes"
    ERRORS = "errors"
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True, kw_only=True)
class CandidateResult:
    """One alternative that was built and reviewed, or found impossible."""

    name: str
    """The name that `--pick` takes: `switch/style/planes/ratio/fiber`, and then `/uneven` if it is so."""
    status: CandidateStatus
    """How it fared. Only `--pick`, which ranks nothing, gives `passes`."""
    transport: str
    """`roce` or `infiniband`."""
    switch: str
    """The switch's catalog id, or the intent's mix of switches joined by `+`."""
    optics: str
    """`pluggable` or `co-packaged`."""
    style: str
    """The value of `topology.style`."""
    planes: int
    """The value of `topology.planes`."""
    oversubscription: str
    """The oversubscription at the leaves."""
    fiber: str
    """The value of `cabling.fiber`."""
    striping: str
    """The value of `topology.striping`."""
    nic: str | None
    """The NIC's catalog id; null if the candidate is impossible."""
    size: dict[str, int] | None
    """The counts that `size` gives; null if the candidate is impossible."""
    figures: Figures | None
    """What it is ranked by; null if it is impossible."""
    reasons: tuple[Reason, ...]
    """Why it is impossible, or else its error findings, one for each rule."""
    warnings: tuple[str, ...]
    """The rules that warn."""
    dropped_keys: tuple[str, ...]
    """The intent's keys that were left out, as they can't apply."""
    caveats: tuple[str, ...]
    """The names of the caveats that its figures rest on."""
    unconfirmed: dict[str, tuple[str, ...]]
    """For each part that is bought, the catalog's unconfirmed fields."""


@dataclass(frozen=True, kw_only=True)
class RankedCandidate:
    candidate: Annotated[CandidateResult, Json.INLINE]
    beaten_by: str | None
    """A member of the front that beats or equals it."""


@dataclass(frozen=True, kw_only=True)
class ComparisonSide:
    side: str
    """`roce`, `infiniband`, `pluggable` or `co-packaged`."""
    cheapest: str | None
    """The name of the side's cheapest candidate that passes."""
    least_power: str | None
    """The name of its lowest-power candidate that passes."""
    why_none: str | None
    """Why it has no such candidate."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    held: tuple[str, ...]
    """The keys that both sides have as the intent does, so that like is compared with like."""
    sides: tuple[ComparisonSide, ...]
    """The two technologies."""


@dataclass(frozen=True, kw_only=True)
class PrunedCandidates:
    rule: Annotated[str, JsonName("screen")]
    """The pruning rule that skipped them: `switch`, `tiers` or `fiber`."""
    reason: str
    """That rule in words."""
    candidates: tuple[str, ...]
    """Their names."""


@dataclass(frozen=True, kw_only=True)
class ExploreResult:
    """The alternatives to an intent, ranked."""

    name: str
    """The intent's name."""
    gpus: int
    """The number of GPUs, which all candidates share."""
    server: str
    """The server's catalog id."""
    link_speed_gbps: int
    """The speed for each GPU, all planes together."""
    currency: str
    """The currency of all costs."""
    as_written: str
    """The name of the candidate that is the intent itself."""
    front: tuple[str, ...]
    """The names of the candidates that no other beats, by rising cost."""
    comparisons: Annotated[tuple[Comparison, ...], JsonName("best")]
    """RoCE against InfiniBand, and pluggable against co-packaged optics."""
    candidates: tuple[RankedCandidate, ...]
    """The candidates that were tried."""
    pruned: Annotated[tuple[PrunedCandidates, ...], JsonName("screened")]
    """The candidates that were pruned."""
    caveats: dict[str, str]
    """The text of each caveat in use, by its name."""

    @property
    def passed(self) -> bool:
        return bool(self.front)


@dataclass(frozen=True, kw_only=True)
class PickResult:
    """A candidate that was written as an intent."""

    file: str
    """The path of the new intent."""
    currency: str
    """The currency of its cost."""
    candidate: CandidateResult
    """The candidate as it was reviewed."""

    @property
    def passed(self) -> bool:
        return not self.candidate.reasons
