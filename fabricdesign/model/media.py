"""The cables and transceivers of a network, and what they add up to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, PatchCable, Transceiver
from fabricdesign.catalog.parts.media import THICK_COPPER
from fabricdesign.model.columns import Bools, ColumnTable, Floats, Ints
from fabricdesign.model.panels import NO_PANEL, Panel, panel_kinds
from fabricdesign.records import dataclass

CABLE_NS_PER_M = 5.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Cables(ColumnTable):
    """A row for each link. Parts and transceivers are indexes into `cable_parts` and `transceivers`."""

    cable_parts: tuple[Cable, ...]
    transceivers: tuple[Transceiver, ...]
    cable: Ints
    """Links on one cable have the same number."""
    part: Ints
    route_m: Floats
    length_m: Floats
    a_transceiver: Ints
    """It is -1 where the cable has its own plug, as a DAC or AOC does."""
    b_transceiver: Ints
    fec: NDArray[np.object_]
    """What each link's `a` and `b` end are to run, in two columns."""
    label: NDArray[np.object_] | None = None
    """The label that each link's cable has already, or an empty string. It is None where no cable has one yet."""
    panels: tuple[Panel, ...] = ()
    """The patch panels of all networks, with any that are not in use."""
    panel: Ints | None = None
    """The panel at each link's `a` and `b` end, in two columns, as an index into `panels` or `NO_PANEL`. It is None
    where the design has no panels."""
    panel_port: Ints | None = None
    """The port on that panel, from 1. A set of two cords takes the next one too."""

    @property
    def end_transceiver(self) -> Ints:
        """The transceiver at each link end: every link's `a`, then every link's `b`."""
        return np.concatenate([self.a_transceiver, self.b_transceiver])

    @property
    def end_panel(self) -> Ints:
        """The panel at each link end: every link's `a`, then every link's `b`."""
        if self.panel is None:
            return np.full(2 * len(self.cable), NO_PANEL)
        return self.panel.T.ravel()

    @property
    def end_panel_port(self) -> Ints:
        """The panel's port at each link end, or 0 where there is none."""
        if self.panel_port is None:
            return np.zeros(2 * len(self.cable), np.int64)
        return self.panel_port.T.ravel()

    def used_panels(self) -> list[Panel]:
        """List the panels that these links pass through."""
        if self.panel is None:
            return []
        return [self.panels[index] for index in np.flatnonzero(np.bincount(self.panel[self.panel != NO_PANEL]))]

    def may_have_panels(self) -> Bools:
        """Mark the links on a trunk or a shuffle."""
        return np.array([panel_kinds(part) is not None for part in self.cable_parts], bool)[self.part]

    def cords(self) -> Ints:
        """Count the patch cables that make up each link's cable, which are two where it is a set."""
        return np.array([part.cords if isinstance(part, PatchCable) else 1 for part in self.cable_parts])[self.part]

    def direct_copper(self) -> Bools:
        """Mark the links with no retimer or optics between their ends."""
        is_copper = [getattr(part, "kind", "") in THICK_COPPER for part in self.cable_parts]
        return np.array(is_copper, bool)[self.part]

    def transceiver(self, index: int) -> Transceiver | None:
        return self.transceivers[index] if index >= 0 else None


@dataclass(frozen=True, kw_only=True)
class MediaChoice:
    """What the solver found and proved, for transceivers and cables on this floor plan with these ports."""

    objective: str
    cost: float
    """What all installed media cost, those of a baseline included."""
    bound: float
    """No choice costs less; where power is the objective, none that draws as little. With a baseline, that holds among
    choices that keep and reuse the same parts, and none at all saves more than `cost - bound` on purchases.
    Where `site.dacs_per_rack` binds, it holds among choices that use copper only for the links that were given room."""
    power_w: float
    bound_w: float | None = None
    """No choice draws less. It is None unless power is the objective."""
    savings: Mapping[str, float | None] = field(default_factory=dict)
    """What is saved, in the objective's unit: against a `greedy` and a `single_mode` choice, or None where that can't
    keep to the intent's limits or there is a baseline; and by `placement`, against switches left where a rule of
    thumb put them."""

    @property
    def gap(self) -> float:
        """The share of the objective that is not proven necessary."""
        if self.bound_w is None:
            return _share_above(self.cost, self.bound)
        return _share_above(self.power_w, self.bound_w)

    @property
    def status(self) -> str:
        """The status, which is `optimal` only where the choice meets its proven bounds, or else `feasible`."""
        meets_bounds = self.cost == self.bound and self.bound_w in (None, self.power_w)
        return "optimal" if meets_bounds else "feasible"


def _share_above(found: float, bound: float) -> float:
    return (found - bound) / found if found else 0.0
