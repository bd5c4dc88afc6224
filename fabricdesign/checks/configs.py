"""Rules on what the configs can't hold."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import RuleContext, Violation, names_text, once, routed, rule
from fabricdesign.configs.platform import Limit
from fabricdesign.configs.user_templates import replaceable_names
from fabricdesign.model import Severity


def _by_limit(context: RuleContext, kind: str) -> Iterator[tuple[str, Limit]]:
    switches: dict[Limit, list[str]] = {}
    for verdict in context.config_verdicts:
        for limit in getattr(verdict, kind):
            switches.setdefault(limit, []).extend(verdict.switches)
    return ((names_text(names), limit) for limit, names in switches.items())


@rule("unsupported-feature", Severity.ERROR, routed)
def unsupported_feature(context: RuleContext) -> Iterator[Violation]:
    """The intent asks for something that a switch's OS or chip can't do, so the switch gets no config."""
    for switches, limit in _by_limit(context, "refusals"):
        if limit.key:
            yield Violation(switches, limit.reason, limit.fix, limit.key)


@rule("configs", Severity.WARNING, routed)
def configs(context: RuleContext) -> Iterator[Violation]:
    """Some switches get no config, because we lack the data for their OS, lane map, breakout or buffer profile. What
    a config leaves to you is a note."""
    files = f"{context.file('links.csv')} and {context.file('devices.csv')}"
    by_hand = f"configure them from {files}, or set {context.setting('nos')}: frr for routing alone"
    for switches, limit in _by_limit(context, "refusals"):
        if not limit.key:
            yield Violation(switches, f"no configs: {limit.reason}", limit.fix or by_hand, ("nos",))
    for switches, limit in _by_limit(context, "caveats"):
        yield Violation(switches, limit.reason, limit.fix, limit.key or ("nos",), Severity.NOTE)


@rule("own-templates", Severity.NOTE, once)
def own_templates(context: RuleContext) -> Iterator[Violation]:
    """A template of yours replaces one of ours. The rules check the design, not what that template prints."""
    if own := context.design.spec.templates:
        replaced = [name for name in own if name in replaceable_names()]
        message, fix = "replaced by yours, whose output no rule checks", "hold it against the design yourself"
        yield from [Violation(names_text(replaced), message, fix, ("configs", "templates"))] * bool(replaced)
