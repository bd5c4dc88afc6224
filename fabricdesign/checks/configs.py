"""Rules on what the switch configs can't hold."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import RuleContext, Subject, Violation, names_text, once, routed, rule
from fabricdesign.errors import Edit, Edits, Problem
from fabricdesign.model import Severity


def _switches_by_refusal(context: RuleContext) -> dict[Problem, list[str]]:
    switches: dict[Problem, list[str]] = {}
    for support in context.platform_support:
        for refusal in support.refusals:
            switches.setdefault(refusal, []).extend(support.switches)
    return switches


def _switches_by_caveat(context: RuleContext) -> dict[Problem, list[str]]:
    switches: dict[Problem, list[str]] = {}
    for support in context.platform_support:
        for caveat in support.caveats:
            switches.setdefault(caveat, []).extend(support.switches)
    return switches


def _choices(context: RuleContext, problem: Problem) -> tuple[Edits, ...]:
    """Keep the remedies whose keys apply to this network. A platform names those of the GPU network."""
    return tuple(edits for edits in problem.remedies if all(context.key(*edit.key) == edit.key for edit in edits))


@rule("unsupported-feature", Severity.ERROR, routed)
def unsupported_feature(context: RuleContext) -> Iterator[Violation]:
    """A switch's OS or chip can't do what the intent asks.

    The intent asks for something that a switch's OS or chip can't do, so the switch gets no config.
    """
    for refusal, switches in _switches_by_refusal(context).items():
        if refusal.key:
            yield Violation(
                subject=Subject.of_devices(switches),
                message=refusal.message,
                fix=refusal.fix,
                key=refusal.key,
                other_edits=_choices(context, refusal),
            )


@rule("configs", Severity.WARNING, routed)
def configs(context: RuleContext) -> Iterator[Violation]:
    """Some switches get no config, for lack of data.

    Some switches get no config, because we lack the data for their OS, lane map, breakout or buffer profile. What a
    config leaves to you is a note.
    """
    tables = f"{context.file('links.csv')} and {context.file('devices.csv')}"
    configure_by_hand = f"configure them from {tables}, or set {context.setting('nos')}: frr for routing alone"
    routing_alone = (Edit(context.key("nos"), "frr"),)
    for refusal, switches in _switches_by_refusal(context).items():
        if not refusal.key:
            yield Violation(
                subject=Subject.of_devices(switches),
                message=f"no configs: {refusal.message}",
                fix=refusal.fix or configure_by_hand,
                key=("nos",),
                edits=() if refusal.fix else routing_alone,
                other_edits=_choices(context, refusal),
            )
    for caveat, switches in _switches_by_caveat(context).items():
        yield Violation(
            subject=Subject.of_devices(switches),
            message=caveat.message,
            fix=caveat.fix,
            key=caveat.key or ("nos",),
            severity=Severity.NOTE,
            other_edits=_choices(context, caveat),
        )


@rule("own-templates", Severity.NOTE, once)
def replaced_templates(context: RuleContext) -> Iterator[Violation]:
    """A template of yours replaces one of ours. The rules check the design, not what that template prints. It is
    a warning where the design has PFC alone, and a template of yours prints ECN thresholds regardless."""
    if not context.design.spec.templates:
        return
    from fabricdesign.configs.user_templates import replaceable_names  # It loads Jinja.

    yield from _templates_that_mark(context)
    replaced = [name for name in context.design.spec.templates if name in replaceable_names()]
    if replaced:
        yield Violation(
            subject=names_text(replaced),
            message="replaced by yours, whose output no rule checks",
            fix="check it against the design yourself",
            key=("configs", "templates"),
        )


def _templates_that_mark(context: RuleContext) -> Iterator[Violation]:
    if context.design.intent.lossless.marks_ecn:
        return
    for name, template in context.design.spec.templates.items():
        prints_thresholds = "max_bytes" in template.text or "fill_percent" in template.text
        if prints_thresholds and "marks_ecn" not in template.text:
            yield Violation(
                subject=name,
                message="prints ECN thresholds, though lossless.congestion_control is none",
                fix="have it turn ECN on only if qos.marks_ecn",
                key=("configs", "templates"),
                severity=Severity.WARNING,
            )
