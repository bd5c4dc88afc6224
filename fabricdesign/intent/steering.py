"""The record of what the compiler chose in order to meet `requirements.min_after_failure`. A bundle stores it."""

from __future__ import annotations

from dataclasses import field

from fabricdesign.errors import Edits
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Margins:
    """Limits that are added to those of the intent. Each only narrows the choice, so none can override a stated key."""

    min_spines: int | None = None
    most_leaf_downlinks: int | None = None
    leaf_ratio: tuple[int, int] | None = None
    """The leaves' oversubscription, as Gb/s down and Gb/s up."""
    spine_ratio: tuple[int, int] | None = None
    """The spines' oversubscription, likewise."""
    servers_per_rack: int | None = None
    rack_loss_gbps: float | None = None


@dataclass(frozen=True, kw_only=True)
class Steering:
    """What was changed to meet the requirement, or why no change does."""

    margins: Margins
    changes: tuple[str, ...] = ()
    """Each says what the design has, in place of what."""
    added_cost: float | None = None
    """What the changes add to the bill of materials at full size."""
    obstacle: str = ""
    """What binds, where nothing that was tried meets the requirement."""
    fixes: tuple[str, ...] = ()
    """Changes to the intent with which it is then met. Each of them has been tried."""
    remedies: tuple[Edits, ...] = field(default=(), compare=False)
    """Those of `fixes` that are values. A bundle does not store them."""

    @property
    def changes_text(self) -> str:
        return f"to meet requirements.min_after_failure, the design has {'; '.join(self.changes)}"
