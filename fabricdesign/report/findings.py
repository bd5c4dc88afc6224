"""A finding as it appears in a command's result."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.errors import key_text
from fabricdesign.model.finding import Finding, Severity, Waived
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class FindingResult:
    """One cause that a rule found, however many parts it touches."""

    rule: str
    """The name of the rule that found it."""
    severity: Severity
    """How serious it is; a waived finding is a note."""
    subject: str
    """The devices, links or parts that it concerns."""
    message: str
    """What is wrong."""
    fix: str
    """What to do about it."""
    key: str
    """The intent key to change, or empty where there is none."""
    waiver: Waived | None
    """The reason and the original severity, where the intent accepts the finding."""
    place: Annotated[str | None, Json.OPTIONAL] = None
    """For cabling, running configs and a bundle's edits, where it was read, as `file:line`; empty if nowhere."""
    devices: Annotated[tuple[str, ...] | None, Json.OPTIONAL] = None
    """In `review --configs`, the switches that it blames."""
    commands: Annotated[tuple[str, ...] | None, Json.OPTIONAL] = None
    """In `review --configs`, the lines that make the fix in the switch's own dialect, where we know them."""
    finding: Annotated[Finding, Json.HIDDEN]
    """The rule's own finding, which `Printer.findings` takes."""

    @classmethod
    def of(cls, finding: Finding, place: str | None = None) -> FindingResult:
        return cls(
            rule=finding.rule,
            severity=finding.severity,
            subject=finding.subject,
            message=finding.message,
            fix=finding.fix,
            key=key_text(finding.key),
            waiver=finding.waiver,
            place=place,
            finding=finding,
        )
