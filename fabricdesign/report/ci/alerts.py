"""Findings and input errors in the one form that every CI format is written from."""

from __future__ import annotations

import os
from pathlib import Path

from fabricdesign.checks.fabric_review import START_OF_FILE, FindingLocation
from fabricdesign.errors import InputError, key_text
from fabricdesign.model import Finding, Severity
from fabricdesign.records import dataclass
from fabricdesign.report.result import ReportedReview

BAD_INPUT = "bad-input"
"""The name under which an input error is reported, as if it were a rule's finding."""


@dataclass(frozen=True, kw_only=True)
class CiAlert:
    """A finding at its place in a file."""

    finding: Finding
    location: FindingLocation
    fails: bool
    """Whether it fails the review."""

    @property
    def file(self) -> Path:
        return path_from_checkout(self.location.file)

    @property
    def place(self) -> str:
        return f"{self.file.as_posix()}:{self.location.position.line}"

    @property
    def text(self) -> str:
        """The subject and the message. An input error may have no subject."""
        return ": ".join(part for part in (self.finding.subject, self.finding.message) if part)

    @property
    def advice(self) -> str:
        """The fix with its commands, each on a line of its own, or else the reason for the waiver."""
        return "\n".join((self.finding.advice, *self.finding.commands))


def review_alerts(result: ReportedReview) -> list[CiAlert]:
    review = result.review
    return [
        CiAlert(finding=finding, location=review.locate(finding), fails=review.fails_on(finding))
        for finding in review.findings
    ]


def error_alerts(input_file: Path, error: InputError) -> list[CiAlert]:
    """Turn each problem into an alert. One that names no file of its own is put at the start of `input_file`."""
    alerts = []
    for problem in error.problems:
        key = key_text(problem.key)
        finding = Finding(
            rule=BAD_INPUT,
            severity=Severity.ERROR,
            subject=key,
            message=problem.message,
            fix=problem.fix,
            key=problem.key,
        )
        location = FindingLocation(
            file=Path(problem.file or input_file), position=problem.position or START_OF_FILE, anchor=key
        )
        alerts.append(CiAlert(finding=finding, location=location, fails=True))
    return alerts


def path_from_checkout(file: Path) -> Path:
    """Make a path relative to the working folder if it lies inside it, since CI jobs start in the checkout."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 (resolve would follow links out of the checkout)
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd())
    return path


def printable(text: str) -> str:
    """Replace line breaks and control characters with spaces."""
    return "".join(char if char.isprintable() else " " for char in text)
