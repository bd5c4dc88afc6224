"""How a design stands to a bundle: the baseline that it changes, or the bundle that it was read from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem


@dataclass(frozen=True, kw_only=True)
class MoveProof:
    """What the rewiring solver found and proved for one network."""

    moved_links: int
    """The links between switches that the solver unplugs to make room."""
    bound: int
    """No rewiring to these switches unplugs fewer."""

    @property
    def status(self) -> str:
        """Give `optimal` where the moves equal their proven bound, and otherwise `feasible`."""
        return "optimal" if self.moved_links == self.bound else "feasible"


@dataclass(frozen=True, kw_only=True)
class NetworkChange:
    """What becomes of one network's links."""

    kept_links: int
    """The baseline's links that stay in their ports."""
    unplugged_links: int
    """The baseline's links that are moved or removed, for whatever reason."""
    added_links: int
    """The links that the baseline does not have, the new places of moved ones included."""
    proof: MoveProof
    added_devices: Mapping[str, int] = field(default_factory=dict)
    """The number of new devices of each role, without the hosts that belong to another network."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """How a design differs from its baseline."""

    baseline_gpus: int
    networks: Mapping[NetworkName, NetworkChange]
    """The networks that the baseline has too."""


@dataclass(frozen=True, kw_only=True)
class StoredBundle:
    """The bundle from whose tables a design, or its baseline, was read."""

    folder: Path
    format_version: int
    edits: tuple[Problem, ...] = ()
    """What was edited in its tables since it was built. The edits count as what stands."""
    tables_read: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each table that was taken in whole, by its name. Writing over such a table loses no edit."""
