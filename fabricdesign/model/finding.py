"""What a rule reports."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from fabricdesign.errors import Key


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """One cause, however many parts it touches."""

    rule: str
    severity: Severity
    subject: str
    message: str
    fix: str
    key: Key = ()
    """The intent key to change, where there is one."""

    def __str__(self) -> str:
        return f"{self.severity} {self.rule}: {self.subject}: {self.message}\n  fix: {self.fix}"
