"""Reads a file of waivers, and applies them to the findings on running configs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from fabricdesign.checks.waivers import stale_waiver
from fabricdesign.errors import InputError, suggest
from fabricdesign.files import Section, Source, read_file, validate
from fabricdesign.intent.examples import example_value
from fabricdesign.intent.schema.requirements import Waiver
from fabricdesign.intent.values import ParsedBy, as_items
from fabricdesign.model import Finding, Severity
from fabricdesign.model.finding import Waived
from fabricdesign.records import dataclass
from fabricdesign.units import typed_text

_MAX_WAIVERS = 1000


def _parse_patterns(value: Any) -> tuple[str, ...]:
    texts = [typed_text(item, "[leaf1, 'spine*']") for item in as_items(value)]
    return tuple(word for text in texts for word in text.replace(",", " ").lower().split())


class ConfigWaiver(Waiver):
    devices: Annotated[tuple[str, ...], ParsedBy(_parse_patterns, {"type": ["string", "array"]}, list)] = ()
    """Names or patterns. A finding is waived only if all its switches match. Default: any switch."""

    def covers(self, finding: Finding) -> bool:
        """Tell whether this waiver accepts a finding."""
        if finding.rule != self.rule:
            return False
        if not self.devices:
            return True
        names = [*finding.devices, *(name for link in finding.links for name in (link.a_device, link.b_device))]
        return bool(names) and all(any(fnmatchcase(name.lower(), each) for each in self.devices) for name in names)


class _WaiverFile(Section):
    """Any other key is let be, so that an intent can serve."""

    model_config = ConfigDict(extra="ignore")
    waivers: Annotated[tuple[ConfigWaiver, ...], Field(max_length=_MAX_WAIVERS)]


@dataclass(frozen=True)
class Waivers:
    """The waivers of one file."""

    entries: tuple[ConfigWaiver, ...]
    source: Source

    def apply(self, findings: Sequence[Finding], rule_names: Collection[str]) -> list[Finding]:
        """Turn each waived finding into a note, and add a finding for each waiver that accepts none."""
        return [*map(self._waived, findings), *self._stale(findings, rule_names)]

    def _waived(self, finding: Finding) -> Finding:
        reasons = dict.fromkeys(waiver.reason for waiver in self.entries if waiver.covers(finding))
        if not reasons:
            return finding
        waiver = Waived(reason="; ".join(reasons), severity=finding.severity)
        return replace(finding, severity=Severity.NOTE, waiver=waiver, commands=())

    def _stale(self, findings: Sequence[Finding], rule_names: Collection[str]) -> Iterator[Finding]:
        for index, waiver in enumerate(self.entries):
            if waiver.rule not in rule_names:
                message = "is no rule that can be waived"
                fix = suggest(waiver.rule, rule_names, "see `fabricdesign rules`")
            elif not any(map(waiver.covers, findings)):
                message = "is waived, but finds nothing" + (" on just those switches" if waiver.devices else "")
                fix = "remove the waiver"
            else:
                continue
            position = self.source.position(("waivers", index, "rule"))
            yield Finding(
                rule=stale_waiver.name,
                severity=stale_waiver.severity,
                subject=waiver.rule,
                message=message,
                fix=fix,
                input_place=f"{self.source.file}:{position.line if position else 1}",
            )


def read_waivers(path: Path) -> Waivers:
    """Read the `waivers` list of a YAML or JSON file."""
    document = read_file(path)
    content, problems = validate(_WaiverFile, document, examples=example_value)
    if problems or content is None:
        raise InputError(*document.source.place(*problems))
    return Waivers(content.waivers, document.source)
