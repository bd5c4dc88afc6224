"""The `rules` command: says what each rule of a review checks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from fabricdesign.checks import RULES
from fabricdesign.errors import InputError, suggest
from fabricdesign.existing.review import CABLE_RULES
from fabricdesign.model import Severity
from fabricdesign.output.terminal import Printer


@dataclass(frozen=True, kw_only=True)
class RuleDescription:
    """One rule, as its manual page describes it."""

    rule: str
    """The rule's name."""
    severity: Severity
    """The usual severity of its findings."""
    explanation: str
    """When it fires."""
    cables_only: bool
    """Whether it runs only in `review --cables`."""


@dataclass(frozen=True, kw_only=True)
class RulesResult:
    """The rules that were asked for."""

    rules: tuple[RuleDescription, ...]
    """Every rule, or just the one that was named."""


def describe_rules(name: str | None = None) -> RulesResult:
    """Describe every rule, or only the one with this name."""
    rules = RULES | CABLE_RULES
    if name is not None:
        if name.lower() not in rules:
            raise InputError.at((), f"there is no rule named '{name}'", suggest(name, rules))
        rules = {name.lower(): rules[name.lower()]}
    descriptions = [
        RuleDescription(
            rule=rule.name, severity=rule.severity, explanation=rule.explanation, cables_only=rule.name in CABLE_RULES
        )
        for rule in rules.values()
    ]
    return RulesResult(rules=tuple(descriptions))


def print_rules(result: RulesResult) -> None:
    out = Printer()
    design_rules = [rule for rule in result.rules if not rule.cables_only]
    cable_rules = [rule for rule in result.rules if rule.cables_only]
    if design_rules:
        _print_table(out, design_rules)
    if design_rules and cable_rules:
        out.line()
    if cable_rules:
        out.line("Only in review --cables", "bold")
        _print_table(out, cable_rules)


def _print_table(out: Printer, rules: Iterable[RuleDescription]) -> None:
    rows = [(rule.rule, rule.severity.value, rule.explanation) for rule in rules]
    out.rows(rows, header=("Rule", "Severity", "Fires when"), indent=0)
