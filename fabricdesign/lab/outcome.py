"""What a lab booted, and what it found."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from fabricdesign.units import some

Progress = Callable[[str], None]
_EDITS_NAMED = 8


@dataclass(frozen=True)
class Check:
    stage: str
    """`intact`, or what has been failed."""
    name: str
    summary: str
    """What was compared, with its count."""
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class LabOutcome:
    software: str
    switches: tuple[str, ...]
    hosts: tuple[str, ...]
    """Server ports, as `server0001:rail0`."""
    links: int
    """Between switches."""
    checks: tuple[Check, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not any(check.faults for check in self.checks)


def edit_notes(edited: Sequence[str], booted: Container[str]) -> Iterator[str]:
    """A pass says nothing of an edit that was not booted."""
    for title, is_booted in (
        ("Edited but NOT booted, so the verdict does not cover", False),
        ("Booted with edits", True),
    ):
        if names := [name for name in edited if (name in booted) == is_booted]:
            yield f"{title}: {some(names, _EDITS_NAMED)}."
