"""The cables and modules of a network, and what they add up to."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.catalog import Cable, Module
from fabricdesign.model.columns import Floats, Ints, Table


@dataclass(frozen=True, eq=False)
class Cables(Table):
    """A row for each link. Parts and modules are indexes into `cable_parts` and `modules`."""

    cable_parts: tuple[Cable, ...]
    modules: tuple[Module, ...]
    cable: Ints
    """Links on one cable have the same number."""
    part: Ints
    route_m: Floats
    length_m: Floats
    a_module: Ints
    """-1 where the cable has its own plug."""
    b_module: Ints

    def module(self, index: int) -> Module | None:
        return self.modules[index] if index >= 0 else None


@dataclass(frozen=True)
class MediaChoice:
    """What the solver found and proved, for modules and cables on this floor plan with these ports."""

    objective: str
    cost_usd: float
    bound_usd: float
    """No choice costs less; where power is the objective, none that draws as little."""
    power_w: float
    bound_w: float | None = None
    """Where power is the objective: no choice draws less."""

    @property
    def status(self) -> str:
        return "optimal" if self.cost_usd == self.bound_usd and self.bound_w in (None, self.power_w) else "feasible"


@dataclass(frozen=True)
class BomLine:
    network: str
    kind: str
    """`switch`, `module` or `cable`."""
    part: str
    length_m: float | None
    description: str
    part_number: str
    """Empty where the line is a specification to be quoted."""
    quantity: int
    spares: int
    unit_price_usd: float
    unit_power_w: float
    note: str = ""
