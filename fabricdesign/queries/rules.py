"""The `rules` command: says what each rule of a review checks."""

from __future__ import annotations

from collections.abc import Iterable

from fabricdesign.checks import RULES
from fabricdesign.errors import InputError, suggest
from fabricdesign.existing.configs.review import CONFIG_RULES
from fabricdesign.existing.review import CABLE_RULES
from fabricdesign.model import Severity
from fabricdesign.output.terminal import Printer
from fabricdesign.records import dataclass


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
    on_configs: bool = False
    """Whether it reads running configs, in `review --configs`. A rule on a design may have the same name."""


@dataclass(frozen=True, kw_only=True)
class RulesResult:
    """The rules that were asked for."""

    rules: tuple[RuleDescription, ...]
    """Every rule, or just the one that was named."""


def describe_rules(name: str | None = None) -> RulesResult:
    """Describe every rule, or only the one with this name."""
    descriptions = [
        RuleDescription(
            rule=rule.name, severity=rule.severity, explanation=rule.explanation, cables_only=rule.name in CABLE_RULES
        )
        for rule in (RULES | CABLE_RULES).values()
    ]
    descriptions += [
        RuleDescription(
            rule=rule.name, severity=rule.severity, explanation=rule.explanation, cables_only=False, on_configs=True
        )
        for rule in CONFIG_RULES.values()
    ]
    if name is not None:
        known = dict.fromkeys(description.rule for description in descriptions)
        if name.lower() not in known:
            raise InputError.at((), f"there is no rule named '{name}'", suggest(name, known))
        descriptions = [description for description in descriptions if description.rule == name.lower()]
    return RulesResult(rules=tuple(descriptions))


def print_rules(result: RulesResult) -> None:
    out = Printer()
    rules_by_heading = {
        "": [rule for rule in result.rules if not rule.cables_only and not rule.on_configs],
        "Only in review --cables": [rule for rule in result.rules if rule.cables_only],
        "In review --configs": [rule for rule in result.rules if rule.on_configs],
    }
    sections = [(heading, rules) for heading, rules in rules_by_heading.items() if rules]
    for position, (heading, rules) in enumerate(sections):
        if position:
            out.line()
        if heading:
            out.line(heading, "bold")
        _print_table(out, rules)


def _print_table(out: Printer, rules: Iterable[RuleDescription]) -> None:
    rows = [(rule.rule, rule.severity.value, rule.explanation) for rule in rules]
    out.rows(rows, header=("Rule", "Severity", "Fires when"), indent=0)
