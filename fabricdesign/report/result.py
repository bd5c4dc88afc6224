"""The result of a review, from which its JSON, terminal text, CI reports and HTML page all come.

Designed and discovered fabrics have the same type. What only one of them has goes in its `overview` and `details`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Generic, Literal, Protocol, TypeVar

from fabricdesign.checks.fabric_review import FabricReview, FindingsReview
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Failed, Severity
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.bisection import BisectionResult
from fabricdesign.report.failures import FailureResult
from fabricdesign.report.findings import FindingResult
from fabricdesign.report.latency import LatencyResult
from fabricdesign.report.throughput import Throughput
from fabricdesign.units import counted

Overview = TypeVar("Overview")
Details = TypeVar("Details")
FigureRow = tuple[str, str]
"""A label, such as `Bisection`, and the figure in words."""


@dataclass(frozen=True, kw_only=True)
class EcmpSettings:
    """How a design's switches are configured to use their paths."""

    load_balancing: LoadBalancing | None
    """How flows are spread over the paths; null on InfiniBand, whose subnet manager routes."""
    max_paths: int | None
    """The most next hops that a switch installs for a route; null on InfiniBand."""


@dataclass(frozen=True, kw_only=True)
class PathSummary:
    """The equal-cost paths between leaves of one plane."""

    least: int
    """The fewest paths between two leaves."""
    most: int
    """The most paths between two leaves."""
    most_hops: int
    """The most links between two GPUs."""
    ecmp: Annotated[EcmpSettings | None, Json.INLINE]
    """None for a discovered fabric, since cabling does not show it."""

    @classmethod
    def of(cls, review: FabricReview, ecmp: EcmpSettings | None = None) -> PathSummary:
        paths = review.paths
        return cls(least=paths.least, most=paths.most, most_hops=paths.most_hops, ecmp=ecmp)


@dataclass(frozen=True, kw_only=True)
class RuleCoverage:
    """Which rules could be run without an intent."""

    run: tuple[str, ...]
    """The rules that were run."""
    need_intent: tuple[str, ...]
    """The rules that were not run, because they need an intent."""


@dataclass(frozen=True, kw_only=True)
class ReviewResult(Generic[Overview, Details]):
    """The verdict, figures and findings of a review. The figures are those of the GPU network."""

    name: str
    """The design's name, or the names of the cabling files."""
    verdict: Literal["pass", "fail"]
    """Whether the review passed."""
    failed: Failed | None
    """The parts that `--fail` took out, and the number of links that went down with them."""
    overview: Annotated[Overview, Json.INLINE]
    """What the fabric is made of."""
    bisection: BisectionResult
    """The bounds on bisection bandwidth."""
    paths: PathSummary
    """The equal-cost paths between leaves."""
    gpus_cut_off: Annotated[int | None, Json.OPTIONAL] = None
    """In `review --cables`, how many GPUs have no way into the fabric."""
    delivered: Throughput | None
    """The throughput of a simulated permutation, or null where no traffic crosses the network."""
    latency: Annotated[LatencyResult | None, Json.OPTIONAL] = None
    """For a design, an estimate of latency that no path exceeds."""
    failures: tuple[FailureResult, ...]
    """The worst single failure of each kind of part."""
    details: Annotated[Details, Json.INLINE]
    """The figures that only a design has, or only a discovered fabric."""
    findings: tuple[FindingResult, ...]
    """What the rules found, worst first."""
    assumed: Annotated[Mapping[str, object] | None, Json.OPTIONAL] = None
    """For a design, the value taken for each key that the intent leaves out."""
    assumed_because: Annotated[Mapping[str, str] | None, Json.OPTIONAL] = None
    """Why a value in `assumed` is not the usual one, by its key."""
    rules: Annotated[RuleCoverage | None, Json.OPTIONAL] = None
    """In `review --cables`, which rules were run and which need an intent."""
    review: Annotated[FabricReview, Json.HIDDEN]
    """The review itself, which knows its rules and where in the input each finding belongs."""

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def has_errors(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)


AnyReviewResult = ReviewResult[Any, Any]
"""The result for either kind of fabric, for code that reads only what they share."""


class ReportedReview(Protocol):
    """What a CI report needs of any review's result."""

    @property
    def review(self) -> FindingsReview: ...

    @property
    def failures(self) -> tuple[FailureResult, ...]: ...

    @property
    def details(self) -> object: ...

    @property
    def passed(self) -> bool: ...


def review_result(review: FabricReview, overview: Overview, details: Details) -> ReviewResult[Overview, Details]:
    """Gather what every review has. The caller then adds its throughput, and the fields that only it can know."""
    return ReviewResult(
        name=review.name,
        verdict="pass" if review.passed else "fail",
        failed=review.failed,
        overview=overview,
        bisection=BisectionResult.of(review),
        paths=PathSummary.of(review),
        delivered=None,
        failures=tuple(FailureResult.of(failure, review.has_speeds) for failure in review.failures),
        details=details,
        findings=tuple(FindingResult.of(finding, finding.input_place or None) for finding in review.findings),
        review=review,
    )


def verdict_text(review: FindingsReview) -> str:
    """Give the verdict with its reason, as in `FAIL: 1 error, 2 warnings`."""
    verdict = "PASS" if review.passed else "FAIL"
    return f"{verdict}: {finding_counts_text(review)}"


def finding_counts_text(review: FindingsReview) -> str:
    """Count the findings of each severity, with waived ones apart."""
    by_severity = Counter(finding.severity for finding in review.findings if not finding.waiver)
    counts = [counted(by_severity[severity], severity) for severity in Severity if by_severity[severity]]
    waived = [finding for finding in review.findings if finding.waiver]
    if waived:
        counts.append(f"{len(waived)} waived")

    text = ", ".join(counts) or "no findings"
    if not review.passed and not review.errors:
        text += ", under --strict"
    return text


def path_count_text(paths: PathSummary) -> str:
    """Give the number of paths between two leaves, as a range where it varies."""
    if paths.most > paths.least:
        return f"{paths.least:,} to {paths.most:,}"
    return f"{paths.least:,}"
