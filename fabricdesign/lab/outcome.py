"""What the Ethernet and the InfiniBand lab both report back to `run_lab`."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from fabricdesign.lab.result import LabCheck
from fabricdesign.records import dataclass
from fabricdesign.units import some

Progress = Callable[[str], None]
"""A function that is told each step as it starts."""
INTACT = "intact"
"""The stage at which nothing has been failed."""
_MAX_EDITS_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class LabOutcome:
    """What one lab booted, and what it found."""

    software: str
    switches: tuple[str, ...]
    hosts: tuple[str, ...]
    """The server ports, each written like `server0001:rail0`."""
    links: int
    """How many links were made between switches."""
    checks: tuple[LabCheck, ...]
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return all_passed(self.checks)


def all_passed(checks: Iterable[LabCheck]) -> bool:
    return all(check.passed for check in checks)


def edit_notes(edited: Sequence[str], booted: Container[str]) -> Iterator[str]:
    """Say which of the user's edited files were booted, since a pass says nothing of those that were not."""
    if left_out := [name for name in edited if name not in booted]:
        yield f"Edited but NOT booted, so the verdict does not cover: {some(left_out, _MAX_EDITS_NAMED)}."
    if included := [name for name in edited if name in booted]:
        yield f"Booted with edits: {some(included, _MAX_EDITS_NAMED)}."
