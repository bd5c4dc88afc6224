"""Reviews a fabric that was inferred from its cabling."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fabricdesign.analysis import WorstFailure, worst_failures
from fabricdesign.analysis.named_failures import fabric_with_failures
from fabricdesign.checks.design_review import RULES, Outcome
from fabricdesign.checks.rule import Rule
from fabricdesign.checks.tables import pfc_deadlock
from fabricdesign.existing import rules
from fabricdesign.existing.inference import Inferred
from fabricdesign.existing.inference.graph import commonest
from fabricdesign.existing.rule_context import DiscoveredContext
from fabricdesign.model import SERVER, Failed, Finding, Severity
from fabricdesign.simulation import FlowSimulator
from fabricdesign.simulation.delivery import LoadBalancer, Trial
from fabricdesign.simulation.gpus import gpus_of
from fabricdesign.simulation.traffic import permutation

CABLE_RULES: dict[str, Rule[Any]] = {rule.name: rule for rule in vars(rules).values() if isinstance(rule, Rule)}
# Cabling shows no routes, and those that are assumed for it go up and then down, which can't deadlock.
NEED_INTENT = tuple(name for name, rule in RULES.items() if rule.needs_intent or rule is pfc_deadlock)
DISCOVERED_RULES = CABLE_RULES | {name: rule for name, rule in RULES.items() if name not in NEED_INTENT}
_ON_ABSENT_LINKS = ("even-striping", "reachability", "single-switch")
_FLOWS_IN_ALL_TRIALS = 50_000
_MOST_TRIALS = 20


class DiscoveredReview(Outcome):
    def __init__(
        self, context: DiscoveredContext, findings: Iterable[Finding], strict: bool, failed: Failed | None
    ) -> None:
        super().__init__(findings, strict)
        self.context, self.inferred, self.failed = context, context.inferred, failed

    @cached_property
    def failures(self) -> list[WorstFailure]:
        """Without modules, since which ports share one is not known."""
        found = worst_failures(self.context.fabric, None, self.context.bisection.lower_gbps)
        return [failure for failure in found if not failure.kind.endswith("module")]

    @property
    def load_balancer(self) -> LoadBalancer:
        """Cabling does not show it, so it is that of a design that does not say."""
        mode = "spray" if self.context.fabric.protocol == "infiniband" else "ecmp"
        return LoadBalancer(mode, 1, rail_local=self.inferred.rails.style == "rail-only")

    @cached_property
    def trials(self) -> list[Trial]:
        """Random permutations; none where there is only one server."""
        whole, fabric = self.inferred.fabric, self.context.fabric
        if len(fabric.gpu_servers) < 2 or not len(fabric.links):
            return []
        link_gbps = commonest(whole.links.speed_gbps[whole.link_tier == SERVER].tolist())
        gpus, random = gpus_of(fabric, link_gbps * self.inferred.rails.planes), np.random.default_rng(0)
        simulator, count = (
            FlowSimulator(self.context.routes, gpus),
            _FLOWS_IN_ALL_TRIALS // len(fabric.endpoints.server),
        )
        pairs = (permutation(np.arange(len(gpus)), random) for _ in range(min(max(1, count), _MOST_TRIALS)))
        return [simulator.deliver(own.on_network(gpus), self.load_balancer, random) for own in pairs]

    @cached_property
    def _places(self) -> dict[str, str]:
        links = self.inferred.survey.links[::-1]
        places = {end.device: link.place for link in links for end in (link.a, link.b)}
        return places | {f"{end.device}:{end.port}": link.place for link in links for end in (link.a, link.b)}

    def place(self, finding: Finding) -> str:
        """Where the first link or device of its subject was read, as `file:line`; or empty."""
        if finding.rule == rules.survey_input.name:
            return finding.subject if ":" in finding.subject else ""
        return self._places.get(re.split(r", | to | and ", finding.subject)[0], "")


def review_discovered(inferred: Inferred, fail: Iterable[str] = (), *, strict: bool = False) -> DiscoveredReview:
    fabric, failed = fabric_with_failures(inferred.fabric, fail)
    context = DiscoveredContext(inferred, fabric)
    findings = [finding for rule in DISCOVERED_RULES.values() for finding in rule.findings(context)]
    if context.has_blind_spots and not failed:
        findings = [_in_doubt(own) if own.rule in _ON_ABSENT_LINKS else own for own in findings]
    return DiscoveredReview(context, findings, strict, failed)


def _in_doubt(finding: Finding) -> Finding:
    message = f"{finding.message}, as far as was collected"
    return replace(finding, severity=Severity.NOTE, message=message, fix="collect the other switches first")
