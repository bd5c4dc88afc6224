"""The settings to try, each as the design that the intent would give with it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from fabricdesign.checks.configs import unsupported_feature
from fabricdesign.checks.context import RuleContext
from fabricdesign.checks.lossless import ecn_before_pfc, ecn_thresholds
from fabricdesign.checks.waivers import waived
from fabricdesign.compiler.lossless import plan_lossless
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.model import Design, Finding, Marking, Severity
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.options import PFC_ALONE
from fabricdesign.simulate.tuning.options import USUAL_QUEUE_PAIRS, TuneOptions
from fabricdesign.simulate.tuning.thresholds import USUAL_THRESHOLDS, ecn_line, in_bytes

_RULES_ON_THRESHOLDS = (ecn_thresholds, ecn_before_pfc, unsupported_feature)
_ALIKE_WITHIN = 0.005


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting:
    """ECN thresholds or PFC alone, with a number of queue pairs."""

    name: str
    """The name of its thresholds."""
    design: Design
    original: Design

    @property
    def queue_pairs(self) -> int:
        return self.design.intent.routing.queue_pairs

    @property
    def marks_ecn(self) -> bool:
        return self.design.intent.lossless.marks_ecn

    @property
    def is_present(self) -> bool:
        return self.design is self.original

    @cached_property
    def markings(self) -> tuple[Marking, ...]:
        """The different thresholds in the GPU network, with those of the fastest ports first."""
        lossless = self.design.gpu_network.lossless
        assert lossless
        if not self.marks_ecn:
            return ()
        markings = dict.fromkeys(marking for policy in lossless.policies.values() for marking in policy.markings)
        return tuple(sorted(markings, key=lambda marking: -marking.gbps))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The errors and warnings that the review would give on its thresholds, in any network."""
        if not self.marks_ecn:
            return ()
        contexts = [RuleContext(self.design, network) for network in self.design.networks.values()]
        found = (
            waived(finding, self.design.intent)
            for context in contexts
            for rule in _RULES_ON_THRESHOLDS
            for finding in rule.findings(context)
        )
        return tuple(finding for finding in found if finding.severity != Severity.NOTE and "ecn" in finding.key)

    @property
    def intent_lines(self) -> tuple[str, ...]:
        """The keys that turn the intent into this one."""
        lossless = self.design.intent.lossless
        lines = ["routing:", f"  queue_pairs: {self.queue_pairs}", "lossless:"]
        lines.append(f"  congestion_control: {lossless.congestion_control}")
        if lossless.ecn != Ecn() or lossless.ecn != self.original.intent.lossless.ecn:
            lines.append(f"  {ecn_line(lossless.ecn)}")
        return tuple(lines)


def settings_to_try(design: Design, options: TuneOptions) -> tuple[list[Setting], list[str]]:
    """Pair each set of thresholds with each number of queue pairs. Notes name the usual ones that were left out."""
    queue_pairs = sorted({design.intent.routing.queue_pairs, *(options.queue_pairs or USUAL_QUEUE_PAIRS)})
    settings = []
    notes = []
    for thresholds in _distinct_thresholds(design, options):
        row_settings = [
            replace(thresholds, design=_with_queue_pairs(thresholds.design, count)) for count in queue_pairs
        ]
        is_asked_for = options.thresholds or thresholds.is_present
        if not is_asked_for and all(setting.findings for setting in row_settings):
            finding = row_settings[0].findings[0]
            notes.append(f"the {thresholds.name} thresholds were not tried: {finding.rule}: {finding.message}")
        else:
            settings += row_settings
    return settings, notes


def _distinct_thresholds(design: Design, options: TuneOptions) -> list[Setting]:
    """List the thresholds from the shallowest to PFC alone. Of those that come out alike, the design's own are kept."""
    present = Setting(name="design" if design.intent.lossless.marks_ecn else PFC_ALONE, design=design, original=design)
    distinct = [present]
    for name, ecn in _asked_thresholds(design, options):
        setting = Setting(name=name, design=_with_thresholds(design, ecn), original=design)
        twin = next((other for other in distinct if _mark_alike(other, setting)), None)
        if twin is None:
            distinct.append(setting)
        elif twin.name == "design" and name in USUAL_THRESHOLDS:
            distinct[distinct.index(twin)] = replace(twin, name=name)
    return sorted(distinct, key=lambda setting: setting.markings[0].max_bytes if setting.markings else math.inf)


def _asked_thresholds(design: Design, options: TuneOptions) -> Iterator[tuple[str, Ecn | None]]:
    # Under PFC alone, the thresholds that the design would have are the first to try.
    usual = [("design", design.intent.lossless.ecn), *USUAL_THRESHOLDS.items(), (PFC_ALONE, None)]
    plans = [network.lossless for network in design.networks.values() if network.lossless]
    refuses_times = any(profile.ecn_fill_percent for plan in plans for profile in plan.profiles.values())
    for name, ecn in options.thresholds or usual:
        if ecn and refuses_times:
            yield name, in_bytes(ecn, int(design.fabric.links.speed_gbps.max()))
        else:
            yield name, ecn


def _mark_alike(first: Setting, second: Setting) -> bool:
    return len(first.markings) == len(second.markings) and all(
        (one.gbps, one.probability_percent) == (other.gbps, other.probability_percent)
        and math.isclose(one.min_bytes, other.min_bytes, rel_tol=_ALIKE_WITHIN)
        and math.isclose(one.max_bytes, other.max_bytes, rel_tol=_ALIKE_WITHIN)
        for one, other in zip(first.markings, second.markings, strict=True)
    )


def _with_thresholds(design: Design, ecn: Ecn | None) -> Design:
    """Run the lossless stage again, on which no other depends."""
    keys = {"congestion_control": "dcqcn" if ecn else PFC_ALONE, "ecn": ecn or Ecn()}
    lossless = design.intent.lossless.model_copy(update=keys)
    spec = replace(design.spec, intent=design.intent.model_copy(update={"lossless": lossless}))
    networks = dict(design.networks)
    for name, network in design.networks.items():
        if network.lossless and network.routing:
            wired = WiredNetwork(sizing=network.sizing, fabric=network.fabric)
            networks[name] = replace(network, lossless=plan_lossless(spec, wired, network.cables, network.routing))
    return replace(design, spec=spec, networks=networks)


def _with_queue_pairs(design: Design, queue_pairs: int) -> Design:
    if queue_pairs == design.intent.routing.queue_pairs:
        return design
    routing = design.intent.routing.model_copy(update={"queue_pairs": queue_pairs})
    return replace(design, spec=replace(design.spec, intent=design.intent.model_copy(update={"routing": routing})))
