"""The catalog's model of what is bought beside switches, transceivers and cables."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from fabricdesign.catalog.parts.base import Priced
from fabricdesign.catalog.parts.cages import Cage


class Accessory(Priced):
    """A part such as a trunk's patch cable, a fabric manager, a power cord or a support contract."""

    kind: Literal["accessory", "manager", "panel", "power-cord", "license", "support"] = "accessory"
    """Its line in the bill of materials is of this kind."""
    price_usd: NonNegativeFloat = 0
    """This is a round planning estimate. Without one, the part is unpriced until a price list has it."""
    cage: Cage | None = None
    """Each InfiniBand port of a fabric manager has this cage."""
    power_supplies: PositiveInt | None = None
    """A fabric manager takes this many power cords, where that is known."""

    @property
    def has_estimate(self) -> bool:
        """Whether `price_usd` is one. Only a plain accessory can be estimated at 0."""
        return self.price_usd > 0 or (self.kind == "accessory" and "price_usd" in self.model_fields_set)


class PatchPanel(Accessory):
    """A patch panel that comes with its adapters."""

    adapter: str
    """The id of the accessory that is one of its ports."""
    ports: PositiveInt
