"""What a rule reports: a finding, its severity, and the devices and links that it concerns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum

from fabricdesign.errors import Edits, Key
from fabricdesign.model.fabric import Link


class Severity(StrEnum):
    """How serious a finding is, worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Waived:
    """The intent's acceptance of a finding."""

    reason: str
    """Why the intent accepts the finding."""
    severity: Severity
    """The severity that the finding would have without the waiver."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One cause that a rule found, however many parts it touches."""

    rule: str
    severity: Severity
    subject: str
    """What it concerns, in words. This is for display, and may name only the first few of `devices` or `links`."""
    message: str
    fix: str
    key: Key = ()
    """The intent key to change, where there is one."""
    waiver: Waived | None = None
    """The waiver, where the intent accepts the finding, which makes it a note."""
    _: KW_ONLY
    devices: Sequence[str] = field(default=(), compare=False, repr=False)
    """The names of all the devices that it concerns, apart from those that are only an end of one of `links`."""
    links: Sequence[Link] = field(default=(), compare=False, repr=False)
    """All the links that it concerns. A discovered link whose speed is not known may have a speed of 0."""
    input_place: str = field(default="", compare=False, repr=False)
    """For a finding about a row of an input file, that row as `file:line`."""
    commands: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """For a running config, the lines that make the fix in its own dialect."""
    edits: Edits = field(default=(), compare=False, repr=False)
    """The changes to the intent that `fix` names, where it is a value."""
    other_edits: tuple[Edits, ...] = field(default=(), compare=False, repr=False)
    """The alternatives to `edits`, or the choices of a fix that prefers none."""

    @property
    def label(self) -> str:
        """The word that is printed before the finding."""
        return "waived" if self.waiver else self.severity

    @property
    def advice(self) -> str:
        """The line that is printed after the finding: its fix, or the reason why it is waived."""
        if self.waiver:
            return f"reason: {self.waiver.reason}"
        return f"fix: {self.fix}"

    def __str__(self) -> str:
        return f"{self.label} {self.rule}: {self.subject}: {self.message}\n  {self.advice}"
