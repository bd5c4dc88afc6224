"""What every review has, whether its fabric was designed from an intent or discovered from cabling."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fabricdesign.analysis import Bisection, PathCounts, WorstFailure
from fabricdesign.checks.rule import FabricContext, Rule
from fabricdesign.errors import Position
from fabricdesign.model import Failed, Finding, Severity
from fabricdesign.records import dataclass

START_OF_FILE = Position(1, 1)


@dataclass(frozen=True, kw_only=True)
class FindingLocation:
    """Where in the input a finding is best fixed."""

    file: Path
    position: Position
    anchor: str
    """What tells this finding from others of its rule even after lines have moved: an intent key, or the subject."""

    @classmethod
    def at(cls, place: str, anchor: str) -> FindingLocation:
        """Read a place that is written as `file:line`, or as just a file."""
        file, _, line = place.rpartition(":")
        if not (file and line.isdecimal()):
            return cls(file=Path(place), position=START_OF_FILE, anchor=anchor)
        return cls(file=Path(file), position=Position(int(line), 1), anchor=anchor)


class FindingsReview(ABC):
    """Findings, worst first, and the verdict that they give."""

    def __init__(self, findings: Iterable[Finding], *, rules: Mapping[str, Rule[Any]], strict: bool) -> None:
        worst_first = list(Severity)
        self.findings = tuple(sorted(findings, key=lambda finding: worst_first.index(finding.severity)))
        self.rules = rules
        self.strict = strict

    @property
    @abstractmethod
    def name(self) -> str:
        """What reports call the fabric."""

    @property
    @abstractmethod
    def input_file(self) -> Path:
        """The intent, or the first of the files that were read."""

    @abstractmethod
    def locate(self, finding: Finding) -> FindingLocation:
        """Find the place in the input that a finding is about."""

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity is Severity.ERROR)

    def fails_on(self, finding: Finding) -> bool:
        """Tell whether this finding fails the review: an error always does, and a warning does in a strict one."""
        if finding.severity is Severity.WARNING:
            return self.strict
        return finding.severity is Severity.ERROR

    @property
    def passed(self) -> bool:
        return not any(self.fails_on(finding) for finding in self.findings)


class FabricReview(FindingsReview):
    """The findings on a fabric, and its figures, which are worked out when first asked for."""

    def __init__(
        self,
        context: FabricContext,
        findings: Iterable[Finding],
        *,
        rules: Mapping[str, Rule[Any]],
        failed: Failed | None,
        strict: bool,
    ) -> None:
        super().__init__(findings, rules=rules, strict=strict)
        self.context = context
        self.failed = failed

    @property
    @abstractmethod
    def failures(self) -> tuple[WorstFailure, ...]:
        """The worst single failure of each kind of part."""

    @property
    def has_speeds(self) -> bool:
        """Whether every link's speed is known. Otherwise capacities count links instead of Gb/s."""
        return True

    @property
    def bisection(self) -> Bisection:
        return self.context.bisection

    @property
    def paths(self) -> PathCounts:
        return self.context.paths
