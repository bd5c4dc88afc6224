"""The result of `lab`: what was booted, and what each check found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class LabCheck:
    """One comparison of what the running software does with what the design says."""

    stage: str
    """The state of the fabric: `intact`, what was down, drained or silent, or the InfiniBand subnet that was loaded."""
    name: str
    """The name of the check, such as `BGP peerings`."""
    summary: str
    """What was compared, with its count."""
    faults: tuple[str, ...] = ()
    """Each difference from the design, as a sentence."""
    passed: bool = field(init=False)
    """Whether the check found no fault."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "passed", not self.faults)


@dataclass(frozen=True, kw_only=True)
class BootedFabric:
    """The part of the GPU network that ran in the lab."""

    roles: Mapping[str, int]
    """How many switches of each role were booted."""
    switches: tuple[str, ...]
    """The names of the switches that were booted."""
    links: int
    """How many links joined those switches to each other."""
    hosts: tuple[str, ...]
    """The server ports that were booted, each written like `server0001:rail0`."""


@dataclass(frozen=True, kw_only=True)
class PlannedFabric:
    """The size of the whole GPU network, to compare with the part that was booted."""

    roles: Mapping[str, int]
    """How many switches of each role the design has."""
    links: int
    """How many links join its switches to each other."""
    hosts: int
    """How many server ports it has."""


@dataclass(frozen=True, kw_only=True)
class LabResult:
    """What `lab` booted, and whether it routed as the design predicts."""

    name: str
    """The name of the design."""
    verdict: Literal["pass", "fail"]
    """`pass` if every check passed, and otherwise `fail`."""
    software: str
    """The routing software that ran, such as `FRR 8.4.4`."""
    booted: BootedFabric
    """The switches, links and server ports that ran."""
    planned: PlannedFabric
    """The size of the whole GPU network."""
    checks: tuple[LabCheck, ...]
    """Every check that was made, stage by stage."""
    notes: tuple[str, ...]
    """What the lab left out, and where it differs from a deployment."""

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"
