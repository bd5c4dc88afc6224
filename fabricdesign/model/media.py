"""The cables and modules of a network, and what they add up to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, Transceiver
from fabricdesign.model.columns import Bools, ColumnTable, Floats, Ints


@dataclass(frozen=True, eq=False)
class Cables(ColumnTable):
    """A row for each link. Parts and modules are indexes into `cable_parts` and `modules`."""

    cable_parts: tuple[Cable, ...]
    transceivers: tuple[Transceiver, ...]
    cable: Ints
    """Links on one cable have the same number."""
    part: Ints
    route_m: Floats
    length_m: Floats
    a_transceiver: Ints
    """-1 where the cable has its own plug."""
    b_transceiver: Ints
    fec: NDArray[np.object_]
    """What each link's `a` and `b` end are to run, in two columns."""

    @property
    def end_transceiver(self) -> Ints:
        """The transceiver at each link end: every link's `a`, then every link's `b`."""
        return np.concatenate([self.a_transceiver, self.b_transceiver])

    def direct_copper(self) -> Bools:
        """The links with no retimer or optics between their ends."""
        return np.array([getattr(part, "kind", "") in ("DAC", "ACC") for part in self.cable_parts], bool)[self.part]

    def transceiver(self, index: int) -> Transceiver | None:
        return self.transceivers[index] if index >= 0 else None


@dataclass(frozen=True)
class MediaChoice:
    """What the solver found and proved, for modules and cables on this floor plan with these ports."""

    objective: str
    cost: float
    bound: float
    """No choice costs less; where power is the objective, none that draws as little."""
    power_w: float
    bound_w: float | None = None
    """Where power is the objective: no choice draws less."""
    savings: Mapping[str, float | None] = field(default_factory=dict)
    """In the objective's unit: against `greedy` and `single_mode`, or None where that can't keep to the intent's
    limits; and by `placement`, against switches left where a rule of thumb put them."""

    @property
    def gap(self) -> float:
        """The share of the objective that is not proven necessary."""
        found, bound = (self.cost, self.bound) if self.bound_w is None else (self.power_w, self.bound_w)
        return (found - bound) / found if found else 0.0

    @property
    def status(self) -> str:
        return "optimal" if self.cost == self.bound and self.bound_w in (None, self.power_w) else "feasible"
