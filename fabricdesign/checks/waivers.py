"""Applies the intent's waivers, which accept a rule's findings, and checks that each is still needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.checks.rule import RuleContext, Violation, once, rule
from fabricdesign.errors import Edit, any_of, close_names, suggest
from fabricdesign.intent import Intent
from fabricdesign.model import Finding, Severity
from fabricdesign.model.finding import Waived


@rule("stale-waiver", Severity.WARNING, once)
def stale_waiver(context: RuleContext) -> Iterator[Violation]:
    """A waiver names a rule that finds nothing.

    A waiver names a rule that finds nothing, or none at all, and would hide what it finds later. This rule can't be
    waived.
    """
    for index, waiver in enumerate(context.design.intent.waivers):
        key = ("waivers", index, "rule")
        if waiver.rule not in context.fired:
            fix = suggest(waiver.rule, context.fired, "see `fabricdesign rules`")
            choices = any_of(key, *close_names(waiver.rule, context.fired))
            yield Violation(waiver.rule, "is no rule that can be waived", fix, key, other_edits=choices)
        elif not context.fired[waiver.rule]:
            removal = Edit(("waivers", index), None)
            yield Violation(waiver.rule, "is waived, but finds nothing", "remove the waiver", key, edits=(removal,))


def waived(finding: Finding, intent: Intent) -> Finding:
    """Turn a finding into a note if the intent waives its rule, and otherwise return it as it is."""
    reasons = dict.fromkeys(waiver.reason for waiver in intent.waivers if waiver.rule == finding.rule)
    if not reasons:
        return finding
    waiver = Waived(reason="; ".join(reasons), severity=finding.severity)
    return replace(finding, severity=Severity.NOTE, waiver=waiver)
