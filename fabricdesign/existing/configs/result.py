"""The `review --configs` command, and its result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fabricdesign.existing.configs.review import ConfigOptions, ConfigReview, review_running_configs
from fabricdesign.existing.configs.roce_traffic import roce_traffic
from fabricdesign.existing.result import (
    DiscoveredDetails,
    DiscoveredOverview,
    DiscoveredReviewResult,
    discovered_review_result,
)
from fabricdesign.model import ROLES, Failed, Finding
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.bisection import BisectionResult
from fabricdesign.report.failures import FailureResult
from fabricdesign.report.findings import FindingResult
from fabricdesign.report.result import PathSummary
from fabricdesign.report.throughput import Throughput
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.network import RunningNetwork


@dataclass(frozen=True, kw_only=True)
class UnreadLineResult:
    """A line that may bear on forwarding or QoS, and was not understood."""

    place: str
    """Where it stands, as `file:line`."""
    keywords: str
    """Its first words."""


@dataclass(frozen=True, kw_only=True)
class SwitchSummary:
    """A switch whose config was read."""

    name: str
    """Its host name, or else a name from its prompt or its file."""
    dialect: str
    """`eos`, `nxos`, `junos`, `junos-set`, `nvue`, `nvue-set`, `sonic` or `frr`."""
    files: tuple[str, ...]
    """The files that hold its config."""
    is_whole: bool
    """Whether those are a whole config, and not a fragment."""
    role: str | None
    """`leaf`, `spine` or `core`, or null where its links don't show which."""
    not_understood: tuple[UnreadLineResult, ...]
    """The lines that no rule has checked."""
    lines_skipped: int
    """How many lines are about other things, such as logins, NTP and SNMP."""


@dataclass(frozen=True, kw_only=True)
class ConfigsSummary:
    """What was read."""

    switches: tuple[SwitchSummary, ...]
    """Every switch."""
    links: dict[str, int]
    """How many links between those switches are known from `cables`, from `addresses` and from `descriptions`."""
    roce: tuple[str, ...]
    """For each network that carries RoCE, the DSCP and priority that were followed, and why."""
    other_files: tuple[str, ...]
    """The files in folders that hold no config."""


@dataclass(frozen=True, kw_only=True)
class ConfigReviewResult:
    """The verdict and findings on running configs. Where their links form a fabric, it has its figures too."""

    name: str
    """The names of the files and folders."""
    verdict: Literal["pass", "fail"]
    """Whether the review passed."""
    failed: Failed | None
    """The parts that `--fail` took out, and the number of links that went down with them."""
    configs: ConfigsSummary
    """What was read."""
    overview: Annotated[DiscoveredOverview | None, Json.INLINE]
    """What the fabric is made of."""
    bisection: BisectionResult | None
    """The bounds on bisection bandwidth, or null where the links form no fabric."""
    paths: PathSummary | None
    """The equal-cost paths between leaves, or null likewise."""
    delivered: Throughput | None
    """The throughput of a simulated permutation, or null where no servers are known."""
    failures: tuple[FailureResult, ...]
    """The worst single failure of each kind of part."""
    details: Annotated[DiscoveredDetails | None, Json.INLINE]
    """Where the links depart from a regular fabric."""
    findings: tuple[FindingResult, ...]
    """What the rules found, worst first."""
    fabric: Annotated[DiscoveredReviewResult | None, Json.HIDDEN]
    """The review of the links alone."""
    review: Annotated[ConfigReview, Json.HIDDEN]
    """The review itself, which knows its rules and where each finding belongs."""

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"


def review_configs(
    paths: Sequence[Path], options: ConfigOptions, on_step: Callable[[str], None] = lambda _: None
) -> ConfigReviewResult:
    """Read running configs, review them, and work out the figures of their fabric."""
    review = review_running_configs(paths, options)
    on_step("analyzing")
    fabric = discovered_review_result(review.fabric_review) if review.fabric_review else None
    network = review.context.network
    summary = ConfigsSummary(
        switches=tuple(_switch_summary(switch, network) for switch in network.switches.values()),
        links=dict(Counter(link.basis for link in network.links)),
        roce=tuple(roce_traffic(review.context).lines()),
        other_files=() if options.cables else tuple(map(str, review.context.other_files)),
    )
    return ConfigReviewResult(
        name=review.name,
        verdict="pass" if review.passed else "fail",
        failed=fabric.failed if fabric else None,
        configs=summary,
        overview=fabric.overview if fabric else None,
        bisection=fabric.bisection if fabric else None,
        paths=fabric.paths if fabric else None,
        delivered=fabric.delivered if fabric else None,
        failures=fabric.failures if fabric else (),
        details=fabric.details if fabric else None,
        findings=tuple(map(_finding_result, review.findings)),
        fabric=fabric,
        review=review,
    )


def _finding_result(finding: Finding) -> FindingResult:
    result = FindingResult.of(finding, finding.input_place)
    return replace(result, devices=tuple(finding.devices), commands=finding.commands)


def _switch_summary(switch: RunningSwitch, network: RunningNetwork) -> SwitchSummary:
    tier = network.tiers.get(switch.name)
    return SwitchSummary(
        name=switch.name,
        dialect=switch.dialect,
        files=switch.files,
        is_whole=switch.is_whole,
        role=ROLES[tier] if tier else None,
        not_understood=tuple(UnreadLineResult(place=str(line.place), keywords=line.keywords) for line in switch.unread),
        lines_skipped=switch.lines_skipped,
    )
