"""Runs every rule over a design."""

from __future__ import annotations

from collections.abc import Iterable

from fabricdesign.analysis import Bisection, Buffers, PathCounts, Scale, WorstFailure
from fabricdesign.analysis.latency import Latency, latency_bound
from fabricdesign.checks import (
    bandwidth,
    configs,
    hosts,
    infiniband,
    lossless,
    media,
    notices,
    prices,
    racks,
    requirements,
    routing,
    tables,
    wiring,
)
from fabricdesign.checks.rule import Rule, RuleContext
from fabricdesign.checks.waivers import stale_waiver, waived
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Finding, Severity
from fabricdesign.simulation import Simulation

_TOPICS = bandwidth, wiring, routing, tables, media, racks, lossless, infiniband, prices, configs, hosts, notices
_ON_DESIGN = [rule for topic in (*_TOPICS, requirements) for rule in vars(topic).values() if isinstance(rule, Rule)]
RULES = {rule.name: rule for rule in (*_ON_DESIGN, stale_waiver)}


class Outcome:
    """Findings, worst first, and whether they pass."""

    def __init__(self, findings: Iterable[Finding], strict: bool) -> None:
        self.findings = tuple(sorted(findings, key=lambda finding: list(Severity).index(finding.severity)))
        self.strict = strict

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity is Severity.ERROR)

    def fails_on(self, finding: Finding) -> bool:
        return finding.severity is Severity.ERROR or (self.strict and finding.severity is Severity.WARNING)

    @property
    def passed(self) -> bool:
        return not any(map(self.fails_on, self.findings))


class Review(Outcome):
    """Findings come worst first. The figures are the GPU network's, and are worked out when first asked for."""

    def __init__(self, gpu: RuleContext, findings: tuple[Finding, ...], strict: bool = False) -> None:
        super().__init__(findings, strict)
        self._gpu, self.design = gpu, gpu.design

    @property
    def bisection(self) -> Bisection:
        return self._gpu.bisection

    @property
    def paths(self) -> PathCounts:
        return self._gpu.paths

    @property
    def delivered(self) -> Simulation | None:
        """A random permutation under the design's load balancing. None where nothing crosses the network."""
        return self._gpu.delivered

    @property
    def latency(self) -> Latency:
        """No path is slower."""
        return latency_bound(self._gpu.network, self._gpu.paths.most_hops)

    @property
    def failures(self) -> tuple[WorstFailure, ...]:
        """The worst single one of each kind."""
        return self._gpu.failures

    @property
    def deadlock_cycle(self) -> tuple[str, ...]:
        """Switches; empty where there is proven to be none."""
        return self._gpu.deadlock_cycle

    @property
    def scale(self) -> Scale | None:
        return self._gpu.scale if self._gpu.network.routing else None

    @property
    def buffers(self) -> Buffers | None:
        return self._gpu.buffers if self._gpu.network.lossless else None


def review(design: Design, *, strict: bool = False) -> Review:
    """Analyzes the design and runs every rule. A `strict` review does not pass with warnings."""
    context = {name: RuleContext(design, network) for name, network in design.networks.items()}
    found = [finding for network in context.values() for rule in _ON_DESIGN for finding in rule.findings(network)]
    gpu = context[NetworkName.GPU]
    gpu.fired = {rule.name: False for rule in _ON_DESIGN} | {finding.rule: True for finding in found}
    findings = [*(waived(finding, design.intent) for finding in found), *stale_waiver.findings(gpu)]
    return Review(gpu, tuple(findings), strict)
